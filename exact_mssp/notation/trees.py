"""Parses a passage into a tree of formula.lark, and answers questions about its shape."""

from __future__ import annotations

import functools
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken

from exact_mssp.notation.calls import mark_calls
from exact_mssp.notation.passage import Passage
from exact_mssp.notation.tokens import Name, tokenize
from exact_mssp.notation.vocabulary import Vocabulary


@functools.cache
def _grammar() -> Lark:
    return Lark.open("formula.lark", rel_to=__file__, parser="lalr", start=["start", "conditions"])


def parse(passage: Passage, vocabulary: Vocabulary, rule: str = "start") -> Tree:
    tokens = tokenize(passage, vocabulary.names())
    mark_calls(tokens, passage, vocabulary)
    parser = _grammar().parse_interactive(start=rule)
    try:
        for token in tokens:
            parser.feed_token(token)
        return parser.feed_eof()
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise passage.error("the formula ends too early", passage.stop) from None
        is_relation = error.token.type == "RELATION"
        problem = "a relation is not understood here" if is_relation else "this was not expected"
        raise passage.error(problem, error.token.start_pos or 0) from None


def first_token(node: Any) -> Token:
    return node if isinstance(node, Token) else first_token(node.children[0])


def alone(node: Any) -> Any:
    """The innermost node that is all of `node`."""
    wrappers = ("sum", "term", "run", "power")
    is_wrapper = isinstance(node, Tree) and node.data in wrappers and len(node.children) == 1
    return alone(node.children[0]) if is_wrapper else node


def is_a(node: Any, rule: str) -> bool:
    return isinstance(node, Tree) and node.data == rule


def is_group(node: Any, *brackets: str) -> bool:
    return is_a(node, "group") and first_token(node).value in brackets


def items(group: Any) -> list[Any]:
    """What stands between a group's commas."""
    return list(group.children[1::2])


def unbraced(node: Any) -> Any:
    """The innermost node that is all of `node`, leaving out the braces of a script."""
    node = alone(node)
    return alone(node.children[1]) if is_group(node, "{") and len(items(node)) == 1 else node


def lone_name(node: Any) -> Name | None:
    token = first_token(node)
    return token if is_a(alone(node), "name") and isinstance(token, Name) else None


def is_fraction(node: Any) -> bool:
    return (is_a(node, "paired") or is_a(node, "infix")) and "frac" in node.children


def is_fraction_of_numbers(node: Any) -> bool:
    if not is_fraction(node):
        return False
    tokens = node.scan_values(lambda token: token.type not in ("OPEN", "CLOSE", "PAIRED", "INFIX"))
    return [token.type for token in tokens] == ["NUMBER", "NUMBER"]


def is_bracketed_script(content: Any) -> bool:
    """Whether it prints in brackets. Such scripts rise for some authors, and fall for others."""
    if is_group(content, "{"):
        return is_group(alone(content.children[1]), "(", "[")
    return is_group(content, "[")


def is_bare_call(factor: Tree) -> bool:
    """Whether it starts with a function whose argument has no brackets, as in log x."""
    call: Any = factor.children[0]
    return is_a(call, "call") and not is_group(call.children[-1], "(", "[", r"\{")
