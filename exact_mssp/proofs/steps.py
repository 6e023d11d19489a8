"""Turns an identity that was shown into a step that a reader can check, in plain variables."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy
from sympy import Expr

from exact_mssp.proofs.algebra import Algebra, NoProofError, Telescoping
from exact_mssp.proofs.forms import At, Form, kernel_product
from exact_mssp.proofs.normal_form import normal_form
from exact_mssp.proofs.regions import Change, Region, UndeterminedError
from exact_mssp.proofs.workings import Shown
from exact_mssp.stored.naming import stored
from exact_mssp.terms.discrete import ALL, Entry, Indicator, Stirling
from exact_mssp.terms.random import GROUPS, SPECIES

_MOST_PIECES_TRIED, _EFFORT = 12, 200_000
_OPAQUE = sympy.Function("Stirling number")
_SPARE_LETTERS = "abcefghpqrsuvwyz"


@stored
class Equation(NamedTuple):
    """Holds the two sides of an equation in a written proof."""

    left: Expr
    right: Expr


class Certificate(NamedTuple):
    """Holds equations that settle a step, where the `conditions` hold. `kind` introduces them."""

    kind: str
    definitions: Sequence[Equation]
    equations: Sequence[Equation]
    conditions: Sequence[sympy.Basic]


@dataclass(frozen=True)
class Step:
    """Holds one step of a proof: an `equation` for all whole numbers that meet the `conditions`.

    Its range was cut into `pieces` wherever a factor can vanish. The `certificates` are for the
    largest, and the others were treated in the same way. `definitions` are of its functions.
    """

    role: str
    equation: Equation
    conditions: Sequence[sympy.Basic]
    definitions: Sequence[Equation]
    certificates: Sequence[Certificate]
    pieces: int


def plain(part: sympy.Basic) -> sympy.Basic:
    """Return the formula with the values of each `At` put in, and each named one as a call."""
    if isinstance(part, At):
        inner, symbols, values, name = part.args
        values = [*map(plain, values)]
        if name.name:
            return sympy.Function(name.name)(*values)
        return plain(inner).xreplace(dict(zip(symbols, values)))
    return part.func(*map(plain, part.args)) if part.args and part.has(At) else part


def _calls(part: sympy.Basic, values: Mapping[sympy.Symbol, Expr]) -> Iterator[At]:
    """Yield the named formulas in the part, each with its arguments in the coordinates."""
    if not isinstance(part, At):
        for each in part.args:
            yield from _calls(each, values)
        return
    inner, symbols, given, name = part.args
    own = {symbol: sympy.expand(plain(x).xreplace(values)) for symbol, x in zip(symbols, given)}
    if name.name:
        yield At.of(At.of(inner, {x: y for x, y in values.items() if x not in own}), own, name.name)
    else:
        yield from _calls(inner, {**values, **own})


class _Variables:
    """Writes coordinates in the reader's variables, as far as those fix them."""

    def __init__(
        self, names: Mapping[Expr, Expr], coordinates: Sequence[sympy.Symbol], beside: Expr
    ) -> None:
        self._values: dict[sympy.Symbol, Expr] = {}
        self._fixed = []
        ordered = sorted(names, key=lambda x: (len(names[x].free_symbols), str(x)))
        shown = {_named(x): names[x] for x in ordered}
        for name, form in shown.items():
            form = sympy.expand(form.xreplace(self._values))
            open_ = [x for x in coordinates if form.has(x) and abs(form.diff(x)) == 1]
            if not open_:
                self._fixed += [sympy.Eq(name, form, evaluate=False)]
                continue
            value = {open_[0]: open_[0] - (form - name) / form.diff(open_[0])}
            self._values = {x: y.xreplace(value) for x, y in self._values.items()} | value
        used = sympy.Tuple(beside, *shown, *names.values())
        taken = {str(x) for x in used.free_symbols} | {x.name for x in used.atoms(Entry)}
        spare = (sympy.Symbol(x) for x in itertools.chain(_SPARE_LETTERS, _numbered()))
        left = [x for x in coordinates if x not in self._values and used.has(x)]
        letters = dict(zip(left, (x for x in spare if x.name not in taken)))
        self._values = {x: y.xreplace(letters) for x, y in self._values.items()} | letters

    def __call__(self, part: sympy.Basic) -> sympy.Basic:
        return _named(plain(part).xreplace(self._values))

    @property
    def conditions(self) -> list[sympy.Rel]:
        return [*(_at_least_zero(self(x)) for x in self._values), *map(self._kept, self._fixed)]

    def _kept(self, equation: sympy.Eq) -> sympy.Eq:
        return sympy.Eq(equation.lhs, self(equation.rhs), evaluate=False)


