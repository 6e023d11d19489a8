"""Chooses the cases of a vector file: the inputs on which implementations have gone wrong."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import read_matrix, read_sizes
from exact_mssp.stored.frozen import Value
from exact_mssp.testing.vector_quantities import MOMENTS, QUANTITIES, Traits

Rows = list[list[int]]

_MATRICES = {
    "one observation": [[1], [0]],
    "a tie within a group": [[2], [0]],
    "a tie across groups": [[1], [1]],
    "two species, none shared": [[1, 0], [0, 1]],
    "one block": [[3], [2]],
    "all singletons": [[1, 1, 1, 0, 0], [0, 0, 0, 1, 1]],
    "unequal groups": [[3, 2, 1], [0, 1, 0]],
    "an empty group": [[0, 0], [2, 1]],
    "equal columns": [[1, 1, 2], [1, 1, 0]],
    "not its own transpose": [[2, 1], [2, 0]],
    "three groups": [[2, 0], [1, 1], [0, 1]],
}
_PREDICTED = ("one observation", "unequal groups", "an empty group", "not its own transpose")
_LARGE_MATRICES = {
    "a count past 64-bit Stirling numbers": [[26, 1], [2, 0]],
    "a count whose factorial overflows a double": [[180, 3], [2, 0]],
    "a probability that may underflow a double": [[2] * 150, [0] * 150],
}
_LARGE_SIZES = {
    "sizes past 64-bit Stirling numbers": ([26, 4], [1, 2, 13]),
    "sizes whose factorial overflows a double": ([180, 0], [1, 2, 90, 180]),
}

_SMALLEST_SIZES = {
    "one observation": [1, 0],
    "one observation in the second group": [0, 1],
    "two observations": [2, 0],
    "one observation in each group": [1, 1],
}
_FEW_BLOCKS = {
    "one observation in the second group": [[0], [1]],
    "a tie within a group": [[2], [0]],
    "two singletons": [[1, 0], [0, 1]],
    "one block": [[2], [1]],
}
_EMPTIED = {
    "an emptied cluster": [[2, 0, 0], [0, 0, 1]],
    "emptied clusters at both ends": [[0, 1, 1, 0], [0, 1, 0, 0]],
}
_SMALL_FURTHER_SAMPLES = {
    "one observation and no further draw": ([[1], [0]], [0, 0]),
    "one observation and one further draw": ([[1], [0]], [1, 0]),
    "a small further sample": ([[1, 0], [0, 1]], [1, 1]),
    "an emptied cluster": ([[2, 0, 0], [0, 0, 1]], [0, 1]),
}
_SIZES_OF_MOMENTS = {
    "a small sample": [3, 2],
    "sizes past 64-bit Stirling numbers": [26, 4],
    "hundreds of observations": [120, 80],
    "a thousand observations": [600, 400],
    "thousands of observations": [2000, 1000],
}
# V(n, k) is near 1 / n!, so past 170 most values underflow and only a logarithm tests them.
_WEIGHTS = {
    "a small sample": (5, [1, 2, 3, 5]),
    "a weight that a double still holds": (150, [1, 2, 20, 150]),
    "hundreds of observations": (200, [2, 20, 150]),
    "thousands of observations": (3000, [2, 100, 3000]),
}
_LARGE_FURTHER_SAMPLES = {
    "a survey of hundreds": (
        [[60, 30, 15, 8, 4, 2, 1, 0, 0, 0], [40, 20, 10, 0, 5, 0, 0, 3, 1, 1]],
        [200, 100],
    ),
    "a survey of two species": ([[199, 0], [0, 1]], [600, 400]),
    "a survey of thousands": (
        [[700, 300, 150, 40, 6, 2, 1, 1, *[0] * 7], [*[0] * 8, 500, 200, 90, 6, 2, 1, 1]],
        [2000, 1000],
    ),
}


@dataclass(frozen=True)
class VectorCase(Value):
    """Holds a quantity with its arguments, as `verify` takes them, and why it is tested."""

    quantity: str
    arguments: dict[str, Any]
    why: str

    @property
    def traits(self) -> Traits:
        """Return the quantity's traits. Results may ask for a quantity that no vector has."""
        return QUANTITIES.get(self.quantity, Traits())

    @property
    def observations(self) -> int:
        """Return the number of observations, without a further sample. A tie is of two."""
        if "counts" in self.arguments:
            return sum(read_matrix(self.arguments["counts"])[1])
        return sum(read_sizes(self.arguments.get("sizes", 2)))

    @property
    def more(self) -> int:
        return sum(read_sizes(self.arguments.get("more", 0)))

    @property
    def size(self) -> int:
        return self.observations + self.more


