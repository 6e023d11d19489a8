"""Gathers a manuscript's declarations, and lowers the latest ones to a model."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.conventions import LAWS, PROCESSES, Family
from exact_mssp.meaning.declared.lowering import lowered
from exact_mssp.meaning.declared.names import Name, as_one_name, law_of, names_in
from exact_mssp.meaning.declared.random_names import factor_names, point_masses
from exact_mssp.meaning.declared.weights import is_made_of_sticks
from exact_mssp.meaning.prose.sentences import Formula
from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.models.process import Process
from exact_mssp.syntax.chances import at_the_probability
from exact_mssp.syntax.declarations import Declaration, Declarations, declarations_in
from exact_mssp.syntax.displays import tokens_of
from exact_mssp.syntax.tex.tree import Kind, descendants
from exact_mssp.terms.written import NamedLaw

_DRAWS_A_MEASURE = (*PROCESSES, Family.STICK_WEIGHTS, Family.RESTAURANT)
_LAWS_OF_MEASURES = re.compile(
    "|".join(word for word, family in LAWS.items() if family in _DRAWS_A_MEASURE)
)
_LAW_OF_A_MEASURE = re.compile(
    rf"(?:\\sim|\\iid\w*|\\simiid|∼)(?:\\[a-z]+)*(?:{_LAWS_OF_MEASURES.pattern})"
    r"(?:\\left|\\[bB]ig+l?)?[(\[]"
)
_OF_THE_DATA = re.compile(r"\\sum|\+[nN]")
_SIGNS = {"sim", "∼", "iid", "simiid", "delta", "prod"}


def _has_a_sign(formula: Formula) -> bool:
    return not _SIGNS.isdisjoint(formula.tokens)


def lines_in(formula: Formula) -> tuple[list[Declaration], bool]:
    """Return a formula's declarations, and whether one of a measure could not be read."""
    lines, is_unread = [], False
    for equation in formula.equations if _has_a_sign(formula) or "=" in formula.tokens[:12] else ():
        try:
            found = declarations_in(equation, LAWS)
            own = [as_one_name(line) for line in found.lines if not _is_a_posterior(line)]
        except InputError:
            letters = "".join(tokens_of(equation.tree))
            is_unread |= bool(_LAW_OF_A_MEASURE.search(letters)) and not _OF_THE_DATA.search(
                letters
            )
            continue
        lines += [line for line in own if Name.of(line.name)]
        for clause, _ in found.unread:
            nodes = [*descendants(clause)]
            has_a_law = any(LAWS.get(x.base) in _DRAWS_A_MEASURE for x in nodes)
            is_drawn = any(x.is_a(Kind.RELATION, "~") for x in clause)
            is_unread |= (
                has_a_law and is_drawn and not any(x.kind in (Kind.BIG, Kind.BAR) for x in nodes)
            )
    return lines, is_unread


def has_rows_by_chance(formula: Formula) -> bool:
    """Return whether a formula has cases that each hold with a probability, as a rule does."""
    rows = (x for clause in formula.clauses for x in clause if x.kind is Kind.ROWS)
    return any(at_the_probability(x.children) for x in rows)


def _is_a_posterior(line: Declaration) -> bool:
    """Return whether a line is a posterior, and so a claim.

    Such a law is given more than its own arguments, or has atoms at the data.
    """
    if not line.is_drawn or law_of(line.value) in (Family.BETA, Family.BERNOULLI):
        return False
    used = {name.base for name in names_in(line.value)}
    is_given_more = law_of(line.value) is Family.DIRICHLET and bool(line.given)
    may_have_counts = is_given_more or law_of(line.value) in PROCESSES
    sums = sympy.Tuple(*line.value.atoms(sympy.Add)) if may_have_counts else ()
    counts = (x for total in sums for term in total.args for x in factor_names(term) if x)
    has_the_data = any(
        conventions.is_usual(x.shape, role)
        for x in counts
        for role in (Role.SIZE, Role.SPECIES_COUNT)
    )
    has_the_data |= line.value.has(sympy.Sum) and bool(point_masses(line.value))
    more = {base.replace("bold", "") for base in line.given} - used
    is_given_draws = any(not conventions.is_usual(Shape(base), Role.PARAMETER) for base in more)
    return has_the_data or (is_given_draws and not _is_a_plain_draw(line))


