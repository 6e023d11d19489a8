"""Exact, seeded draws of partitions."""

from __future__ import annotations

import secrets

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.base import Arithmetic
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.arithmetic.rationals import NotRationalError, Rationals
from exact_mssp.arithmetic.rounding import refine
from exact_mssp.limits import capped, require
from exact_mssp.partitions.counts import Sizes, read_count, sizes_text
from exact_mssp.partitions.labels import Labels, relabel
from exact_mssp.progress import track
from exact_mssp.quantities.evaluation import Model, check_groups, require_numeric

# Enough that a choice between irrational probabilities is all but never left undecided.
_DIGITS = 25


def sample(model: Model, sizes: Sizes, draws: int, seed: int | None) -> list[Labels]:
    draws = read_count(draws, "draws")
    first_seed = secrets.randbits(64) if seed is None else read_count(seed, "seed")
    check_groups(model, len(sizes))
    require_numeric(model, len(sizes), "sampling")

    def draw_all(arithmetic: Arithmetic) -> list[Labels]:
        rule, chance = model.rule(arithmetic), Chance(first_seed)
        steps = capped(draws) * (3 + capped(rule.draw_cost(sizes)))
        require(steps, f"taking {draws} draw(s) at sizes {sizes_text(sizes)}")
        return [relabel(rule.draw(sizes, chance)) for _ in track(range(draws), "draws", draws)]

    def attempt() -> list[Labels]:
        # A retry starts from the same seed, so it cannot favour draws that are easy to decide.
        try:
            return draw_all(Rationals())
        except NotRationalError:
            return draw_all(Balls(_DIGITS))

    return refine(attempt, _DIGITS)
