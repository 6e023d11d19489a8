"""Samplers and Markov chains, run down every branch of their choices."""

import bisect
import dataclasses
import functools
import itertools
import math
import os
import random
from math import log

import numpy as np
import pytest
import samplers
from numpy.random import choice as imported_choice
from samplers import renumbered
from scipy import special, stats

import exact_mssp as em
from exact_mssp.testing.exact.states import contents

check_sampler, check_step = em.testing.check_sampler, em.testing.check_step


def exactly(sampler):
    return check_step(sampler.updates(), sampler.start, sampler.posterior(), labels=sampler.labels)


@pytest.mark.long
@pytest.mark.parametrize("sampler", samplers.SAMPLERS, ids=lambda x: x.fault or type(x).__name__)
def test_each_planted_fault_is_refuted_and_each_right_sampler_agrees(sampler):
    assert exactly(sampler).status == ("refuted" if sampler.fault else "agrees")


@pytest.mark.parametrize(("fault", "name"), [(0, "serve"), (1, "serve"), (2, "seat")])
def test_the_update_at_fault_is_named(fault, name):
    reason = exactly(samplers.Franchise(samplers.Franchise.faults[fault])).reason
    assert f"({name}) break the law" in reason


def by_subtraction(weights, rng):
    left = rng.uniform(0, sum(weights))
    for index, weight in enumerate(weights):
        left -= weight
        if left <= 0:
            return index
    raise AssertionError("rounding left a branch with no outcome")


def by_coins(weights, rng):
    return next(i for i, x in enumerate(weights) if log(rng.random()) < log(x / sum(weights[i:])))


def shares(weights):
    return np.array(weights) / sum(weights)


def from_an_urn(weights, rng):
    balls = [index for index, weight in enumerate(weights) for _ in range(weight)]
    return rng.choice(balls)


def by_shuffling(weights, rng):
    balls = [index for index, weight in enumerate(weights) for _ in range(weight)]
    rng.shuffle(balls)
    return balls[0]


