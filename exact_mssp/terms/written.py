"""The parts of a statement as they are written, before a model says what their letters mean."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy
from sympy import Expr, Tuple
from sympy.core.symbol import Str
from sympy.printing.printer import Printer

from exact_mssp.stored.naming import stored


class Term(Expr):
    """A `Term` is an expression that SymPy leaves alone.

    Text among its arguments is kept as `Str`, and a list as a `Tuple`.
    """

    is_commutative = True
    is_number = False

    def __new__(cls, *parts: Any) -> Any:
        return super().__new__(cls, *map(_as_basic, parts))

    def _eval_evalf(self, prec: int) -> Term:
        return self

    def _eval_is_polynomial(self, symbols: Iterable[sympy.Symbol]) -> bool:
        return not self.free_symbols & set(symbols)

    _eval_is_rational_function = _eval_is_polynomial


def _as_basic(part: object) -> sympy.Basic:
    if isinstance(part, str):
        return Str(part)
    if isinstance(part, (list, tuple)):
        return Tuple(*map(_as_basic, part))
    return sympy.sympify(part, strict=True)


def part(position: int) -> Any:
    """Return a property that reads the argument of a term at this position."""

    def read(term: Term) -> Any:
        found = term.args[position]
        return found.name if isinstance(found, Str) else found

    return property(read)


@stored
class Letter(Term):
    """Stands for a name with indices below it, or in brackets above it: X_{j,i}, K_m^{(n)}."""

    base, spelling, lower, upper = part(0), part(1), part(2), part(3)


@stored
class Call(Term):
    """Stands for a letter before a bracket that is no known function: G(A), p_n(k), δ(· | x)."""

    head, arguments, given = part(0), part(1), part(2)


class Operator(Term):
    """Stands for P, E, Var, Cov, Cor or SD of its `subjects`."""

    name, subjects, given = part(0), part(1), part(2)


class Words(Term):
    """Stands for a phrase, as "new", "old", "otherwise" or "one"; or for "·", which is any set."""

    meaning, letters = part(0), part(1)


@stored
class Relation(Term):
    """Stands for two sides with the `sign` of a relation between them."""

    sign, left, right = part(0), part(1), part(2)


@stored
class Run(Term):
    """Stands for a list with dots: `item` for `index` from `first` to `last`."""

    item, index, first, last = part(0), part(1), part(2), part(3)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return (self.item.free_symbols - {self.index}) | Tuple(self.first, self.last).free_symbols


class Stretch(Term):
    """Stands for the index a:b of K_{a:b}^{(j)}."""

    first, last = part(0), part(1)


class Distinct(Term):
    """Says, as a factor of a sum, that its `indices` all differ, as h ≠ l below the sign does."""

    indices = part(0)


@stored
class Listed(Term):
    """Stands for a list in brackets, such as (a, b, c), or for a set."""

    bracket, items = part(0), part(1)


class SetOperation(Term):
    """Stands for two sets with an `operation` between them, such as a union."""

    operation, left, right = part(0), part(1), part(2)


@stored
class Given(Term):
    """Stands for a whole side such as X_{n+1} | X_1, ..., X_n."""

    subject, given = part(0), part(1)


class CaseLine(Term):
    """Stands for one line of cases. If it has `outcomes`, its value is their chance."""

    value, conditions, outcomes = part(0), part(1), part(2)


class Cases(Term):
    """Stands for a definition by cases, whose `rows` are `CaseLine`s."""

    rows = part(0)


@stored
class NamedLaw(Term):
    """Stands for a law that is written by its name, with its arguments."""

    name, arguments = part(0), part(1)


class Limit(Term):
    """Stands for the limit of `body`, as each variable among `approaches` tends to its value."""

    body, approaches = part(0), part(1)


class Order(Term):
    """Stands for an order of growth: O(x), o(x) or Θ(x)."""

    letter, size = part(0), part(1)

    def _sympystr(self, printer: Printer) -> str:
        """Return the term as text, since SymPy would print it as its own class of this name."""
        return f"{self.letter}({printer._print(self.size)})"


# The last value of a sum or product that is written with no range, as in ∏_k.
EVERY = sympy.Symbol("every one", integer=True)
