"""A user's own process, from its pEPPF or from the story of how a sample is drawn."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import PROBABILITY, Domain, Parameter
from exact_mssp.components.user_function import read_function
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.partitions.branches import Choose, every_branch
from exact_mssp.partitions.classes import multiplicity
from exact_mssp.partitions.counts import Columns, Sizes, as_rows, canonical, is_list, read_count
from exact_mssp.partitions.labels import Labels, label_columns, observation_groups, relabel
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public, stored
from exact_mssp.syntax.values import has_a_float, read_computed, read_value

Rows = list[list[int]]

# Enough for weights in single precision.
_ROUNDING_ERROR = 1e-5


@stored
def peppf_probes(groups: int) -> list[tuple[Rows]]:
    """Return counts for each group alone and for all together, to bring in every parameter."""
    alone = [[[2 * (row == j)] for row in range(groups)] for j in range(groups)]
    return [(rows,) for rows in (*alone, [[1]] * groups, [[2], *[[1]] * (groups - 1)])]


_probes = peppf_probes  # Its name in the results that version 0.3.0 pickled.


def _plain(value: sympy.Expr) -> sympy.Expr:
    """Return the value with its symbols' assumptions dropped.

    The domain is given apart, so a symbol is known by its name alone.
    """
    return value.xreplace({symbol: sympy.Symbol(symbol.name) for symbol in value.free_symbols})


def _read_domain(given: Any, name: str) -> dict[str, tuple[sympy.Expr, ...]] | None:
    """Return each symbol's value, which is at first the symbol itself, and its two ends."""
    if given is None:
        return None
    if not isinstance(given, Mapping) or not all(
        isinstance(ends, (list, tuple)) and len(ends) > 1 for ends in given.values()
    ):
        raise InputError(f'{name} is {given!r}, but must be like {{"alpha": (0, None)}}')

    def end(value: object, infinite: sympy.Expr) -> sympy.Expr:
        return infinite if value in (None, infinite) else _plain(read_value(value, "an end"))

    return {
        str(key): (*(rest or [sympy.Symbol(str(key))]), end(lower, -sympy.oo), end(upper, sympy.oo))
        for key, (*rest, lower, upper) in given.items()
    }


@stored
@dataclass(frozen=True)
class _Exact:
    """Calls a user's pEPPF with at least `least_groups` rows, and requires exact values of it."""

    function: Callable[[Rows], Any]
    least_groups: int

    def __call__(self, rows: Rows) -> sympy.Expr:
        missing = self.least_groups - len(rows)
        rows = [*map(list, rows), *([0] * len(rows[0]) for _ in range(missing))]
        value = self.function([list(row) for row in rows])
        if has_a_float(value):
            raise InputError(f"at counts {rows} the pEPPF is a float; use Fraction or SymPy")
        return _plain(read_value(value, f"the pEPPF at counts {rows}"))


_Checked = _Exact  # Its name in the results that version 0.3.0 pickled.


@stored
@dataclass(frozen=True)
class _Told:
    """Computes the pEPPF that a story gives."""

    story: Callable[[list[int], Choose], Sequence[Any]]

    def __call__(self, rows: Rows) -> sympy.Expr:
        labels = relabel(d for row in rows for d, count in enumerate(row) for _ in range(count))
        return self._law(tuple(map(sum, rows))).get(labels, sympy.S.Zero)

    @functools.cached_property
    def _law(self) -> Callable[[Sizes], dict[Labels, sympy.Expr]]:
        return functools.cache(self._played)

    def __getstate__(self) -> dict[str, Any]:
        return {"story": self.story}

    def _played(self, sizes: Sizes) -> dict[Labels, sympy.Expr]:
        field, groups = Symbolic(), [group + 1 for group in observation_groups(sizes)]
        floats: list[Any] = []

        @functools.cache
        def chances(*weights: Any) -> list[Any]:
            floats.extend(filter(has_a_float, weights))
            values = [_plain(read_computed(weight, "a weight")) for weight in weights]
            if any(value.is_negative for value in values) or sympy.Add(*values) == 0:
                raise InputError(f"the weights {values} must be at least 0, and not all 0")
            numbers = [*map(field.number, values)]
            return [number / field.sum(numbers) for number in numbers]

        def run(choose: Choose) -> Labels:
            labels = self.story(list(groups), lambda weights: choose(chances(*weights)))
            if not is_list(labels) or len(labels) != len(groups):
                raise InputError(f"for the groups {groups} a story must give {len(groups)} labels")
            if not all(isinstance(label, Hashable) for label in labels):
                raise InputError(f"a story gave {labels}, but a label is a number or a word")
            return relabel(labels)

        found = field.collect((labels, field.one * chance) for chance, labels in every_branch(run))
        law = {labels: field.to_sympy(chance) for labels, chance in found.items() if chance != 0}
        _check_exchangeable(law, sizes, bool(floats))
        return law


