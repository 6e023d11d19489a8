"""Reads a file of vectors to which another program has added its results."""

import functools
import json
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.files.delimited import MISSING, FileRow, is_number, names_rows, read_rows
from exact_mssp.files.writing import as_input
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import ask, quantity_name
from exact_mssp.testing.vector_cases import VectorCase
from exact_mssp.testing.vector_files import (
    ARGUMENTS,
    COLUMNS,
    FORMAT_VERSION,
    FURTHER_ARGUMENTS,
    PARAMETER_PREFIX,
    PLAIN_COLUMNS,
    process_of,
)
from exact_mssp.testing.vector_quantities import FURTHER, QUANTITIES

_NEEDED = ("id", "model", "quantity")
_SAYS_LOG = re.compile(r"(^|[^a-z])(log|ln)|log$")


class ReportedValue(NamedTuple):
    """Holds one result that another program gave, with its line, its model and its case.

    `text` is what the program wrote, and `number` its value: NaN if it has none.
    """

    line: int
    id: str
    model: str
    process: Process
    case: VectorCase
    text: str
    number: float
    is_log: bool


def read_results(
    path: Path, column: str | None, log: bool | None, own_model: Process | None
) -> list[ReportedValue]:
    rows = _rows_of_json(path) if path.suffix.lower() == ".json" else list(read_rows(path))
    if len(rows) < 2:
        raise InputError(f"{path} has no cases")
    header = [cell.lower() for cell in rows[0].cells]
    if missing := [name for name in _NEEDED if name not in header]:
        raise InputError(
            f"{path} has no column {missing[0]!r}; it must be the CSV from `vectors`, with "
            "results added"
        )
    # R's write.table leaves the column of row names without a heading.
    if max(len(row.cells) for row in rows) == len(header) + 1 and _ids_are_shifted(rows, header):
        header = ["", *header]
    if repeated := [
        name for name in header if header.count(name) > 1 and name not in ("", *PLAIN_COLUMNS)
    ]:
        raise InputError(f"{path} has two columns named {repeated[0]!r}")
    own = _own_columns(header, rows)
    # A file from before the plain columns may have a user's column by one of their names.
    plain = PLAIN_COLUMNS if {*PLAIN_COLUMNS} <= {*header} else ()
    result_columns = _result_columns([x for x in header if x not in (*own, *plain)], column)

    @functools.cache
    def read_process(model: str, values: str) -> Process:
        if own_model is not None and model == repr(own_model):
            return process_of(own_model, values.split())
        return process_of(model, values.split())

    results = []
    for line, cells in rows[1:]:
        if len(cells) > len(header):
            raise InputError(f"{path}: line {line} has more cells than the header")
        named = dict(zip(header, cells))
        given = {name: cell for name, cell in named.items() if cell.lower() not in MISSING}
        if "model" not in given:
            raise InputError(f"{path}: line {line} names no model, so it is not a case")
        model = given["model"].removeprefix("'")
        try:
            process = read_process(model, given.get("parameters", ""))
            case = _case({name: cell for name, cell in given.items() if name in own})
        except InputError as error:
            raise InputError(f"{path}: line {line}: {error}") from None
        for name in result_columns:
            text, is_log = named.get(name, ""), bool(_SAYS_LOG.search(name)) if log is None else log
            results.append(
                ReportedValue(
                    line, named.get("id", ""), model, process, case, text, _number(text), is_log
                )
            )
    return results


def _rows_of_json(path: Path) -> list[FileRow]:
    """Return the cases as a CSV file would have them. A case's number stands for its line."""
    try:
        content = json.loads(as_input(path).read_bytes())
        cases = [_cells(case, content["format_version"]) for case in content["cases"]]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}") from None
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} must be the JSON from `vectors`, with its format_version and its cases"
        ) from None
    header = [*dict.fromkeys(name for case in cases for name in case)]
    rows = [header, *([case.get(name, "") for name in header] for case in cases)]
    return [FileRow(number, cells) for number, cells in enumerate(rows)]


def _cells(case: dict[str, Any], version: object) -> dict[str, str]:
    values = case.get("parameters") or {}
    parameters = " ".join(f"{name}={value}".replace(" ", "") for name, value in values.items())
    cells = case | {"parameters": parameters, "format_version": version}
    return {
        name: cell if isinstance(cell, str) else json.dumps(cell)
        for name, cell in cells.items()
        if name not in ("double", "log")
    }


def _ids_are_shifted(rows: list[FileRow], header: list[str]) -> bool:
    return rows[1].cells[header.index("quantity") :][1:2] in [[name] for name in QUANTITIES]


def _own_columns(header: list[str], rows: list[FileRow]) -> list[str]:
    """Return the columns that belong to the vectors, and not to the user.

    In a file of version 1, a column named `more` or `frequency` is the user's.
    """
    for row in rows[1:]:
        named = dict(zip(header, row.cells))
        is_further = named.get("quantity", "").lower() in FURTHER
        if is_further or _number(named.get("format_version", "1")) > 1:
            return [*COLUMNS]
    return [name for name in COLUMNS if name not in FURTHER_ARGUMENTS]


def _result_columns(others: list[str], column: str | None) -> list[str]:
    added = [n for n in others if not n.startswith(PARAMETER_PREFIX) and not names_rows(n)]
    if column is not None:
        if column.lower() not in added:
            raise unknown_name("column of results", column, added)
        return [column.lower()]
    if usual := [name for name in added if name in ("value", "log_value")]:
        return usual
    if len(added) != 1:
        found = (
            f"several are new ({', '.join(added)}); choose one with --column"
            if added
            else "the file has only the columns of the vectors"
        )
        raise InputError(f"add a column named value or log_value with your results: {found}")
    return added


def _case(given: dict[str, str]) -> VectorCase:
    if _number(version := given.get("format_version", "1")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"the format version is {version}; this release reads 1 to {FORMAT_VERSION}"
        )
    arguments = {name: _argument(name, given[name]) for name in ARGUMENTS if name in given}
    case = VectorCase(quantity_name(given.get("quantity", "")), arguments, given.get("why", ""))
    ask(case.quantity, **arguments)
    return case


def _argument(name: str, text: str) -> Any:
    if text.lower() == "new":
        return "new"
    try:
        return _number(text) if is_number(text) else json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{name} is {text!r}, which is not as `vectors` wrote it") from None


def _number(text: str) -> float:
    try:
        return float(text.replace(",", ".").replace("−", "-").removeprefix("'"))
    except ValueError:
        return math.nan
