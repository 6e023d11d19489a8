"""The limits of the parameters in which groups become independent, or exchangeable.

As in Table 4, the correlation must tend to 0 or to 1 while the tie within stays off 0 and 1.
"""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.checking.comparison import compare, value_at
from exact_mssp.checking.identity import proved_sign
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.checking.vocabulary import Symbols, vocabulary
from exact_mssp.components.parameters import PROBABILITY
from exact_mssp.components.substitution import group_number
from exact_mssp.errors import InputError, MSSPError
from exact_mssp.models.process import Process
from exact_mssp.printing.expressions import to_latex, to_text
from exact_mssp.quantities.named import ask
from exact_mssp.statements.limits import joint_limit, way_out
from exact_mssp.statements.space import Point, opaque_values
from exact_mssp.syntax.formula import parse_formula

# The correlation that each column is about.
LIMIT_COLUMNS = {"independence": sympy.S.Zero, "exchangeability": sympy.S.One}

_INFINITIES = {"oo": sympy.oo, "-oo": -sympy.oo}
_MOST_TOGETHER, _MOST_TRIED = 3, 600
_MARGINS = [sympy.Rational(1, n) for n in (2, 4, 10, 100)]


class ParameterLimit(NamedTuple):
    """Holds parameters that together tend to these values, or with `reached` take them.

    Both are written as in a formula, with "oo" for infinity. With no values, it holds always.
    `sides` has the names that are said to come from "above" or from "below".
    """

    values: Mapping[str, str]
    reached: bool = False
    sides: Sequence[tuple[str, str]] = ()

    def latex(self) -> str:
        if not self.values:
            return r"\text{Always}"
        sides = ([to_latex(_read(x)) for x in side] for side in zip(*self.values.items()))
        left, right = (f"({','.join(x)})" if len(x) > 1 else x[0] for x in sides)
        return f"{left} = {right}" if self.reached else rf"{left} \to {right}"

    def text(self) -> str:
        relation = "=" if self.reached else "->"
        clauses = (f"{to_text(_read(x))} {relation} {y}" for x, y in self.values.items())
        return " and ".join(clauses) or "Always"


def _read(text: str, symbols: Symbols | None = None) -> sympy.Expr:
    return _INFINITIES[text] if text in _INFINITIES else parse_formula(text, symbols)


