r"""Rewrites TeX's tree so that formulas which print alike are alike.

Spacing, sizes and invisible braces become blanks, every argument gets braces, and a subscript
comes before its superscript: {\alpha}^2_0 becomes \alpha_{0}^{2}.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Collection

from exact_mssp.syntax import notation
from exact_mssp.syntax.displays import has_relation
from exact_mssp.syntax.tex.tokens import SourceText, tokenize
from exact_mssp.syntax.tex.tree import (
    Cursor,
    Kind,
    Node,
    Nodes,
    grouped,
    in_characters,
    letters_of,
    split,
)
from exact_mssp.terms.names import DECORATIONS, GREEK

_INFIXES = (r"\over", r"\choose", r"\atop", r"\brack", r"\brace")
_STACKED_IN = {"(": r"\choose", "[": r"\brack", r"\{": r"\brace"}
_LENGTH = re.compile(r"\s*-?[0-9.]+\s*(?:mu|pt|em|ex|mm|cm)\s*")
_SEVERAL_DIGITS = re.compile(r"[0-9]+\.[0-9]+|[0-9]{2,}")
_LETTERS = re.compile("[A-Za-z]{2,}")
_WORD = re.compile(r"(?:[a-z]\.){2,}|[A-Za-z](?:[A-Za-z0-9_]|(?<=[a-z]{2})-(?=[a-z]{2}))*")
_QUOTES = "\"`'“”"
_LONGEST_LOOK_AHEAD = 40


def typeset(nodes: Nodes, names: Collection[str] = ()) -> list[Node]:
    """Return the tree of a formula that may use `names`, rewritten as it prints.

    Outside its $...$, if it has any, the formula is text.
    """
    typesetter = _Typesetter(_known_words(frozenset(names)))
    has_math = any(node.kind is Kind.MATH for node in nodes)
    return typesetter.text(nodes) if has_math else typesetter.math(nodes)


@functools.lru_cache(maxsize=64)
def _known_words(names: frozenset[str]) -> Collection[str]:
    return GREEK.union(*(name.split("_") for name in names))


def characters_ahead(cursor: Cursor, most: int = _LONGEST_LOOK_AHEAD) -> str:
    """Return the characters that come next, up to anything that is not one."""
    characters = ""
    for node in cursor.nodes[cursor.place : cursor.place + most]:
        if node.kind is not Kind.TOKEN or len(node.text) != 1:
            break
        characters += node.text
    return characters


def _token(text: str, place: Node) -> Node:
    return Node(Kind.TOKEN, text, place.span)


def _braces(content: Nodes, place: Node) -> Node:
    return Node(Kind.BRACES, "{", place.span, content)


def _printed(nodes: Nodes) -> list[Node]:
    return [node for node in nodes if not node.is_blank]


class _Typesetter:
    def __init__(self, words: Collection[str]) -> None:
        self._words = words

    def math(self, nodes: Nodes) -> list[Node]:
        cursor, printed = Cursor(in_characters(nodes)), list[Node]()
        while cursor:
            if cursor.sees(Kind.TOKEN, "^", "_"):
                self._add_script(cursor, printed)
            elif cursor.sees(Kind.ENVIRONMENT):
                self._add_environment(cursor.take(), printed)
            else:
                printed += self._item(cursor)
        return printed

    def text(self, nodes: Nodes) -> list[Node]:
        """Return the nodes as they print in text, where runs of letters are words."""
        characters = [_token("_", x) if x.text == r"\_" else x for x in in_characters(nodes)]
        cursor, rewritten = Cursor(characters), []
        while cursor:
            if word := _WORD.match(characters_ahead(cursor)):
                first, *_, last = [cursor.take() for _ in word[0]] * 2
                span = first.span.through(last.span)
                rewritten.append(Node(Kind.WORD, word[0], span, doubt=first.doubt))
            elif (node := cursor.take()).text not in _QUOTES:
                rewritten.append(node)
        return self.math(rewritten)

    def _add_script(self, cursor: Cursor, printed: list[Node]) -> None:
        mark = cursor.take()
        argument = self._argument(cursor, mark)
        if not _printed(argument.children):
            return
        while printed and printed[-1].is_a(Kind.TOKEN, " ", r"\quad", r"\qquad"):
            printed.pop()
        is_lowered = mark.text == "_" and not _series_follows(cursor)
        place = _before_superscript(printed) if is_lowered else len(printed)
        printed[place:place] = [mark, argument]

    def _add_environment(self, environment: Node, printed: list[Node]) -> None:
        name, cursor = environment.text.removesuffix("*"), Cursor(environment.children)
        notation.skip_arguments(name, cursor)
        content = self.math(cursor.rest())
        before = _printed(printed)[-1].text if _printed(printed) else ""
        lines = [line for line in split(content, lambda x: x.text == r"\\")[0] if _printed(line)]
        is_stack = len(lines) == 2 and not any(node.text == "&" for node in content)
        if is_stack and name in notation.BRACKETED_MATRICES:
            infix = _token(notation.BRACKETED_MATRICES[name], environment)
            printed.append(_braces([*lines[0], infix, *lines[1]], environment))
        elif name not in (*notation.CASES, *notation.DISPLAYS):
            raise environment.error(f"the environment {environment.text} is not understood")
        elif is_stack and "matrix" in name and before in _STACKED_IN:
            printed.append(
                _braces([*lines[0], _token(r"\atop", environment), *lines[1]], environment)
            )
        elif name in notation.CASES or before in (r"\{", r"\lbrace"):
            printed.append(Node(Kind.ROWS, name, environment.span, content))
        else:
            printed += [_token(" ", environment), *content, _token(" ", environment)]

    def _item(self, cursor: Cursor) -> list[Node]:
        node = cursor.take()
        if node.doubt:
            raise node.error(node.doubt)
        if node.kind is Kind.BRACES:
            return self._free_group(node)
        if node.kind is Kind.MATH:
            return [_token(" ", node), *self.math(node.children), _token(" ", node)]
        if node.kind is not Kind.TOKEN:
            return [node]
        if node.text in ("{", "$") or node.text.startswith(r"\begin{"):
            raise node.error("this bracket is never closed")
        if node.text == "}" or node.text.startswith(r"\end{"):
            raise node.error("this bracket closes nothing of its kind")
        return self._command(node, cursor) if node.text[0] in "\\~" else [node]

    def _command(self, command: Node, cursor: Cursor) -> list[Node]:
        name, blank = command.text, _token(" ", command)
        if name in notation.USUAL_MACROS:
            tokens = tokenize(SourceText(notation.USUAL_MACROS[name]))
            return self.math(grouped(token._replace(span=command.span) for token in tokens))
        if name == r"\allowbreak":  # It may stand inside a long number.
            return []
        if name in notation.INVISIBLE:
            for _ in range(notation.INVISIBLE[name]):
                cursor.accept(Kind.TOKEN, "*")
                cursor.argument()
            return [blank]
        if name in notation.SKIPS and (length := _LENGTH.match(characters_ahead(cursor))):
            cursor.place += length.end()
            return [blank]
        if name in notation.SIZES:
            return [_sized(command, cursor)]
        if name == r"\\":
            cursor.accept(Kind.TOKEN, "*")
            if re.match(rf"\[{_LENGTH.pattern}\]", characters_ahead(cursor)):
                cursor.option()
            return [command]
        if name in notation.LOOKS or name in notation.BRACES_WITH_A_REMARK:
            return self._look(command, cursor)
        if name in notation.FONT_SWITCHES:
            font = _token(notation.FONT_SWITCHES[name], command)
            return self.math([font, _braces(cursor.rest(), command)])
        if name in notation.UPRIGHT:
            cursor.accept(Kind.TOKEN, "*")
            return self._upright(command, cursor.argument())
        if name in DECORATIONS:
            return self._decorated(command, cursor)
        if name in (*notation.FRACTIONS, *notation.BINOMIALS):
            top = self._argument(cursor, command, is_last=False)
            bottom = self._argument(cursor, command)
            return [
                command._replace(span=command.span.through(bottom.span), children=[top, bottom])
            ]
        if name == r"\sqrt":
            return [self._root(command, cursor)]
        if name == r"\genfrac":
            return [self._stacked(command, cursor)]
        if name in (*notation.LABELLED, r"\xrightarrow"):
            return self._labelled(command, cursor)
        if name == r"\not" and (sign := letters_of(cursor.argument())):
            if len(sign) == 1 and sign.isalpha():  # As in z_{\not i}, for all but one.
                return [_token(r"\setminus", command), _token(sign, command)]
            return [_token({"=": r"\ne", r"\in": r"\notin"}.get(sign, name), command)]
        return [command]

    def _look(self, command: Node, cursor: Cursor) -> list[Node]:
        cursor.option("<", ">")  # The slides that show it.
        if command.text in (r"\added", r"\replaced"):
            cursor.option()
        for _ in range(notation.LOOKS.get(command.text, 0)):
            cursor.argument()
        cursor.skip_blanks()
        if (group := cursor.peek()) and has_relation(group.children) and group.kind is Kind.BRACES:
            printed = self.math(cursor.argument())
        else:
            printed = self._item(cursor) if cursor else []
        if command.text == r"\replaced":  # The second argument is the old text.
            cursor.argument()
        cursor.skip_blanks()
        if command.text in notation.BRACES_WITH_A_REMARK and cursor.accept(Kind.TOKEN, "_", "^"):
            cursor.argument()
        return printed

    def _upright(self, command: Node, content: Nodes) -> list[Node]:
        printed = self.text(content)
        is_prose = any(node.kind in (Kind.WORD, Kind.MATH) for node in [*printed, *content])
        is_arithmetic = any(node.text in "+-/" for node in printed) and command.text[1] == "m"
        if is_prose and not is_arithmetic:
            return printed
        return _invisibly_braced(printed, _braces(content, content[0] if content else command))

    def _decorated(self, command: Node, cursor: Cursor) -> list[Node]:
        argument = self._argument(cursor, command)
        content = _printed(argument.children)
        letters = "".join(node.text for node in content)
        if DECORATIONS[command.text] == "bold":
            if letters in notation.SIGNS:
                return content
            if len(content) > 1 and letters.isalpha():
                return [Node(Kind.WORD, letters, command.span.through(argument.span))]
        return [command._replace(children=argument.children)]

    def _root(self, command: Node, cursor: Cursor) -> Node:
        cursor.skip_blanks()
        opening, index = cursor.peek(), letters_of(cursor.option()).replace(" ", "")
        if opening and opening.text == "[" and not re.fullmatch("[1-9][0-9]?", index):
            raise opening.error("the index of a root is from 1 to 99; or write x^{1/n}")
        return command._replace(children=[self._argument(cursor, command)], base=index)

    def _stacked(self, command: Node, cursor: Cursor) -> Node:
        opening, _, rule, _ = (letters_of(cursor.argument()) for _ in range(4))
        if opening not in _STACKED_IN or not re.fullmatch("0(pt|mm|cm)", rule):
            raise command.error(r"\genfrac is understood with brackets and no rule")
        top, bottom = self._argument(cursor, command, False), self._argument(cursor, command)
        return _braces([top, _token(_STACKED_IN[opening], command), bottom], command)

    def _labelled(self, command: Node, cursor: Cursor) -> list[Node]:
        """Take a sign with a label over or under it.

        A relation has the label among its children, and anything else has it as a script.
        """
        below, label = cursor.option(), cursor.argument()
        if command.text == r"\xrightarrow":
            sign = _token(r"\to", command)
        elif len(signs := _printed(self.math(cursor.argument()))) == 1:
            sign = signs[0]
        else:
            raise command.error(f"{command.text} is understood on one relation")
        labels = [_braces(self.math(each), command) for each in (below, label)]
        if notation.SIGNS.get(sign.text, (None,))[0] is not Kind.RELATION:
            return [sign, _token("_" if command.text == r"\underset" else "^", command), labels[1]]
        return [sign._replace(span=command.span, children=[*sign.children, *labels])]

    def _free_group(self, group: Node) -> list[Node]:
        r"""Return braces that are no argument as invisible, unless they bound \over or \choose."""
        content = self.math(group.children)
        if any(node.is_a(Kind.TOKEN, *_INFIXES) for node in content):
            return [_braces(content, group)]
        return _invisibly_braced(content, group)

    def _argument(self, cursor: Cursor, command: Node, is_last: bool = True) -> Node:
        """Take an argument, in braces: a group, or else the one token that TeX takes."""
        cursor.skip_blanks()
        name, ahead = command.text, characters_ahead(cursor)
        if (node := cursor.peek()) is None:
            raise command.span.end.error("the formula ends too early")
        if node.kind is Kind.BRACES:
            return cursor.take()._replace(children=self.math(node.children))
        if is_last and (number := _SEVERAL_DIGITS.match(ahead)):
            raise node.error(f"LaTeX gives {name} only one digit; write {{{number[0]}}}")
        if (word := _LETTERS.match(ahead)) and word[0] in self._words:
            if name != "_":
                raise node.error(f"LaTeX gives {name} only one letter; write {{{word[0]}}}")
            return _braces([cursor.take() for _ in word[0]], node)
        is_one_thing = node.text.lstrip("\\").isalnum() or node.text in (*"∞*•·.+-{'", r"\ast")
        if node.text in "+-." and cursor.peek(1) and characters_ahead(cursor, 2)[1:].isalnum():
            is_one_thing = False
        if not is_one_thing or node.text in (*notation.INVISIBLE, *notation.SIZES):
            raise node.error(f"LaTeX gives {name} only one character; put its part in braces")
        return _braces(self._item(cursor), node)


def _sized(size: Node, cursor: Cursor) -> Node:
    """Return a blank for a size, which is invisible; or for a sized bar, that side's bar."""
    cursor.skip_blanks()
    if size.text in (r"\left", r"\right") and cursor.accept(Kind.TOKEN, "."):
        return _token(" ", size)
    is_left = size.text == r"\left" or size.text.endswith("l")
    is_right = size.text == r"\right" or size.text.endswith("r")
    if (is_left or is_right) and cursor.accept(Kind.TOKEN, "|", r"\vert"):
        return _token(r"\lvert" if is_left else r"\rvert", size)
    return _token(" ", size)


def _invisibly_braced(content: Nodes, group: Node) -> list[Node]:
    """Return the content of braces that do not print.

    Around more than one thing with its scripts, the braces are marked, for a later check.
    """
    blank, things = _token(" ", group), _printed(content)
    while len(things) > 2 and things[-2].is_a(Kind.TOKEN, "^", "_"):
        things = things[:-2]
    if len(things) < 2:
        return [blank, *content, blank]
    opening, closing = (Node(Kind.HIDDEN_BRACE, text, group.span) for text in "{}")
    return [opening, *content, closing]


def _series_follows(cursor: Cursor) -> bool:
    """Return whether the subscript just read is the first of pFq."""
    following = cursor.nodes[cursor.place : cursor.place + 6]
    ignored = (*notation.INVISIBLE, *notation.UPRIGHT, " ")
    return letters_of([x for x in following if x.text not in ignored]).startswith("F_")


def _before_superscript(printed: Nodes) -> int:
    """Return where the superscript that ends the nodes starts; their length if none does."""
    end = len(printed)
    while end and printed[end - 1].is_blank:
        end -= 1
    return end - 2 if end > 1 and printed[end - 2].is_a(Kind.TOKEN, "^") else len(printed)
