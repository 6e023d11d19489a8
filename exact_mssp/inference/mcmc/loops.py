"""The inner loops, compiled by Numba. They sample the augmented pEPPFs of eqs. (6) and (8).

Measure j serves group j. The last is the base or the shared measure, if there is one.
"""

import math
import sys
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.core import event

NONE, HIERARCHY, ADDITIVE = 0, 1, 2
POINT, GAMMA, BETA, UNIFORM, LOG_NORMAL = 0, 1, 2, 3, 4
DISCOUNT, CONCENTRATION, WEIGHT = 0, 1, 2

_SLICE_WIDTH, _SLICE_STEPS = 2.0, 40
_WEIGHT_SPREAD, _LEAPS_PER_SWEEP = 2.5, 0.25
# Past these a float cannot follow a variable, which then stays at the last value that it can hold.
_FARTHEST, _ROUNDING = 700.0, 2.0**-52
# A prior with a smaller shape spreads its coordinate farther than a slice steps.
SMALL_SHAPE = 0.1

# Without checks for division by 0, the compiler drops most of its counting of references.
compiled = njit(cache=True, error_model="numpy")


class _Notice(event.Listener):
    """Tells the user, once, that the loops are being compiled.

    Numba calls it when it must compile, and not when it finds its earlier work.
    """

    is_given = False

    def on_start(self, started: Any) -> None:
        if not self.is_given and started.data["dispatcher"].py_func.__module__ == __name__:
            self.is_given = True
            print("note: compiling the samplers, which is needed only once", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())


class ChainModel(NamedTuple):
    """Holds a model and its priors as arrays.

    Parameter [measure, role] is offset + slope x the value of its variable, if it has one. Piece
    [variable, i] of a prior has a share, a kind, two numbers, and its share of the proposals. A
    variable `is_weight` if it is nothing else.
    """

    sharing: int
    groups: int
    offset: Any
    slope: Any
    variable: Any
    pieces: Any
    is_weight: Any


class ChainCells(NamedTuple):
    """Holds the counts as cells, each of which is one group's observations of one species.

    A cell's observations take the places from its `start` on.
    """

    group: Any
    species: Any
    count: Any
    start: Any
    is_private: Any


class ChainState(NamedTuple):
    """Holds the latent state of a chain, and the current values of its variables.

    For each place, `seat` has its table, `size` that of the table so numbered, and `spare` a table
    that is not in use. Tables are numbered within their cell.

    A cell `is_own` if it comes from its group's own measure. A variable is at a `coordinate` on the
    whole real line, within a `piece` of its prior.
    """

    seat: Any
    size: Any
    spare: Any
    tables: Any
    is_own: Any
    piece: Any
    coordinate: Any


class ChainTotals(NamedTuple):
    """Holds each measure's draws, its blocks, and its `distinct` block `sizes` with `repeats`."""

    draws: Any
    blocks: Any
    distinct: Any
    sizes: Any
    repeats: Any
    histogram: Any
    by_species: Any
    borrowed: Any


@compiled
def value_at(piece: Any, coordinate: float) -> float:
    kind, first, second = piece[1], piece[2], piece[3]
    if kind == POINT:
        return first
    coordinate = max(coordinate, -_FARTHEST)
    if kind in (GAMMA, LOG_NORMAL):
        return math.exp(coordinate)
    share = 1 / (1 + math.exp(-coordinate))
    return share if kind == BETA else first + (second - first) * share


@compiled
def log_prior(piece: Any, coordinate: float) -> float:
    """Return the log density of the coordinate, up to a constant.

    It includes the Jacobian of the logarithm or of the logit.
    """
    kind, first, second = piece[1], piece[2], piece[3]
    if kind == LOG_NORMAL:
        return -math.inf if coordinate > _FARTHEST else -(((coordinate - first) / second) ** 2) / 2
    if kind == UNIFORM:
        first = second = 1.0
    if coordinate > _FARTHEST:
        return -math.inf if kind == GAMMA else -second * coordinate
    if kind == GAMMA:
        return first * coordinate - second * math.exp(coordinate)
    return first * coordinate - (first + second) * math.log1p(math.exp(coordinate))


