"""Lowers a model as papers write it to the constructions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions, roles
from exact_mssp.meaning.conventions import PROCESSES, WITH_A_DENSITY, Family
from exact_mssp.meaning.declared.fixed_base import FixedBase, is_a_point_mass
from exact_mssp.meaning.declared.joint_model import JointModel, JointOnly, joint_law_of
from exact_mssp.meaning.declared.measures import (
    Atoms,
    AtomSource,
    Chosen,
    Diffuse,
    Drawn,
    Mixed,
    process_of,
)
from exact_mssp.meaning.declared.names import GROUP, DeclaredNames, Name, law_of, names_in
from exact_mssp.meaning.declared.parameters import ParameterReader
from exact_mssp.meaning.declared.random_names import (
    RandomNames,
    drawn_from,
    factor_names,
    point_masses,
)
from exact_mssp.meaning.declared.weights import is_made_of_sticks, made_from, stick_of, weight_law
from exact_mssp.meaning.roles import Binding, Role, Shape
from exact_mssp.models.pitman_yor import DP
from exact_mssp.models.process import Process
from exact_mssp.statements.joint.conditional import STICKS, WEIGHTS
from exact_mssp.syntax.declarations import DOTS, Declaration, Declarations, read_declarations
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.written import EVERY, Letter, NamedLaw

_LONGEST = 5000
_LABELS = Atoms(Name("the labels"), Diffuse())
_OWN_LABELS = Atoms(Name("the labels", (GROUP,)), Diffuse())


def declared_process(text: str, values: Mapping[str, Any]) -> Process:
    """Return the process that some declarations give, with these values for its parameters.

    >>> declared_process("G_0 ~ DP(g, H); G_j | G_0 ~ PY(d, theta, G_0); x_ji ~ G_j", {})
    Hierarchical(PY(discount=d, concentration=theta), base=DP(g))
    """
    if len(text) > _LONGEST:
        raise InputError(f"the model has {len(text)} characters; the limit is {_LONGEST}")
    return lowered(read_declarations(text, conventions.LAWS), {}).with_parameters(values)


def lowered(declarations: Declarations, known: Mapping[Shape, Role]) -> Process:
    """Return the process of some declarations, which keeps the role of each declared name.

    The roles that are `known` may say which letter is a discount or a concentration.
    """
    table = DeclaredNames(declarations)
    model = _DeclaredModel(table, ParameterReader(table, known))
    if {True, None} <= model.orders:  # One text has one order.
        if False in model.orders:
            raise InputError("the discount of PY is first in one place and second in another")
        model = _DeclaredModel(table, ParameterReader(table, known, is_discount_second=True))
    object.__setattr__(model.process, "declared", model.bindings())
    object.__setattr__(model.process, "joint_model", model.joint_model)
    return model.process


class _DeclaredModel:
    def __init__(self, table: DeclaredNames, parameters: ParameterReader) -> None:
        self._table, self._parameters, self.orders = table, parameters, parameters.orders
        self._random = RandomNames(table)
        self._base = FixedBase(table)
        # The letters that are Ferguson's measures, whose total mass is the concentration.
        self._masses: set[Name | None] = set()
        # Why the declarations give no process, though they may give a joint law.
        self._lacking: JointOnly | None = None
        groups = [*dict.fromkeys(map(self._group, self._random.last))]
        self.joint_model = self._joint_model(groups)
        if self._lacking is None:
            self.process: Process = parameters.given_to(process_of(groups))
        elif self.joint_model is None:
            raise InputError(self._lacking.problem)
        else:
            is_one = self.joint_model.law.is_of_one_group
            self.process = JointOnly(self._lacking.problem, table.text, is_one)

    def _joint_model(self, groups: Sequence[AtomSource]) -> JointModel | None:
        if len(groups) > 1 or (law := joint_law_of(groups[0])) is None:
            return None
        lines, is_random = self._table.lines, self._random.is_random
        values = {sympy.Symbol(str(x)): y.value for x, y in lines.items() if y.value.is_number}
        letters = {x.base: WEIGHTS for x in lines if self._random.is_a_vector_of_weights(x)}
        sticks = (stick_of(line) for line in lines.values() if is_made_of_sticks(line))
        letters |= {stick.base: STICKS for stick in sticks if stick}
        of_groups = {x.base for x in lines if x.base in letters and x.indices and law.groups}
        draws = [
            y for x, y in lines.items() if y.is_drawn and not is_random(x) and x.base not in letters
        ]
        has_labels = bool(letters) and any(map(self._random.is_a_draw, self._random.last))
        return JointModel(law.with_values(values), letters, frozenset(of_groups), has_labels, draws)

    def bindings(self) -> tuple[Binding, ...]:
        found = [*self._random.bindings(self.process.is_one_measure)]
        found += [Binding(x.shape, Role.BASE, roles.Source.TEXT) for x in self._base.names]
        for name in self._parameters.names.values():
            role = Role.PARAMETER_MEASURE if name in self._masses else Role.PARAMETER
            if not (line := self._table.line(name)) or not line.is_drawn:
                found.append(Binding(name.shape, role, roles.Source.TEXT))
        return tuple(found)

    def _group(self, name: Name) -> AtomSource:
        """Return the measure of a last name, with the group's index in place of its own."""
        line = self._table.lines[name]
        if law_of(line.value) is Family.RESTAURANT:
            law = weight_law(line, None, self._table, self._parameters).alone
            if len(name.indices) > 1:
                raise line.span.error("restaurants for several groups need a declared base")
            return Drawn(Name(name.base), law, Diffuse())
        source = drawn_from(line) if self._random.is_a_draw(name) else name.written
        free = {x for letter in source.atoms(Letter) for x in letter.lower if x.is_Symbol}
        if len(free) > 1:
            raise line.span.error("groups with two indices are not understood; number the groups")
        measure = source.xreplace(dict.fromkeys(free, GROUP))
        own = self._table.line(Name.of(measure) or name) or line
        if any(x.first != 1 for x in (*map(line.range_of, free), own.range_of(GROUP))):
            raise line.span.error("the groups are numbered from 1")
        if self._random.is_a_draw(name):
            self._table.check_is_alike(name, line.span)
        atoms = _OWN_LABELS if self._random.picks_own_atoms(name) else _LABELS
        return self._measure(measure, line.span, atoms, line.length)

    def _measure(
        self,
        written: sympy.Expr,
        span: Span,
        atoms: Atoms | None = None,
        length: sympy.Expr | None = None,
    ) -> AtomSource:
        """Return the measure that is written. A vector of weights is put on `length` `atoms`."""
        if law_of(written) in WITH_A_DENSITY:
            return self._base.written(written, span)
        if isinstance(written, NamedLaw):
            raise span.error(
                f"{written.name} is no named random measure, and no law with a density"
            )
        if (name := Name.of(written)) is None:
            return self._defined(_unnamed(written), written, span)
        if labels := [x for x in name.indices if not x.is_Atom]:
            return self._picked(name, labels[0], span, atoms)
        self._table.check_is_alike(name, span)
        line = self._table.line(name)
        if line is None or (law_of(line.value) in WITH_A_DENSITY and not line.is_drawn):
            return self._base.named(name, span)
        family = law_of(line.value)
        if not self._random.is_a_measure(name) and (
            line.is_drawn or isinstance(line.value, NamedLaw)
        ):
            raise line.span.error(f"{name} is no random measure, and no law with a density")
        if family in PROCESSES:
            return self._process(name, line.value, line.span, atoms, length)
        if family is not None or is_made_of_sticks(line):
            return self._weights(name, line, atoms, length)
        if line.is_drawn:
            return self._chosen(name, line)
        return self._defined(name, line.value, line.span)

    def _process(
        self,
        name: Name,
        law: NamedLaw,
        span: Span,
        atoms: Atoms | None,
        length: sympy.Expr | None = None,
    ) -> Drawn:
        process, base = self._law_and_base(law, span)
        if law_of(base) in PROCESSES:
            raise span.error(f"{name} is a law on measures; draw the groups' measures from it")
        source = Diffuse() if base is None else self._measure(base, span, atoms, length)
        return Drawn(name, process, source)

    def _law_and_base(self, law: NamedLaw, span: Span) -> tuple[Process, Any]:
        """Split DP(a, H), DP(a H), Ferguson's DP(a) or PY(d, t, H) into a process and its base."""
        arguments, count = [*law.arguments], 1 if law_of(law) is Family.DIRICHLET_PROCESS else 2
        base = None
        if len(arguments) == count + 1:
            place = self._place_of_the_base([arguments[-1], arguments[0]])
            base = arguments.pop(0 if place == 1 else -1)
        elif len(arguments) == count:
            factors = sympy.Mul.make_args(arguments[-1])
            place = self._place_of_the_base(factors)
            if place is None and count == 1 and len([*filter(Name.of, factors)]) > 1:
                raise span.error("say which factor is the base measure, as in DP(alpha, H)")
            # In Ferguson's DP(F), the one letter is a fixed measure, and stands for its mass.
            is_the_mass = len(factors) == 1 and not self._random.is_a_measure(Name.of(factors[0]))
            if place is not None and not is_the_mass:
                base, arguments[-1] = factors[place], arguments[-1] / factors[place]
            elif place is None and self._has_a_measure(arguments[-1]):
                raise span.error("write the base apart from its mass, as in DP(alpha, H)")
        else:
            raise span.error(f"{law.name} takes {count} parameter(s) and a base measure")
        for used in (x for each in arguments for x in names_in(each) if self._random.is_random(x)):
            raise span.error(f"no construction has the random {used} in a parameter")
        if count == 2:
            return self._parameters.pitman_yor(arguments, span), base
        self._masses |= {Name.of(arguments[0])} if base is None else set()
        return DP(self._parameters.formula(arguments[0], span)), base

    def _has_a_measure(self, value: sympy.Expr) -> bool:
        terms = (sympy.Mul.make_args(term) for term in sympy.Add.make_args(value))
        has_a_base = any(self._place_of_the_base([x]) is not None for term in terms for x in term)
        return has_a_base or any(map(is_a_point_mass, value.atoms(Letter)))

    def _place_of_the_base(self, candidates: Sequence[sympy.Expr]) -> int | None:
        """Return which of the candidates is the base measure, or None if that is not clear.

        A measure that is declared comes before a letter that is usually one.
        """

        def is_declared(value: sympy.Expr) -> bool:
            line = self._table.line(name) if (name := Name.of(value)) else None
            is_a_fixed_law = (
                line is not None and not line.is_drawn and isinstance(line.value, NamedLaw)
            )
            return (
                isinstance(value, NamedLaw)
                or is_a_fixed_law
                or any(map(self._random.is_a_measure, factor_names(value)))
            )

        def is_usual(value: sympy.Expr) -> bool:
            if (name := Name.of(value)) is None or self._table.line(name):
                return False
            letter = conventions.without_marks(name.base)
            return letter.base.isupper() and any(
                conventions.is_usual(letter, x) for x in (Role.MEASURE, Role.BASE)
            )

        for test in (is_declared, is_usual):
            if len(places := [i for i, value in enumerate(candidates) if test(value)]) == 1:
                return places[0]
        return None

    def _weights(
        self, name: Name, line: Declaration, atoms: Atoms | None, length: sympy.Expr | None
    ) -> Drawn:
        if atoms is None:
            raise line.span.error(f"{name} are weights, and need atoms to be a measure")
        for entry, own in self._table.lines.items():
            if line.is_drawn and entry.base == name.base and len(entry.indices) > len(name.indices):
                raise own.span.error(f"{entry} is an entry of {name}, which has its law already")
        if law_of(line.value) is Family.DIRICHLET and (parent := self._parent_weights(line)):
            scale, weights = parent
            process = DP(self._parameters.formula(scale, line.span))
            return Drawn(name, process, self._measure(weights.written, line.span, atoms, length))
        name = made_from(name, line)
        if atoms.name.is_per_group and not name.is_per_group:
            raise line.span.error(
                f"no construction puts the same weights {name} on different atoms"
            )
        law = weight_law(line, length, self._table, self._parameters)
        self._lacking = law.alone if isinstance(law.alone, JointOnly) else self._lacking
        return Drawn(name, law.alone, atoms, law.on_common_atoms, law.numbered)

    def _parent_weights(self, line: Declaration) -> tuple[sympy.Expr, Name] | None:
        """Return a and w, if the line is Dirichlet(a w) or Dirichlet(a w_1, ..., a w_K).

        Such a law is a DP whose base is w.
        """
        found = set()
        for argument in (x for x in line.value.arguments if x != DOTS):
            for factor in sympy.Mul.make_args(argument):
                if (name := Name.of(factor)) is None:
                    continue
                is_an_entry = len(line.value.arguments) > 1
                vector = Name(name.base, name.indices[:-1]) if is_an_entry else name
                if self._random.is_a_measure(vector) and vector != Name.of(line.name):
                    found.add((argument / factor, vector))
        return found.pop() if len(found) == 1 else None

    def _defined(self, name: Name, value: sympy.Expr, span: Span) -> AtomSource:
        """Return a measure that is a sum of point masses, a mixture of two, or another's name."""
        if Name.of(value):
            return self._measure(value, span)
        if isinstance(value, sympy.Sum):
            weights, places, length = self._weights_and_atoms(value, span)
            self._table.check_is_alike(places, span)
            if (line := self._table.line(places)) is None or not line.is_drawn:
                raise span.error(f"the atoms {places} need a law, such as H")
            vector = places.without(value.limits[0][0])
            if line.value.has(value.limits[0][0]):
                raise line.span.error("the atoms must all have one law")
            atoms = Atoms(vector, self._measure(line.value, line.span))
            return self._vector(weights, span, atoms, length or self._table.size_of(places))
        if not value.is_Add:
            raise span.error("this is no random measure, and no law with a density")
        terms = [self._weighted_measure(term, span) for term in value.args]
        if len(terms) != 2 or sympy.simplify(terms[0][0] + terms[1][0]) != 1:
            raise span.error("a mixture is of two measures, with weights that total 1")
        return Mixed(name, terms[0][0], terms[0][1], terms[1][1])

    def _weights_and_atoms(
        self, total: sympy.Sum, span: Span
    ) -> tuple[Name, Name, sympy.Expr | None]:
        """Return the vector w, the atom t_k and the length, of the sum of w_k delta_{t_k}."""
        (index, first, last), *outer = total.limits
        masses = point_masses(total.function)
        weight = Name.of(total.function / masses[0]) if len(masses) == 1 else None
        atom = Name.of(masses[0].lower[0]) if masses else None
        if (
            outer
            or first != 1
            or not (weight and atom)
            or index not in {*weight.indices} & {*atom.indices}
        ):
            raise span.error(r"a discrete measure is written \sum_k w_k \delta_{t_k}, from k = 1")
        vector = weight.without(index)
        if (declared := self._table.declared_as(vector)) in self._table.entries:
            entry = self._table.entries[declared]
            if entry.indices[weight.indices.index(index)] in declared.indices:
                raise span.error(
                    f"the sticks of {weight} are broken along another index than {index}"
                )
        return vector, atom, None if last in (EVERY, sympy.oo) else last

    def _vector(
        self, name: Name, span: Span, atoms: Atoms, length: sympy.Expr | None
    ) -> AtomSource:
        """Return the measure that puts these weights on the atoms."""
        is_declared = self._table.line(name) or not all(x.is_Atom for x in name.indices)
        measure = self._measure(name.written, span, atoms, length) if is_declared else Diffuse()
        top: AtomSource | Atoms = measure
        while isinstance(top, Drawn):
            top = top.base
        if top != atoms and not isinstance(top, Chosen):
            raise span.error(f"the weights {name} need a law, such as GEM(alpha)")
        return measure

    def _weighted_measure(self, term: sympy.Expr, span: Span) -> tuple[sympy.Expr, AtomSource]:
        factors = sympy.Mul.make_args(term)
        if (place := self._place_of_the_base(factors)) is None:
            raise span.error("each term of a mixture is a weight times one declared measure")
        weight = self._parameters.formula(term / factors[place], span)
        return weight, self._measure(factors[place], span)

    def _chosen(self, name: Name, line: Declaration) -> Chosen:
        """Return the measure G_j of G_j ~ Q, where Q is a law on measures."""
        own = Name.of(line.value)
        assert own is not None
        law = self._table.line(own)
        assert law is not None
        if isinstance(law.value, sympy.Sum):
            weights, places, length = self._weights_and_atoms(law.value, law.span)
            length = length or self._table.size_of(places)
            selector = self._vector(weights, law.span, Atoms(own, Diffuse()), length)
            return self._among(name, selector, places, law.value.limits[0][0], law.span, None)
        process, base = self._law_and_base(law.value, law.span)
        options = self._process(Name(f"the atom of {own}", (GROUP,)), base, law.span, None)
        return _checked(Chosen(name, Drawn(own, process, Diffuse()), options), law.span)

    def _picked(self, name: Name, label: sympy.Expr, span: Span, atoms: Atoms | None) -> Chosen:
        """Return the measure G_{z_j}, where z_j is a group's label."""
        own = Name.of(label)
        if (
            own is None
            or not self._random.is_a_draw(own)
            or (line := self._table.line(own)) is None
        ):
            raise span.error(f"the label in {name} needs a law, such as Cat(pi)")
        if law_of(line.value) is Family.RESTAURANT:
            law = weight_law(line, None, self._table, self._parameters).alone
            selector: AtomSource = Drawn(Name(own.base), law, Diffuse())
        else:
            self._table.check_is_alike(own, line.span)
            labels, length = (
                Atoms(Name(own.base), Diffuse()),
                line.length or self._table.size_of(name),
            )
            selector = self._measure(drawn_from(line), line.span, labels, length)
        return self._among(name, selector, name, label, span, atoms)

    def _among(
        self,
        name: Name,
        selector: AtomSource,
        family: Name,
        index: sympy.Expr,
        span: Span,
        atoms: Atoms | None,
    ) -> Chosen:
        if family.without(index).indices or not self._random.is_a_measure(
            Name(family.base, (GROUP,))
        ):
            raise span.error(f"{family} must be one of a family of random measures with one index")
        options = self._measure(Name(family.base, (GROUP,)).written, span, atoms)
        return _checked(Chosen(name, selector, options), span)


def _checked(chosen: Chosen, span: Span) -> Chosen:
    """Return a choice among measures, or raise an error unless they have one law.

    Clusters are known only by the order in which they appear, so they must be alike.
    """
    if not process_of([chosen.options]).treats_groups_alike:
        raise span.error("the measures that the groups choose among must have one law")
    return chosen


def _unnamed(value: sympy.Expr) -> Name:
    return Name(f"the mixture of {sorted(map(str, names_in(value)))}", (GROUP,) * value.has(GROUP))
