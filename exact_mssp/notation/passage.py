"""A part of a text that is read on its own, while errors still point into the whole."""

from __future__ import annotations

from dataclasses import dataclass, replace

from exact_mssp.errors import FormulaError

LONGEST = 200_000


@dataclass(frozen=True)
class Passage:
    """`visible` is `source` with blanks in place of its layout, so their positions agree."""

    source: str
    visible: str
    start: int
    stop: int
    is_latex: bool

    @classmethod
    def of(cls, text: str) -> Passage:
        if len(text) > LONGEST:
            raise FormulaError(f"the formula is longer than {LONGEST} characters", text, LONGEST)
        return cls(text, text, 0, len(text), any(mark in text for mark in "\\{$"))

    @property
    def text(self) -> str:
        return self.visible[self.start : self.stop]

    def part(self, start: int, stop: int) -> Passage:
        return replace(self, start=start, stop=stop)

    def error(self, problem: str, position: int | None = None) -> FormulaError:
        return FormulaError(problem, self.source, self.start if position is None else position)
