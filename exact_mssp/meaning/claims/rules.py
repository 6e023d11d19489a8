"""A whole predictive rule is two links: the chance of a new species, and that of each old one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.context import NEXT_LABEL, NextDraw
from exact_mssp.statements.links import Link, variable
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.random import BaseMass, Expectation, InSet, Label, mean
from exact_mssp.terms.written import CaseLine, Cases, Listed, Run


def as_rule(link: Link) -> list[Link] | None:
    """Return the links of a whole predictive rule, or None if the link is no such rule."""
    draw, label = _draw_in(link)
    if draw is None:
        return None
    asked = {x.indices[-1] for x in link.formula.atoms(Entry)} & link.formula.free_symbols
    if label is None and link.formula.has(Cases) and len(asked - {NEXT_LABEL}) == 1:
        (label,) = asked - {NEXT_LABEL}
    formula = link.formula.xreplace({label: NEXT_LABEL} if label else {})
    if formula.has(Cases):
        weights = _of_cases(formula, link.species)
    elif isinstance(formula, Listed):
        weights = _of_a_list(formula, link.species)
    elif is_a_measure(formula) and label is None:
        weights = _of_a_measure(formula, link)
    elif isinstance(link.truth, NextDraw):
        raise InputError("a rule is a sum of point masses and the base measure, or has cases")
    else:
        return None
    return _links(link, draw, label or variable("h"), *weights)


def _draw_in(link: Link) -> tuple[NextDraw | None, sympy.Symbol | None]:
    """Return the draw that a link is about, and the letter for its species if it has one."""
    truth = link.truth
    if isinstance(truth, NextDraw):
        return truth, None
    if not isinstance(truth, Expectation) or not truth.data or truth.condition != 1:
        return None, None
    body = truth.body
    if isinstance(body, random.Mass):
        body = InSet(Label(body.group, truth.data[body.group - 1] + 1), body.cells)
    if isinstance(body, InSet) and isinstance(body.species, Label):
        has_one_set = all(x.cells == body.cells for x in link.formula.atoms(InSet, BaseMass))
        is_next = body.species.index == truth.data[body.species.group - 1] + 1
        return (NextDraw(*body.species.args, truth.data) if has_one_set and is_next else None), None
    event = body.args[0] if isinstance(body, Indicator) else None
    if isinstance(event, sympy.Eq) and isinstance(event.lhs, Label) and event.rhs.is_Symbol:
        is_a_density = not link.formula.has(Cases) and is_a_measure(link.formula)
        return NextDraw(*event.lhs.args, truth.data), None if is_a_density else event.rhs
    return None, None


def is_a_measure(formula: Expr) -> bool:
    """Return whether a formula is linear in point masses and the base measure."""
    if isinstance(formula, (InSet, BaseMass)):
        return True
    if isinstance(formula, sympy.Sum):
        return is_a_measure(formula.function)
    if formula.is_Mul:
        parts = [factor for factor in formula.args if factor.has(InSet, BaseMass)]
        return len(parts) == 1 and is_a_measure(parts[0])
    return bool(formula.is_Add) and all(map(is_a_measure, formula.args))


def _of_a_measure(formula: Expr, link: Link) -> tuple[Expr, Expr]:
    def with_point_masses(point_mass: Callable[[InSet], Expr], base: int) -> Expr:
        own = formula.replace(lambda part: isinstance(part, InSet), point_mass)
        own = own.xreplace(dict.fromkeys(own.atoms(BaseMass), sympy.Integer(base)))
        return own.replace(lambda part: isinstance(part, sympy.Sum), lambda x: _collapsed(x, link))

    new = with_point_masses(lambda _: sympy.S.Zero, 1)
    return new, with_point_masses(lambda x: random.equal(x.species, NEXT_LABEL), 0)


def _collapsed(total: sympy.Sum, link: Link) -> Expr:
    """Return a sum over all species, or all draws, as its weight for one species.

    Any other sum is returned as it is.
    """
    if total.function == 0:
        return sympy.S.Zero
    (index, first, last), *outer = total.limits
    of_species = random.equal(index, NEXT_LABEL)
    of_observations = random.equal(Label(1, index), NEXT_LABEL)
    for event, end in ((of_species, link.species), (of_observations, (link.data or [0])[0])):
        weight = total.function.xreplace({event: sympy.S.One})
        if outer or (first, last) != (1, end) or weight * event != total.function:
            continue
        if event == of_species:
            return weight.xreplace({index: NEXT_LABEL})
        if not weight.has(index) and len(link.data or ()) == 1:
            return weight * Entry("n", NEXT_LABEL)
    return total


def _of_a_list(weights: Listed, species: sympy.Symbol) -> tuple[Expr, Expr]:
    old, *others = weights.items
    if len(others) != 1 or not isinstance(old, Run) or (old.first, old.last) != (1, species):
        raise InputError("a list of weights has one for each old species, and then one for a new")
    return others[0], old.item.xreplace({old.index: NEXT_LABEL})


def _of_cases(formula: Expr, species: sympy.Symbol) -> tuple[Expr, Expr]:
    cases, *others = formula.atoms(Cases)
    if others:
        raise InputError("a rule has one set of cases")
    rows = _with_conditions(cases.rows, species)
    before, after, more = (sympy.Dummy(integer=True, nonnegative=True) for _ in range(3))
    any_old = {
        Entry("n", NEXT_LABEL): more + 1,
        NEXT_LABEL: before + 1,
        species: before + after + 1,
    }
    the_new = {Entry("n", NEXT_LABEL): sympy.S.Zero, NEXT_LABEL: species + 1}
    any_count = {species: before + 1}

    def weight(own: dict[Expr, Expr], generic: dict[Expr, Expr]) -> Expr:
        total, unmet = sympy.S.Zero, sympy.S.One
        for row in rows:
            condition = sympy.And(*row.conditions).xreplace(own)
            settled = condition.xreplace(generic).simplify()
            holds = Indicator(settled if settled in (sympy.true, sympy.false) else condition)
            if unmet * holds != 0:
                total += unmet * holds * formula.xreplace({cases: row.value}).xreplace(own)
            unmet *= 1 - holds
        return total

    return weight(the_new, any_count), weight({}, any_old)


def _with_conditions(rows: Sequence[CaseLine], species: sympy.Symbol) -> Sequence[CaseLine]:
    """Return the rows of a rule, with a condition on each but the last.

    Of two rows that have none, the one with a block's size is for the old species.
    """
    if all(row.conditions for row in rows[:-1]):
        return rows
    old = [row for row in rows if row.value.has(Entry("n", NEXT_LABEL))]
    if len(rows) != 2 or len(old) != 1 or any(row.conditions for row in rows):
        raise InputError("nothing says when each of these cases holds")
    return [CaseLine(old[0].value, [species >= NEXT_LABEL], []), *(x for x in rows if x not in old)]


def _links(link: Link, draw: NextDraw, label: sympy.Symbol, new: Expr, old: Expr) -> list[Link]:
    if link.relation not in ("==", "~", "∝"):
        raise InputError("a rule is stated with =, ~ or ∝")
    if link.relation == "∝":
        each = sympy.Dummy("j", integer=True)
        total = new + sympy.Sum(old.xreplace({NEXT_LABEL: each}), (each, 1, link.species))
        new, old = new / total, old / total
    plain = replace(link, relation="==", decimal_places=None)
    of_new = mean(random.is_new(draw.group, draw.index), 1, draw.data)
    if not draw.data:
        return [replace(plain, truth=of_new, formula=new, data=None, about="the first observation")]
    of_old = mean(random.equal(Label(draw.group, draw.index), label), 1, draw.data)
    formula = old.xreplace({NEXT_LABEL: label})
    return [
        replace(plain, truth=of_new, formula=new, about="the chance of a new species"),
        replace(plain, truth=of_old, formula=formula, about=f"the chance of old species {label}"),
    ]
