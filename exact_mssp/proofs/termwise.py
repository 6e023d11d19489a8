"""Proves that two formulas with nested sums are equal, by showing that their summands are.

The sums may be in any order, with shifted or reversed indices, and may have terms that are 0.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.forms import At
from exact_mssp.proofs.normal_form import normal_form
from exact_mssp.proofs.sums import step_ratio
from exact_mssp.proofs.workings import Identity, Workings
from exact_mssp.terms.discrete import Indicator, Stirling

Values = Mapping[sympy.Symbol, Expr]

_MOST_MATCHINGS, _MOST_SUMMANDS, _MOST_REARRANGED = 12, 60, 4


class Summand(NamedTuple):
    """Stands for the sum of `body` over the `ranges`.

    Each range is an index and its two ends, and the outermost comes first.
    """

    ranges: tuple[tuple[sympy.Symbol, Expr, Expr], ...]
    body: Expr

    @property
    def indices(self) -> list[sympy.Symbol]:
        return [index for index, _, _ in self.ranges]

    @property
    def room(self) -> list[Expr]:
        """Return the values that must be at least 0 within the ranges."""
        return [x.expand() for index, a, b in self.ranges for x in (index - a, b - index)]

    def everywhere(self) -> Expr:
        """Return the body, times indicators that make it 0 outside the ranges."""
        ends = [(first <= index, index <= last) for index, first, last in self.ranges]
        return sympy.Mul(*map(Indicator, itertools.chain(*ends)), At.of(self.body, {}))


class Termwise:
    """Shows that two formulas with nested sums are equal, summand by summand.

    `values` gives the variables in terms of coordinates. Only where `condition` is 1 counts.
    """

    def __init__(self, workings: Workings, values: Values, condition: Expr) -> None:
        self._workings, self._values, self._condition = workings, values, condition

    def show_equal(self, formula: Expr, known: Expr) -> None:
        own, wanted = [], _summands(known)
        for summand in _summands(formula):
            if (twin := next((x for x in wanted if self._is_plainly(summand, x)), None)) is None:
                own.append(summand)
            else:
                wanted.remove(twin)
        if not self._workings.succeeds(lambda: self._show_equal(own, wanted)):
            closed = self._closed(own), self._closed(wanted)
            if closed == (own, wanted):
                raise NoProofError
            self._show_equal(*closed)

    def _is_plainly(self, summand: Summand, other: Summand) -> bool:
        """Return whether two sums have the same ranges, and the factors that differ are equal."""

        def show(forms: Sequence[Expr]) -> None:
            values = _solved(summand.indices, forms, other.indices)
            if {x.xreplace(values).expand() for x in summand.room} != {*other.room}:
                raise NoProofError
            left, right = (
                Counter(sympy.Mul.make_args(x)) for x in (summand.body.xreplace(values), other.body)
            )
            gap = sympy.Mul(*(left - right).elements()) - sympy.Mul(*(right - left).elements())
            role = "Two sums have the same ranges, and the same factors but for these"
            self._workings.show(self.identity(role, gap, _from_their_first(other)))

        ways = (
            _matchings(summand, [other])[:2] if 1 < len(other.ranges) == len(summand.ranges) else []
        )
        return any(self._workings.succeeds(functools.partial(show, forms)) for forms in ways)

    def identity(self, role: str, zero: Expr, indices: Values) -> Identity:
        values = {
            **self._values,
            **{x: value.xreplace(self._values) for x, value in indices.items()},
        }
        coordinates = sympy.ordered(sympy.Tuple(*values.values()).atoms(sympy.Dummy))
        inside = self._condition * At.of(zero, {})
        return Identity(role, At.of(inside, values), tuple(coordinates), values)

    def _show_equal(self, own: list[Summand], wanted: list[Summand]) -> None:
        for count in sorted({len(each.ranges) for each in (*own, *wanted)}):
            left, right = ([x for x in side if len(x.ranges) == count] for side in (own, wanted))
            ways = itertools.product(*(_matchings(each, right) for each in left))
            if not any(
                self._workings.succeeds(functools.partial(self._show_matched, left, way, right))
                for way in itertools.islice(ways, _MOST_MATCHINGS)
            ):
                raise NoProofError

    def _show_matched(
        self, left: list[Summand], forms: Sequence[Sequence[Expr]], right: list[Summand]
    ) -> None:
        """Show that the summands on the two sides are equal, in indices common to all.

        `forms` has, for each summand on the left, what the common indices are in its own.
        """
        common = [sympy.Dummy(index.name) for index in (right or left)[0].indices]
        pairs = [*zip(left, forms), *((each, each.indices) for each in right)]
        terms = [
            At.of(each.everywhere(), _solved(each.indices, own, common)) for each, own in pairs
        ]
        gap = sympy.Add(*terms[: len(left)]) - sympy.Add(*terms[len(left) :])
        role = "The summands are equal" if common else "The terms outside the sums are equal"
        self._workings.show(self.identity(role, gap, {x: sympy.Dummy() for x in common}))
        for each, own in pairs:
            self._workings.show(*(self._is_zero_below(each, form) for form in own))

    def _is_zero_below(self, summand: Summand, form: Expr) -> Identity:
        """Return the identity that no term lies below 0, where the common indices start."""
        zero = Indicator(form < 0) * summand.everywhere()
        return self.identity("", zero, _from_their_first(summand))

    def _closed(self, summands: list[Summand]) -> list[Summand]:
        pending, done = [part for each in summands for part in _by_indices(each)], []
        while pending:
            summand = pending.pop()
            shorter = (self._without(summand, index) for index in reversed(summand.indices))
            if (found := next(filter(None, shorter), None)) is None:
                done.append(summand)
            else:
                pending += found
        is_shorter = sum(len(x.ranges) for x in done) < sum(
            len(part.ranges) for each in summands for part in _by_indices(each)
        )
        return done[::-1] if is_shorter or not any(x.ranges for x in done) else summands

    def _without(self, summand: Summand, index: sympy.Symbol) -> list[Summand] | None:
        """Return the summand with its sum over this index closed, or None if it does not close.

        It closes by the binomial theorem, or by its like for Stirling numbers (see
        `written.STIRLING`).
        """
        _, first, last = summand.ranges[summand.indices.index(index)]
        others = tuple(each for each in summand.ranges if each[0] != index)
        factors = sympy.Mul.make_args(summand.body)
        weights = [x for x in factors if _count_of(x) == (last, index)]
        if len(weights) != 1 or first not in (0, 1) or sympy.Tuple(*others).has(index):
            return None
        weight = weights[0].args[0] if isinstance(weights[0], sympy.Abs) else weights[0]
        fixed, term = (summand.body / weights[0]).as_independent(index, as_Add=False)
        is_stirling = isinstance(weight, Stirling)
        start, step = (1, weight.args[2]) if is_stirling else (0, sympy.S.Zero)

        def at(place: Expr | int) -> Expr:
            return At.of(term, {index: place})

        counters = [*self._values, *summand.indices]
        ratio = step_ratio(term, index, self._workings.formal_region(counters), normal_form)
        if ratio is None:
            return None
        base = sympy.factor(self._workings.algebra.expression(ratio) - step * index)
        within = Summand(others, at(index + 1) - (base + step * index) * at(index))
        places = _from_their_first(within) | {index: sympy.Dummy() + start}
        role = "The sum closes, since its terms have this ratio"
        is_plain = weight == weights[0] or self._workings.region(()).sign_of(1 - step) == 1
        if base.has(index) or not is_plain:
            return None
        if not self._workings.shows(self.identity(role, within.everywhere(), places)):
            return None
        if is_stirling:
            total = Indicator(last >= 1) * at(1) * sympy.RisingFactorial(base + 1, last - 1)
            ends = [total, Indicator(sympy.Eq(last, 0)) * at(0)][: 2 - first]
        else:
            ends = [Indicator(last >= 0) * at(0) * ((1 + base) ** last - first)]
        return [Summand(others, fixed * end) for end in ends]


def _count_of(factor: Expr) -> tuple[Expr, ...] | None:
    """Return the two whole arguments of a Stirling number or a binomial coefficient."""
    inner = factor.args[0] if isinstance(factor, sympy.Abs) else factor
    return inner.args[:2] if isinstance(inner, (Stirling, sympy.binomial)) else None


def _from_their_first(summand: Summand) -> dict[sympy.Symbol, Expr]:
    values: dict[sympy.Symbol, Expr] = {}
    for index, first, _ in summand.ranges:
        is_linear = first.is_polynomial(*first.free_symbols) and not first.atoms(sympy.Function)
        # Such an end as max(1, k - n) is taken to be at least 0, and that is then shown.
        values[index] = (first.xreplace(values) if is_linear else _floor(first)) + sympy.Dummy()
    return values


def _floor(end: Expr) -> Expr:
    """Return a number that the end of a range is never below."""
    numbers = [x for x in end.args if x.is_Integer]
    if not isinstance(end, sympy.Max) or not numbers:
        raise NoProofError
    return numbers[0]


def _stays_open(total: sympy.Sum) -> bool:
    """Return whether a sum is one to compare term by term.

    A sum of a rational function closes, and a series may not be rearranged.
    """
    body, (index, _, last) = outermost(total)
    parts = body.atoms(sympy.Function, sympy.Sum, sympy.Product)
    exponents = [power.exp for power in body.atoms(sympy.Pow)]
    return last is not sympy.oo and any(x.has(index) for x in (*parts, *exponents))


def _summands(formula: Expr) -> list[Summand]:
    if not any(map(_stays_open, formula.atoms(sympy.Sum))):
        return [Summand((), formula)]
    if formula.is_Add:
        return [summand for term in formula.args for summand in _summands(term)]
    if formula.is_Mul:
        choices = [*itertools.islice(itertools.product(*map(_summands, formula.args)), 99)]
        if len(choices) > _MOST_SUMMANDS:
            raise NoProofError
        return [
            Summand(sum((x.ranges for x in parts), ()), sympy.Mul(*(x.body for x in parts)))
            for parts in choices
        ]
    if not isinstance(formula, sympy.Sum) or not _stays_open(formula):
        return [Summand((), formula)]
    *inner, (index, first, last) = formula.limits
    own = sympy.Dummy(index.name, integer=True)
    body = (sympy.Sum(formula.function, *inner) if inner else formula.function).xreplace(
        {index: own}
    )
    return [Summand(((own, first, last), *x.ranges), x.body) for x in _summands(body)]


def _by_indices(summand: Summand) -> list[Summand]:
    """Cut where a bracket has terms in different indices, so that each may close over the rest."""
    for bracket in sympy.Mul.make_args(summand.body):
        parts = sympy.sift(
            sympy.Add.make_args(bracket), lambda x: frozenset(x.free_symbols & {*summand.indices})
        )
        if len(parts) > 1 and not bracket.is_rational_function(*summand.indices):
            rest = summand.body / bracket
            cut = (Summand(summand.ranges, rest * sympy.Add(*x)) for x in parts.values())
            return [each for part in cut for each in _by_indices(part)]
    return [summand]


def _matchings(summand: Summand, others: list[Summand]) -> list[Sequence[Expr]]:
    """Return what the others' indices may be in terms of the summand's, the likeliest first."""
    found = [tuple(summand.indices)] if len(summand.ranges) > _MOST_REARRANGED else []
    found += [forms for other in others if not found for forms in _by_counts(summand, other)]
    found += itertools.islice(itertools.permutations(summand.indices), 6)
    return [*dict.fromkeys(found)]


def _counts_in(summand: Summand) -> list[Expr]:
    counts = sympy.ordered(summand.body.atoms(Stirling, sympy.binomial))
    return [x for x in counts if sympy.Tuple(*x.args[:2]).has(*summand.indices)]


def _by_counts(summand: Summand, other: Summand) -> Iterator[tuple[Expr, ...]]:
    """Yield the matchings that make the Stirling numbers and binomials of the two sums agree."""
    unknown, own = [sympy.Dummy() for _ in other.indices], _counts_in(summand)

    def equations(count: Expr) -> list[list[Expr]]:
        top, bottom = (x.xreplace(dict(zip(other.indices, unknown))) for x in count.args[:2])
        alike = [x.args for x in own if x.func == count.func and x.args[2:] == count.args[2:]]
        if isinstance(count, sympy.binomial):
            alike += [(x[0], x[0] - x[1]) for x in alike]
        options = [[top - x[0], bottom - x[1]] for x in alike]
        return [x for x in options if all(gap == 0 or gap.has(*unknown) for gap in x)] or [[]]

    choices = itertools.product(*map(equations, _counts_in(other)))
    for chosen in itertools.islice(choices, 4 * _MOST_MATCHINGS) if unknown else ():
        gaps = [*itertools.chain(*chosen)]
        if gaps and all(gap.is_polynomial() for gap in gaps):
            for forms in sympy.linsolve(gaps, unknown):
                if not forms.has(*unknown):
                    yield tuple(forms)


def _solved(indices: Sequence[Expr], forms: Sequence[Expr], common: Sequence[Expr]) -> Values:
    """Return the indices in terms of the common ones, which must be one to one on integers."""
    if not indices:
        return {}
    slopes = sympy.Matrix(forms).jacobian(indices)
    if not all(slope.is_Integer for slope in slopes) or abs(slopes.det()) != 1:
        raise NoProofError
    offsets = sympy.Matrix(forms).xreplace(dict.fromkeys(indices, sympy.S.Zero))
    if not all(x.is_Integer for offset in offsets for x in offset.as_coefficients_dict().values()):
        raise NoProofError
    return dict(zip(indices, slopes.inv() * (sympy.Matrix(common) - offsets)))
