"""Faults of the kinds that published packages have: `compare` catches each, and says where."""

import csv
import functools
import io
import json
import math
import random
from collections import Counter

import pandas as pd
import pytest

import exact_mssp as em


@functools.cache
def cases(model, *quantities):
    model, *values = model.split()
    vectors = em.testing.vectors(model, values, quantities=quantities)
    return list(csv.DictReader(io.StringIO(vectors.csv())))


@pytest.fixture
def compare(tmp_path):
    def compare(rows, function):
        def value(row):
            given = {key: row[key] for key in ("counts", "sizes", "count", "more") if row[key]}
            case = row | {key: json.loads(text) for key, text in given.items()}
            case |= {key[6:]: float(x) for key, x in row.items() if key.startswith("param_")}
            try:
                return function(case | {"right": float(row["expected"])})
            except ArithmeticError:
                return math.nan

        pd.DataFrame(rows).assign(value=[*map(value, rows)]).to_csv(tmp_path / "r.csv")
        return em.testing.compare(tmp_path / "r.csv")

    return compare


def exactly(text):
    return f"the mismatches are exactly the {text}"


def test_a_law_that_is_wrong_for_one_observation(compare):
    def law(case):  # Its loop over 2:n runs over 2 and 1 when n is 1, as R's does.
        (size,), alpha, chances = case["sizes"], case["alpha"], [1]
        for n in range(1, max(size, 2)):
            pairs = zip([*chances, 0], [0, *chances])
            chances = [(n * same + alpha * fewer) / (alpha + n) for same, fewer in pairs]
        return chances[case["count"] - 1]

    comparison = compare(cases("DP alpha=1", "species_count"), law)
    assert [(result.number, exact) for result, exact in comparison.mismatches] == [(0.5, 1)]
    assert comparison.pattern == exactly("cases with one observation")


def test_a_mean_from_an_alternating_sum(compare):
    def mean(case):  # Right in exact arithmetic, but its terms cancel in doubles.
        (size,), term, total = case["sizes"], 1.0, 0.0
        for j in range(1, size + 1):
            total += (-1) ** (j - 1) * math.comb(size, j) * term
            term *= (j - case["sigma"]) / j
        return total

    rows = cases("PY sigma=2/5 alpha=0", "species_mean")
    comparison = compare(rows, mean)
    (at_200,) = (x for result, x in comparison.mismatches if result.case.size == 200)
    assert round(float(at_200), 7) == 9.3777491
    assert comparison.pattern == exactly("cases with n above 30 (the first to fail is 200)")


def test_a_weight_from_gamma_functions(compare):
    def weight(case):
        return 2 ** case["count"] * math.gamma(2) / math.gamma(2 + case["sizes"][0])

    comparison = compare(cases("DP alpha=2", "gibbs_weight"), weight)
    assert comparison.pattern == exactly("cases with n above 150 (the first to fail is 200)")


def test_an_estimate_that_divides_by_the_discount(compare):
    def new_species(case):
        (blocks,), (more,), sigma = case["counts"], case["more"], case["sigma"]
        total = case["alpha"] + sum(blocks)
        growth = math.expm1(math.fsum(math.log1p(sigma / (total + i)) for i in range(more)))
        return (sum(map(bool, blocks)) + case["alpha"] / sigma) * growth

    comparison = compare(cases("PY", "new_species_mean"), new_species)
    assert comparison.pattern == exactly("cases with sigma = 0")


def test_a_rule_that_gives_weight_to_an_emptied_cluster(compare):
    def rule(case):  # It takes a count of 0 for the place of a new species.
        (blocks,) = case["counts"]
        weight = 0 if case["species"] == "new" else blocks[int(case["species"]) - 1]
        return (weight or 1) / (1 + sum(blocks))

    rows = cases("DP alpha=1", "predictive")
    shown = [float(row["expected"]) for row in rows if row["counts"] == "[[2,0,1]]"]
    assert shown == [1 / 2, 0, 1 / 4, 1 / 4]
    assert compare(rows, rule).pattern == exactly("cases with an emptied cluster as the species")


