"""Compares the exact law of a user's sampler, or of their Markov chain, with a model's."""

from __future__ import annotations

import contextlib
import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from exact_mssp.budget import within_budget
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError, OverrunError
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Sizes, as_rows, is_list, sizes_text
from exact_mssp.partitions.labels import Labels, label_columns, relabel
from exact_mssp.quantities.posterior import Posterior
from exact_mssp.testing.exact.uniform import USE_AN_AUDIT, logarithms_of_draws, other_uses_explained
from exact_mssp.testing.targets import LARGEST_ENUMERATED, enumerated_law, read_labels, target_sizes

Law = Mapping[Labels, float]

TOLERANCE = 1e-9
# Chances are sums of rounded products, and so may be this far off however small they are.
_ROUNDING = 1e-13
_DIGITS_SHOWN = 10
_OUT_OF_REACH = "the chain cannot reach every partition"


def check_sampler(
    draw: Callable[[Any], Any],
    process: Process | Posterior,
    sizes: Any = None,
    *,
    tolerance: float = TOLERANCE,
) -> Verdict:
    """Whether `draw(rng)` gives labels with the law of the process, or of a posterior.

    It is run down every branch of its random choices, so there is no seed and no false alarm.
    `rng` stands in for NumPy's `Generator` and for `random.Random`. `tolerance` is relative.

    >>> def draw(rng):
    ...     return [0, rng.choice(2, p=[1 / 3, 2 / 3])]
    >>> em.testing.check_sampler(draw, em.DP(2), sizes=[2]).status
    'agrees'
    >>> em.testing.check_sampler(draw, em.DP(1), sizes=[2]).reason
    'at sizes 2, the partition 1,1 is most off'
    """
    target = _Target(process, sizes, tolerance)
    with _running([draw]) as runs:
        law = within_budget("the sampler", lambda: runs.law(lambda rng: target.labels(draw(rng))))
        verdict = target.verdict(law, f"in its {runs.count} branches")
        if not verdict:
            runs.check_are_repeatable()
    return verdict


def check_step(
    step: Any,
    start: Any,
    process: Process | Posterior,
    sizes: Any = None,
    *,
    labels: Callable[[Any], Any] | None = None,
    tolerance: float = TOLERANCE,
) -> Verdict:
    """Whether the chain that `step(state, rng)` makes from `start` has the right stationary law.

    `labels(state)` gives a state's labels, if it is more than those. A step may be a list of
    updates, which is far cheaper than their sweep; a refutation then names the one at fault.

    >>> def step(labels, rng):
    ...     return (0, int(rng.random() < 2 / 3))
    >>> em.testing.check_step(step, (0, 0), em.DP(2), sizes=[2]).status
    'agrees'
    """
    from exact_mssp.testing.exact.chains import Chain, stationary_laws
    from exact_mssp.testing.exact.states import contents

    target, updates = _Target(process, sizes, tolerance), list(step) if is_list(step) else [step]
    labels_of = labels or (lambda state: state)
    target.labels(labels_of(start))

    def check() -> Verdict:
        before, chain = contents(start), Chain(updates, start, runs)
        if contents(start) != before:
            raise InputError(
                "the step changes `start` itself; it must use the state that it is given"
            )
        of_state = functools.cache(lambda x: target.labels(labels_of(chain.states.fresh(x))))

        def laws(matrix: Any) -> list[Law]:
            return [_collected(law, of_state) for law in stationary_laws(matrix)]

        sweep = functools.reduce(operator.matmul, chain.matrices())
        where = f"under the stationary law of its {len(chain.states)} states"
        verdicts = [target.of_a_chain(law, where) for law in laws(sweep)]
        if all(verdicts):
            return verdicts[0]
        runs.check_are_repeatable()
        failure = next(verdict for verdict in verdicts if not verdict)
        if failure.reason.startswith(_OUT_OF_REACH):  # Each update may be right, and one missing.
            return failure
        return replace(failure, reason=_blame(updates, chain, laws, target) + failure.reason)

    with _running(updates) as runs:
        return within_budget("the chain", check)


@contextlib.contextmanager
def _running(functions: Sequence[Any]) -> Iterator[Any]:
    from exact_mssp.testing.exact.chains import Runs

    if not functions or not all(map(callable, functions)):
        raise InputError("an exact check takes Python functions; for draws, use em.testing.audit")
    runs = Runs()
    try:
        with logarithms_of_draws(functions), other_uses_explained():
            yield runs
    except OverrunError as error:
        raise OverrunError(
            f"{error} The branches multiply, so use fewer observations, and give a sweep as a list "
            f"of its updates; or else {USE_AN_AUDIT}."
        ) from None
    finally:
        runs.check_global_generators()


def _collected(law: Mapping[Any, float], outcome: Callable[[Any], Labels]) -> Law:
    found: dict[Labels, float] = defaultdict(float)
    for each, chance in law.items():
        found[outcome(each)] += chance
    return found


