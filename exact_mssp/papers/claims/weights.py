"""Processes with finitely many atoms, and quantities computed straight from their weights.

These are the independent side of the checks: no partition and no pEPPF is used here.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy
from sympy import Rational

from exact_mssp import FiniteWeights, Process

Weights = Sequence[Sequence[Any]]


def _multiplied_out(polynomial: sympy.Expr) -> sympy.Expr:
    """Return a polynomial multiplied out, as `expand` does but many times as fast."""
    ring, *_ = sympy.ring([*sympy.ordered(polynomial.free_symbols)], sympy.QQ)
    return ring(polynomial).as_expr()


class Example(NamedTuple):
    """An `Example` is a process with finitely many atoms, given by the law of its weights.

    Its `outcomes` are pairs (probability, weights), with a row of weights for each group.
    """

    outcomes: list[tuple[Any, Weights]]

    @property
    def process(self) -> Process:
        return FiniteWeights(self.outcomes)

    def __str__(self) -> str:
        rows = [str([[*row] for row in weights]) for _, weights in self.outcomes]
        return f"weights {' or '.join(rows)}"

    def chance(
        self, events: Sequence[tuple[int, set[int]]], masses: Sequence[sympy.Expr]
    ) -> sympy.Expr:
        """Return E[prod P_j(B)] over the events (j, B).

        Each B is a union of disjoint cells, which have these masses.
        """
        cells, terms = [*masses, 1 - sum(masses)], []
        for probability, weights in self.outcomes:
            for places in itertools.product(range(len(cells)), repeat=len(weights[0])):
                measures = (
                    sum(w for w, place in zip(weights[j], places) if place in chosen)
                    + (1 - sum(weights[j])) * sum(cells[cell] for cell in chosen)
                    for j, chosen in events
                )
                terms.append(sympy.Mul(probability, *(cells[place] for place in places), *measures))
        return _multiplied_out(sympy.Add(*terms))

    def patterns(self, groups: Sequence[int]) -> dict[tuple[int, ...], sympy.Expr]:
        """Return the law of the ties among draws from these groups, by listing their atoms."""
        law: dict[tuple[int, ...], sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
        for probability, weights in self.outcomes:
            rows, diffuse = [[*row, 1 - sum(row)] for row in weights], len(weights[0])
            for atoms in itertools.product(range(diffuse + 1), repeat=len(groups)):
                species = [(atom, i if atom == diffuse else 0) for i, atom in enumerate(atoms)]
                labels = tuple([*dict.fromkeys(species)].index(s) + 1 for s in species)
                law[labels] += sympy.Mul(probability, *(rows[j][h] for j, h in zip(groups, atoms)))
        return law


SYMBOLIC = "two atoms with symbolic random weights and diffuse mass"
GRID = "all weights of 0, 1/2 or 1 on two atoms, fixed or mixed in pairs"


def symbolic(groups: int = 2) -> Example:
    p = sympy.Symbol("p")
    free = [sympy.symbols(f"v_{j} w_{j}") for j in range(1, groups + 1)]
    fixed = [[Rational(1, j + 2), Rational(1, 3)] for j in range(groups)]
    outcomes: list[tuple[Any, Weights]] = [(p, free), (1 - p, fixed)]
    return Example(outcomes)


def grid() -> Iterator[Example]:
    half = sympy.S.Half
    rows = [(1, 0), (half, 0), (0, 1), (0, half), (half, half)]
    for first, second in itertools.product(rows, repeat=2):
        yield Example([(1, [first, second])])
    for first, second in itertools.combinations(rows, 2):
        yield Example([(half, [first, second]), (half, [second, first])])
        yield Example([(half, [first, first]), (half, [second, second])])


def label_counts(labels: Sequence[int], groups: Sequence[int], group_count: int) -> list[list[int]]:
    pairs = list(zip(groups, labels))
    return [[pairs.count((j, s)) for s in range(1, max(labels) + 1)] for j in range(group_count)]
