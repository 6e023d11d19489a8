"""Stick-breaking descriptions: V_j ~ Beta(a_j, b_j), and p_j = V_j ∏_{l<j} (1 - V_l).

With the weights in order of appearance, the EPPF is ∏_h E[V_h^(n_h - 1) (1 - V_h)^(later_h)], where
later_h is the size of all the later blocks together.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Expr

from exact_mssp.components.parameters import OPEN_UNIT, Parameter
from exact_mssp.meaning.claims.context import SPECIES_SEEN, UNSTATED_SIZE, Context
from exact_mssp.meaning.claims.operators import is_a_parameter
from exact_mssp.meaning.claims.uses import base_of, is_indexed
from exact_mssp.meaning.roles import Role
from exact_mssp.meaning.scope import Scope
from exact_mssp.statements.links import Link
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.written import Given, Letter, NamedLaw

_STICKS_TRIED = 5


def unconditioned(chain: list[Expr]) -> list[Expr]:
    """Return V_j | α ~ Beta(1, α) without its bar, if only its law's parameters are given."""
    first, last = chain[0], chain[-1]
    if not (isinstance(first, Given) and isinstance(last, NamedLaw) and last.name == "Beta"):
        return chain
    is_plain = is_indexed(first.subject) and {*first.given} <= last.free_symbols
    return [first.subject, *chain[1:]] if is_plain else chain


def stick_letter(scope: Scope, chains: Sequence[Sequence[Expr]]) -> str | None:
    """Return the letter of the sticks, or None.

    It is the letter that has a Beta law for each index, or else that of a product of 1 - V_l.
    """
    for first, *others in chains:
        has_beta = len(others) == 1 and isinstance(others[0], NamedLaw) and others[0].name == "Beta"
        if has_beta and is_indexed(first) and len(first.lower) == 1 and first.lower[0].is_Symbol:
            return str(first.base)
    for first, *others in chains:
        products = others[0].atoms(sympy.Product) if len(others) == 1 and is_indexed(first) else ()
        for product in products:
            number, rest = product.function.as_coeff_Add()
            if (
                number
                and isinstance(letter := rest.as_coeff_Mul()[1], Letter)
                and is_indexed(letter)
            ):
                is_a_share = any(base_of(x) == letter.base for x in sympy.Mul.make_args(others[0]))
                if is_a_share or product.function == 1 - letter:
                    return str(letter.base)
    shares = (_share_in(scope, *chain) for chain in chains if len(chain) == 2)
    return next(filter(None, shares), None)


def _share_in(scope: Scope, weight: Expr, formula: Expr) -> str | None:
    """Return the V of p_2 = V_2 (1 - V_1), or of p_j = V_j (1 - Σ_{l<j} p_l)."""
    if not is_indexed(weight) or not scope.has(weight, Role.WEIGHT) or formula.has(NamedLaw):
        return None
    own = (x for x in sympy.Mul.make_args(formula) if is_indexed(x) and x.lower == weight.lower)
    return next((x.base for x in own if scope.has(x, Role.STICK) and x != formula), None)


def is_about(letter: str, chain: Sequence[Expr]) -> bool:
    return len(chain) == 2 and any(base_of(x) == letter for x in sympy.Tuple(*chain).atoms(Letter))


def stick_links(context: Context, letter: str, chain: Sequence[Expr], is_alone: bool) -> list[Link]:
    subject, right = chain
    stick = Letter(letter, letter, [SPECIES_SEEN], [])
    if not context.scope.is_free(stick) and not context.scope.is_bound(stick, Role.STICK):
        raise context.unbound(f"{letter} is not the share of a stick", stick)
    context.take(stick, Role.STICK, is_shown=not (is_alone and isinstance(right, NamedLaw)))
    if not is_indexed(subject) or len(subject.lower) > 1:
        raise context.error("a weight of the sticks is written as p_j", subject)
    if not isinstance(right, NamedLaw):
        return _weights(context, letter, subject, right, is_alone)
    if (
        is_alone
        and context.scope.has(subject, Role.WEIGHT)
        and not context.scope.has(subject, Role.STICK)
    ):
        raise context.error(f"{letter} may be a weight or its stick's share; give the weights too")
    if getattr(context.process, "most_species", sympy.oo) != sympy.oo:
        context.guess = "with finitely many atoms, the sticks need not be in order of appearance"
    return [_law(context, subject.lower[0], right)]


