"""A claim as it was understood, in LaTeX and in its author's letters."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy

from exact_mssp.components.component import Component
from exact_mssp.printing.expressions import to_latex
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.written import Limit, Term

_SIGNS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "~": r"\sim", "≍": r"\asymp"}
_SIGNS |= {"→": r"\to", "≈": r"\approx", "∝": r"\propto"}
_USUAL: dict[type, str] = {
    random.SpeciesCount: "K",
    random.SharedCount: "S",
    random.Multiplicity: "M",
    random.BlockSize: "N",
    random.Label: "X",
    random.Mass: "P",
    random.BaseMass: "P_0",
    random.Weight: "W",
    random.StickWeight: "W",
    random.AtomWeight: "pi",
    random.GibbsWeight: "V",
}
_A_MASS = re.compile(r"P_0\((.*)\)")


@dataclass(frozen=True)
class Spelling:
    """Holds the author's letters for some `parameters`, kinds of `terms` and `arrays`.

    Each is kept by its name. Only if the spelling `has_groups` does an observation or a measure
    have an index for its group.
    """

    parameters: Mapping[str, str] = field(default_factory=dict)
    terms: Mapping[type, str] = field(default_factory=dict)
    arrays: Mapping[str, str] = field(default_factory=dict)
    has_groups: bool = True
    has_group_last: bool = False

    def letter(self, kind: type) -> str:
        return self.terms.get(kind) or _USUAL.get(kind, kind.__name__)

    def name(self, name: str) -> str:
        """Return the author's name for a parameter, or for the base measure of a set."""
        if mass := _A_MASS.fullmatch(name):
            return f"{self.letter(random.BaseMass)}({mass[1]})"
        return self.parameters.get(name, name)

    def of(self, formula: sympy.Expr) -> sympy.Expr:
        """Return a formula with no random term in the author's letters."""
        symbols = (x for x in formula.free_symbols if self.name(x.name) != x.name)
        renamed = formula.xreplace({x: sympy.Symbol(self.name(x.name)) for x in symbols})
        return renamed.replace(
            lambda x: isinstance(x, Entry) and x.name in self.arrays,
            lambda x: Entry(self.arrays[x.name], *x.indices),
        )


def sentence(
    truth: sympy.Expr,
    relation: str,
    formula: sympy.Expr,
    masses: Sequence[sympy.Expr],
    spelling: Spelling,
) -> str:
    r"""Return a claim in LaTeX, in the author's letters.

    >>> n, alpha = sympy.symbols("n alpha")
    >>> mean = random.mean(random.SpeciesCount([n]))
    >>> print(sentence(mean, "~", alpha * sympy.log(n), [1], Spelling({"alpha": "M"})))
    E[K_{n}] \sim M \log(n)
    """
    words = _Wording(masses, spelling)
    left, right = words.latex(truth), words.latex(formula)
    if relation == "⟺":
        return rf"{left} = 0 \iff {right} = 0"
    if relation in ("O", "o"):
        return f"{left} = {relation}({right})"
    return f"{left} {_SIGNS.get(relation, relation)} {right}"


def in_latex(term: sympy.Expr, masses: Sequence[sympy.Expr], spelling: Spelling) -> str:
    """Return one side of a sentence."""
    return _Wording(masses, spelling).latex(term)


def model_in_latex(model: Component, spelling: Spelling) -> Abbreviation:
    """Return a model's construction, in the author's letters for its parameters."""

    def spelt(part: Any) -> Any:
        return spelling.of(part) if isinstance(part, sympy.Expr) else part.rebuilt(spelt)

    return Abbreviation((spelt(model) if spelling.parameters else model).latex())


