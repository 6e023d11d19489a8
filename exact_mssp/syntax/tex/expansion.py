"""Expands a manuscript's macros in order and in their scopes, as LaTeX does.

What cannot be followed is kept, with the reason as its doubt.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from exact_mssp.errors import FormulaError, InputError
from exact_mssp.syntax.tex import acronyms, definitions, unprinted
from exact_mssp.syntax.tex.conditionals import Conditionals, branches_by_arguments, is_conditional
from exact_mssp.syntax.tex.files import (
    READS_A_FILE,
    READS_FROM_A_FOLDER,
    FileReader,
    Files,
    TooLongError,
    may_be_missing,
    read_source,
)
from exact_mssp.syntax.tex.meanings import MATH, Builtin, Macro, Scopes, Unknown
from exact_mssp.syntax.tex.stream import Stream
from exact_mssp.syntax.tex.tokens import SourceText, Span, Token, spelling

FRACTIONS = (r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac", r"\sfrac")
BINOMIALS = (r"\binom", r"\dbinom", r"\tbinom")
# Each environment, and the number of its arguments. The last one describes the columns.
TABULARS = {
    **dict.fromkeys(("tabular", "longtable", "supertabular", "NiceTabular", "array", "tblr"), 1),
    **dict.fromkeys(("tabular*", "tabularx", "tabulary", "xltabular"), 2),
}
_LONGEST_EXPANSION, _MOST_SLIPS, _MOST_COLUMN_TOKENS = 300_000, 20, 10_000
_IN_CHARACTERS = frozenset({*MATH, *TABULARS})
_TESTS = (r"\iftrue", r"\iffalse", r"\ifmmode", r"\ifpdf", r"\ifx", r"\if")
# A style may give these another look, but they keep their meaning.
_STRUCTURE = (r"\section", r"\subsection", r"\subsubsection", r"\item", r"\small")
# These environments may be opened as \equation, and closed as \endequation.
_BY_COMMANDS = ("equation", "eqnarray", "displaymath", "align", "aligned", "gather", "multline")
# Tokens that no file can have.
_END_OF_FILE, _END_OF_ENVIRONMENT = "end of file", "end of environment"
# Braces after one of these are a group, or an argument that it sets in a box.
_KEEPS_DEFINITIONS_LOCAL = re.compile(
    r"\\(\W|[hvmf]box|(resize|scale|rotate|par|make|adjust)box|centering|centerline|noindent|par"
    r"|tiny|(script|footnote|normal)size|small|[lL]arge|(small|med|big)skip|(new|clear)page"
    r"|maketitle|(sub)*section|caption|label|[hv]space|setlength|text(bf|it|rm)?|multi(column|row)"
    r"|hline|(top|mid|bottom)rule|noalign|displaystyle|item)"
)


class Expanded(NamedTuple):
    """Holds expanded tokens. `unread` has one for each file or command that could not be read."""

    tokens: list[Token]
    unread: list[Token]


def expand(*sources: SourceText, doubts_missing_files: bool = False) -> Expanded:
    """Return the last source expanded, with the macros that the sources before it define.

    With `doubts_missing_files`, a file that is not found may have redefined any macro.
    """
    return _Expander(sources[-1], doubts_missing_files).run_after(sources[:-1], sources[-1:])


def expand_manuscript(
    macros: Sequence[SourceText], parts: Sequence[SourceText], read: FileReader
) -> Expanded:
    """Return a manuscript's parts expanded in turn. A run of plain words may be one token.

    A brace or a dollar that is never closed costs only its own place.
    """
    return _Expander(SourceText(""), read=read).run_after(macros, parts)


class _Expander:
    """Expands tokens one at a time. It has a way to `read` files only for a whole manuscript."""

    def __init__(
        self, main: SourceText, doubts_missing_files: bool = False, read: FileReader | None = None
    ) -> None:
        self._doubts_missing_files, self._read = doubts_missing_files, read
        self._stream, self._scopes = Stream([], Span(main, 0, 0)), Scopes()
        self._files = Files([], read)
        self._conditionals = Conditionals(self._stream, self._scopes)
        self._output: list[Token] = []
        self._unread: list[Token] = []
        self._expansion_size = self._slips = 0
        self._dollar_place = self._stream.place
        self._packages: set[Path] = set()
        self._is_global = False
        self._lasting_doubt = ""
        self._awaiting_arguments = ""  # The command that a brace would now be an argument of.
        self._actions: dict[str, Callable[[Token], None]] = {
            **dict.fromkeys(("{", r"\bgroup", r"\begingroup", r"\(", r"\["), self._open),
            **dict.fromkeys(("}", r"\egroup", r"\endgroup", r"\)", r"\]"), self._close),
            **dict.fromkeys(("&", r"\\", r"\tabularnewline", r"\cr"), self._end_cell),
            **dict.fromkeys((*READS_A_FILE, *READS_FROM_A_FOLDER), self._input),
            **{f"\\{x}": functools.partial(self._emit_as, rf"\begin{{{x}}}") for x in _BY_COMMANDS},
            **{
                rf"\end{x}": functools.partial(self._emit_as, rf"\end{{{x}}}") for x in _BY_COMMANDS
            },
            **dict.fromkeys(unprinted.CODE, self._code),
            **dict.fromkeys(acronyms.USES, self._acronym),
            **dict.fromkeys((r"\catcode", r"\mathcode", r"\everymath"), self._change_reading),
            **dict.fromkeys((r"\long", r"\protected", r"\relax", _END_OF_FILE), lambda _: None),
            **dict.fromkeys(FRACTIONS + BINOMIALS, self._fraction),
            **dict.fromkeys(definitions.READERS, self._define),
            _END_OF_ENVIRONMENT: lambda _: self._leave(self._stream.take().text),
            "$": self._dollar,
            r"\begin": self._begin,
            r"\end": self._end,
            r"\multicolumn": self._multicolumn,
            r"\global": self._global,
            r"\ensuremath": self._ensuremath,
            r"\expandafter": self._expandafter,
            r"\csname": self._csname,
            **dict.fromkeys((r"\usepackage", r"\RequirePackage"), self._package),
            r"\endinput": self._end_input,
            r"\unless": lambda _: self._conditionals.begin(self._next_builtin(), is_negated=True),
            r"\else": lambda _: self._conditionals.otherwise(),
            r"\fi": lambda _: self._conditionals.end(),
        }

    def run_after(self, preambles: Sequence[SourceText], parts: Sequence[SourceText]) -> Expanded:
        for preamble in preambles:
            self.run([preamble])
        return self.run(parts)

    def run(self, parts: Sequence[SourceText]) -> Expanded:
        self._files, self._output, self._unread = Files(parts, self._read), [], []
        self._conditionals = Conditionals(self._stream, self._scopes)
        self._insert_parts(parts)
        while self._stream.peek():
            if not self._stream.is_in_macro:
                self._expansion_size = 0
            if self._read:
                self._step_in_a_manuscript()
            else:
                self._step()
        return Expanded(self._output, self._unread)

    def _insert_parts(self, parts: Sequence[SourceText]) -> None:
        """Put these sources next in the stream.

        In a manuscript a blank ends each, so that even a file of comments has a place.
        """
        pieces: list[Token | Span] = []
        for source in parts:
            pieces.append(whole := Span(source, 0, len(source.text)))
            pieces += [Token("\n" if source.cell else " ", whole.end)] if self._read else []
            pieces += [Token(_END_OF_FILE, whole.end)] if source.included_at else []
        self._stream.insert_file(pieces)

    def _step_in_a_manuscript(self) -> None:
        if self._stream.peek() in ("\n", r"\par") and self._scopes.innermost == "$":
            # TeX too ends the formula with its paragraph.
            self._scopes.close("$")
            self._give_up(Token("?", self._dollar_place), "a dollar here is never closed")
            self._emit(Token("$", self._stream.place))
        try:
            self._step()
        except FormulaError as error:
            self._slips += 1
            if self._slips > _MOST_SLIPS:  # Each costs a search to the end.
                first = self._unread[0]
                problem = f"{first.span.source.path}:{first.span.own_line}: {first.doubt}"
                raise InputError(f"{problem}, and {_MOST_SLIPS} more places are unread") from None
            self._give_up(Token("?", self._stream.place), str(error.args[0]))
        is_a_blank = bool(self._output) and self._output[-1].text in (" ", "\n")
        is_in_prose = is_a_blank and not self._scopes.is_inside(_IN_CHARACTERS)
        if is_in_prose and (words := self._stream.take_words()):
            self._emit(words)

    def _give_up(self, token: Token, reason: str) -> None:
        self._unread.append(token._replace(doubt=reason))
        self._emit(self._unread[-1])

    def _step(self) -> None:
        token = self._stream.take()
        self._stream.place = token.span
        meaning = self._scopes.meaning(token.text)
        if isinstance(meaning, Macro):
            self._expand(token, meaning)
        elif isinstance(meaning, Unknown):
            if is_conditional(token.text) and self._stream.peek() != "{":
                self._conditionals.begin(token.text)
            self._emit(token._replace(doubt=meaning.reason))
        elif meaning.text in self._actions:
            self._actions[meaning.text](token._replace(text=meaning.text))
        elif is_conditional(meaning.text) and not self._takes_arguments(token):
            self._conditionals.begin(meaning.text)
        else:
            self._emit(Token(meaning.text, token.span, token.doubt))

    def _takes_arguments(self, conditional: Token) -> bool:
        r"""Return whether this is an unknown \ifsomething before a brace.

        That is a package's command, and has no \fi.
        """
        is_known = self._scopes.is_defined(conditional.text) or conditional.text in _TESTS
        return self._stream.peek() == "{" and not is_known

    def _doubt(self) -> str:
        """Return why LaTeX may not run what is being read, or may read it otherwise."""
        choices = list(filter(branches_by_arguments, self._scopes.open_arguments()))
        if choices:
            return f"{choices[0]} is not followed"
        return self._conditionals.doubt or self._lasting_doubt

    def _emit(self, token: Token) -> None:
        self._output.append(Token(token.text, token.span, token.doubt or self._doubt()))
        self._is_global = False
        if token.is_command:
            is_local = _KEEPS_DEFINITIONS_LOCAL.fullmatch(token.text)
            self._awaiting_arguments = "" if is_local else token.text
        elif token.text != " ":
            self._awaiting_arguments = ""

    def _emit_as(self, text: str, token: Token) -> None:
        self._emit(token._replace(text=text))

    def _insert(self, use: Token, *parts: str | list[Token]) -> None:
        for part in reversed(parts):
            self._stream.insert([use._replace(text=part)] if isinstance(part, str) else part)

    def _next_builtin(self) -> str:
        name = self._stream.take().text
        meaning = self._scopes.meaning(name)
        return meaning.text if isinstance(meaning, Builtin) else name

    def _expand(self, use: Token, macro: Macro) -> None:
        tokens = macro.expansion(use, self._stream)
        self._expansion_size += len(tokens) + 1
        if self._expansion_size <= _LONGEST_EXPANSION:
            self._stream.insert(tokens)
            return
        endless = Unknown(f"the macro {use.text} expands without end")
        self._stream.abandon_macro()
        self._scopes.define(use.text, endless, is_global=True)
        self._emit(use._replace(doubt=endless.reason))

    def _global(self, _: Token) -> None:
        self._is_global = True

    def _define(self, command: Token) -> None:
        is_global, doubt = self._is_global or command.text in definitions.GLOBAL, self._doubt()
        for name, meaning in definitions.READERS[command.text](self._stream, self._scopes).items():
            unknown = Unknown(f"the meaning of {name} is not known, as {doubt}")
            self._scopes.define(name, unknown if doubt else meaning, is_global)
        self._is_global, self._awaiting_arguments = False, ""

    def _open(self, token: Token) -> None:
        if token.text in ("{", r"\bgroup"):
            self._scopes.open("{", token.span, self._awaiting_arguments)
        else:
            self._scopes.open(token.text, token.span)
        self._emit_bracket(token)
        self._awaiting_arguments = ""

    def _close(self, token: Token) -> None:
        kinds = {r"\endgroup": r"\begingroup", r"\)": r"\(", r"\]": r"\["}
        self._emit_bracket(token)
        self._awaiting_arguments = self._scopes.close(kinds.get(token.text, "{"))

    def _emit_bracket(self, token: Token) -> None:
        if token.text in (r"\(", r"\)", r"\[", r"\]"):
            self._emit(token._replace(text="$"))
        elif token.text in ("{", "}"):
            self._emit(token)

    def _dollar(self, token: Token) -> None:
        kind = "$"
        if self._scopes.innermost != "$" and self._stream.peek() == "$":
            kind += self._stream.take().text
        if self._scopes.innermost == kind:
            self._scopes.close(kind)
        else:
            self._scopes.open(kind, token.span)
            self._dollar_place = token.span
        self._emit(token)

    def _end_cell(self, token: Token) -> None:
        if (environment := self._scopes.innermost) in TABULARS:
            self._scopes.close(environment)
            self._scopes.open(environment, token.span)
        self._emit(token._replace(text=r"\\") if token.text == r"\cr" else token)

    def _begin(self, token: Token) -> None:
        name = spelling(self._stream.argument())
        if unprinted.is_left_out(name, self._scopes):
            unprinted.skip_environment(name, self._stream)
            return
        self._scopes.open(name, token.span)
        if self._scopes.is_macro(f"\\{name}") and name not in TABULARS:
            self._insert(token, f"\\{name}")
        else:
            self._emit(token._replace(text=rf"\begin{{{name}}}"))
        if name in TABULARS:
            self._expand_columns(token, TABULARS[name])
        self._awaiting_arguments = ""

    def _expand_columns(self, begin: Token, arguments: int) -> None:
        r"""Put what \newcolumntype defined into the description of the columns."""
        parts: list[str | list[Token]] = []
        for number in range(1, arguments + 1):
            self._stream.option()
            argument = self._stream.argument()
            parts += ["{", self._columns(argument) if number == arguments else argument, "}"]
        self._insert(begin, *parts)

    def _columns(self, description: list[Token]) -> list[Token]:
        stream, columns = Stream(description, self._stream.place), list[Token]()
        for _ in range(_MOST_COLUMN_TOKENS):
            if not stream.peek():
                return columns
            token = stream.take()
            meaning = self._scopes.meaning(definitions.column_type(token.text))
            if isinstance(meaning, Macro):
                stream.insert(meaning.expansion(token, stream))
            elif isinstance(meaning, Unknown):
                columns.append(token._replace(doubt=meaning.reason))
            elif token.text == "*":  # One of the repeated columns stands for all.
                stream.argument()
                stream.insert(stream.argument())
            elif token.text == "{":
                columns += [token, *stream.until(["}"]), token._replace(text="}")]
            else:
                columns.append(token)
        raise stream.place.error("the description of the columns expands without end")

    def _multicolumn(self, token: Token) -> None:
        count, description = self._stream.argument(), self._columns(self._stream.argument())
        self._emit(token)
        self._insert(token, "{", count, "}", "{", description, "}")

    def _end(self, token: Token) -> None:
        name = spelling(self._stream.argument())
        if self._scopes.is_macro(rf"\end{name}") and name not in TABULARS:
            self._insert(token, rf"\end{name}", _END_OF_ENVIRONMENT, name)
            return
        self._emit(token._replace(text=rf"\end{{{name}}}"))
        if name == "document":  # Its macros stay, for it may serve as a file of them.
            self._end_input(token)
        else:
            self._leave(name)

    def _leave(self, environment: str) -> None:
        self._scopes.close(environment)
        self._awaiting_arguments = ""

    def _fraction(self, token: Token) -> None:
        """Take a fraction's two arguments. A macro is one, however many tokens it stands for."""
        arguments: list[str | list[Token]] = []
        for _ in range(2):
            self._stream.skip_blanks()
            if self._stream.peek() in ("", "}"):
                break
            if self._stream.peek() == "{":  # Its own braces keep their places.
                opening = self._stream.take()
                self._stream.place = opening.span
                arguments.append([opening, *self._stream.through(["}"])])
            elif self._stream.peek().startswith("\\"):
                arguments += ["{", self._stream.argument(), "}"]
            else:
                arguments.append(self._stream.argument())
        self._emit(token)
        self._awaiting_arguments = ""
        self._insert(token, *arguments)

    def _ensuremath(self, token: Token) -> None:
        content = self._stream.argument()
        if self._scopes.is_in_math:
            self._insert(token, content)
        else:
            self._insert(token, r"\(", content, r"\)")

    def _expandafter(self, _: Token) -> None:
        held, following = self._stream.take(), self._stream.peek()
        expands = following in (r"\csname", r"\expandafter", r"\else", r"\fi")
        if expands or self._scopes.is_macro(following):
            self._step()
        self._stream.insert([held])

    def _csname(self, token: Token) -> None:
        self._insert(token, "\\" + self._expanded_name(self._stream.until([r"\endcsname"])))

    def _expanded_name(self, tokens: list[Token]) -> str:
        meanings = [self._scopes.meaning(token.text) for token in tokens]
        return "".join(
            spelling(meaning.body) if isinstance(meaning, Macro) else token.text
            for token, meaning in zip(tokens, meanings)
        ).strip()

    def _change_reading(self, token: Token) -> None:
        """Put all that follows in doubt, if the command may change how formulas are read.

        Making @ a letter, or setting the size of mathematics, changes no formula.
        """
        if token.text == r"\everymath":
            self._stream.accept("=")
            is_harmless = spelling(self._stream.argument()) in ("", r"\displaystyle")
        else:
            is_harmless = self._stream.accept("`") and self._stream.take().text in ("@", r"\@")
        if not is_harmless:
            self._lasting_doubt = f"{token.text} on line {token.span.line} is not followed"

    def _file_name(self) -> str:
        self._stream.accept("*")
        self._stream.option()
        if self._stream.accept("{"):
            words = self._stream.until(["}"])
        elif self._stream.accept('"'):
            words = self._stream.until(['"'])
        else:
            words = []
            while re.fullmatch(r"[\w./-]", self._stream.peek()):
                words.append(self._stream.take())
        return self._expanded_name(words).replace('"', "")

    def _input(self, token: Token) -> None:
        name, is_imported = self._file_name(), token.text.startswith(r"\subfile")
        if token.text in READS_FROM_A_FOLDER:
            name, is_imported = os.path.join(name, self._file_name()), True
        if path := self._files.find([f"{name}.tex", name], token.span):
            try:
                self._insert_parts(self._files.read(path, token.span, is_imported))
            except TooLongError:
                raise
            except InputError as error:
                self._do_without(token, str(error))
        elif self._doubts_missing_files or not may_be_missing(token.text, name):
            self._do_without(token, f"the file {name} is not in the manuscript's folder")

    def _do_without(self, command: Token, problem: str) -> None:
        self._give_up(command, problem)
        for macro in self._scopes.names() if self._doubts_missing_files else ():
            self._scopes.define(macro, Unknown(f"{problem}, and may redefine {macro}"))

    def _code(self, token: Token) -> None:
        unprinted.skip_code(token.text, self._stream)
        self._emit(token._replace(text=r"\verb"))
        self._awaiting_arguments = ""

    def _acronym(self, token: Token) -> None:
        """Insert an acronym's short form in a formula, and in words its fuller long form."""
        is_short = self._scopes.is_inside((*MATH, *_BY_COMMANDS)) or self._stream.is_in_macro
        self._insert(token, acronyms.printed_by(token, self._stream, self._scopes, is_short))

    def _end_input(self, _: Token) -> None:
        if self._doubt():
            return
        while self._stream.peek() not in ("", _END_OF_FILE):
            self._stream.take()

    def _package(self, use: Token) -> None:
        """Take the plain definitions, and only those, of a package beside the manuscript."""
        self._stream.option()
        for package in spelling(self._stream.argument()).split(","):
            path = self._files.find([f"{package.strip()}.sty"], use.span)
            if path is None or path in self._packages:
                continue
            self._packages.add(path)
            source = read_source(path, use.span)
            inner = _Expander(source)
            inner._packages = self._packages
            with contextlib.suppress(InputError):
                inner.run([source])
            for name in inner._scopes.names() - {*self._actions, *_STRUCTURE}:
                meaning = inner._scopes.meaning(name)
                if "@" in spelling(getattr(meaning, "body", ())) or name.startswith(r"\end"):
                    meaning = Unknown(f"{name} is a program in {path.name}")
                is_layout = isinstance(meaning, Unknown) and not definitions.is_standard(name)
                if not is_layout or self._scopes.is_defined(name):
                    self._scopes.define(name, meaning)
