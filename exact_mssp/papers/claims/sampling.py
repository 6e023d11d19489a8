"""The claims of Sections 4 and 5 of the mSSP paper on how a sample is drawn."""

import itertools

import sympy

import exact_mssp as em
from exact_mssp.papers.claims.claim import PublishedClaim, on_cases
from exact_mssp.papers.claims.weights import SYMBOLIC, label_counts, symbolic

_A, _B = sympy.symbols("a b")


def _two_step_sampling() -> em.Verdict:
    example, masses, cases = symbolic(), [_A, _B], []
    law = list(example.process.law([2, 1]).partitions())
    for sets in itertools.product([{0}, {0, 1}], [{1}, {0, 1}], [{0}, {1}]):
        stated = sympy.S.Zero
        for labels, probability in law:
            for label in set(labels):
                cells = set.intersection(*(s for s, x in zip(sets, labels) if x == label))
                probability *= sum(masses[cell] for cell in cells)
            stated += probability
        cases.append((sets, stated, example.chance(list(zip([0, 0, 1], sets)), masses)))
    return on_cases(f"overlapping sets at sizes 2,1; {SYMBOLIC}", cases)


def _prediction() -> em.Verdict:
    example, cases = symbolic(), []
    before = example.patterns([0, 1])
    for group in (0, 1):
        after = example.patterns([0, 1, group])
        for labels, probability in before.items():
            step = example.process.predictive(label_counts(labels, [0, 1], 2), group + 1)
            for species, chance in enumerate([*step.seen, step.new], 1):
                cases.append(((labels, species), chance, after[(*labels, species)] / probability))
    return on_cases(f"every next draw after sizes 1,1; {SYMBOLIC}", cases)


CLAIMS = [
    PublishedClaim(
        "Theorem 4",
        "A sample has the law got by drawing a partition from the pEPPF, then a value from "
        "$P_0$ for each block.",
        "",
        _two_step_sampling,
    ),
    PublishedClaim(
        "Prop. 10",
        "The chance that the next draw is a given species, or a new one, is a ratio of pEPPFs.",
        "The counts have positive probability.",
        _prediction,
    ),
]
