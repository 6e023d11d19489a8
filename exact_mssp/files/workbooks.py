"""From a workbook to its cells."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.files.writing import as_input


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def workbook_rows(path: Path, sheet: str | None) -> Iterator[list[str]]:
    """Yield each row's cells, from the named sheet or from the only sheet that is not empty."""
    try:
        # A workbook is read either for its formulas or for their saved values.
        with _open_book(path, False) as formulas, _open_book(path, True) as values:
            written = _chosen_sheet(path, formulas, sheet)
            for row in zip(written.rows, values[written.title].rows):
                yield [_cell_text(path, *cell) for cell in zip(*row)]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except Exception as error:  # A damaged workbook fails in the zip or XML reader, in many ways.
        raise InputError(f"{path} cannot be read as a .xlsx workbook: {error}") from None


def _open_book(path: Path, saved_values: bool) -> contextlib.closing[Any]:
    import openpyxl  # It is slow to import, and most files are text.

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern styles, which are not read.
        book = openpyxl.load_workbook(as_input(path), read_only=True, data_only=saved_values)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record too small a size, which would hide cells.
    return contextlib.closing(book)


def _cell_text(path: Path, written: Any, saved: Any) -> str:
    if saved.value is not None:
        return str(saved.value)
    # A formula whose saved value is empty text has the type "str".
    if written.data_type == "f" and saved.data_type != "str":
        raise InputError(
            f"{path}: cell {written.coordinate} of the sheet {written.parent.title!r} has a "
            "formula with no saved value; open the workbook in a spreadsheet program, and save it"
        )
    return ""


def _chosen_sheet(path: Path, book: Any, name: str | None) -> Any:
    if name is not None:
        if name not in book.sheetnames:
            raise unknown_name("sheet", name, book.sheetnames)
        return book[name]
    filled = [
        sheet
        for sheet in book.worksheets
        if any(value is not None for row in sheet.values for value in row)
    ]
    if len(filled) > 1:
        raise InputError(
            f"{path} has several sheets ({', '.join(sheet.title for sheet in filled)}); "
            "save one on its own, or for a count table choose one with --sheet"
        )
    return (filled or book.worksheets)[0]
