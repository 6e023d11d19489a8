"""Four MCMC samplers for mixtures of Bernoulli laws, each right unless it is given a fault.

The exact checks and the audit are both tried on them. Between them they use the calls of NumPy's
`Generator`, those of `random.Random`, a cumulative sum and a Metropolis test.
"""

import math
from fractions import Fraction
from functools import partial

import numpy as np

import exact_mssp as em

DATA = (1, 1, 0, 1)
ALPHA, ALPHA_0 = 1.5, 0.75
UNIFORM = em.BetaBernoulli(1, 1)


def marginal(members):
    """Of the data at those places, for a chance of success that is uniform."""
    ones = sum(DATA[i] for i in members)
    return 1 / ((len(members) + 1) * math.comb(len(members), ones))


def predictive(new, members):
    return marginal([*members, *new]) / marginal(members)


def blocks_of(labels, without=()):
    blocks = {}
    for i, label in enumerate(labels):
        if i not in without:
            blocks.setdefault(label, []).append(i)
    return blocks


def renumbered(labels):
    order = [*dict.fromkeys(labels)]
    return tuple(map(order.index, labels))


def replaced(values, places, new):
    return tuple(new if i in places else old for i, old in enumerate(values))


class Sampler:
    start = (0,) * len(DATA)

    def __init__(self, fault=None):
        assert fault is None or fault in self.faults
        self.fault = fault

    def posterior(self):
        return em.DP(ALPHA).posterior([DATA], UNIFORM)

    def labels(self, state):
        return state


class CollapsedGibbs(Sampler):
    """Algorithm 3 of Neal (2000)."""

    faults = (
        "an observation counts in its own cluster",
        "a new cluster has no likelihood",
        "alpha is a millionth too high",
    )

    def updates(self):
        return [partial(self.move, i) for i in range(len(DATA))]

    def move(self, i, labels, rng):
        weights = {}
        for label, members in blocks_of(labels, without=[i]).items():
            counts_itself = self.fault == self.faults[0] and label == labels[i]
            weights[label] = (len(members) + counts_itself) * predictive([i], members)
        alpha = ALPHA * (1 + 1e-6) if self.fault == self.faults[2] else ALPHA
        weights["new"] = alpha if self.fault == self.faults[1] else alpha * marginal([i])
        totals = np.cumsum([*weights.values()])
        chosen = [*weights][np.searchsorted(totals, rng.random() * totals[-1])]
        return renumbered(replaced(labels, [i], chosen))


class AuxiliaryGibbs(Sampler):
    """Algorithm 8 of Neal (2000). The base measure has two atoms, and the state keeps them."""

    faults = ("alpha is not shared among the auxiliaries", "a singleton's atom is thrown away")
    base = (Fraction(1, 5), Fraction(7, 10))
    auxiliaries = 2
    start = (Sampler.start, (0,) * len(DATA))

    def likelihood(self, atom, values):
        return math.prod(self.base[atom] if x else 1 - self.base[atom] for x in values)

    def posterior(self):
        return em.DP(ALPHA).posterior(
            [DATA], lambda values: (self.likelihood(0, values) + self.likelihood(1, values)) / 2
        )

    def labels(self, state):
        return state[0]

    def updates(self):
        return [*(partial(self.move, i) for i in range(len(DATA))), self.draw_atoms]

    def move(self, i, state, rng):
        labels, atoms = state
        blocks = blocks_of(labels, without=[i])
        fresh = rng.integers(2, size=self.auxiliaries).tolist()
        if labels[i] not in blocks and self.fault != self.faults[1]:
            fresh[0] = atoms[i]
        share = ALPHA if self.fault == self.faults[0] else ALPHA / self.auxiliaries
        options = [(label, atoms[own[0]], len(own)) for label, own in blocks.items()]
        options += [("new", atom, share) for atom in fresh]
        weights = np.array([n * float(self.likelihood(x, [DATA[i]])) for _, x, n in options])
        label, atom, _ = options[rng.choice(len(options), p=weights / weights.sum())]
        return renumbered(replaced(labels, [i], label)), replaced(atoms, [i], atom)

    def draw_atoms(self, state, rng):
        labels, atoms = state
        for members in blocks_of(labels).values():
            low, high = (self.likelihood(atom, [DATA[i] for i in members]) for atom in (0, 1))
            atoms = replaced(atoms, members, rng.binomial(1, float(high / (low + high))))
        return labels, atoms


