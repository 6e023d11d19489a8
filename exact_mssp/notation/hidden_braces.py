"""Finds braces that a writer meant as brackets. They do not print, so a reader never sees them."""

from __future__ import annotations

import bisect
import re

from lark import Token

from exact_mssp.notation.typeset import Printed

# A formula's outline has a character for each token, and x for a value or a whole bracket.
_OUTLINE = {
    "SIGN": "+",
    "TIMES": "*",
    "DIVIDE": "/",
    "CARET": "^",
    "UNDERSCORE": "_",
    "FACTORIAL": "!",
    "SEPARATOR": ",",
    "RELATION": ",",
    "BIG": "B",
    "PAIRED": "P",
    "ROOT": "R",
    "FUNCTION": "F",
}
_ONE_FACTOR = re.compile(r"\+?(x|Pxx|Rx|F(\^x)?x)([\^_]x|!)*")
_BIG_SIGN = re.compile(r"B([\^_]x)*")
_FACTOR = ("NUMBER", "NAME", "OPEN", "FUNCTION", "PAIRED", "ROOT", "INDICATOR", "TIMES", "DIVIDE")
_SUM = re.compile(r"[x!]\+")
_SUFFIX = re.compile(r"\s*(?:[\^_!⁻⁰¹²³⁴-⁹₀-₉]|\*\*)")
_BETWEEN_PARTS = ("SEPARATOR", "INFIX", "RELATION", "ARROW")
_ENDS_VALUE = ("NUMBER", "NAME", "DIFFERENTIAL", "CLOSE", "FACTORIAL")


def misleading_brace(printed: Printed, tokens: list[Token]) -> int | None:
    """The place of a hidden brace that would change the value if it were a bracket."""
    starts = [token.start_pos or 0 for token in tokens]
    for span in printed.hidden:
        first, stop = bisect.bisect(starts, span.start), bisect.bisect(starts, span.stop)
        outline = _outline(tokens[first:stop])
        has_suffix = _SUFFIX.match(printed.text, span.stop) is not None
        before, after = tokens[max(0, first - 2) : first], tokens[stop : stop + 1]
        if "x" in outline and _binds_differently(outline, before, after, has_suffix):
            return span.start
    return None


def _outline(tokens: list[Token]) -> str:
    """Empty if the brackets do not pair up, as in {(}, since that groups nothing."""
    outline, depth = "", 0
    for token in tokens:
        if depth == 0:
            outline += _OUTLINE.get(token.type, "x")
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if depth < 0:
            return ""
    return outline if depth == 0 else ""


def _binds_differently(
    outline: str, before: list[Token], after: list[Token], has_suffix: bool
) -> bool:
    previous = before[-1].type if before else "OPEN"
    if "B" in outline and not _BIG_SIGN.fullmatch(outline) and after and after[0].type in _FACTOR:
        return True  # The braces would end the sum or product, which in print goes on.
    if _SUM.search(outline):
        is_added = previous == "SIGN" and before[-1] == "+" and before[0].type != "DIVIDE"
        starts_freely = is_added or previous in ("OPEN", *_BETWEEN_PARTS)
        ends_freely = not after or after[0].type in ("SIGN", "CLOSE", *_BETWEEN_PARTS)
        return has_suffix or not (starts_freely and ends_freely)
    if outline.startswith("+") and (has_suffix or previous in _ENDS_VALUE):
        return True
    divides = previous == "DIVIDE" or (previous == "SIGN" and before[0].type == "DIVIDE")
    return (has_suffix or divides) and not _ONE_FACTOR.fullmatch(outline)
