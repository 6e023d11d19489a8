"""What a command may mean, and the groups to which a meaning is confined."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from exact_mssp.syntax.tex.stream import Stream
from exact_mssp.syntax.tex.tokens import Span, Token

_DEEPEST = 255
MATH = ("$", "$$", r"\(", r"\[", "array")


class Builtin(NamedTuple):
    """Stands for whatever LaTeX itself means by this token."""

    text: str


class Unknown(NamedTuple):
    """Stands for a meaning that could not be followed, and says why."""

    reason: str


class Macro(NamedTuple):
    """Holds a macro's definition.

    `endings` has, for each parameter, the tokens that end its argument; most have none.
    """

    body: list[Token]
    endings: tuple[tuple[str, ...], ...] = ()
    default: list[Token] | None = None
    may_have_star: bool = False

    def expansion(self, use: Token, stream: Stream) -> list[Token]:
        arguments = self._arguments(stream)
        tokens: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#":
                token = next(body, token)  # ## stands for #.
                if token.text in arguments:
                    tokens += arguments[token.text]
                    continue
            tokens.append(Token(token.text, use.span, use.doubt))
        return tokens

    def _arguments(self, stream: Stream) -> dict[str, list[Token]]:
        arguments = {}
        if self.may_have_star and not stream.accept("*"):
            stream.option()
        for number, ending in enumerate(self.endings, start=1):
            if number == 1 and self.default is not None:
                given = stream.option()
                value = self._default_at(stream.place) if given is None else given
            else:
                value = stream.delimited(ending) if ending else stream.argument()
            arguments[str(number)] = value
        return arguments

    def _default_at(self, span: Span) -> list[Token]:
        return [token._replace(span=span) for token in self.default or []]


Meaning = Builtin | Unknown | Macro


@dataclass
class _Group:
    kind: str
    argument_of: str = ""
    meanings: dict[str, Meaning] = field(default_factory=dict)


class Scopes:
    """Holds the open groups, innermost last, and the meanings defined in each.

    A group's kind is its opening token or its environment.
    """

    def __init__(self) -> None:
        self._groups = [_Group("")]

    @property
    def innermost(self) -> str:
        return self._groups[-1].kind

    def meaning(self, name: str) -> Meaning:
        for group in reversed(self._groups):
            if name in group.meanings:
                return group.meanings[name]
        return Builtin(name)

    def is_defined(self, name: str) -> bool:
        return any(name in group.meanings for group in self._groups)

    def is_macro(self, name: str) -> bool:
        return isinstance(self.meaning(name), Macro)

    def is_unknown(self, name: str) -> bool:
        return isinstance(self.meaning(name), Unknown)

    @property
    def is_in_math(self) -> bool:
        return self.is_inside(MATH)

    def is_inside(self, kinds: Collection[str]) -> bool:
        return any(group.kind in kinds for group in self._groups)

    def open_arguments(self) -> list[str]:
        """Return the commands whose arguments are being read."""
        return [group.argument_of for group in self._groups if group.argument_of]

    def names(self) -> set[str]:
        return {name for group in self._groups for name in group.meanings}

    def define(self, name: str, meaning: Meaning, is_global: bool = False) -> None:
        if is_global:
            for group in self._groups:
                group.meanings.pop(name, None)
        self._groups[0 if is_global else -1].meanings[name] = meaning

    def open(self, kind: str, place: Span, argument_of: str = "") -> None:
        if len(self._groups) > _DEEPEST:
            raise place.error("the groups are nested too deeply")
        self._groups.append(_Group(kind, argument_of))

    def close(self, kind: str) -> str:
        """Close the innermost group of a kind, and return the command it was an argument of."""
        if not any(group.kind == kind for group in self._groups[1:]):
            return ""
        while (group := self._groups.pop()).kind != kind:
            pass
        if group.argument_of:
            # An argument's braces are no group, unless the command makes them one.
            for name in group.meanings:
                reason = f"{name} is defined inside {group.argument_of}, which is not followed"
                self.define(name, Unknown(reason))
        return group.argument_of
