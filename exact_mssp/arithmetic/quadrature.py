"""Encloses definite integrals, in one variable or two.

The range is cut into pieces in which each variable y runs over (0, end], with any singular or
infinite end at 0. Arb encloses the integral in log y down to a cut, and `growth` bounds the rest.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy
from flint import acb, arb, ctx

from exact_mssp.arithmetic.growth import Constant, Corner, majorant
from exact_mssp.arithmetic.integrands import compile_integrand
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.errors import PrecisionError
from exact_mssp.running.budget import require, spend
from exact_mssp.running.watchdog import calling_back

IntegrationRanges = Sequence[tuple[sympy.Symbol, sympy.Expr, sympy.Expr]]

_ROUGH_BITS = 8
_STEPS_PER_OPERATION = 1
_FIRST_CUT, _FARTHEST_CUT = 3.0, 1e8
_STEEPNESSES = (1, 8, 64, 512)


class NoIntegralError(PrecisionError):
    """Says that an integral is shown to diverge, or its integrand not to be real."""


def enclose_integral(integral: sympy.Integral, constant: Constant) -> arb:
    """Return a ball around the integral, at nearly the working precision.

    `constant` encloses other formulas.
    """
    if any(len(limit) != 3 for limit in integral.limits):
        raise PrecisionError("an integral needs both its limits")
    if (known := _gamma_mean(integral, constant)) is not None:
        return known
    bits = max(ctx.prec - 40, ctx.prec // 2)
    pieces = [_Piece(*piece, constant) for piece in _pieces(integral)]
    for piece in pieces:
        count = len(piece.ends)
        require((bits**2 * (1 + bits / 200)) ** count / 50 ** (count - 1), _work(count, bits))
        piece.require_real()
    if len(pieces) <= 4 and any(len(p.ends) == 1 and p.diverges() for p in pieces):
        raise NoIntegralError("an integral diverges")

    tolerance = (_rough_size(pieces) / arb(2) ** bits).lower()
    total = acb(0)
    for piece in pieces:
        cuts = [piece.cut_for(index, tolerance) for index in range(len(piece.ends))]
        total += piece.integrate(cuts, bits, tolerance) + arb(0, piece.tail(cuts))
    return total.real if total.imag.contains(0) else arb.nan()


def _rough_size(pieces: list["_Piece"]) -> arb:
    """Return a rough total of the sizes of the pieces' integrals.

    Each piece's cut moves out until what it leaves out is less than what has been found.
    """
    sizes, pending = dict.fromkeys(pieces, arb(0)), pieces
    for cut in _cuts():
        tails = {piece: piece.tail([cut] * len(piece.ends)) for piece in pending}
        for piece in (piece for piece in pending if tails[piece].is_finite()):
            sizes[piece] = abs(
                piece.integrate([cut] * len(piece.ends), _ROUGH_BITS, arb(0))
            ).upper()
        if not (size := sum(sizes.values(), arb(0))).is_finite():
            raise PrecisionError("an integrand cannot be bounded inside its range")
        if not (pending := [piece for piece in pending if not tails[piece] <= size]):
            break
    return size


def _work(count: int, bits: int) -> str:
    return f"an integral in {count} variable(s), to {bits} bits,"


def _cuts() -> Iterator[float]:
    cut = _FIRST_CUT
    while cut < _FARTHEST_CUT:
        yield cut
        cut = math.ceil(cut * (1.25 if cut < 200 else 2))
    raise PrecisionError("no bound was found for an end of an integral")


class _Piece:
    """Holds one piece of an integral, in which each variable runs over (0, end].

    A variable is end x exp(-t), for t from 0 to a cut. The first one is the innermost.
    """

    def __init__(
        self, formula: sympy.Expr, ends: dict[sympy.Symbol, sympy.Expr], constant: Constant
    ) -> None:
        self.ends = {y: constant(end) for y, end in ends.items()}
        self._constant, self._majorant = constant, majorant(formula, tuple(ends))
        self._formula = formula * sympy.Mul(*ends)
        self._precision = ctx.prec
        self._steps_per_value = _STEPS_PER_OPERATION * sum(
            1 for _ in sympy.preorder_traversal(formula)
        )
        self._compiled = functools.cache(self._compile)

    def _compile(self, precision: int) -> Callable[[Sequence[acb], bool], acb]:
        integrand = compile_integrand(self._formula, list(self.ends), self._constant)
        starts = [end.log() for end in self.ends.values()]
        return lambda ts, analytic: integrand([s - t for s, t in zip(starts, ts)], analytic)

    def require_real(self) -> None:
        for t in (0.1, 0.4, 1.0, 2.5, 6.0):
            value = self._compiled(ctx.prec)([acb(t)] * len(self.ends), False)
            if not value.imag.contains(0):
                raise NoIntegralError("an integrand is not real")

    def _corner(self, index: int, cut: float, steepness: int = 1) -> Corner:
        ends = dict(self.ends)
        ends[list(ends)[index]] *= arb(-cut).exp()
        return Corner(ends, self._constant, steepness)

    def diverges(self) -> bool:
        return self._corner(0, 100).diverges(self._majorant)

    def _tail_in(self, index: int, cut: float) -> arb:
        for steepness in _STEEPNESSES[: 1 if len(self.ends) == 1 else None]:
            if (
                bound := self._corner(index, cut, steepness).integral_bound(self._majorant)
            ) < 1e300:
                break
        return bound

    def tail(self, cuts: Sequence[float]) -> arb:
        """Return a bound on what the cuts leave out."""
        return sum(itertools.starmap(self._tail_in, enumerate(cuts)), arb(0)).upper()

    def cut_for(self, index: int, tolerance: arb) -> float:
        return next(cut for cut in _cuts() if self._tail_in(index, cut) <= tolerance)

    def integrate(self, cuts: Sequence[float], bits: int, tolerance: arb) -> acb:
        def inner(outer: list[acb], must_be_analytic: bool) -> acb:
            if len(outer) == len(cuts):
                spend(self._steps_per_value)
                return integrand(outer, must_be_analytic)
            # For a wide ball of the outer variable, only a bound is wanted.
            is_wide = any(t.rad() > 2.0**-20 for t in outer)
            return _arb_integral(
                lambda t, analytic: inner([t, *outer], analytic or must_be_analytic),
                cuts[-1 - len(outer)],
                rel_tol=arb(2) ** -(1 if is_wide else bits),
                abs_tol=tolerance / math.prod(cuts[len(cuts) - len(outer) :]),
                eval_limit=150 if is_wide else 30_000 + 500 * bits + bits**2,
            )

        # More bits keep a difference such as 1 - (1 - y)^2 accurate down to the cut.
        with working_precision(
            self._precision + 64 * min(int(max(cuts) / 44) + 1, self._precision // 8)
        ):
            integrand = self._compiled(ctx.prec)
            return inner([], False)


def _arb_integral(function: Callable[[acb, bool], acb], upper: float, **options: Any) -> acb:
    """Return Arb's integral from 0 to `upper`, refining the part with the largest error first."""
    options |= {"a": 0, "b": upper, "depth_limit": 10**6, "use_heap": True}
    return calling_back(functools.partial(acb.integral, **options), function, idle=acb(0))