@compiled
def log_gamma_draw(shape: float) -> float:
    """Return the logarithm of a Gamma draw.

    It goes by way of shape + 1, since a draw of a small shape may round to 0.
    """
    return math.log(np.random.gamma(shape + 1)) + math.log(1 - np.random.random()) / shape


@compiled
def smallest_shape(piece: Any) -> float:
    if piece[1] == GAMMA:
        return piece[2]
    if piece[1] == LOG_NORMAL:  # A Gamma of this shape spreads its logarithm about as widely.
        return 1 / piece[3]
    return min(piece[2], piece[3]) if piece[1] == BETA else 1.0


@compiled
def log_share_over_proposal(piece: Any) -> float:
    return math.log(piece[0] / piece[4])


@compiled
def propose(pieces: Any) -> tuple[int, float]:
    """Draw a piece by its share of the proposals, and a coordinate from that piece."""
    number, left = 0, np.random.random() - pieces[0, 4]
    while left >= 0 and number + 1 < len(pieces) and pieces[number + 1, 0] > 0:
        number += 1
        left -= pieces[number, 4]
    kind, first, second = pieces[number, 1], pieces[number, 2], pieces[number, 3]
    if kind == POINT:
        return number, 0.0
    if kind == LOG_NORMAL:
        return number, np.random.normal(first, second)
    if kind == GAMMA:
        return number, log_gamma_draw(first) - math.log(second)
    if kind == UNIFORM:
        first = second = 1.0
    return number, log_gamma_draw(first) - log_gamma_draw(second)


@compiled
def assign(model: ChainModel, parameters: Any, variable: int, value: float) -> None:
    offset, slope, variables = model.offset, model.slope, model.variable
    for measure in range(len(parameters)):
        for role in range(3):
            if variables[measure, role] == variable:
                parameters[measure, role] = offset[measure, role] + slope[measure, role] * value
        # Rounding can reach an end that the domain leaves out, where a prior may have much mass.
        sigma = parameters[measure, DISCOUNT] = min(parameters[measure, DISCOUNT], 1 - _ROUNDING)
        if parameters[measure, CONCENTRATION] + sigma <= 0:
            parameters[measure, CONCENTRATION] = max(sigma * _ROUNDING, 1e-305) - sigma


@compiled
def log_progression(start: float, step: float, count: int) -> float:
    """Return the logarithm of start (start + step) ..., with `count` factors."""
    if count <= 0:
        return 0.0
    if step * count < 1e-5 * start:  # The Gammas would cancel.
        return count * math.log(start + step * (count - 1) / 2)
    ratio = start / step
    return count * math.log(step) + math.lgamma(ratio + count) - math.lgamma(ratio)


@compiled
def log_power(base: float, exponent: int) -> float:
    if exponent == 0:
        return 0.0
    return exponent * math.log(base) if base > 0 else -math.inf


@compiled
def log_likelihood(model: ChainModel, parameters: Any, totals: ChainTotals, variable: int) -> float:
    """Return the log of the factors of the augmented pEPPF that depend on a variable."""
    variables, sizes, repeats, total = model.variable, totals.sizes, totals.repeats, 0.0
    for measure in range(len(parameters)):
        sigma, alpha = parameters[measure, DISCOUNT], parameters[measure, CONCENTRATION]
        draws, blocks = totals.draws[measure], totals.blocks[measure]
        has_discount = variables[measure, DISCOUNT] == variable
        if has_discount or variables[measure, CONCENTRATION] == variable:
            total += log_progression(alpha + sigma, sigma, blocks - 1)
            total -= log_progression(alpha + 1, 1.0, draws - 1)
        if has_discount:
            total -= blocks * math.lgamma(1 - sigma)
            for i in range(totals.distinct[measure]):
                total += repeats[measure, i] * math.lgamma(sizes[measure, i] - sigma)
        if variables[measure, WEIGHT] == variable:
            weight = parameters[measure, WEIGHT]
            total += log_power(weight, totals.borrowed[measure]) + log_power(1 - weight, draws)
    return total


