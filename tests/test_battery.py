"""One battery that every process passes."""

import math
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
import stories
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from models import EVERY, STORIED, WITH_STORY, assert_equal, fitted, numeric

import exact_mssp as em

every_process = pytest.mark.parametrize("process", EVERY.values(), ids=EVERY)
every_story = pytest.mark.parametrize(("process", "story"), WITH_STORY.values(), ids=WITH_STORY)
NOT_OPAQUE = {name: numeric(process) for name, process in EVERY.items() if "SSP" not in name}
every_numeric_process = pytest.mark.parametrize("process", NOT_OPAQUE.values(), ids=NOT_OPAQUE)


def peppf(process, rows):
    return process.peppf(fitted(process, rows, [0] * len(rows[0])))


@every_process
@pytest.mark.parametrize("sizes", [[1], [0, 0], [2, 2], [2, 0, 1], [1, 1, 1]])
def test_the_law_totals_one(process, sizes):
    assert_equal(process.law(fitted(process, sizes, 0)).total(), 1)


@every_process
@pytest.mark.parametrize("group", [0, 1])
def test_the_addition_rule_holds_in_each_group(process, group):
    rows = [[1, 0], [0, 1]]
    grown = []
    for species in range(3):
        larger = [row + [0] * (species == 2) for row in rows]
        larger[group][species] += 1
        grown.append(peppf(process, larger))
    assert_equal(sum(grown), peppf(process, rows))


@every_process
def test_the_order_of_columns_does_not_matter(process):
    assert peppf(process, [[1, 0, 1], [1, 1, 0]]) == peppf(process, [[0, 1, 1], [1, 0, 1]])


@every_process
def test_summing_out_a_group_gives_the_marginal(process):
    with_second = [[[1, 1], [1, 0]], [[1, 1], [0, 1]], [[1, 1, 0], [0, 0, 1]]]
    assert_equal(sum(peppf(process, rows) for rows in with_second), process.eppf([1, 1]))


def assert_follows_story(process, story, sizes):
    expected = stories.law(story, sizes)
    found = {labels: p for labels, p in process.law(sizes).partitions() if p != 0}
    assert found == expected


@every_story
@pytest.mark.parametrize("sizes", [[3, 2], [2, 1, 1], [0, 2, 2]])
def test_the_law_is_that_of_the_story(process, story, sizes):
    assert_follows_story(numeric(process), story, fitted(process, sizes, 0))


@pytest.mark.parametrize("name", STORIED)
def test_the_law_is_that_of_the_story_in_symbols(name):
    process = em.process(name)
    field = sympy.field(process.symbols(), sympy.QQ)[0]
    story = stories.named(name, lambda parameter: field.from_expr(sympy.Symbol(parameter)))
    expected = stories.law(story, [2, 1])
    for labels, probability in process.law([2, 1]).partitions():
        assert field.from_expr(probability) - expected.get(labels, 0) == 0


@every_numeric_process
def test_digits_agree_with_the_exact_value(process):
    rows = fitted(process, [[2, 1, 0], [1, 0, 0], [0, 1, 1]][: process.group_count or 2], [0] * 3)
    rows = [[n for n, *others in zip(row, *rows) if any(others)] for row in rows]
    exact = sympy.N(process.peppf(rows), 25)
    assert abs(process.peppf(rows, digits=20) - exact) <= 1e-19 * exact


def summarised(law, statistic):
    totals = Counter()
    for counts, multiplicity, probability in law:
        totals[statistic(counts)] += multiplicity * probability
    return {outcome: total for outcome, total in totals.items() if total > 0}


def joint_statistic(counts):
    by_group = tuple(sum(n > 0 for n in row) for row in counts)
    return len(counts[0]), sum(all(column) for column in zip(*counts)), by_group


