"""One random measure, which all groups share."""

from abc import abstractmethod

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, pooled
from exact_mssp.solving.solver import Solver


class Measure(Process):
    """A process that is defined by its EPPF."""

    is_one_measure = True

    @abstractmethod
    def block_probability(self, blocks: Blocks, field: Field[T]) -> T:
        """The EPPF of at least one block, with the sizes in descending order."""

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        return self.block_probability(pooled(columns), solver.field)
