"""Gives the letters of a conditional their meanings: counts, tables, weights, sticks and draws."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NoReturn

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.translation import Translation
from exact_mssp.meaning.claims.uses import base_of, is_indexed, is_left_out, is_of_a_set
from exact_mssp.meaning.conditionals.densities import SUPPORTS, density, family_of
from exact_mssp.meaning.declared.joint_model import JointModel
from exact_mssp.meaning.declared.names import Name
from exact_mssp.meaning.roles import DRAWS, Binding, Role, Shape, Source
from exact_mssp.statements.joint.conditional import GROUPS, SPECIES, STICKS, TOP, WEIGHTS, Draw
from exact_mssp.statements.joint.states import COUNTS, OTHER_TABLES, TABLE_SIZES, TABLES
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import EVERY, Call, Letter, NamedLaw, Operator, Relation, Run, Term

_OF_COUNTS = (Role.BLOCK_SIZE, Role.FREQUENCY, Role.GROUP_SIZE)
_OF_WEIGHTS = (Role.WEIGHT, Role.BASE_WEIGHT)
ARRAYS = (COUNTS, TABLES, TABLE_SIZES, OTHER_TABLES, WEIGHTS, STICKS)


class ConditionalLetters(Translation):
    """Turns the written sides of a conditional into terms of the joint law.

    `start` must be called first. Plain symbols stay as they are, until `meanings` is known.
    """

    def start(self, model: JointModel, lines: Sequence[Declaration], whole: sympy.Tuple) -> None:
        """Set up the model. The `lines` draw the parameters and the auxiliary variables."""
        self.model, self.has_groups = model, not model.law.is_of_one_group
        self._lines = {
            name.shape.family: line
            for line in lines
            if (name := Name.of(line.name)) and family_of(line.value) in SUPPORTS
        }
        self.draws: dict[Shape, Draw] = {}
        self.lines_used: list[Declaration] = []
        self.meanings: dict[Expr, Expr] = {}
        # The letter for the outcome, and the entry of the tables that the statement is about.
        self.outcome: Expr | None = None
        self.own_cell: Entry | None = None
        # The group of a draw that is left out, and whether a base has a mass at some value.
        self.group_left_out: Expr | None = None
        self.has_a_mass = self.is_of_a_label = False
        masses = (x for x in whole.atoms(Call) if self.scope.may_have(x, Role.BASE))
        self._has_tables = model.law.groups is not None or any(not is_of_a_set(x) for x in masses)
        pairs = [x.lower for x in whole.atoms(Letter) if len(x.lower) > 1] * self.has_groups
        self._group_indices = {lower[0] for lower in pairs}
        # In a statement about v_k, k is any number, though a sum may end there.
        subject = getattr(whole[0], "subject", whole[0])
        self.own_indices = {*getattr(subject, "lower", ())} - model.law.symbols
        self._other_indices = {lower[-1] for lower in pairs} - self._group_indices

    def value(self, written: Expr, is_inside: bool = False) -> Expr:
        if written.is_Symbol and not written.is_Dummy:
            return self._drawn(written) or written
        if not written.args:
            return written
        match written:
            case sympy.Pow() if self._is_a_mark(written):
                return self._letter(written.base, is_marked=True)
            case Letter():
                return self._letter(written)
            case Call() | Operator():
                return self._at_a_value(written)
            case sympy.Sum() | sympy.Product():
                return self._over_a_range(written, is_inside)
            case Indicator() if isinstance(written.args[0], Relation):
                return Indicator(sympy.And(*self.condition(written.args[0])))
            case Term() if not isinstance(written, NamedLaw):
                return super().value(written) if hasattr(written, "rows") else self._refuse(written)
            case NamedLaw():
                return NamedLaw(written.name, [*map(self.value, written.arguments)])
        return written.func(*map(self.value, written.args))

    def _refuse(self, written: Expr) -> NoReturn:
        name = getattr(written, "spelling", base_of(written)) or "this"
        raise self.unbound(f"{name} is not understood in a conditional", written)

    def is_a_label(self, written: Expr) -> bool:
        """Return whether this is the letter of the labels, with any indices."""
        if (base := base_of(written)) is None or self.array_of(written) in ARRAYS:
            return False
        plain = base.replace("bold", "")
        if any(x.name.base == plain for x in self.scope.bindings.values() if x.role in DRAWS):
            return True
        return self.scope.is_free(written) and conventions.may_be_a_label(Shape(plain))

    def _is_a_mark(self, power: sympy.Pow) -> bool:
        """Return whether a power only marks what a count leaves out, as in n^{-ji}."""
        is_negated = all(x.is_Symbol for x in sympy.Mul.make_args(-power.exp))
        is_a_count = self.array_of(power.base) in (COUNTS, TABLES)
        return is_a_count and (is_negated or is_left_out(power.exp)) and is_indexed(power.base)

    def array_of(self, written: Expr) -> str | None:
        """Return the array that a letter stands for, with or without its indices."""
        if (base := base_of(written)) is None or isinstance(written, Call):
            return None
        scope, plain = self.scope, base.replace("bold", "")
        shapes = [Letter(plain, plain, [EVERY] * count, []) for count in (1, 2)]
        names = [written] if is_indexed(written) else shapes
        bound = {x.role for name in names if (x := scope.binding(name)) and x.source >= Source.TEXT}
        # A law for a stick or a weight is a claim, unless it is that of an auxiliary variable.
        is_declared = bool(bound & {Role.STICK, *_OF_WEIGHTS}) or plain in self.model.letters
        if (line := self._line_of(written)) and (not is_declared or self._has_data(line)):
            return None
        if plain in self.model.letters:
            return self.model.letters[plain]
        has_tables = self._has_tables
        for array, roles in (
            (TABLES, [Role.TABLE_COUNT] * has_tables),
            (TABLE_SIZES, [Role.TABLE_SIZE] * has_tables),
            (COUNTS, _OF_COUNTS),
            (WEIGHTS, _OF_WEIGHTS),
            (STICKS, [Role.STICK]),
        ):
            is_usual = not bound and scope.is_free(written) and scope.has(names[0], *roles)
            if bound & {*roles} or is_usual:
                return array
        return None

    def _letter(self, letter: Letter, is_marked: bool = False) -> Expr:
        if (drawn := self._drawn(letter)) is not None:
            return drawn
        array, name = self.array_of(letter), Shape.of(letter)
        if self.is_a_shape(letter) and len(letter.lower) == 1 and letter.lower[0] != 0:
            return Entry(letter.base, self.value(letter.lower[0]))
        has_an_index = letter.lower or letter.spelling.endswith("_new")
        if (
            array in (WEIGHTS, STICKS)
            and has_an_index
            and not self.scope.is_a_parameter_itself(letter)
        ):
            return self._weight(letter, array)
        if self.scope.is_a_base(letter) and self.outcome is not None:
            return self._mass(letter, self.outcome)
        if not letter.upper and name and all(name.indices) and array not in (COUNTS, TABLES):
            return sympy.Symbol(letter.spelling)
        if self._is_the_species_count(letter):
            self.take(letter, Role.SPECIES_COUNT)
            return SPECIES
        may_count = len(letter.lower) == 1 and self.scope.can_take(letter, Role.BLOCK_SIZE)
        may_count &= not any(self.scope.has(index, Role.SIZE) for index in letter.lower)
        if letter.upper or not (array or may_count) or self.is_a_label(letter):
            return self._refuse(letter)
        return self._count(letter, array or COUNTS, is_marked)

    def _is_the_species_count(self, letter: Letter) -> bool:
        """Return whether this is like K_n, the number of species among all the observations."""
        is_of_all = [self.scope.has(x, Role.SIZE) and x.is_Symbol for x in letter.lower] == [True]
        is_plain = is_of_all and not letter.upper and not self.has_groups
        return is_plain and self.scope.has(letter, Role.SPECIES_COUNT)

    def is_a_shape(self, written: Expr) -> bool:
        """Return whether this is the letter of a Dirichlet law's parameters, which differ."""
        entries = getattr(self.model.law.top, "shape", sympy.S.One).atoms(Entry)
        return any(x.name == (base_of(written) or "").replace("bold", "") for x in entries)

    def is_a_discount(self, value: Expr) -> bool:
        is_plain = all(
            self.scope.has(x, Role.DISCOUNT, Role.BASE_DISCOUNT) or x in self._discounts()
            for x in value.free_symbols
        )
        return is_plain and not (value.is_number and value >= 1)

    def _discounts(self) -> set[sympy.Symbol]:
        return getattr(self.model.law.top, "discount", sympy.S.One).free_symbols

    def lacks_a_species(self, letter: Letter) -> bool:
        return all(
            index is ALL or index == 0 or self._is_of_a_group(index) for index in letter.lower
        )

    def _is_of_a_group(self, index: Expr) -> bool:
        if not self.has_groups or index in self._other_indices - {ALL}:
            return False
        is_usual = index.is_Symbol and conventions.is_usual(Shape(index.name), Role.GROUP_INDEX)
        return is_usual or index in self._group_indices - {ALL}

    def _count(self, letter: Letter, array: str, is_marked: bool) -> Expr:
        lower = [*map(self.value, letter.lower)]
        if len(lower) == 3 and ALL in lower[1:] and array != TABLE_SIZES:  # As in n_{j·k}.
            lower.pop(1 if lower[1] is ALL else 2)
        is_of_a_group = self.scope.is_bound(letter, Role.GROUP_SIZE) and self.has_groups
        if len(lower) == 1 and (is_of_a_group or self._is_of_a_group(letter.lower[0])):
            lower.append(ALL)
        elif len(lower) == 1 or (not self.has_groups and self.model.law.groups):
            lower.insert(0, ALL)
        if len(lower) == 3 and array == COUNTS:
            array = TABLE_SIZES
        is_of_tables = any(x.is_Symbol and x.name == "t" for x in lower[1:2])
        if (
            len(lower) != 2 + (array == TABLE_SIZES)
            or is_of_tables
            or (lower[0] is not ALL and not self.has_groups)
        ):
            return self._refuse(letter)
        roles = {TABLES: Role.TABLE_COUNT, TABLE_SIZES: Role.TABLE_SIZE}
        own = (
            Role.GROUP_SIZE
            if lower[1] is ALL
            else Role.FREQUENCY
            if lower[0] is not ALL
            else Role.BLOCK_SIZE
        )
        guess = self.guess
        self.take(letter, roles.get(array, own))
        self.guess = guess
        entry = Entry(array, *lower)
        if array == TABLES and self.own_cell is not None:
            return self._beside_the_own_cell(entry, is_marked)
        has_the_draw = array == COUNTS and lower == [self.group_left_out, ALL] and not is_marked
        if has_the_draw and self.choices.choose(
            "a group's size leaves the draw out", "a group's size counts the draw"
        ):
            return entry + 1
        return entry

    def _beside_the_own_cell(self, entry: Entry, is_marked: bool) -> Expr:
        """Return a count of tables in a statement about one cell of them.

        A margin has the outcome in it, unless it is marked as leaving that out.
        """
        assert self.own_cell is not None and self.outcome is not None
        pairs = zip(entry.indices, self.own_cell.indices)
        has_it = all(index in (ALL, own) or own is ALL for index, own in pairs) and not is_marked
        return Entry(OTHER_TABLES, *entry.indices, *self.own_cell.indices) + self.outcome * int(
            has_it
        )

    def level_and_rest(self, written: Expr) -> tuple[Expr, list[Expr]]:
        """Return the level of some weights or sticks, and their indices that are left."""
        lower = [*getattr(written, "lower", ())]
        if lower and self.has_groups and (len(lower) == 2 or self._is_of_a_group(lower[0])):
            return self.value(lower[0]), lower[1:]
        return TOP, lower

    def _weight(self, letter: Letter, array: str) -> Expr:
        level, lower = self.level_and_rest(letter)
        if len(lower) > 1 or letter.upper or (not lower and not letter.spelling.endswith("_new")):
            return self._refuse(letter)
        self.take_weights(letter, array, level)
        is_the_rest = not lower or (
            lower[0] != self.outcome and conventions.marks_the_rest(str(lower[0]))
        )
        return Entry(array, level, SPECIES + 1 if is_the_rest else self.value(lower[0]))

    def take_weights(self, written: Expr, array: str, level: Expr) -> None:
        is_a_base = level == TOP and self.model.law.groups is not None
        role = Role.STICK if array == STICKS else Role.BASE_WEIGHT if is_a_base else Role.WEIGHT
        plain = (base_of(written) or "").replace("bold", "")
        name = Shape(plain, (None,) * (1 + (level != TOP)))
        if plain in self.model.letters:
            self.bindings[name] = Binding(name, role, Source.TEXT, self.place_of(written))
        else:
            guess = self.guess
            self.take(name.letter, role)
            self.guess = guess

    def _at_a_value(self, written: Call | Operator) -> Expr:
        """Return P_0(w), or the parent's chance of w, as a free mass; or c(w) as a count."""
        arguments = written.arguments if isinstance(written, Call) else written.subjects
        if len(arguments) != 1 or getattr(written, "name", "P") != "P":
            return self._refuse(written)
        is_the_draw = self.outcome is not None and self.is_a_label(arguments[0])
        value: Any = self.outcome if is_the_draw else arguments[0]
        if not value.is_Symbol or (value.name.isupper() and not is_the_draw):
            return self._refuse(written)
        if isinstance(written, Operator):
            return self._mass(None, value) if self.is_of_a_label else self._refuse(written)
        counted = Letter(written.head.base, written.head.spelling, [value], [])
        if not written.head.lower and self.array_of(counted) in (COUNTS, TABLES):
            return self._letter(counted)
        if not self.scope.may_have(written.head, Role.BASE, Role.PARENT):
            return self._refuse(written.head)
        return self._mass(written.head, value)

    def _mass(self, letter: Expr | None, value: Expr) -> Expr:  # type: ignore[override]
        if self.has_groups and letter is not None and self.scope.is_bound(letter, Role.BASE):
            raise self.error("a mass of the fixed base is understood for one level", letter)
        if self.is_of_a_label and self.outcome not in (None, value):
            raise self.error(f"the rule is for {self.outcome}, but it has the mass of {value}")
        if letter is not None:
            self.take(letter, Role.PARENT if self.has_groups else Role.BASE, is_shown=True)
        self.has_a_mass = True
        return Entry(WEIGHTS, TOP, value)

    def _line_of(self, written: Expr) -> Declaration | None:
        name = Shape.of(written)
        return self._lines.get(name.family) if name else None

    def _has_data(self, line: Declaration) -> bool:
        letters = line.value.atoms(Letter, sympy.Symbol)
        return any(self.scope.has(x, Role.SIZE, Role.TABLE_COUNT, *_OF_COUNTS) for x in letters)

    def is_drawn(self, written: Expr) -> bool:
        return self._line_of(written) is not None

    def set_aside_the_law_of(self, written: Expr) -> None:
        if (name := Shape.of(written)) and (line := self._lines.pop(name.family, None)):
            self.draws.pop(name.family)
            self.lines_used.remove(line)

    def lacks_a_prior(self, written: Expr) -> InputError:
        name = getattr(written, "spelling", written)
        return self.error(f"{name} has no prior; declare one, as in {name} ~ Gamma(a, b)", written)

    def _drawn(self, written: Expr) -> Expr | None:
        """Return a name that a line draws, and note that line's law."""
        name, line = Shape.of(written), self._line_of(written)
        if name is None or line is None or self.array_of(written) in (STICKS, WEIGHTS):
            return None
        indices = [x for x in getattr(written, "lower", ()) if not _is_a_label(x)]
        spelling = written.base if indices else getattr(written, "spelling", str(written))
        if name.family not in self.draws:
            own = [x for x in getattr(line.name, "lower", ()) if not _is_a_label(x)]
            marks = {x: sympy.Dummy(str(x), integer=True) for x in own}
            variable = Entry(spelling, *marks.values()) if own else sympy.Symbol(spelling)
            support = SUPPORTS[family_of(line.value)]  # type: ignore[index]
            self.draws[name.family] = Draw(variable, sympy.S.One, support)
            self._group_indices |= {y for x, y in marks.items() if self._is_of_a_group(x)}
            law = self.value(line.value.xreplace(marks))
            self.draws[name.family] = Draw(variable, density(law, variable, self.choices), support)
            self.lines_used.append(line)
        return Entry(spelling, *map(self.value, indices)) if indices else sympy.Symbol(spelling)

    def _over_a_range(self, operator: sympy.Sum | sympy.Product, is_inside: bool) -> Expr:
        (index, first, last), *outer = operator.limits
        body = operator.function
        labels = [x for x in body.atoms(Letter) if self.is_a_label(x) and x.lower[-1:] == (index,)]
        if labels and isinstance(operator, sympy.Sum):
            inner = self._over_the_observations(body, labels, index)
        else:
            body = self.value(body)
            inner = operator.func(body, (index, self.value(first), self.end_of(body, index, last)))
        for index, first, last in outer:
            inner = operator.func(
                inner, (index, self.value(first), self.end_of(inner, index, last))
            )
        return inner

    def _over_the_observations(self, body: Expr, labels: list[Letter], index: Expr) -> Expr:
        """Return a sum over the observations of f(z_i) as one over the species of n_k f(k)."""
        species = sympy.Dummy("l", integer=True)
        term = body.xreplace(dict.fromkeys(labels, species))
        if term.has(index) or len(labels) > 1:
            return self._refuse(labels[0])
        group = self.value(labels[0].lower[0]) if len(labels[0].lower) > 1 else ALL
        self.take(labels[0], Role.OBSERVATION, is_shown=True)
        return sympy.Sum(Entry(COUNTS, group, species) * self.value(term), (species, 1, SPECIES))

    def axis_of(self, body: Expr, index: Expr) -> Expr | None:
        """Return the number of groups or of species, if the index stands for one of those."""
        for entry in sympy.ordered(body.atoms(Entry)):
            if index not in entry.indices:
                continue
            place = entry.indices.index(index)
            if entry.name in ARRAYS:
                return (GROUPS, SPECIES, Entry(TABLES, *entry.indices[:2]))[min(place, 2)]
            draw = next((x for x in self.draws.values() if x.name.name == entry.name), None)
            if (
                axis := self.axis_of(
                    draw.density.xreplace({draw.name: 1}), draw.name.indices[place]
                )
                if draw
                else SPECIES
            ):
                return axis
        return None

    def end_of(self, body: Expr, index: Expr, last: Expr) -> Expr:
        """Return the end of an index's range.

        Its place shows that a letter there is the number of groups or of species, which is
        recorded.
        """
        axis = self.axis_of(body, index)
        if last in (EVERY, sympy.oo):
            if axis is None or (
                last == sympy.oo
                and body.xreplace({x: 0 for x in body.atoms(Entry) if x.name == COUNTS}) != 0
            ):
                raise self.error(f"the range of {index.name} is not understood")
            return axis
        letter = (end := self.value(last)).as_coeff_Add()[1]
        is_a_name = letter.is_Symbol and not letter.is_Dummy
        is_taken = letter in self.free_indices(body) | self.own_indices
        is_taken |= self.scope.is_bound(letter, Role.SIZE)
        if axis in (GROUPS, SPECIES) and is_a_name and not is_taken:
            self.meanings.setdefault(letter, axis)
        return end

    def free_indices(self, formula: Expr) -> set[sympy.Symbol]:
        """Return the letters that stand alone as an index."""
        indices = (x for entry in formula.atoms(Entry) for x in entry.indices)
        return {x for x in indices if x.is_Symbol and not x.is_Dummy} - {self.model.law.top.count}

    def run(self, run: Run) -> Run:
        item = self.value(run.item)
        return Run(item, run.index, run.first, self.end_of(item, run.index, run.last))


def _is_a_label(index: Expr) -> bool:
    """Return whether an index only tells one name from another, as in a_0 and a_α."""
    return bool(index.is_Integer or (index.is_Symbol and index.name in GREEK))
