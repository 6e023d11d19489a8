"""No command writes over a file that it reads, and running out of memory is a plain error."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

COUNTS = "species,north,south\noak,3,0\nash,1,2\n"
PREDICT = "predict HDP 'alpha~Gamma(1,1)' alpha_0=1"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs links and ulimit")


def command(*words, **options):
    line = [sys.executable, "-m", "exact_mssp", *words]
    return subprocess.run(line, capture_output=True, text=True, timeout=100, **options)


@on_linux
@pytest.mark.parametrize("output", ["mine.csv", "./sub/../mine.csv", "soft.csv", "hard.csv"])
@pytest.mark.parametrize("data", ["mine.csv", "soft.csv"])
def test_draws_are_not_written_over_the_counts(run, data, output):
    Path("mine.csv").write_text(COUNTS)
    Path("sub").mkdir()
    os.symlink("mine.csv", "soft.csv")
    os.link("mine.csv", "hard.csv")
    assert "replace the input" in run(f"{PREDICT} --data {data} --draws {output}", 2).stderr
    assert Path("mine.csv").read_text() == Path("hard.csv").read_text() == COUNTS


@on_linux
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("mine.csv", "discovery DP alpha=1 --data mine.csv --more 5 --plot out.svg"),
        ("mine.xlsx", f"{PREDICT} --data mine.xlsx --draws out.svg"),
        ("mine.npy", "audit DP alpha=1 --sizes 2 --draws mine.npy --plot out.svg"),
    ],
)
def test_every_kind_of_input_is_kept(run, name, line):
    Path("mine.csv").write_text(COUNTS)
    np.save("mine.npy", np.random.default_rng(1).integers(2, size=(2000, 2)))
    book = openpyxl.Workbook()
    for row in COUNTS.split():
        book.active.append(row.split(","))
    book.save("mine.xlsx")
    os.symlink(name, "out.svg")
    before = Path(name).read_bytes()
    assert "replace the input" in run(line, 2).stderr
    assert Path(name).read_bytes() == before


def test_a_file_on_standard_input_is_kept(tmp_path):
    (path := tmp_path / "mine.csv").write_text(COUNTS)
    with path.open() as file:
        done = command("predict", "DP", "alpha=1", "--data", "-", "--draws", path, stdin=file)
    assert (done.returncode, path.read_text()) == (2, COUNTS)
    assert "replace the input, standard input" in done.stderr


def test_what_one_command_has_read_the_next_may_write(run):
    Path("mine.csv").write_text(COUNTS)
    run("predict DP alpha=1 --data mine.csv")
    run("vectors DP --quantities tie_within --out mine.csv")
    assert "tie_within" in Path("mine.csv").read_text()


@pytest.mark.long
@on_linux
@pytest.mark.parametrize("megabytes", [160, 260])
def test_the_systems_limit_on_memory_gives_no_traceback(megabytes):
    import resource

    def limited():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 10**6,) * 2)

    done = command("law", "DP", "alpha=1", "--sizes", "13,13", preexec_fn=limited)
    assert done.returncode == 2
    assert "more memory than the system allows" in done.stderr
    assert "Traceback" not in done.stderr
