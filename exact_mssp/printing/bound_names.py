"""Names the indices of sums and products for print, so that none is taken for another name."""

from __future__ import annotations

import itertools

import sympy

from exact_mssp.terms.discrete import ArraySum, Entry

BIG_OPERATORS = (sympy.Sum, sympy.Product, ArraySum)
_SPARE_LETTERS = "ijlrtuvwabpq"


def with_printable_indices(expression: sympy.Basic) -> sympy.Basic:
    """Return the expression with each index as a plain symbol, renamed if its name is in use."""
    if not isinstance(expression, sympy.Basic) or not expression.has(*BIG_OPERATORS):
        return expression
    names = {symbol.name for symbol in expression.free_symbols}
    # In a sum over j, a symbol alpha_j would be read as an entry.
    subscripts = [name.partition("_")[2] for name in names]
    arrays = {entry.name for entry in expression.atoms(Entry)}
    return _renamed(expression, {}, {*names, *subscripts, *"".join(subscripts), *arrays, "H"})


def _renamed(
    expression: sympy.Basic, names: dict[sympy.Basic, sympy.Basic], taken: set[str]
) -> sympy.Basic:
    if expression in names:
        return names[expression]
    if not expression.args or not expression.has(*BIG_OPERATORS, *names):
        return expression
    if isinstance(expression, ArraySum):
        inner, inner_taken = dict(names), set(taken)
        for index in expression.entry.indices:
            inner[index] = _unused(index, inner_taken)
        limits = (_renamed(part, inner, inner_taken) for part in expression.args[1:])
        return ArraySum(_renamed(expression.body, names, taken), *limits)
    if isinstance(expression, (sympy.Sum, sympy.Product)):
        inner, inner_taken, ranges = dict(names), set(taken), []
        for index, *ends in reversed(expression.limits):
            ends = [_renamed(end, inner, inner_taken) for end in ends]
            inner[index] = _unused(index, inner_taken)
            ranges.append((inner[index], *ends))
        return expression.func(_renamed(expression.function, inner, inner_taken), *ranges[::-1])
    arguments = [_renamed(argument, names, taken) for argument in expression.args]
    if isinstance(expression, (sympy.Function, sympy.Rel)):
        return expression.func(*arguments, evaluate=False)
    return expression.func(*arguments)


def _unused(index: sympy.Symbol, taken: set[str]) -> sympy.Symbol:
    """Return a symbol for the index whose name is not `taken`, and add that name to `taken`."""
    numbered = (f"i_{number}" for number in itertools.count(1))
    candidates = itertools.chain([index.name], _SPARE_LETTERS, numbered)
    name = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(name)
    return sympy.Symbol(name, **index.assumptions0)
