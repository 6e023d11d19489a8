"""Every formula that a manuscript prints is found, and no other."""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest

import exact_mssp as em
from exact_mssp.manuscripts.document import Document
from exact_mssp.syntax.tex import files

DP = r"Let $G \sim DP(\alpha, H)$ and $X_i \mid G \sim G$. Then $P(X_1 = X_2) = 1/(1+\alpha)$."
SLIP = r"P(X_1 = X_3) = \frac{1}{2+\alpha}"
CASES = json.loads((Path(__file__).parents[1] / "data/manuscript_files.json").read_text())


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Writes the files, with the slip for each F, and gives the rows of the first."""
    monkeypatch.chdir(tmp_path)

    def check(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(re.sub(r"\bF\b", lambda _: SLIP, text), encoding="utf-8")
        return em.verify_paper(next(iter(texts)))

    return check


def failures(report):
    return [(x.file, x.line, x.status) for x in report.rows if x.status in ("refuted", "undecided")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_reference_cases(check, case):
    report = check(case["files"])
    if case["must"].startswith("exit"):
        assert f"exit {report.overall.exit_status}" == case["must"]
        return
    own = [x for x in report.rows if Path(x.file) == Path(case["file"]) and x.status == "refuted"]
    assert any(x.line <= case["line"] <= x.last_line for x in own) == (case["must"] == "refuted")


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{IEEEeqnarray*}{rCl} P(X_1=X_3) &=& \frac{1}{2+\alpha} \end{IEEEeqnarray*}",
        r"\begin{empheq}[box=\fbox]{align} F \end{empheq}",
        r"\begin{dmath*}[label={a}] F \end{dmath*}",
        r"\begin{xalignat}{2} F \end{xalignat}",
        r"\begin{somepackagesdisplay} F \end{somepackagesdisplay}",
        r"\begin{subequations}\label{a}\begin{align} F \end{align}\end{subequations}",
        r"\begin{equation}\label{a}\begin{aligned} a &= b \\ F \end{aligned}\end{equation}",
        r"\begin{align} a &= b \\ \intertext{and so} F \end{align}",
        r"\begin{eqnarray} \lefteqn{P(X_1=X_3) =} \\ && \frac{1}{2+\alpha} \end{eqnarray}",
        r"\[ \boxed{F} \]",
        r"\let\beq\equation \let\eeq\endequation \beq F \eeq",
        r"\newenvironment{e}{\equation\aligned}{\endaligned\endequation}\begin{e} F \end{e}",
        r"\begin{tikzpicture}\node{\begin{equation} F \end{equation}};\end{tikzpicture}",
        r"\begin{tabular}{>{$}l<{$}} F \end{tabular}",
        r"\[ P(X_1=X_2) = \alert<2>{\frac{1}{\replaced{2}{1} + \added{\alpha}}} \deleted{x} \]",
        r"\[ \resizebox{1cm}{!}{$F$} \]",
        r"\newglossaryentry{c}{name={mass},symbol={\alpha}} $P(X_1=X_2) = 1/(2+\glssymbol{c})$",
        r"\begin{numcases}{P(X_1=X_2) =} 1/(2+\alpha) & if $\alpha > 0$ \end{numcases}",
        r"See \url{http://a.org/a%20b$} and $F$.",
        r"See \href{http://a.org/a%20b}{this} and $F$.",
        r"Use \lstinline[language=R]{fit$a %*% b} and \mintinline{r}|x$y|. We get $F$.",
        r"Use \verb+$+ or \Sexpr{fit$a} or \code{fit$a}. We get $F$.",
        r"\begin{verbatim} x %*% y$z \end{verbatim} We get $F$.",
        r"\lstnewenvironment{rcode}[1][]{}{}\begin{rcode} x$y \end{rcode} We get $F$.",
        r"\includecomment{new}\begin{new} $F$ \end{new}",
        r"\newtheorem{comment}{Comment}\begin{comment} $F$ \end{comment}",
        r"It is short.\footnote{We get $F$.} Now take a Pitman--Yor process.",
        r"\replaced{We get $F$.}{We got $P(X_1=X_2) = 2/\alpha$.}",
    ],
)
def test_latex_that_prints_a_slip(check, text):
    assert failures(check({"main.tex": f"{DP}\n\n{text}\n"})) == [("main.tex", 3, "refuted")]


@pytest.mark.parametrize(
    "text",
    [
        r"\excludeversion{old}\begin{old} $F$ \end{old}",
        r"\NewEnviron{old}{}\begin{old} $F$ \end{old}",
        r"\newenvironment{old}{\comment}{\endcomment}\begin{old} $F$ \end{old}",
        r"\let\old\comment\begin{old} $F$ \end{old}",
        r"\DefineVerbatimEnvironment{code}{Verbatim}{}\begin{code} $F$ \end{code}",
        r"\newminted{r}{}\begin{rcode} $F$ \end{rcode}",
        r"\begin{Sinput} $F$ \end{Sinput}",
        r"\DIFdel{$F$} \deleted[id=a]{$F$} \sout{$F$}",
        r"\input{glyphtounicode} \InputIfFileExists{local}{}{}",
    ],
)
def test_latex_that_prints_none(check, text):
    assert not failures(check({"main.tex": f"{DP}\n\n{text}\n"}))


@pytest.mark.parametrize(
    "definition",
    [
        r"\newacronym{py}{PY}{Pitman--Yor process}",
        r"\acrodef{py}[PY]{Pitman--Yor process}",
        r"\DeclareAcronym{py}{short = PY, long = {Pitman--Yor process}}",
        r"\newglossaryentry{py}{name={Pitman--Yor process}, description={a, b}}",
        "",
    ],
)
def test_an_acronym_names_its_model(check, definition):
    text = r"Take a \gls{py} with discount $d$ and concentration $c$. $P(X_1=X_2) = 1/(1+c)$."
    assert failures(check({"main.tex": definition + text})) == [("main.tex", 1, "refuted")]


@pytest.mark.parametrize(
    "texts",
    [
        {"main.tex": r"\subimport{a/}{b}", "a/b.tex": r"\subimport{c/}{d}", "a/c/d.tex": "$F$"},
        {"main.tex": r"\import{a/}{b}", "a/b.tex": r"\input{c}", "c.tex": "", "a/c.tex": "$F$"},
        {"main.tex": r'\input "a b" ', "a b.tex": "$F$"},
        {
            "main.tex": r"\subfile{a/b}\input{c}",
            "a/b.tex": r"\documentclass[../main]{subfiles}\begin{document}\end{document}",
            "c.tex": "$F$",
        },
        {"main.Rnw": r"\SweaveInput{a.Rnw}", "a.Rnw": "$F$"},
        {"main.Rmd": "```{r, child=c('a.Rmd', 'b.Rmd')}\n```", "a.Rmd": "", "b.Rmd": "$F$"},
        {
            "main.Rmd": "```{r, child='c.Rmd', eval=FALSE}\n```\n`r knit_child('a.Rmd')`",
            "a.Rmd": "$F$",
        },
        {"main.Rnw": "<<child='a.Rnw'>>=\n@\n", "a.Rnw": "$F$"},
        {"main.Rmd": "```{r, child = 'a/b.Rmd'}\n```", "a/b.Rmd": "$5 and $F$"},
        {"main.qmd": "```{r}\n#| child: a.qmd\n```", "a.qmd": "$F$"},
        {"main.md": "```{include} a/b.md\n```", "a/b.md": "{{< include c.md >}}", "a/c.md": "$F$"},
    ],
)
def test_files_that_are_brought_in(check, texts):
    main, *_, last = texts
    report = check(texts | {main: f"{DP}\n\n{texts[main]}"})
    assert failures(report) == [(str(Path(last)), 1, "refuted")]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $6, and $F$.",
        "We get $ F $ here.",
        "<!-- exact-mssp: as stated --> $F$",
        "<!--\nexact-mssp: as stated\n-->$F$",
        "1. A step.\n\n   > $$\n   > F\n   > $$",
        "- a\n    - b\n\n        $F$",
        "Term\n:   One.\n\n    $F$",
        '!!! note "A"\n\n    $F$',
        "$$\nP(X_1 = X_3)\n=\n0\n+ \\frac{1}{2+\\alpha}\n$$ {#eq-a}",
        "::: {#thm-a}\n## Ties\n$F$\n:::",
        "````{prf:theorem} Ties\n:label: a\n\n```{math}\n:label: b\nF\n```\n````",
        ":::{math}\nF\n:::",
        "```{note}\n```\n% $F$\n\n```{list-table}\n* - Tie\n  - $F$\n```",
        "{% comment %}\n$F$\n{% endcomment %}{% highlight r %}$F${% endhighlight %}\n$F$",
        "{% katex display %}F{% endkatex %}",
        '<script type="math/tex; mode=display">F</script>',
        "```{=html}\n<p>\\[F\\]</p>\n```",
        "```{eval-rst}\n.. math:: F\n```",
        '```{r}\n#| fig-cap: "We get $F$."\nx$y\n```',
        '```{theorem, name="Ties"}\n$F$\n```',
        "```\nA fence that is never closed.\n\n$F$",
        "$a % b$ and $\\frac{1}{$ and `$` and $F$",
        "A note.[^a]\n\n# Pitman-Yor processes\n\n[^a]: We get $F$.",
        "\\newcommand{\\tie}{\nF}\n\n$\\tie$",
        "::: {.content-hidden}\n$$\\newcommand{\\tie}{F} \\tie$$\n:::\n\n$\\tie$",
    ],
)
def test_markdown_that_prints_a_slip(check, text):
    [(_, line, status)] = failures(check({"main.qmd": f"{DP}\n\n{text}\n"}))
    lines = [i for i, x in enumerate(text.split("\n"), 3) if re.search(r"\bF\b|X_3|\$\\tie", x)]
    assert (line, status) == (lines[-1], "refuted")


_INLINE = ("$F$", "$F$-th", "($F$)", "$$F$$", "$F +\n1$", "*$F$*", "[$F$](a.html)", "^[Or $F$.]")
_INLINE += ("$5", "5$", "$", "US$", r"\$", "`a$b`", "<!-- $y$ -->", "50%", "a_b", "<b>", "word")
_BLOCKS = ("T", "> T", "> > T", "- T", "1. T", "# T", "- a\n\n    T", "::: a\nT\n:::", "    T")
_BLOCKS += ("```r\nT\n```", "$$\nF\n- 1\n$$", "> $$\n> F\n> $$", "a[^N]\n\n[^N]: b\n\n    T")


def _some_markdown(generator):
    blocks = []
    for number in range(400):
        block = generator.choice(_BLOCKS).replace("N", str(number))
        words = " ".join(["a", *generator.choices(_INLINE, k=4)])
        blocks += [block.replace("T", words if block == "T" else words.replace("\n", " ")), "***"]
    numbers = iter(range(10**6))
    return re.sub("F", lambda _: f"x_{{{next(numbers)}}}", "\n\n".join(blocks))


def test_mathematics_is_found_where_pandoc_finds_it(tmp_path, needs):
    needs("pandoc")
    (path := tmp_path / "main.md").write_text(_some_markdown(random.Random(1)))
    tree = subprocess.run(["pandoc", "-t", "json", path], capture_output=True, check=True).stdout
    of_pandoc = re.findall(r'Math"\},\s*"(?:\\n)?(x_\{\d+\})', tree.decode())
    texts = (x.node.span.text for x in Document(path).formulas.values())
    found = [x for text in texts for x in re.findall(r"^\\[(\[] ?(x_\{\d+\})", text)]
    assert len(of_pandoc) > 400
    assert sorted(found) == sorted(of_pandoc)


def notebook(*texts):
    cells = [{"cell_type": "markdown", "source": text.splitlines(True)} for text in texts]
    code = {"cell_type": "code", "source": [f"print('${SLIP}$')"], "outputs": []}
    return json.dumps({"nbformat": 4, "cells": [code, *cells]}, ensure_ascii=False, indent=1)


def test_a_row_of_a_notebook_has_its_cell(run):
    Path("a.ipynb").write_text(notebook(DP, "An open $$ and ```", f"Text.\n\nWe get ${SLIP}$."))
    assert run("verify-paper a.ipynb", 1).stdout.startswith("a.ipynb:cell 4:3: refuted")
    rows = json.loads(run("verify-paper a.ipynb --format json", 1).stdout)["rows"]
    assert (rows[0]["cell"], rows[0]["line"]) == (4, 3)
    Path("g.txt").write_text("a.ipynb:cell 4:1: skip\n")
    run("verify-paper a.ipynb --glossary g.txt")
    Path("a.ipynb").write_text("[1]")
    assert "is not a notebook" in run("verify-paper a.ipynb", 2).stderr


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["main.tex", "main.qmd", "main.ipynb"])
def test_another_encoding_or_line_ending_gives_the_same_rows(tmp_path, name, encoding, ending):
    text = f"Pólya’s urn – déjà vu.\n\n{DP}\n\n$$\n{SLIP}\n$$\n"
    path, rows = tmp_path / name, []
    for own, its_ending in (("utf-8", "\n"), (encoding, ending)):
        saved = notebook(text.replace("\n", its_ending)) if name.endswith("nb") else text
        path.write_bytes(saved.replace("\n", its_ending).encode(own))
        rows.append(em.verify_paper(path).rows)
    assert rows[0] == rows[1]
    assert (rows[0][0].line, rows[0][0].status) == (6, "refuted")


@pytest.mark.parametrize("name", ["main.tex", "main.md"])
def test_a_manuscript_past_the_limit_is_refused(check, monkeypatch, name):
    with pytest.raises(em.InputError, match="more than 4,000,000 characters"):
        check({name: "a" * 4_000_001})
    monkeypatch.setattr(files, "LONGEST_MANUSCRIPT", 100)
    with pytest.raises(em.InputError, match="the manuscript has more than 100"):
        check({name: r"\input{a}\input{a}", "a.tex": "a" * 60})
