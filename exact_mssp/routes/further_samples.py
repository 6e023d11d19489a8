"""Computes a further sample: for any model by every way it can fall, or else from its parts."""

import functools
from collections import Counter
from collections.abc import Callable
from typing import Any

from exact_mssp.arithmetic.field import T
from exact_mssp.models.independent import Independent
from exact_mssp.models.process import Marginal
from exact_mssp.partitions.classes import class_count
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    add,
    canonical,
    pooled,
    row_blocks,
    unit_column,
    with_observation,
)
from exact_mssp.partitions.labels import observation_groups
from exact_mssp.quantities.further import FurtherSample, further_sample
from exact_mssp.running.budget import capped, require
from exact_mssp.solving.solver import Model, Solver, Task, route

After = Callable[[Columns, Sizes], FurtherSample[T]]

_STEPS_PER_OUTCOME = 100


class EveryOutcome(FurtherSample[T]):
    """Computes a further sample from any model, by listing every way in which it can fall."""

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
        """Return each count matrix that can follow, with the number of ways in which it can."""
        size = sum(self.sizes) + sum(self.more)
        self.solver.field.require(10 * class_count(self.more), size, "every further sample")
        # There is at least an outcome for each way in which the draws can all be of new species.
        fewest = capped(class_count(self.more)) * (len(self.columns) + 1)
        require(_STEPS_PER_OUTCOME * fewest, "every further sample")
        outcomes = Counter([canonical(self.columns)])
        for group in observation_groups(self.more):
            earlier, outcomes = outcomes, Counter()
            # Each outcome will cost a pEPPF, and their number grows with the species seen.
            steps = _STEPS_PER_OUTCOME * sum(len(columns) + 1 for columns in earlier)
            require(steps, "every further sample")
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


class _GroupByGroup(FurtherSample[T]):
    def new_species_mean(self) -> T:
        return self.solver.field.sum(group.new_species_mean() for group in self._groups())

    def frequency_mean(self, frequency: int) -> T:
        return self.solver.field.sum(group.frequency_mean(frequency) for group in self._groups())

    def discovery(self, frequency: int, group: int) -> T:
        return self._groups()[group].discovery(frequency, 0)

    def _groups(self) -> list[FurtherSample[T]]:
        def alone(j: int) -> FurtherSample[T]:
            columns = tuple((count,) for count in row_blocks(self.columns, j))
            measure, size, more = self.model.groups[j], self.sizes[j], self.more[j]
            return further_sample(measure, columns, (size,), (more,), self.solver)

        return [alone(j) for j in range(len(self.sizes))]


class _OverPriors(FurtherSample[T]):
    """Computes a posterior mean as E[pEPPF x the value given the parameters] / E[pEPPF]."""

    def new_species_mean(self) -> T:
        return self._mean(lambda given: given.new_species_mean())

    def frequency_mean(self, frequency: int) -> T:
        return self._mean(lambda given: given.frequency_mean(frequency))

    def discovery(self, frequency: int, group: int) -> T:
        return self._mean(lambda given: given.discovery(frequency, group))

    def _mean(self, value: Callable[[FurtherSample[Any]], Any]) -> T:
        in_symbols, expectation = self.model.in_symbols(self.solver.field)
        given = further_sample(self.model.process, self.columns, self.sizes, self.more, in_symbols)
        return self.solver.field.number(expectation(given.so_far * value(given))) / self.so_far


@route(Task.FURTHER_SAMPLE, Model)
def further_by_outcomes(model: Model, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(EveryOutcome, model, sizes, solver)


@route(Task.FURTHER_SAMPLE, Independent)
def further_by_groups(model: Independent, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(_GroupByGroup, model, sizes, solver)


@route(Task.FURTHER_SAMPLE, Marginal)
def further_over_priors(model: Marginal, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(_OverPriors, model, sizes, solver)
