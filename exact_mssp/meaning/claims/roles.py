"""What the letters of a statement are, as their places show: observations, measures and sets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.meaning.claims.sets import set_names
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import (
    Call,
    Comparison,
    Given,
    Law,
    Letter,
    Listed,
    Operator,
    Row,
    Run,
    Words,
)

COUNT_LETTERS = ("K", "k")
# These are observations wherever they have an index.
_USUAL_OBSERVATIONS = ("X", "x", "z", "Z")
_NEVER_OBSERVATIONS = (*COUNT_LETTERS, "M", "N", "n", "m", "V", "delta", "P", "G", "Gcal", "ptilde")
_RANDOM_MEASURES = ("P", "G", "p", "F", "Q", "mu")
_BASE_MEASURES = ("H", "G", "P", "Q", "F", "nu", "mu", "lambda", "pi")
_DECORATIONS = ("bold", "tilde", "cal", "bb", "hat", "scr")


def plain_base(base: str) -> str:
    """Without bold face and the like, which do not change a letter's role."""
    for decoration in _DECORATIONS:
        base = base.removesuffix(decoration) or base
    return base


def base_of(written: Any) -> str | None:
    if isinstance(written, Call):
        return str(written.head.base)
    if isinstance(written, Letter):
        return str(written.base)
    return written.name if isinstance(written, sympy.Symbol) and not written.is_Dummy else None


def is_indexed(written: Any) -> bool:
    return isinstance(written, Letter) and bool(written.lower)


def is_left_out(written: Any) -> bool:
    """z_{-i}."""
    return is_indexed(written) and len(written.lower) == 1 and (-written.lower[0]).is_Symbol


def is_a_base_measure(written: Any) -> bool:
    """G_0, or H."""
    letter = written.head if isinstance(written, Call) else written
    if isinstance(letter, Letter) and letter.lower:
        return tuple(letter.lower) == (0,) and plain_base(letter.base) in (
            *_BASE_MEASURES,
            "p",
            "g",
        )
    return base_of(letter) == "H"


def is_a_random_measure(written: Any) -> bool:
    base = base_of(written)
    return bool(base and plain_base(base) in _RANDOM_MEASURES and not is_a_base_measure(written))


def base_measure_rank(symbol: sympy.Symbol) -> int | None:
    base = plain_base(symbol.name)
    return _BASE_MEASURES.index(base) if base in _BASE_MEASURES else None


@dataclass(frozen=True)
class Roles:
    """`measures` are the letters whose values on sets are random. `numbers` are computed with."""

    observations: frozenset[str]
    measures: frozenset[str]
    sets: Sequence[str]
    numbers: frozenset[sympy.Symbol]

    @classmethod
    def of(cls, sides: Sequence[sympy.Basic]) -> Roles:
        parts = [part for side in sides for part in sympy.preorder_traversal(side)]
        shown = {
            plain_base(x.base) for part in parts for x in _observations_in(part) if is_indexed(x)
        }
        if isinstance(sides[0], Given) and isinstance(sides[-1], Law):
            shown.discard(plain_base(base_of(sides[0].subject) or ""))  # No draw has such a law.
        observations = {*_USUAL_OBSERVATIONS, *shown} - {*_NEVER_OBSERVATIONS}
        calls = [part for part in parts if is_of_a_set(part)]
        subjects = [x.subjects for x in parts if isinstance(x, Operator)]
        if any(isinstance(side, Law) for side in sides):
            subjects.append(sides[0].subject if isinstance(sides[0], Given) else sides[0])
        inside = [call for call in calls if sympy.Tuple(*subjects).has(call)]
        measures = {measure_name(x) for x in inside if not is_a_base_measure(x)} - {"delta"}
        written = [x.arguments[0] for x in calls]
        written += [x.right for x in parts if isinstance(x, Comparison) and x.sign in "∈∉"]
        names = [name for each in written for name in set_names(each) or ()]
        plain = sympy.Tuple(*sides).replace(
            lambda x: isinstance(x, (Operator, Given, Call, Letter)), lambda _: sympy.Dummy()
        )
        numbers = frozenset(plain.free_symbols)
        return cls(frozenset(observations), frozenset(measures), [*dict.fromkeys(names)], numbers)

    def is_observation(self, written: Any) -> bool:
        return is_indexed(written) and plain_base(written.base) in self.observations


def measure_name(call: Call) -> str:
    """All the groups' measures have one name, which differs from that of G_0."""
    return call.head.base + ("_0" if tuple(call.head.lower) == (0,) else "")


def is_of_a_set(written: Any) -> bool:
    is_call = isinstance(written, Call) and len(written.arguments) == 1
    return is_call and set_names(written.arguments[0]) is not None


def _observations_in(part: Any) -> Iterator[Any]:
    """The letters that this part, without what is inside it, shows to be observations."""
    if isinstance(part, (Operator, Given)):
        subjects = part.subjects if isinstance(part, Operator) else [part.subject]
        given = [x.item if isinstance(x, Run) else x for x in part.given]
        bases = {base_of(x) for subject in subjects for x in (subject, *subject.atoms(Letter))}
        for item, own in zip(given, part.given):
            is_like_the_subject = plain_base(base_of(item) or "") in bases
            if (
                is_left_out(item)
                or is_like_the_subject
                or (isinstance(own, Run) and _is_a_list_of_draws(own))
            ):
                yield item
        has_data = any(
            isinstance(x, Run) or (base_of(x) or "").endswith(("bold", "data")) for x in part.given
        )
        is_of_a_pair = isinstance(part, Operator) and part.name == "Cor"
        if isinstance(part, Given) and not part.subject.has(Call) and part.given:
            yield from subjects if has_data else ()
        elif is_of_a_pair:
            yield from subjects
        elif has_data or any(map(is_left_out, given)):
            yield from (x.left for x in subjects if isinstance(x, Comparison) and _is_next(x.left))
    elif isinstance(part, Comparison):
        are_alike = base_of(part.left) == base_of(part.right) and is_indexed(part.right)
        is_placed = part.sign in "∈∉" and (set_names(part.right) or isinstance(part.right, Listed))
        if isinstance(part.right, Words) or is_placed or (are_alike and part.sign in ("==", "!=")):
            yield part.left
    elif isinstance(part, Words):
        yield from part.letters
    elif isinstance(part, Row):
        yield from (x.left for x in part.outcomes if isinstance(x, Comparison))


def _is_a_list_of_draws(run: Run) -> bool:
    is_to_a_size = any(str(x) in ("n", "N", "i") for x in run.last.free_symbols)
    return base_of(run.item) in ("y", "Y") or (base_of(run.item) in GREEK and is_to_a_size)


def _is_next(written: Any) -> bool:
    """One index and nothing above, as a count of new species has."""
    return is_indexed(written) and not written.upper and plain_base(written.base) not in "YSTD"
