"""The statistics of a draw that an audit looks at, each in [0, 1], with their exact means."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns, as_rows, canonical, matrix_text, sizes_text
from exact_mssp.partitions.labels import Labels, label_columns, observation_groups
from exact_mssp.running.budget import attempt
from exact_mssp.testing.forms.form import DrawForm, DrawOutcome
from exact_mssp.testing.forms.latent import OfALatentState
from exact_mssp.testing.forms.partitions import OfAPartition
from exact_mssp.testing.targets import DIGITS, Target

Values = NDArray[np.float64]

_MOST_OF_A_KIND = 200
_MOST_PAIRS = 300
_STEPS_TO_RULE_OUT = 100_000


class Statistics(ABC):
    """Gives the statistics of a form's outcomes, and their exact `means`.

    The `values` of an outcome go with the `names`. The first is the form's fineness.
    """

    form: DrawForm
    names: list[str]
    values: Callable[[DrawOutcome], Values]
    means: Values

    @abstractmethod
    def is_possible(self, outcome: DrawOutcome) -> bool:
        """Return False only if the outcome's probability is certainly 0."""


class OfLatentStates(Statistics):
    """Gives the events of each part of a latent state, and the likeliest whole states."""

    def __init__(self, form: OfALatentState) -> None:
        self.form, self._entries, self._law = form, form.entries, form.law or {}
        wholes = map(form.text, _likeliest(self._law) if form.latent else ())
        events = [*dict.fromkeys(x for outcome in self._law for x in form.entries(outcome))]
        self.names = [form.summary, *events, *wholes] if form.latent else []
        self.values = functools.lru_cache(maxsize=2048)(self._values)
        self.means = np.asarray(sum(p * self.values(x) for x, p in self._law.items()))

    def _values(self, outcome: DrawOutcome) -> Values:
        events = {*self._entries(outcome), self.form.text(outcome)}
        values = np.array([name in events for name in self.names], float)
        values[:1] = self.form.fineness(outcome)
        return values

    def is_possible(self, outcome: DrawOutcome) -> bool:
        return outcome in self._law


class OfSpeciesCounts(Statistics):
    """Gives the statistics of the number of species. A form that keeps more adds to them."""

    form: OfAPartition

    def __init__(self, form: OfAPartition) -> None:
        self.form, self.target, self.sizes = form, form.target, form.sizes
        self.size, self._groups = sum(self.sizes), observation_groups(self.sizes)
        self.law = form.partitions
        self.names = ["species per observation", *self._tie_names()]
        self._places: dict[Hashable, int] = {}
        self._add({k: f"{k} species" for k in range(1, self.size + 1)})
        if self.law is not None:
            self._add_likeliest(self.law)
        self.values = functools.lru_cache(maxsize=2048)(self._values)
        self.means = self.means_under(self.target, self.law)

    def _tie_names(self) -> list[str]:
        return []

    def _ties(self, outcome: DrawOutcome) -> list[float]:
        return []

    def _tie_means(self, ties: Mapping[tuple[int, int], Any]) -> list[Any]:
        """Return the exact means of the tie statistics, from each pair of groups' tie chance."""
        return []

    def _add_likeliest(self, law: Mapping[Labels, float]) -> None:
        """Add the likeliest whole outcomes as statistics, which is done in a small sample."""

    def _events(self, outcome: DrawOutcome) -> list[Hashable]:
        return [self.form.species(outcome)]

    def _add(self, outcomes: Mapping[Any, str]) -> None:
        for outcome, name in outcomes.items():
            self._places[outcome] = len(self.names)
            self.names.append(name)

    def _values(self, outcome: DrawOutcome) -> Values:
        values, summaries = np.zeros(len(self.names)), self._ties(outcome)
        values[: 1 + len(summaries)] = [self.form.fineness(outcome), *summaries]
        values[[self._places[x] for x in self._events(outcome) if x in self._places]] = 1
        return values

    def means_under(self, target: Target, law: Mapping[Labels, float] | None) -> Values:
        """Return the exact means under a target. `law` is that of its partitions, if few."""
        if law is not None:
            return np.asarray(sum(p * self.values(x) for x, p in self.form.law_from(law).items()))
        assert isinstance(target, Process)
        pairs = {*itertools.combinations(self._groups, 2)} if self._tie_names() else ()
        ties = {x: target.observation_correlation(x[0] + 1, x[1] + 1, digits=DIGITS) for x in pairs}
        species = target.species_count(self.sizes, digits=DIGITS)
        chances = (species[k] for k in range(1, self.size + 1))
        return np.array([species.mean() / self.size, *self._tie_means(ties), *chances], float)

    @functools.cached_property
    def _possible(self) -> Any:
        if self.law is not None:
            return self.form.law_from(self.law)
        assert isinstance(self.target, Process)
        return self.target.species_count(self.sizes, digits=DIGITS)

    def is_possible(self, outcome: DrawOutcome) -> bool:
        return (self.form.species(outcome) if self.law is None else outcome) in self._possible


