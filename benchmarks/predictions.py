"""Predicts with each model of Section S.3 at many sizes, and fails if any gets no answer.

Each prediction runs in a fresh process, under the default limits, on a simulated survey.
"""

import multiprocessing
import resource
import sys
import time

import numpy as np

import exact_mssp as em
from exact_mssp.inference.experiment.strategies import PRIORS, paper_model

SIZES = (5, 7, 10, 15, 20, 30, 45, 70, 100, 150, 300, 500, 1000, 3000)
SITES, SPECIES = 4, 800


def survey(size):
    """Each site has Zipf weights, in an order that is partly its own."""
    random = np.random.default_rng(size)
    ranks = np.arange(SPECIES) * random.lognormal(0, 1.5, (SITES, SPECIES))
    weights = 1 / (3 + ranks.argsort().argsort()) ** 1.3
    counts = np.array([random.multinomial(size, own / own.sum()) for own in weights])
    return counts[:, counts.any(axis=0)].tolist()


def predict(name, size):
    start = time.process_time()
    try:
        chance = paper_model(name).outlook(survey(size), seed=1).new[0]
        route = "sampled" if isinstance(chance, em.Estimate) else "exact"
    except em.MSSPError as error:
        route = f"failed: {error}"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    return name, size, round(time.process_time() - start, 1), megabytes, route


if __name__ == "__main__":
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        rows = [pool.apply(predict, (name, size)) for name in PRIORS for size in SIZES]
    print(em.Sheet(("model", "size of a site", "seconds", "peak MB", "route"), rows).render("text"))
    sys.exit(any(row[-1].startswith("failed") for row in rows))
