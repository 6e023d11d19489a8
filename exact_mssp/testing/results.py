"""Compares another program's results with the exact values."""

import math
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import sympy

from exact_mssp.errors import InputError, MSSPError, unknown_name
from exact_mssp.models.process import Process
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.running.progress import track
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import named_in
from exact_mssp.testing.case_values import (
    Enclosures,
    affordable,
    case_value,
    is_at_scale,
    nearest_double,
    nearest_log,
)
from exact_mssp.testing.confusions import confusions, whole_class
from exact_mssp.testing.patterns import common_pattern
from exact_mssp.testing.result_files import ReportedValue, read_results

RELATIVE = 1e-9
# Below the smallest normal double, relative accuracy cannot be asked for.
ABSOLUTE = sys.float_info.min
# A logarithm written with 15 significant digits is off by this share of itself.
_LOG_ROUNDING = 1e-14
_FEW_DIGITS = 1e-4
# A rounded value has this many digits more than the tolerance asks for.
_SPARE_DIGITS = 3
_FORMS = {"partitions": lambda process, case: case_value(case, process), "classes": whole_class}


class _Tolerance(NamedTuple):
    relative: float
    absolute: float
    known: Enclosures

    def rounded(self, value: sympy.Expr) -> sympy.Expr:
        asked = round(-math.log10(max(self.relative, sys.float_info.min)))
        return affordable(value, self.known, asked + _SPARE_DIGITS)

    def accepts(self, number: float, value: sympy.Expr, is_log: bool) -> bool:
        if not is_log:
            expected = nearest_double(value, self.known)
            return abs(number - expected) <= self.relative * abs(expected) + self.absolute
        if math.copysign(1, nearest_double(value, self.known)) < 0:
            return math.isnan(number)
        expected = nearest_log(value, self.known)
        is_close = abs(number - expected) <= self.relative + _LOG_ROUNDING * abs(expected)
        return number == expected or (math.isfinite(expected) and is_close)

    def passes(self, result: ReportedValue, value: sympy.Expr) -> bool:
        """Return whether a result is close enough to the right value.

        A variance of 0 is a difference of two moments, so it may keep their rounding error.
        """
        if result.case.traits.may_cancel and value == 0:
            size = math.exp(min(result.number, 0)) if result.is_log else abs(result.number)
            return size <= self.relative + self.absolute
        return self.accepts(result.number, value, result.is_log)


class Mismatch(NamedTuple):
    """Holds a result that is wrong, with the exact value."""

    result: ReportedValue
    exact: sympy.Expr

    def row(self) -> tuple[Any, ...]:
        result = self.result
        expected = (nearest_log if result.is_log else nearest_double)(self.exact)
        shown = {k: int(v) if isinstance(v, float) else v for k, v in result.case.arguments.items()}
        given = " ".join(f"{name}={value}".replace(" ", "") for name, value in shown.items())
        case = f"{'log ' if result.is_log else ''}{result.case.quantity} {given}".strip()
        case = case if len(case) <= 70 else f"{case[:70]}..."
        error = abs(result.number - expected) / (1 if result.is_log or not expected else expected)
        found = result.number if math.isfinite(result.number) else result.text or "missing"
        shown_error = "" if math.isnan(result.number) else f"{error:.1e}"
        return result.line, result.id, case, found, expected, shown_error, result.case.why


@named_in("exact_mssp.testing")
@dataclass(frozen=True, repr=False)
class Comparison(Value, Displayed):
    """Holds the outcome of comparing another program's results with the exact values.

    `mismatches` come smallest case first. `explanation` is a confusion that accounts for all.
    `pattern` says what the mismatches have in common, such as one block, or sigma = 0.
    """

    checked: int
    mismatches: list[Mismatch]
    explanation: str | None
    relative: float
    absolute: float
    pattern: str | None = None

    def __bool__(self) -> bool:
        return not self.mismatches

    def sheet(self) -> Sheet:
        relative = f"{self.relative:g}"
        tolerance = (
            f"{relative} plus absolute {self.absolute:.1e}; for logarithms, absolute {relative}"
        )
        notes: list[tuple[str, Any]] = [
            ("checked", self.checked),
            ("mismatches", len(self.mismatches)),
        ]
        notes.append(("tolerance", f"relative {tolerance}"))
        if self.pattern:
            notes.append(("pattern", self.pattern))
        if self.explanation:
            notes.append(("likely cause", self.explanation))
        header = ("line", "id", "case", "found", "expected", "error", "why")
        return Sheet(header, [mismatch.row() for mismatch in self.mismatches], notes)

    def __repr__(self) -> str:
        return self.sheet().render("text").strip()


