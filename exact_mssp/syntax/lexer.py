"""From printed characters, or plain text, to names, numbers and signs."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Collection

from exact_mssp.syntax import notation
from exact_mssp.syntax.brackets import with_brackets
from exact_mssp.syntax.tex.tree import Cursor, Kind, Node, Nodes, descendants, letters_of
from exact_mssp.syntax.typeset import characters_ahead
from exact_mssp.syntax.words import OPERATORS, RESERVED, is_function_word
from exact_mssp.terms.names import DECORATIONS, GREEK, spelled_out

_SERIES = re.compile(r"([0-9]+|[₀-₉]+)F([0-9]+|[₀-₉]+)")
_MARKED_SERIES = re.compile("_([0-9]+)F_([0-9]+)")
_NUMBER = re.compile(r"([0-9]+(?:\.[0-9]+|\.(?![.\s]|$))?|\.[0-9]+)(?:([eE])([-+]?[0-9]+))?")
_DIGITS = re.compile("[0-9]+")
_PRINTED_FLOAT = re.compile(r"[1-9]\.[0-9]*e[-+][0-9]+")
_RAISED = re.compile("(⁻?)([⁰¹²³⁴-⁹]+)")
_LOWERED = re.compile("[₀-₉ᵢⱼₖᵦ]+")
_LETTERS = re.compile(r"[A-Za-z]+|[^\W\d_]")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_PLAIN_SUBSCRIPT = re.compile(r"\s*_\s*([0-9]+|[A-Za-z]+|[^\W\d_]|[•·])")
_EARLY_POWER = re.compile(r"\^([0-9])(?=_)")
_STANDARD_DEVIATION = re.compile(r"sd *[(\[] *[A-Z]")
_STARS = ("*", r"\ast", r"\star")
_MOST_OPEN_INTEGRALS = 4
# What may stand over an = that is still one, as in a definition, a numbered step, or laws.
IN_LAW = "in law"
_LABEL_OF_EQUALS = re.compile(r"|d|\\mathcalD|a\.?s\.?|def\.?|\\Delta|\\triangle|\(\w+\)")


def lex(nodes: Nodes, names: Collection[str] | None, is_latex: bool) -> list[Node]:
    """Return printed characters, or plain text, as names, numbers and signs.

    `names` are the symbols that may occur, or None if any may.
    """
    return _Lexer(names, is_latex).sequence(nodes)


@functools.lru_cache(maxsize=64)
def _bases_of(names: frozenset[str]) -> tuple[set[str], re.Pattern[str]]:
    """Return the names without their subscripts, and a pattern that finds the longest of them."""
    bases = {name.split("_")[0] for name in names}
    return bases, re.compile("|".join(map(re.escape, sorted(bases, key=len, reverse=True))))


class _Lexer:
    def __init__(self, names: Collection[str] | None, is_latex: bool) -> None:
        self._names, self._is_latex = names, is_latex
        self._bases, self._any_base = _bases_of(frozenset(names or ()))
        self._open_integrals = 0

    def sequence(self, nodes: Nodes, in_subscript: bool = False) -> list[Node]:
        cursor, found = Cursor(nodes), list[Node]()
        cursor.skip_blanks()
        while cursor:
            start, count = cursor.place, len(found)
            self._add_next(cursor, found, in_subscript)
            if len(found) == count + 1:
                last = cursor.nodes[cursor.place - 1].span
                found[-1] = found[-1]._replace(span=cursor.nodes[start].span.through(last))
            cursor.skip_blanks()
        return with_brackets(found)

    def _is_known(self, name: str) -> bool:
        return self._names is not None and name in self._names

    def _add_next(self, cursor: Cursor, found: list[Node], in_subscript: bool) -> None:
        node = cursor.nodes[cursor.place]
        if node.kind in (Kind.BRACES, Kind.ROWS):
            found.append(self._group(cursor.take()))
        elif node.kind is Kind.HIDDEN_BRACE:
            found.append(cursor.take())
        elif node.kind is Kind.WORD or node.text in notation.WORD_COMMANDS:
            found.append(self._word(cursor, found))
        elif node.text in DECORATIONS:
            found.append(self._decorated(cursor))
        elif series := self._series(cursor):
            found.append(series)
        elif number := self._number(cursor, in_subscript):
            found.append(number)
        elif raised := _RAISED.match(characters_ahead(cursor)):
            cursor.place += raised.end()
            found.append(Node(Kind.CARET, "^", node.span))
            if raised[1]:
                found.append(Node(Kind.SIGN, "-", node.span))
            found.append(Node(Kind.NUMBER, unicodedata.normalize("NFKC", raised[2]), node.span))
        elif sign := self._sign(cursor, in_subscript):
            found.append(sign)
        else:
            self._add_name(cursor, found, in_subscript)

    def _group(self, group: Node) -> Node:
        kind = Kind.ROWS if group.kind is Kind.ROWS else Kind.BRACKETS
        printed = [node for node in group.children if not node.is_blank]
        if len(printed) == 1 and printed[0].text in (r"\overline", r"\underline"):
            line = printed[0]  # In an exponent it makes a factorial; elsewhere, a name.
            direction = "up" if line.text == r"\overline" else "down"
            content = self.sequence(line.children)
            return group._replace(
                kind=kind, children=[Node(Kind.LINE, direction, line.span, content)]
            )
        return group._replace(kind=kind, children=self.sequence(group.children))

    def _series(self, cursor: Cursor) -> Node | None:
        """Take pFq, if it comes next, as a name whose subscript has p and q."""
        node, orders = cursor.nodes[cursor.place], None
        if node.text[0].isdigit() and (plain := _SERIES.match(characters_ahead(cursor))):
            orders = [unicodedata.normalize("NFKC", order) for order in plain.groups()]
            cursor.place += plain.end()
        elif node.text == "_":
            following = enumerate(cursor.nodes[cursor.place : cursor.place + 12], cursor.place)
            places, parts = zip(*((i, x) for i, x in following if not x.is_blank))
            written = [letters_of([part]) for part in parts[:5]]
            if len(written) == 5 and (marked := _MARKED_SERIES.fullmatch("".join(written))):
                orders, cursor.place = list(marked.groups()), places[4] + 1
        if orders is None:
            return None
        numbers = [Node(Kind.NUMBER, order, node.span) for order in orders]
        return Node(Kind.NAME, "pFq", node.span, numbers, base="pFq", is_word=True)

    def _number(self, cursor: Cursor, in_subscript: bool) -> Node | None:
        node = cursor.nodes[cursor.place]
        if node.text not in "0123456789.":
            return None
        most = 64
        while (match := _NUMBER.match(ahead := characters_ahead(cursor, most))) is not None:
            if match.end() < most - 8:
                break
            most *= 8
        if match is None or (in_subscript and (match := _DIGITS.match(ahead)) is None):
            return None
        text = match[0]
        if not in_subscript and match[2]:
            text = self._with_exponent(match, node)
        cursor.place += len(text)
        return Node(Kind.NUMBER, text, node.span)

    def _with_exponent(self, number: re.Match[str], place: Node) -> str:
        digits, letter, exponent = number.groups()
        is_name = self._is_known(letter)
        if is_name and self._is_latex:
            return str(digits)
        if self._is_latex or (is_name and not _PRINTED_FLOAT.fullmatch(number[0])):
            times, power = (r" \cdot ", f"{{{exponent}}}") if self._is_latex else ("*", exponent)
            raise place.error(
                f"{number[0]} is ambiguous: write {digits}{times}10^{power}, "
                f"or {digits}{times}{letter} {exponent}"
            )
        return number[0]

    def _sign(self, cursor: Cursor, in_subscript: bool) -> Node | None:
        node, ahead = cursor.nodes[cursor.place], characters_ahead(cursor, 3)
        # In a subscript, two full stops are two margins.
        longer = (ahead[:n] for n in (3, 2) if len(ahead) >= n)
        spelling = next((x for x in longer if x in notation.SIGNS), node.text)
        if in_subscript and spelling == "..":
            spelling = "."
        if spelling not in notation.SIGNS:
            return None
        if spelling == "!=" and not (cursor.place and cursor.nodes[cursor.place - 1].is_blank):
            if not any(x.text == "=" for x in cursor.nodes[: cursor.place]):
                raise node.error(r"is this a factorial? Write n! = ..., or \ne")
            spelling = "!"
        cursor.place += len(spelling) if ahead else 1
        kind, text = notation.SIGNS[spelling]
        if kind is Kind.INTEGRAL:
            self._open_integrals += 1
            if self._open_integrals > _MOST_OPEN_INTEGRALS:
                raise node.error("the formula is nested too deeply")
        if kind is Kind.RELATION:
            return self._relation(node, text)
        return Node(kind, node.base or text, node.span, [*map(self._group, node.children)])

    def _relation(self, node: Node, text: str) -> Node:
        """Return a relation. Of what stands over or under it, only a limit as n → ∞ is kept."""
        label = letters_of(node.children).replace(" ", "").strip("{")
        if text == "==" and not _LABEL_OF_EQUALS.fullmatch(label):
            raise node.error(f"only an equality can be checked, and = with {label} is not one")
        arrows = [spelling for spelling, (_, sign) in notation.SIGNS.items() if sign == "→"]
        limits = [x for x in node.children if any(each.text in arrows for each in x.children)]
        base = IN_LAW if label in ("d", r"\mathcalD") else ""
        return Node(Kind.RELATION, text, node.span, [*map(self._group, limits)], base=base)

    def _word(self, cursor: Cursor, found: list[Node]) -> Node:
        node = cursor.take()
        word = notation.WORD_COMMANDS.get(node.text, node.text)
        if word == "e" and self._is_known("e"):
            raise node.error(r"is this the constant or the symbol? Write \exp(...), or a plain e")
        # As in \mathbb{V}\mathrm{ar}.
        if found and found[-1].text in ("Vbb", "Cbb") and found[-1].text[0] + word in RESERVED:
            word = found.pop().text[0] + word
        return self._with_scripts(cursor, node, word, is_word=True)

    def _decorated(self, cursor: Cursor) -> Node:
        command = cursor.take()
        decoration = DECORATIONS[command.text]
        if letters_of(command.children) in ("1", "I") and decoration in ("bb", "bold"):
            return Node(Kind.INDICATOR, "1", command.span)
        if len(word := letters_of(command.children)) > 1 and word in OPERATORS:  # \mathbb{Cor}
            return self._with_scripts(cursor, command, word, is_word=True)
        content = self.sequence(command.children)
        if [node.kind for node in content] != [Kind.NAME]:
            raise command.error(f"{command.text} is understood on one letter only")
        letter = content[0]
        rest = _LETTERS.match(characters_ahead(cursor))
        if rest and decoration == "bb" and letter.text + rest[0] in OPERATORS:  # \mathbb{V}ar
            cursor.place += rest.end()
            return self._with_scripts(cursor, command, letter.text + rest[0], is_word=True)
        return self._with_scripts(cursor, command, letter.base + decoration, letter)

    def _add_name(self, cursor: Cursor, found: list[Node], in_subscript: bool) -> None:
        node, ahead = cursor.nodes[cursor.place], characters_ahead(cursor)
        if not in_subscript and (whole := self._whole_name(cursor, ahead)):
            found.append(whole)
            return
        if len(node.text) > 1:
            if (word := spelled_out(node.text)) not in GREEK | {"ell"} and word not in RESERVED:
                raise node.error(f"the command {node.text} is not understood")
            cursor.take()
        elif _STANDARD_DEVIATION.match(ahead):
            word, cursor.place = "sd", cursor.place + 2
        elif letters := _LETTERS.match(ahead):
            word = self._first_name_in(letters[0], in_subscript)
            cursor.place += len(word)
            word = spelled_out(word)
        else:
            raise node.error(f"{node.text!r} is not understood")
        is_word = len(word) > 1 and word not in GREEK | {"ell"}
        if self._is_differential(word, found):
            self._open_integrals -= 1
            variable = self._with_scripts(cursor, node, word)
            found[-1] = Node(Kind.DIFFERENTIAL, variable.text, found[-1].span)
        elif not self._is_latex and (power := _EARLY_POWER.match(characters_ahead(cursor))):
            cursor.place += power.end()  # M^2_j is M_j^2.
            found.append(self._with_scripts(cursor, node, word))
            found += [Node(Kind.CARET, "^", node.span), Node(Kind.NUMBER, power[1], node.span)]
        else:
            found.append(self._with_scripts(cursor, node, word, is_word=is_word))

    def _is_differential(self, word: str, found: list[Node]) -> bool:
        if not self._open_integrals or not found or not found[-1].is_a(Kind.NAME, "d"):
            return False
        return not (self._is_known("d") and self._is_known(word))

    def _whole_name(self, cursor: Cursor, ahead: str) -> Node | None:
        """Take a name as programs spell it, such as alpha_0 or alpha0, if one comes next."""
        node = cursor.nodes[cursor.place]
        if not (identifier := _IDENTIFIER.match(ahead)):
            return None
        name, rest = identifier[0].rstrip("_"), ahead[len(identifier[0].rstrip("_")) :]
        if self._is_latex and len(name) > 1 and all(map(self._is_known, [name, *name])):
            raise node.error(rf"this is ambiguous: write \mathit{{{name}}}, or use \cdot")
        has_more = rest.lstrip()[:1] in tuple("_'′") or _LOWERED.match(rest)
        if self._open_integrals or has_more or _EARLY_POWER.match(rest) or len(name) == 1:
            return None
        ends_in_digits = re.fullmatch(r"[A-Za-z]+[0-9]+", name) is not None
        is_free = not self._is_latex and (self._names is None or ends_in_digits)
        if not (self._is_known(name) or is_free) or name.startswith("EPPF_"):
            return None
        base, _, subscript = name.partition("_")
        cursor.place += len(name)
        if not subscript:
            return self._with_scripts(cursor, node, name, is_word=True)
        lowered = [Node(Kind.TOKEN, each, node.span) for each in subscript.replace("_", "")]
        return Node(Kind.NAME, name, node.span, self.sequence(lowered, True), base=base)

    def _first_name_in(self, letters: str, in_subscript: bool) -> str:
        """Return the first of the names that a run such as cz or rhoM is a product of."""
        if letters in GREEK or letters == "ell" or in_subscript:
            return letters if letters in GREEK | {"ell"} else letters[0]
        is_acronym = len(letters) > 2 and letters.isupper() and self._names is not None
        is_acronym = is_acronym and not self._bases.intersection(letters)
        if letters in self._bases or letters in RESERVED or is_acronym:
            return letters
        if self._bases and "".join(pieces := self._any_base.findall(letters)) == letters:
            return str(pieces[0])
        return letters[0] if self._is_latex else letters

    def _with_scripts(
        self,
        cursor: Cursor,
        place: Node,
        base: str,
        inner: Node | None = None,
        is_word: bool = False,
    ) -> Node:
        """Return a name with its subscript, and any primes or stars before or after that."""
        if base in notation.CONNECTIVES or (is_function_word(base) and not self._is_known(base)):
            return Node(Kind.NAME, base, place.span, base=base, is_word=True)
        base += _marks(cursor)
        if inner is not None and inner.children:
            spelled, indices = inner.text.partition("_")[2], inner.children
        else:
            spelled, indices = self._subscript(cursor, base, place)
        base += _marks(cursor)
        text = f"{base}_{spelled}" if spelled else base
        return Node(Kind.NAME, text, place.span, indices, base=base, is_word=is_word)

    def _subscript(self, cursor: Cursor, base: str, name: Node) -> tuple[str, Nodes]:
        """Take any subscript, and return it as the name spells it and as nodes for indices."""
        start, ahead = cursor.place, characters_ahead(cursor)
        cursor.skip_blanks()
        if cursor.sees(Kind.TOKEN, "_") and cursor.sees(Kind.BRACES, ahead=1):
            written = cursor.nodes[cursor.place + 1].children
            is_series = self._series(cursor) is not None
            arrows = (notation.SIGNS.get(x.text, (None,))[0] is Kind.ARROW for x in written)
            # The script of a factorial is no part of it.
            if not is_series and not any(arrows) and not _is_bracketed(written):
                cursor.place += 2
                if letters_of(written) in _STARS:
                    return "*", ()
                return _spelled(written), self.sequence(written, in_subscript=True)
        cursor.place = start
        if lowered := _LOWERED.match(ahead):
            text, cursor.place = "".join(map(spelled_out, lowered[0])), start + lowered.end()
        elif plain := _PLAIN_SUBSCRIPT.match(ahead):
            text = plain[1]
            # In rho_jM_j the subscript is j alone.
            is_split = text.isalpha() and text not in GREEK and self._is_known(f"{base}_{text[0]}")
            if is_split and not self._is_known(f"{base}_{text}"):
                text = text[0]
            cursor.place = start + plain.start(1) + len(text)
        else:
            return "", ()
        tokens = [Node(Kind.TOKEN, character, name.span) for character in text]
        return spelled_out(text), self.sequence(tokens, in_subscript=True)


def _is_bracketed(subscript: Nodes) -> bool:
    """Return whether a subscript is as in x_{(n)}, and not x_{(-i)}, which leaves one out."""
    text = letters_of(subscript).replace(" ", "")
    return re.fullmatch(r"\([^-(][^()]*\)|\[[^]]*\]", text) is not None


def _spelled(subscript: Nodes) -> str:
    leaves = (x.text for x in descendants(subscript) if x.kind in (Kind.TOKEN, Kind.WORD))
    return spelled_out("".join(leaves).replace(" ", ""))


def _marks(cursor: Cursor) -> str:
    """Take any primes or star that end a name, and return their spelling."""
    start = cursor.place
    cursor.skip_blanks()
    primes = 0
    while cursor.accept(Kind.TOKEN, "'", "′"):
        primes += 1
    if not primes and cursor.sees(Kind.TOKEN, "^") and cursor.sees(Kind.BRACES, ahead=1):
        raised = [x.text for x in cursor.nodes[cursor.place + 1].children if not x.is_blank]
        if "".join(raised) in _STARS:
            cursor.place += 2
            return "star"
        if raised and set(raised) <= {r"\prime", "'"}:
            primes, cursor.place = len(raised), cursor.place + 2
    if not primes:
        cursor.place = start
    return "prime" * primes
