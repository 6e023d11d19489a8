"""The ways to assign a statement's open letters to the model's parameters, its size and its count.

If every open letter is one of the model's own, each keeps its meaning. If any is not, all are open.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import sympy

from exact_mssp.meaning.claims.context import NEXT_LABEL, UNSTATED_SIZE, NextDraw
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.statements.links import Link
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import Limit

# What a letter may stand for, besides a parameter.
THE_SIZE, THE_COUNT, ANY_NUMBER = (sympy.Dummy(x) for x in ("size", "count", "any number"))
Assignment = dict[sympy.Symbol, sympy.Expr]

_USUAL = {"n": THE_SIZE, "N": THE_SIZE, "i": THE_SIZE, "k": THE_COUNT, "K": THE_COUNT}
_WHOLE_LETTERS = "nNmkKijlrJ"
_LIKELY = {"alpha": ("theta", "c", "M", "b", "gamma"), "sigma": ("d", "a", "alpha", "delta")}
_MOST_OPEN_LETTERS = 6


def placed_letters(link: Link) -> set[sympy.Symbol]:
    """Those whose place says what they are: sizes, indices, and the values of counts."""
    terms = sympy.Tuple(link.frame, link.truth, link.formula, link.data or ())
    parts = [x.args for x in terms.atoms(random.Random, NextDraw)]
    parts += [entry.indices for entry in terms.atoms(Entry)]
    parts += [x.args for moment in terms.atoms(random.Moment) for x in moment.atoms(sympy.Rel)]
    if link.data is None and not terms.has(UNSTATED_SIZE):
        parts += [x.limits for x in terms.atoms(sympy.Sum, sympy.Product) if x.has(random.Random)]
        parts += [weight.args for weight in terms.atoms(random.GibbsWeight)]
    placed = sympy.Tuple(*parts, link.data or ()).free_symbols
    if link.data is None and not terms.has(random.Random) and not random.is_about_the_model(terms):
        placed |= {x for x in terms.free_symbols if x.name in (*_WHOLE_LETTERS, "ell")}
    return {x for x in placed - {NEXT_LABEL} if not x.is_Dummy and x.name not in GREEK}


def free_letters(link: Link) -> set[sympy.Symbol]:
    """Those that may stand for any number, as t does in E[t^K]."""
    inside = sympy.Tuple(*sympy.Tuple(link.truth, link.formula).atoms(random.Moment)).free_symbols
    return {x for x in inside if x.name not in GREEK or x.name == "lambda"}


def bound_by_limits(term: Any) -> Any:
    """In lim_{k → ∞} of a plain formula, k is nothing else."""

    def is_of_a_formula(part: Any) -> bool:
        return isinstance(part, Limit) and not part.has(random.Random, random.Moment)

    def bound(limit: Limit) -> Limit:
        own = [x.left for x in limit.approaches if x.left.is_Symbol and len(x.left.name) == 1]
        return limit.xreplace({letter: sympy.Dummy(letter.name) for letter in own})

    return term.replace(is_of_a_formula, bound)


def meanings_of(process: Process, own: Mapping[str, sympy.Expr]) -> list[sympy.Expr]:
    """The parameters, and others that authors use in their place, as Mρ for DM's ρ."""
    meanings = list(own.values())
    if isinstance(process, GibbsType):
        derived = [process.discount, getattr(process, "total_concentration", process.discount)]
        meanings += [each for each in derived if each.free_symbols]
    return [*dict.fromkeys(meanings)]


def assignments(
    letters: Collection[sympy.Symbol],
    own: Mapping[str, sympy.Expr],
    meanings: Collection[sympy.Expr],
    free: Collection[sympy.Symbol],
    whole: Collection[sympy.Expr],
    keeps_names: bool,
) -> Iterator[Assignment]:
    """The likeliest first. `meanings` may have THE_SIZE and THE_COUNT; `whole` ones count."""
    usual = {name: meaning for name, meaning in _USUAL.items() if meaning in meanings} | dict(own)
    kept = {x: usual.get(x.name, ANY_NUMBER) for x in letters if x.name in usual or x in free}
    if len(kept) == len(letters):
        yield kept
    is_kept = keeps_names and len(kept) == len(letters)
    if is_kept:
        unnamed = set(own.values()) - set(kept.values())
        if ANY_NUMBER not in kept.values() or not unnamed:
            return
    fixed = {
        x: kept[x] for x in kept if kept[x] is THE_SIZE or (kept[x] is THE_COUNT and not whole)
    }
    others = sorted(set(letters) - set(fixed), key=str)
    if len(others) > _MOST_OPEN_LETTERS:
        return

    def options(letter: sympy.Symbol) -> list[sympy.Expr]:
        counts = {*whole, THE_SIZE, THE_COUNT}
        is_greek = letter.name.partition("_")[0] in GREEK
        barred = counts if is_greek else set(meanings) - counts if letter.name in _USUAL else set()
        if is_kept and kept[letter] is not ANY_NUMBER:
            return [kept[letter]]
        open_ = [x for x in meanings if x not in barred and x not in fixed.values()]
        return [*open_, ANY_NUMBER] if letter in free else open_

    ways = (dict(zip(others, chosen)) for chosen in itertools.product(*map(options, others)))
    distinct = (way | fixed for way in ways if _are_distinct(way.values()))
    yield from sorted((way for way in distinct if way != kept), key=_unlikeliness)


def _are_distinct(meanings: Collection[sympy.Expr]) -> bool:
    own = [each for each in meanings if each is not ANY_NUMBER]
    return len({*own}) == len(own) and not any(-each in own for each in own if each != 0)


def _unlikeliness(assignment: Assignment) -> int:
    def likelihood(letter: str, meaning: sympy.Expr) -> int:
        (base, _, index), (own, _, own_index) = letter.partition("_"), str(meaning).partition("_")
        is_usual = base in _LIKELY.get(own, ()) or _USUAL.get(letter) is meaning
        return int(index == own_index) + (2 if base == own or is_usual else 0)

    return -sum(likelihood(letter.name, meaning) for letter, meaning in assignment.items())
