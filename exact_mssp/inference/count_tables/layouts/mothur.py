"""mothur's shared files, which have the whole survey once for each label."""

import dataclasses

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.inference.count_tables.layouts.columns import FileColumn, with_rows
from exact_mssp.inference.count_tables.layouts.reading import CountsRead, TableOptions, left_out
from exact_mssp.inference.count_tables.layouts.wide import read_wide


def is_mothur(columns: list[FileColumn]) -> bool:
    return [column.heading.lower() for column in columns[:3]] == ["label", "group", "numotus"]


def read_mothur(columns: list[FileColumn], choices: TableOptions) -> CountsRead:
    """Read the rows of one label of a mothur file. A label is a way to form the species."""
    every = columns[0].cells
    labels = list(dict.fromkeys(every))
    if choices.label is None and len(labels) > 1:
        raise InputError(
            f"this mothur table has the labels {', '.join(labels)}; choose one, as in "
            f"--label {labels[0]}"
        )
    chosen = labels[0] if choices.label is None else choices.label
    if chosen not in labels:
        raise unknown_name("label", chosen, labels)
    rows = [row for row, label in enumerate(every) if label == chosen]
    _, group, number, *species = with_rows(columns, rows)
    species = [column for column in species if any(column.cells)]
    is_checked = not choices.ignore and number.heading not in choices.keep
    if is_checked and set(number.counts(choices)) != {len(species)}:
        raise InputError(
            f"numOtus does not match the {len(species)} columns of counts; if some were removed "
            f"on purpose, use --keep {number.heading!r}"
        )
    reading = read_wide([group, *species], choices)
    notices = left_out(len(every) - len(rows), f"a label other than {chosen}")
    return dataclasses.replace(reading, notices=[*notices, *reading.notices])
