"""Proves that a small ball holds exactly one maximum.

If the Hessian is below -c I throughout a ball of radius r, and the gradient at its centre is
shorter than c r / 2, then the function is strictly concave there, and is lower on the whole
sphere than at the centre. So it has one maximum in the ball, and that is inside.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from exact_mssp.arithmetic.jets import Jet
from exact_mssp.arithmetic.rounding import TooWideError
from exact_mssp.inference.fitting.coordinates import Coordinate
from exact_mssp.inference.fitting.likelihood import Likelihood, SearchPoint

# Newton's method doubles the correct digits at each step, so this many reach any precision.
_MOST_STEPS = 16
_LONGEST_STEP = 0.25
_SPARE_BITS = 44


class Maximum(NamedTuple):
    """Holds balls around a maximum's coordinates and its log likelihood.

    A coordinate at a fold is an int.
    """

    point: SearchPoint
    log_likelihood: arb


def proved_maximum(likelihood: Likelihood, start: SearchPoint) -> Maximum | None:
    """Return the maximum near `start`, or None if there is no sign of a single one.

    Balls that are too wide to tell give neither answer: they raise `TooWideError`.
    """
    centre, count = [*map(arb, start.reals)], len(start.reals)
    tolerance = arb(2) ** (_SPARE_BITS - ctx.prec)
    for _ in range(_MOST_STEPS):
        folds = [_fold_at(c, u) for c, u in zip(likelihood.reals, centre)]
        centre = [u if fold is None else arb(fold) for u, fold in zip(centre, folds)]
        jet = likelihood.jet(SearchPoint(start.integers, centre))
        if not count:
            return Maximum(start, jet.value)
        # At a fold the bend may have the wrong sign until the other coordinates have settled.
        moving = _with_folds_held(bend := curvature(jet, count), folds)
        if not _is_positive_definite(moving):
            return None
        gradient = arb_mat([[jet.derivative(i)] for i in range(count)])
        step = (arb_mat(moving).mid().inv(nonstop=True) * gradient).entries()
        if _length([x.mid() for x in step]) < tolerance + _length([x.rad() for x in step]):
            break
        if any(abs(x) > _LONGEST_STEP for x in step):
            return None
        if not _length([x.rad() for x in step]) < _LONGEST_STEP:
            raise TooWideError
        centre = [(u + change).mid() for u, change in zip(centre, step)]
    else:
        return None
    if not _is_positive_definite(bend):
        return None

    # The trace of the inverse is at least its largest eigenvalue.
    least = (1 / (2 * arb_mat(bend).mid().inv(nonstop=True).trace())).mid()
    slope = _length(gradient.entries())
    radius = (3 * slope / least + tolerance).upper()
    box = [u + arb(0, radius) for u in centre]
    throughout = curvature(likelihood.jet(SearchPoint(start.integers, box)), count)
    if not (least > 0 and _is_positive_definite(throughout, least)):
        raise TooWideError
    # The mirror image of the maximum in a fold is a maximum too, so the two are the same.
    reals = [u if fold is None else fold for u, fold in zip(box, folds)]
    return Maximum(SearchPoint(start.integers, reals), jet.value + arb(0, (slope * radius).upper()))


def curvature(jet: Jet, count: int) -> list[list[arb]]:
    """Return minus the Hessian."""
    return [[-jet.derivative(i, j) for j in range(count)] for i in range(count)]


def _with_folds_held(bend: list[list[arb]], folds: Sequence[int | None]) -> list[list[arb]]:
    """Return the curvature with 1 on the diagonal for each coordinate at a fold, to hold it.

    By symmetry, a coordinate at a fold has no slope and no mixed derivative.
    """
    return [
        [arb(1) if i == j and fold is not None else x for j, x in enumerate(row)]
        for i, (row, fold) in enumerate(zip(bend, folds))
    ]


def _fold_at(coordinate: Coordinate, u: arb) -> int | None:
    fold = coordinate.nearest_fold(float(u))
    return fold if fold is not None and abs(u - fold) < 1e-12 else None


def _length(vector: Sequence[arb]) -> arb:
    """Return an upper bound on the length of the vector."""
    return sum((x.abs_upper() for x in vector), arb(0)).upper()


def _is_positive_definite(matrix: Sequence[Sequence[arb]], margin: arb | int = 0) -> bool:
    """Return whether matrix - margin I is positive definite, by Gaussian elimination's pivots."""
    rows = [
        [x - margin if i == j else x for j, x in enumerate(row)] for i, row in enumerate(matrix)
    ]
    while rows:
        (pivot, *top), *others = rows
        if pivot <= 0:
            return False
        if not pivot > 0:
            raise TooWideError
        rows = [
            [x - first * above / pivot for x, above in zip(rest, top)] for first, *rest in others
        ]
    return True
