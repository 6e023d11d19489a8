"""Finds the tabulars in a manuscript's tree, and splits them into rows and cells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from exact_mssp.errors import InputError
from exact_mssp.syntax.tex.expansion import TABULARS, expand
from exact_mssp.syntax.tex.files import read_source
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import (
    Cursor,
    Kind,
    Node,
    Nodes,
    descendants,
    doubt_in,
    grouped,
    latex_of,
    letters_of,
    split,
    stripped,
)

_ENDS_OF_SECTIONS = (r"\endhead", r"\endfirsthead", r"\endfoot", r"\endlastfoot")
_ENDS_OF_ROWS = (r"\\", r"\tabularnewline", r"\kill", *_ENDS_OF_SECTIONS)
# What may stand before a row, with the number of its arguments.
_RULES = {
    **dict.fromkeys((r"\toprule", r"\midrule", r"\bottomrule", r"\addlinespace"), 0),
    **dict.fromkeys((r"\hline", r"\hdashline", r"\pagebreak", r"\nopagebreak", r"\newpage"), 0),
    **dict.fromkeys((r"\cmidrule", r"\cline", r"\rowcolor", r"\arrayrulecolor"), 1),
    **dict.fromkeys((r"\label", r"\hhline", r"\noalign"), 1),
    r"\specialrule": 3,
}
_TAKE_NO_OPTION = (r"\hline", r"\hdashline", r"\newpage")
_PRINTS_NOTHING = re.compile(
    r"\\(?:hspace|extracolsep|columncolor|color|rule)[ *]*(?:\[[^\]]*\])?(?:\{[^{}]*\})+"
    r"|\\(?:hskip|kern|vrule width)\s*-?[0-9.]*[a-z]{0,2}"
    r"|\\(?:centering|ragged(?:left|right)|arraybackslash|(?:display|text)style|bfseries|itshape"
    r"|(?:script|footnote)size|small|q?quad|enspace|hfill?|vrule|vline|tabcolsep)"
    r"|\\[,;:! ]|[\s$~{}]"
)
_LONGEST_NOTES = 3000


class TabularCell(NamedTuple):
    """Holds one cell of a tabular, with the columns that it spans.

    `doubt` says why LaTeX may print something other than `nodes`, and is usually empty.
    """

    nodes: Nodes
    span: Span
    columns: range
    doubt: str

    @property
    def line(self) -> int:
        return self.span.line


class Tabular(NamedTuple):
    """Holds a tabular's rows of cells, and its `notes`: what follows, up to its table's end.

    A longtable has its notes in rows that run across it, and in its caption, so those come first.
    """

    line: int
    rows: list[list[TabularCell]]
    notes: Nodes


class Manuscript:
    """Holds a file with its macros expanded. `unread` has a token for each file it lacks."""

    def __init__(self, path: Path) -> None:
        tokens, self.unread = expand(read_source(path), doubts_missing_files=True)
        self.tree = grouped(tokens)

    def tabulars(self) -> Iterator[Tabular]:
        return tabulars_in(self.tree)

    def other_tables(self) -> Iterator[Node]:
        """Yield each environment that has a table's name and cells, but is not read as one."""
        in_mathematics = (
            x
            for node in descendants(self.tree)
            if node.kind is Kind.MATH
            for x in descendants(node.children)
        )
        passed_over = {node.span for node in in_mathematics}
        for node in descendants(self.tree):
            is_a_table = node.kind is Kind.ENVIRONMENT and re.search("tab|tblr|^array", node.text)
            has_cells = is_a_table and any(x.is_a(Kind.TOKEN, "&") for x in node.children)
            if has_cells and (not _is_a_tabular(node) or node.span in passed_over):
                yield node


def _is_a_tabular(node: Node) -> bool:
    return node.is_a(Kind.ENVIRONMENT, *TABULARS)


def tabulars_in(nodes: Nodes, following: Nodes = ()) -> Iterator[Tabular]:
    """Yield the tabulars in the nodes. `following` is what comes after them in the same table."""
    for place, node in enumerate(nodes, 1):
        if node.kind is Kind.TOKEN and node.text[7:-1] in TABULARS and node.text[1] == "b":
            raise InputError(f"the tabular on line {node.span.line} never ends")
        if _is_a_tabular(node):
            yield _tabular(node, [*nodes[place : place + _LONGEST_NOTES], *following])
        elif node.kind is Kind.ENVIRONMENT and node.text.removesuffix("*").endswith("table"):
            yield from tabulars_in(node.children)
        elif node.kind is not Kind.MATH and any(each.children for each in node.children):
            yield from tabulars_in(
                node.children, [*nodes[place : place + _LONGEST_NOTES], *following]
            )


