"""A formula in n at given sizes: its sums, products and factorials written out.

This shares no rule with the prover, so each checks the other. A range that runs backwards is empty,
1 / Gamma is 0 at a pole, and a product with an indicator that is 0 is 0. In a sum over arrays, so
is a term with any factor that is 0, which lets a range include empty tables.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sympy
from flint import fmpq

from exact_mssp.arithmetic.field import memoized
from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.arithmetic.symbolic import Exact, Symbolic
from exact_mssp.errors import InputError, PrecisionError
from exact_mssp.formulas.recurrences import counted_symbols
from exact_mssp.printing.expressions import to_text
from exact_mssp.running.budget import require
from exact_mssp.statements.series import infinite_product, infinite_sum
from exact_mssp.terms.discrete import ALL, ArraySum, Entry, Indicator, Stirling
from exact_mssp.terms.written import Term

ArrayPlace = tuple[int, ...]
Terms = Callable[[Term, "Bindings"], Exact]
STEPS_PER_PART = 10


class UndefinedError(Exception):
    """Says that the formula has no value at these sizes, whatever the parameters."""


@dataclass(frozen=True)
class Array:
    """Holds an array that a formula may index, such as the counts.

    `views` has its entries by their place, for each number of indices that it may have.
    """

    views: Mapping[int, Mapping[ArrayPlace, Exact]]

    def length(self, indices: int, position: int) -> int:
        return max((place[position] for place in self.views.get(indices, ())), default=0)


class Writer:
    """Writes formulas out in one field. `parts` counts its work."""

    def __init__(self) -> None:
        self.field, self.parts = Symbolic(), 0

    def value(
        self,
        formula: sympy.Expr,
        values: Mapping[sympy.Expr, Exact],
        arrays: Mapping[str, Array],
        terms: Terms | None = None,
    ) -> Exact:
        """Return the formula written out, with these values for its names and its arrays.

        `terms` gives the values of probabilities, and of other terms about the model.
        """
        try:
            return Bindings(self, values, arrays, terms).value(formula)
        except ZeroDivisionError:
            raise UndefinedError from None

    def whole(self, number: Exact) -> int | None:
        if not isinstance(number, fmpq):
            element = number.factored()
            if element.powers:
                return None
            number = fmpq(0) if element == 0 else element.polynomial.leading_coefficient()
        return int(number.p) if number.q == 1 else None

    def rising(self, start: Exact, count: Exact) -> Exact:
        if (length := self.whole(count)) is None:
            return self.gamma(start + count) * self.gamma(start, -1)
        if length < 0:
            return 1 / self.rising(start + length, -count)
        self.parts += length
        return self.field.progression_product(start, length, fmpq(1))

    def binomial(self, total: Exact, chosen: Exact) -> Exact:
        if (count := self.whole(chosen)) is None:
            below = self.gamma(chosen + 1, -1) * self.gamma(total - chosen + 1, -1)
            return self.gamma(total + 1) * below
        return (
            fmpq(0)
            if count < 0
            else self.rising(total - count + 1, chosen) / self.gamma(chosen + 1)
        )

    def gamma(self, argument: Exact, exponent: int = 1) -> Exact:
        if (whole := self.whole(argument)) is not None and whole <= 0:
            if exponent > 0:
                raise UndefinedError
            return fmpq(0)
        start, steps = self._from_start(argument)
        first = self.field.number(sympy.gamma(start))
        return (first * self.rising(argument - steps, fmpq(steps))) ** exponent

    def polygamma(self, order: Exact, argument: Exact) -> Exact:
        if (times := self.whole(order)) is None or times < 0:
            raise PrecisionError("the order of a polygamma function must be a whole number")
        start, steps = self._from_start(argument)
        passed = argument - max(steps, 0)
        terms = self.field.harmonic(passed, abs(steps), times + 1) * (1 if steps > 0 else -1)
        first = sympy.polygamma(times, start, evaluate=False)
        return self.field.number(first) + terms * (-1) ** times * math.factorial(times)

    def harmonic(self, count: Exact, power: Exact = fmpq(1)) -> Exact:  # noqa: B008
        if (order := self.whole(power - 1)) is None or order < 0:
            raise PrecisionError("the order of a harmonic number must be a whole number")
        gap = self.polygamma(power - 1, count + 1) - self.polygamma(power - 1, fmpq(1))
        return gap * fmpq((-1) ** order, math.factorial(order))

    def _from_start(self, argument: Exact) -> tuple[sympy.Expr, int]:
        """Return an argument as a start and whole steps from it.

        Arguments that are a whole number apart have one start.
        """
        self.parts += 1 if isinstance(argument, fmpq) else 20
        constant, rest = _expanded(self.field.to_sympy(argument)).as_coeff_Add()
        steps = int(sympy.ceiling(constant)) - 1
        return rest + constant - steps, steps

    def stirling(self, size: Exact, blocks: Exact, discount: Exact) -> Exact:
        n, k = self.whole(size), self.whole(blocks)
        if n is None or k is None:
            raise PrecisionError("a Stirling number needs whole numbers")
        if not 0 <= k <= n:
            return fmpq(0)
        self.field.require(n * n / 2, n, f"the Stirling numbers of {n}")
        key = discount if isinstance(discount, fmpq) else self.field.to_sympy(discount)
        rows = self._triangle(key)
        for m in range(len(rows) - 1, n):
            kept = [(m - j * discount) * each for j, each in enumerate(rows[m])]
            rows.append([x + y for x, y in zip([*kept, fmpq(0)], [fmpq(0), *rows[m]])])
        return rows[n][k]

    @memoized
    def general(self, index: sympy.Symbol) -> sympy.Dummy:
        """Return one symbol for a series' index in all cases, as each new one slows the field."""
        return sympy.Dummy(index.name)

    @memoized
    def _triangle(self, discount: fmpq | sympy.Expr) -> list[list[Exact]]:
        return [[fmpq(1)]]


