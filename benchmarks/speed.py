"""Times the package against the baselines, and prints the ratios of this one run as Markdown.

Each timing is made in a fresh process, with every probability read out as a SymPy value. Short
ones are the best of several. Before any timing, both sides must give the same values.
"""

import argparse
import multiprocessing
import random
import resource
import runpy
import sys
import time
from collections import Counter
from pathlib import Path

import sympy
from flint import arb, arb_poly, ctx, fmpq

import exact_mssp as em

HPY = {"sigma": "1/3", "alpha": "3/2", "sigma_0": "1/4", "alpha_0": "2"}
VALUES = {
    "sigma": "1/3",
    "alpha": "3/2",
    "beta": "5/2",
    "rho": "2/3",
    "M": "20",
    "gamma": "2/5",
    "epsilon": "3/7",
    "c": "3/2",
    "z": "1/3",
    "Lambda": "5",
}
RATIONAL_ROWS = [
    "HDP",
    "HDM",
    "HGN",
    "NDP",
    "NPY",
    "NDM",
    "NGN",
    "+DP",
    "+PY",
    "+DM",
    "+GN",
    "HHDP",
    "nCAM",
]


def model(name):
    if name == "HPY":
        return em.process(name, **HPY)
    names = [symbol.name for symbol in em.process(name).symbols(4)]
    return em.process(name, **{n: VALUES[n.split("_")[0]] for n in names})


def read_out(process, sizes):
    return {counts: probability for counts, _, probability in process.law(sizes)}


def measure(work, repeats=1):
    """The best time in seconds and the peak memory in MB, or None if the work is refused."""

    def child(pipe):
        start = time.perf_counter()
        try:
            work()
        except em.LimitError:
            pipe.send(None)
        else:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            pipe.send(
                (time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e3))
            )

    results = []
    for _ in range(repeats):
        ours, theirs = multiprocessing.Pipe()
        worker = multiprocessing.get_context("fork").Process(target=child, args=(theirs,))
        worker.start()
        theirs.close()
        results.append(ours.recv())
        worker.join()
    return results[0] and min(results)


def report(work, ours, against="", theirs=None):
    cells = ["refused", ""] if ours is None else [f"{ours[0]:.2f}", f"{ours[1]:.0f}"]
    ratio = [f"{theirs[0]:.2f}", f"{theirs[0] / ours[0]:.1f}"] if ours and theirs else ["", ""]
    print(f"| {' | '.join([work, *cells, against, *ratio])} |", flush=True)


def laws(baselines):
    exact, fast = ([kind(value) for value in HPY.values()] for kind in (sympy.Rational, fmpq))
    in_sympy, in_flint = baselines["sympy_hpy_law"], baselines["flint_hpy_law"]
    small = {tuple(zip(*rows)): p for rows, p in read_out(model("HPY"), (4, 3)).items()}
    assert small == in_sympy((4, 3), *exact)
    assert small == {c: sympy.Rational(str(p)) for c, p in in_flint((4, 3), *fast).items()}

    hpy = measure(lambda: read_out(model("HPY"), (8, 8)), 7)
    report("HPY law, 8,8", hpy, "direct SymPy", measure(lambda: in_sympy((8, 8), *exact)))
    flint = measure(lambda: in_flint((10, 10), *fast), 3)
    report(
        "HPY law, 10,10",
        measure(lambda: read_out(model("HPY"), (10, 10)), 3),
        "FLINT program",
        flint,
    )
    for name in RATIONAL_ROWS:
        # Taken in turns, since a machine's speed drifts.
        pairs = [
            [measure(lambda n=n: read_out(model(n), (8, 8))) for n in (name, "HPY")]
            for _ in range(7)
        ]
        ours, theirs = map(min, zip(*pairs))
        report(f"{name} law, 8,8", ours, "our HPY law, 8,8", theirs)

    symbols = sympy.symbols([*HPY])
    factored = measure(lambda: in_sympy((4, 4), *symbols, tidy=sympy.factor))
    ours = measure(lambda: read_out(em.process("HPY"), (4, 4)), 3)
    report("HPY law in symbols, 4,4", ours, "direct SymPy, factored", factored)
    report(
        "HPY law in symbols, 4,4",
        ours,
        "direct SymPy, left as raw sums",
        measure(lambda: in_sympy((4, 4), *symbols), 3),
    )
    report("HPY total in symbols, 6,6", measure(lambda: em.process("HPY").law((6, 6)).total(), 3))