def _tabular(environment: Node, following: Nodes) -> Tabular:
    cursor = Cursor(environment.children)
    for _ in range(TABULARS[environment.text]):
        columns = cursor.argument()
    rows = _rows(cursor.rest(), environment.doubt or _doubt_about_columns(columns))
    across = [row[0] for row in rows if len(row) == 1 and "long" in environment.text]
    parting = Node(Kind.TOKEN, r"\par", environment.span)
    notes = [node for cell in across for node in (*cell.nodes, parting)] + _notes(following)
    rows = [row for row in rows if not Cursor(row[0].nodes).sees(Kind.TOKEN, r"\caption")]
    return Tabular(environment.span.line, rows, notes)


def _notes(following: Nodes) -> list[Node]:
    notes, length = list[Node](), 0
    for node in following:
        if _is_a_tabular(node) and all(x.is_blank or x.text[0] == "\\" for x in notes):
            continue  # With nothing printed between, it is a further panel of the same table.
        has_tabular = any(map(_is_a_tabular, descendants([node])))
        if has_tabular or node.text == r"\section" or length > _LONGEST_NOTES:
            break
        if node.children and letters_of(notes).endswith(r"\nopagebreak"):
            return [node]  # As the package's own tables end.
        notes.append(node)
        length += len(latex_of([node]))
    return notes


def _doubt_about_columns(description: Nodes) -> str:
    """Return why the columns' description puts the cells in doubt, or "" if it does not.

    A description such as r@{.}l or >{$1-}c<{$} adds to what its cells print.
    """
    cursor = Cursor(description)
    while cursor:
        if cursor.take().is_a(Kind.TOKEN, *"<>@!"):
            inserted = latex_of(cursor.argument())
            if _PRINTS_NOTHING.sub("", inserted):
                return f"the description of the columns adds {inserted} to cells"
    return doubt_in(description)


def _rows(body: Nodes, doubt: str) -> list[list[TabularCell]]:
    """Return a tabular's rows of cells, in the order in which they print.

    A longtable starts with its heads and feet, each closed by a mark that also ends a row.
    """
    if stray := next((node for node in body if node.is_a(Kind.TOKEN, "}")), None):
        raise InputError(f"the brace on line {stray.span.line} closes nothing")
    lines, ends = split(body, lambda node: node.is_a(Kind.TOKEN, *_ENDS_OF_ROWS))
    rows: list[list[TabularCell]] = []
    sections: dict[str, list[list[TabularCell]]] = {}
    for line, end in zip(lines, [*(node.text for node in ends), ""]):
        # A row that is killed only sets the widths of the columns.
        if end != r"\kill" and (content := _after_the_rules(line)):
            rows.append(_cells(content, doubt))
        if end in _ENDS_OF_SECTIONS:
            sections[end], rows = rows, []
    head = sections.get(r"\endfirsthead", sections.get(r"\endhead", []))
    foot = sections.get(r"\endlastfoot", sections.get(r"\endfoot", []))
    return [row for row in (*head, *rows, *foot) if any(cell.nodes for cell in row)]


def _after_the_rules(line: Nodes) -> Nodes:
    r"""Return a line without its rules, and without the star and length of the \\ before it."""
    cursor = Cursor(line)
    cursor.accept(Kind.TOKEN, "*")
    cursor.option()
    while cursor.sees(Kind.TOKEN, *_RULES) or cursor.sees(Kind.TOKEN, " ", "\n"):
        rule = cursor.take().text
        if rule in _RULES and rule not in _TAKE_NO_OPTION:
            cursor.option()
        if rule == r"\cmidrule":
            cursor.option("(", ")")
        for _ in range(_RULES.get(rule, 0)):
            cursor.argument()
    return cursor.rest()


def _cells(line: Nodes, doubt: str) -> list[TabularCell]:
    runs, marks = split(line, lambda node: node.is_a(Kind.TOKEN, "&"))
    cells: list[TabularCell] = []
    for run, before in zip(map(stripped, runs), [line[0], *marks]):
        # After an & that is in doubt, so is the column that a cell stands in.
        doubt = doubt or doubt_in(marks[: len(cells)])
        span, first = (run[0] if run else before).span, cells[-1].columns.stop if cells else 0
        cursor, width, own = Cursor(run), 1, doubt_in(run)
        if cursor.accept(Kind.TOKEN, r"\multicolumn"):
            count = letters_of(cursor.argument())
            width = int(count) if count.isdecimal() and len(count) < 4 else 1
            own = own or _doubt_about_columns(cursor.argument())
            run = stripped([*cursor.argument(), *cursor.rest()])
        cells.append(TabularCell(run, span, range(first, first + width), doubt or own))
    return cells