_expanded = functools.lru_cache(maxsize=1000)(sympy.expand)


class Bindings:
    """Holds the values that names have at one place in a formula, and evaluates parts there."""

    def __init__(
        self,
        writer: Writer,
        values: Mapping[sympy.Expr, Exact],
        arrays: Mapping[str, Array],
        terms: Terms | None,
    ) -> None:
        self._writer, self._field = writer, writer.field
        self._values, self._arrays, self._terms = values, arrays, terms

    def with_terms(self, terms: Terms) -> Bindings:
        return Bindings(self._writer, self._values, self._arrays, terms)

    def with_value(self, name: sympy.Symbol, value: int) -> Bindings:
        return self._with({name: fmpq(value)})

    def _with(self, values: Mapping[sympy.Expr, Exact], **arrays: Array) -> Bindings:
        more_values, more_arrays = {**self._values, **values}, {**self._arrays, **arrays}
        return Bindings(self._writer, more_values, more_arrays, self._terms)

    def value(self, part: sympy.Expr) -> Exact:
        writer, field = self._writer, self._field
        writer.parts += 1
        if part.is_Atom:
            if part is sympy.nan or part is sympy.zoo:
                raise UndefinedError
            if part is sympy.EulerGamma:
                return -writer.polygamma(fmpq(0), fmpq(1))
            known = self._values.get(part)
            return field.number(part) if known is None else known
        if part.is_Add:
            return field.sum(map(self.value, part.args))
        if part.is_Mul:
            if any(isinstance(f, Indicator) and self.value(f) == 0 for f in part.args):
                return field.zero
            return field.product(map(self.value, part.args))
        if part.is_Pow:
            return self._power(*part.args)
        if isinstance(part, Entry):
            return self._entry(part)
        if isinstance(part, Term) and self._terms is not None:
            return self._terms(part, self)
        if isinstance(part, Indicator):
            return self._indicator(part.args[0])
        if isinstance(part, (sympy.Sum, sympy.Product)):
            return self._over_range(part.func, part.function, part.limits)
        if isinstance(part, ArraySum):
            return field.sum(scope._summand(part.body) for scope in self._fillings(part))
        if part.func in _FUNCTIONS:
            return _FUNCTIONS[part.func](writer, *map(self.value, part.args))
        if isinstance(part, (sympy.Min, sympy.Max)):
            values: list[fmpq] = [*map(self.value, part.args)]
            if all(isinstance(value, fmpq) for value in values):
                return min(values) if isinstance(part, sympy.Min) else max(values)
        return field.number(self._rebuilt(part))

    def _summand(self, body: sympy.Expr) -> Exact:
        try:
            return self.value(body)
        except (UndefinedError, ZeroDivisionError):
            if not self._has_a_zero_factor(body):
                raise
        return self._field.zero

    def _has_a_zero_factor(self, part: sympy.Expr) -> bool:
        if part.is_Mul:
            return any(map(self._has_a_zero_factor, part.args))
        if isinstance(part, sympy.Product) and part.limits[-1][2] is not sympy.oo:
            body, (index, first, last) = outermost(part)
            indices = range(self.whole(first), self.whole(last) + 1)
            return any(self._with({index: fmpq(i)})._has_a_zero_factor(body) for i in indices)
        if isinstance(part, ArraySum):
            return all(scope._has_a_zero_factor(part.body) for scope in self._fillings(part))
        try:
            return bool(self.value(part) == 0)
        except (UndefinedError, ZeroDivisionError):
            return False

    def _indicator(self, condition: sympy.Basic) -> Exact:
        if type(condition) in _COMPARISONS:
            left, right = map(self.value, condition.args)
            if isinstance(left, fmpq) and isinstance(right, fmpq):
                return fmpq(int(_COMPARISONS[type(condition)](left, right)))
        return self._field.number(Indicator(self._rebuilt(condition)))

    def _rebuilt(self, part: sympy.Basic) -> sympy.Basic:
        """Return a part with its arguments written out, leaving its own function to SymPy."""
        self._writer.parts += 10
        inner: Bindings = self
        if isinstance(part, sympy.Integral):
            inner = self._with({x: self._field.number(x) for x in part.variables})
        arguments = [
            self._field.to_sympy(inner.value(each))
            if isinstance(each, sympy.Expr)
            else inner._rebuilt(each)
            for each in part.args
        ]
        if (rebuilt := part.func(*arguments) if arguments else part) in (sympy.nan, sympy.zoo):
            raise UndefinedError
        return rebuilt

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Exact:
        field, power = self._field, self.value(exponent)
        if (whole := self._writer.whole(power)) is None:
            steps, rest = _expanded(field.to_sympy(power)).as_coeff_Add()
            value, steps = self.value(base), int(steps) if rest != 0 else 0
            root = sympy.Pow(field.to_sympy(value), field.to_sympy(power - steps))
            return field.number(root) * value**steps
        require(abs(whole) / 100, f"a power of {whole}")
        if isinstance(base, (sympy.gamma, sympy.factorial)) and whole:
            argument = self.value(base.args[0]) + int(isinstance(base, sympy.factorial))
            return self._writer.gamma(argument, whole)
        return self.value(base) ** whole

    def whole(self, part: sympy.Expr) -> int:
        if (number := self._writer.whole(self.value(part))) is None:
            raise PrecisionError(f"{to_text(part)} is an index or a limit, but no whole number")
        return number

    def _entry(self, entry: Entry) -> Exact:
        view = self._view(entry)
        place = [None if each is ALL else self.whole(each) for each in entry.indices]
        if None not in place:
            found = [view[key] for key in [tuple(place)] if key in view]
        else:
            fits = (key for key in view if all(p in (None, own) for p, own in zip(place, key)))
            found = [view[key] for key in fits]
        if not found:
            raise UndefinedError
        return self._field.sum(found)

    def _view(self, entry: Entry) -> Mapping[Any, Exact]:
        array = self._arrays.get(entry.name)
        if array is None or len(entry.indices) not in array.views:
            raise InputError(
                f"{entry.name} with {len(entry.indices)} index(es), as in {to_text(entry)}, "
                "has no meaning for this quantity"
            )
        return array.views[len(entry.indices)]

    def _over_range(self, kind: type, body: sympy.Expr, limits: tuple[sympy.Tuple, ...]) -> Exact:
        *inner, (index, first, last) = limits

        def term(value: Exact) -> Exact:
            scope = self._with({index: value})
            return scope._over_range(kind, body, tuple(inner)) if inner else scope.value(body)

        if last is sympy.oo:
            closed = infinite_sum if kind is sympy.Sum else infinite_product
            general = self._writer.general(index)
            return self.value(closed(term, general, self.whole(first), self._field))
        indices = range(self.whole(first), self.whole(last) + 1)
        require(STEPS_PER_PART * (indices.stop - indices.start), "writing the formula out")
        combine = self._field.sum if kind is sympy.Sum else self._field.product
        return combine(term(fmpq(i)) for i in indices)

    def _fillings(self, total: ArraySum) -> Iterator[Bindings]:
        indices = total.entry.indices
        lengths = [self._length(total, position) for position in range(len(indices))]
        places = list(itertools.product(*(range(1, length + 1) for length in lengths)))
        scopes = (self._with(dict(zip(indices, map(fmpq, place)))) for place in places)
        ranges = [range(each.whole(total.lower), each.whole(total.upper) + 1) for each in scopes]
        require(
            100 * STEPS_PER_PART * min(math.prod(map(len, ranges)), 1e99), "the sum over arrays"
        )
        for entries in itertools.product(*ranges):
            array = Array({len(indices): dict(zip(places, map(fmpq, entries)))})
            yield self._with({}, **{total.entry.name: array})

    def _length(self, total: ArraySum, position: int) -> int:
        """Return the length of a summed array along one index.

        It comes from an array in the limits with the same index, or else from a range in the body.
        """
        index, name = total.entry.indices[position], total.entry.name
        for entry in sympy.ordered(sympy.Tuple(total.lower, total.upper).atoms(Entry)):
            if index in entry.indices:
                self._view(entry)
                array = self._arrays[entry.name]
                return array.length(len(entry.indices), entry.indices.index(index))
        used = {e.indices[position] for e in total.body.atoms(Entry) if e.name == name}
        for ranged in sympy.ordered(total.body.atoms(sympy.Sum, sympy.Product)):
            for own, _, last in ranged.limits:
                if own in used:
                    return self.whole(last)
        raise InputError(f"the formula does not show how many entries {name} has")