@functools.lru_cache(maxsize=256)
def _pieces(integral: sympy.Integral) -> list[tuple[sympy.Expr, dict[sympy.Symbol, sympy.Expr]]]:
    integral = integral.replace(lambda part: isinstance(part, sympy.Integral), _with_own_letters)
    return [
        (formula * slope, ends)
        for function, limits in _flattened(integral.function, integral.limits)
        for formula, slope, ends in corners(*_on_a_box(function, limits))
    ]


def _with_own_letters(integral: sympy.Integral) -> sympy.Integral:
    """Return the integral with a fresh symbol for each of its variables.

    An inner integral may use the letter of an outer one, even in its own limits.
    """
    function, limits = integral.function, list[sympy.Tuple]()
    for x, *ends in integral.limits:
        own = {x: sympy.Dummy(x.name, **x.assumptions0)}
        function = function.xreplace(own)
        limits = [*(limit.xreplace(own) for limit in limits), sympy.Tuple(own[x], *ends)]
    return sympy.Integral(function, *limits)


def corners(
    function: sympy.Expr, box: IntegrationRanges
) -> Iterator[tuple[sympy.Expr, sympy.Expr, dict[sympy.Symbol, sympy.Expr]]]:
    """Yield, for each piece of a box, the function in the y's, the Jacobian, and each y's end."""
    for choice in itertools.product(*(_ends_of(*limit) for limit in box)):
        formula = function.xreplace({limit[0]: at for limit, (_, at, _, _) in zip(box, choice)})
        formula = formula.replace(lambda part: part.is_Add, _tidied)
        if len(box) == 1:
            formula = _without_poles_in_sums(formula, choice[0][0])
        slope = sympy.Mul(*(slope for _, _, slope, _ in choice))
        yield formula, slope, {y: end for y, _, _, end in choice}


def _flattened(
    function: sympy.Expr, limits: IntegrationRanges
) -> Iterator[tuple[sympy.Expr, IntegrationRanges]]:
    """Yield the integral as terms with no inner integral that depends on the outer variables.

    Each term comes with its limits, the innermost first.
    """
    variables = {limit[0] for limit in limits}

    def varies(part: sympy.Basic) -> bool:
        return not part.free_symbols.isdisjoint(variables)

    function = function.replace(
        lambda part: hasattr(part, "for_quadrature") and varies(part),
        lambda part: part.for_quadrature(),
    )
    parts = sympy.preorder_traversal(function)
    inner = next(
        (part for part in parts if isinstance(part, sympy.Integral) and varies(part)), None
    )
    if inner is None:
        yield function, limits
        return
    mark = sympy.Dummy()
    marked = function.xreplace({inner: mark})
    if (factor := marked.diff(mark)).has(mark):
        raise PrecisionError(
            "an integral of a power or a function of an integral cannot be bounded"
        )
    renamed = _with_own_letters(inner)
    yield from _flattened(factor * renamed.function, [*renamed.limits, *limits])
    if (rest := marked.xreplace({mark: sympy.S.Zero})) != 0:
        yield from _flattened(rest, limits)


