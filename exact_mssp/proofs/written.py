"""A proof as it can be read: in text, or in LaTeX for an appendix."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from exact_mssp.printing.expressions import escape_latex, to_latex, to_text
from exact_mssp.printing.page.panels import LINE, laid_out_alone
from exact_mssp.proofs.steps import Equation, Step, step_of
from exact_mssp.proofs.workings import Shown
from exact_mssp.terms.discrete import Stirling


class Fact(NamedTuple):
    """What a proof takes as known: a definition, or a classical identity."""

    text: str
    equations: Sequence[Equation | sympy.Expr] = ()


# Words and formulas in a line, or a display.
Block = Any

_n, _k, _s, _x, _i = sympy.symbols("n k sigma x i")
STIRLING = Fact(
    "Stirling numbers are the sums, over the partitions of n things into k blocks, of the blocks' "
    "weights. They start from 1 at n = k = 0, and obey",
    [
        Equation(
            Stirling(_n + 1, _k, _s),
            Stirling(_n, _k - 1, _s) + (_n - _k * _s) * Stirling(_n, _k, _s),
        ),
        Equation(
            sympy.Sum(
                Stirling(_n, _k, _s) * sympy.Product(_x + _i * _s, (_i, 0, _k - 1)), (_k, 0, _n)
            ),
            sympy.RisingFactorial(_x, _n),
        ),
    ],
)


@dataclass(frozen=True, repr=False)
class Proof:
    """Why a claim holds for all sizes. `reason` says so in a line, and `method` in plain words.

    It rests on the `facts` and on the `lemmas`, which are proved in turn. Each of its `steps` is an
    identity with the certificates that settle it, as SymPy expressions.

    >>> proof = em.verify(em.process("DP"), "gibbs_weight", r"\\alpha^k/(\\alpha)_n").proof
    >>> proof.steps[1].certificates[0].equations
    [Equation(left=F(n + 1, k)/F(n, k), right=1/(alpha + n))]
    """

    reason: str
    method: str
    shown: Sequence[Shown] = ()
    facts: Sequence[Fact] = ()
    lemmas: Sequence[Proof] = ()
    claim: Fact = Fact("")

    @functools.cached_property
    def steps(self) -> list[Step]:
        return [step_of(each) for each in self.shown]

    def every_lemma(self) -> list[Proof]:
        """Each once, and before those that use it."""
        found = (x for lemma in self.lemmas for x in (*lemma.every_lemma(), lemma))
        return [*{repr(lemma.claim): lemma for lemma in found}.values()]

    def _sections(self) -> Iterator[tuple[str, list[Block]]]:
        lemmas = self.every_lemma()
        yield "Claim", _stated(self.claim)
        facts = [fact for each in (self, *lemmas) for fact in each.facts]
        formulas = [x.identity.zero for each in (self, *lemmas) for x in each.shown]
        if sympy.Tuple(*formulas, *(x for fact in facts for x in fact.equations)).has(Stirling):
            facts.append(STIRLING)
        if facts := [*{repr(fact): fact for fact in facts}.values()]:
            yield "Given", [block for fact in facts for block in _stated(fact)]
        for number, lemma in enumerate(lemmas, 1):
            yield f"Lemma {number}", _stated(lemma.claim)
            yield f"Proof of Lemma {number}", [*lemma._argument()]
        yield "Proof", [*self._argument()]

    def _argument(self) -> Iterator[Block]:
        yield [self.method]
        defined: list[Equation] = []
        for step in {repr(step): step for step in self.steps}.values():
            if new := [each for each in step.definitions if each not in defined]:
                yield from (["Write"], *new)
                defined += new
            if step.equation.left == step.equation.right:
                continue
            yield [step.role, *_where(step.conditions), ":"]
            yield step.equation
            for certificate in step.certificates:
                narrower = [x for x in certificate.conditions if x not in step.conditions]
                yield [certificate.kind, *_where(narrower), ":"]
                yield from (*certificate.definitions, *certificate.equations)
        if any(step.pieces > 1 and step.certificates for step in self.steps):
            yield ["At the edges of a range, where a factor vanishes, the same argument applies."]

    def text(self) -> str:
        def line(block: Block) -> str:
            if not isinstance(block, list):
                return f"    {_display(block, _text)}"
            return "".join(x if isinstance(x, str) else _text(x) for x in block)

        return "\n\n".join(f"{x}. " + "\n".join(map(line, own)) for x, own in self._sections())

    def latex(self, width: Any = LINE) -> str:
        """Paragraphs that fit a line of this width. They need amsmath."""

        def line(block: Block) -> str:
            if not isinstance(block, list):
                return laid_out_alone(_display(block, to_latex), width).rstrip()
            return "".join(_words(x) if isinstance(x, str) else f"${to_latex(x)}$" for x in block)

        return "".join(
            "\n".join([rf"\par\medskip\noindent\textbf{{{title}.}}", *map(line, blocks), ""])
            for title, blocks in self._sections()
        )

    def __repr__(self) -> str:
        return self.text()


def _display(formula: Equation | sympy.Expr, write: Callable[[sympy.Expr], str]) -> str:
    return " = ".join(map(write, formula if isinstance(formula, Equation) else [formula]))


def _stated(fact: Fact) -> list[Block]:
    return [[fact.text], *fact.equations]


def _where(conditions: Sequence[Any]) -> list[Any]:
    listed = [part for condition in dict.fromkeys(conditions) for part in (", ", condition)]
    return [", for ", *listed[1:]] if listed else []


def _text(formula: Any) -> str:
    """With an entry as n[j,d], and a dot for a margin."""

    def entry(match: re.Match[str]) -> str:
        return f"{match[1]}[{match[2].replace('ALL', '.').replace(' ', '')}]"

    return re.sub(r"Entry\((\w+), ([^()]*)\)", entry, to_text(formula)).replace("==", "=")


def _words(text: str) -> str:
    return escape_latex(text) + (" " if text.endswith(" ") else "")
