"""Looks for the highest point, from several starts. Nothing here is trusted for a digit."""

import itertools
import math
import random
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from flint import arb

from exact_mssp.arithmetic.rounding import refine
from exact_mssp.errors import NoMaximumError, PrecisionError
from exact_mssp.inference.fitting.likelihood import Likelihood, SearchPoint

_POINTS_TRIED, _CORNERS_TRIED, _STARTS = 12, 16, 3
# Coordinates are logarithms, so a parameter is followed from about 1e-13 to 1e13.
_FARTHEST, _STAGE = 30, 1
_LEAST_GAIN = 1e-9
_ALONG_RIDGE, _LEAST_FALL = 0.2, 1e-6
_TOLERANCES = {"ftol": 1e-14, "gtol": 1e-7}
_ROUGHLY = {"ftol": 1e-6, "gtol": 1e-3}, 1e-3
LARGEST_INTEGER = 10**7
_IMPOSSIBLE = -math.inf


class Summit(NamedTuple):
    """Holds a point of the search with its height, which is its log likelihood less a constant."""

    height: float
    point: SearchPoint


# The ends at which some coordinates are held, by the index of the coordinate.
Face = Mapping[int, int]


class MaximumSearch:
    """Searches for the point where the likelihood is highest, in floating point."""

    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood, self._level = likelihood, arb(0)
        self._failure: PrecisionError | None = None
        self._is_rough = False

    def highest(self) -> SearchPoint:
        """Return the highest point that is found.

        Where doubles will do, hills are compared roughly, and only the highest is finished.
        """
        if not self._likelihood.takes_floats:
            return self._highest_hill()
        self._is_rough = True
        start = self._highest_hill()
        self._is_rough = False
        return self.climb(start).point

    def _highest_hill(self) -> SearchPoint:
        tried = sorted(Summit(self._height(point), point) for point in self._spread())
        starts = [point for height, point in tried[-_STARTS:] if height > _IMPOSSIBLE]
        if not starts and self._failure:
            raise PrecisionError(f"the likelihood could not be computed: {self._failure}")
        if not starts:
            raise NoMaximumError(
                "these counts have probability 0 under the model, at every value tried"
            )
        # Heights are measured from here, which leaves a float's digits for their differences.
        self._level = arb(tried[-1].height)
        best = self._over_integers(max(map(self.climb, starts)))
        for face in self._faces():
            summit = self._on_face(face, best.point.integers)
            if summit.height > best.height + _LEAST_GAIN:
                best = self._over_integers(self.climb(summit.point))
        return best.point

    def _faces(self) -> list[Face]:
        """Return the faces to search: each end that a domain includes, then the likeliest corners.

        A valley may cut an end off from every start inside.
        """
        ends = {i: c.folds for i, c in enumerate(self._likelihood.reals) if c.folds}
        faces: list[Face] = [{index: fold} for index, folds in ends.items() for fold in folds]
        if len(ends) > 1:
            # Upper ends come first, since a weight of 0 rules out any species that is shared.
            corners = itertools.product(*(reversed(folds) for folds in ends.values()))
            some = [dict(zip(ends, folds)) for folds in itertools.islice(corners, _CORNERS_TRIED)]
            faces += sorted(some, key=self._best_start)[-_STARTS:]
        return faces

    def _best_start(self, face: Face, integers: tuple[int, ...] | None = None) -> Summit:
        points = {
            SearchPoint(integers or own, tuple(face.get(i, u) for i, u in enumerate(reals)))
            for own, reals in self._spread()
        }
        return max(Summit(self._height(point), point) for point in points)

    def _on_face(self, face: Face, integers: tuple[int, ...]) -> Summit:
        return self.climb(self._best_start(face, integers).point, held=face)

    def _spread(self) -> list[SearchPoint]:
        """Return starting points in a Latin hypercube, the same at every call.

        Their integers allow for every species seen.
        """
        likelihood, shuffler = self._likelihood, random.Random(0)
        integers = (len(likelihood.columns),) * len(likelihood.integers)
        shares = [(i + 0.5) / _POINTS_TRIED for i in range(_POINTS_TRIED)]
        axes = [[*map(c.start, shuffler.sample(shares, len(shares)))] for c in likelihood.reals]
        return [SearchPoint(integers, reals) for reals in zip(*axes)] or [SearchPoint(integers, ())]

    def _height(self, point: SearchPoint) -> float:
        if self._is_rough and (rough := self._likelihood.rough_log(point)) is not None:
            return rough - float(self._level)

        def attempt() -> float:
            log = self._likelihood.log(point)
            return _IMPOSSIBLE if log is None else float(log - self._level)

        try:
            # The precision of a proof of 15 digits, so that both can use the same products.
            return refine(attempt, 15, doublings=4)
        except PrecisionError as error:
            self._failure = error
            return _IMPOSSIBLE

    def climb(self, start: SearchPoint, held: Collection[int] = ()) -> Summit:
        """Return the top of the hill that `start` is on, with integers and `held` reals fixed."""
        from scipy.optimize import minimize  # It takes half a second to load.

        summit = Summit(self._height(start), start)
        # A line search can step back from a modest cliff, but not from an endless one.
        cliff = summit.height - 10

        def depth(reals: Sequence[float]) -> float:
            height = self._height(SearchPoint(start.integers, tuple(map(float, reals))))
            return -height if height > _IMPOSSIBLE else -cliff

        tolerances, least_gain = _ROUGHLY if self._is_rough else (_TOLERANCES, _LEAST_GAIN)
        while summit.height > _IMPOSSIBLE and len(reals := summit.point.reals) > len(held):
            # In short stages, since a wild step may land where the likelihood is slow to compute.
            bounds = [
                (u, u) if i in held else (u - _STAGE, u + _STAGE) for i, u in enumerate(reals)
            ]
            found = minimize(depth, reals, method="L-BFGS-B", bounds=bounds, options=tolerances)
            point = SearchPoint(start.integers, tuple(map(float, found.x)))
            before, summit = summit, Summit(self._height(point), point)
            # The optimiser may stall in a narrow valley, so only a stage with no gain is the last.
            if summit.height - before.height < least_gain or max(abs(found.x)) > _FARTHEST:
                break
        return summit

    def stays_level(self, top: SearchPoint, index: int) -> bool:
        """Return whether the top is as high a step away in one coordinate, if the rest follow."""
        for step in (_ALONG_RIDGE, -_ALONG_RIDGE):
            reals = tuple(u + step if i == index else u for i, u in enumerate(top.reals))
            beside = self.climb(SearchPoint(top.integers, reals), held=[index])
            if beside.height > self._height(top) - _LEAST_FALL:
                return True
        return False

    def _over_integers(self, best: Summit) -> Summit:
        """Move one integer at a time, in strides that double after a gain and halve otherwise."""
        stride = 1
        while stride and max(best.point.integers, default=math.inf) < LARGEST_INTEGER:
            summits = (self.climb(point) for point in neighbours(best.point, stride))
            higher = next((summit for summit in summits if summit.height > best.height), None)
            best, stride = (higher, 2 * stride) if higher else (best, stride // 2)
        return best


def neighbours(point: SearchPoint, stride: int = 1) -> list[SearchPoint]:
    """Return the points that differ from this one in one integer."""
    moves = itertools.product((stride, -stride), range(len(point.integers)))
    return [
        SearchPoint(
            tuple(n + move if i == moved else n for i, n in enumerate(point.integers)), point.reals
        )
        for move, moved in moves
    ]
