"""Compares the exact law of a user's sampler, or of their Markov chain, with a model's."""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy

from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.errors import InputError, NeedsAnAuditError, OverrunError
from exact_mssp.running.budget import within_budget
from exact_mssp.testing.exact.following import following
from exact_mssp.testing.exact.runs import Runs
from exact_mssp.testing.exact.states import RESIDUE, CoarseKeyError, States, contents
from exact_mssp.testing.exact.uniform import other_uses_explained
from exact_mssp.testing.exact_comparison import LawComparer, OutcomeChances, law_of
from exact_mssp.testing.forms.choice import form_of
from exact_mssp.testing.forms.form import DrawForm, DrawOutcome
from exact_mssp.testing.forms.with_parameters import WithParameters
from exact_mssp.testing.functions import (
    first_state,
    generator_of,
    name_of,
    seeded,
    with_its_generator,
)
from exact_mssp.testing.targets import LARGEST_ENUMERATED, Target
from exact_mssp.testing.user_files import UserFiles

if TYPE_CHECKING:
    from exact_mssp.testing.exact.chains import ExploredChain


def check_sampler(
    draw: Any,
    process: Target,
    sizes: Any = None,
    *,
    counts: Any = None,
    form: str | None = None,
    labels: Any = None,
    parameters: Mapping[str, Any] | None = None,
    generator: Any = None,
    tolerance: float | None = None,
) -> Verdict:
    """Return whether `draw()` gives labels with the law of the process, or of a posterior.

    It is run down every branch of its random choices, so there is no seed and no false alarm. It
    may draw from `random`, NumPy or SciPy as it likes, or take an argument `rng`, whose kind is
    `generator`. A function may also be named by its place, as in "crp.R:draw" or "crp.py:draw".
    The other options are those of `check_step`.

    >>> import random
    >>> def draw():
    ...     return [0, int(random.random() < 2 / 3)]
    >>> em.testing.check_sampler(draw, em.DP(2), sizes=[2]).status
    'agrees'
    >>> em.testing.check_sampler(draw, em.DP(1), sizes=[2]).reason
    'at sizes 2, the partition 1,1 is most off'
    """
    with UserFiles() as files:
        check = _Check(form_of(form, process, sizes, counts), labels, parameters, tolerance, files)
        if len(functions := files.updates(draw)) != 1:
            raise InputError("a sampler is one function; for a list of updates, check a step")
        sampler = with_its_generator(functions[0], 0, generator_of(generator, _SEED))
        with _running(functions):
            return within_budget("the sampler", lambda: check.of_a_sampler(sampler))


def check_step(
    step: Any,
    start: Any,
    process: Target,
    sizes: Any = None,
    *,
    counts: Any = None,
    form: str | None = None,
    labels: Any = None,
    parameters: Mapping[str, Any] | None = None,
    key: Any = None,
    generator: Any = None,
    tolerance: float | None = None,
) -> Verdict:
    """Return whether the chain that `step(state)` makes from `start` has the right stationary law.

    A step may be a list of updates, which is far cheaper than their sweep; a refutation then names
    the one at fault. `start` is a state, or a function that makes one. If a state is more than its
    draw, `labels(state)` gives that. `key(state)` gives all that a step reads, and so leaves out
    counters and stale slots. The `form` of a draw is "labels", "sizes", "count" or "clusters".

    Given the `counts` of the species, the form is "tables", "table-sizes", "table-counts",
    "clusters", "sources" or "parameters", and its law is the augmented pEPPF divided by the pEPPF.
    `parameters` has a function of the state for each parameter to be tested with it. `tolerance`
    is relative, and 1e-9 for doubles.

    >>> def step(labels, rng):
    ...     return (0, int(rng.random() < 2 / 3))
    >>> em.testing.check_step(step, (0, 0), em.DP(2), sizes=[2]).status
    'agrees'
    """
    with UserFiles() as files:
        check = _Check(form_of(form, process, sizes, counts), labels, parameters, tolerance, files)
        functions, rng = files.updates(step), generator_of(generator, _SEED)
        updates = [with_its_generator(function, 1, rng) for function in functions]
        with seeded(_SEED):
            state, key = first_state(files.found(start), rng), files.found(key)
        with _running(functions):
            return within_budget("the chain", lambda: check.of_a_chain(updates, state, key))


# It decides only a random start, and the values of draws on which nothing depends. A user's own
# generator is unlikely to have it, and so is not taken for a copy of `rng`.
_SEED = 2_718_281_828
_SEED_PASSED_OVER = "that is with fresh draws, though it sets the same seed at every call"


@contextlib.contextmanager
def _running(functions: Sequence[Any]) -> Iterator[None]:
    try:
        with following(functions), other_uses_explained():
            yield
    except OverrunError as error:
        raise OverrunError(
            f"{error} The branches multiply, so use fewer observations, and give a sweep as a list "
            "of its updates; or else use an audit."
        ) from None


