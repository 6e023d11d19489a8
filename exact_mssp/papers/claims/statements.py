"""The claims of the mSSP paper about every mSSP that can be written as statements for `verify`."""

from __future__ import annotations

from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.checking.verify import verify
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.papers.claims import dependence
from exact_mssp.papers.claims.claim import Check, Correction, PublishedClaim, Recorded

_ANY = AnyProcess()
_CORRELATION = r"\mathrm{Cor}[P_j(A), P_k(A)]"
_ACROSS, _WITHIN = "P(X_{j,1} = X_{k,1})", "P(X_{j,1} = X_{j,2})"
_OF_TWO = r"\mathrm{Cor}(X_{j,i}, X_{k,m})"
_NO_OVERLAP = r"E[\pi_{j,h} \pi_{k,h}] = 0"
_APART = r"\mid E_{\neq}] P(E_{\neq})"
_PROPER_SET = "A has base mass strictly between 0 and 1, and both groups have ties."


def _checked(statements: tuple[str, ...], process: AnyProcess = _ANY) -> tuple[str, Check]:
    """Return the statements as they are shown, and their check."""

    def check() -> Verdict:
        return weakest(verify(process, statement) for statement in statements)

    return "; ".join(f"${statement}$" for statement in statements) + ".", check


def _claim(
    source: str,
    *statements: str,
    recorded: Recorded = "proved",
    assuming: str = "",
    process: AnyProcess = _ANY,
    correction: Correction | None = None,
) -> PublishedClaim:
    shown, check = _checked(statements, process)
    return PublishedClaim(source, shown, assuming, check, recorded, correction)


def _cumulative_ranges() -> Correction:
    moment = r"E[P_j(A_1)^{q_1} P_j(A_2)^{q_2}]"
    masses = r"P_0(A_1)^{K_{1:q_1}^{(j)}} P_0(A_2)^{K_{q_1+1:q_1+q_2}^{(j)}}"
    shown, check = _checked((f"{moment} = E[{masses} {_APART}",))
    return Correction(f"The ranges are meant to be cumulative. For two sets, {shown}", check)


CLAIMS = [
    _claim(
        "Prop. 3",
        "E[P_j(A)] = P_0(A)",
        rf"\mathrm{{Var}}[P_j(A)] = {_WITHIN} P_0(A) [1 - P_0(A)]",
    ),
    _claim(
        "Prop. 4",
        rf"{_CORRELATION} = {_ACROSS} / \sqrt{{{_WITHIN} P(X_{{k,1}} = X_{{k,2}})}}",
        assuming=_PROPER_SET,
    ),
    _claim(
        "Corollary 1, (i) and (ii)",
        rf"{_CORRELATION} \ge 0",
        rf"{_CORRELATION} = 0 \iff {_ACROSS} = 0 \iff {_NO_OVERLAP}",
        assuming=_PROPER_SET,
    ),
    _claim(
        "Corollary 1, (iii)",
        f"{_CORRELATION} = {_ACROSS} / {_WITHIN}",
        assuming="The two measures have one law.",
        process=AnyProcess(equal_marginals=True),
    ),
    _claim(
        "Prop. 5",
        rf"{_CORRELATION} = 1 \iff P_j = P_k",
        recorded="refuted",
        assuming=_PROPER_SET,
        correction=dependence.UNIT_CORRELATION,
    ),
    _claim(
        "Prop. 6",
        r"\mathrm{Cor}(\mathbf{1}(X_{j,i} \in A), \mathbf{1}(X_{k,m} \in A)) = "
        "P(X_{j,i} = X_{k,m})",
        rf"{_OF_TWO} = P(X_{{j,i}} = X_{{k,m}}) = P(X_{{j,i}} = X_{{k,m}} \mid X_{{k,m}})",
        assuming="The observations are real, with finite variance.",
    ),
    _claim(
        "Corollary 2",
        rf"{_OF_TWO} \ge 0",
        rf"{_OF_TWO} = 0 \iff P(X_{{j,i}} = X_{{k,m}}) = 0 \iff {_NO_OVERLAP}",
        assuming="As for Prop. 6. The equivalence with independence is not checked.",
    ),
    _claim("Prop. 7", "E[P_j(A)^q] = E[P_0(A)^{K_{1:q}^{(j)}}]", recorded="holds"),
    _claim(
        "Prop. 8",
        r"E[P_j(A_1)^{q_1} \cdots P_j(A_h)^{q_h}] = E[P_0(A_1)^{K_{1:q_1}^{(j)}} \allowbreak "
        r"P_0(A_2)^{K_{q_1+1:q_2}^{(j)}} \cdots P_0(A_h)^{K_{q_{h-1}+1:q_h}^{(j)}} " + _APART,
        recorded="refuted",
        assuming="The sets are disjoint.",
        correction=_cumulative_ranges(),
    ),
    _claim(
        "Theorem 2",
        r"E[P_1(A)^{q_1} \cdots P_J(A)^{q_J}] = E[P_0(A)^{K_{q_1,\ldots,q_J}}]",
        recorded="holds",
    ),
    _claim(
        "Theorem 3",
        r"E[P_1(A_1)^{q_1} \cdots P_J(A_J)^{q_J}] = "
        r"E[P_0(A_1)^{K_{1:q_1}^{(1)}} \cdots P_0(A_J)^{K_{1:q_J}^{(J)}} " + _APART,
        recorded="holds",
        assuming="The sets are disjoint.",
    ),
    _claim(
        "Prop. 9",
        r"\mathrm{pEPPF}_D^{(n)}(\mathbf{n}_1,\ldots,\mathbf{n}_J) = "
        r"E[\sum_{h_1 \neq \ldots \neq h_D} \prod_{j=1}^J \prod_{d=1}^D \pi_{j,h_d}^{n_{j,d}}]",
        recorded="holds",
        assuming="The process is proper.",
        process=AnyProcess(proper=True),
    ),
]
