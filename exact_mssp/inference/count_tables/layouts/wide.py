"""Tables with a row for each species and a column for each site, or the other way round."""

from collections import Counter

from exact_mssp.errors import InputError
from exact_mssp.files import headings
from exact_mssp.files.delimited import MISSING, is_number
from exact_mssp.inference.count_tables.layouts import suspects
from exact_mssp.inference.count_tables.layouts.columns import FileColumn, ignored_notices
from exact_mssp.inference.count_tables.layouts.reading import (
    FOR_LONG_TABLE,
    CountsRead,
    TableOptions,
    left_out,
)


def read_wide(
    columns: list[FileColumn], choices: TableOptions, heading_of_header: str = ""
) -> CountsRead:
    """Read a table that has a row for each species, or a row for each site.

    `heading_of_header` is what a DataFrame calls its columns as a whole.
    """
    text = _text_columns(columns)
    counted = [column for column in columns if column not in text]
    if not counted:
        raise InputError(
            "no column holds counts; for a row for each observation, give the columns of names "
            "with --site-column and --species-column"
        )
    names = name_column(columns, choices)
    extra = [column for column in text if column is not names]
    _refuse_long_table(names, extra, counted, choices)
    rows_are_sites = choices.transpose
    if rows_are_sites is None:
        rows_are_sites = _as_headings_say(names, counted, heading_of_header)
    if rows_are_sites is None:
        # An incidence table is not one of counts, whichever way round it is.
        first_name = names.cells[0] if names else ""
        suspects.check_effort(first_name, choices.keep)
        raise _orientation_error(names, extra, counted)

    notices = ignored_notices(extra)
    if names is None:
        notices.append(_check_first_column(counted, rows_are_sites, choices))
    elif columns.index(counted[0]) < columns.index(names) < columns.index(counted[-1]):
        _refuse_unless_settled(counted[0], "stands before the names", rows_are_sites, choices)
    row_names = names.cells if names else [str(row + 1) for row in range(len(counted[0].cells))]
    column_names = [column.heading for column in counted]
    sites, species = (row_names, column_names) if rows_are_sites else (column_names, row_names)
    picked = choices.picked(sites)
    sites, kept_sites = [sites[index] for index in picked], [*choices.keep, *(choices.sites or [])]
    suspects.check_names(sites, "site", kept_sites)
    suspects.check_names(species, "species", choices.keep)
    # A species among the others may have no name, but a site or a last column needs one.
    if "" in (species[-1:] if rows_are_sites else sites) and "" not in choices.keep:
        raise InputError("a column of numbers has no heading; give it one, or remove it")

    # Row by row, so that a message names the first bad cell in the file.
    if rows_are_sites:
        counts = [[column.count(row, choices) for column in counted] for row in picked]
    else:
        rows = [[counted[j].count(row, choices) for j in picked] for row in range(len(species))]
        counts = [list(site) for site in zip(*rows)]
    by_species = list(zip(*counts))
    kept_species = list(choices.keep)
    # --ignore knows a row by its place, if it has no name or has that of an ignored column.
    handles = [
        place if names is None or name in choices.ignore else name
        for name, place in zip(row_names, counted[0].places)
    ]
    kept_rows = kept_sites if rows_are_sites else kept_species
    kept_rows += [handle for name, handle in zip(row_names, handles) if name in kept_rows]
    site_names = [handles[row] for row in picked] if rows_are_sites else sites
    species_names = species if rows_are_sites else handles
    suspects.check_numbers(site_names, counts, "site", kept_sites)
    suspects.check_numbers(species_names, by_species, "species", kept_species)
    notices += suspects.check_sums(site_names, counts, "site", kept_sites)
    notices += suspects.check_sums(species_names, by_species, "species", kept_species)
    if rows_are_sites:
        notices += left_out(len(row_names) - len(picked), "another site")
    seen = [name for name, line in zip(species, by_species) if any(line)]
    notices += [*_notices_of_names(sites, "site"), *_notices_of_names(seen, "species")]
    layout = f"a row for each {'site' if rows_are_sites else 'species'}"
    return CountsRead(layout, sites, species, counts, notices)


def _text_columns(columns: list[FileColumn]) -> list[FileColumn]:
    naming = _naming_columns(columns)
    return [column for column in columns if column in naming or column.is_text]


def _naming_columns(columns: list[FileColumn]) -> list[FileColumn]:
    """Return the columns on the left that describe the rows, though they may hold numbers."""
    naming: list[FileColumn] = []
    for column in columns:
        numbers = sum(map(is_number, column.filled))
        is_first = all(other.holds_row_names and other.is_numeric for other in naming)
        is_mostly_words = is_first and numbers * 2 < len(column.filled)
        is_headed_so = headings.names_something(column.heading)
        # After the names, numbers under such a heading may be counts after all.
        if any(_says_what(other) for other in naming) and column.is_numeric:
            break
        if not (column.holds_row_names or column.is_text or is_headed_so or is_mostly_words):
            break
        if column.holds_row_names and column.is_numeric and not is_first:
            break
        naming.append(column)
    return naming


def _says_what(column: FileColumn) -> bool:
    return headings.names_species(column.heading) or headings.names_sites(column.heading)


