"""Species-by-site tables of counts."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from exact_mssp.errors import InputError
from exact_mssp.files.delimited import MISSING, Row, is_number, names_rows, read_decimal, read_rows
from exact_mssp.frozen import Value

_NAMES_SPECIES = re.compile(
    r"(species|sp|taxon|taxa|otu|name|word|type)([ ._]?(id|name|code))?|id|code"
)
_NAMES_SITES = re.compile(r"(site|plot|sample|group)s?([ ._]?(id|name))?")
_REMARKS = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |row |column )?(totals?|sum)|all", re.IGNORECASE)
_LARGEST_COUNT = 10**15


@dataclass(frozen=True)
class CountTable(Value):
    """`counts` has a row for each site and a column for each species, as `peppf` takes it."""

    sites: list[str]
    species: list[str]
    counts: list[list[int]]
    notices: list[str]


def read_count_table(path: str | Path, *, transpose: bool = False) -> CountTable:
    """Read a table with a header of site names, and a named row for each species.

    Rows of zeros are ignored. Every other row is one species, whatever its name. With `transpose`
    the file has a row for each site.

    >>> _ = (tmp_path / "counts.csv").write_text("species;north;south\\noak;3;0\\nash;1;2\\n")
    >>> em.read_count_table(tmp_path / "counts.csv").counts
    [[3, 1], [0, 2]]
    """
    rows, notices = _without_remarks(list(read_rows(Path(path))))
    try:
        columns, names, counts = _read(rows, transpose)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    sites, species = (names, columns) if transpose else (columns, names)
    seen = [
        (name, row) for name, row in zip(species, zip(*counts) if transpose else counts) if any(row)
    ]
    if not seen:
        raise InputError(f"{path}: every count is 0")
    species = [name for name, _ in seen]
    by_site = [list(site) for site in zip(*(row for _, row in seen))]
    return CountTable(sites, species, by_site, [*notices, *_notices(species)])


def _without_remarks(rows: list[Row]) -> tuple[list[Row], list[str]]:
    """The rows without a last column that is headed as remarks and has no number, and a notice."""
    if not rows or not _REMARKS.fullmatch(heading := rows[0].cells[-1]):
        return rows, []
    last = len(rows[0].cells) - 1
    remarks = [row.cells[last:] for row in rows[1:]]
    if last < 2 or any(len(cells) > 1 or any(map(is_number, cells)) for cells in remarks):
        return rows, []
    return [Row(line, cells[:last]) for line, cells in rows], [f"the column {heading!r} is ignored"]


def _read(rows: list[Row], transpose: bool) -> tuple[list[str], list[str], list[list[int]]]:
    """The headings of the columns of counts, the names of the rows, and the counts."""
    if rows and all(len(row.cells) == 1 for row in rows):  # A bare list of counts.
        heading = "count" if is_number(rows[0].cells[0]) else rows.pop(0).cells[0]
        rows = [Row(0, ["", heading]), *(Row(line, [str(line), *cells]) for line, cells in rows)]
    if len(rows) < 2:
        raise InputError("there are no rows of counts below a header")
    (header_line, header), *body = rows
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    header = [""] * (width == len(header) + 1) + header  # R leaves out the corner cell.
    if width < 2:
        raise InputError(f"no separator splits the rows as it does the header, line {header_line}")
    for line, cells in body:
        if len(cells) != len(header):
            raise InputError(
                f"line {line} has {len(cells)} cell(s) but the header has {len(header)}; "
                "write 0 where a species is absent"
            )
    if _NAMES_SPECIES.fullmatch(header[-1].lower()) and _holds_text(body, -1):
        # R and pandas add a column at the end. It belongs first, or after any row names.
        place = int(names_rows(header[0]))
        for cells in (header, *(row.cells for row in body)):
            cells.insert(place, cells.pop())
    first = _first_count_column(Row(header_line, header), body, transpose)
    counts = [
        [_count(cell, line, heading) for cell, heading in zip(cells[first:], header[first:])]
        for line, cells in body
    ]
    names = [cells[first - 1] for _, cells in body]
    _refuse_totals(names, "row")
    _refuse_totals(header[first:], "column")
    return header[first:], names, counts


def _holds_text(body: list[Row], index: int) -> bool:
    cells = [row.cells[index] for row in body if row.cells[index].lower() not in MISSING]
    return bool(cells) and not any(map(is_number, cells))


def _first_count_column(header: Row, body: list[Row], transpose: bool) -> int:
    """Columns of row numbers and of names come first."""
    corner = header.cells[0].lower()
    is_corner = (
        names_rows(corner) or _NAMES_SPECIES.fullmatch(corner) or _NAMES_SITES.fullmatch(corner)
    )
    if all(map(is_number, header.cells[1:])) and not is_corner:
        raise InputError(f"line {header.line} has numbers where a header of site names belongs")
    if not is_corner and all(is_number(row.cells[0]) for row in body):
        raise InputError(
            f"the first column, {header.cells[0]!r}, holds numbers; if they name the species, "
            "head it 'species', and otherwise put a column of names before it"
        )

    def holds_names(index: int) -> bool:
        is_headed_so = _NAMES_SPECIES.fullmatch(header.cells[index].lower()) is not None
        return is_headed_so or _holds_text(body, index)

    last = len(header.cells) - 1
    first = next((index for index in range(1, last) if not holds_names(index)), last)
    if _NAMES_SITES.fullmatch(heading := header.cells[first - 1].lower()) and not transpose:
        raise InputError(f"the rows are named as {heading!r}; if they are sites, use --transpose")
    return first


def _count(cell: str, line: int, heading: str) -> int:
    place = f"line {line}, column {heading!r}"
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
        raise InputError(
            f"{place}: {cell} may be thousands or a decimal; write it with no separator"
        )
    value = read_decimal(cell)
    if value is None or not 0 <= value <= _LARGEST_COUNT or value != value.to_integral_value():
        raise InputError(
            f"{place}: {cell!r} is not a count; a count is a whole number, 0 if absent"
        )
    return int(value)


def _refuse_totals(names: list[str], kind: str) -> None:
    for name in names:
        if _TOTAL.fullmatch(name) and len(names) > 1:
            raise InputError(f"the {kind} {name!r} looks like a total; remove it, or rename it")


def _notices(species: list[str]) -> list[str]:
    unnamed = sum(name.lower() in MISSING for name in species)
    repeated = [
        name for name, n in Counter(species).items() if n > 1 and name.lower() not in MISSING
    ]
    notices = [f"{unnamed} species have no name; each counts as its own"] if unnamed else []
    if repeated:
        notices.append(
            f"{len(repeated)} name(s) repeat, such as {repeated[0]!r}; each row counts as its "
            "own species"
        )
    return notices
