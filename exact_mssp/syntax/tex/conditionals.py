r"""Follows \if ... \else ... \fi. Where the test is not known, both branches are in doubt."""

from __future__ import annotations

import re

from exact_mssp.syntax.tex.meanings import Builtin, Scopes
from exact_mssp.syntax.tex.stream import Stream

# These take their branches as arguments, and have no \fi.
_WITH_ARGUMENTS = re.compile(
    r"\\(If\w+|@if\w+|ifthenelse|iftoggle|ifbool(expr)?|if(cs)?(un)?def(empty|equal|string|void)?"
    r"|ifstr(empty|equal)|ifblank|if(num|dim)(comp|equal|less|greater)|iflanguage)"
)


def branches_by_arguments(command: str) -> bool:
    return _WITH_ARGUMENTS.fullmatch(command) is not None


def is_conditional(command: str) -> bool:
    return command.startswith(r"\if") and command != r"\iff" and not branches_by_arguments(command)


class Conditionals:
    """Keeps track of the open conditionals, and skips the branches that are not taken."""

    def __init__(self, stream: Stream, scopes: Scopes) -> None:
        self._stream, self._scopes = stream, scopes
        self._doubts: list[str] = []  # One for each open conditional; empty if its test is known.

    @property
    def doubt(self) -> str:
        return next(filter(None, self._doubts), "")

    def begin(self, command: str, is_negated: bool = False) -> None:
        holds = self._test(command)
        if holds is None:
            self._doubts.append(f"{command} on line {self._stream.place.line} is not followed")
        elif holds != is_negated or self._skip_branch() == r"\else":
            self._doubts.append("")

    def otherwise(self) -> None:
        if self._doubts and not self._doubts[-1]:
            self._skip_branch()
            self.end()

    def end(self) -> None:
        if self._doubts:
            self._doubts.pop()

    def _test(self, command: str) -> bool | None:
        if command in (r"\iftrue", r"\iffalse"):
            return command == r"\iftrue"
        if command == r"\ifdefined":
            name = self._stream.take().text
            # A name that the manuscript does not define may come from a package.
            return True if self._scopes.is_macro(name) else None
        if command == r"\ifmmode" and self._scopes.innermost in ("$", "$$", r"\("):
            return True
        if command == r"\ifx":
            self._stream.take()
            self._stream.take()
        return None

    def _skip_branch(self) -> str:
        r"""Skip to the \else or \fi of this conditional, and say which it was."""
        depth = 0
        while self._stream.peek():
            meaning = self._scopes.meaning(name := self._stream.take().text)
            command = meaning.text if isinstance(meaning, Builtin) else ""
            if depth == 0 and command in (r"\else", r"\fi"):
                return command
            if command == r"\newif" and not self._scopes.is_defined(self._stream.peek()):
                self._stream.take()  # It is no conditional until \newif has run.
            is_doubtful_switch = self._scopes.is_unknown(name) and is_conditional(name)
            depth += (is_conditional(command) or is_doubtful_switch) - (command == r"\fi")
        raise self._stream.place.error(r"this conditional has no \fi")
