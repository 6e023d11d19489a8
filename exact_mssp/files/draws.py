"""Files of draws from a sampler: a row of labels, of block sizes or with a count for each."""

import functools
import itertools
import re
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from exact_mssp.errors import InputError
from exact_mssp.files.delimited import (
    MISSING,
    PREVIEW_LINES,
    FileRow,
    is_number,
    names_rows,
    read_decimal,
    read_rows,
)
from exact_mssp.files.traces import (
    DrawnRow,
    Layout,
    check_are_labels,
    column_text,
    draws_of_trace,
    read_parameter,
)
from exact_mssp.files.writing import as_input

Pick = Callable[[FileRow], list[str]]

# Labels recur, so a little of the file shows its encoding, and memory stays small.
_SAMPLE_BYTES = 2**16
# The most cells in a row of block sizes.
_WIDEST = 10_000
# A row as a program prints it: [0, 1], (0, 1), c(0, 1), array([0, 1]), or a line of a matrix.
_PRINTED_ROW = re.compile(
    r"""\s*"?[\w.]*[\[({]+(?P<labels>(?:[^][(){}]|\([^()]*\))*)[])}]+"?[,;]?\s*"""
)


def read_draws(
    path: Path,
    layout: Layout,
    header: bool | None = None,
    notify: Callable[[str], None] | None = None,
) -> Iterator[DrawnRow]:
    """Yield each draw, without any header or column of row names. `notify` is told what is read."""
    if path.suffix.lower() == ".npy":
        return draws_of_trace(_array_in(path), layout)
    every_row = read_rows(path, sample_bytes=_SAMPLE_BYTES, unwrap=_without_brackets)
    rows = itertools.filterfalse(_is_comment, every_row)
    return _draws(path, rows if layout.size else map(_split_anyway, rows), layout, header, notify)


def _array_in(path: Path) -> Iterator[list[Any]]:
    try:
        array = np.load(as_input(path), mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is no array of numbers or words: {error}") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{path} has the shape {array.shape}, but needs a row for each draw")
    return (row.tolist() if array.ndim == 2 else [row.item()] for row in array)


def _split_anyway(row: FileRow) -> FileRow:
    """Return the row split at commas, semicolons or tabs, if it was read as one cell.

    Rows of block sizes may be so uneven that no separator shows.
    """
    return (
        FileRow(row.line, re.split(r"\s*[,;\t]\s*", row.cells[0])) if len(row.cells) == 1 else row
    )


def _draws(
    path: Path,
    rows: Iterator[FileRow],
    layout: Layout,
    header: bool | None,
    notify: Callable[[str], None] | None,
) -> Iterator[DrawnRow]:
    preview = list(itertools.islice(rows, PREVIEW_LINES))
    if not preview:
        raise InputError(f"{path} has no draws")
    is_a_trace = layout.columns is not None or bool(layout.parameters)
    if header is None and layout.size is None:
        header = not all(is_number(x) or x.lower() in MISSING - {""} for x in preview[0].cells)
        header |= preview[0].cells == [*map(str, range(max(len(preview[0].cells), 2)))]
    elif header is None:
        header = _has_header(preview) or (
            (is_a_trace or bool(layout.priors)) and _names_a_parameter(preview)
        )
    heading, preview = (preview[0].cells, preview[1:]) if header else ([], preview)
    if is_a_trace or layout.size is None or layout.parameter_indices(heading, len(heading)):
        pick, parameters = _chosen(path, preview, heading, layout, notify)
    else:
        pick, parameters = _all_labels(path, preview, heading, layout.size), {}
    are_numbers = sum(not all(map(is_number, pick(row))) for row in preview) <= 1
    for row in itertools.chain(preview, rows):
        line, cells = row
        labels = [*map(_label, pick(row))]
        if None in labels and layout.size:
            raise InputError(f"{path}: line {line} has a missing label")
        # A second header, or a spreadsheet's error, would pass for species of its own.
        words = [label for label in labels if isinstance(label, str) and not is_number(label)]
        if are_numbers and words:
            raise InputError(f"{path}: line {line} has {words[0]!r} where the others are numbers")
        if cells == heading and not are_numbers:
            raise InputError(f"{path}: line {line} repeats the header")
        try:
            values = {
                x: read_parameter("".join(cells[i : i + 1]), x) for x, i in parameters.items()
            }
        except InputError as error:
            raise InputError(f"{path}: line {line} {error}") from None
        yield DrawnRow(labels, values)


def _without_brackets(line: str) -> str:
    printed = _PRINTED_ROW.fullmatch(line)
    return f"{printed['labels'].strip()}\n" if printed else line


def _is_comment(row: FileRow) -> bool:
    """Return whether the row is a comment, as CmdStan writes below the header and after the draws.

    "#N/A" is a missing label, and no comment.
    """
    return row.cells == ["#"] or row.cells[0].startswith("# ")


