"""A Python function that a user gives in place of a formula."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exact_mssp.components.component import Component
from exact_mssp.components.parameters import Domain, Parameter
from exact_mssp.components.substitution import Substitution
from exact_mssp.errors import InputError
from exact_mssp.stored.naming import stored
from exact_mssp.syntax.values import read_computed

# For a number of groups, the arguments of a few calls.
Probes = Callable[[int], Sequence[tuple[Any, ...]]]


@stored
@dataclass(frozen=True)
class _UserFunction(Component):
    """Holds a user's function, whose values must lie in `domain`.

    Its values at the `probes` reveal its symbols.
    """

    function: Callable[..., Any]
    name: str
    domain: Domain
    probes: Probes
    substitutions: tuple[Substitution, ...] = ()

    calls_user_code = True

    def value(self, *arguments: Any) -> sympy.Expr:
        return self._parameter(arguments).value

    def _parameter(self, arguments: Sequence[Any]) -> Parameter:
        name = f"{self.name}({', '.join(map(str, arguments))})"
        value = read_computed(self.function(*arguments), name)
        for substitution in self.substitutions:
            value = substitution(value)
        return Parameter(name, value, self.domain)

    def parameters(self, groups: int) -> list[Parameter]:
        return [self._parameter(arguments) for arguments in self.probes(groups)]

    def substituted(self, substitution: Substitution) -> _UserFunction:
        if substitution.group and all(substitution(s) == s for s in self.symbols()):
            return self
        return replace(self, substitutions=(*self.substitutions, substitution))

    def rebuilt(self, change: Callable[[Any], Any]) -> _UserFunction:
        """Return the function unchanged, as no formula or component is among its arguments."""
        return self

    def __repr__(self) -> str:
        return f"<{self.name}>"

    def latex(self) -> str:
        return rf"\mathrm{{{self.name}}}"


def read_function(given: object, name: str, domain: Domain, probes: Probes) -> _UserFunction:
    if isinstance(given, _UserFunction):
        return given
    if not callable(given):
        raise InputError(f"{name} is {given!r}, but must be a Python function")
    return _UserFunction(given, name, domain, probes)
