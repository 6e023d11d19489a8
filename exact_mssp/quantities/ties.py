"""The probabilities of ties, and the correlations that follow from them."""

import functools
from collections.abc import Sequence

import sympy

from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.arithmetic.field import T
from exact_mssp.arithmetic.safe_expressions import Special, unguarded
from exact_mssp.arithmetic.signs import is_shown_positive
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.arithmetic.unexpanded import Unexpanded
from exact_mssp.components.parameters import Parameter, whole_values
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Column, add, read_group, unit_column
from exact_mssp.quantities.named import quantity
from exact_mssp.solving.evaluation import Read, evaluate, groups_including, require_numeric
from exact_mssp.solving.solver import Model, Solver
from exact_mssp.terms.random import Correlation, Label, Mass, mean, tied

_CLEARLY = 1.2
# Showing a sign takes twice as long for each further symbol.
_MOST_SYMBOLS_SIGNED = 3


def _tied_pair(model: Model, first: int, second: int) -> Column:
    indices = read_group(first), read_group(second)
    groups = groups_including(model, *indices)
    return add(*(unit_column(index, groups) for index in indices))


def _factored_tie(model: Model, pair: Column, digits: int | None = None) -> sympy.Expr:
    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        return read(solver.peppf(model, (pair,), pair))

    return evaluate(model, len(pair), compute, digits, "the chance of a tie")


def _shorter(factored: sympy.Expr, shaped: sympy.Expr) -> sympy.Expr:
    """Return the factored form, unless the construction's own shape is clearly shorter."""
    return shaped if _CLEARLY * shaped.count_ops() < factored.count_ops() else factored


def _shortest_tie(model: Model, pair: Column, factored: sympy.Expr) -> sympy.Expr:
    if not factored.free_symbols or factored.has(Special, sympy.Integral):
        return factored
    shaped = _shaped_tie.__wrapped__ if model.calls_user_code else _shaped_tie
    return _shorter(factored, shaped(model, pair))


@functools.lru_cache(maxsize=64)
def _shaped_tie(model: Model, pair: Column) -> sympy.Expr:
    shapes = Unexpanded()
    return shapes.to_sympy(Solver(shapes).peppf(model, (pair,), pair))


def tie(model: Model, first: int, second: int, digits: int | None) -> sympy.Expr:
    """Return the chance that two observations, from the groups with these numbers, are tied."""
    pair = _tied_pair(model, first, second)
    return _shortest_tie(model, pair, _factored_tie(model, pair, digits))


@quantity(lambda group: mean(tied(Label(group, 1), Label(group, 2))))
def tie_within(model: Model, digits: int | None, group: int) -> sympy.Expr:
    """The chance that two observations of the group are one species."""
    return tie(model, group, group, digits)


@quantity(lambda groups: mean(tied(*(Label(group, 1) for group in groups))))
def tie_across(model: Model, digits: int | None, groups: Sequence[int]) -> sympy.Expr:
    """The chance that one observation from each of the two groups are one species."""
    first, second = groups
    if first == second:
        raise InputError(f"both groups are {first}, but they must differ; see tie_within")
    return tie(model, first, second, digits)


@quantity(lambda groups: Correlation(*(Mass(group, [1]) for group in groups), 1, ()))
def correlation(model: Model, digits: int | None, groups: Sequence[int]) -> sympy.Expr:
    """The correlation of the two groups' measures of a set."""
    first, second = groups
    if digits is not None:
        require_numeric(model, len(_tied_pair(model, first, second)), "digits")
    pairs = [_tied_pair(model, *two) for two in [(first, second), (first, first), (second, second)]]
    across, one, other = factored = [_factored_tie(model, pair) for pair in pairs]
    if one == 0 or other == 0:
        raise InputError("the correlation is undefined: a group has no ties, so no variance")
    shaped = [_shortest_tie(model, pair, value) for pair, value in zip(pairs, factored)]
    parameters = model.parameters(len(pairs[0]))
    counts = whole_values(parameters)
    if one == other:
        return in_digits(_shorter(readable(across / one, counts), shaped[0] / shaped[1]), digits)
    as_defined = shaped[0] / sympy.sqrt(shaped[1] * shaped[2])
    if not as_defined.free_symbols:
        return in_digits(as_defined, digits)
    square = readable(across**2 / (one * other), counts)
    return _shorter(_root(square, across, parameters), as_defined)


def _root(square: sympy.Expr, across: sympy.Expr, parameters: list[Parameter]) -> sympy.Expr:
    """Return the square root of `square`, with the squares of positive factors taken out."""
    box = {
        p.value: (p.domain.lower, p.domain.upper)
        for p in parameters
        if p.value.is_Symbol and p.domain.lower.is_Rational
    }

    def is_positive(base: sympy.Expr) -> bool:
        is_plain = base.free_symbols <= set(box) and not base.has(Special, sympy.Integral)
        return (
            is_plain
            and len(base.free_symbols) <= _MOST_SYMBOLS_SIGNED
            and is_shown_positive(unguarded(base), box)
        )

    powers = {base: sympy.S(power) for base, power in square.as_powers_dict().items()}
    outside = {x: power / 2 for x, power in powers.items() if power.is_even and is_positive(x)}
    # The other factors of the tie across have a product that is not negative.
    others = {x: power for x, power in across.as_powers_dict().items() if not is_positive(x)}
    if all(powers.get(x) == 2 * power for x, power in others.items()):
        outside |= others
    front = sympy.Mul(*(base**power for base, power in outside.items()))
    above, below = sympy.fraction(square / front**2)
    return front / sympy.sqrt(below) if above == 1 else front * sympy.sqrt(above / below)