@compiled
def log_posterior(
    model: ChainModel,
    parameters: Any,
    totals: ChainTotals,
    variable: int,
    piece: Any,
    coordinate: float,
) -> float:
    prior = log_prior(piece, coordinate)
    if prior == -math.inf:
        return prior
    assign(model, parameters, variable, value_at(piece, coordinate))
    return prior + log_likelihood(model, parameters, totals, variable)


@compiled
def slide(
    model: ChainModel, state: ChainState, parameters: Any, totals: ChainTotals, variable: int
) -> None:
    """Update a variable by slice sampling within its piece (Neal, Ann. Statist. 31, 2003)."""
    piece, now = model.pieces[variable, state.piece[variable]], state.coordinate[variable]
    if piece[1] == POINT:
        return
    level = log_posterior(model, parameters, totals, variable, piece, now) - np.random.exponential()
    low = now - _SLICE_WIDTH * np.random.random()
    high, downward = low + _SLICE_WIDTH, int(_SLICE_STEPS * np.random.random())
    for _ in range(downward):
        if log_posterior(model, parameters, totals, variable, piece, low) <= level:
            break
        low -= _SLICE_WIDTH
    for _ in range(_SLICE_STEPS - 1 - downward):
        if log_posterior(model, parameters, totals, variable, piece, high) <= level:
            break
        high += _SLICE_WIDTH
    while True:
        tried = low + (high - low) * np.random.random()
        density = log_posterior(model, parameters, totals, variable, piece, tried)
        if density >= level or tried == now:
            state.coordinate[variable] = tried
            return
        if tried < now:
            low = tried
        else:
            high = tried


@compiled
def roam(
    model: ChainModel, state: ChainState, parameters: Any, totals: ChainTotals, variable: int
) -> None:
    """Take a Metropolis step for a prior with a small shape, across orders of magnitude."""
    piece, now = model.pieces[variable, state.piece[variable]], state.coordinate[variable]
    orders = math.log(50 / smallest_shape(piece))
    if math.log1p(abs(now)) > orders:  # No proposal could lead back.
        return
    order = orders * (2 * np.random.random() - 1)
    tried = math.copysign(math.expm1(abs(order)), order)
    before = log_posterior(model, parameters, totals, variable, piece, now) + math.log1p(abs(now))
    after = log_posterior(model, parameters, totals, variable, piece, tried) + abs(order)
    if after > -math.inf and after >= before - np.random.exponential():
        state.coordinate[variable] = tried
    assign(model, parameters, variable, value_at(piece, state.coordinate[variable]))


@compiled
def jump(
    model: ChainModel, state: ChainState, parameters: Any, totals: ChainTotals, variable: int
) -> None:
    """Take a Metropolis step between the pieces of a mixture."""
    pieces, before = model.pieces[variable], log_likelihood(model, parameters, totals, variable)
    before += log_share_over_proposal(pieces[state.piece[variable]])
    number, coordinate = propose(pieces)
    assign(model, parameters, variable, value_at(pieces[number], coordinate))
    after = log_likelihood(model, parameters, totals, variable)
    after += log_share_over_proposal(pieces[number])
    if after > -math.inf and after >= before - np.random.exponential():
        state.piece[variable], state.coordinate[variable] = number, coordinate
    kept = value_at(pieces[state.piece[variable]], state.coordinate[variable])
    assign(model, parameters, variable, kept)


@compiled
def add_block(totals: ChainTotals, measure: int, size: int) -> None:
    totals.draws[measure] += size
    totals.blocks[measure] += 1
    if totals.histogram[measure, size] == 0:
        totals.sizes[measure, totals.distinct[measure]] = size
        totals.distinct[measure] += 1
    totals.histogram[measure, size] += 1


