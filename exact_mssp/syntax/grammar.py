"""The one grammar. It builds the expression for a formula's nodes, from its terms down to atoms."""

from __future__ import annotations

import functools
import itertools
import operator
from collections import deque
from collections.abc import Callable
from typing import Any

import sympy

from exact_mssp.syntax import calls, chances, dots, integrals, lists, names, scripts, shapes, sums
from exact_mssp.syntax.factors import runs_of, terms_of
from exact_mssp.syntax.reader import Built, Factor, Reader
from exact_mssp.syntax.shapes import ROUND_OR_SQUARE
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, split_at
from exact_mssp.terms import functions, operations
from exact_mssp.terms.written import Listed, Run, SetOperation

_MOST_SIGNS_IN_A_TERM = 12
_OF_TWO_PARTS: dict[str, Callable[..., sympy.Expr]] = {
    "binom": functions.binomial,
    "brack": functions.stirling_first,
    "brace": functions.stirling_second,
    "min": functions.least,
    "max": functions.greatest,
}
_STACKED_IN = {"(": "binom", "[": "brack", r"\{": "brace"}
_ON_SETS = ("cap", "cup", "setminus")


class Grammar(Reader):
    """Builds the SymPy expression for a formula's nodes, with its letters as they are written."""

    def formula(self, nodes: Nodes, place: Node) -> sympy.Expr:
        """Return a whole formula, with its letters as they are written."""
        try:
            value = self.value(nodes, place)
        except RecursionError:
            raise place.error("the formula is nested too deeply") from None
        self.check_names()
        return value

    def value(self, nodes: Nodes, place: Node) -> sympy.Expr:
        if any(node.is_a(Kind.INFIX, *_ON_SETS) for node in nodes):
            (left, *others), signs = split_at(nodes, Kind.INFIX)
            self.doubt(signs[0], "a set stands where a value is expected")
            value = self.value(left, place)
            for infix, right in zip(signs, others):
                value = SetOperation(infix.text, value, self.value(right, infix))
            return value
        outer, self.open_indices = self.open_indices, []
        terms: list[Any] = []
        for sign, term in terms_of([node for node in nodes if node.kind is not Kind.GAP]):
            if sign and sign.text == "+" and (ellipsis := shapes.lone(term, Kind.DOTS)):
                terms.append(ellipsis)
                continue
            ended, first_use = set(self.open_indices), len(self.uses)
            value = self._term(term, sign or place)
            is_negated = sign is not None and sign.text == "-"
            terms.append(self.apply(place, operator.neg, value) if is_negated else value)
            for name, use in self.uses[first_use:]:
                if sign and name in ended:
                    self._check_is_not_the_index(name, use, sign)
        self.open_indices = outer
        return sympy.Add(*dots.with_runs(terms, functools.partial(self._over, sympy.Sum)))

    def _over(self, kind: Callable[..., sympy.Expr], ellipsis: Node, run: Run) -> sympy.Expr:
        self.mention(ellipsis, run)
        return kind(run.item, (run.index, run.first, run.last))

    def _check_is_not_the_index(self, name: str, use: Node, sign: Node) -> None:
        problem = (
            f"is this {name} the index of the sum or product before the {sign.text}? "
            "Put brackets around its terms, or around the whole of it"
        )
        self.vocabulary.choose(use, problem, f"a sum or product ends at the next {sign.text}")

    def _term(self, nodes: Nodes, place: Node) -> sympy.Expr:
        sign, factors = 1, list[Factor]()
        for signs, adjacent in runs_of(self, nodes, place):
            minuses = [each for each in signs if each.text == "-"]
            if minuses and any(factor.atom.kind is Kind.BIG for factor in factors):
                raise signs[0].error("after a sum or product, put a negative factor in ( )")
            sign *= (-1) ** len(minuses)
            for left, right in itertools.pairwise(adjacent):
                _check_neighbours(left, right)
            factors += self._after_a_slash(adjacent) if adjacent[0].divides else adjacent
        for factor in factors:
            if _is_bare_call(factor.atom) and (factor is not factors[-1] or factor.suffixes):
                problem = "where does this function's argument end? Add brackets"
                if factor.suffixes:
                    raise factor.atom.error(problem)
                self.vocabulary.choose(factor.atom, problem, "log takes only the next factor")
        signs = [factor.atom for factor in factors if factor.atom.kind is Kind.BIG]
        if len(signs) > _MOST_SIGNS_IN_A_TERM:
            raise signs[-1].error("the formula is nested too deeply")
        value = self.product(factors[0].atom, self.take_all(deque(factors)))
        return value if sign == 1 else self.apply(place, operator.neg, value)

    def _after_a_slash(self, adjacent: list[Factor]) -> list[Factor]:
        if len(adjacent) == 1 or adjacent[0].atom.kind is Kind.BIG:
            return adjacent
        if adjacent[1].atom.kind is Kind.DIFFERENTIAL:
            return adjacent
        ways = ("a/b c is (a/b) c", "a/b c is a/(b c)")
        if self.vocabulary.choose(adjacent[1].atom, sums.ABOVE_OR_BELOW, *ways):
            return [factor._replace(divides=True) for factor in adjacent]
        return adjacent

    def take_all(self, factors: deque[Factor]) -> list[Built]:
        built = super().take_all(factors)
        if not any(each.atom.kind is Kind.DOTS for each in built):
            return built
        values = [each.atom if each.atom.kind is Kind.DOTS else each.value for each in built]
        values = dots.with_runs(values, functools.partial(self._over, sympy.Product))
        return [Built(built[0].atom, value) for value in values]

    def take_factor(self, factors: deque[Factor]) -> list[Built]:
        factor = factors.popleft()
        atom = factor.atom
        if atom.kind is Kind.BIG:
            return sums.take_big_operator(self, factor, factors)
        if atom.kind is Kind.DOTS:
            return [Built(atom, sympy.S.One)]
        if atom.kind in (Kind.INTEGRAL, Kind.LIMIT) and factor.divides:
            raise atom.error("put brackets around an integral or a limit that divides")
        if atom.kind is Kind.INTEGRAL:
            return [Built(atom, integrals.take_integral(self, factor, factors))]
        if atom.kind is Kind.LIMIT:
            return [chances.take_limit(self, factor, factors)]
        value = scripts.read_with_suffixes(self, factor)
        return [Built(atom, self._reciprocal(value, atom) if factor.divides else value)]

    def _reciprocal(self, value: sympy.Expr, place: Node) -> sympy.Expr:
        return self.apply(place, sympy.Pow, value, -1)

    def atom(self, node: Node) -> sympy.Expr:
        match node.kind:
            case Kind.NUMBER:
                return self.apply(node, operations.decimal, node.text)
            case Kind.NAME:
                return names.read_name(self, node)
            case Kind.CALL:
                return calls.read_call(self, node)
            case Kind.BRACKETS:
                return self._brackets(node)
            case Kind.PAIRED if len(node.children) == 2:
                return self._paired(node, node.text, node.children[:1], node.children[1:])
            case Kind.ROOT:
                radicand = self.value(node.children, node)
                return self.apply(node, operations.root, radicand, int(node.text))
            case Kind.INDICATOR:
                return lists.read_indicator(self, node)
            case Kind.ROWS:
                return chances.read_cases(self, node)
            case Kind.DIFFERENTIAL:
                self.differentials.append((node, sympy.Dummy()))
                return self.differentials[-1][1]
            case Kind.LINE:
                return self._lined_name(node)
        raise node.error("this was not expected")

    def _lined_name(self, line: Node) -> sympy.Expr:
        """Read a letter with a line over or under it, which outside an exponent is a name."""
        if not (letter := shapes.lone(line.children, Kind.NAME)):
            raise line.error(r"a line covers the whole exponent, as in x^{\overline{n-1}}")
        base = letter.base + ("bar" if line.text == "up" else "under")
        text = base + letter.text.removeprefix(letter.base)
        return names.read_name(self, letter._replace(text=text, base=base))

    def _brackets(self, group: Node) -> sympy.Expr:
        bracket, inside = group.text, group.children
        if bracket == "[" and has(inside, Kind.RELATION):
            return lists.read_indicator(self, Node(Kind.INDICATOR, "", group.span, [group]))
        if bracket in (*ROUND_OR_SQUARE, "[)", "(]"):
            if commas := split_at(inside, Kind.SEPARATOR)[1]:
                self.doubt(commas[0], "a list stands where a value is expected")
                return Listed(bracket, lists.read_list(self, inside, group))
            if (phrase := lists.read_phrase(self, inside)) is not None:
                self.doubt(group, lists.WORDS_FOR_A_VALUE)
                return phrase
        stack = shapes.lone(inside, Kind.BRACKETS, "{") if bracket in _STACKED_IN else None
        if stack and any(node.is_a(Kind.INFIX, "atop") for node in stack.children):
            inside = stack.children
        if any(node.kind is Kind.INFIX and node.text not in _ON_SETS for node in inside):
            return self._infix(bracket, inside)
        if bracket == "|":
            return calls.read_absolute(self, group)
        value = self.value(inside, group)
        is_rounding = bracket in ("floor", "ceiling")
        return self.apply(group, functions.call, bracket, value) if is_rounding else value

    def _infix(self, bracket: str, inside: Nodes) -> sympy.Expr:
        (top, bottom, *others), (sign, *_) = split_at(inside, Kind.INFIX)
        if others:
            raise sign.error("this needs braces around its two parts")
        if sign.text == "atop" and bracket in _STACKED_IN:
            return self._paired(sign, _STACKED_IN[bracket], top, bottom)
        if sign.text in ("min", "max") and bracket in ("{", *ROUND_OR_SQUARE):
            if not all(self._is_one_factor(side, sign) for side in (top, bottom)):
                raise sign.error(rf"how far does this reach? Write \{sign.text}(a, b)")
        elif bracket != "{" or sign.text == "atop":
            raise sign.error("this needs braces around its two parts")
        return self._paired(sign, sign.text, top, bottom)

    def _is_one_factor(self, nodes: Nodes, place: Node) -> bool:
        if len(terms_of(nodes)) > 1:
            return False
        return [(len(s), len(factors)) for s, factors in runs_of(self, nodes, place)] == [(0, 1)]

    def _paired(self, sign: Node, name: str, top: Nodes, bottom: Nodes) -> sympy.Expr:
        above, below = self.value(top, sign), self.value(bottom, sign)
        if name == "frac":
            return self.apply(sign, operator.mul, above, self._reciprocal(below, bottom[0]))
        return self.apply(sign, _OF_TWO_PARTS[name], above, below)


def _is_bare_call(atom: Node) -> bool:
    """Return whether the atom is a function whose argument has no brackets, as in log x."""
    return atom.kind is Kind.CALL and not atom.children[-1].is_a(Kind.BRACKETS, *ROUND_OR_SQUARE)


def _check_neighbours(left: Factor, right: Factor) -> None:
    if left.atom.kind is not Kind.NUMBER or left.suffixes:
        return
    if right.atom.kind is Kind.NUMBER:
        raise right.atom.error("two numbers stand side by side")
    if shapes.is_fraction_of_numbers(right.atom) and not right.suffixes:
        raise right.atom.error(r"this may be a mixed number; write + or \cdot before it")
