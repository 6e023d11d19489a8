"""Favaro and James (2016), with discount sigma and concentration theta."""

import itertools
from collections.abc import Iterator

import sympy
from sympy import Rational, binomial, factorial, gamma, prod, rf

import exact_mssp.api as em
from exact_mssp.claims.claim import Case, Claim, on_cases

sigma, theta = sympy.symbols("sigma theta")
_DP, _PY = em.DP(theta), em.PY(discount=sigma, concentration=theta)
_LARGEST = 4


def _compositions() -> list[tuple[int, ...]]:
    parts = range(1, _LARGEST + 1)
    return [d for k in parts for d in itertools.product(parts, repeat=k) if sum(d) <= _LARGEST]


def _age_ordered() -> em.Verdict:
    def stated(d: tuple[int, ...]) -> sympy.Expr:
        blocks = prod(factorial(n) / r for n, r in zip(d, itertools.accumulate(d)))
        return theta ** len(d) / rf(theta, sum(d)) * blocks

    density, cases = "theta (theta + 1) (1 - u)^(theta - 1)", []
    for d in _compositions():
        cases.append((d, stated(d), em.ewens.regenerative_probability(density, d)))
        cases.append((d, sum(map(stated, itertools.permutations(d))), _DP.eppf(d)))
    routes = "against the Levy density, and summed over orders against the EPPF"
    return on_cases(f"{routes}; n up to {_LARGEST}", cases)


def _transitions() -> em.Verdict:
    cases: list[Case] = []
    for d in _compositions():
        r, n, true = [0, *itertools.accumulate(d)], sum(d), em.ewens.ordered_transitions(_DP, d)
        passes = [Rational(at_risk, at_risk + 1) for at_risk in r]
        for j, p in enumerate(true.join, 1):
            cases.append((d, (d[j - 1] + 1) * prod(passes[j:]) / (theta + n), p))
        for j, q in enumerate(true.new, 1):
            cases.append((d, theta / (theta + n) / (r[j - 1] + 1) * prod(passes[j:]), q))
    return on_cases(f"every step from n up to {_LARGEST}, in theta", cases)


def _frequency_counts() -> Iterator[Case]:
    for blocks, m in itertools.product([[1], [2, 1], [2, 2, 1]], [1, 2, 3]):
        n, k = sum(blocks), len(blocks)
        for times in range(1, 5):
            seen = sum(
                binomial(m, times - i)
                * rf(i - sigma, times - i)
                * rf(theta + n - i + sigma, m - times + i)
                for i in blocks
                if 0 <= times - i <= m
            )
            new = (
                binomial(m, times)
                * rf(1 - sigma, times - 1)
                * (theta + k * sigma)
                * rf(theta + n + sigma, m - times)
            )
            true = em.ewens.frequency_count_law(_PY, blocks, times, m).mean()
            yield f"blocks {blocks}, l = {times}, m = {m}", (seen + new) / rf(theta + n, m), true


def _limit_moments() -> Iterator[Case]:
    blocks, n, k, far = [2, 1], 3, 2, 10**60
    for s, t, times in itertools.product([Rational(1, 2), Rational(3, 4)], [0, 2], [1, 3]):
        process, q = em.PY(discount=s, concentration=t), (t + n) / s
        for order in (1, 2, 3):
            beta = rf(k + t / s, order) / rf(q, order)
            tilted = gamma(q * s + 1) / gamma((q + order) * s + 1) * rf(q + 1, order)
            constant = s * rf(1 - s, times - 1) / factorial(times)
            stated = sympy.N(constant**order * beta * tilted, 30)
            true = em.ewens.limit_moment(process, blocks, times, order, digits=30)
            yield (s, t, times, order), stated, true
            if order == 1:
                mean = em.ewens.expected_frequency_count(process, blocks, times, far, digits=30)
                yield (s, t, times), stated, mean / far**s


CLAIMS = [
    Claim(
        "Favaro and James (2.1)",
        "An ordered partition has probability $\\theta^k\\prod(d_j!/r_j)/(\\theta)_n$, which "
        "arises from the density $\\theta(\\theta+1)(1-u)^{\\theta-1}$.",
        "$r_j=d_1+\\dots+d_j$ and $\\theta>0$.",
        _age_ordered,
    ),
    Claim(
        "Favaro and James, Section 2",
        "The transition probabilities $p_j$ and $q_j$ generate that ordered partition.",
        "As for (2.1).",
        _transitions,
    ),
    Claim(
        "Favaro and James (3.1)",
        "The closed form for the expected number of species seen $l$ times after $m$ more draws.",
        "A Pitman-Yor process.",
        lambda: on_cases(
            "against the exact law, in sigma and theta; n up to 5, m up to 3, l up to 4",
            _frequency_counts(),
        ),
    ),
    Claim(
        "Favaro and James (3.2)",
        "Divided by $m^\\sigma$, that number tends to a constant times a Beta variable times a "
        "tilted stable one.",
        "$\\sigma>0$. Only moments are checked, not almost sure convergence.",
        lambda: on_cases(
            "to 25 digits: three moments of that product, and its mean against (3.1) at m = 1e60",
            _limit_moments(),
            lambda stated, true: bool(abs(stated / true - 1) < 1e-25),
        ),
    ),
]
