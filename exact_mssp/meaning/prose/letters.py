"""The letters that a manuscript has defined so far, and their scope under each model."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import sympy

from exact_mssp.meaning.claims.assignments import parameters_by_role
from exact_mssp.meaning.conventions import Family
from exact_mssp.meaning.declared.names import law_of
from exact_mssp.meaning.declared.weights import stick_of
from exact_mssp.meaning.prose.declarations import draws_a_measure, name_of, source_of
from exact_mssp.meaning.prose.definitions import Description
from exact_mssp.meaning.prose.lone_laws import UNNAMED
from exact_mssp.meaning.prose.models import ModelInText
from exact_mssp.meaning.prose.sentences import Sentence
from exact_mssp.meaning.roles import PARAMETERS, Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.models.pitman_yor import DP
from exact_mssp.syntax import words
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.syntax.tex.tree import Kind, Nodes, descendants
from exact_mssp.syntax.vocabulary import Definition
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import Letter, NamedLaw

# A formula does not define a letter that usually has one of these roles, but describes it.
_DESCRIBED = (Role.GIBBS_WEIGHT, Role.WEIGHT, Role.STICK, Role.OBSERVATION, Role.BLOCK_SIZE)
_OF_WEIGHTS = (Family.BETA, Family.DIRICHLET, Family.CATEGORICAL)
# Words that are not understood only remark on a letter that has such a role in their section.
_OF_THE_MODEL = (*PARAMETERS, Role.MEASURE, Role.BASE, Role.PARENT, Role.STICK, Role.WEIGHT)
_ANY_PROCESS = DP(1)


class Letters:
    """Keeps the bindings and the definitions that a manuscript has given its letters so far.

    A later binding hides an earlier one from the same source. The user's hide all others.
    """

    def __init__(self) -> None:
        self._of_the_text: dict[Shape, Binding] = {}
        self._of_the_user: dict[Shape, Binding] = {}
        # The section in which each was made. A later one may define the letter afresh.
        self._sections: dict[Shape, int] = {}
        self._definitions: dict[str, tuple[Definition, int | None]] = {}
        # Those that a declared model has made.
        self._of_models: set[Binding] = set()
        self.section = 0

    @property
    def so_far(self) -> Scope:
        """Return the bindings so far as a scope, for questions that need no model."""
        return Scope(_ANY_PROCESS, self._of_the_text | self._of_the_user)

    def roles(self) -> dict[Shape, Role]:
        """Return the roles that this section gives."""
        own = {x: y for x, y in self._of_the_text.items() if self._sections[x] == self.section}
        return {name: binding.role for name, binding in (own | self._of_the_user).items()}

    def were_bound_in(self, sentence: Sentence) -> bool:
        latest = next(reversed(self._of_the_text.values()), None)
        return latest is not None and latest.span == sentence.span and latest.source is Source.TEXT

    def bind(self, bindings: Iterable[Binding]) -> None:
        for binding in bindings:
            earlier = self._of_the_text.get(binding.name)
            if binding.source is Source.USER:
                self._of_the_user[binding.name] = binding
            elif earlier is None or earlier.source <= binding.source:
                self._of_the_text.pop(binding.name, None)
                self._of_the_text[binding.name] = binding
                self._sections[binding.name] = self.section

    def describe(self, descriptions: Iterable[Description], declared: set[Shape]) -> None:
        """Bind what one sentence says. The names that it has `declared` keep their roles."""
        found: dict[Shape, Binding] = {}
        for binding, is_certain in descriptions:
            name, earlier = binding.name, self._of_the_text.get(binding.name)
            if binding.role is Role.UNKNOWN and earlier and earlier.source is Source.TEXT:
                is_of_the_model = earlier.role in _OF_THE_MODEL
                is_here = self._sections[name] == self.section
                if not is_certain or name in declared or (is_of_the_model and is_here):
                    continue
            if binding.role is Role.UNKNOWN and not is_certain and earlier:
                continue
            if name not in declared or binding.role in PARAMETERS:
                found.setdefault(name, binding)
        self.bind(found.values())

    def define(self, definition: Definition, is_the_users: bool = False) -> None:
        """Record a formula that defines a letter.

        Once a letter names a term about the model, a formula for it is a claim.
        """
        key = definition.base if definition.indices or definition.arguments else definition.name
        earlier, section = self._definitions.get(key, (definition, self.section))
        is_a_claim = (
            section == self.section and _has_a_term(earlier) and not _has_a_term(definition)
        )
        if _has_a_term(definition):  # It names something new, and so hides any earlier role.
            self._of_the_text.pop(Shape(definition.base, (None,) * len(definition.indices)), None)
        if is_the_users or not (section is None or is_a_claim):
            self._definitions[key] = definition, None if is_the_users else self.section

    def take_roles_of(self, model: ModelInText) -> None:
        """Keep what a declared model's names are, for when it is named again or its part is."""
        assert model.process is not None
        roles = {str(value): role for role, value in parameters_by_role(model.process).items()}
        for binding in model.process.declared:
            if binding.role is Role.PARAMETER:
                role = roles.get(binding.name.written(binding.role), binding.role)
                binding = replace(binding, role=role)
            is_a_part = binding.role is Role.UNKNOWN and binding.name in self._parts(model)
            self._of_models.add(binding)
            if not is_a_part and binding.name != UNNAMED:
                self.bind([replace(binding, span=binding.span or model.span)])

    @staticmethod
    def _parts(model: ModelInText) -> set[Shape]:
        """Return the sticks, weights and atoms, if a statement can be about them."""
        lines = model.lines.lines if model.lines and model.family in ("DP", "PY") else {}
        return {
            name
            for name, line in lines.items()
            if not draws_a_measure(line) or law_of(line.value) is Family.STICK_WEIGHTS
        }

    def scope(self, model: ModelInText) -> Scope:
        process = model.process
        assert process is not None
        bindings = {x: y for x, y in self._of_the_text.items() if self._serves(y, model)}
        for binding in process.declared:
            earlier = bindings.get(binding.name)
            if earlier and not model.is_stated and self._contradicts(earlier, model):
                why = f"the model and later words give {binding.name.base} two roles"
                earlier = bindings[binding.name] = replace(earlier, role=Role.UNKNOWN, why=why)
            is_redefined = earlier is not None and earlier.role is Role.UNKNOWN
            if model.is_stated or (binding.role in PARAMETERS and not is_redefined):
                bindings[binding.name] = replace(binding, span=binding.span or model.span)
        if process.is_one_measure:  # Its groups can only be its blocks.
            groups = (x for x in bindings.values() if x.role is Role.GROUP_SIZE)
            bindings |= {x.name: replace(x, role=Role.BLOCK_SIZE) for x in groups}
        names = map(Shape.named, model.lettered.values() if model.is_stated else ())
        own = [Binding(x, Role.PARAMETER, Source.USER, model.span) for x in names]
        bindings |= {x.name: x for x in own if not process.declared}
        return Scope(process, bindings | self._of_the_user, model.lettered, model.is_stated, False)

    def _contradicts(self, binding: Binding, model: ModelInText) -> bool:
        """Return whether later words swap the discount and the concentration of a model."""
        assert model.process is not None
        roles = (Role.CONCENTRATION, Role.DISCOUNT)
        if (
            binding.role not in roles
            or binding in self._of_models
            or not model.process.is_one_measure
        ):
            return False
        other = parameters_by_role(model.process).get(roles[binding.role is Role.CONCENTRATION])
        return other is not None and Shape.of(other) == binding.name

    def definitions_for(
        self, nodes: Nodes, serves: Callable[[Definition], bool]
    ) -> list[Definition]:
        """Return the definitions of these nodes' letters, and of theirs, that pass the test."""
        found: list[Definition] = []
        while nodes:
            names = [node for node in descendants(nodes) if node.kind is Kind.NAME]
            indexed = {x.base for x in names if x.children}
            plain = {spelling for x in names for spelling in (x.text, f"|{x.text}|")}
            known = (x for x, _ in self._definitions.values())
            used = (x for x in known if (x.base in indexed if x.indices else x.name in plain))
            more = [x for x in used if x not in found and serves(x)]
            found += more
            nodes = [node for each in more for node in each.body]
        return found

    def holds_in(self, definition: Definition, scope: Scope) -> bool:
        """Return whether a formula gives its letter a meaning there. The user's always does."""
        return self._section_of(definition) is None or _defines(definition, scope)

    @staticmethod
    def _serves(binding: Binding, model: ModelInText) -> bool:
        """Return whether a binding from the text holds under this model.

        Under several measures, "the concentration" does not say of which.
        """
        assert model.process is not None
        is_vague = binding.role in (Role.CONCENTRATION, Role.DISCOUNT)
        is_declared = binding.role in (Role.PARAMETER, Role.PARAMETER_MEASURE)
        return not is_declared and (model.process.is_one_measure or not is_vague)

    def is_from_another_section(self, definition: Definition) -> bool:
        return self._section_of(definition) not in (None, self.section)

    def _section_of(self, definition: Definition) -> int | None:
        return next(section for own, section in self._definitions.values() if own is definition)


