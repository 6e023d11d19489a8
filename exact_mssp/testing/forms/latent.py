"""The forms of a construction's latent state: its tables, its clusters of groups, or its sources.

Their law is the augmented pEPPF, divided by the pEPPF of the counts.
"""

from __future__ import annotations

import functools
import itertools
import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import sympy

from exact_mssp.errors import InputError
from exact_mssp.models.process import Marginal, Process
from exact_mssp.partitions.counts import Sizes, as_rows, canonical, is_list, matrix_text, sizes_text
from exact_mssp.partitions.labels import Labels, bell, label_columns, relabel, set_partitions
from exact_mssp.quantities.construction import Latent
from exact_mssp.quantities.latent_states import Tables
from exact_mssp.running.budget import require
from exact_mssp.testing.forms.form import ChanceShare, DrawForm, DrawOutcome, collected
from exact_mssp.testing.forms.partitions import is_missing, one_for_each_observation, plain, whole
from exact_mssp.testing.targets import DIGITS, Target, enumerated_law, model_of

CountRows = tuple[tuple[int, ...], ...]

_STEPS_PER_OUTCOME = 1000
_CELL_BY_CELL = "group after group, and in each group species after species"


class OfALatentState(DrawForm):
    """Reads draws of a construction's latent state, and gives their law given the counts.

    `counts` has a row for each group, and a column for each species that was observed.
    """

    latent: ClassVar[Latent | None]

    def __init__(self, target: Target, sizes: Sizes, counts: CountRows) -> None:
        super().__init__(target, sizes)
        self.counts, self._model = counts, model_of(target)
        self.cells = [count for row in counts for count in row]

    @abstractmethod
    def outcomes_of(self, state: Any) -> Sequence[DrawOutcome]:
        """Return the outcomes that are this state of `augmented_law`. They are equally likely."""

    def entries(self, outcome: DrawOutcome) -> Iterator[str]:
        """Yield an event for each part of the outcome, in words."""
        return iter(())

    def chances_of_counts(self) -> Mapping[CountRows, float]:
        return {self.counts: 1.0}

    def _joint_law(
        self, process: Process, counts: CountRows, digits: int | None
    ) -> dict[tuple[DrawOutcome, ...], sympy.Expr]:
        """Return the probability of the counts together with each set of outcomes."""
        terms = defaultdict(list)
        for state, multiplicity, probability in process.augmented_law(counts, digits=digits):
            terms[(*self.outcomes_of(state),)].append(multiplicity * probability)
        return {outcomes: sympy.Add(*own) for outcomes, own in terms.items()}

    @functools.cached_property
    def _parts(self) -> list[tuple[ChanceShare, float]]:
        """Return each share of the law, with the mean of its probability over the priors."""
        model, found = self._model, []
        process, digits = (model.process, None) if isinstance(model, Marginal) else (model, DIGITS)
        for counts, chance in self.chances_of_counts().items():
            joint = self._joint_law(process, counts, digits)
            means = {x: self._mean(probability) for x, probability in joint.items()}
            if not (total := math.fsum(means.values())):
                raise InputError("the counts have probability 0 under the model")
            found += [
                (ChanceShare(outcome, chance / total / len(outcomes), joint[outcomes]), mean)
                for outcomes, mean in means.items()
                for outcome in outcomes
            ]
        return found

    def _mean(self, probability: sympy.Expr) -> float:
        if not probability.free_symbols:
            return float(probability)
        return float(self._model.prior_mean(lambda _: probability, digits=DIGITS))

    def listed_law(self) -> Mapping[DrawOutcome, float]:
        return collected((x.outcome, x.weight * mean) for x, mean in self._parts if mean)

    def shares(self) -> Iterator[ChanceShare]:
        return (share for share, _ in self._parts)


class ParametersOnly(OfALatentState):
    """Keeps nothing of a draw but the parameters."""

    name, noun, latent, width, summary = "parameters", "outcomes", None, None, ""

    def _joint_law(
        self, process: Process, counts: CountRows, digits: int | None
    ) -> dict[tuple[DrawOutcome, ...], sympy.Expr]:
        return {((),): process.peppf(counts, digits=digits)}

    def outcomes_of(self, state: Any) -> Sequence[DrawOutcome]:
        return [()]

    def read(self, given: Any) -> DrawOutcome:
        return ()

    def text(self, outcome: DrawOutcome) -> str:
        return "the outcome"

    def fineness(self, outcome: DrawOutcome) -> float:
        return 1.0


