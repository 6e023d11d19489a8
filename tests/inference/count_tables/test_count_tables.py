"""Tables of counts as people save them."""

import json

import pytest

import exact_mssp as em

CLEAN = "species,north,south\noak,3,0\nash,1,2\nelm,0,5\n"
COUNTS = [[3, 1, 0], [0, 2, 5]]


def read(tmp_path, content, **options):
    (tmp_path / "counts.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return em.read_count_table(tmp_path / "counts.csv", **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        "Trees of 2002\n\n" + CLEAN,
        "Trees, by site;;\n" + CLEAN.replace(",", ";"),
        "# made by hand, in May\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("oak", '"chêne, ""rouge""\nL."'),
        CLEAN + "yew,0,0\n",
        CLEAN.replace("3", "3.0").replace("5", "5e+00"),
        '"","species","north","south"\n"1","oak",3,0\n"2","ash",1,2\n"3","elm",0,5\n',
        CLEAN.replace(",", " "),
        "Survey:,May\n" + CLEAN,
        CLEAN.replace("0\n", "0,seen\n").replace("2\n", "2,heard\n").replace("5\n", "5,seen\n"),
        "Taxon,family,north,south\noak,Fagaceae,3,0\nash,,1,2\nelm,Ulmaceae,0,5\n",
        "north,south,species\n3,0,oak\n1,2,ash\n0,5,elm\n",
        ",north,south,Species\n0,3,0,oak\n1,1,2,ash\n2,0,5,elm\n",
    ],
)
def test_variants_give_the_same_counts(tmp_path, content):
    table = read(tmp_path, content)
    assert (table.sites, table.counts) == (["north", "south"], COUNTS)


def test_blank_and_repeated_names_are_separate_species_and_are_reported(tmp_path):
    table = read(tmp_path, "species,a,b\n,1,0\n,2,1\noak,1,1\noak,0,4\n")
    assert table.counts == [[1, 2, 1, 0], [0, 1, 1, 4]]
    assert len(table.notices) == 2


def test_other_layouts(tmp_path):
    assert read(tmp_path, "site,oak,ash,elm\nn,3,1,0\ns,0,2,5\n", transpose=True).counts == COUNTS
    assert (
        read(tmp_path, "3\n1\n\n2\n").counts == read(tmp_path, "n\n3\n1\n2\n").counts == [[3, 1, 2]]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes(range(256)) * 4, "not text"),
        (CLEAN.replace("3", "NA"), "line 2, column 'north': 'NA' is not a count"),
        (CLEAN.replace("3", "-3"), "not a count"),
        (CLEAN.replace("3", "1e" + "9" * 30), "not a count"),
        (CLEAN.replace("3", "2.5"), "not a count"),
        (CLEAN.replace("3", '"1,000"'), "thousands"),
        (CLEAN.replace("1,2", "1,"), "line 3, column 'south' is empty"),
        (CLEAN.replace("ash", "ash,7"), "line 3 has 4 cells"),
        (CLEAN + "Total,4,7\n", "looks like a total"),
        (CLEAN.partition("\n")[2], "header"),
        ("north,south\n3,0\n1,2\n", "--no-transpose"),
        ("species,north\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_ambiguous_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(em.InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("closing", ["yew,1,1", 'yew",1,1', '"yew",1,1', 'yew,1,1"'])
@pytest.mark.parametrize("between", [0, 300])
def test_a_stray_quote_is_an_error_that_names_its_line(tmp_path, separator, closing, between):
    content = CLEAN + '"fir,2,2\n' + "box,1,0\n" * between + closing + "\nbay,1,1\n"
    with pytest.raises(em.InputError, match=r"line 5\b"):
        read(tmp_path, content.replace(",", separator))


def test_a_last_column_of_remarks_is_ignored_with_a_notice(tmp_path):
    table = read(tmp_path, CLEAN.replace("south", "south,Remarks").replace("3,0", "3,0,checked"))
    assert (table.counts, table.notices) == (COUNTS, ["the column 'Remarks' is ignored"])


def test_draws_with_a_stray_quote_are_refused(tmp_path, run):
    (tmp_path / "draws.csv").write_text('a,b\na,a\nb,"a\n' + "a,a\n" * 50)
    assert "line 3" in run("audit DP alpha=1 --sizes 2 --draws draws.csv", 2).stderr


def test_a_quoted_cell_may_have_padding_or_a_line_break_where_the_preview_ends(tmp_path):
    content = "species,north,south\n" + '"oak" ,1,"0" \n' * 198 + '"ash,\nwhite",1,2\n'
    assert read(tmp_path, content, keep="species").species[-2:] == ["oak", "ash,\nwhite"]


def test_predict_reads_independent_sites_apart(tmp_path, run):
    read(tmp_path, CLEAN)
    result = run('predict "Independent(DP(a))" a=1 --data counts.csv --digits 4 --format json')
    content = json.loads(result.stdout)
    assert [row["probability_new"] for row in content["rows"]] == ["0.2000", "0.1250"]
    assert (content["best_site"], content["log_likelihood"]) == ("north", "-7.832")
    assert "read apart" in result.stderr


def test_a_sites_name_stays_text(tmp_path, run):
    read(tmp_path, CLEAN.replace("north", "=1+a_b%"))
    command = "predict HDP alpha=1 alpha_0=1 --data counts.csv --format"
    assert "\n'=1+a_b%," in run(f"{command} csv").stdout
    assert r"=1+a\_b\% &" in run(f"{command} latex").stdout
