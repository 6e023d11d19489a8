"""One of each kind of result. Run from the root with a file's name, it stores them all there."""

import contextlib
import math
import pickle
import sys
from fractions import Fraction
from pathlib import Path

import exact_mssp as em

EXAMPLES = Path("examples")
MEAN_OF_PY = r"\frac{(\alpha+\sigma)_n}{\sigma(\alpha+1)_{n-1}} - \alpha/\sigma"


def caught(call):
    try:
        call()
    except em.MSSPError as error:
        return error
    raise AssertionError("no error was raised")


def hdp():
    return em.process("HDP", alpha=1, alpha_0="1/2")


def dp():
    return em.process("DP")


def eppf_of_dp(blocks):
    return em.DP("a").eppf(blocks)


def weight_of_dp(n, k):
    return em.DP(2).eppf([n - k + 1, *[1] * (k - 1)]) / math.factorial(n - k)


def moments_of_a_half(powers):
    return Fraction(1, 2) ** sum(powers)


def peppf_of_hdp(counts):
    return hdp().peppf(counts)


def story_of_a_coin(groups, choose):
    return [choose([1, 2]) for _ in groups]


MAKERS = {
    "functions": lambda: [
        em.SSP(eppf_of_dp).with_parameters(a=2),
        em.Gibbs(discount=0, weight=weight_of_dp),
        em.TreeStickBreaking(em.MomentSplit(moments_of_a_half)),
    ],
    "own models": lambda: [em.MSSP(peppf_of_hdp), em.Story(story_of_a_coin)],
    "catalogue": lambda: [entry.process for entry in em.CATALOGUE.values()],
    "catalogue entry": lambda: em.CATALOGUE["HDP"],
    "own values": lambda: em.process("+PY", alpha_2=3, epsilon="1/2"),
    "priors": lambda: em.process("+DP", epsilon=em.Mixture([("1/2", 0), ("1/2", em.Uniform())])),
    "other priors": lambda: [em.Gamma(2, 1), em.Exponential(1), em.Beta(1, 2), em.Poisson(2)],
    "more priors": lambda: [em.LogNormal(0, 1), em.Geometric("1/2"), em.PointMass(1)],
    "tree": lambda: em.TreeStickBreaking(em.BetaSplit([1, 2], "b"), left=em.DP(1)),
    "weights": lambda: em.FiniteWeights([(1, [[1], ["1/2"]])]),
    "improper": lambda: em.Improper(em.DP(1), diffuse="1/2"),
    "declared": lambda: em.read_model("R ~ DP(u, H); S_j ~ DP(v, R); y_{j,i} ~ S_j"),
    "likelihoods": lambda: [em.NormalInverseGamma(mean=1), em.BetaBernoulli()],
    "domain": lambda: em.POSITIVE,
    "law": lambda: em.process("HDP").law([2, 1]),
    "rounded law": lambda: hdp().law([2, 1], digits=5),
    "classes": lambda: [*hdp().law([2, 1])],
    "count law": lambda: hdp().species_count([2, 1], digits=5),
    "joint law": lambda: hdp().joint_count([2, 1]),
    "augmented law": lambda: hdp().augmented_law([[2], [1]]),
    "predictive": lambda: hdp().predictive([[2, 1]]),
    "outlook": lambda: hdp().outlook([[2, 1]]),
    "new species": lambda: hdp().new_species([[2, 1]], [2]),
    "discovery curve": lambda: em.DP(1).discovery_curve([2, 1], 2),
    "posterior": lambda: hdp().posterior([[1, 0]], em.BetaBernoulli()),
    "fit": lambda: dp().fit([2, 1], digits=6),
    "calibration": lambda: dp().calibrate(tie_within="1/3"),
    "estimate": lambda: em.Estimate(0.5, 0.01),
    "draws": lambda: hdp().posterior_draws([[2, 1], [1, 0]], seed=1, standard_error=0.05),
    "experiment": lambda: em.bandit(
        [[9, 5, 1], [3, 3, 9]], ["uniform"], initial=2, steps=3, runs=2, seed=1
    ),
    "formulas": lambda: [dp().formula(x) for x in ("species_count", "peppf", "species_mean")],
    "formula of groups": lambda: em.process("HDP").formula("peppf"),
    "special values": lambda: [em.process(x).tie_across() for x in ("GM-DP", "GM-sigma", "HNGG")],
    "value under a prior": lambda: em.process("DP", alpha=em.Gamma(2, 1)).tie_within(),
    "parsed": lambda: em.parse_formula(r"\sum_{i=1}^n (a)_i \binom{n}{i} S(n, i)"),
    "refutation": lambda: em.verify(dp(), "tie_within", "1/alpha"),
    "proof of a tie": lambda: em.verify(hdp(), "tie_across", "2/3"),
    "proof in n": lambda: em.verify(em.process("PY"), "species_mean", MEAN_OF_PY),
    "proof of a sum": lambda: em.verify(dp(), r"E[K_n] = \sum_{i=1}^n \alpha/(\alpha+i-1)"),
    "proof of a law": lambda: em.verify(dp(), r"P(K_n=k) = |s(n,k)| \alpha^k/(\alpha)_n"),
    "proof of a rate": lambda: em.verify(dp(), r"E[K_n] \sim \alpha \log n"),
    "verdict on counts": lambda: em.check_peppf(lambda counts: 1),
    "table": lambda: em.table4(["HDP", "+DP"]),
    "table verdict": lambda: em.verify_table(EXAMPLES / "paper.tex"),
    "report": lambda: em.verify_paper(EXAMPLES / "draft.tex"),
    "count table": lambda: em.read_count_table(EXAMPLES / "counts.csv"),
    "sheet": lambda: hdp().law([2]).sheet(),
    "frequency law": lambda: em.ewens.frequency_count_law(em.DP(1), [2, 1], 1, 2),
    "transitions": lambda: em.ewens.ordered_transitions(em.DP(1), [2, 1]),
    "survival": lambda: em.ewens.survival_predictive(em.DP(1), [1, 2, 2]),
    "vectors": lambda: em.testing.vectors("DP(1)", quantities=["tie_within"]),
    "comparison": lambda: em.testing.compare("tests/data/results-version-1.csv"),
    "audit": lambda: em.testing.audit(em.DP(1).sample(3, 400, seed=1), em.DP(1), [3]),
    "failed audit": lambda: em.testing.audit(em.DP(3).sample(3, 400, seed=1), em.DP(1), [3]),
    "formula error": lambda: caught(lambda: em.parse_formula("1 +")),
    "limit error": lambda: caught(lambda: em.DP(1).law(1000)),
    "fit error": lambda: caught(lambda: dp().fit([1, 1])),
}


def those_that_can_be_made():
    """An earlier release lacks some of them."""
    made = {}
    for name, make in MAKERS.items():
        with contextlib.suppress(AttributeError, TypeError, em.InputError):
            made[name] = make()
    return made


if __name__ == "__main__":
    import every_result  # A pickle must name the functions above by this module, not by __main__.

    Path(sys.argv[1]).write_bytes(pickle.dumps(every_result.those_that_can_be_made(), protocol=4))