@every_numeric_process
@pytest.mark.parametrize("sizes", [[3, 2], [0, 3], [1, 1, 1]])
def test_fast_routes_to_species_counts_agree_with_the_law(process, sizes):
    sizes = fitted(process, sizes, 0)
    law = process.law(sizes, digits=20)
    for found, statistic in [
        (process.species_count(sizes, digits=20), lambda c: joint_statistic(c)[0]),
        (process.shared_count(sizes, digits=20), lambda c: joint_statistic(c)[1]),
        (process.joint_count(sizes, digits=20), joint_statistic),
    ]:
        expected = summarised(law, statistic)
        assert found.keys() == expected.keys()
        assert all(abs(found[k] - expected[k]) < 1e-18 for k in expected)


@every_numeric_process
def test_draws_follow_the_law(process):
    sizes, draws = fitted(process, [2, 2], 0), 3000
    law = dict(process.law(sizes, digits=10).partitions())
    seen = Counter(process.sample(sizes, draws, seed=1))
    assert all(law[labels] > 0 for labels in seen)
    expected = {labels: draws * float(p) for labels, p in law.items() if p > 0}
    statistic = sum((seen[labels] - mean) ** 2 / mean for labels, mean in expected.items())
    assert mpmath.gammainc((len(expected) - 1) / 2, statistic / 2, regularized=True) > 1e-4


unit = st.fractions(0, 1, max_denominator=5)
inside = unit.filter(lambda x: 0 < x < 1)
positive = st.fractions(Fraction(1, 4), 5, max_denominator=4)


def _pitman_yor(sigma, excess):
    process = em.PY(discount=sigma, concentration=excess - sigma)
    return process, stories.pitman_yor(sigma, excess - sigma)


def _compose(parts):
    def hierarchical(one, other, base):
        groups = em.Hierarchical([one[0], other[0], one[0]], base=base[0])
        return groups, stories.hierarchical([one[1], other[1], one[1]].__getitem__, base[1])

    def additive(own, shared, weights):
        process = em.Additive(own[0], shared=shared[0], weights=weights)
        return process, stories.additive(lambda _: own[1], shared[1], weights.__getitem__)

    return st.one_of(
        st.builds(hierarchical, parts, parts, parts),
        st.builds(additive, parts, parts, st.lists(unit, min_size=3, max_size=3)),
        st.builds(lambda s, i: (em.Nested(s[0], i[0]), stories.nested(s[1], i[1])), parts, parts),
        st.builds(lambda p: (em.Independent(p[0]), stories.independent(lambda _: p[1])), parts),
        st.builds(
            lambda p, k: (em.Improper(p[0], diffuse=k), stories.improper(p[1], k)), parts, unit
        ),
    )


compositions = st.recursive(
    st.one_of(
        st.builds(_pitman_yor, unit.filter(lambda x: x < 1), positive),
        st.builds(lambda g: (em.Gnedin(g), stories.gnedin(g)), inside),
        st.builds(lambda b: (em.CommonAtoms(b), stories.common_atoms(b)), positive),
        st.builds(
            lambda r, m: (em.DM(categories=m, concentration=r), stories.multinomial(r, m)),
            positive,
            st.integers(1, 3),
        ),
    ),
    _compose,
    max_leaves=5,
)


@settings(max_examples=120)
@given(
    compositions,
    st.lists(st.integers(0, 2), min_size=3, max_size=3).filter(lambda s: 0 < sum(s) < 5),
)
def test_random_compositions_follow_their_stories(composition, sizes):
    process, story = composition
    assert_follows_story(process, story, sizes)
    assert process.species_count(sizes) == summarised(process.law(sizes), lambda c: len(c[0]))


@pytest.mark.parametrize("sizes", [[5], [3, 2], [2, 2, 1]])
def test_multiplicities_count_the_set_partitions(sizes):
    law = em.DP(1).law(sizes)
    assert sum(c.multiplicity for c in law) == len(list(law.partitions())) == sympy.bell(5)
    assert math.isclose(law.total(), 1)
