"""Each call that a check follows, against the real one: its result's type, its law, its errors."""

import collections
import math
import random

import numpy as np
import pytest

from exact_mssp.testing.exact.following import following
from exact_mssp.testing.exact.runs import Runs

DRAWS = 1500
P = [0.2, 0.3, 0.5]
MATRIX = "np.arange(4).reshape(2, 2)"


def shuffled(rng, items, **options):
    assert rng.shuffle(items, **options) is None
    return items


OF_NUMPY = [
    "rng.choice(3)",
    "rng.choice(3, p=P)",
    "rng.choice([0, 'new'])",
    "rng.choice(np.array([1.5, 2.5], 'f4'))",
    "rng.choice([None, 1])",
    "rng.choice(3, 2, False, P)",
    "rng.choice(['a', 'b'], size=(1, 2))",
    "rng.choice(3, size=2, replace=False)",
    "rng.choice(3, size=0)",
    "rng.choice(3, p=[0.5, 0.6, 0.1])",
    "rng.choice(2, 3, replace=False)",
    "rng.choice([])",
    "rng.binomial(3, 0.3)",
    "rng.binomial([1, 2], [0.3, 1.0])",
    "rng.binomial(1, 0.5, size=(2, 1))",
    "rng.binomial(1, 1.5)",
    "rng.multinomial(2, P)",
    "rng.multinomial(1.0, P)",
    "rng.multinomial(1, [0.2, 0.3, 0.1])",
    "rng.multinomial(1, P, size=2)",
    "rng.multinomial(1, [0.7, 0.6, 0.1])",
    "rng.permutation(3)",
    "rng.permutation(['a', 'b', 'c'])",
    f"rng.permutation({MATRIX})",
    "shuffled(rng, [1, 2, 3])",
    f"shuffled(rng, {MATRIX})",
    "shuffled(rng, (1, 2))",
    "rng.random() < 0.3",
    "(rng.random(2) < [0.3, 0.6]).tolist()",
    "int(rng.uniform(1, 3.5))",
    "(rng.uniform([0, 1], 2) > 1.5).tolist()",
    "rng.uniform(size=(2, 1)).shape",
]
OF_A_GENERATOR = [
    "rng.integers(3)",
    "rng.integers(1, 3, endpoint=True)",
    "rng.integers([1, 2], 4, dtype='i1')",
    "rng.integers(2, size=2, dtype=bool)",
    "rng.integers(0)",
    "rng.choice(4, 2, replace=False, shuffle=False)",
    f"rng.choice({MATRIX}, axis=1)",
    "rng.multinomial([1, 2], [[0.5, 0.5], [0.2, 0.8]])",
    "bool(rng.random(dtype=np.float32) < 0.25)",
    f"rng.permuted({MATRIX})",
    f"rng.permuted({MATRIX}, axis=0)",
    f"rng.permutation({MATRIX}, axis=1)",
    f"shuffled(rng, {MATRIX}, axis=1)",
]
OF_A_RANDOM_STATE = [
    "rng.randint(0, 2)",
    "rng.randint(3, size=2)",
    "rng.randint(2, 2)",
    "rng.rand() > 0.7",
    "(rng.rand(1, 2) > 0.7).tolist()",
    "rng.random_sample() > 0.7",
]
OF_RANDOM = [
    "rng.randint(0, 2)",
    "rng.randrange(1, 8, 3)",
    "rng.randrange(0)",
    "rng.choice([0, 'new'])",
    "rng.choice([])",
    "rng.choices('abc', P, k=2)",
    "rng.choices('abc', iter(P))",
    "rng.choices('abc', cum_weights=[1, 1, 4])",
    "rng.choices('ab', k=2)",
    "rng.choices('ab', [0, 0])",
    "rng.choices('ab', P)",
    "rng.sample(range(3), 2)",
    "rng.sample('ab', 2, counts=[2, 1])",
    "rng.sample('ab', 3)",
    "shuffled(rng, [1, 2, 3])",
    "rng.getrandbits(2)",
    "rng.random() < 0.3",
    "int(rng.uniform(1, 3.5))",
    "math.log(1 - rng.random()) < -1",
]
CASES = [
    *((np.random.default_rng, call) for call in OF_NUMPY + OF_A_GENERATOR),
    *((np.random.RandomState, call) for call in OF_NUMPY + OF_A_RANDOM_STATE),
    *((random.Random, call) for call in OF_RANDOM),
]


def outcome_of(call, rng):
    """Return the result with its type, or the error."""
    try:
        result = eval(call, globals(), {"rng": rng})
    except (ValueError, TypeError, IndexError) as error:
        return type(error), str(error)
    return type(result), getattr(result, "dtype", None), np.shape(result), str(result)


@pytest.mark.parametrize(("kind", "call"), CASES, ids=lambda x: getattr(x, "__name__", x))
def test_a_followed_call_is_the_real_one(kind, call):
    code, rng = compile(call, call, "eval"), kind(1)
    real = collections.Counter(outcome_of(code, rng) for _ in range(DRAWS))
    with following([]):
        law = Runs().law(lambda: outcome_of(code, rng))
    assert {*law} == {*real}
    assert sum(law.values()) == pytest.approx(1)
    for outcome, chance in law.items():
        assert abs(real[outcome] / DRAWS - chance) <= 4 * math.sqrt(chance / DRAWS)
