"""Builds sums and products, and decides how far each one reaches."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Iterator

import sympy

from exact_mssp.syntax import ranges
from exact_mssp.syntax.ranges import WrittenRange
from exact_mssp.syntax.reader import Built, Factor, Reader
from exact_mssp.syntax.shapes import items, lone, subscript_letters
from exact_mssp.syntax.tex.tree import Kind, Node
from exact_mssp.terms.discrete import ArraySum, Entry

ABOVE_OR_BELOW = "is this factor above or below the /? Add brackets"


def take_big_operator(reader: Reader, sign: Factor, following: deque[Factor]) -> list[Built]:
    """Take the sum or product that `sign` starts, then its term's factors that lie outside it."""
    kind, spans = sign.atom.text, ranges.read_ranges(reader, sign)
    if not following or following[0].divides:
        raise sign.atom.error("a term must follow this sign; put a negative one in ( )")
    if sign.divides and len(following) > 1:
        raise following[1].atom.error(ABOVE_OR_BELOW)
    with _inside(reader, spans):
        factors = reader.take_all(following)
    reader.open_indices += [span.name for span in spans]

    last_inside = max(
        (place for place, factor in enumerate(factors) if _varies(factor.value, spans)), default=0
    )
    if kind == "Product":
        last_inside = _end_of_product(reader, factors, last_inside, spans)
    else:
        # A constant factor gives the same value inside a sum as outside it.
        for factor in factors[last_inside + 1 :]:
            if factor.atom.kind is Kind.BIG:
                break
            last_inside += 1
    body = reader.product(sign.atom, factors[: last_inside + 1])
    value = _over(reader, kind, body, spans, sign.atom)
    return [Built(sign.atom, 1 / value if sign.divides else value), *factors[last_inside + 1 :]]


def _end_of_product(
    reader: Reader, factors: list[Built], last_inside: int, spans: list[WrittenRange]
) -> int:
    """Return the place of the last factor that is inside a product.

    After the last factor with the index, only another product plainly starts anew.
    """
    last = factors[last_inside]
    # After a sum, the next product might be a part of that sum.
    has_ended = _varies(last.value, spans) and not last.atom.is_a(Kind.BIG, "Sum")
    for factor in factors[last_inside + 1 :]:
        if factor.value != 1 and not (has_ended and factor.atom.is_a(Kind.BIG, "Product")):
            problem = (
                f"this factor has no {spans[-1].name}, so is it inside the product? Move it "
                "before the product, or put brackets around all that the product multiplies"
            )
            ways = (f"a last factor with no index is {x} its product" for x in ("after", "inside"))
            is_inside = reader.vocabulary.choose(factor.atom, problem, *ways)
            return len(factors) - 1 if is_inside else last_inside
    return last_inside


def _varies(value: sympy.Expr, spans: list[WrittenRange]) -> bool:
    arrays = {span.name for span in spans if isinstance(span.variable, Entry)}
    has_entry = any(entry.name in arrays for entry in value.atoms(Entry))
    return has_entry or value.has(*(span.variable for span in spans))


@contextlib.contextmanager
def _inside(reader: Reader, spans: list[WrittenRange]) -> Iterator[None]:
    outer_arrays = reader.summed_arrays
    arrays = {s.name: len(s.variable.indices) for s in spans if isinstance(s.variable, Entry)}
    reader.summed_arrays = outer_arrays | arrays
    with reader.binding({span.name: span.variable for span in spans if span.name not in arrays}):
        yield
    reader.summed_arrays = outer_arrays


def _over(
    reader: Reader, kind: str, body: sympy.Expr, spans: list[WrittenRange], place: Node
) -> sympy.Expr:
    for span in reversed(spans):
        if span.lower.is_infinite or span.upper == -sympy.oo:
            raise place.error("only the upper limit of a sum or product can be infinite")
        limits = sympy.Tuple(span.variable, span.lower, span.upper)
        if not isinstance(span.variable, Entry):
            body = reader.apply(
                place, sympy.Sum if kind == "Sum" else sympy.Product, body * span.factor, limits
            )
        elif kind == "Sum":
            body = reader.apply(place, lambda term, over: ArraySum(term, *over), body, limits)
        else:
            raise place.error("only a sum can run over an array")
    return body


def read_sum_call(reader: Reader, kind: str, group: Node) -> sympy.Expr:
    """Read Sum(f, (i, 1, n), ...) or Product(...), innermost range first as SymPy prints it."""
    body, *limits = items(group.children)
    spans: list[WrittenRange] = []
    with contextlib.ExitStack() as scopes:
        for limit in reversed(limits or [[]]):
            bounds = lone(limit, Kind.BRACKETS, "(")
            parts = items(bounds.children) if bounds else []
            if len(parts) != 3 or not (name := lone(parts[0], Kind.NAME)):
                raise (bounds or group).error(f"write this as {kind}(f, (i, 1, n))")
            spans.append(ranges.index_range(name.text, *(reader.limit(x, name) for x in parts[1:])))
            scopes.enter_context(_inside(reader, spans[-1:]))
        value = reader.value(body, group)
    return _over(reader, kind, value, spans, group)


def read_array_sum_call(reader: Reader, group: Node) -> sympy.Expr:
    """Read ArraySum(f, t_d, 1, n_d), or with Entry(t, j, d) for an array of several indices."""
    parts = items(group.children)
    entry = parts[1] if len(parts) == 4 else []
    is_spelled_out = len(entry) == 2 and entry[0].text == "Entry"
    written = items(entry[1].children) if is_spelled_out else [entry]
    names = [name for each in written if (name := lone(each, Kind.NAME))]
    if len(names) < len(written):
        raise group.error("write this as ArraySum(f, t_d, 1, n_d)")
    array = names[0]
    letters = [name.text for name in names[1:]] or subscript_letters(array)
    if not letters:
        raise array.error("an array has letters for indices, as in t_d")
    span = ranges.array_range(reader, array, letters, parts[2:], ["<=", "<="])
    with _inside(reader, [span]):
        body = reader.value(parts[0], group)
    return _over(reader, "Sum", body, [span], group)
