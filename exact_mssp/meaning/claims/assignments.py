"""Gives a statement's open letters to the model's parameters, its size and its count.

A letter has the meaning that its scope binds it to, or else its conventional one. Only those that
are left may take each of the remaining meanings in turn.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

import sympy

from exact_mssp.errors import unknown_name
from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.context import NEXT_LABEL, UNSTATED_SIZE, Context, NextDraw
from exact_mssp.meaning.roles import PARAMETERS, Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.statements.links import Link
from exact_mssp.syntax.vocabulary import CONSTANTS
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.written import Limit

# What a letter may stand for, besides a parameter.
THE_SIZE, THE_COUNT, ANY_NUMBER = (sympy.Dummy(x) for x in ("size", "count", "any number"))
_ROLES = {THE_SIZE: Role.SIZE, THE_COUNT: Role.SPECIES_COUNT}
_MOST_TRIED = 6


@dataclass
class Assignment:
    """Holds one way to give the open letters their meanings, with the bindings that say so.

    `tried` has the bindings of the letters that nothing covers, which are assumptions.
    """

    values: dict[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    bindings: list[Binding] = field(default_factory=list)
    tried: list[Binding] = field(default_factory=list)


def placed_letters(link: Link, scope: Scope) -> set[sympy.Symbol]:
    """Return the letters whose place says what they are: sizes, indices and counts' values."""
    terms = sympy.Tuple(link.frame, link.truth, link.formula, link.data or ())
    parts = [x.args for x in terms.atoms(random.Random, NextDraw)]
    parts += [entry.indices for entry in terms.atoms(Entry)]
    parts += [x.args for moment in terms.atoms(random.Moment) for x in moment.atoms(sympy.Rel)]
    if link.data is None and not terms.has(UNSTATED_SIZE):
        parts += [x.limits for x in terms.atoms(sympy.Sum, sympy.Product) if x.has(random.Random)]
        parts += [weight.args for weight in terms.atoms(random.GibbsWeight)]
    placed = sympy.Tuple(*parts, link.data or ()).free_symbols
    if link.data is None and not terms.has(random.Random) and not random.is_about_the_model(terms):
        whole = (Role.WHOLE_NUMBER, Role.SIZE, Role.SPECIES_COUNT)
        placed |= {x for x in terms.free_symbols if scope.has(x, *whole)}
    return {x for x in placed - {NEXT_LABEL} if not x.is_Dummy and not _is_a_number(x, scope)}


def _is_a_number(letter: sympy.Symbol, scope: Scope) -> bool:
    """Return whether a letter is a parameter, and not a variable.

    A parameter that the user gave the meaning n or k is a variable all the same.
    """
    binding = scope.binding(letter)
    return scope.is_a_parameter(letter) and not (binding and binding.value in _ROLES)


def free_letters(link: Link) -> set[sympy.Symbol]:
    """Return the letters that may stand for any number, as t does in E[t^K]."""
    return sympy.Tuple(*sympy.Tuple(link.truth, link.formula).atoms(random.Moment)).free_symbols


def bound_by_limits(term: sympy.Basic) -> sympy.Basic:
    """Return the term with a dummy for k in each lim_{k → ∞} of a plain formula.

    There k is nothing else.
    """

    def is_of_a_formula(part: sympy.Expr) -> bool:
        return isinstance(part, Limit) and not part.has(random.Random, random.Moment)

    def bound(limit: Limit) -> Limit:
        own = [x.left for x in limit.approaches if x.left.is_Symbol and len(x.left.name) == 1]
        return limit.xreplace({letter: sympy.Dummy(letter.name) for letter in own})

    return term.replace(is_of_a_formula, bound)


def parameters_by_role(process: Process) -> dict[Role, sympy.Expr]:
    """Return the concentration and the discount, and those of the base, where there is just one."""
    own, base = (
        (process.groups[0], process.base) if isinstance(process, Hierarchical) else (process, None)
    )
    found: dict[Role, sympy.Expr] = {}
    for level, concentration, discount in (
        (own, Role.CONCENTRATION, Role.DISCOUNT),
        (base, Role.BASE_CONCENTRATION, Role.BASE_DISCOUNT),
    ):
        if isinstance(level, (DP, PY)):
            found[concentration] = level.concentration
        if isinstance(level, GibbsType) and (isinstance(level, PY) or level.discount.is_Symbol):
            found[discount] = level.discount
    return found