OWN_GENERATOR = np.random.default_rng(1)
WAYS_TO_CHOOSE = [
    by_subtraction,
    by_coins,
    from_an_urn,
    by_shuffling,
    lambda w, rng: bisect.bisect(np.cumsum(w), rng.random() // (1 / sum(w))),
    lambda w, rng: bisect.bisect(np.log2(np.cumsum(shares(w))), math.log(rng.random(), 2)),
    lambda w, rng: rng.choice(len(w), p=shares(w)),
    lambda w, rng: rng.choice(len(w), size=1, p=shares(w))[0],
    lambda w, rng: rng.choice(len(w), 2, replace=False, p=shares(w))[0] if w[1:] else 0,
    lambda w, rng: rng.choices(range(len(w)), w)[0],
    lambda w, rng: rng.choices(range(len(w)), cum_weights=[*itertools.accumulate(w)])[0],
    lambda w, rng: rng.multinomial(1, shares(w)).argmax(),
    lambda w, rng: np.searchsorted(np.cumsum(shares(w)), rng.random()),
    lambda w, rng: np.argmax(rng.random() < np.cumsum(shares(w))),
    lambda w, rng: int((np.cumsum(w) < rng.random() * sum(w)).sum()),
    lambda w, rng: int((np.log(np.cumsum(shares(w))) < np.log(rng.random())).sum()),
    lambda w, rng: bisect.bisect(np.cumsum(w), sum(w) * (1 - rng.random())),
    lambda w, rng: bisect.bisect(np.cumsum(w), int(rng.random() * sum(w))),
    lambda w, rng: bisect.bisect(np.cumsum(w), rng.integers(sum(w))),
    lambda w, rng: bisect.bisect(np.cumsum(w), random.randint(1, sum(w)) - 1),
    lambda w, rng: bisect.bisect(np.cumsum(w), rng.permutation(sum(w))[0]),
    lambda w, rng: np.random.choice(len(w), p=shares(w)),
    lambda w, rng: imported_choice(len(w), p=shares(w)),
    lambda w, rng: OWN_GENERATOR.choice(len(w), p=shares(w)),
    lambda w, rng: np.random.default_rng().choice(len(w), p=shares(w)),
    lambda w, rng: np.random.RandomState(rng.integers(2**32)).multinomial(1, shares(w)).argmax(),
    lambda w, rng: random.SystemRandom().choices(range(len(w)), w)[0],
    lambda w, rng: stats.multinomial.rvs(1, shares(w)).argmax(),
    lambda w, rng: stats.rv_discrete(values=(range(len(w)), shares(w))).rvs(),
    lambda w, rng: bisect.bisect(np.cumsum(w), stats.randint(0, sum(w)).rvs()),
    lambda w, rng: bisect.bisect(np.cumsum(w), stats.uniform.rvs(scale=sum(w))),
    lambda w, rng: next(i for i, x in enumerate(w) if stats.bernoulli.rvs(x / sum(w[i:]))),
    lambda w, rng: (np.random.normal(size=3), random.gauss(0, 1), by_coins(w, random))[-1],
    lambda w, rng: next(i for i, x in enumerate(w) if rng.binomial(1, x / sum(w[i:]))),
]


def restaurant(choose, size=3, alpha=2):
    def draw(rng):
        labels = []
        for _ in range(size):
            labels.append(int(choose([*np.bincount(labels).tolist(), alpha], rng)))
        return labels

    return draw


@pytest.mark.parametrize("choose", WAYS_TO_CHOOSE)
def test_the_ways_that_programs_choose(choose):
    assert check_sampler(restaurant(choose), em.DP(2), [3]).status == "agrees"
    assert check_sampler(restaurant(choose), em.DP("2.000002"), [3]).status == "refuted"
    assert math.log is log


def test_a_refutation_has_the_smallest_size_and_both_chances():
    def draw(rng):
        labels = restaurant(by_subtraction, 3)(rng)
        return [*labels, rng.choice(labels) if labels != [0, 0, 0] else 0]

    verdict = check_sampler(draw, em.DP(2), [4])
    assert verdict.reason.startswith("at sizes 4, the partition")
    verdict = check_sampler(restaurant(by_subtraction, 4), em.DP(1), [4])
    assert "of sizes 2, the partition 1,1 is most off" in verdict.reason
    assert "it is 0.3333333333, but should be 0.5000000000" in repr(verdict)


def test_labels_by_group_and_a_sampler_that_never_shares():
    def draw(rng):
        first, second = (restaurant(by_subtraction, 2)(rng) for _ in range(2))
        return [first, [f"b{label}" for label in second]]

    assert check_sampler(draw, em.Independent(em.DP(2)), [2, 2])
    assert "sizes 1,1" in check_sampler(draw, em.DP(2), [2, 2]).reason


def gibbs(i, labels, rng, alpha=2):
    others = [*labels[:i], *labels[i + 1 :]]
    (new,) = rng.choices([*others, "new"], [*(1 for _ in others), alpha])
    return renumbered([*labels[:i], new, *labels[i + 1 :]])


def test_a_chain_that_cannot_reach_every_partition_is_told_so():
    verdict = check_step(lambda labels, rng: gibbs(2, labels, rng), (0, 0, 0), em.DP(2), [3])
    assert verdict.status == "refuted"
    assert "cannot reach every partition" in verdict.reason


def test_a_state_may_be_an_object_that_is_changed_in_place():
    @dataclasses.dataclass
    class State:
        z: np.ndarray

    def sweep(state, rng):
        for i in rng.permutation(3):
            state.z[:] = gibbs(i, state.z.tolist(), rng)

    start = State(np.zeros(3, int))
    assert check_step(sweep, start, em.DP(2), [3], labels=lambda state: state.z)
    assert not check_step(sweep, start, em.DP(3), [3], labels=lambda state: state.z)
    assert not start.z.any()


def test_which_parts_of_a_state_are_one_object_counts():
    @dataclasses.dataclass(eq=False)
    class Cluster:
        size: int

    def move(i, z, rng):
        z[i].size -= 1
        others = [*dict.fromkeys(z[:i] + z[i + 1 :]), Cluster(0)]
        (z[i],) = rng.choices(others, [cluster.size or 2 for cluster in others])
        z[i].size += 1
        return True

    moves = [functools.partial(move, i) for i in range(4)]
    assert check_step(moves, [Cluster(4)] * 4, em.DP(2), [4], labels=lambda z: [*map(id, z)])

    def metropolis(keep, state, rng):
        state["proposal"][1] = 1 - state["proposal"][1]
        if state["proposal"][1] or rng.random() < 1 / 2:
            state["z"] = state["proposal"].copy()
        else:
            state["proposal"] = keep(state["z"])

    def verdict(keep, kind):
        step, start = (
            functools.partial(metropolis, keep),
            {"z": kind([0, 0]), "proposal": kind([0, 0])},
        )
        return check_step(step, start, em.DP(2), [2], labels=lambda state: state["z"])

    assert verdict(list, list)
    with pytest.raises(em.InputError, match="share their memory"):
        verdict(lambda z: z[:], np.array)
    assert contents([x := [0], x]) != contents([[0], [0]])


def test_a_missing_update_is_not_blamed_on_the_others():
    moves = [functools.partial(gibbs, i) for i in range(2)]
    assert check_step(moves, (0, 0, 0, 0), em.DP(2), [4]).reason.startswith(
        "the chain cannot reach"
    )


def test_a_chain_that_all_but_never_moves_is_solved_in_full():
    def step(labels, rng):
        return gibbs(rng.randrange(3), labels, rng) if rng.random() < 1e-11 else labels

    assert check_step(step, (0, 0, 0), em.DP(2), [3])


STORED = [random.random]


def goes_back(module, get_state, set_state):
    def step(labels):
        saved, is_new = getattr(module, get_state)(), module.random() < 2 / 3
        getattr(module, set_state)(saved)
        return 0, int(is_new)

    return step


def never_renumbered(labels, rng):
    return (labels[0], labels[0] if rng.random() < 1 / 3 else max(labels) + 1)[::-1]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda z, rng: (0, int(rng.gamma(1) > 1)), "depends on a draw of gamma.*audit"),
        (lambda z, rng: (0, int(rng.betavariate(1, 1) > 0.5)), "depends on a draw of betavariate"),
        (lambda z, rng: (0, min(rng.poisson(1), 1)), "a draw of poisson"),
        (lambda z, rng: (0, int(math.sin(rng.random()) > 0.5)), "used as a number"),
        (lambda z, rng: (0, int(np.sin(rng.random()) > 0.5)), "used as a number"),
        (lambda z, rng: (0, int(special.logit(rng.random()) > 0)), "used as a number"),
        (lambda z, rng: (0, int(rng.random() % 0.5 > 0.1)), "used as a number"),
        (lambda z, rng: (0, int(rng.random() < rng.random())), "two uniform draws"),
        (lambda z, rng: (0, rng.random()), "used as a number"),
        (lambda z, rng: (0, int(rng.normal(size=2)[0] > 0)), "a draw of normal"),
        (lambda z, rng: (0, int(rng.normal() > 7)), "a draw of normal"),
        (lambda z, rng: (0, os.urandom(1)[0] % 2), "randomness or a memory"),
        (lambda z, rng: (0, int(STORED[0]() < 2 / 3)), "randomness or a memory"),
        (lambda z, rng: [random.Random(1).randrange(2) for _ in z], "same seed twice"),
        (lambda z, rng: (0, np.random.default_rng(z[1]).integers(2)), "seed that depends"),
        (lambda z, rng: (0, int(float(rng.random()) < 1e-6)), "used as a number"),
        (goes_back(random, "getstate", "setstate"), "saved state"),
        (goes_back(np.random, "get_state", "set_state"), "saved state"),
        (lambda z, rng: (0, rng.randint(0, 2)), "Say which kind"),
        (lambda z, rng: (0, rng.choice([0, "new"])), "Say which kind"),
        (lambda z, rng: (0, next(1 for _ in itertools.count() if rng.random() > 0.5)), "no end"),
        (never_renumbered, "states without end.*afresh"),
        (lambda z, rng: (0, 1, 2), "a label for each of the 2 observations"),
    ],
)
def test_what_cannot_be_followed_is_an_error(step, message):
    with pytest.raises(em.InputError, match=message):
        check_step(step, (0, 0), em.DP(2), [2])
    assert imported_choice is np.random.choice
    assert "random" not in vars(random.Random)
    assert type(np.random.default_rng(0).random()) is type(random.random()) is float


