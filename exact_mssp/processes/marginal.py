"""A process whose parameters have priors, with those parameters integrated out."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

import sympy

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.errors import InputError
from exact_mssp.notation.printing import escape_latex, to_latex
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.processes.process import Process
from exact_mssp.quantities.expectation import Expectation
from exact_mssp.quantities.parameters import Parameter, Substitution
from exact_mssp.quantities.priors import Prior
from exact_mssp.quantities.rule import Rule, memoized

Value = TypeVar("Value")
Quantity = Callable[[Process], sympy.Expr]


def value_for(
    symbol: sympy.Symbol, values: Mapping[str, Value], families: set[str]
) -> Value | None:
    """The value given for a symbol, or else for its family: `epsilon` for epsilon_1 and so on."""
    base, _, number = symbol.name.rpartition("_")
    in_family = base in families and number.isdecimal() and int(number) > 0
    return values.get(symbol.name, values.get(base) if in_family else None)


class Marginal(Process):
    """pEPPF = E[pEPPF given the parameters], over independent priors (Section S.3).

    It is made by giving a prior as the value of a parameter.

    >>> model = em.process("DP", alpha=em.Gamma("3/4", 1))
    >>> model.prior_variance(lambda process: process.tie_within(), digits=5)
    0.049870
    """

    def __init__(self, process: Process, priors: Mapping[str, Prior], families: set[str]) -> None:
        self.process, self._priors, self._families = process, priors, families
        self.arguments = {"process": process}

    def prior_of(self, symbol: sympy.Symbol) -> Prior | None:
        return value_for(symbol, self._priors, self._families)

    def parameters(self, groups: int) -> list[Parameter]:
        """Those of the process, with each prior at an extreme; all its extremes must be valid."""
        found = []
        for parameter in self.process.parameters(groups):
            symbols = sympy.Tuple(parameter.value, parameter.domain.lower).free_symbols
            priors = {s: prior for s in symbols if (prior := self.prior_of(s))}
            corners = itertools.product(*(prior.extremes() for prior in priors.values()))
            try:
                checked = [parameter.at(dict(zip(priors, corner))) for corner in corners]
            except InputError:
                given = " and ".join(sorted(f"{s} ~ {prior}" for s, prior in priors.items()))
                condition = parameter.domain.condition(str(parameter.value))
                raise InputError(f"{given} can break the condition {condition}") from None
            found.append(checked[0])
        return found

    def substituted(self, substitute: Substitution) -> Marginal:
        def keeping_priors(value: sympy.Expr) -> sympy.Expr:
            return value.xreplace(
                {s: substitute(s) for s in value.free_symbols if not self.prior_of(s)}
            )

        return super().substituted(keeping_priors)

    def rebuilt(self, change: Callable[[Any], Any]) -> Marginal:
        return Marginal(change(self.process), self._priors, self._families)

    @property
    def is_one_measure(self) -> bool:
        return self.process.is_one_measure

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self, arithmetic)

    def expectation(self) -> Expectation:
        return Expectation(self.prior_of, len(self.process.symbols()))

    def prior_mean(self, quantity: Quantity, *, digits: int | None = None) -> sympy.Expr:
        """E[quantity(process)] over the priors.

        >>> em.process("GN", gamma=em.Uniform()).prior_mean(em.Process.tie_within, digits=5)
        0.61371
        """
        return in_digits(self._mean(quantity(self.process)), digits)

    def prior_variance(self, quantity: Quantity, *, digits: int | None = None) -> sympy.Expr:
        """E[quantity(process)^2] - E[quantity(process)]^2 over the priors.

        >>> em.process("PY", sigma=em.Uniform(), alpha=0).prior_variance(em.Process.tie_within)
        1/12
        """
        value = quantity(self.process)
        return in_digits(self._mean(value**2) - self._mean(value) ** 2, digits)

    def _mean(self, value: Any) -> sympy.Expr:
        if not isinstance(value, sympy.Expr):
            raise InputError(f"the quantity must be one value, not a {type(value).__name__}")
        expectation = self.expectation()
        return expectation(expectation.arithmetic.number(value))

    def __repr__(self) -> str:
        priors = ", ".join(f"{name}={prior}" for name, prior in self._priors.items())
        return f"{self.process!r}.with_parameters({priors})"

    def latex(self) -> str:
        priors = [
            rf"{to_latex(sympy.Symbol(name))} \sim \text{{{escape_latex(repr(prior))}}}"
            for name, prior in self._priors.items()
        ]
        return r",\quad ".join([self.process.latex(), *priors])


class _Rule(Rule):
    """Works in symbols inside, whatever the arithmetic outside."""

    def __init__(self, marginal: Marginal, arithmetic: Arithmetic) -> None:
        super().__init__(arithmetic)
        self._marginal, self._expectation = marginal, marginal.expectation()
        self._given = marginal.process.rule(self._expectation.arithmetic)

    def _mean(self, number: Number) -> Number:
        return self.arithmetic.number(self._expectation(number))

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        return self._mean(self._given.probability(columns, sizes))

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        inside = self._given.cost(columns, sizes) + 1000 * sum(sizes)
        return inside * self._given.arithmetic.step_cost(sum(sizes))

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        self._given.require(100 * sum(sizes) ** 2, sizes, "the law of the number of species")
        given = self._given.species_polynomial(sizes).coeffs()
        return self.arithmetic.polynomial([*map(self._mean, given)])

    @memoized
    def _priors(self, groups: int) -> dict[sympy.Symbol, Prior]:
        symbols = self._marginal.process.symbols(self._marginal.group_count or groups)
        return {symbol: prior for symbol in symbols if (prior := self._marginal.prior_of(symbol))}

    def _given_a_draw(self, groups: int, chance: Chance) -> Rule:
        values = {symbol: prior.draw(chance) for symbol, prior in self._priors(groups).items()}
        return self._marginal.process.rule(Balls(1, values))

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        return self._given_a_draw(len(sizes), chance).draw(sizes, chance)

    def draw_cost(self, sizes: Sizes) -> float:
        return 300 + 3 * self._given_a_draw(len(sizes), Chance(0)).draw_cost(sizes)