class _OfTables(OfALatentState):
    """Reads draws of tables. An outcome has an entry for each cell of the counts, by rows."""

    latent, summary = Latent.SEATING, "tables per observation"

    def table_count(self, entry: Any) -> int:
        return len(entry)

    def fineness(self, outcome: DrawOutcome) -> float:
        return sum(map(self.table_count, outcome)) / sum(self.sizes)

    def entries(self, outcome: DrawOutcome) -> Iterator[str]:
        for place, entry in enumerate(outcome):
            group, species = divmod(place, len(self.counts[0]))
            if self.cells[place] > 1:
                tables = self.table_count(entry)
                yield f"{tables} table(s) for species {species + 1} in group {group + 1}"

    def _by_cell(self, given: Any) -> list[Any] | None:
        """Return the entries, from a row for each group; or None if it has another shape."""
        rows = [plain(row) for row in given] if is_list(given) else []
        rows = [row if is_list(row) else [row] for row in rows]
        if [*map(len, rows)] == [*map(len, self.counts)]:
            return [plain(entry) for row in rows for entry in row]
        return [*map(plain, given)] if len(rows) == len(self.cells) else None

    def _rows(self, entries: Sequence[Any]) -> list[Sequence[Any]]:
        width = len(self.counts[0])
        return [entries[start : start + width] for start in range(0, len(entries), width)]


class TableCounts(_OfTables):
    """Keeps the number of tables in each cell of the counts."""

    name, noun = "table-counts", "matrices of table counts"

    @property
    def width(self) -> int:
        return len(self.cells)

    def table_count(self, entry: Any) -> int:
        return int(entry)

    def outcomes_of(self, state: Tables) -> Sequence[DrawOutcome]:
        return [tuple(len(tables) for row in state for tables in row)]

    def read(self, given: Any) -> DrawOutcome:
        if (entries := self._by_cell(plain(given))) is None:
            raise InputError(f"is not a table count for each cell of {matrix_text(self.counts)}")
        counts = tuple(map(whole, entries))
        if not all(min(n, 1) <= m <= n for m, n in zip(counts, self.cells)):
            raise InputError(
                f"has {self.text(counts)}, which the counts {matrix_text(self.counts)} cannot "
                f"have; they are read {_CELL_BY_CELL}"
            )
        return counts

    def text(self, outcome: DrawOutcome) -> str:
        return f"the table counts {matrix_text(self._rows(outcome))}"


class TableSizes(_OfTables):
    """Keeps the sizes of the tables in each cell of the counts, in descending order."""

    name, noun, width = "table-sizes", "lists of table sizes", None

    def outcomes_of(self, state: Tables) -> Sequence[DrawOutcome]:
        return [tuple(tuple(sorted(tables, reverse=True)) for row in state for tables in row)]

    def read(self, given: Any) -> DrawOutcome:
        """Return each cell's table sizes. They may be nested in any way, in the cells' order."""
        sizes, outcome = (size for size in _numbers_in(given) if size), []
        for count in self.cells:
            tables: list[int] = []
            while sum(tables) < count:
                tables.append(next(sizes, count + 1))
            outcome.append(tuple(sorted(tables, reverse=True)))
        if [*map(sum, outcome)] != self.cells or next(sizes, None):
            raise InputError(
                f"has table sizes that do not total the counts {matrix_text(self.counts)}; they "
                f"are read {_CELL_BY_CELL}"
            )
        return tuple(outcome)

    def text(self, outcome: DrawOutcome) -> str:
        cells = ["+".join(map(str, tables)) or "0" for tables in outcome]
        return f"the table sizes {';'.join(map(','.join, self._rows(cells)))}"


def _numbers_in(given: Any) -> Iterator[int]:
    if is_list(value := plain(given)):
        return (number for part in value for number in _numbers_in(part))
    return iter(() if is_missing(value) else [whole(value)])


