"""The joint law of a scope's model, and the letters that its declarations have for the weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.meaning.declared.measures import Atoms, AtomSource, Diffuse, Drawn
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.solving.solver import Solver
from exact_mssp.statements.joint.conditional import SPECIES, JointLaw
from exact_mssp.statements.joint.weights import Dirichlet, GivenMasses, PitmanYor
from exact_mssp.stored.naming import stored
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.terms.discrete import Entry


@stored
@dataclass(frozen=True)
class JointModel:
    """Holds a model's joint law, with the letters that its declarations have for its parts.

    `letters` has the array that each declared letter stands for: the weights or the sticks. Some of
    those letters are `of_the_groups`. If `has_numbered_labels`, the declarations draw each label
    from the weights. The `draws` are its priors and its auxiliary variables.
    """

    law: JointLaw
    letters: Mapping[str, str] = field(default_factory=dict)
    of_the_groups: frozenset[str] = frozenset()
    has_numbered_labels: bool = False
    draws: Sequence[Declaration] = ()


@dataclass(frozen=True, repr=False)
class JointOnly(Process):
    """Stands for declarations that have a joint law, but no construction, for this `problem`."""

    problem: str
    text: str = ""
    has_one_measure: bool = True
    is_built = False

    @property
    def is_one_measure(self) -> bool:
        return self.has_one_measure

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        raise InputError(self.problem)

    def __repr__(self) -> str:
        return self.text


def joint_law_of(measure: AtomSource) -> JointLaw | None:
    """Return the joint law of one measure or vector, or of groups under one parent; or None."""
    if not isinstance(measure, Drawn):
        return None
    own, base = measure.numbered or weights_of(measure.law), measure.base
    is_of_one_group = not measure.name.is_per_group
    if isinstance(base, Drawn):
        top = joint_law_of(base)
        is_two_levels = top is not None and top.groups is None and isinstance(own, PitmanYor)
        return JointLaw(top.top, own, is_of_one_group) if top and is_two_levels else None  # type: ignore[arg-type]
    is_on_a_fixed_base = isinstance(base.source if isinstance(base, Atoms) else base, Diffuse)
    if own is None or not is_on_a_fixed_base:
        return None
    if is_of_one_group:
        return JointLaw(own)
    if isinstance(own, Dirichlet) and not own.shape.has(Entry):  # Each is a DP on equal masses.
        count = SPECIES if own.count.is_Dummy else own.count
        return JointLaw(
            GivenMasses(own.count, True), PitmanYor(sympy.S.Zero, own.shape * count), False
        )
    return None


def joint_model_of(process: Process) -> JointModel | None:
    """Return the joint model of a process, or None if it has no joint law."""
    if process.joint_model is not None:
        values = {sympy.Symbol(name): value for name, value in process.assigned.items()}
        model = process.joint_model
        values = {
            x: y for x, y in values.items() if y.is_number or y.is_Symbol or y.is_Add or y.is_Mul
        }
        return replace(model, law=model.law.with_values(values))
    if not isinstance(process, Hierarchical):
        return JointModel(JointLaw(top)) if (top := weights_of(process)) else None
    top, own = weights_of(process.base), weights_of(process.groups[0])
    if top is None or not isinstance(own, PitmanYor) or not process.treats_groups_alike:
        return None
    return JointModel(JointLaw(top, own, is_of_one_group=False))


def weights_of(process: Process) -> PitmanYor | Dirichlet | None:
    if isinstance(process, (DP, PY)):
        return PitmanYor(process.discount, process.concentration)
    return Dirichlet(process.concentration, process.categories) if isinstance(process, DM) else None