def _law(context: Context, index: sympy.Symbol, law: NamedLaw) -> Link:
    if len(law.arguments) != 2:
        raise context.error("Beta takes two parameters")
    context.note("the weights are in order of appearance")
    own, other = (sympy.Dummy(name, integer=True) for name in "hl")
    taken, left = (context.value(each).xreplace({index: own}) for each in law.arguments)
    letters = (x for x in (taken + left).free_symbols if not is_a_parameter(context, x))
    sizes = (Role.WHOLE_NUMBER, Role.SIZE, Role.SPECIES_COUNT)
    if context.data is not None or any(
        context.scope.may_have(x, *sizes) and not context.scope.has(x, Role.CONCENTRATION)
        for x in letters
    ):
        raise context.error("the law of sticks is understood before any data, and not cut short")
    grown, later = Entry("n", own) - 1, sympy.Sum(Entry("n", other), (other, own + 1, SPECIES_SEEN))

    def rising(start: Expr, count: Expr) -> Expr:
        return sympy.RisingFactorial(start, count, evaluate=False)

    factor = rising(taken, grown) * rising(left, later) / rising(taken + left, grown + later)
    data = context.set_data([UNSTATED_SIZE], is_stated=False)
    return Link(
        random.SampleChance(random.ONE_PARTITION, data),
        sympy.Product(factor, (own, 1, SPECIES_SEEN)),
        "==",
        data,
        SPECIES_SEEN,
        about="the EPPF that the sticks give",
    )


def _weights(
    context: Context, letter: str, weight: Letter, formula: Expr, is_alone: bool
) -> list[Link]:
    """Return links that each of the first weights is its share of what the earlier ones left."""
    shares = sympy.symbols(f"{letter}_0:{_STICKS_TRIED + 2}", positive=True)
    parameters = tuple(Parameter(share.name, share, OPEN_UNIT) for share in shares[1:-1])
    caveat = f"only the first {_STICKS_TRIED - 1} weights were checked"
    if is_alone:
        caveat += f", and not the law of {letter}"

    def true_weight(number: int) -> Expr:
        return shares[number] * sympy.Mul(*(1 - each for each in shares[1:number]))

    def share(part: Letter) -> Expr:
        number, is_known = (*part.lower, sympy.nan)[0], part.base in (letter, weight.base)
        if not is_known or not number.is_Integer or not 0 < number <= _STICKS_TRIED + 1:
            raise context.error(f"{part.spelling} is not one of the sticks", part)
        return shares[int(number)] if part.base == letter else true_weight(int(number))

    (index,) = weight.lower

    outside = formula.replace(lambda x: isinstance(x, sympy.Product), lambda _: sympy.S.One)
    if not outside.has(Letter) or not (index.is_Integer or index.is_Symbol):
        raise context.error("a weight is its own share of what the earlier sticks left")
    links = []
    for number in [index] if index.is_Integer else range(1, _STICKS_TRIED):
        written_out = _written_out(formula.xreplace({index: sympy.Integer(number)}))
        own = written_out.replace(lambda part: isinstance(part, Letter), share)
        truth = true_weight(number)
        if own == truth.xreplace({each: 1 - each for each in shares}):
            context.guess = f"{letter} may be the share that a stick leaves"
        links.append(
            Link(
                truth,
                own,
                "==",
                None,
                SPECIES_SEEN,
                parameters=parameters,
                about=f"weight {number}",
                caveat=caveat,
            )
        )
    return links


def _written_out(formula: Expr) -> Expr:
    def whole(operator: sympy.Sum | sympy.Product) -> Expr:
        (index, first, last), *_ = operator.limits
        if not (first.is_Integer and last.is_Integer):
            return operator
        terms = (
            operator.function.xreplace({index: sympy.Integer(i)}) for i in range(first, last + 1)
        )
        return sympy.Add(*terms) if isinstance(operator, sympy.Sum) else sympy.Mul(*terms)

    return formula.replace(lambda part: isinstance(part, (sympy.Sum, sympy.Product)), whole)


def places_the_atoms(scope: Scope, chain: Sequence[Expr]) -> bool:
    """Return whether a chain only completes the sticks, as θ_j ~ G_0 and G = ∑ p_j δ do."""
    has_point_masses = any(scope.has(x, Role.POINT_MASS) for x in sympy.Tuple(*chain).atoms(Letter))
    return len(chain) == 2 and (scope.is_a_base(chain[1]) or has_point_masses)
