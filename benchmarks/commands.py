"""Times the main commands as a user runs them, on small and large inputs, and prints Markdown.

An "import" is the time of `python -c "import sympy, flint"` in the same run, which no command can
beat. Any arguments are words that a command must have to be timed.
"""

import compileall
import random
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from manuscripts import other_subjects, thesis

ROOT = Path(__file__).parents[1]
HPY = "HPY sigma=1/3 alpha=3/2 sigma_0=1/4 alpha_0=2"
COMMANDS = [
    "--help",
    "list",
    "ties NPY",
    "ties +DM --format latex",
    "verify NPY tie_across '(1-sigma_alpha)*(1-sigma_beta)/((1+alpha)*(1+beta))'",
    r"verify PY 'P(X_1 = X_2) = \frac{1-\sigma}{1+\alpha}'",
    r"verify PY species_mean '\frac{(\alpha+\sigma)_n}{\sigma(\alpha+1)_{n-1}} - \alpha/\sigma'",
    r"verify 'G_0 ~ DP(g, H); G_j ~ DP(a, G_0)' 'P(X_{1,1} = X_{2,1}) = 1/(1+g)' --proof",
    r"verify mSSP 'P(X_{j,1} = X_{k,1}) = \sum_h E[\pi_{j,h} \pi_{k,h}]'",
    "formula PY species_variance",
    "formula HPY peppf",
    "verify-table ROOT/tables/table4.tex",
    "verify-paper ROOT/examples/draft.tex",
    "verify-paper ROOT/tests/data/research_paper.tex",
    "verify-paper report-300.tex",
    "verify-paper thesis-300.tex",
    "table --format latex",
    "claims",
    "vectors PY --out vectors.csv",
    "vectors --out all.json",
    "peppf HPY --counts '2,1;1,0'",
    f"peppf {HPY} --counts '300,200,7;100,0,50' --digits 15",
    "law HDP --sizes 2,2",
    f"law {HPY} --sizes 8,8",
    "species HDP --sizes 2,2",
    f"species {HPY} --sizes 700,300 --digits 10",
    "species DP 'alpha=Gamma(2,1)' --sizes 100000 --mean --digits 10",
    "species MFM rho=1 Lambda=5 --sizes 100000 --mean --digits 10",
    "species NGG sigma=1/3 beta=2 --sizes 1000 --mean --digits 10",
    "species NGG sigma=1/3 beta=2 --sizes 100000 --mean --digits 10",
    "species 'Nested(DP(1), Sticks(BetaSplit(2,3)))' --sizes 50,50 --mean --digits 10",
    f"sample {HPY} --sizes 3,2 --draws 10 --seed 1",
    f"sample {HPY} --sizes 100,100 --draws 10000 --seed 1 --format csv > draws.csv",
    "sample +DP alpha=1 alpha_0=2 epsilon=1/2 --sizes 100,100 --draws 10000 --seed 1",
    f"audit {HPY} --sizes 100,100 --draws draws.csv",
    "check DP alpha=3/2 --sizes 4 --sampler ROOT/examples/crp_mixture.R:draw",
    "calibrate HDP --correlation 1/2 --tie-within 1/2",
    "calibrate HDP --correlation 1/2 --species-mean 30 --sizes 1000,1000",
    "fit DP --data frequencies.txt --frequencies",
    "fit PY --data frequencies.txt --frequencies",
    "fit HDP --data ROOT/examples/counts.csv",
    "fit HPY --data ROOT/examples/counts.csv",
    "predict HDP alpha=5 alpha_0=9 --data ROOT/examples/counts.csv",
    "predict PY sigma=1/2 alpha=9 --data frequencies.txt --frequencies --digits 6",
]
# A command that takes longer is timed once.
_SECONDS_WORTH_REPEATING = 3


def run(arguments, folder, output=None):
    """Its seconds, or its error."""
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    if output:
        Path(folder, output).write_text(done.stdout)
    if done.returncode > 1:
        raise RuntimeError(done.stderr.strip().splitlines()[-1])
    return time.perf_counter() - started


def timed(command, folder):
    """The best of a few turns, each beside one of the imports."""
    words, _, output = command.replace("ROOT", shlex.quote(str(ROOT))).partition(" > ")
    own, imports = [], []
    while len(own) < 3 and sum(own) < _SECONDS_WORTH_REPEATING:
        imports.append(run(["-c", "import sympy, flint"], folder))
        own.append(run(["-m", "exact_mssp", *shlex.split(words)], folder, output))
    return f"{min(own):.2f} | {min(own) / min(imports):.1f}"


def a_million_species():
    """How many were seen once, twice and so on."""
    rng = random.Random(1)
    rare = {1: 990_000, 2: 8000, 3: 1500, 4: 400}
    return rare | dict.fromkeys(rng.sample(range(5, 5000), 100), 1)


def main(wanted):
    compileall.compile_dir(ROOT / "exact_mssp", quiet=1)  # As an installed package is.
    print("| Command | Seconds | Imports |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        lines = (f"{seen} {species}\n" for seen, species in sorted(a_million_species().items()))
        Path(folder, "frequencies.txt").write_text("".join(lines))
        thesis(Path(folder), 300)
        other_subjects(Path(folder), 300)
        for command in (x for x in COMMANDS if not wanted or any(word in x for word in wanted)):
            try:
                cells = timed(command, folder)
            except RuntimeError as error:
                cells = f"{error} | "
            print(f"| `{command.replace('ROOT/', '')}` | {cells} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