class Franchise(Sampler):
    """The sampler of Teh et al. (2006, Section 5.1). The state has each one's table and dish."""

    faults = (
        "a table counts itself when it takes a dish",
        "a table's data are taken one by one",
        "a new table's weight is not normalised",
    )
    groups = (0, 0, 1, 1)
    start = (groups, (0,) * len(DATA))

    def posterior(self):
        hdp = em.process("HDP", alpha=ALPHA, alpha_0=ALPHA_0)
        return hdp.posterior([DATA[:2], DATA[2:]], UNIFORM)

    def labels(self, state):
        return state[1]

    def updates(self):
        return [partial(f, i) for f in (self.seat, self.serve) for i in range(len(DATA))]

    def dish_weights(self, new, state, likelihood=predictive):
        """For the observations `new`; and the total of the weights, before the data."""
        tables, dishes = state
        blocks = blocks_of(dishes, without=new)
        served = {dish: len({tables[i] for i in own}) for dish, own in blocks.items()}
        weights = {dish: served[dish] * likelihood(new, own) for dish, own in blocks.items()}
        return weights | {"new": ALPHA_0 * likelihood(new, [])}, sum(served.values()) + ALPHA_0

    def seat(self, i, state, rng):
        tables, dishes = state
        eating, options = blocks_of(dishes, without=[i]), {}
        for table, own in blocks_of(tables, without=[i]).items():
            if self.groups[own[0]] == self.groups[i]:
                options[table, dishes[own[0]]] = len(own) * predictive([i], eating[dishes[own[0]]])
        weights, total = self.dish_weights([i], state)
        for dish, weight in weights.items():
            options["new", dish] = ALPHA * weight / (1 if self.fault == self.faults[2] else total)
        ((table, dish),) = rng.choices([*options], [*options.values()])
        return renumbered(replaced(tables, [i], table)), renumbered(replaced(dishes, [i], dish))

    def serve(self, i, state, rng):
        """Draws a dish for the table at which `i` sits."""
        tables, dishes = state
        members = blocks_of(tables)[tables[i]]

        def one_by_one(new, own):
            return math.prod(predictive([m], own) for m in new)

        likelihood = one_by_one if self.fault == self.faults[1] else predictive
        weights, _ = self.dish_weights(members, state, likelihood)
        if self.fault == self.faults[0] and dishes[i] in weights:
            weights[dishes[i]] += predictive(members, blocks_of(dishes, members)[dishes[i]])
        (dish,) = rng.choices([*weights], [*weights.values()])
        return tables, renumbered(replaced(dishes, members, dish))


class SplitMerge(Sampler):
    """A split at random, or a merger, accepted by Metropolis and Hastings."""

    faults = ("the chance of the proposal is left out", "the two anchors count as tossed too")

    def updates(self):
        return [self.split_or_merge]

    def log_posterior(self, labels):
        blocks = blocks_of(labels).values()
        return sum(math.log(ALPHA * marginal(own)) + math.lgamma(len(own)) for own in blocks)

    def split_or_merge(self, labels, rng):
        i, m = rng.sample(range(len(DATA)), 2)
        both = [x for x, label in enumerate(labels) if label in (labels[i], labels[m])]
        tosses = {None: len(both) - 2, self.faults[0]: 0, self.faults[1]: len(both)}[self.fault]
        if labels[i] == labels[m]:
            moved = [x for x in both if x == i or (x != m and rng.random() < 0.5)]
            proposal, correction = replaced(labels, moved, "new"), tosses * math.log(2)
        else:
            proposal, correction = replaced(labels, both, labels[m]), -tosses * math.log(2)
        log_ratio = self.log_posterior(proposal) - self.log_posterior(labels) + correction
        return renumbered(proposal) if math.log(rng.random()) < log_ratio else labels


SAMPLERS = [
    kind(fault)
    for kind in (CollapsedGibbs, AuxiliaryGibbs, Franchise, SplitMerge)
    for fault in (None, *kind.faults)
]


def escobar_and_west(size, draws, shift=0, seed=1):
    """The number of clusters and alpha ~ Gamma(2, 1), with the odds of the two gammas shifted."""
    rng, alpha = np.random.default_rng(seed), 1.0
    for _ in range(draws):
        k = int((rng.random(size) * (alpha + np.arange(size)) < alpha).sum())
        rate = 1 - math.log(rng.beta(alpha + 1, size))
        odds = (2 + k - 1 + shift) / (size * rate)
        alpha = rng.gamma(2 + k - (rng.random() > odds / (1 + odds))) / rate
        yield k, alpha
