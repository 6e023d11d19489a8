"""Compound random measures."""

import math

import pytest

import exact_mssp as em
from exact_mssp.meaning.model_text import read_model_line


@pytest.mark.parametrize(
    ("model", "marginal"),
    [
        ("NCoRM-gamma c=2 phi=3/2", "DP(2)"),
        ("NCoRM-stable sigma=1/4 phi=3/4", "PY sigma=1/4 alpha=0"),
    ],
)
def test_summing_a_group_out_of_a_compound_measure_leaves_its_marginal(model, marginal):
    law = read_model_line(model).law([3, 1], digits=7)
    found = law.distribution(lambda counts: tuple(sorted(filter(None, counts[0]))))
    for counts, multiplicity, probability in read_model_line(marginal).law(3):
        expected = float(multiplicity * probability)
        assert found[tuple(sorted(counts[0]))] == pytest.approx(expected, rel=1e-6)


def test_a_compound_measure_says_that_it_takes_no_density():
    model = em.process("NCoRM-gamma", c=em.Uniform(1, 2), phi=1)
    assert float(model.tie_within(digits=8)) == pytest.approx(math.log(3 / 2))
    with pytest.raises(em.LimitError, match="give c a number, or a discrete prior"):
        model.tie_across(digits=3)
