"""A further sample: for any model by every way it can fall, and for Gibbs type by its species."""

import functools
import math
from collections import Counter
from collections.abc import Callable

from exact_mssp.arithmetic.field import T
from exact_mssp.models.measure import GibbsType
from exact_mssp.partitions.classes import class_count
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    add,
    canonical,
    pooled,
    unit_column,
    with_observation,
)
from exact_mssp.partitions.labels import observation_groups
from exact_mssp.quantities.further import FurtherSample
from exact_mssp.routes.gibbs_numbers import gibbs_numbers
from exact_mssp.solving.solver import Model, Solver, Task, route

After = Callable[[Columns, Sizes], FurtherSample[T]]


class _EveryOutcome(FurtherSample[T]):
    def new_species_mean(self) -> T:
        return self._mean(self._outcomes(), lambda columns: len(columns) - len(self.columns))

    def frequency_mean(self, frequency: int) -> T:
        return self._mean(self._outcomes(), lambda columns: pooled(columns).count(frequency))

    def discovery(self, frequency: int, group: int) -> T:
        after = Counter[Columns]()
        for columns, ways in self._outcomes().items():
            for species, times in enumerate([*map(sum, columns), 0]):
                if times == frequency:
                    after[canonical(with_observation(columns, self.sizes, group, species))] += ways
        return self._mean(after, lambda _: 1, unit_column(group, len(self.sizes)))

    def _outcomes(self) -> Counter[Columns]:
        """Each count matrix that can follow, and in how many ways."""
        size = sum(self.sizes) + sum(self.more)
        self.solver.field.require(10 * class_count(self.more), size, "every further sample")
        outcomes = Counter([canonical(self.columns)])
        for group in observation_groups(self.more):
            earlier, outcomes = outcomes, Counter()
            for columns, ways in earlier.items():
                for species in range(len(columns) + 1):
                    grown = with_observation(columns, self.sizes, group, species)
                    outcomes[canonical(grown)] += ways
        return outcomes

    def _mean(
        self, outcomes: Counter[Columns], value: Callable[[Columns], int], extra: Sizes = ()
    ) -> T:
        sizes = functools.reduce(add, filter(None, [self.sizes, self.more, extra]))
        terms = (
            weight * self.solver.peppf(self.model, columns, sizes)
            for columns, ways in outcomes.items()
            if (weight := ways * value(columns))
        )
        return self.solver.field.sum(terms) / self.so_far


class _BySpecies(FurtherSample[T]):
    """Only V(n, k) ties the blocks together, so the sum over outcomes is one over their species."""

    def new_species_mean(self) -> T:
        return self._sum(sum(self.more), 0, lambda n, k: (k - len(self.columns)) * self._v(n, k))

    def frequency_mean(self, frequency: int) -> T:
        return self._blocks_of_size(frequency, self._v)

    def discovery(self, frequency: int, group: int) -> T:
        if not frequency:
            return self._sum(sum(self.more), 0, lambda n, k: self._v(n + 1, k + 1))
        joins = self.solver.field.number(frequency - self.model.discount)
        return joins * self._blocks_of_size(frequency, lambda n, k: self._v(n + 1, k))

    def _v(self, size: int, species: int) -> T:
        return gibbs_numbers(self.model, self.solver).weight(size, species)

    def _blocks_of_size(self, frequency: int, weight: Callable[[int, int], T]) -> T:
        """One block takes just the draws that it needs, and the other draws fall anywhere else."""
        field, more, sigma = self.solver.field, sum(self.more), self.model.discount
        terms = [
            count
            * math.comb(more, gain)
            * field.rising(size - sigma, gain)
            * self._sum(more - gain, field.number(size - sigma), weight)
            for size, count in Counter(pooled(self.columns)).items()
            if 0 <= (gain := frequency - size) <= more
        ]
        if frequency <= more:
            others = self._sum(more - frequency, 0, lambda n, k: weight(n, k + 1))
            terms.append(
                math.comb(more, frequency) * field.rising(1 - sigma, frequency - 1) * others
            )
        return field.sum(terms)

    def _sum(self, draws: int, left_out: T | int, weight: Callable[[int, int], T]) -> T:
        """Over the number j of species that the draws add, by non-central Stirling numbers."""
        field, size, seen = self.solver.field, sum(self.sizes), len(self.columns)
        final_size, sigma = size + sum(self.more), field.number(self.model.discount)
        field.require(draws**2 / 2, final_size, f"a further sample of {draws}")
        row = [field.one]
        for drawn in range(draws):
            same = [w * (size + drawn - (seen + j) * sigma - left_out) for j, w in enumerate(row)]
            row = [old + new for old, new in zip([*same, field.zero], [field.zero, *row])]
        total = field.sum(ways * weight(final_size, seen + j) for j, ways in enumerate(row))
        return total / self._v(size, seen)


@route(Task.FURTHER_SAMPLE, Model)
def further_by_outcomes(model: Model, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(_EveryOutcome, model, sizes, solver)


@route(Task.FURTHER_SAMPLE, GibbsType)
def further_by_species(model: GibbsType, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(_BySpecies, model, sizes, solver)