@compiled
def count_blocks(
    model: ChainModel, cells: ChainCells, state: ChainState, totals: ChainTotals
) -> None:
    size, by_species, histogram = state.size, totals.by_species, totals.histogram
    for array in (totals.draws, totals.blocks, totals.distinct, totals.borrowed, by_species):
        array[:] = 0
    for cell in range(len(cells.count)):
        group, species, count = cells.group[cell], cells.species[cell], cells.count[cell]
        if model.sharing == HIERARCHY:
            by_species[species] += state.tables[cell]
            for place in range(cells.start[cell], cells.start[cell] + count):
                if size[place]:
                    add_block(totals, group, size[place])
        elif state.is_own[cell]:
            add_block(totals, group, count)
        else:
            by_species[species] += count
            totals.borrowed[group] += count
    for block in by_species:
        if block:
            add_block(totals, model.groups, block)
    for measure in range(len(totals.draws)):
        for i in range(totals.distinct[measure]):
            totals.repeats[measure, i] = histogram[measure, totals.sizes[measure, i]]
            histogram[measure, totals.sizes[measure, i]] = 0


@compiled
def reseat(
    model: ChainModel, cells: ChainCells, state: ChainState, parameters: Any, totals: ChainTotals
) -> None:
    """Let each observation in turn join a table of its cell, or open one."""
    seat, size, spare, base = state.seat, state.size, state.spare, model.groups
    base_sigma, base_alpha = parameters[base, DISCOUNT], parameters[base, CONCENTRATION]
    for cell in range(len(cells.count)):
        count, start = cells.count[cell], cells.start[cell]
        if count == 1:
            continue
        group, species, tables = cells.group[cell], cells.species[cell], state.tables[cell]
        sigma, alpha = parameters[group, DISCOUNT], parameters[group, CONCENTRATION]
        in_group, in_all = totals.blocks[group] - tables, totals.draws[base] - tables
        of_species = totals.by_species[species] - tables
        known, opens, stretch = 0, 0.0, 0.0
        for place in range(start, start + count):
            size[start + seat[place]] -= 1
            if size[start + seat[place]] == 0:
                spare[start + count - tables] = seat[place]
                tables -= 1
            if tables != known:
                served = (of_species + tables - base_sigma) / (base_alpha + in_all + tables)
                opens, known = (alpha + sigma * (in_group + tables)) * served, tables
                stretch = (count - 1) / (count - 1 - sigma * tables)
            point = np.random.random() * (opens + count - 1 - sigma * tables) - opens
            if point < 0:
                tables += 1
                table = spare[start + count - tables]
            else:
                # Another observation's table, thinned so that its chance is as size - sigma.
                point *= stretch
                while True:
                    other = start + min(int(point), count - 2)
                    table = seat[other + 1 if other >= place else other]
                    if (point - int(point)) * size[start + table] >= sigma:
                        break
                    point = np.random.random() * (count - 1)
            seat[place] = table
            size[start + table] += 1
        state.tables[cell], totals.by_species[species] = tables, of_species + tables
        totals.blocks[group], totals.draws[base] = in_group + tables, in_all + tables


@compiled
def chance_new(parameters: Any, measure: int, draws: int, blocks: int) -> float:
    sigma, alpha = parameters[measure, DISCOUNT], parameters[measure, CONCENTRATION]
    return (alpha + sigma * blocks) / (alpha + draws) if draws else 1.0


@compiled
def log_new_block(parameters: Any, totals: ChainTotals, measure: int, size: int) -> float:
    """Return the log chance that a measure's next `size` draws are all of one new species."""
    sigma, alpha = parameters[measure, DISCOUNT], parameters[measure, CONCENTRATION]
    draws = totals.draws[measure]
    first = math.log(chance_new(parameters, measure, draws, totals.blocks[measure]))
    others = log_progression(1 - sigma, 1.0, size - 1)
    return first + others - log_progression(alpha + draws + 1, 1.0, size - 1)


@compiled
def choose_sources(
    model: ChainModel, cells: ChainCells, state: ChainState, parameters: Any, totals: ChainTotals
) -> None:
    """Draw the source of each species seen in one group only: its own or the shared measure."""
    shared = model.groups
    for cell in range(len(cells.count)):
        if not cells.is_private[cell]:
            continue
        group, count = cells.group[cell], cells.count[cell]
        source, weight = group if state.is_own[cell] else shared, parameters[group, WEIGHT]
        totals.draws[source] -= count
        totals.blocks[source] -= 1
        own = log_power(1 - weight, count) + log_new_block(parameters, totals, group, count)
        other = log_power(weight, count) + log_new_block(parameters, totals, shared, count)
        state.is_own[cell] = own - other > np.random.logistic()
        source = group if state.is_own[cell] else shared
        totals.draws[source] += count
        totals.blocks[source] += 1


