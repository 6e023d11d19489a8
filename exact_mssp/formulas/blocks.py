"""Takes a formula in the block sizes n_1, ..., n_k apart, into functions of one block's size."""

from typing import NamedTuple

import sympy

from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.terms.discrete import ALL, Entry
from exact_mssp.terms.random import SIZE, SPECIES

BLOCK_SIZE = sympy.Dummy("x")


class Totals(NamedTuple):
    """Holds a `formula` in which symbols stand for products and sums over the blocks."""

    formula: sympy.Expr
    products: dict[sympy.Symbol, sympy.Expr]
    sums: dict[sympy.Symbol, sympy.Expr]


def _for_one_block(term: sympy.Expr, limit: sympy.Tuple) -> sympy.Expr | None:
    """Return the term as a function of BLOCK_SIZE, if the limit runs over the blocks."""
    index, first, last = limit
    own = term.xreplace({Entry("n", index): BLOCK_SIZE, Entry("n", ALL, index): BLOCK_SIZE})
    is_plain = index not in own.free_symbols and not own.has(Entry)
    return own if is_plain and (first, last) == (1, SPECIES) else None


def with_linear_sums_done(formula: sympy.Expr) -> sympy.Expr:
    """Return the formula with each sum of a n_i + b over the blocks replaced by a n + b k."""

    def done(total: sympy.Sum) -> sympy.Expr:
        own = _for_one_block(*outermost(total))
        if own is None or not own.has(BLOCK_SIZE) or not own.is_polynomial(BLOCK_SIZE):
            return total
        if (slope := own.diff(BLOCK_SIZE)).has(BLOCK_SIZE):
            return total
        return slope * SIZE + own.xreplace({BLOCK_SIZE: sympy.S.Zero}) * SPECIES

    return formula.replace(lambda part: isinstance(part, sympy.Sum), done)


def with_totals(formula: sympy.Expr) -> Totals:
    found = Totals(formula, {}, {})

    def symbol_for(
        term: sympy.Expr, limit: sympy.Tuple, known: dict[sympy.Symbol, sympy.Expr]
    ) -> sympy.Expr:
        own = _for_one_block(term, limit)
        if own is None or own.has(SIZE, SPECIES):
            raise NoProofError
        known[symbol := sympy.Dummy(f"T_{len(found.products) + len(found.sums) + 1}")] = own
        return symbol

    def replaced(part: sympy.Expr) -> sympy.Expr:
        if isinstance(part, Entry):
            raise NoProofError
        if not part.has(Entry):
            return part
        if not isinstance(part, (sympy.Sum, sympy.Product)):
            return part.func(*map(replaced, part.args))
        body, limit = outermost(part)
        is_sum = isinstance(part, sympy.Sum)
        free, tied = body.as_independent(Entry, as_Add=is_sum)
        total = symbol_for(tied, limit, found.sums if is_sum else found.products)
        return part.func(free, limit) + total if is_sum else part.func(free, limit) * total

    return found._replace(formula=replaced(formula))


def as_sum_over_blocks(formula: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """Return A and h, for a formula that is A + h(n_1) + ... + h(n_k)."""
    if not formula.has(Entry):
        return formula, sympy.S.Zero
    if formula.is_Add:
        rest, each = zip(*map(as_sum_over_blocks, formula.args))
        return sympy.Add(*rest), sympy.Add(*each)
    if formula.is_Mul and len(tied := [f for f in formula.args if f.has(Entry)]) == 1:
        scale = sympy.Mul(*(factor for factor in formula.args if not factor.has(Entry)))
        first, second = as_sum_over_blocks(tied[0])
        return scale * first, scale * second
    if not isinstance(formula, sympy.Sum):
        raise NoProofError
    body, limit = outermost(formula)
    free, varying = body.as_independent(Entry, as_Add=True)
    if (own := _for_one_block(varying, limit)) is not None:
        return sympy.Sum(free, limit), own
    first, second = as_sum_over_blocks(body)
    return sympy.Sum(first, limit), sympy.Sum(second, limit)