def _is_a_plain_draw(line: Declaration) -> bool:
    return Name.of(line.value) is not None or law_of(line.value) is Family.CATEGORICAL


def name_of(line: Declaration) -> Name:
    name = Name.of(line.name)
    assert name is not None
    return name


def draws_a_measure(line: Declaration) -> bool:
    return line.is_drawn and law_of(line.value) in _DRAWS_A_MEASURE


def builds_a_measure(line: Declaration) -> bool:
    """Return whether a line makes weights of sticks, or puts weights on atoms."""
    has_atoms = isinstance(line.value, sympy.Sum) and bool(point_masses(line.value))
    is_of_sticks = is_made_of_sticks(line) and not line.value.has(sympy.Sum, sympy.gamma)
    return not line.is_drawn and (has_atoms or (is_of_sticks and _has_sticks(line)))


def _has_sticks(line: Declaration) -> bool:
    products = line.value.atoms(sympy.Product)
    return any(Name.of(1 - x.function) or Name.of(x.function) for x in products)


def source_of(line: Declaration) -> Name | None:
    """Return the measure or the weights that a name is drawn from, if they have a name."""
    if not line.is_drawn:
        return None
    is_a_label = law_of(line.value) is Family.CATEGORICAL and line.value.arguments
    return Name.of(line.value.arguments[-1] if is_a_label else line.value)


