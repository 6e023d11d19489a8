"""The number of species seen l times, as the further sample grows without bound."""

from typing import Any

import sympy

from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.errors import InputError
from exact_mssp.ewens.inputs import discount_and_concentration, read_blocks
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import read_count
from exact_mssp.running.budget import require


def limit_moment(
    process: Process, blocks: Any, frequency: int, order: int = 1, *, digits: int | None = None
) -> sympy.Expr:
    """Return the r-th moment of the limit of M_(l, n+m) / m^s, for s > 0.

    This is Favaro and James's (3.2):
    (s (1 - s)_(l-1) / l!)^r x (k + t/s)_r Gamma(t + n) / Gamma(t + n + r s).

    >>> em.ewens.limit_moment(em.PY(discount="1/2", concentration=1), [2, 1], 1, order=2)
    5/4
    """
    discount, concentration = discount_and_concentration(process)
    if discount == 0:
        raise InputError(
            "at discount 0 the limit needs no scaling, and is Poisson: see poisson_limit"
        )
    # With no sample, start after the first observation: the limit is the same, with no Gamma(0).
    sizes = read_blocks(blocks) or (1,)
    frequency, order = read_count(frequency, "frequency", 1), read_count(order, "order")
    require(min(frequency * order + frequency, 10**30) ** 2, "the moment of the limit")
    share = sympy.rf(1 - discount, frequency - 1) / sympy.factorial(frequency)
    new = sympy.Mul(*(concentration + (len(sizes) + i) * discount for i in range(order)))
    total = concentration + sum(sizes)
    # Left unevaluated for a large sample, whose factorials would be enormous.
    above, below = (
        sympy.gamma(x, evaluate=sum(sizes) < 200) for x in (total, total + order * discount)
    )
    return in_digits(share**order * new * above / below, digits)


def poisson_limit(
    process: Process, frequency: int, count: int, *, digits: int | None = None
) -> sympy.Expr:
    """Return P(count) under Poisson(t / l), to which M_(l, n+m) tends at discount 0 (Section 3).

    >>> em.ewens.poisson_limit(em.DP(2), 1, 2)
    2*exp(-2)
    """
    discount, concentration = discount_and_concentration(process)
    if discount != 0:
        raise InputError(
            f"the discount is {discount}, but the Poisson limit needs 0: see limit_moment"
        )
    mean, count = concentration / read_count(frequency, "frequency", 1), read_count(count, "count")
    require(min(count, 10**30) ** 2 / 100, "the Poisson probability")
    return in_digits(sympy.exp(-mean) * mean**count / sympy.factorial(count), digits)
