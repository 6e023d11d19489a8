"""Picks the columns of cluster labels from a trace, which holds a sampler's parameters too."""

import itertools
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.files.delimited import PREVIEW_LINES, names_rows, read_decimal

# In fewer rows, labels could count up by chance.
_ROWS_THAT_SHOW_A_COUNTER = 20


class DrawnRow(NamedTuple):
    """Holds one draw: its labels, block sizes or count, and the values of any parameters."""

    cells: Any
    parameters: Mapping[str, float]


class Layout(NamedTuple):
    """Says which columns of a trace hold what. A draw has `size` cells, unless their number varies.

    `parameters` gives columns by name, and a heading that is among the `priors` needs no more.
    """

    size: int | None
    columns: Any = None
    parameters: Mapping[str, Any] = {}
    priors: Sequence[str] = ()

    def parameter_indices(self, heading: Sequence[str], width: int) -> dict[str, int]:
        plain = {re.sub(r"[\W_]", "", name).lower(): name for name in self.priors}
        found = {
            plain[key]: index
            for index, own in enumerate(heading)
            if (key := re.sub(r"[\W_]", "", own).lower()) in plain
        }
        given = {name: _index(str(x), heading, width) for name, x in self.parameters.items()}
        return {name: x for name, x in found.items() if x not in given.values()} | given

    def indices(self, heading: Sequence[str], width: int) -> list[int]:
        """Return the indices of the columns that hold a draw.

        Unless `columns` names them, they are all that hold neither a parameter nor the names of
        rows.
        """
        if self.columns is not None:
            return label_indices(self.columns, heading, width, self.size)
        taken = [*self.parameter_indices(heading, width).values()]
        left = [index for index in range(width) if index not in taken]
        is_named = bool(heading) and names_rows(heading[0]) and len(left) != self.size
        left = left[is_named:]
        if self.size not in (None, len(left)):
            raise InputError(
                f"beside the parameters there are {len(left)} columns, but a draw has {self.size}; "
                "say which with the option columns"
            )
        return left


def read_parameter(cell: object, name: str) -> float:
    value = read_decimal(cell) if isinstance(cell, str) else cell
    if not isinstance(value, numbers.Number) or value != value:
        raise InputError(f"has {cell!r} for {name}, which is no number")
    return float(value)  # type: ignore[arg-type]


def label_indices(
    columns: object, heading: Sequence[str], width: int, size: int | None
) -> list[int]:
    """Return the indices, from 0, of the columns that a user numbers from 1 or names by heading.

    >>> label_indices("2:3,z3", ["alpha", "z1", "z2", "z3"], 4, 3)
    [1, 2, 3]
    """
    if isinstance(columns, str):
        # A comma in brackets belongs to a heading, as in z[1,2].
        entries = re.split(r",(?![^\[\]]*\])", columns)
    elif isinstance(columns, Iterable):
        entries = [str(entry) for entry in columns]
    else:
        raise InputError(f"columns is {columns!r}, but must be a range such as '3:7', or a list")
    indices = [index for entry in entries for index in _range(entry.strip(), heading, width)]
    if len(set(indices)) < len(indices):
        raise InputError(f"columns is {columns!r}, which has a column twice")
    if size not in (None, len(indices)):
        raise InputError(
            f"columns is {columns!r}, which makes {len(indices)}, but a draw has {size}; "
            "both ends of a range are included"
        )
    return indices


def _range(entry: str, heading: Sequence[str], width: int) -> range:
    is_one_heading = bool(entry) and entry in heading
    if not is_one_heading and re.fullmatch(r"\d+\s*-\s*\d+", entry):
        entry = entry.replace("-", ":")
    if is_one_heading or ":" not in entry:
        first = last = _index(entry, heading, width)
    else:
        start, _, end = (part.strip() for part in entry.partition(":"))
        first = _index(start, heading, width) if start else 0
        last = _index(end, heading, width) if end else width - 1
    if first > last:
        raise InputError(f"the columns {entry} run backwards; put the earlier one first")
    return range(first, last + 1)


