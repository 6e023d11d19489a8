"""What every kind of model gives as a formula."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy
from sympy import Expr

from exact_mssp.components.per_group import GroupFunction, PerGroup
from exact_mssp.errors import InputError
from exact_mssp.formulas.open_counts import COLUMN, GROUP, OpenCounts, OpenRow
from exact_mssp.formulas.open_sizes import OpenSizes
from exact_mssp.partitions.counts import read_group
from exact_mssp.quantities.named import QUANTITIES
from exact_mssp.quantities.open_question import OpenQuestion, formulas_of
from exact_mssp.solving.evaluation import check_groups
from exact_mssp.solving.loading import load_folder
from exact_mssp.solving.solver import Model
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.random import SIZE

Sizes = Sequence[Expr]


class Formulas(ABC):
    """Gives the formulas of one model. `of_part` gives those of its parts."""

    # The sentence that says where they come from, for a written proof.
    source: str

    def __init__(self, model: Any, of_part: Callable[[Model], Formulas] = formulas_of) -> None:
        self.model, self.of_part = model, of_part

    @abstractmethod
    def peppf(self, sample: OpenCounts) -> Expr: ...

    @abstractmethod
    def law(self, sample: OpenSizes, count: Expr) -> Expr:
        """Return the chance that the sample has `count` species.

        The count is at least 1, unless the sample may be empty.
        """

    @abstractmethod
    def mean(self, sample: OpenSizes) -> Expr: ...

    @abstractmethod
    def shared_law(self, sample: OpenSizes, count: Expr) -> Expr:
        """Return the chance that `count` species have observations from both of two origins."""

    def sample(self, sizes: Sizes) -> OpenSizes:
        return OpenSizes.of(sizes, self.of_part)

    def species_count(self, sizes: Sizes, count: Expr) -> Expr:
        return self.law(self.sample(sizes), count)

    def species_mean(self, sizes: Sizes) -> Expr:
        return self.mean(self.sample(sizes))

    def shared_mean(self, sizes: Sizes) -> Expr:
        """Return the mean number of species that all the groups share.

        It comes by inclusion and exclusion, from the species of each set of groups.
        """
        terms = []
        for chosen in itertools.islice(itertools.product((0, 1), repeat=len(sizes)), 1, None):
            own = [size * is_chosen for size, is_chosen in zip(sizes, chosen)]
            kept = [x for x in own if x != 0] if self.model.treats_groups_alike else own
            terms.append((-1) ** (sum(chosen) - 1) * self.species_mean(kept))
        return sympy.Add(*terms)

    def shared_count(self, sizes: Sizes, count: Expr) -> Expr:
        if len(sizes) != 2:
            raise InputError("the law of the shared species has a formula in n for two groups")
        return self.shared_law(self.sample(sizes), count)

    def counts(self, rows: Sequence[OpenRow], has_any_groups: bool = False) -> OpenCounts:
        return OpenCounts(rows, self._letters(), self.of_part, has_any_groups)

    def eppf(self, question: OpenQuestion) -> Expr:
        if read_group(question.arguments["group"]) != 0:
            raise self.refusal(question)
        return self.peppf(self.counts([OpenRow(Entry("n", COLUMN), SIZE)]))

    def peppf_of_groups(self, groups: int | None) -> Expr:
        """Return the pEPPF for this number of groups, as it is shown to users."""
        return self.peppf_in_entries(groups)

    def peppf_in_entries(self, groups: int | None) -> Expr:
        """Return the pEPPF in the entries of the count matrix.

        With no number of groups it is for J groups, which must all follow one pattern.
        """
        check_groups(self.model, groups or 2)
        if groups:
            return self.peppf(self.counts([OpenRow.of_array("n", j) for j in range(1, groups + 1)]))
        for part in self.model.all_parts():
            for entries in (x for x in part.arguments().values() if isinstance(x, PerGroup)):
                if entries.listed or isinstance(entries.usual, GroupFunction):
                    raise InputError("its groups differ, so a formula needs their number")
        return self.peppf(self.counts([OpenRow.of_array("n", GROUP)], has_any_groups=True))

    def answer(self, question: OpenQuestion) -> Expr:
        load_folder("formulas")
        if (closed_form := QUANTITIES[question.name].closed_form) is None:
            raise self.refusal(question)
        return closed_form(self, question)

    def refusal(self, question: OpenQuestion) -> InputError:
        return InputError(
            f"there is no formula in n for {question.name} of {self.model!r}; there are for "
            "peppf, the first group's eppf, species_count, species_mean, shared_count and "
            "shared_mean"
        )

    def _letters(self) -> Iterator[str]:
        taken = {symbol.name.partition("_")[0] for symbol in self.model.symbols()}
        yield from (letter for letter in "tuvwxyzabfghpqrTUVWXYZ" if letter not in taken)
        raise InputError("the formula would have too many sums over arrays to be read")


def from_zero(size: Expr, count: Expr, usual: Expr) -> Expr:
    """Return the law of the species in a sample that may be empty, from that of one that is not."""
    is_usual = Indicator(size >= 1) * Indicator(count >= 1)
    return Indicator(sympy.Eq(size + count, 0)) + is_usual * usual


def two_origins(by_origin: Sizes) -> Sizes:
    if len(by_origin) != 2:
        raise InputError(
            "the law of the shared species has no formula in n where groups that are clustered "
            "together are then seated or split; there is one for its mean"
        )
    return by_origin
