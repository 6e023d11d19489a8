"""Any result as a numerical function of its parameters."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.float_functions import float_function
from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.quantities.law import Law
from exact_mssp.quantities.prediction import Predictive


def as_function(result: Any, *parameters: Any) -> Callable[..., Any]:
    """A function of the result's symbols, which takes floats or arrays, by name or by position.

    Its values are rounded from balls, so they are right to about 15 digits however the formula
    cancels. `parameters` gives the order; by default it is alphabetical. A count law gives a dict,
    a `Law` a dict by count matrix, and a `Predictive` a list that ends with the new species.

    >>> tie = em.as_function(em.process("NGG").tie_within())
    >>> round(tie(sigma=0.5, beta=2), 12)
    0.222657233776
    >>> em.as_function(em.process("DP").species_count(2))([1, 3])
    {1: array([0.5 , 0.25]), 2: array([0.5 , 0.75])}
    """
    formulas = _mapped(unguarded, _entries(result))
    every: list[sympy.Expr] = []
    _mapped(every.append, formulas)
    if opaque := sympy.Tuple(*every).atoms(AppliedUndef):
        raise InputError(f"the result has {min(opaque, key=str)}, which has no numerical value")
    known = {symbol.name: symbol for symbol in sympy.Tuple(*every).free_symbols}
    names = [*map(str, parameters)] or sorted(known)
    if missing := sorted(set(known) - set(names)):
        raise InputError(f"the result also has {', '.join(missing)}; list every parameter")
    # A parameter that has dropped out of the result may still be listed.
    symbols = [known.get(name, sympy.Symbol(name)) for name in names]
    functions = _mapped(lambda formula: float_function(formula, symbols), formulas)

    def function(*positional: Any, **named: Any) -> Any:
        for name in set(named) - set(names):
            raise unknown_name("parameter", name, names)
        values = dict(zip(names, positional)) | named
        if not len(values) == len(names) == len(positional) + len(named):
            raise InputError(f"the function takes one value for each of: {', '.join(names)}")
        return _mapped(lambda each: each(*(values[name] for name in names)), functions)

    function.__doc__ = f"A function of {', '.join(names) or 'no parameters'}."
    return function


def _entries(result: Any) -> Any:
    if isinstance(result, Law):
        return {counts: probability for counts, _, probability in result}
    if isinstance(result, Predictive):
        return [*result.seen, result.new]
    if isinstance(result, (Mapping, list, tuple)):
        return _mapped(_entries, result)
    if not isinstance(result, (sympy.Expr, int)):
        raise InputError(f"{result!r} is no formula, nor a law or a list of formulas")
    return sympy.S(result)


def _mapped(change: Callable[[Any], Any], entries: Any) -> Any:
    if isinstance(entries, Mapping):
        return {key: _mapped(change, entry) for key, entry in entries.items()}
    if isinstance(entries, (list, tuple)):
        return [_mapped(change, entry) for entry in entries]
    return change(entries)
