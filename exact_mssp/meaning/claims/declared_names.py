"""Refuses a statement in which a declared name would be taken for what it is spelt like."""

from __future__ import annotations

from typing import Any

import sympy

from exact_mssp.meaning.claims.roles import Roles, is_of_a_set, measure_name
from exact_mssp.meaning.declared.names import Name, names_in
from exact_mssp.models.process import DeclaredNames
from exact_mssp.syntax.statement import Statement
from exact_mssp.terms.written import Call, Comparison


def check_keeps_declared_names(declared: DeclaredNames, statement: Statement) -> None:
    values = [side.value or sympy.S.One for side in statement.sides]
    sides, random_measures = sympy.Tuple(*values), Roles.of(values).measures

    def refuse(name: Any, reason: str) -> None:
        raise statement.span.error(f"the model declares {name}, {reason}")

    for name in names_in(sides):
        if _is_among(name, declared.out_of_reach):
            refuse(
                name,
                "but a statement can be only about its parameters, the groups' measures, and "
                "their draws, with the group as the first index",
            )
    for call in filter(is_of_a_set, sides.atoms(Call)):
        head = Name.of(call.head)
        if _is_among(head, declared.parameters):
            refuse(head, "which is taken as a total mass, and has no value on a set")
        if _is_among(head, declared.fixed_bases) and measure_name(call) in random_measures:
            refuse(head, "which is a fixed base, and not random")
    ties = [
        x
        for x in sides.atoms(Comparison)
        if x.sign in ("==", "!=")
        and all(_is_among(Name.of(side), declared.labels) for side in (x.left, x.right))
    ]
    for name in names_in(sides.xreplace(dict.fromkeys(ties, sympy.S.One))):
        if _is_among(name, declared.labels):
            refuse(
                name, "whose value is a weight's number; a statement can say only which are equal"
            )


def _is_among(name: Name | None, patterns: frozenset[str]) -> bool:
    return name is not None and bool({name.base, str(name)} & patterns)
