"""How a formula numbers the species, when the counts have a column of zeros.

With counts 2,0,1, the entry n_3 is 1, as the columns stand. But k is 2, and a product over i from
1 to k is over the species that were seen, whose sizes are 2 and 1.
"""

import sympy
from flint import fmpq

from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import as_rows, seen_columns
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.statements.extent import Case, array_of
from exact_mssp.statements.written_out import Array
from exact_mssp.terms.discrete import ALL, Entry
from exact_mssp.terms.random import BLOCK


def as_the_formula_numbers(
    case: Case, formula: sympy.Expr, question: OpenQuestion, is_one_group: bool
) -> Case:
    """Return the case renumbered for a formula whose species are those seen, from 1 to k."""
    if not case.counts or not _runs_over_seen_species(formula, question, is_one_group):
        return case
    columns, sizes = tuple(zip(*case.counts)), tuple(map(sum, case.counts))
    array = array_of(sizes, as_rows(seen_columns(columns), len(sizes)), is_one_group)
    if (species := question.arguments.get("species", "new")) == "new":
        return case._replace(array=array)
    position = int(species.xreplace(case.names))
    if any(columns[position - 1]):
        number = len(seen_columns(columns[:position]))
    else:  # It is none of the k, so it is given a place that no sum reaches.
        number = 0
        places: list[tuple[int, ...]] = [(j, 0) for j in range(1, len(sizes) + 1)]
        if is_one_group:
            places.append((0,))
        views = {indices: dict(view) for indices, view in array.views.items()}
        for place in places:
            views[len(place)][place] = fmpq(0)
        array = Array(views)
    names = case.names | dict.fromkeys(_species_names(question), number)
    return case._replace(array=array, names=names)


def _species_names(question: OpenQuestion) -> list[sympy.Symbol]:
    """Return the names for the number of the species that a predictive rule is asked about."""
    species = question.arguments.get("species", "new")
    if species == "new":
        return []
    return [name for name in (BLOCK, species) if name.is_Symbol]


def _runs_over_seen_species(
    formula: sympy.Expr, question: OpenQuestion, is_one_group: bool
) -> bool:
    """Return whether columns of zeros must be left out.

    It is an error if a column that the formula numbers would move.
    """
    is_seen = [any(column) for column in zip(*question.counts or ())]
    if all(is_seen):
        return False
    indices = _species_indices(formula, is_one_group)
    last_columns = [_last_column(index, formula) for index in indices - _asked(formula, question)]
    if None not in last_columns:
        return False
    first_empty = is_seen.index(False) + 1
    if any(last is not None and last >= first_empty for last in last_columns):
        raise InputError(
            f"column {first_empty} of counts is all zeros, and the formula both runs over the k "
            "species that were seen and names a column by its number; leave that column out"
        )
    return True


def _species_indices(formula: sympy.Expr, is_one_group: bool) -> set[sympy.Expr]:
    """Return the indices that stand for species in the formula's counts.

    With several groups, an entry with one index is the size of a group.
    """
    entries = [entry for entry in formula.atoms(Entry) if entry.name == "n"]
    return {e.indices[-1] for e in entries if is_one_group or len(e.indices) > 1} - {ALL}


def _asked(formula: sympy.Expr, question: OpenQuestion) -> set[sympy.Symbol]:
    return set(_species_names(question)) - {index for index, _, _ in _limits(formula)}


def _last_column(index: sympy.Expr, formula: sympy.Expr) -> int | None:
    """Return the last column that an index reaches, if the formula gives that as a number."""
    ends = [last for own, _, last in _limits(formula) if own == index] or [index]
    return int(max(ends)) if all(end.is_Integer for end in ends) else None


def _limits(formula: sympy.Expr) -> list[sympy.Tuple]:
    return [limit for each in formula.atoms(sympy.Sum, sympy.Product) for limit in each.limits]
