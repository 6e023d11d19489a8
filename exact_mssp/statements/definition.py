"""Probabilities and means by their definition: list the set partitions, and average.

A product of masses has the mean of as many further observations falling in their sets (the mSSP
paper, Theorems 2 and 3). This shares no rule with the prover, or with the closed forms.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import sympy
from flint import fmpq

from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.partitions.classes import class_count
from exact_mssp.partitions.counts import Columns, Sizes, canonical, row_sums, with_observation
from exact_mssp.quantities.latent_states import CountedSample
from exact_mssp.running.budget import require
from exact_mssp.solving.evaluation import check_groups
from exact_mssp.solving.solver import Solver
from exact_mssp.statements import outcomes
from exact_mssp.statements.equal_measures import with_equal_measures
from exact_mssp.statements.outcomes import Atom, BeyondError, OrderError, Outcome
from exact_mssp.statements.written_out import Bindings, Terms, UndefinedError, Writer
from exact_mssp.terms import random
from exact_mssp.terms.written import Term

STEPS_PER_OUTCOME = 20
# A further observation: its group, and the cell or else the species that it must fall on.
NumberedDraw = tuple[int, int, int]


class TooManyOutcomesError(Exception):
    """Says that listing the outcomes would take more steps than were offered."""


def atom_of(term: random.Random, bindings: Bindings) -> Atom:
    """Return a random thing as its kind and its arguments, which are made whole numbers.

    An observation before the first, or a sample of negative size, leaves a formula undefined.
    """

    def whole(part: sympy.Basic) -> Any:
        return tuple(map(whole, part)) if isinstance(part, sympy.Tuple) else bindings.whole(part)

    arguments = [*map(whole, term.args)]
    is_negative = isinstance(term, random.Count) and min(arguments[0]) < 0
    is_empty = isinstance(term, random.SpeciesAmong) and not 0 < arguments[1] <= arguments[2]
    if is_negative or is_empty or (isinstance(term, random.OfAnObservation) and arguments[1] < 1):
        raise UndefinedError
    return type(term), tuple(arguments)


def value_in(outcome: Outcome, atom: Atom) -> Exact:
    if atom[0] is random.InSet and not 0 < atom[1][0] <= len(outcome.cells):
        raise UndefinedError
    return fmpq(outcome.value(atom))


class ByDefinition:
    """Finds chances and means under one model, by listing the partitions.

    The model's base measure gives these `masses` to the cells.
    """

    def __init__(self, model: Process, writer: Writer, masses: Sequence[Exact]) -> None:
        self._model, self._writer, self._field = model, writer, writer.field
        self._solver, self._masses = Solver(writer.field), masses
        self._draws: dict[NumberedDraw, sympy.Dummy] = {}
        self._peppf = functools.cache(self._uncached_peppf)
        self._with_draws = functools.cache(self._uncached_with_draws)

    def peppf(self, columns: Columns) -> Exact:
        return self._peppf(self.same_chance(columns))

    def same_chance(self, columns: Columns) -> Columns:
        """Return one count matrix to stand for all that are as likely as this one."""
        return canonical(columns)

    def equal_measures(self, columns: Columns, groups: int, first: int, second: int) -> Exact:
        """Return the chance of these counts, and that the two groups have one measure."""
        counts = CountedSample(columns, row_sums(columns, groups), self._solver)
        return with_equal_measures(self._model, counts, first, second)

    def _uncached_peppf(self, columns: Columns) -> Exact:
        if not columns:
            return self._field.one
        groups = max(len(columns[0]), self._model.group_count or 1)
        check_groups(self._model, groups)
        padded = tuple((*column, *[0] * (groups - len(column))) for column in columns)
        self._writer.parts += 10 * len(columns)
        return self._solver.peppf(self._model, padded, row_sums(padded, groups))

    def joint_mean(
        self, body: sympy.Expr, start: Outcome, bindings: Bindings, others: Terms, most_steps: float
    ) -> Exact:
        """Return E[body; the sample starts with `start`].

        `others` evaluates terms that are not random.
        """
        has_sets = body.has(random.Mass, random.InSet)
        groups = [each.group for each in body.atoms(random.Mass, random.Weight)]
        sizes, by_class = _widened(start.sizes, [0] * int(max(groups, default=0))), not has_sets
        while True:
            start = _with_groups(start, len(sizes))
            try:
                listed = self._outcomes(start, sizes, by_class and not start.species, most_steps)
                return self._average(
                    body, self._placed(listed) if has_sets else listed, bindings, others
                )
            except BeyondError as error:
                sizes = _widened(sizes, error.sizes)
            except OrderError:
                by_class = False

    def _outcomes(
        self, start: Outcome, sizes: Sizes, by_class: bool, most_steps: float
    ) -> Iterable[tuple[Outcome, Columns, int]]:
        more = sum(sizes) - sum(start.sizes)
        count = class_count(sizes) if by_class else outcomes.continuation_count(start.species, more)
        steps = STEPS_PER_OUTCOME * count * (1 + by_class * sum(sizes))
        if steps > most_steps:
            raise TooManyOutcomesError
        require(steps, f"the sum over every partition of {sum(sizes)} observations")
        return (
            outcomes.whole_classes(sizes)
            if by_class and more
            else outcomes.continuations(start, sizes)
        )

    def _placed(
        self, listed: Iterable[tuple[Outcome, Columns, int]]
    ) -> Iterator[tuple[Outcome, Columns, Exact]]:
        """Yield each outcome with each way for its new species to fall in the cells."""
        cells = range(1, len(self._masses) + 1)
        for outcome, columns, _ in listed:
            require(
                STEPS_PER_OUTCOME * len(cells) ** min(len(columns), 50), "the sum over the sets"
            )
            for own in itertools.product(cells, repeat=len(columns) - len(outcome.cells)):
                chance = math.prod(self._masses[cell - 1] for cell in own)
                yield outcome._replace(cells=outcome.cells + own), columns, chance

    def _average(
        self,
        body: sympy.Expr,
        listed: Iterable[tuple[Outcome, Columns, Exact | int]],
        bindings: Bindings,
        others: Terms,
    ) -> Exact:
        """Return the sum over the listed outcomes of the body times the outcome's chance.

        The body is written out once for each set of values of the random things in it.
        """
        has_draws = body.has(random.Mass, random.Weight)
        values = _ValuesByReading(
            lambda terms: bindings.with_terms(terms).value(body), self, others
        )
        weights: dict[Any, Any] = Counter()
        for outcome, columns, weight in listed:
            self._writer.parts += 2
            state = (
                (columns, outcome.cells, len(outcome.labels))
                if has_draws
                else self.same_chance(columns)
            )
            weights[values.number_for(outcome), state] += weight
        return self._field.sum(
            weight
            * (self._polynomial_mean(value, *state) if has_draws else value * self.peppf(state))
            for (number, state), weight in weights.items()
            if (value := values.found[number]) != 0
        )

    def draw_symbols(self, atom: Atom) -> Exact:
        """Return a mass or a weight as a sum of symbols for further observations."""
        kind, (group, place) = atom
        draws = [(group, cell, 0) for cell in place] if kind is random.Mass else [(group, 0, place)]
        symbols = (self._draws.setdefault(draw, sympy.Dummy()) for draw in draws)
        return self._field.sum(map(self._field.number, symbols))

    def _polynomial_mean(
        self, value: Exact, columns: Columns, cells: tuple[int, ...], groups: int
    ) -> Exact:
        if not self._draws:
            return value * self.peppf(columns)
        try:
            polynomial = sympy.Poly(self._field.to_sympy(value).doit(), *self._draws.values())
        except sympy.PolynomialError:
            raise InputError(
                "only a polynomial in the measures or weights has a mean here"
            ) from None
        terms = []
        for powers, coefficient in polynomial.terms():
            require(
                STEPS_PER_OUTCOME * outcomes.continuation_count(len(columns), sum(powers)),
                "a moment",
            )
            draws = tuple(draw for draw, power in zip(self._draws, powers) for _ in range(power))
            if any(species > len(columns) for _, _, species in draws):
                raise UndefinedError
            joint = self._with_draws(columns, cells, draws, groups)
            terms.append(self._field.number(coefficient) * joint)
        return self._field.sum(terms)

    def _uncached_with_draws(
        self, columns: Columns, cells: tuple[int, ...], draws: tuple[NumberedDraw, ...], groups: int
    ) -> Exact:
        """Return the chance of these counts, and that further observations fall as asked."""
        if not draws:
            return self.peppf(columns)
        self._writer.parts += 2 + len(columns)
        (group, cell, species), rest = draws[0], draws[1:]

        def grown(place: int, own: tuple[int, ...] = ()) -> Exact:
            larger = with_observation(columns, (0,) * groups, group - 1, place)
            return self._with_draws(larger, cells + own, rest, groups)

        if species:
            return grown(species - 1)
        old = [grown(place) for place, own in enumerate(cells) if own == cell]
        return self._field.sum([*old, self._masses[cell - 1] * grown(len(columns), (cell,))])


class _ValuesByReading:
    def __init__(self, write: Callable[[Terms], Exact], definition: ByDefinition, others: Terms):
        self._write, self._definition, self._others = write, definition, others
        self._atoms: dict[Atom, None] = {}
        self._numbers: dict[tuple[int | None, ...], int] = {}
        self.found: list[Exact] = []

    def number_for(self, outcome: Outcome) -> int:
        """Return the place in `found` of the body's value in this outcome."""
        if (number := self._numbers.get(self._key(outcome))) is None:
            self.found.append(self._write(functools.partial(self._term, outcome)))
            number = self._numbers[self._key(outcome)] = len(self.found) - 1
        return number

    def _key(self, outcome: Outcome) -> tuple[int | None, ...]:
        species = len(outcome.cells)
        return tuple(
            None
            if kind is random.InSet and arguments[0] > species
            else outcome.value((kind, arguments))
            for kind, arguments in self._atoms
        )

    def _term(self, outcome: Outcome, term: Term, bindings: Bindings) -> Exact:
        if not isinstance(term, random.Random):
            return self._others(term, bindings)
        atom = atom_of(term, bindings)
        if isinstance(term, (random.Mass, random.Weight)):
            return self._definition.draw_symbols(atom)
        value = value_in(outcome, atom)
        self._atoms[atom] = None
        return value


def _widened(sizes: Sizes, more: Sequence[int]) -> Sizes:
    return tuple(map(max, itertools.zip_longest(sizes, more, fillvalue=0)))


def _with_groups(outcome: Outcome, groups: int) -> Outcome:
    missing = groups - len(outcome.labels)
    return outcome._replace(
        labels=outcome.labels + ((),) * missing, seen=outcome.seen + (0,) * missing
    )
