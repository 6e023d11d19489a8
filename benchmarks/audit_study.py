"""A seeded study of the audit: its false alarms, and its power. It prints Markdown.

The draws come from NumPy: partitions by the exact law's probabilities, or a concentration from its
prior and then the number of species, as a sum of coins.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np

import exact_mssp as em
from exact_mssp.files.traces import DrawnRow
from exact_mssp.testing.audit import audit_statistics
from exact_mssp.testing.forms.choice import form_of
from exact_mssp.testing.statistics import statistics_for

HDP = em.process("HDP", alpha=1, alpha_0=1)
DP = em.process("DP", alpha=em.Gamma(2, 1))
WITH_ALPHA = "count and `alpha`"


class Study(NamedTuple):
    """`repeats` is the chance that a draw repeats the last one."""

    form: str
    runs: int
    sizes: tuple = (3, 2)
    draws: int = 20_000
    repeats: float = 0
    too_high: str = ""


FORMS = ("labels", "sizes", "count")
STUDIES = [
    Study("labels", 2000),
    Study("labels", 2000, repeats=0.95),
    Study("labels", 2000, draws=500),
    Study("labels", 1000, (4, 4), repeats=0.95),
    *(Study(form, 2000, repeats=x) for form in ("sizes", "count") for x in (0, 0.95)),
    *(Study(WITH_ALPHA, 2000, (5,), repeats=x) for x in (0, 0.95)),
    *(Study(form, 100, too_high=x) for form in FORMS for x in ("alpha", "alpha_0")),
    Study(WITH_ALPHA, 100, (5,), too_high="alpha"),
]


def of_partitions(study, rng):
    process = em.process(
        "HDP", **{x: 1.2 if x == study.too_high else 1 for x in ("alpha", "alpha_0")}
    )
    partitions, chances = zip(*process.law(study.sizes).partitions())
    kept = [form_of(study.form, process, study.sizes).kept_of(labels) for labels in partitions]
    while True:
        yield [kept[i] for i in rng.choice(len(kept), study.draws, p=np.array(chances, float))]


def of_alpha_and_count(study, rng):
    while True:
        alpha = rng.gamma(2, 1.2 if study.too_high else 1, (study.draws, 1))
        chances = alpha / (alpha + np.arange(sum(study.sizes)))
        counts = (rng.random(chances.shape) < chances).sum(axis=1).tolist()
        yield [DrawnRow([k], {"alpha": x}) for k, x in zip(counts, alpha[:, 0].tolist())]


def statuses(study, runs):
    rng = np.random.default_rng(1)
    if study.form == WITH_ALPHA:
        form, chains = form_of("count", DP, study.sizes), of_alpha_and_count(study, rng)
    else:
        form, chains = form_of(study.form, HDP, study.sizes), of_partitions(study, rng)
    statistics = statistics_for(form)
    for _, fresh in zip(range(runs), chains):
        moves = np.arange(study.draws) * (rng.random(study.draws) >= study.repeats)
        draws = [fresh[i] for i in np.maximum.accumulate(moves).tolist()]
        yield audit_statistics(draws, statistics).status


def main(share=1.0):
    print("| Sampler | Form | Sizes | Draws | Repeats | Runs | Refuted | Undecided |")
    print("| --- " * 8 + "|")
    for study in STUDIES:
        tally = Counter(statuses(study, int(study.runs * share)))
        name = f"`{study.too_high}` 20% too high" if study.too_high else "right"
        cells = (name, study.form, ",".join(map(str, study.sizes)), study.draws, study.repeats)
        counts = (tally.total(), tally["refuted"], tally["undecided"])
        print(f"| {' | '.join(map(str, cells + counts))} |", flush=True)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
