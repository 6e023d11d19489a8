"""Reads the limits in a table's cell, such as "$\\alpha \\to \\infty$ or $\\sigma \\to 1$"."""

import re

from exact_mssp.checking import cell_text
from exact_mssp.checking.limits import Limit
from exact_mssp.errors import InputError

_ARROW = r"\\(?:to|(?:long)?rightarrow|uparrow|downarrow|[ns]earrow)(?![A-Za-z])|[→⟶↑↓↗↘]"
_SIDES = {
    "below": r"\\(?:up|ne)arrow|[↑↗]|\^[\s{]*-[\s}]*$",
    "above": r"\\(?:down|se)arrow|[↓↘]|\^[\s{]*\+[\s}]*$",
}
# A limit that runs over two lines may repeat its arrow.
_RELATION = re.compile(rf"(?:(?:{_ARROW})\s*)+|=")
_WORD = r"\\(?:text\w*|mbox|mathrm)\s*\{\s*(or|and|as|if|when|for)\s*\}"
_LEADING_WORD = re.compile(r"^\s*(?:as|if|when|for)\b", re.IGNORECASE)
_NONE = ("none", "never")
_LAYOUT = re.compile(r"\\(?:displaystyle|q?quad|left|right|newline)(?![A-Za-z])|\\[\\,;! ]|[$~]")
_INFINITY = re.compile(r"(?:\+|([-−]))?\s*(?:\\infty|∞)")
_ONE_SIDED = re.compile(r"\^\s*(?:[-+]|\{\s*[-+]\s*\})$")


def states_limits(text: str) -> bool:
    return bool(_RELATION.search(text)) or cell_text.words(text).lower() in (*_NONE, "always")


def read_limits(text: str) -> list[Limit]:
    """The alternatives. Commas and "and" join the parts of one limit."""
    if (word := cell_text.words(text).lower()) in (*_NONE, "always"):
        return [Limit({})] * (word == "always")
    plain = _LAYOUT.sub(" ", re.sub(_WORD, r" \1 ", cell_text.bare(text)))
    return [_read_limit(alternative) for alternative in re.split(r",?\s*\bor\b", plain)]


def _read_limit(text: str) -> Limit:
    values: dict[str, str] = {}
    approaches: list[tuple[str, str]] = []
    names: list[str] = []
    for clause in _items(re.sub(r",?\s*(?:\band\b|\\&)", ",", _LEADING_WORD.sub("", text))):
        *sides, last = _RELATION.split(clause)
        if not sides:  # As in "a, b -> 0", its value is still to come.
            names.append(last)
            continue
        names += [name for side in sides for name in _entries(side)]
        ends = [_value(entry) for entry in _entries(last)]
        if len(ends) not in (1, len(names)) or len({*values, *names}) < len(values) + len(names):
            raise InputError(f"the limit {clause} does not give each parameter one value")
        values |= zip(names, ends * len(names))
        arrows = " ".join(_RELATION.findall(clause))
        for name, end in zip(names, _entries(last) * len(names)):
            stated = (side for side, sign in _SIDES.items() if re.search(sign, f"{arrows} {end}"))
            approaches += [(f"${name}$", side) for side in stated]
        names = []
    if names or not values:
        raise InputError(r"a limit is written as in \alpha \to \infty, or \epsilon = 0")
    return Limit({f"${name}$": value for name, value in values.items()}, sides=approaches)


def _value(text: str) -> str:
    if infinity := _INFINITY.fullmatch(text):
        return "-oo" if infinity[1] else "oo"
    return f"${_ONE_SIDED.sub('', text)}$"


def _items(text: str) -> list[str]:
    """Split at the commas outside all brackets."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]


def _entries(side: str) -> list[str]:
    side = side.strip()
    inner = _items(side[1:-1]) if side.startswith("(") and side.endswith(")") else []
    return inner if len(inner) > 1 else [side]
