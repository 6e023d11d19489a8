"""The parts of a statement as they are written, before a model says what their letters mean."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Expr, Tuple
from sympy.core.symbol import Str

from exact_mssp.stored.naming import stored


class Term(Expr):
    """An expression that SymPy leaves alone. Text is kept as `Str`, and a list as a `Tuple`."""

    is_commutative = True
    is_number = False

    def __new__(cls, *parts: Any) -> Any:
        return super().__new__(cls, *map(_as_basic, parts))

    def _eval_evalf(self, prec: int) -> Term:
        return self

    def _eval_is_polynomial(self, symbols: Any) -> bool:
        return not self.free_symbols & set(symbols)

    _eval_is_rational_function = _eval_is_polynomial


def _as_basic(part: Any) -> sympy.Basic:
    if isinstance(part, str):
        return Str(part)
    if isinstance(part, (list, tuple)):
        return Tuple(*map(_as_basic, part))
    return sympy.sympify(part, strict=True)


def part(position: int) -> Any:
    """A property for one of a term's arguments."""

    def read(term: Term) -> Any:
        found = term.args[position]
        return found.name if isinstance(found, Str) else found

    return property(read)


@stored
class Letter(Term):
    """A name with indices below it, or in brackets above it: X_{j,i}, K_m^{(n)}."""

    base, spelling, lower, upper = part(0), part(1), part(2), part(3)


@stored
class Call(Term):
    """A letter before a bracket that is no known function: G(A), p_n(k), δ(· | x)."""

    head, arguments, given = part(0), part(1), part(2)


class Operator(Term):
    """P, E, Var, Cov, Cor or SD of its `subjects`."""

    name, subjects, given = part(0), part(1), part(2)


class Words(Term):
    """A phrase, as "new", "old", "otherwise" or "one"; or "·", for any set."""

    meaning, letters = part(0), part(1)


@stored
class Relation(Term):
    sign, left, right = part(0), part(1), part(2)


@stored
class Run(Term):
    """A list with dots: `item` for `index` from `first` to `last`."""

    item, index, first, last = part(0), part(1), part(2), part(3)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return (self.item.free_symbols - {self.index}) | Tuple(self.first, self.last).free_symbols


class Stretch(Term):
    """The index a:b of K_{a:b}^{(j)}."""

    first, last = part(0), part(1)


class Distinct(Term):
    """A factor of a sum that says that its `indices` all differ, as h ≠ l below the sign does."""

    indices = part(0)


@stored
class Listed(Term):
    """(a, b, c), or a set."""

    bracket, items = part(0), part(1)


class SetOperation(Term):
    operation, left, right = part(0), part(1), part(2)


@stored
class Given(Term):
    """A whole side such as X_{n+1} | X_1, ..., X_n."""

    subject, given = part(0), part(1)


class CaseLine(Term):
    """A line of cases. With `outcomes`, the value is their chance."""

    value, conditions, outcomes = part(0), part(1), part(2)


class Cases(Term):
    rows = part(0)


@stored
class NamedLaw(Term):
    name, arguments = part(0), part(1)


class Limit(Term):
    """Of `body`, as each variable among the `approaches` tends to its value."""

    body, approaches = part(0), part(1)


class Order(Term):
    """O(x), o(x) or Θ(x)."""

    letter, size = part(0), part(1)

    def _sympystr(self, printer: Any) -> str:
        """SymPy would print it as its own class of this name."""
        return f"{self.letter}({printer._print(self.size)})"


# The last value of a sum or product that is written with no range, as in ∏_k.
EVERY = sympy.Symbol("every one", integer=True)
