"""The cost of some large cases within the default limit, and the reach of a tenth of that limit.

For the reach, sizes are tried from the smallest up, until one is refused or stopped. It prints
Markdown.
"""

import random
import sys
import time
from collections import Counter

from speed import as_matrix, grow, header, measure, model, row

import exact_mssp as em

STEPS = 1e7
SIZES = [*range(1, 17), *(lead * 10**power for power in range(1, 5) for lead in (2, 3, 5, 7, 10))]


def survey(size):
    """Four sites of this many observations each, with a long tail of rare species."""
    rng, ranks = random.Random(1), range(10, 100_000)
    weights = [rank**-1.5 for rank in ranks]
    return as_matrix([Counter(rng.choices(ranks, weights, k=size)) for _ in range(4)])


WORK = {
    "law, two groups": lambda p, n: [*p.law([n, n])],
    "law, two groups, 15 digits": lambda p, n: [*p.law([n, n], digits=15)],
    "species, two groups": lambda p, n: p.species_count([n, n]),
    "species, two groups, 15 digits": lambda p, n: p.species_count([n, n], digits=15),
    "shared species, two groups": lambda p, n: p.shared_count([n, n]),
    "prediction, four sites, 15 digits": lambda p, n: p.outlook(survey(n), digits=15),
}
CASES = [
    ("law, two groups", ["HPY", "+PY", "nCAM", "HPY in symbols", "+PY in symbols"]),
    ("law, two groups, 15 digits", ["GM-DP", "GM-sigma", "HNGG", "Vec-FDP"]),
    ("species, two groups", ["PY", "HPY", "+PY", "nCAM"]),
    ("species, two groups, 15 digits", ["PY", "HPY", "+PY", "NGG"]),
    ("shared species, two groups", ["HPY", "+PY"]),
    ("prediction, four sites, 15 digits", ["HDP", "HPY", "NDP", "+PY", "HHDP", "nCAM"]),
]


def large_cases():
    under_gamma = em.process("DP", alpha=em.Gamma("1.892", "1.201"))
    grow(
        "DP species under Gamma(1.892, 1.201)",
        lambda n: under_gamma.species_count(n, digits=15),
        500,
        2000,
    )
    grow("NGG species", lambda n: model("NGG").species_count(n, digits=15), 500, 1000)
    for name in ("HDP", "HPY", "+PY"):
        grow(
            f"{name} mean species, two groups",
            lambda n, x=name: model(x).species_mean([n, n], digits=15),
            2500,
            5000,
        )
    grow(
        "NDP mean species, 12 groups",
        lambda n: model("NDP").species_mean([n] * 12, digits=15),
        50,
        5000,
    )
    for name in ("HPY", "+PY"):
        grow(
            f"{name} shared species, two groups",
            lambda n, x=name: model(x).shared_count([n, n], digits=15),
            50,
            100,
        )


def reach(work, name):
    process = em.process(name.split()[0]) if "symbols" in name else model(name)
    largest = None
    for size in SIZES:
        start = time.perf_counter()
        if not (cost := measure(lambda n=size: WORK[work](process, n))):
            break
        largest = size, *cost
    if largest is None:
        raise RuntimeError(f"{work} is refused for {name} at every size")
    return *largest, 0 if cost else time.perf_counter() - start


def main(wanted=""):
    if not wanted:
        header("Work, to 15 digits", *["Size", "Seconds", "Peak MB"] * 2)
        large_cases()
    header("Work", "Process", "Size of a group", "Seconds", "Peak MB", "Wait for the refusal")
    for work, names in CASES:
        for name in (name for name in names if wanted in f"{work} {name}"):
            with em.work_limit(STEPS):
                size, seconds, memory, refusal = reach(work, name)
            row(work, name, f"{size:,}", f"{seconds:.1f}", f"{memory:.0f}", f"{refusal:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