def test_bad_arguments():
    with pytest.raises(em.InputError, match="for draws, use"):
        check_sampler([[0, 1]], em.DP(2), [2])
    with pytest.raises(em.InputError, match="up to 9 observations"):
        check_sampler(restaurant(by_coins, 10), em.DP(2), [10])
    with pytest.raises(em.InputError, match="alpha"):
        check_sampler(restaurant(by_coins), em.DP("alpha"), [3])


def test_the_generators_are_left_as_they_were():
    def states():
        return (
            random.getstate(),
            np.random.get_state()[1].tolist(),
            OWN_GENERATOR.bit_generator.state,
        )

    def draw():
        random.seed(1), np.random.seed(2), np.random.normal(), OWN_GENERATOR.normal()
        return [0, int(OWN_GENERATOR.random() < 2 / 3)]

    before = states()
    assert check_sampler(draw, em.DP(2), [2])
    em.testing.audit(lambda: [0, random.randrange(2)], em.DP(1), [2], length=10)
    assert states() == before


@pytest.mark.parametrize(
    ("generator", "status"), [(np.random.RandomState, "agrees"), (random.Random, "refuted")]
)
def test_randint_means_what_it_does_in_the_generator(generator, status):
    verdict = check_sampler(lambda rng: [0, rng.randint(0, 2)], em.DP(1), [2], generator=generator)
    assert verdict.status == status


