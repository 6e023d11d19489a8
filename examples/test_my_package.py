"""How a package tests itself against exact_mssp. Run it with pytest.

The functions at the top stand for the package's own code: a Pitman-Yor mixture in floats.
"""

import math

import exact_mssp as em

DISCOUNT, CONCENTRATION = 0.25, 1.5
DATA = [1, 1, 0, 1]


def log_eppf(blocks):
    new = sum(math.log(CONCENTRATION + i * DISCOUNT) for i in range(1, len(blocks)))
    old = sum(math.lgamma(n - DISCOUNT) - math.lgamma(1 - DISCOUNT) for n in blocks)
    return new + old - math.lgamma(CONCENTRATION + sum(blocks)) + math.lgamma(CONCENTRATION + 1)


def next_draw(blocks):
    weights = [n - DISCOUNT for n in blocks] + [CONCENTRATION + DISCOUNT * len(blocks)]
    return [weight / (CONCENTRATION + sum(blocks)) for weight in weights]


def draw_labels(size, rng):
    labels = []
    for _ in range(size):
        chances = next_draw([labels.count(label) for label in sorted(set(labels))])
        labels += rng.choices(range(len(chances)), chances)
    return labels


def gibbs_step(labels, rng):
    """Moves one observation, in a mixture of Bernoulli laws whose chances are uniform."""
    i = rng.randrange(len(DATA))
    others = [(label, x) for m, (label, x) in enumerate(zip(labels, DATA)) if m != i]
    clusters = sorted({label for label, _ in others})
    members = [[x for label, x in others if label == cluster] for cluster in clusters]
    prior = next_draw([len(own) for own in members])
    weights = [
        p * (own.count(DATA[i]) + 1) / (len(own) + 2) for p, own in zip(prior, [*members, []])
    ]
    (chosen,) = rng.choices([*clusters, "new"], weights)
    moved = [*labels[:i], chosen, *labels[i + 1 :]]
    return [moved.index(label) for label in moved]


MODEL = em.PY(discount=DISCOUNT, concentration=CONCENTRATION)
POSTERIOR = MODEL.posterior([DATA], em.BetaBernoulli(1, 1))


def test_eppf():
    em.testing.assert_eppf_matches(log_eppf, MODEL, log=True)


def test_predictive_rule():
    em.testing.assert_predictive_matches(lambda counts, group: next_draw(counts[0]), MODEL)


def test_sampler():
    assert em.testing.check_sampler(lambda rng: draw_labels(5, rng), MODEL, sizes=[5])


def test_gibbs_step():
    assert em.testing.check_step(gibbs_step, [0, 0, 0, 0], POSTERIOR)


def test_sampler_on_more_observations():
    em.testing.assert_sampler_matches(lambda rng: draw_labels(20, rng), MODEL, [20], length=2000)
