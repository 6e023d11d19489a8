"""The mean of a polynomial in sums over the atoms, such as the sum of the squared weights.

Each sum is first written in power sums. A product of those is a sum over the ways in which their
atoms coincide, and the mean of a sum over distinct atoms is a pEPPF (the mSSP paper, Prop. 9).
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable

import sympy

from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.errors import InputError
from exact_mssp.models.any_process import AnyProcess, free_value
from exact_mssp.models.finite_weights import FiniteWeights
from exact_mssp.models.improper import Improper
from exact_mssp.models.process import Process
from exact_mssp.models.ssp import is_opaque
from exact_mssp.partitions.counts import Column, Columns, as_rows
from exact_mssp.partitions.labels import bell, label_blocks, set_partitions
from exact_mssp.running.budget import require
from exact_mssp.statements.written_out import Bindings, Exact, Terms
from exact_mssp.terms import random
from exact_mssp.terms.names import FREE_SUM
from exact_mssp.terms.written import Term

_STEPS_PER_PARTITION = 300
_HAS_NO_VALUE = "a term of this sum lacks the weight of one of its atoms, so the sum has no value"


class AtomSums:
    """Finds the mean of a polynomial in sums over the atoms, under one model.

    `others` evaluates the terms that are not random, and `peppf` is that of the `model`.
    """

    def __init__(
        self, model: Process, field: Symbolic, others: Terms, peppf: Callable[[Columns], Exact]
    ) -> None:
        self._model, self._field, self._others, self._peppf = model, field, others, peppf
        # The symbol of each weight, by its group and its atom; and that of each power sum.
        self._weights: dict[tuple[int, int], sympy.Dummy] = {}
        self._power_sums: dict[Column, sympy.Dummy] = {}
        # The sums that are under way have taken so many distinct atoms, numbered from 1.
        self._atoms = 0

    def mean(self, body: sympy.Expr, bindings: Bindings) -> Exact:
        bindings = bindings.with_terms(self._term)
        scale, rest = body.as_independent(random.Random, as_Add=False)
        if isinstance(rest, random.OverDistinctAtoms):
            return bindings.value(scale) * self._over_distinct_atoms(rest, bindings)
        value = self._field.to_sympy(bindings.value(body))
        terms = []
        for powers, coefficient in _terms(value, [*self._power_sums.values()]):
            columns = [x for x, power in zip(self._power_sums, powers) for _ in range(power)]
            terms.append(self._field.number(coefficient) * self._of_a_product(columns))
        return self._field.sum(terms)

    def _term(self, term: Term, bindings: Bindings) -> Exact:
        if isinstance(term, random.AtomWeight):
            group, atom = map(bindings.whole, term.args)
            if not 1 <= atom <= self._atoms:
                raise InputError("this weight is of an atom that no sum runs over")
            return self._field.number(self._weight(group, atom))
        if isinstance(term, random.OverAtoms):
            taken = range(1, self._atoms + 1)
            old = [bindings.with_value(term.index, atom).value(term.body) for atom in taken]
            return self._field.sum([*old, self._over_a_new_atom(term, bindings)])
        if isinstance(term, random.Random):
            raise InputError("a sum over the atoms is understood with no other random thing")
        return self._others(term, bindings)

    def _over_a_new_atom(self, term: random.OverAtoms, bindings: Bindings) -> Exact:
        """Return the sum over the atoms that the outer sums have not taken."""
        self._atoms += 1
        require(_STEPS_PER_PARTITION * bell(self._atoms), "a sum over distinct atoms")
        value = bindings.with_value(term.index, self._atoms).value(term.body)
        total = self._over_the_last_atom(self._field.to_sympy(value))
        self._atoms -= 1
        return self._field.number(total)

    def _over_distinct_atoms(self, term: random.OverDistinctAtoms, bindings: Bindings) -> Exact:
        self._atoms = bindings.whole(term.count)
        value, terms = self._field.to_sympy(bindings.value(term.body)), []
        places = [*itertools.product(range(1, self._atoms + 1), self._groups())]
        for powers, coefficient in _terms(value, [self._weight(j, atom) for atom, j in places]):
            columns = tuple(zip(*[iter(powers)] * len(self._groups())))
            if not all(map(any, columns)):
                raise InputError(_HAS_NO_VALUE)
            terms.append(self._field.number(coefficient) * self._of_distinct_atoms(columns))
        return self._field.sum(terms)

    def _groups(self) -> range:
        return range(1, max((group for group, _ in self._weights), default=1) + 1)

    def _weight(self, group: int, atom: int) -> sympy.Dummy:
        return self._weights.setdefault((group, atom), _symbol("weight", group, atom))

    def _over_the_last_atom(self, value: sympy.Expr) -> sympy.Expr:
        def weights(atom: int) -> list[sympy.Dummy]:
            return [self._weight(group, atom) for group in self._groups()]

        total = sympy.S.Zero
        for powers, coefficient in _terms(value, weights(self._atoms)):
            if not any(powers):
                raise InputError(_HAS_NO_VALUE)
            taken = (sympy.prod(map(sympy.Pow, weights(x), powers)) for x in range(1, self._atoms))
            whole = self._power_sums.setdefault(powers, _symbol("power sum", *powers))
            total += coefficient * (whole - sympy.Add(*taken))
        return total

    def _of_a_product(self, power_sums: list[Column]) -> Exact:
        require(_STEPS_PER_PARTITION * bell(len(power_sums)), "a product of sums over the atoms")
        rows = [*itertools.zip_longest(*power_sums, fillvalue=0)]
        merged = (
            tuple(tuple(sum(row[i] for i in block) for row in rows) for block in label_blocks(x))
            for x in set_partitions(len(power_sums))
        )
        return self._field.sum(map(self._of_distinct_atoms, merged))

    def _of_distinct_atoms(self, columns: Columns) -> Exact:
        """Return the mean of a sum, over distinct atoms, of weights to the powers in `columns`.

        That is the pEPPF only if no singleton may come from a diffuse part, which has no atom.
        """
        model = self._model
        if all(sum(column) > 1 for column in columns) or _is_proper(model):
            return self._peppf(columns)
        if isinstance(model, AnyProcess):
            return self._field.number(free_value(FREE_SUM, columns, model.equal_marginals))
        if isinstance(model, Improper) and _is_proper(model.process):
            inner = model.process.peppf(as_rows(columns, len(columns[0])))
            return self._field.number((1 - model.diffuse) ** sum(map(sum, columns)) * inner)
        raise InputError(f"it is not known whether the weights of {model!r} total 1")


@functools.cache
def _symbol(*name: object) -> sympy.Dummy:
    """Return the symbol with this name, made once, as each new one slows the polynomials."""
    return sympy.Dummy()


def _terms(value: sympy.Expr, symbols: list[sympy.Dummy]) -> list[tuple[Column, sympy.Expr]]:
    if value == 0 or not symbols:
        return [((), value)] * (value != 0)
    try:
        return [*sympy.Poly(value, *symbols).terms()]
    except sympy.PolynomialError:
        raise InputError("only a polynomial in the weights has a mean here") from None


def _is_proper(model: Process) -> bool:
    """Return True only if it is known that the weights of each group total 1."""
    if isinstance(model, AnyProcess):
        return model.proper
    if isinstance(model, FiniteWeights):
        return all(sympy.Add(*row) == 1 for _, rows in model.outcomes for row in rows)
    parts = [part for part in model.all_parts() if isinstance(part, Process)]
    may_be_diffuse = any(isinstance(x, (Improper, FiniteWeights)) or x.is_users_own for x in parts)
    return not (may_be_diffuse or is_opaque(model) or model.calls_user_code)
