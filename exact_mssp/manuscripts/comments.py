"""Finds the lines of the glossary that stand in a manuscript as comments."""

from __future__ import annotations

import bisect
import re

from exact_mssp.meaning.prose.glossary import SKIP
from exact_mssp.meaning.prose.sentences import Comment
from exact_mssp.syntax.tex.tokens import END_OF_COMMENT, SourceText, Span

_COMMENT = re.compile(rf"(?<![\\%])%+[ \t]*exact-mssp:[ \t]*([^\n{END_OF_COMMENT}]*)")


class Comments:
    """Finds a manuscript's `exact-mssp:` comments, and gives out each of them once."""

    def __init__(self) -> None:
        self._left: dict[SourceText, list[re.Match[str]]] = {}

    def take(self, place: Span, since: int = 0) -> list[Comment]:
        """Take and return the comments that start before this place in its file.

        Comments that start before the position `since` are left.
        """
        source = place.source
        if source not in self._left:
            self._left[source] = [*_COMMENT.finditer(source.text)]
        if not (left := self._left[source]):
            return []
        own = slice(
            *(bisect.bisect_left(left, x, key=re.Match.start) for x in (since, place.start))
        )
        spans = [(match[1].strip(), Span(source, *match.span())) for match in left[own]]
        del left[own]
        return [Comment(text, span, span.own_line) for text, span in spans]

    def take_a_skip_above(self, place: Span) -> bool:
        """Take the comment on the line above if it says just to skip, and return whether so."""
        source, line = place.source, place.own_line
        first, last = source.line_starts[max(line - 2, 0)], source.line_starts[line - 1]
        above = _COMMENT.search(source.text, first, last)
        if above is None or above[1].strip() != SKIP:
            return False
        return bool(self.take(place._replace(start=last), first))

    def rest(self) -> list[Comment]:
        """Take and return every comment that is left in the files met so far."""
        return [x for own in self._left for x in self.take(Span(own, len(own.text), 0))]
