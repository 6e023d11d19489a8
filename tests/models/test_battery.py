"""One battery that every process passes."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
import stories
import sympy
from flint import ctx
from hypothesis import given, settings, strategies as st
from models import EVERY, STORIED, WITH_STORY, assert_equal, digits_for, fitted, numeric

import exact_mssp as em
from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.random_source import RandomSource
from exact_mssp.arithmetic.rationals import Rationals
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.components.component import constructions
from exact_mssp.models.ssp import opaque_labels
from exact_mssp.partitions.counts import read_partition
from exact_mssp.partitions.labels import relabel
from exact_mssp.solving.solver import ROUTES, Solver, Task, routes_for
from exact_mssp.testing.battery import answers, route_cases

every_process = pytest.mark.parametrize("process", EVERY.values(), ids=EVERY)
every_story = pytest.mark.parametrize(("process", "story"), WITH_STORY.values(), ids=WITH_STORY)
NOT_OPAQUE = {
    name: numeric(process) for name, process in EVERY.items() if not opaque_labels(process)
}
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


@every_numeric_process
def test_the_definition_ignores_the_order_of_columns(process):
    """Through the definition, since `peppf` sorts the columns before a model sees them."""
    padding, solver = tuple(fitted(process, [0, 0], 0)[2:]), Solver(Symbolic())
    columns = [(2, 0, *padding), (1, 1, *padding), (0, 1, *padding)]
    first, *others = (
        process.probability(order, (3, 2, *padding), solver)
        for order in itertools.permutations(columns)
    )
    assert all(other == first for other in others)


@every_numeric_process
def test_every_route_that_applies_gives_the_same_answer(process):
    for task, model, sizes in route_cases(process):
        routes = routes_for(task, model, sizes)
        general = answers(routes[-1], model, sizes) if len(routes) > 1 else None
        for route in routes[:-1]:
            found = answers(route, model, sizes)
            assert found.keys() == general.keys(), route.name
            for outcome, value in found.items():
                assert_equal(value, general[outcome])


def test_the_battery_reaches_every_route():
    reached = {
        route
        for process in NOT_OPAQUE.values()
        for task, model, sizes in route_cases(process)
        for route in routes_for(task, model, sizes) + routes_for(Task.SAMPLER, model, sizes)
    }
    # These start at sizes past the battery's, and tests/routes has them.
    large = {"mean_by_ties", "by_whole_weights", "mean_over_jumps"}
    assert {route.name for route in ROUTES} == {route.name for route in reached} | large


def test_every_process_that_is_defined_is_in_the_battery():
    tried = {type(part) for process in EVERY.values() for part in process.all_parts()}
    defined = [kind for kind in constructions().values() if issubclass(kind, em.Process)]
    tried.add(em.AnyProcess)  # It has no numbers, and is held to real models in its own tests.
    assert {kind for kind in defined if kind.__module__.startswith("exact_mssp")} <= tried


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
    digits = digits_for(process)
    exact, tolerance = sympy.N(process.peppf(rows), digits + 2), 10 ** (1 - digits)
    assert abs(process.peppf(rows, digits=digits) - exact) <= tolerance * exact
    # So small a case is rounded from its exact value, so the balls must be asked for.
    with ctx.workprec(64 + 7 * digits // 2):
        ball = Solver(Balls(digits)).peppf(process, *read_partition(rows))
        assert abs(sympy.Float(ball.mid().str(25, radius=False), 25) - exact) <= tolerance * exact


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
    sizes, digits = fitted(process, sizes, 0), digits_for(process)
    law = process.law(sizes, digits=digits)
    for found, statistic in [
        (process.species_count(sizes, digits=digits), lambda c: joint_statistic(c)[0]),
        (process.shared_count(sizes, digits=digits), lambda c: joint_statistic(c)[1]),
        (process.joint_count(sizes, digits=digits), joint_statistic),
    ]:
        expected = summarised(law, statistic)
        assert found.keys() == expected.keys()
        assert all(abs(found[k] - expected[k]) < 10 ** (2 - digits) for k in expected)


@pytest.mark.long
@every_numeric_process
def test_draws_follow_the_law(process):
    sizes = fitted(process, [2, 2], 0)
    assert_follow_the_law(process.sample(sizes, 3000, seed=1), process, sizes)


@pytest.mark.parametrize("name", ["HPY", "nCAM", "+GN"])
def test_draws_by_the_general_route_follow_the_law(name):
    process, source = NOT_OPAQUE[name], RandomSource(1)
    general = routes_for(Task.SAMPLER, process, (2, 2))[-1]
    draw = general.compute(process, (2, 2), Solver(Rationals()))
    assert_follow_the_law([relabel(draw(source)) for _ in range(3000)], process, [2, 2])


def assert_follow_the_law(sample, process, sizes):
    law, seen, draws = (
        dict(process.law(sizes, digits=5).partitions()),
        Counter(sample),
        len(sample),
    )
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


def _one_measure(pair):
    process, story = pair
    return (
        (em.OneGroup(process, 2), stories.one_group(story, 2))
        if process.lists_unlike_groups
        else pair
    )


def _compose(parts):
    def hierarchical(one, other, base):
        groups = em.Hierarchical([one[0], other[0], one[0]], base=base[0])
        return groups, stories.hierarchical([one[1], other[1], one[1]].__getitem__, base[1])

    def additive(own, shared, weights):
        process = em.Additive(own[0], shared=shared[0], weights=weights)
        return process, stories.additive(lambda _: own[1], shared[1], weights.__getitem__)

    one = parts.map(_one_measure)
    return st.one_of(
        st.builds(hierarchical, one, one, one),
        st.builds(additive, one, one, st.lists(unit, min_size=3, max_size=3)),
        st.builds(lambda s, i: (em.Nested(s[0], i[0]), stories.nested(s[1], i[1])), one, parts),
        st.builds(lambda p: (em.Independent(p[0]), stories.independent(lambda _: p[1])), one),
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
