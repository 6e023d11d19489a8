"""How much room LaTeX gives to mathematics and to text, in ems of Computer Modern.

The figures are rounded up, so that an estimate is a little over the truth.
"""

import functools
from typing import NamedTuple

from exact_mssp.printing.page.mathematics import Box, BoxKind, pieces_of, read_mathematics

DISPLAY, TEXT, SCRIPT, SMALLEST = range(4)
# The small fonts are wider for their size.
_SCALES = (1, 1, 0.82, 0.7)


def _each(tokens: str, width: float) -> dict[str, float]:
    return dict.fromkeys(tokens.split(), width)


# Measured in pdfLaTeX, at 10 points.
_SYMBOLS = {
    **_each(r"\, \!", 0.17),
    **_each(r". ! | \prime ' [ ]", 0.28),
    **_each(r"( ) i l t", 0.39),
    **_each(r", ; b c \epsilon \ell", 0.445),
    **_each(r"0 1 2 3 4 5 6 7 8 9 / \{ \} e j o q r s \delta \theta \xi \bullet", 0.5),
    **_each(r"g p z I \rho \zeta", 0.52),
    **_each(r"a d k v y \eta \nu \tau", 0.56),
    **_each(r"h u x \gamma \kappa", 0.58),
    **_each(r"f n \beta \lambda \mu \phi \pi \sigma", 0.62),
    **_each(r"\alpha \chi \Gamma", 0.645),
    **_each(r"w F G S \Lambda", 0.8),
    **_each(r"m", 0.88),
    **_each(r"\infty \quad", 1),
    **_each(r"M W", 1.09),
    **_each(r"\exp \log \ldots \cdots \qquad", 2),
    **_each(r"\limits \displaystyle", 0),
    **_each(r"\big \bigl \bigr", 0.08),
    **_each(r"\biggl \biggr", 0.36),
}
_OPERATORS = _each(r"+ - \cdot \times", 1.225) | _each(r"= < > \le \ge \leq \geq \sim", 1.34)
_OPERATORS |= _each(r"\to \rightarrow", 1.56)
_LARGE = {r"\sum": 1.65, r"\prod": 1.45, r"\int": 1.2}
_LETTERS = {
    **dict.fromkeys("il.,:;!'|[]", 0.28),
    **dict.fromkeys(" fj-", 0.34),
    **dict.fromkeys("trs()I", 0.4),
    **dict.fromkeys("cez", 0.45),
    **dict.fromkeys("ago0123456789/*", 0.5),
    **dict.fromkeys("bdhknpquvxyS", 0.56),
    **dict.fromkeys("EPFLZ", 0.685),
    **dict.fromkeys("mM%", 0.92),
    **dict.fromkeys("W—", 1.03),
}
_FONTS = {
    *(rf"\text{shape}" for shape in ("bf", "it", "sc", "sf", "tt", "rm", "sl")),
    *(r"\emph", r"\bfseries", r"\itshape", r"\scshape"),
}
_WIDER_FONT = 1.25


class Size(NamedTuple):
    """Holds the width and the height of something that is typeset, in ems."""

    width: float
    height: float = 1


@functools.lru_cache(maxsize=8192)
def formula_size(latex: str) -> Size:
    """Return the size of a formula in display style."""
    return _size(read_mathematics(latex), DISPLAY)


def text_width(latex: str) -> float:
    """Return the width of some text, in which mathematics stands between dollars."""
    stretches: list[list[str]] = [[]]
    for piece in pieces_of(latex):
        if piece == "$":
            stretches.append([])
        else:
            stretches[-1].append(piece)
    text = [piece for stretch in stretches[::2] for piece in stretch]
    formulas = ["".join(stretch) for stretch in stretches[1::2]]
    letters = [piece for piece in text if piece not in _FONTS and piece not in ("{", "}")]
    mathematics = sum(_size(read_mathematics(formula), TEXT).width for formula in formulas)
    scale = 1 if _FONTS.isdisjoint(text) else _WIDER_FONT
    return mathematics + scale * sum(_LETTERS.get(letter, 0.8) for letter in letters)


def _size(node: Box, style: int) -> Size:
    if node.kind is BoxKind.LIST:
        return _list_size(node, style)
    if node.kind is BoxKind.TOKEN:
        return _token_size(node.text, style)
    if node.kind is BoxKind.COMMAND:
        return _command_size(node, style)
    width, height = _size(node.children[0], style)
    if node.kind is BoxKind.BRACES:
        return Size(width, height)
    each = 0.39 if height <= 1 else min(0.3 + 0.2 * height, 0.88)
    return Size(width + 2 * each * _SCALES[style], height)


def _token_size(token: str, style: int) -> Size:
    if token in _LARGE:
        return Size(_LARGE[token], 2.3) if style == DISPLAY else Size(1.25, 1.2)
    if token in _OPERATORS:
        return Size(_OPERATORS[token] if style <= TEXT else 0.9 * _SCALES[style])
    usual = 0.94 if token.lstrip("\\")[:1].isupper() else 0.7
    return Size(_SYMBOLS.get(token, usual) * _SCALES[style])


def _command_size(node: Box, style: int) -> Size:
    command = node.opening.strip()
    if command in (r"\text", r"\mathrm", r"\operatorname"):
        return Size(text_width(node.children[0].text) * _SCALES[style])
    if len(node.children) == 2:
        inner = TEXT if command == r"\dfrac" else min(style + 1, SMALLEST)
        above, below = (_size(child, inner) for child in node.children)
        margins = 1.5 if command == r"\binom" else 0.24
        height = (above.height + below.height) * (1 if inner == TEXT else 0.65) + 0.35
        return Size(max(above.width, below.width) + margins, height)
    if command in ("^", "_"):
        width, height = _size(node.children[0], SCRIPT if style <= TEXT else SMALLEST)
        return Size(width + 0.05, 0.7 * height + 0.45)
    width, height = _size(node.children[0], style)
    return Size(width + 1, height + 0.25) if command == r"\sqrt" else Size(width, height)


def _list_size(node: Box, style: int) -> Size:
    width, height, scripts, large = 0.0, 1.0, 0.0, 0.0
    children = node.visible
    for child, before in zip(children, [None, *children]):
        own = _size(child, style)
        if child.opening.strip() in ("^", "_"):
            # The two scripts of a symbol stand over one another, and those of a sum around it.
            width += max(own.width - max(scripts, large), 0)
            scripts, height = max(scripts, own.width), max(height, 3.2 if large else own.height)
            continue
        if child.text != r"\limits":
            is_stacked = child.text in (r"\sum", r"\prod") and style == DISPLAY
            scripts, large = 0, own.width - 0.2 if is_stacked else 0
        # A bracket that can grow has a thin space beside it.
        is_spaced = before and BoxKind.BRACKETS in (child.kind, before.kind) and style <= TEXT
        if before and is_spaced and not {child.text, before.text} & set(_OPERATORS):
            width += 0.17
        if not before and child.text in _OPERATORS:  # It has no room around it.
            own = Size(min(own.width, 1.28 if child.text == r"\to" else 1.06))
        width, height = width + own.width, max(height, own.height)
    return Size(width, height)
