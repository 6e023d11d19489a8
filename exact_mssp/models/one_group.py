"""One group's measure, taken out of a process with several."""

from dataclasses import dataclass

from exact_mssp.arithmetic.field import T
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import Parameter
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process, one_measure
from exact_mssp.partitions.counts import Columns, Sizes, pooled, read_numbered, unit_column
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class OneGroup(Process):
    """Takes the marginal P_j of a process as one measure, whose EPPF is group j's, eq. (S.2).

    >>> em.OneGroup(em.Independent([em.DP(1), em.DP(3)]), 2).tie_across()
    1/4
    """

    process: Process = one_measure()
    group: int = argument(read_numbered)

    is_one_measure = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.group > self._groups:
            raise InputError(f"group is {self.group}, but the process lists {self._groups}")

    def single_measures(self) -> list[tuple[str, Process]]:
        return []

    @property
    def _groups(self) -> int:
        return self.process.group_count or self.group

    def parameters(self, groups: int) -> list[Parameter]:
        return self.process.parameters(self._groups)

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        own = tuple(unit_column(self.group - 1, self._groups, n) for n in pooled(columns))
        return solver.peppf(
            self.process, own, unit_column(self.group - 1, self._groups, sum(sizes))
        )
