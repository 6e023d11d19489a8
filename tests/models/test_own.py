"""A user's own story or pEPPF, and sticks that are cut short."""

import pickle
import random
from dataclasses import dataclass
from fractions import Fraction

import pytest
import sympy

import exact_mssp as em


def coin(groups, choose):
    return [choose(["p", "1 - p"]) for _ in groups]


def waits(groups, choose):
    count = 0
    while not choose([1, 1]):
        count += 1
    return [count] * len(groups)


def hidden(groups, choose):
    return [choose([1, random.Random().randrange(10**9)]) for _ in groups]


@pytest.mark.parametrize(
    ("story", "message"),
    [
        (waits, "no end"),
        (hidden, "randomness or a memory"),
        (lambda groups, choose: [0], "must give 2 labels"),
        (lambda groups, choose: [choose([2, -1]) for _ in groups], "at least 0"),
        (lambda groups, choose: [choose([1, len(groups)]) for _ in groups], "addition rule"),
    ],
)
def test_a_story_that_is_no_process_is_refused(story, message):
    with pytest.raises(em.InputError, match=message):
        em.Story(story).tie_within()


@pytest.mark.parametrize(
    ("peppf", "message"),
    [
        (lambda counts: Fraction(1, 2), "total is not 1"),
        (lambda counts: Fraction(1, len(counts[0])), r"\[\[1\], \[0\]\].*addition rule"),
        (lambda counts: 1.0, "is a float"),
    ],
)
def test_an_invalid_peppf_is_refused_with_its_smallest_case(peppf, message):
    with pytest.raises(em.InputError, match=message):
        em.MSSP(peppf).tie_within()


def test_a_peppf_is_checked_for_each_number_of_groups():
    def of_two_rows(counts):
        return int(sum(map(any, zip(*counts[:2]))) <= 1 and len(counts[0]) <= len(counts) - 1)

    assert em.MSSP(of_two_rows).tie_across() == 1
    with pytest.raises(em.InputError, match="3 group"):
        em.MSSP(of_two_rows).peppf([[1], [1], [1]])


def test_a_story_has_a_domain_and_a_pickle():
    model = em.Story(coin, domain={"p": (0, 1)})
    half = model.with_parameters(p="1/2")
    assert half.species_mean(3) == sympy.Rational(7, 4)
    assert pickle.loads(pickle.dumps(half)).tie_across() == sympy.Rational(1, 2)
    assert em.verify(model, "tie_within", "1 - 2p").witness["p"] < 1
    with pytest.raises(em.InputError, match="0 < p < 1"):
        model.with_parameters(p=2)


def test_results_are_compared_with_the_vectors_of_a_story(tmp_path):
    model, path = em.Story(coin, domain={"p": (0, 1)}), tmp_path / "results.csv"
    text = em.testing.vectors(model, ["p=1/3"], quantities=["tie_across"]).csv()
    path.write_text(text.replace(",expected,", ",value,"))
    assert "(5)/(9)" in text
    assert em.testing.compare(path, model=model)
    path.write_text(path.read_text().replace("0.5555", "0.5554"))
    assert not em.testing.compare(path, model=model)


def test_sticks_that_are_cut_short(run):
    tie = sympy.Rational(1, 6) + sympy.Rational(5, 6) * sympy.Rational(5, 7) ** 29
    assert em.Sticks(em.BetaSplit(1, 5), atoms=30).tie_within() == tie
    assert run("peppf 'Sticks(BetaSplit(1, 5), atoms=2)' --counts 1,1,1").stdout == "0\n"


def test_the_battery_finds_a_fault_in_a_class():
    @dataclass(frozen=True)
    class _Lopsided(em.Measure):
        def block_probability(self, blocks, field):
            return field.one / len(blocks)

    assert "addition rule" in em.testing.check_process(_Lopsided()).reason
    story = em.Story(coin, domain={"p": (0, 1)})
    assert em.testing.check_process(em.DP("p"), story).status == "refuted"


def test_a_chance_that_is_negative_somewhere_in_the_domain_is_refused():
    with pytest.raises(em.InputError, match="negative"):
        em.Story(coin, domain={"p": (0, "11/10")}).tie_within()


def test_the_vectors_of_a_story_stay_within_its_reach():
    def restaurant(groups, choose):
        labels = []
        for _ in groups:
            labels.append(choose([*map(labels.count, range(len({*labels}))), 2]))
        return labels

    cases = em.testing.vectors(em.Story(restaurant), quantities=["peppf"]).cases
    assert max(sum(map(sum, case["counts"])) for case in cases) == 7
