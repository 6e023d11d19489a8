"""Breaks a formula into lines: between its terms if that will do, and else between factors."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exact_mssp.printing.page.mathematics import Box, BoxKind, read_mathematics
from exact_mssp.printing.page.sizes import Size, formula_size

_SIGNS = ("+", "-", "=", "<", ">", r"\le", r"\ge", r"\sim", r"\iff", r"\to", r"\propto")
_LARGE = (r"\sum", r"\prod", r"\int")
# In ems: the sign that starts a line, the gap between two lines, and a line too short to end.
_SIGN, _GAP, _STUB = 1.25, 0.3, 3
# In ems: a pair of tall brackets.
_BRACKETS = 1.5
# No factor is taken apart for a narrower line.
_NARROWEST = 5
# In ems of height: what a break costs a reader between terms, between factors, and inside one.
_BETWEEN_TERMS, _BETWEEN_FACTORS, _INSIDE = 0.3, 1, 4


class _Piece(NamedTuple):
    """Holds a piece of a formula, before which a line may break.

    A line that starts with the piece gets the `sign` first. The piece may ask for a line of its
    own.
    """

    latex: str
    sign: str = ""
    starts_a_line: bool = False
    cost: float = _BETWEEN_TERMS


class Lines(NamedTuple):
    """Holds the lines of a broken formula, and the `cost` of its breaks to a reader."""

    lines: tuple[str, ...]
    cost: float = 0

    @property
    def size(self) -> Size:
        sizes = [*map(formula_size, self.lines)]
        return Size(max(x.width for x in sizes), sum(x.height + _GAP for x in sizes) - _GAP)


@functools.lru_cache(maxsize=4096)
def in_lines(latex: str, width: float) -> Lines:
    """Break a formula into lines of `width` ems. A part that cannot be broken may be wider."""
    if _fits(latex, width):
        return Lines((with_plain_brackets(latex),))
    first, *others = _pieces(read_mathematics(latex), width)
    lines, cost = [with_plain_brackets(first.latex)], 0.0
    for piece in others:
        text = with_plain_brackets(piece.latex)
        gap = "" if text[:1].isdecimal() and not piece.sign else " "
        is_apart = piece.starts_a_line and not _fits(lines[-1], _STUB)
        if is_apart or not _fits(lines[-1] + gap + text, width):
            lines.append(piece.sign + text)
            cost += piece.cost
        else:
            lines[-1] += gap + text
    return Lines((*lines,), cost)


@functools.lru_cache(maxsize=8192)
def with_plain_brackets(latex: str) -> str:
    r"""Return the formula with \left and \right, which add room, only around what is tall."""

    def plain(node: Box) -> Box:
        is_round = node.kind is BoxKind.BRACKETS and node.opening == r"\left("
        node = node.with_children(plain)
        if is_round and formula_size(node.children[0].text).height < 1.5:
            return Box(BoxKind.LIST, "(", node.children, ")")
        return node

    return plain(read_mathematics(latex)).text


def _fits(latex: str, width: float) -> bool:
    return formula_size(with_plain_brackets(latex)).width <= width


def _text(nodes: Sequence[Box]) -> str:
    return "".join(node.text for node in nodes).strip()


def _cut(nodes: Sequence[Box], at_factors: bool) -> Iterator[list[Box]]:
    """Yield the parts of a formula, cut before each sign or else between its factors.

    Factors are told apart by the blanks that the printer puts between them.
    """
    part: list[Box] = []
    depth = 0
    for node, following in zip(nodes, [*nodes[1:], None]):
        visible = [x.text.strip() or x.text for x in part if not x.text.isspace()]
        if at_factors:
            is_a_gap = node.text.isspace() or node.text == r"\,"
            is_a_differential = r"\," in (node.text, *visible[-1:]) and _is_d(nodes, node)
            is_open = not visible or visible[-1] in (*_SIGNS, r"\cdot")
            is_a_cut = is_a_gap and not is_open and not is_a_differential and following is not None
        else:
            is_a_cut = node.text.strip() in _SIGNS and bool(visible) and visible[-1] not in _SIGNS
        if is_a_cut and not depth:
            yield part
            part = []
        depth += (node.text == "(") - (node.text == ")")
        if part or not (at_factors and node.text == r"\,"):
            part.append(node)
    yield part


def _is_d(nodes: Sequence[Box], gap: Box) -> bool:
    after = itertools.dropwhile(lambda node: node is not gap, nodes)
    return _text([*itertools.islice(after, 4)]).removeprefix(r"\,").strip().startswith("d")


def _pieces(formula: Box, width: float) -> list[_Piece]:
    """Return the pieces of a formula. A term that is broken has its lines to itself."""
    pieces: list[_Piece] = []
    was_broken = False
    for term in _cut(formula.children, at_factors=False):
        own = [_Piece(_text(term))] if _fits(_text(term), width) else _of_a_product(term, width)
        is_apart = bool(pieces) and (was_broken or len(own) > 1)
        pieces += [own[0]._replace(sign="", starts_a_line=is_apart, cost=_BETWEEN_TERMS), *own[1:]]
        was_broken = len(own) > 1
    return pieces


def _of_a_product(nodes: Sequence[Box], width: float) -> list[_Piece]:
    pieces: list[_Piece] = []
    before = ""
    for factor in _with_operators_joined([*_cut(nodes, at_factors=True)], width - _SIGN):
        own = [_Piece(_text(factor))]
        if not _fits(_text(factor), room := width - (_SIGN if pieces else 0)):
            own = [
                x._replace(cost=x.cost + _INSIDE) for x in _opened(factor, room, r"\prod" in before)
            ]
        follows_a_sign = _is_an_operator(before) or before.endswith(",")
        has_no_sign = follows_a_sign or own[0].latex.startswith(r"\cdot")
        sign = "" if has_no_sign else r"\times "
        pieces += [own[0]._replace(sign=sign, cost=_BETWEEN_FACTORS), *own[1:]]
        before = _text(factor)
    return pieces


def _is_an_operator(latex: str) -> bool:
    """Return whether the text is only signs of sums, products or integrals, with their ranges."""
    tokens = [
        node.text
        for node in read_mathematics(latex).visible
        if node.opening.strip() not in ("^", "_")
    ]
    return bool({*tokens} & {*_LARGE}) and {*tokens} <= {*_LARGE, *_SIGNS, r"\limits"}


def _with_operators_joined(factors: Sequence[list[Box]], width: float) -> list[list[Box]]:
    """Return the factors with each large operator joined to the next, if that fits beside it.

    Then no line ends in such an operator.
    """
    joined: list[list[Box]] = []
    for factor in reversed(factors):
        if joined and _is_an_operator(_text(factor)) and _fits(_text(factor + joined[0]), width):
            joined[0] = factor + joined[0]
        else:
            joined.insert(0, factor)
    return joined


def _opened(factor: Sequence[Box], width: float, is_multiplied_over: bool) -> list[_Piece]:
    """Return the pieces of a factor that is too wide, with its widest part taken apart."""
    text = _text(factor)
    if width < _NARROWEST:
        return [_Piece(text)]
    if text.lstrip("+- ").isdecimal():
        step = max(int(width / 4), 1)
        return [_Piece(text[i : i + step]) for i in range(0, len(text), step)]
    place = max(range(len(factor)), key=lambda i: formula_size(factor[i].text).width)
    node, before, after = factor[place], _text(factor[:place]), _text(factor[place + 1 :])
    command = node.opening.strip()
    if command == r"\sqrt":
        after = f"^{{1/2}}{after}"
    inner = width - _BRACKETS - min(formula_size(f"{before}{{}}{after}").width, width / 4)
    if node.kind is BoxKind.BRACKETS and node.opening[-1] in "([":
        pieces = _bracketed(_pieces(node.children[0], inner), node.opening[-1] + node.closing[-1])
    elif node.kind is BoxKind.BRACES and _is_bracketed(node.children[0]):  # Its braces can go.
        pieces = _pieces(node.children[0], width)
    elif command == r"\sqrt":
        pieces = _bracketed(_pieces(_radicand(node), inner))
    elif command == r"\frac":
        above, below = (side.children[0] for side in node.children)
        pieces = _of_a_fraction(above, below, inner)
        pieces = _bracketed(pieces, "[]") if is_multiplied_over else pieces
    else:
        return [_Piece(text)]
    return _between(f"{before} " if before[-1:] in _SIGNS else before, pieces, after)


def _between(before: str, pieces: Sequence[_Piece], after: str) -> list[_Piece]:
    found = [pieces[0]._replace(latex=before + pieces[0].latex), *pieces[1:]]
    return [*found[:-1], found[-1]._replace(latex=found[-1].latex + after)]


def _bracketed(pieces: Sequence[_Piece], pair: str = "()") -> list[_Piece]:
    size = "big" if max(formula_size(x.latex).height for x in pieces) < 1.5 else "bigg"
    return _between(rf"\{size}l{pair[0]}", pieces, rf"\{size}r{pair[1]}")


def _of_a_fraction(above: Box, below: Box, width: float) -> list[_Piece]:
    """Return a wide fraction as a product of fractions that fit.

    A factor that fits in none follows them, in brackets.
    """
    if above.text.isdecimal() and below.text.isdecimal():
        upper, lower = (_opened(side.children, width, False) for side in (above, below))
        return [*upper, *_between(r"\big/ ", lower, "")]
    (tops, wide_tops), (bottoms, wide_bottoms) = (_packed(x, width) for x in (above, below))
    pieces: list[_Piece] = []
    for top, bottom in itertools.zip_longest(tops, bottoms, fillvalue="1"):
        if bottom != "1":
            pieces.append(_Piece(rf"\frac{{{top}}}{{{bottom}}}", r"\times ", bool(pieces)))
        elif top != "1":
            pieces.append(_Piece(rf"\left({top}\right)" if _is_a_sum(top) else top, r"\times "))
    for factor in wide_tops:
        pieces += _of_a_product(read_mathematics(factor).children, width)
    for factor in wide_bottoms:
        pieces += _of_a_product(read_mathematics(_inverse(factor)).children, width)
    return pieces


def _inverse(factor: str) -> str:
    first, *others = (formula := read_mathematics(factor)).visible
    if not others and first.opening.strip() == r"\sqrt":
        return rf"\left[{_radicand(first).text}\right]^{{-1/2}}"
    return (factor if _is_bracketed(formula) else rf"\left[{factor}\right]") + "^{-1}"


def _is_bracketed(formula: Box) -> bool:
    return [node.kind for node in formula.visible] == [BoxKind.BRACKETS]


def _radicand(root: Box) -> Box:
    return root.children[0].children[0]


def _is_a_sum(latex: str) -> bool:
    return len([*_cut(read_mathematics(latex).children, at_factors=False)]) > 1


def _without_brackets(latex: str) -> str:
    first, *others = read_mathematics(latex).visible
    return first.children[0].text if first.opening == r"\left(" and not others else latex


def _packed(side: Box, width: float) -> tuple[list[str], list[str]]:
    """Return a side's factors in as few products as fit, and the factors that fit in none."""
    if _fits(side.text, width):
        return [side.text], []
    if _is_a_sum(side.text):
        return [], [rf"\left({side.text}\right)"]
    factors = [*map(_text, _cut(side.children, at_factors=True))]
    if large := [place for place, x in enumerate(factors) if x.startswith(_LARGE)]:
        factors[large[0] :] = [rf"\left({' '.join(factors[large[0] :])}\right)"]
    products: list[str] = []
    for factor in (x for x in factors if _fits(x, width)):
        if products and _fits(f"{products[-1]} {factor}", width):
            products[-1] += f" {factor}"
        else:
            products.append(factor)
    too_wide = [_without_dot(factor) for factor in factors if not _fits(factor, width)]
    return [_without_brackets(_without_dot(x)) for x in products], too_wide


def _without_dot(factor: str) -> str:
    return factor.removeprefix(r"\cdot").strip()