def _has_a_term(definition: Definition) -> bool:
    pairs = itertools.pairwise(definition.body)
    return any(x.text in words.OPERATORS and y.kind is Kind.BRACKETS for x, y in pairs)


def _defines(definition: Definition, scope: Scope) -> bool:
    """Return whether a formula defines its letter.

    The letter must have no meaning from words, nor a usual one that the formula only spells out.
    """
    letter: sympy.Expr = sympy.Symbol(definition.name)
    has_indices = not {*definition.indices} <= {*GREEK}  # The η of π_η is a mere label.
    if has_indices:
        letter = Letter(definition.base, definition.name, sympy.symbols(definition.indices), [])
    if _has_a_term(definition) and definition.name not in words.OPERATORS:
        return scope.is_free(letter) or scope.is_bound(letter, Role.UNKNOWN)
    if not scope.is_free(letter):
        return scope.is_bound(letter, Role.UNKNOWN)
    if definition.arguments:
        is_an_operator = definition.name in words.OPERATORS or definition.name in words.RESERVED
        is_of_a_set = scope.has(sympy.Symbol(definition.arguments[0]), Role.SET)
        return not (is_an_operator or is_of_a_set or scope.has(letter, Role.GIBBS_WEIGHT))
    if has_indices:
        return not scope.has(letter, *_DESCRIBED, Role.MEASURE)
    parameters = () if scope.lettered else (Role.CONCENTRATION, Role.DISCOUNT)
    is_own = not scope.lettered and definition.name in map(str, scope.process.symbols())
    return not is_own and not scope.has(
        letter, Role.WHOLE_NUMBER, Role.SIZE, Role.BASE, *parameters
    )