def compare(
    path: str | Path,
    *,
    column: str | None = None,
    log: bool | None = None,
    relative: float = RELATIVE,
    absolute: float = ABSOLUTE,
    form: str = "partitions",
    model: Process | None = None,
) -> Comparison:
    r"""Check the column `value` or `log_value` that a program added to a file of vectors.

    The exact values are computed afresh, so digits that the file has lost do not matter.
    With the `form` "classes", a `peppf` is the chance of all partitions with those counts.
    `model` is a model of your own that the file names, which no text can rebuild.

    >>> _ = (tmp_path / "r.csv").write_text("id,model,quantity,value\na,DP(1),tie_within,0.5\n")
    >>> bool(em.testing.compare(tmp_path / "r.csv"))
    True
    """
    if not (0 <= relative < 1 and 0 <= absolute < 1):
        raise InputError(f"the tolerances are {relative} and {absolute}, but must be in [0, 1)")
    if form not in _FORMS:
        raise unknown_name("form", form, _FORMS)
    tolerance = _Tolerance(relative, absolute, {})
    results = read_results(Path(path), column, log, model)
    mismatches, zero_lines = [], set()
    for result in track(results, "cases", len(results)):
        try:
            exact = tolerance.rounded(_FORMS[form](result.process, result.case))
            if not tolerance.passes(result, exact):
                mismatches.append(Mismatch(result, exact))
            elif _is_zero(result, tolerance):
                zero_lines.add(result.line)
        except InputError as error:
            raise InputError(f"{path}: line {result.line}: {error}") from None
    mismatches.sort(key=lambda mismatch: mismatch.result.case.size)
    explanation = _explanation(mismatches, tolerance, form) if mismatches else None
    pattern = common_pattern(results, {result.line for result, _ in mismatches}, zero_lines)
    return Comparison(len(results), mismatches, explanation, relative, absolute, pattern)


def _is_zero(result: ReportedValue, tolerance: _Tolerance) -> bool:
    return result.number == -math.inf if result.is_log else abs(result.number) <= tolerance.absolute


def _explanation(mismatches: list[Mismatch], tolerance: _Tolerance, form: str) -> str | None:
    """Return the likely causes of the mismatches, or None. Missing values are named apart."""
    texts = Counter(r.text.lower().strip("+-") for r, _ in mismatches if math.isnan(r.number))
    numbers = [each for each in mismatches if not math.isnan(each.result.number)]
    causes = {
        "the program gives NaN": texts.pop("nan", 0),
        "values are NA, which is also how R saves NaN": texts.pop("na", 0),
        "values are missing, which is also how pandas saves NaN": texts.pop("", 0),
        "values are not numbers": texts.total(),
    }
    if numbers and (cause := _cause(numbers, tolerance, form)):
        causes[cause] = len(numbers)
    if not (found := {cause: count for cause, count in causes.items() if count}):
        return None
    if [*found.values()] == [len(mismatches)]:
        return next(iter(found))
    return "; and ".join(f"in {count} case(s), {cause}" for cause, count in found.items())


def _cause(mismatches: list[Mismatch], tolerance: _Tolerance, form: str) -> str | None:
    if all(tolerance.accepts(r.number, exact, not r.is_log) for r, exact in mismatches):
        if mismatches[0].result.is_log:
            return "values stand where logarithms belong"
        return "logarithms stand where values belong"
    # A confused model has no fast routes, so it is not taken to the largest cases.
    moderate = [mismatch for mismatch in mismatches if not is_at_scale(mismatch.result.case)]
    for explanation, confused in confusions(form).items():
        if _explains(confused, moderate, tolerance):
            return explanation
    rough = tolerance._replace(relative=_FEW_DIGITS)
    if all(rough.accepts(r.number, exact, r.is_log) for r, exact in mismatches):
        return "only digits after the fourth differ: was the file saved with all its digits?"
    return None


def _explains(
    confused: Callable[..., sympy.Expr], mismatches: list[Mismatch], tolerance: _Tolerance
) -> bool:
    """Return whether every mismatch is as a confusion predicts, where it predicts anything.

    The confusion must also account for more than half of the mismatches.
    """
    # Outside its domain a formula cancels badly, so a program that uses it there is less accurate.
    lenient, explained = tolerance._replace(relative=max(tolerance.relative, 1e-6)), 0
    for result, exact in mismatches:
        try:
            predicted = tolerance.rounded(confused(result.process, result.case))
            if predicted == exact or not lenient.accepts(result.number, predicted, result.is_log):
                if predicted == exact or math.isfinite(result.number):
                    return False
            else:
                explained += 1
        except (MSSPError, ArithmeticError):
            continue
    return 2 * explained > len(mismatches)
