"""One survey in every layout and container, and the tables that must be refused."""

import gzip
import random
import re
import shlex

import openpyxl
import pandas as pd
import pytest

import exact_mssp as em
from exact_mssp.files.draws import read_draws
from exact_mssp.files.traces import Layout

SURVEY = [(0, 2), (1, 2), (3, 0), (4, 0)]
WIDE = "species,north,south\noak,4,0\nash,0,2\nelm,1,2\nyew,3,0\n"
BY_SITE = "plot,oak,ash,elm,yew\nnorth,4,0,1,3\nsouth,0,2,2,0\n"
LONG = "site,species,count\nnorth,oak,4\nnorth,elm,1\nnorth,yew,3\nsouth,ash,2\nsouth,elm,2\n"
EACH = "site,species\n" + "north,oak\n" * 4 + "north,elm\n" + "north,yew\n" * 3
EACH += "south,ash\nsouth,elm\n" * 2
MOTHUR = "label\tGroup\tnumOtus\tOtu1\tOtu2\tOtu3\tOtu4\n"
MOTHUR += "0.03\tnorth\t4\t4\t0\t1\t3\n0.03\tsouth\t4\t0\t2\t2\t0\n"
FRENCH = "espèce;nord;sud\r\nchêne;4;0\r\nfrêne;0;2\r\norme;1;2\r\nif;3;0\r\n"
R_FREQUENCIES = '"","Var1","Freq"\n"1","1",40\n"2","2",12\n"3","5",3\n'


def with_column(text, *cells, at=1):
    rows = [line.split(",") for line in text.splitlines()]
    return "".join(",".join([*r[:at], str(c), *r[at:]]) + "\n" for r, c in zip(rows, cells))


