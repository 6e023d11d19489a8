"""Eqs. (6) to (8) of the mSSP paper, each summed here over its latent variables as printed.

Each is then written for any Gibbs-type parts, and proved equal to what the model's rule gives.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import sympy
from sympy.utilities.iterables import multiset_partitions

import exact_mssp as em
from exact_mssp.formulas.search import ProofSearch
from exact_mssp.papers.claims.claim import Correction, PublishedClaim, on_cases
from exact_mssp.papers.claims.weights import label_counts
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.terms.discrete import ALL, ArraySum, Entry, Indicator, Stirling
from exact_mssp.terms.random import GROUPS, SPECIES

Total = Callable[[Sequence[int], Sequence[int]], sympy.Expr]

_GROUP, _OTHER = em.process("GN"), em.process("PY")
_EPSILONS = sympy.symbols("epsilon_1 epsilon_2")
_V = sympy.Function("V")
_j, _d = sympy.symbols("j d", cls=sympy.Dummy, integer=True)


def _eppf(process: em.Process, species: Iterable[int]) -> sympy.Expr:
    return process.eppf([*Counter(species).values()])


def _sums_to_peppf(process: em.Process, total: Total, sizes: Sequence[int]) -> em.Verdict:
    groups = [j for j, size in enumerate(sizes) for _ in range(size)]
    cases = (
        (f"{process}, counts {label_counts(labels, groups, len(sizes))}", total(labels, groups), p)
        for labels, p in process.law(sizes).partitions()
    )
    return on_cases(f"every partition at sizes {','.join(map(str, sizes))} of {process}", cases)


def _over_tables(labels: Sequence[int], groups: Sequence[int]) -> sympy.Expr:
    total = sympy.S.Zero
    for tables in multiset_partitions(list(range(len(labels)))):
        if all(len({(groups[i], labels[i]) for i in table}) == 1 for table in tables):
            seating = (
                _GROUP.eppf([len(t) for t in tables if groups[t[0]] == j]) for j in {*groups}
            )
            total += _eppf(_OTHER, (labels[table[0]] for table in tables)) * sympy.prod(seating)
    return total


def _over_clusters(labels: Sequence[int], groups: Sequence[int]) -> sympy.Expr:
    total = sympy.S.Zero
    for clusters in multiset_partitions(sorted({*groups})):
        pooled = [[s for s, j in zip(labels, groups) if j in cluster] for cluster in clusters]
        if sum(len({*species}) for species in pooled) == len({*labels}):
            total += _OTHER.eppf([*map(len, clusters)]) * sympy.prod(
                _eppf(_GROUP, s) for s in pooled
            )
    return total


def _additive(
    own: em.Process,
    shared: em.Process,
    weights: Sequence[sympy.Expr | str],
    sizes: Sequence[int],
    as_printed: bool,
) -> em.Verdict:
    def over_sources(labels: Sequence[int], groups: Sequence[int]) -> sympy.Expr:
        total = sympy.S.Zero
        for sources in itertools.product(*({None, j} for j in groups)):
            if len({*zip(labels, sources)}) == len({*labels}):
                term = _eppf(shared, (s for s, source in zip(labels, sources) if source is None))
                for j, weight in enumerate(map(sympy.S, weights)):
                    exponent = sources.count(None) if as_printed else sizes[j] - sources.count(j)
                    term *= weight**exponent * (1 - weight) ** sources.count(j)
                    term *= _eppf(own, (s for s, source in zip(labels, sources) if source == j))
                total += term
        return total

    return _sums_to_peppf(em.Additive(own, shared=shared, weights=weights), over_sources, sizes)


def _any_gibbs(subscript: str) -> em.Process:
    """Return a Gibbs-type measure whose V is any function.

    The letter v tells one measure's V from another's.
    """
    label = sympy.Symbol(f"v_{subscript}")
    return em.Gibbs(discount=f"sigma_{subscript}", weight=lambda n, k: _V(n, k, label))


def _gibbs_eppf(
    size: sympy.Expr, blocks: sympy.Expr, block_weights: sympy.Expr, part: sympy.Expr | int
) -> sympy.Expr:
    """Return the EPPF of a Gibbs-type part, in which an empty partition has chance 1.

    `part` is a group's index, or 0.
    """
    label = sympy.Symbol("v_0") if part == 0 else Entry("v", part)
    return (Indicator(sympy.Eq(blocks, 0)) + Indicator(blocks >= 1) * _V(size, blocks, label)) * (
        block_weights
    )


def _over_species(
    factor: sympy.Expr, operator: Callable[..., sympy.Expr] = sympy.Product
) -> sympy.Expr:
    return operator(factor, (_d, 1, SPECIES))


def _block(size: sympy.Expr, part: sympy.Expr | int) -> sympy.Expr:
    discount = sympy.Symbol("sigma_0") if part == 0 else Entry("sigma", part)
    return sympy.RisingFactorial(1 - discount, sympy.Max(size, 1) - 1)


def _for_gibbs_parts(cases: em.Verdict, process: em.Process, stated: sympy.Expr) -> em.Verdict:
    """Return the verdict on the small cases, raised to a proof if one is found.

    The cases must hold, and the formula must be the model's for any number of groups.
    """
    parameters = {symbol.name: symbol for symbol in process.symbols()}
    search = ProofSearch(process, OpenQuestion.read(process, "peppf", {}), lambda _: None)
    if not cases or not replace(search, parameters=parameters).proof(stated):
        return cases
    reason = "for any Gibbs-type parts, all counts and any number of groups, factor by factor"
    return em.Verdict("proved", f"{reason}; also summed as printed in {cases.reason}")


def _hierarchical() -> em.Verdict:
    """Check eq. (6). The seatings of a cell's n observations at l tables weigh S(n, l) in all."""
    count, tables = Entry("n", _j, _d), Entry("l", _j, _d)
    seatings = _over_species(Stirling(count, tables, Entry("sigma", _j)))
    group = _gibbs_eppf(Entry("n", _j, ALL), Entry("l", _j, ALL), seatings, _j)
    served = _over_species(_block(Entry("l", ALL, _d), 0))
    base = _gibbs_eppf(Entry("l", ALL, ALL), SPECIES, served, 0)
    stated = ArraySum(base * sympy.Product(group, (_j, 1, GROUPS)), tables, 0, count)
    cases = _sums_to_peppf(em.Hierarchical(_GROUP, base=_OTHER), _over_tables, [2, 2])
    return _for_gibbs_parts(cases, em.Hierarchical(_any_gibbs("j"), base=_any_gibbs("0")), stated)


