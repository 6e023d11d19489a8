"""Tree stick-breaking: mass flows down a finite binary tree, whose leaves are the atoms."""

from dataclasses import KW_ONLY, dataclass

from exact_mssp.arithmetic.field import T, remembered
from exact_mssp.components.component import argument
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.process import Process, read_process
from exact_mssp.models.splits import Split, read_split
from exact_mssp.partitions.classes import splits
from exact_mssp.partitions.counts import Columns, Sizes, row_sums
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public


def _read_side(side: object, name: str) -> Process | None:
    return None if side is None else read_process(side, name)


_LEAF = DM(categories=1, concentration=1)


@public
@dataclass(frozen=True)
class TreeStickBreaking(Process):
    """A `TreeStickBreaking` is a node of a tree that sends shares V_j left and 1 - V_j right.

    `left` and `right` are further nodes, or any process; one left out is a leaf. The pEPPF sums
    E[prod V_j^l_j (1 - V_j)^r_j] p_left p_right over the ways to send each species left or right
    (Example 7; Horiguchi et al., 2024).

    >>> split = em.BetaSplit(1, 1)
    >>> em.TreeStickBreaking(split, right=em.TreeStickBreaking(split)).tie_within()
    5/9
    """

    split: Split = argument(read_split)
    _: KW_ONLY
    left: Process | None = argument(_read_side, default=None)
    right: Process | None = argument(_read_side, default=None)

    @property
    def sides(self) -> tuple[Process, Process]:
        return self.left or _LEAF, self.right or _LEAF

    @remembered
    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        terms = []
        for left, right, count in splits(columns):
            sent = row_sums(left, len(sizes)), row_sums(right, len(sizes))
            on_left, on_right = map(solver.peppf, self.sides, (left, right), sent)
            if not solver.field.is_zero(below := on_left * on_right):
                terms.append(count * below * self.split.moment(*sent, solver.field))
        return solver.field.sum(terms)
