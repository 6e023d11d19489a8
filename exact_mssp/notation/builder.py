"""Builds the SymPy expression of a formula's tree, keeping track of the names in force."""

from __future__ import annotations

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import sympy
from lark import Token, Tree
from lark.visitors import Interpreter

from exact_mssp.errors import FormulaError, unknown_name
from exact_mssp.notation import (
    applications,
    conditions,
    factorial_powers,
    functions,
    integrals,
    special_functions,
    subscripts,
    sums,
    trees,
)
from exact_mssp.notation.passage import Passage
from exact_mssp.notation.sums import Built, Factor
from exact_mssp.notation.trees import alone, first_token, is_a, is_group
from exact_mssp.notation.vocabulary import Definition, Vocabulary

_MOST_EXPANSIONS = 1000
_MOST_SIGNS_IN_A_TERM = 12
_OF_TWO_PARTS: dict[str, Callable[..., sympy.Expr]] = {
    "binom": special_functions.binomial,
    "brack": special_functions.stirling,
    "brace": special_functions.stirling_second,
}
_STACKED_IN = {"(": "binom", "[": "brack", r"\{": "brace"}


def read_passage(passage: Passage, vocabulary: Vocabulary) -> sympy.Expr:
    try:
        return Builder(passage, vocabulary).build()
    except RecursionError:
        raise passage.error("the formula is nested too deeply") from None


