"""Checks that priors keep a parameter inside its domain, at every value that they can take."""

import itertools
from collections.abc import Callable

import sympy

from exact_mssp.arithmetic.signs import Box, is_shown_positive
from exact_mssp.components.discrete_priors import Discrete
from exact_mssp.components.parameters import Parameter
from exact_mssp.components.priors import Distribution, Prior
from exact_mssp.errors import InputError
from exact_mssp.printing.expressions import to_text

_WHOLE_VALUES_TRIED = 50


def under_priors(
    parameter: Parameter, prior_of: Callable[[sympy.Symbol], Prior | None]
) -> list[Parameter]:
    """Return the parameter at the priors' extremes, once all its values are shown to be valid."""
    symbols = sorted(sympy.Tuple(parameter.value, parameter.domain.lower).free_symbols, key=str)
    priors = {symbol: prior for symbol in symbols if (prior := prior_of(symbol))}
    if not priors:
        return [parameter]
    given = " and ".join(f"{symbol} ~ {prior}" for symbol, prior in priors.items())
    condition = parameter.domain.condition(to_text(parameter.value))
    try:
        corners = itertools.product(*(prior.extremes() for prior in priors.values()))
        found = [parameter.at(dict(zip(priors, corner))) for corner in corners]
        # With a symbol that has no prior, the check comes when that symbol gets its value.
        is_shown = len(priors) < len(symbols) or _is_valid_throughout(parameter, priors)
    except InputError:
        raise InputError(f"{given} can break the condition {condition}") from None
    if not is_shown:
        raise InputError(f"{given} may break the condition {condition}; it was not shown to hold")
    return found


def _is_valid_throughout(parameter: Parameter, priors: dict[sympy.Symbol, Prior]) -> bool:
    for pieces in itertools.product(*(prior.pieces() for prior in priors.values())):
        chosen = {symbol: piece for symbol, (_, piece) in zip(priors, pieces)}
        box = {x: (p.lower, p.upper) for x, p in chosen.items() if isinstance(p, Distribution)}
        varying = parameter.at({x: p.extremes()[0] for x, p in chosen.items() if x not in box})
        whole = [x for x, piece in chosen.items() if isinstance(piece, Discrete)]
        for x in whole:  # A proof for the box says nothing of single points, which have mass here.
            for step in range(_WHOLE_VALUES_TRIED):
                varying.at({x: box[x][0] + step})
        if not _is_valid_on(varying, box, whole):
            _look_for_a_breach(varying, box, whole)
            return False
    return True


def _is_valid_on(parameter: Parameter, box: Box, whole: list[sympy.Symbol]) -> bool:
    value, domain = parameter.value, parameter.domain
    counted = {x: int(box[x][0]) + sympy.Dummy(integer=True, nonnegative=True) for x in whole}
    if domain.integer and not value.xreplace(counted).is_integer:
        return False
    return all(is_shown_positive(gap, box) for gap, _ in domain.gaps(value) if gap.free_symbols)


def _look_for_a_breach(parameter: Parameter, box: Box, whole: list[sympy.Symbol]) -> None:
    """Raise an error if a trial point is outside the domain, which allows the plainer message."""
    for share in (sympy.Rational(i, 41) for i in range(1, 41)):
        point = {
            x: lower + share * (upper - lower) if upper.is_finite else lower + share / (1 - share)
            for x, (lower, upper) in box.items()
        }
        parameter.at(point | {x: sympy.floor(point[x]) for x in whole})
