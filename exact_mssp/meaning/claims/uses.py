"""What the letters of a statement are, as their places show: observations, measures and counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.sets import set_names
from exact_mssp.meaning.roles import DRAWS, Binding, Role, Shape
from exact_mssp.meaning.scope import Scope
from exact_mssp.terms.written import (
    Call,
    CaseLine,
    Given,
    Letter,
    Listed,
    NamedLaw,
    Operator,
    Relation,
    Run,
    Words,
)


def base_of(written: sympy.Basic | None) -> str | None:
    if isinstance(written, Call):
        return str(written.head.base)
    if isinstance(written, Letter):
        return str(written.base)
    return written.name if isinstance(written, sympy.Symbol) and not written.is_Dummy else None


def is_indexed(written: sympy.Basic | None) -> bool:
    return isinstance(written, Letter) and bool(written.lower)


def is_in_bold(written: sympy.Expr) -> bool:
    return (base_of(written) or "").endswith("bold")


def is_left_out(written: sympy.Expr) -> bool:
    """Return whether a letter has the form z_{-i}."""
    return is_indexed(written) and len(written.lower) == 1 and (-written.lower[0]).is_Symbol


def is_of_a_set(written: sympy.Expr) -> bool:
    is_call = isinstance(written, Call) and len(written.arguments) == 1
    return is_call and set_names(written.arguments[0]) is not None


def sets_in(sides: Sequence[sympy.Basic]) -> list[str]:
    parts = _parts_of(sides)
    written = [x.arguments[0] for x in parts if is_of_a_set(x)]
    written += [x.right for x in parts if isinstance(x, Relation) and x.sign in "∈∉"]
    return [*dict.fromkeys(name for each in written for name in set_names(each) or ())]


def numbers_in(sides: Sequence[sympy.Basic]) -> set[sympy.Symbol]:
    """Return the letters that are computed with."""
    plain = sympy.Tuple(*sides).replace(
        lambda x: isinstance(x, (Operator, Given, Call, Letter)), lambda _: sympy.Dummy()
    )
    return set(plain.free_symbols)


def with_uses(scope: Scope, sides: Sequence[sympy.Basic]) -> Scope:
    """Return the scope with a role for each letter that nothing binds, if its place shows one."""
    for role, find in (
        (Role.OBSERVATION, _observations),
        (Role.MEASURE, _measures),
        (Role.SPECIES_COUNT, _species_counts),
    ):
        free = [x for x in find(scope, sides) if scope.is_free(x)]
        names = (name.family for name in map(Shape.of, free) if name)
        scope = scope.binding_too(
            Binding(name, role, scope.source_of_a_use(name, role))
            for name in names
            if not conventions.is_ruled_out(name, role)
        )
    return scope


def _parts_of(sides: Sequence[sympy.Basic]) -> list[sympy.Basic]:
    return [part for side in sides for part in sympy.preorder_traversal(side)]


def _measures(scope: Scope, sides: Sequence[sympy.Expr]) -> Iterator[sympy.Expr]:
    """Yield the letters whose values on sets are averaged, or have a law."""
    subjects = [x.subjects for x in _parts_of(sides) if isinstance(x, Operator)]
    if any(isinstance(side, NamedLaw) for side in sides):
        subjects.append(sides[0].subject if isinstance(sides[0], Given) else sides[0])
    for call in filter(is_of_a_set, _parts_of(subjects)):
        if not scope.is_a_base(call) and not scope.has(call, Role.POINT_MASS):
            yield call


def _species_counts(scope: Scope, sides: Sequence[sympy.Expr]) -> Iterator[sympy.Expr]:
    """Yield the end of each sum of point masses at the species."""
    for total in sympy.Tuple(*sides).atoms(sympy.Sum):
        index, first, last = total.limits[0]
        places = [x.lower[0] for x in total.atoms(Letter) if is_a_point_mass(scope, x)]
        atoms = [x for x in places if is_indexed(x) and x.lower == (index,)]
        is_at_species = bool(atoms) and not any(scope.may_have(x, *DRAWS) for x in atoms)
        if is_at_species and first == 1 and is_indexed(last):
            yield last


def is_a_point_mass(scope: Scope, letter: sympy.Expr) -> bool:
    return is_indexed(letter) and len(letter.lower) == 1 and scope.has(letter, Role.POINT_MASS)


def _observations(scope: Scope, sides: Sequence[sympy.Expr]) -> Iterator[sympy.Expr]:
    has_a_law = isinstance(sides[0], Given) and isinstance(sides[-1], NamedLaw)
    never = base_of(sides[0].subject) if has_a_law else None  # No draw has such a law.
    for part in _parts_of(sides):
        shown = _observations_in(scope, part)
        yield from (x for x in shown if is_indexed(x) and x.base != never)


def _observations_in(scope: Scope, part: sympy.Basic) -> Iterator[sympy.Expr]:
    """Yield the letters that this part, without what is inside it, shows to be observations."""
    if isinstance(part, (Operator, Given)):
        yield from _conditioned_observations(scope, part)
    elif isinstance(part, Relation):
        are_alike = base_of(part.left) == base_of(part.right) and is_indexed(part.right)
        is_placed = part.sign in "∈∉" and (set_names(part.right) or isinstance(part.right, Listed))
        if isinstance(part.right, Words) or is_placed or (are_alike and part.sign in ("==", "!=")):
            yield part.left
    elif isinstance(part, Words):
        yield from part.letters
    elif isinstance(part, CaseLine):
        yield from (x.left for x in part.outcomes if isinstance(x, Relation))


def _conditioned_observations(scope: Scope, part: Operator | Given) -> Iterator[sympy.Expr]:
    subjects = part.subjects if isinstance(part, Operator) else [part.subject]
    given = [x.item if isinstance(x, Run) else x for x in part.given]
    bases = {base_of(x) for subject in subjects for x in (subject, *subject.atoms(Letter))}
    for item, own in zip(given, part.given):
        is_like_the_subject = (base_of(item) or "").removesuffix("bold") in bases
        is_listed = isinstance(own, Run) and _is_a_list_of_draws(scope, own)
        if is_left_out(item) or is_like_the_subject or is_listed:
            yield item
    has_data = any(isinstance(x, Run) or is_in_bold(x) or base_of(x) == "data" for x in part.given)
    has_data |= Words("rest", []) in part.given
    if isinstance(part, Given) and not part.subject.has(Call) and part.given:
        yield from subjects if has_data else ()
    elif isinstance(part, Operator) and part.name == "Cor":
        yield from subjects
    elif has_data or any(map(is_left_out, given)):
        drawn = (x.left for x in subjects if isinstance(x, Relation) and is_indexed(x.left))
        # Nothing stands above, as it does on a count of new species.
        yield from (x for x in drawn if not x.upper and not _may_be_a_count(scope, x))


def _is_a_list_of_draws(scope: Scope, run: Run) -> bool:
    is_to_a_size = any(scope.may_have(x, Role.SIZE) for x in run.last.free_symbols)
    is_greek = scope.has(run.item, Role.PARAMETER)
    return is_to_a_size if is_greek else scope.may_have(run.item, Role.OBSERVATION)


def _may_be_a_count(scope: Scope, letter: Letter) -> bool:
    is_a_label = scope.has(letter, Role.PARTITION)
    return scope.may_have(letter, Role.SPECIES_COUNT) and not is_a_label