def name_column(columns: list[FileColumn], choices: TableOptions) -> FileColumn | None:
    """Return the column that names the rows, or None if none does."""
    text = _text_columns(columns)
    described = [c for c in text if not (c.holds_row_names and c.is_numeric)]
    species = [column for column in described if headings.names_species(column.heading)]
    # Beside other names, a column such as `group` may only classify the species.
    sites = [
        column
        for column in described
        if headings.names_sites(column.heading)
        and (column is described[0] or (column.is_distinct and _is_left(column, columns, text)))
    ]
    for candidates in (sites, species) if choices.transpose else (species, sites):
        if candidates:
            return next((column for column in candidates if column.is_distinct), candidates[0])
    on_left = [column for column in described if _is_left(column, columns, text)]
    usable = [c for c in [*on_left, *text] if not headings.says_remarks(c.heading)]
    return usable[0] if usable else None


def _is_left(column: FileColumn, columns: list[FileColumn], text: list[FileColumn]) -> bool:
    return all(other in text for other in columns[: columns.index(column)])


def _as_headings_say(
    names: FileColumn | None, counted: list[FileColumn], heading_of_header: str
) -> bool | None:
    """Return whether the rows are sites; None if the headings do not say, or say both."""
    corner = names.heading if names else ""
    is_one_sample = len(counted) == 1 and headings.says_count(counted[0].heading)
    says_sites = headings.names_sites(corner) or headings.names_species(heading_of_header)
    says_species = (
        headings.names_species(corner)
        or headings.names_sites(heading_of_header)
        or (is_one_sample and names is not None and not names.is_numeric)
    )
    if says_sites == says_species:
        return None
    # A corner cell may be meant for the headings beside it, as in `species, sp1, sp2`.
    is_of_same_kind = headings.is_numbered_site if says_sites else headings.is_numbered_species
    if all(is_of_same_kind(column.heading) for column in counted):
        return None
    if names and _may_be_frequencies(names, counted):
        times = counted[0]
        if times.is_increasing and times.cells[0] == "1" and not names.is_increasing:
            return None
    return says_sites


def _may_be_frequencies(names: FileColumn | None, counted: list[FileColumn]) -> bool:
    return len(counted) == 2 if names is None else len(counted) == 1 and names.is_numeric


def _orientation_error(
    names: FileColumn | None, extra: list[FileColumn], counted: list[FileColumn]
) -> InputError:
    rows, width = len(counted[0].cells), len(counted)
    message = (
        "the headings do not say what the rows are; "
        f"if they are species ({rows} species at {width} site(s)), use --no-transpose; "
        f"if they are sites ({width} species at {rows} site(s)), use --transpose"
    )
    if _may_be_frequencies(names, counted) or (names and names.is_increasing and width == 2):
        message += "; if they say how many species were seen so many times, use --frequencies"
    message += " (in Python, read_count_table with transpose=False or True)"
    others = extra if names is None else [names, *extra]
    if width <= 3 <= width + len(others):
        message += f"; for a long table, {FOR_LONG_TABLE}"
    return InputError(message)


def _refuse_long_table(
    names: FileColumn | None,
    extra: list[FileColumn],
    counted: list[FileColumn],
    choices: TableOptions,
) -> None:
    """Raise an error if names repeat as they do in a long table, whatever its headings."""
    if names is None or names.heading in choices.keep:
        return
    repeats = {name: n for name, n in Counter(names.filled).items() if n > 1}
    if len(counted) == 1:
        may_name_sites = any(not column.holds_row_names for column in extra)
    else:  # The first of two columns of numbers may number the sites.
        may_name_sites = len(counted) == 2 and "0" not in counted[0].cells
    if repeats and (may_name_sites or sum(repeats.values()) * 2 > len(names.cells)):
        raise InputError(
            f"names such as {next(iter(repeats))!r} repeat in the column {names.heading!r}; for a "
            f"long table, {FOR_LONG_TABLE}; if each row stands on its own, use "
            f"--keep {names.heading!r}"
        )


def _check_first_column(
    counted: list[FileColumn], rows_are_sites: bool, choices: TableOptions
) -> str:
    """Refuse a first column that may number the rows, and otherwise return a notice.

    This is for a table in which no column names the rows.
    """
    first = counted[0]
    is_numbering = len(first.cells) > 2 or first.cells == ["1", "2"]
    if len(counted) > 1 and first.is_increasing and is_numbering:
        _refuse_unless_settled(first, "may number the rows", rows_are_sites, choices)
    return "no column names the rows, so they are numbered, and every number is read as a count"


def _refuse_unless_settled(
    column: FileColumn, suspicion: str, rows_are_sites: bool, choices: TableOptions
) -> None:
    if column.heading not in choices.keep and (rows_are_sites or choices.sites is None):
        raise suspects.refusal(column.heading, "species" if rows_are_sites else "site", suspicion)


def _notices_of_names(names: list[str], role: str) -> list[str]:
    unnamed = sum(name.lower() in MISSING for name in names)
    repeated = [name for name, n in Counter(names).items() if n > 1 and name.lower() not in MISSING]
    notices = [f"{unnamed} name(s) are missing; each counts as its own {role}"] if unnamed else []
    if repeated:
        notices.append(
            f"{len(repeated)} name(s) repeat, such as {repeated[0]!r}; each is its own {role}"
        )
    return notices
