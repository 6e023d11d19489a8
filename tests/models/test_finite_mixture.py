"""Mixtures over the number of atoms."""

import pytest

import exact_mssp as em
from exact_mssp.meaning.model_text import read_model_line
from exact_mssp.quantities.named import ask


@pytest.mark.long
@pytest.mark.parametrize(
    ("model", "prior"),
    [
        ("MFM", r"\frac{e^{-\Lambda}\Lambda^{m-1}}{(m-1)!}"),
        ("DM rho=1/2 M~Geometric(2/3)", r"\frac{2}{3^m}"),
    ],
)
def test_the_sum_of_miller_and_harrison(model, prior):
    formula = (
        r"\left(\prod_{i=1}^k(\rho)_{n_i}\right)"
        rf"\sum_{{m=1}}^\infty\frac{{(m)_{{k\downarrow}}}}{{(\rho m)_n}}{prior}"
    )
    process = read_model_line(model)
    assert em.verify(process, "eppf", formula, up_to=4).status == "agrees"
    assert em.verify(process, "eppf", formula.replace("m=1", "m=2")).status == "refuted"


def test_a_mixture_over_the_number_of_atoms_is_of_gibbs_type():
    mixed, named = (
        em.process("DM", rho=2, M=em.Poisson(3, start=1)),
        em.MFM(concentration=2, rate=3),
    )
    assert mixed.species_count(30, digits=12) == named.species_count(30, digits=12)
    weight = ask("gibbs_weight", sizes=[6], count=3)
    assert weight.of(mixed, 12) == weight.of(named, 12)
