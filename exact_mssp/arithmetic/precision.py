"""Arb's working precision, of which a process has only one."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_in_use = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set Arb's precision for the length of a `with` block.

    Threads take turns, so that none sees, or leaves behind, another's precision.
    """
    with _in_use, ctx.workprec(bits):
        yield


def _release_in_child() -> None:
    global _in_use
    _in_use = threading.RLock()


if hasattr(os, "register_at_fork"):  # The thread that holds it is not in a forked worker.
    os.register_at_fork(after_in_child=_release_in_child)
