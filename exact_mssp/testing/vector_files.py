"""Test vectors, and their two file formats."""

import csv
import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpz

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.checking.functions import default_groups
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.meaning.model_text import read_model
from exact_mssp.models.catalogue import CATALOGUE, catalogue_name
from exact_mssp.models.process import Process
from exact_mssp.models.reading import read_assignments
from exact_mssp.models.ssp import opaque_labels
from exact_mssp.printing.expressions import to_text
from exact_mssp.printing.sheet import csv_cell
from exact_mssp.quantities import named
from exact_mssp.running.budget import RefusedError
from exact_mssp.running.parallel import in_parallel
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import named_in
from exact_mssp.testing import vector_cases
from exact_mssp.testing.case_values import (
    DIGITS,
    Enclosures,
    affordable,
    nearest_double,
    nearest_log,
)
from exact_mssp.testing.reach import limit_on_integrals, value_within_reach
from exact_mssp.testing.vector_cases import is_in_short_list
from exact_mssp.testing.vector_quantities import QUANTITIES
from exact_mssp.testing.vector_settings import settings

FORMAT_VERSION = 2
FURTHER_ARGUMENTS = ("more", "frequency")
ARGUMENTS = ("counts", "sizes", "group", "groups", "species", "count", *FURTHER_ARGUMENTS)
_VALUES = ("exact", "expected", "expected_log")
PARAMETER_PREFIX = "param_"
# A formula with more parts than this is slow to print, and overflows the cell of a spreadsheet.
_LONGEST_FORMULA = 5000
# The columns of a CSV file, before those of the parameters.
COLUMNS = ("id", "model", "parameters", "quantity", *ARGUMENTS, "why", *_VALUES, "format_version")
# Those after the parameters, which say the same with no JSON.
PLAIN_COLUMNS = ("n", "k", "blocks", "m", "n_by_group", "m_by_group")

_CONVENTIONS = {
    "counts": "Rows are groups and columns are species. Groups and species are numbered from 1.",
    **{name: named.QUANTITIES[name].meaning for name in QUANTITIES},
    "parameters": "sigma is a discount, alpha and beta concentrations, rho the weight of EACH "
    "of M categories. Subscript 0 is the base or shared measure.",
    "double": "The nearest double, in the shortest digits that give it back; 0.0 if it underflows.",
    "log": "The double nearest to the natural logarithm of the exact value; -inf for 0.",
    "zeros": "A column of zeros is an emptied cluster. It keeps its number, is not counted as "
    "a species, and has predictive chance 0.",
    "more": "The size of the further sample in each group.",
    "frequency": "The times that a species is seen, in both samples and all groups; 0 is new.",
    "exact": f"A long value has only a decimal, of {DIGITS} correct digits, or at least 12 "
    "for a costly integral. Its double and its log are then those of the decimal.",
}


@named_in("exact_mssp.testing")
@dataclass(frozen=True)
class Vectors(Value):
    """Holds test vectors, and writes them as JSON or CSV. `cases` are as in the JSON format."""

    cases: list[dict[str, Any]]

    def json(self) -> str:
        head = {
            "schema": f"vectors-{FORMAT_VERSION}.schema.json",
            "format_version": FORMAT_VERSION,
            "conventions": _CONVENTIONS,
            "case_count": len(self.cases),
        }
        lines = ",\n".join(f"  {json.dumps(case)}" for case in self.cases)
        return f'{json.dumps(head, indent=1)[:-2]},\n "cases": [\n{lines}\n ]\n}}\n'

    def csv(self) -> str:
        """Return the cases as CSV.

        Brackets keep a spreadsheet from taking a matrix or a fraction for a date or a number.
        """
        lines = [_flat(case) for case in self.cases]
        parameters = sorted({name for line in lines for name in line} - {*COLUMNS, *PLAIN_COLUMNS})
        output = io.StringIO()
        writer = csv.DictWriter(
            output, [*COLUMNS, *parameters, *PLAIN_COLUMNS], lineterminator="\n"
        )
        writer.writeheader()
        writer.writerows(lines)
        return output.getvalue()


def _flat(case: dict[str, Any]) -> dict[str, Any]:
    exact, parameters = case["exact"], case["parameters"]
    if "numerator" in exact:
        layout = "({numerator})/({denominator})"
    else:
        layout = "({expression})" if "expression" in exact else "about {decimal}"
    line = {
        key: json.dumps(v, separators=(",", ":")) if isinstance(v, list) else v
        for key, v in case.items()
        if key in COLUMNS
    }
    for name, text in parameters.items():
        if re.fullmatch(r"-?\d+(/\d+)?", text):
            line[PARAMETER_PREFIX + name] = float(Fraction(text))
    return (
        line
        | _plain_cells(case)
        | {
            "model": csv_cell(case["model"]),
            "parameters": " ".join(
                f"{n}={text.replace(' ', '')}" for n, text in parameters.items()
            ),
            "exact": layout.format(**exact),
            "expected": case["double"],
            "expected_log": case["log"].replace("-inf", "-Inf"),
            "format_version": FORMAT_VERSION,
        }
    )