class TableLabels(_OfTables):
    """Keeps each observation's table. Labels are compared only within one cell of the counts."""

    name, noun = "tables", "seatings"

    @property
    def width(self) -> int:
        return sum(self.sizes)

    def table_count(self, entry: Any) -> int:
        return int(max(entry, default=0))

    def outcomes_of(self, state: Tables) -> Sequence[DrawOutcome]:
        seatings = math.prod(map(bell, self.cells))
        require(_STEPS_PER_OUTCOME * seatings, "listing the seatings", "Test the table counts. ")
        cells = (_with_blocks(tuple(sorted(tables))) for row in state for tables in row)
        return [*itertools.product(*cells)]

    def read(self, given: Any) -> DrawOutcome:
        labels = iter(one_for_each_observation(given, self.sizes))
        return tuple(relabel(itertools.islice(labels, count)) for count in self.cells)

    def text(self, outcome: DrawOutcome) -> str:
        cells = ["".join(map(str, labels)) or "-" for labels in outcome]
        return f"the seating {';'.join(map(','.join, self._rows(cells)))}"


@functools.cache
def _with_blocks(blocks: Sizes) -> list[Labels]:
    """Return the set partitions that have these block sizes, which are in ascending order."""
    return [x for x in set_partitions(sum(blocks)) if sorted(Counter(x).values()) == [*blocks]]


class Clusters(OfALatentState):
    """Keeps each group's cluster. With no counts, the species are summed out."""

    name, noun = "clusters", "clusterings of the groups"
    latent, summary = Latent.CLUSTERING, "clusters per group"

    @property
    def width(self) -> int:
        return len(self.sizes)

    def chances_of_counts(self) -> Mapping[CountRows, float]:
        if self.counts:
            return super().chances_of_counts()
        # Before any data, the groups are clustered alike whatever their sizes.
        sizes = (1,) * len(self.sizes) if self._model is self.target else self.sizes
        if (law := enumerated_law(self.target, sizes)) is None:
            raise InputError(f"the clusterings of {len(sizes)} groups are too many to list")
        classes = ((canonical(label_columns(x, sizes)), chance) for x, chance in law.items())
        return {as_rows(x, len(sizes)): chance for x, chance in collected(classes).items()}

    def outcomes_of(self, state: Labels) -> Sequence[DrawOutcome]:
        return [state]

    def read(self, given: Any) -> Labels:
        try:
            return relabel(one_for_each_observation(given, (len(self.sizes),)))
        except InputError:
            raise InputError(f"is not a cluster for each of the {self.width} groups") from None

    def text(self, outcome: DrawOutcome) -> str:
        return f"the clusters {sizes_text(outcome)}"

    def fineness(self, outcome: DrawOutcome) -> float:
        return int(max(outcome)) / len(outcome)

    def entries(self, outcome: DrawOutcome) -> Iterator[str]:
        for (j, first), (k, second) in itertools.combinations(enumerate(outcome, 1), 2):
            if first == second:
                yield f"groups {j} and {k} are in one cluster"


class Sources(OfALatentState):
    """Keeps each species' source: 0 for the shared measure, or else the number of its group."""

    name, noun = "sources", "lists of sources"
    latent, summary = Latent.SOURCES, "share of the species from a group's own measure"

    @property
    def width(self) -> int:
        return len(self.counts[0])

    def outcomes_of(self, state: Sizes) -> Sequence[DrawOutcome]:
        return [state]

    def read(self, given: Any) -> Sizes:
        sources, columns = (*_numbers_in(given),), [*zip(*self.counts)]
        if len(sources) != len(columns) or not all(
            source == 0 or (source <= len(column) and 0 < column[source - 1] == sum(column))
            for source, column in zip(sources, columns)
        ):
            raise InputError(
                f"does not give each of the {len(columns)} species 0, for the shared measure, or "
                "the number of the one group that it is seen in"
            )
        return sources

    def text(self, outcome: DrawOutcome) -> str:
        return f"the sources {sizes_text(outcome)}"

    def fineness(self, outcome: DrawOutcome) -> float:
        return sum(map(bool, outcome)) / len(outcome)

    def entries(self, outcome: DrawOutcome) -> Iterator[str]:
        return (f"species {d} is shared" for d, source in enumerate(outcome, 1) if not source)
