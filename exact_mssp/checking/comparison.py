"""Compares a formula with the truth: look for a witness, then for a proof, then look harder."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import sympy
from flint import arb

from exact_mssp.arithmetic.enclosure import enclose, to_digits
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.arithmetic.quadrature import NoIntegralError
from exact_mssp.arithmetic.safe_expressions import Special, easy_digits, unguarded
from exact_mssp.arithmetic.special import Hypergeometric
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.checking.identity import are_identical
from exact_mssp.checking.recognition import with_known_functions
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import LimitError, PrecisionError
from exact_mssp.printing.expressions import to_text
from exact_mssp.running.progress import track
from exact_mssp.statements.series import DivergenceError, Series
from exact_mssp.statements.space import Point, Space
from exact_mssp.terms.rewriting import is_too_large, without_gamma_ratios

AGREEMENT_DIGITS = 50
# Algebraic values are cheap, so a far smaller difference can be seen in them.
_ALGEBRAIC_DIGITS = 2500
_LARGEST_ARGUMENT = 20_000
_SPARE_DIGITS = 10
_TRANSCENDENTAL = (
    *(Special, sympy.Integral, sympy.NumberSymbol, sympy.exp, sympy.log, sympy.gamma),
    *(
        sympy.polygamma,
        sympy.zeta,
        sympy.lowergamma,
        sympy.uppergamma,
        sympy.expint,
        sympy.Ei,
        sympy.erf,
        sympy.erfc,
    ),
    *(sympy.sin, sympy.cos, sympy.tan, sympy.atan),
)


def compare(
    formula: sympy.Expr,
    expected: sympy.Expr,
    space: Space,
    grid: Sequence[Point] = (),
    digits: int = AGREEMENT_DIGITS,
    edges: Sequence[Point] = (),
) -> Verdict:
    """Return the verdict on whether `formula` equals `expected` throughout the space.

    A transcendental formula is tried on `grid`, if that is given. It is then tried at the `edges`
    too, where it need not have a value.
    """
    formula = unguarded(formula).replace(sympy.hyper, Hypergeometric.of)
    formula = without_gamma_ratios(with_known_functions(formula, expected))
    truth = without_gamma_ratios(unguarded(expected))
    return replace(_compare(formula, truth, space, grid, digits, edges), expected=expected)


def compare_rounded(
    decimal: sympy.Rational, places: int, truth: Callable[[int | None], sympy.Expr]
) -> Verdict:
    """Return the verdict on a decimal rounded to `places`. `truth(digits)` gives the value."""
    digits = len(str(int(abs(decimal) * sympy.Rational(10) ** places))) + _SPARE_DIGITS
    shown = truth(digits)
    value, half_unit = sympy.Rational(str(shown)), sympy.Rational(10) ** -places / 2
    gap, doubt = abs(value - decimal), abs(value) * sympy.Rational(10) ** (1 - digits)
    if gap <= doubt or abs(gap - half_unit) <= doubt:  # Only the exact value can tell.
        with contextlib.suppress(LimitError):
            if (exact := truth(None)).is_Rational:
                shown, gap, doubt = exact, abs(exact - decimal), 0
    if gap == 0 and doubt == 0:
        return Verdict("proved", "an exact identity on the whole domain", shown)
    if gap + doubt <= half_unit:
        return Verdict("agrees", f"to the digits given; the value is {to_text(shown)}", shown)
    if gap - doubt <= half_unit:
        return Verdict("undecided", "the value is too near a tie to be rounded", shown)
    written = sympy.Float(decimal, digits - _SPARE_DIGITS)
    return Verdict("refuted", "the value does not round to this", shown, {}, written, shown)


def _compare(
    formula: sympy.Expr,
    truth: sympy.Expr,
    space: Space,
    grid: Sequence[Point],
    digits: int,
    edges: Sequence[Point],
) -> Verdict:
    if is_transcendental(formula) or is_transcendental(truth):
        # With no function but the model's own, which are known to have values, algebra can tell.
        own = truth.atoms(Special, sympy.Integral)
        if formula.atoms(Special, sympy.Integral) <= own and _is_same_in_its_atoms(formula, truth):
            return Verdict("agrees", "the same formula, in the same special functions")
        search = _Search(formula, truth, space, easy_digits(truth, digits))
        points = grid or [
            *space.small_points(6),
            *space.extreme_points(4),
            *space.generic_points(4),
        ]
        refutation = search.run([*points, *_near_breaks(formula, space)])
        if refutation is None:
            refutation = search.run(edges, may_be_undefined=True)
        return search.agreement() if refutation is None else refutation

    search = _Search(formula, truth, space, _ALGEBRAIC_DIGITS)
    refutation = search.run(space.small_points(3))
    is_identity = refutation is None and are_identical(formula, truth, space)
    if refutation is None and not (is_identity and search.agreed):
        more = space.small_points(40), space.extreme_points(20), space.generic_points(20)
        refutation = search.run(itertools.chain(*more, _near_breaks(formula, space)))
    if refutation is not None:
        return refutation
    if is_identity and search.agreed:
        return Verdict("proved", "an exact identity on the whole domain")
    return search.undecided()


@functools.lru_cache(maxsize=256)
def is_transcendental(expression: sympy.Expr) -> bool:
    return bool(expression.atoms(*_TRANSCENDENTAL)) or any(
        not power.exp.is_Rational for power in expression.atoms(sympy.Pow)
    )


def value_at(expression: sympy.Expr, point: Point) -> sympy.Expr:
    """Return the exact value at the point, but refuse to build an enormous power or factorial."""
    if expression in point or not expression.args:
        return point.get(expression, expression)
    if isinstance(expression, sympy.Integral):
        return expression.xreplace(
            {s: x for s, x in point.items() if s not in expression.variables}
        )
    arguments = [value_at(argument, point) for argument in expression.args]
    grows = expression.is_Pow or isinstance(expression, sympy.gamma)
    if grows and arguments[-1].is_Rational and abs(arguments[-1]) > _LARGEST_ARGUMENT:
        raise PrecisionError("a power or a factorial is too large to evaluate")
    if expression.is_Mul and 0 in arguments and not all(map(_is_finite, arguments)):
        return sympy.nan
    return expression.func(*arguments)


def _is_finite(factor: sympy.Expr) -> bool:
    """Return False for a factor with an integral or a series that is not shown to be finite.

    SymPy takes 0 times a divergent integral or series for 0.
    """
    try:
        with working_precision(64):
            is_open = bool(factor.free_symbols) or not factor.has(sympy.Integral, Series)
            return is_open or enclose(factor).is_finite()
    except PrecisionError:
        return False


class _Search:
    """Evaluates both sides at points, and keeps count of what it saw."""

    def __init__(
        self, formula: sympy.Expr, expected: sympy.Expr, space: Space, digits: int
    ) -> None:
        self._space = space
        self._formula, self._expected, self._digits = formula, expected, digits
        self.agreed = 0
        self._undefined: list[Verdict] = []
        self._failures: list[str] = []

    def run(self, points: Iterable[Point], may_be_undefined: bool = False) -> Verdict | None:
        """Return a refutation, if one of the points gives one."""
        both, undefined = sympy.Tuple(self._formula, self._expected), len(self._undefined)
        for point in track(points, "points"):
            point = {**point, **self._space.opaque_values(both, point, self.agreed)}
            try:
                if (refutation := self._try(point)) is not None:
                    return refutation
            except (PrecisionError, LimitError) as error:
                self._failures.append(str(error))
                is_own = isinstance(error, NoIntegralError) and not self._expected.has(
                    sympy.Integral
                )
                if is_own or isinstance(error, DivergenceError):
                    wanted = value_at(self._expected, point)
                    self._undefined.append(self._refutation(point, sympy.nan, wanted, 20))
        if may_be_undefined:
            del self._undefined[undefined:]
        return None

    def _try(self, point: Point) -> Verdict | None:
        found, wanted = value_at(self._formula, point), value_at(self._expected, point)
        if wanted.has(sympy.nan, sympy.zoo):
            return None
        if _is_undefined(found):
            self._undefined.append(self._refutation(point, sympy.nan, wanted, 20))
            return None
        if not is_transcendental(found) and found.is_extended_real is False:
            return self._refutation(point, found, wanted, 20)
        agreeing = _agreeing_digits(found, wanted, self._digits)
        if agreeing is not None:
            return self._refutation(
                point, found, wanted, max(easy_digits(wanted, 20), agreeing + 5)
            )
        self.agreed += 1
        return None

    def _refutation(
        self, point: Point, found: sympy.Expr, wanted: sympy.Expr, digits: int
    ) -> Verdict:
        used = sympy.Tuple(self._formula, self._expected)
        witness = {to_text(s): value for s, value in point.items() if s.is_Symbol or used.has(s)}
        values = (to_digits(v, digits) if is_transcendental(v) else v for v in (found, wanted))
        return Verdict("refuted", "the formula is wrong", self._expected, witness, *values)

    def agreement(self) -> Verdict:
        """Return the verdict "agrees", unless a point failed or too few had a value.

        A formula may be undefined at a few points, such as 0/0 on the boundary.
        """
        if self._failures or self.agreed < 2 * len(self._undefined) or not self.agreed:
            return self.undecided()
        reason = f"equal to {self._digits} digits at {self.agreed} point(s), which is not a proof"
        return Verdict("agrees", reason, self._expected)

    def undecided(self) -> Verdict:
        if len(self._undefined) > self.agreed:
            return self._undefined[0]
        trouble = f"; at {len(self._failures)} more, {self._failures[0]}" if self._failures else ""
        reason = f"no proof was found, and no difference at {self.agreed} point(s){trouble}"
        return Verdict("undecided", reason, self._expected)


def _is_undefined(value: sympy.Expr) -> bool:
    """Return whether the value has a NaN, or an infinity that is no end of a sum or integral."""
    if isinstance(value, (sympy.Integral, sympy.Sum)):
        return _is_undefined(value.function)
    return value in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) or any(
        map(_is_undefined, value.args)
    )


def _agreeing_digits(found: sympy.Expr, wanted: sympy.Expr, digits: int) -> int | None:
    """Return in how many digits two numbers agree, if they certainly differ.

    Return None if they agree in all `digits`.
    """
    if found == wanted or _is_same_in_its_atoms(found, wanted):
        return None
    if (found - wanted).is_Rational and not is_transcendental(found):
        return 0
    # A rough look settles most wrong formulas at little cost.
    for bits in (64, *(max(int(3.4 * digits + 56), 108) << doubling for doubling in range(4))):
        with working_precision(bits):
            known: dict[sympy.Expr, arb] = {}
            try:
                truth, gap = enclose(wanted, known), enclose(found - wanted, known)
            except PrecisionError:
                if bits > 64:
                    raise
                continue
            scale = truth if wanted != 0 else arb(1)
            if gap.is_finite() and not gap.contains(0) and not scale.contains(0):
                return max(0, int(-float(abs(gap / scale).log_base(10).mid())))
            if abs(gap) < abs(scale) / arb(10) ** digits:
                return None
    raise PrecisionError("the formula could not be evaluated as a real number")


def _is_same_in_its_atoms(found: sympy.Expr, wanted: sympy.Expr) -> bool:
    """Return whether both are equal whatever their special functions are, with no evaluating."""
    if not wanted.has(Special, sympy.Integral):
        return False
    field = Symbolic()
    return field.is_zero(field.number(found) - field.number(wanted))


def _near_breaks(formula: sympy.Expr, space: Space) -> Iterator[Point]:
    """Yield points on every side of where a root, a bar or a condition may change its form."""
    parts = [power.base for power in formula.atoms(sympy.Pow) if not power.exp.is_Integer]
    parts += [f.args[0] for f in formula.atoms(sympy.Abs, sympy.sign, sympy.Heaviside)]
    parts += [c.args[0] - c.args[1] for c in formula.atoms(sympy.Rel, sympy.Max, sympy.Min)]
    parts += [edge for series in formula.atoms(Series) for edge in series.edges()]
    return points_near_zeros(parts, space)


def points_near_zeros(parts: Sequence[sympy.Expr], space: Space) -> Iterator[Point]:
    """Yield points on every side of the places where a rational function changes its sign."""
    starts = [*space.small_points(2), *space.extreme_points(0)] if parts else []
    tried: list[Point] = []
    for part, symbol, start in itertools.product(list(sympy.ordered(parts)), space.domains, starts):
        if symbol not in part.free_symbols or not part.is_rational_function() or is_too_large(part):
            continue
        line = part.xreplace({s: value for s, value in start.items() if s != symbol})
        for value in _around_roots(line, symbol):
            point = {**start, symbol: value}
            if point not in tried and space.admits(point):
                tried.append(point)
                yield point


def _around_roots(function: sympy.Expr, symbol: sympy.Symbol) -> list[sympy.Expr]:
    """Return the rational zeros and poles of a function of one symbol, and values beside all."""
    product = sympy.Mul(*sympy.fraction(sympy.together(function)))
    if (
        product.free_symbols != {symbol}
        or product.atoms(sympy.Function)
        or is_transcendental(product)
    ):
        return []
    polynomial = sympy.Poly(product, symbol)
    if not polynomial.domain.is_QQ and not polynomial.domain.is_ZZ:
        return []
    ends = sorted({end for pair, _ in polynomial.intervals(eps=1e-30) for end in pair})
    between = [(low + high) / 2 for low, high in itertools.pairwise(ends)]
    offsets = [sign * sympy.Rational(1, 10**k) for k in (0, 2, 6, 25) for sign in (1, -1)]
    beside = [sympy.ceiling(end / abs(h)) * abs(h) + h for h in offsets for end in ends]
    return [*beside, *between, *polynomial.ground_roots()]
