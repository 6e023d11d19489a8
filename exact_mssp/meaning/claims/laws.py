"""A law on the right of ~ is checked by its first moments, so it can hold but is not proved."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.rules import is_a_measure
from exact_mssp.statements.links import Link, variable
from exact_mssp.terms.random import (
    BaseMass,
    Covariance,
    InSet,
    Mass,
    Random,
    Weight,
    mean,
    outside_moments,
    outside_moments_replaced,
)
from exact_mssp.terms.written import Listed, NamedLaw, Run, Term, part

_HIGHEST_ORDER = 3
_CAVEAT = f"only the moments up to order {_HIGHEST_ORDER} were checked"


class Subject(Term):
    """Stands for what a law is said of: something random, given an event and the data."""

    thing, condition, data = part(0), part(1), part(2)


class WholeMeasure(Term):
    """Stands for a group's whole random measure."""

    group = part(0)


class WeightsOfTheSpecies(Term):
    """Stands for the weights of the species seen, and then that of the rest."""


def as_moments(link: Link) -> list[Link]:
    subject, law = link.truth, link.formula
    thing, arguments = subject.thing, list(law.arguments)
    if law.name == "Normal":
        return _of_a_normal_limit(link, thing, arguments)
    if isinstance(thing, WholeMeasure) and law.name == "DP":
        moments = _of_a_dirichlet_process(thing, arguments)
    elif isinstance(thing, WeightsOfTheSpecies) and law.name == "Dirichlet":
        moments = _of_the_weights(arguments, link.species)
    elif isinstance(thing, Listed) and law.name == "Dirichlet":
        moments = _dirichlet(thing.items, arguments)
    elif isinstance(thing, (WholeMeasure, WeightsOfTheSpecies, Listed)):
        raise InputError(f"a {law.name} law is not understood for this")
    else:
        moments = _of_one_value(thing, law)
    return [
        replace(
            link,
            truth=mean(body, subject.condition, subject.data),
            formula=formula,
            relation="==",
            about=f"a moment of order {order}",
            caveat=_CAVEAT,
        )
        for order, body, formula in moments
    ]


def _of_a_normal_limit(link: Link, thing: Expr, arguments: list[Expr]) -> list[Link]:
    """Return links for the mean and the variance of a normal limit, and for a small spread.

    A count is never negative, so its limit is normal only if its spread is small beside it.
    """
    count, *others = outside_moments(thing, Random)
    mark, average = sympy.Dummy(), mean(count)
    marked = outside_moments_replaced(thing, count, mark)
    if others or len(arguments) != 2 or link.data or (slope := marked.diff(mark)).has(mark):
        raise InputError("a normal limit is understood for one count, shifted and scaled")
    variance = Covariance(count, count, 1, ())
    limits = {
        "the mean": (marked.xreplace({mark: average}), arguments[0]),
        "the variance": (slope**2 * variance, arguments[1]),
        "the spread of the count beside its mean": (variance / average**2, sympy.S.Zero),
    }
    caveat = "only the first two moments were checked"
    return [
        replace(link, truth=truth, formula=formula, about=about, caveat=caveat)
        for about, (truth, formula) in limits.items()
    ]


def _rising(start: Expr, count: int) -> Expr:
    return sympy.Mul(*(start + i for i in range(count)))


def _of_one_value(thing: Expr, law: NamedLaw) -> Iterator[tuple[int, Expr, Expr]]:
    shape = (law.name, len(law.arguments))
    if shape == ("Beta", 2):
        yield from _dirichlet([thing], law.arguments)
    elif shape in (("Bernoulli", 1), ("Binomial", 2)):
        *count, chance = law.arguments
        for order in range(1, _HIGHEST_ORDER + 1):
            falling = _rising(sympy.Mul(*count) - order + 1, order)
            yield order, _rising(thing - order + 1, order), falling * chance**order
    else:
        raise InputError(
            f"{law.name} with {shape[1]} argument(s) is not understood here; "
            "the laws are Beta, Dirichlet, DP, Bernoulli and Binomial"
        )


def _dirichlet(things: Sequence[Expr], shapes: Sequence[Expr]) -> Iterator[tuple[int, Expr, Expr]]:
    """Yield the order, the product and the value of each low moment of a Dirichlet law.

    The last shape may be that of the rest.
    """
    if len(shapes) - len(things) not in (0, 1) or sympy.Tuple(*things, *shapes).has(Run):
        raise InputError("the law does not have a parameter for each of these")
    for order in range(1, _HIGHEST_ORDER + 1):
        for chosen in itertools.combinations_with_replacement(range(len(things)), order):
            above = sympy.Mul(*(_rising(shapes[i], chosen.count(i)) for i in set(chosen)))
            body = sympy.Mul(*(things[i] for i in chosen))
            yield order, body, above / _rising(sympy.Add(*shapes), order)


def _of_a_dirichlet_process(
    measure: WholeMeasure, arguments: list[Expr]
) -> Iterator[tuple[int, Expr, Expr]]:
    """Yield the low moments of a Dirichlet process's mass of any set, which has a Beta law.

    The cells are that set, and the rest.
    """
    parameter = sympy.Mul(*arguments)
    if len(arguments) > 2 or not is_a_measure(parameter):
        raise InputError("DP takes a concentration and a base measure, or their product")
    rest = parameter.replace(
        lambda x: isinstance(x, (InSet, BaseMass)), lambda x: x.func(*x.args[:-1], [2])
    )
    yield from _dirichlet([Mass(measure.group, [1])], [parameter, rest])
    if len(arguments) == 2:  # The base must total 1, or the product would hide a slip.
        concentration = next(each for each in arguments if not is_a_measure(each))
        yield 0, concentration * Mass(measure.group, [1, 2]), parameter + rest


def _of_the_weights(shapes: list[Expr], species: sympy.Symbol) -> Iterator[tuple[int, Expr, Expr]]:
    runs = [each for each in shapes if isinstance(each, Run)]
    if len(shapes) != 2 or len(runs) != 1 or (runs[0].first, runs[0].last) != (1, species):
        raise InputError("the law needs a parameter for each species seen, and one for the rest")
    run, rest, one = runs[0], shapes[shapes[0] is runs[0]], variable("h")
    own, seen = run.item.xreplace({run.index: one}), sympy.Sum(run.item, (run.index, 1, species))
    unseen = 1 - sympy.Sum(Weight(1, run.index), (run.index, 1, species))
    yield from _dirichlet([Weight(1, one), unseen], [own, rest, seen - own])
