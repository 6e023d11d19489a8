"""What the user has said about a table, and what is read from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from exact_mssp.errors import InputError, unknown_name


@dataclass(frozen=True)
class Choices:
    """The options of `read_count_table`."""

    transpose: bool | None
    sites: Sequence[str] | None
    frequencies: bool
    empty_as_zero: bool
    keep: Sequence[str]
    ignore: Sequence[str]

    def picked(self, sites: Sequence[str]) -> list[int]:
        """The places among `sites` of those that were asked for, in the order asked."""
        if self.sites is None:
            return list(range(len(sites)))
        for name in self.sites:
            if name not in sites:
                raise unknown_name("site", name, sites)
            if sites.count(name) > 1:
                raise InputError(f"several sites are named {name!r}; give each its own name")
        return [sites.index(name) for name in self.sites]


@dataclass(frozen=True)
class Reading:
    """`counts` has a row for each site, and may still have species that were never seen."""

    layout: str
    sites: list[str]
    species: list[str]
    counts: list[list[int]]
    notices: list[str] = field(default_factory=list)
