"""The command line."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import exact_mssp as em
from exact_mssp.cli import computing
from exact_mssp.cli.output import ProgressBar

COMMANDS = {
    "list": "nCAM",
    "ties HPY sigma=1/2 sigma_0=0 alpha=1 alpha_0=2": "3",
    'peppf hdp alpha=1 alpha_0=1 --counts "2,1,0;1,0,1"': "1440",
    'law "Nested(DP(alpha), CommonAtoms(2))" --sizes 2,1': "alpha",
    "law DP alpha=1 --sizes 3 --partitions": "1,2,3",
    "species DP alpha=1 --sizes 5": "137",
    "species HDP --sizes 2,2 --shared": "alpha",
    "species NDP alpha=1 beta=1 --sizes 2,2 --joint --digits 3": "0.125",
    "moment DP alpha=1 --powers 1,2 --masses 1/2,1/3": "27",
    "sample DM M=1 rho=1 --sizes 2,1 --draws 2 --seed 1": "1",
    'prior DP "alpha~Gamma(1,1)" tie_within --digits 6': "0.596347",
    'posterior DP alpha=1 --observations 1,1 --likelihood "BetaBernoulli()" --co-clustering': "7",
    "discovery PY sigma=1/2 alpha=1 --data counts.csv --more 2 --threshold 2": "1.6875",
    "verify DP peppf '-1/(-1-alpha)' --counts 2": "proved",
}


@pytest.mark.parametrize("output_format", ["text", "json", "csv", "latex", "markdown"])
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_in_every_format(command, output_format, run):
    Path("counts.csv").write_text("species,n\noak,2\nash,1\n")
    output = run(f"{command} --format {output_format}").stdout
    assert COMMANDS[command] in output
    if output_format == "json":
        assert json.loads(output)["rows"]
    if output_format == "csv":
        assert len({len(row) for row in csv.reader(io.StringIO(output))}) == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ties HPD", "Did you mean HDP"),
        ("ties HPY sigma=1", "0 <= sigma < 1"),
        ("ties HDP 1", "expected name=value"),
        ("ties HDP --groups 0,1", "numbered from 1"),
        ('ties "DP(1"', "cannot read"),
        ('peppf HDP --counts "1,2;1"', "equally long"),
        ("peppf HDP --counts 1.5", "whole numbers"),
        ("peppf HDP --counts=-1", "whole numbers"),
        ("law HDP alpha=1 alpha_0=1 --sizes 1000,1000", "the limit is 1e+08"),
        ("law DP --sizes 5 --limit 10", "the limit is 10"),
        ('law "Independent([DP(1), DP(2)])" --sizes 1,1,1', "lists 2 groups"),
        ("predict DP alpha=1 --data nowhere.csv", "cannot read nowhere.csv"),
        ("verify DP tie_within 1/theta", "unknown symbol"),
        ("verify DP tie_within 1 --digts 3", "no option --digts"),
        ("vectors DP --out .", "json or csv"),
        ("plot species DP alpha=1 --sizes 3 --out x.jpg", ".pdf, .svg or .png"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_2(command, message, run):
    result = run(command, 2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_exit_statuses_of_verify(run):
    assert "as LaTeX" in run("verify DP tie_within 1/alpha", 1).stdout
    run("verify DP tie_within 'sqrt(3+2sqrt(2))/(1+sqrt(2))/(1+alpha)'", 3)


def test_numbers_of_any_length_print(run):
    assert len(run(f"peppf DP alpha=1 --counts {','.join(['2'] * 1000)}").stdout) > 5000


@pytest.mark.parametrize("command", ["verify", "fit", "table", "plot species"])
def test_help_shows_no_python_type(command, run):
    assert not {*"<{"} & {*run(f"{command} --help").stdout}


def test_help_describes_the_arguments(run):
    assert "A catalogue name, or a construction" in run("verify --help").stdout


def test_help_does_not_import_sympy():
    code = "import sys, exact_mssp.cli.main; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_output_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "counts.csv").write_text("species,Forêt\noak,3\n", encoding="utf-8")
    command = [sys.executable, "-m", "exact_mssp", "predict", "DP(1)", "--data", "counts.csv"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "Forêt" in subprocess.check_output(command, cwd=tmp_path, env=environment).decode()


def test_a_progress_bar_passes_every_item_on(monkeypatch):
    monkeypatch.setattr("exact_mssp.cli.output._SECONDS_BEFORE_PROGRESS", -1)
    assert list(ProgressBar()(range(5), "items", 5)) == [0, 1, 2, 3, 4]


def test_results_display_in_a_notebook():
    process = em.process("HDP", alpha=1)
    assert r"\mathrm{Hierarchical}" in process._repr_latex_()
    for result in (
        process.law([2, 1]),
        process.species_count([2, 1]),
        process.predictive([[1]]),
        em.verify(process, "tie_across", "1"),
        em.table4(["HDP"]),
    ):
        assert r"\frac" in result._repr_markdown_()
    assert em.plots.species_count(em.DP(1), 3)._repr_png_().startswith(b"\x89PNG")


@pytest.mark.skipif(os.name != "posix", reason="Permissions are POSIX's.")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_that_is_replaced_keeps_its_permissions(run, tmp_path, mode):
    (path := tmp_path / "v.csv").write_text("old")
    path.chmod(mode)
    run("vectors DP alpha=1 --quantities tie_within --out v.csv")
    assert "tie_within" in path.read_text()
    assert path.stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    "options", ["--format csv --out paper", "--format csv --width 9cm", "--latex-labels"]
)
def test_a_table_refuses_an_option_that_it_would_not_use(run, options):
    assert options.removeprefix("--format csv").split()[0] in run(f"table {options}", 2).stderr


def test_verify_says_where_values_go(run):
    assert "name=value pairs go before it" in run("verify DP tie_within 1/2 alpha=1", 2).stderr


def test_a_crash_has_an_exit_status_of_its_own(run, monkeypatch):
    monkeypatch.setattr(computing, "Report", None)
    assert "internal error" in run("list", 4).stderr
