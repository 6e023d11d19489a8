"""The value of each term about the model, in one case of a claim."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import sympy
from flint import fmpq

from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.errors import InputError, PrecisionError
from exact_mssp.models.process import Process
from exact_mssp.partitions.classes import multiplicity
from exact_mssp.partitions.counts import Columns, canonical
from exact_mssp.quantities.named import ask
from exact_mssp.statements import outcomes
from exact_mssp.statements.atom_sums import AtomSums
from exact_mssp.statements.definition import ByDefinition, TooManyOutcomesError, atom_of, value_in
from exact_mssp.statements.extent import Case, hook_counts
from exact_mssp.statements.latent import GivenLatent
from exact_mssp.statements.limits import joint_limit
from exact_mssp.statements.matching import in_quantities
from exact_mssp.statements.outcomes import BeyondError, Outcome
from exact_mssp.statements.stick_moments import mean_of_weights, stick_symbol
from exact_mssp.statements.written_out import Bindings, UndefinedError, Writer
from exact_mssp.terms import random
from exact_mssp.terms.written import Limit, Term

# Past this many steps, a term goes by a named quantity's faster route, if it has one.
STEPS_BY_DEFINITION = 5e5

_NOTHING = Outcome((), (), ())


class ImpossibleError(Exception):
    """Says that what is given has probability 0, so that the case says nothing."""


class Evaluation:
    """Gives each term about the model its value in one case.

    `given` gathers the chances of what was given: a witness must keep them above 0.
    """

    def __init__(
        self,
        model: Process,
        writer: Writer,
        definition: ByDefinition,
        masses: Sequence[Exact],
        case: Case,
        most_steps: float = STEPS_BY_DEFINITION,
    ) -> None:
        self._model, self._field, self._definition = model, writer.field, definition
        self._masses, self._case, self._most_steps = masses, case, most_steps
        self.given: list[Exact] = []
        self._latent = None
        if case.hidden and case.counts:
            self._definition = self._latent = GivenLatent(
                model, writer, masses, case.counts, case.hidden
            )
            self._most_steps = math.inf  # A faster route would forget the state.

    @property
    def _data(self) -> Outcome:
        counts, labels = self._case.counts, self._case.labels
        if counts is None:
            return _NOTHING
        if labels is None:
            columns = tuple(column for column in zip(*counts) if any(column))
            return outcomes.from_columns(columns, len(counts), self._case.cells)
        each, sizes = iter(labels), tuple(map(sum, counts))
        return Outcome(
            tuple(tuple(itertools.islice(each, n)) for n in sizes), self._case.cells, sizes
        )

    def __call__(self, term: Term, bindings: Bindings) -> Exact:
        match term:
            case random.Random():
                try:
                    return value_in(self._data, atom_of(term, bindings))
                except BeyondError:
                    raise UndefinedError from None
            case random.BaseMass():
                return self._field.sum(self._masses[int(cell) - 1] for cell in term.cells)
            case random.Moment():
                return self._moment(term, bindings)
            case random.SampleChance(of=random.TABLE_COUNTS) if self._latent:
                return self._latent.chance_of_numbers()
            case random.EntryChance() if self._latent:
                cell, weights = (
                    map(bindings.whole, term.args[:2]),
                    map(bindings.value, term.weights),
                )
                self._note_given(self._latent.peppf(self._data.columns()))
                return self._latent.chance_of_entry((*cell,), next(weights, None))
            case random.SampleChance():
                columns = self._start(term.data, bindings).columns()
                return self._definition.peppf(columns) * _ways(term.of, columns)
            case random.GibbsWeight():
                return self._gibbs_weight(bindings.whole(term.size), bindings.whole(term.count))
            case random.EqualMeasures():
                pair, columns = (
                    (int(term.first), int(term.second)),
                    self._start(term.data, bindings).columns(),
                )
                self._note_given(chance := self._definition.peppf(columns))
                groups = max(*pair, len(term.data))
                return self._definition.equal_measures(columns, groups, *pair) / chance
            case Limit():
                return self._limit(term, bindings)
            case random.Named():
                return self._named(term, bindings)
        raise InputError("a part of this statement is not understood")

    def _start(self, data: sympy.Tuple, bindings: Bindings) -> Outcome:
        sizes = [*map(bindings.whole, data)]
        if not any(sizes):
            return _NOTHING
        start = self._data
        if len(start.labels) == 1 and sizes[-1] == sum(sizes):  # The counts are of that group.
            start = start._replace(
                labels=((),) * (len(sizes) - 1) + start.labels, seen=tuple(sizes)
            )
        if any(a != b for a, b in itertools.zip_longest(sizes, start.sizes, fillvalue=0)):
            raise InputError("it is about another number of observations")
        return start

    def _moment(self, term: random.Moment, bindings: Bindings) -> Exact:
        try:
            return self._by_definition(term, bindings, self._most_steps)
        except TooManyOutcomesError:
            faster = in_quantities(term, self._model, self._case_species(), is_for_a_proof=False)
        if faster is None:
            return self._by_definition(term, bindings, math.inf)
        self._check_is_possible(term, bindings)
        return bindings.value(faster)

    def _case_species(self) -> sympy.Expr:
        return sympy.Integer(self._data.species)

    def _check_is_possible(self, term: random.Moment, bindings: Bindings) -> None:
        chance = self._definition.peppf(self._start(term.data, bindings).columns())
        if term.condition != 1:
            chance = chance * self._moment(random.mean(term.condition, 1, term.data), bindings)
        self._note_given(chance)

    def _note_given(self, chance: Exact) -> None:
        if chance == 0:
            raise ImpossibleError
        self.given.append(chance)

    def _by_definition(self, term: random.Moment, bindings: Bindings, most_steps: float) -> Exact:
        start = self._start(term.data, bindings)

        def joint(body: sympy.Expr) -> Exact:
            event_and_body = sympy.Mul(term.condition, body)
            if body.has(random.AtomWeight):
                if start is not _NOTHING:
                    raise InputError("a sum over the atoms is understood before any data")
                sums = AtomSums(self._model, self._field, self, self._definition.peppf)
                return sums.mean(event_and_body, bindings)
            if body.has(random.StickWeight):
                return self._of_sticks(event_and_body, bindings)
            return self._definition.joint_mean(event_and_body, start, bindings, self, most_steps)

        self._note_given(chance := joint(sympy.S.One))
        if isinstance(term, random.Expectation):
            return joint(term.body) / chance

        def covariance(first: sympy.Expr, second: sympy.Expr) -> Exact:
            return joint(first * second) / chance - joint(first) * joint(second) / chance**2

        across = covariance(term.first, term.second)
        if isinstance(term, random.Covariance):
            return across
        one, other = covariance(term.first, term.first), covariance(term.second, term.second)
        self._note_given(one * other)
        ratio = self._field.to_sympy(one / other)
        return across / one * self._field.number(sympy.sqrt(ratio))

    def _of_sticks(self, body: sympy.Expr, bindings: Bindings) -> Exact:
        def term_value(term: Term, own: Bindings) -> Exact:
            if not isinstance(term, random.Random):
                return self(term, own)
            if not isinstance(term, random.StickWeight):
                raise InputError("a weight is understood with no other random thing beside it")
            if (species := own.whole(term.species)) < 1:
                raise UndefinedError
            return self._field.number(stick_symbol(species))

        polynomial = self._field.to_sympy(bindings.with_terms(term_value).value(body))
        return self._field.number(mean_of_weights(self._model, polynomial))

    def _limit(self, term: Limit, bindings: Bindings) -> Exact:
        body = self._field.to_sympy(bindings.value(term.body))
        target = {
            x.left: x.right
            if x.right.is_infinite
            else self._field.to_sympy(bindings.value(x.right))
            for x in term.approaches
        }
        self.given.clear()  # They are about parameters that the limit has taken away.
        if (value := joint_limit(body, target, {})) is None:
            raise PrecisionError("the limit was not shown to exist and to be finite")
        return self._field.number(value)

    def _gibbs_weight(self, size: int, count: int) -> Exact:
        if not 1 <= count <= size:
            raise ImpossibleError
        question = ask("gibbs_weight", sizes=[size], count=count)
        return self._field.number(question.of(self._model))

    def _named(self, term: random.Named, bindings: Bindings) -> Exact:
        def plain(value: sympy.Basic) -> Any:
            if isinstance(value, sympy.Tuple):
                return [*map(plain, value)]
            return bindings.whole(value) if isinstance(value, sympy.Expr) else value.name

        arguments = {key.name: plain(value) for key, value in term.arguments}
        if arguments.get("count", 0) < 0:
            return fmpq(0)
        if term.seen:
            size, species = map(bindings.whole, term.seen)
            is_the_data = (sum(self._data.sizes), self._data.species) == (size, species)
            arguments["counts"] = self._case.counts if is_the_data else hook_counts(size, species)
        return self._field.number(ask(term.name, **arguments).of(self._model))


def _ways(of: str, columns: Columns) -> Exact:
    """Return the number of partitions that count as the same; for a random order, their share."""
    if of in (random.ONE_PARTITION, random.ONE_SEATING):
        return fmpq(1)
    blocks = [*map(sum, columns)]
    if of == random.SIZES_BY_APPEARANCE:
        later = (sum(blocks[place:]) for place in range(len(blocks)))
        return fmpq(math.prod(math.comb(left - 1, own - 1) for own, left in zip(blocks, later)))
    ways = fmpq(multiplicity(canonical(columns)))
    if of == random.UNORDERED_SIZES:
        return ways
    return (
        ways
        * math.prod(map(math.factorial, Counter(columns).values()))
        / math.factorial(len(blocks))
    )
