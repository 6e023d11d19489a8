"""A document that derives each formula of Table 4 from its model's definition."""

from __future__ import annotations

from collections.abc import Iterator

import sympy

from exact_mssp.checking.identity import are_identical
from exact_mssp.checking.verify import verify
from exact_mssp.checking.vocabulary import vocabulary
from exact_mssp.formulas.derivation import Derivation
from exact_mssp.models import catalogue
from exact_mssp.papers.table4.crosscheck import check_formula, published_formula
from exact_mssp.papers.table4.published import TABLE_4
from exact_mssp.printing.expressions import escape_latex
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.proofs.written import Argument, Equalities, Fact, Proof, paragraphs
from exact_mssp.quantities.named import ask
from exact_mssp.statements.wording import Spelling, model_in_latex
from exact_mssp.tables import latex

_INTRODUCTION = r"""These are the formulas of Table 4 in Franzolini, Lijoi, Pr\"unster and Rebaudo,
Multivariate Species Sampling Models (arXiv:2503.24004v1). The table's groups $j$ and $k$ are groups
1 and 2 here, and $(x)_n = x(x+1)\cdots(x+n-1)$. The first section reduces the correlation to the
chances of ties, and each later one derives those for one row."""
_CORRELATION = (
    "Cor[P_1(A), P_2(A)] = P(X_{1,1} = X_{2,1}) / sqrt(P(X_{1,1} = X_{1,2}) P(X_{2,1} = X_{2,2}))"
)


def general_correlation() -> Proof:
    proof = verify(catalogue.process("mSSP"), _CORRELATION).proof
    assert proof is not None
    return proof


def row_argument(name: str) -> Argument:
    """Return the derivation of the row's two ties, and then of its correlation."""
    process = catalogue.process(name)
    derivation = Derivation(process, lambda model: model_in_latex(model, Spelling()))
    steps = derivation.steps

    def conclude(column: str, words: str, term: str, formula: sympy.Expr) -> None:
        published, derived = published_formula(name, column), formula.xreplace(derivation.values)
        is_exact = are_identical(published, derived, vocabulary(process, ask(column))[0])
        sides = Equalities(Abbreviation(term), formula, derived, *[published] * is_exact)
        steps.append(Fact((words,), [sides], is_a_conclusion=True))
        if not is_exact:
            verdict = check_formula(name, column, getattr(TABLE_4[name], column))
            grounds = f"{verdict.status}: {verdict.reason.partition(';')[0]}"
            steps.append(
                Fact(f"The table writes this otherwise. Compared with it, that {grounds}.")
            )

    within = derivation.chance(((2, 0),))
    conclude("tie_within", "Ties within.", "P(X_{1,1} = X_{1,2})", within)
    across = derivation.chance(((1, 1),))
    conclude("tie_across", "Ties across.", "P(X_{1,1} = X_{2,1})", across)
    other = derivation.chance(((0, 2),))
    ratio = across / (within if other == within else sympy.sqrt(within * other))
    conclude("correlation", "Correlation.", r"\mathrm{Cor}[P_1(A),P_2(A)]", ratio)
    return Argument([x for x in derivation.facts if x != derivation.notation], steps)


def _sections() -> Iterator[str]:
    yield rf"\subsection*{{The correlation of any mSSP}}{general_correlation().latex()}"
    for name in TABLE_4:
        title = escape_latex(f"{name}: {catalogue.CATALOGUE[name].description}")
        argument = row_argument(name)
        yield f"\\subsection*{{{title}}}\n{paragraphs([*argument.facts, *argument.steps])}"


def files() -> dict[str, str]:
    title = "The formulas of Table 4, derived"
    return {"proofs.tex": latex.article(title, [_INTRODUCTION, *_sections()])}
