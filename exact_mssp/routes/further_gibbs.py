"""A further sample from one measure of Gibbs type, and in closed form for DP, PY and DM."""

import functools
import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import sympy
from flint import arb, ctx

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.models.closed_forms import PitmanYorForms
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.partitions.counts import Sizes, pooled
from exact_mssp.quantities.conditioning import condition_on_formula
from exact_mssp.quantities.further import FurtherSample
from exact_mssp.routes.further_samples import After
from exact_mssp.routes.gibbs_numbers import gibbs_numbers
from exact_mssp.solving.solver import Solver, Task, route

_FIRST_WIDTH = 64


class _BySpecies(FurtherSample[T]):
    """Computes a further sample from a Gibbs-type measure, by the number of species it adds.

    Only V(n, k) ties the blocks together, so the sum over outcomes is one over their species.
    """

    def new_species_mean(self) -> T:
        seen = len(self.columns)
        return self._sum(sum(self.more), 0, lambda n, k: (k - seen) * self._v(n, k)) + self._error()

    def frequency_mean(self, frequency: int) -> T:
        return self._blocks_of_size(frequency, self._v)

    def discovery(self, frequency: int, group: int) -> T:
        if not frequency:
            return self._sum(sum(self.more), 0, lambda n, k: self._v(n + 1, k + 1)) + self._error()
        joins = self.solver.field.number(frequency - self.model.discount)
        return joins * self._blocks_of_size(frequency, lambda n, k: self._v(n + 1, k))

    def _v(self, size: int, species: int) -> T:
        return gibbs_numbers(self.model, self.solver).weight(size, species)

    def _blocks_of_size(self, frequency: int, weight: Callable[[int, int], T]) -> T:
        """Return the mean number of blocks of this size, with `weight` in the place of V.

        One block takes just the draws that it needs, and the other draws fall anywhere else.
        """
        field, more, sigma = self.solver.field, sum(self.more), self.model.discount
        terms = [
            count
            * math.comb(more, gain)
            * field.rising(size - sigma, gain)
            * self._sum(more - gain, size - sigma, weight)
            for size, count in Counter(pooled(self.columns)).items()
            if 0 <= (gain := frequency - size) <= more
        ]
        if frequency <= more:
            others = self._sum(more - frequency, 0, lambda n, k: weight(n, k + 1))
            terms.append(
                math.comb(more, frequency) * field.rising(1 - sigma, frequency - 1) * others
            )
        if not terms:
            return field.zero
        # The bound must also hold once `discovery` has multiplied it by frequency - sigma.
        return field.sum(terms) + self._error() / field.number(frequency - sigma) + self._error()

    def _sum(self, draws: int, left_out: sympy.Expr, weight: Callable[[int, int], T]) -> T:
        """Return the sum of ways x weight over the number j of species that the draws add.

        It is divided by the V of the counts so far.
        """
        size, seen = sum(self.sizes), len(self.columns)
        row = enumerate(self._ways(draws, left_out, self._likely[0]))
        terms = (ways * weight(size + sum(self.more), seen + j) for j, ways in row)
        return self.solver.field.sum(terms) / self._v(size, seen)

    def _ways(self, draws: int, left_out: sympy.Expr, count: int) -> list[T]:
        sigma = self.model.discount
        start = sum(self.sizes) - len(self.columns) * sigma - left_out
        # A power of two, so that the points of a curve share their rows.
        width = max(_FIRST_WIDTH, 1 << (count - 1).bit_length())
        return _non_central_stirling(draws, start, sigma, width, self.solver.field)[:count]

    @functools.cached_property
    def _likely(self) -> tuple[int, arb | int]:
        """Return how many values of j to sum, and a ball around the chance of a larger one."""
        self.so_far  # noqa: B018  Impossible counts are an error.
        size, seen, more = sum(self.sizes), len(self.columns), sum(self.more)
        width = _FIRST_WIDTH
        while isinstance(self.solver.field, Balls) and width <= more:
            rest = arb(1)
            for j, ways in enumerate(self._ways(more, 0, width)):
                rest -= ways * self._v(size + more, seen + j) / self._v(size, seen)
                if rest.contains(0) or rest < arb(2) ** -ctx.prec:
                    return j + 1, arb(0, rest.abs_upper())
            width *= 2
        return more + 1, 0

    def _error(self) -> T:
        """Return what the unlikely values of j can add to a count of species, or to a chance."""
        return self.solver.field.one * self._likely[1] * (len(self.columns) + sum(self.more) + 1)


