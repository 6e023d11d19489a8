"""A question whose sizes may be names, and whose counts may be left open: one about all n."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.components.parameters import Parameter
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import as_rows, is_list, read_count, read_matrix, seen_columns
from exact_mssp.quantities.named import QUANTITIES, Question, ask, quantity_name
from exact_mssp.solving.loading import load_folder
from exact_mssp.solving.solver import Model
from exact_mssp.syntax.formula import read_name
from exact_mssp.terms.random import BLOCK, FREQUENCY, GROUPS, MORE, SIZE, SPECIES, Count, Moment

Rows = tuple[tuple[int, ...], ...]

_LISTS, _SINGLES = ("sizes", "more"), ("count", "frequency", "species")


@dataclass(frozen=True)
class OpenQuestion:
    """An `OpenQuestion` is a quantity with arguments whose sizes may be symbols.

    In `arguments`, each size is a SymPy integer or a symbol; `sizes` and `more` are tuples. A
    quantity of the counts may have `sizes` in their place, or neither.
    """

    name: str
    arguments: Mapping[str, Any]
    has_given_sizes: bool = False

    @classmethod
    def read(cls, model: Model, name: str, given: Mapping[str, Any]) -> OpenQuestion:
        name = quantity_name(name)
        takes, own = QUANTITIES[name].arguments, dict(QUANTITIES[name].usual)
        groups = model.group_count or own.pop("groups", 1)
        usual = {
            "sizes": [f"n_{j}" for j in range(1, groups + 1)] if groups > 1 else "n",
            "count": "k",
            "more": "m",
            "frequency": own.get("frequency", 0),
        }
        arguments = {key: value for key, value in usual.items() if key in takes} | dict(given)
        checked = dict(arguments)
        if "counts" in takes and "counts" not in given:
            checked["counts"] = checked.pop("sizes", None)
        arguments = {**ask(name, **checked).arguments, **arguments}
        if "counts" in given:
            columns, sizes = read_matrix(given["counts"])
            arguments["counts"] = as_rows(columns, len(sizes))
        else:
            arguments.pop("counts", None)
        for key in set(arguments) & {*_LISTS, *_SINGLES}:
            if key in _LISTS:
                arguments[key] = tuple(_read_size(each, key) for each in _listed(arguments[key]))
            elif arguments[key] != "new":
                arguments[key] = _read_size(arguments[key], key)
        question = cls(name, arguments, "sizes" in given or "counts" in given)
        question._check_names(model)
        return question

    def _check_names(self, model: Model) -> None:
        parameters = {*model.symbols(self.group_count(model))}
        if clashes := sorted(map(str, parameters & {*self.variables})):
            raise InputError(
                f"{clashes[0]} is a parameter of the model, so it cannot also be a size; "
                "give one of them another name"
            )
        count, *others = (self.arguments.get(key) for key in _SINGLES)
        roles = [{*self.sizes, count}, {*self.more}, *({each} for each in others)]
        if self.is_about_all_counts:
            roles[0] |= {SIZE, SPECIES, GROUPS}
        for symbol in self.variables:
            if sum(symbol in role for role in roles) > 1:
                raise InputError(f"{symbol} stands for two things; give one of them another name")

    @property
    def sizes(self) -> tuple[sympy.Expr, ...]:
        """Return each group's size, or () if even the number of groups is left open."""
        if self.counts is not None:
            return tuple(sympy.Integer(sum(row)) for row in self.counts)
        return self.arguments.get("sizes", ())

    @property
    def more(self) -> tuple[sympy.Expr, ...]:
        return self.arguments.get("more", ())

    @property
    def counts(self) -> Rows | None:
        return self.arguments.get("counts")

    @property
    def is_about_counts(self) -> bool:
        return "counts" in QUANTITIES[self.name].arguments

    @property
    def is_about_all_counts(self) -> bool:
        return self.is_about_counts and self.counts is None

    @property
    def is_of_one_group(self) -> bool:
        return bool(QUANTITIES[self.name].usual.get("one_group"))

    @functools.cached_property
    def statement(self) -> sympy.Expr:
        """Return the term that the question asks for."""
        arguments = {
            k: v for k, v in self.arguments.items() if k in QUANTITIES[self.name].arguments
        }
        if self.is_about_counts:
            groups = max(len(self.more), 1 if self.is_of_one_group else arguments.get("group", 1))
            unstated = sympy.symbols(f"n_1:{groups + 1}") if groups > 1 else (SIZE,)
            arguments.pop("counts", None)
            arguments["seen"] = (
                (*self.sizes, *[0] * (groups - len(self.sizes))) if self.sizes else unstated
            )
        return QUANTITIES[self.name].statement(**arguments)

    @property
    def is_a_prediction(self) -> bool:
        return self.is_about_counts and isinstance(self.statement, Moment)

    def count_range(self, sizes: tuple[sympy.Expr, ...]) -> tuple[sympy.Expr, sympy.Expr]:
        """Return the least and greatest values of the argument `count`."""
        counted = next(iter(self.statement.atoms(Count)), None)
        return (sympy.S.One, sympy.Add(*sizes)) if counted is None else counted.support

    @property
    def variables(self) -> list[sympy.Symbol]:
        """Return the symbols for the sizes that the question ranges over."""
        given = [*self.sizes, *self.more, *(self.arguments.get(key) for key in _SINGLES)]
        own = [SIZE, SPECIES] if self.is_about_all_counts else []
        return [*dict.fromkeys([*own, *(x for x in given if isinstance(x, sympy.Symbol))])]

    @property
    def is_finite(self) -> bool:
        """Return whether the question has finitely many cases."""
        is_open = self.is_about_all_counts and not self.sizes
        return not is_open and all(size.is_Integer for size in (*self.sizes, *self.more))

    @functools.cached_property
    def meanings(self) -> dict[sympy.Symbol, sympy.Expr]:
        """Return what the usual names stand for, if a number or a formula in the variables."""
        found: dict[sympy.Symbol, sympy.Expr] = {}
        if self.sizes:
            found[SIZE] = sympy.Add(*self.sizes)
        if self.has_given_sizes and len(self.sizes) > 1:
            found[GROUPS] = sympy.Integer(len(self.sizes))
        if self.counts is not None:
            found[SPECIES] = sympy.Integer(len(seen_columns(zip(*self.counts))))
        if self.more:
            found[MORE] = sympy.Add(*self.more)
        for symbol, key in zip((SPECIES, FREQUENCY, BLOCK), _SINGLES):
            if isinstance(self.arguments.get(key), sympy.Expr):
                found[symbol] = self.arguments[key]
        named = {*self.sizes, *self.more, *(self.arguments.get(key) for key in _SINGLES)}
        return {symbol: value for symbol, value in found.items() if symbol not in named}

    def group_count(self, model: Model) -> int:
        return model.group_count or max(len(self.sizes), self.at_least().group_count)

    def at_least(self) -> Question:
        """Return the question without its sizes, for what does not depend on them."""
        sized = {"counts", *_LISTS, *_SINGLES}
        return Question(self.name, {k: v for k, v in self.arguments.items() if k not in sized})

    @property
    def parameters(self) -> list[Parameter]:
        return self.at_least().parameters

    def at(self, values: Mapping[sympy.Symbol, int], counts: Rows | None = None) -> Question:
        """Return the case of the question that has these values and these counts."""

        def number(size: Any) -> Any:
            if isinstance(size, sympy.Expr):
                return int(values.get(size, size))
            return [*map(number, size)] if isinstance(size, tuple) else size

        sized = {k: number(v) for k, v in self.arguments.items() if k in (*_LISTS, *_SINGLES)}
        arguments = {**self.arguments, **sized}
        if self.is_about_all_counts:
            arguments.pop("sizes", None)
            arguments["counts"] = counts
        return Question(self.name, arguments)


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str):
        return re.split(r"\s*,\s*|\s+", given.strip().strip("[]").strip())
    if not (listed := list(given) if is_list(given) else [given]):
        raise InputError("sizes is empty, but must have one entry for each group")
    return listed


def _read_size(given: object, name: str) -> sympy.Expr:
    if isinstance(given, str) and given.strip().isdecimal():
        given = int(given)
    if not isinstance(given, (str, sympy.Symbol)):
        return sympy.Integer(read_count(given, name))
    try:
        return sympy.Symbol(read_name(str(given)))
    except InputError:
        raise InputError(f"{name} has {given!r}, but takes whole numbers or names") from None


@functools.singledispatch
def formulas_of(model: Model) -> Any:
    """Return the formulas in n of this kind of model. Each kind registers its own in `formulas`."""
    raise InputError(
        f"there is no formula in n for {model!r}; there are for Gibbs-type measures, for Dirichlet "
        "weights on shared atoms, and for independent, hierarchical, nested and additive "
        "compositions of them"
    )


def derived_formula(model: Model, question: OpenQuestion) -> sympy.Expr:
    load_folder("formulas")
    if not question.variables:
        return question.at({}).of(model)
    for part in model.all_parts():
        if isinstance(part, Model) and part.is_users_own:  # A formula asks no solver.
            part.checked(None, question.sizes, lambda: None)
    return formulas_of(model).answer(question)