class Builder(Interpreter):
    """A method that has the name of a rule of the grammar builds the expression for that rule."""

    def __init__(self, passage: Passage, vocabulary: Vocabulary) -> None:
        self.passage, self.vocabulary = passage, vocabulary
        self.bound: dict[str, sympy.Expr] = {}  # Indices, and a definition's arguments.
        self.summed_arrays: dict[str, int] = {}  # With the number of indices of each.
        self.uses: list[tuple[str, Token]] = []  # Names met that no finished sum has bound.
        self.open_indices: list[str] = []  # Of the sums that only the current term's end closes.
        self.unknown: list[Token] = []  # An error, unless an integral binds them.
        self.differentials: list[tuple[Token, sympy.Dummy]] = []
        self._expanding: tuple[Definition, ...] = ()

    def build(self) -> sympy.Expr:
        value = self.visit(trees.parse(self.passage, self.vocabulary))
        self.check_names()
        return value

    def check_names(self) -> None:
        if self.differentials:
            raise self.error("this differential has no integral", self.differentials[0][0])
        symbols = self.vocabulary.symbols
        for token in self.unknown:
            if token == "oo":
                raise self.error("infinity can only be a limit of an integral or a sum", token)
            if symbols is not None:
                hint = f"Map a name of your own with --notation {token.value}=NAME"
                raise self.error(f"{unknown_name('symbol', token.value, symbols)}. {hint}", token)

    def error(self, problem: str, node: Any) -> FormulaError:
        return self.passage.error(problem, first_token(node).start_pos or 0)

    def apply(self, node: Any, operation: Callable[..., Any], *arguments: Any) -> sympy.Expr:
        try:
            value = operation(*arguments)
        except functions.RefusedError as error:
            raise self.error(str(error), node) from None
        if value.has(sympy.zoo, sympy.nan, sympy.I):
            raise self.error("this is not a finite real number", node)
        return value

    @contextlib.contextmanager
    def binding(self, values: Mapping[str, sympy.Expr]) -> Iterator[None]:
        outer, first_use = self.bound, len(self.uses)
        self.bound = {name: value for name, value in outer.items() if name not in values}
        self.bound.update(values)
        yield
        self.bound = outer
        self.uses[first_use:] = [use for use in self.uses[first_use:] if use[0] not in values]

    def for_passage(self, passage: Passage, bound: Mapping[str, sympy.Expr]) -> Builder:
        """A builder for a where-clause that is used at this place."""
        inner = Builder(passage, self.vocabulary)
        inner.bound, inner.summed_arrays = dict(bound), self.summed_arrays
        inner._expanding = self._expanding
        return inner

    def expand(
        self, definition: Definition, values: Mapping[str, sympy.Expr], use: Token
    ) -> sympy.Expr:
        if definition in self._expanding:
            raise self.error(f"{definition.base} is defined in terms of itself", use)
        self.vocabulary.expansions += 1
        if self.vocabulary.expansions > _MOST_EXPANSIONS:
            raise self.error(f"definitions are used over {_MOST_EXPANSIONS} times", use)
        self.vocabulary.used_clauses.add(definition.clause)
        inner = self.for_passage(definition.body, values)
        inner._expanding = (*self._expanding, definition)
        value = inner.build()
        for name, token in inner.uses:
            if name in values:
                continue
            if name in self.bound and self.bound[name] != self.vocabulary.value(name):
                raise inner.error(
                    f"{name} has another meaning where {definition.base} is used; "
                    f"make it an argument, as in {definition.base}({name}), or rename it there",
                    token,
                )
            self.uses.append((name, use))
        return value

    def read_subscript(self, text: str, name: Token) -> sympy.Expr:
        passage = Passage(text, text, 0, len(text), self.passage.is_latex)
        try:
            tree = trees.parse(passage, self.vocabulary)
        except FormulaError:
            raise self.error("this subscript is not understood", name) from None
        for token in tree.scan_values(lambda _: True):
            token.start_pos = name.start_pos
        return self.visit(tree)

    def limit(self, node: Tree) -> sympy.Expr:
        value = self.visit(node)
        infinity = sympy.Symbol("oo")
        if value not in (infinity, -infinity):
            return value
        self.unknown.pop()
        return value.subs(infinity, sympy.oo)

    def _divide(self, node: Any, top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
        return top * self.apply(node, sympy.Pow, bottom, -1)

    def sum(self, node: Tree) -> sympy.Expr:
        outer, self.open_indices = self.open_indices, []
        terms = []
        for sign, term in zip(["+", *node.children[1::2]], node.children[::2]):
            ended, first_use = set(self.open_indices), len(self.uses)
            value = self.visit(term)
            terms.append(-value if sign == "-" else value)
            for name, token in self.uses[first_use:]:
                if name in ended:
                    raise self.error(
                        f"is this {name} the index of the sum or product before the {sign}? "
                        "Put brackets around its terms, or around the whole of it",
                        token,
                    )
        self.open_indices = outer
        return sympy.Add(*terms)

    def term(self, node: Any) -> sympy.Expr:
        sign, factors = 1, list[Factor]()
        for operator, run in zip(["*", *node.children[1::2]], node.children[::2]):
            adjacent = [child for child in run.children if isinstance(child, Tree)]
            if "-" in run.children and any(is_a(factor.node, "big_sign") for factor in factors):
                raise self.error("after a sum or product, put a negative factor in ( )", run)
            sign *= (-1) ** run.children.count("-")
            if operator == "/":
                self._check_divisor(adjacent)
            for left, right in itertools.pairwise(adjacent):
                self._check_neighbours(left, right)
            factors += [Factor(f, operator == "/" and f is adjacent[0]) for f in adjacent]
        for factor, _ in factors:
            is_last = factor is factors[-1].node and len(factor.children) == 1
            if trees.is_bare_call(factor) and not is_last:
                raise self.error("where does this function's argument end? Add brackets", factor)
        signs = [factor.node for factor in factors if is_a(factor.node, "big_sign")]
        if len(signs) > _MOST_SIGNS_IN_A_TERM:
            raise self.error("the formula is nested too deeply", signs[-1])
        return sign * sympy.Mul(*(built.value for built in self.take_all(deque(factors))))

    def _check_divisor(self, adjacent: list[Tree]) -> None:
        if len(adjacent) == 1 or is_a(adjacent[0], "big_sign"):
            return
        if first_token(adjacent[1]).type != "DIFFERENTIAL":
            raise self.error("is this factor above or below the /? Add brackets", adjacent[1])

    def _check_neighbours(self, left: Tree, right: Tree) -> None:
        if not is_a(alone(left), "number"):
            return
        if first_token(right).type == "NUMBER":
            raise self.error("two numbers stand side by side", right)
        if trees.is_fraction_of_numbers(alone(right)):
            raise self.error(r"this may be a mixed number; write + or \cdot before it", right)

    def take_all(self, factors: deque[Factor]) -> list[Built]:
        built = []
        while factors:
            built += self.take_factor(factors)
        return built

    def take_factor(self, factors: deque[Factor]) -> list[Built]:
        """The next factor. A sum, a product or an integral also takes those after it."""
        node, divides = factor = factors.popleft()
        if node.data == "big_sign":
            return sums.take_big_operator(self, factor, factors)
        if node.data != "integral_sign":
            value = self.visit(node)
            return [Built(node, self._divide(node, 1, value) if divides else value)]
        if divides:
            raise self.error("put brackets around an integral that divides", node)
        return [Built(node, integrals.take_integral(self, node, factors))]

    def power(self, node: Any) -> sympy.Expr:
        base, *suffixes = node.children
        value, remaining = self._base(base, suffixes)
        is_raised = False
        for suffix in remaining:
            mark = first_token(suffix)
            if is_raised:
                raise self.error("this follows an exponent, which is ambiguous; add brackets", mark)
            if trees.is_fraction(base):
                raise self.error("is this on the whole fraction? Add brackets", mark)
            is_raised = mark == "^"
            if mark == "!":
                if is_a(base, "call") and first_token(base).value in ("log", "ln"):
                    raise self.error("is this inside the logarithm? Add brackets", mark)
                if suffixes.count("!") > 1:
                    raise self.error("double factorials are not understood", mark)
                value = self.apply(mark, special_functions.factorial, value)
            elif trees.is_bracketed_script(suffix.children[1]):
                raise self.error(
                    "a script in brackets is ambiguous: write (x)_n to rise, "
                    r"(x)_{n\downarrow} to fall, or x^{n} for a power",
                    mark,
                )
            elif factorial_powers.is_directed(suffix) and suffix is suffixes[0]:
                value = factorial_powers.read_directed(self, value, suffix)
            elif mark == "^":
                value = self.apply(mark, functions.power, value, self.visit(suffix))
            elif is_group(base, "(") and suffix is suffixes[0]:
                value = self.apply(mark, special_functions.rising, value, self.visit(suffix))
            else:
                raise self.error("a subscript belongs on a name, or on ( ) as in (x)_n", mark)
        return value

    def _base(self, base: Any, suffixes: list[Any]) -> tuple[sympy.Expr, list[Any]]:
        """What the suffixes stand on, and those left. (x|a)_n and H_n^{(2)} take the first."""
        if not suffixes or not is_a(suffixes[0], "script"):
            return self.visit(base), suffixes
        script, name = suffixes[0], trees.lone_name(base)
        is_bracketed = trees.is_bracketed_script(script.children[1])
        if factorial_powers.has_step(base) and first_token(script) == "_" and not is_bracketed:
            return factorial_powers.read_stepped(self, base, script), suffixes[1:]
        if name and is_bracketed and subscripts.is_harmonic(self, name):
            count, order = self.read_subscript(name.subscript, name), self.visit(script)
            return self.apply(name, special_functions.harmonic, count, order), suffixes[1:]
        return self.visit(base), suffixes

    def script(self, node: Tree) -> sympy.Expr:
        value = self.visit(node.children[-1])
        return -value if node.children[1] == "-" else value

    def number(self, node: Any) -> sympy.Expr:
        return self.apply(node, functions.decimal, node.children[0].value)

    def name(self, node: Any) -> sympy.Expr:
        token = node.children[0]
        value = subscripts.read_name(self, token)
        if value is None:
            self.unknown.append(token)
            return sympy.Symbol(token.value)
        return value

    def differential(self, node: Any) -> sympy.Expr:
        self.differentials.append((node.children[0], sympy.Dummy()))
        return self.differentials[-1][1]

    def group(self, node: Any) -> sympy.Expr:
        opening, content, *rest = node.children
        if opening == "[" and is_a(content, "relation"):
            return conditions.read_indicator(self, node)
        if len(rest) > 1:
            raise self.error("a list stands where a value is expected", rest[0])
        stack = alone(content)
        if opening in _STACKED_IN and is_a(stack, "infix") and stack.children[2] == "atop":
            return self.infix(Tree("infix", [opening, *stack.children[1:]]))
        if opening == "|":
            return applications.read_absolute(self, content)
        if opening in ("floor", "ceiling"):
            return self.apply(opening, special_functions.call, opening, [[self.visit(content)]])
        return self.visit(content)

    def infix(self, node: Any) -> sympy.Expr:
        opening, top, operator, bottom, _ = node.children
        if operator == "atop" and opening in _STACKED_IN:
            operation = _OF_TWO_PARTS[_STACKED_IN[opening]]
            return self.apply(operator, operation, self.visit(top), self.visit(bottom))
        if operator in ("min", "max") and opening in ("(", "[", "{", r"\{"):
            if any(alone(side).data in ("sum", "term", "run") for side in (top, bottom)):
                raise self.error(rf"how far does this reach? Write \{operator}(a, b)", operator)
            values = self.visit(top), self.visit(bottom)
            return self.apply(operator, special_functions.extreme, operator, *values)
        if opening != "{" or operator == "atop":
            raise self.error("this needs braces around its two parts", operator)
        return self.paired(Tree("paired", [operator, top, bottom]))

    def paired(self, node: Any) -> sympy.Expr:
        operator, top, bottom = node.children
        if operator == "frac":
            return self._divide(bottom, self.visit(top), self.visit(bottom))
        return self.apply(operator, _OF_TWO_PARTS[operator], self.visit(top), self.visit(bottom))

    def root(self, node: Any) -> sympy.Expr:
        index, radicand = node.children
        return self.apply(index, functions.root, self.visit(radicand), int(index))

    def call(self, node: Any) -> sympy.Expr:
        return applications.read_call(self, node)

    def indicator(self, node: Any) -> sympy.Expr:
        if node.children[0] in self.bound:
            raise self.error(r"this letter is also an index; write \mathbf{1}(...)", node)
        return conditions.read_indicator(self, node.children[-1])

    def relation(self, node: Any) -> sympy.Expr:
        raise self.error(r"a condition belongs in an indicator, \mathbf{1}(...)", node.children[1])

    def dots(self, node: Any) -> sympy.Expr:
        raise self.error(r"dots leave the terms to be guessed; write a \sum or a \prod", node)

    def arrow(self, node: Any) -> sympy.Expr:
        raise self.error(r"an arrow belongs in a script, as in (x)_{n\uparrow}", node)

    def lined(self, node: Any) -> sympy.Expr:
        raise self.error(r"a line covers the whole exponent, as in x^{\overline{n-1}}", node)
