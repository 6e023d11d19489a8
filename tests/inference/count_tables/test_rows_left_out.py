"""No row is lost: those that are left out are the ones meant, and are counted."""

import re
import shlex
import zipfile
from pathlib import Path

import openpyxl
import pytest

import exact_mssp as em
from exact_mssp.files.draws import read_draws
from exact_mssp.files.traces import Layout

NOTED = "plot,species,count,notes\na,oak,5,\na,ash,3,dead\nb,oak,2,edge\nb,elm,4,\n"
UNNAMED = NOTED + "b,,1,unidentified\n"
FROM_R = '"",' + re.sub(r"\n(?=.)", lambda end: f"\n{end.start()},", UNNAMED)
MARGINS = "species,a,b,Total\noak,5,2,7\nash,3,0,3\nelm,0,4,4\nTotal,8,6,14\n"
SEEN = "site,species,present,tagged\n" + "a,oak,yes,no\nb,ash,yes,no\nb,elm,yes,yes\n"


@pytest.mark.parametrize(
    ("text", "observations"),
    [
        (UNNAMED, 14),
        (FROM_R, 14),
        (UNNAMED.replace(",\n", ",NA\n").replace(",,", ",NA,"), 14),
        (NOTED + "plot,species,count,notes\n", 14),
        (NOTED + "b,yew,many,\n", 14),
        (MARGINS, 14),
        (MARGINS.replace("Total", "Gesamt"), 14),
        ("species,a,b,notes\noak,5,2,\nash,3,0,x\nelm,0,4,\n,8,6,x\n", 14),
        (SEEN + "a,ash,no,yes\n", 3),
        ("count\n11\n12\n13\n36\n", 36),
    ],
)
def test_the_advice_to_ignore_leaves_out_one_row(run, text, observations):
    Path("t.csv").write_text(text)
    ignored = ["tagged"] if "tagged" in text else []
    for _ in range(4):
        try:
            em.read_count_table("t.csv", ignore=ignored)
        except em.InputError as error:
            ignored.append(re.findall(r"--ignore '(.*?)'", str(error))[0])
    options = shlex.join(word for name in ignored for word in ("--ignore", name))
    said = run(f"predict DP alpha=1 --data t.csv {options}").stderr
    assert f"3 species and {observations} observations" in said
    assert re.findall(r"(\d+) rows? \w+ left out", said) == ["1"]


def test_another_column_leaves_out_rows_only_when_it_is_plainly_meant(tmp_path):
    (path := tmp_path / "t.csv").write_text(NOTED)
    with pytest.raises(em.InputError, match="use --ignore 'notes='"):
        em.read_count_table(path, ignore="")
    assert em.read_count_table(path, ignore="notes=").counts == [[3, 0], [0, 2]]
    assert em.read_count_table(path, ignore="dead").species == ["oak", "elm"]
    path.write_text(SEEN + "a,ash,no,yes\n")
    with pytest.raises(em.InputError, match="'present=no' or --ignore 'tagged=no'"):
        em.read_count_table(path, ignore="no")


@pytest.mark.parametrize(
    ("text", "options", "notice"),
    [
        (UNNAMED, {"ignore": ""}, "1 row is left out: a blank under 'species'"),
        (NOTED, {"sites": "a"}, "2 rows are left out: another site"),
        ("plot,oak,ash\na,1,2\nb,3,4\n", {"sites": "a"}, "1 row is left out: another site"),
        ("Trees\n" + NOTED, {}, "1 row is left out: a title above the table (line 1)"),
        ("species\noak\n\n\noak\n", {}, "2 rows are left out: a blank line, such as line 3"),
        (
            "label,Group,numOtus,Otu1,Otu2\nunique,a,2,1,2\n0.05,a,1,3\n",
            {"label": "0.05"},
            "1 row is left out: a label other than 0.05",
        ),
    ],
)
def test_the_rows_left_out_are_counted(tmp_path, text, options, notice):
    (tmp_path / "t.csv").write_text(text)
    assert notice in em.read_count_table(tmp_path / "t.csv", **options).notices


def workbook(path, last_row, saved=None):
    """`saved` is the XML of the first formula's type and value, as a spreadsheet would save it."""
    book = openpyxl.Workbook()
    for row in [["species", "north"], ["oak", 3], last_row]:
        book.active.append(row)
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, re.sub(r"><f>.*?</c>", saved, text) if saved else text)
    return path


def test_a_formula_with_no_saved_value_is_an_error_that_names_its_cell(tmp_path):
    path = workbook(tmp_path / "t.xlsx", ['="ash"', "=1+1"])
    with pytest.raises(em.InputError, match=r"cell A3 .* no saved value"):
        em.read_count_table(path, empty_as_zero=True)
    with pytest.raises(em.InputError, match="cell A3"):
        list(read_draws(path, Layout(2)))


@pytest.mark.parametrize(
    ("saved", "counts"),
    [("><f>1+1</f><v>2</v></c>", [[3, 2]]), (' t="str"><f>""</f><v></v></c>', [[3]])],
)
def test_a_formula_stands_for_its_saved_value(tmp_path, saved, counts):
    path = workbook(tmp_path / "t.xlsx", ["ash", "=1+1"], saved)
    assert em.read_count_table(path, empty_as_zero=True).counts == counts
