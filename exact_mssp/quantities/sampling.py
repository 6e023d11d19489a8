"""Exact, seeded draws of partitions."""

import secrets

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.random_source import RandomSource
from exact_mssp.arithmetic.rationals import NotRationalError, Rationals
from exact_mssp.arithmetic.rounding import refine
from exact_mssp.partitions.counts import Sizes, read_count, sizes_text
from exact_mssp.partitions.labels import Labels, relabel
from exact_mssp.running.budget import capped, require, within_budget
from exact_mssp.running.progress import track
from exact_mssp.solving.evaluation import check_groups, require_numeric
from exact_mssp.solving.solver import Model, Solver, Task

# A choice that these leave undecided is made again with more; integrals are cheaper with few.
_DIGITS = 6


def sample(model: Model, sizes: Sizes, draws: int, seed: int | None) -> list[Labels]:
    draws = read_count(draws, "draws")
    first_seed = secrets.randbits(64) if seed is None else read_count(seed, "seed")
    check_groups(model, len(sizes))
    require_numeric(model, len(sizes), "sampling")
    work = f"taking {draws} draw(s) at sizes {sizes_text(sizes)}"
    require(capped(draws * (1 + 2 * sum(sizes))), work)

    def draw_all(field: Field[T]) -> list[Labels]:
        draw, source = Solver(field).solve(Task.SAMPLER, model, sizes), RandomSource(first_seed)
        return [relabel(draw(source)) for _ in track(range(draws), "draws", draws)]

    def attempt() -> list[Labels]:
        # A retry starts from the same seed, so it cannot favour draws that are easy to decide.
        try:
            return draw_all(Rationals())
        except NotRationalError:
            return draw_all(Balls(_DIGITS))

    return within_budget(work, lambda: refine(attempt, _DIGITS))