def _nested() -> em.Verdict:
    """Check eq. (7).

    The rule multiplies a clustering's EPPF by the pEPPF of its clusters, here the groups.
    """
    count = Entry("n", _j, _d)
    is_apart = _over_species(Indicator(sympy.Eq(count, 0) | sympy.Eq(count, Entry("n", ALL, _d))))
    species = _over_species(sympy.Min(1, count), sympy.Sum)
    cluster = _gibbs_eppf(Entry("n", _j, ALL), species, _over_species(_block(count, _j)), _j)
    nested = em.Nested(_OTHER, em.Independent(_GROUP))
    cases = _sums_to_peppf(nested, _over_clusters, [2, 1, 1])
    groups, clusters = _any_sample("groups"), _any_sample("clusters")
    if nested.joint(groups, clusters) != groups.chance(_OTHER) * clusters.chance(nested.inner):
        return em.Verdict("refuted", "the model's rule is not that product")
    stated = sympy.Product(is_apart * cluster, (_j, 1, GROUPS))
    return _for_gibbs_parts(cases, em.Independent(_any_gibbs("j")), stated)


def _any_sample(name: str) -> Any:
    """Return a sample whose chance under each model is a symbol."""
    return SimpleNamespace(chance=lambda model: sympy.Symbol(f"{name} under {model!r}"))


def _corrected_additive() -> em.Verdict:
    """Check eq. (8) as corrected.

    An entry of z is 1 if the group takes that species from its own measure.
    """
    count, is_own, everyone = Entry("n", _j, _d), Entry("z", _j, _d), Entry("n", ALL, _d)
    own, weight = _over_species(is_own * count, sympy.Sum), Entry("epsilon", _j)
    group = weight ** (Entry("n", _j, ALL) - own) * (1 - weight) ** own
    group *= _gibbs_eppf(own, Entry("z", _j, ALL), _over_species(_block(is_own * count, _j)), _j)
    left = everyone - sympy.Sum(is_own * count, (_j, 1, GROUPS))
    size, species = _over_species(left, sympy.Sum), SPECIES - Entry("z", ALL, ALL)
    shared = _gibbs_eppf(size, species, _over_species(_block(left, 0)), 0)
    body = shared * sympy.Product(group, (_j, 1, GROUPS))
    stated = ArraySum(body, is_own, 0, Indicator(sympy.Eq(count, everyone)))
    cases = _additive(_GROUP, em.process("DP"), _EPSILONS, [2, 1], as_printed=False)
    process = em.Additive(_any_gibbs("j"), shared=_any_gibbs("0"), weights="epsilon_j")
    return _for_gibbs_parts(cases, process, stated)


CLAIMS = [
    PublishedClaim(
        "Eq. (6)",
        "A hierarchical pEPPF is the sum, over seatings at tables, of the base's EPPF of the "
        "table counts times each group's EPPF of its tables.",
        "The sum is over set partitions into tables. The parts are of Gibbs type.",
        _hierarchical,
        "proved",
    ),
    PublishedClaim(
        "Eq. (7)",
        "A nested pEPPF is the sum, over clusterings of the groups, of the clustering's EPPF "
        "times each cluster's EPPF of its pooled counts.",
        "Different clusters share no species. Their measures are of Gibbs type.",
        _nested,
        "proved",
    ),
    PublishedClaim(
        "Eq. (8)",
        "An additive pEPPF is the sum, over the measure that each observation comes from, of "
        "$\\prod \\epsilon_j^{\\ell_0}(1-\\epsilon_j)^{\\ell_j}$ times the measures' EPPFs.",
        "The shared measure has $\\ell_0$ observations, and that of group $j$ has $\\ell_j$.",
        lambda: _additive(em.DP(1), em.DP(1), ["1/2", "1/3"], [1, 1], as_printed=True),
        "refuted",
        Correction(
            "The exponent of $\\epsilon_j$ is meant to be $I_j-\\ell_j$, group $j$'s own part "
            "of $\\ell_0$. The total $\\ell_0$ belongs in the shared measure's EPPF only.",
            _corrected_additive,
            "proved",
        ),
    ),
]