def _index(name: str, heading: Sequence[str], width: int) -> int:
    if name.isdecimal():
        if not 1 <= int(name) <= width:
            raise InputError(f"there is no column {name}: they are numbered from 1 to {width}")
        return int(name) - 1
    if not heading:
        raise InputError(f"there is no header to find {name!r} in; give the columns by number")
    found = [index for index, own in enumerate(heading) if own == name]
    found = found or [index for index, own in enumerate(heading) if own.lower() == name.lower()]
    if not name or not found:
        raise unknown_name("column", name, [own for own in heading if own])
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are headed {name!r}; give the columns by number")
    return found[0]


def column_text(index: int, heading: Sequence[str]) -> str:
    return f"column {index + 1}" + (f" ({heading[index]})" if heading and heading[index] else "")


def check_are_labels(indices: list[int], heading: Sequence[str], rows: list[list[str]]) -> None:
    """Raise an error if one of the chosen columns holds something other than the rest do.

    A range that is off by one takes in a counter or a parameter, which refutes any sampler.
    """
    whole_rows = [row for row in rows if len(row) > max(indices)]
    kinds = {index: _kind([row[index] for row in whole_rows]) for index in indices}
    if heading and 0 in kinds and names_rows(heading[0]) and heading[0].lower() != "x":
        kinds[0] = "the names of the rows"
    odd = [index for index, kind in kinds.items() if kind]
    # If all are alike, they are labels after all: a sampler may save each observation's atom.
    if odd and len(set(kinds.values())) > 1:
        index = odd[0] if None in kinds.values() else indices[0]
        raise InputError(
            f"{column_text(index, heading)} holds {kinds[index]}, and not labels as the others do; "
            "columns are numbered from 1, and one of row names counts"
        )


def _kind(cells: list[str]) -> str | None:
    """Return what a column holds, in words, or None if it looks like labels."""
    values = [value for cell in cells if (value := read_decimal(cell)) is not None]
    if any(value != value.to_integral_value() for value in values):
        return "numbers that are not whole"
    steps = {after - before for before, after in itertools.pairwise(values)}
    if len(values) >= _ROWS_THAT_SHOW_A_COUNTER and len(steps) == 1 and min(steps) > 0:
        return "a count of the draws"
    return None


def check_are_bare(draws: Sequence[Sequence[Any]]) -> None:
    """Raise an error if the first or the last label of each draw has marks that others lack.

    A mark that is printed round each row joins the labels at its ends, which then never tie.
    """
    marks = [{*map(_marks, column)} for column in zip(*draws)]
    for end in (0, len(marks) - 1) if len(marks) > 1 else ():
        others = set().union(*marks[:end], *marks[end + 1 :])
        if "" not in marks[end] and marks[end].isdisjoint(others):
            raise InputError(
                f"label {end + 1} of each draw, such as {draws[0][end]!r}, has marks that the "
                "others lack; save the labels with nothing but a comma or a space between them"
            )


def _marks(label: object) -> str:
    return re.sub(r"[\w\s.,+-]", "", label) if isinstance(label, str) else ""


def draws_of_trace(trace: Any, layout: Layout) -> Iterator[DrawnRow]:
    """Yield each draw of a trace, which is a DataFrame, an array or any rows."""
    heading = [str(name) for name in getattr(trace, "columns", [])]
    if isinstance(trace, (str, numbers.Number)) or not isinstance(trace, Iterable):
        raise InputError(f"the draws must be rows of labels, not a {type(trace).__name__}")
    given = trace.itertuples(index=False, name=None) if hasattr(trace, "itertuples") else trace
    rows = (list(row) if isinstance(row, Iterable) else [row] for row in given)
    preview = list(itertools.islice(rows, PREVIEW_LINES))
    if not preview:
        return
    width = len(preview[0])
    indices, parameters = layout.indices(heading, width), layout.parameter_indices(heading, width)
    if layout.size is not None:
        check_are_labels(indices, heading, [[str(cell) for cell in row] for row in preview])
    for number, row in enumerate(itertools.chain(preview, rows), 1):
        if len(row) != width:
            raise InputError(f"draw {number} has {len(row)} entries, but the first has {width}")
        try:
            values = {name: read_parameter(row[x], name) for name, x in parameters.items()}
        except InputError as error:
            raise InputError(f"draw {number} {error}") from None
        yield DrawnRow([row[index] for index in indices], values)
