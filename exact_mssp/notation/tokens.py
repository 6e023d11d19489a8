"""Splits a formula, in plain text or LaTeX, into the tokens of formula.lark."""

import re
import unicodedata
from collections.abc import Collection

from lark import Token

from exact_mssp.errors import FormulaError
from exact_mssp.notation.hidden_braces import misleading_brace
from exact_mssp.notation.names import GREEK, spelled_out
from exact_mssp.notation.typeset import BINOMIALS, DEEPEST, FRACTIONS, Printed, as_printed

LONGEST = 200_000

FUNCTIONS = frozenset(
    [
        "Gamma",
        "exp",
        "log",
        "ln",
        "sqrt",
        "abs",
        "Abs",
        "factorial",
        "binomial",
        "rf",
        "RisingFactorial",
        "Integral",
    ]
)
_BLANK = re.compile(r"[\s~]*")
_MATH_MODE = re.compile(r"\s*(?:(\$\$?)(.*)\1|\\\((.*)\\\)|\\\[(.*)\\\])\s*", re.DOTALL)
_INDEX = r"_\s*(?:\{\s*(\d+)\s*\}|(\d))\s*"
_SERIES = re.compile(
    rf"\s*{_INDEX}(?:F|\\mathrm\{{F\}})\s*{_INDEX}|([0-9]+|[₀-₉]+)F([0-9]+|[₀-₉]+)"
)
_OPAQUE = re.compile(
    r"(?:EPPF|\\mathrm\{EPPF\})\s*"
    r"_(?:\{\s*(?:(?P<blocks>\d+)\s*,\s*)?(?P<braced>\w+)\s*\}|(?P<bare>\w+))"
    r"(?:\s*\^\{\s*\(\s*(?P<size>\d+)\s*\)\s*\})?"
)
_NUMBER = re.compile(r"([0-9]+(?:\.[0-9]+|\.(?!\.))?|\.[0-9]+)(?:([eE])([-+]?[0-9]+))?")
_PRINTED_FLOAT = re.compile(r"[1-9]\.[0-9]*e[-+][0-9]+")
_SUPERSCRIPT = re.compile("(⁻?)([⁰¹²³⁴-⁹]+)")
_SYMBOL = re.compile(r"\\[a-zA-Z]+|\\.|\*\*|.", re.DOTALL)
_WORD = re.compile(r"\\mathrm\{([^{}]+)\}|(\\?[A-Za-z]+|[^\W\d_])")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_SUBSCRIPT = re.compile(
    r"\s*_\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|([0-9]+|\\?[A-Za-z]+|[^\W\d_]))|([₀-₉ⱼₖᵦ]+)"
)
_EARLY_POWER = re.compile(r"\^([0-9])(?=_)")
_ROOT_INDEX = re.compile(r"\[([0-9]+)\]")

_OPERATORS = {
    spelling: (kind, value)
    for kind, value, spellings in [
        ("SIGN", "+", "+"),
        ("SIGN", "-", "- − –"),
        ("TIMES", "*", r"* · ⋅ × \cdot \times \ast"),
        ("DIVIDE", "/", r"/ ÷ \div"),
        ("CARET", "^", "^ **"),
        ("UNDERSCORE", "_", "_"),
        ("FACTORIAL", "!", "!"),
        ("SEPARATOR", ",", ","),
        ("SEPARATOR", ";", ";"),
        ("OPEN", "(", "("),
        ("CLOSE", "(", ")"),
        ("OPEN", "[", r"[ \lbrack"),
        ("CLOSE", "[", r"] \rbrack"),
        ("OPEN", "{", "{"),
        ("CLOSE", "{", "}"),
        ("OPEN", r"\{", r"\{ \lbrace"),
        ("CLOSE", r"\{", r"\} \rbrace"),
        ("OPEN", "|", r"\lvert"),
        ("CLOSE", "|", r"\rvert"),
        ("PAIRED", "frac", " ".join(FRACTIONS)),
        ("PAIRED", "binom", " ".join(BINOMIALS)),
        ("INFIX", "frac", r"\over"),
        ("INFIX", "binom", r"\choose"),
        ("ROOT", "2", r"\sqrt √"),
        ("INTEGRAL", "", r"\int ∫"),
        ("NAME", "oo", r"\infty ∞"),
    ]
    for spelling in spellings.split()
}


