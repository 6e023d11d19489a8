"""The immutable values that a model is written from: a name and its arguments, and no more."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import sympy

from exact_mssp.components.parameters import Domain, Parameter, free_symbols, read_number
from exact_mssp.components.per_group import ArgumentReader, GroupFunction, PerGroup
from exact_mssp.components.substitution import Substitution
from exact_mssp.errors import InputError
from exact_mssp.printing.expressions import escape_latex, to_latex, to_text
from exact_mssp.stored.frozen import frozen
from exact_mssp.syntax.values import read_value

Same = TypeVar("Same", bound="Component")

_DEFINED: dict[str, type[Component]] = {}


def argument(read: ArgumentReader, default: Any = dataclasses.MISSING, **facts: Any) -> Any:
    """Return a dataclass field whose value is `read(given, name)`."""
    return dataclasses.field(default=default, metadata={"read": read, **facts})


def parameter(domain: Domain | Callable[[Any], Domain], default: Any = dataclasses.MISSING) -> Any:
    """Declare a field for a number or a formula. Its domain may be a function of the component."""
    return argument(read_value, default, domain=domain)


def parameter_per_group(domain: Domain) -> Any:
    return argument(functools.partial(PerGroup.read, read=read_value), domain=domain)


def constant(domain: Domain, default: Any = dataclasses.MISSING) -> Any:
    """Declare a field for a number, with no symbols."""
    return argument(lambda value, name: read_number(name, value, domain), default)


def constructions() -> dict[str, type[Component]]:
    """Return every class that has been defined and can be built, by name."""
    public = {name: kind for name, kind in _DEFINED.items() if name[0] != "_" and kind.is_built}
    return {name: kind for name, kind in public.items() if not inspect.isabstract(kind)}


@dataclass(frozen=True)
class Component:
    """A `Component` is an immutable value that a model is written from, or a model itself.

    A subclass is a frozen dataclass, whose fields are the arguments of its constructor.
    """

    # Whether users build it by its name.
    is_built: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        _DEFINED[cls.__name__] = cls
        # @dataclass replaces an inherited method, but leaves one that the class itself has.
        for method in ("__repr__", "__hash__"):
            setattr(cls, method, getattr(cls, method))

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if read := field.metadata.get("read"):
                value = read(getattr(self, field.name), field.name)
                object.__setattr__(self, field.name, frozen(value))
        # Both raise if the arguments do not fit together.
        self._own_parameters(self.group_count or 1)

    def arguments(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @functools.cached_property
    def _hash(self) -> int:
        return hash((type(self), *self.arguments().values()))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        """Return the arguments without what is cached, as a hash differs from run to run."""
        return self.arguments()

    def conditions(self) -> list[Parameter]:
        """Return what must lie in a domain besides the parameters, such as their total."""
        return []

    def _own_parameters(self, groups: int) -> list[Parameter]:
        return [
            Parameter(field.name, value, domain(self) if callable(domain) else domain)
            for field in dataclasses.fields(self)
            if (domain := field.metadata.get("domain"))
            for value in _leaves(getattr(self, field.name), groups)
        ] + self.conditions()

    def parameters(self, groups: int) -> list[Parameter]:
        """Return every parameter of this many groups, with its domain; the parts' come first."""
        known = vars(self).setdefault("_parameters", {})
        if groups not in known:
            in_parts = [p for part in self.parts(groups) for p in part.parameters(groups)]
            known[groups] = in_parts + self._own_parameters(groups)
        return list(known[groups])

    def symbols(self, groups: int | None = None) -> list[sympy.Symbol]:
        """Return the symbols left in the parameters; by default, of the first two groups.

        >>> em.process("+DP", epsilon="1/2").symbols()
        [alpha_1, alpha_2, alpha_0]
        """
        return free_symbols(self.parameters(groups or self.group_count or 2))

    def parts(self, groups: int = 2) -> list[Component]:
        """Return the components among the arguments."""
        leaves = _leaves(tuple(self.arguments().values()), groups)
        return [leaf for leaf in leaves if isinstance(leaf, Component)]

    def all_parts(self, groups: int = 2) -> Iterator[Component]:
        """Yield this component, its parts, their parts, and so on."""
        yield self
        for part in self.parts(groups):
            yield from part.all_parts(groups)

    @property
    def calls_user_code(self) -> bool:
        """Return whether the component holds a Python function, whose values may change."""
        per_group = [x for x in self.arguments().values() if isinstance(x, PerGroup)]
        if any(isinstance(entries.usual, GroupFunction) for entries in per_group):
            return True
        listed = [x for entries in per_group for x in entries.listed.values()]
        return any(x.calls_user_code for x in (*self.parts(), *listed) if isinstance(x, Component))

    def _arguments_about_groups(self) -> list[Any]:
        return [
            value
            for field in dataclasses.fields(self)
            if isinstance(value := getattr(self, field.name), (Component, PerGroup))
            and not field.metadata.get("is_one_measure")
        ]

    @property
    def group_count(self) -> int | None:
        """Return the number of groups if a list among the arguments fixes it, or else None."""
        counts = sorted({value.group_count for value in self._arguments_about_groups()} - {None})
        if len(counts) > 1:
            raise InputError(f"one list is for {counts[0]} groups, and another for {counts[1]}")
        return counts[0] if counts else None

    @property
    def treats_groups_alike(self) -> bool:
        return all(value.treats_groups_alike for value in self._arguments_about_groups())

    @property
    def lists_unlike_groups(self) -> bool:
        """Return whether the arguments show that some groups' measures differ in law."""
        for value in self._arguments_about_groups():
            entries = value.some_entries() if isinstance(value, PerGroup) else [value]
            inner = (x.lists_unlike_groups for x in entries if isinstance(x, Component))
            if len(set(entries)) > 1 or any(inner):
                return True
        return False

    def substituted(self: Same, substitution: Substitution) -> Same:
        return self.rebuilt(substitution)

    def rebuilt(self: Same, change: Callable[[Any], Any]) -> Same:
        """Return the same construction, with each formula and component argument changed."""
        positional, named = self._call()
        return type(self)(
            *_changed(positional, change), **{n: _changed(x, change) for n, x in named.items()}
        )

    def _call(self) -> tuple[list[Any], dict[str, Any]]:
        given = [(field, getattr(self, field.name)) for field in dataclasses.fields(self)]
        named = {f.name: value for f, value in given if f.kw_only and value is not None}
        return [value for field, value in given if not field.kw_only], named

    def __repr__(self) -> str:
        positional, named = self._call()
        pieces = [_shown(value, to_text, repr) for value in positional]
        pieces += [f"{name}={_shown(value, to_text, repr)}" for name, value in named.items()]
        return f"{type(self).__name__}({', '.join(pieces)})"

    def latex(self) -> str:
        """Return the construction as LaTeX mathematics."""
        given = [value for value in self.arguments().values() if value is not None]
        pieces = [_shown(value, to_latex, _latex_part) for value in given]
        return rf"\mathrm{{{type(self).__name__}}}\left({', '.join(pieces)}\right)"


def _leaves(value: Any, groups: int) -> list[Any]:
    if isinstance(value, PerGroup):
        return value.distinct(groups)
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in _leaves(item, groups)]
    return [value]


def _changed(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, (sympy.Expr, Component)):
        return change(value)
    if isinstance(value, PerGroup):
        return value.changed(change)
    if isinstance(value, dict):
        return {key: _changed(item, change) for key, item in value.items()}
    return [_changed(item, change) for item in value] if isinstance(value, (list, tuple)) else value


def _shown(value: object, formula: Callable[[sympy.Expr], str], other: Callable[[Any], str]) -> str:
    if isinstance(value, PerGroup):
        value = value.as_given()
    if isinstance(value, sympy.Expr):
        return formula(value)
    if isinstance(value, dict):
        entries = (f"{key}: {_shown(item, formula, other)}" for key, item in value.items())
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, (list, tuple)):
        items = ", ".join(_shown(item, formula, other) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return "..." if value is ... else other(value)


def _latex_part(value: object) -> str:
    if isinstance(value, Component):
        return value.latex()
    return rf"\text{{{escape_latex(str(value))}}}"
