"""Which declared names are random measures, which are draws from them, and which make the model.

The model is the law of the last draws from random measures, or else of the last measures. A
declaration that it does not need must be plainly beside it, as a kernel for the data is.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.conventions import OF_MEASURES, PROCESSES, Family
from exact_mssp.meaning.declared.fixed_base import is_a_point_mass
from exact_mssp.meaning.declared.names import DeclaredNames, Name, law_of, names_in
from exact_mssp.meaning.declared.weights import is_made_of_sticks
from exact_mssp.meaning.roles import Binding, Role, Source
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.terms.written import Letter, NamedLaw

_OUT_OF_REACH = "a statement can be only about its parameters, the groups' measures and their draws"


class RandomNames:
    """Tells which declared names are random measures, and which are draws from them.

    `last` has the draws, or else the measures, that nothing else is made from.
    """

    def __init__(self, table: DeclaredNames) -> None:
        self._table = table
        self._check_for_circles()
        self.last = self._last_names()
        self._check_the_rest()

    def _check_for_circles(self) -> None:
        def visit(name: Name, path: tuple[Name, ...]) -> None:
            if name in path:
                raise self._table.lines[name].span.error(f"{name} depends on itself")
            for used in self._table.used_by(name):
                visit(used, (*path, name))

        for name in self._table.lines:
            visit(name, ())

    def is_random(self, name: Name | None) -> bool:
        """Return whether a name is a random measure, its weights, or a draw from one."""
        if name is None or (declared := self._table.declared_as(name)) is None:
            return False
        line = self._table.lines[declared]
        family = law_of(line.value)
        if family is Family.DIRICHLET:
            return self._is_used_as_weights(declared)
        if family in OF_MEASURES or is_made_of_sticks(line):
            return True
        if family is Family.CATEGORICAL:
            return self.is_random(Name.of(line.value.arguments[-1]))
        if isinstance(line.value, NamedLaw):
            return False
        if line.is_drawn:
            return self.is_a_measure(Name.of(line.value))
        return bool(point_masses(line.value)) or any(
            map(self.is_a_measure, factor_names(line.value))
        )

    def is_a_measure(self, name: Name | None) -> bool:
        """Return whether a name is a random measure, as a draw from a law on measures is too."""
        if name is None or not self.is_random(name):
            return False
        line = self._table.line(name)
        assert line is not None
        if law_of(line.value) in (Family.CATEGORICAL, Family.RESTAURANT):
            return False
        source = Name.of(line.value) if line.is_drawn else None
        return source is None or self._is_of_measures(source)

    def _is_of_measures(self, name: Name) -> bool:
        line = self._table.line(name)
        if line is None:
            return False
        if law_of(line.value) in PROCESSES:
            return any(law_of(x) in PROCESSES for x in line.value.arguments.atoms(NamedLaw))
        return any(self.is_a_measure(Name.of(x.lower[0])) for x in point_masses(line.value))

    def _is_used_as_weights(self, name: Name) -> bool:
        """Return whether a Dirichlet vector serves as weights.

        It may also be an atom, as a topic is, or a kernel's parameter.
        """
        users = [
            line for own, line in self._table.lines.items() if name in self._table.used_by(own)
        ]
        outside = (
            used
            for line in users
            for used in names_in(line.value.xreplace(dict.fromkeys(point_masses(line.value), 1)))
            if used.base == name.base
        )
        is_plain = (all(x.is_Atom for x in used.indices) for used in outside)
        return not users or any(is_plain)

    def is_a_draw(self, name: Name) -> bool:
        return self.is_random(name) and not self.is_a_measure(name)

    def _last_names(self) -> list[Name]:
        random = [name for name in self._table.lines if self.is_random(name)]
        used = {other for name in random for other in self._table.used_by(name)}
        last = [name for name in random if name not in used]
        if not last:
            raise InputError("these declarations have no random measure, such as G ~ DP(alpha, H)")
        last = [name for name in last if self.is_a_draw(name)] or last
        numbers = {x: [int(i) for i in x.indices if i.is_Integer] for x in last}
        is_numbered = len({name.base for name in last}) == 1 and all(numbers.values())
        return sorted(last, key=numbers.__getitem__) if is_numbered else last

    def _check_the_rest(self) -> None:
        """Refuse what may be a part of the model that is not understood."""
        for name, line in self._table.lines.items():
            used = self._table.used_by(name)
            if self.is_random(name):
                continue
            if measure := next((x for x in used if self.is_a_measure(x)), None):
                raise line.span.error(f"no construction draws {name} from {measure} in this way")
            picked = (x for x in names_in(line.value) if not all(i.is_Atom for i in x.indices))
            if draw := next(filter(self.is_a_draw, picked), None):
                raise line.span.error(f"labels that pick among the draws {draw} are not understood")
            is_known = law_of(line.value) or Name.of(line.value)
            if line.is_drawn and not is_known and not self._depends_on_a_draw(name):
                raise line.span.error(f"the law of {name} is not known")

    def _depends_on_a_draw(self, name: Name) -> bool:
        return any(
            self.is_a_draw(x) or self._depends_on_a_draw(x) for x in self._table.used_by(name)
        )

    def picks_own_atoms(self, label: Name) -> bool:
        """Return whether a kernel has atoms for each vector, as in N(mu_{j, z_ji}, 1).

        The vectors are those of the weights that the `label` is drawn from.
        """
        answers = set()
        for line in self._table.lines.values():
            for name in names_in(line.value):
                for index in name.indices:
                    if (own := Name.of(index)) and self._table.declared_as(own) == label:
                        drawn = self._table.line(own)
                        assert drawn is not None
                        weights = Name.of(drawn_from(drawn)) or Name("")
                        letters = sympy.Tuple(*weights.indices).free_symbols
                        others = [
                            x for x in name.without(index).indices if x.free_symbols & letters
                        ]
                        answers.add(bool(others))
                        if len(answers) > 1 or (others and {*others} != {*weights.indices}):
                            raise line.span.error(f"no construction shares atoms as {name} does")
        return True in answers

    def bindings(self, is_one_measure: bool) -> Iterator[Binding]:
        """Yield the role of each declared name that is no parameter, as a statement may use it.

        A statement can be about the groups' measures, their parent and their draws. It knows a
        group by its number alone.
        """
        table, found = self._table, dict[Name | None, dict[str, Any]]()
        for number, name in enumerate(self.last, 1):
            is_a_draw, line = self.is_a_draw(name), table.lines[name]
            measure = (Name.of(drawn_from(line)) if is_a_draw else name) or Name("")
            group = tuple(x for x in measure.indices if x.is_Symbol) or (number,)
            is_alone = len(self.last) == 1 and is_one_measure
            is_of_weights = self.is_a_measure(measure) and self._is_of_weights(measure)
            places = [x == group[0] for x in name.indices] if len(group) == 1 else []
            if is_a_draw and (is_alone or sorted(places) == [False, True]):
                role = Role.LABEL if is_of_weights else Role.OBSERVATION
                found[name] = {"role": role, "has_group_last": not is_alone and places[1]}
            is_numbered = measure.indices == group or (is_alone and measure.indices != (0,))
            if is_numbered and self.is_a_measure(measure) and not is_of_weights:
                found[table.declared_as(measure)] = {"role": Role.MEASURE}
                found |= {x: {"role": Role.PARENT} for x in self._parent(measure)}
        for name, line in table.lines.items():
            if name in found:
                yield Binding(name.shape, source=Source.TEXT, span=line.span, **found[name])
            elif line.is_drawn or self.is_random(name):
                why = f"the model declares {name}, but {_OUT_OF_REACH}"
                yield Binding(name.shape, Role.UNKNOWN, Source.TEXT, line.span, why=why)

    def _parent(self, measure: Name) -> list[Name]:
        """Return the one random measure that is the base of every group's, if there is one."""
        line = self._table.line(measure)
        assert line is not None
        bases = [x for x in names_in(line.value) if self.is_a_measure(x) and x in self._table.lines]
        is_shared = all(index.is_Integer for base in bases for index in base.indices)
        return bases if law_of(line.value) in PROCESSES and is_shared else []

    def is_a_vector_of_weights(self, name: Name) -> bool:
        return self.is_a_measure(name) and self._is_of_weights(name)

    def _is_of_weights(self, name: Name) -> bool:
        line = self._table.line(name)
        assert line is not None
        if law_of(line.value) in PROCESSES:
            return any(
                self.is_a_measure(x) and self._is_of_weights(x) for x in names_in(line.value)
            )
        return law_of(line.value) is not None or is_made_of_sticks(line)


def drawn_from(line: Declaration) -> sympy.Expr:
    is_a_label = law_of(line.value) is Family.CATEGORICAL
    if is_a_label and line.value.arguments[:-1] not in ((), (1,)):
        raise line.span.error("a label is one draw from one vector of weights")
    return line.value.arguments[-1] if is_a_label else line.value


def factor_names(value: sympy.Expr) -> list[Name | None]:
    """Return the name of each factor of each term."""
    return [Name.of(x) for term in sympy.Add.make_args(value) for x in sympy.Mul.make_args(term)]


def point_masses(value: sympy.Expr) -> list[Letter]:
    letters = value.atoms(Letter)
    return [
        x for x in letters if is_a_point_mass(x) and len(x.lower) == 1 and not x.lower[0].is_Atom
    ]
