"""Assembles Table 4: published rows once they are cross-checked, and a user's rows as derived."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.rounding import read_digits
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.checking.limits import LIMIT_COLUMNS, LimitFinder
from exact_mssp.checking.tables.columns import QuantityColumn
from exact_mssp.checking.verdict import Verdict
from exact_mssp.components.assignment import settable_names
from exact_mssp.components.priors import Prior
from exact_mssp.errors import CrossCheckError, InputError, unknown_name
from exact_mssp.models import catalogue
from exact_mssp.models.catalogue import assign_where_known
from exact_mssp.models.process import Process, read_process
from exact_mssp.papers.table4 import published
from exact_mssp.papers.table4.crosscheck import check_formula
from exact_mssp.papers.table4.layout import COLUMNS, Cell, Row, Table
from exact_mssp.printing.expressions import escape_latex, to_latex
from exact_mssp.quantities.named import ask
from exact_mssp.running.parallel import in_parallel
from exact_mssp.syntax.values import read_value
from exact_mssp.tables.entries import EntryWriter, TableEntry, with_names


def table4(
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    *,
    models: Mapping[str, Process] | None = None,
    terms: Mapping[str, str] | None = None,
    values: Mapping[str, Any] | None = None,
    names: Mapping[str, str] | None = None,
    digits: int | None = None,
    caption: str | None = None,
    label: str | None = None,
    latex_labels: bool = False,
) -> Table:
    """Return Table 4 of arXiv:2503.24004v1, with each cell checked against the pEPPF.

    `rows` are catalogue names, and `models` adds labelled rows of your own. `terms` adds columns:
    for each heading, a quantity or a term. `values` fixes parameters in every row that has them,
    and `names` are your own for parts of the formulas. Labels, headings and the `caption` are text,
    unless `latex_labels`. A published cell that fails raises `CrossCheckError`.

    >>> print(em.table4(["NDP"], ["correlation"], values={"alpha": 2}).sheet().render("text"))
    Process  Correlation
    NDP      1/3
    """
    own = {heading: QuantityColumn.read(text) for heading, text in (terms or {}).items()}
    usual = [*map(_column_name, COLUMNS if columns is None or not (columns or own) else columns)]
    if twice := [heading for heading in own if heading in COLUMNS]:
        raise InputError(f"the heading {twice[0]} is that of one of the paper's columns")
    place = next((place for place, x in enumerate(usual) if x in LIMIT_COLUMNS), len(usual))
    chosen = [*usual[:place], *own, *usual[place:]]
    known = [*map(catalogue.catalogue_name, published.TABLE_4 if rows is None else rows)]
    labelled = [(name, catalogue.process(name)) for name in known]
    labelled += [(name, read_process(model, name)) for name, model in (models or {}).items()]
    if not labelled:
        raise InputError("the table has no rows")
    for text in [*(models or {}), *own, caption or ""] if latex_labels else ():
        _check_latex_label(text)
    if label is not None and (caption is None or not re.fullmatch(r"[\w:./+-]+", label, re.ASCII)):
        raise InputError("a label goes with a caption, and has letters, digits and : . - _ only")
    fixed = assign_where_known(labelled, values or {})
    maker = _Cells(
        EntryWriter(
            fixed, names, [x for name in known for x in published.DEFINITIONS.get(name, ())]
        ),
        chosen,
        own,
        None if digits is None else read_digits(digits),
    )
    sources = [
        _RowSource(name, process, number < len(known) and name in published.TABLE_4)
        for number, ((name, _), process) in enumerate(zip(labelled, fixed))
    ]
    # The cross-checks take most of the time. The entries share their names, so they go in turn.
    checked = in_parallel(lambda source: _checked(source, chosen), sources, "rows")
    built = []
    for number, (source, done) in enumerate(zip(sources, checked, strict=True)):
        cells = [maker.cell(source, column, done.get(column)) for column in chosen]
        is_uneven = "tie_within" in chosen and _has_unlike_groups(source.process)
        has_latex_label = latex_labels and number >= len(known)
        built.append(Row(source.label, cells, source.is_published, has_latex_label, is_uneven))
    maker.check_is_all_used(built)
    settings = {name: _value_latex(value) for name, value in (values or {}).items()}
    return Table(chosen, built, settings, maker.entries.notes(), caption, label, latex_labels)


def _check_latex_label(label: str) -> None:
    """Refuse what would end its cell or its line, or swallow the cells after it."""
    marks = re.sub(r"\\.|[^{}$&%]", "", label)
    while (shorter := re.sub(r"\{&*\}|\$\$", "", marks)) != marks:
        marks = shorter
    if marks:
        raise InputError(
            f"the label {label} is not LaTeX for one cell: "
            f"close its {marks[0]}, or write \\{marks[0]} for that character"
            if marks[0] in "{$"
            else f"the label {label} is not LaTeX for one cell: write \\{marks[0]} for {marks[0]}"
        )


def _column_name(name: str) -> str:
    spelled = name.strip().lower().replace("-", "_")
    if spelled not in COLUMNS:
        raise unknown_name("column", name, COLUMNS)
    return spelled


def _value_latex(value: object) -> str:
    if isinstance(value, Prior):
        return rf"\sim \text{{{escape_latex(repr(value))}}}"
    return f"= {to_latex(read_value(value, 'a value'))}"


class _RowSource(NamedTuple):
    label: str
    process: Process
    is_published: bool


def _checked(source: _RowSource, columns: Sequence[str]) -> dict[str, Cell]:
    """Return a row's limits, and each of its published formulas, with their verdicts."""
    label, process, is_published = source
    cells = {}
    for column in columns:
        if column in LIMIT_COLUMNS:
            cells[column] = _limit_cell(label, process, column, is_published)
        elif is_published and column in COLUMNS:
            content = getattr(published.TABLE_4[label], column)
            verdict = _passed(check_formula(label, column, content), label, column)
            cells[column] = Cell([content], verdict.expected, verdict, is_published=True)
    return cells