def _all_labels(path: Path, preview: list[FileRow], heading: list[str], size: int) -> Pick:
    skipped = _row_name_columns(path, preview, heading, size)

    def pick(row: FileRow) -> list[str]:
        if (count := len(row.cells) - skipped) != size:
            advice = _if_block_sizes(preview, size)
            raise InputError(f"{path}: line {row.line} has {count} labels, not {size}{advice}")
        return row.cells[skipped:]

    return pick


def _chosen(
    path: Path,
    preview: list[FileRow],
    heading: list[str],
    layout: Layout,
    notify: Callable[[str], None] | None,
) -> tuple[Pick, dict[str, int]]:
    """Return a function that picks a draw's cells from a row, and the index of each parameter."""
    widths = [len(row.cells) for row in preview] or [len(heading)]
    row_names_have_no_heading = bool(heading) and set(widths) == {len(heading) + 1}
    if row_names_have_no_heading:
        heading = ["", *heading]
    is_uneven = layout.size is None and not heading
    width = _WIDEST if is_uneven else len(heading) or max(widths)
    try:
        indices = layout.indices(heading, width)
        parameters = layout.parameter_indices(heading, width)
        if layout.size:
            check_are_labels(indices, heading, [row.cells for row in preview])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if notify and heading and (layout.size or parameters):
        if indices:
            first, last = (column_text(indices[end], heading) for end in (0, -1))
            notify(f"note: the labels are read from {first} to {last}")
        for name, index in parameters.items():
            notify(f"note: {name} is read from {column_text(index, heading)}")

    # Empty cells at the end of a row are not read, and may be parameters that were not saved.
    least = max(indices) + 1 if layout.size else 1

    def pick(row: FileRow) -> list[str]:
        if not least <= len(row.cells) <= width:
            raise InputError(f"{path}: line {row.line} has {len(row.cells)} cells, not {width}")
        return [row.cells[index] for index in indices[: len(row.cells)] if index < len(row.cells)]

    return pick, parameters


@functools.lru_cache(maxsize=4096)
def _label(cell: str) -> Hashable:
    """Return the label that a cell stands for, or None if it is missing.

    1, 1.0 and 1e0 are one label; 1.1 and 1.10, as R's `interaction` makes them, are two.
    """
    if cell.lower() in MISSING:
        return None
    number = read_decimal(cell)
    return number if number is not None and number == number.to_integral_value() else cell


def _has_header(preview: list[FileRow]) -> bool:
    (_, first), *rest = preview
    if not rest:
        return False
    if not first[0] or len(first) == len(rest[0].cells) - 1:
        return True
    if len(set(first)) < len(first):
        return False
    # pandas numbers its columns from 0. Should that be a draw after all, one draw goes unused.
    if first == [str(index) for index in range(len(first))]:
        return True
    later = {cell for row in rest for cell in row.cells}
    if all(map(is_number, later)):
        return not any(map(is_number, first))
    return later.isdisjoint(first)


def _names_a_parameter(preview: list[FileRow]) -> bool:
    """Return whether a word stands over a column of numbers, as in the header alpha,0,1,2."""
    return any(
        below and not is_number(top) and top.lower() not in MISSING and all(map(is_number, below))
        for top, *below in zip(*(row.cells for row in preview))
    )


def _if_block_sizes(preview: list[FileRow], size: int) -> str:
    rows = [[*map(_label, _split_anyway(row).cells)] for row in preview]
    if any(isinstance(cell, str) for row in rows for cell in row):
        return ""
    if all(sum(filter(None, row)) == size for row in rows):  # type: ignore[arg-type]
        return f"; each row totals {size}, so for block sizes give --form sizes"
    return "; for numbers of clusters, give --form count" if {*map(len, rows)} == {1} else ""


def _row_name_columns(path: Path, preview: list[FileRow], heading: list[str], size: int) -> int:
    width = len(preview[0].cells) if preview else size
    names = [row.cells[0] for row in preview]
    is_headed_as_names = len(heading) == width - 1 or (
        len(heading) == width and names_rows(heading[0])
    )
    looks_like_names = len(set(names)) == len(names) and (
        is_headed_as_names or len(names) > size + 1
    )
    if width == size + 1 and looks_like_names:
        return 1
    if width == size and not (heading and is_headed_as_names and heading[0].lower() != "x"):
        return 0
    if len(preview) in (size - 1, size, size + 1) and width > size + 1:
        raise InputError(
            f"{path} has {len(preview)} rows of {width} cells, so it looks transposed: "
            f"it needs a row for each draw, and {size} columns"
        )
    labels = width - 1 if heading and is_headed_as_names else width
    advice = "; if it holds more than labels, choose them with --columns" if labels > size else ""
    advice = _if_block_sizes(preview, size) or advice
    raise InputError(f"{path} has {labels} labels in a row, but the sizes total {size}{advice}")
