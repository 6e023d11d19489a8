"""The forms of a partition into species: its labels, its block sizes, or their number alone."""

from __future__ import annotations

import functools
import numbers
from abc import abstractmethod
from collections.abc import Iterator, Mapping, ValuesView
from typing import Any

import numpy as np

from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Sizes, as_rows, canonical, is_list, sizes_text
from exact_mssp.partitions.labels import Labels, label_columns, relabel
from exact_mssp.testing.forms.form import ChanceShare, DrawForm, DrawOutcome, collected
from exact_mssp.testing.targets import DIGITS, enumerated_law, model_of


class OfAPartition(DrawForm):
    """Reads draws that keep all or part of the partition into species, and gives their law."""

    summary = "species per observation"

    @abstractmethod
    def kept_of(self, labels: Labels) -> DrawOutcome:
        """Return what this form keeps of a partition."""

    @abstractmethod
    def species(self, outcome: DrawOutcome) -> int:
        """Return the number of species."""

    def fineness(self, outcome: DrawOutcome) -> float:
        return self.species(outcome) / sum(self.sizes)

    @functools.cached_property
    def partitions(self) -> Mapping[Labels, float] | None:
        return enumerated_law(self.target, self.sizes)

    def listed_law(self) -> Mapping[DrawOutcome, float] | None:
        return self.partitions and self.law_from(self.partitions)

    def law_from(self, partitions: Mapping[Labels, float]) -> dict[DrawOutcome, float]:
        return collected((self.kept_of(x), chance) for x, chance in partitions.items())

    def shares(self) -> Iterator[ChanceShare]:
        model = model_of(self.target)
        mean = functools.cache(lambda counts: float(model.peppf(counts, digits=DIGITS)))
        given = functools.cache(model.process.peppf)
        for labels, chance in (self.partitions or {}).items():
            counts = as_rows(canonical(label_columns(labels, self.sizes)), len(self.sizes))
            yield ChanceShare(self.kept_of(labels), chance / mean(counts), given(counts))


class SpeciesLabels(OfAPartition):
    """Keeps each observation's species, numbered in order of appearance."""

    name, noun = "labels", "partitions"

    @property
    def width(self) -> int:
        return sum(self.sizes)

    def read(self, given: Any) -> Labels:
        return relabel(one_for_each_observation(given, self.sizes))

    def text(self, outcome: DrawOutcome) -> str:
        return f"the partition {sizes_text(outcome)}"

    def kept_of(self, labels: Labels) -> Labels:
        return labels

    def species(self, outcome: DrawOutcome) -> int:
        return int(max(outcome))


class BlockSizes(OfAPartition):
    """Keeps the sizes of the blocks of all groups together, in descending order."""

    name, noun, width = "sizes", "lists of block sizes", None

    def read(self, given: Any) -> Sizes:
        """Return the block sizes. A zero is an emptied cluster; a missing value pads a row."""
        cells = plain(given)
        cells = [*cells.values()] if isinstance(cells, Mapping) else cells
        listed = cells if is_list(cells) else [cells]
        blocks = [whole(cell) for cell in listed if not is_missing(cell)]
        if sum(blocks) != (size := sum(self.sizes)):
            raise InputError(
                f"has block sizes that total {sum(blocks)}, but the sizes total {size}"
            )
        return tuple(sorted(filter(None, blocks), reverse=True))

    def text(self, outcome: DrawOutcome) -> str:
        return f"the block sizes {sizes_text(outcome)}"

    def kept_of(self, labels: Labels) -> Sizes:
        return tuple(sorted(map(labels.count, range(1, max(labels) + 1)), reverse=True))

    def species(self, outcome: DrawOutcome) -> int:
        return len(outcome)


class SpeciesCountForm(OfAPartition):
    """Keeps only the number of species."""

    name, noun, width = "count", "numbers of species", 1

    def read(self, given: Any) -> int:
        cells = plain(given)
        return whole(cells[0] if isinstance(cells, (list, tuple)) and len(cells) == 1 else cells)

    def text(self, outcome: DrawOutcome) -> str:
        return f"the count of {outcome} species"

    def kept_of(self, labels: Labels) -> int:
        return max(labels)

    def species(self, outcome: DrawOutcome) -> int:
        return int(outcome)


def plain(given: Any) -> Any:
    """Return an array, an iterator or a value of R as Python's own lists and numbers."""
    value = given.tolist() if hasattr(given, "tolist") else given
    return list(value) if isinstance(value, (ValuesView, Iterator, range)) else value


def is_missing(cell: object) -> bool:
    return cell is None or (isinstance(cell, numbers.Number) and cell != cell)


def whole(cell: Any) -> int:
    is_number = isinstance(cell, (numbers.Number, np.bool_))
    if not is_number or not 0 <= cell < np.inf or cell != int(cell):
        raise InputError(f"has {cell!r:.60}, which is no whole number")
    return int(cell)


def one_for_each_observation(given: Any, sizes: Sizes) -> list[Any]:
    """Return the labels, which may be given group after group, or as a list for each group."""
    labels = plain(given)
    if isinstance(labels, (list, tuple)) and len(labels) == len(sizes):
        groups = [own if isinstance(own, (list, tuple)) else [own] for own in map(plain, labels)]
        if (*map(len, groups),) == sizes:
            labels = [label for own in groups for label in own]
    if not isinstance(labels, (list, tuple)) or len(labels) != sum(sizes):
        raise InputError(f"is not a label for each of the {sum(sizes)} observations")
    try:
        distinct = set(labels)
    except TypeError:
        raise InputError("must be one flat list of labels") from None
    if any(map(is_missing, distinct)):
        raise InputError("has a missing label")
    return [*labels]
