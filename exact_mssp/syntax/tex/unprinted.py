"""Passes over code, addresses and what packages leave out. There, $ and % are plain characters."""

from __future__ import annotations

import re

from exact_mssp.syntax.tex.meanings import Builtin, Macro, Scopes
from exact_mssp.syntax.tex.stream import Stream
from exact_mssp.syntax.tex.tokens import spelling

# The meaning of an environment that a manuscript defines as one of these.
LEFT_OUT = Builtin(r"\comment")
_ENVIRONMENTS = (
    r"(?:comment|[BL]?[vV]erbatim(?:tab|write|Out)?|(?:sp|boxed)verbatim|semiverbatim|lstlisting"
    r"|minted|alltt|filecontents|tcblisting|CCSXML|S(?:input|output|code)|Code(?:Input|Output)?"
    r"|(?:py|lua)code|sagesilent|asy)"
)
_IS_ONE = re.compile(rf"\\{_ENVIRONMENTS}\*?")
_STARTS_ONE = re.compile(rf"\\(?:begin\{{{_ENVIRONMENTS}\*?\}}(?:\{{\w*\}})?|{_ENVIRONMENTS})$")
# Each command whose last argument is code or an address, with the number of arguments before it.
CODE = {
    **dict.fromkeys((r"\verb", r"\Verb", r"\lstinline", r"\spverb", r"\code", r"\Sexpr"), 0),
    **dict.fromkeys((r"\url", r"\href", r"\nolinkurl", r"\doi"), 0),
    **dict.fromkeys((r"\mintinline", r"\mint"), 1),
}


def is_left_out(environment: str, scopes: Scopes) -> bool:
    meaning = scopes.meaning(f"\\{environment}")
    if isinstance(meaning, Macro):
        return _STARTS_ONE.search(spelling(meaning.body)) is not None
    return isinstance(meaning, Builtin) and _IS_ONE.fullmatch(meaning.text) is not None


def skip_environment(name: str, stream: Stream) -> None:
    ending, latest = rf"\end{{{name}}}", ""
    with stream.verbatim():
        while latest != ending:
            latest = (latest + stream.take().text)[-len(ending) :]


def skip_code(command: str, stream: Stream) -> None:
    """Skip a command's code, which stands in braces or between two of any other character."""
    with stream.verbatim():
        stream.accept("*")
        if command != r"\verb":
            stream.option()
        for _ in range(CODE[command]):
            stream.argument()
        if (fence := stream.take().text) == "{" and command != r"\verb":
            stream.until(["}"])
            return
        while stream.peek() not in ("", "\n") and stream.take().text != fence:
            pass
