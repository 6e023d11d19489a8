"""What a formula for a named quantity ranges over, as its arguments and letters show."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from exact_mssp.errors import InputError
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import read_group
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.statements.extent import Data, Detail, Extent, block_detail
from exact_mssp.statements.group_letters import check_stands_for_any_number
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.random import GROUPS, SIZE, SPECIES

MOST_GROUPS = 3


@dataclass(frozen=True)
class QuestionCases:
    """Works out the cases that a formula for a named quantity ranges over.

    The size of a case is its number of observations, a further sample included.
    """

    process: Process
    question: OpenQuestion
    formula: sympy.Expr

    @property
    def is_one_group(self) -> bool:
        """Return whether n_i is the size of a block, and not of a group."""
        question = self.question
        if not question.is_about_counts or len(question.sizes) > 1 or len(question.more) > 1:
            return False
        has_matrix = any(len(entry.indices) > 1 for entry in self._entries())
        if has_matrix or self.formula.has(GROUPS):
            return False
        return bool(question.is_of_one_group or question.sizes or self.process.is_one_measure)

    def _entries(self) -> list[Entry]:
        return [entry for entry in self.formula.atoms(Entry) if entry.name == "n"]

    def check_indices(self) -> None:
        limits = [x for each in self.formula.atoms(sympy.Sum, sympy.Product) for x in each.limits]
        is_over_groups = any(x[2] == GROUPS for x in limits) and self.formula.has(Entry)
        has_groups = GROUPS in self.question.meanings or GROUPS in self.question.variables
        if self.formula.has(GROUPS) and not (has_groups or is_over_groups):
            raise InputError(
                "J is the number of groups, but the formula has no sum or product over them. "
                "If J is something else, say what with --notation, as in J=n"
            )
        for index, _, last in [] if self.is_one_group else limits:
            if last == SPECIES and Entry("n", index) in self._entries():
                raise InputError(
                    f"n_{index.name} runs to k, but here it is the size of a group. For one "
                    r"group's blocks ask for eppf; a species' total is n_{\bullet d}"
                )

    @property
    def group_counts(self) -> list[int]:
        question = self.question
        if question.sizes or len(question.more) > 1:
            return [len(question.sizes or question.more)]
        if self.is_one_group or question.is_of_one_group:
            return [1]
        if self.process.group_count:
            return [self.process.group_count]
        least = read_group(question.arguments.get("group", 1)) + 1
        if self.formula.has(GROUPS):
            check_stands_for_any_number(self.process, max(least, MOST_GROUPS))
            return list(range(least, max(least, MOST_GROUPS) + 1))
        named = (int(e.indices[0]) for e in self._entries() if e.indices[0].is_Integer)
        return [max(2, least, *named)]

    def extents(self) -> list[Extent]:
        self.check_indices()
        if not self.question.sizes and not self.question.is_about_counts:
            return [Extent()]
        return [self._extent(groups) for groups in self.group_counts]

    def _extent(self, groups: int) -> Extent:
        question = self.question
        sizes = question.sizes or (
            (SIZE,) if groups == 1 else sympy.symbols(f"n:{groups}", cls=sympy.Dummy)
        )
        least = {x: 0 for x in question.more if x.is_Symbol} | {x: 1 for x in sizes if x.is_Symbol}
        least = {x: least[x] for x in (*sizes, *question.more) if x.is_Symbol}
        total = sympy.Add(*sizes, *question.more)
        columns = SPECIES if question.counts is None else sympy.Integer(len(question.counts[0]))
        usual = {
            "count": question.count_range(sizes),
            "frequency": (sympy.S.One, total),
            "species": (sympy.S.One, columns),
        }
        given = {key: x for key, x in question.arguments.items() if key in usual and x != "new"}
        # A count may be named as a size is: P(K_n = n).
        ranges = {x: usual[key] for key, x in given.items() if x.is_Symbol and x not in least}
        numbers = [key for key, x in given.items() if x.is_Integer and key != "frequency"]
        conditions = [given[key] <= usual[key][1] for key in numbers if question.variables]
        meanings = {GROUPS: sympy.Integer(groups), SIZE: sympy.Add(*sizes)} | question.meanings
        data = None
        if question.is_about_counts:
            data = Data(sizes, self._detail(), self.is_one_group, question.counts)
        return Extent(least, total, data, ranges, tuple(conditions), meanings, sizes)

    def _detail(self) -> Detail:
        """Return how much of the data the cases must tell apart.

        A Gibbs-type measure's later species depend on n and k alone.
        """
        question = self.question
        atoms = question.statement.atoms(random.Random)
        events = question.statement.atoms(sympy.Eq)
        is_of_new_species = bool(atoms) and all(x.rhs == 0 for x in events)
        is_of_new_species &= all(
            isinstance(x, (random.SpeciesCount, random.TimesSeen)) for x in atoms
        )
        if is_of_new_species and isinstance(self.process, GibbsType) and not self._entries():
            return Detail.SPECIES
        return block_detail(self.formula, SPECIES)
