"""Reads a formula into a SymPy expression. Nothing is evaluated as code, dropped or guessed."""

import functools
import itertools
from collections.abc import Callable, Mapping
from typing import Any

import sympy
from lark import Lark, Token, Tree, UnexpectedToken
from lark.visitors import Interpreter

from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.errors import FormulaError, unknown_name
from exact_mssp.notation import functions
from exact_mssp.notation.tokens import tokenize

_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "E": sympy.E}


def parse_formula(text: str, symbols: Mapping[str, sympy.Expr] | None = None) -> sympy.Expr:
    r"""Read plain text or LaTeX. With `symbols`, those are the only names allowed.

    >>> em.parse_formula(r"\frac{\alpha(1-\sigma)}{(\alpha)_2}")
    (1 - sigma)/(alpha + 1)
    """
    parser = _grammar().parse_interactive()
    tokens = tokenize(text, symbols)
    try:
        for token in tokens:
            parser.feed_token(token)
        tree = parser.feed_eof()
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise FormulaError("the formula ends too early", text, len(text)) from None
        raise FormulaError("this was not expected", text, error.token.start_pos or 0) from None
    try:
        return _Builder(text, symbols).build(tree)
    except RecursionError:
        raise FormulaError("the formula is nested too deeply", text, 0) from None


@functools.cache
def _grammar() -> Lark:
    return Lark.open("formula.lark", rel_to=__file__, parser="lalr")


def _first_token(node: Any) -> Token:
    return node if isinstance(node, Token) else _first_token(node.children[0])


def _alone(node: Any) -> Any:
    """The innermost node that is all of `node`."""
    wrappers = ("sum", "term", "run", "power")
    is_wrapper = isinstance(node, Tree) and node.data in wrappers and len(node.children) == 1
    return _alone(node.children[0]) if is_wrapper else node


def _is_group(node: Any, brackets: str) -> bool:
    return isinstance(node, Tree) and node.data == "group" and _first_token(node).value in brackets


