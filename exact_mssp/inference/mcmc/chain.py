"""One Markov chain: a model and counts as arrays, and a state to start from."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from numpy.typing import NDArray

from exact_mssp.components.priors import Beta, Gamma, LogNormal, PointMass, Prior, Uniform
from exact_mssp.components.sampled_parts import Parts, Sharing
from exact_mssp.errors import InputError
from exact_mssp.inference.mcmc.estimate import FloatArray
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.printing.expressions import to_text

if TYPE_CHECKING:
    from exact_mssp.inference.mcmc.loops import ChainCells, ChainModel

# A chain starts at a share of the way from one extreme of the latent state to the other.
STARTS = (0.0, 1.0, 0.3, 0.7)
# The data may favour a piece that the prior hardly ever picks, so then all are proposed alike.
SMALL_SHARE = 0.1
# Squares and products of the model's numbers must still fit in a float.
_MOST_ORDERS = 100
# Seating an observation can take 1 / (1 - discount) tries, in a loop that cannot be interrupted.
_LARGEST_DISCOUNT = 1 - 1e-6


@functools.cache
def loops() -> Any:
    """Import and return the compiled loops, which wait for a chain as Numba is slow to import."""
    try:
        return importlib.import_module("exact_mssp.inference.mcmc.loops")
    except ModuleNotFoundError:
        raise InputError("sampling needs Numba: pip install 'exact_mssp[mcmc]'") from None


def _piece(share: sympy.Expr, prior: Prior) -> list[sympy.Expr | int]:
    if isinstance(prior, PointMass):
        return [share, loops().POINT, prior.value, 0]
    if isinstance(prior, Gamma):
        return [share, loops().GAMMA, prior.shape, prior.rate]
    if isinstance(prior, LogNormal):
        return [share, loops().LOG_NORMAL, prior.mu, prior.sigma]
    if isinstance(prior, Beta):
        return [share, loops().BETA, prior.a, prior.b]
    if isinstance(prior, Uniform):
        return [share, loops().UNIFORM, prior.lower, prior.upper]
    raise InputError(f"there is no sampler for the prior {prior!r}")


def _linear(
    parameter: sympy.Expr, variables: list[sympy.Symbol]
) -> tuple[sympy.Expr, sympy.Expr | int, int]:
    """Return a parameter's offset, its slope, and the number of its variable or -1."""
    if not parameter.free_symbols:
        return parameter, 0, -1
    symbol, *others = parameter.free_symbols
    if others or parameter.diff(symbol).free_symbols:
        raise InputError(
            f"a parameter is {to_text(parameter)}, but for sampling it must be linear in one prior"
        )
    return parameter.subs(symbol, 0), parameter.diff(symbol), variables.index(symbol)


def _floats(rows: Sequence[Sequence[Any]]) -> FloatArray:
    for number in (abs(x) for row in rows for x in row if x != 0):
        if number > 10**_MOST_ORDERS or number * 10**_MOST_ORDERS < 1:
            raise InputError(
                f"sampling needs the model's numbers between 1e-{_MOST_ORDERS} and "
                f"1e{_MOST_ORDERS} in size, or 0"
            )
    return np.array(rows, dtype=float)


def model_arrays(parts: Parts) -> ChainModel:
    variables, mixtures = list(parts.priors), [prior.pieces() for prior in parts.priors.values()]
    linear = _floats([_linear(each, variables) for each in parts.parameters])
    offset, slope, variable = (column.reshape(-1, 3).copy() for column in linear.T)
    pieces = np.zeros((len(variables), max(map(len, mixtures), default=1), 5))
    for own, mixture in zip(pieces, mixtures):
        used = own[: len(mixture)]
        used[:, :4] = _floats([_piece(*piece) for piece in mixture])
        used[:, 4] = used[:, 0] if used[:, 0].min() >= SMALL_SHARE else 1 / len(mixture)
    sharing = Sharing.NONE if parts.sharing is Sharing.ONE_MEASURE else parts.sharing
    groups = len(parts.measures) if sharing is Sharing.NONE else len(parts.measures) - 1
    fixed = offset[:groups, loops().DISCOUNT][variable[:groups, loops().DISCOUNT] < 0]
    if sharing is Sharing.HIERARCHY and (fixed > _LARGEST_DISCOUNT).any():
        raise InputError(f"sampling a hierarchy needs discounts of at most {_LARGEST_DISCOUNT}")
    is_weight = ~np.isin(np.arange(len(variables)), variable[:, : loops().WEIGHT])
    numbers = variable.astype(np.int64)
    return loops().ChainModel(int(sharing), groups, offset, slope, numbers, pieces, is_weight)


def cell_arrays(columns: Columns) -> ChainCells:
    found = [
        (group, species, count, count == sum(column))
        for species, column in enumerate(columns)
        for group, count in enumerate(column)
        if count
    ]
    group, species, count, is_private = np.array(found, dtype=np.int64).reshape(-1, 4).T.copy()
    return loops().ChainCells(
        group, species, count, np.cumsum(count) - count, is_private.astype(bool)
    )