@compiled
def deal_sources(
    model: ChainModel,
    cells: ChainCells,
    parameters: Any,
    totals: ChainTotals,
    variable: int,
    is_own: Any,
    anew: bool,
) -> float:
    """Add the private species of the groups that have this weight, one by one.

    Each comes from a source that is drawn `anew` or kept. The result is the logarithm of the
    importance weight of those sources.
    """
    shared, variables, total = model.groups, model.variable, 0.0
    for cell in range(len(cells.count)):
        group, count = cells.group[cell], cells.count[cell]
        if variables[group, WEIGHT] != variable:
            continue
        weight = parameters[group, WEIGHT]
        other = log_power(weight, count)
        if not cells.is_private[cell]:
            total += other
            continue
        own = log_power(1 - weight, count) + log_new_block(parameters, totals, group, count)
        other += log_new_block(parameters, totals, shared, count)
        total += np.logaddexp(own, other)
        if anew:
            is_own[cell] = own - other > np.random.logistic()
        totals.draws[group if is_own[cell] else shared] += count
        totals.blocks[group if is_own[cell] else shared] += 1
    return total


@compiled
def take_out(
    model: ChainModel, cells: ChainCells, totals: ChainTotals, variable: int, is_own: Any
) -> None:
    for cell in range(len(cells.count)):
        if cells.is_private[cell] and model.variable[cells.group[cell], WEIGHT] == variable:
            source = cells.group[cell] if is_own[cell] else model.groups
            totals.draws[source] -= cells.count[cell]
            totals.blocks[source] -= 1


@compiled
def log_prior_over_proposal(piece: Any, coordinate: float) -> float:
    """Return the log ratio of a weight's prior density to that of its proposal.

    A weight is proposed by picking a piece, and then widely on the logit scale. A piece with a
    small shape is wider still, so it serves as its own proposal.
    """
    if piece[1] == POINT or smallest_shape(piece) < SMALL_SHAPE:
        return log_share_over_proposal(piece)
    first, second = (1.0, 1.0) if piece[1] == UNIFORM else (piece[2], piece[3])
    scale = math.lgamma(first + second) - math.lgamma(first) - math.lgamma(second)
    spread = abs(coordinate) / _WEIGHT_SPREAD
    proposal = -spread - 2 * math.log1p(math.exp(-spread)) - math.log(_WEIGHT_SPREAD)
    return log_prior(piece, coordinate) + scale - proposal + log_share_over_proposal(piece)


@compiled
def leap(
    model: ChainModel,
    cells: ChainCells,
    state: ChainState,
    parameters: Any,
    totals: ChainTotals,
    variable: int,
) -> None:
    """Take a Metropolis step for a weight and its sources together.

    A weight of 0 or 1 fixes every source, so no step in one of them alone can leave it quickly.
    """
    pieces, is_own = model.pieces[variable], state.is_own.copy()
    take_out(model, cells, totals, variable, is_own)
    before = deal_sources(model, cells, parameters, totals, variable, is_own, False)
    before += log_prior_over_proposal(pieces[state.piece[variable]], state.coordinate[variable])
    number, coordinate = propose(pieces)
    if smallest_shape(pieces[number]) >= SMALL_SHAPE:
        coordinate = _WEIGHT_SPREAD * np.random.logistic()
    assign(model, parameters, variable, value_at(pieces[number], coordinate))
    take_out(model, cells, totals, variable, is_own)
    after = deal_sources(model, cells, parameters, totals, variable, is_own, True)
    after += log_prior_over_proposal(pieces[number], coordinate)
    if after > -math.inf and after >= before - np.random.exponential():
        state.piece[variable], state.coordinate[variable] = number, coordinate
        state.is_own[:] = is_own
    kept = value_at(pieces[state.piece[variable]], state.coordinate[variable])
    assign(model, parameters, variable, kept)
    count_blocks(model, cells, state, totals)


