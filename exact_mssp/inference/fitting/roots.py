"""Finds points that meet the targets: a search in floating point, and then a proof in balls."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.typing import NDArray

from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.jets import Jet, Jets, terms_of
from exact_mssp.arithmetic.rounding import TooWideError
from exact_mssp.inference.fitting.targets import Targets

_FARTHEST, _FAR_OFF, _MET = 32, 1e3, 1e-9
_NUDGE, _STRIDE, _FLAT = 1e-5, 0.1, 1e-4
# Past this coordinate a target may be level only because it has all but reached its limit.
_LEVELS_OFF = 12
_SHARES = (0.5, 0.05, 0.95)
_MOST_STARTS, _MOST_STEPS, _SPARE_BITS = 9, 12, 64


def _starts(targets: Targets) -> Iterator[list[float]]:
    shares = itertools.product(_SHARES, repeat=len(targets.coordinates))
    for each in itertools.islice(sorted(shares, key=lambda x: len(set(x))), _MOST_STARTS):
        yield [coordinate.start(share) for coordinate, share in zip(targets.coordinates, each)]


def _starts_at_ends(targets: Targets) -> Iterator[list[float]]:
    """Yield a start at each end that a domain includes.

    A target can be so flat at an end of a domain that no search from inside arrives there.
    """
    middle = next(_starts(targets))
    for index, coordinate in enumerate(targets.coordinates):
        for fold in coordinate.folds:
            yield [*middle[:index], fold, *middle[index + 1 :]]


def _misses(targets: Targets, point: Any) -> NDArray[np.float64]:
    """Return how far the point misses each target.

    Misses are log ratios, so that a tiny target is met to as many digits as any other.
    """
    found, wanted = np.array(targets.floats(point)), np.array(targets.wanted, dtype=float)
    with np.errstate(all="ignore"):
        misses = np.where(wanted > 0, np.log(found / wanted), found - wanted)
    return np.nan_to_num(misses, nan=_FAR_OFF, posinf=_FAR_OFF, neginf=-_FAR_OFF)


def _solve(misses: Callable[[Any], Any], start: Sequence[float]) -> list[float] | None:
    from scipy.optimize import least_squares

    found = np.errstate(all="ignore")(least_squares)(
        misses,
        start,
        bounds=(-_FARTHEST, _FARTHEST),
        xtol=1e-13,
        ftol=1e-12,
        gtol=1e-15,
        max_nfev=60,
    )
    return list(found.x) if max(abs(found.fun)) < _MET else None


_SAME_ROOT = 1e-4


class _KnownRootError(Exception):
    """A search has come so near to a root that it need not go on."""


def rough_roots(targets: Targets) -> Iterator[list[float]]:
    found: list[list[float]] = []

    def misses(point: Any) -> Any:
        if any(max(abs(point - root)) < _SAME_ROOT for root in found):
            raise _KnownRootError
        return _misses(targets, point)

    for start in itertools.chain(_starts(targets), _starts_at_ends(targets)):
        with contextlib.suppress(_KnownRootError):
            if root := _solve(misses, start):
                found.append(root)
                yield root


def root_along_curve(targets: Targets, root: Sequence[float]) -> list[float] | None:
    """Return another root a stride away, where the targets do not change at first; or None.

    There is none beside a single root, even where a target is flat, as at its maximum.
    """
    here = np.array(root)
    if max(abs(here)) > _LEVELS_OFF:
        return None
    shifts = _NUDGE * np.eye(len(here))
    slopes = [(_misses(targets, here + x) - _misses(targets, here - x)) / _NUDGE for x in shifts]
    _, sizes, directions = np.linalg.svd(np.transpose(slopes))

    def misses(direction: Any, point: Any) -> Any:
        return np.append(_misses(targets, point), direction @ (point - here) - _STRIDE)

    for level in directions[sizes < _FLAT * max(1, *sizes)]:
        for direction in (level, -level):
            if other := _solve(functools.partial(misses, direction), here + _STRIDE * direction):
                return other
    return None


def reach(targets: Targets, index: int, held: Sequence[int]) -> tuple[float, float] | None:
    """Return the least and greatest values found for one target while those `held` are met."""
    from scipy.optimize import minimize

    def others(point: Sequence[float]) -> Any:
        return _misses(targets, point)[list(held)]

    def height(point: Sequence[float], scale: float) -> float:
        return float(np.nan_to_num(scale * targets.floats(point)[index], nan=_FAR_OFF**3))

    found = []
    for start, sign in itertools.product(itertools.islice(_starts(targets), 3), (1, -1)):
        # The tolerance is absolute, so a tiny quantity is scaled up.
        size = abs(targets.floats(start)[index])
        end = minimize(
            height,
            start,
            args=(sign / size if 0 < size < 1 else sign,),
            method="SLSQP",
            bounds=[(-0.6 * _FARTHEST, 0.6 * _FARTHEST)] * len(start),
            constraints=[{"type": "eq", "fun": others}] if held else [],
            options={"ftol": 1e-11, "maxiter": 50, "eps": 1e-6},
        ).x
        value = targets.floats(end)[index]
        if np.isfinite(value) and all(abs(others(end)) < 1e-5):
            found.append(value)
    return (min(found), max(found)) if found else None


def proved_root(targets: Targets, start: Sequence[float]) -> list[arb] | None:
    """Return a box that holds a root, or None if Newton's method does not settle on one."""

    def misses(point: Sequence[arb]) -> arb_mat:
        return arb_mat([[x - enclose(y)] for x, y in zip(targets.values(point), targets.wanted)])

    centre, count = [*map(arb, start)], len(start)
    radius, step = arb(2) ** (_SPARE_BITS - ctx.prec), arb(2) ** ((_SPARE_BITS - ctx.prec) // 2)
    for _ in range(_MOST_STEPS):
        here = misses(centre)
        moved = ([u + step if i == j else u for j, u in enumerate(centre)] for i in range(count))
        slopes = arb_mat([((misses(point) - here) / step).entries() for point in moved]).transpose()
        inverse = slopes.mid().inv(nonstop=True).mid()
        change = (inverse * here).entries()
        if not all(abs(x.mid()) < 1 for x in change):
            if not abs(slopes.det()) > 0:
                raise TooWideError
            return None
        if all(abs(x.mid()) < radius / 8 + x.rad() for x in change):
            break
        centre = [(u - x).mid() for u, x in zip(centre, change)]
    else:
        return None

    box = [u + arb(0, radius) for u in centre]
    if count == 1:  # A change of sign needs no derivative, which some functions lack.
        below, above = (misses([centre[0] + shift])[0, 0] for shift in (-radius, radius))
        is_proved = (below < 0 and above > 0) or (below > 0 and above < 0)
    else:  # Krawczyk's test: Newton's step maps the box into itself.
        jets = targets.values([Jet.variable(i, u) for i, u in enumerate(box)], Jets)
        slopes = arb_mat([[Jet(terms_of(x)).derivative(i) for i in range(count)] for x in jets])
        spread = arb_mat([[arb(0, radius)]] * count)
        is_proved = all(
            abs(x) < radius
            for x in ((inverse**0 - inverse * slopes) * spread - inverse * here).entries()
        )
    if not is_proved:
        raise TooWideError
    return box
