"""Reads a formula into a SymPy expression. Nothing is evaluated as code, dropped or guessed."""

import functools
import itertools
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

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


def _is_a(node: Any, rule: str) -> bool:
    return isinstance(node, Tree) and node.data == rule


def _is_group(node: Any, *brackets: str) -> bool:
    return _is_a(node, "group") and _first_token(node).value in brackets


def _is_fraction(node: Any) -> bool:
    return (_is_a(node, "paired") or _is_a(node, "infix")) and "frac" in node.children


def _is_fraction_of_numbers(node: Any) -> bool:
    if not _is_fraction(node):
        return False
    tokens = node.scan_values(lambda token: token.type not in ("OPEN", "CLOSE", "PAIRED", "INFIX"))
    return [token.type for token in tokens] == ["NUMBER", "NUMBER"]


def _is_bracketed_script(script: Tree) -> bool:
    """Whether it prints in brackets. Such scripts rise for some authors, and fall for others."""
    content = script.children[1]
    if _is_group(content, "{"):
        return _is_group(_alone(content.children[1]), "(", "[")
    return _is_group(content, "[")


def _is_bare_call(factor: Tree) -> bool:
    """Whether it starts with a function whose argument has no brackets, as in log x."""
    call: Any = factor.children[0]
    return _is_a(call, "call") and not _is_group(call.children[-1], "(", "[", r"\{")


class _Factor(NamedTuple):
    node: Tree
    divides: bool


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
                self._check_neighbours(left, right)
            factors += [_Factor(f, operator == "/" and f is adjacent[0]) for f in adjacent]
        for factor, _ in factors:
            is_last = factor is factors[-1].node and len(factor.children) == 1
            if _is_bare_call(factor) and not is_last:
                raise self._error("where does this function's argument end? Add brackets", factor)
        return sign * self._product(deque(factors))

    def _check_neighbours(self, left: Tree, right: Tree) -> None:
        if not _is_a(_alone(left), "number"):
            return
        if _first_token(right).type == "NUMBER":
            raise self._error("two numbers stand side by side", right)
        if _is_fraction_of_numbers(_alone(right)):
            raise self._error(r"this may be a mixed number; write + or \cdot before it", right)

    @staticmethod
    def _is_differential(node: Tree) -> bool:
        return _first_token(node).type == "DIFFERENTIAL"

    def _product(self, factors: deque[_Factor]) -> sympy.Expr:
        values = []
        while factors:
            values.append(self._take_factor(factors))
        return sympy.Mul(*values)

    def _take_factor(self, factors: deque[_Factor]) -> sympy.Expr:
        node, divides = factors.popleft()
        if node.data != "integral_sign":
            return self._divide(node, 1, self.visit(node)) if divides else self.visit(node)
        if divides:
            raise self._error("put brackets around an integral that divides", node)
        return self._take_integral(node, factors)

    def _take_integral(self, sign: Any, factors: deque[_Factor]) -> sympy.Expr:
        scripts = {script.children[0].value: script for script in sign.children[1:]}
        if len(scripts) < 2:
            raise self._error("an integral needs a lower and an upper limit", sign)
        limits = [self._limit(scripts[mark], self.script) for mark in "_^"]
        first_name, first_differential = len(self._unbound), len(self._differentials)
        values = []
        while factors and len(self._differentials) == first_differential:
            values.append(self._take_factor(factors))
        markers = [marker for _, marker in self._differentials[first_differential:]]
        integrand, differentials = sympy.Mul(*values).as_independent(*markers, as_Add=False)
        if not markers or differentials != sympy.Mul(*markers):
            raise self._error("this integral needs a differential, such as dw, as a factor", sign)
        variable, marker = self._differentials.pop(first_differential)

        outside = sympy.Mul(*markers[1:])
        is_closed = len(values) > 1 and values[-1] == marker
        if not is_closed or (factors and factors[0].divides):
            # In "dw f(w)" and "f(w) dw / g(w)", the later factors that have w belong inside.
            rest = self._product(factors)
            constant, inside = rest.as_independent(sympy.Symbol(variable.value), as_Add=False)
            if inside.has(*(other for _, other in self._differentials)):
                raise self._error("write each differential as a factor of its own", sign)
            integrand, outside = integrand * inside, outside * constant
        return self._bind(integrand, variable, limits, first_name) * outside

    def _limit(self, node: Tree, read: Callable[[Tree], sympy.Expr]) -> sympy.Expr:
        value = read(node)
        infinity = sympy.Symbol("oo")
        if value not in (infinity, -infinity):
            return value
        self._unbound.pop()
        return value.subs(infinity, sympy.oo)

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
            if _is_fraction(base):
                raise self._error("is this on the whole fraction? Add brackets", mark)
            if mark != "!" and _is_bracketed_script(suffix):
                raise self._error(
                    "a script in brackets is ambiguous: write x^{n} for a power, or (x)_n to rise",
                    mark,
                )
            if mark == "!":
                if suffixes.count("!") > 1:
                    raise self._error("double factorials are not understood", mark)
                value = self._apply(mark, functions.factorial, value)
            elif mark == "^":
                value = self._apply(mark, functions.power, value, self.visit(suffix))
                is_raised = True
            elif _is_group(base, "(") and suffix is suffixes[0]:
                value = self._apply(mark, functions.rising, value, self.visit(suffix))
            else:
                raise self._error("a subscript belongs on a name, or on ( ) as in (x)_n", mark)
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
        return self._apply(index, functions.root, self.visit(radicand), int(index))

    def call(self, node: Any) -> sympy.Expr:
        function, *exponent, group = node.children
        is_bracketed = _is_group(group, "(", "[", r"\{")
        if not is_bracketed and function not in ("log", "ln", "exp"):
            raise self._error("a function needs brackets around its argument", group)
        if exponent and _is_bracketed_script(Tree("script", exponent)):
            raise self._error("this may be a derivative; write a power without brackets", function)
        if function == "Integral":
            value = self._integral_call(group)
        else:
            parts = self._arguments(group) if is_bracketed else [[self.visit(group)]]
            value = self._apply(function, functions.call, function.value, parts)
        if not exponent:
            return value
        if not (times := self.visit(exponent[1])).is_Integer or times < 1:
            raise self._error("put this exponent after the function's argument", exponent[0])
        return self._apply(function, functions.power, value, times)

    def _arguments(self, group: Any) -> list[list[sympy.Expr]]:
        """Split where they have semicolons."""
        parts = [[self.visit(group.children[1])]]
        for separator, argument in zip(group.children[2:-1:2], group.children[3::2]):
            if separator == ";":
                parts.append([])
            parts[-1].append(self.visit(argument))
        return parts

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
