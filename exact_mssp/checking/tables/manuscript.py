"""Checks every cell in a manuscript's table of correlations, ties and their limits."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import sympy

from exact_mssp.checking.limits import LIMIT_COLUMNS, LimitFinder
from exact_mssp.checking.named_formula import NamedFormula
from exact_mssp.checking.statement import judge_readings
from exact_mssp.checking.tables import cells, notes
from exact_mssp.checking.tables.columns import QuantityColumn
from exact_mssp.checking.tables.limit_cells import read_limits
from exact_mssp.checking.tables.matching import Match, Matcher, Skipped, Unchecked
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.checking.vocabulary import vocabulary, with_notation
from exact_mssp.errors import FormulaError, InputError, MSSPError, OverrunError
from exact_mssp.meaning.readings import readings_of
from exact_mssp.models.catalogue import assign_where_known
from exact_mssp.models.process import Process
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.named import ask
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.running.progress import track
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import stored
from exact_mssp.syntax import where
from exact_mssp.syntax.formula import Passage, parse_formula, read_name
from exact_mssp.syntax.tex.tabular import Manuscript
from exact_mssp.syntax.tex.tree import Kind, Node
from exact_mssp.syntax.vocabulary import Definition
from exact_mssp.terms.names import spelled_out


@stored
class CellVerdict(NamedTuple):
    """Holds the verdict on one cell, with the cell's line, row and column."""

    line: int
    row: str
    column: str
    verdict: Verdict


@stored
@dataclass(frozen=True, repr=False)
class TableVerdict(Value, Displayed):
    """Holds the verdict on each cell that was checked, and the cells that were not.

    It is at best undecided if a cell that was skipped may hold a formula.
    """

    cells: list[CellVerdict]
    skipped: list[Skipped]

    @property
    def overall(self) -> Verdict:
        doubts = [Verdict("undecided", x.reason) for x in self.skipped if isinstance(x, Unchecked)]
        return weakest([*(cell.verdict for cell in self.cells), *doubts])

    @property
    def status(self) -> str:
        return self.overall.status

    def __bool__(self) -> bool:
        return bool(self.overall)

    def sheet(self) -> Sheet:
        rows: list[tuple[Any, ...]] = [
            (line, row, column, v.status, v.summary(), _right_formula(v))
            for line, row, column, v in self.cells
        ]
        rows += [(x.line, x.row, x.column, _status(x), x.reason, "") for x in self.skipped]
        return Sheet(("line", "row", "column", "status", "reason", "expected"), rows, self._tally())

    def _tally(self) -> list[tuple[str, int]]:
        statuses = [*(cell.verdict.status for cell in self.cells), *map(_status, self.skipped)]
        return list(Counter(statuses).items())

    def __repr__(self) -> str:
        """List the cells, with those that need attention last, where a terminal shows them."""
        harmless, unchecked = (
            [
                f"line {x.line}, {x.row}, {x.column}: {status}: {x.reason}"
                for x in self.skipped
                if _status(x) == status
            ]
            for status in ("skipped", "undecided")
        )
        lines = harmless
        for line, row, column, verdict in sorted(self.cells, key=lambda cell: not cell.verdict):
            lines.append(f"line {line}, {row}, {column}: {verdict!r}".replace("\n", "\n    "))
        if unchecked:
            lines += [*unchecked, "To leave out a row, a column or a file, name it with --skip."]
        return "\n".join(
            [*lines, ", ".join(f"{count} {status}" for status, count in self._tally())]
        )


def _status(cell: Skipped) -> str:
    return "undecided" if isinstance(cell, Unchecked) else "skipped"


def _right_formula(verdict: Verdict) -> sympy.Expr | str:
    is_known = verdict.status == "refuted" and verdict.expected is not None
    return verdict.expected if is_known else ""


def verify_table(
    path: str | Path,
    *,
    rows: Mapping[str, Process] | None = None,
    columns: Mapping[str, str] | None = None,
    skip: str | Sequence[str] = (),
    notation: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
) -> TableVerdict:
    r"""Run `verify` on each cell of the tabulars in a LaTeX file.

    Rows are matched to the catalogue and columns to quantities by name. `rows` gives the process
    for other labels, and `columns` the quantity or term for other headings or for column numbers.
    A formula that is not matched makes the table undecided, unless `skip` has its row or column.

    >>> table = r"\begin{tabular}{ll} & Correlation \\ NDP & $1/(1+\alpha)$ \end{tabular}"
    >>> _ = (tmp_path / "paper.tex").write_text(table)
    >>> em.verify_table(tmp_path / "paper.tex").status
    'proved'
    """
    manuscript = Manuscript(Path(path))
    matcher = Matcher(rows or {}, columns or {}, [skip] if isinstance(skip, str) else skip)
    items = [item for tabular in manuscript.tabulars() for item in matcher.matches(tabular)]
    found = [item for item in items if isinstance(item, Match)]
    skipped = [item for item in items if isinstance(item, Skipped)]
    unread = [*matcher.unread(manuscript)]
    if matcher.unused:
        raise InputError(f"{path} has no row or column labelled {min(matcher.unused)!r}")
    if not found:
        cause = (
            "no row names just a process under a heading that names just a quantity"
            if skipped
            else "no tabular"
        )
        causes = "; ".join([cause, *(token.doubt for token in manuscript.unread)])
        raise InputError(f"{path} has nothing to check: {causes}. See --row and --column")
    skipped += unread

    processes = assign_where_known([(item.label, item.process) for item in found], values or {})
    notations = _notations(processes, notation or {})
    verdicts = [
        CellVerdict(item.cell.line, item.label, item.quantity, check_cell(item, process, names))
        for item, process, names in track(
            list(zip(found, processes, notations)), "cells", len(found)
        )
    ]
    return TableVerdict(verdicts, skipped)