class DeclaredLines:
    """Keeps the latest declaration of each name.

    The lines of the model are those that are tied to its last measures.
    """

    def __init__(self, lines: Mapping[Shape, Declaration] | None = None) -> None:
        self.lines: dict[Shape, Declaration] = dict(lines or {})

    def add(self, line: Declaration) -> None:
        name = name_of(line).shape
        if not line.is_drawn and line.value == 1 and None in name.indices:  # As in v_N = 1.
            name = name._replace(indices=("last",))
        self.lines.pop(name, None)
        self.lines[name] = line

    def may_grow_by(self, formulas: Sequence[Formula]) -> bool:
        """Return whether one of the formulas may declare part of a model, without parsing any.

        A plain equation is such a part only if it has a measure, a law, dots or the value 1.
        """
        if any(map(_has_a_sign, formulas)):
            return True
        equations = (x for x in formulas if "=" in x.tokens[:12])
        if not (clauses := [clause for x in equations for clause in x.clauses]):
            return any("=" in x.tokens[:12] for x in formulas)
        bases = {x.base.replace("bold", "") for clause in clauses for x in descendants(clause)}
        has_dots = any("dots" in token for x in formulas for token in x.tokens)
        is_one = any(clause[-1].is_a(Kind.NUMBER, "1") for clause in clauses if clause)
        parts = {name.base for name in self.lines if self.is_a_measure(name)}
        has_a_law = any(_LAWS_OF_MEASURES.search("".join(x.tokens)) for x in formulas)
        return is_one or has_dots or has_a_law or not parts.isdisjoint(bases)

    def forget_measures(self) -> None:
        self.lines = {x: line for x, line in self.lines.items() if not self.is_a_measure(x)}

    def _declared_as(self, name: Name) -> Iterator[Shape]:
        """Yield the lines that a name may refer to. An entry refers to its vector."""
        shape = name.shape
        if shape in self.lines or shape.family in self.lines:
            yield shape if shape in self.lines else shape.family
            return
        for other in self.lines:
            is_alike = other.base == shape.base and "0" not in (*other.indices, *shape.indices)
            is_a_member = len(other.indices) == len(shape.indices) and not any(shape.indices)
            is_a_vector = len(other.indices) < len(shape.indices) and not any(other.indices)
            if is_alike and (is_a_member or (is_a_vector and self._is_of_weights(other))):
                yield other

    def _is_of_weights(self, name: Shape) -> bool:
        line = self.lines[name]
        is_a_vector = law_of(line.value) in (Family.STICK_WEIGHTS, Family.DIRICHLET)
        return (
            is_a_vector or builds_a_measure(line) or (bool(name.indices) and draws_a_measure(line))
        )

    def _used_by(self, name: Shape) -> set[Shape]:
        used = names_in(self.lines[name].value)
        return {own for each in used for own in self._declared_as(each)} - {name}

    def is_a_measure(self, name: Shape, depth: int = 0) -> bool:
        line = self.lines[name]
        if draws_a_measure(line) or builds_a_measure(line):
            return True
        if law_of(line.value) is Family.DIRICHLET:
            return any(name in self.sources(x) for x in self.lines if x != name)
        parts = filter(None, factor_names(line.value)) if depth < len(self.lines) else ()
        found = [x for part in parts for x in self._declared_as(part) if x != name]
        if line.is_drawn:  # A draw is a measure if what it is drawn from is a law on measures.
            return any(self._is_on_measures(x) for x in found)
        return any(self.is_a_measure(x, depth + 1) for x in found)

    def sources(self, name: Shape) -> set[Shape]:
        """Return what a name is drawn from, or has as its weights. A label picks no source."""
        line = self.lines[name]
        source = source_of(line)
        if source and all(index.is_Atom for index in source.indices):
            return {*self._declared_as(source)}
        is_built = builds_a_measure(line) and isinstance(line.value, sympy.Sum)
        weights = factor_names(line.value.function) if is_built else []
        return {x for each in weights if each for x in self._declared_as(each)}

    def _is_on_measures(self, name: Shape) -> bool:
        value = self.lines[name].value
        inner = (x for x in value.atoms(NamedLaw) if x != value)
        atoms = (Name.of(x.lower[0]) for x in point_masses(value))
        of_atoms = (x for atom in atoms if atom for x in self._declared_as(atom) if x != name)
        return any(law_of(x) in PROCESSES for x in inner) or any(
            draws_a_measure(self.lines[x]) or builds_a_measure(self.lines[x]) for x in of_atoms
        )

    def tied_to(self, latest: Collection[Shape]) -> DeclaredLines:
        """Return the last of these measures, what comes from them, and what all those need."""
        measures = {x for x in self.lines if self.is_a_measure(x)}
        found = {x for x in latest if x in measures}
        found -= {used for x in found for used in self._used_by(x)}
        while later := {x for x in measures - found if self._used_by(x) & found}:
            found |= later
        draws = {
            frozenset(self._used_by(x) & found): x
            for x in self.lines
            if x not in measures and source_of(self.lines[x])
        }
        is_an_atom = {x for name in found for x in self._used_by(name)}
        found |= {x for used, x in draws.items() if used and x not in is_an_atom}
        while (
            needed := {used for x in found for used in self._used_by(x) if self._is_needed(used, x)}
            - found
        ):
            found |= needed
        found |= {
            x for x in self.lines if self._has_labels(x, found) or self._is_a_last_stick(x, found)
        }
        return DeclaredLines({x: line for x, line in self.lines.items() if x in found})

    def _is_needed(self, name: Shape, user: Shape) -> bool:
        """Return whether the line of a name is needed for the line of its `user`.

        The law of a parameter or of a fixed base is no part of the partition's, given them.
        """
        line = self.lines[name]
        is_a_part = builds_a_measure(self.lines[user]) and bool(name.indices) and line.is_drawn
        return self.is_a_measure(name) or is_a_part or bool(source_of(line) and name.indices)

    def _has_labels(self, name: Shape, found: Collection[Shape]) -> bool:
        """Return whether a name is a kernel in which one of the `found` labels picks an atom."""
        indices = (x for each in names_in(self.lines[name].value) for x in each.indices)
        labels = (Name.of(index) for index in indices if not index.is_Atom)
        return any(x in found for label in labels if label for x in self._declared_as(label))

    def _is_a_last_stick(self, name: Shape, found: Iterable[Shape]) -> bool:
        line = self.lines[name]
        return not line.is_drawn and line.value == 1 and any(x.base == name.base for x in found)

    def process(self, known: Mapping[Shape, Role], priors: Iterable[Declaration] = ()) -> Process:
        return lowered(Declarations([*self.lines.values(), *priors], []), known)
