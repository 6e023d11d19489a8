"""The comparisons of the paper's Section 6. They are statistical findings, and not proofs.

Each is a set of paired differences, from the runs that `make section6` records beside this file.
"""

import json
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple

import numpy as np

from exact_mssp.inference.experiment.bandit import mean_over_runs
from exact_mssp.inference.mcmc.estimate import Estimate

STANDARD_ERRORS = 3


class Ranking(NamedTuple):
    """Holds one comparison of strategies that the paper makes in a scenario.

    Each pair is a strategy, another, and whether the first is said to be "better" or "no worse" or
    "no better".
    """

    statement: str
    scenario: str
    pairs: list[tuple[str, str, str]]


_BORROWERS = [("+DP", "DP"), ("+PY", "PY"), ("HDP", "DP"), ("HPY", "PY")]
COMPARISONS = [
    Ranking(
        "On the trees, each Pitman-Yor strategy beats its Dirichlet counterpart.",
        "trees",
        [("PY", "DP", "better"), ("+PY", "+DP", "better"), ("HPY", "HDP", "better")],
    ),
    Ranking(
        "On the trees, borrowing across sites helps, except for +DP.",
        "trees",
        [(own, other, "no better" if own == "+DP" else "better") for own, other in _BORROWERS],
    ),
    Ranking(
        "In the Zipf scenario, borrowing does no harm.",
        "zipf",
        [(own, other, "no worse") for own, other in _BORROWERS],
    ),
]


class RankingCheck(NamedTuple):
    """Holds what the recorded runs show about one `Ranking`, and on what grounds."""

    statement: str
    outcome: str
    grounds: str


def _is_as_said(difference: Estimate, said: str) -> bool:
    margin = STANDARD_ERRORS * difference.standard_error
    if said == "no worse":
        return difference.value >= -margin
    return (difference.value > margin) == (said == "better")


def findings() -> Iterator[RankingCheck]:
    for statement, scenario, pairs in COMPARISONS:
        record = json.loads((resources.files(__package__) / f"runs-{scenario}.json").read_bytes())
        rates = {name: np.array(found) / record["steps"] for name, found in record["found"].items()}
        gaps = [(a, b, said, mean_over_runs(rates[a] - rates[b])) for a, b, said in pairs]
        failed = [own for own, _, said, gap in gaps if not _is_as_said(gap, said)]
        listed = "; ".join(f"{own} less {other}: {gap}" for own, other, _, gap in gaps)
        # Few runs show no difference at all, and that is no evidence that there is none.
        passed = "found" if any(said == "better" for *_, said in pairs) else "not contradicted"
        yield RankingCheck(
            statement,
            f"not found for {', '.join(failed)}" if failed else passed,
            f"new species per step, over {len(rates['DP'])} paired runs. {listed}",
        )
