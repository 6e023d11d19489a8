"""Gives a proved claim its written proof, with the claim as mathematics in the author's letters."""

from __future__ import annotations

import functools
from dataclasses import replace

import sympy

from exact_mssp.checking.finite_proofs import ANY_MASS, argument_for, masses_of
from exact_mssp.checking.verdict import Verdict
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import matrix_text
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.proofs.written import Fact, Proof
from exact_mssp.statements.claim import ANSWER, GROWTH, Claim
from exact_mssp.statements.wording import Spelling, model_in_latex, sentence


def written_proof(verdict: Verdict, claim: Claim, spelling: Spelling | None) -> Proof:
    """Return the proof of a proved claim, with the claim stated in the author's letters.

    Where no size is open, the argument is worked out when it is first asked for.
    """
    spelling = spelling or Spelling(has_groups=not claim.process.is_one_measure)
    is_finite = claim.is_finite and claim.relation not in GROWTH
    worked = functools.partial(argument_for, claim, spelling) if is_finite else None
    proof = verdict.proof or Proof(verdict.reason, "", worked=worked)
    truth, masses, counts = claim.truth, masses_of(claim), ""
    if truth is ANSWER and claim.question:
        truth, given = claim.question.statement, claim.question.counts
        counts = f" for the counts {matrix_text(given)}," if given else ""
    stated = sentence(truth, claim.relation, claim.formula, masses, spelling)
    named = _under(claim.process, stated, spelling, counts)
    letters = {x.name: spelling.name(x.name) for x in sympy.Tuple(*masses).free_symbols}
    letters |= spelling.parameters
    return replace(_with_lemmas_worded(proof, spelling), claim=named, letters=letters)


def _under(model: Process, stated: str, spelling: Spelling, counts: str = "") -> Fact:
    return Fact(("Under ", model_in_latex(model, spelling), f",{counts}"), [Abbreviation(stated)])


def _with_lemmas_worded(proof: Proof, spelling: Spelling) -> Proof:
    lemmas = [_with_lemmas_worded(lemma, spelling) for lemma in proof.lemmas]
    if proof.about is None:
        return replace(proof, lemmas=lemmas)
    model, term, formula = proof.about
    claim = _under(model, sentence(term, "==", formula, [ANY_MASS], spelling), spelling)
    return replace(proof, lemmas=lemmas, claim=claim, about=None)
