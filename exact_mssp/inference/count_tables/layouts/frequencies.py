"""Frequencies of frequencies: how many species were seen once, twice, and so on."""

import itertools

from exact_mssp.errors import InputError
from exact_mssp.files import headings
from exact_mssp.inference.count_tables.layouts.columns import FileColumn, ignored_notices
from exact_mssp.inference.count_tables.layouts.long import ONLY_SITE
from exact_mssp.inference.count_tables.layouts.reading import CountsRead, TableOptions, left_out

_MOST_SPECIES = 10**7


def is_headed_as_frequencies(columns: list[FileColumn]) -> bool:
    names = [column.heading for column in columns if not column.holds_row_names]
    return (
        len(names) == 2
        and any(map(headings.says_number_of_species, names))
        and any(map(headings.says_count, names))
    )


def read_frequencies(columns: list[FileColumn], choices: TableOptions) -> CountsRead:
    """Read a table of how many species were seen once, twice, and so on.

    The times seen come first, unless the first heading speaks of species.
    """
    numeric = [column for column in columns if not column.is_text]
    # The times seen may have a heading such as `index` too, but stand after any row names.
    for column in [column for column in numeric if column.holds_row_names]:
        if len(numeric) > 2:
            numeric.remove(column)
    if len(numeric) != 2:
        advice = "; leave out the others with --ignore" if len(numeric) > 2 else ""
        raise InputError(
            "frequencies need two columns of numbers, the times seen and the number of species, "
            f"but there are {len(numeric)}{advice}"
        )
    first, second = numeric
    if headings.names_species(first.heading) or headings.says_number_of_species(first.heading):
        first, second = second, first
    times, numbers = first.counts(choices), second.counts(choices)
    if len(set(times)) < len(times):
        raise InputError(
            f"a number repeats in the column {first.heading!r}, which should hold the times seen; "
            "if it holds the numbers of species, head it 'species'"
        )
    if sum(numbers) > _MOST_SPECIES:
        raise InputError(f"there are {sum(numbers)} species; at most {_MOST_SPECIES} can be read")
    choices.picked([ONLY_SITE])
    counts = [*itertools.chain.from_iterable(map(itertools.repeat, times, numbers))]
    species = [f"{number}" for number in range(1, len(counts) + 1)]
    notices = ignored_notices([column for column in columns if column not in numeric])
    unseen = sum(number for count, number in zip(times, numbers) if not count)
    notices += left_out(int(unseen > 0), f"{unseen} species seen 0 times")
    return CountsRead("frequencies of frequencies", [ONLY_SITE], species, [counts], notices)
