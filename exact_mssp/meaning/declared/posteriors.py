"""Tells the lines that claim something of a posterior from those that declare the model."""

from __future__ import annotations

import sympy

from exact_mssp.meaning.conventions import LAWS, Family
from exact_mssp.meaning.declared.names import Name
from exact_mssp.meaning.declared.random_names import point_masses
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.syntax import words
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.terms.written import EVERY, Call, Letter, NamedLaw, Run

_OF_THE_DATA = (Role.BLOCK_SIZE, Role.FREQUENCY, Role.TABLE_COUNT)


def is_a_claim(line: Declaration, scope: Scope) -> bool:
    """Return whether a line claims a posterior, which shows by the data in its law.

    A prior has no count of the data as a term. An auxiliary Beta may have one, but not first.
    """
    if not line.is_drawn:
        return False
    if not line.value.has(NamedLaw):
        return _is_a_rule(line)
    is_of_a_sample = isinstance(line.name, Letter) and bool(line.name.lower)
    if is_of_a_sample and scope.is_bound(line.name, Role.NOVELTY, Role.SPECIES_COUNT):
        return True  # The model gives it a law already.
    if not isinstance(law := line.value, NamedLaw):  # A mixture of laws.
        return law.is_Add
    family = LAWS.get(words.LAWS.get(law.name, law.name))
    arguments = law.arguments[:1] if family is Family.BETA else law.arguments
    items = (x.item if isinstance(x, Run) else x for x in arguments)
    terms = [term for item in items for term in sympy.Add.make_args(item)]
    is_a_sum = len(terms) > len(arguments)
    if family is Family.DIRICHLET:
        return any(_is_a_count(term, scope, is_a_sum) for term in terms)
    has_a_statistic = any(x.has(sympy.Sum, sympy.log) and not x.has(NamedLaw) for x in terms)
    has_the_data = has_a_statistic or any(_is_a_count(x, scope, is_a_sum) for x in terms)
    return family in (Family.BETA, Family.GAMMA) and has_the_data


def _is_a_rule(line: Declaration) -> bool:
    """Return whether a line gives a draw a mixture for its law, given others of its letter."""
    name = Name.of(line.name)
    is_given_others = name is not None and name.base in {x.replace("bold", "") for x in line.given}
    return is_given_others and any(x.is_Add for x in sympy.Mul.make_args(line.value))


def _is_a_count(term: sympy.Expr, scope: Scope, is_in_a_sum: bool) -> bool:
    if isinstance(term, Letter) and scope.has(term, *_OF_THE_DATA):
        return bool(term.lower)
    return is_in_a_sum and (
        term.has(sympy.Sum) or scope.has(term, *_OF_THE_DATA, Role.SPECIES_COUNT)
    )


def letters_of_a_posterior(line: Declaration, scope: Scope) -> list[Binding]:
    """Return bindings for the weights and the rest R in G = Σ_{k ≤ K} w_k δ_k + w R, or none."""
    terms = sympy.Add.make_args(line.value) if not isinstance(line.value, NamedLaw) else ()
    seen = [x for x in terms if isinstance(x, sympy.Sum) and len(point_masses(x)) == 1]
    if len(terms) != 2 or len(seen) != 1 or seen[0].limits[0][2] in (EVERY, sympy.oo):
        return []
    mass = point_masses(seen[0])[0]
    own = [x for x in sympy.Mul.make_args(seen[0].function) if not x.has(mass)]
    weight = Name.of(own[0]) if len(own) == 1 else None
    factors = [
        x.head if isinstance(x, Call) else x for x in sympy.Mul.make_args(line.value - seen[0])
    ]
    others = [x for x in factors if weight and (Name.of(x) or weight).base != weight.base]
    if weight is None or len(factors) != 2 or len(others) != 1 or scope.has(own[0], *_OF_THE_DATA):
        return []
    rest, is_of_a_group = Shape.of(others[0]), len(weight.indices) > 1
    if rest is None or scope.is_bound(others[0], Role.BASE, Role.PARENT):
        return []
    why = "the law of the rest of a group's measure is not understood" * is_of_a_group
    return [
        Binding(
            Shape(weight.base, (None,) * len(weight.indices)), Role.WEIGHT, Source.TEXT, line.span
        ),
        Binding(
            rest, Role.UNKNOWN if is_of_a_group else Role.REST, Source.TEXT, line.span, why=why
        ),
    ]