def roles_in(line: Declaration, scope: Scope) -> Iterator[Binding]:
    """Yield what one declaration says of its names, whatever model it is part of."""
    name, source, family = name_of(line), source_of(line), law_of(line.value)

    def binding(shape: Shape, role: Role, why: str = "") -> Binding:
        return Binding(shape, role, Source.TEXT, line.span, why=why)

    if stick := stick_of(line):
        yield binding(stick.shape.family, Role.STICK)
        yield binding(Shape(name.base, (None,) * len(stick.indices)), Role.WEIGHT)
    elif family is Family.STICK_WEIGHTS:
        yield binding(Shape(name.base, (None,)), Role.WEIGHT)
    elif not line.is_drawn or not name.indices or any(name.shape.indices):
        return
    elif source and scope.has(source.written, Role.MEASURE):
        is_of_groups = len(name.indices) == 2 and len(source.indices) == 1
        is_last = is_of_groups and name.indices[1] == source.indices[0]
        yield replace(binding(name.shape, Role.OBSERVATION), has_group_last=is_last)
    elif _has_a_kernel(line) and not scope.is_bound(name.written, Role.SPECIES_COUNT):
        why = f"{name} is drawn from {line.value.name}, and not from the random measure"
        yield binding(name.shape, Role.UNKNOWN, why)


def _has_a_kernel(line: Declaration) -> bool:
    is_of_the_weights = law_of(line.value) in _OF_WEIGHTS or draws_a_measure(line)
    return isinstance(line.value, NamedLaw) and not is_of_the_weights