@compiled
def next_is_new(model: ChainModel, parameters: Any, draws: Any, blocks: Any, group: int) -> float:
    own, last = chance_new(parameters, group, draws[group], blocks[group]), model.groups
    if model.sharing == NONE:
        return own
    common, weight = (
        chance_new(parameters, last, draws[last], blocks[last]),
        parameters[group, WEIGHT],
    )
    return own * common if model.sharing == HIERARCHY else weight * common + (1 - weight) * own


@compiled
def new_species(model: ChainModel, parameters: Any, totals: ChainTotals, more: Any) -> float:
    """Return the chances of a new species, summed along one further sample that is played out."""
    draws, blocks, total, last = totals.draws.copy(), totals.blocks.copy(), 0.0, model.groups
    for group in range(model.groups):
        for _ in range(more[group]):
            total += next_is_new(model, parameters, draws, blocks, group)
            measure = last if np.random.random() < parameters[group, WEIGHT] else group
            while True:
                chance = chance_new(parameters, measure, draws[measure], blocks[measure])
                is_new = np.random.random() < chance
                draws[measure] += 1
                if is_new:
                    blocks[measure] += 1
                if model.sharing != HIERARCHY or measure == last or not is_new:
                    break
                measure = last  # A new table draws its species from the base.
    return total


@compiled
def empty_totals(model: ChainModel, cells: ChainCells) -> ChainTotals:
    measures, observations = len(model.offset), cells.count.sum()
    by_measure = np.zeros((4, measures), np.int64)
    # Distinct sizes 1, 2, ..., d take at least d^2 / 2 observations.
    by_size = np.zeros((2, measures, int(math.sqrt(2 * observations)) + 1), np.int64)
    return ChainTotals(
        by_measure[0],
        by_measure[1],
        by_measure[2],
        by_size[0],
        by_size[1],
        np.zeros((measures, observations + 1), np.int64),
        np.zeros(len(cells.count), np.int64),
        by_measure[3],
    )


@compiled
def run(
    model: ChainModel, cells: ChainCells, state: ChainState, further: Any, sweeps: int, seed: int
) -> Any:
    """Run the chain, and return a row for each sweep.

    A row has each group's chance of a new species, the new species in each of the `further`
    samples, and the value of each variable.
    """
    np.random.seed(seed)
    groups, variables = model.groups, len(state.piece)
    parameters, totals = model.offset.copy(), empty_totals(model, cells)
    for variable in range(variables):
        piece = model.pieces[variable, state.piece[variable]]
        assign(model, parameters, variable, value_at(piece, state.coordinate[variable]))
    count_blocks(model, cells, state, totals)
    rows = np.empty((sweeps, groups + len(further) + variables))
    for row in rows:
        for variable in range(variables):
            if model.pieces[variable, 0, 0] < 1:
                jump(model, state, parameters, totals, variable)
            if model.is_weight[variable] and np.random.random() < _LEAPS_PER_SWEEP:
                leap(model, cells, state, parameters, totals, variable)
            if smallest_shape(model.pieces[variable, state.piece[variable]]) < SMALL_SHAPE:
                roam(model, state, parameters, totals, variable)
            slide(model, state, parameters, totals, variable)
            piece = model.pieces[variable, state.piece[variable]]
            row[groups + len(further) + variable] = value_at(piece, state.coordinate[variable])
        if model.sharing == HIERARCHY:
            reseat(model, cells, state, parameters, totals)
        elif model.sharing == ADDITIVE:
            choose_sources(model, cells, state, parameters, totals)
        if model.sharing != NONE:
            count_blocks(model, cells, state, totals)
        for group in range(groups):
            row[group] = next_is_new(model, parameters, totals.draws, totals.blocks, group)
        for number in range(len(further)):
            row[groups + number] = new_species(model, parameters, totals, further[number])
    return rows
