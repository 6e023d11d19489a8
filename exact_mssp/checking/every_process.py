"""The verdict on a claim about every mSSP.

It passes if it is true in the free chances. If it is not, that refutes nothing, since not every
finite law is that of a process. So only a real model refutes it, and the verdict names that model.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

import sympy

from exact_mssp.checking.stages import Stages
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.models.additive import Additive
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.finite_weights import FiniteWeights
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.nested import Nested
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.statements.claim import GROWTH, Claim
from exact_mssp.terms import random

Judge = Callable[[Claim], Verdict]
_RANDOM_MODELS = 100


def judge_for_every_process(claim: Claim, judge: Judge) -> Verdict:
    """Return the verdict on a claim about every mSSP.

    `judge` gives the verdict under one model, which may have unknowns.
    """
    assert isinstance(claim.process, AnyProcess)
    # A free chance may be 0 or 1, at which a strict inequality could fail.
    is_for_examples = claim.relation in (*GROWTH, "<", ">")
    general = Verdict("undecided", "") if is_for_examples else judge(claim)
    has_cases = not claim.is_finite and claim.relation not in GROWTH
    if general.status in ("proved", "holds"):
        return replace(general, reason=_for_every(claim.process, general.reason))
    passed = 0
    groups = _groups_in(claim)
    models = [*_examples(claim.process, groups), *_extremes()]
    is_an_inequality = "<" in claim.relation or ">" in claim.relation
    if claim.is_finite and is_an_inequality:
        models += itertools.islice(_at_random(claim.process, groups), _RANDOM_MODELS)
    for model in models:
        with contextlib.suppress(InputError):  # What it is given may be impossible there.
            own = replace(claim, process=model)
            verdict = Stages(own).without_a_proof() if has_cases else judge(own)
            if verdict.status == "refuted":
                reason = f"under the model {model!r}, {verdict.reason}"
                return replace(verdict, reason=reason + _hint(claim, model, judge), expected=None)
            passed += bool(verdict)
    if passed and (general or is_an_inequality):
        return Verdict("agrees", f"true under each of {passed} models, which is not a proof")
    return Verdict(
        "undecided",
        "it does not follow from the addition rule, but no model was found to refute it",
    )


def _for_every(process: AnyProcess, reason: str) -> str:
    kind = "proper " * process.proper + "mSSP" + " with equal marginals" * process.equal_marginals
    grounds, mark, rest = reason.partition(";")
    return f"{grounds}, for every {kind}{mark}{rest}"


def _hint(claim: Claim, witness: Process, judge: Judge) -> str:
    """Return a remark for the verdict if the claim fails only because some mass is diffuse."""
    if isinstance(witness, Improper) and claim.relation == "==":
        proper = replace(claim.process, proper=True)  # type: ignore[call-arg]
        if judge(replace(claim, process=proper)).status in ("proved", "holds"):
            return " (it passes under proper-mSSP)"
    return ""


def _groups_in(claim: Claim) -> int:
    sides = sympy.Tuple(claim.sides, claim.question.statement if claim.question else ())
    measures = sides.atoms(random.Mass, random.Weight, random.AtomWeight)
    return max(
        2,
        *(int(x.group) for x in measures if x.group.is_Integer),
        *(len(x.observations) for x in sides.atoms(random.Random)),
        *(len(extent.data.sizes) for extent in claim.extents if extent.data),
    )


def _examples(process: AnyProcess, groups: int) -> Iterator[Process]:
    """Yield real models of the kind that `process` stands for, the plainest first."""
    half, numbers = sympy.S.Half, range(1, groups + 1)
    pitman_yor = PY(discount=half, concentration=1)
    yield DP(2)
    yield Independent(DP(2))
    yield Hierarchical(DP(2), base=DP(3))
    yield Nested(DP(2), Independent(pitman_yor))
    yield Additive(pitman_yor, shared=DM(concentration=1, categories=2), weights=half)
    if not process.equal_marginals:
        for order in (numbers, numbers[::-1]):
            weights = [sympy.Rational(1, 1 + j) for j in order]
            yield Additive([DP(j + 1) for j in order], shared=DP(1), weights=weights)
            yield Hierarchical([DP(10 ** (j - 1)) for j in order], base=pitman_yor)
            yield FiniteWeights([(1, [[x, 1 - x] for x in (half**j for j in order)])])
    if not process.proper:
        yield Improper(Hierarchical(DP(2), base=DP(3)), diffuse=half)
        yield Improper(DP(1), diffuse=1)
    if not process.proper and not process.equal_marginals:
        for order in (numbers, numbers[::-1]):
            yield FiniteWeights([(1, [[sympy.Rational(1, j)] for j in order])])


def _extremes() -> Iterator[Process]:
    """Yield models near the edges, where a bound that is wrong fails first."""
    large = sympy.Integer(10) ** 6
    yield from (DM(concentration=1, categories=1), DP(1 / large), DP(large))
    for discount in (sympy.S.Half, sympy.Rational(9, 10)):
        yield PY(discount=discount, concentration=-discount * sympy.Rational(9, 10))


def _at_random(process: AnyProcess, groups: int) -> Iterator[Process]:
    """Yield mixtures of a few atoms' weights, by which any mSSP can be approached."""
    generator = Random(0)

    def row(atoms: int) -> list[sympy.Expr]:
        shares = [generator.choice((0, 0, 1, 3)) for _ in range(atoms + (not process.proper))]
        shares[generator.randrange(len(shares))] += 1
        return [sympy.Rational(share, sum(shares)) for share in shares[:atoms]]

    while True:
        atoms, count = generator.randint(2, 4), generator.randint(1, 2)
        outcomes = [[row(atoms) for _ in range(groups)] for _ in range(count)]
        if process.equal_marginals:
            outcomes = [x[j:] + x[:j] for x in outcomes for j in range(groups)]
        yield FiniteWeights([(sympy.Rational(1, len(outcomes)), rows) for rows in outcomes])
