"""Matches the rows of a manuscript's table to processes, and its columns to quantities."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from exact_mssp.checking.limits import LIMIT_COLUMNS
from exact_mssp.checking.tables import cells, headings
from exact_mssp.checking.tables.columns import QuantityColumn
from exact_mssp.checking.tables.limit_cells import states_limits
from exact_mssp.checking.tables.notes import marks_of
from exact_mssp.errors import InputError
from exact_mssp.models import catalogue
from exact_mssp.models.process import Process
from exact_mssp.syntax.tex.tabular import Manuscript, Tabular, TabularCell
from exact_mssp.syntax.tex.tree import Kind, Node, descendants, latex_of, split

# A row's label is its first cell, or its second if the first names a family of rows.
_LABEL_COLUMNS = 2
_SINGLE_MEASURES = ("dp", "py", "pyp", "dm", "gn", "ngg")
_NO_PROCESS = "no process is named; --row names one"
_LEFT_OUT = "it is left out on request"
_ARITHMETIC = r"[-+/^]|frac|sum|prod"
_IN_NUMBERS = r"\\(pm|times|cdot|mathbf|boldsymbol|bf|approx|checkmark|ast|dagger)\b"


class Match(NamedTuple):
    """Holds a cell to check, with the process of its row and the quantity of its column."""

    cell: TabularCell
    label: str
    process: Process
    quantity: str
    tabular: Tabular


class Skipped(NamedTuple):
    """Records a cell, a row or a table that was not checked, and why."""

    line: int
    row: str
    column: str
    reason: str


class Unchecked(Skipped):
    """Records a cell that was skipped though it may hold a formula, so the table cannot pass."""


class _Text(NamedTuple):
    """Holds a cell, and what it says in plain words."""

    cell: TabularCell
    words: str


@dataclass
class _Context:
    """Holds what the rows above say about a row: its headings, section's title and family."""

    above: dict[int, list[_Text]] = field(default_factory=dict)
    title: str = ""
    family: str = ""
    has_body: bool = False

    def add_header(self, row: list[_Text]) -> None:
        if self.has_body:
            self.above, self.has_body = {}, False
        for text in row:
            for column in text.cell.columns:
                if text.words:
                    self.above.setdefault(column, []).append(text)

    def heading(self, column: int) -> str:
        """Return all that stands over a column. A title over several is no heading by itself."""
        texts = self.above.get(column, [])
        if all(len(text.cell.columns) > 1 for text in texts):
            return f"column {column + 1}"
        return " ".join(text.words for text in texts)


def _has_values(row: list[_Text]) -> bool:
    return any(
        re.search(r"[$\d]", latex_of(text.cell.nodes)) and not headings.states_condition(text.words)
        for text in row[1:]
        if text.words
    )


def _has_a_formula(cell: TabularCell) -> bool:
    """Return whether a cell does arithmetic on a letter, and is no name, number or citation."""
    formulas = [latex_of(x.children) for x in descendants(cell.nodes) if x.kind is Kind.MATH]
    if re.search(r"\d", words := cells.words(cell.nodes)) and re.search("[/^]", words):
        formulas.append(words)
    plain = (re.sub(_IN_NUMBERS, "", formula) for formula in formulas)
    return any(re.search(_ARITHMETIC, x) and re.search(r"[^\W\d_]", x) for x in plain)


def _goes_on(row: list[_Text], above: list[_Text], label: int) -> bool:
    """Return whether a row that names no process is a further line of the one above."""
    first = above[label].cell.columns.stop
    values = [text for text in row if text.words and text.cell.columns.start >= first]
    if any(_starts_open(text) and not text.words.startswith("-") for text in values):
        return True
    if any(cells.ends_open(text.cell.nodes) for text in above[label + 1 :] if len(text.words) > 2):
        return True
    has_label = any(text.words for text in row if text.cell.columns.start < first)
    is_of_values = _has_values(row) or any(states_limits(text.cell.nodes) for text in values)
    is_a_heading = any(
        headings.mentions_quantity(x.words) or len(x.cell.columns) > 1 for x in values
    )
    return is_of_values and not has_label and not is_a_heading


def _starts_open(text: _Text) -> bool:
    return cells.starts_open(text.cell.nodes) or text.words.startswith(("or ", "and "))


def _joined(text: _Text, below: Mapping[int, TabularCell]) -> _Text:
    cell, rest = text.cell, below.get(text.cell.columns.start)
    if rest is None or cells.is_blank(rest.nodes):
        return text
    is_open = cells.ends_open(cell.nodes) or text.words.endswith((" or", " and"))
    is_open = is_open or not text.words or _starts_open(_Text(rest, cells.words(rest.nodes)))
    doubt = cell.doubt or rest.doubt or ("" if is_open else "the cell may go on in the next row")
    lines = (cells.without_final_sign(cells.content(each.nodes)) for each in (cell, rest))
    nodes = [*next(lines), Node(Kind.TOKEN, r"\\", rest.span), *next(lines)]
    return _Text(cell._replace(nodes=nodes, doubt=doubt), cells.words(nodes))


