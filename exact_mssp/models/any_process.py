"""The model that stands for every multivariate species sampling process at once."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns, Sizes, add, as_rows, canonical
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public
from exact_mssp.terms.names import FREE_CHANCE


@public
@dataclass(frozen=True, kw_only=True, repr=False)
class AnyProcess(Process):
    """Stands for any mSSP, for any number of groups (Definition 1). Its name is mSSP.

    Its pEPPF is known only to obey the addition rule. That fixes the chance of counts with a
    singleton, and leaves all others free. So an identity in the free chances holds for every mSSP.
    It stands only for those whose weights total 1 if it is `proper`, and only for those whose
    groups have one marginal law if it has `equal_marginals`.

    >>> em.AnyProcess().peppf([[1, 0], [0, 1]])
    1 - pEPPF((1,), (1,))
    >>> em.verify(em.process("mSSP"), "Cov[P_1(A), P_2(A)] >= 0").status
    'proved'
    """

    proper: bool = False
    equal_marginals: bool = False

    treats_groups_alike = False

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        return solver.field.number(_chance(canonical(columns), self.equal_marginals))

    def __repr__(self) -> str:
        if self.equal_marginals:
            return f"AnyProcess({'proper=True, ' * self.proper}equal_marginals=True)"
        return "proper-mSSP" if self.proper else "mSSP"

    def latex(self) -> str:
        marginals = " with equal marginals" * self.equal_marginals
        return rf"\text{{any {'proper ' * self.proper}mSSP{marginals}}}"


def free_value(
    function: sympy.FunctionClass, columns: Columns, equal_marginals: bool
) -> sympy.Expr:
    """Return the unknown for these counts. It is the same however many empty groups follow."""
    rows = [*as_rows(canonical(columns), len(columns[0]))]
    while not any(rows[-1]):
        rows.pop()
    if equal_marginals and not any(map(any, rows[:-1])):
        rows = rows[-1:]
    return function(*(sympy.Tuple(*row) for row in rows))


@functools.lru_cache(maxsize=4096)
def _chance(columns: Columns, equal_marginals: bool) -> sympy.Expr:
    singleton = next((d for d, column in enumerate(columns) if sum(column) == 1), None)
    if singleton is None:
        return free_value(FREE_CHANCE, columns, equal_marginals) if columns else sympy.S.One
    # That observation is either new, as it is here, or joins one of the other species.
    rest = columns[:singleton] + columns[singleton + 1 :]
    joined = (
        canonical((*rest[:d], add(column, columns[singleton]), *rest[d + 1 :]))
        for d, column in enumerate(rest)
    )
    return _chance(rest, equal_marginals) - sympy.Add(
        *(_chance(x, equal_marginals) for x in joined)
    )