class _Builder(Interpreter):
    """Each public method builds the expression for the grammar rule of its name."""

    def __init__(self, text: str, symbols: Mapping[str, sympy.Expr] | None) -> None:
        self._text, self._symbols = text, symbols
        self._unbound: list[Token] = []  # Unknown names, unless an integral binds them.
        self._differentials: list[tuple[Token, sympy.Dummy]] = []

    def build(self, tree: Tree) -> sympy.Expr:
        value = self.visit(tree)
        if self._differentials:
            raise self._error("this differential has no integral", self._differentials[0][0])
        for token in self._unbound:
            if token == "oo":
                raise self._error("infinity can only be a limit of integration", token)
            if self._symbols is not None:
                raise self._error(str(unknown_name("symbol", token.value, self._symbols)), token)
        return value

    def _error(self, problem: str, node: Any) -> FormulaError:
        return FormulaError(problem, self._text, _first_token(node).start_pos or 0)

    def _apply(self, node: Any, operation: Callable[..., Any], *arguments: Any) -> sympy.Expr:
        try:
            value = operation(*arguments)
        except functions.RefusedError as error:
            raise self._error(str(error), node) from None
        if value.has(sympy.zoo, sympy.nan, sympy.I):
            raise self._error("this is not a finite real number", node)
        return value

    def _divide(self, node: Any, top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
        return top * self._apply(node, sympy.Pow, bottom, -1)

    def sum(self, node: Tree) -> sympy.Expr:
        signs, terms = ["+", *node.children[1::2]], map(self.visit, node.children[::2])
        return sympy.Add(*(-term if sign == "-" else term for sign, term in zip(signs, terms)))

    def term(self, node: Any) -> sympy.Expr:
        sign, factors = 1, []
        for operator, run in zip(["*", *node.children[1::2]], node.children[::2]):
            adjacent = [child for child in run.children if isinstance(child, Tree)]
            sign *= (-1) ** run.children.count("-")
            if operator == "/" and len(adjacent) > 1 and not self._is_differential(adjacent[1]):
                raise self._error("is this factor above or below the /? Add brackets", adjacent[1])
            for left, right in itertools.pairwise(adjacent):
                if _alone(left).data == "number" == _alone(right).data:
                    raise self._error("two numbers stand side by side", right)
            factors += [(f, operator == "/" and f is adjacent[0]) for f in adjacent]
        return sign * self._product(factors)

    @staticmethod
    def _is_differential(node: Tree) -> bool:
        return _first_token(node).type == "DIFFERENTIAL"

    def _product(self, factors: list[tuple[Tree, bool]]) -> sympy.Expr:
        values = []
        for index, (factor, divides) in enumerate(factors):
            if factor.data == "integral_sign":
                if divides:
                    raise self._error("put brackets around an integral that divides", factor)
                # The rest of the term is the integrand: by linearity, constants may move in.
                values.append(self._integral(factor, factors[index + 1 :]))
                break
            value = self.visit(factor)
            values.append(self._divide(factor, 1, value) if divides else value)
        return sympy.Mul(*values)

    def _integral(self, sign: Any, factors: list[tuple[Tree, bool]]) -> sympy.Expr:
        scripts = {script.children[0].value: script for script in sign.children[1:]}
        if len(scripts) < 2:
            raise self._error("an integral needs a lower and an upper limit", sign)
        limits = [self._limit(scripts[mark], self.script) for mark in "_^"]
        first_name, first_differential = len(self._unbound), len(self._differentials)
        body = self._product(factors)
        markers = [marker for _, marker in self._differentials[first_differential:]]
        integrand, differentials = body.as_independent(*markers, as_Add=False)
        if not markers or differentials != sympy.Mul(*markers):
            raise self._error("this integral needs a differential, such as dw, as a factor", sign)
        variable, _ = self._differentials.pop(first_differential)
        return self._bind(integrand, variable, limits, first_name) * sympy.Mul(*markers[1:])

    def _limit(self, node: Tree, read: Callable[[Tree], sympy.Expr]) -> sympy.Expr:
        value = read(node)
        if value != sympy.Symbol("oo"):
            return value
        self._unbound.pop()
        return sympy.oo

    def _bind(self, integrand: sympy.Expr, variable: Token, limits: Any, first: int) -> sympy.Expr:
        if self._look_up(variable.value) is not None:
            raise self._error(f"{variable} is already a name, so cannot be integrated", variable)
        self._unbound[first:] = [name for name in self._unbound[first:] if name != variable.value]
        return Quadrature(integrand, (sympy.Symbol(variable.value), *limits))

    def power(self, node: Any) -> sympy.Expr:
        base, *suffixes = node.children
        value, is_raised = self.visit(base), False
        for suffix in suffixes:
            mark = _first_token(suffix)
            if is_raised:
                raise self._error(
                    "this follows an exponent, which is ambiguous; add brackets", mark
                )
            if mark == "!":
                if suffixes.count("!") > 1:
                    raise self._error("double factorials are not understood", mark)
                value = self._apply(mark, functions.factorial, value)
            elif mark == "^":
                exponent = suffix.children[-1]
                if _is_group(exponent, "{") and _is_group(_alone(exponent.children[1]), "("):
                    raise self._error("^{(n)} is ambiguous: write ^{n}, or (x)_n to rise", mark)
                value = self._apply(mark, functions.power, value, self.visit(suffix))
                is_raised = True
            elif _is_group(base, "([{") and suffix is suffixes[0]:
                value = self._apply(mark, functions.rising, value, self.visit(suffix))
            else:
                raise self._error("a subscript belongs on a name, or on brackets as in (x)_n", mark)
        return value

    def script(self, node: Tree) -> sympy.Expr:
        value = self.visit(node.children[-1])
        return -value if node.children[1] == "-" else value

    def number(self, node: Any) -> sympy.Expr:
        return self._apply(node, functions.decimal, node.children[0].value)

    def _look_up(self, name: str) -> sympy.Expr | None:
        if self._symbols is None:
            return sympy.pi if name == "pi" else None
        # alpha0 is alpha_0, and the other way round.
        alike = [
            known for known in self._symbols if known.replace("_", "") == name.replace("_", "")
        ]
        if name in self._symbols or (len(alike) == 1 and name[-1].isdigit()):
            return self._symbols[name if name in self._symbols else alike[0]]
        return _CONSTANTS.get(name)

    def name(self, node: Any) -> sympy.Expr:
        token = node.children[0]
        value = self._look_up(token.value)
        if value is None:
            self._unbound.append(token)
            return sympy.Symbol(token.value)
        return value

    def differential(self, node: Any) -> sympy.Expr:
        self._differentials.append((node.children[0], sympy.Dummy()))
        return self._differentials[-1][1]

    def group(self, node: Any) -> sympy.Expr:
        opening, content, *rest = node.children
        if len(rest) > 1:
            raise self._error("a list stands where a value is expected", rest[0])
        return sympy.Abs(self.visit(content)) if opening == "|" else self.visit(content)

    def infix(self, node: Any) -> sympy.Expr:
        opening, top, operator, bottom, _ = node.children
        if opening != "{":
            raise self._error("this needs braces around its two parts", operator)
        return self.paired(Tree("paired", [operator, top, bottom]))

    def paired(self, node: Any) -> sympy.Expr:
        operator, top, bottom = node.children
        if operator == "frac":
            return self._divide(bottom, self.visit(top), self.visit(bottom))
        return self._apply(operator, functions.binomial, self.visit(top), self.visit(bottom))

    def root(self, node: Any) -> sympy.Expr:
        index, radicand = node.children
        return self._apply(index, sympy.root, self.visit(radicand), int(index))

    def call(self, node: Any) -> sympy.Expr:
        function, *exponent, group = node.children
        while _is_group(group, "{") and _is_group(_alone(group.children[1]), "("):
            if len(group.children) > 3:
                break
            group = _alone(group.children[1])
        if _is_group(group, "|"):
            raise self._error("a function needs brackets around its argument", group)
        if function == "Integral":
            value = self._integral_call(group)
        else:
            parts = [[self.visit(group.children[1])]]
            for separator, argument in zip(group.children[2:-1:2], group.children[3::2]):
                parts += [[]] if separator == ";" else []
                parts[-1].append(self.visit(argument))
            value = self._apply(function, functions.call, function.value, parts)
        if not exponent:
            return value
        if not (times := self.visit(exponent[1])).is_Integer or times < 1:
            raise self._error("put this exponent after the function's argument", exponent[0])
        return self._apply(function, functions.power, value, times)

    def _integral_call(self, group: Any) -> sympy.Expr:
        """Integral(f, (w, 0, 1), ...), as SymPy prints it."""
        first_name = len(self._unbound)
        integrand, *ranges = group.children[1::2]
        value = self.visit(integrand)
        for bounds in map(_alone, ranges or [group]):
            parts = bounds.children[1::2] if _is_group(bounds, "(") else []
            if len(parts) != 3 or _alone(parts[0]).data != "name" or len(ranges) > 4:
                raise self._error("write an integral as Integral(f, (w, 0, 1))", bounds)
            variable = _first_token(parts[0])
            value = self._bind(
                value, variable, [self._limit(p, self.visit) for p in parts[1:]], first_name
            )
        return value
