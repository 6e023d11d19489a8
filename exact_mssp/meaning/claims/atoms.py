"""The meaning of a sum over the atoms of Definition 1, whose weights are written π_{j,h}."""

from __future__ import annotations

import itertools

import sympy

from exact_mssp.meaning.claims.context import Context
from exact_mssp.meaning.claims.uses import is_indexed
from exact_mssp.meaning.roles import Role
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Indicator
from exact_mssp.terms.written import EVERY, Distinct, Letter, Operator, Run, Term


class SharedPart(Term):
    """Stands for what two groups' shared atoms give to a sum, which no partition shows."""


def is_over_the_atoms(context: Context, total: sympy.Expr) -> bool:
    """Return whether a written sum runs over the atoms of the weights.

    With one index, a weight is an atom's only in a sum over distinct ones, or of powers.
    """
    if not isinstance(total, sympy.Sum) or total.limits[-1][1:] not in [(1, EVERY), (1, sympy.oo)]:
        return False
    weights = _weights_in(context, total)
    index = total.limits[-1][0]
    if total.has(Distinct):
        return bool(weights)
    if isinstance(total.function, Operator) and not total.function.given:
        powers = (x.as_base_exp() for x in total.function.subjects)
        if any(x in weights and x.lower == (index,) and power != 1 for x, power in powers):
            return True
    return any(len(x.lower) == 2 and x.lower[1] == index for x in weights)


def _weights_in(context: Context, written: sympy.Expr) -> list[Letter]:
    letters = sympy.ordered(written.atoms(Letter))
    return [x for x in letters if is_indexed(x) and context.scope.has(x, Role.WEIGHT)]


def sum_over_the_atoms(context: Context, total: sympy.Sum, is_inside: bool) -> sympy.Expr:
    if is_inside:
        return _summed(context, total)
    # The sum of the means is the mean of the sum.
    means = total.atoms(Operator)
    marked = total.function.xreplace(marks := {x: sympy.Dummy() for x in means})
    is_linear = (
        marked.is_polynomial(*marks.values())
        and all(sum(powers) == 1 for powers in sympy.Poly(marked, *marks.values()).monoms())
        if marks
        else False
    )
    if not is_linear or any(x.name != "E" or x.given for x in means):
        raise context.error("a sum over the atoms is understood inside a mean, or of means")
    inside = sympy.Sum(total.function.xreplace({x: x.subjects[0] for x in means}), *total.limits)
    found = _summed(context, inside)
    shared = found - found.xreplace(dict.fromkeys(found.atoms(SharedPart), 0))
    return shared + (random.mean(found - shared) if found != shared else 0)


def over_every_atom(context: Context, mean: sympy.Expr) -> sympy.Expr:
    """Return a mean of the weights of one atom h summed over h; or any other mean as it is.

    A mean of weights is 0 for every atom h exactly when its sum over h is.
    """
    weights = [x for x in _weights_in(context, mean) if len(x.lower) == 2]
    atoms, index = {x.lower[1] for x in weights}, sympy.Dummy("h", integer=True)
    is_a_product = isinstance(mean, Operator) and mean.subjects[0] == sympy.Mul(*weights)
    if len(atoms) != 1 or not is_a_product or not (atom := atoms.pop()).is_Symbol:
        return mean
    context.note(f"{atom} is every atom")
    return sympy.Sum(mean.xreplace({atom: index}), (index, 1, EVERY))


def _summed(context: Context, total: sympy.Sum) -> sympy.Expr:
    weights = _weights_in(context, total)
    lists = [x for x in total.atoms(Distinct) if isinstance(x.indices[0], Run)]
    meanings = {x: _weight(context, x, lists) for x in weights}
    meanings |= {x: sympy.S.One if x in lists else _differ(x) for x in total.atoms(Distinct)}
    found = _with_sums(context, total.xreplace(meanings), lists)
    marks = {len(x.upper) for x in weights}
    groups = {x.group for x in found.atoms(random.AtomWeight)}
    if marks == {0} or (marks == {2} and len(groups) == 2):
        return found
    if len(marks) > 1 or len(groups) > 1 or len(total.limits) > 1:
        raise context.error("these marks on the weights are not understood", weights[0])
    # Eq. (2) marks the atoms that two groups share with (j,k), and a group's own with (j).
    shared = SharedPart(found.body.xreplace({found.index: sympy.S.One}))
    return shared if marks == {2} else found - shared


def _with_sums(context: Context, total: sympy.Expr, lists: list[Distinct]) -> sympy.Expr:
    """Return a formula with its sums over the atoms, and its other letters, given meanings."""
    if not isinstance(total, sympy.Sum) or total.limits[-1][2] not in (EVERY, sympy.oo):
        inner = {x: _with_sums(context, x, []) for x in _outermost_series(total)}
        return context.value(total.xreplace(inner), True)
    *others, (index, first, _) = total.limits
    if first != 1:
        raise context.error("a sum over the atoms starts from the first")
    body = _with_sums(context, sympy.Sum(total.function, *others) if others else total.function, [])
    if lists:
        return random.OverDistinctAtoms(body, context.value(lists[0].indices[0].last))
    return random.OverAtoms(body, index)


def _outermost_series(written: sympy.Basic) -> list[sympy.Sum]:
    if isinstance(written, sympy.Sum) and written.limits[-1][2] in (EVERY, sympy.oo):
        return [written]
    return [total for part in written.args for total in _outermost_series(part)]


def _differ(written: Distinct) -> sympy.Expr:
    pairs = itertools.combinations(written.indices, 2)
    return sympy.Mul(*(Indicator(sympy.Ne(*pair)) for pair in pairs))


def _weight(context: Context, letter: Letter, lists: list[Distinct]) -> random.AtomWeight:
    *group, atom = letter.lower
    if len(group) == 1 and not group[0].is_Dummy:
        group = [context.group_number(group[0])]
    if any(is_indexed(atom) and atom.base == x.indices[0].item.base for x in lists):
        atom = atom.lower[0]  # The h_d of a sum over h_1 ≠ ... ≠ h_D is the d-th of those atoms.
    elif not atom.is_Dummy or len(group) > 1:
        raise context.error("a weight has its group, and an atom that a sum runs over", letter)
    context.take(letter, Role.WEIGHT)
    return random.AtomWeight(*group or [1], atom)