class _Target:
    def __init__(self, process: Process | Posterior, sizes: Any, tolerance: float) -> None:
        self._sizes, self._tolerance = target_sizes(process, sizes), tolerance
        if not 0 <= tolerance < 1:
            raise InputError(f"the tolerance is {tolerance}, but must be in [0, 1)")
        if (law := enumerated_law(process, self._sizes)) is None:
            raise InputError(
                f"an exact check takes up to {LARGEST_ENUMERATED} observations; {USE_AN_AUDIT}"
            )
        self.law = law

    def labels(self, given: Any) -> Labels:
        return read_labels(given, self._sizes)

    def _off(self, law: Law, exact: Law) -> list[Labels]:
        def is_off(labels: Labels) -> bool:
            found, wanted = law.get(labels, 0), exact.get(labels, 0)
            return abs(found - wanted) > self._tolerance * wanted + _ROUNDING

        return sorted(filter(is_off, {*law, *exact}))

    def of_a_chain(self, law: Law, where: str) -> Verdict:
        if not (missed := [labels for labels in self._off(law, self.law) if labels not in law]):
            return self.verdict(law, where)
        first = max(missed, key=self.law.__getitem__)
        reason = (
            f"{_OUT_OF_REACH}, or cannot come back to it: it misses "
            f"{len(missed)} of the {len(self.law)}, such as {sizes_text(first)}"
        )
        return self._refutation(reason, first, self._sizes, 0, self.law[first])

    def verdict(self, law: Law, where: str) -> Verdict:
        if not self._off(law, self.law):
            return Verdict(
                "agrees",
                f"{where}, each of the {len(self.law)} partitions has its chance, to a relative "
                f"{self._tolerance:g}",
            )
        for sizes in sorted(itertools.product(*(range(n + 1) for n in self._sizes)), key=_order):
            first = functools.partial(_first_observations, sizes=self._sizes, kept=sizes)
            found, exact = _collected(law, first), _collected(self.law, first)
            if off := self._off(found, exact):
                break
        worst = max(off, key=lambda x: round(abs(found.get(x, 0) - exact.get(x, 0)), 13))
        where = "at sizes" if sizes == self._sizes else "among the first observations, of sizes"
        reason = f"{where} {sizes_text(sizes)}, the partition {sizes_text(worst)} is most off"
        return self._refutation(reason, worst, sizes, found.get(worst, 0), exact.get(worst, 0))

    @staticmethod
    def _refutation(reason: str, labels: Labels, sizes: Sizes, *chances: float) -> Verdict:
        found, wanted = (sympy.Float(x, _DIGITS_SHOWN) if x else sympy.S.Zero for x in chances)
        counts = [*map(list, as_rows(label_columns(labels, sizes), len(sizes)))]
        return Verdict("refuted", reason, None, {}, found, wanted, counts)

    def is_a_mixture_of(self, laws: Sequence[Law]) -> bool:
        from scipy.optimize import nnls

        every = [*{*self.law, *itertools.chain(*laws)}]
        columns = np.array([[law.get(labels, 0) for law in laws] for labels in every])
        wanted = np.array([self.law.get(labels, 0) for labels in every])
        return bool(nnls(columns, wanted)[1] <= self._tolerance / 10 + _ROUNDING)


def _order(sizes: Sizes) -> tuple[int, ...]:
    return sum(sizes), *(-size for size in sizes)


def _first_observations(labels: Labels, sizes: Sizes, kept: Sizes) -> Labels:
    starts = itertools.accumulate(sizes, initial=0)
    return relabel(x for start, size in zip(starts, kept) for x in labels[start : start + size])


def _blame(
    updates: Sequence[Any], chain: Any, laws: Callable[[Any], list[Law]], target: _Target
) -> str:
    """The updates that cannot keep the law even alone; or else those without which the rest can."""
    if len(updates) == 1:
        return ""
    try:
        chain.with_updates_in_any_order()
        matrices, turns = chain.matrices(), range(len(updates))

        def keep_it(chosen: Sequence[int]) -> bool:
            return target.is_a_mixture_of(laws(sum(matrices[i] for i in chosen) / len(chosen)))

        if alone := [turn for turn in turns if not keep_it([turn])]:
            return f"{_listed(alone, updates)} the law; "
        kinds = sympy.sift(turns, lambda turn: _name(updates[turn])).values()
        for groups in () if keep_it(turns) else ([[turn] for turn in turns], [*kinds]):
            others = ((own, [turn for turn in turns if turn not in own]) for own in groups)
            if len(found := [own for own, rest in others if rest and keep_it(rest)]) == 1:
                return f"{_listed(found[0], updates)} the law, which the others can keep; "
    except OverrunError:
        raise
    except Exception:  # An update may rely on the one before it, and then cannot be tried alone.
        return ""
    return ""


def _name(update: Any) -> str:
    function = update.func if isinstance(update, functools.partial) else update
    return str(getattr(function, "__name__", type(function).__name__))


def _listed(turns: Sequence[int], updates: Sequence[Any]) -> str:
    names = ", ".join(dict.fromkeys(_name(updates[turn]) for turn in turns))
    numbers = ", ".join(str(turn + 1) for turn in turns)
    return (
        f"update {numbers} ({names}) breaks"
        if len(turns) == 1
        else f"updates {numbers} ({names}) break"
    )