def columns(table):
    return sorted(zip(*table.counts))


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return em.read_count_table(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        BY_SITE,
        LONG,
        EACH,
        MOTHUR,
        EACH.replace(",", " "),
        "species,site,count\noak,1,4\nelm,1,1\nyew,1,3\nash,2,2\nelm,2,2\n",
        "# Constructed from biom file\n#OTU ID\tnorth\tsouth\ttaxonomy\n"
        "o1\t4.0\t0.0\tk__A; p__B\no2\t0.0\t2.0\tk__A; p__C\n"
        "o3\t1.0\t2.0\tk__A; p__D\no4\t3.0\t0.0\tk__A; p__E\n",
        "OTU,north,south\n17,4,0\n3,0,2\n5,1,2\n8,3,0\n",
        WIDE.replace("north,south", "2019,2020"),
        BY_SITE.replace("plot", "#SampleID"),
        BY_SITE.replace("north", "7").replace("south", "9"),
        with_column(BY_SITE, "date", "2020-05-01", "2020-05-02", at=0),
        with_column(LONG, "year", 2019, 2019, 2019, 2020, 2020),
        with_column(LONG, "", 1, 2, 3, 4, 5, at=0),
        LONG.replace("oak,4", "oak,3\nnorth,oak,1"),
        LONG.replace("site,species,count", "Plot_ID,Scientific name,Abundance"),
    ],
)
def test_headings_that_say_what_the_table_is(read, text):
    assert columns(read(text)) == SURVEY


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (
            ",oak,ash,elm,yew\n1,4,0,1,3\n2,0,2,2,0\n",
            "--no-transpose.*--transpose",
            {"transpose": True},
        ),
        ("oak,ash,elm,yew\n4,0,1,3\n0,2,2,0\n", "4 species at 2 site", {"transpose": True}),
        ("4,0,1,3\n0,2,2,0\n", "--transpose", {"transpose": True}),
        (FRENCH, "--no-transpose", {"transpose": False}),
        (WIDE.replace("species,", ""), "--no-transpose", {"transpose": False}),
        (WIDE.replace("species", "id"), "--no-transpose", {"transpose": False}),
        ("species,sp1,sp2,sp3,sp4\na,4,0,1,3\nb,0,2,2,0\n", "--transpose", {"transpose": True}),
        (
            with_column(FRENCH.replace(";", ","), "group", *"aabb"),
            "--transpose",
            {"transpose": False},
        ),
        (with_column(WIDE, "group", *"aabb"), "--no-transpose", {"transpose": False}),
        (WIDE.partition("\n")[2], "--keep 'oak'", {"keep": "oak", "transpose": False}),
        (
            WIDE.replace(",0", ","),
            "line 2, column 'south'.*--empty-as-zero",
            {"empty_as_zero": True},
        ),
        (
            with_column(WIDE, "year", 2019, 2019, 2020, 2020),
            "'year'.*not a site",
            {"sites": ["north", "south"]},
        ),
        (with_column(WIDE, "Jahr", 2019, 2019, 2020, 2020), "years", {"ignore": "Jahr"}),
        (with_column(BY_SITE, "Depth (m)", 2.5, 3), "not a species", {"ignore": "Depth (m)"}),
        (with_column(WIDE, "Total count", 4, 2, 3, 3), "total", {"ignore": "Total count"}),
        (with_column(WIDE, "Σ", 4, 2, 3, 3, at=3), "sum of the others", {"ignore": "Σ"}),
        (WIDE + "Total:,8,4\n", "total", {"ignore": "Total:"}),
        (WIDE + "Gesamt,8,4\n", "sum of the others", {"ignore": "Gesamt"}),
        (WIDE + ",8,4\n", "sum of the others", {"ignore": ""}),
        (BY_SITE + "both,4,2,3,3\n", "sum of the others", {"ignore": "both"}),
        (LONG + "north,tous,8\nsouth,tous,4\n", "sum of the others", {"ignore": "tous"}),
        (LONG + "south,NA,1\n", "line 7", {"ignore": "NA"}),
        (with_column(LONG, "plot", *"aabcc"), "'site' and 'plot'", {"ignore": "plot"}),
        (with_column(EACH, "girth", *range(30, 42)), "head it 'count'", {"ignore": "girth"}),
        (
            WIDE.replace("species,north,south", "north,south\nplots,25,25"),
            "effort",
            {"transpose": False, "ignore": "plots"},
        ),
        (WIDE.replace("south", "south\nplots,25,25"), "sampling effort", {"ignore": "plots"}),
        (WIDE.replace("south", "south\nparcelas,25,25"), "sampling effort", {"ignore": "parcelas"}),
        (
            MOTHUR + "0.05\tnorth\t1\t8\n0.05\tsouth\t1\t4\n",
            "labels 0.03, 0.05",
            {"ignore": "0.05"},
        ),
        (MOTHUR + "0.05\tnorth\t1\t8\n0.05\tsouth\t1\t4\n", "--label 0.03", {"label": 0.03}),
        (MOTHUR.replace("north\t4", "north\t9"), "--keep 'numOtus'", {"keep": "numOtus"}),
        (with_column(LONG, "plot", *"aabcc"), "--site-column", {"site_column": "site"}),
        (with_column(LONG, "n", *"12345"), "--count-column", {"count_column": "count"}),
        (LONG.replace("count", "Zahl"), "--count-column 3", {"count_column": 3}),
        ("1,2,3,4\n4,0,1,3\n0,2,2,0\n", "--header", {"header": True, "transpose": True}),
    ],
)
def test_every_refusal_has_a_way_through(read, text, message, options):
    with pytest.raises(em.InputError, match=message):
        read(text)
    assert columns(read(text, **options)) == SURVEY


@pytest.mark.parametrize("transpose", [None, True, False])
@pytest.mark.parametrize(
    "header", ["lieu,espèce,nombre", "Var1,Var2,Freq", "lake,species,count", "site,fish,n"]
)
def test_a_long_table_is_never_read_as_a_wide_one(read, header, transpose):
    with pytest.raises(em.InputError, match="long table"):
        read(LONG.replace("site,species,count", header), transpose=transpose)


@pytest.mark.parametrize("transpose", [None, False])
def test_the_effort_is_named_before_the_orientation_is_asked(read, transpose):
    with pytest.raises(em.InputError, match="'plots' is the sampling effort"):
        read('"north"\t"south"\n"plots"\t25\t25\n"oak"\t4\t0\n"ash"\t0\t2\n', transpose=transpose)


def test_a_sum_by_chance(read):
    tiny = read(WIDE, sites="north")
    assert tiny.counts == [[4, 1, 3]]
    assert "'oak' equals the sum" in tiny.notices[0]
    large = "species,n\noak,50\nash,30\nelm,20\n"
    with pytest.raises(em.InputError, match="--keep 'oak'"):
        read(large)
    assert read(large, keep=["oak"]).counts == [[50, 30, 20]]


