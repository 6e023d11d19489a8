"""The parameters that give target values, or the reason that there are none."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from flint import arb

from exact_mssp.arithmetic.rounding import read_digits, refine, rounded
from exact_mssp.errors import InputError, MSSPError, NoSolutionError, PrecisionError
from exact_mssp.inference.fitting.fit import with_rounded_values
from exact_mssp.inference.fitting.roots import proved_root, reach, root_along_curve, rough_roots
from exact_mssp.inference.fitting.targets import Targets
from exact_mssp.models.process import Process
from exact_mssp.printing.expressions import to_text
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.running.budget import attempt, current_limits, within_budget
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import public

Values = Mapping[str, sympy.Expr]

# The largest denominator, and how far off it may be. Where a target is flat, as at a maximum or
# at an end of a domain, the search is far less sharp.
_NEAR, _FLAT = (10_000, 1e-8), (100, 1e-3)
_DIGITS_TRIED = 25
_SHARE_FOR_FRACTIONS = 0.01


@public
@dataclass(frozen=True)
class Calibration(Value, Displayed):
    """Holds the `values` that meet the targets, and the `process` with them.

    A value is exact, or right in every digit. `others` has any further solutions that were found.
    """

    values: Values
    process: Process
    others: Sequence[Values] = ()

    def sheet(self) -> Sheet:
        return Sheet([*self.values], [[*each.values()] for each in (self.values, *self.others)])


def calibrate(
    model: Process, given: Mapping[str, object], sizes: object, digits: int
) -> Calibration:
    targets, digits = Targets(model, given, sizes), read_digits(digits)
    names = [coordinate.symbol.name for coordinate in targets.coordinates]
    if whole := [c.symbol.name for c in targets.coordinates if c.domain.integer]:
        raise InputError(f"{whole[0]} is a whole number, so cannot be solved for; give it a value")
    if not names and (unused := model.symbols(model.group_count or 2)):
        raise InputError(
            f"no target depends on {', '.join(map(str, unused))}; leave another parameter open, "
            "or choose another target"
        )
    if len(names) != len(given):
        advice = "give some a value, or add targets" if len(names) > len(given) else "drop a target"
        ending = f": {', '.join(names)}; {advice}" if names else "; leave one open"
        raise InputError(
            f"there are {len(given)} target(s), which depend on {len(names)} open parameter(s)"
            f"{ending}"
        )
    first, *others = within_budget("the calibration", lambda: _solutions(targets, digits))
    return Calibration(first, with_rounded_values(model, first, digits), others)


def _solutions(targets: Targets, digits: int) -> list[Values]:
    found: list[Values] = []
    tried: list[list[float]] = []
    for root in rough_roots(targets):
        rough = [*map(float, targets.parameters([*map(arb, root)]).values())]
        if any(
            all(abs(x - y) <= 1e-6 * abs(x) + 1e-9 for x, y in zip(rough, old)) for old in tried
        ):
            continue
        tried.append(rough)
        # A root that can be proved stands alone, however level the targets are.
        if (other := root_along_curve(targets, root)) and not _to_digits(targets, root, digits):
            raise _undetermined(targets, root, other)
        values = (
            _as_fractions(targets, rough, *_NEAR)
            or _to_digits(targets, root, digits)
            or _as_fractions(targets, rough, *_FLAT)
        )
        if values and values not in found:
            found.append(values)
    if not found:
        raise _why_not(targets)
    return sorted(found, key=lambda values: [*values.values()])


def _undetermined(targets: Targets, root: list[float], other: list[float]) -> InputError:
    here, there = (targets.parameters([*map(arb, point)]) for point in (root, other))
    moving = [x.name for x in here if abs(here[x] - there[x]) > 1e-4 * abs(here[x]) + 1e-6]
    return InputError(
        f"the targets do not determine the parameters: they are met all along a curve in "
        f"{', '.join(moving)}; give one of these a value, and drop a target that the others imply"
    )


def _as_fractions(targets: Targets, rough: list[float], largest: int, gap: float) -> Values | None:
    """Return the simple fractions nearby if they meet the targets exactly, or else None."""
    fractions = [Fraction(x).limit_denominator(largest) for x in rough]
    if any(abs(x - y) > gap * max(abs(x), 1) for x, y in zip(rough, fractions)):
        return None
    values = {c.symbol.name: sympy.S(x) for c, x in zip(targets.coordinates, fractions)}

    def are_met() -> bool:
        process = targets.model.with_parameters(values)
        # Digits rule most fractions out, and cost far less than an exact value.
        digits = (question.of(process, _DIGITS_TRIED) for question in targets.questions())
        if any(
            abs(x - y) * 10 ** (_DIGITS_TRIED - 2) > abs(y) for x, y in zip(digits, targets.wanted)
        ):
            return False
        return [question.of(process) for question in targets.questions()] == targets.wanted

    with contextlib.suppress(MSSPError):
        if attempt(current_limits().steps * _SHARE_FOR_FRACTIONS, are_met):
            return values
    return None


def _to_digits(targets: Targets, root: list[float], digits: int) -> Values | None:
    def enclosed() -> Values | None:
        if (box := proved_root(targets, root)) is None:
            return None
        return {x.name: rounded(ball, digits) for x, ball in targets.parameters(box).items()}

    with contextlib.suppress(PrecisionError):
        return refine(enclosed, digits + 2, doublings=4)
    return None


def _why_not(targets: Targets) -> MSSPError:
    """Return the error that says why no solution was found.

    It names the first target that is out of reach: alone, or else with those before it met.
    """
    count = len(targets.names)
    cases = [(i, ()) for i in range(count)] + [(i, range(i)) for i in range(1, count)]
    for index, held in cases:
        if (ends := reach(targets, index, held)) is None and not held and targets.failure:
            return targets.failure
        wanted, margin = float(targets.wanted[index]), 1e-5 * (ends[1] - ends[0]) if ends else 0
        if ends and not ends[0] + margin < wanted < ends[1] - margin:
            scale = ends[1] - ends[0] or abs(ends[1]) or 1
            places = max(4, 3 - math.floor(math.log10(scale)))
            low, high = (f"{round(end, places) + 0:.12g}" for end in ends)
            is_at_end = any(abs(wanted - end) <= 10**-places for end in ends)
            met = " and ".join(f"{targets.names[i]} = {to_text(targets.wanted[i])}" for i in held)
            given = f"with {met}, " if met else ""
            message = (
                f"no parameters were found with {targets.names[index]} = "
                f"{to_text(targets.wanted[index])}: {given}it can reach "
                f"values between about {low} and {high}"
            )
            if is_at_end:
                message += ", and the target is at an end of these, or too near one"
            return NoSolutionError(message)
    return PrecisionError("no single solution could be proved; the targets may not determine one")
