"""Checks the claims of Favaro and James (2016), with discount sigma and concentration theta."""

import itertools
from collections.abc import Iterator

import sympy
from sympy import Rational, binomial, factorial, gamma, prod, rf

import exact_mssp as em
from exact_mssp.papers.claims.claim import PublishedClaim, Trial, on_cases
from exact_mssp.proofs.algebra import Algebra
from exact_mssp.proofs.identities import Prover
from exact_mssp.proofs.regions import Region

sigma, theta = sympy.symbols("sigma theta")
_DP, _PY = em.DP(theta), em.PY(discount=sigma, concentration=theta)
_LARGEST = 4
_FREQUENCY_COUNT = r"m_i=\sum_{h=1}^k\mathbf{1}\{n_h=i\}"
_FREQUENCY_MEAN = (
    r"\sum_{i=1}^l\binom{m}{l-i}m_i(i-\sigma)_{l-i}"
    r"\frac{(\theta+n-i+\sigma)_{m-l+i}}{(\theta+n)_m}"
    r"+\binom{m}{l}(1-\sigma)_{l-1}(\theta+k\sigma)\frac{(\theta+n+\sigma)_{m-l}}{(\theta+n)_m}"
)


def _compositions(largest: int = _LARGEST) -> list[tuple[int, ...]]:
    parts = range(1, largest + 1)
    return [d for k in parts for d in itertools.product(parts, repeat=k) if sum(d) <= largest]


def _age_ordered() -> em.Verdict:
    def stated(d: tuple[int, ...]) -> sympy.Expr:
        blocks = prod(factorial(n) / r for n, r in zip(d, itertools.accumulate(d)))
        return theta ** len(d) / rf(theta, sum(d)) * blocks

    density, cases = "theta (theta + 1) (1 - u)^(theta - 1)", []
    for d in _compositions():
        cases.append((d, stated(d), em.ewens.regenerative_probability(density, d)))
        cases.append((d, sum(map(stated, itertools.permutations(d))), _DP.eppf(d)))
    routes = "against the Levy density, and summed over orders against the EPPF"
    small = on_cases(f"{routes}; n up to {_LARGEST}", cases)
    if not small or not _last_block_follows_density():
        return small
    return em.Verdict(
        "proved",
        "for all blocks, by induction on k: a last block of d among r multiplies it by the chance "
        "that the density gives, whose total over d telescopes",
    )


def _last_block_follows_density() -> bool:
    """Return whether the stated chance of a last block is proved to follow from the density.

    The rate of one block of d among r is the integral of u^d (1 - u)^(r - d) x the density.
    """
    a, b, j = sympy.symbols("a b j", cls=sympy.Dummy)
    d, r = a + 1, a + b + 1

    def rate(size: sympy.Expr) -> sympy.Expr:
        return theta * (theta + 1) * sympy.beta(size + 1, r - size + theta)

    stated = theta * factorial(d) / (r * rf(theta + r - d, d))
    total = sympy.Sum(binomial(r, j) * rate(j), (j, 1, r))
    return Prover(Region(Algebra(), (a, b))).shows_zero(stated * total - rate(d))


def _transitions() -> em.Verdict:
    cases: list[Trial] = []
    for d in _compositions():
        r, n, true = [0, *itertools.accumulate(d)], sum(d), em.ewens.ordered_transitions(_DP, d)
        passes = [Rational(at_risk, at_risk + 1) for at_risk in r]
        for j, p in enumerate(true.join, 1):
            cases.append((d, (d[j - 1] + 1) * prod(passes[j:]) / (theta + n), p))
        for j, q in enumerate(true.new, 1):
            cases.append((d, theta / (theta + n) / (r[j - 1] + 1) * prod(passes[j:]), q))
    return on_cases(f"every step from n up to {_LARGEST}, in theta", cases)


def _averaged_masses() -> Iterator[Trial]:
    """Yield each predictive mass, averaged over the times, with the chance of its transition.

    Given their order, the gaps between times are exponential, at the rate of any death.
    """
    for s, t in [(0, theta), (Rational(1, 3), Rational(5, 2))]:
        process = em.PY(discount=s, concentration=t)
        for d in _compositions(_LARGEST - 1):
            gaps = sympy.symbols(f"gap:{len(d)}", positive=True)
            at_risk = reversed([*itertools.accumulate(d)])
            rates = {gap: _death_rate(s, t, r) for gap, r in zip(gaps, at_risk)}
            ends = zip(itertools.accumulate(gaps), reversed(d))
            found = em.ewens.survival_predictive(process, [x for x, n in ends for _ in range(n)])
            true = em.ewens.ordered_transitions(process, d)
            masses = [*found.atoms.values()][::-1] + [x.mass for x in found.intervals][::-1]
            for mass, chance in zip(masses, [*true.join, *true.new], strict=True):
                yield (s, t, d), _over_gaps(mass, rates), chance


def _death_rate(s: sympy.Expr, t: sympy.Expr, at_risk: int) -> sympy.Expr:
    """Return the integral of 1 - (1 - u)^r against the Levy density, over that of u."""
    return at_risk * rf(t + 1, at_risk - 1) / rf(t + 2 - s, at_risk - 1)


def _over_gaps(mass: sympy.Expr, rates: dict[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """Return the mean of a sum of exponentials, in which E exp(-h gap) is rate / (rate + h)."""
    total = sympy.S.Zero
    for term in sympy.Add.make_args(sympy.expand_mul(mass)):
        slopes = {gap: sympy.cancel(term.diff(gap) / term) for gap in rates}
        shares = (rates[gap] / (rates[gap] - slopes[gap]) for gap in rates)
        total += term.xreplace(dict.fromkeys(rates, 0)) * prod(shares)
    return total


def _limit_moments() -> Iterator[Trial]:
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
    PublishedClaim(
        "Favaro and James (2.1)",
        "An ordered partition has probability $\\theta^k\\prod(d_j!/r_j)/(\\theta)_n$, which "
        "arises from the density $\\theta(\\theta+1)(1-u)^{\\theta-1}$.",
        "$r_j=d_1+\\dots+d_j$ and $\\theta>0$.",
        _age_ordered,
        "proved",
    ),
    PublishedClaim(
        "Favaro and James, Section 2",
        "The transition probabilities $p_j$ and $q_j$ generate that ordered partition.",
        "As for (2.1).",
        _transitions,
    ),
    PublishedClaim(
        "Favaro and James, Section 2, prediction",
        "The predictive masses $p_j^*$ at the survival times, and $q_j^*$ between them, average "
        "to $p_j$ and $q_j$ over the times, given their order.",
        "As for (2.1), with $\\Lambda_0(s)=s$; and its Pitman-Yor version.",
        lambda: on_cases(
            f"n up to {_LARGEST - 1}, in theta and for one Pitman-Yor process", _averaged_masses()
        ),
    ),
    PublishedClaim(
        "Favaro and James (3.1)",
        "The expected number of species seen $l$ times after $m$ more draws is "
        f"${_FREQUENCY_MEAN}$.",
        f"A Pitman-Yor process, and ${_FREQUENCY_COUNT}$.",
        lambda: em.verify(_PY, "frequency_mean", _FREQUENCY_MEAN, where=_FREQUENCY_COUNT, up_to=5),
        "proved",
    ),
    PublishedClaim(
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