@dataclass
class _Cells:
    entries: EntryWriter
    columns: Sequence[str]
    own: Mapping[str, QuantityColumn]
    digits: int | None
    problems: dict[str, InputError] = field(default_factory=dict)

    def cell(self, source: _RowSource, column: str, checked: Cell | None) -> Cell:
        label, process, _ = source
        if column in self.own:
            return self._of_a_term(process, column)
        if checked is None:
            entry = self._entry(process, column)
            return Cell([entry.latex], entry.value, None)
        if column in LIMIT_COLUMNS or (verdict := checked.verdict) is None:
            return checked
        is_as_published = not process.assigned and process == catalogue.CATALOGUE[label].process
        if is_as_published and verdict.status == "agrees":
            return checked  # Its special value has the paper's name.
        entry = self._entry(process, column)
        if is_as_published and not self.entries.own_names.used:
            _passed(
                check_formula(label, column, entry.latex, self.entries.tie_letter), label, column
            )
        return Cell([entry.latex], entry.value, verdict, is_as_published)

    def _entry(self, process: Process, column: str) -> TableEntry:
        """Return the entry for one of the paper's columns, with j and k for the two groups."""
        value, renamed = self._rounded(ask(column).of(process)), _general_names(process)
        is_beside_ties = column == "correlation" and "tie_within" in self.columns
        if is_beside_ties and not value.is_Float and not _has_unlike_groups(process):
            return self.entries.correlation(process, (1, 2), renamed, "jk")
        return self.entries.of(process, value, renamed)

    def _rounded(self, value: sympy.Expr) -> sympy.Expr:
        is_a_number = not value.free_symbols and not value.atoms(AppliedUndef)
        return to_digits(value, self.digits) if self.digits and is_a_number else value

    def _of_a_term(self, process: Process, heading: str) -> Cell:
        try:
            entry = self.entries.of(process, self._rounded(self.own[heading].value(process)))
        except InputError as error:
            self.problems.setdefault(heading, error)
            return Cell([], "", None)
        return Cell([entry.latex], entry.value, None)

    def check_is_all_used(self, rows: Sequence[Row]) -> None:
        """Raise an error if a user's name is unused, or a user's column has only dashes."""
        self.entries.own_names.check_all_are_used()
        for heading, problem in self.problems.items():
            if not any(row.cells[self.columns.index(heading)].lines for row in rows):
                raise InputError(f"in the column {heading}: {problem}")


def _has_unlike_groups(process: Process) -> bool:
    """Return whether one formula in a subscript j fails to give the tie within both groups."""
    general = _general_names(process)
    swapped = {name: x[:-1] + ("k" if x.endswith("j") else "j") for name, x in general.items()}
    first, second = (with_names(process.tie_within(j), x) for j, x in [(1, general), (2, swapped)])
    return bool(first != second and readable(first - second) != 0)


def _general_names(process: Process) -> dict[str, str]:
    names = settable_names(process)
    found: dict[str, str] = {}
    for base, meaning in names.items():
        if meaning == f"{base}_j" and f"{base}_1" in names and f"{base}_2" in names:
            found |= {f"{base}_1": f"{base}_j", f"{base}_2": f"{base}_k"}
    return found


def _limit_cell(label: str, process: Process, column: str, is_published: bool) -> Cell:
    """Return a cell of limits: the paper's for a row as published, or else those found."""
    is_published = is_published and process == catalogue.CATALOGUE[label].process
    is_all_fixed = bool(process.assigned) and not process.symbols()
    if is_all_fixed or 0 in (process.tie_within(1), process.tie_within(2)):
        return Cell([], "", None)
    limits = LimitFinder(process, column)
    found = getattr(published.TABLE_4[label], column) if is_published else limits.find()
    verdict = limits.check(found)
    if not verdict and not is_published:
        return Cell([], "", None)
    return Cell(
        [limit.latex() for limit in found] or [r"\text{None}"],
        " or ".join(limit.text() for limit in found) or "None",
        _passed(verdict, label, column),
    )


def _passed(verdict: Verdict, name: str, column: str) -> Verdict:
    if not verdict:
        raise CrossCheckError(f"Table 4, row {name}, column {column}: {verdict.summary()}")
    return verdict