def _column(text: str) -> str:
    """Return the standard name of the quantity that the text names, or else the text."""
    column = QuantityColumn.read(text)
    return text if column.is_a_term or column.arguments else column.name


class Matcher:
    """Matches the cells of tabulars to processes and quantities, by labels and headings.

    `unused` holds the labels that the user gave and that no row or column has had so far.
    """

    def __init__(
        self, rows: Mapping[str, Process], columns: Mapping[str, str], skip: Iterable[str] = ()
    ) -> None:
        self._rows = {cells.key(label): process for label, process in rows.items()}
        self._columns = {
            cells.key(str(key)): headings.limit_in(name) or _column(name)
            for key, name in columns.items()
        }
        self._skip = {cells.key(str(label)) for label in skip}
        self.unused = {*self._rows, *self._columns, *self._skip}

    def _is_left_out(self, *labels: str) -> bool:
        keys = self._skip & {*map(cells.key, labels)}
        self.unused -= keys
        return bool(keys)

    def process(self, label: str) -> Process | None:
        key = cells.key(label)
        if key in self._rows:
            self.unused.discard(key)
            return self._rows[key]
        with contextlib.suppress(InputError):
            return catalogue.process(re.sub("pyp$", "py", key))
        return None

    def _quantity(self, context: _Context, column: int) -> str | None:
        heading = context.heading(column)
        lines = [heading, *(text.words for text in context.above.get(column, []))]
        labels = [key for key in map(cells.key, lines) if not key.isdecimal()]
        for key in (str(column + 1), *labels):
            if key in self._columns:
                self.unused.discard(key)
                return self._columns[key]
        return headings.quantity_in(heading)

    def matches(self, tabular: Tabular) -> Iterator[Match | Skipped]:
        marks = marks_of(tabular.notes)
        rows = [[_Text(c, cells.words(c.nodes, marks)) for c in row] for row in tabular.rows]
        places = [self._label_place(row) for row in rows]
        is_on_the_subject = any(self._names_a_column(x) for row in rows for x in row[1:])
        if all(place is None for place in places) and not is_on_the_subject:
            texts = [text for row in rows for text in row]
            kind = Unchecked if self._is_lost(texts) else Skipped
            yield kind(tabular.line, "every row", "every column", _NO_PROCESS)
            return
        context = _Context()
        for row, place in self._with_lines_joined(rows, places):
            filled = [text for text in row if text.words]
            if place is None and len(filled) == 1 and self._is_title(filled[0], row, context):
                context.title, context.family = filled[0].words, ""
                kind = Unchecked if filled[0].cell.doubt or self._is_lost(filled) else Skipped
                reason = filled[0].cell.doubt or _NO_PROCESS
                yield kind(row[0].cell.line, context.title, "every column", reason)
            elif place is None and self._is_header(row, context):
                was_under_a_quantity = any(self._quantity(context, x) for x in context.above)
                context.add_header(row)
                names_quantity = any(self._quantity(context, x.cell.columns.start) for x in row)
                if row[0].words and _has_values(row) and not names_quantity:
                    reason = "the row is taken for headings"
                    is_lost = was_under_a_quantity and not self._is_left_out(row[0].words)
                    is_lost = is_lost or self._is_lost(row)
                    yield (Unchecked if is_lost else Skipped)(
                        row[0].cell.line, row[0].words, "every column", reason
                    )
            else:
                context.has_body = True
                context.family = "" if place == 0 else row[0].words or context.family
                yield from self._body_row(row, place or 0, context, tabular)

    def _with_lines_joined(
        self, rows: list[list[_Text]], places: list[int | None]
    ) -> list[tuple[list[_Text], int | None]]:
        """Return each row with the place of its label. A row that continues another joins it."""
        joined: list[tuple[list[_Text], int | None]] = []
        for row, place in zip(rows, places):
            above, label = joined[-1] if joined else ([], None)
            if place is None and label is not None and _goes_on(row, above, label):
                below = {column: x.cell for x in row if x.words for column in x.cell.columns}
                above[label + 1 :] = [_joined(text, below) for text in above[label + 1 :]]
            else:
                joined.append((row, place))
        return joined

    def _label_place(self, row: list[_Text]) -> int | None:
        labels = enumerate(row[:_LABEL_COLUMNS])
        return next((place for place, text in labels if self.process(text.words)), None)

    @staticmethod
    def _is_title(text: _Text, row: list[_Text], context: _Context) -> bool:
        """Return whether a row's only text stands over the rows below, and not over columns."""
        is_across = context.has_body and len(text.cell.columns) > 1
        return text is row[0] or (is_across and not headings.mentions_quantity(text.words))

    def _names_the_subject(self, words: str) -> bool:
        """Return whether the words mention a process or a quantity."""
        has_a_process = any(map(self.process, [words, *re.findall(r"[\w+-]+", words)]))
        return (
            has_a_process or headings.names_construction(words) or headings.mentions_quantity(words)
        )

    def _is_lost(self, texts: list[_Text]) -> bool:
        """Return whether unmatched cells have a formula on the subject, and are wanted."""
        is_a_claim = any(_has_a_formula(x.cell) for x in texts)
        is_a_claim = is_a_claim and any(self._names_the_subject(x.words) for x in texts)
        return is_a_claim and not self._is_left_out(*(x.words for x in texts))

    def unread(self, manuscript: Manuscript) -> Iterator[Skipped]:
        """Yield each missing file, and each table on the subject that is of a kind not read."""
        for token in manuscript.unread:
            kind = Skipped if self._is_left_out(*token.doubt.split()) else Unchecked
            yield kind(token.span.line, "every row", "every column", token.doubt)
        for table in manuscript.other_tables():
            parts = split(table.children, lambda node: node.is_a(Kind.TOKEN, "&", r"\\"))[0]
            if any(self._names_the_subject(cells.words(part)) for part in parts):
                kind = Skipped if self._is_left_out(table.text) else Unchecked
                reason = f"a table that is set as this {table.text} is not read"
                yield kind(table.span.line, "every row", "every column", reason)

    def _names_a_column(self, text: _Text) -> bool:
        key = cells.key(text.words)
        is_given = key in self._columns and not key.isdecimal()
        return is_given or headings.mentions_quantity(text.words)

    def _is_header(self, row: list[_Text], context: _Context) -> bool:
        if any(map(self._names_a_column, row[1:])):
            return True
        limits = (
            x for x in row[1:] if self._quantity(context, x.cell.columns.start) in LIMIT_COLUMNS
        )
        has_values = _has_values(row) or any(states_limits(text.cell.nodes) for text in limits)
        if context.has_body:
            return not row[0].words and not has_values and any(text.words for text in row)
        return not row[0].words or not has_values or not context.above

    def _body_row(
        self, row: list[_Text], place: int, context: _Context, tabular: Tabular
    ) -> Iterator[Match | Skipped]:
        label, process = row[place], self.process(row[place].words)
        qualifier = self._qualifier(row, place, context)
        labels = [text.words for text in row[: _LABEL_COLUMNS if process is None else place + 1]]
        is_left_out = self._is_left_out(*labels, context.title, context.family)
        if len(row) == place + 1:
            yield Skipped(label.cell.line, label.words, "every column", "the row has no cells")
        for cell, _ in row[place + 1 :]:
            for column in cell.columns:
                quantity, heading = self._quantity(context, column), context.heading(column)
                over = [text.words for text in context.above.get(column, [])]
                if self._is_left_out(heading, str(column + 1), *over) or is_left_out:
                    reason = _LEFT_OUT
                elif process is None:
                    reason = _NO_PROCESS
                elif quantity is None:
                    reason = "the column names no quantity; --column names one"
                elif cells.is_blank(cell.nodes):
                    reason = "the cell is empty"
                elif quantity in LIMIT_COLUMNS and not states_limits(cell.nodes):
                    reason = "the cell states no limit"
                elif qualifier:
                    reason = f"the row is qualified by {qualifier!r}"
                else:
                    sources = [cell, label.cell, *(t.cell for t in context.above.get(column, []))]
                    doubt = next((source.doubt for source in sources if source.doubt), "")
                    yield Match(cell._replace(doubt=doubt), label.words, process, quantity, tabular)
                    continue
                is_of_a_quantity = quantity is not None or headings.mentions_quantity(heading)
                is_of_a_quantity |= headings.mentions_quantity(row[0].words)
                is_a_claim = is_of_a_quantity or (
                    self._names_the_subject(label.words) and _has_a_formula(cell)
                )
                is_lost = is_a_claim and reason != _LEFT_OUT and not cells.is_blank(cell.nodes)
                yield (Unchecked if is_lost else Skipped)(cell.line, label.words, heading, reason)

    def _qualifier(self, row: list[_Text], place: int, context: _Context) -> str:
        """Return any words that make a row about something other than its label's process."""
        key = cells.key(row[place].words)
        if key in self._rows:
            return ""
        before_quantities = itertools.takewhile(
            lambda text: self._quantity(context, text.cell.columns.start) is None, row[place + 1 :]
        )
        beside = [text.words for text in before_quantities]
        for words in (context.title, context.family, *beside):
            is_a_part = key in _SINGLE_MEASURES and headings.names_construction(words)
            if is_a_part or headings.states_condition(words):
                return words
        return ""
