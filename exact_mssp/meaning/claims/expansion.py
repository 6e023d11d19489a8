"""Turns a link that is a rule, a law, a set of cases or an order of growth into plain links."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.atoms import SharedPart
from exact_mssp.meaning.claims.context import NEXT_LABEL, NextDraw
from exact_mssp.meaning.claims.laws import Subject, as_moments
from exact_mssp.meaning.claims.rules import as_rule
from exact_mssp.statements.claim import GROWTH
from exact_mssp.statements.links import Link
from exact_mssp.terms import random, written
from exact_mssp.terms.written import Cases, Limit, Order, Relation

OF_SETS = (random.Mass, random.InSet, random.BaseMass)
_NOT_VALUES = (
    *(
        written.Listed,
        written.Run,
        written.Given,
        written.NamedLaw,
        written.Relation,
        written.Words,
    ),
    *(written.Letter, written.Call, written.Stretch, NextDraw, Order, NEXT_LABEL),
)


def expanded(link: Link, parameters: Collection[sympy.Expr]) -> list[Link]:
    if isinstance(link.truth, Subject):
        return as_moments(link)
    links = as_rule(link) or _by_cases(link)
    links = [_with_orders(_with_limits(each, parameters)) for each in links]
    for each in links:
        values = sympy.Tuple(each.truth, each.formula, *each.conditions)
        if values.replace(lambda x: isinstance(x, Limit), lambda x: x.body).has(*_NOT_VALUES):
            raise InputError("a part of this statement stands where a value is expected")
        if (each.truth - each.formula).has(SharedPart):
            raise InputError("this depends on which atoms are shared, which no partition shows")
        if each.relation in ("!=", "∈", "∉", "⊂", "⊃"):
            raise InputError(f"a statement with {each.relation} cannot be checked")
    return links


def _by_cases(link: Link) -> list[Link]:
    """Return a link for each row of cases, where it holds and the earlier rows do not."""
    if not (found := link.formula.atoms(Cases)):
        return [link]
    cases, links, unmet = min(found, key=str), list[Link](), list[sympy.Basic]()
    if not all(row.conditions for row in cases.rows[:-1]):
        raise InputError("nothing says when each of these cases holds")
    for number, row in enumerate(cases.rows, 1):
        conditions = (*link.conditions, *unmet, *row.conditions)
        formula = link.formula.xreplace({cases: row.value})
        links += _by_cases(
            replace(link, formula=formula, conditions=conditions, about=f"case {number}")
        )
        unmet.append(~sympy.And(*row.conditions))
    return links


def _with_limits(link: Link, parameters: Collection[sympy.Expr]) -> Link:
    """Return the link with a limit in the parameters as a value, or in the size as growth."""
    truth = link.truth
    if isinstance(truth, Limit) and link.relation == "==":
        approaches = {each.left: each.right for each in truth.approaches}
        if not approaches or not any(x in parameters or x.is_Dummy for x in approaches):
            return replace(link, truth=truth.body, relation="→", approaches=approaches)
    if any(x in parameters for x in link.approaches):
        if link.relation not in GROWTH:
            return link
        if link.relation not in ("→", "~", "≈") or not set(link.approaches) <= set(parameters):
            raise InputError("a limit is in the parameters or in the size, and is stated with →")
        ends = [Relation("→", *each) for each in link.approaches.items()]
        if link.relation != "→":
            link = replace(link, truth=truth / link.formula, formula=sympy.S.One)
        relation = "≈" if link.relation == "≈" else "=="
        link = replace(link, truth=Limit(link.truth, ends), relation=relation, approaches={})
    if isinstance(link.truth, Limit) and link.formula == sympy.oo:
        return replace(
            link, truth=Limit(1 / link.truth.body, link.truth.approaches), formula=sympy.S.Zero
        )
    for limit in sympy.Tuple(link.truth, link.formula).atoms(Limit):
        is_of_the_size = any(
            x.left not in parameters and not x.left.is_Dummy for x in limit.approaches
        )
        if is_of_the_size or not limit.approaches:
            raise InputError("a limit in the size must be a whole side")
    return link


def _with_orders(link: Link) -> Link:
    """Return f = g + h O(x) as the link that f - g is O(h x), and any other link as it is."""
    if not (orders := link.formula.atoms(Order)):
        return link
    order, mark = next(iter(orders)), sympy.Dummy()
    marked = link.formula.xreplace({order: mark})
    if (
        len(orders) > 1
        or (scale := marked.diff(mark)).has(mark)
        or link.relation not in ("==", "~", "∈")
    ):
        raise InputError("an order such as O(1) is understood once, as a term of an equation")
    rest = marked.xreplace({mark: sympy.S.Zero})
    relation = {"Theta": "≍"}.get(order.letter, order.letter)
    return replace(link, truth=link.truth - rest, formula=scale * order.size, relation=relation)


def check_is_plain(link: Link) -> None:
    """Refuse a link that could be evaluated, but only as what its author did not mean."""
    sides = sympy.Tuple(link.truth, link.formula)
    is_of_counts = link.relation in GROWTH and not sides.has(*OF_SETS)
    if not is_of_counts and random.outside_moments(sides, random.Random):
        if link.data is None:
            raise InputError("something random stands outside every P and E, and no data are given")
        if not random.is_about_the_model(sides):
            raise InputError("this is about one sample, and says nothing of its law")
    if link.formula == sympy.oo and link.relation != "→":
        raise InputError("only a limit can be infinite")
    if link.formula.has(random.BaseMass) and not link.truth.has(*OF_SETS):
        raise InputError("the base measure stands in a statement that is about no set")
    for moment in sides.atoms(random.Moment):
        inner = sympy.Tuple(*moment.args).atoms(random.Moment)
        if any(each.data != moment.data and each.data for each in inner):
            raise InputError("a moment that is given the data is not understood inside another")
