"""Chooses the cases of a vector file: the inputs on which implementations have gone wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Rational

from exact_mssp.checking.space import Point, Space
from exact_mssp.errors import InputError
from exact_mssp.frozen import Value
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import ask

QUANTITIES = ("peppf", "predictive", "tie_within", "tie_across", "species_count")

# Dyadic, so that a double holds each exactly; and all different, so that a swap shows.
_SHARES = [
    Rational(share) for share in ["3/8", "5/8", "3/16", "11/16", "7/16", "13/16", "5/16", "9/16"]
]
_STEPS = [Rational(step) for step in ["5/2", "7/4", "3/4", "13/4", "9/8", "11/2", "5/8", "15/4"]]
_NEAR, _FAR = Rational(1, 1024), Rational(1024)

_MATRICES = {
    "one observation": [[1], [0]],
    "a tie within a group": [[2], [0]],
    "a tie across groups": [[1], [1]],
    "two species, none shared": [[1, 0], [0, 1]],
    "one block": [[3], [2]],
    "all singletons": [[1, 1, 1, 0, 0], [0, 0, 0, 1, 1]],
    "unequal groups": [[3, 2, 1], [0, 1, 0]],
    "an empty group": [[0, 0], [2, 1]],
    "equal columns": [[1, 1, 2], [1, 1, 0]],
    "not its own transpose": [[2, 1], [2, 0]],
    "three groups": [[2, 0], [1, 1], [0, 1]],
}
_PREDICTED = ("one observation", "unequal groups", "an empty group", "not its own transpose")
_LARGE_MATRICES = {
    "a count past 64-bit Stirling numbers": [[26, 1], [2, 0]],
    "a count whose factorial overflows a double": [[180, 3], [2, 0]],
    "a probability that may underflow a double": [[2] * 150, [0] * 150],
}
_LARGE_SIZES = {
    "sizes past 64-bit Stirling numbers": ([26, 4], [1, 2, 13]),
    "sizes whose factorial overflows a double": ([180, 0], [1, 2, 90, 180]),
}


@dataclass(frozen=True)
class Case(Value):
    """A quantity with its arguments, as `verify` takes them."""

    quantity: str
    arguments: dict[str, Any]
    why: str

    def value(self, process: Process) -> sympy.Expr:
        return ask(self.quantity, **self.arguments).of(process)

    @property
    def size(self) -> int:
        if "counts" in self.arguments:
            return sum(map(sum, self.arguments["counts"]))
        return sum(self.arguments.get("sizes", [2]))


def settings(process: Process, groups: int) -> dict[str, tuple[str, Point]]:
    """For the symbols left in a model, sets of values by name, each with its reason."""
    space = Space(process.parameters(groups))
    if not space.domains:
        return {"given": ("the parameters given", {})}

    def point(value: Any) -> Point:
        return space.resolved({s: value(i, s, d) for i, (s, d) in enumerate(space.domains.items())})

    def typical(index: int, symbol: sympy.Symbol, _: Any) -> sympy.Expr:
        step = Rational(2 - index // 2 % 2) if space.is_whole(symbol) else _STEPS[index % 8]
        return space.at(symbol, _SHARES[index % 8], step)

    def low(index: int, symbol: sympy.Symbol, domain: Any) -> sympy.Expr:
        return space.at(symbol, _NEAR, sympy.S.One if space.is_whole(symbol) else _NEAR)

    def on_bound(index: int, symbol: sympy.Symbol, domain: Any) -> sympy.Expr:
        if domain.includes_upper and index % 2:
            return domain.upper
        return domain.lower if domain.includes_lower else typical(index, symbol, domain)

    def negative(index: int, symbol: sympy.Symbol, domain: Any) -> sympy.Expr:
        return domain.lower / 2 if domain.lower.free_symbols else typical(index, symbol, domain)

    candidates = {
        "typical": ("parameters away from 1", point(typical)),
        "low": ("parameters near their lower bounds", point(low)),
        "high": (
            "parameters large or near their upper bounds",
            point(lambda _, s, d: space.at(s, 1 - _NEAR, _FAR)),
        ),
        "bound": ("parameters on their bounds", point(on_bound)),
        "negative": ("a negative concentration", point(negative)),
    }
    chosen: dict[str, tuple[str, Point]] = {}
    for name, (why, values) in candidates.items():
        if space.admits(values) and all(values != other for _, other in chosen.values()):
            chosen[name] = why, values
    if not chosen:
        raise InputError("no standard values fit this model's parameters; give each a value")
    return chosen


def cases(process: Process, groups: int, include_large: bool) -> Iterator[Case]:
    """Each case once, fitted to the number of groups."""
    seen = []
    for case in _all_cases(process, groups, include_large):
        if (case.quantity, case.arguments) not in seen:
            seen.append((case.quantity, case.arguments))
            yield case


def _all_cases(process: Process, groups: int, include_large: bool) -> Iterator[Case]:
    matrices = _MATRICES | (_LARGE_MATRICES if include_large else {})
    for why, rows in matrices.items():
        if groups == 1 and ("group" in why or "shared" in why) and "within" not in why:
            continue
        if len(rows) > 2 and (process.group_count == 2 or not include_large):
            continue
        counts = _fitted(rows, groups)
        yield Case("peppf", {"counts": counts}, why)
        for group in range(1, min(groups, 2) + 1) if why in _PREDICTED else ():
            for species in (1, "new"):
                yield Case(
                    "predictive", {"counts": counts, "group": group, "species": species}, why
                )
    for group in range(1, min(groups, 2) + 1):
        yield Case("tie_within", {"group": group}, "a tie within a group")
    if groups > 1:
        yield Case("tie_across", {"groups": [1, 2]}, "a tie across groups")
    whole_law = {"a whole law, which totals 1": ([3, 2], [1, 2, 3, 4, 5])}
    for why, (sizes, counts_of_species) in (
        whole_law | (_LARGE_SIZES if include_large else {})
    ).items():
        fitted = [sum(row) for row in _fitted([[size] for size in sizes], groups)]
        for count in counts_of_species:
            yield Case("species_count", {"sizes": fitted, "count": count}, why)


def _fitted(rows: list[list[int]], groups: int) -> list[list[int]]:
    """Pooled into one row, or padded with empty groups."""
    if groups == 1:
        return [[*map(sum, zip(*rows))]]
    return rows + [[0] * len(rows[0])] * (groups - len(rows))
