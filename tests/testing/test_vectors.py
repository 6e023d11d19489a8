"""Vector files, and the comparison of other programs' results with them."""

import csv
import importlib.resources
import io
import json
import math
import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import jsonschema
import mpmath
import pandas as pd
import pytest

import exact_mssp as em

DATA = Path(__file__).parents[1] / "data"


def schema(content):
    folder = importlib.resources.files("exact_mssp.testing")
    return json.loads(folder.joinpath(content["schema"]).read_text())


@pytest.mark.parametrize("model", ["HDP", "Nested(DP(1), CommonAtoms(2))", "Gnedin(1/3)"])
def test_vectors_follow_the_schema_and_compare_with_themselves(model, tmp_path):
    vectors = em.testing.vectors(model)
    content = json.loads(vectors.json())
    jsonschema.validate(content, schema(content))
    assert len({case["id"] for case in content["cases"]}) == content["case_count"]
    frame = pd.read_csv(io.StringIO(vectors.csv()))
    frame.assign(value=frame.expected, log_value=frame.expected_log).to_csv(tmp_path / "r.csv")
    comparison = em.testing.compare(tmp_path / "r.csv")
    assert (comparison.checked, comparison.mismatches) == (2 * content["case_count"], [])


def test_doubles_are_correctly_rounded_and_the_hard_cases_are_there():
    cases = em.testing.vectors("HDM").cases + em.testing.vectors("DP").cases
    for case in cases:
        given = case["exact"]
        exact = Fraction(given.get("decimal") or "{numerator}/{denominator}".format(**given))
        with mpmath.workdps(100):
            log = mpmath.log(mpmath.mpf(exact.numerator) / exact.denominator)
        assert (float(case["double"]), float(case["log"])) == (float(exact), float(log))
    reasons = " ".join(case["why"] for case in cases)
    for reason in (
        "one observation",
        "one block",
        "singletons",
        "unequal",
        "empty",
        "of 0",
        "lower bounds",
        "overflows",
    ):
        assert reason in reasons
    assert any(case["double"] == "0.0" and case["log"] != "-inf" for case in cases)


def test_a_stored_file_of_version_1_still_opens():
    assert em.testing.compare(DATA / "results-version-1.csv")


def test_the_upgrade_step_leaves_what_a_program_for_version_1_knows():
    stored = json.loads((DATA / "vectors-version-1.json").read_text())["cases"]
    cases = em.testing.vectors("PY", quantities=[case["quantity"] for case in stored]).cases
    kept = [case for case in cases if "emptied" not in case["why"]]
    assert all(case in kept for case in stored)
    assert all(0 not in case["counts"][0] for case in kept if "counts" in case)


def test_stored_vectors_of_version_1_take_results(tmp_path):
    content = json.loads((DATA / "vectors-version-1.json").read_text())
    jsonschema.validate(content, schema(content))
    content["cases"] = [case | {"value": float(case["double"])} for case in content["cases"]]
    content["cases"][4]["value"] = 0.123
    (tmp_path / "r.json").write_text(json.dumps(content))
    frame = pd.read_csv(DATA / "vectors-version-1.csv")
    # In version 1 this name was free for the results.
    frame.assign(frequency=[case["value"] for case in content["cases"]]).to_csv(tmp_path / "r.csv")
    for name in ("r.json", "r.csv"):
        comparison = em.testing.compare(tmp_path / name)
        assert comparison.checked == content["case_count"] == 90
        assert [result.id for result, _ in comparison.mismatches] == ["PY-typical-005"]


def test_values_that_are_not_fractions_stay_short(tmp_path):
    values, quantities = ["sigma=1/2", "beta=2"], ["gibbs_weight", "tie_within", "frequency_mean"]
    vectors = em.testing.vectors("NGG", values, quantities=quantities)
    content = json.loads(vectors.json())
    jsonschema.validate(content, schema(content))
    assert max(map(len, vectors.csv().splitlines())) < 1000
    assert [3000] in [case.get("sizes") for case in vectors.cases]
    frame = pd.read_csv(io.StringIO(vectors.csv()))
    frame.assign(log_value=frame.expected_log).to_csv(tmp_path / "r.csv")
    assert em.testing.compare(tmp_path / "r.csv")


@pytest.mark.parametrize(
    ("model", "largest"),
    [
        ("DP(2)", 3000),
        ("Independent(DP(2))", 3000),
        ("Hierarchical(DP(1), base=DP(2))", 200),
        ("MFM(concentration=1, rate=2)", 200),
        ("SharedDirichlet(categories=3, concentration=1)", 5),
    ],
)
def test_large_sizes_go_as_far_as_the_routes_reach(model, largest):
    cases = em.testing.vectors(model, quantities=["species_mean"]).cases
    assert max(sum(case["sizes"]) for case in cases) == largest


