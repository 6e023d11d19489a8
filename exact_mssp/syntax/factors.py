"""Cuts a formula into terms, and a term into factors, each with its scripts and arguments."""

from __future__ import annotations

import re

from exact_mssp.syntax import names, shapes, words
from exact_mssp.syntax.reader import Factor, Reader, Suffix
from exact_mssp.syntax.shapes import ROUND_OR_SQUARE
from exact_mssp.syntax.tex.tree import Cursor, Kind, Node, Nodes, has, span_of
from exact_mssp.syntax.vocabulary import Vocabulary
from exact_mssp.terms.names import GREEK

DIGAMMA = re.compile(r"[pP]si((?:prime)*)")

_BEFORE_A_SIGNED_VALUE = (Kind.SIGN, Kind.TIMES, Kind.DIVIDE, Kind.CARET, Kind.UNDERSCORE)
_WHOLE_ATOMS = (
    *(Kind.BRACKETS, Kind.PAIRED, Kind.DIFFERENTIAL, Kind.DOTS, Kind.ROWS, Kind.LINE),
    *(Kind.BIG, Kind.INTEGRAL, Kind.LIMIT),
)
_MISPLACED = {
    Kind.RELATION: "a relation is not understood here",
    Kind.SEPARATOR: "a list stands where a value is expected",
    Kind.BAR: "this bracket is never closed",
    Kind.ARROW: r"an arrow belongs in a script, as in (x)_{n\uparrow}",
    Kind.INFIX: "this needs braces around its two parts",
}


def terms_of(nodes: Nodes) -> list[tuple[Node | None, Nodes]]:
    """Return the terms of a formula, each with the + or - before it."""
    terms: list[tuple[Node | None, list[Node]]] = [(None, [])]
    for node in nodes:
        current = terms[-1][1]
        if node.kind is Kind.SIGN and current and current[-1].kind not in _BEFORE_A_SIGNED_VALUE:
            terms.append((node, []))
        else:
            current.append(node)
    return [*terms]


def runs_of(reader: Reader, nodes: Nodes, place: Node) -> list[tuple[list[Node], list[Factor]]]:
    """Return the runs of adjacent factors between a term's * and /, each with its signs."""
    cursor, runs = _FactorCursor(nodes, reader, place), []
    divides = False
    while True:
        signs = []
        while sign := cursor.accept(Kind.SIGN):
            signs.append(sign)
        adjacent = [cursor.factor()._replace(divides=divides)]
        while cursor and not cursor.sees(Kind.TIMES) and not cursor.sees(Kind.DIVIDE):
            adjacent.append(cursor.factor())
        runs.append((signs, adjacent))
        if not cursor:
            return runs
        divides = cursor.take().kind is Kind.DIVIDE


def is_set_letter(name: str, vocabulary: Vocabulary) -> bool:
    is_capital = re.fullmatch(r"[A-Z](_\w+)?", name) is not None
    return is_capital and not vocabulary.is_scalar(name)


def operator_of(name: Node, reader: Reader) -> str | None:
    """Return the operator that a name spells (P, E, Var, ...), unless it is the formula's own."""
    vocabulary = reader.vocabulary
    if names.is_own(reader, name) or vocabulary.is_function(name.base):
        return None
    if vocabulary.masses(name.text) or (name.children and name.base in ("V", "p")):
        return None
    return words.OPERATORS.get(name.base)


