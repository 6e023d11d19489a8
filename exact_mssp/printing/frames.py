"""Tables as pandas DataFrames, with numbers that plot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.errors import InputError

if TYPE_CHECKING:
    import pandas

_LARGEST_INTEGER = 2**63 - 1


def data_frame(
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
    notes: Sequence[tuple[str, object]],
    exact: bool,
) -> pandas.DataFrame:
    try:
        import pandas
    except ImportError:
        raise InputError("a DataFrame needs pandas: pip install pandas") from None
    columns = {}
    for index, name in enumerate(names):
        cells = [row[index] for row in rows]
        columns[name] = cells if exact else _plain_column(cells)
        if any(hasattr(cell, "standard_error") for cell in cells) and not exact:
            errors = [getattr(cell, "standard_error", math.nan) for cell in cells]
            columns[f"{name}_standard_error"] = errors
    frame = pandas.DataFrame(columns, dtype=object if exact else None)
    frame.attrs = {name: value if exact else _plain(value) for name, value in notes}
    return frame


def _plain_column(cells: list[Any]) -> list[Any]:
    values = [*map(_plain, cells)]
    if not all(isinstance(value, (int, float)) or value == "" for value in values):
        return values
    if all(value == "" for value in values):
        return values
    return [math.nan if value == "" else value for value in values]


def _plain(cell: Any) -> Any:
    """Return a number as the nearest float. A formula and text stay as they are."""
    if hasattr(cell, "standard_error"):
        return cell.value
    if isinstance(cell, int):
        return cell if abs(cell) <= _LARGEST_INTEGER else float(sympy.Integer(cell))
    if not isinstance(cell, sympy.Expr) or cell.free_symbols or cell.atoms(AppliedUndef):
        return cell
    if cell.is_Float:  # As it prints, without the digits that were not certified.
        return float(str(cell))
    return float(cell if cell.is_Number else to_digits(cell, 17))