class Assigner:
    """Gives a statement's open letters their meanings among the parameters, size and count.

    `own` has the parameters by name, and `special` is whichever of size and count there are. The
    `free` letters may stand for any number, and the `whole` parameters are whole numbers.
    """

    def __init__(
        self,
        context: Context,
        process: Process,
        own: Mapping[str, sympy.Expr],
        special: Collection[sympy.Expr],
        free: Collection[sympy.Symbol],
        whole: Collection[sympy.Expr],
    ) -> None:
        self._context, self._scope, self._process = context, context.scope, process
        self._own, self._special, self._free, self._whole = own, special, free, whole
        self._by_role = parameters_by_role(process) | {_ROLES[x]: x for x in special}

    def assignments(self, letters: Collection[sympy.Symbol]) -> Iterator[Assignment]:
        """Yield one assignment; or if letters are left open, one for each way to settle them."""
        found, ordered = Assignment(), sorted(letters, key=str)
        for letter in ordered:
            self._by_its_binding(letter, found)
        unbound = [x for x in ordered if x not in found.values]
        bases = (x for x in self._context.bindings.values() if x.role is Role.BASE)
        is_one_level = self._context.process != self._process
        is_beside_a_parent = is_one_level and any(x.name.indices for x in bases)
        names = [x.name for x in unbound if x not in self._free and not self._is_a_size(x)]
        together = conventions.parameter_roles(names, is_beside_a_parent)
        is_catalogued = Role.BASE_CONCENTRATION in self._by_role and "gamma" not in self._own
        if all(x in self._own for x in names) and not (is_beside_a_parent and is_catalogued):
            together = {}
        # A letter that keeps the model's own name comes before one that is usually that parameter.
        for letter in sorted(
            unbound, key=lambda x: (x.name not in together, x.name not in self._own)
        ):
            self._by_convention(letter, together, found)
        yield from self._with_the_rest([x for x in ordered if x not in found.values], found)

    def _is_a_size(self, letter: sympy.Symbol) -> bool:
        return self._scope.may_have(letter, Role.SIZE) or self._scope.has(
            letter, Role.SPECIES_COUNT
        )

    def _by_its_binding(self, letter: sympy.Symbol, found: Assignment) -> None:
        binding = self._scope.binding(letter)
        if binding is None or (binding.source <= Source.USE and binding.role not in self._by_role):
            return
        value = binding.value
        if value is None and binding.role in (Role.PARAMETER, Role.PARAMETER_MEASURE):
            if (value := self._own.get(letter.name)) is None:
                return
        elif value is None:
            value = self._by_role.get(binding.role)
        if value is None and letter in self._free and binding.role is Role.UNKNOWN:
            return
        is_taken = binding.value is None and value in (
            *found.values.values(),
            *self._barred(letter),
        )
        if value is None or is_taken or not self._is_of_the_model(value):
            problem = f"{letter} is {binding.role.value}, which has no place here under this model"
            raise self._context.unbound(problem, letter)
        found.values[letter] = value
        role = _ROLES.get(value, binding.role)
        found.bindings.append(replace(binding, role=role, value=value))

    def _is_of_the_model(self, value: sympy.Expr) -> bool:
        known = sympy.Tuple(*self._own.values(), *_ROLES).free_symbols
        return self._scope.allows_trying or value.free_symbols <= known

    def _barred(self, letter: sympy.Symbol) -> list[sympy.Expr]:
        """Return the parameters that the text has another letter for."""
        found = [value for value, name in self._scope.lettered.items() if name != letter.name]
        named = {x.name for x in self._scope.names(Role.BASE_CONCENTRATION)}
        if named and Shape.of(letter) not in named and not self._scope.lettered:
            found += filter(None, [self._by_role.get(Role.BASE_CONCENTRATION)])
        return found

    def _by_convention(
        self, letter: sympy.Symbol, together: Mapping[str, Role | None], found: Assignment
    ) -> None:
        usual = [role for role in self._by_role if self._scope.has(letter, role)]
        if self._scope.may_have(letter, Role.SIZE):
            usual = [Role.SIZE]
        elif self._whole and Role.SPECIES_COUNT in usual:  # It may be the number of components.
            usual = []
        role = together.get(letter.name)
        if letter.name in together and role is None and Role.DISCOUNT in self._by_role:
            return
        if role in self._by_role:
            value = self._by_role[role]
        elif letter.name in self._own:
            value = self._own[letter.name]
        elif letter.name in ("e", "pi"):
            found.values[letter] = CONSTANTS[letter.name]
            return
        elif usual and usual[0] in self._by_role and letter not in self._free:
            value = self._by_role[usual[0]]
        else:
            return
        is_taken = bool(value.free_symbols) and value in found.values.values()
        if not is_taken and value not in self._barred(letter):
            is_stated = self._scope.is_stated and self._own.get(letter.name) == value
            found.values[letter] = value
            found.bindings.append(self._binding(letter, value, is_stated))

    def _binding(self, letter: sympy.Symbol, value: sympy.Expr, is_stated: bool) -> Binding:
        role = next((role for role, own in self._by_role.items() if own == value), Role.PARAMETER)
        is_lettered = self._scope.lettered.get(value) == letter.name
        source = Source.USER if is_stated else Source.TEXT if is_lettered else Source.CONVENTION
        return Binding(
            Shape.named(letter.name), role, source, self._context.place_of(letter), value
        )

    def _with_the_rest(self, rest: list[sympy.Symbol], found: Assignment) -> Iterator[Assignment]:
        meanings = [x for x in self._meanings() if x not in found.values.values()]
        options = [self._options(letter, meanings) for letter in rest]
        ways = itertools.product(*options) if len(rest) <= _MOST_TRIED else ()
        distinct = [dict(zip(rest, way)) for way in ways if _are_distinct(way)]
        if not distinct:
            raise self._too_many([x for x, own in zip(rest, options) if not own] or rest)
        for way in distinct:
            tried = [self._binding(x, y, False) for x, y in way.items() if y is not ANY_NUMBER]
            yield Assignment(found.values | way, found.bindings, tried)

    def _meanings(self) -> list[sympy.Expr]:
        """Return the parameters, and others that authors use in their place, as Mρ for DM's ρ."""
        if not self._scope.allows_trying:
            return []
        process, meanings = self._process, list(self._own.values())
        if isinstance(process, GibbsType):
            derived = [process.discount, getattr(process, "total_concentration", process.discount)]
            meanings += [each for each in derived if each.free_symbols]
        return [*dict.fromkeys(() if process.declared else meanings), *self._special]

    def _options(self, letter: sympy.Symbol, meanings: list[sympy.Expr]) -> list[sympy.Expr]:
        counts, is_greek = {*self._whole, *self._special}, self._scope.has(letter, *PARAMETERS)
        if self._is_a_size(letter):
            meanings = [x for x in meanings if x in counts]
        elif self._scope.has(letter, Role.PARAMETER):
            meanings = [x for x in meanings if x not in counts]
        # The subscript 0 marks the base.
        marked = [x for x in meanings if str(x).endswith("_0")]
        meanings = marked or meanings if letter.name.endswith("_0") else meanings
        may_be_any = letter in self._free and (self._scope.is_free(letter) or not is_greek)
        return [ANY_NUMBER] * may_be_any + meanings

    def _too_many(self, strangers: list[sympy.Symbol]) -> Exception:
        if not self._scope.allows_trying:
            return self._context.unbound(f"nothing says what {strangers[0]} is", strangers[0])
        listed = ", ".join(map(str, strangers))
        problem = f"there are more letters than the model has parameters: {listed}"
        if len(strangers) == 1:
            problem = str(unknown_name("symbol", strangers[0].name, self._own))
        return self._context.unbound(f"{problem}. Define a letter in a where-clause", strangers[0])


def _are_distinct(meanings: Collection[sympy.Expr]) -> bool:
    own = [each for each in meanings if each is not ANY_NUMBER]
    return len({*own}) == len(own) and not any(-each in own for each in own if each != 0)
