"""The draws that an audit is given: rows of a file or an array, or those that a function makes."""

from __future__ import annotations

import copy
import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from exact_mssp.errors import InputError
from exact_mssp.files.delimited import PREVIEW_LINES
from exact_mssp.files.traces import DrawnRow, check_are_bare
from exact_mssp.partitions.counts import is_list
from exact_mssp.testing.forms.form import DrawForm, DrawOutcome
from exact_mssp.testing.forms.partitions import OfAPartition, one_for_each_observation, plain
from exact_mssp.testing.functions import first_state, next_state, with_its_generator


def outcomes(rows: Iterable[Any], form: DrawForm) -> Iterator[tuple[DrawOutcome, DrawnRow]]:
    """Yield the outcome of each row, and the row as it was given."""
    draws = _as_draws(rows, form)
    preview = list(itertools.islice(draws, PREVIEW_LINES))
    if form.name in ("labels", "tables", "clusters"):
        check_are_bare([draw.cells for draw in preview])
    for number, draw in enumerate(itertools.chain(preview, draws), 1):
        try:
            yield form.read(draw.cells), draw
        except InputError as error:
            raise InputError(f"draw {number} {error}") from None


def _as_draws(rows: Iterable[Any], form: DrawForm) -> Iterator[DrawnRow]:
    given, size = rows.to_numpy() if hasattr(rows, "to_numpy") else rows, sum(form.sizes)
    for number, row in enumerate(given if is_list(given) else [None], 1):
        draw = row if isinstance(row, DrawnRow) else DrawnRow(row, {})
        cells = plain(draw.cells)
        cells = [cells] if form.width == 1 and isinstance(cells, numbers.Number) else cells
        if not isinstance(cells, (list, tuple)) or (
            isinstance(form, OfAPartition) and form.width not in (None, len(cells))
        ):
            what = {"labels": f"a list of {size} labels", "count": "one number"}
            hint = '; for block sizes, give form="sizes"' if totals(cells, size) else ""
            hint = hint or "; are the draws transposed?"
            raise InputError(f"draw {number} is not {what.get(form.name, 'a list')}{hint}")
        yield DrawnRow(cells, draw.parameters)


def totals(cells: Any, size: int) -> bool:
    """Return whether the cells could be the block sizes of `size` observations."""
    are_numbers = is_list(cells) and all(isinstance(x, numbers.Number) for x in cells)
    return are_numbers and sum(cells) == size and min(cells) >= 0


class Functions(NamedTuple):
    """Holds the user's functions that make draws, and those that read a state.

    `updates` has a sampler; or, with a `start`, the updates of a chain.
    """

    updates: Sequence[Any]
    start: Any
    labels: Callable[[Any], Any] | None
    parameters: Mapping[str, Callable[[Any], Any]]

    def outcomes(self, form: DrawForm, rng: Any) -> Iterator[tuple[DrawOutcome, DrawnRow]]:
        """Yield draws without end."""
        is_a_chain = self.start is not None
        updates = [with_its_generator(x, int(is_a_chain), rng) for x in self.updates]
        state = first_state(self.start, rng)
        state = copy.deepcopy(state) if state is self.start else state
        while True:
            for update in updates:
                state = next_state(update, state) if is_a_chain else update()
            values = {name: float(of_state(state)) for name, of_state in self.parameters.items()}
            given = self.labels(state) if self.labels else state
            outcome = form.read_given(given := [*given] if isinstance(given, Iterator) else given)
            cells = one_for_each_observation(given, form.sizes) if form.name == "labels" else ()
            yield outcome, DrawnRow(cells, values)