class _FactorCursor(Cursor):
    def __init__(self, nodes: Nodes, reader: Reader, place: Node) -> None:
        super().__init__(nodes)
        self._reader, self._end = reader, (nodes[-1] if nodes else place).span.end

    def factor(self) -> Factor:
        atom, suffixes = self._atom(), []
        while self.sees(Kind.FACTORIAL) or self.sees(Kind.CARET) or self.sees(Kind.UNDERSCORE):
            mark = self.take()
            suffixes.append(Suffix(mark) if mark.kind is Kind.FACTORIAL else self._script(mark))
        return Factor(atom, suffixes)

    def _script(self, mark: Node) -> Suffix:
        sign = self.accept(Kind.SIGN)
        if sign and not self:  # The positive part, (x)^+.
            return Suffix(mark, [sign])
        return Suffix(mark, [*filter(None, [sign]), self._atom(is_script=True)])

    def _atom(self, is_script: bool = False) -> Node:
        if not self:
            raise self._end.error("the formula ends too early")
        node = self.take()
        if node.kind in _WHOLE_ATOMS:
            return node
        if node.kind is Kind.ROOT:
            return node if node.children else node._replace(children=[self._atom()])
        if node.kind is Kind.INDICATOR or (not is_script and self._starts_indicator(node)):
            return self._indicator(node)
        if node.kind is Kind.NAME:
            return self._name_or_call(node)
        if node.kind is Kind.NUMBER or node.kind is Kind.CALL:
            return node
        raise node.error(_MISPLACED.get(node.kind, "this was not expected"))

    def _starts_indicator(self, node: Node) -> bool:
        """Return whether this starts 1(k = 1) or I(k = 1), or has such a subscript."""
        if node.text == "Indicator":
            return True
        is_letter = node.base == "I" and not self._reader.vocabulary.is_scalar("I")
        if not is_letter and not node.is_a(Kind.NUMBER, "1"):
            return False
        if node.children:
            return shapes.has_condition(node.children)
        following = self.peek(1 if self.sees(Kind.UNDERSCORE) else 0)
        return bool(
            following and following.kind is Kind.BRACKETS and shapes.has_condition([following])
        )

    def _indicator(self, sign: Node) -> Node:
        """Take an indicator, whose children are its subscript, or its bracket, or both."""
        if sign.text in self._reader.bound:
            raise sign.error(r"this letter is also an index; write \mathbf{1}(...)")
        parts = [Node(Kind.BRACKETS, "{", sign.span, sign.children)] if sign.children else []
        if self.accept(Kind.UNDERSCORE):
            parts.append(self._atom())
        if not parts or (not shapes.has_condition(parts) and self.sees(Kind.BRACKETS)):
            parts.append(self._atom())
        return Node(Kind.INDICATOR, sign.text, sign.span, parts)

    def _name_or_call(self, name: Node) -> Node:
        """Take a name, or the call that it starts.

        The children of a call are the name, its superscript if it has one, and the argument.
        """
        reader, start = self._reader, self.place
        if self._is_a_mean_of_a_power(name):
            power = [self.take(), self.take(), self.take()]
            return _call(name, Node(Kind.BRACKETS, "[", span_of(power), power))
        raised = [self._atom(is_script=True)] if self._takes_early_power() else []
        following = self.peek(1)
        is_rising = following is not None and following.kind is Kind.UNDERSCORE  # As in a (b)_n.
        is_a_number = name.base in GREEK - {"Gamma"} or name.base in ("n", "k", "m")
        if self.sees(Kind.BRACKETS, *ROUND_OR_SQUARE) and not (is_rising and is_a_number):
            if self._is_function(name, self.nodes[self.place].children):
                return _call(name, *raised, self.take())
        elif name.text in words.BARE_FUNCTIONS and not reader.vocabulary.is_scalar(name.text):
            return _call(name, *raised, self._atom())
        elif self._is_reserved(name) and name.text in ("Gamma", "min", "max"):
            raise name.error("a function needs brackets around its argument")
        self.place = start
        if self._is_bare_operator(name):
            self.factor()
            subject = self.nodes[start : self.place]
            return _call(name, Node(Kind.BRACKETS, "[", span_of(subject), subject))
        return name

    def _is_a_mean_of_a_power(self, name: Node) -> bool:
        """Return whether the name starts the mean of a power.

        E(X - m)^2 is one, and E[X]^2 is not. Authors use E(X)^2 for both.
        """
        group = self.peek()
        is_raised = self.sees(Kind.CARET, ahead=1) and self.peek(2) is not None
        if not (is_raised and group and group.is_a(Kind.BRACKETS, *ROUND_OR_SQUARE)):
            return False
        if operator_of(name, self._reader) != "E" or has(group.children, Kind.BAR):
            return False
        if len(terms_of(group.children)) > 1:
            return True
        if group.text == "[" or self._reader.vocabulary.choices is None:
            return False
        ways = ("E(X)^2 is the square of the mean", "E(X)^2 is the mean of the square")
        return bool(self._reader.vocabulary.choices.choose(*ways))

    def _takes_early_power(self) -> bool:
        is_simple = self.sees(Kind.NUMBER, ahead=1) or self.sees(Kind.BRACKETS, ahead=1)
        return is_simple and self.accept(Kind.CARET) is not None

    def _is_reserved(self, name: Node) -> bool:
        is_own = self._reader.vocabulary.is_scalar(name.text)
        return name.base in ("pFq", "EPPF") or (words.is_function_word(name.text) and not is_own)

    def _is_bare_operator(self, name: Node) -> bool:
        """Return whether the name is an operator with no bracket after it, as in E K_n."""
        reader, following = self._reader, self.peek()
        if following is None:
            return False
        is_subject = following.kind is Kind.NAME and (
            name.text != "E" or following.text[0].isupper()
        )
        return is_subject and name.text != "V" and operator_of(name, reader) in ("E", "Var")

    def _is_function(self, name: Node, inside: Nodes) -> bool:
        reader, vocabulary = self._reader, self._reader.vocabulary
        if self._is_reserved(name) or vocabulary.is_function(name.base):
            return True
        if name.base in GREEK and _has_as_a_number(inside, name):
            return False
        if DIGAMMA.fullmatch(name.base):
            if vocabulary.is_scalar(name.text):
                raise name.error(
                    rf"{name.text} is also a symbol: write \cdot after it for a product, "
                    r"or \operatorname{digamma}(x) for the function"
                )
            return True
        # A list cannot be a factor, so s(n,k) is a function even where s is a symbol.
        if has(inside, Kind.SEPARATOR):
            return True
        if vocabulary.masses(name.text):
            is_of_a_set = bool(inside) and is_set_letter(inside[0].text, vocabulary)
            return is_of_a_set or not vocabulary.is_scalar(name.text)
        if operator_of(name, reader):
            return name.base not in ("p", "V") or _is_an_argument(inside)
        is_a_factor = name.base in vocabulary.factors and not _may_be_a_set(inside, vocabulary)
        if is_a_factor or names.is_own(reader, name):
            return False
        return name.text in words.ORDERS or _is_an_argument(inside)


