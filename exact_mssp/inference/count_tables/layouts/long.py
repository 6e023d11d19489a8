"""Tables with a row for each species at each site, or a row for each observation."""

import unicodedata
from collections import Counter

from exact_mssp.errors import InputError
from exact_mssp.files import headings
from exact_mssp.files.delimited import MISSING
from exact_mssp.inference.count_tables.layouts import suspects
from exact_mssp.inference.count_tables.layouts.columns import FileColumn, ignored_notices
from exact_mssp.inference.count_tables.layouts.reading import CountsRead, TableOptions, left_out

ONLY_SITE = "all"
_SAYS_ROLE = {
    "site": headings.names_sites,
    "species": headings.names_species,
    "count": headings.says_count,
}
_FOR_WIDE_TABLE = "; for a row for each species use --no-transpose, and for each site --transpose"
_DENIALS = {"no", "false", "absent", "absence", "not seen", "not detected", "not found"}


def is_long(columns: list[FileColumn], choices: TableOptions) -> bool:
    """Return whether the table is long, with a column that names the species of each row.

    A wide table may have headings for sites and species too, and then `transpose` says that it is
    wide.
    """
    if choices.columns:
        return True
    has_sites = any(headings.names_sites(column.heading) for column in columns)
    has_species = any(headings.names_species(column.heading) for column in columns)
    has_counts = any(headings.says_count(column.heading) for column in columns)
    may_be_wide = not has_counts and any(
        column.is_numeric and not _describes_row(column) for column in columns
    )
    return has_sites and has_species and not (may_be_wide and choices.transpose is not None)


def name_columns(columns: list[FileColumn], choices: TableOptions) -> list[FileColumn]:
    """Return the columns that name the site and the species of a row."""
    found = (_candidates(role, columns, choices) for role in ("site", "species"))
    return [candidates[0] for candidates in found if candidates]


def read_long(columns: list[FileColumn], choices: TableOptions) -> CountsRead:
    choices.refuse_transpose("a column of species names")
    sites, names, counted = (_candidates(role, columns, choices) for role in _SAYS_ROLE)
    if not names:
        raise InputError("no heading says which column names the species; use --species-column")
    species = _only(names, "species")
    site = _only(sites, "site") if sites else _one_site(species)
    if len(counted) > 1:
        raise _several(counted, "count")
    extra = [column for column in columns if column not in (site, species, *counted)]
    _refuse_summary(site, species, bool(counted), choices)
    for column in extra:
        if headings.groups_species(column.heading):
            _refuse_namesakes(species, column)
        if headings.groups_sites(column.heading):
            _refuse_namesakes(site, column)
    if counted:
        return _tally(site, species, counted[0], extra, choices)
    for column in extra:
        _refuse_absences(column)
        if not column.is_text and column.filled and not _describes_row(column):
            raise InputError(
                f"the column {column.heading!r} holds numbers; if they are the counts, head it "
                f"'count' or use --count-column {column.number}; if each row is one observation, "
                f"use --ignore {column.heading!r}{'' if choices.columns else _FOR_WIDE_TABLE}"
            )
    return _tally(site, species, None, extra, choices)


def read_labels(labels: FileColumn, choices: TableOptions) -> CountsRead:
    """Read one site from a column that has the species of one observation in each row."""
    choices.refuse_transpose("one column of labels")
    return _tally(_one_site(labels), labels, None, [], choices)


def _one_site(species: FileColumn) -> FileColumn:
    return FileColumn("site", [ONLY_SITE] * len(species.cells), species.places)


def _candidates(role: str, columns: list[FileColumn], choices: TableOptions) -> list[FileColumn]:
    """Return the column that was given for this role, or else those whose headings say so."""
    given = {own: _given_column(own, text, columns) for own, text in choices.columns.items()}
    if len(set(given.values())) < len(given):
        raise InputError("the sites, the species and the counts each need a column of their own")
    if role in given:
        return [given[role]]
    return [c for c in columns if _SAYS_ROLE[role](c.heading) and c not in given.values()]


def _given_column(role: str, text: str, columns: list[FileColumn]) -> FileColumn:
    """Return the column that was given for a role, by its number or else by its heading.

    A heading such as 2020 is no column's number.
    """
    found = [column for column in columns if column.number and str(column.number) == text]
    found = found or [column for column in columns if column.heading == text]
    if len(found) == 1:
        return found[0]
    problem = "several columns have that heading" if found else "no such column is read"
    known = ", ".join(f"{column.number or 'index'} ({column.heading})" for column in columns)
    raise InputError(f"--{role}-column is {text!r}, but {problem}; the columns are {known}")


def _describes_row(column: FileColumn) -> bool:
    return column.holds_row_names or headings.says_circumstance(column.heading)


def _only(columns: list[FileColumn], role: str) -> FileColumn:
    """Return the one column for a role, or raise an error if several disagree.

    Several columns will do if they group the rows alike, as a name and its code do.
    """
    groupings = len(set(zip(*(column.cells for column in columns))))
    if any(len(set(column.cells)) != groupings for column in columns):
        raise _several(columns, role)
    return columns[0]


def _several(columns: list[FileColumn], role: str) -> InputError:
    names = " and ".join(repr(column.heading) for column in columns)
    return InputError(f"{names} may each hold the {role}; choose one with --{role}-column")


