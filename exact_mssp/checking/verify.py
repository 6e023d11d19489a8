"""Checks one formula for one quantity of one process."""

from collections.abc import Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.budget import within_budget
from exact_mssp.checking.comparison import compare
from exact_mssp.checking.space import Space
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.models.process import Process, read_process
from exact_mssp.models.ssp import opaque_labels
from exact_mssp.notation import functions
from exact_mssp.notation.names import opaque_label
from exact_mssp.notation.parser import parse_formula
from exact_mssp.notation.values import read_value
from exact_mssp.quantities.named import Question, ask

Symbols = dict[str, sympy.Expr]


def verify(
    process: Process,
    quantity: str,
    formula: Any,
    *,
    notation: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Verdict:
    r"""Prove that `formula` equals a quantity as derived from the pEPPF, or find a counterexample.

    The formula is LaTeX, plain text or a SymPy expression. `notation` maps its names to the
    model's, as in {"theta": "alpha"}. `arguments` are those of the quantity, such as `counts`.

    >>> em.verify(em.process("HGN"), "correlation", r"\frac{\gamma_0(\gamma+1)}{\gamma+\gamma_0}")
    proved: an exact identity on the whole domain
    """
    asked = ask(quantity, **arguments)
    space, symbols = vocabulary(read_process(process, "process"), asked)
    value = read_formula(formula, with_notation(symbols, notation or {}))
    for call in value.atoms(AppliedUndef):
        if opaque_label(call) not in opaque_labels(process):
            raise InputError(f"the formula has {call}, but the model has no such function")
    return within_budget("the check", lambda: compare(value, asked.of(process), space))


def vocabulary(process: Process, question: Question) -> tuple[Space, Symbols]:
    """The domain of the symbols, and every name that a formula may use for them."""
    groups = process.group_count or question.group_count
    space = Space([*process.parameters(groups), *question.parameters])
    symbols: Symbols = {**process.assigned, **{symbol.name: symbol for symbol in space.domains}}
    for name in list(symbols):
        base, _, number = name.rpartition("_")
        for letter, group in zip("jk", question.pair):
            if base and number == str(group):
                symbols.setdefault(f"{base}_{letter}", symbols[name])
    return space, symbols


def with_notation(symbols: Symbols, notation: Mapping[str, Any]) -> Symbols:
    """With a user's own names added; theta for alpha also gives theta_0 for alpha_0, and so on."""
    own: Symbols = {}
    for given, meaning in notation.items():
        name, target = read_value(given, "a name"), read_value(meaning, str(given))
        if not name.is_Symbol:
            raise InputError(f"notation maps {given!r}, but can only map a name")
        prefix = f"{target}_"
        family = {
            f"{name}_{n[len(prefix) :]}": v for n, v in symbols.items() if n.startswith(prefix)
        }
        own = family | own
        if not family or str(target) in symbols:
            own[name.name] = read_formula(meaning, symbols)
    return symbols | own


def read_formula(formula: Any, symbols: Symbols) -> sympy.Expr:
    if isinstance(formula, str):
        return parse_formula(formula, symbols)
    value = read_value(formula, "the formula")
    for symbol in sorted(value.free_symbols, key=str):
        if symbol.name not in symbols:
            raise unknown_name("symbol", symbol.name, symbols)
    if functions.degree(value) > 10 * functions.LARGEST_EXPONENT:
        raise InputError(f"the formula's degree is over {10 * functions.LARGEST_EXPONENT}")
    return value.xreplace({symbol: symbols[symbol.name] for symbol in value.free_symbols})