class Chain:
    """A `Chain` is one Markov chain over the latent state and the parameters.

    At `start` 0 each cell has one table, and every species is shared if it can be. At 1 a cell has
    many tables, and every species is its group's own if it can be.
    """

    def __init__(
        self, model: ChainModel, cells: ChainCells, start: float, random: np.random.Generator
    ) -> None:
        self.model, self.cells, self._random = model, cells, random
        tables = np.ceil(cells.count ** (0.8 * start)).astype(np.int64)
        position = np.arange(cells.count.sum()) - np.repeat(cells.start, cells.count)
        count, opened = np.repeat(cells.count, cells.count), np.repeat(tables, cells.count)
        size = np.where(position < opened, (count - position + opened - 1) // opened, 0)
        is_own = cells.is_private & (random.random(len(tables)) < start)
        piece, coordinate = self._starting_variables()
        self.state = loops().ChainState(
            position % opened, size, count - 1 - position, tables, is_own, piece, coordinate
        )
        self._never_share: list[int] = []
        self._make_possible()

    def _starting_variables(self) -> tuple[NDArray[np.int64], FloatArray]:
        """Return the piece and the coordinate at which each variable starts.

        The piece is a density if there is one, which rules no latent state out; or else a point
        other than 0.
        """
        pieces = self.model.pieces
        rank = np.where(pieces[:, :, 1] == loops().POINT, pieces[:, :, 2] != 0, 2) * pieces[
            :, :, 0
        ].astype(bool)
        piece = np.argmax(rank, axis=1).astype(np.int64)
        return piece, self._random.uniform(-2, 2, len(pieces))

    def _make_possible(self) -> None:
        """Make the starting state one that the model allows.

        A weight of 0 or 1 settles where its group's species come from.
        """
        model, cells, state = self.model, self.cells, self.state
        if model.sharing != Sharing.ADDITIVE:
            state.is_own[:] = True
            return
        for group in range(model.groups):
            members = cells.group == group
            weights = self._possible_weights(group)
            if weights == {0}:
                self._never_share.append(group)
            if weights <= {0, 1}:
                state.is_own[members] = weights == {0}
        self._check_sharing()

    def _check_sharing(self) -> None:
        if (
            self._never_share
            and not self.cells.is_private[np.isin(self.cells.group, self._never_share)].all()
        ):
            raise InputError(
                "these counts have probability 0 under the model, so nothing follows them"
            )

    def _possible_weights(self, group: int) -> set[float]:
        """Return the values that a group's weight can take.

        A density counts as one weight, somewhere inside its range.
        """
        model, place = self.model, (group, loops().WEIGHT)
        if (variable := model.variable[place]) < 0:
            return {model.offset[place]}
        values = (loops().value_at(piece, 0.0) for piece in model.pieces[variable] if piece[0])
        return {model.offset[place] + model.slope[place] * value for value in values}

    def settle(self, chosen: Mapping[int, int], sweeps: int) -> None:
        """Hold some variables in the chosen pieces, until the latent state suits them."""
        model, pieces = self.model, self.model.pieces.copy()
        for variable, number in chosen.items():
            # A first piece with the whole share means no mixture, so there is no jump.
            pieces[variable, 0, 0], self.state.piece[variable] = 1, number
        self.model = model._replace(pieces=pieces)
        self.run(sweeps)
        self.model = model

    def observe(self, group: int, species: int) -> None:
        """Add one observation. The state stays near the posterior, so few sweeps will mend it."""
        cells, state, alike = self.cells, self.state, self.cells.species == species
        if not (found := np.flatnonzero(alike & (cells.group == group))).size:
            is_private = not alike.any()
            added = group, species, 1, len(state.seat), is_private
            self.cells = cells = loops().ChainCells(*map(np.append, cells, added))
            is_own = self.model.sharing != Sharing.ADDITIVE
            longer = map(np.append, state, (0, 1, 0, 1, is_own))
            self.state = state = loops().ChainState(*longer, state.piece, state.coordinate)
            if not is_private and not is_own:
                cells.is_private[:-1][alike] = state.is_own[:-1][alike] = False
                self._check_sharing()
            return
        start, count = cells.start[found[0]], cells.count[found[0]]
        cells.count[found[0]] += 1
        cells.start[found[0] + 1 :] += 1
        if self.model.sharing == Sharing.HIERARCHY:
            state.size[start + state.seat[start]] += 1
            self.state = state._replace(
                seat=_inserted(state.seat, start, state.seat[start]),
                size=_inserted(state.size, start + count, 0),
                spare=_inserted(state.spare, start, count),
            )

    def run(self, sweeps: int, further: Sequence[Sizes] = ()) -> FloatArray:
        samples = np.array(further, dtype=np.int64).reshape(-1, self.model.groups)
        seed = int(self._random.integers(2**32))
        return loops().run(self.model, self.cells, self.state, samples, sweeps, seed)


def _inserted(array: NDArray[np.int64], place: int, value: int) -> NDArray[np.int64]:
    return np.concatenate((array[:place], [value], array[place:]))
