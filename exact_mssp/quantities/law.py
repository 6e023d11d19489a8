"""The law of the whole partition of a sample."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.arithmetic.unexpanded import Unexpanded
from exact_mssp.errors import InputError
from exact_mssp.partitions.classes import ValuedClasses, class_count
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    as_rows,
    canonical,
    matrix_text,
    read_group,
    read_partition,
    sizes_text,
    unit_column,
)
from exact_mssp.partitions.labels import Labels, bell, label_columns, set_partitions
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.named import in_group, quantity
from exact_mssp.quantities.statistics import Condition, Statistic, StatisticLaw
from exact_mssp.running.budget import (
    collector_paused,
    current_limits,
    require,
    within_budget,
    work_limit,
)
from exact_mssp.running.progress import track
from exact_mssp.solving.evaluation import Read, evaluate, groups_including
from exact_mssp.solving.solver import Model, Solver, Task
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.random import ONE_PARTITION, SampleChance

if TYPE_CHECKING:
    import pandas

_READ_AT_ONCE = 5000
# The constructor of a named tuple is written in Python, and takes twice as long.
_new = tuple.__new__
# Past this many terms, a probability that is a short sum of products is left as that.
_MOST_TERMS_EXPANDED = 200

LawClasses = ValuedClasses[T] | list[tuple[Columns, int, T]]


@public
class PartitionClass(NamedTuple):
    """Holds equally likely set partitions: their counts, number and the probability of one."""

    counts: tuple[tuple[int, ...], ...]
    multiplicity: int
    probability: sympy.Expr


@public
@dataclass(frozen=True, eq=False, repr=False)
class Law(Displayed):
    """Holds the probability of every set partition of a sample.

    Iterating gives each `PartitionClass`.

    >>> law = em.DP(1).law([2])
    >>> [(c.counts, c.multiplicity, c.probability) for c in law]
    [(((2,),), 1, 1/2), (((1, 1),), 1, 1/2)]
    """

    sizes: Sizes
    # A probability is turned into SymPy only when it is read, which can cost more than finding it.
    _classes: LawClasses[Any]
    _total: Callable[[], sympy.Expr]
    _model: Model | None
    _digits: int | None
    _read: Read = sympy.S
    _before_reading: Callable[[], None] | None = None

    def __len__(self) -> int:
        return len(self._classes)

    def __iter__(self) -> Iterator[PartitionClass]:
        groups, read = len(self.sizes), self._read
        if self._before_reading:
            self._before_reading()
        # Formulas can take long to write out, so they are not read ahead.
        step = 1 if self._before_reading else _READ_AT_ONCE
        entries, starts = iter(self._classes), range(0, len(self), step)
        for _ in track(starts, "probabilities", len(starts)):
            with collector_paused():
                batch = [
                    _new(PartitionClass, (as_rows(columns, groups), count, read(number)))
                    for columns, count, number in itertools.islice(entries, step)
                ]
            yield from batch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Law) and self.sizes == other.sizes and [*self] == [*other]

    def __hash__(self) -> int:
        return hash(self.sizes)

    def __reduce__(self) -> tuple[Any, ...]:
        entries = [(tuple(zip(*c.counts)), c.multiplicity, c.probability) for c in self]
        # A Python function in the model might not pickle.
        model = None if self._model is None or self._model.calls_user_code else self._model
        return _finished_law, (self.sizes, entries, self.total(), model, self._digits)

    def total(self) -> sympy.Expr:
        """Return the sum of multiplicity x probability over all classes.

        >>> em.process("HPY").law([2, 2]).total()
        1
        """
        return self._total()

    def distribution(
        self, statistic: Statistic, given: Condition | None = None
    ) -> dict[Any, sympy.Expr]:
        """Return {value: probability} of a function of the count matrix.

        This is eq. (4) summed over the classes of each value. `given=(other, value)` conditions on
        the value of another such function. Neither may depend on the order of the columns.

        >>> em.DP(1).law([3]).distribution(lambda counts: max(counts[0]))
        {1: 1/6, 2: 1/2, 3: 1/3}
        """
        return self._summary(statistic, given, StatisticLaw.distribution)

    def mean(self, statistic: Statistic, given: Condition | None = None) -> sympy.Expr:
        """Return the mean of `distribution`. Here is that of the largest count, given two species.

        >>> em.process("DP").law([4]).mean(lambda c: max(c[0]), given=(lambda c: len(c[0]), 2))
        30/11
        """
        return self._summary(statistic, given, StatisticLaw.mean)

    def _summary(
        self, statistic: Statistic, given: Condition | None, summarise: Callable[..., Any]
    ) -> Any:
        """Summarise a statistic's law from the model, as this law's entries may be rounded."""
        if (model := self._model) is None:
            raise InputError("this law was pickled without its model; ask the process for it again")

        def compute(solver: Solver[T], read: Read) -> Any:
            entries = class_probabilities(model, self.sizes, solver)
            return summarise(
                StatisticLaw(entries, self.sizes, statistic, given, solver.field), read
            )

        return evaluate(model, len(self.sizes), compute, self._digits, "the law of the statistic")

    def partitions(self) -> Iterator[tuple[Labels, sympy.Expr]]:
        """Yield every set partition as (labels, probability), lazily.

        >>> list(em.DP(2).law([1, 1]).partitions())
        [((1, 1), 1/3), ((1, 2), 2/3)]
        """
        numbers = {columns: number for columns, _, number in self._classes}
        known: dict[Columns, sympy.Expr] = {}
        for labels in set_partitions(sum(self.sizes)):
            columns = canonical(label_columns(labels, self.sizes))
            if columns not in known:
                known[columns] = self._read(numbers[columns])
            yield labels, known[columns]

    def sheet(self) -> Sheet:
        rows = [(matrix_text(c.counts), c.multiplicity, c.probability) for c in self]
        return Sheet(("counts", "multiplicity", "probability"), rows, [("total", self.total())])

    def to_pandas(self, exact: bool = False) -> pandas.DataFrame:
        """Return a row for each class, with its number of species and the whole class's chance.

        >>> em.DP(1).law(3).to_pandas().groupby("species")["class_probability"].sum()[2].item()
        0.5
        """
        header = ("counts", "species", "multiplicity", "probability", "class probability")
        rows = [(matrix_text(counts), len(counts[0]), n, p, n * p) for counts, n, p in self]
        return Sheet(header, rows).to_pandas(exact)

    def partition_sheet(self) -> Sheet:
        """Return the table of `partitions`."""
        require(100 * bell(sum(self.sizes)), "listing every set partition")
        rows = [(sizes_text(labels), probability) for labels, probability in self.partitions()]
        return Sheet(("labels", "probability"), rows, [("total", self.total())])

    def __repr__(self) -> str:
        return f"<Law of {len(self)} classes at sizes {list(self.sizes)}>"


@stored
def _finished_law(
    sizes: Sizes,
    entries: list[tuple[Columns, int, sympy.Expr]],
    total: sympy.Expr,
    model: Model | None,
    digits: int | None,
) -> Law:
    return Law(sizes, entries, lambda: total, model, digits)


def class_probabilities(model: Model, sizes: Sizes, solver: Solver[T]) -> LawClasses[T]:
    """Return every class, with its multiplicity and the probability of one of its partitions."""
    if not any(sizes):
        return [((), 1, solver.field.one)]
    solver.field.require(class_count(sizes), sum(sizes), f"the law at sizes {sizes_text(sizes)}")
    with collector_paused():
        return solver.solve(Task.LAW, model, sizes)()


def statistic_law(
    model: Model, sizes: Sizes, statistic: Callable[[Columns], Any], solver: Solver[T]
) -> dict[Any, T]:
    entries = class_probabilities(model, sizes, solver)
    return solver.field.collect((statistic(columns), count * p) for columns, count, p in entries)


def _is_better_unexpanded(model: Model, number: T, field: Field[T]) -> bool:
    is_long = isinstance(field, Symbolic) and field.terms(number) > _MOST_TERMS_EXPANDED
    return is_long and model.is_short_sum and bool(model.symbols())


def law(model: Model, sizes: Sizes, digits: int | None) -> Law:
    work, allowed = f"the law at sizes {sizes_text(sizes)}", current_limits().steps

    def compute(solver: Solver[T], read: Read) -> Law:
        field, entries = solver.field, class_probabilities(model, sizes, solver)

        def total() -> sympy.Expr:
            return read(field.sum(count * number for _, count, number in entries))

        def later(step: Callable[[], Any]) -> Any:
            with work_limit(max(allowed, current_limits().steps)):
                return within_budget(work, step)

        if digits is not None:
            # A ball that is too wide must show now, while the precision can still be raised.
            rounded = [(columns, count, read(p)) for columns, count, p in entries]
            return _finished_law(sizes, rounded, total(), model, digits)
        if not isinstance(field, Symbolic):
            return Law(sizes, entries, lambda: later(total), model, None, read)

        shapes = Solver(Unexpanded())
        unread = [(columns, count, (columns, p)) for columns, count, p in entries]

        def formula(columns: Columns, number: T) -> sympy.Expr:
            is_shaped = _is_better_unexpanded(model, number, field)
            return shapes.peppf(model, columns, sizes) if is_shaped else read(number)

        def require_all() -> None:
            expanded = (p for _, _, p in entries if not _is_better_unexpanded(model, p, field))
            steps = sum(map(field.readout_steps, expanded))
            require(steps, "writing out every probability of this law")

        return Law(
            sizes,
            unread,
            lambda: later(total),
            model,
            None,
            lambda entry: later(lambda: formula(*entry)),
            lambda: later(require_all),
        )

    return evaluate(model, len(sizes), compute, digits, work)


@quantity(lambda seen: SampleChance(ONE_PARTITION, seen))
def peppf(model: Model, digits: int | None, counts: Any) -> sympy.Expr:
    """The probability of ONE set partition with these counts, not of all of them."""
    columns, sizes = read_partition(counts)

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        number = solver.peppf(model, columns, sizes)
        if _is_better_unexpanded(model, number, solver.field):
            return Solver(Unexpanded()).peppf(model, columns, sizes)
        return read(number)

    return evaluate(model, len(sizes), compute, digits, f"the pEPPF at sizes {sizes_text(sizes)}")


@quantity(lambda seen, group: SampleChance(ONE_PARTITION, in_group(group, seen, 1)), one_group=True)
def eppf(model: Model, digits: int | None, counts: Any, group: int) -> sympy.Expr:
    """The probability of one set partition of one group's observations."""
    columns, sizes = read_partition(counts)
    if len(sizes) > 1:
        raise InputError(f"counts has {len(sizes)} rows, but an EPPF is of one group; see peppf")
    index = read_group(group)
    groups = groups_including(model, index)
    padded = tuple(unit_column(index, groups, n) for (n,) in columns)
    return peppf(model, digits, as_rows(padded, groups))
