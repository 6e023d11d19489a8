"""A seeded study of the audit: its false alarms, and its power. It prints Markdown.

The draws come from NumPy, with the exact law's probabilities.
"""

import sys
from collections import Counter

import numpy as np

import exact_mssp as em
from exact_mssp.testing.audit import audit_statistics
from exact_mssp.testing.statistics import Statistics

HDP = em.process("HDP", alpha=1, alpha_0=1)
# The sampler's process, the sizes, the draws, the chance of repeating the last one, the runs.
STUDIES = [
    ("right", HDP, [3, 2], 20_000, 0, 5000),
    ("right", HDP, [3, 2], 20_000, 0.95, 5000),
    ("right", HDP, [3, 2], 500, 0, 5000),
    ("right", HDP, [4, 4], 20_000, 0.95, 1000),
    ("alpha = 1.2", em.process("HDP", alpha=1.2, alpha_0=1), [3, 2], 20_000, 0, 1000),
    ("alpha_0 = 1.2", em.process("HDP", alpha=1, alpha_0=1.2), [3, 2], 20_000, 0, 1000),
]


def study(process, sizes, draws, stay, runs):
    rng, statistics = np.random.default_rng(1), Statistics(HDP, sizes)
    partitions, probabilities = zip(*process.law(sizes).partitions())
    for _ in range(runs):
        fresh = rng.choice(len(partitions), draws, p=np.array(probabilities, dtype=float))
        last_move = np.maximum.accumulate(np.arange(draws) * (rng.random(draws) >= stay))
        yield audit_statistics(
            [partitions[i] for i in fresh[last_move].tolist()], statistics
        ).status


def main(share=1.0):
    print(
        "| Sampler | Sizes | Draws | Repeats | Runs | Refuted | Undecided |\n" + "| --- " * 7 + "|"
    )
    for name, process, sizes, draws, stay, runs in STUDIES:
        tally = Counter(study(process, sizes, draws, stay, int(runs * share)))
        cells = (
            name,
            f"{sizes[0]},{sizes[1]}",
            draws,
            stay,
            tally.total(),
            tally["refuted"],
            tally["undecided"],
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
