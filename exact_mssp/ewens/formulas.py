"""Sampling formulas for frequency counts and for partitions ordered by age."""

import functools
import itertools
import math
from typing import Any, NamedTuple

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.parameters import NON_NEGATIVE, Parameter
from exact_mssp.ewens.inputs import discount_and_concentration, evaluate_formula
from exact_mssp.models.pitman_yor import pitman_yor_weight
from exact_mssp.models.process import Process
from exact_mssp.partitions.classes import multiplicity
from exact_mssp.partitions.counts import Blocks, read_counts
from exact_mssp.running.budget import require
from exact_mssp.stored.naming import stored


@stored
class Transitions(NamedTuple):
    """Holds the chances of each place that the next observation may take in an ordered partition.

    It may `join` block j, or open a `new` block just before the j-th or last of all.
    """

    join: list[sympy.Expr]
    new: list[sympy.Expr]


def sampling_formula(
    process: Process, frequency_counts: Any, *, digits: int | None = None
) -> sympy.Expr:
    """Return P(m_1 species are seen once, m_2 twice, ...) = n! / prod (l!^m_l m_l!) x the EPPF.

    For a DP this is the Ewens sampling formula, and for a PY the Ewens-Pitman formula.

    >>> em.ewens.sampling_formula(em.DP("theta"), [1, 1])
    3*theta/((theta + 1)*(theta + 2))
    """
    counts = list(enumerate(read_counts(frequency_counts, "frequency count"), 1))
    size = sum(frequency * count for frequency, count in counts)
    require(min(size, 10**50) ** 2 / 1000, f"the sampling formula for {size} observations")
    columns = tuple((frequency,) for frequency, count in counts for _ in range(count))

    def formula(s: sympy.Expr, t: sympy.Expr, field: Field[T]) -> T:
        weight = pitman_yor_weight(s, t, size, len(columns), field) if size else field.one
        blocks = field.product(field.rising(1 - s, n - 1) for (n,) in columns)
        return multiplicity(columns) * weight * blocks

    return evaluate_formula(process, formula, digits)


def _read_ordered(process: Process, blocks: Any) -> Blocks:
    concentration = discount_and_concentration(process)[1]
    Parameter("the concentration of an ordered partition", concentration, NON_NEGATIVE)
    # A new block goes between two others, so an empty one would make the places ambiguous.
    return read_counts(blocks, "block size", least=1)


def _ordered(blocks: Blocks, s: sympy.Expr, t: sympy.Expr, field: Field[T]) -> T:
    discount, concentration = field.number(s), field.number(t)
    # The first block's factor t cancels that of (t)_n, so a concentration of 0 is no 0/0.
    later = field.product(
        (discount * earlier + concentration * block) / (earlier + block)
        for earlier, block in zip(itertools.accumulate(blocks), blocks[1:])
    )
    weights = field.product(field.rising(1 - s, block - 1) for block in blocks)
    return later * weights / field.rising(t + 1, max(sum(blocks) - 1, 0))


def ordered_probability(process: Process, blocks: Any, *, digits: int | None = None) -> sympy.Expr:
    """Return the probability of one ordered set partition.

    It is prod (1 - s)_(d_j - 1) (s r_(j-1) + t d_j) / r_j / (t)_n.

    Here r_j = d_1 + ... + d_j and t >= 0. At s = 0 it is Favaro and James's (2.1).

    >>> em.ewens.ordered_probability(em.PY(discount="1/2", concentration=1), [2, 1])
    1/18
    """
    sizes = _read_ordered(process, blocks)
    return evaluate_formula(process, functools.partial(_ordered, sizes), digits)


def composition_probability(
    process: Process, blocks: Any, *, digits: int | None = None
) -> sympy.Expr:
    """Return the chance of these block sizes in this order: n! / prod d_j! x `ordered_probability`.

    >>> em.ewens.composition_probability(em.DP(1), [2, 1])
    1/6
    """
    sizes = _read_ordered(process, blocks)

    def formula(s: sympy.Expr, t: sympy.Expr, field: Field[T]) -> T:
        count = math.prod(map(math.comb, itertools.accumulate(sizes), sizes))
        return _ordered(sizes, s, t, field) * count

    return evaluate_formula(process, formula, digits)


def ordered_transitions(process: Process, blocks: Any, *, digits: int | None = None) -> Transitions:
    """Return the ordered restaurant's p_j and q_j (Section 2), as ratios of `ordered_probability`.

    >>> em.ewens.ordered_transitions(em.DP(1), [2, 1])
    Transitions(join=[3/8, 3/8], new=[1/8, 1/16, 1/16])
    """
    sizes = _read_ordered(process, blocks)
    require(10 * len(sizes) ** 2, f"the transitions of {len(sizes)} blocks")

    def step(to: Blocks) -> sympy.Expr:
        return evaluate_formula(
            process, lambda *given: _ordered(to, *given) / _ordered(sizes, *given), digits
        )

    return Transitions(
        [step((*sizes[:j], size + 1, *sizes[j + 1 :])) for j, size in enumerate(sizes)],
        [step((*sizes[:j], 1, *sizes[j:])) for j in range(len(sizes) + 1)],
    )