def _non_central_stirling(
    draws: int, start: sympy.Expr, sigma: sympy.Expr, width: int, field: Field[T]
) -> list[T]:
    """Return the non-central Stirling numbers S(draws, j), for j < width.

    They obey S(m + 1, j) = (start + m - j sigma) S(m, j) + S(m, j - 1).
    """
    count, work = min(width, draws + 1), f"a further sample of {draws}"
    if sigma == -1 and start > 0:  # Lah numbers, for Gnedin's process.
        field.require(10 * count, draws, work)
        row = [field.rising(start, draws)]
        for j in range(count - 1):
            row.append(row[-1] * (draws - j) / field.number((j + 1) * (start + j)))
        return row
    field.require(draws * count / 2, draws, work)
    rows = _known_rows(start, sigma, width, field)
    nearest = max(m for m in rows if m <= draws)
    row, shifts = rows[nearest], [field.number(start - j * sigma) for j in range(count)]
    for m in range(nearest, draws):
        terms = zip(shifts, [*row, field.zero], [field.zero, *row])
        row = [(shift + m) * same + fewer for shift, same, fewer in terms]
    rows[draws] = row
    return row


@remembered
def _known_rows(
    start: sympy.Expr, sigma: sympy.Expr, width: int, field: Field[T]
) -> dict[int, list[T]]:
    return {0: [field.one]}


class _ClosedForms(FurtherSample[T]):
    """Computes a further sample by Favaro and James's (3.1), and its sums.

    DM has the same rule, with a negative discount.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.forms = PitmanYorForms(self.model, self.solver.field)
        self.n, self.seen, self.m = sum(self.sizes), len(self.columns), sum(self.more)
        if (spare := self.model.most_species - self.seen).is_negative:
            self.so_far  # noqa: B018  Impossible counts are an error.
        elif spare.free_symbols:
            # This is the only factor of the counts' probability that can be 0.
            condition_on_formula(lambda: sympy.Mul(*(spare + 1 + i for i in range(self.seen))))

    def new_species_mean(self) -> T:
        if not self.m:
            return self.solver.field.zero
        return self.forms.new_species_mean(self.n, self.seen, self.m)

    def frequency_mean(self, frequency: int) -> T:
        forms, n, m = self.forms, self.n, self.m
        terms = [
            count * forms.weight_of_growth(n, m, size, frequency - size)
            for size, count in Counter(pooled(self.columns)).items()
            if 0 <= frequency - size <= m
        ]
        if frequency <= m:
            terms.append(forms.weight_of_new(n, self.seen, m, frequency))
        return self.solver.field.sum(terms) / forms.weight_of_draws(n, m)

    def discovery(self, frequency: int, group: int) -> T:
        number, s, t = self.solver.field.number, self.model.discount, self.model.total_concentration
        if frequency:
            return number((frequency - s) / (t + self.n + self.m)) * self.frequency_mean(frequency)
        return self.forms.discovery(self.n, self.m, lambda n: number((t + self.seen * s) / (t + n)))


@route(Task.FURTHER_SAMPLE, GibbsType)
def further_by_species(model: GibbsType, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(_BySpecies, model, sizes, solver)


def _has_observations(_: GibbsType, sizes: Sizes) -> bool:
    return any(sizes)


@route(Task.FURTHER_SAMPLE, DP, _has_observations)
@route(Task.FURTHER_SAMPLE, PY, _has_observations)
@route(Task.FURTHER_SAMPLE, DM, _has_observations)
def further_in_closed_form(model: DP | PY | DM, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(_ClosedForms, model, sizes, solver)