def tokenize(text: str, names: Collection[str] | None) -> list[Token]:
    """`names` are the symbols that may occur, or None if any may."""
    if len(text) > LONGEST:
        raise FormulaError(f"the formula is longer than {LONGEST} characters", text, LONGEST)
    return _Scanner(text, names).scan()


def _without_delimiters(text: str) -> range:
    math_mode = _MATH_MODE.fullmatch(text)
    return range(*math_mode.span(math_mode.lastindex or 0)) if math_mode else range(len(text))


class _Scanner:
    def __init__(self, source: str, names: Collection[str] | None) -> None:
        self.source, self.names = source, names
        self.is_latex = any(mark in source for mark in "\\{$")
        if self.is_latex:
            self.printed = as_printed(source, _without_delimiters(source), names or ())
        else:
            self.printed = Printed(source, list(range(len(source))), [])
        self.text = self.printed.text
        self.start = self.position = 0
        self.tokens: list[Token] = []
        self.brackets: list[Token] = []
        self.open_integrals = 0

    def scan(self) -> list[Token]:
        while self._take(_BLANK) and self.position < len(self.text):
            self.start = self.position
            self._next_token()
        if self.brackets:
            self.start = self.brackets[-1].start_pos or 0
            raise self._error("this bracket is never closed")
        if (brace := misleading_brace(self.printed, self.tokens)) is not None:
            self.start = brace
            raise self._error("braces do not print, so these group nothing; write ( ) or drop them")
        origins = self.printed.origins
        return [Token(t.type, t.value, start_pos=origins[t.start_pos or 0]) for t in self.tokens]

    def _error(self, problem: str) -> FormulaError:
        return FormulaError(problem, self.source, self.printed.origins[self.start])

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def _previous(self) -> Token:
        return self.tokens[-1] if self.tokens else Token("OPEN", "")

    def _emit(self, kind: str, value: str) -> None:
        token = Token(kind, value, start_pos=self.start)
        if kind == "OPEN":
            self.brackets.append(token)
        elif kind == "CLOSE" and (not self.brackets or self.brackets.pop().value != value):
            raise self._error("this bracket closes nothing of its kind")
        self.open_integrals += {"INTEGRAL": 1, "DIFFERENTIAL": -1}.get(kind, 0)
        if max(len(self.brackets), 10 * self.open_integrals) > DEEPEST:
            raise self._error("the formula is nested too deeply")
        self.tokens.append(token)

    def _next_token(self) -> None:
        if match := self._take(_SERIES):
            p, q = (unicodedata.normalize("NFKC", index) for index in match.groups() if index)
            self._emit("FUNCTION", f"F:{p}:{q}")
        elif match := self._take(_OPAQUE):
            label, size = match["braced"] or match["bare"], match["size"]
            self._emit("FUNCTION", f"EPPF:{label}:{match['blocks'] or ''}:{size or ''}")
        elif match := self._take(_NUMBER):
            self._number(match)
        elif match := self._take(_SUPERSCRIPT):
            self._emit("CARET", "^")
            if match[1]:
                self._emit("SIGN", "-")
            self._emit("NUMBER", unicodedata.normalize("NFKC", match[2]))
        elif not self._operator():
            self._name()

    def _number(self, match: re.Match[str]) -> None:
        digits, letter, exponent = match.groups()
        is_name = letter is not None and self._is_known(letter)
        if is_name and self.is_latex:
            self.position = match.end(1)
        elif letter and (self.is_latex or (is_name and not _PRINTED_FLOAT.fullmatch(match[0]))):
            times, power = (r" \cdot ", f"{{{exponent}}}") if self.is_latex else ("*", exponent)
            raise self._error(
                f"{match[0]} is ambiguous: write {digits}{times}10^{power}, "
                f"or {digits}{times}{letter} {exponent}"
            )
        self._emit("NUMBER", self.text[self.start : self.position])

    def _operator(self) -> bool:
        spelling = _SYMBOL.findall(self.text, self.position, self.position + 20)[0]
        if spelling in ("|", r"\vert"):
            ends_value = self._previous().type in ("NUMBER", "NAME", "CLOSE", "FACTORIAL")
            kind, value = "CLOSE" if ends_value and self.brackets[-1:] == ["|"] else "OPEN", "|"
        elif spelling in _OPERATORS:
            kind, value = _OPERATORS[spelling]
        else:
            return False
        self.position += len(spelling)
        if spelling == r"\sqrt" and (index := self._take(_ROOT_INDEX)):
            value = index[1]
        self._emit(kind, value)
        return True

    def _is_known(self, name: str) -> bool:
        return self.names is not None and name in self.names

    def _name(self) -> None:
        identifier = _IDENTIFIER.match(self.text, self.position)
        if identifier and self._is_name_and_product(identifier[0]):
            raise self._error(rf"this is ambiguous: write \mathit{{{identifier[0]}}}, or use \cdot")
        if identifier and self._is_whole_name(identifier):
            self.position = identifier.end()
            self._emit("NAME", identifier[0])
            return
        match = self._take(_WORD)
        if not match:
            raise self._error(f"{self.text[self.position]!r} is not understood")
        word = spelled_out(match[1] or match[2]).replace(r"\_", "_")
        if match[2] and match[2].startswith("\\") and word not in GREEK | FUNCTIONS | {"ell"}:
            raise self._error(f"the command {match[2]} is not understood")
        if match[1] == "e" and self._is_known("e"):
            raise self._error(r"is this the constant or the symbol? Write \exp(...), or a plain e")
        if match[2] == word and word.isascii():
            word = self._first_name_in(word)
            self.position = self.start + len(word)
        if word in FUNCTIONS and not self._is_known(word):
            self._emit("FUNCTION", word)
        elif self._is_differential(word):
            self.start = self.tokens.pop().start_pos or 0
            self._emit("DIFFERENTIAL", word + self._subscript(word))
        elif not self.is_latex and (power := self._take(_EARLY_POWER)):  # M^2_j is M_j^2.
            self._emit("NAME", word + self._subscript(word))
            self._emit("CARET", "^")
            self._emit("NUMBER", power[1])
        else:
            self._emit("NAME", word + self._subscript(word))

    def _is_differential(self, word: str) -> bool:
        is_product = self._is_known("d") and self._is_known(word)
        return (
            bool(self.open_integrals) and self._previous() == Token("NAME", "d") and not is_product
        )

    def _is_name_and_product(self, letters: str) -> bool:
        """In LaTeX ab prints as a b, which matters if a, b and ab are all names."""
        is_name = self.is_latex and len(letters) > 1 and self._is_known(letters)
        return is_name and all(map(self._is_known, letters))

    def _is_whole_name(self, identifier: re.Match[str]) -> bool:
        """Whether this is a name as programs spell it, such as alpha_0 or alpha0."""
        name = identifier[0]
        if self.open_integrals or _SUBSCRIPT.match(self.text, identifier.end()):
            return False
        if _EARLY_POWER.match(self.text, identifier.end()) or name.endswith("_"):
            return False
        if self._is_known(name):
            return True
        ends_in_digits = re.fullmatch(r"[A-Za-z]+[0-9]+", name) is not None
        return (
            not self.is_latex and name not in FUNCTIONS and (self.names is None or ends_in_digits)
        )

    def _first_name_in(self, letters: str) -> str:
        """The first of the names that a run of letters such as cz or rhoM is a product of."""
        bases = {name.split("_")[0] for name in self.names or ()}
        if letters in bases | GREEK | FUNCTIONS | {"oo"}:
            return letters
        longest_first = "|".join(map(re.escape, sorted(bases, key=len, reverse=True)))
        if bases and "".join(pieces := re.findall(longest_first, letters)) == letters:
            return str(pieces[0])
        return letters[0] if self.is_latex else letters

    def _subscript(self, base: str) -> str:
        if self.is_latex and _SERIES.match(self.text, self.position):
            return ""
        match = self._take(_SUBSCRIPT)
        if not match:
            return ""
        if match[3]:
            return "_" + "".join(map(spelled_out, match[3]))
        if match[1] is not None:
            inner = re.sub(r"\\mathrm|[{}\s]", "", match[1]).replace(r"\_", "_")
            if inner.startswith(("(", "[")):
                raise self._error("x_{(n)} and x_{[n]} are ambiguous: write (x)_n to rise")
            return "_" + spelled_out(inner)
        subscript = spelled_out(match[2])
        # In rho_jM_j the subscript is j alone.
        is_letters = match[2].isascii() and match[2].isalpha() and subscript not in GREEK
        is_known = self._is_known(f"{base}_{subscript}")
        if is_letters and not is_known and self._is_known(f"{base}_{subscript[0]}"):
            subscript, self.position = subscript[0], match.start(2) + 1
        return "_" + subscript
