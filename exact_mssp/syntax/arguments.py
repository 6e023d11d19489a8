"""Reads arguments that are given as text, such as 2,1;1,0, in a command or a table's column."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from exact_mssp.errors import InputError


def read_items(text: str) -> list[str]:
    """Return the entries of a list that is separated by commas or by spaces."""
    return [item.strip() for item in text.split(",")] if "," in text else text.split()


def read_integers(text: str, name: str) -> list[int]:
    entries = read_items(text.strip().strip("[]"))
    for entry in entries:
        if not re.fullmatch(r"[0-9]{1,18}|[0-9]{1,9}[eE][0-9]", entry):
            raise InputError(f"{name} has {entry!r}, but takes whole numbers, at least 0")
    return [int(Decimal(entry)) for entry in entries]


def read_integer_rows(text: str, name: str) -> list[list[int]]:
    """Read a matrix from 2,1;1,0, or from [[2,1],[1,0]] as vector files have it."""
    rows = [read_integers(row, name) for row in re.split(r";|\]\s*,\s*\[", text)]
    if not all(rows):
        raise InputError(
            f"{name} is {text!r}, which has an empty row; write zeros for an empty group"
        )
    return rows


def read_pairs(entries: Iterable[str]) -> dict[str, str]:
    """Return a dict from entries of the form NAME=TEXT."""
    found = {}
    for entry in entries:
        name, _, meaning = (part.strip() for part in entry.partition("="))
        if not name or not meaning:
            raise InputError(f"expected name=value, but got {entry!r}")
        if name in found:
            raise InputError(f"{name} is given twice")
        found[name] = meaning
    return found


def _sizes(text: str, name: str) -> list[int | str]:
    """Read a list of sizes, each a whole number or a name for a formula in n."""
    entries = read_items(text.strip().strip("[]"))
    return [x if re.match(r"\\|[^\W\d]", x) else read_integers(x or ",", name)[0] for x in entries]


def _size(text: str, name: str) -> int | str:
    if len(entries := _sizes(text, name)) != 1:
        raise InputError(f"{name} is {text!r}, but takes one whole number or name")
    return entries[0]


def quantity_arguments(given: Mapping[str, Any], mark: str = "--") -> dict[str, Any]:
    """Return the arguments of a named quantity. An error names each with the `mark` before it."""
    readers: dict[str, Any] = {
        "counts": read_integer_rows,
        "powers": read_integer_rows,
        "sizes": _sizes,
        "more": _sizes,
        "count": _size,
        "frequency": _size,
        "group": lambda text, name: int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else text,
        "groups": read_integers,
        "masses": lambda text, _: read_items(text),
        "species": lambda text, name: "new" if text.lower() == "new" else _size(text, name),
    }
    return {
        name: readers[name](str(value), f"{mark}{name}") if name in readers else value
        for name, value in given.items()
        if value is not None
    }
