"""Written proofs about a fixed number of observations, and about rates."""

import pickle
import subprocess

import pytest

import exact_mssp as em
from exact_mssp.tables import latex

SHOWN = [
    ("HDP", r"P(X_{1,1} = X_{1,2} = X_{1,3}) \le 1", "tables of sizes 2 and 1, in any of 3 ways"),
    ("NDP", r"P(X_{1,1} = X_{2,1}) = \frac{1}{(1+\alpha)(1+\beta)}", "in different clusters"),
    ("+DP epsilon=1/2 alpha=1 alpha_0=1", "P(X_{1,1} = X_{1,2}) = 1/4", "the shared measure"),
    ("PY", r"Var[G(A)] = \frac{1-d}{1+\theta} H(A)(1-H(A))", "H(A)*(1 - H(A))*(1 - d)/(theta + 1)"),
    ("DP alpha=1", "P(K_3 = k) = |s(3,k)|/6", "For k = 3, it follows that"),
    ("DP", r"\lim_{\alpha \to 0} E[K_2] = 1", "a limit"),
    ("mSSP", "E[K_{1,1}] = 2 - P(X_{1,1} = X_{2,1})", "By the addition rule"),
    ("DP", r"E[K_n] \sim M \log n", "polygamma(0, M + n) = "),
    ("PY", r"E[K_n] \asymp n^\sigma", "Lemma 1"),
]


def proof_of(model, statement):
    name, *values = model.split()
    return em.verify(em.read_model(name, values), statement).proof


@pytest.mark.parametrize(("model", "statement", "words"), SHOWN)
def test_a_proof_shows_its_argument(model, statement, words):
    proof = proof_of(model, statement)
    assert words in proof.text()
    assert words in pickle.loads(pickle.dumps(proof)).text()


def test_a_named_quantity_is_derived_too():
    text = em.verify(em.process("NDP"), "correlation", "1/(1+alpha)").proof.text()
    assert "Proposition 4" in text
    assert "The groups are in one cluster" in text


def test_where_there_is_no_argument_it_says_so(run):
    output = run("verify DP 'E[K_{30}] = \\sum_{i=0}^{29} \\alpha/(\\alpha+i)' --proof").stdout
    assert "There is no argument to show" in output
    assert "Given" not in output


def test_proofs_are_typeset_within_the_line(needs, tmp_path):
    needs("pdflatex")
    paragraphs = [proof_of(model, statement).latex() for model, statement, _ in SHOWN]
    assert not any("concentration=" in text or "DP(alpha" in text for text in paragraphs)
    (tmp_path / "a.tex").write_text(latex.article("Proofs", paragraphs))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log
