"""The examples in the docs and in examples/ run, and the reference is complete."""

import doctest
import re
import shutil
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pytest

import exact_mssp as em
from exact_mssp.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


@every_page
def test_examples_run_and_show_what_they_say(page, run, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    source = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {"em": em}, page.name, str(page), 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert not doctest.DocTestRunner(optionflags=flags).run(examples).failed
    for example in re.split(r"^\$ exact-mssp ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.replace("\\\n", "").partition("\n")
        command, _, status = command.partition("  # exit ")
        command, _, target = command.partition(" > ")
        output = run(command, int(status or 0)).stdout
        if target:
            Path(target).write_text(output)
        elif shown.strip():
            assert doctest.OutputChecker().check_output(shown, output, flags), output


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", text_of(page)):
        assert (page.parent / target).exists(), target


def test_every_public_name_process_and_command_is_documented():
    reference = text_of(ROOT / "docs/api.md")
    methods = [
        name
        for name, member in vars(em.Process).items()
        if ">>>" in (member.__doc__ or "") and name[0] != "_"
    ]
    for name in [*em.__all__, *em.ewens.__all__, *em.testing.__all__, *methods]:
        assert re.search(rf"[`.]{name}\b", reference), name
    for name in em.CATALOGUE:
        assert f"`{name}`" in text_of(ROOT / "docs/processes.md"), name
    for command in app.registered_commands:
        assert f"`{command.name}" in text_of(ROOT / "docs/command-line.md"), command.name


def test_the_r_example(run, needs):
    needs("Rscript")
    run("vectors PY --out vectors.csv")
    script = str(ROOT / "examples/pitman_yor.R")
    subprocess.run(["Rscript", script, "vectors.csv", "results.csv"], check=True)
    assert "mismatches: 0" in run("compare results.csv").stdout


@pytest.mark.long
def test_the_example_notebook_runs():
    notebook = nbformat.read(Path(__file__).parents[1] / "examples/choosing_a_prior.ipynb", 4)
    nbclient.execute(notebook, timeout=120)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in data for data in shown) == 2
    assert shown[-1]["text/markdown"].startswith("**proved**")
