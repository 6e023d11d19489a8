"""A process whose values come from the rule of a construction."""

from exact_mssp.arithmetic.field import T
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.quantities.construction import Construction
from exact_mssp.quantities.latent_states import CountedSample
from exact_mssp.solving.solver import Solver


class Composition(Process, Construction):
    """A `Composition` is a process whose pEPPF is its construction's rule, applied to counts."""

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        return self.rule(CountedSample(columns, sizes, solver))