def _check_exchangeable(law: Mapping[Labels, sympy.Expr], sizes: Sizes, had_floats: bool) -> None:
    """Refuse a law in which the order of a group's observations matters."""
    alike: dict[Columns, list[Labels]] = {}
    for labels in sorted(law):
        alike.setdefault(canonical(label_columns(labels, sizes)), []).append(labels)
    for columns, (first, *others) in alike.items():
        unequal = (x for x in others if law[x] != law[first] and _differ(law[x], law[first]))
        if (other := next(unequal, None)) is not None:
            problem = f"{list(other)} have {law[other]}"
        elif 1 + len(others) < multiplicity(columns):
            problem = "in another order they cannot occur"
        else:
            continue
        if had_floats and other and _is_a_rounding_error(law[other] / law[first] - 1):
            raise InputError(
                f"at sizes {list(sizes)} the story's weights are floats that have been rounded, "
                "so its law has no exact value; use Fraction or SymPy numbers"
            )
        raise InputError(
            f"the story is not partially exchangeable: at sizes {list(sizes)} the "
            f"labels {list(first)} have chance {law[first]}, but {problem}"
        )


def _differ(first: sympy.Expr, second: sympy.Expr) -> bool:
    return sympy.cancel(first - second) != 0 and first.equals(second) is False


def _is_a_rounding_error(share: sympy.Expr) -> bool:
    at_a_point = share.xreplace(dict.fromkeys(share.free_symbols, sympy.Rational(1, 7)))
    return bool(at_a_point.is_finite and abs(at_a_point) < _ROUNDING_ERROR)


@public
@dataclass(frozen=True, init=False)
class MSSP(Process):
    """`MSSP` is the process with a given pEPPF.

    `peppf(counts)` takes a row for each group and gives an exact value. `domain` has the open
    range of each symbol, and `groups` fixes their number. It is checked as it is used,
    and refused with a case that fails.

    >>> apart = em.MSSP(lambda counts: int(all(max(row) == sum(row) for row in counts)
    ...                                    and all(max(c) == sum(c) for c in zip(*counts))))
    >>> apart.tie_within(), apart.tie_across()
    (1, 0)
    """

    given: Any
    _: KW_ONLY
    domain: Any = argument(_read_domain, default=None)
    groups: int | None = None

    treats_groups_alike = False
    is_users_own = True
    _given_as = "peppf"

    def __init__(self, peppf: Any, *, domain: Any = None, groups: int | None = None) -> None:
        count = None if groups is None else read_count(groups, "groups", 1)
        if callable(peppf):
            peppf = _Exact(self._as_a_peppf(peppf), count or 2)
        given = read_function(peppf, self._given_as, PROBABILITY, peppf_probes)
        object.__setattr__(self, "given", given)
        object.__setattr__(self, "domain", domain)
        object.__setattr__(self, "groups", count)
        self.__post_init__()

    @staticmethod
    def _as_a_peppf(function: Callable[..., Any]) -> Callable[[Rows], Any]:
        return function

    @property
    def group_count(self) -> int | None:
        return self.groups

    def conditions(self) -> list[Parameter]:
        ranges = (self.domain or {}).items()
        return [Parameter(name, value, Domain(*ends)) for name, (value, *ends) in ranges]

    def parameters(self, groups: int) -> list[Parameter]:
        return [*self.conditions(), *super().parameters(self.groups or max(groups, 2))]

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        rows = [list(row) for row in as_rows(columns, len(sizes))]
        return solver.field.number(self.given.value(rows))


@public
class Story(MSSP):
    """A `Story` is the process that a generative scheme gives, found by taking every branch.

    `story(groups, choose)` is given the group of each observation, from 1, and gives a label for
    each. `choose(weights)` gives an index, with chances in proportion to the weights, which may be
    SymPy expressions. The other arguments are those of `MSSP`.

    >>> coin = em.Story(lambda groups, choose: [choose(["p", "1 - p"]) for _ in groups],
    ...                 domain={"p": (0, 1)})
    >>> em.verify(coin, "P(X_1 = X_2) = p^2 + (1-p)^2").status
    'proved'
    """

    _given_as = "story"

    def __init__(self, story: Any, *, domain: Any = None, groups: int | None = None) -> None:
        super().__init__(story, domain=domain, groups=groups)

    @staticmethod
    def _as_a_peppf(function: Callable[..., Any]) -> Callable[[Rows], Any]:
        return _Told(function)
