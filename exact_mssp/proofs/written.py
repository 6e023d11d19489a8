"""A proof as it can be read: in text, or in LaTeX for an appendix."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from exact_mssp.printing.expressions import escape_latex, to_latex, to_text
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.printing.page.panels import LINE, laid_out_alone
from exact_mssp.proofs.steps import Equation, Step, step_of
from exact_mssp.proofs.workings import Shown
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.discrete import Stirling


class NoArgumentError(Exception):
    """Says that an argument would be too long to write, or rests on what cannot be shown."""


@stored
class Equalities(tuple[sympy.Expr, ...]):
    """Holds sides that are all equal, in the order in which they are shown, each only once."""

    def __new__(cls, *sides: sympy.Expr) -> Equalities:
        return super().__new__(cls, dict.fromkeys(sides))

    def __getnewargs__(self) -> tuple[sympy.Expr, ...]:
        return tuple(self)


@stored
class Fact(NamedTuple):
    """Holds some words and the displays that follow them. The words may include formulas."""

    text: str | tuple[str | sympy.Expr, ...]
    equations: Sequence[Equation | Equalities | sympy.Expr] = ()
    is_a_conclusion: bool = False


@stored
class Argument(NamedTuple):
    """Holds `facts` that are taken as known, and `steps` that each follow from what is before."""

    facts: Sequence[Fact]
    steps: Sequence[Fact]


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


@public
@dataclass(frozen=True, repr=False)
class Proof:
    """A `Proof` says why a claim holds: `reason` in a line, and `method` in plain words.

    It rests on the `facts` and on the `lemmas`, which are proved in turn. Each of its `steps` is an
    identity with the certificates that settle it, as SymPy expressions. One about a fixed number
    of observations, or about a rate, has an `argument` in their place.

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
    # The argument, or what works it out.
    worked: Argument | Callable[[], Argument | None] | None = None
    # The author's name for each parameter that has one.
    letters: Mapping[str, str] | None = None
    # Until its claim is put into words: the model, the term and the formula.
    about: tuple[Any, sympy.Expr, sympy.Expr] | None = None

    @functools.cached_property
    def argument(self) -> Argument | None:
        return self.worked() if callable(self.worked) else self.worked

    @property
    def has_an_argument(self) -> bool:
        """Return whether there is more to show than that the sides were computed and are equal."""
        if self.lemmas and not (self.shown or self.argument):
            return any(lemma.has_an_argument for lemma in self.lemmas)
        return bool(self.method or self.argument)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"worked": self.argument}

    @functools.cached_property
    def steps(self) -> list[Step]:
        return [step_of(each) for each in self.shown]

    def every_lemma(self) -> list[Proof]:
        """Return all the lemmas, each once, and before those that use it."""
        found = (x for lemma in self.lemmas for x in (*lemma.every_lemma(), lemma))
        return [*{repr(lemma.claim): lemma for lemma in found}.values()]

    def _sections(self) -> Iterator[tuple[str, list[Block]]]:
        lemmas = self.every_lemma()
        yield "Claim", _stated(self.claim)
        if not self.has_an_argument:
            yield "No proof is shown", [[self._why_none]]
            return
        arguments = (each.argument for each in (self, *lemmas) if each.argument)
        facts = [fact for each in (self, *lemmas) for fact in each.facts]
        facts += [fact for each in arguments for fact in each.facts]
        formulas = [x.identity.zero for each in (self, *lemmas) for x in each.shown]
        if sympy.Tuple(
            *formulas,
            *(tuple(x) if isinstance(x, tuple) else x for fact in facts for x in fact.equations),
        ).has(Stirling):
            facts.append(STIRLING)
        if facts := [*{repr(fact): fact for fact in facts}.values()]:
            yield "Given", [block for fact in facts for block in _stated(fact)]
        for number, lemma in enumerate(lemmas, 1):
            yield f"Lemma {number}", _stated(lemma.claim)
            yield f"Proof of Lemma {number}", [*lemma._blocks()]
        yield "Proof", [*self._blocks()]

    @property
    def _why_none(self) -> str:
        return (
            f"There is no argument to show. The sides were computed exactly, and the verdict is: "
            f"{self.reason}."
        )

    def _blocks(self) -> Iterator[Block]:
        if self.argument:
            yield from (block for step in self.argument.steps for block in _stated(step))
        else:
            yield [self.method or self._why_none]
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

    def _in_the_authors_letters(self) -> list[tuple[str, list[Block]]]:
        """Return the sections of the proof, with the author's letters for the parameters.

        A letter of the proof's own that the author uses for a parameter gets a prime.
        """
        names = {old: new for old, new in (self.letters or {}).items() if old != new}
        names = {new: f"{new}prime" for new in names.values()} | names

        def spelt(part: Any) -> Any:
            if isinstance(part, (list, Equation, Equalities)):
                parts = [*map(spelt, part)]
                return parts if isinstance(part, list) else Equalities(*parts)
            if not isinstance(part, sympy.Basic):
                return part
            own = (x for x in part.atoms(sympy.Symbol) if not isinstance(x, Abbreviation))
            renamed = {x: sympy.Symbol(names[x.name]) for x in own if x.name in names}
            with sympy.evaluate(False):
                return part.xreplace(renamed)

        return [(title, spelt(blocks) if names else blocks) for title, blocks in self._sections()]

    def text(self) -> str:
        def line(block: Block) -> str:
            if not isinstance(block, list):
                return f"    {_display(block, _text)}"
            return "".join(x if isinstance(x, str) else _text(x) for x in block).rstrip()

        sections = self._in_the_authors_letters()
        return "\n\n".join(f"{x}. " + "\n".join(map(line, own)) for x, own in sections)

    def latex(self, width: str | float = LINE) -> str:
        """Return paragraphs that fit a line of this width. They need amsmath."""
        return "".join(
            _paragraph(title, blocks, width) for title, blocks in self._in_the_authors_letters()
        )

    def __repr__(self) -> str:
        return self.text()