class LimitFinder:
    """Finds and checks the limits of one process, for one column of a table.

    `symbols` may add a user's own names.
    """

    def __init__(self, process: Process, column: str, symbols: Symbols | None = None) -> None:
        self._space, own = vocabulary(process, ask("correlation"))
        self._symbols, self._correlation = symbols or own, LIMIT_COLUMNS[column]
        ties = process.tie_across(), process.tie_within(1), process.tie_within(2)
        if 0 in ties[1:]:
            raise InputError("the correlation is undefined: a group has no ties, so no variance")
        self._ties = [unguarded(readable(tie)) for tie in ties]

    def check(self, limits: Sequence[ParameterLimit]) -> Verdict:
        """Return the verdict on these limits; for an empty list, on there being none."""
        if not limits:
            return self._check_none()
        verdicts = [*map(self._check_one, limits)]
        verdict = weakest(verdicts)
        return (
            replace(verdict, reason="; ".join(v.reason for v in verdicts)) if verdict else verdict
        )

    def find(self) -> list[ParameterLimit]:
        """Return the limits that take the fewest parameters to ends of their domains."""
        ends = list(self._ends())
        for count in range(_MOST_TOGETHER + 1):
            found = []
            for chosen in itertools.islice(itertools.combinations(ends, count), _MOST_TRIED):
                values = {name: value for end in chosen for name, value in end.values.items()}
                limit = ParameterLimit(values, all(end.reached for end in chosen))
                with contextlib.suppress(InputError):
                    ties = self._at(self._target(limit)) if len(values) == count else None
                    if ties and self._is_exact(ties, alike=True):
                        found.append(limit)
            if found:
                return found
        return []

    def _ends(self) -> Iterator[ParameterLimit]:
        """Yield the ends of each parameter's domain, as limits.

        A parameter that each group has goes to its end in both groups.
        """
        domains = {to_text(x): PROBABILITY for x in sympy.ordered(self._opaque())}
        for symbol, domain in self._space.domains.items():
            base = symbol.name.rpartition("_")[0]
            is_of_groups = group_number(symbol.name) and self._is_of_both(base)
            name = base if base not in self._symbols else f"{base}_j"
            domains.setdefault(name if is_of_groups else symbol.name, domain)
        for name, domain in domains.items():
            yield ParameterLimit({name: to_text(domain.upper)}, domain.includes_upper)
            if domain.lower.free_symbols and not any(
                x.name.endswith("_1") for x in domain.lower.free_symbols
            ):
                yield ParameterLimit({name: to_text(domain.lower)})
            elif domain.lower.is_Rational:
                yield ParameterLimit({name: to_text(domain.lower)}, domain.includes_lower)

    def _opaque(self) -> set[sympy.Expr]:
        return sympy.Tuple(*self._ties).atoms(AppliedUndef)

    def _is_of_both(self, base: str) -> bool:
        return f"{base}_j" in self._symbols and f"{base}_k" in self._symbols

    def _target(self, limit: ParameterLimit) -> Point:
        target: Point = {}
        named = {to_text(_read(name)): name for name in limit.values}
        for plain, name in named.items():
            base = plain.removesuffix("_j")
            is_general = plain not in self._symbols or (plain != base and f"{base}_k" not in named)
            both = self._is_of_both(base) and is_general
            for each in [f"{base}_j", f"{base}_k"] if both else [name]:
                parameter = self._symbols.get(each) or parse_formula(each, self._symbols)
                if parameter not in self._space.domains and parameter not in self._opaque():
                    raise InputError(f"{plain} is not one of the model's open parameters")
                target[parameter] = _read(limit.values[name], self._symbols)
        if any(value.has(*target) for value in target.values()):
            raise InputError("one parameter of the limit tends to another")
        return target

    def _at(self, target: Point) -> list[sympy.Expr] | None:
        """Return the ties' joint limits, or None if one of them is not known."""
        limits = [joint_limit(tie, target, self._space.domains) for tie in self._ties]
        return None if None in limits else limits

    def _is_inside(self, tie: sympy.Expr) -> bool:
        """Return whether a tie is off 0 and 1, at all or at typical values of the parameters."""
        if tie in (0, 1) or (sign := proved_sign(tie * (1 - tie), self._space)) is not None:
            return tie not in (0, 1) and sign == 1
        point = next(self._space.small_points(1)) | opaque_values(tie, 1)
        with contextlib.suppress(MSSPError):
            return bool(0 < to_digits(value_at(tie, point), 6) < 1)
        return False

    def _is_only_sampled(self, tie: sympy.Expr) -> bool:
        """Return whether `_is_inside` rests on one value of parameters that have others."""
        return not tie.is_number and proved_sign(tie * (1 - tie), self._space) is None

    def _is_exact(self, ties: list[sympy.Expr], alike: bool = False) -> bool:
        """Return whether the ties give the column's correlation, and stay off 0 and 1 within.

        Correlation 1 makes two measures equal only if their ties within are `alike` too.
        """
        across, one, other = ties
        if alike and self._correlation == 1 and readable(one - other) != 0:
            return False
        gap = readable(across**2 - self._correlation * one * other)
        return gap == 0 and self._is_inside(one) and self._is_inside(other)

    def _check_one(self, limit: ParameterLimit) -> Verdict:
        target = self._target(limit)
        sides = {
            parameter: side
            for name, side in limit.sides
            for parameter in self._target(ParameterLimit({name: limit.values[name]}))
        }
        if reason := way_out(target, self._space.domains, sides):
            return Verdict("refuted", reason)
        if (ties := self._at(target)) is None:
            return Verdict("undecided", "the ties were not shown to have a joint limit there")
        across, *within = ties
        witness = {to_text(symbol): value for symbol, value in target.items()}
        for tie in within:
            if tie in (0, 1):
                reason = "the tie within must stay off 0 and 1"
                return Verdict("refuted", reason, None, witness, tie)
        if self._is_exact(ties):
            reason = f"correlation {self._correlation}, tie within {to_text(within[0])}"
            if any(map(self._is_only_sampled, within)):
                return Verdict("agrees", f"{reason}, which is off 0 and 1 at a sample point")
            return Verdict("proved", reason)
        verdict = compare(across / sympy.sqrt(sympy.Mul(*within)), self._correlation, self._space)
        if verdict.status != "refuted":
            return Verdict("undecided", f"the correlation was not shown to be {self._correlation}")
        reason = f"the correlation does not tend to {self._correlation}"
        return replace(
            verdict, reason=reason, expected=None, witness=(verdict.witness or {}) | witness
        )

    def _check_none(self) -> Verdict:
        """Return the verdict on the claim that there is no such limit.

        There is none if the correlation keeps its distance.
        """
        across, one, other = self._ties
        side, word = (1, "above") if self._correlation == 0 else (-1, "below")
        for margin in _MARGINS:
            bound = abs(self._correlation - margin)
            gap = across / one - bound if one == other else across**2 / (one * other) - bound**2
            if proved_sign(gap, self._space) == side:
                return Verdict("proved", f"the correlation is always {word} {bound}")
        if found := self.find():
            return Verdict("refuted", f"there is such a limit: {found[0].text()}")
        return Verdict(
            "undecided", f"nothing shows that the correlation stays off {self._correlation}"
        )
