"""The forms that a conditional is stated in: a law, a density, a mean, or a label's weights."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy
from sympy import Expr

from exact_mssp.meaning.claims import events
from exact_mssp.meaning.claims.context import NEXT_LABEL, SPECIES_SEEN
from exact_mssp.meaning.claims.matrix_letters import name_in
from exact_mssp.meaning.claims.uses import base_of, is_indexed, is_left_out
from exact_mssp.meaning.conditionals.densities import density, dirichlet_moment, family_of
from exact_mssp.meaning.conditionals.letters import ConditionalLetters
from exact_mssp.meaning.conventions import PROCESSES, Family
from exact_mssp.meaning.roles import Role
from exact_mssp.statements.joint.conditional import (
    SPECIES,
    STICKS,
    TOP,
    WEIGHTS,
    ChanceOfTheLabels,
    Conditional,
    Density,
    Mean,
    TieInTheRest,
)
from exact_mssp.statements.joint.states import COUNTS, OTHER_TABLES, TABLES
from exact_mssp.statements.joint.weights import PitmanYor
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.written import (
    EVERY,
    Call,
    Cases,
    Given,
    Letter,
    Listed,
    NamedLaw,
    Operator,
    Relation,
    Run,
    Words,
)

SIZE = Entry(COUNTS, ALL, ALL)
_ALL_COUNTS, _ALL_TABLES = (Entry(name, EVERY, EVERY) for name in (COUNTS, TABLES))
_ORDERS = (1, 2, 3)
_BY_MOMENTS = f"a law of weights is checked by its moments up to order {_ORDERS[-1]}"


class ConditionalReader:
    """Reads one statement as conditionals, whose symbols are still as they were written."""

    def __init__(self, letters: ConditionalLetters, left: Expr, sign: str, right: Expr) -> None:
        self._letters, self._sign, self._right = letters, sign, right
        self._operator, self._subjects, self._given = "P", [left], list[Expr]()
        if isinstance(left, Operator):
            self._operator, self._subjects, self._given = left.name, [*left.subjects], [*left.given]
        elif isinstance(left, Given):
            self._subjects, self._given = [left.subject], [*left.given]
        self._is_bare = not isinstance(left, (Operator, Given))
        # What the letter for the size stands for.
        self.size: Expr = SIZE

    def conditionals(self) -> list[Conditional]:
        """Return the statement's conditionals, or none if it has no such form."""
        subject, letters = self._subjects[0], self._letters
        name = subject.left if isinstance(subject, Relation) else subject
        if self._right.has(NamedLaw):
            found = [*self._of_a_law()] if self._sign == "~" else []
        elif self._is_bare or self._sign not in ("==", "∝", "~") or len(self._subjects) > 1:
            found = []
        elif self._operator != "P":
            is_a_mean = self._operator == "E" and self._sign == "=="
            body = letters.value(subject) if is_a_mean else sympy.S.One
            is_latent = any(x.name != COUNTS for x in body.atoms(Entry))
            found = [self._with(Mean(body), self._right)] if is_latent else []
        elif is_indexed(other := getattr(subject, "right", None)) and letters.is_a_label(other):
            found = []  # A tie is about the partition alone.
        elif letters.is_a_label(name_in(name)):
            is_one = letters.is_of_a_label = is_indexed(name) and ALL not in name.lower
            found = [self._of_a_label(subject) if is_one else self._of_all_labels(name)]
        elif letters.array_of(name) == TABLES and is_indexed(name):
            found = [self._of_a_table_count(subject)]
        else:
            found = [] if isinstance(subject, Relation) else [self._of_a_density(subject)]
        given = [x for item in self._given for x in self._entries_given(item)] if found else []
        return [replace(x, given=[*x.given, *given]) for x in found]

    def _with(self, truth: Expr, written: Expr, **more: Any) -> Conditional:
        letters = self._letters
        formula = self._by_cases(letters.value(written))
        return Conditional(letters.model.law, truth, formula, self._sign == "∝", **more)

    def _by_cases(self, formula: Expr) -> Expr:
        """Return a formula with its cases as a sum of indicators.

        Each row counts where its conditions hold, and those of the earlier rows do not.
        """
        for cases in formula.atoms(Cases):
            if not all(row.conditions for row in cases.rows[:-1]):
                raise self._letters.error("nothing says when each of these cases holds")
            total, unmet = sympy.S.Zero, list[sympy.Basic]()
            for row in cases.rows:
                condition = sympy.And(*map(self._as_in_this_model, row.conditions))
                total += Indicator(sympy.And(condition, *unmet)) * row.value
                unmet.append(~condition)
            formula = formula.xreplace({cases: total})
        outcome = self._letters.outcome
        return formula.xreplace({NEXT_LABEL: outcome or NEXT_LABEL, SPECIES_SEEN: SPECIES})

    def _as_in_this_model(self, condition: sympy.Basic) -> sympy.Basic:
        """Return the condition that a species is old or new, as this model can state it.

        Where the weights are not numbered as they appear, an old species is one with a count.
        """
        count = Entry(COUNTS, ALL, NEXT_LABEL)
        words = {NEXT_LABEL <= SPECIES_SEEN: count > 0}
        words[sympy.Eq(NEXT_LABEL, SPECIES_SEEN + 1)] = sympy.Eq(count, 0)
        is_as_they_appear = isinstance(self._letters.model.law.top, PitmanYor)
        return condition if is_as_they_appear else words.get(condition, condition)

    def _entries_given(self, item: Expr) -> Iterator[Expr]:
        """Yield the entries that an item after the bar gives.

        "The rest" is the labels, and whatever the right side has.
        """
        letters = self._letters
        if isinstance(item, Relation):
            raise letters.error("an event after the bar is not understood in a conditional", item)
        name = name_in(item)
        array, is_whole = letters.array_of(name), not is_indexed(name) or name != item
        if item in (events.DATA, events.REST) or letters.is_a_label(name):
            yield _ALL_COUNTS
        elif array in (WEIGHTS, STICKS) and not letters.scope.is_a_parameter_itself(name):
            level, _ = letters.level_and_rest(name)
            is_of_groups = (
                name.is_Symbol and name.name.replace("bold", "") in letters.model.of_the_groups
            )
            yield Entry(array, EVERY if is_of_groups else level, EVERY)
        elif array and (is_left_out(name) or (is_whole and not letters.scope.has(item, Role.SIZE))):
            own = letters.own_cell
            others = Entry(OTHER_TABLES, EVERY, EVERY, *own.indices) if own else _ALL_TABLES
            yield others if array == TABLES else _ALL_COUNTS
        elif array and is_indexed(item):
            yield letters.value(item)
        elif letters.scope.has(name, Role.PARENT) and letters.has_groups:
            yield Entry(WEIGHTS, TOP, EVERY)
        elif item.is_Symbol and letters.is_drawn(item):
            yield letters.value(item)

    def _of_a_label(self, subject: Expr) -> Conditional:
        """Return the conditional of one label.

        Its chance of a species is the mean of that species' weight, given the other draws.
        """
        letters = self._letters
        draw, value = subject.args[1:] if isinstance(subject, Relation) else (subject, None)
        *groups, number = letters.group_first(draw)
        if len(groups) != letters.has_groups or getattr(subject, "sign", "==") != "==":
            raise letters.error("a label has its group and its number for indices", draw)
        if self._right.has(draw) and value is not None:
            raise letters.error("the rule has the label's own earlier value", draw)
        letters.take(draw, Role.OBSERVATION, is_shown=True)
        self._count_the_others(number)
        letters.group_left_out = groups[0] if groups and not number.is_Add else None
        is_new = value is not None and (events.is_marked_new(value) or value == Words("new", []))
        is_any = value is None or (value.is_Symbol and not is_new)
        letters.outcome = (value or sympy.Symbol("the label")) if is_any else None
        species = letters.outcome or (SPECIES + 1 if is_new else letters.value(value))
        if is_new and letters.model.law.top.count is not None:
            raise letters.error("with finitely many weights, state the rule for each label", draw)
        conditional = self._with(sympy.S.One, self._right, outcome=letters.outcome)
        has_a_level = letters.model.law.groups is not None or letters.has_a_mass
        level = groups[0] if groups else sympy.S.One if has_a_level else TOP
        has_a_new = self._right.has(Cases) and isinstance(letters.model.law.top, PitmanYor)
        indices = {letters.outcome: SPECIES + int(has_a_new)} if letters.outcome else {}
        return replace(conditional, truth=Mean(Entry(WEIGHTS, level, species)), indices=indices)

    def _count_the_others(self, number: Expr) -> None:
        """Record what the size stands for, in a rule for the draw with this number.

        The counts are those of the other draws. The size is theirs only if its index says so.
        """
        letters = self._letters
        shift, letter = number.as_coeff_Add()
        is_left = any(is_left_out(x) or x == events.REST for x in self._given)
        if letter.is_Symbol and not letters.has_groups and not (is_left and not shift):
            letters.meanings[letter] = SIZE + 1 - shift
        elif is_indexed(letter) and letters.has_groups:  # As in X_{j,n_j+1}.
            letters.take(letter, Role.GROUP_SIZE, is_shown=True)
        if is_left and not shift:
            self.size = SIZE + 1
        elif letter.is_Symbol and not letters.scope.has(letter, Role.SIZE):
            self.size = SIZE + letters.choices.choose(" the size counts those before", "")

    def _of_all_labels(self, name: Expr) -> Conditional:
        if isinstance(name, Run):
            self._letters.meanings[name.last] = SIZE
        self._letters.take(name_in(name), Role.OBSERVATION, is_shown=True)
        return self._with(ChanceOfTheLabels(), self._right, given=[_ALL_COUNTS])

    def _of_a_table_count(self, subject: Expr) -> Conditional:
        letters = self._letters
        name, value = subject.args[1:] if isinstance(subject, Relation) else (subject, None)
        cell = letters.value(name)
        if not (value is None or value.is_Symbol) or cell.indices[1] is ALL:
            raise letters.error("give the number of tables a letter, as in m_{jk} = m", name)
        letters.own_cell, letters.outcome = cell, value or sympy.Symbol("the count")
        count, is_it = Entry(COUNTS, *cell.indices), Indicator(sympy.Eq(cell, letters.outcome))
        more = {"indices": {letters.outcome: count}, "outcome": letters.outcome, "given": [count]}
        return self._with(Mean(is_it), self._right, **more)

    def _variable(self, subject: Expr) -> Expr:
        """Return one parameter, stick or auxiliary variable, or all the weights of a level."""
        letters = self._letters
        if (level := self._level_of_a_vector(subject)) is not None:
            return Entry(WEIGHTS, level, ALL)
        variable = letters.value(subject)
        if not (variable.is_Symbol or isinstance(variable, Entry)) or variable.has(ALL):
            raise letters.error("it is not understood what this is the law of", subject)
        return variable

    def _level_of_a_vector(self, subject: Expr) -> Expr | None:
        """Return the level of a whole vector of weights, or None if the subject is not one."""
        letters = self._letters
        runs = [x for x in getattr(subject, "items", [subject]) if isinstance(x, Run)]
        name = runs[0].item if runs else subject
        if letters.array_of(name) != WEIGHTS or letters.scope.is_a_parameter_itself(name):
            return None
        level, others = letters.level_and_rest(name)
        if runs and level == runs[0].index:
            level, others = TOP, [level]
        if others not in ([], [0], [runs[0].index] if runs else []):
            return None
        letters.take_weights(name, WEIGHTS, level)
        return level

    def _of_a_density(self, subject: Expr) -> Conditional:
        """Return the conditional of a density. Any prior that is a factor of it cancels."""
        letters, variable = self._letters, self._variable(subject)
        is_a_vector = isinstance(variable, Entry) and variable.has(ALL)
        if variable.name in (WEIGHTS, COUNTS, TABLES) and not is_a_vector:
            raise letters.error("give the density of all the weights, or a named law", subject)
        if self._sign != "∝" and not is_a_vector:
            raise letters.error("state the density of one variable with ∝, or as a law", subject)
        factors = sympy.Mul.make_args(self._right)
        priors = [x for x in factors if _is_a_function_of(x, subject)]
        if priors:
            letters.note("the prior cancels")
            letters.set_aside_the_law_of(subject)
        elif variable.is_Symbol and not letters.is_drawn(subject):
            letters.guess = "a prior may be part of the formula"
        return self._with(
            Density(variable), sympy.Mul(*(x for x in factors if x not in priors[:1]))
        )

    def _of_a_law(self) -> Iterator[Conditional]:
        letters, law = self._letters, self._right
        subject = self._subjects[0] if len(self._subjects) == 1 else Listed("(", self._subjects)
        if letters.scope.is_bound(subject, Role.REST) and family_of(law) in PROCESSES:
            yield from self._of_the_rest(subject, law)
        elif family_of(law) is Family.DIRICHLET:
            yield from self._of_some_weights(subject, law)
        elif _has_weights(own := letters.value(subject)) and family_of(law) is Family.BETA:
            shapes = letters.value(law).arguments
            if shapes.has(Entry):  # Before any data, authors also write a weight for its stick.
                yield from self._by_moments([own], [*shapes])
        elif not _has_weights(own):
            yield self._of_a_mixture(subject)

    def _of_a_mixture(self, subject: Expr) -> Conditional:
        """Return the conditional that a variable has a named law, or a mixture of such laws.

        Its weights need not be said to total 1: each law is a density, so they set its shape.
        """
        letters, variable = self._letters, self._variable(subject)
        if variable.name in (COUNTS, TABLES):
            raise letters.error("a named law is not understood for a count", subject)
        if variable.name != STICKS and not letters.is_drawn(subject):
            raise letters.lacks_a_prior(subject)
        mixture = letters.value(self._right)
        laws = {law: density(law, variable, letters.choices) for law in mixture.atoms(NamedLaw)}
        formula = mixture.xreplace(laws)
        if any(len(term.atoms(NamedLaw)) != 1 for term in sympy.Add.make_args(mixture)):
            raise letters.error("each term of a mixture is a weight times one law", subject)
        return Conditional(letters.model.law, Density(variable), formula, is_proportional=True)

    def _of_some_weights(self, subject: Expr, law: NamedLaw) -> Iterator[Conditional]:
        letters, arguments = self._letters, [*law.arguments]
        if isinstance(subject, Listed) and not subject.has(Run):
            things = [*map(letters.value, subject.items)]
            if all(map(_has_weights, things)) and len(things) == len(arguments):
                yield from self._by_moments(things, [*map(letters.value, arguments)])
            return
        if (level := self._level_of_a_vector(subject)) is None:
            return
        index = sympy.Dummy("k", integer=True)
        if len(arguments) == 1 and not isinstance(arguments[0], Run):
            arguments = [Run(self._entry_by_entry(arguments[0], index), index, 1, EVERY)]
        runs = [letters.run(x) for x in arguments if isinstance(x, Run)]
        rest = [letters.value(x) for x in arguments if not isinstance(x, Run)]
        has_a_rest = letters.model.law.top.count is None
        is_over_all = len(runs) == 1 and runs[0].first == 1
        if not is_over_all or letters.meanings.get(runs[0].last, runs[0].last) != SPECIES:
            raise letters.error("the law needs a parameter for each species, from the first")
        if len(rest) != has_a_rest:
            kind = "one more for the rest" if has_a_rest else "no other"
            raise letters.error(f"the law needs a parameter for each species, and {kind}")
        (run,), first, second = runs, sympy.Symbol("species"), sympy.Symbol("other species")
        total = sympy.Sum(run.item, (run.index, 1, SPECIES)) + sum(rest)
        things = [Entry(WEIGHTS, level, x) for x in (first, second, SPECIES + 1)]
        shapes = [*(run.item.xreplace({run.index: x}) for x in (first, second)), *rest]
        orders = [[x] for x in _ORDERS] + [[1, 1]] + [[0, 0, x] for x in _ORDERS if rest]
        for powers in orders:
            yield replace(
                self._moment(things, shapes, powers, total),
                conditions=[first < second] * (powers == [1, 1]),
            )

    def _entry_by_entry(self, shape: Expr, index: Expr) -> Expr:
        """Give each vector in a Dirichlet law's one argument the index of a species."""
        letters = self._letters

        def is_a_vector(part: Expr) -> bool:
            has_its_species = isinstance(part, Letter) and not letters.lacks_a_species(part)
            is_a_parameter = letters.scope.is_a_parameter_itself(part) and "bold" not in str(part)
            is_an_array = letters.array_of(part) or letters.is_a_shape(part)
            return bool(is_an_array) and not has_its_species and not is_a_parameter

        def entry(vector: Expr) -> Letter:
            plain = (base_of(vector) or "").replace("bold", "")
            return Letter(plain, plain, [*getattr(vector, "lower", ()), index], [])

        vectors = {x: entry(x) for x in shape.atoms(Letter, sympy.Symbol) if is_a_vector(x)}
        return shape.xreplace(vectors)

    def _by_moments(self, things: list[Expr], shapes: list[Expr]) -> Iterator[Conditional]:
        if len(shapes) != max(len(things), 2):
            raise self._letters.error("the law does not have a parameter for each of these")
        for order in _ORDERS:
            for chosen in itertools.combinations_with_replacement(range(len(things)), order):
                powers = [*map(chosen.count, range(len(things)))]
                yield self._moment(things, shapes, powers, sympy.Add(*shapes))

    def _moment(
        self, things: Sequence[Expr], shapes: list[Expr], powers: list[int], total: Expr
    ) -> Conditional:
        body = sympy.Mul(*(thing**power for thing, power in zip(things, powers)))
        return Conditional(
            self._letters.model.law,
            Mean(body),
            dirichlet_moment(shapes, powers, total),
            given=[total],
            about=f"a moment of order {sum(powers)}",
            caveat=_BY_MOMENTS,
        )

    def _of_the_rest(self, subject: Expr, law: NamedLaw) -> Iterator[Conditional]:
        """Yield conditionals for the law of the measure of the unseen species.

        Ties among further draws from those species give both parameters of that law.
        """
        letters, top = self._letters, self._letters.model.law.top
        letters.take(subject, Role.REST)
        factors = [sympy.Mul.make_args(each) for each in law.arguments]
        numbers = [[x for x in own if not letters.scope.has(x, Role.BASE)] for own in factors]
        values = [letters.value(sympy.Mul(*own)) for own in numbers if own]
        if not isinstance(top, PitmanYor) or len(values) != 1 + (
            family_of(law) is Family.PITMAN_YOR
        ):
            raise letters.error("the law of the rest is understood for DP and PY", subject)
        is_second = [letters.is_a_discount(x) for x in values] == [False, True]
        *discount, concentration = values[:: -1 if is_second else 1]
        for draws in _ORDERS[1:]:
            tie = dirichlet_moment([1 - sum(discount)], [draws - 1], concentration + 1)
            about, given = f"a tie of {draws} draws from the rest", [_ALL_COUNTS]
            caveat = f"the law of the rest is checked by ties of up to {_ORDERS[-1]} draws"
            yield Conditional(
                letters.model.law, TieInTheRest(draws), tie, given=given, about=about, caveat=caveat
            )


def _has_weights(value: Expr) -> bool:
    return any(entry.name == WEIGHTS for entry in value.atoms(Entry))


def _is_a_function_of(factor: Expr, subject: Expr) -> bool:
    is_applied = isinstance(factor, (Call, Operator))
    return is_applied and tuple(factor.args[1]) == (subject,)
