"""The one tree that every reader works on. Each node knows its place in the source."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from exact_mssp.errors import FormulaError
from exact_mssp.syntax.tex.tokens import Span, Token


class Kind(Enum):
    """Names the kinds of node: as TeX sees them, as they print, and as mathematics."""

    # As TeX sees it.
    TOKEN = auto()
    BRACES = auto()
    MATH = auto()
    ENVIRONMENT = auto()
    # As it prints.
    WORD = auto()
    HIDDEN_BRACE = auto()
    ROWS = auto()
    # As mathematics.
    NUMBER = auto()
    NAME = auto()
    DIFFERENTIAL = auto()
    SIGN = auto()
    TIMES = auto()
    DIVIDE = auto()
    CARET = auto()
    UNDERSCORE = auto()
    FACTORIAL = auto()
    SEPARATOR = auto()
    STOP = auto()
    COLON = auto()
    GAP = auto()
    BAR = auto()
    OPEN = auto()
    CLOSE = auto()
    BRACKETS = auto()
    RELATION = auto()
    PAIRED = auto()
    INFIX = auto()
    ROOT = auto()
    BIG = auto()
    INTEGRAL = auto()
    LIMIT = auto()
    INDICATOR = auto()
    ARROW = auto()
    LINE = auto()
    DOTS = auto()
    CALL = auto()


class Node(NamedTuple):
    """A `Node` is one part of a text's tree, with its place in the source.

    The children of a name are its subscript. Its `base` is the name without that. A name `is_word`
    if it was set upright, or has several letters.
    """

    kind: Kind
    text: str
    span: Span
    children: Sequence[Node] = ()
    doubt: str = ""
    base: str = ""
    is_word: bool = False

    def error(self, problem: str) -> FormulaError:
        return self.span.error(problem)

    def is_a(self, kind: Kind, *texts: str) -> bool:
        return self.kind is kind and (not texts or self.text in texts)

    @property
    def is_blank(self) -> bool:
        return self.kind is Kind.TOKEN and self.text.isspace()


Nodes = Sequence[Node]

_DEEPEST, _LONGEST_OPTION = 150, 400


def grouped(tokens: Iterable[Token]) -> list[Node]:
    """Return the tokens as a tree, with braces, mathematics and environments as nodes.

    A mark with no partner stays a token.
    """
    levels: list[tuple[Node | None, list[Node]]] = [(None, [])]

    def abandon() -> None:
        opening, content = levels.pop()
        assert opening is not None
        text = rf"\begin{{{opening.text}}}" if opening.kind is Kind.ENVIRONMENT else opening.text
        levels[-1][1].extend([opening._replace(kind=Kind.TOKEN, text=text), *content])

    def close(kind: Kind, name: str, token: Token) -> bool:
        if not any(opening and opening.is_a(kind, name) for opening, _ in levels):
            return False
        while not (opening := levels[-1][0]) or not opening.is_a(kind, name):
            abandon()
        content = levels.pop()[1]
        span, doubt = opening.span.through(token.span), opening.doubt or token.doubt
        levels[-1][1].append(Node(kind, name, span, content, doubt))
        return True

    for token in tokens:
        text, innermost = token.text, levels[-1][0]
        if text == "}" and close(Kind.BRACES, "{", token):
            continue
        if text.startswith(r"\end{") and close(Kind.ENVIRONMENT, text[5:-1], token):
            continue
        if text == "$" and innermost and innermost.kind is Kind.MATH:
            close(Kind.MATH, text, token)
        elif text in ("{", "$") or text.startswith(r"\begin{"):
            kind = {"{": Kind.BRACES, "$": Kind.MATH}.get(text, Kind.ENVIRONMENT)
            name = text[7:-1] if kind is Kind.ENVIRONMENT else text
            levels.append((Node(kind, name, token.span, doubt=token.doubt), []))
            if len(levels) > _DEEPEST:
                raise token.span.error("the formula is nested too deeply")
        else:
            levels[-1][1].append(Node(Kind.TOKEN, text, token.span, doubt=token.doubt))
    while len(levels) > 1:
        abandon()
    return levels[0][1]


class Cursor:
    """Reads nodes in turn."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes, self.place = nodes, 0

    def __bool__(self) -> bool:
        return self.place < len(self.nodes)

    def peek(self, ahead: int = 0) -> Node | None:
        place = self.place + ahead
        return self.nodes[place] if place < len(self.nodes) else None

    def sees(self, kind: Kind, *texts: str, ahead: int = 0) -> bool:
        if (place := self.place + ahead) >= len(self.nodes):
            return False
        node = self.nodes[place]
        return node.kind is kind and (not texts or node.text in texts)

    def take(self) -> Node:
        self.place += 1
        return self.nodes[self.place - 1]

    def accept(self, kind: Kind, *texts: str) -> Node | None:
        return self.take() if self.sees(kind, *texts) else None

    def rest(self) -> Nodes:
        first, self.place = self.place, len(self.nodes)
        return self.nodes[first:]

    def skip_blanks(self) -> None:
        while self.place < len(self.nodes) and self.nodes[self.place].is_blank:
            self.place += 1

    def option(self, opening: str = "[", closing: str = "]") -> Nodes:
        """Take what a command's optional argument holds; nothing if it has none."""
        self.skip_blanks()
        if not self.sees(Kind.TOKEN, opening):
            return ()
        for end in range(self.place, min(self.place + _LONGEST_OPTION, len(self.nodes))):
            if self.nodes[end].is_a(Kind.TOKEN, closing):
                first, self.place = self.place + 1, end + 1
                return self.nodes[first:end]
        return ()

    def argument(self) -> Nodes:
        """Take what the next braces hold, or else the next token."""
        self.skip_blanks()
        if not self:
            return ()
        node = self.take()
        return node.children if node.kind is Kind.BRACES else [node]


