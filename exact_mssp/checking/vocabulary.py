"""The names that a formula may use: the model's parameters, the sizes, and a user's own."""

import contextlib
from collections.abc import Collection, Mapping
from typing import Any

import sympy

from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.errors import FormulaError, InputError, unknown_name
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import Question
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.statements.space import Space
from exact_mssp.syntax.formula import parse_formula, read_name
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.values import read_value
from exact_mssp.terms import operations
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.random import FREQUENCY, GROUPS
from exact_mssp.terms.written import Cases, Relation, Words

Symbols = dict[str, sympy.Expr]
Arrays = dict[str, str]


def vocabulary(process: Process, question: Question, groups: int = 0) -> tuple[Space, Symbols]:
    """Return the domain of the symbols, and every name that a formula may use for them."""
    groups = process.group_count or max(groups, question.group_count)
    space = Space([*process.parameters(groups), *question.parameters])
    symbols: Symbols = {**process.assigned, **{symbol.name: symbol for symbol in space.domains}}
    for name in list(symbols):
        base, _, number = name.rpartition("_")
        for letter, group in zip("jk", question.pair):
            if base and number == str(group):
                symbols.setdefault(f"{base}_{letter}", symbols[name])
    return space, symbols


def size_names(question: OpenQuestion) -> Symbols:
    """Return the names that a formula may use for the question's sizes.

    A size with one value stays a symbol too, so that a large one is not multiplied out.
    """
    names = {symbol.name: symbol for symbol in question.variables}
    names |= {s.name: s if value.is_Integer else value for s, value in question.meanings.items()}
    if question.is_about_all_counts:
        names[GROUPS.name] = GROUPS
    if FREQUENCY.name in names:
        names.setdefault("ell", names[FREQUENCY.name])
    if question.is_a_prediction:
        names.setdefault("j", sympy.Integer(question.at_least().pair[0]))
    return names


def array_names(symbols: Symbols, question: OpenQuestion, notation: Mapping[str, Any]) -> Arrays:
    """Return the letters that may take an index: n, the groups' parameters, and a user's own."""
    arrays = {name[:-2]: name[:-2] for name in symbols if name.endswith("_1")}
    if question.sizes or question.is_about_counts:
        arrays["n"] = "n"
    for given, meaning in notation.items():
        if renames_array(given, meaning, arrays):
            arrays[_name(given).partition("_")[0]] = "n"
        elif str(meaning).strip() in arrays and str(meaning).strip() != "n":
            arrays[_name(given)] = str(meaning).strip()
    return arrays


def renames_array(given: object, meaning: object, arrays: Arrays) -> bool:
    """Return whether a notation renames the counts or their index, as N_i=n_i and I_j=n_j do."""
    text = str(meaning).strip()
    has_letter_index = text.startswith("n_") and text[2:].strip("{}").replace(",", "").isalpha()
    return "n" in arrays and has_letter_index and "_" in str(given)


def _name(given: object) -> str:
    try:
        return read_name(str(given).replace(",", ""))
    except InputError:
        raise InputError(f"notation maps {given!r}, but can only map a name") from None


def with_notation(symbols: Symbols, notation: Mapping[str, Any]) -> Symbols:
    return symbols | notation_symbols(symbols, notation)


def notation_symbols(symbols: Symbols, notation: Mapping[str, Any]) -> Symbols:
    """Return a user's own names, with their meanings.

    A notation with theta for alpha also gives theta_0 for alpha_0, and so on.

    Theta for alpha also gives theta_0 for alpha_0, and so on.
    """
    own: Symbols = {}
    for given, meaning in notation.items():
        name, target = _name(given), str(meaning).strip().replace("{", "").replace("}", "")
        if masses := [key for key in symbols if key.startswith(f"{target}(")]:
            own |= {name + key.removeprefix(target): symbols[key] for key in masses}
            continue
        target = str(read_value(meaning, name))
        prefix = f"{target}_"
        family = {
            f"{name}_{n[len(prefix) :]}": v for n, v in symbols.items() if n.startswith(prefix)
        }
        own = family | own
        if not family or target in symbols:
            own[name] = read_formula(meaning, symbols)
    return own


def with_indices_renamed(
    formula: sympy.Expr, notation: Mapping[str, Any], symbols: Symbols
) -> sympy.Expr:
    """Return the formula with the indices of its counts renamed as the notation says.

    With n_k=n_j, an entry n_k that no sum runs over is the entry n_j.
    """
    for given, meaning in notation.items():
        (base, _, own), (_, _, meant) = _name(given).partition("_"), _name(meaning).partition("_")
        entry = Entry("n", symbols[own]) if own in symbols and own != meant else None
        if entry is not None and formula.has(entry) and meant in symbols:
            formula = formula.xreplace({entry: Entry("n", symbols[meant])})
        elif base == "n" or (entry is not None and formula.has(entry)):
            raise InputError(
                f"the notation {given}={meaning} has no effect: the index of a sum may be any "
                f"letter, and any other index is a name. Map that name, as in {own}={meant}"
            )
    return formula


def as_indicators(cases: Cases, place: Span) -> sympy.Expr:
    """Return the cases as a sum with indicators, in which the first row that holds counts."""
    total, unmet = sympy.S.Zero, sympy.S.One
    for row in cases.rows:
        conditions = [x for x in row.conditions if x != Words("otherwise", [])]
        if row.outcomes or not all(
            isinstance(x, Relation) and x.sign[0] in "=!<>" for x in conditions
        ):
            raise place.error(
                "for a quantity, cases have conditions in symbols; or leave out its name"
            )
        holds = Indicator(sympy.And(*(sympy.Rel(x.left, x.right, x.sign) for x in conditions)))
        total, unmet = total + unmet * holds * row.value, unmet * (1 - holds)
    return total


def check_one_name_each(used: Collection[str], notation: Mapping[str, Any]) -> None:
    """Raise an error if a formula uses both a user's name and the name that it stands for.

    With theta for alpha, an alpha beside it is something else: in Pitman's papers, sigma.
    """
    meanings = {_name(given): str(meaning).strip() for given, meaning in notation.items()}
    for name, meaning in meanings.items():
        with contextlib.suppress(FormulaError):
            meaning = read_name(meaning)
        if name in used and meaning in used and meaning not in meanings:
            raise InputError(
                f"the formula has both {name} and {meaning}, which the notation makes one; "
                f"map {meaning} too, to what it means there"
            )


def read_formula(formula: object, symbols: Symbols) -> sympy.Expr:
    if isinstance(formula, str):
        return parse_formula(formula, symbols)
    value = unguarded(read_value(formula, "the formula"))
    value = value.replace(
        lambda part: isinstance(part, (sympy.Derivative, sympy.Subs)), lambda x: x.doit()
    )
    if unknown := value.atoms(sympy.Derivative, sympy.Subs, sympy.Order, sympy.Limit):
        kind = type(min(unknown, key=str)).__name__
        raise InputError(f"the formula has a {kind}, which has no exact value to compare")
    for symbol in sorted(value.free_symbols, key=str):
        if symbol.name not in symbols:
            raise unknown_name("symbol", symbol.name, symbols)
    if operations.degree(value) > 10 * operations.LARGEST_EXPONENT:
        raise InputError(f"the formula's degree is over {10 * operations.LARGEST_EXPONENT}")
    return value.xreplace({symbol: symbols[symbol.name] for symbol in value.free_symbols})