def cases(process: Process, groups: int, include_large: bool) -> Iterator[VectorCase]:
    """Yield each case once, fitted to the number of groups.

    New cases must come last, so that no id moves.
    """
    every = itertools.chain(
        _probabilities(process, groups, include_large),
        _smallest(groups),
        _emptied_clusters(groups),
        _moments(groups),
        _weights() if isinstance(process, GibbsType) else (),
        _further_samples(groups),
    )
    seen = []
    for case in every:
        if (case.quantity, case.arguments) not in seen:
            seen.append((case.quantity, case.arguments))
            yield case


def is_in_short_list(case: VectorCase) -> bool:
    """Return whether a case is one of the few used at each edge of a model of many measures."""
    reasons = ("unequal groups", "a small sample", "a small further sample", "two singletons")
    is_of_a_pair = case.size == 2 and "counts" not in case.arguments
    return case.why in reasons or is_of_a_pair


def _probabilities(process: Process, groups: int, include_large: bool) -> Iterator[VectorCase]:
    matrices = _MATRICES | (_LARGE_MATRICES if include_large else {})
    for why, rows in matrices.items():
        if groups == 1 and ("group" in why or "shared" in why) and "within" not in why:
            continue
        if len(rows) > 2 and (process.group_count == 2 or not include_large):
            continue
        counts = _fitted(rows, groups)
        yield VectorCase("peppf", {"counts": counts}, why)
        for group in range(1, min(groups, 2) + 1) if why in _PREDICTED else ():
            for species in (1, "new"):
                yield VectorCase(
                    "predictive", {"counts": counts, "group": group, "species": species}, why
                )
    for group in range(1, min(groups, 2) + 1):
        yield VectorCase("tie_within", {"group": group}, "a tie within a group")
    if groups > 1:
        yield VectorCase("tie_across", {"groups": [1, 2]}, "a tie across groups")
    whole_law = {"a whole law, which totals 1": ([3, 2], [1, 2, 3, 4, 5])}
    for why, (sizes, counts_of_species) in (
        whole_law | (_LARGE_SIZES if include_large else {})
    ).items():
        fitted = _fitted_sizes(sizes, groups)
        for count in counts_of_species:
            yield VectorCase("species_count", {"sizes": fitted, "count": count}, why)


def _smallest(groups: int) -> Iterator[VectorCase]:
    """Yield the smallest cases, in which loops are empty and formulas have a 0/0."""
    for why, sizes in _SMALLEST_SIZES.items():
        fitted = _fitted_sizes(sizes, groups)
        for count in range(1, sum(sizes) + 1):
            yield VectorCase("species_count", {"sizes": fitted, "count": count}, why)
        for quantity in MOMENTS:
            yield VectorCase(quantity, {"sizes": fitted}, why)
    for why, rows in _FEW_BLOCKS.items():
        yield from _next_draws(_fitted(rows, groups), [1, "new"], why)


def _emptied_clusters(groups: int) -> Iterator[VectorCase]:
    for why, rows in _EMPTIED.items():
        every_species = [*range(1, len(rows[0]) + 1), "new"]
        yield from _next_draws(_fitted(rows, groups), every_species, why)


def _next_draws(counts: Rows, species: Sequence[object], why: str) -> Iterator[VectorCase]:
    yield VectorCase("peppf", {"counts": counts}, why)
    for each in species:
        yield VectorCase("predictive", {"counts": counts, "group": 1, "species": each}, why)


def _moments(groups: int) -> Iterator[VectorCase]:
    for why, sizes in _SIZES_OF_MOMENTS.items():
        for quantity in MOMENTS:
            yield VectorCase(quantity, {"sizes": _fitted_sizes(sizes, groups)}, why)


def _weights() -> Iterator[VectorCase]:
    smallest = {"one observation": (1, [1]), "two observations": (2, [1, 2])}
    for why, (size, counts_of_species) in (smallest | _WEIGHTS).items():
        for count in counts_of_species:
            yield VectorCase("gibbs_weight", {"sizes": [size], "count": count}, why)


def _further_samples(groups: int) -> Iterator[VectorCase]:
    for why, (rows, more) in (_SMALL_FURTHER_SAMPLES | _LARGE_FURTHER_SAMPLES).items():
        sample = {"counts": _fitted(rows, groups), "more": _fitted_sizes(more, groups)}
        yield VectorCase("new_species_mean", sample, why)
        for frequency in (0, 1):
            yield VectorCase("discovery", sample | {"group": 1, "frequency": frequency}, why)
        for frequency in (1, 2):
            yield VectorCase("frequency_mean", sample | {"frequency": frequency}, why)


def _fitted_sizes(sizes: list[int], groups: int) -> list[int]:
    return [size for (size,) in _fitted([[size] for size in sizes], groups)]


def _fitted(rows: Rows, groups: int) -> Rows:
    """Return the rows pooled into one, or padded with empty groups."""
    if groups == 1:
        return [[*map(sum, zip(*rows))]]
    return rows + [[0] * len(rows[0])] * (groups - len(rows))