@pytest.mark.parametrize(
    "text",
    [
        R_FREQUENCIES,
        R_FREQUENCIES.replace('"Var1","Freq"', '"index","frequency"'),
        R_FREQUENCIES.replace("Var1", "x"),
        "1\t40\n2\t12\n5\t3\n",
        "species,abundance\n40,1\n12,2\n3,5\n",
    ],
)
def test_frequencies(read, text):
    with pytest.raises(em.InputError, match="--frequencies"):
        read(text)
    assert read(text, frequencies=True).counts == [[1] * 40 + [2] * 12 + [5] * 3]


@pytest.mark.parametrize("heading", ["", "species\n", "Scientific name\n"])
@pytest.mark.parametrize("oak", ["oak", "Quercus robur"])
def test_labels(read, heading, oak):
    labels = "oak\noak\nelm\noak\nyew\nyew\noak\nyew\n".replace("oak", oak)
    assert read(heading + labels).counts == [[4, 1, 3]]


def test_a_first_label_seen_once_may_be_a_heading(read):
    with pytest.raises(em.InputError, match="header or data"):
        read("tree\noak\noak\n")
    assert read("tree\noak\noak\n", keep="tree").counts == [[1, 2]]
    assert read("tree\noak\noak\n", ignore="tree").counts == [[2]]