def _numbered() -> Iterator[str]:
    return (f"a_{number}" for number in itertools.count(1))


def _named(part: sympy.Basic) -> sympy.Basic:
    """Return the formula with margins for sums of entries, and plain symbols for bound ones."""
    part = part.replace(
        _is_a_margin, lambda x: x.function.xreplace(dict.fromkeys(x.variables, ALL))
    )
    own = {x: sympy.Symbol(x.name) for x in part.free_symbols if x.is_Dummy}
    return part.xreplace(own)


def _is_a_margin(part: sympy.Basic) -> bool:
    is_of_entries = isinstance(part, sympy.Sum) and isinstance(part.function, Entry)
    return is_of_entries and all(x[1:] in ((1, GROUPS), (1, SPECIES)) for x in part.limits)


def _tidy(formula: Expr) -> Expr:
    """Return the formula with powers of one base together, and without its empty products."""
    formula = formula.replace(
        lambda x: isinstance(x, sympy.Product) and x.function == 1, lambda _: 1
    )
    return sympy.powsimp(sympy.expand_power_base(formula, force=True), combine="exp")


def _with_opaque_stirling(formula: Expr) -> Expr:
    return formula.replace(Stirling, _OPAQUE)


def _sides(zero: Expr) -> Equation:
    terms = sympy.Add.make_args(zero)
    right = [-term for term in terms if term.could_extract_minus_sign()]
    left = [term for term in terms if not term.could_extract_minus_sign()]
    return Equation(sympy.Add(*left), sympy.Add(*right))


def _at_least_zero(linear: Expr) -> sympy.Rel:
    return sympy.Ge(*_sides(sympy.expand(linear)), evaluate=False)


def _unwrapped(zero: Expr) -> tuple[list[Expr], list[Expr]]:
    """Return the indicators that say where an identity counts, and its terms, unevaluated."""
    if isinstance(zero, At) and not zero.args[3].name:
        conditions, terms = _unwrapped(zero.args[0])

        def inside(part: Expr) -> Expr:
            sign = -1 if part.could_extract_minus_sign() else 1
            return sign * At(sign * part, *zero.args[1:])

        return [*map(inside, conditions)], [*map(inside, terms)]
    factors = sympy.sift(sympy.Mul.make_args(zero), lambda x: isinstance(x, Indicator))
    if factors[True] and len(factors[False]) == 1:
        conditions, terms = _unwrapped(factors[False][0])
        return [*factors[True], *conditions], terms
    return [], [*sympy.Add.make_args(zero)]


