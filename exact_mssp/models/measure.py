"""One random measure that all groups share: any such, and those of Gibbs type."""

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.components.component import argument, parameter
from exact_mssp.components.parameters import NON_NEGATIVE, Domain
from exact_mssp.components.user_function import read_function
from exact_mssp.errors import InputError
from exact_mssp.models.process import Marginal, Process
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, pooled, read_count, read_sizes
from exact_mssp.quantities.named import quantity
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver, Task
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.names import FREE_WEIGHT, free_weight
from exact_mssp.terms.random import GibbsWeight


@public
class Measure(Process):
    """A `Measure` is one random measure that all groups share, and is defined by its EPPF."""

    is_one_measure = True

    @abstractmethod
    def block_probability(self, blocks: Blocks, field: Field[T]) -> T:
        """Return the EPPF of at least one block, with the sizes in descending order."""

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        return self.block_probability(pooled(columns), solver.field)


@public
class GibbsType(Measure):
    """A `GibbsType` is a measure with EPPF = V(n, k) prod (1 - discount)_(n_i - 1).

    A subclass gives V and the discount.
    """

    discount: sympy.Expr

    @property
    def most_species(self) -> sympy.Expr:
        return sympy.oo

    @abstractmethod
    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        """Return V(n, k), for 1 <= k <= n."""

    def block_probability(self, blocks: Blocks, field: Field[T]) -> T:
        return self.of_frequencies(Counter(blocks), field)

    def of_frequencies(self, frequencies: Counter[int], field: Field[T]) -> T:
        """Return the EPPF, from the number of blocks of each size."""
        repeats = frequencies.items()
        weights = [field.rising(1 - self.discount, size - 1) ** count for size, count in repeats]
        size = sum(size * count for size, count in repeats)
        return self.gibbs_weight(size, frequencies.total(), field) * field.product(weights)


@quantity(lambda sizes, count: GibbsWeight(sympy.Add(*sizes), count))
def gibbs_weight(model: Model, digits: int | None, sizes: Any, count: int) -> sympy.Expr:
    """V(n, k) of a Gibbs-type measure, whose EPPF is V(n, k) prod (1 - discount)_(n_i - 1)."""
    given = model.process if isinstance(model, Marginal) else model
    # A mixture of Gibbs-type measures with one discount is of Gibbs type too.
    if not isinstance(given, GibbsType) or not given.discount.free_symbols <= {*model.symbols()}:
        raise InputError(f"V(n, k) is for a measure of Gibbs type, such as PY, not for {model!r}")
    n, k = sum(read_sizes(sizes)), read_count(count, "count", 1)
    if k > n:
        raise InputError(f"count is {k}, but V(n, k) needs k to be at most the size, {n}")

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        if given is model:
            return read(solver.solve(Task.GIBBS_WEIGHT, model)(n, k))
        one_large = solver.eppf(model, (n - k + 1, *[1] * (k - 1)))
        return read(one_large / solver.field.rising(1 - given.discount, n - k))

    return evaluate(model, 1, compute, digits, f"V({n}, {k})")


@stored
def weight_probes(groups: int) -> list[tuple[int, int]]:
    return [(2, 1), (2, 2), (3, 2)]


_probes = weight_probes  # Its name in the results that version 0.3.0 pickled.


def _read_weight(given: object, _: str) -> Any:
    return None if given is None else read_function(given, "V", NON_NEGATIVE, weight_probes)


@public
@dataclass(frozen=True, kw_only=True)
class Gibbs(GibbsType):
    """`Gibbs` is any Gibbs-type measure.

    Its EPPF = V(n, k) prod (1 - discount)_(n_i - 1), with discount < 1.

    `weight(n, k)` gives V, which must obey V(n, k) = (n - discount k) V(n+1, k) + V(n+1, k+1)
    with V(1, 1) = 1 (Gnedin and Pitman, 2006). That is checked as it is used. With no weight it is
    any such measure: V(2, 2), V(3, 3), ... are free, and that rule gives the others.

    >>> from sympy import Rational, rf
    >>> em.Gibbs(discount=0, weight=lambda n, k: 2**k / rf(2, n)).eppf([2, 1])
    1/6
    >>> em.Gibbs().tie_within()
    1 - V(2, 2)
    """

    discount: sympy.Expr = parameter(Domain(upper=sympy.S.One), default="sigma")
    weight: Any = argument(_read_weight, default=None)

    @property
    def is_users_own(self) -> bool:
        return self.weight is not None

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        if self.weight is not None:
            return field.number(self.weight.value(n, k))
        if sympy.Tuple(n, k).free_symbols:
            return field.number(FREE_WEIGHT(n, k))
        return self._from_the_free_weights(n, k, field)

    @remembered
    def _from_the_free_weights(self, n: int, k: int, field: Field[T]) -> T:
        if k == n:
            return field.number(free_weight(n))
        earlier, born = self.gibbs_weight(n - 1, k, field), self.gibbs_weight(n, k + 1, field)
        return (earlier - born) / field.number(n - 1 - k * self.discount)