def species_counts():
    cases = [(name, [200, 200], None) for name in ("HDP", "HPY", "NDP")] + [
        ("+PY", [100, 100], None)
    ]
    for name, sizes, digits in cases + [(name, [2000], 15) for name in ("DP", "PY", "GN")]:
        for scale, shown in dict.fromkeys([(1, digits), (10, digits), (10, 15)]):
            scaled = [scale * size for size in sizes]
            kind = f"{shown} digits" if shown else "exact"
            label = f"{name} species, {','.join(map(str, scaled))}, {kind}"
            ours = measure(lambda n=name, s=scaled, d=shown: model(n).species_count(s, digits=d))
            report(label, ours)


def under_a_prior(baselines):
    def ours():
        return em.process("DP", alpha=em.Gamma("3/4", 1)).species_count(50, digits=15)

    def theirs():
        return baselines["dp_species_under_gamma"](50, 0.75, 1, 15)

    timings = measure(ours, 3), "mpmath.quad on each probability", measure(theirs, 3)
    law = ours()
    assert all(abs(law[k] / value - 1) < 1e-13 for k, value in theirs().items())
    report("DP species under Gamma(3/4, 1), 50, 15 digits", *timings)


def simulated_survey():
    """Four sites of the sizes in the paper's tree data, with a long tail of rare species."""
    rng, weights = random.Random(1), [1 / (10 + rank) ** 1.3 for rank in range(800)]
    sites = [Counter(rng.choices(range(800), weights, k=n)) for n in (21457, 16291, 2860, 1080)]
    return as_matrix(sites)


def unlike_sites():
    """As `simulated_survey`, but each site has weights of its own, so that a fit has a maximum."""
    rng, weights = random.Random(1), [1 / (10 + rank) ** 1.3 for rank in range(800)]
    scale, sites = 100 / sum(weights), []
    for size in (21457, 16291, 2860, 1080):
        own = [rng.gammavariate(scale * weight, 1) for weight in weights]
        sites.append(Counter(rng.choices(range(800), own, k=size)))
    return as_matrix(sites)


def as_matrix(sites):
    return [[site[species] for species in sorted(set().union(*sites))] for site in sites]


def prediction(baselines, counts):
    hdp = em.process("HDP", alpha=50, alpha_0=150)

    def in_balls(rows):
        with ctx.workprec(128):
            return baselines["hdp_peppf"](list(zip(*rows)), arb(50), arb(150), arb, arb_poly)

    assert abs(float(in_balls([[5, 1], [3, 0]])) / hdp.peppf([[5, 1], [3, 0]]) - 1) < 1e-14
    balls = measure(lambda: in_balls(counts))
    report(
        "HDP pEPPF, whole survey",
        measure(lambda: hdp.peppf(counts, digits=15)),
        "Arb program",
        balls,
    )
    outlook = measure(lambda: hdp.outlook(counts))
    report("HDP outlook, whole survey", outlook)
    further = measure(lambda: hdp.new_species(counts, [5000] * len(counts), digits=15))
    report("HDP new species, 5,000 more at each site", further, "our HDP outlook", outlook)
    tenfold = [[10 * n for n in row] for row in counts]
    report("HDP outlook, ten times the counts", measure(lambda: hdp.outlook(tenfold, digits=15)))
    for label, process in [("Independent PY", em.Independent(model("PY"))), ("+DP", model("+DP"))]:
        report(f"{label} outlook, whole survey", measure(lambda p=process: p.outlook(counts)))
        report(
            f"{label} outlook, ten times the counts", measure(lambda p=process: p.outlook(tenfold))
        )
    rng = random.Random(1)
    for name, size in [("HPY", 30), ("HPY", 60), ("HPY", 300), ("+PY", 30), ("+PY", 300)]:
        sample = as_matrix(
            [Counter(rng.sample(range(len(row)), size, counts=row)) for row in counts]
        )
        report(
            f"{name} outlook, 4 sites of {size}",
            measure(lambda n=name, s=sample: model(n).outlook(s, digits=15)),
        )


def fitting(counts):
    outlook = measure(lambda: em.process("HDP", alpha=50, alpha_0=150).outlook(counts))
    fit = measure(lambda: em.process("HDP").fit(counts))
    report("HDP fit, whole survey", fit, "our HDP outlook", outlook)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baselines", default=Path(__file__).with_name("baselines.py"))
    parser.add_argument("--data", help="a species-by-site table; by default, a simulated one")
    arguments = parser.parse_args()
    baselines = runpy.run_path(str(arguments.baselines))
    print(
        "| Work | Seconds | Peak MB | Against | Its seconds | Times faster |\n"
        + "| --- " * 6
        + "|",
        flush=True,
    )
    laws(baselines)
    species_counts()
    under_a_prior(baselines)
    prediction(
        baselines,
        em.read_count_table(arguments.data).counts if arguments.data else simulated_survey(),
    )
    fitting(em.read_count_table(arguments.data).counts if arguments.data else unlike_sites())


if __name__ == "__main__":
    main()