_COMPARISONS = {
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
}
_FUNCTIONS: dict[type, Callable[..., Exact]] = {
    sympy.gamma: Writer.gamma,
    sympy.factorial: lambda writer, x: writer.gamma(x + 1),
    sympy.RisingFactorial: Writer.rising,
    sympy.FallingFactorial: lambda writer, x, n: writer.rising(x - n + 1, n),
    sympy.binomial: Writer.binomial,
    sympy.beta: lambda writer, x, y: writer.gamma(x) * writer.gamma(y) * writer.gamma(x + y, -1),
    sympy.polygamma: Writer.polygamma,
    sympy.harmonic: Writer.harmonic,
    Stirling: Writer.stirling,
}


def needs_writing_out(formula: sympy.Expr) -> bool:
    kinds = (sympy.Sum, sympy.Product, ArraySum, Entry, sympy.harmonic, Stirling, Term)
    return bool(formula.has(*kinds))


def counted_letters(formula: sympy.Basic, whole: Collection[sympy.Expr]) -> set[sympy.Symbol]:
    """Return the `whole` symbols that need a value before the formula can be written out.

    A rule that holds for a general number may fail at a whole one: binom(x, x) is 0 at x = -1.
    """
    parts = [*counted_symbols(formula)]
    counts = formula.atoms(sympy.binomial, sympy.RisingFactorial, sympy.FallingFactorial)
    parts += [each.args[1] for each in counts]
    parts += [argument for each in formula.atoms(Stirling) for argument in each.args[:2]]
    parts += [power.exp for power in formula.atoms(sympy.Pow) if not power.base.has(Term)]
    return set(whole) & set().union(*(part.free_symbols for part in parts))