@pytest.mark.parametrize("text", [WIDE, BY_SITE, LONG, EACH, MOTHUR])
def test_sites_are_picked_in_the_order_given(read, text):
    assert [*map(sum, read(text, sites=["south", "north"]).counts)] == [4, 8]
    assert read(text, sites=["south"]).counts == [[2, 2]]
    with pytest.raises(em.InputError, match="Did you mean south"):
        read(text, sites=["sout"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_encodings(read, encoding):
    assert read(FRENCH, encoding, transpose=False).species[:2] == ["chêne", "frêne"]
    assert read("species,Åland,Forêt\nx,1,2\n", encoding).sites == ["Åland", "Forêt"]


def layouts():
    """An invented survey, and its frames in each layout."""
    source = random.Random(1)
    names = [f"Genus species{number}" for number in range(300)]
    counts = {site: [int(source.paretovariate(1.5)) - 1 for _ in names] for site in "PQR"}
    wide = pd.DataFrame({"species": names, **counts})
    long = wide.melt("species", var_name="site", value_name="count")
    by_site = wide.set_index("species").T.rename_axis("site").reset_index()
    each = long.loc[long.index.repeat(long["count"]), ["site", "species"]]
    return sorted(filter(any, zip(*counts.values()))), [wide, by_site, long, each]


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.xlsx"])
def test_each_layout_in_each_container(tmp_path, name, index):
    expected, frames = layouts()
    for frame in frames:
        save = frame.to_excel if name.endswith("xlsx") else frame.to_csv
        save(tmp_path / name, index=index)
        assert columns(em.read_count_table(tmp_path / name)) == expected
        assert columns(em.read_count_table(frame)) == expected


def test_sheets(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Trees", "", *WIDE.splitlines()]:
        book.active.append([None, *row.split(",")])
    book.create_sheet("about")
    book.save(path := tmp_path / "t.xlsx")
    assert columns(em.read_count_table(path)) == SURVEY
    book["about"].append(["Counted in May"])
    book.save(path)
    with pytest.raises(em.InputError, match="--sheet"):
        em.read_count_table(path)
    assert columns(em.read_count_table(path, sheet="Sheet")) == SURVEY


@pytest.mark.parametrize(
    ("name", "content"),
    [("t.xlsx", b"a,b"), ("t.gz", b"a,b"), ("t.gz", gzip.compress(WIDE.encode())[:-12])],
    ids=["not a workbook", "not gzip", "cut short"],
)
def test_damaged_containers(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(em.InputError, match="cannot"):
        em.read_count_table(tmp_path / name)


def test_draws_and_results_come_in_the_same_containers(tmp_path, run):
    draws = pd.DataFrame([[1, 1, 2], [1, 2, 3]], columns=["a", "b", "c"])
    run("vectors DP alpha=2 --out vectors.csv")
    results = pd.read_csv("vectors.csv").assign(log_value=lambda cases: cases.expected_log)
    for name, frame in [("draws", draws), ("results", results)]:
        frame.to_excel(f"{name}.xlsx")
        frame.to_csv(f"{name}.gz")
        frame.to_csv(f"{name}.txt", sep="\t", encoding="utf-16")
    for ending in ["xlsx", "gz", "txt"]:
        found = read_draws(tmp_path / f"draws.{ending}", Layout(3))
        assert [draw.cells for draw in found] == draws.values.tolist()
        assert "mismatches: 0" in run(f"compare results.{ending}").stdout


def test_frames_and_tables_are_taken_wherever_counts_are(read):
    table, hdp = read(WIDE), em.process("HDP", alpha=1, alpha_0=2)
    frame = pd.DataFrame(table.counts, index=table.sites, columns=table.species)
    for given in [
        table,
        frame.rename_axis("site"),
        frame.rename_axis(columns="species"),
        frame.values,
    ]:
        assert hdp.peppf(given) == hdp.peppf(table.counts)
        assert hdp.outlook(given) == hdp.outlook(table.counts)
        assert hdp.predictive(given, 2).new == hdp.predictive(table.counts, 2).new
        assert em.verify(hdp, "peppf", str(hdp.peppf(table)), counts=given)
    for unsaid in [frame, pd.DataFrame(table.counts)]:
        with pytest.raises(em.InputError, match="transpose=False or True"):
            hdp.peppf(unsaid)
        assert em.read_count_table(unsaid, transpose=True).counts == table.counts
    with pytest.warns(UserWarning, match="'soil' is ignored"):
        hdp.peppf(frame.rename_axis("site").assign(soil="clay"))
    with pytest.raises(em.InputError, match="a table"):
        hdp.eppf(pd.DataFrame({1: [3], 2: [4]}))


@pytest.mark.parametrize("command", ["predict DP alpha=1", "discovery DP alpha=1 --more 1"])
def test_commands_say_what_they_read(read, run, command):
    read(WIDE)
    command += " --data table.csv"
    assert "read 2 sites (north, south), 4 species and 12 observations" in run(command).stderr
    for option in ["--site", "--sites"]:
        assert "1 site (south), 2 species and 4 obs" in run(f"{command} {option} south").stderr
    assert "read 4 sites" in run(f"{command} --transpose").stderr


def test_the_option_in_a_message_can_be_pasted(tmp_path, run):
    (tmp_path / "t.csv").write_text(WIDE + "All trees,8,4\n")
    command = "predict DP alpha=1 --data t.csv"
    for option in re.findall(r"--(?:ignore|keep) '.*?'", run(command, 2).stderr):
        species = 4 if shlex.split(option)[0] == "--ignore" else 5
        assert f"{species} species" in run(f"{command} {option}").stderr


@pytest.mark.parametrize("slip", ["Elm", "elm.", "ｅｌｍ"])
def test_names_that_differ_by_a_slip_of_typing(read, slip):
    text = LONG.replace("south,elm", f"south,{slip}")
    with pytest.raises(em.InputError, match="--keep 'species'"):
        read(text)
    assert len(read(text, keep="species").species) == 5


def test_a_blank_label_is_never_lost_in_silence(read):
    with pytest.raises(em.InputError, match="line 3"):
        read('species\noak\n""\noak\n')
    assert "line 3" in read("species\noak\n\noak\n").notices[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIDE + "Summe,8,4\nMittel,2,1\n", "'Summe' equals the sum"),
        (with_column(WIDE, "Nr", 7, 2, 5, 1, at=0), "'Nr' stands before the names"),
        ("species,Ort,Anzahl\noak,1,4\nelm,1,1\nyew,1,3\nash,2,2\nelm,2,2\n", "long table"),
    ],
)
def test_other_numbers_under_foreign_headings(read, text, message):
    with pytest.raises(em.InputError, match=message):
        read(text)


def test_unnamed_species_are_the_same_in_each_layout_with_counts():
    wide = layouts()[1][0]
    wide.loc[[10, 11]] = [["", 0, 5, 0], ["", 0, 7, 0]]
    long = wide.melt("species", var_name="site", value_name="count")
    for frame in [long, wide.set_index("species").T]:
        assert columns(em.read_count_table(frame)) == columns(em.read_count_table(wide))
    long.loc[10, "count"] = 1
    with pytest.raises(em.InputError, match="where a name belongs"):
        em.read_count_table(long)


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("site,genus,species,count\na,Quercus,alba,1\na,Populus,alba,3\n", "genus"),
        ("site,Genus,species\na,Quercus,alba\nb,Populus,alba\n", "Genus"),
        ("region,plot,species,count\nnorth,A,oak,1\nsouth,A,oak,3\n", "region"),
    ],
)
def test_namesakes_are_not_merged(read, text, heading):
    with pytest.raises(em.InputError, match=f"occurs with both .* --ignore '{heading}'"):
        read(text)
    assert len(read(text, ignore=[heading]).species) == 1


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("TRUE", "FALSE"), ("Y", "N")])
def test_an_absence_is_no_observation(read, yes, no):
    text = f"site,species,present\na,oak,{yes}\na,ash,{no}\nb,ash,{yes}\n"
    with pytest.raises(em.InputError, match="absences"):
        read(text)
    assert read(text, ignore=[no]).counts == [[1, 0], [0, 1]]


