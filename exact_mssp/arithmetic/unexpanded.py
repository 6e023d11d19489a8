"""SymPy's own arithmetic, which multiplies nothing out and so keeps the shape of a derivation."""

import sympy

from exact_mssp.arithmetic.field import Field


class Unexpanded(Field[sympy.Expr]):
    """Computes in SymPy, for short formulas in tables only: it is slow, and cancels little."""

    zero, one = sympy.S.Zero, sympy.S.One

    def number(self, value: sympy.Expr) -> sympy.Expr:
        return value

    def to_sympy(self, number: sympy.Expr) -> sympy.Expr:
        """Return the formula with a factor moved into a bracket, or out, where it cancels."""

        def shortest(product: sympy.Expr) -> sympy.Expr:
            spread = [
                sympy.Add(*(product / bracket * term for term in bracket.args))
                for bracket in product.args
                if bracket.is_Add
            ]
            return min([product, sympy.factor_terms(product), *spread], key=sympy.count_ops)

        return number.replace(lambda part: part.is_Mul, shortest)