def _on_a_box(
    function: sympy.Expr, limits: IntegrationRanges
) -> tuple[sympy.Expr, IntegrationRanges]:
    """Return the same integral, rewritten with limits that are numbers in ascending order."""
    box = []
    for x, lower, upper in limits:
        if (upper - lower).is_extended_negative or lower == sympy.oo or upper == -sympy.oo:
            function, lower, upper = -function, upper, lower
        if lower.is_infinite and not upper.is_infinite:
            function, lower, upper = function.xreplace({x: -x}), -upper, sympy.oo
        if upper.is_infinite and not lower.is_infinite:
            function, lower = function.xreplace({x: lower + x}), sympy.S.Zero
        elif not lower.is_infinite and not (lower.is_number and (upper - lower).is_positive):
            function = (upper - lower) * function.xreplace({x: lower + (upper - lower) * x})
            lower, upper = sympy.S.Zero, sympy.S.One
        box.append((x, lower, upper))
    return function, box


def _ends_of(x: sympy.Symbol, lower: sympy.Expr, upper: sympy.Expr) -> list[tuple[sympy.Expr, ...]]:
    """Return, for each piece of a range, the variable y, x in terms of y, the slope and y's end."""
    y, one = sympy.Dummy("y", positive=True), sympy.S.One
    if not upper.is_infinite:
        return [(y, at, one, (upper - lower) / 2) for at in (lower + y, upper - y)]
    signs = (1, -1) if lower.is_infinite else (1,)
    return [(y, s * at, slope, one) for s in signs for at, slope in [(y, one), (1 / y, y**-2)]]


def _tidied(total: sympy.Expr) -> sympy.Expr:
    """Return the sum, multiplied out if that shows a polynomial to vanish at the corner."""
    small = all(power.exp.is_Integer and 0 < power.exp < 13 for power in total.atoms(sympy.Pow))
    if not small or not total.is_polynomial():
        return total
    expanded = sympy.expand(total)
    return expanded if expanded.as_coeff_Add()[0] == 0 else total


def _without_poles_in_sums(formula: sympy.Expr, y: sympy.Symbol) -> sympy.Expr:
    """Rewrite (1 + 1/y)^a as (y + 1)^a / y^a, which is analytic on a far wider strip in log y."""

    def rewritten(part: sympy.Expr) -> sympy.Expr:
        terms = part.args[0].args
        orders = [term.as_coeff_exponent(y)[1] for term in terms]
        if not all(order.is_number for order in orders) or (lowest := min(orders)) >= 0:
            return part
        rest = sympy.Add(*(term / y**lowest for term in terms))
        if part.is_Pow:
            return y ** (lowest * part.exp) * rest**part.exp
        return lowest * sympy.log(y) + sympy.log(rest)

    return formula.replace(
        lambda part: (part.is_Pow or isinstance(part, sympy.log)) and part.args[0].is_Add, rewritten
    )


def _gamma_mean(integral: sympy.Integral, constant: Constant) -> arb | None:
    """Return the integral by Tricomi's U, or None if it does not have the form for that.

    The integral of x^(a-1) exp(-r x) (x + c)^m over x > 0 is Gamma(a) c^(a+m) U(a, a+m+1, r c).
    Gamma priors give little else, and Arb has Tricomi's U at any precision.
    """
    (x, lower, upper), *others = integral.limits
    if others or (lower, upper) != (0, sympy.oo):
        return None
    front, varying = integral.function.as_independent(x, as_Add=False)
    powers = dict(factor.as_base_exp() for factor in sympy.Mul.make_args(varying))
    if len(powers) != len(sympy.Mul.make_args(varying)):
        return None
    shape, rate = powers.pop(x, 0) + sympy.S.One, -powers.pop(sympy.E, sympy.S.Zero) / x
    if len(powers) != 1:
        return None
    ((line, power),) = powers.items()
    shift, slope = line.as_coeff_Add()[0], line.as_coeff_Add()[1] / x
    numbers = shape, rate, shift, slope, power
    if not all(n.is_Rational for n in numbers) or min(numbers[:4]) <= 0:
        return None
    if max(shape, abs(power)) > 100:
        return None
    precision = ctx.prec
    for extra in (64, precision + 64):
        with working_precision(precision + extra):
            a, b, c, m = map(constant, (shape, shape + power + 1, shift / slope, power))
            tricomi = (constant(rate) * c).hypgeom_u(a, b)
            value = a.gamma() * c ** (a + m) * constant(slope) ** m * tricomi
        if value.rel_accuracy_bits() > precision:
            return constant(front) * value
    return None