FOREIGN = LONG.replace("site,species,count", "lieu,espèce,nombre")
BY_NUMBER = {"site_column": 1, "species_column": 2, "count_column": 3}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (FOREIGN, {"site_column": "lieu", "species_column": "espèce", "count_column": "nombre"}),
        (FOREIGN, BY_NUMBER),
        ("Trees\n" + FOREIGN, BY_NUMBER),
        (LONG.partition("\n")[2], BY_NUMBER),
        (LONG.partition("\n")[2].replace(",", " "), BY_NUMBER),
        ("1,7,4\n1,8,1\n1,9,3\n2,6,2\n2,8,2\n", BY_NUMBER),
        ("n,oak,4,,\nn,elm,1,a,b\nn,yew,3,a,b\ns,ash,2,a,b\ns,elm,2,a,b\n", BY_NUMBER),
        ("n,oak,4\nn,elm,1,dead\nn,yew,3\ns,ash,2\ns,elm,2\n", BY_NUMBER),
        (LONG.replace("site,species,count", "0,1,2"), BY_NUMBER | {"header": True}),
        (LONG.replace("site,species,count", "species,site,2020"), BY_NUMBER | {"header": True}),
        (LONG.replace("count", "2020"), {"count_column": "2020", "site_column": "site"}),
        (LONG.replace("site", "lake"), {"site_column": "lake"}),
        (EACH.partition("\n")[2], {"site_column": 1, "species_column": 2}),
        (EACH, {"site_column": 1, "species_column": 2}),
    ],
)
def test_any_long_table_is_read_by_its_columns(read, text, options):
    assert columns(read(text, **options)) == SURVEY


def test_the_columns_of_a_frame_and_of_a_command(read, run):
    read(FOREIGN, **BY_NUMBER)
    assert columns(em.read_count_table(pd.read_csv("table.csv"), **BY_NUMBER)) == SURVEY
    options = "--site-column lieu --species-column 2 --count-column 3 --header"
    assert "12 observations" in run(f"predict DP alpha=1 --data table.csv {options}").stderr


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LONG, {"site_column": "plot"}, "no such column.*1 .site., 2 .species."),
        (LONG, {"site_column": 2, "species_column": 2}, "a column of their own"),
        (FOREIGN, {"site_column": "lieu"}, "use --species-column"),
        ("a,oak\nb,ash\n", {"site_column": 1, "species_column": 2}, "--header or --no-header"),
        (LONG.replace("site,species,count", "0,1,2"), BY_NUMBER, "--header or --no-header"),
        ("a,oak,NA\na,ash,1\n", BY_NUMBER, "line 1.*not a count"),
        ("a,oak,about 5\na,ash,1\n", BY_NUMBER, "line 1.*not a count"),
        (LONG, {"transpose": True}, "neither --transpose"),
        ("species\noak\noak\n", {"transpose": True}, "neither --transpose"),
        (LONG, {"label": "0.03"}, "for a mothur table"),
        (MOTHUR, {"label": "0.3"}, "Known: 0.03"),
        (LONG, BY_NUMBER | {"frequencies": True}, "different layouts"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(read, text, options, message):
    with pytest.raises(em.InputError, match=message):
        read(text, **options)


def test_a_frame_has_no_sheet():
    with pytest.raises(em.InputError, match="for files"):
        em.read_count_table(pd.DataFrame({"species": ["oak"], "north": [1]}), sheet="a")


def test_a_row_of_species_never_seen_is_left_out_with_a_note(read):
    table = read("0,7\n1,2\n2,1\n", frequencies=True)
    assert table.counts == [[1, 1, 2]]
    assert table.notices == ["1 row is left out: 7 species seen 0 times"]


def test_a_name_to_keep_must_be_in_the_table(read):
    with pytest.raises(em.InputError, match="--keep has 'fir', but no row"):
        read(LONG, keep="fir")