def _has_as_a_number(nodes: Nodes, name: Node) -> bool:
    """Return whether the name stands in the nodes with no bracket after it, as in Θ(Θ + 1)."""
    for node, following in zip(nodes, [*nodes[1:], None]):
        is_called = following is not None and following.kind in (Kind.BRACKETS, Kind.CARET)
        if node.is_a(Kind.NAME, name.text) and not is_called:
            return True
        if node.kind is not Kind.NAME and _has_as_a_number(node.children, name):
            return True
    return False


def _may_be_a_set(inside: Nodes, vocabulary: Vocabulary) -> bool:
    if not inside or inside[0].base in vocabulary.factors or vocabulary.masses(inside[0].text):
        return False
    return is_set_letter(inside[0].text, vocabulary) or shapes.is_margin(inside[0])


def _call(name: Node, *parts: Node) -> Node:
    return Node(Kind.CALL, name.text, name.span.through(parts[-1].span), [name, *parts])


def _is_an_argument(inside: Nodes) -> bool:
    """Return whether what stands in a bracket is an argument, and not a factor.

    Nobody brackets a factor that is one name, a set or an event; a factor has arithmetic.
    """
    if has(inside, Kind.RELATION, Kind.BAR) or (len(inside) == 1 and shapes.is_margin(inside[0])):
        return True
    if any(x.is_a(Kind.INFIX, "cap", "cup", "setminus") for x in inside):
        return True
    if (listed := shapes.lone(inside, Kind.BRACKETS, r"\{")) and has(listed.children, Kind.DOTS):
        return True
    is_raised = len(inside) == 3 and inside[1].kind is Kind.CARET
    if is_raised and (letter := shapes.lone(inside[2:], Kind.NAME)):
        return letter.text == "c"
    is_of_a_call = len(inside) == 2 and inside[1].kind is Kind.BRACKETS
    if is_of_a_call and inside[0].kind is Kind.NAME:
        return _is_an_argument(inside[1].children)
    return len(inside) == 1 and inside[0].kind is Kind.NAME and not shapes.is_word(inside[0], "new")
