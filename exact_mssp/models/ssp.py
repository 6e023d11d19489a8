"""A random measure known by its EPPF: a user's own, or an opaque one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import PROBABILITY
from exact_mssp.components.user_function import read_function
from exact_mssp.errors import InputError
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.models.measure import Gibbs, Measure
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Blocks
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.names import opaque_value


@stored
def eppf_probes(groups: int) -> list[tuple[list[int]]]:
    return [([2],), ([1, 1],), ([3],), ([2, 1],), ([1, 1, 1],)]


_probes = eppf_probes  # Its name in the results that version 0.3.0 pickled.


def _read_eppf(given: object, _: str) -> Any:
    if not isinstance(given, str):
        return read_function(given, "eppf", PROBABILITY, eppf_probes)
    if not re.fullmatch("[A-Za-z0-9]+", given):
        raise InputError(f"the label of an EPPF is {given!r}, but must be letters or digits")
    return given


@public
@dataclass(frozen=True, init=False)
class SSP(Measure):
    """`SSP` is the species sampling process with a given EPPF (Pitman, 1996; Section S.1).

    `eppf` is a function of the list of block sizes, which is checked as it is used.
    Or it is a label, for an opaque EPPF that is known only to obey the addition rule.

    >>> em.SSP("0").eppf([2, 1])
    EPPF_0(2) - EPPF_0(3)
    """

    given: Any = argument(_read_eppf)

    def __init__(self, eppf: Callable[[list[int]], Any] | str = "0") -> None:
        # A field called eppf would hide the method.
        object.__setattr__(self, "given", eppf)
        self.__post_init__()

    @property
    def is_users_own(self) -> bool:
        return not isinstance(self.given, str)

    def block_probability(self, blocks: Blocks, field: Field[T]) -> T:
        if isinstance(self.given, str):
            return field.number(opaque_value(self.given, blocks))
        return field.number(self.given.value(list(blocks)))


def opaque_labels(process: Process) -> set[str]:
    eppfs = [part.given for part in process.all_parts() if isinstance(part, SSP)]
    return {eppf for eppf in eppfs if isinstance(eppf, str)}


def has_free_weights(process: Process) -> bool:
    return any(isinstance(part, Gibbs) and part.weight is None for part in process.all_parts())


def is_opaque(process: Process) -> bool:
    """Return whether the process's probabilities have unknowns other than its parameters."""
    is_any = any(isinstance(part, AnyProcess) for part in process.all_parts())
    return bool(opaque_labels(process)) or has_free_weights(process) or is_any
