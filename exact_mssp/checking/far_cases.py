"""Tries a claim at very large sizes and in the far parts of the domain, by the fast routes.

The values are balls, so a difference that shows is certain. Whatever has no fast route is left out.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.enclosure import Known, enclose, whole_number
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.arithmetic.rounding import TooWideError, rounded
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError, PrecisionError
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.models.ssp import is_opaque
from exact_mssp.printing.expressions import to_text
from exact_mssp.quantities.named import ask
from exact_mssp.running.budget import attempt, current_limits, spend
from exact_mssp.statements.claim import Claim
from exact_mssp.statements.extent import Case, Detail, hook_counts
from exact_mssp.statements.matching import in_quantities
from exact_mssp.statements.space import Point
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.random import Named
from exact_mssp.terms.written import Term, part

_SIZES = (100, 1000, 3000, 10**4, 10**5, 10**6, 10**9, 10**12)
# The data of a case are listed species by species.
_LARGEST_DATA = 1000
_POINTS_FOR_A_BOUND = 36
# Only with one of these is an equation likely to be right in the small cases and wrong far out.
_THRESHOLDS = (sympy.Min, sympy.Max, sympy.Abs, sympy.floor, sympy.ceiling, Indicator)
_DIGITS, _DIGITS_SHOWN, _BITS = 40, 15, 200
_STEPS_FOR_A_SIZE, _STEPS_FOR_A_CASE, _SHARE_OF_LIMIT = 2e6, 1.9e6, 0.02
_STEPS_PER_QUANTITY, _STEPS_PER_SUM, _STEPS_PER_CHANCE = 1000, 100_000, 150


class FarCases:
    """Seeks a refutation of one claim at very large sizes.

    `largest` is the largest size at which both sides had values, or 0.
    """

    def __init__(self, claim: Claim) -> None:
        self._claim, self.largest = claim, 0
        self._models: dict[Any, Process] = {}

    def refutation(self) -> Verdict | None:
        """Return a refutation with the least of the sizes that gives one, if there is any."""
        claim = self._claim
        if claim.relation in ("∝", "⟺") or claim.is_finite or is_opaque(claim.process):
            return None
        if claim.relation == "==" and not claim.formula.has(*_THRESHOLDS):
            return None
        if (sides := self._sides()) is None:
            return None
        allowed = min(_STEPS_FOR_A_SIZE, current_limits().steps * _SHARE_OF_LIMIT)
        for size in _SIZES:
            if claim.extents[0].data and size > _LARGEST_DATA:
                break
            found = attempt(allowed, functools.partial(self._at_size, sides, size))
            if found is not None or self.largest < size:
                return found
        return None

    def _sides(self) -> list[sympy.Expr] | None:
        """Return both sides in the named quantities, unless they need more than n and k."""
        claim, data = self._claim, self._claim.extents[0].data
        if claim.sides.has(Entry) or (data and (data.detail is not Detail.SPECIES or data.latent)):
            return None
        truth = claim.term
        species = claim.species
        sides = [
            in_quantities(side, claim.process, species, is_for_a_proof=False, is_for_digits=True)
            for side in (truth, claim.formula)
        ]
        if None in sides or not all(isinstance(x, Named) for x in sympy.Tuple(*sides).atoms(Term)):
            return None
        return [*sympy.Tuple(*sides)]

    def _at_size(self, sides: list[sympy.Expr], size: int) -> Verdict | None:
        claim = self._claim
        cases = [*claim.extents[0].cases(size, marked=())]
        for point in self._points:
            for case in cases:
                if not claim.space.where_now(case.names).admits(point):
                    continue
                compare = functools.partial(self._compare, sides, case, point, size)
                if (refutation := attempt(_STEPS_FOR_A_CASE, compare)) is not None:
                    return refutation
        return None

    @functools.cached_property
    def _points(self) -> list[Point]:
        """Return the points to try: one for an equation, and many for a bound.

        An equation that fails at all does so nearly everywhere, and a bound may not.
        """
        space = self._claim.space
        if self._claim.relation == "==":
            return [*space.generic_points(1)]
        return [*space.small_points(2), *space.far_points(_POINTS_FOR_A_BOUND)]

    def _compare(
        self, sides: list[sympy.Expr], case: Case, point: Point, size: int
    ) -> Verdict | None:
        claim = self._claim
        values = {**{x: sympy.Integer(n) for x, n in case.names.items()}, **point}
        try:
            model = self._model_at(point)
            sides = [x.replace(Named, lambda *parts: _Quantity.of(model, parts)) for x in sides]
            with working_precision(_BITS):
                known = {x: enclose(value) for x, value in values.items()}
                left, right = (enclose(side, known) for side in sides)
                if not (left.is_finite() and right.is_finite()):
                    return None
                self.largest = size
                is_above, is_below = left > right, left < right
                if not {"=": is_above or is_below, "<": is_above, ">": is_below}[claim.relation[0]]:
                    return None
                truth, formula = _shown(left, right)
        except (
            InputError,
            PrecisionError,
            TooWideError,
        ):  # The case cannot occur, or has no value.
            return None
        sizes = [x for x in claim.variables if x in case.names]
        witness = {to_text(x): values[x] for x in (*sizes, *point)}
        if claim.relation == "==":
            return Verdict("refuted", "the formula is wrong", None, witness, formula, truth)
        reason = (
            f"the left side is not {claim.relation} the right side, which is {to_text(formula)}"
        )
        return Verdict("refuted", reason, None, witness, truth)

    def _model_at(self, point: Point) -> Process:
        if (key := tuple(point.items())) not in self._models:
            process = self._claim.process
            own = process.symbols(process.group_count or 4)
            values = {x.name: value for x, value in point.items() if x in own}
            self._models[key] = process.with_parameters(values)
        return self._models[key]


class _Quantity(Term):
    """Stands for a named quantity of one model, which `enclose` can evaluate, in a sum too."""

    name, arguments, seen = part(0), part(1), part(2)

    @classmethod
    def of(cls, model: Process, parts: Sequence[sympy.Basic]) -> _Quantity:
        return cls(*parts, _Model(model))

    def enclose(self, known: Known) -> arb:
        def plain(value: sympy.Basic) -> Any:
            if isinstance(value, sympy.Tuple):
                return [*map(plain, value)]
            return whole_number(value, known) if isinstance(value, sympy.Expr) else value.name

        arguments = {key.name: plain(value) for key, value in self.arguments}
        if self.seen:
            arguments["counts"] = hook_counts(*plain(self.seen))
        value = enclose(self.args[3].value(self.name, arguments))
        return value * arb(1, arb(10) ** (1 - _DIGITS))


class _Model(sympy.Atom):
    """Wraps a process so that it can be an argument of a term."""

    def __new__(cls, process: Process) -> _Model:
        atom = super().__new__(cls)
        atom.process, atom.laws = process, {}
        return atom

    def value(self, name: str, arguments: dict[str, Any]) -> sympy.Expr:
        """Return the value of a named quantity, to a fixed number of digits.

        The law of a count is kept, so that a sum over its values needs it only once.
        """
        if name not in ("species_count", "shared_count"):
            spend(_STEPS_PER_QUANTITY if isinstance(self.process, GibbsType) else _STEPS_PER_SUM)
            return ask(name, **arguments).of(self.process, _DIGITS)
        if (key := (name, *arguments["sizes"])) not in self.laws:
            spend(_STEPS_PER_QUANTITY + _STEPS_PER_CHANCE * sum(arguments["sizes"]))
            self.laws[key] = getattr(self.process, name)(arguments["sizes"], digits=_DIGITS)
        return self.laws[key].get(arguments["count"], sympy.S.Zero)

    def _hashable_content(self) -> tuple[int]:
        return (id(self.process),)


def _shown(left: arb, right: arb) -> tuple[sympy.Expr, sympy.Expr]:
    """Return two values that differ, with enough digits to show it."""
    for digits in (_DIGITS_SHOWN, _DIGITS - 5):
        first, second = (
            sympy.Integer(int(x.unique_fmpz())) if x.is_integer() else rounded(x, digits)
            for x in (left, right)
        )
        if first != second:
            break
    return first, second
