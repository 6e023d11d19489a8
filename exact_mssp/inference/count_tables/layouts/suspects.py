"""Rows and columns of numbers that may be neither a site nor a species: totals, years, effort."""

import math
from collections.abc import Sequence

from exact_mssp.errors import InputError
from exact_mssp.files import headings

# A count of c matches a sum by chance about once in c + 1 times.
_ODDS_AGAINST_CHANCE = 20
_YEARS = range(1900, 2101)
_LEAST_EFFORT = 10
_EFFORT = "is the sampling effort of an incidence table, whose other numbers count sampling units"


def refusal(name: str, role: str, suspicion: str) -> InputError:
    """Return the error for a suspect row or column. `role` is site or species."""
    picking = ", or pick the sites with --sites" if role == "site" else ""
    return InputError(
        f"{name!r} {suspicion}; if it is not a {role}, use --ignore {name!r}{picking}; "
        f"if it is one, use --keep {name!r}"
    )


def check_names(names: Sequence[str], role: str, keep: Sequence[str]) -> None:
    for name in names:
        if len(names) > 1 and name not in keep and (suspicion := suspicion_of_name(name)):
            raise refusal(name, role, suspicion)


def check_effort(name: str, keep: Sequence[str]) -> None:
    if headings.says_effort(name) and name not in keep:
        raise refusal(name, "species", _EFFORT)


def suspicion_of_name(name: str) -> str | None:
    if headings.says_total(name):
        return "looks like a total"
    if headings.says_effort(name):
        return _EFFORT
    # N may be the north.
    if headings.says_summary(name) or (headings.says_count(name) and len(name) > 1):
        return "looks like a summary of the counts"
    if headings.says_circumstance(name) or headings.names_something(name):
        return "looks like a fact about the records, and not like counts"
    return None


def check_numbers(
    names: Sequence[str], lines: Sequence[Sequence[int]], role: str, keep: Sequence[str]
) -> None:
    """Refuse years under any name, and a first species that may be the sampling effort."""
    if len(lines) < 2:
        return
    for name, line in zip(names, lines):
        if name not in keep and len(line) > 1 and all(count in _YEARS for count in line):
            raise refusal(name, role, "looks like years")
    first = lines[0]
    if role == "species" and names[0] not in keep and list(first) == [*map(max, zip(*lines))]:
        is_even = len(first) > 1 and len(set(first)) == 1 and first[0] >= _LEAST_EFFORT
        if is_even or names[0].upper() in ("N", "T"):
            raise refusal(names[0], role, "may be the sampling effort of an incidence table")


def check_sums(
    names: Sequence[str], lines: Sequence[Sequence[int]], role: str, keep: Sequence[str]
) -> list[str]:
    """Refuse a line that is the sum of the others. Where chance would explain it, give a notice."""
    _refuse_total_above_summaries(names, lines, role, keep)
    totals = [sum(across) for across in zip(*lines)]
    others = sum(map(any, lines)) - 1
    notices = []
    for index, (name, line) in enumerate(zip(names, lines)):
        if name in keep or not any(line) or any(2 * c != t for c, t in zip(line, totals)):
            continue
        is_unlikely = _is_unlikely(line)
        is_last = index == len(lines) - 1
        if others == 1:
            # Each of two equal lines is the sum of the other, and short ones are often equal.
            if is_last and is_unlikely and sum(map(bool, line)) >= 3:
                raise refusal(name, role, f"equals the only other {role}, so may be a total")
        elif is_unlikely or (is_last and others >= 3):
            raise refusal(name, role, "equals the sum of the others, so looks like a total")
        else:
            notices.append(
                f"{name!r} equals the sum of the others, which in so small a table may be "
                f"chance, so it is read as a {role}; if it is a total, use --ignore {name!r}"
            )
    return notices


def _refuse_total_above_summaries(
    names: Sequence[str], lines: Sequence[Sequence[int]], role: str, keep: Sequence[str]
) -> None:
    """Refuse a total that is followed by a line or two, such as a mean, that it leaves out."""
    for index in range(max(3, len(lines) - 3), len(lines) - 1):
        line, sums = list(lines[index]), [sum(across) for across in zip(*lines[:index])]
        if line == sums and _is_unlikely(line) and names[index] not in keep:
            raise refusal(names[index], role, "equals the sum of those before it, like a total")


def _is_unlikely(line: Sequence[int]) -> bool:
    return math.prod(count + 1 for count in line) >= _ODDS_AGAINST_CHANCE
