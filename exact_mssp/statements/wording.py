"""A link in plain text, as it was understood."""

from __future__ import annotations

from typing import Any

import sympy

from exact_mssp.printing.expressions import to_text
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Indicator
from exact_mssp.terms.written import Limit, Term

_SIGNS = {"==": "=", "O": "is at most of the order of", "o": "is of smaller order than"}
_LETTERS: dict[type, str] = {
    random.SpeciesCount: "K",
    random.SharedCount: "S",
    random.Multiplicity: "M",
    random.BlockSize: "N",
    random.Label: "X",
    random.StickWeight: "W",
    random.GibbsWeight: "V",
}


def sentence(truth: sympy.Expr, relation: str, formula: sympy.Expr, masses: Any) -> str:
    words = _Wording(masses)
    return f"{words.text(truth)} {_SIGNS.get(relation, relation)} {words.text(formula)}"


class _Wording:
    def __init__(self, masses: Any) -> None:
        self._masses = masses

    def text(self, formula: Any) -> str:
        return to_text(self._with_words(formula))

    def _with_words(self, part: Any) -> Any:
        if isinstance(part, Term):
            return sympy.Symbol(self._term(part))
        if isinstance(part, Indicator) and part.has(Term):
            return sympy.Symbol(f"1[{self._event(part)}]")
        if not part.has(Term):
            return part
        if isinstance(part, (sympy.Sum, sympy.Product)) and part.function.has(Term):
            body = self._with_words(part.function)
            ranges = (f"({x.name}, {self.text(a)}, {self.text(b)})" for x, a, b in part.limits)
            return sympy.Symbol(
                f"{type(part).__name__}({_plain(to_text(body))}, {', '.join(ranges)})"
            )
        return part.func(*map(self._with_words, part.args))

    def _list(self, values: Any) -> str:
        return _plain(", ".join(map(self.text, values)))

    def _event(self, happens: sympy.Expr) -> str:
        if happens.is_Mul:
            return ", ".join(map(self._event, happens.args))
        if isinstance(happens, random.InSet):
            return f"{self.text(happens.species)} in {self._set(happens.cells)}"
        condition = happens.args[0] if isinstance(happens, Indicator) else None
        if not isinstance(condition, sympy.Rel):
            return self.text(happens)
        if isinstance(condition.lhs, random.TimesSeen) and condition.rhs == 0:
            age = "new" if condition.rel_op == "==" else "old"
            return f"X({self._list(condition.lhs.args)}) is {age}"
        sign = _SIGNS.get(condition.rel_op, condition.rel_op)
        return f"{self.text(condition.lhs)} {sign} {self.text(condition.rhs)}"

    def _mass(self, cells: Any) -> sympy.Expr:
        return sympy.Add(*(self._masses[cell - 1] for cell in cells))

    def _set(self, cells: Any) -> str:
        mass = self._mass(cells)
        return str(mass)[4:-1] if mass.is_Symbol else f"a set of mass {to_text(mass)}"

    def _given(self, moment: Any) -> str:
        data = [f"{self._list(moment.data)} observations"] if moment.data else []
        given = data + ([self._event(moment.condition)] if moment.condition != 1 else [])
        return f" | {', '.join(given)}" if given else ""

    def _term(self, term: Any) -> str:
        match term:
            case random.Expectation():
                is_event = all(
                    isinstance(x, (Indicator, random.InSet)) for x in sympy.Mul.make_args(term.body)
                )
                if is_event:
                    return f"P({self._event(term.body)}{self._given(term)})"
                return f"E[{self.text(term.body)}{self._given(term)}]"
            case random.Moment():
                name = "Cor" if isinstance(term, random.Correlation) else "Cov"
                if name == "Cov" and term.first == term.second:
                    return f"Var[{self.text(term.first)}{self._given(term)}]"
                return f"{name}[{self._list(term.args[:2])}{self._given(term)}]"
            case random.SampleChance():
                return f"P({term.of}, of {self._list(term.data)} observations)"
            case random.EqualMeasures():
                given = f" | {self._list(term.data)} observations" if term.data else ""
                return f"P(P_{term.first} = P_{term.second}{given})"
            case random.EntryChance():
                return f"P(m({self._list(term.args[:2])}) | the rest)"
            case random.Count():
                return f"{_LETTERS[type(term)]}({self._list([*term.args[1:], *term.sizes])})"
            case random.Mass():
                return f"P_{term.group}({self._set(term.cells)})"
            case random.BaseMass():
                mass = to_text(self._mass(term.cells))
                return f"({mass})" if " " in mass else mass
            case random.InSet():
                return f"1[{self._event(term)}]"
            case Limit():
                ends = (f"{self.text(x.left)} -> {self.text(x.right)}" for x in term.approaches)
                return f"lim({self.text(term.body)}, {_plain(', '.join(ends))})"
        return f"{_LETTERS.get(type(term), type(term).__name__)}({self._list(term.args)})"


def _plain(text: str) -> str:
    """SymPy marks a bound index with an underscore before it."""
    return " ".join(text.replace("(_", "(").replace(" _", " ").split()).removeprefix("_")
