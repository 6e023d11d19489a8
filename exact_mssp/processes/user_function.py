"""A Python function that a user gives in place of a formula."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.notation.values import read_value
from exact_mssp.processes.component import Component
from exact_mssp.quantities.parameters import Domain, Parameter, Substitution


class UserFunction(Component):
    """Its values at the `probes` reveal its symbols, and must lie in `domain`."""

    def __init__(
        self, function: Any, name: str, domain: Domain, probes: Callable[[int], Sequence[Any]]
    ) -> None:
        if not callable(function) and not isinstance(function, UserFunction):
            raise InputError(f"{name} is {function!r}, but must be a Python function")
        self._function = function.value if isinstance(function, UserFunction) else function
        self._name, self._domain, self._probes = name, domain, probes
        self.arguments = {}

    def value(self, *arguments: Any) -> sympy.Expr:
        return self._parameter(arguments).value

    def _parameter(self, arguments: Sequence[Any]) -> Parameter:
        name = f"{self._name}({', '.join(map(str, arguments))})"
        return Parameter(name, read_value(self._function(*arguments), name), self._domain)

    def parameters(self, groups: int) -> list[Parameter]:
        return [self._parameter(arguments) for arguments in self._probes(groups)]

    def substituted(self, substitute: Substitution) -> UserFunction:
        def function(*arguments: Any) -> sympy.Expr:
            return substitute(self.value(*arguments))

        return UserFunction(function, self._name, self._domain, self._probes)

    def __repr__(self) -> str:
        return f"<{self._name}>"

    def latex(self) -> str:
        return rf"\mathrm{{{self._name}}}"
