"""Reads and writes a glossary as a file, for whoever cannot edit the manuscript."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from exact_mssp.manuscripts.document import Document
from exact_mssp.manuscripts.report import place_of
from exact_mssp.meaning.prose.assertions import Chain, Unresolved
from exact_mssp.meaning.prose.glossary import GlossaryError
from exact_mssp.meaning.prose.resolver import Assertion
from exact_mssp.meaning.prose.sentences import Comment
from exact_mssp.meaning.roles import Binding, Role, Source
from exact_mssp.syntax.tex.expansion import read_source
from exact_mssp.syntax.tex.tokens import Span

_LINE = re.compile(
    r"^[ \t]*(?:%+[ \t]*exact-mssp:|(?![#%]))[ \t]*(?:(?P<file>[^\n:#]+\.\w+):(?P<line>\d+):)?"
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
    """Make each line a comment before the first formula at its place, or before the very first."""
    source, formulas = read_source(path), [*document.formulas.values()]
    for match in reversed([*_LINE.finditer(source.text)]):
        if not (text := match["text"].strip()):
            continue
        comment, later = Comment(text, Span(source, *match.span("text"))), formulas
        if match["file"]:
            files = {(start / match["file"].strip()).resolve() for start in (Path(), folder)}
            own = [x for x in formulas if Path(x.node.span.source.path or "").resolve() in files]
            later = [x for x in own if x.node.span.end.own_line >= int(match["line"])]
            if not later:
                place = f"{match['file']}:{match['line']}"
                raise GlossaryError(
                    comment.span, f"the manuscript has no formula at or after {place}"
                )
        (later[0].comments if later else document.last_comments).insert(0, comment)


def glossary_of(chains: Iterable[Chain]) -> str:
    """Return each model and binding where it is first used, and each letter that is not known."""
    lines, latest = [], dict[object, str]()
    for span, links in chains:
        for key, text, remark in (x for link in links for x in _entries(link)):
            if latest.get(key) != text:
                latest[key] = text
                line = f"{place_of(span)}: {text}"
                lines.append(f"# {line}  # {remark}\n" if remark else f"{line}\n")
    return _HEADER + "".join(lines)


def _entries(link: Assertion | Unresolved) -> Iterator[tuple[object, str, str]]:
    """Yield what each line is about, its text, and its source. One to fill in has none."""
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
