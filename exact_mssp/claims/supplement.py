"""Eqs. (S.5) to (S.13) of the mSSP paper, with discount sigma and concentration alpha."""

import itertools
from collections.abc import Callable
from typing import Any

import sympy
from sympy import factorial, gamma, prod, rf

import exact_mssp.api as em
from exact_mssp.claims.claim import Claim, on_cases

Formula = Callable[[list[int], int, int], Any]

sigma, alpha, rho, M, g = sympy.symbols("sigma alpha rho M gamma")
_LARGEST = 5


def _all_blocks() -> list[list[int]]:
    return [list(c.counts[0]) for size in range(1, _LARGEST + 1) for c in em.DP(1).law(size)]


def _eppf(name: str, formula: Formula) -> em.Verdict:
    def eppf(blocks: list[int]) -> Any:
        return formula(blocks, sum(blocks), len(blocks))

    return em.check_eppf(eppf, _LARGEST, equals=em.process(name))


def _restaurant(name: str, weights: Formula) -> em.Verdict:
    def rule(counts: list[list[int]], _: int) -> list[sympy.Expr]:
        chances = weights(counts[0], sum(counts[0]), len(counts[0]))
        return [chance / sum(chances) for chance in chances]

    return em.check_predictive(rule, _LARGEST, equals=em.process(name))


def _dirichlet_weights() -> em.Verdict:
    def from_weights(blocks: list[int], atoms: int) -> sympy.Expr:
        placements = len(list(itertools.permutations(range(atoms), len(blocks))))
        return placements * prod(rf(rho, n) for n in blocks) / rf(atoms * rho, sum(blocks))

    cases = []
    for atoms, blocks in itertools.product((1, 2, 3), _all_blocks()):
        true = em.process("DM", M=atoms).eppf(blocks)
        cases.append((f"M = {atoms}, blocks {blocks}", from_weights(blocks, atoms), true))
    return on_cases(f"from Dirichlet moments, M up to 3 and n up to {_LARGEST}", cases)


def _gnedin_mixture(blocks: list[int], n: int, k: int) -> sympy.Expr:
    """The series over M = k, k + 1, ... is hypergeometric, and SymPy sums it by Gauss's theorem."""
    first = g * rf(1 - g, k - 1) / factorial(k) * em.DM(categories=k, concentration=1).eppf(blocks)
    a, b, c = sympy.symbols("a b c")
    gauss = sympy.hyperexpand(sympy.hyper([a, b], [c], 1))
    return first * gauss.subs({a: k - g, b: k, c: k + n})


_PY = "$0 \\le \\sigma < 1$ and $\\alpha > -\\sigma$."
_DM = "$\\rho > 0$, and $M$ is a positive integer."
_GN = "$0 < \\gamma < 1$."

CLAIMS = [
    Claim(
        "Eq. (S.5)",
        "The Pitman-Yor EPPF is "
        "$\\prod_{i<k}(\\alpha+i\\sigma)\\prod(1-\\sigma)_{n_i-1}/(\\alpha+1)_{n-1}$.",
        _PY,
        lambda: _eppf(
            "PY",
            lambda b, n, k: (
                prod(alpha + i * sigma for i in range(1, k))
                * prod(rf(1 - sigma, m - 1) for m in b)
                / rf(alpha + 1, n - 1)
            ),
        ),
    ),
    Claim(
        "Eq. (S.6)",
        "Its predictive weights are $n_i-\\sigma$, and $\\alpha+k\\sigma$ for a new species.",
        _PY,
        lambda: _restaurant("PY", lambda b, n, k: [m - sigma for m in b] + [alpha + k * sigma]),
    ),
    Claim(
        "Eq. (S.7)",
        "The Dirichlet EPPF is $\\alpha^k\\Gamma(\\alpha)\\prod(n_i-1)!/\\Gamma(\\alpha+n)$.",
        "$\\alpha > 0$.",
        lambda: _eppf(
            "DP",
            lambda b, n, k: (
                alpha**k * gamma(alpha) / gamma(alpha + n) * prod(factorial(m - 1) for m in b)
            ),
        ),
    ),
    Claim(
        "Eq. (S.8)",
        "Its predictive weights are $n_i$, and $\\alpha$ for a new species.",
        "$\\alpha > 0$.",
        lambda: _restaurant("DP", lambda b, n, k: [*map(sympy.Integer, b), alpha]),
    ),
    Claim(
        "Eq. (S.9)",
        "The Dirichlet-multinomial process puts symmetric Dirichlet weights on $M$ atoms.",
        _DM,
        _dirichlet_weights,
    ),
    Claim(
        "Eq. (S.10)",
        "Its EPPF is "
        "$\\frac{M!}{(M-k)!}\\Gamma(\\rho M)\\prod\\Gamma(n_i+\\rho)"
        "/(\\Gamma(n+\\rho M)\\Gamma(\\rho)^k)$.",
        _DM,
        lambda: _eppf(
            "DM",
            lambda b, n, k: (
                factorial(M)
                / factorial(M - k)
                * gamma(rho * M)
                / gamma(n + rho * M)
                * prod(gamma(m + rho) / gamma(rho) for m in b)
            ),
        ),
    ),
    Claim(
        "Eq. (S.11)",
        "Its predictive weights are $n_i+\\rho$, and $\\rho(M-k)$ for a new species.",
        _DM,
        lambda: _restaurant("DM", lambda b, n, k: [m + rho for m in b] + [rho * (M - k)]),
    ),
    Claim(
        "Eq. (S.12)",
        "Gnedin's EPPF mixes that of $\\rho=1$ over $M$, with "
        "$P(M=m)=\\gamma(1-\\gamma)_{m-1}/m!$.",
        _GN,
        lambda: _eppf("GN", _gnedin_mixture),
    ),
    Claim(
        "Eq. (S.13)",
        "Its predictive weights are $(n_i+1)(n-k+\\gamma)$, and $k^2-k\\gamma$ for a new species.",
        _GN,
        lambda: _restaurant(
            "GN", lambda b, n, k: [(m + 1) * (n - k + g) for m in b] + [k**2 - k * g]
        ),
    ),
]
