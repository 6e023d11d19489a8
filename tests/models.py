"""The processes that the battery runs on, and helpers for comparing their values."""

import dataclasses
import zlib
from fractions import Fraction

import stories
import sympy

import exact_mssp as em
from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.components.component import constructions
from exact_mssp.models.compound import Compound
from exact_mssp.models.compound_gamma import CompoundGammaIntegral

F = Fraction
STORIED = [
    "DP",
    "PY",
    "DM",
    "GN",
    "HDP",
    "HPY",
    "HDM",
    "HGN",
    "NDP",
    "NPY",
    "NDM",
    "NGN",
    "+DP",
    "+PY",
    "+DM",
    "+GN",
    "HHDP",
    "nCAM",
    "semi-HDP",
    "fiSAN",
    "thinned-DDP",
]
OUTCOMES = [
    (F(1, 3), [[F(1, 2), F(1, 3)], [F(0), F(1)], [F(1, 5), F(1, 5)]]),
    (F(2, 3), [[F(1, 4), F(3, 4)], [F(1, 2), F(1, 7)], [F(1), F(0)]]),
]


def value(name):
    """A valid value for a parameter, different for different names."""
    number = zlib.crc32(name.encode())
    if name.startswith("M"):
        return F(2 + number % 3)
    if name.startswith(("sigma", "gamma", "epsilon", "kappa", "z", "p")):
        return F(1 + number % 6, 7)
    return F(1 + number % 8, 3)


def numeric(process):
    return process.with_parameters({s.name: value(s.name) for s in process.symbols(4)})


def ewens(blocks):
    theta = sympy.Symbol("theta")
    above = theta ** len(blocks) * sympy.Mul(*(sympy.factorial(n - 1) for n in blocks))
    return above / sympy.rf(theta, sum(blocks))


def _pooled_ewens(counts):
    return ewens([*map(sum, zip(*counts))])


_restaurant = stories.hierarchical(
    lambda _: stories.dirichlet(sympy.Symbol("a")), stories.dirichlet(1)
)


def uniform_moments(powers):
    return F(1, 1 + sum(powers))


_split, _dp = em.BetaSplit("a", "b"), lambda name: stories.dirichlet(value(name))

# Models outside the catalogue, each with its story.
COMPOSED = {
    "three levels": (
        em.Hierarchical(em.Gnedin("gamma"), base=em.Hierarchical(em.DP("a"), base=em.DP("b"))),
        stories.hierarchical(
            lambda _: stories.gnedin(value("gamma")),
            stories.hierarchical(lambda _: _dp("a"), _dp("b")),
        ),
    ),
    "hospitals in regions": (
        em.Hierarchical(
            em.DP("a"), base=em.Hierarchical(em.DP("b_j"), base=em.DP("c")), parents=[2, 1, 2]
        ),
        stories.with_parents(
            lambda _: _dp("a"),
            stories.hierarchical(lambda j: _dp(f"b_{j + 1}"), _dp("c")),
            [2, 1, 2],
        ),
    ),
    "one group of several": (
        em.Nested(em.OneGroup(em.Independent(em.DP("b_j")), 2), em.Sticks(_split)),
        stories.nested(_dp("b_2"), stories.beta_sticks(value("a"), value("b"))),
    ),
    "unlike groups": (
        em.Hierarchical(
            lambda j: em.DP(f"a_{j}") if j % 2 else em.Gnedin("gamma"), base=em.DP("b")
        ),
        stories.hierarchical(
            lambda j: stories.gnedin(value("gamma")) if j % 2 else _dp(f"a_{j + 1}"), _dp("b")
        ),
    ),
    "own parameters": (
        em.process("HPY", alpha_j="alpha_j", sigma_2="1/5"),
        stories.hierarchical(
            lambda j: stories.pitman_yor(
                F(1, 5) if j == 1 else value("sigma"), value(f"alpha_{j + 1}")
            ),
            stories.pitman_yor(value("sigma_0"), value("alpha_0")),
        ),
    ),
    "nested, unlike clusters": (
        em.Nested(em.DP("b"), em.Independent(lambda j: em.DP(f"a_{j}"))),
        stories.nested(_dp("b"), stories.independent(lambda j: _dp(f"a_{j + 1}"))),
    ),
    "user's EPPF": (
        em.Additive(em.SSP(ewens), shared=em.DP("a"), weights="epsilon"),
        stories.additive(lambda _: _dp("theta"), _dp("a"), lambda _: value("epsilon")),
    ),
    "user's story": (
        em.Story(_restaurant, domain={"a": (0, None)}),
        stories.hierarchical(lambda _: _dp("a"), stories.dirichlet(F(1))),
    ),
    "user's pEPPF": (em.MSSP(_pooled_ewens, domain={"theta": (0, None)}), _dp("theta")),
    "sticks cut short": (
        em.Sticks(_split, atoms=3),
        stories.tree(
            value("a"), value("b"), False, right=stories.tree(value("a"), value("b"), False)
        ),
    ),
    "skipping on their own": (
        em.Sticks(em.ThinnedSplit(em.BetaSplit(1, "a", shared=False), keep="p")),
        stories.skipping(value("a"), value("p")),
    ),
    "user's V": (
        em.Gibbs(
            discount=0,
            weight=lambda n, k: ewens([1] * k) / sympy.rf(sympy.Symbol("theta") + k, n - k),
        ),
        _dp("theta"),
    ),
    "improper": (
        em.Improper(em.CommonAtoms("b"), diffuse="kappa"),
        stories.improper(stories.common_atoms(value("b")), value("kappa")),
    ),
    "finite weights": (em.FiniteWeights(OUTCOMES), stories.finite_weights(OUTCOMES)),
    "tree": (
        em.TreeStickBreaking(
            _split,
            left=em.TreeStickBreaking(em.MomentSplit(uniform_moments)),
            right=em.TreeStickBreaking(em.BetaSplit(2, 3, shared=True)),
        ),
        stories.tree(
            value("a"),
            value("b"),
            False,
            left=stories.tree(F(1), F(1), True),
            right=stories.tree(F(2), F(3), True),
        ),
    ),
    "discrete prior": (
        em.process("NDP", alpha=1, beta=em.Mixture([("1/3", 1), ("2/3", 5)])),
        stories.mixture(
            (F(1, 3), stories.named("NDP", lambda _: F(1))),
            (F(2, 3), stories.named("NDP", {"alpha": F(1), "beta": F(5)}.get)),
        ),
    ),
    "prior shared by groups": (
        em.Independent(em.DP("a")).with_parameters(a=em.Mixture([("1/3", 1), ("2/3", 5)])),
        stories.mixture(
            (F(1, 3), stories.independent(lambda _: stories.dirichlet(F(1)))),
            (F(2, 3), stories.independent(lambda _: stories.dirichlet(F(5)))),
        ),
    ),
}