def _notations(processes: list[Process], notation: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return, for each process, the part of the notation that is about its own parameters."""
    own: list[dict[str, Any]] = [{} for _ in processes]
    for name, meaning in notation.items():
        errors = []
        for process, names in zip(processes, own):
            try:
                with_notation(vocabulary(process, ask("correlation"))[1], {name: meaning})
                names[name] = meaning
            except InputError as error:
                errors.append(error)
        if len(errors) == len(processes):
            raise errors[0]
    return own


def check_cell(item: Match, process: Process, notation: Mapping[str, Any]) -> Verdict:
    if item.cell.doubt:
        return Verdict("undecided", f"not checked: {item.cell.doubt}")
    try:
        if item.quantity not in LIMIT_COLUMNS:
            return _check_formula(item, process, notation).for_users()
        symbols = with_notation(vocabulary(process, ask("correlation"))[1], notation)
        return LimitFinder(process, item.quantity, symbols).check(read_limits(item.cell))
    except OverrunError:
        raise
    except MSSPError as error:
        problem = error.args[0] if isinstance(error, FormulaError) else error
        return Verdict("undecided", f"not checked: {problem}")


def _check_formula(item: Match, process: Process, notation: Mapping[str, Any]) -> Verdict:
    column = QuantityColumn.read(item.quantity)
    name = "correlation" if column.is_a_term else column.name
    named = NamedFormula(process, OpenQuestion.read(process, name, column.arguments), notation)
    below, known = item.tabular.notes, named.vocabulary()
    if notes.has_a_marked_name(below, item.cell.nodes):
        raise InputError("the notes define a name that looks like a footnote mark")
    if cells.leaves(cells.content(item.cell.nodes))[:1] == ["+"]:
        raise InputError("the cell starts with +, so it may go on from another")
    definitions = notes.definitions_in(below, known.names() or ())
    own = [each for each in definitions if not where.has_a_meaning(each, known)]
    passage = cells.formula(item.cell, named.symbols, notes.marks_of(below))
    if column.is_a_term:
        verdict = _check_a_term(column.name, passage, process, own, named.symbols, notation)
    else:
        of_groups = [x for x in own if x.indices == ("j",) and not (x.arguments or x.problem)]
        for each in of_groups:
            named.symbols |= _for_each_group(each, passage, process, named.symbols)
        verdict = named.of_passage(passage, notes=[x for x in own if x not in of_groups])
    fixed = [x.name for x in definitions if x not in own and x.name not in process.assigned]
    if verdict.status == "refuted" and fixed:
        reason = (
            f"the notes give {fixed[0]} a value, which is not used; without it, {verdict.reason}. "
            f"To use it, give {fixed[0]}=VALUE after the file's name"
        )
        return replace(verdict, status="undecided", reason=reason)
    return verdict


def _for_each_group(
    definition: Definition, cell: Passage, process: Process, symbols: Mapping[str, sympy.Expr]
) -> dict[str, sympy.Expr]:
    """Return the values for two groups of a name with the index j, if the cell uses it.

    Such a name serves for any group. It may stand for a term: P(X_{j,1}=X_{j,2}).
    """
    if definition.base not in (spelled_out(x.lstrip("\\")) for x in cells.leaves(cell.tree)):
        return {}
    values, body = dict[str, sympy.Expr](), definition.clause.text.partition("=")[2]
    for letter, number in [("j", "1"), ("k", "2")]:
        text = re.sub(r"(?<![A-Za-z\\])j(?![A-Za-z])", number, body)
        try:
            value = parse_formula(text, symbols)
        except FormulaError:
            value = process.formula(text)
        values |= {f"{definition.base}_{index}": value for index in (letter, number)}
    return values


def _check_a_term(
    term: str,
    cell: Passage,
    process: Process,
    definitions: Sequence[Definition],
    symbols: Mapping[str, sympy.Expr],
    notation: Mapping[str, Any],
) -> Verdict:
    meanings = {x: symbols[x] for x in map(read_name, notation)}
    return judge_readings(
        readings_of(process, equated(term, cell), (), meanings, notes=definitions)
    )


def equated(term: str, cell: Passage) -> Passage:
    equals = Node(Kind.TOKEN, "=", cell.span)
    return replace(cell, tree=[*Passage.of(f"{{}}{term}").tree, equals, *cell.tree])
