"""For each kind of work, the largest size that a tenth of the default limit admits, and its cost.

Sizes are tried from the smallest up, until one is refused or stopped. It prints Markdown.
"""

import random
import sys
import time
from collections import Counter

from speed import as_matrix, measure, model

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
    print("| Work | Process | Size of a group | Seconds | Peak MB | Wait for the refusal |")
    print("| --- " * 6 + "|", flush=True)
    for work, names in CASES:
        for name in (name for name in names if wanted in f"{work} {name}"):
            size, seconds, memory, refusal = reach(work, name)
            print(
                f"| {work} | {name} | {size:,} | {seconds:.1f} | {memory:.0f} | {refusal:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    with em.work_limit(STEPS):
        main(*sys.argv[1:])
