"""The numbers of a Gibbs-type measure that the routes share: V, block weights, Stirling rows."""

from collections.abc import Callable
from typing import Any, Generic

from exact_mssp.arithmetic.field import T, balanced_product, memoized, remembered, rising_factorial
from exact_mssp.components.per_group import PerGroup
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Sizes
from exact_mssp.solving.solver import Solver, Task, route

# Long Stirling rows fill memory, so past this size only some are kept, to restart from.
_ALL_ROWS_KEPT, _ROWS_BETWEEN_KEPT = 500, 16
_LONGEST_BY_RECURRENCE = 40


class GibbsNumbers(Generic[T]):
    """Computes and keeps a Gibbs-type measure's V(n, k), block weights and Stirling numbers."""

    def __init__(self, model: GibbsType, solver: Solver[T]) -> None:
        self.field, self.discount = solver.field, solver.field.number(model.discount)
        self.formula: Callable[[int, int], T] = solver.solve(Task.GIBBS_WEIGHT, model)
        self._block_weights = rising_factorial(1 - model.discount, 1, self.field)
        self._listed_weights: list[T] = []
        self.parameters = [parameter.value for parameter in model.parameters(1)]
        self._stirling_rows = {0: [self.field.one]}
        # For a Dirichlet process V(n, k) = rate^k scale(n), which spares constructions a variable.
        self.is_dirichlet, self.rate = False, self.field.one
        if isinstance(model, (DP, PY)) and model.discount == 0:
            self.is_dirichlet = True
            self.rate = self.field.factor(self.field.number(model.concentration))

    @memoized
    def weight(self, size: int, species: int) -> T:
        """Return V(n, k), for any n and k."""
        if 0 < species <= size:
            return self.formula(size, species)
        return self.field.one if size == species == 0 else self.field.zero

    def scale(self, size: int) -> T:
        """Return V(n, 1) / rate, which for a Dirichlet process is the part of V free of k."""
        return self.weight(size, 1) / self.rate if size else self.field.one

    def block_weight(self, size: int) -> T:
        return self._block_weights(size - 1)

    def block_weights(self, largest: int) -> list[T]:
        """Return the weights of blocks of the sizes from 1 to `largest`."""
        known = self._listed_weights
        known += map(self._block_weights, range(len(known), largest))
        return known[:largest]

    def stirling(self, size: int) -> list[T]:
        """Return for each k the total of the block weights, over partitions into k blocks."""
        rows, zero = self._stirling_rows, self.field.zero
        if size not in rows and self.is_dirichlet and size > _LONGEST_BY_RECURRENCE:
            rows[size] = self._coefficients_of_rising(size)
        if size not in rows:
            self.field.require(size**2 / 2, size, f"the Stirling numbers of {size} observations")
            start = max(n for n in rows if n < size)
            row, shifts = rows[start], [k * self.discount for k in range(size + 1)]
            for n in range(start, size):
                terms = zip(shifts, [*row, zero], [zero, *row])
                row = [(n - shift) * same + fewer for shift, same, fewer in terms]
                if n + 1 == size or (n + 1) % _ROWS_BETWEEN_KEPT == 0:
                    rows[n + 1] = row
            if start > _ALL_ROWS_KEPT and start % _ROWS_BETWEEN_KEPT:
                del rows[start]
        return rows[size]

    def _coefficients_of_rising(self, size: int) -> list[T]:
        """Return the Stirling row at discount 0, from x (x + 1) ... (x + size - 1).

        That product multiplies out by halves.
        """
        field, rows = self.field, self._stirling_rows
        work = f"the Stirling numbers of {size} observations"
        field.require(field.product_operations(min(size, 10**18), is_packed=False), size, work)
        start = max(n for n in rows if n < size)
        factors = [field.polynomial([field.one * n, field.one]) for n in range(start, size)]
        earlier = (
            rows.pop(start)
            if start > _ALL_ROWS_KEPT and start % _ROWS_BETWEEN_KEPT
            else rows[start]
        )
        return (field.polynomial(earlier) * balanced_product(factors)).coeffs()


@remembered
def gibbs_numbers(model: Any, solver: Solver[T]) -> GibbsNumbers[T]:
    return GibbsNumbers(model, solver)


def are_gibbs_type(groups: PerGroup[Process], sizes: Sizes, other: Process) -> bool:
    """Return whether the groups' measures, and the `other` one, are all of Gibbs type."""
    return all(isinstance(part, GibbsType) for part in (*groups.distinct(len(sizes)), other))


@route(Task.GIBBS_WEIGHT, DP)
@route(Task.GIBBS_WEIGHT, PY)
def pitman_yor_products(model: DP | PY, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    above = rising_factorial(model.concentration + model.discount, model.discount, solver.field)
    below = rising_factorial(model.concentration + 1, 1, solver.field)
    return lambda n, k: above(k - 1) / below(n - 1)


@route(Task.GIBBS_WEIGHT, DM)
def multinomial_products(model: DM, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    rho = solver.field.number(model.concentration)
    unused = rising_factorial(model.categories - 1, -1, solver.field)
    below = rising_factorial(model.concentration * model.categories + 1, 1, solver.field)
    return lambda n, k: rho ** (k - 1) * unused(k - 1) / below(n - 1)


@route(Task.NEW_SPECIES, DP)
@route(Task.NEW_SPECIES, PY)
def pitman_yor_rule(model: DP | PY, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    sigma, alpha = map(solver.field.number, (model.discount, model.concentration))
    return lambda n, k: (alpha + k * sigma) / (alpha + n)


@route(Task.NEW_SPECIES, DM)
def multinomial_rule(model: DM, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    rho, categories = map(solver.field.number, (model.concentration, model.categories))
    return lambda n, k: rho * (categories - k) / (rho * categories + n)


@route(Task.NEW_SPECIES, Gnedin)
def gnedin_rule(model: Gnedin, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    gamma = solver.field.number(model.gamma)
    return lambda n, k: k * (k - gamma) / (n * (n + gamma))
