"""Drops what says nothing from a rule or a law, and refuses one whose reading says too little."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.matrix_letters import name_in
from exact_mssp.meaning.claims.uses import base_of, is_indexed, is_left_out
from exact_mssp.meaning.roles import DRAWS, Role, Shape
from exact_mssp.meaning.scope import Scope
from exact_mssp.syntax.statement import Display, Statement
from exact_mssp.terms.written import Call, Cases, Given, Letter, NamedLaw, Operator, Relation, Run

COUNTS = (Role.BLOCK_SIZE, Role.FREQUENCY, Role.TABLE_COUNT, Role.TABLE_SIZE)


def with_plain_counts(display: Display, scope: Scope) -> Display:
    """Return a display with n_k for n_k(z), and K for K(z): they only count the labels."""

    def is_of_the_labels(part: sympy.Expr) -> bool:
        if not isinstance(part, Call) or len(part.arguments) != 1 or part.given:
            return False
        labels = part.arguments[0]
        is_whole = not is_indexed(labels) or is_left_out(labels)
        name = Shape((base_of(labels) or "").replace("bold", ""), (None,))
        is_a_count = scope.has(part.head, *COUNTS, Role.SPECIES_COUNT)
        return is_whole and is_a_count and scope.has(name.letter, *DRAWS)

    def plain(count: Call) -> sympy.Expr:
        return count.head if count.head.lower else sympy.Symbol(count.head.spelling)

    return display.with_values(lambda value: value.replace(is_of_the_labels, plain))


def without_a_constant(display: Display, scope: Scope) -> Display:
    """Return a display with 1 for a factor of the whole rule that may be its unknown total.

    Such a factor may stand beside the densities of the data.
    """

    def constants_in(value: sympy.Expr) -> set[sympy.Symbol]:
        parts = [row.value for row in value.rows] if isinstance(value, Cases) else value.args
        if isinstance(value, Cases) or value.is_Add:
            return set.intersection(*map(constants_in, parts))
        if value.is_Mul or value.is_Pow:
            return {x for part in parts[: 1 if value.is_Pow else None] for x in constants_in(part)}
        is_a_letter = (
            value.is_Symbol and scope.is_free(value) and value not in scope.process.symbols()
        )
        return (
            {value} if is_a_letter and conventions.may_be_a_constant(Shape(value.name)) else set()
        )

    return display.with_values(lambda x: x.xreplace(dict.fromkeys(constants_in(x), sympy.S.One)))


def check_the_order_of_weights(statement: Statement) -> None:
    """Raise an error if weights and their parameters stand in different orders.

    The weight of the rest may come first or last, but its parameter must stand as it does.
    """
    left, law = (statement.sides[place].value for place in (0, -1))
    items: Sequence[sympy.Expr] = getattr(getattr(left, "subject", left), "items", ())
    if not isinstance(law, NamedLaw) or len(law.arguments) != 2 or not sympy.Tuple(*items).has(Run):
        return
    first, *_ = items
    starts_with_the_rest = not isinstance(first, Run) or first.first == 0
    if law.arguments.has(Run) and isinstance(law.arguments[0], Run) == starts_with_the_rest:
        raise statement.span.error("the weights and their parameters stand in different orders")


def check_is_given_no_data(statement: Statement, scope: Scope) -> None:
    """Raise an error if a label's rule is given data, but has no density of them.

    Such a rule would pass as the label's rule before the data.
    """
    left, *others = (side.value for side in statement.sides)
    if not isinstance(left, (Operator, Given)) or sympy.Tuple(*others).has(NamedLaw):
        return
    subject = left.subject if isinstance(left, Given) else left.subjects[0]
    label = subject.left if isinstance(subject, Relation) else subject
    if not is_indexed(label) or not (
        conventions.may_be_a_label(Shape(label.base)) or scope.is_bound(label, Role.LABEL)
    ):
        return
    used = {_plain(x) for x in sympy.Tuple(label, *others).atoms(Letter, sympy.Symbol)}
    for given in map(name_in, left.given):
        name = Shape(_plain(given), (None,))
        is_drawn_itself = scope.is_bound(name.letter, *DRAWS, Role.WEIGHT)
        if conventions.may_be_data(name) and name.base not in used and not is_drawn_itself:
            raise statement.span.error(
                f"it is given the data {name.base}, but has no density of them"
            )


def _plain(written: sympy.Expr) -> str:
    return (base_of(written) or "").replace("bold", "")
