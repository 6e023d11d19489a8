"""Finds the tabulars in a LaTeX manuscript, and splits them into cells with their line numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from exact_mssp.errors import InputError

_COMMENT = re.compile(
    r"\\begin\{(comment|verbatim)\}.*?\\end\{\1\}|\\iffalse\b.*?\\fi\b|(\\.)|%[^\n]*", re.DOTALL
)
_BEGIN = re.compile(r"\\begin\{(tabular\*?|tabular[xy]|longtable|NiceTabular)\}")
_STRUCTURE = re.compile(
    r"\\(?:begin|end)\{[^{}]*\}|\\tabularnewline\b|\\\\\*?(?:\[[^\]]*\])?|\\.|[{}&]", re.DOTALL
)
_RULES = re.compile(
    r"""(?: \s | \\(?:(?:top|mid|bottom)rule|addlinespace)(?:\[[^\]]*\])? | \\h(?:dash)?line
      | \\(?:cmidrule|cline|rowcolor|arrayrulecolor|label|hhline)
        (?:\[[^\]]*\])?(?:\([^)]*\))?\{[^{}]*\}
      | \\specialrule(?:\{[^{}]*\}){3} | \\noalign\{(?:[^{}]|\{[^{}]*\})*\}
      | \\end(?:first)?head | \\end(?:last)?foot )*""",
    re.VERBOSE,
)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|(DeclareMathOperator))\*?\s*\{?\s*(\\[A-Za-z]+)\s*\}?"
    r"\s*(?:\[(\d)\]\s*(\[[^\]]*\])?)?|\\def\s*(\\[A-Za-z]+)\s*((?:#\d)*)"
)
_COMMAND = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
_MOST_EXPANSIONS, _LONGEST_CELL = 2000, 100_000


class Cell(NamedTuple):
    text: str
    line: int
    columns: range


class Macro(NamedTuple):
    arguments: int
    body: str


class Tabular(NamedTuple):
    """`notes` is the text that follows the tabular, up to the end of its table."""

    line: int
    rows: list[list[Cell]]
    notes: str
    macros: dict[str, Macro]


def argument(text: str, position: int) -> tuple[str, int]:
    """The braced group or single token that comes next, and the position after it."""
    depth, start = 0, position
    for token in _COMMAND.finditer(text, position):
        start = start if depth else token.start()
        depth += (token[0] == "{") - (token[0] == "}")
        if depth <= 0:
            whole = text[start : token.end()]
            return whole[1:-1] if whole.startswith("{") else whole, token.end()
    raise InputError(f"a brace is never closed: {' '.join(text[start : start + 40].split())}")


class Manuscript:
    def __init__(self, source: str) -> None:
        # Comments keep their line ends, so that line numbers stay right.
        self._text = _COMMENT.sub(lambda m: m[2] or "\n" * m[0].count("\n"), source)

    def tabulars(self) -> Iterator[Tabular]:
        """Each tabular, with the macros that are defined by then."""
        position = 0
        while begin := _BEGIN.search(self._text, position):
            position = begin.end()
            for _ in range(2 if begin[1][-1] in "*xy" else 1):
                option = re.compile(r"\s*(\[[^\]]*\])?").match(self._text, position)
                position = argument(self._text, option.end() if option else position)[1]
            rows, position = self._rows(position)
            notes = re.split(
                r"\\end\{\w*table\*?\}|\\begin\{tabular|\\section", self._text[position:]
            )[0]
            yield Tabular(
                self._line(begin.start()), rows, notes[:3000], self._macros(begin.start())
            )

    def _line(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1

    def _macros(self, end: int) -> dict[str, Macro]:
        macros = {}
        for match in _DEFINITION.finditer(self._text, 0, end):
            if not match[4]:  # One with an optional argument is not simple.
                body = argument(self._text, match.end())[0]
                count = int(match[3] or 0) + (match[6] or "").count("#")
                macros[match[2] or match[5]] = Macro(
                    count, rf"\mathrm{{{body}}}" if match[1] else body
                )
        return macros

    def _rows(self, start: int) -> tuple[list[list[Cell]], int]:
        rows: list[list[Cell]] = [[]]
        depth, first_line = 0, self._line(start)
        for token in _STRUCTURE.finditer(self._text, start):
            mark = token[0]
            depth += (mark == "{" or mark.startswith(r"\begin")) - (
                mark == "}" or mark.startswith(r"\end")
            )
            ends_row = mark.startswith((r"\\", r"\tabularnewline"))
            if depth < 0 or (depth == 0 and (ends_row or mark == "&")):
                rows[-1].append(
                    self._cell(start, token.start(), rows[-1][-1].columns.stop if rows[-1] else 0)
                )
                start = token.end()
                rows += [[]] if ends_row else []
            if depth < 0 and mark == "}":
                raise InputError(f"the brace on line {self._line(start)} closes nothing")
            if depth < 0:
                return [row for row in rows if any(cell.text for cell in row)], start
        raise InputError(f"the tabular on line {first_line} never ends")

    def _cell(self, start: int, end: int, column: int) -> Cell:
        rules = _RULES.match(self._text, start, end)
        start = rules.end() if rules else start
        text, span = self._text[start:end].strip(), 1
        if multicolumn := re.match(r"\\multicolumn\s*\{?\s*(\d{1,3})\s*\}?", text):
            content, after = argument(text, argument(text, multicolumn.end())[1])
            text, span = (content + text[after:]).strip(), int(multicolumn[1])
        return Cell(text, self._line(start), range(column, column + span))


def expand(text: str, macros: dict[str, Macro]) -> str:
    position = 0
    for _ in range(_MOST_EXPANSIONS):
        use = next((t for t in _COMMAND.finditer(text, position) if t[0] in macros), None)
        if use is None:
            return text
        (count, body), position, end = macros[use[0]], use.start(), use.end()
        values = []
        for _ in range(count):
            value, end = argument(text, end)
            values.append(value)
        pieces = re.split(rf"#([1-{max(count, 1)}])", body) if count else [body]
        pieces[1::2] = [values[int(number) - 1] for number in pieces[1::2]]
        # Spaces keep a command such as \alpha from running into the letter after it.
        text = f"{text[:position]}{' '.join(pieces)} {text[end:]}"
        if len(text) > _LONGEST_CELL:
            break
    raise InputError("a macro expands without end")