class _Explanation:
    def __init__(self, shown: Shown) -> None:
        self._shown, self._identity = shown, shown.identity
        identity = shown.identity
        self._calls = [*dict.fromkeys(_calls(identity.zero, {}))]
        self._names = dict(identity.names)
        if self._calls:
            symbols, values = self._first_call().args[1:3]
            self._names |= dict(zip(symbols, values))
        region = Region(Algebra(_EFFORT), identity.coordinates, sign_of=shown.signs.get)
        self._region = replace(region, unknown=identity.unknown, nonzero=identity.nonzero)
        self._where, terms = _unwrapped(identity.zero)
        signs = sympy.sift(terms, lambda term: term.could_extract_minus_sign())
        self._sides = sympy.Add(*signs[False]), -sympy.Add(*signs[True])

    def _first_call(self) -> At:
        """Return the call of a named formula that the others are steps away from."""

        def rank(call: At) -> tuple[int, list[Expr], str]:
            values = call.args[2]
            constants = [x.as_coeff_Add()[0] for x in values]
            return -len(values.free_symbols), constants, call.args[3].name

        return min(sympy.ordered(self._calls), key=rank)

    def _variables(self, change: Change) -> _Variables:
        names = {x: sympy.expand(sympy.S(y).xreplace(change)) for x, y in self._names.items()}
        beside = plain(self._identity.zero).xreplace(change)
        return _Variables(names, self._identity.coordinates, beside)

    def step(self) -> Step:
        written = self._variables({})
        needed = (written(each) for each in self._where if not self._is_always_so(each))
        where = [x.args[0].canonical for each in needed for x in each.atoms(Indicator)]
        equation = Equation(*(_tidy(written(side)) for side in self._sides))
        used = sympy.Tuple(*equation)
        conditions = [
            x for x in written.conditions if x.rel_op != "==" or used.has(x.lhs) or x.has(Entry)
        ]
        return Step(
            self._identity.role,
            equation,
            [*conditions, *where],
            [*dict.fromkeys(map(_definition, self._calls))],
            self._certificates(),
            self._shown.pieces,
        )

    def _is_always_so(self, condition: Expr) -> bool:
        with contextlib.suppress(NoProofError, UndeterminedError):
            return normal_form(condition, self._region) == Form.of(1)
        return False

    def _certificates(self) -> list[Certificate]:
        if self._shown.telescopings and self._identity.zero.has(sympy.Sum):
            return [self._telescoping(*pair) for pair in self._shown.telescopings]
        with contextlib.suppress(NoProofError, ZeroDivisionError):
            return [*itertools.islice(self._normal_forms(), 1 if len(self._calls) > 1 else 0)]
        return []

    def _normal_forms(self) -> Iterator[Certificate]:
        """Yield the normal forms of the named formulas, as a certificate for each piece.

        Stirling numbers are left as they are, since their recurrence is quoted.
        """
        pending: list[Change] = [{symbol: symbol for symbol in self._identity.coordinates}]
        for _ in range(_MOST_PIECES_TRIED):
            if not pending:
                return
            piece = pending.pop()
            try:
                if not normal_form(At.of(sympy.Mul(*self._where), piece), self._region).terms:
                    continue
                opaque = {x: _with_opaque_stirling(At.of(x, piece)) for x in self._calls}
                forms = {call: normal_form(x, self._region) for call, x in opaque.items()}
            except UndeterminedError as error:
                changes = reversed(error.pieces())
                pending += [{s: x.xreplace(change) for s, x in piece.items()} for change in changes]
                continue
            if any(form.terms for form in forms.values()):
                yield self._of_forms(forms, piece)

    def _of_forms(self, forms: dict[Expr, Form], piece: Change) -> Certificate:
        written, algebra = self._variables(piece), self._region.algebra

        def value(form: Form) -> Expr:
            terms = (
                sympy.factor(written(algebra.expression(scale))) * written(kernel_product(kernels))
                for kernels, scale in form.terms.items()
            )
            return sympy.Add(*terms).replace(_OPAQUE, Stirling)

        values = {written(At.of(call, piece)): value(form) for call, form in forms.items()}
        if any(len(form.terms) != 1 for form in forms.values()):
            equations = [Equation(*pair) for pair in values.items()]
            kind = "In these forms, like terms cancel"
            return Certificate(kind, [], equations, written.conditions)
        below = values.pop(first := written(At.of(self._first_call(), piece)))
        equations = [Equation(call / first, _tidy(x / below)) for call, x in values.items()]
        return Certificate("It follows from these ratios", [], equations, written.conditions)

    def _telescoping(self, change: Change, found: Telescoping) -> Certificate:
        variables = self._variables(change)
        taken = {str(x) for x in variables(found.term).free_symbols - {_named(found.index)}}
        index = sympy.Symbol(next(letter for letter in "jirstu" if letter not in taken))

        def written(part: Expr) -> Expr:
            return variables(plain(part).xreplace({found.index: index}))

        term = written(found.term)
        moves = [At.of(found.term, {found.along: found.along + i}) for i in (1, 2) if found.along]
        names = [sympy.Function(f"t_{i}") for i in range(len(found.weights))]
        definitions = [
            Equation(name(index), value) for name, value in zip(names, [term, *map(written, moves)])
        ]
        factor = sympy.Function("R")
        definitions.append(Equation(factor(index), sympy.factor(written(found.factor))))
        weights = (sympy.factor(written(weight)) for weight in found.weights)
        total = sympy.Add(*(weight * name(index) for weight, name in zip(weights, names)))
        after, before = (factor(x) * names[0](x) for x in (index + 1, index))
        kind = "A sum telescopes, by this certificate"
        return Certificate(
            kind, definitions, [Equation(total, after - before)], variables.conditions
        )


def _definition(call: At) -> Equation:
    inner, symbols, _, name = call.args
    return Equation(
        sympy.Function(name.name)(*map(_named, symbols)), _tidy(_named(plain(inner.args[0])))
    )


def step_of(shown: Shown) -> Step:
    return _Explanation(shown).step()