WITH_STORY = {name: (em.process(name), stories.named(name, value)) for name in STORIED} | COMPOSED
EVERY = {name: entry.process for name, entry in em.CATALOGUE.items()}
EVERY |= {name: process for name, (process, _) in COMPOSED.items()}
EVERY |= {
    "DP with a prior": em.process("DP", alpha=em.Gamma("3/4", 1)),
    "dynamic MFM": em.read_model("DM(categories=M, concentration=2/M)", ["M~Poisson(2, start=1)"]),
    "logit-normal": em.Sticks(
        em.LogitNormalSplit(mean=[0], covariance=[["a"]], covariates=[[1], ["1/2"], [-1]])
    ),
    "NRMI": em.NRMI("a log(1 + u) + u^(1/2)"),
    "continuous priors": em.process("HPY", sigma=em.Beta(1, 2), alpha=em.Gamma(2, 1), sigma_0=0),
}


def fitted(process, rows, empty):
    """The rows, or sizes, with empty groups added or put in to suit the process."""
    if isinstance(process, Compound) and sum(row != empty for row in rows) > 2:
        return [*rows[:2], *[empty] * (len(rows) - 2)]
    return [*rows, *[empty] * ((process.group_count or 0) - len(rows))]


def digits_for(subject):
    """For a process or a value. Each further digit of a threefold integral costs a third more."""
    is_value = isinstance(subject, sympy.Expr)
    is_costly = (
        subject.has(CompoundGammaIntegral) if is_value else isinstance(subject, em.CompoundGamma)
    )
    return 5 if is_costly else 20


def assert_equal(left, right):
    """As an identity where there is one in the transcendental values, and else in digits."""
    difference = sympy.sympify(left - right)
    atoms = difference.atoms(sympy.Function, sympy.Integral)
    if sympy.cancel(difference.xreplace({atom: sympy.Dummy() for atom in atoms})) == 0:
        return
    assert atoms, f"{left} != {right}"
    point = {s: sympy.Rational(value(s.name)) for s in difference.free_symbols}
    digits = digits_for(difference)
    left, right = (to_digits(sympy.sympify(side).subs(point), digits) for side in (left, right))
    assert abs(left - right) < 10 ** (1.5 - digits) * abs(right)


def _from_stories():
    """A process whose class has a story of the same name, with a symbol for each argument."""
    for name, kind in constructions().items():
        if issubclass(kind, em.Process) and hasattr(stories, name):
            names = [field.name for field in dataclasses.fields(kind)]
            process = kind(**{argument: argument for argument in names})
            yield name, (process, getattr(stories, name)(*map(value, names)))


WITH_STORY |= dict(_from_stories())
EVERY |= {name: process for name, (process, _) in _from_stories()}
