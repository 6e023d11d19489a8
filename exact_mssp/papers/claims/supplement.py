"""Checks eqs. (S.5) to (S.13) of the mSSP paper, with discount sigma and concentration alpha."""

import itertools

import sympy
from sympy import prod, rf

import exact_mssp as em
from exact_mssp.checking.verdict import weakest
from exact_mssp.papers.claims.claim import PublishedClaim, on_cases

_LARGEST = 5
_PY = r"$0 \le \sigma < 1$ and $\alpha > -\sigma$."
_DP = r"$\alpha > 0$."
_DM = r"$\rho > 0$, and $M$ is a positive integer."
_GN = r"$0 < \gamma < 1$."


def _eppf(source: str, name: str, words: str, formula: str, assumptions: str) -> PublishedClaim:
    """Return a claim about an EPPF. The formula that the ledger prints is the one checked."""

    def check() -> em.Verdict:
        return em.verify(em.process(name), "eppf", formula, up_to=_LARGEST)

    return PublishedClaim(source, f"{words} ${formula}$.", assumptions, check, "proved")


def _restaurant(source: str, name: str, seen: str, new: str, assumptions: str) -> PublishedClaim:
    total = rf"{new} + \sum_{{h=1}}^k \left({seen.replace('n_i', 'n_h')}\right)"

    def chance(weight: str, species: str) -> em.Verdict:
        formula = rf"\frac{{{weight}}}{{{total}}}"
        return em.verify(em.process(name), "predictive", formula, up_to=_LARGEST, species=species)

    statement = f"Its predictive weights are ${seen}$, and ${new}$ for a new species."
    return PublishedClaim(
        source,
        statement,
        assumptions,
        lambda: weakest([chance(seen, "i"), chance(new, "new")]),
        "proved",
    )


def _dirichlet_weights() -> em.Verdict:
    rho = sympy.Symbol("rho")

    def from_weights(blocks: list[int], atoms: int) -> sympy.Expr:
        placements = len(list(itertools.permutations(range(atoms), len(blocks))))
        return placements * prod(rf(rho, n) for n in blocks) / rf(atoms * rho, sum(blocks))

    every = [list(c.counts[0]) for size in range(1, _LARGEST + 1) for c in em.DP(1).law(size)]
    cases = []
    for atoms, blocks in itertools.product((1, 2, 3), every):
        true = em.process("DM", M=atoms).eppf(blocks)
        cases.append((f"M = {atoms}, blocks {blocks}", from_weights(blocks, atoms), true))
    return on_cases(f"from Dirichlet moments, M up to 3 and n up to {_LARGEST}", cases)


CLAIMS = [
    _eppf(
        "Eq. (S.5)",
        "PY",
        "The Pitman-Yor EPPF is",
        r"\frac{\prod_{i=1}^{k-1}(\alpha+i\sigma)}{(\alpha+1)_{n-1}}"
        r"\prod_{i=1}^k(1-\sigma)_{n_i-1}",
        _PY,
    ),
    _restaurant("Eq. (S.6)", "PY", r"n_i-\sigma", r"\alpha+k\sigma", _PY),
    _eppf(
        "Eq. (S.7)",
        "DP",
        "The Dirichlet EPPF is",
        r"\frac{\alpha^k\Gamma(\alpha)}{\Gamma(\alpha+n)}\prod_{i=1}^k(n_i-1)!",
        _DP,
    ),
    _restaurant("Eq. (S.8)", "DP", "n_i", r"\alpha", _DP),
    PublishedClaim(
        "Eq. (S.9)",
        "The Dirichlet-multinomial process puts symmetric Dirichlet weights on $M$ atoms.",
        _DM,
        _dirichlet_weights,
    ),
    _eppf(
        "Eq. (S.10)",
        "DM",
        "Its EPPF is",
        r"\frac{M!}{(M-k)!}\frac{\Gamma(\rho M)}{\Gamma(n+\rho M)\Gamma(\rho)^k}"
        r"\prod_{i=1}^k\Gamma(n_i+\rho)",
        _DM,
    ),
    _restaurant("Eq. (S.11)", "DM", r"n_i+\rho", r"\rho(M-k)", _DM),
    _eppf(
        "Eq. (S.12)",
        "GN",
        r"Gnedin's EPPF mixes that of $\rho=1$ over $M$, with chances "
        r"$\gamma(1-\gamma)_{M-1}/M!$; it is",
        r"\left(\prod_{i=1}^k n_i!\right)"
        r"\sum_{M=k}^\infty\frac{\gamma(1-\gamma)_{M-1}}{M!}\frac{M!}{(M-k)!\,(M)_n}",
        _GN,
    ),
    _restaurant("Eq. (S.13)", "GN", r"(n_i+1)(n-k+\gamma)", r"k^2-k\gamma", _GN),
]
