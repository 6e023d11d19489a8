"""Writes a term in the named quantities, whose closed forms and faster routes then serve it.

A term matches a quantity only if it has the structure of that quantity's own statement.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import sympy
from sympy import Expr

from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import QUANTITIES, Quantity
from exact_mssp.solving.loading import load_folder
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Indicator, Stirling
from exact_mssp.terms.random import Expectation, Named, Random, SpeciesCount, mean

_SINGLE_ARGUMENTS = ("count", "frequency", "species")


class _NoMatchError(Exception):
    pass


def in_quantities(
    term: Expr,
    model: Process,
    species: Expr,
    is_for_a_proof: bool = True,
    is_for_digits: bool = False,
) -> Expr | None:
    """Return the term written in the named quantities, or None if a part matches nothing.

    `species` is the number of species in the data. For values, but not for a proof, the mean
    multiplicities of a Gibbs-type measure are used too. For digits they are those of a further
    sample after one observation, which has a faster route.
    """
    try:
        return _Matcher(model, species, is_for_a_proof, is_for_digits).rewritten(term)
    except _NoMatchError:
        return None


class _Matcher:
    def __init__(
        self, model: Process, species: Expr, is_for_a_proof: bool, is_for_digits: bool
    ) -> None:
        self._model, self._species = model, species
        self._is_for_a_proof, self._is_for_digits = is_for_a_proof, is_for_digits

    def rewritten(self, term: Expr) -> Expr:
        if isinstance(term, Expectation):
            return self._mean(term.body, term.condition, term.data, self._species)
        if isinstance(term, (random.Moment, random.SampleChance, random.GibbsWeight)):
            return self._named(term, self._species)
        if isinstance(term, (random.EqualMeasures, random.EntryChance)):
            raise _NoMatchError
        if not random.is_about_the_model(term):
            return term
        return term.func(*map(self.rewritten, term.args))

    def _mean(self, body: Expr, condition: Expr, data: sympy.Tuple, species: Expr) -> Expr:
        if random.is_about_the_model(body):
            body = self.rewritten(body)
        if data:
            body = body.xreplace({SpeciesCount(data): species})
        if not body.has(Random):
            return body
        again = functools.partial(self._mean, condition=condition, data=data, species=species)
        scale, rest = body.as_independent(Random, as_Add=False)
        if scale != 1:
            return scale * again(rest)
        if body.is_Add:
            return sympy.Add(*map(again, body.args))
        if isinstance(body, sympy.Sum) and not sympy.Tuple(*body.limits).has(Random):
            return sympy.Sum(again(body.function), *body.limits)
        if isinstance(body, Indicator) and isinstance(body.args[0], sympy.Ne):
            return 1 - again(random.equal(*body.args[0].args))
        if isinstance(body, random.Multiplicity) and not data and not self._is_for_a_proof:
            return self._multiplicity(body, condition)
        if condition != 1:
            return self._conditional(body, condition, data)
        for draw in () if data else body.atoms(random.TimesSeen):
            if body == random.is_new(1, draw.index) and is_never_negative(draw.index - 1):
                return self._growth_of_the_count(draw.index)
        try:
            return self._named(mean(body, 1, data), species)
        except _NoMatchError:
            return self._next_draw(body, data, species) if data else self._over_the_law(body)

    def _growth_of_the_count(self, size: Expr) -> Expr:
        """Return the chance that an observation is new, as the rise in the mean of K."""
        if size == 1:
            return sympy.S.One
        after, before = (mean(SpeciesCount([n])) for n in (size, size - 1))
        return self._named(after, self._species) - self._named(before, self._species)

    def _conditional(self, body: Expr, condition: Expr, data: sympy.Tuple) -> Expr:
        """Rewrite a mean that is given K_n as one that is given the first n observations.

        For a Gibbs-type measure, K_n says all that the first n say of later species.
        """
        sizes, count = _species_given(condition)
        atoms = body.atoms(Random)
        is_of_later_species = all(
            isinstance(x, (SpeciesCount, random.TimesSeen)) and _is_past(x.observations, sizes)
            for x in atoms
        )
        events = {x.args[0] for x in body.atoms(Indicator) if x.has(random.TimesSeen)}
        is_of_later_species &= all(
            isinstance(x, (sympy.Eq, sympy.Ne)) and x.rhs == 0 for x in events
        )
        if data or not is_of_later_species or not isinstance(self._model, GibbsType):
            raise _NoMatchError
        return self._mean(body, sympy.S.One, sizes, count)

    def _multiplicity(self, atom: random.Multiplicity, condition: Expr) -> Expr:
        """Return the mean number of species seen l times, under a Gibbs-type measure.

        Given k species, that is binom(n, l) (1 - s)_(l-1) S(n - l, k - 1) / S(n, k).
        """
        if not isinstance(self._model, GibbsType):
            raise _NoMatchError
        size, times, discount = sympy.Add(*atom.sizes), atom.times, self._model.discount

        def blocks_with_one_so_large(count: Expr) -> Expr:
            ways = sympy.binomial(size, times, evaluate=False)
            weight = sympy.RisingFactorial(1 - discount, times - 1, evaluate=False)
            rest = Stirling(size - times, count - 1, discount, evaluate=False)
            return Indicator(times >= 1) * ways * weight * rest

        if condition == 1 and self._is_for_digits:
            given = [("more", [size - 1]), ("group", 1), ("frequency", times)]
            return Named("frequency_mean", given, (1, 1))
        if condition == 1:
            count = sympy.Dummy("k", integer=True)
            weight = self._named(random.GibbsWeight(size, count), self._species)
            return sympy.Sum(weight * blocks_with_one_so_large(count), (count, 1, size))
        sizes, count = _species_given(condition)
        if sizes != atom.sizes:
            raise _NoMatchError
        return blocks_with_one_so_large(count) / Stirling(size, count, discount, evaluate=False)

    def _next_draw(self, body: Expr, data: sympy.Tuple, species: Expr) -> Expr:
        """Return the mean of a function of whether the next observation is new."""
        if len(data) > 1:
            raise _NoMatchError
        following, is_new = data[0] + 1, random.is_new(1, data[0] + 1)
        is_old = Indicator(sympy.Ne(*is_new.args[0].args))
        if_old, if_new = (
            body.xreplace({SpeciesCount([following]): species + new, is_new: new, is_old: 1 - new})
            for new in (sympy.S.Zero, sympy.S.One)
        )
        if sympy.Tuple(if_old, if_new).has(Random):
            raise _NoMatchError
        chance = self._named(mean(is_new, 1, data), species)
        return if_new * chance + if_old * (1 - chance)

    def _over_the_law(self, body: Expr) -> Expr:
        """Return the mean of a function of one count, by its two moments or else by its law."""
        atom, *others = body.atoms(Random)
        if others or not isinstance(atom, random.Count):
            raise _NoMatchError
        count = sympy.Dummy("k", integer=True)
        function = body.xreplace({atom: count})
        if function.is_polynomial(count) and sympy.degree(function, count) <= 2:
            first = self._named(mean(atom), self._species)
            variance = self._named(random.Covariance(atom, atom, 1, ()), self._species)
            slope = function.diff(count)
            return function.xreplace({count: first}) + slope.diff(count) * variance / 2
        chance = self._named(mean(random.equal(atom, count)), self._species)
        return sympy.Sum(function * chance, (count, *atom.support))

    def _named(self, term: Expr, species: Expr) -> Expr:
        groups = max((len(x.observations) for x in term.atoms(Random)), default=1)
        data = getattr(term, "data", ())
        for quantity, arguments, pattern, rest in _patterns(
            max(groups, len(data)), len(QUANTITIES)
        ):
            if (bound := _unified(pattern, term, {})) is None:
                continue
            if any(not _is_possible(key, value, bound) for key, value in arguments.items()):
                continue
            given = [(key, _with_values(x, bound)) for key, x in arguments.items() if key != "seen"]
            seen = (sympy.Add(*data), species) if data else ()
            return Named(quantity.name, given, seen) - rest.xreplace({_SPECIES_SEEN: species})
        raise _NoMatchError


def _species_given(condition: Expr) -> tuple[sympy.Tuple, Expr]:
    event = condition.args[0] if isinstance(condition, Indicator) else None
    if not isinstance(event, sympy.Eq) or not isinstance(event.lhs, SpeciesCount):
        raise _NoMatchError
    if event.rhs.has(Random) or len(event.lhs.sizes) > 1:
        raise _NoMatchError
    return event.lhs.sizes, event.rhs


def _is_past(sizes: Sequence[Expr], earlier: Sequence[Expr]) -> bool:
    return len(sizes) == 1 and is_never_negative(sizes[0] - earlier[0])


def is_never_negative(size: Expr) -> bool:
    """Return whether a sum of sizes and numbers has no negative coefficient."""
    return all(x >= 0 for x in sympy.expand(size).as_coefficients_dict().values())


def _is_possible(key: str, value: object, bound: dict[Expr, Expr]) -> bool:
    """Return whether a matched argument can be: no further sample is negative, none is random."""
    values = _with_values(value, bound)
    if key == "more":
        return all(map(is_never_negative, values))
    return not (isinstance(values, Expr) and values.has(Random))


def _with_values(argument: Any, bound: dict[Expr, Expr]) -> Any:
    if isinstance(argument, (tuple, list)):
        return [_with_values(each, bound) for each in argument]
    return argument.xreplace(bound) if isinstance(argument, Expr) else argument


class _Blank(sympy.Dummy):
    """Marks a place in a pattern."""


_SPECIES_SEEN = sympy.Dummy("k")


@functools.cache
def _patterns(groups: int, _known: int) -> list[tuple[Quantity, dict[str, Any], Expr, Expr]]:
    """Return each quantity with blanks for arguments, its term, and what it adds to that term."""
    load_folder("quantities")
    found = []
    for quantity in sorted(QUANTITIES.values(), key=lambda each: "more" in each.arguments):
        for arguments in _blank_arguments(quantity, groups):
            term, rest = quantity.statement(**arguments), sympy.S.Zero
            if isinstance(term, Expectation) and term.data:
                body = term.body.xreplace({SpeciesCount(term.data): _SPECIES_SEEN})
                rest, body = body.as_independent(Random, as_Add=True)
                term = mean(body, 1, term.data)
            found.append((quantity, arguments, term, rest))
    return found


def _blank_arguments(quantity: Quantity, groups: int) -> Iterator[dict[str, Any]]:
    """Yield each way to give the quantity blanks for its arguments.

    Quantities about given groups or sets have small definitions, and need no match.
    """
    takes = quantity.arguments
    if not {"sizes", "counts"} & set(takes) or (quantity.usual.get("one_group") and groups > 1):
        return
    arguments: dict[str, Any] = {key: _Blank(key) for key in _SINGLE_ARGUMENTS if key in takes}
    for key in {"sizes", "counts", "more"} & set(takes):
        arguments["seen" if key == "counts" else key] = tuple(_Blank(key) for _ in range(groups))
    for group in range(1, groups + 1) if "group" in takes else [None]:
        own = arguments if group is None else arguments | {"group": group}
        yield own
        if "species" in takes:
            yield own | {"species": "new"}


def _unified(
    pattern: sympy.Basic, term: sympy.Basic, bound: dict[Expr, Expr]
) -> dict[Expr, Expr] | None:
    """Return the values of the blanks that make the pattern the term, or None."""
    pattern = pattern.xreplace(bound)
    blanks = pattern.atoms(_Blank)
    if not blanks:
        return bound if pattern == term else None
    if len(blanks) == 1 and isinstance(term, Expr) and isinstance(pattern, Expr):
        (blank,) = blanks
        if not (offset := pattern - blank).has(blank):
            return bound | {blank: term - offset}
    if type(pattern) is not type(term) or len(pattern.args) != len(term.args):
        return None
    # The data come last in a term, and fix the sizes that the rest builds on.
    for own, other in reversed([*zip(pattern.args, term.args)]):
        if (more := _unified(own, other, bound)) is None:
            return None
        bound = more
    return bound
