"""The names that a user gives to parts of the formulas in a table."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.printing.tidy import length, tidy
from exact_mssp.syntax.formula import parse_formula, read_name


class OwnNames:
    """Shortens a table's entries with the names that a user gave to parts of formulas.

    A name with the index j also serves with k. `used` has the names that an entry has taken up.
    """

    def __init__(self, names: Mapping[str, str], parameters: Collection[str]) -> None:
        self._parts: dict[sympy.Symbol, Expr] = {}
        self.used: dict[sympy.Symbol, Expr] = {}
        for text, formula in names.items():
            name = read_name(text)
            if "(" in name or name.partition("_")[0] in parameters:
                raise InputError(f"the name {text} must be a letter that has no other meaning here")
            self._parts[sympy.Symbol(name)] = parse_formula(str(formula))
        self.letters = {name.name.partition("_")[0] for name in self._parts}

    def check_all_are_used(self) -> None:
        if unused := [name for name in self._parts if name not in self.used]:
            raise InputError(f"no entry has the part that {unused[0]} names, or is shorter with it")

    def shortened(self, form: Expr, counts: Collection[Expr]) -> Expr:
        for name, part in self._parts.items():
            for own_name, own_part in [(name, part), *_for_group_k(name, part)]:
                ways = (x for x in _with_a_name(form, own_name, own_part, counts) if not x.is_Atom)
                shortest = min((x for x in ways if x.has(own_name)), key=length, default=form)
                if length(shortest) < length(form):
                    form, self.used[name] = shortest, part
        return form


def _for_group_k(name: sympy.Symbol, part: Expr) -> list[tuple[sympy.Symbol, Expr]]:
    letters = (x for x in (name, *part.free_symbols) if x.name.endswith("_j"))
    others = {x: sympy.Symbol(x.name[:-1] + "k") for x in letters}
    return [(others[name], part.xreplace(others))] if name in others else []


def _with_a_name(form: Expr, name: Expr, part: Expr, counts: Collection[Expr]) -> Iterator[Expr]:
    """Yield ways to write the form with the name of a part.

    The name replaces the part where that stands as it is, or else is used to eliminate one of the
    part's letters.
    """
    own = {symbol.name: symbol for symbol in form.free_symbols}
    if not part.free_symbols or not all(x.name in own for x in part.free_symbols):
        return
    part = part.xreplace({x: own[x.name] for x in part.free_symbols})
    yield from (form.subs(each, name) for each in (part, tidy(part, counts)))
    equation = sympy.numer(sympy.together(part - name))
    for letter in sorted(part.free_symbols, key=str):
        if (line := equation.as_poly(letter)) is not None and line.degree() == 1:
            slope, constant = line.all_coeffs()
            yield tidy(form.xreplace({letter: -constant / slope}), counts)