class OfBlockSizes(OfSpeciesCounts):
    """Adds the share of pairs that tie, and the likeliest lists of block sizes."""

    def _tie_names(self) -> list[str]:
        return ["ties among all pairs"]

    def _ties(self, outcome: DrawOutcome) -> list[float]:
        return [sum(n * (n - 1) for n in outcome) / (self.size * (self.size - 1))]

    def _tie_means(self, ties: Mapping[tuple[int, int], Any]) -> list[Any]:
        return [np.mean([float(ties[pair]) for pair in itertools.combinations(self._groups, 2)])]

    def _add_likeliest(self, law: Mapping[Labels, float]) -> None:
        self._add({x: f"sizes {sizes_text(x)}" for x in _likeliest(self.form.law_from(law))})

    def _events(self, outcome: DrawOutcome) -> list[Hashable]:
        return [len(outcome), outcome]


class OfLabels(OfSpeciesCounts):
    """Adds the ties of groups and of observations, and the likeliest counts and partitions."""

    _classes_are_costly = False

    @functools.cached_property
    def _pairs(self) -> NDArray[np.int_]:
        """Return the pairs of observations: all of them, or an even choice if they are many."""
        every = np.column_stack(np.triu_indices(self.size, 1))
        return every[:: len(every) // _MOST_PAIRS + 1]

    @functools.cached_property
    def _pairs_of_groups(self) -> dict[tuple[int, int], int]:
        """Return the number of ordered pairs of observations in each pair of groups."""
        pairs = itertools.combinations_with_replacement(enumerate(self.sizes), 2)
        return {(j, k): count for (j, n), (k, m) in pairs if (count := n * (m - (j == k)))}

    def _tie_names(self) -> list[str]:
        of_groups = [
            f"ties within group {j + 1}" if j == k else f"ties across groups {j + 1} and {k + 1}"
            for j, k in self._pairs_of_groups
        ]
        return of_groups + [f"observations {i} and {m} tie" for i, m in self._pairs + 1]

    def _ties(self, outcome: DrawOutcome) -> list[float]:
        labels = np.array(outcome)
        counts = np.zeros((len(self.sizes), labels.max() + 1))
        np.add.at(counts, (np.array(self._groups), labels), 1)
        ties = counts @ counts.T - np.diag(self.sizes)
        first, second = labels[self._pairs.T]
        shares = (ties[pair] / count for pair, count in self._pairs_of_groups.items())
        return [*shares, *(first == second).tolist()]

    def _tie_means(self, ties: Mapping[tuple[int, int], Any]) -> list[Any]:
        pairs = ((self._groups[i], self._groups[m]) for i, m in self._pairs)
        return [ties[pair] for pair in (*self._pairs_of_groups, *pairs)]

    def _class(self, labels: Labels) -> Columns:
        return canonical(label_columns(labels, self.sizes))

    def _add_likeliest(self, law: Mapping[Labels, float]) -> None:
        classes: dict[Any, float] = defaultdict(float)
        for labels, probability in law.items():
            classes[self._class(labels)] += probability
        groups = len(self.sizes)
        self._add({c: f"counts {matrix_text(as_rows(c, groups))}" for c in _likeliest(classes)})
        self._add({labels: f"partition {sizes_text(labels)}" for labels in _likeliest(law)})
        self._add({"rare": "any of the rarer partitions"})

    def _events(self, outcome: DrawOutcome) -> list[Hashable]:
        return [max(outcome), self._class(outcome), outcome if outcome in self._places else "rare"]

    def is_possible(self, outcome: DrawOutcome) -> bool:
        if not super().is_possible(outcome):
            return False
        return self.law is not None or self._is_possible_class(self._class(outcome))

    @functools.cached_property
    def _is_possible_class(self) -> Callable[[Columns], bool]:
        return functools.lru_cache(maxsize=2048)(self._class_is_possible)

    def _class_is_possible(self, columns: Columns) -> bool:
        """Return False only if a class is certainly impossible.

        Once one class is too costly to compute, all are let through.
        """
        assert isinstance(self.target, Process)
        if self._classes_are_costly:
            return True
        peppf = functools.partial(self.target.peppf, as_rows(columns, len(self.sizes)), digits=3)
        if (probability := attempt(_STEPS_TO_RULE_OUT, peppf)) is None:
            self._classes_are_costly = True
            return True
        return not probability.is_zero


def statistics_for(form: DrawForm) -> Statistics:
    if isinstance(form, OfALatentState):
        return OfLatentStates(form)
    assert isinstance(form, OfAPartition)
    return {"labels": OfLabels, "sizes": OfBlockSizes}.get(form.name, OfSpeciesCounts)(form)


def _likeliest(probabilities: Mapping[Any, float]) -> list[Any]:
    return sorted(probabilities, key=lambda outcome: -probabilities[outcome])[:_MOST_OF_A_KIND]
