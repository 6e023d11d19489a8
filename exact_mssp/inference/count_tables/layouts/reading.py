"""What the user has said about a table, and what is read from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from exact_mssp.errors import InputError, unknown_name

FOR_LONG_TABLE = "give its columns with --site-column, --species-column and --count-column"


@dataclass(frozen=True)
class TableOptions:
    """Holds the options of `read_count_table`.

    `columns` has the heading or number given for each of "site", "species" and "count", if any.
    """

    transpose: bool | None
    sites: Sequence[str] | None
    frequencies: bool
    empty_as_zero: bool
    keep: Sequence[str]
    ignore: Sequence[str]
    columns: Mapping[str, str]
    header: bool | None
    label: str | None

    def refuse_transpose(self, layout: str) -> None:
        if self.transpose is not None:
            raise InputError(
                f"this table has {layout}, so takes neither --transpose nor --no-transpose"
            )

    def picked(self, sites: Sequence[str]) -> list[int]:
        """Return the places among `sites` of the sites asked for, in the order asked."""
        if self.sites is None:
            return list(range(len(sites)))
        for name in self.sites:
            if name not in sites:
                raise unknown_name("site", name, sites)
            if sites.count(name) > 1:
                raise InputError(f"several sites are named {name!r}; give each its own name")
        return [sites.index(name) for name in self.sites]


@dataclass(frozen=True)
class CountsRead:
    """Holds the counts that were read from a table, with their names, layout and notices.

    `counts` has a row for each site, and may still have species that were never seen.
    """

    layout: str
    sites: list[str]
    species: list[str]
    counts: list[list[int]]
    notices: list[str] = field(default_factory=list)


def left_out(rows: int, reason: str) -> list[str]:
    """Return the notice for rows that are not read, if there are any."""
    if not rows:
        return []
    return [f"{rows} {'row is' if rows == 1 else 'rows are'} left out: {reason}"]
