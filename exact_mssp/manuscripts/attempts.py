"""The readings of one statement under each model, and their verdicts, found as they are needed."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from exact_mssp.checking.judge import fails_at_once
from exact_mssp.checking.statement import judge_reading
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.readings import open_vocabulary, readings_of_display
from exact_mssp.meaning.model_text import read_model_line
from exact_mssp.models.process import Process
from exact_mssp.statements.claim import Reading
from exact_mssp.syntax.choices import Choices, every_way
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.statement import Display, Statement, read_display
from exact_mssp.syntax.vocabulary import Definition
from exact_mssp.terms.written import Given, Law

# A line as the command line has it, or the process that a user gave in Python.
ModelName = str | Process


@functools.cache
def model_of_line(model: ModelName) -> Process:
    return read_model_line(model) if isinstance(model, str) else model


@dataclass(frozen=True, eq=False)
class Attempt:
    model: ModelName
    reading: Reading

    @functools.cached_property
    def is_hopeless(self) -> bool:
        try:
            return any(map(fails_at_once, self.reading.claims))
        except InputError:
            return False

    @functools.cached_property
    def verdict(self) -> Verdict:
        try:
            return judge_reading(self.reading)
        except InputError as error:
            return Verdict("undecided", str(error.args[0]))

    @property
    def passes(self) -> bool:
        return not self.is_hopeless and bool(self.verdict)

    @property
    def fails(self) -> bool:
        return self.is_hopeless or self.verdict.status == "refuted"


@dataclass(eq=False)
class Attempts:
    """For the statement with this `number` in a passage.

    `notation` settles some of the reader's choices. `definitions` serve where a name is not
    understood without them.
    """

    passage: Passage
    number: int
    notation: Mapping[str, int]
    definitions: Sequence[Definition]

    def __post_init__(self) -> None:
        self._found: dict[ModelName, list[Attempt]] = {}
        self.problem = ""

    def under(self, model: ModelName, is_stated: bool = False) -> list[Attempt]:
        """If the model `is_stated` by the user, the names of its parameters keep their meanings."""
        if model not in self._found:
            readings = self._readings(model_of_line(model), (), is_stated)
            if self.definitions and all(each.guess for each in readings):
                readings += self._readings(model_of_line(model), self.definitions, is_stated)
            self._found[model] = [Attempt(model, reading) for reading in readings]
        return self._found[model]

    def _readings(
        self, process: Process, definitions: Sequence[Definition], is_stated: bool
    ) -> list[Reading]:
        def read(choices: Choices) -> list[Reading]:
            display = display_of(self.passage, process, choices, definitions)
            own = replace(display, statements=display.statements[self.number : self.number + 1])
            if any(map(_declares_a_model, own.statements)):
                raise InputError("it declares the model")
            if definitions and not display.vocabulary.expansions:
                return []
            return readings_of_display(process, own, choices, {}, keeps_names=is_stated)

        try:
            return [x for each in every_way(read, settled=self.notation) for x in each]
        except InputError as error:
            self.problem = self.problem or str(error.args[0])
            return []


def _declares_a_model(statement: Statement) -> bool:
    first, last = statement.sides[0].value, statement.sides[-1].value
    return isinstance(last, Law) and last.name in ("DP", "PY") and not isinstance(first, Given)


def display_of(
    passage: Passage, process: Process, choices: Choices, definitions: Sequence[Definition] = ()
) -> Display:
    vocabulary = open_vocabulary(process, choices)
    vocabulary.definitions += definitions
    return read_display(passage, vocabulary)