@dataclass(frozen=True)
class _TwoGroupsOnly(em.Process):
    def probability(self, columns, sizes, solver):
        if sum(map(bool, sizes)) > 2:
            raise em.LimitError("it is computed for two groups at a time")
        return solver.peppf(em.DP(1), columns, sizes)


def test_a_model_that_refuses_three_groups_has_no_such_case(monkeypatch):
    monkeypatch.setitem(em.CATALOGUE, "two", em.CATALOGUE["DP"]._replace(process=_TwoGroupsOnly()))
    cases = em.testing.vectors("two", quantities=["peppf"]).cases
    assert {len(case["counts"]) for case in cases} == {2}


def results(tmp_path, model, function, quantities=("peppf",), column="value"):
    """Compare `function(case, **parameters)` on a model's vectors."""
    rows = list(csv.DictReader(io.StringIO(em.testing.vectors(model, quantities=quantities).csv())))
    for row in rows:
        parameters = {
            key[6:]: Fraction(x) for key, x in row.items() if key.startswith("param_") and x
        }
        case = {key: json.loads(row[key]) for key in ("counts", "sizes", "count") if row[key]}
        if "counts" in case:
            case["counts"] = [*zip(*filter(any, zip(*case["counts"])))]
        try:
            row[column] = float(function({**row, **case}, **parameters))
        except (ArithmeticError, ValueError):
            row[column] = "NaN"
    pd.DataFrame(rows).to_csv(tmp_path / "results.csv", index=False)
    return em.testing.compare(tmp_path / "results.csv")


def rising(x, n):
    return math.prod(x + i for i in range(n))


def pitman_yor(case, sigma, alpha):
    (blocks,) = case["counts"]
    new = math.prod(alpha + i * sigma for i in range(1, len(blocks)))
    return Fraction(new * math.prod(rising(1 - sigma, n - 1) for n in blocks)) / rising(
        alpha + 1, sum(blocks) - 1
    )


def multinomial(case, rho, M):
    (blocks,) = case["counts"]
    return (
        math.perm(int(M), len(blocks))
        * math.prod(rising(rho, n) for n in blocks)
        / rising(rho * M, sum(blocks))
    )


def class_size(case):
    (blocks,) = case["counts"]
    repeats = Counter(blocks).values()
    return math.factorial(sum(blocks)) // math.prod(map(math.factorial, [*blocks, *repeats]))


def transposed(case, **parameters):
    return em.process("HDP", **parameters).peppf([*zip(*filter(any, case["counts"]))], digits=15)


@pytest.mark.parametrize(
    ("model", "function", "cause"),
    [
        ("PY", lambda c, sigma, alpha: pitman_yor(c, alpha, sigma), "swapped"),
        ("PY", lambda c, **p: pitman_yor(c, **p) * class_size(c), "whole class"),
        ("PY", lambda c, **p: mpmath.log(mpmath.mpmathify(pitman_yor(c, **p))), "logarithms stand"),
        ("DM", lambda c, rho, M: multinomial(c, rho / M, M), "total mass"),
        ("HDP", transposed, "transposed"),
        ("PY", lambda c, **p: float(f"{float(pitman_yor(c, **p)):.5e}"), "all its digits"),
        ("PY", lambda c, **p: math.nan, "missing"),
    ],
)
def test_known_confusions_are_named(tmp_path, model, function, cause):
    comparison = results(tmp_path, model, function)
    assert not comparison
    assert cause in comparison.explanation


def test_right_programs_pass(tmp_path):
    assert results(tmp_path, "PY", pitman_yor)
    assert results(tmp_path, "DM", multinomial)
    assert results(tmp_path, "DP", stirling_law(2**4000), ["species_count"])


def test_an_eppf_wrong_for_a_single_block(tmp_path):
    def faulty(case, sigma, alpha):  # An R loop over 1:(k - 1) runs over 1 and 0 when k is 1.
        return pitman_yor(case, sigma, alpha) * (
            (alpha + sigma) * alpha if len(case["counts"][0]) == 1 else 1
        )

    comparison = results(tmp_path, "PY", faulty)
    assert comparison.mismatches[0].result.case.arguments == {"counts": [[1]]}
    assert comparison.explanation is None
    assert comparison.pattern == "the mismatches are exactly the cases with one block"


def test_a_multinomial_right_only_at_rho_1(tmp_path):
    assert not results(
        tmp_path, "DM", lambda c, rho, M: multinomial(c, rho, M) * rho ** -len(c["counts"][0])
    )


def test_a_truncated_series():
    def gnedin(blocks, terms=5, gamma=Fraction(1, 2)):
        weights = {m: gamma * rising(1 - gamma, m - 1) / math.factorial(m) for m in range(1, terms)}
        return float(
            sum(w * multinomial({"counts": [blocks]}, Fraction(1), m) for m, w in weights.items())
        )

    with pytest.raises(AssertionError, match=r"at counts \[\[1\]\].*it is 0.72"):
        em.testing.assert_eppf_matches(gnedin, em.Gnedin("1/2"))


