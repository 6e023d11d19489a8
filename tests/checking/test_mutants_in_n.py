"""Mutants of the published formulas in n. `make mutants` tries all, and the suite a few of each."""

import itertools
import os
import random
import re

import pytest
import sympy
from plain_values import NoValueError, plain_value
from published_formulas import CASES, option, read_case, verify_as

from exact_mssp.checking.proving import Proving
from exact_mssp.checking.stages import Stages
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.terms.discrete import ArraySum, Entry
from exact_mssp.terms.random import GROUPS

RIGHT = [case for case in CASES if case["status"] != "refuted" and "1.8333" not in case["formula"]]
TRIED_OF_EACH = None if os.environ.get("EVERY_MUTANT") else 2
N, M = sympy.symbols("n m")
PARTS = [
    [[1]], [[2]], [[1, 1]], [[3]], [[2, 1]], [[1, 2]], [[1, 1, 1]], [[3, 1]], [[2, 2, 1]],
]  # fmt: skip


def changes(part):
    """Each way to spoil one place."""
    if part.is_Integer or (part.is_Symbol and (part.is_Dummy or part.name in ("n", "k", "m"))):
        yield from (part + 1, part - 1)
    if part.is_Add or part.is_Mul:
        for place, own in enumerate(part.args):
            others = part.args[:place] + part.args[place + 1 :]
            yield part.func(*others, -own) if part.is_Add else part.func(*others)
    if isinstance(part, (sympy.Sum, sympy.Product)):
        *inner, (index, first, last) = part.limits
        for low, high in [
            (first + 1, last),
            (first - 1, last),
            (first, last + 1),
            (first, last - 1),
        ]:
            yield part.func(part.function, *inner, (index, low, high))
    if isinstance(part, Entry):
        yield from (part + 1, part - 1)
        return
    changeable = 1 if isinstance(part, (sympy.Sum, sympy.Product, ArraySum)) else len(part.args)
    skipped = int(type(part).__name__ in ("Hypergeometric", "polygamma"))
    for place in range(skipped, changeable):
        for changed in changes(part.args[place]):
            yield part.func(*part.args[:place], changed, *part.args[place + 1 :])


def mutants(case, formula):
    found = [x for x in dict.fromkeys(changes(formula)) if not x.has(sympy.zoo, sympy.nan)]
    if N in formula.free_symbols and case["model"] in ("DP", "PY", "DM", "GN"):
        found += [formula + sympy.binomial(N, 25)] * (option(case, "--sizes") in ([], ["n"]))
    return found if TRIED_OF_EACH is None else random.Random(0).sample(found, TRIED_OF_EACH)


def fixed_values(case):
    pairs = (word.split("=") for word in case["options"][:2] if re.fullmatch(r"\w+=\d+", word))
    sizes = (("n", n) for n in option(case, "--sizes") if n.isdigit())
    return {name: int(value) for name, value in (*pairs, *sizes)}


def small_cases(case, formula):
    """Values by name and counts, at one point of the parameters."""
    names = sorted(symbol.name for symbol in formula.free_symbols)
    point = {name: sympy.Rational(3, 7 + 3 * i) for i, name in enumerate(names)} | {"M": 7}
    for counts, m in itertools.product(PARTS, (1, 3) if M in formula.free_symbols else (0,)):
        sizes = {"n": sum(counts[0]), "k": len(counts[0]), "m": m, "i": 1}
        sizes |= {"n_1": sum(counts[0]), "n_2": 2} | ({"J": 1} if "J" in names else {})
        yield point | sizes | fixed_values(case), counts


def differs(mutant, formula, values, counts):
    """None if the mutant has no value there."""
    right = plain_value(formula, values, counts)
    try:
        return abs(plain_value(mutant, values, counts) - right) > 1e-35
    except NoValueError:
        return None


def is_left_with_a_bare_count_of_groups(mutant, formula):
    def is_over_groups(part):
        loops = part.atoms(sympy.Sum, sympy.Product)
        return any(last == GROUPS for loop in loops for _, _, last in loop.limits)

    return mutant.has(GROUPS) and is_over_groups(formula) and not is_over_groups(mutant)


@pytest.mark.long
@pytest.mark.parametrize("case", RIGHT, ids=[case["about"] for case in RIGHT])
def test_a_mutant_is_refuted_if_it_changes_the_value_and_its_witness_is_true(case, record_property):
    formula = read_case(case).sides[-1].value
    for mutant in mutants(case, formula):
        if is_left_with_a_bare_count_of_groups(mutant, formula):
            with pytest.raises(InputError, match="J is the number of groups"):
                verify_as(case, mutant)
            continue
        verdict = verify_as(case, mutant)
        record_property("verdict", verdict.status)
        if verdict.status == "refuted":
            unused = dict.fromkeys(map(str, formula.free_symbols), sympy.Rational(2, 3)) | {"M": 7}
            values = unused | fixed_values(case) | verdict.witness
            if "J" in values:
                values["J"] = len(verdict.counts)
            found = differs(mutant, formula, values, verdict.counts or [[1]])
            assert found is (None if verdict.formula_value is sympy.nan else True), mutant
        else:
            seen = [differs(mutant, formula, *each) for each in small_cases(case, formula)]
            assert True not in seen, mutant
            assert verdict or None in seen or "evaluated" in verdict.reason, mutant


PROVED = [case for case in RIGHT if case["status"] == "proved"][:: 4 if TRIED_OF_EACH else 1]


@pytest.mark.long
@pytest.mark.parametrize("case", PROVED, ids=[case["about"] for case in PROVED])
def test_a_wrong_mutant_that_goes_straight_to_the_prover_is_not_proved(case, monkeypatch):
    def by_the_prover_alone(stages, _up_to):
        proof = Proving(stages._claim, stages._counted, least_more=1).proof()
        return Verdict("proved" if proof else "undecided", "")

    if TRIED_OF_EACH:  # A proof that must fail is long.
        monkeypatch.setattr("exact_mssp.formulas.search._FULL_EFFORT", 1000)
    monkeypatch.setattr(Stages, "verdict", by_the_prover_alone)
    formula = read_case(case).sides[-1].value
    for mutant in mutants(case, formula):
        if True in (differs(mutant, formula, *each) for each in small_cases(case, formula)):
            assert verify_as(case, mutant).status != "proved", mutant