class _Wording:
    def __init__(self, masses: Sequence[sympy.Expr], spelling: Spelling) -> None:
        self._masses, self._spelling = masses, spelling

    def latex(self, formula: sympy.Basic | int) -> str:
        plain = self._spelling.of(self._with_words(sympy.sympify(formula)))
        latex = re.sub(r"\\(?:left|right)(?![a-z])", "", to_latex(plain))
        return re.sub(r"\{\(([^{}]*?) \)\}", r"(\1)", latex)  # SymPy has \log{(n )}.

    def _with_words(self, part: sympy.Basic) -> sympy.Basic:
        if isinstance(part, random.BaseMass):
            return self._mass(part.cells)
        if isinstance(part, Term):
            return Abbreviation(self._term(part))
        if isinstance(part, Indicator) and part.has(Term):
            return Abbreviation(rf"\mathbf{{1}}({self._event(part)})")
        if not part.has(Term):
            return part
        if isinstance(part, (sympy.Sum, sympy.Product)):
            sign = r"\sum" if isinstance(part, sympy.Sum) else r"\prod"
            ranges = (map(self.latex, limit) for limit in reversed(part.limits))
            signs = "".join(f"{sign}_{{{i}={first}}}^{{{last}}} " for i, first, last in ranges)
            return Abbreviation(f"{signs}[{self.latex(part.function)}]")
        return part.func(*map(self._with_words, part.args))

    def _list(self, values: Iterable[sympy.Expr]) -> str:
        return ",".join(map(self.latex, values))

    def _indexed(self, kind: type, indices: Sequence[sympy.Expr]) -> str:
        letter = to_latex(sympy.Symbol(self._spelling.letter(kind)))
        if not indices:
            return letter
        return (
            f"{letter}({self._list(indices)})"
            if "_" in letter
            else f"{letter}_{{{self._list(indices)}}}"
        )

    def _draw(self, group: sympy.Expr, index: sympy.Expr) -> str:
        indices = [group, index] if self._spelling.has_groups or group != 1 else [index]
        return self._indexed(random.Label, indices[:: -1 if self._spelling.has_group_last else 1])

    def _measure(self, group: sympy.Expr) -> str:
        return self._indexed(random.Mass, [group] * (self._spelling.has_groups or group != 1))

    def _event(self, happens: sympy.Expr) -> str:
        if happens.is_Mul:
            return ", ".join(map(self._event, happens.args))
        if isinstance(happens, random.InSet):
            is_a_draw, species = isinstance(happens.species, Term), self.latex(happens.species)
            subject = species if is_a_draw else rf"\text{{species }} {species}"
            return rf"{subject} \in {self._set(happens.cells)}"
        condition = happens.args[0] if isinstance(happens, Indicator) else None
        if not isinstance(condition, sympy.Rel):
            return self.latex(happens)
        if isinstance(condition.lhs, random.TimesSeen) and condition.rhs == 0:
            age = "new" if condition.rel_op == "==" else "old"
            return rf"{self._draw(*condition.lhs.args)} \text{{ is {age}}}"
        sign = _SIGNS.get(condition.rel_op, condition.rel_op)
        return f"{self.latex(condition.lhs)} {sign} {self.latex(condition.rhs)}"

    def _mass(self, cells: sympy.Tuple) -> sympy.Expr:
        return sympy.Add(*(self._masses[cell - 1] for cell in cells))

    def _set(self, cells: sympy.Tuple) -> str:
        mass = self._mass(cells)
        if name := _A_MASS.fullmatch(str(mass)) if mass.is_Symbol else None:
            return to_latex(sympy.Symbol(f"P({name[1]})"))[2:-1]
        return rf"\text{{a set of mass }} {self.latex(mass)}"

    def _observations(self, sizes: sympy.Tuple) -> str:
        return rf"{self._list(sizes)} \text{{ observations}}"

    def _given(self, moment: random.Moment) -> str:
        data = [self._observations(moment.data)] if moment.data else []
        given = data + ([self._event(moment.condition)] if moment.condition != 1 else [])
        return rf" \mid {', '.join(given)}" if given else ""

    def _moment(self, term: random.Moment) -> str:
        if isinstance(term, random.Expectation):
            factors = sympy.Mul.make_args(term.body)
            if all(isinstance(x, (Indicator, random.InSet, random.Apart)) for x in factors):
                return f"P({self._event(term.body)}{self._given(term)})"
            return f"E[{self.latex(term.body)}{self._given(term)}]"
        name = "Cor" if isinstance(term, random.Correlation) else "Cov"
        if name == "Cov" and term.first == term.second:
            return rf"\mathrm{{Var}}[{self.latex(term.first)}{self._given(term)}]"
        return rf"\mathrm{{{name}}}[{self._list(term.args[:2])}{self._given(term)}]"

    def _term(self, term: Term) -> str:
        match term:
            case random.Moment():
                return self._moment(term)
            case random.SampleChance():
                return rf"P(\text{{{term.of}, of }} {self._observations(term.data)})"
            case random.EqualMeasures():
                given = rf" \mid {self._observations(term.data)}" if term.data else ""
                return f"P({self._measure(term.first)} = {self._measure(term.second)}{given})"
            case random.EntryChance():
                entry = self.latex(Entry("m", term.group, term.species))
                return rf"P({entry} \mid \text{{the rest}})"
            case random.Label():
                return self._draw(*term.args)
            case random.TimesSeen():
                return rf"\text{{earlier ties of }} {self._draw(*term.args)}"
            case random.Count():
                return self._indexed(type(term), [*term.args[1:], *term.sizes])
            case random.SpeciesAmong():
                count, among = self._indexed(random.SpeciesCount, []), term.args[1:]
                return f"{count}_{{{':'.join(map(self.latex, among))}}}^{{({term.group})}}"
            case random.Apart():
                return r"E_{\ne}"
            case random.OverAtoms():
                return rf"\sum_{{{self.latex(term.index)}}} {self.latex(term.body)}"
            case random.OverDistinctAtoms():
                atoms = rf"{self.latex(term.count)} \text{{ distinct atoms}}"
                return rf"\sum_{{{atoms}}} {self.latex(term.body)}"
            case random.Mass():
                return f"{self._measure(term.group)}({self._set(term.cells)})"
            case random.InSet():
                return rf"\mathbf{{1}}({self._event(term)})"
            case random.Weight() if not self._spelling.has_groups:
                return self._indexed(random.Weight, [term.species])
            case Limit():
                ends = (rf"{self.latex(x.left)} \to {self.latex(x.right)}" for x in term.approaches)
                return rf"\lim_{{{', '.join(ends)}}} [{self.latex(term.body)}]"
        return self._indexed(type(term), term.args)
