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


def compare(work, ours, against, theirs, repeats=3):
    """The two are timed in turns, since a machine's speed drifts."""
    pairs = [(measure(ours, 3), measure(theirs)) for _ in range(repeats)]
    (seconds, memory), (other, _) = map(min, zip(*pairs))
    row(work, f"{seconds:.2f}", f"{memory:.0f}", against, f"{other:.2f}", f"{other / seconds:.1f}")


def grow(work, compute, *sizes):
    """For work with no baseline: its time and memory at a size, and at a larger one."""
    cells = []
    for size in sizes:
        cost = measure(lambda n=size: compute(n))
        cells += [f"{size:,}", *([f"{cost[0]:.2f}", f"{cost[1]:.0f}"] if cost else ["refused", ""])]
    row(work, *cells)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def laws(baselines):
    exact, fast = ([kind(value) for value in HPY.values()] for kind in (sympy.Rational, fmpq))
    in_sympy, in_flint = baselines["sympy_hpy_law"], baselines["flint_hpy_law"]
    small = {tuple(zip(*rows)): p for rows, p in read_out(model("HPY"), (4, 3)).items()}
    assert small == in_sympy((4, 3), *exact)
    assert small == {c: sympy.Rational(str(p)) for c, p in in_flint((4, 3), *fast).items()}

    symbols = sympy.symbols([*HPY])
    compare(
        "HPY law, 8,8",
        lambda: read_out(model("HPY"), (8, 8)),
        "direct SymPy",
        lambda: in_sympy((8, 8), *exact),
        2,
    )
    compare(
        "HPY law, 10,10",
        lambda: read_out(model("HPY"), (10, 10)),
        "FLINT program",
        lambda: in_flint((10, 10), *fast),
    )
    compare(
        "HPY law in symbols, 4,4",
        lambda: read_out(em.process("HPY"), (4, 4)),
        "direct SymPy, factored",
        lambda: in_sympy((4, 4), *symbols, tidy=sympy.factor),
        2,
    )


def under_a_prior(baselines):
    def ours():
        return em.process("DP", alpha=em.Gamma("3/4", 1)).species_count(50, digits=15)

    def theirs():
        return baselines["dp_species_under_gamma"](50, 0.75, 1, 15)

    # In a process of its own, so that the timings inherit none of its work.
    measure(lambda: assert_close(ours(), theirs()))
    compare("DP species under Gamma(3/4, 1), 50", ours, "`mpmath.quad` on each probability", theirs)


def assert_close(law, other):
    assert all(abs(law[k] / value - 1) < 1e-13 for k, value in other.items())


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
    compare(
        "HDP pEPPF, whole survey",
        lambda: hdp.peppf(counts, digits=15),
        "Arb program",
        lambda: in_balls(counts),
        2,
    )


def growth(counts, unlike):
    for name in ["HPY", *RATIONAL_ROWS]:
        larger = 12 if name == "HPY" else 10
        grow(f"{name} law, two groups", lambda n, x=name: read_out(model(x), (n, n)), 8, larger)
    for name in ("HPY", "+PY"):
        grow(
            f"{name} law in symbols, two groups",
            lambda n, x=name: read_out(em.process(x), (n, n)),
            4,
            5,
        )
    for name, size, digits in [
        ("HDP", 200, None),
        ("HPY", 200, None),
        ("HPY", 1000, 15),
        ("NDP", 1000, 15),
        ("+PY", 50, None),
    ]:
        grow(
            f"{name} species, two groups, {f'{digits} digits' if digits else 'exact'}",
            lambda n, x=name, d=digits: model(x).species_count([n, n], digits=d),
            size,
            2 * size,
        )

    def some(table, size):
        rng, total = random.Random(1), sum(map(sum, table))
        shares = ((site, round(size * sum(site) / total)) for site in table)
        return as_matrix([Counter(rng.sample(range(len(x)), n, counts=x)) for x, n in shares])

    hdp, whole = em.process("HDP", alpha=50, alpha_0=150), sum(map(sum, counts))
    part, unlike_part = (
        {n: some(table, n) for n in (120, 240, whole // 4, whole)} for table in (counts, unlike)
    )
    for label, process in [
        ("HDP", hdp),
        ("Independent PY", em.Independent(model("PY"))),
        ("+DP", model("+DP")),
    ]:
        grow(
            f"{label} outlook, survey",
            lambda n, p=process: p.outlook(part[n], digits=15),
            whole // 4,
            whole,
        )
    for name in ("HPY", "+PY"):
        grow(
            f"{name} outlook, survey",
            lambda n, x=name: model(x).outlook(part[n], digits=15),
            120,
            240,
        )
    more = [5000] * len(counts)
    grow(
        "HDP new species in 5,000 more a site, survey",
        lambda n: hdp.new_species(part[n], more, digits=15),
        whole // 4,
        whole,
    )
    grow(
        "HDP fit, survey with unlike sites",
        lambda n: em.process("HDP").fit(unlike_part[n]),
        whole // 4,
        whole,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baselines", default=Path(__file__).with_name("baselines.py"))
    parser.add_argument("--data", help="a species-by-site table; by default, a simulated one")
    arguments = parser.parse_args()
    baselines = runpy.run_path(str(arguments.baselines))
    given = em.read_count_table(arguments.data).counts if arguments.data else None
    header("Work", "Seconds", "Peak MB", "Against", "Its seconds", "Times faster")
    laws(baselines)
    under_a_prior(baselines)
    prediction(baselines, given or simulated_survey())
    header("Work", *["Size", "Seconds", "Peak MB"] * 2)
    growth(given or simulated_survey(), given or unlike_sites())


if __name__ == "__main__":
    main()
