"""The scope of a statement: its model and its letters, fixed before any value is computed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy

from exact_mssp.errors import FormulaError, InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.roles import DRAWS, PARAMETERS, Binding, Role, Shape, Source
from exact_mssp.models.process import Process
from exact_mssp.syntax.declarations import Declaration

# A letter that has one of these roles keeps it with more indices, as K does in K_n.
_WITH_ANY_INDICES = (
    *DRAWS,
    *(Role.SPECIES, Role.SPECIES_COUNT, Role.SHARED_COUNT, Role.SINGLETON_COUNT),
    *(Role.MEASURE, Role.PARTITION, Role.TABLE_COUNT, Role.FREQUENCY),
)


class UnboundError(FormulaError):
    """Says that a statement has a letter, with this `name`, whose meaning is not known."""

    name: Shape

    @classmethod
    def of(cls, name: Shape, error: InputError) -> UnboundError:
        unbound = cls(*error.args)
        unbound.name = name
        return unbound


@dataclass(frozen=True)
class Scope:
    """A `Scope` holds the model of a statement, and the bindings of its letters.

    A statement given to `verify`, a table's cell and a manuscript differ in how it is filled.

    The parameters that are `lettered` have letters from the text, so no others stand for them.
    If the model `is_stated` by the user, the names of its parameters are the user's too.
    Only if it `allows_trying` may a letter that nothing covers take each meaning in turn.
    The words may say which letters are `varying` under ∝.
    Its `draws` give the laws of parameters and of auxiliary variables.
    """

    process: Process
    bindings: Mapping[Shape, Binding] = field(default_factory=dict)
    lettered: Mapping[sympy.Expr, str] = field(default_factory=dict)
    is_stated: bool = True
    allows_trying: bool = True
    varying: frozenset[sympy.Symbol] = frozenset()
    draws: Sequence[Declaration] = ()
    base_has_atoms: bool = False

    @classmethod
    def of(cls, process: Process, values: Mapping[str, sympy.Expr] | None = None) -> Scope:
        """Return the scope of a user's model, with the user's `values` for some letters."""
        given = (
            Binding(Shape.named(name), Role.PARAMETER, Source.USER, value=value)
            for name, value in (values or {}).items()
        )
        return cls(process).binding_too([*process.declared, *given])

    def binding_too(self, bindings: Iterable[Binding]) -> Scope:
        return replace(self, bindings={**self.bindings, **{x.name: x for x in bindings}})

    def binding(self, written: sympy.Expr) -> Binding | None:
        """Return what the user or the text says of a letter, or what its earlier use has shown."""
        if (name := Shape.of(written)) is None:
            return None
        if found := self.bindings.get(name) or self.bindings.get(name.family):
            return found
        if "0" in name.indices or not (name.indices or name.is_a_vector):
            return None
        relatives = (
            x
            for x in reversed([*self.bindings.values()])
            if x.name.base == name.base and not any(x.name.indices)
        )
        return next((x for x in relatives if _covers(x, name)), None)

    def has(self, written: sympy.Expr, *roles: Role) -> bool:
        """Return whether a letter is bound to one of the roles; or if free, usually has one."""
        if self.is_bound(written, *roles):
            return True
        name = Shape.of(written) if self.is_free(written) else None
        return name is not None and any(conventions.is_usual(name, role) for role in roles)

    def may_have(self, written: sympy.Expr, *roles: Role) -> bool:
        """Return whether a letter `has` one of the roles, or is free and sometimes has one."""
        if self.has(written, *roles):
            return True
        name = Shape.of(written) if self.is_free(written) else None
        return name is not None and any(conventions.is_possible(name, role) for role in roles)

    def is_bound(self, written: sympy.Expr, *roles: Role) -> bool:
        binding = self.binding(written)
        return binding is not None and binding.role in roles

    def is_free(self, written: sympy.Expr) -> bool:
        """Return whether neither the user nor the text says what a letter is."""
        return (binding := self.binding(written)) is None or binding.source <= Source.USE

    def can_take(self, written: sympy.Expr, *roles: Role) -> bool:
        """Return whether a letter may have the first of the roles, if it stands in its place."""
        if self.is_bound(written, *roles):
            return True
        name = Shape.of(written) if self.is_free(written) else None
        return name is not None and not conventions.is_ruled_out(name, roles[0])

    def source_of_a_use(self, name: Shape, role: Role) -> Source:
        """Return how strong a binding is that a letter's use shows.

        A use settles nothing if the text has another letter for that role. Nor does it settle which
        of two indices is the group.
        """
        has_a_rival = any(x.name.base != name.base for x in self.names(role))
        return Source.CONVENTION if has_a_rival or len(name.indices) > 1 else Source.USE

    def is_a_parameter(self, written: sympy.Expr) -> bool:
        return self.is_bound(written, *PARAMETERS) or self.has(written, Role.PARAMETER)

    def is_a_parameter_itself(self, written: sympy.Expr) -> bool:
        """Return whether a letter is bound as a parameter, whatever it is with an index."""
        binding = self.binding(written)
        return (
            binding is not None and binding.role in PARAMETERS and binding.name == Shape.of(written)
        )

    def is_a_base(self, written: sympy.Expr) -> bool:
        return self.has(written, Role.BASE, Role.PARENT)

    def names(self, *roles: Role) -> list[Binding]:
        """Return the bindings that the user or the text gives to these roles."""
        return [x for x in self.bindings.values() if x.role in roles and x.source >= Source.TEXT]


def _covers(relative: Binding, name: Shape) -> bool:
    """Return whether a binding of the letter with another number of indices holds for a name."""
    has_indices = bool(relative.name.indices) or relative.name.is_a_vector
    if name.is_a_vector or relative.role is Role.UNKNOWN:
        return has_indices
    is_a_block = not has_indices and conventions.is_usual(name, Role.BLOCK_SIZE)
    return relative.role in _WITH_ANY_INDICES and not is_a_block
