"""Draws that follow a model's generative story, so that large samples are cheap."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from flint import arb

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import T
from exact_mssp.arithmetic.random_source import RandomSource, is_less
from exact_mssp.arithmetic.rationals import Rationals
from exact_mssp.models.additive import Additive
from exact_mssp.models.common_atoms import CommonAtoms
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.finite_weights import FiniteWeights
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.nested import Nested
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Marginal
from exact_mssp.models.tree import TreeStickBreaking
from exact_mssp.models.vec_fdp import VecFDP
from exact_mssp.partitions.counts import Sizes, add, merged, unit_column
from exact_mssp.partitions.labels import observation_groups, relabel
from exact_mssp.solving.solver import Model, Sampler, Solver, Task, route

Species = Sequence[Hashable]

_LONGEST_BY_FLIPS = 12


def story(kind: type[Model]) -> Callable[[Callable[..., Species]], Callable[..., Species]]:
    """Declare `function(model, sizes, solver, source)`, which makes one draw, as a route."""

    def register(tell: Callable[..., Species]) -> Callable[..., Species]:
        @route(Task.SAMPLER, kind)
        @functools.wraps(tell)
        def sampler(model: Model, sizes: Sizes, solver: Solver[T]) -> Sampler:
            return functools.partial(tell, model, sizes, solver)

        return tell

    return register


def repeat_species(repeats: list[int], species: int, discount: T, source: RandomSource) -> int:
    """Choose a species seen n times with weight n - discount, and add it to `repeats`.

    `repeats` lists each species n - 1 times, so the rest of the weight is the same for all.
    """
    if source.flip(len(repeats) / (len(repeats) + (1 - discount) * species)):
        repeats.append(repeats[source.below(len(repeats))])
    else:
        repeats.append(source.below(species))
    return repeats[-1]


@story(GibbsType)
def restaurant(model: GibbsType, sizes: Sizes, solver: Solver[T], source: RandomSource) -> Species:
    is_new, discount = solver.solve(Task.NEW_SPECIES, model), solver.field.number(model.discount)
    labels: list[int] = []
    repeats: list[int] = []
    for size in range(sum(sizes)):
        species = size - len(repeats)
        if not size or source.flip(is_new(size, species)):
            labels.append(species)
        else:
            labels.append(repeat_species(repeats, species, discount, source))
    return labels


def _is_long(_: Model, sizes: Sizes) -> bool:
    return sum(sizes) > _LONGEST_BY_FLIPS


@route(Task.SAMPLER, DP, _is_long)
@route(Task.SAMPLER, PY, _is_long)
@route(Task.SAMPLER, DM, _is_long)
def by_whole_weights(model: DP | PY | DM, sizes: Sizes, solver: Solver[T]) -> Sampler:
    """Return a sampler that picks among whole weights with one random number for each draw.

    The weights are whole if the parameters are fractions. Otherwise `restaurant` is used.
    """
    if not isinstance(solver.field, Rationals):
        return functools.partial(restaurant, model, sizes, solver)
    discount, total = map(solver.field.number, (model.discount, model.total_concentration))
    unit = math.lcm(int(discount.q), int(total.q))
    of_a_species, of_none = int((1 - discount) * unit), int(total * unit)
    totals = [(x := of_none + n * unit, x.bit_length()) for n in range(1, sum(sizes))]

    def draw(source: RandomSource) -> Species:
        # As in `repeat_species`: first the repeats, then each species alike, and then a new one.
        labels, repeats, of_repeats, species, bits = [0], list[int](), 0, 1, source.bits
        for weight, length in totals:
            while (chosen := bits(length)) >= weight:
                pass
            if chosen < of_repeats:
                label = repeats[chosen // unit]
            elif (label := (chosen - of_repeats) // of_a_species) >= species:
                labels.append(species)
                species += 1
                continue
            labels.append(label)
            repeats.append(label)
            of_repeats += unit
        return labels

    return draw


@story(Independent)
def each_alone(
    model: Independent, sizes: Sizes, solver: Solver[T], source: RandomSource
) -> Species:
    draws = (solver.draw(model.groups[j], (n,), source) for j, n in enumerate(sizes))
    return [(group, species) for group, draw in enumerate(draws) for species in draw]


@story(Hierarchical)
def franchise(
    model: Hierarchical, sizes: Sizes, solver: Solver[T], source: RandomSource
) -> Species:
    seatings = [solver.draw(model.groups[j], (n,), source) for j, n in enumerate(sizes)]
    tables = [dict.fromkeys(seating) for seating in seatings]
    species = iter(solver.draw(model.base, model.by_parent([*map(len, tables)]), source))
    # The base draws group after group, so its tables are put in that order.
    for group in sorted(range(len(sizes)), key=(model.parents or [1] * len(sizes)).__getitem__):
        tables[group] = dict(zip(tables[group], species))
    return [dishes[table] for dishes, seating in zip(tables, seatings) for table in seating]


@story(Nested)
def clusters_first(model: Nested, sizes: Sizes, solver: Solver[T], source: RandomSource) -> Species:
    clusters = relabel(solver.draw(model.selector, (len(sizes),), source))
    totals = merged(sizes, clusters)
    species = iter(solver.draw(model.inner, totals, source))
    by_cluster = [iter([next(species) for _ in range(size)]) for size in totals]
    return [next(by_cluster[c - 1]) for c, size in zip(clusters, sizes) for _ in range(size)]


@story(Additive)
def sources_first(
    model: Additive, sizes: Sizes, solver: Solver[T], source: RandomSource
) -> Species:
    weights = [solver.field.number(model.weights[j]) for j in range(len(sizes))]
    is_shared = [*map(source.flips, weights, sizes)]
    own = iter(solver.draw(model.own, tuple(row.count(False) for row in is_shared), source))
    common = iter(solver.draw(model.shared, (sum(map(sum, is_shared)),), source))
    return [(shared, next(common if shared else own)) for row in is_shared for shared in row]


@story(Improper)
def diffuse_first(
    model: Improper, sizes: Sizes, solver: Solver[T], source: RandomSource
) -> Species:
    kappa = solver.field.number(model.diffuse)
    is_diffuse = [source.flips(kappa, size) for size in sizes]
    kept = tuple(row.count(False) for row in is_diffuse)
    species = iter(solver.draw(model.process, kept, source))
    return [object() if diffuse else next(species) for row in is_diffuse for diffuse in row]


@story(CommonAtoms)
def stick_urns(
    model: CommonAtoms, sizes: Sizes, solver: Solver[T], source: RandomSource
) -> Species:
    """Draw a sample in which each stick of each group is a Polya urn of stops and passes."""
    labels, beta = [], solver.field.number(model.concentration)
    for size in sizes:
        stopped: Counter[int] = Counter()
        for earlier in range(size):
            stick, reached = 0, earlier
            while not source.flip((1 + stopped[stick]) / (1 + beta + reached)):
                stick, reached = stick + 1, reached - stopped[stick]
            stopped[stick] += 1
            labels.append(stick)
    return labels


@story(VecFDP)
def atoms_first(model: VecFDP, sizes: Sizes, solver: Solver[T], source: RandomSource) -> Species:
    # Count the arrivals of a unit Poisson process before time `rate`.
    rate = arb(solver.field.number(model.rate))
    arrivals = itertools.accumulate(-source.uniform().log() for _ in itertools.count())
    atoms = next(m for m, time in enumerate(arrivals, 1) if is_less(rate, time))
    labels: list[int] = []
    for group, size in enumerate(sizes):
        start, prior = len(labels), atoms * solver.field.number(model.concentrations[group])
        for earlier in range(size):
            is_copy = source.flip(earlier / (prior + earlier))
            labels.append(labels[start + source.below(earlier)] if is_copy else source.below(atoms))
    return labels


@story(FiniteWeights)
def weights_first(
    model: FiniteWeights, sizes: Sizes, solver: Solver[T], source: RandomSource
) -> Species:
    outcomes = model.in_numbers(solver.field)
    _, weights = outcomes[source.choose(probability for probability, _ in outcomes)]
    atoms = [source.choose(weights[group]) for group in observation_groups(sizes)]
    return [object() if atom == len(weights[0]) - 1 else atom for atom in atoms]


@story(TreeStickBreaking)
def down_the_tree(
    model: TreeStickBreaking, sizes: Sizes, solver: Solver[T], source: RandomSource
) -> Species:
    sent, sides = [(0,) * len(sizes)] * 2, []
    for group in observation_groups(sizes):
        side = 0 if source.flip(model.split.next_left(sent[0], sent[1], group, solver.field)) else 1
        sent[side] = add(sent[side], unit_column(group, len(sizes)))
        sides.append(side)
    species = [iter(solver.draw(below, n, source)) for below, n in zip(model.sides, sent)]
    return [(side, next(species[side])) for side in sides]


@story(Marginal)
def parameters_first(model: Marginal, sizes: Sizes, _: Solver[T], source: RandomSource) -> Species:
    symbols = model.process.symbols(model.group_count or len(sizes))
    values = {s: prior.draw(source) for s, prior in model.priors_of(symbols).items()}
    return Solver(Balls(1, values)).draw(model.process, sizes, source)
