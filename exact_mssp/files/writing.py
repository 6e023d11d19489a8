"""Writes files whole or not at all, and never over a file that the same command has read."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path

from exact_mssp.errors import InputError

# Each input's name, with what the system knows it by under any other name or link.
_inputs: ContextVar[dict[str, os.stat_result] | None] = ContextVar("inputs", default=None)


@contextlib.contextmanager
def protecting_inputs() -> Iterator[None]:
    """Refuse, within a `with` block, to write a file that has been read."""
    token = _inputs.set({**(_inputs.get() or {})})
    try:
        yield
    finally:
        _inputs.reset(token)


def as_input(path: Path) -> Path:
    """Record that a file is being read, and return its path. The name - is standard input."""
    if (inputs := _inputs.get()) is not None:
        with contextlib.suppress(OSError):  # The reader will say what is wrong with it.
            if str(path) == "-":
                inputs["standard input"] = os.fstat(sys.stdin.fileno())
            else:
                inputs[str(path)] = path.stat()
    return path


def check_writable(path: Path) -> None:
    """Refuse to replace an input, or anything but a regular file. Call it before long work."""
    target = path.resolve()
    if not target.exists():
        return
    if not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    for name, status in (_inputs.get() or {}).items():
        if os.path.samestat(status, target.stat()):
            raise InputError(
                f"cannot write {path}: that would replace the input, {name}; choose another file"
            )


def write_whole(path: Path, content: str | bytes) -> None:
    """Write the file whole or not at all. A file that is replaced keeps its permissions."""
    check_writable(path)
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        is_replaced = target.exists()
        # The new content of a private file must not be open to others even for a moment.
        unfinished.touch(0o600 if is_replaced else 0o666)
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
        if is_replaced:
            _copy_access(target, unfinished)
        unfinished.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()


def _copy_access(old: Path, new: Path) -> None:
    """Give the new file the old one's mode and, as far as is allowed, its group and owner.

    Only root may give a file away, and others only to a group that they are in.
    """
    if hasattr(os, "chown"):
        status = old.stat()
        with contextlib.suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    shutil.copymode(old, new)


def stale_files(directory: Path, files: Mapping[str, str]) -> list[Path]:
    """Return the paths of the files that are missing, or whose content is not the one given."""
    paths = {directory / name: content.encode() for name, content in files.items()}
    return [p for p, content in paths.items() if not p.is_file() or p.read_bytes() != content]