def _refuse_summary(
    site: FileColumn, species: FileColumn, has_counts: bool, choices: TableOptions
) -> None:
    """Refuse numbers beside names that never repeat: they may be counts, whatever the heading."""
    cases = [("species", species, site)]
    if not has_counts:
        cases.append(("site", site, species))
    for role, numbers, names in cases:
        may_count = numbers.is_numeric and names.is_distinct and len(names.cells) > 1
        if may_count and numbers.heading not in choices.keep and role not in choices.columns:
            raise InputError(
                f"the numbers under {numbers.heading!r} may be names or counts; if they are "
                f"names, use --keep {numbers.heading!r}, and otherwise change that heading"
            )


def _refuse_namesakes(names: FileColumn, grouping: FileColumn) -> None:
    """Raise an error if one name occurs in two genera, regions or other such groupings.

    Quercus alba is not Populus alba, and each region may have a plot 1.
    """
    first: dict[str, str] = {}
    for name, group in zip(names.cells, grouping.cells):
        if name and group.lower() not in MISSING and first.setdefault(name, group) != group:
            raise InputError(
                f"{name!r} under {names.heading!r} occurs with both {first[name]!r} and {group!r} "
                f"under {grouping.heading!r}; if those are two, give each a name of its own, and "
                f"if they are one, use --ignore {grouping.heading!r}"
            )


def _refuse_absences(column: FileColumn) -> None:
    """Raise an error if the column may mark absences, as a checklist has rows for those too."""
    answers = [cell.lower() for cell in column.cells]
    denials = _DENIALS | {"n"} if "y" in answers else _DENIALS
    for answer, cell, place in zip(answers, column.cells, column.places):
        if answer in denials:
            raise InputError(
                f"{place} has {cell!r} under {column.heading!r}; if such rows record absences, "
                f"use --ignore {f'{column.heading}={cell}'!r}, and if each row is one "
                f"observation, use --ignore {column.heading!r}"
            )


def _tally(
    site: FileColumn,
    species: FileColumn,
    counted: FileColumn | None,
    extra: list[FileColumn],
    choices: TableOptions,
) -> CountsRead:
    _refuse_bad_names(site, range(len(site.cells)), choices)
    all_sites = list(dict.fromkeys(site.cells))
    sites = [all_sites[index] for index in choices.picked(all_sites)]
    picked = set(sites)
    rows = [row for row, name in enumerate(site.cells) if name in picked]
    notices = [*left_out(len(site.cells) - len(rows), "another site"), *ignored_notices(extra)]
    if counted and "" in species.cells and "" not in choices.keep:
        rows = [
            row for row in rows if species.cells[row] or counted.count(row, choices, is_needed=True)
        ]
        species, notice = _with_stand_in_names(site, species, rows)
        notices += notice
    _refuse_bad_names(species, rows, choices)
    names = list(dict.fromkeys(species.cells[row] for row in rows))
    _refuse_near_duplicates(site, all_sites, choices)
    _refuse_near_duplicates(species, names, choices)
    tally: Counter[tuple[str, str]] = Counter()
    for row in rows:
        count = counted.count(row, choices, is_needed=True) if counted else 1
        tally[site.cells[row], species.cells[row]] += count
    counts = [[tally[place, name] for name in names] for place in sites]
    if counted is None:
        return CountsRead("a row for each observation", sites, names, counts, notices)

    kept_sites = [*choices.keep, *(choices.sites or [])]
    suspects.check_names(sites, "site", kept_sites)
    suspects.check_names(names, "species", choices.keep)
    notices += suspects.check_sums(sites, counts, "site", kept_sites)
    notices += suspects.check_sums(names, list(zip(*counts)), "species", choices.keep)
    if repeats := len(rows) - len(tally):
        notices.append(f"{repeats} row(s) repeat a site and species; their counts are added")
    return CountsRead("a row for each site and species", sites, names, counts, notices)


def _with_stand_in_names(
    site: FileColumn, species: FileColumn, rows: list[int]
) -> tuple[FileColumn, list[str]]:
    """Return the column with names for a few unnamed counts at one site, and a notice.

    Each such count is a species, as in a wide table. At several sites they might be the same
    species, and many might stand for the name above.
    """
    unnamed = [row for row in rows if not species.cells[row]]
    if len({site.cells[row] for row in unnamed}) != 1 or len(unnamed) * 10 > len(rows):
        return species, []
    cells = [name or f"unnamed, {place}" for name, place in zip(species.cells, species.places)]
    notice = f"{len(unnamed)} name(s) are missing; each counts as its own species"
    return FileColumn(species.heading, cells, species.places), [notice]


def _refuse_bad_names(column: FileColumn, rows: range | list[int], choices: TableOptions) -> None:
    for row in rows:
        name = column.cells[row]
        is_bad = name.lower() in MISSING or name == column.heading
        # Where there is no header, a number heads the column.
        if is_bad and name not in choices.keep and not name.isdecimal():
            rows_meant = f"{name}={name}" if name and name == column.heading else name
            raise InputError(
                f"{column.places[row]} has {name!r} where a name belongs; to leave out such rows "
                f"use --ignore {rows_meant!r}, and if it is a name, use --keep {name!r}"
            )


def _refuse_near_duplicates(column: FileColumn, names: list[str], choices: TableOptions) -> None:
    """Refuse names that differ only by a slip of typing, which would split a site or a species."""
    if column.heading in choices.keep:
        return
    spellings: dict[str, str] = {}
    for name in names:
        words = unicodedata.normalize("NFKC", name).casefold().rstrip(".\0").split()
        other = spellings.setdefault(" ".join(words), name)
        if other != name:
            raise InputError(
                f"{other!r} and {name!r} differ only in how they are typed; if they are the same, "
                f"spell them alike, and if such names differ, use --keep {column.heading!r}"
            )