def test_numpy_makes_strings_of_mixed_options():
    def draw(rng):
        return [0, rng.choice([0, "new"])]

    assert check_sampler(draw, em.DP(1), [2], generator="Random")
    assert check_sampler(draw, em.DP(1), [2], generator="Generator").status == "refuted"


def test_a_step_that_seeds_itself_is_told_so():
    def step(labels):
        return gibbs((rng := random.Random(0)).randrange(3), labels, rng)

    verdict = check_step(step, (0, 0, 0), em.DP(2), [3])
    assert verdict
    assert "sets the same seed at every call" in verdict.reason


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_tiny_cached_density_is_part_of_the_state(is_stale):
    density = {(0, 0): 1e-20, (0, 1): 2e-20}

    def step(state):
        _, cached = state
        proposal = (0, random.randrange(2))
        if random.random() < density[proposal] / cached:
            return proposal, cached if is_stale else density[proposal]
        return state

    verdict = check_step(step, ((0, 0), 1e-20), em.DP(2), [2], labels=lambda state: state[0])
    assert verdict.status == ("refuted" if is_stale else "agrees")


def test_small_chances_are_compared():
    def status(draw):
        return check_sampler(draw, em.DP("1e-20"), [2]).status

    assert status(lambda: [0, *random.choices([0, 1], [1, 1e-20])]) == "agrees"
    assert status(lambda: [0, *random.choices([0, 1], [1, 2e-20])]) == "refuted"
    assert status(lambda: [0, int(random.random() > 1 / (1 + 1e-20))]) == "undecided"


def test_single_precision_is_no_fault():
    def in_singles(weights, rng):
        return rng.choice(len(weights), p=shares(np.float32(weights)))

    def from_singles(weights, rng):
        return rng.choice(len(weights), p=shares(np.float32(shares(weights)).astype(float)))

    verdict = check_sampler(restaurant(in_singles, 4, 0.7), em.DP(0.7), [4])
    assert verdict
    assert "single precision" in verdict.reason
    assert check_sampler(restaurant(in_singles, 4, 0.7), em.DP(0.701), [4]).status == "refuted"
    assert check_sampler(restaurant(from_singles, 4, 0.7), em.DP(0.7), [4]).status != "refuted"


def test_a_scan_pointer_outside_the_state_is_an_error():
    turns = itertools.cycle(range(3))
    with pytest.raises(em.InputError, match="pointer"):
        check_step(lambda labels: gibbs(next(turns), labels, random), (0, 0, 0), em.DP(2), [3])


def counting(alpha):
    def step(state):
        labels, count = state
        return gibbs(random.randrange(3), labels, random, alpha(count)), count + 1

    return functools.partial(
        check_step, step, ((0, 0, 0), 0), em.DP(2), [3], labels=lambda state: state[0]
    )


def test_a_key_leaves_out_a_counter():
    with pytest.raises(em.InputError, match="Give a key"):
        counting(lambda count: 2)()
    assert counting(lambda count: 2)(key=lambda state: state[0])


@pytest.mark.parametrize(
    ("alpha", "key"),
    [
        (lambda count: 2 if count < 200 else 3, lambda state: state[0]),
        (lambda count: 2 + (count % 7 == 6), lambda state: state[0]),
        (lambda count: 2, lambda state: max(state[0])),
    ],
)
def test_a_key_that_is_too_coarse_passes_nothing(alpha, key):
    with pytest.raises(em.InputError, match="too coarse"):
        counting(alpha)(key=key)


def test_a_sampler_of_block_sizes_or_of_their_number():
    draw = restaurant(by_subtraction, 4)
    for form, kept in [("sizes", np.bincount), ("count", lambda labels: max(labels) + 1)]:
        assert check_sampler(draw, em.DP(2), [4], form=form, labels=kept)
        assert check_sampler(draw, em.DP(3), [4], form=form, labels=kept).status == "refuted"


def test_a_draw_that_is_a_default_argument_is_followed():
    def draw(uniform=random.random, rng=random):
        return [0, int(uniform() < 2 / 3 + rng.randint(0, 0))]

    assert check_sampler(draw, em.DP(2), [2])
    assert draw.__defaults__[0] is random.random


def test_a_step_in_place_may_return_a_number():
    def step(labels):
        labels[:] = gibbs(random.randrange(3), labels, random)
        return -1.5

    assert check_step(step, [0, 0, 0], em.DP(2), [3])


def test_a_small_chance_in_single_precision_is_undecided():
    def draw():
        return [0, int(random.random() > np.float32(1 / (1 + 3e-4)))]

    assert check_sampler(draw, em.DP("3e-4"), [2]).status == "undecided"
