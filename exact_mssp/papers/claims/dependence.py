"""The claims of Sections 2 and 3.1 of the mSSP paper that are no statements for `verify`."""

import itertools
from collections.abc import Iterable

import sympy

import exact_mssp as em
from exact_mssp.papers.claims.claim import Correction, PublishedClaim, on_cases
from exact_mssp.papers.claims.weights import GRID, SYMBOLIC, Example, grid, symbolic

_THIRD = sympy.Rational(1, 3)


def _marginal() -> em.Verdict:
    whole = symbolic(groups=3)
    kept = Example([(p, [rows[0], rows[2]]) for p, rows in whole.outcomes]).process
    summed: dict[tuple[int, ...], sympy.Expr] = {}
    for (first, second, _, last), probability in whole.process.law([2, 1, 1]).partitions():
        order = [*dict.fromkeys((first, second, last))]
        labels = tuple(order.index(label) + 1 for label in (first, second, last))
        summed[labels] = summed.get(labels, 0) + probability
    cases = ((labels, p, summed[labels]) for labels, p in kept.law([2, 1]).partitions())
    return on_cases(f"the middle of three groups summed out at sizes 2,1,1; {SYMBOLIC}", cases)


def _has_equal_marginals(example: Example) -> bool:
    first, second = (sorted((p, sorted(rows[j])) for p, rows in example.outcomes) for j in (0, 1))
    return first == second


def _unit_correlation(stated: Iterable[tuple[Example, bool]]) -> em.Verdict:
    """Check examples, each of which comes with whether its correlation is said to be 1."""
    size = {True: "1", False: "less than 1"}
    cases = (
        (f"the correlation for {x}", size[is_one], size[x.process.correlation() == 1])
        for x, is_one in stated
    )
    return on_cases(GRID, cases, str.__eq__)


def _has_equal_measures(example: Example) -> bool:
    return all(first == second for _, (first, second) in example.outcomes)


def _has_proportional_weights(example: Example) -> bool:
    by_group = [[w for _, rows in example.outcomes for w in rows[j]] for j in (0, 1)]
    return bool(sympy.Matrix(by_group).rank() == 1)


def _corrected_unit_correlation() -> em.Verdict:
    restricted = [x for x in grid() if _is_proper(x) or _has_equal_marginals(x)]
    return _unit_correlation(
        [(x, _has_equal_measures(x)) for x in restricted]
        + [(x, _has_proportional_weights(x)) for x in grid()]
    )


def _is_proper(example: Example) -> bool:
    return all(sum(row) == 1 for _, rows in example.outcomes for row in rows)


def _null_correlation() -> em.Verdict:
    fixed = [example.process for example in grid() if len(example.outcomes) == 1]
    additive = [
        em.process("+DP", alpha=1, alpha_0=2, epsilon_1=e, epsilon_2="1/2") for e in (0, "1/2")
    ]

    def factorises(process: em.Process) -> bool:
        def moment(first: int, second: int) -> sympy.Expr:
            return process.moment([[first], [second]], [_THIRD])

        return all(
            moment(m, n) == moment(m, 0) * moment(0, n)
            for m, n in itertools.product((1, 2, 3), repeat=2)
        )

    cases = ((p, p.correlation() == 0, factorises(p)) for p in fixed + additive)
    return on_cases(
        "fixed weights of 0, 1/2 or 1, and +DP; independence as mixed moments to order 3,3", cases
    )


UNIT_CORRELATION = Correction(
    "This holds when both measures are proper, or when their marginal laws are equal. "
    "In general, correlation 1 means that the weights are proportional.",
    _corrected_unit_correlation,
)
CLAIMS = [
    PublishedClaim(
        "Prop. 1",
        "Leaving groups out of an mSSP leaves an mSSP, with the remaining weights.",
        "",
        _marginal,
    ),
    PublishedClaim(
        "Theorem 1",
        "Two groups are uncorrelated exactly when their measures are independent.",
        "The process is regular. The statement is about pairs, not about joint independence.",
        _null_correlation,
    ),
]
