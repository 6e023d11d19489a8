"""Checks Tables 4 and S.1 of the mSSP paper, as claims of the ledger."""

from collections.abc import Iterator, Sequence

import mpmath
import sympy

import exact_mssp as em
from exact_mssp.papers.claims.claim import Correction, PublishedClaim, Trial, on_cases
from exact_mssp.papers.table4.published import TABLE_4
from exact_mssp.papers.table_s1 import TABLE_S1, tie_moments

_COLUMNS = ("mean across", "variance across", "mean within", "variance within")
_DRAWS, _STANDARD_ERRORS = 2000, 4
_MONTE_CARLO = f"within {_STANDARD_ERRORS} standard errors of a mean of {_DRAWS:,} draws"


def _table4(names: Sequence[str]) -> em.Verdict:
    try:
        cells = [cell for row in em.table4(names).rows for cell in row.cells]
    except em.CrossCheckError as error:
        return em.Verdict("refuted", str(error))
    proved = sum(cell.verdict is not None and cell.verdict.status == "proved" for cell in cells)
    if proved == len(cells):
        return em.Verdict("proved", f"{proved} cells, each an exact identity")
    rest = f"{len(cells) - proved} agree to 30 digits on a grid"
    return em.Verdict("holds", f"{proved} cells are exact identities; {rest}")


def _printed(name: str, moments: Sequence[sympy.Expr | mpmath.mpf]) -> Iterator[Trial]:
    """Yield a trial of each printed figure in a row of Table S.1, allowing for its noise.

    A value in [0, 1] varies at least as much as its squared deviation does.
    """
    for index, (column, text, value) in enumerate(zip(_COLUMNS, TABLE_S1[name], moments)):
        allowed = _STANDARD_ERRORS * (float(moments[2 * (index // 2) + 1]) / _DRAWS) ** 0.5 + 0.0005
        is_near = abs(float(text) - float(value)) <= allowed
        yield f"{name}, {column}", text, text if is_near else f"{float(value):.6f}"


def _table_s1(names: Sequence[str]) -> em.Verdict:
    cases = (case for name in names for case in _printed(name, tie_moments(name)))
    return on_cases(_MONTE_CARLO, cases, str.__eq__)


def _additive_moments(name: str, as_in_script: bool) -> list[mpmath.mpf]:
    """Return an additive row of Table S.1 in closed form, with mpmath.

    It comes from the moments of the weight and of each measure's tie.
    """
    is_dp = name == "+DP"
    at_end = 0.15 if is_dp else 0.1
    a, power = (3 if is_dp else 4, 1) if as_in_script else (1, 2)

    def weight(m: int, n: int) -> mpmath.mpf:
        return at_end * [m, n].count(0) + (1 - 2 * at_end) * a * mpmath.beta(a + m, 1 + n)

    def tie(is_shared: bool, order: int) -> mpmath.mpf:
        shared, own = ((0.5, 2), (6, 2)) if is_dp else ((0.25, 4), (2, 2))
        (shape, rate), b = (shared, 3) if is_shared else (own, 2)
        from_discount = 1 if is_dp else b / (b + order)
        return rate**shape * mpmath.hyperu(shape, shape + 1 - order, rate) * from_discount

    def within(order: int) -> mpmath.mpf:
        return sum(
            mpmath.binomial(order, i)
            * weight(power * i, power * (order - i))
            * tie(True, i)
            * tie(False, order - i)
            for i in range(order + 1)
        )

    across = [weight(order, 0) ** 2 * tie(True, order) for order in (1, 2)]
    return [across[0], across[1] - across[0] ** 2, within(1), within(2) - within(1) ** 2]


def _corrected_rows() -> em.Verdict:
    cases: list[Trial] = []
    for name in ("+DP", "+PY"):
        pairs = zip(_COLUMNS, tie_moments(name, 12), _additive_moments(name, as_in_script=False))
        cases += [
            (f"{name}, {column}", f"{float(x):.9f}", f"{float(y):.9f}") for column, x, y in pairs
        ]
        cases += _printed(name, _additive_moments(name, as_in_script=True))
    which = (
        f"quadrature against closed forms, to 9 decimals; and the printed figures, {_MONTE_CARLO}"
    )
    return on_cases(which, cases, str.__eq__)


_GM_ROWS = [name for name in TABLE_4 if name.startswith("GM")]
_CAPTION = "In each limit, the tie within stays off 0 and 1."
_PRIORS = "The priors of Section S.3."

CLAIMS = [
    PublishedClaim(
        "Table 4, 17 rows",
        "The correlations, ties and limits of all but the two GM processes.",
        _CAPTION,
        lambda: _table4([name for name in TABLE_4 if name not in _GM_ROWS]),
        "proved",
    ),
    PublishedClaim(
        "Table 4, GM rows",
        "The correlations, ties and limits of GM-DP and GM-$\\sigma$.",
        f"{_CAPTION} The footnotes are read in each process's own parameters.",
        lambda: _table4(_GM_ROWS),
    ),
    PublishedClaim(
        "Table S.1, 4 rows",
        "The prior means and variances of the ties for DP, PY, HDP and HPY.",
        _PRIORS,
        lambda: _table_s1(["DP", "PY", "HDP", "HPY"]),
    ),
    PublishedClaim(
        "Table S.1, +DP and +PY",
        "The prior means and variances of the ties for the two additive processes.",
        _PRIORS,
        lambda: _table_s1(["+DP", "+PY"]),
        "refuted",
        Correction(
            "The stated priors give the figures of the regenerated Table S.1. The printed ones "
            "come back if the uniform part of the prior of $\\epsilon$ is Beta(3, 1) for +DP "
            "and Beta(4, 1) for +PY, and $\\epsilon$ and $1-\\epsilon$ are not squared in the "
            "tie within.",
            _corrected_rows,
        ),
    ),
]
