"""How a package tests itself against exact_mssp. Run it with pytest.

The three functions at the top stand for the package's own code: a Pitman-Yor process in floats.
"""

import math
import random

import exact_mssp as em

DISCOUNT, CONCENTRATION = 0.25, 1.5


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


MODEL = em.PY(discount=DISCOUNT, concentration=CONCENTRATION)


def test_eppf():
    em.testing.assert_eppf_matches(log_eppf, MODEL, log=True)


def test_predictive_rule():
    em.testing.assert_predictive_matches(lambda counts, group: next_draw(counts[0]), MODEL)


def test_sampler():
    rng = random.Random(1)
    em.testing.assert_sampler_matches([draw_labels(5, rng) for _ in range(5000)], MODEL, sizes=[5])