def descendants(nodes: Nodes) -> Iterator[Node]:
    for node in nodes:
        yield node
        if node.children:
            yield from descendants(node.children)


def in_characters(nodes: Nodes) -> list[Node]:
    """Return the nodes with a token for each character of a run of words."""
    found = []
    for node in nodes:
        if node.kind is Kind.TOKEN and " " in node.text[1:] and node.text[0].isalpha():
            places = enumerate(node.text, node.span.start)
            found += [
                node._replace(text=x, span=node.span._replace(start=i, stop=i + 1))
                for i, x in places
            ]
        else:
            found.append(node)
    return found


def span_of(nodes: Nodes) -> Span:
    return nodes[0].span.through(nodes[-1].span)


def doubt_in(nodes: Nodes) -> str:
    return next((node.doubt for node in descendants(nodes) if node.doubt), "")


def split(nodes: Nodes, is_mark: Callable[[Node], bool]) -> tuple[list[list[Node]], list[Node]]:
    """Return the runs of nodes between the marks, and the marks."""
    runs: list[list[Node]] = [[]]
    marks = []
    for node in nodes:
        if is_mark(node):
            marks.append(node)
            runs.append([])
        else:
            runs[-1].append(node)
    return runs, marks


def split_at(nodes: Nodes, *kinds: Kind) -> tuple[list[list[Node]], list[Node]]:
    return split(nodes, lambda node: node.kind in kinds)


def has(nodes: Nodes, *kinds: Kind) -> bool:
    """Return whether one of the nodes, not of their children, is of such a kind."""
    return any(node.kind in kinds for node in nodes)


def letters_of(nodes: Nodes) -> str:
    """Return the texts of the leaves, run together."""
    return "".join(node.text for node in descendants(nodes) if not node.children).strip()


def latex_of(nodes: Nodes) -> str:
    """Return TeX's tree, written out again as LaTeX."""
    pieces = []
    for node in nodes:
        inner = latex_of(node.children)
        if node.kind is Kind.ENVIRONMENT:
            pieces.append(rf"\begin{{{node.text}}}{inner}\end{{{node.text}}}")
        elif node.kind is Kind.TOKEN:
            is_word = node.text.startswith("\\") and node.text[1:].isalpha()
            pieces.append(f"{node.text} " if is_word else node.text)
        else:
            pieces.append(f"{{{inner}}}" if node.kind is Kind.BRACES else f"${inner}$")
    return "".join(pieces)


def stripped(nodes: Nodes, *others: str) -> list[Node]:
    """Return the nodes without blanks, or these other tokens, at either end."""
    kept = [place for place, x in enumerate(nodes) if not x.is_a(Kind.TOKEN, " ", "\n", *others)]
    return list(nodes[kept[0] : kept[-1] + 1]) if kept else []
