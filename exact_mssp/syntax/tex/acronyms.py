r"""The words that \gls and \ac print, as the packages glossaries, acronym and acro define them."""

from __future__ import annotations

import re

from exact_mssp.syntax.tex.meanings import Macro, Meaning, Scopes
from exact_mssp.syntax.tex.stream import Stream
from exact_mssp.syntax.tex.tokens import Token, spelling

_STEMS = (
    *("gls", "glspl", "glstext", "glsentryshort", "glsentrylong", "glsentrytext", "glssymbol"),
    *(f"acr{form}{plural}" for form in ("short", "long", "full") for plural in ("", "pl")),
    *(f"ac{form}{plural}" for form in ("", *"slf") for plural in ("", "p")),
)
USES = tuple("\\" + name for stem in _STEMS for name in (stem, stem.capitalize()))


def _entry(key: str, short: list[Token], long: list[Token]) -> dict[str, Meaning]:
    return {
        f"short form of {key}": Macro(short or long),
        f"long form of {key}": Macro(long or short),
    }


def _newacronym(stream: Stream, _: Scopes) -> dict[str, Meaning]:
    stream.option()
    return _entry(spelling(stream.argument()), stream.argument(), stream.argument())


def _acro(stream: Stream, _: Scopes) -> dict[str, Meaning]:
    key = stream.argument()
    return _entry(spelling(key), stream.option() or key, stream.argument())


def _with_keys(stream: Stream, _: Scopes) -> dict[str, Meaning]:
    """Read {key}{short = ..., long = ...}, or name = and text = in their place."""
    key, comma = spelling(stream.argument()), Token(",", stream.place)
    settings, values = Stream([*stream.argument(), comma], stream.place), {}
    while settings.peek():
        setting = settings.until([","])
        if "=" in (texts := [token.text for token in setting]):
            values[spelling(setting[: texts.index("=")])] = setting[texts.index("=") + 1 :]
    short = next((values[x] for x in ("short", "symbol", "text", "name") if x in values), [])
    return _entry(key, short, values.get("long") or values.get("text") or values.get("name", []))


READERS = {
    **dict.fromkeys((r"\newacronym", r"\newabbreviation"), _newacronym),
    **dict.fromkeys((r"\acro", r"\acrodef", r"\newacro"), _acro),
    **dict.fromkeys((r"\DeclareAcronym", r"\newglossaryentry"), _with_keys),
}


def printed_by(use: Token, stream: Stream, scopes: Scopes, is_short: bool) -> list[Token]:
    """Return the tokens that a use of an entry of the glossary prints.

    An entry that is not yet defined stands for its key in words, and is unknown in a formula.
    """
    stream.accept("*")
    stream.option()
    key = stream.argument()
    entry = scopes.meaning(f"{'short' if is_short else 'long'} form of {spelling(key)}")
    if isinstance(entry, Macro):
        return entry.expansion(use, stream)
    if is_short and key:
        return [key[0]._replace(doubt=f"the entry {spelling(key)} of the glossary is not defined")]
    is_an_acronym = re.fullmatch("[a-z]{2,4}", spelling(key))
    return [x._replace(text=x.text.upper()) for x in key] if is_an_acronym else key