def test_a_restaurant_that_weights_tables_by_n_plus_1():
    def faulty(counts, group):
        weights = [n + 1 for n in counts[0]] + [2]
        return [weight / sum(weights) for weight in weights]

    with pytest.raises(AssertionError, match="the chance of species 1 in group 1 is wrong"):
        em.testing.assert_predictive_matches(faulty, em.DP(2))


def stirling_law(modulus):
    def law(case, alpha):
        (size,), row = case["sizes"], [1]
        for n in range(size):
            row = [(n * same + fewer) % modulus for same, fewer in zip([*row, 0], [0, *row])]
        return row[case["count"]] * alpha ** case["count"] / rising(alpha, size)

    return law


def test_stirling_numbers_that_overflow(tmp_path):
    comparison = results(tmp_path, "DP", stirling_law(2**64), ["species_count"])
    assert comparison.mismatches[0].result.case.arguments["sizes"] == [30]


def test_no_cell_can_be_mistaken_by_a_spreadsheet():
    for row in csv.DictReader(
        io.StringIO(em.testing.vectors("+DM", ["epsilon=1/3", "M=3", "M_0=2"]).csv())
    ):
        for column, cell in row.items():
            is_number = column.startswith(("param_", "expected")) or re.fullmatch(r"[\d |]+", cell)
            assert is_number or re.fullmatch(r"|[A-Za-z'\[].*|\(\d+\)/\(\d+\)", cell), (
                column,
                cell,
            )


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(
            path, sep=";", decimal=",", float_format="%.15g", encoding="utf-8-sig"
        ),
        lambda frame, path: frame.rename(columns=str.upper).to_csv(
            path, sep="\t", index=False, na_rep="NA"
        ),
        lambda frame, path: frame.to_csv(path, index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    ],
)
def test_results_survive_other_programs(tmp_path, save):
    frame = pd.read_csv(
        io.StringIO(
            em.testing.vectors(
                "+DP", ["alpha=1/3", "alpha_0=2", "epsilon=0.1"], quantities=["peppf", "predictive"]
            ).csv()
        )
    )
    save(frame.assign(mine=frame.expected), tmp_path / "r.csv")
    comparison = em.testing.compare(tmp_path / "r.csv")
    assert (comparison.checked, comparison.mismatches) == (len(frame), [])


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        ("id,model,quantity,value\n", 2, "no cases"),
        ("id,model,quantity\na,DP(1),tie_within\n", 2, "add a column"),
        ("id,model,quantity,u,v\na,DP(1),tie_within,1,1\n", 2, "--column"),
        (
            "id,model,quantity,format_version,value\na,DP(1),tie_within,3,0.5\n",
            2,
            "format version is 3",
        ),
        ("id,model,quantity,value\na,DP,tie_within,0.5\n", 2, "line 2"),
        ("id,model,quantity,value\na,DP(1),tie_within,0.5\nb,DP(2),tie_within,\n", 1, "missing"),
        ("id,model,quantity,value\na,DP(1),tie_within,0.50000001\n", 1, "relative 1e-09"),
    ],
)
def test_what_never_passes(content, status, message, run):
    Path("r.csv").write_text(content)
    assert message in run("compare r.csv", status).output


def test_a_costly_integral_has_the_digits_that_the_tolerance_needs(tmp_path):
    values = ["sigma=1/2", "phi=1"]
    (case,) = em.testing.vectors("NCoRM-stable", values, quantities=["tie_across"]).cases
    with mpmath.workdps(30):
        tie = 4 * mpmath.pi / mpmath.sqrt(27) - 2
    assert case["exact"] == {"decimal": mpmath.nstr(tie, 16)}
    row = f"id,model,parameters,quantity,value\na,NCoRM-stable,{' '.join(values)},tie_across,"
    (tmp_path / "r.csv").write_text(f"{row}{float(tie)}\n")
    assert em.testing.compare(tmp_path / "r.csv", relative=0)
    (tmp_path / "r.csv").write_text(f"{row}{float(tie) * (1 + 2e-9)}\n")
    assert not em.testing.compare(tmp_path / "r.csv")


def test_an_integral_of_integrals_has_cases_past_one_observation_in_each_group():
    cases = em.testing.vectors("NCoRM-gamma", ["c=8", "phi=2"], quantities=["predictive"]).cases
    pair = [case for case in cases if case["counts"] == [[1, 0], [0, 1]]]
    assert [case["species"] for case in pair] == [1, "new"]
    assert 0.8 < sum(float(case["double"]) for case in pair) < 1


def test_an_integral_that_is_1_has_the_logarithm_0(tmp_path):
    # The prior is that of 1 / alpha too, so two draws have one singleton on average.
    (tmp_path / "r.csv").write_text(
        "id,model,parameters,quantity,counts,more,frequency,log_value\n"
        'a,DP,"alpha=LogNormal(0,1)",frequency_mean,[[1]],[1],1,0\n'
    )
    assert em.testing.compare(tmp_path / "r.csv")