def blocks(case):
    return case["counts"][0] if case["counts"] else []


@pytest.mark.parametrize(
    ("is_wrong", "pattern"),
    [
        (lambda c: c["quantity"] == "tie_within", exactly("tie_within cases")),
        (lambda c: c["sigma"] == 0, exactly("cases with sigma = 0, except where the value is 0")),
        (
            lambda c: c["quantity"] == "peppf" and len(blocks(c)) == 1,
            exactly("peppf cases with one block"),
        ),
        (
            lambda c: c["alpha"] < 0 and c["quantity"] == "predictive" and c["species"] == "new",
            exactly("cases with a new species and a negative alpha"),
        ),
        (
            lambda c: len(blocks(c)) == 1 if c["quantity"] == "peppf" else 0 in blocks(c),
            exactly(
                "peppf cases with one block; and the predictive cases with a column of zeros, "
                "except where the value is 0"
            ),
        ),
        (
            lambda c: c["sigma"] == 0 and not c["id"].endswith("004"),
            "every mismatch has sigma = 0, but so do",
        ),
    ],
)
def test_what_the_mismatches_have_in_common(is_wrong, pattern, compare):
    rows = cases("PY", "peppf", "predictive", "tie_within")
    rows = [row for row in rows if "double" not in row["why"]]
    comparison = compare(rows, lambda case: case["right"] * (1.1 if is_wrong(case) else 1))
    assert f"pattern: {pattern}" in repr(comparison)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_scattered_mismatches_have_no_pattern(share, compare):
    rng, rows = random.Random(1), cases("PY", "peppf", "predictive", "tie_within")
    assert compare(rows, lambda case: case["right"] + (rng.random() < share)).pattern is None


def test_a_variance_of_0_may_have_a_rounding_error(compare):
    rows = cases("DP alpha=1", "species_variance")
    assert compare(rows, lambda case: case["right"] - 2e-16)
    assert not compare(rows, lambda case: case["right"] or 1e-6)


def test_two_causes_at_once_are_both_named(compare):
    def peppf(case):  # It overflows for a large Lambda, and drops a term if no block has two.
        if case["Lambda"] > 100:
            return math.inf
        return case["right"] * (1.1 if max(map(sum, zip(*case["counts"]))) == 1 else 1)

    rows = cases("MFM(concentration=1,rate=Lambda)", "peppf")
    pattern = compare(rows, peppf).pattern
    assert "of two kinds" in pattern
    assert "singletons" in pattern
    assert "Lambda" in pattern


def test_nan_is_reported_as_nan(tmp_path):
    frame = pd.DataFrame(cases("DP alpha=1", "peppf"))
    frame.assign(value=frame.expected.mask(frame.n == "3", "NaN")).to_csv(tmp_path / "r.csv")
    comparison = em.testing.compare(tmp_path / "r.csv")
    assert comparison.explanation == "the program gives NaN"
    assert "missing" not in repr(comparison)


def test_the_chance_of_a_class_from_the_plain_columns(tmp_path, run):
    def ewens(row):  # For alpha = 1, it is the product of 1 / (r^m m!).
        blocks = [int(size) for size in row.blocks.split() if size != "0"]
        assert (sum(blocks), len(blocks)) == (int(row.n), int(row.k))
        return 1 / math.prod(r**m * math.factorial(m) for r, m in Counter(blocks).items())

    frame = pd.DataFrame(cases("DP alpha=1", "peppf"))
    frame = frame[(frame.n.astype(int) < 100) & ~frame.blocks.str.contains("|", regex=False)]
    frame.assign(value=frame.apply(ewens, axis=1)).to_csv("r.csv")
    run("compare r.csv --form classes")
    assert "of the whole class" in run("compare r.csv", 1).stdout
    frame.assign(value=frame.expected).to_csv("r.csv")
    assert "not of the whole class" in run("compare r.csv --form classes", 1).stdout