class _Check:
    def __init__(
        self,
        form: DrawForm,
        labels: Any,
        parameters: Mapping[str, Any] | None,
        tolerance: float | None,
        files: UserFiles,
    ) -> None:
        self._labels, self._parameters = files.found(labels), files.parameters(parameters)
        if form.name == "parameters" and not self._parameters:
            raise InputError("given its counts, this model has only its parameters to be tested")
        self._form = WithParameters(form, [*self._parameters]) if self._parameters else form
        if self._form.law is None:
            raise NeedsAnAuditError(f"an exact check takes up to {LARGEST_ENUMERATED} observations")
        self._runs = Runs()
        self._comparison = LawComparer(self._form, self._form.law, tolerance, self._runs.observed)

    def _outcome(self, state: Any) -> DrawOutcome:
        draw = self._labels(state) if self._labels else state
        values = [float(of_the_state(state)) for of_the_state in self._parameters.values()]
        try:
            return self._form.read_given((draw, values) if values else draw)
        except InputError as error:
            if cause := self._runs.observed.other_cause:
                raise NeedsAnAuditError(f"{error}; or {cause}") from None
            raise

    def of_a_sampler(self, draw: Callable[[], Any]) -> Verdict:
        law = self._runs.law(lambda: self._outcome(draw()))
        return self._finished(self._comparison.verdict(law, f"in its {self._runs.count} branches"))

    def of_a_chain(self, updates: Sequence[Any], start: Any, key: Any) -> Verdict:
        before = contents(start)
        try:
            verdict = self._of_states(updates, start, States(key, RESIDUE))
        except CoarseKeyError:
            if key:
                raise
            # A float that is all but 0 was no residue of rounding, but a density or the like.
            verdict = self._of_states(updates, start, States(None, 0))
        if contents(start) != before:
            raise InputError(
                "the step changes the start itself; it must use the state that it gets"
            )
        return verdict

    def _of_states(self, updates: Sequence[Any], start: Any, states: States) -> Verdict:
        from exact_mssp.testing.exact.chains import ExploredChain, stationary_laws

        outcome = functools.cache(lambda number: self._outcome(states.first[number]()))
        outcome(states.number(start))

        def laws(matrix: Any) -> list[OutcomeChances]:
            return [law_of(outcome, law) for law in stationary_laws(matrix)]

        chain = ExploredChain(updates, start, states, self._runs)
        tried = chain.try_variants(self._outcome)
        where = f"under the stationary law of its {len(states)} states"
        stationary = laws(functools.reduce(operator.matmul, chain.matrices()))
        verdict = self._finished(weakest(self._comparison.of_a_chain(x, where) for x in stationary))
        if verdict:
            return replace(verdict, reason="; ".join(filter(None, [verdict.reason, tried])))
        # If it misses an outcome, each update may be right, and one may be missing.
        if verdict.status != "refuted" or any(map(self._comparison.missed_by, stationary)):
            return verdict
        blame = _blame(updates, chain, laws, self._comparison)
        return replace(verdict, reason=blame + verdict.reason)

    def _finished(self, verdict: Verdict) -> Verdict:
        self._runs.check_are_repeatable(is_in_doubt=not verdict)
        notes = [verdict.reason, *[_SEED_PASSED_OVER] * bool(self._runs.own_seeds)]
        if carried := self._runs.observed.carried:
            notes.append(f"no choice was seen to use {carried}")
        return replace(verdict, reason="; ".join(notes)) if verdict else verdict


def _blame(
    updates: Sequence[Any],
    chain: ExploredChain,
    laws: Callable[[Any], list[OutcomeChances]],
    comparison: LawComparer,
) -> str:
    """Return words that name the updates at fault, or "" if none can be named.

    They are those that cannot keep the law alone, or else those without which the rest can.
    """
    if len(updates) == 1:
        return ""
    try:
        chain.with_updates_in_any_order()
        matrices, turns = chain.matrices(), range(len(updates))

        def keep_it(chosen: Sequence[int]) -> bool:
            return comparison.is_a_mixture_of(laws(sum(matrices[i] for i in chosen) / len(chosen)))

        if alone := [turn for turn in turns if not keep_it([turn])]:
            return f"{_listed(alone, updates)} the law; "
        kinds = sympy.sift(turns, lambda turn: name_of(updates[turn])).values()
        for groups in () if keep_it(turns) else ([[turn] for turn in turns], [*kinds]):
            others = ((own, [turn for turn in turns if turn not in own]) for own in groups)
            if len(found := [own for own, rest in others if rest and keep_it(rest)]) == 1:
                return f"{_listed(found[0], updates)} the law, which the others can keep; "
    except OverrunError:
        raise
    except Exception:  # An update may rely on the one before it, and then cannot be tried alone.
        return ""
    return ""


def _listed(turns: Sequence[int], updates: Sequence[Any]) -> str:
    names = ", ".join(dict.fromkeys(name_of(updates[turn]) for turn in turns))
    numbers = ", ".join(str(turn + 1) for turn in turns)
    return (
        f"update {numbers} ({names}) breaks"
        if len(turns) == 1
        else f"updates {numbers} ({names}) break"
    )
