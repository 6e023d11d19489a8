"""Reads the values and priors that a user gives to the symbols of a process, by name."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import TypeVar

import sympy

from exact_mssp.components.component import Component
from exact_mssp.components.per_group import PerGroup
from exact_mssp.components.priors import PointMass, Prior
from exact_mssp.components.substitution import Substitution, group_number, with_subscript
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.syntax.values import read_value

Same = TypeVar("Same", bound=Component)

_MOST_NAMED_GROUPS = 1000


def groups_named(model: Component, names: Iterable[str]) -> int:
    """Return how many groups to look at, for these names to be among the model's symbols."""
    numbers = [number for name in names if (number := group_number(name))]
    return model.group_count or min(max([2, *numbers]), _MOST_NAMED_GROUPS)


def settable_names(model: Component, mentioned: Iterable[str] = ()) -> dict[str, str]:
    """Return each name that can be given a value, with its meaning: `alpha` may be `alpha_j`."""
    names = {s.name: s.name for s in model.symbols(groups_named(model, mentioned))}
    for name in [name for name in names if group_number(name)]:
        for spelling in (with_subscript(name, "j"), name.rpartition("_")[0]):
            names.setdefault(spelling, with_subscript(name, "j"))
    return names


def with_own_parameters(model: Same, wanted: Iterable[str]) -> Same:
    """Return the model with a parameter of their own for the groups that the names single out.

    Where all groups have `alpha`, the name `alpha_j` or `alpha_2` gives them their own.
    """
    wanted = list(wanted)
    unknown = set(wanted) - set(settable_names(model, wanted))
    for name in sorted(unknown, key=lambda name: not name.endswith("_j")):
        number = group_number(name)
        if not number and not name.endswith("_j"):
            continue
        rename = Substitution({name.rpartition("_")[0]: sympy.Symbol(name)})
        for key, entries in model.arguments().items():
            if isinstance(entries, PerGroup):
                changed = entries.changed(rename, only=number)
                model = dataclasses.replace(model, **{key: changed})
    return model


def read_assignment(
    model: Component, given: Mapping[str, object]
) -> tuple[dict[str, sympy.Expr], dict[str, Prior]]:
    """Return the values and the priors, by name. A prior that has one point is that value."""
    names = settable_names(model, given)
    values: dict[str, sympy.Expr] = {}
    priors: dict[str, Prior] = {}
    for spelling, value in given.items():
        if spelling not in names:
            raise unknown_name("parameter", spelling, names)
        if (name := names[spelling]) in values or name in priors:
            raise InputError(f"{name} is given twice, once without its subscript")
        if not isinstance(value, Prior):
            values[name] = read_value(value, spelling)
        elif len(pieces := value.pieces()) == 1 and isinstance(point := pieces[0][1], PointMass):
            values[name] = point.value
        else:
            priors[name] = value
    return _with_given_numbers(values, {spelling: names[spelling] for spelling in given}), priors


def _with_given_numbers(
    values: dict[str, sympy.Expr], names: Mapping[str, str]
) -> dict[str, sympy.Expr]:
    """Return the values with the given numbers put in: beside sigma=1/2, alpha=2*sigma is 1.

    `names` maps each spelling given to its parameter.
    """
    numbers = {
        spelling: values[name]
        for spelling, name in names.items()
        if name in values and not values[name].free_symbols
    }
    for name, value in values.items():
        if value.is_Symbol and value.name in numbers:
            number = numbers[value.name]
            raise InputError(
                f"{name} is given as {value}, and {value} as {number}, which can be read two ways. "
                f"Write {name}={number} if they are equal, or a letter other than {value} if it "
                f"is a new name for {name}"
            )
    substituted = {
        name: value.xreplace({s: numbers[s.name] for s in value.free_symbols if s.name in numbers})
        for name, value in values.items()
    }
    if substituted == values:
        return values
    return _with_given_numbers({n: read_value(x, n) for n, x in substituted.items()}, names)
