"""Turns any result into a numerical function of its parameters."""

import math
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.float_functions import float_function
from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.components.assignment import groups_named
from exact_mssp.components.parameters import Parameter, free_symbols
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.quantities.conditioning import check_possible, with_events
from exact_mssp.quantities.law import Law
from exact_mssp.quantities.named import ask
from exact_mssp.quantities.prediction import Predictive
from exact_mssp.solving.solver import Model


def as_function(result: Any, *parameters: str | sympy.Symbol) -> Callable[..., Any]:
    """Return a function of the result's symbols, which takes floats or arrays.

    Its values are rounded from balls, so they are right to about 15 digits however the formula
    cancels. Several parameters are taken by name only, unless `parameters` gives their order. A
    count law gives a dict, a `Law` a dict by count matrix, and a `Predictive` a list that ends
    with the new species. `Process.as_function` also checks the model's domain.

    >>> tie = em.as_function(em.process("NGG").tie_within())
    >>> round(tie(sigma=0.5, beta=2), 12)
    0.222657233776
    >>> em.as_function(em.process("DP").species_count(2))([1, 3])
    {1: array([0.5 , 0.25]), 2: array([0.5 , 0.75])}
    """
    return _function(result, parameters, lambda names: [])


def function_of_model(
    model: Model,
    quantity: str | Callable[..., Any],
    parameters: Sequence[str | sympy.Symbol],
    arguments: Mapping[str, Any],
) -> Callable[..., Any]:
    """Return a quantity of the model as a numerical function of its parameters.

    `quantity` is a name with its `arguments`, or a function of the model.
    """
    if isinstance(quantity, str):
        question = ask(quantity, **arguments)
        compute, own = question.of, question.parameters
    elif arguments:
        raise InputError(f"{', '.join(arguments)} can be given only with the name of a quantity")
    elif callable(quantity) and not isinstance(quantity, sympy.Expr):
        compute, own = quantity, []
    else:
        raise InputError(
            f"the quantity is {quantity!r}, but must be a name such as 'tie_within', or a "
            "function of the process"
        )
    result, events = with_events(lambda: compute(model))
    return _function(
        result,
        parameters,
        lambda names: [*model.parameters(groups_named(model, names)), *own],
        events,
    )


def _function(
    result: Any,
    order: Sequence[str | sympy.Symbol],
    conditions_on: Callable[[list[str]], list[Parameter]],
    events: Sequence[sympy.Expr] = (),
) -> Callable[..., Any]:
    formulas = _mapped(unguarded, _entries(result))
    every: list[sympy.Expr] = []
    _mapped(every.append, formulas)
    if opaque := sympy.Tuple(*every).atoms(AppliedUndef):
        raise InputError(f"the result has {min(opaque, key=str)}, which has no numerical value")
    known = {symbol.name: symbol for symbol in sympy.Tuple(*every).free_symbols}
    names = [*map(str, order)] or sorted(known)
    if len(set(names)) < len(names):
        raise InputError(f"the parameters {', '.join(names)} have a name twice")
    if missing := sorted(set(known) - set(names)):
        raise InputError(f"the result also has {', '.join(missing)}; list every parameter")
    # A parameter that has dropped out of the result may still be listed.
    symbols = [known.get(name, sympy.Symbol(name)) for name in names]
    functions = _mapped(lambda formula: float_function(formula, symbols), formulas)
    conditions = list(dict.fromkeys(conditions_on(names)))
    # So may any other parameter of the model be given, by name.
    allowed = {*names, *(symbol.name for symbol in free_symbols(conditions))}

    def function(*positional: Any, **named: Any) -> Any:
        if positional and not order and len(names) > 1:
            keywords = ", ".join(f"{name}=..." for name in names)
            raise InputError(
                f"give the parameters by name, as in f({keywords}), or list their order when "
                "making the function"
            )
        for name in set(named) - allowed:
            raise unknown_name("parameter", name, sorted(allowed))
        values = dict(zip(names, positional)) | named
        if len(values) < len(positional) + len(named) or not set(names) <= set(values):
            raise InputError(f"the function takes one value for each of: {', '.join(names)}")
        _check_are_numbers(values)
        for condition in conditions:
            involved = condition.value.free_symbols | condition.domain.lower.free_symbols
            for point in _points(involved, values):
                condition.at(point)
        for event in events:
            # Inside every domain a probability is 0 throughout or nowhere, so only ends are tried.
            for point in _points(event.free_symbols, values):
                if any(_is_at_end(condition, point) for condition in conditions):
                    check_possible(event, point)
        return _mapped(lambda each: each(*(values[name] for name in names)), functions)

    function.__doc__ = f"A function of {', '.join(names) or 'no parameters'}."
    return function


def _check_are_numbers(values: Mapping[str, Any]) -> None:
    import numpy as np

    for name, value in values.items():
        array = np.asarray(value)
        # Fractions and SymPy's numbers are held as objects.
        if array.dtype.kind not in "iuf" and not all(map(_is_real, array.flat)):
            raise InputError(f"{name} is {value!r}, but must be a real number or an array of them")


def _is_real(value: object) -> bool:
    return isinstance(value, (numbers.Real, Decimal, sympy.Number)) and not isinstance(value, bool)


def _points(
    involved: set[sympy.Symbol], values: Mapping[str, Any]
) -> Iterator[dict[sympy.Symbol, sympy.Expr]]:
    """Yield the distinct values that the arrays give to these symbols together."""
    import numpy as np

    symbols = [symbol for symbol in involved if symbol.name in values]
    arrays = np.broadcast_arrays(*(values[symbol.name] for symbol in symbols))
    for point in dict.fromkeys(zip(*(array.flat for array in arrays))):
        yield {x: _exact(x.name, value) for x, value in zip(symbols, point)}


def _is_at_end(condition: Parameter, point: Mapping[sympy.Symbol, sympy.Expr]) -> bool:
    """Return whether the point puts the parameter at an end of its domain.

    A whole number counts as an end, since it may allow too few species.
    """
    domain = condition.domain
    return domain.integer or any(
        gap.xreplace(point) == 0 for gap, _ in domain.gaps(condition.value)
    )


def _exact(name: str, value: Any) -> sympy.Expr:
    if not math.isfinite(value):
        raise InputError(f"{name} is {value}, but must be finite")
    return sympy.Rational(str(value))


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