def _plain_cells(case: dict[str, Any]) -> dict[str, Any]:
    """Return a case's cells that need no JSON. Spaces part numbers, and a bar parts groups."""

    def listed(numbers: Sequence[int]) -> str:
        return " ".join(map(str, numbers))

    rows, cells = case.get("counts", []), {"k": case.get("count")}
    if rows:
        cells = {"k": sum(map(any, zip(*rows))), "blocks": " | ".join(map(listed, rows))}
    for name, sizes in [("n", case.get("sizes", [*map(sum, rows)])), ("m", case.get("more"))]:
        cells |= {name: sum(sizes), f"{name}_by_group": listed(sizes)} if sizes else {}
    return cells


def vectors(
    model: str | Process | None = None,
    assignments: Iterable[str] = (),
    *,
    quantities: Sequence[str] | None = None,
) -> Vectors:
    """Return test vectors for a process, a model as on the command line, or the catalogue.

    Parameters without a value take several: typical, near their bounds, and on them.

    >>> case = em.testing.vectors("DP", ["alpha=2"], quantities=["peppf"]).cases[1]
    >>> case["counts"], case["exact"], case["double"]
    ([[2]], {'numerator': '1', 'denominator': '3'}, '0.3333333333333333')
    """
    quantities = quantities or list(QUANTITIES)
    for quantity in quantities:
        if quantity not in QUANTITIES:
            raise unknown_name("quantity", quantity, QUANTITIES)
    assignments = list(assignments)
    names = [name for name, entry in CATALOGUE.items() if not opaque_labels(entry.process)]
    models: Sequence[str | Process] = names if model is None else [model]
    parts = in_parallel(lambda x: [*_cases(x, assignments, quantities)], models, "models")
    found = [case for part in parts for case in part]
    if not found:
        raise InputError(
            f"{model} has no case of {', '.join(quantities)}: gibbs_weight is for a measure of "
            "Gibbs type, and tie_across for a model with several measures"
        )
    return Vectors(found)


def _cases(
    model: str | Process, assignments: list[str], quantities: Sequence[str]
) -> Iterator[dict[str, Any]]:
    process = process_of(model, assignments)
    if isinstance(model, str):
        model = " ".join(model.split()) if "(" in model else catalogue_name(model)
    else:
        model = repr(model)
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
    for index, setting in enumerate(settings(process, process.group_count or 3)):
        point, include_large = setting.point, index == 0
        numeric = process.with_parameters({symbol.name: value for symbol, value in point.items()})
        known: Enclosures = {}
        is_short = setting.is_edge and groups > 1
        for number, case in enumerate(vector_cases.cases(numeric, groups, include_large), 1):
            if case.quantity not in quantities or (is_short and not is_in_short_list(case)):
                continue
            try:
                with limit_on_integrals(case, include_large):
                    if (value := value_within_reach(case, numeric, include_large)) is None:
                        continue
                    written = _written(value, known)
            except RefusedError:
                continue
            used = process.symbols(max(groups, len(case.arguments.get("counts", []))))
            is_impossible = value == 0 and case.traits.is_chance
            why = f"{case.why} and {setting.why}"
            yield {
                "id": f"{stem}-{setting.name}-{number:03}",
                "model": model,
                "parameters": given | {symbol.name: to_text(point[symbol]) for symbol in used},
                "quantity": case.quantity,
                **case.arguments,
                "why": f"{why} and a probability of 0" if is_impossible else why,
                **written,
            }


def process_of(model: str | Process, assignments: Sequence[str]) -> Process:
    if isinstance(model, str):
        return read_model(model, assignments)
    return model.with_parameters(read_assignments(assignments))


def _written(value: sympy.Expr, known: Enclosures) -> dict[str, Any]:
    value = affordable(value, known)
    if _is_long(value):
        value = to_digits(value, DIGITS, known)
    return {
        "exact": _exact(value, known),
        "double": repr(nearest_double(value, known)),
        "log": repr(nearest_log(value, known)),
    }


def _is_long(value: sympy.Expr) -> bool:
    surplus = itertools.islice(sympy.preorder_traversal(value), _LONGEST_FORMULA, None)
    return next(surplus, None) is not None


def _exact(value: sympy.Expr, known: Enclosures) -> dict[str, str]:
    if value.is_Rational:
        return {"numerator": str(fmpz(value.p)), "denominator": str(fmpz(value.q))}
    if value.is_Float:
        return {"decimal": str(value)}
    return {"expression": to_text(value), "decimal": str(to_digits(value, DIGITS, known))}
