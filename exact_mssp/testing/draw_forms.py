"""What a sampler keeps of each draw: its labels, its block sizes, or their number alone."""

from __future__ import annotations

import copy
import itertools
import numbers
import random
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.inference.files.delimited import PREVIEW_LINES
from exact_mssp.inference.files.traces import Draw, check_are_bare
from exact_mssp.partitions.counts import Sizes, is_list
from exact_mssp.partitions.labels import Labels, relabel
from exact_mssp.testing.targets import flat_labels, next_state

FORMS = ("labels", "sizes", "count")
# Labels in order of appearance, or block sizes in descending order, or a number of species.
Outcome = Any


def read_form(form: Any) -> str:
    if (name := str(form).strip().lower()) not in FORMS:
        raise unknown_name("form", str(form), FORMS)
    return name


def row_width(form: str, size: int) -> int | None:
    """None if it varies."""
    return {"labels": size, "sizes": None, "count": 1}[form]


def kept_of(labels: Labels, form: str) -> Outcome:
    if form == "sizes":
        return tuple(sorted(map(labels.count, range(1, max(labels) + 1)), reverse=True))
    return labels if form == "labels" else max(labels)


def as_draws(rows: Iterable[Any], form: str, size: int) -> Iterator[Draw]:
    given = rows.to_numpy() if hasattr(rows, "to_numpy") else rows
    for number, row in enumerate(given if is_list(given) else [None], 1):
        draw = row if isinstance(row, Draw) else Draw(row, {})
        cells = draw.cells.tolist() if isinstance(draw.cells, np.ndarray) else draw.cells
        cells = [cells] if form == "count" and isinstance(cells, numbers.Number) else cells
        width = row_width(form, size)
        if not isinstance(cells, (list, tuple)) or width not in (None, len(cells)):
            what = {"labels": f"a list of {size} labels", "sizes": "a list of block sizes"}
            hint = '; for block sizes, give form="sizes"' if totals(cells, size) else ""
            hint = hint or "; are the draws transposed?"
            raise InputError(f"draw {number} is not {what.get(form, 'one number')}{hint}")
        yield Draw(cells, draw.parameters)


def totals(cells: Any, size: int) -> bool:
    """Whether they could be the block sizes of so many observations."""
    are_numbers = is_list(cells) and all(isinstance(x, numbers.Number) for x in cells)
    return are_numbers and sum(cells) == size and min(cells) >= 0


def outcomes(draws: Iterator[Draw], form: str, size: int) -> Iterator[tuple[Outcome, Draw]]:
    preview = list(itertools.islice(draws, PREVIEW_LINES))
    if form == "labels":
        check_are_bare([draw.cells for draw in preview])
    read = {"labels": _labels, "sizes": _block_sizes, "count": _count}[form]
    for number, draw in enumerate(itertools.chain(preview, draws), 1):
        try:
            yield read(draw.cells, size), draw
        except InputError as error:
            raise InputError(f"draw {number} {error}") from None


def _labels(cells: Sequence[Hashable], size: int) -> Labels:
    try:
        distinct = set(cells)
    except TypeError:
        raise InputError("must be one flat list of labels") from None
    if any(label is None or label != label for label in distinct):
        raise InputError("has a missing label")
    return relabel(cells)


def _whole(cell: Any) -> int:
    is_number = isinstance(cell, numbers.Number)
    if not is_number or not 0 <= cell < np.inf or cell != int(cell):
        raise InputError(f"has {cell!r}, which is no whole number")
    return int(cell)


def _block_sizes(cells: Sequence[Any], size: int) -> Sizes:
    """A zero is an emptied cluster, and a missing value pads a short row."""
    blocks = [_whole(cell) for cell in cells if cell is not None and cell == cell]
    if sum(blocks) != size:
        raise InputError(f"has block sizes that total {sum(blocks)}, but the sizes total {size}")
    return tuple(sorted(filter(None, blocks), reverse=True))


def _count(cells: Sequence[Any], size: int) -> int:
    return _whole(cells[0])


class _Generator(np.random.Generator):
    """It has the calls of `random.Random` too, as the stand-in of an exact check has."""

    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))
        self._plain = random.Random(seed)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plain, name)

    def choice(self, a: Any, *arguments: Any, **options: Any) -> Any:
        is_plain = isinstance(a, Sequence) and not arguments and not options
        return self._plain.choice(a) if is_plain else super().choice(a, *arguments, **options)


def made_by(
    function: Any,
    start: Any,
    labels: Callable[[Any], Any] | None,
    parameters: Mapping[str, Any],
    sizes: Sizes,
    seed: int,
) -> Iterator[Draw]:
    """Draws without end: of `function(rng)`, or with a `start`, of a chain of steps."""
    if not all(map(callable, parameters.values())):
        raise InputError("beside a function, each of the parameters is a function of the state")
    rng, state = _Generator(seed), copy.deepcopy(start)
    updates = list(function) if is_list(function) else [function]
    while True:
        for update in updates:
            state = update(rng) if start is None else next_state(update, state, rng)
        kept = flat_labels(labels(state) if labels else state, sizes)
        values = {name: float(of_state(state)) for name, of_state in parameters.items()}
        yield Draw(copy.copy(kept), values)
