"""Reads and writes a glossary as a file, for whoever cannot edit the manuscript."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from exact_mssp.manuscripts.document import Document
from exact_mssp.manuscripts.report import place_of
from exact_mssp.meaning.prose.assertions import Unresolved, WrittenChain
from exact_mssp.meaning.prose.glossary import SKIP, GlossaryError
from exact_mssp.meaning.prose.resolver import Assertion
from exact_mssp.meaning.prose.sentences import Comment
from exact_mssp.meaning.roles import Binding, Role, Source
from exact_mssp.syntax.tex import tokens
from exact_mssp.syntax.tex.files import read_source
from exact_mssp.syntax.tex.tokens import Span

_LINE = re.compile(
    r"^[ \t]*(?:%+[ \t]*exact-mssp:|(?![#%]))[ \t]*"
    r"(?:(?P<place>(?P<file>[^\n:#]+\.\w+):(?:cell (?P<cell>\d+):)?(?P<line>\d+)):)?"
    r"(?P<text>[^\n#]*)",
    re.MULTILINE,
)
_SOURCES = {
    Source.CONVENTION: "by convention",
    Source.USE: "by its use",
    Source.TEXT: "by the text",
    Source.USER: "by the user",
}
_HEADER = """\
# A glossary for exact-mssp verify-paper --glossary. Each line holds from its place onward.
# Put what a letter is in place of each ?. To confirm or correct another line, remove its #.
"""


def add_glossary(path: Path, document: Document, folder: Path) -> None:
    """Add each line of a glossary file to the document, as a comment.

    It goes before the first formula at the line's place, or else before the very first formula.
    """
    source, formulas = read_source(path), [*document.formulas.values()]
    for match in reversed([*_LINE.finditer(source.text)]):
        if not (text := match["text"].strip()):
            continue
        comment = Comment(text, Span(source, *match.span("text")), int(match["line"] or 0))
        later = formulas
        if match["file"]:
            files = {(start / match["file"].strip()).resolve() for start in (Path(), folder)}
            place = (int(match["cell"] or 0), comment.line)
            unread = [x for x in document.unread if _place_in(files, x.span) == place]
            if unread and text == SKIP:
                document.unread.remove(unread[0])
                continue
            later = [x for x in formulas if _place_in(files, x.node.span.end) >= place]
            if not later:
                problem = f"the manuscript has no formula at or after {match['place']}"
                raise GlossaryError(comment.span, problem)
            later.sort(key=lambda x: _place_in(files, x.node.span))
        (later[0].comments if later else document.last_comments).insert(0, comment)


def _place_in(files: Collection[Path], span: Span) -> tuple[int, int]:
    """Return a span's cell and line; or, if it is in none of the files, a place before any."""
    is_inside = _resolved(span.source) in files
    return (span.source.cell or 0, span.own_line) if is_inside else (-1, 0)


@functools.lru_cache(maxsize=1)
def _resolved(source: tokens.SourceText) -> Path:
    return Path(source.path or "").resolve()


def glossary_of(chains: Iterable[WrittenChain]) -> str:
    """Return each model and binding where it is first used, and each letter that is not known."""
    lines, latest = [], dict[object, str]()
    for span, links, _ in chains:
        for key, text, remark in (x for link in links for x in _entries(link)):
            if latest.get(key) != text:
                latest[key] = text
                line = f"{place_of(span)}: {text}"
                lines.append(f"# {line}  # {remark}\n" if remark else f"{line}\n")
    return _HEADER + "".join(lines)


def _entries(link: Assertion | Unresolved) -> Iterator[tuple[object, str, str]]:
    """Yield what each glossary line for a link is about, its text, and its source.

    A line that the user must fill in has no source.
    """
    if not isinstance(link, Assertion):
        if link.name:
            yield link.name, str(Binding(link.name, Role.UNKNOWN, Source.USER)), ""
        return
    model = link.model
    yield "model", model.label, _remark(Source.USER if model.is_stated else Source.TEXT, model.span)
    for binding in link.readings[0].bindings:
        has_a_role = binding.role is not Role.PARAMETER
        text = str(replace(binding, value=None) if has_a_role else binding)
        yield binding.name, text, _remark(binding.source, binding.span)


def _remark(source: Source, span: Span | None) -> str:
    has_a_place = span is not None and span.source.path and source is not Source.CONVENTION
    return _SOURCES[source] + (f", at {place_of(span)}" if span and has_a_place else "")
