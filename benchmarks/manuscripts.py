"""Times `verify_paper` on invented theses of two lengths, and on each statement of the shorter."""

import random
import re
import statistics
import tempfile
import time
from pathlib import Path

from speed import grow, header

import exact_mssp as em

STATEMENTS = Path(__file__).parents[1] / "tests/data/statements.txt"
NAMES = {"DP": "a Dirichlet process", "PY": "a Pitman--Yor process"}
# About a page, with formulas that say nothing of these models.
PAGE = 6 * (
    "The estimate $\\hat\\beta$ has the variance $s^2/n$, and its error $e_i = y_i - x_i\\beta$ "
    "is small. We compare it with the others on the same data, and report the results below. "
    "Each run starts from a random point, and ends when the change falls below the tolerance. "
    "\\[ f(y \\mid \\mu) = \\frac{1}{\\sqrt{2\\pi}} \\exp\\{-(y-\\mu)^2/2\\} \\] The same holds "
    "for the other likelihoods, as the next chapter shows in more detail and with examples.\n\n"
)

# In these, L stands for any Latin letter, G for a Greek one, # for a digit, and W for a word.
INLINE = ["L_i", "G", "L = ##", r"\hat G_{L}", "L_i = L_i - L_i G", "G > #", "L(L)"]
DISPLAYS = [
    r"L(L \mid G) = \frac{#}{\sqrt{2\pi}} \exp\{-(L - G)^2/#\}",
    r"\hat G = \frac{\sum_{i=1}^n L_i L_i}{\sum_{i=1}^n L_i^#}",
    r"E[L_t \mid L_{t-1}] = G + G L_{t-1}",
    r"L_i \sim N(G + G L_i, G^2)",
    r"\int_0^1 L(t)^# dt \le ## G",
    r"R(G) = \sum_{i=1}^n \log(1 + e^{-L_i G}) + G G^2",
]
GREEK = ["beta", "mu", "lambda", "tau", "phi", "psi", "rho", "eta", "epsilon", "omega"]
WORDS = re.findall(
    r"\w+",
    "model estimate data result method error sample study effect value test trend figure run "
    + "of the and is in for with we a to that " * 2,
)


def statements():
    lines = (line.split("; ", 2) for line in STATEMENTS.read_text(encoding="utf-8").splitlines())
    return [(model, text) for status, model, text in lines if model in NAMES and status != "error"]


def section(model, text):
    return f"\\section{{A result}} Take {NAMES[model]}. Then \\[ {text} \\]\n\n"


def thesis(folder, pages):
    """Every third page has a statement."""
    chosen = random.Random(1).choices(statements(), k=pages // 3)
    path = folder / f"thesis-{pages}.tex"
    path.write_text("".join(section(*each) + 3 * PAGE for each in chosen))
    return path


def other_subjects(folder, pages):
    """A report with thousands of different formulas, of which five are about a process."""
    rng = random.Random(5)

    def filled(templates):
        slots = {
            "L": "abcfghrstuvwxyz",
            "G": [rf"\{x} " for x in GREEK],
            "#": "23456789",
            "W": WORDS,
        }
        return re.sub("[LG#W]", lambda x: rng.choice(slots[x[0]]), rng.choice(templates))

    def paragraph():
        words = (" ".join(rng.choices(WORDS, k=rng.randint(8, 22))) for _ in range(5))
        first, second, third = (filled(INLINE) for _ in range(3))
        text = "The {} ${first}$ {}. The {}. The {} ${second}$ and ${third}$. The {}"
        display = rf" \[ {filled(DISPLAYS)} \] where {filled(['$G$ is the W W'])}"
        text = text.format(*words, first=first, second=second, third=third)
        return text + display * (rng.random() < 0.6) + ".\n\n"

    claim = r"Let $G \sim DP(\alpha, H)$ and $X_i \sim G$. Then \[ P(X_1 = X_2) = 1/(1+\alpha) \]"
    path = folder / f"report-{pages}.tex"
    with path.open("w") as file:
        for page in range(pages):
            file.write("\\section{More}\n" * (page % 5 == 0))
            file.write(f"{claim}.\n\n" * (page % (pages // 5) == 0))
            file.writelines(paragraph() for _ in range(6))
    return path


def seconds_for(path):
    start = time.perf_counter()
    try:
        em.verify_paper(path)
    except em.InputError:  # It was skipped.
        return None
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, times = Path(name), []
        header("Work", *["Pages", "Seconds", "Peak MB"] * 2)
        grow("`verify_paper`, a thesis", lambda n: em.verify_paper(thesis(folder, n)), 75, 300)
        for each in statements():
            (folder / "one.tex").write_text(section(*each))
            times += filter(None, [seconds_for(folder / "one.tex")])
    print(f"\nThe median of {len(times)} statements is {statistics.median(times):.2f} s.")


if __name__ == "__main__":
    main()
