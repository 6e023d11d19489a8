"""Test vectors, and their two file formats."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpz

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.budget import RefusedError, refusing_past
from exact_mssp.checking.functions import default_groups
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.frozen import Value
from exact_mssp.models.catalogue import CATALOGUE, catalogue_name
from exact_mssp.models.process import Process
from exact_mssp.models.reading import read_assignments, read_model
from exact_mssp.models.ssp import opaque_labels
from exact_mssp.notation.printing import to_text
from exact_mssp.notation.sheet import csv_cell
from exact_mssp.progress import track
from exact_mssp.quantities import named
from exact_mssp.testing import vector_cases
from exact_mssp.testing.vector_cases import QUANTITIES, Case

FORMAT_VERSION = 1
SCHEMA = "vectors-1.schema.json"
ARGUMENTS = ("counts", "sizes", "group", "groups", "species", "count")
_VALUES = ("exact", "expected", "expected_log")
COLUMNS = ("id", "model", "parameters", "quantity", *ARGUMENTS, "why", *_VALUES, "format_version")
PARAMETER_PREFIX = "param_"
CONVENTIONS = {
    "counts": "Rows are groups and columns are species. Groups and species are numbered from 1.",
    **{name: named.QUANTITIES[name].meaning for name in QUANTITIES},
    "parameters": "sigma is a discount, alpha and beta concentrations, rho the weight of EACH "
    "of M categories. Subscript 0 is the base or shared measure.",
    "double": "The nearest double, in the shortest digits that give it back; 0.0 if it underflows.",
    "log": "The double nearest to the natural logarithm of the exact value; -inf for 0.",
}
# A large case is left out if its size alone shows that it takes more than this many steps.
_STEPS_FOR_A_LARGE_CASE = 5e6
_LARGEST_SPECIAL_CASE = 32


def nearest_double(value: sympy.Expr) -> float:
    """Correctly rounded: the doubles nearest to both ends of an enclosure are the same."""
    if value.is_Rational:
        return float(value.p / value.q)
    for digits in (25, 60, 200):
        decimal = sympy.Rational(to_digits(value, digits))
        low, high = (
            nearest_double(decimal * (1 + sign * sympy.Rational(10) ** (2 - digits)))
            for sign in (-1, 1)
        )
        if low == high:
            break
    return low


def nearest_log(value: sympy.Expr) -> float:
    if value in (0, 1):
        return 0.0 if value == 1 else float("-inf")
    return nearest_double(sympy.log(value, evaluate=False))


@dataclass(frozen=True)
class Vectors(Value):
    """`cases` are as in the JSON format."""

    cases: list[dict[str, Any]]

    def json(self) -> str:
        head = {
            "schema": SCHEMA,
            "format_version": FORMAT_VERSION,
            "conventions": CONVENTIONS,
            "case_count": len(self.cases),
        }
        lines = ",\n".join(f"  {json.dumps(case)}" for case in self.cases)
        return f'{json.dumps(head, indent=1)[:-2]},\n "cases": [\n{lines}\n ]\n}}\n'

    def csv(self) -> str:
        """Brackets keep a spreadsheet from taking a matrix or a fraction for a date or a number."""
        lines = [*map(_flat, self.cases)]
        parameters = sorted({name for line in lines for name in line} - {*COLUMNS})
        output = io.StringIO()
        writer = csv.DictWriter(output, [*COLUMNS, *parameters], lineterminator="\n")
        writer.writeheader()
        writer.writerows(lines)
        return output.getvalue()


def _flat(case: dict[str, Any]) -> dict[str, Any]:
    exact, parameters = case["exact"], case["parameters"]
    fraction = "({numerator})/({denominator})" if "numerator" in exact else "({expression})"
    line = {
        key: json.dumps(v, separators=(",", ":")) if isinstance(v, list) else v
        for key, v in case.items()
        if key in COLUMNS
    }
    for name, text in parameters.items():
        if re.fullmatch(r"-?\d+(/\d+)?", text):
            line[PARAMETER_PREFIX + name] = float(Fraction(text))
    return line | {
        "model": csv_cell(case["model"]),
        "parameters": " ".join(f"{n}={text.replace(' ', '')}" for n, text in parameters.items()),
        "exact": fraction.format(**exact),
        "expected": case["double"],
        "expected_log": case["log"].replace("-inf", "-Inf"),
        "format_version": FORMAT_VERSION,
    }


def vectors(
    model: str | None = None,
    assignments: Iterable[str] = (),
    *,
    quantities: Sequence[str] = QUANTITIES,
) -> Vectors:
    """Test vectors for a model written as on the command line, or for the whole catalogue.

    Parameters without a value take several: typical, near their bounds, and on them.

    >>> case = em.testing.vectors("DP", ["alpha=2"], quantities=["peppf"]).cases[1]
    >>> case["counts"], case["exact"], case["double"]
    ([[2]], {'numerator': '1', 'denominator': '3'}, '0.3333333333333333')
    """
    for quantity in quantities:
        if quantity not in QUANTITIES:
            raise unknown_name("quantity", quantity, QUANTITIES)
    assignments = list(assignments)
    if model is not None and not isinstance(model, str):
        raise InputError(
            "give the model as text, such as 'HDP' or repr(process), so that the file can name it"
        )
    names = [name for name, entry in CATALOGUE.items() if not opaque_labels(entry.process)]
    names = names if model is None else [model]
    found = (_cases(name, assignments, quantities) for name in track(names, "models", len(names)))
    return Vectors([case for cases in found for case in cases])


def _cases(
    model: str, assignments: list[str], quantities: Sequence[str]
) -> Iterator[dict[str, Any]]:
    process = read_model(model, assignments)
    model = " ".join(model.split()) if "(" in model else catalogue_name(model)
    if opaque_labels(process):
        raise InputError(f"{model} has opaque EPPFs, so it has no numbers to test against")
    groups = default_groups(process)
    given = {
        n: to_text(process.assigned[n]) if n in process.assigned else t
        for n, t in read_assignments(assignments).items()
    }
    if any(value.free_symbols for value in process.assigned.values()):
        raise InputError("for vectors, give each parameter a number or a prior, or leave it out")
    stem = re.sub(r"\W+", "-", model.replace("+", "additive-").partition("(")[0])
    settings = vector_cases.settings(process, process.group_count or 3)
    for index, (setting, (reason, point)) in enumerate(settings.items()):
        numeric = process.with_parameters({symbol.name: value for symbol, value in point.items()})
        for number, case in enumerate(vector_cases.cases(numeric, groups, index == 0), 1):
            value = _value(case, numeric) if case.quantity in quantities else None
            if value is not None:
                used = process.symbols(max(groups, len(case.arguments.get("counts", []))))
                why = f"{case.why} and {reason}" + (" and a probability of 0" if value == 0 else "")
                yield {
                    "id": f"{stem}-{setting}-{number:03}",
                    "model": model,
                    "parameters": given | {symbol.name: to_text(point[symbol]) for symbol in used},
                    "quantity": case.quantity,
                    **case.arguments,
                    "why": why,
                    "exact": _exact(value),
                    "double": repr(nearest_double(value)),
                    "log": repr(nearest_log(value)),
                }


def _value(case: Case, process: Process) -> sympy.Expr | None:
    """None for a case that has no value, or that is too large for this model."""
    if case.quantity == "predictive" and process.peppf(case.arguments["counts"]) == 0:
        return None
    if case.size < 10:
        return case.value(process)
    if _is_too_special(case, process):
        return None
    try:
        with refusing_past(_STEPS_FOR_A_LARGE_CASE):
            return case.value(process)
    except RefusedError:
        return None


def _is_too_special(case: Case, process: Process) -> bool:
    """Values that are not fractions cost far more than their size shows."""
    if process.peppf([[2]] * (process.group_count or 2)).is_Rational:
        return False
    if case.quantity != "peppf":
        return not (process.is_one_measure and case.size <= _LARGEST_SPECIAL_CASE)
    is_simple = len(case.arguments["counts"][0]) <= 2 and not process.parts()
    return not (is_simple or case.size <= _LARGEST_SPECIAL_CASE)


def _exact(value: sympy.Expr) -> dict[str, str]:
    if value.is_Rational:
        return {"numerator": str(fmpz(value.p)), "denominator": str(fmpz(value.q))}
    return {"expression": to_text(value), "decimal": str(to_digits(value, 25))}
