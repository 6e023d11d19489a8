"""A statement means what its text declares, whether or not it then comes out true."""

import json
import re
from pathlib import Path

import pytest

from exact_mssp.manuscripts.paper import Paper
from exact_mssp.meaning.prose.resolver import Assertion
from exact_mssp.meaning.roles import Source

DATA = Path(__file__).parents[1] / "data"
PARTS = {
    "<DP>": r"Let $G \sim \mathrm{DP}(\alpha, H)$, $X_i \mid G \sim G$, and let $K_n$ be the "
    "number of clusters.",
    "<PY>": r"Let $G \sim \mathrm{PY}(\sigma, \theta, H)$ and $X_i \mid G \sim G$.",
    "<HDP>": r"Let $G_0 \sim DP(\gamma, H)$, $G_j \sim DP(\alpha, G_0)$ and $X_{j,i} \sim G_j$.",
    "<TIE>": r"$P(X_1 = X_2) = \frac{1}{1+\alpha}$",
    "<SLIP>": r"$P(X_1 = X_2) = \frac{1}{2+\alpha}$",
    "<MEAN>": r"$E[K_n] = \sum_{i=1}^n \frac{\alpha}{\alpha+i-1}$",
    "¶": "\n",
}
PASSES = {"proved", "holds", "agrees"}
MUST = {
    "pass": lambda statuses: statuses & PASSES and not statuses & {"refuted", "undecided"},
    "refuted": lambda statuses: "refuted" in statuses,
    "undecided": lambda statuses: "undecided" in statuses,
    "not refuted": lambda statuses: "refuted" not in statuses,
    "no pass": lambda statuses: "refuted" in statuses or not statuses & PASSES,
    "no verdict": lambda statuses: not statuses & {*PASSES, "refuted"},
    "exit 2": lambda statuses: statuses == {"skipped"},
}
CASES = [
    *(
        (case["must"], case["files"]["main.tex"].rstrip())
        for case in json.loads((DATA / "manuscripts.json").read_text(encoding="utf-8"))
    ),
    *(
        tuple(re.sub("|".join(PARTS), lambda x: PARTS[x[0]], line).split(" ;; "))
        for line in (DATA / "short_manuscripts.txt").read_text(encoding="utf-8").splitlines()
        if not line.startswith("#")
    ),
]


@pytest.fixture
def paper(tmp_path):
    def read(text):
        (tmp_path / "main.tex").write_text(text, encoding="utf-8")
        return Paper(tmp_path / "main.tex")

    return read


@pytest.mark.parametrize(("must", "text"), CASES)
def test_the_last_line_gets_what_it_must(paper, must, text):
    rows = [row for row in paper(text).findings() if row.last_line == text.count("\n") + 1]
    assert rows
    assert MUST[must]({row.status for row in rows}), "\n".join(map(str, rows))


def meanings(paper):
    """Return the model and the bindings of each link, or nothing if it has none."""
    return [
        (x.model.label, {*map(str, x.readings[0].bindings)}) if isinstance(x, Assertion) else None
        for chain in paper.chains
        for x in chain.links
    ]


def mutants(text):
    """Yield it with one sign or one number changed, in the last side of its last formula."""
    last = [*re.finditer(r"\$[^$]{20,}\$|\\\[.*\\\]", text.rpartition("\n")[2])]
    start = text.rfind("\n") + 1
    for formula in last[-1:]:
        side = re.search(r"(?:\)|\]) (?:=|\\sim|\\propto|\\ge|\\le) (.*)", formula[0])
        first = start + formula.start() + (side.start(1) if side else len(formula[0]))
        for part in re.finditer(
            r"(?<=[{(])1(?=[-+])|[-+](?=\\)", text[first : start + formula.end()]
        ):
            place, other = first + part.start(), {"1": "3", "+": "-", "-": "+"}[part[0]]
            yield text[:place] + other + text[place + 1 :]


def test_a_changed_number_or_sign_changes_no_model_and_no_binding(paper):
    tried = 0
    for _, text in CASES[::3]:
        original = meanings(paper(text))
        for mutant in [*mutants(text)][:2]:
            assert meanings(paper(mutant)) == original, mutant
            tried += 1
    assert tried > 50


def renamed(text, old, new):
    """Change a letter in the mathematics and in the comments, and not in the words."""
    letter = rf"(?<![\\A-Za-z]){old}(?![A-Za-z])" if len(old) == 1 else rf"\\{old}(?![A-Za-z])"
    mathematics = r"\$\$?[^$]*\$\$?|\\\[.*?\\\]|exact-mssp:.*"
    spaced = re.sub(rf"(\\[A-Za-z]+)(?={letter})", r"\1 ", text)  # As in \log\eta.
    return re.sub(mathematics, lambda x: re.sub(letter, new, x[0]), spaced)


@pytest.mark.parametrize(("must", "text"), CASES[:40:2] + CASES[40::7])
def test_another_letter_for_one_that_the_text_defines_changes_no_status(paper, must, text):
    original = paper(text)
    links = (x for chain in original.chains for x in chain.links if isinstance(x, Assertion))
    bindings = [x for link in links for x in link.readings[0].bindings]
    defined = {x.name.base for x in bindings if x.source is Source.TEXT} - {"P"}
    defined -= {x.name.base for x in bindings if x.source < Source.TEXT and x.name.indices}
    other = text
    for old, new in zip(sorted(defined), "URLJYDT"):
        other = renamed(other, old, new.lower() if old.islower() else new)
    statuses = [[row.status for row in each.findings()] for each in (original, paper(other))]
    assert statuses[0] == statuses[1], other
