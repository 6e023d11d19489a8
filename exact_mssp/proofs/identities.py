"""Decides whether a formula is 0 for all values 0, 1, 2, ... of some coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy

from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.proofs.algebra import NoProofError, Telescoping
from exact_mssp.proofs.forms import NO_KERNELS, At, Form, Kernels, kernel_product
from exact_mssp.proofs.normal_form import normal_form
from exact_mssp.proofs.regions import Change, Range, Region, UndeterminedError
from exact_mssp.proofs.sums import index_at_depth, step_ratio
from exact_mssp.proofs.telescoping import certificate

_MOST_PIECES = 600
_MOST_INDUCTIONS = 3
_HIGHEST_ORDER = 2
_SHIFTS = (0, 1, -1, 2, -2)
_INDEX = index_at_depth(0)


class SumTerm(NamedTuple):
    """Stands for `outside` times the sum of `body` from `first` to `last`."""

    outside: sympy.Expr
    body: sympy.Expr
    first: sympy.Expr
    last: sympy.Expr

    def over(self, first: sympy.Expr, last: sympy.Expr) -> sympy.Expr:
        return self.outside * sympy.Sum(self.body, (_INDEX, first, last))


@dataclass
class Prover:
    """Shows that a formula is 0 on a region, by normal forms, cutting and induction."""

    region: Region
    # Whether a sum was shown to obey a recurrence, which a reason should say.
    has_telescoped: bool = field(default=False, init=False)
    pieces: int = field(default=0, init=False)
    # Those of the first piece that has any, at each depth of induction, with the way to that piece.
    telescopings: list[tuple[Change, Telescoping]] = field(default_factory=list, init=False)

    def shows_zero(self, expression: sympy.Expr) -> bool:
        """Return whether the expression is proved to be 0 throughout the region.

        False means only that no proof was found.
        """
        self.pieces = 0
        try:
            self._show(expression, 0, {symbol: symbol for symbol in self.region.coordinates})
        except (NoProofError, ZeroDivisionError):
            return False
        return True

    def _show(self, expression: sympy.Expr, inductions: int, way: Change) -> None:
        found, is_first = self.region.algebra.telescopings, True
        pending: list[Change] = [{symbol: symbol for symbol in self.region.coordinates}]
        while pending:
            self.pieces += 1
            found.clear()
            if self.pieces > _MOST_PIECES:
                raise NoProofError
            piece = pending.pop()
            try:
                left = self._left_to_show(At.of(expression, piece))
            except UndeterminedError as error:
                for change in reversed(error.pieces()):
                    pending.append({s: value.xreplace(change) for s, value in piece.items()})
                continue
            if left and inductions == _MOST_INDUCTIONS:
                raise NoProofError
            whole_way = {symbol: value.xreplace(piece) for symbol, value in way.items()}
            if found and is_first:
                self.telescopings += [(whole_way, each) for each in found]
                is_first = False
            for each in left:
                self._show(each, inductions + 1, whole_way)

    def _left_to_show(self, expression: sympy.Expr) -> list[sympy.Expr]:
        """Return nothing if the normal form is 0, and else the bases and step of an induction."""
        form = normal_form(expression, self.region)
        if sum(self._term(*term) is not None for term in form.terms.items()) > 1:
            self.has_telescoped = True
            form = normal_form(self._with_sums_merged(form), self.region)
        if not form.terms:
            return []
        symbol, weights = self._recurrence(form)
        algebra, rest = self.region.algebra, form.expression(self.region.algebra)
        for weight in weights:
            self.region.require_nonzero(algebra.denominator(weight))
        step = sympy.Add(
            *(
                algebra.expression(w) * At.of(rest, {symbol: symbol + i})
                for i, w in enumerate(weights)
            )
        )
        return [*(At.of(rest, {symbol: i}) for i in range(len(weights) - 1)), step]

    def _term(self, kernels: Kernels, coefficient: Exact) -> SumTerm | None:
        """Return a term of a form as a `SumTerm`, or None unless it has one sum as a factor."""
        sums = [power for power in kernels if isinstance(power[0], sympy.Sum)]
        if len(sums) != 1 or sums[0][1] != 1:
            return None
        total = sums[0][0]
        *inner, (_, first, last) = total.limits
        outside = self.region.algebra.expression(coefficient) * kernel_product(kernels - {*sums})
        body = sympy.Sum(total.function, *inner) if inner else total.function
        return SumTerm(outside, body, first, last)

    def _with_sums_merged(self, form: Form) -> sympy.Expr:
        """Return the form with sums of like terms merged over their common range.

        The few terms outside that range are kept apart.
        """
        parts, groups = [], list[tuple[set[Kernels], list[SumTerm]]]()
        for kernels, coefficient in form.terms.items():
            if (term := self._term(kernels, coefficient)) is None:
                parts.append(Form({kernels: coefficient}).expression(self.region.algebra))
                continue
            matches = (
                (members, moved)
                for shapes, members in groups
                for moved in _reindexed(term, members[0])
                if shapes & self._shapes(moved)
            )
            if match := next(matches, None):
                match[0].append(match[1])
            else:
                groups.append((self._shapes(term), [term]))
        for _, members in groups:
            parts += self._merged(members)
        return sympy.Add(*parts, evaluate=False)

    def _shapes(self, term: SumTerm) -> set[Kernels]:
        if term.body.has(sympy.Sum):  # Inner sums compare only once they are in one range.
            return {NO_KERNELS}
        inside = self.region.formal().within(Range(_INDEX, self.region.algebra.zero, None))
        try:
            return set(normal_form(term.outside * term.body, inside).terms)
        except NoProofError:
            return set()

    def _merged(self, members: list[SumTerm]) -> list[sympy.Expr]:
        first = max((term.first for term in members), key=lambda end: end - members[0].first)
        parts = [term.over(term.first, first - 1) for term in members]
        last = members[0].last
        if last is not sympy.oo:
            last = min((term.last for term in members), key=lambda end: end - members[0].last)
            if not self.region.is_nonnegative(self.region.algebra.number(last - first + 1)):
                raise NoProofError
            parts += [term.over(last + 1, term.last) for term in members]
        body = sympy.Add(*(term.outside * term.body for term in members), evaluate=False)
        return [*parts, sympy.Sum(body, (_INDEX, first, last))]

    def _recurrence(self, form: Form) -> tuple[sympy.Symbol, list[Exact]]:
        """Return a coordinate, and the weights of a recurrence in it that removes a term."""
        terms = [term for pair in form.terms.items() if (term := self._term(*pair))]
        if terms:
            self.has_telescoped = True
            return self._recurrence_of_sum(max(terms, key=lambda t: len(t.body.atoms(sympy.Sum))))
        # Kernels may yet be related, as Gamma(2x) is to Gamma(x) Gamma(x + 1/2).
        for kernels, coefficient in form.terms.items() if len(form.terms) > 1 else ():
            term = Form({kernels: coefficient}).expression(self.region.algebra)
            for symbol in self.region.coordinates:
                if not any(abs(g.args[0].diff(symbol)) == 2 for g in term.atoms(sympy.gamma)):
                    continue
                if (ratio := step_ratio(term, symbol, self.region, normal_form)) is not None:
                    return symbol, [-ratio, self.region.algebra.one]
        raise NoProofError

    def _recurrence_of_sum(self, term: SumTerm) -> tuple[sympy.Symbol, list[Exact]]:
        algebra, formal = self.region.algebra, self.region.formal(_INDEX)
        in_limits = term.first.free_symbols | term.last.free_symbols
        symbols = [s for s in self.region.coordinates if s in in_limits | term.body.free_symbols]
        symbols.sort(key=lambda symbol: symbol not in in_limits)
        for symbol in symbols:
            ratio = step_ratio(term.outside, symbol, formal, normal_form)
            if ratio is not None and symbol not in term.body.free_symbols:
                return symbol, [-ratio, algebra.one]
        whole = term.outside * term.body
        along = step_ratio(term.body, _INDEX, formal, normal_form)
        for order in range(1, _HIGHEST_ORDER + 1):
            for symbol in symbols:
                across = step_ratio(whole, symbol, formal, normal_form)
                if along is None or across is None:
                    continue
                multipliers = [algebra.one]
                for step in range(order):
                    multipliers.append(multipliers[-1] * algebra.shifted(across, symbol, step))
                if found := certificate(along, multipliers, _INDEX, algebra):
                    factor, *weights = map(algebra.expression, (found.factor, *found.weights))
                    algebra.telescopings.append(Telescoping(whole, _INDEX, factor, weights, symbol))
                    return symbol, found.weights
        raise NoProofError


def _reindexed(term: SumTerm, like: SumTerm) -> Iterator[SumTerm]:
    """Yield the sum, shifted or reversed so that its ends are a few steps from those of `like`."""
    if (term.last is sympy.oo) != (like.last is sympy.oo):
        return
    is_series = term.last is sympy.oo
    if (
        not is_series
        and not sympy.expand(term.last - term.first - like.last + like.first).is_Integer
    ):
        return
    offset = sympy.expand(term.first - like.first).as_coeff_Add()[1]
    for shift in (offset + step for step in _SHIFTS):
        body = At.of(term.body, {_INDEX: _INDEX + shift})
        last = sympy.oo if is_series else term.last - shift
        yield SumTerm(term.outside, body, term.first - shift, last)
    for total in () if is_series else (term.last + like.first + step for step in _SHIFTS):
        body = At.of(term.body, {_INDEX: total - _INDEX})
        yield SumTerm(term.outside, body, total - term.last, total - term.first)
