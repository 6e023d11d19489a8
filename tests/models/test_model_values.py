"""Common atoms, mixtures and compound measures, against known values and simulated weights."""

import math

import numpy as np
import pytest

import exact_mssp as em
from exact_mssp.meaning.model_text import read_model_line
from exact_mssp.syntax.arguments import read_integer_rows as matrix


@pytest.mark.parametrize(
    ("name", "correlation"),
    [
        ("fiSAN", r"1-\frac{\alpha(M-1)}{M(\alpha+1)(\rho+1)}"),
        ("thinned-DDP", r"\frac{2\pi_1\pi_2(\alpha+1)}{(\alpha+2)(\pi_1+\pi_2)-2\pi_1\pi_2}"),
    ],
)
def test_the_correlation_is_proved(name, correlation):
    assert em.verify(em.process(name), "correlation", correlation).status == "proved"


_LOGITS = "TreeStickBreaking(LogitNormalSplit(mean=[0, 0], covariance=[[1, 1/2], [1/2, 1]]))"
_DYNAMIC = "DM(categories=M, concentration=1/M) M~Poisson(2, start=1)"


@pytest.mark.parametrize(
    ("model", "counts", "value"),
    [
        ("MFM rho=1 Lambda=2", "2", "(1 + exp(-2))/2"),
        ("MFM rho=1 Lambda=2", "2,1", "0.161661791908468270265"),
        ("DM rho=1 M~Poisson(2, start=1)", "2,1", "0.161661791908468270265"),
        (_DYNAMIC, "2", "0.716166179190846827027"),
        ("NCoRM-gamma c=2 phi=1", "1;1", "0.22098944"),
        ("NCoRM-stable sigma=1/2 phi=1", "1;1", "4 pi/(3 sqrt(3)) - 2"),
        (_LOGITS, "1;1", "0.54285665126341"),
        (_LOGITS, "2;0", "0.586758071716186"),
    ],
)
def test_check_values(model, counts, value):
    process, rows = read_model_line(model), matrix(counts, "counts")
    assert em.verify(process, "peppf", value, counts=rows).status == "agrees"
    assert em.verify(process, "peppf", f"{value} + 10^-7", counts=rows).status == "refuted"


DRAWS = 4000


def _dirichlet(random, shapes):
    weights = random.gamma(shapes)
    return weights / weights.sum(axis=-1, keepdims=True)


def _finite_mixture(random, concentration):
    atoms = 1 + random.poisson(2, (DRAWS, 1, 1))
    return _dirichlet(random, concentration(atoms) * (np.arange(20) < atoms)).repeat(2, axis=1)


def _gem(random, mass, shape):
    splits = random.beta(1, mass, (*shape, 40))
    return -np.diff(np.cumprod(1 - splits, axis=-1), prepend=1)


def _latent_nested(random):
    """With alpha = 1, c = 3/2 and z = 1/3."""
    masses = np.array([1, 0.5, 0.5])[:, None]
    measures = _gem(random, masses, (DRAWS, 3)) * random.gamma(masses, size=(DRAWS, 3, 1))
    first, second = (measures * np.array(x)[:, None] for x in ([1, 1, 0], [1, 0, 1]))
    second = np.where(random.random((DRAWS, 1, 1)) < 0.5, first, second)
    return np.stack([first, second], axis=1).reshape(DRAWS, 2, -1)


def _scored(random, jumps, phi):
    return jumps[:, None, :] * random.gamma(phi, size=(DRAWS, 2, jumps.shape[1]))


def _compound_gamma(random):
    """With c = 3/2 and phi = 2: the points of c / z, each kept with chance 1 - z."""
    jumps = np.exp(-random.exponential(2 / 3, (DRAWS, 40)).cumsum(axis=1))
    return _scored(random, jumps * (random.random(jumps.shape) > jumps), 2)


def _compound_stable(random):
    return _scored(random, random.exponential(size=(DRAWS, 150)).cumsum(axis=1) ** -3, 2 / 3)


def _logit_sticks(random):
    logits = random.multivariate_normal([-1, 0], [[4, -1], [-1, 1]], (DRAWS, 40)).swapaxes(1, 2)
    return np.exp(logits) * np.cumprod(1 / (1 + np.exp(logits)), axis=-1)


def _under_a_prior(draw):
    return lambda random: _gem(random, draw(random)[:, None, None], (DRAWS, 1)).repeat(2, axis=1)


SIMULATED = {
    "MFM rho=1/2 Lambda=2": lambda random: _finite_mixture(random, lambda _: 0.5),
    _DYNAMIC: lambda random: _finite_mixture(random, lambda atoms: 1 / atoms),
    "LNP alpha=1 c=3/2 z=1/3": _latent_nested,
    "NCoRM-gamma c=3/2 phi=2": _compound_gamma,
    "NCoRM-stable sigma=1/3 phi=2/3": _compound_stable,
    "Sticks(LogitNormalSplit(mean=[-1, 0], covariance=[[4, -1], [-1, 1]]))": _logit_sticks,
    "DP alpha~LogNormal(-1, 1/2)": _under_a_prior(lambda r: r.lognormal(-1, 0.5, DRAWS)),
    "DP alpha~Exponential(2)": _under_a_prior(lambda r: r.exponential(0.5, DRAWS)),
    "DP alpha~NegativeBinomial(3/2, 3/4, start=1)": _under_a_prior(
        lambda r: 1 + r.negative_binomial(1.5, 0.75, DRAWS)
    ),
}


@pytest.mark.parametrize("model", SIMULATED)
def test_the_law_is_that_of_simulated_weights(model):
    weights = SIMULATED[model](np.random.default_rng(1))
    p, q = (weights / weights.sum(axis=-1, keepdims=True)).swapaxes(0, 1)
    process, together = read_model_line(model), (p * p * q).sum(axis=1)
    for counts, chances in [
        ([[2], [1]], together),
        ([[2, 0], [0, 1]], (p * p).sum(axis=1) - together),
        ([[1, 1], [1, 0]], (p * q).sum(axis=1) - together),
    ]:
        error = chances.std() / math.sqrt(DRAWS)
        assert abs(process.peppf(counts, digits=4) - chances.mean()) < 4 * error < 0.03


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("DM M~Poisson(2)", "can break the condition M >= 1"),
        ("DM(categories=N/2, concentration=1) N~Geometric(1/2, start=2)", "break the condition"),
        ("DP((N-3)**2) N~Poisson(2)", "can break the condition"),
        ("PY alpha=1 sigma~Geometric(1/2, start=0)", "can break the condition"),
        ("Sticks(LogitNormalSplit(mean=[0, 0], covariance=[[1, 2], [2, 1]]))", "semi-definite"),
        ("Sticks(LogitNormalSplit(mean=[0, 0], covariance=[[1, 0], [1, 1]]))", "symmetric"),
    ],
)
def test_what_is_no_model_is_refused(model, words):
    with pytest.raises(em.InputError, match=words):
        read_model_line(model)


def test_the_list_gives_every_source(run):
    assert all(entry.source for entry in em.CATALOGUE.values())
    assert "Griffin and Leisen (2017)" in run("list").stdout