def paragraphs(facts: Sequence[Fact], width: str | float = LINE) -> str:
    """Return the facts in LaTeX. The words of a conclusion are its title."""
    return "".join(
        _paragraph(str(fact.text[0]).rstrip("."), fact.equations, width)
        if fact.is_a_conclusion
        else "\\par\\noindent " + _lines(_stated(fact), width)
        for fact in facts
    )


def _paragraph(title: str, blocks: Sequence[Block], width: str | float) -> str:
    return f"\\par\\medskip\\noindent\\textbf{{{title}.}}\n{_lines(blocks, width)}"


def _lines(blocks: Sequence[Block], width: str | float) -> str:
    def line(block: Block) -> str:
        if not isinstance(block, list):
            return laid_out_alone(_display(block, to_latex), width).rstrip()
        return "".join(_words(x) if isinstance(x, str) else _inline(x) for x in block)

    return "".join(f"{line(block)}\n" for block in blocks)


def _inline(formula: sympy.Expr) -> str:
    """Return a formula as inline LaTeX, in which a line may break after each comma.

    Its brackets are not sized, since that would prevent the breaks.
    """
    plain = re.sub(r"\\(?:left|right)(?![a-z])", "", to_latex(formula))
    return "$" + plain.replace(", ", r",\allowbreak ") + "$"


def _display(
    formula: sympy.Expr | tuple[sympy.Expr, ...], write: Callable[[sympy.Expr], str]
) -> str:
    sides = map(write, formula if isinstance(formula, tuple) else [formula])
    return " = ".join(side for side, _ in itertools.groupby(sides))


def _stated(fact: Fact) -> list[Block]:
    return [[fact.text] if isinstance(fact.text, str) else [*fact.text], *fact.equations]


def _where(conditions: Sequence[sympy.Basic]) -> list[str | sympy.Basic]:
    listed = [part for condition in dict.fromkeys(conditions) for part in (", ", condition)]
    return [", for ", *listed[1:]] if listed else []


def _text(formula: sympy.Basic) -> str:
    """Return a formula as text, with an entry as n[j,d], and a dot for a margin."""

    def entry(match: re.Match[str]) -> str:
        return f"{match[1]}[{match[2].replace('ALL', '.').replace(' ', '')}]"

    text = re.sub(r"Entry\((\w+), ([^()]*)\)", entry, to_text(formula)).replace("==", "=")
    return re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}|\\(?:left|right)(?![a-z])", r"\1", text)


def _words(text: str) -> str:
    return " " * text.startswith(" ") + escape_latex(text) + " " * text.endswith(" ")
