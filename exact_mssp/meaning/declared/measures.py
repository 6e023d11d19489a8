"""Random measures as a text declares them, and the construction that a set of them amounts to."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.declared.names import Name
from exact_mssp.models.additive import Additive
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.nested import Nested
from exact_mssp.models.one_group import OneGroup
from exact_mssp.models.process import Process
from exact_mssp.statements.joint.weights import Weights


@dataclass(frozen=True)
class Diffuse:
    """Stands for a fixed measure with no atoms. Two draws from it never tie."""


@dataclass(frozen=True)
class Atoms:
    """Stands for a sequence of independent draws from the `source`, for weights to be put on."""

    name: Name
    source: AtomSource


@dataclass(frozen=True)
class Drawn:
    """Stands for a measure whose weights have the EPPF of `law`, with atoms from its `base`.

    Weights that are declared by themselves have an order. Several such on one sequence of atoms
    are then the process `on_common_atoms`. Finitely many have the law `numbered`.
    """

    name: Name
    law: Process
    base: AtomSource | Atoms
    on_common_atoms: Process | None = None
    numbered: Weights | None = None


@dataclass(frozen=True)
class Mixed:
    """Stands for the measure weight x first + (1 - weight) x second."""

    name: Name
    weight: sympy.Expr
    first: AtomSource
    second: AtomSource


@dataclass(frozen=True)
class Chosen:
    """Stands for one of the family of `options`, picked by a draw from the `selector`."""

    name: Name
    selector: AtomSource
    options: AtomSource


AtomSource = Diffuse | Drawn | Mixed | Chosen


def process_of(groups: Sequence[AtomSource]) -> Process:
    """Return the process of a list of measures, or of one that may be a whole family."""
    first = groups[0]
    if len(groups) == 1 and not _is_per_group(first):
        alone = _alone(first)
        return alone if alone.is_one_measure else OneGroup(alone, 1)
    return _Groups(groups).process()


def _is_per_group(measure: AtomSource | Atoms) -> bool:
    return not isinstance(measure, Diffuse) and measure.name.is_per_group


def _random_parts(measure: AtomSource | Atoms) -> Iterator[Atoms | Drawn | Mixed | Chosen]:
    """Yield the measure, if it is random, and all that is random in what it is made from."""
    match measure:
        case Diffuse():
            return
        case Atoms():
            parts = [measure.source]
        case Drawn():
            parts = [measure.base]  # type: ignore[list-item]
        case Mixed():
            parts = [measure.first, measure.second]
        case Chosen():
            parts = [measure.selector]
    yield measure
    for part in parts:
        yield from _random_parts(part)


def _names(measure: AtomSource | Atoms) -> set[Name]:
    """Return the names of all that a measure depends on, the options of a choice included."""
    parts = [*_random_parts(measure)]
    options = (name for x in parts if isinstance(x, Chosen) for name in _names(x.options))
    return {*(part.name for part in parts), *(name for name in options if not name.is_per_group)}


def _alone(measure: AtomSource | Atoms) -> Process:
    """Return a process in which any one group has the law of this measure."""
    match measure:
        case Diffuse():
            raise InputError("a measure that is not random makes no model")
        case Atoms():
            return _alone(measure.source)
        case Chosen():
            return _alone(measure.options)
        case Drawn():
            return _under([measure.law], measure.base)
    if isinstance(measure.first, Diffuse):
        return Improper(_alone(measure.second), diffuse=measure.weight)
    if isinstance(measure.second, Diffuse):
        return Improper(_alone(measure.first), diffuse=1 - measure.weight)
    if common := _names(measure.first) & _names(measure.second):
        raise _no_construction(f"both parts of {measure.name} depend on {min(map(str, common))}")
    return Additive(_alone(measure.second), shared=_alone(measure.first), weights=measure.weight)


def _under(laws: Sequence[Process], base: AtomSource | Atoms) -> Process:
    """Return a chain of levels, the lowest first, that ends at the base."""
    source = base.source if isinstance(base, Atoms) else base
    *lower, top = laws if isinstance(source, Diffuse) else [*laws, _alone(source)]
    return functools.reduce(lambda above, law: Hierarchical(law, base=above), lower[::-1], top)


class _Groups:
    """Finds the construction that the measures of several groups amount to.

    What only one of them depends on is its own, and the rest is shared.
    """

    def __init__(self, measures: Sequence[AtomSource]) -> None:
        self._measures, self._is_a_family = measures, len(measures) == 1
        self._uses = Counter(name for measure in measures for name in _names(measure))
        every = {part for measure in measures for part in _random_parts(measure)}
        if len({part.name for part in every}) < len(every):
            raise _no_construction("the same weights are put on different atoms")
        if not self._is_a_family and any(map(_is_per_group, measures)):
            raise _no_construction("there are draws from a family of measures, and from others too")

    def process(self) -> Process:
        measures = self._measures
        if all(map(self._is_wholly_own, measures)):
            return Independent(self._each([*map(_alone, measures)]))
        kinds = {type(measure) for measure in measures}
        ways = {Chosen: self._nested, Mixed: self._additive, Drawn: self._hierarchical}
        if len(kinds) > 1 or not all(self._is_own(measure) for measure in measures):
            raise _no_construction("the groups' measures are not built alike")
        return ways[kinds.pop()](measures)

    def _each(self, entries: list[Any]) -> Any:
        return entries[0] if self._is_a_family else entries

    def _is_own(self, measure: AtomSource | Atoms) -> bool:
        if isinstance(measure, Diffuse):
            return False
        return measure.name.is_per_group if self._is_a_family else self._uses[measure.name] == 1

    def _is_wholly_own(self, measure: AtomSource) -> bool:
        if self._is_a_family:
            return all(name.is_per_group for name in _names(measure))
        return all(self._uses[name] == 1 for name in _names(measure))

    def _nested(self, measures: Sequence[Any]) -> Process:
        selector, options = _the_one(measures, lambda x: (x.selector, x.options), "choose alike")
        if _is_per_group(selector) or _names(selector) & _names(options):
            raise _no_construction("the groups do not choose their measures by one independent law")
        return Nested(_alone(selector), process_of([options]))

    def _additive(self, measures: Sequence[Any]) -> Process:
        def shared_first(mixed: Mixed) -> Mixed:
            is_swapped = not isinstance(mixed.first, Diffuse) and self._is_own(mixed.first)
            swapped = Mixed(mixed.name, 1 - mixed.weight, mixed.second, mixed.first)
            return swapped if is_swapped else mixed

        ordered = [*map(shared_first, measures)]
        shared, own = (
            _the_one(ordered, lambda x: x.first, "share one part"),
            [x.second for x in ordered],
        )
        if isinstance(shared, Diffuse):
            weight = _the_one(ordered, lambda x: x.weight, "have one weight on the diffuse part")
            if not any(symbol.name.endswith("_j") for symbol in weight.free_symbols):
                return Improper(process_of(own), diffuse=weight)
        if (
            isinstance(shared, Diffuse)
            or self._is_own(shared)
            or not all(map(self._is_wholly_own, own))
        ):
            raise _no_construction("a group's measure is not a shared part plus an independent one")
        weights = self._each([mixed.weight for mixed in ordered])
        return Additive(self._each([*map(_alone, own)]), shared=_alone(shared), weights=weights)

    def _hierarchical(self, measures: Sequence[Any]) -> Process:
        laws, parents = zip(*map(self._own_levels, measures))
        if len({*parents}) > 1:  # A parent with one child is a parent all the same.
            depth = min(map(len, laws))
            laws, parents = zip(*(self._own_levels(measure, depth) for measure in measures))
        if any(isinstance(parent, Atoms) for parent in parents):
            atoms = _the_one(parents, lambda x: x, "have the same atoms")
            if atoms.source != Diffuse() or any(len(own) > 1 for own in laws):
                raise _no_construction(
                    "common atoms are understood only as draws from a fixed base"
                )
            return _the_one(measures, lambda x: x.on_common_atoms, "have one law for their weights")
        if Diffuse() in parents or (self._is_a_family and self._is_own(parents[0])):
            raise _no_construction("the groups' measures are not all drawn from shared ones")
        entries = self._each([_under(own, Diffuse()) for own in laws])
        distinct = [*dict.fromkeys(parents)]
        if len(distinct) == 1:
            return Hierarchical(entries, base=_alone(distinct[0]))
        numbers = [1 + distinct.index(parent) for parent in parents]
        return Hierarchical(entries, base=process_of(distinct), parents=numbers)

    def _own_levels(self, measure: Any, most: float = math.inf) -> tuple[list[Process], Any]:
        """Return the laws of the levels that are a group's own, and what lies above them."""
        laws: list[Process] = []
        while isinstance(measure, Drawn) and self._is_own(measure) and len(laws) < most:
            laws.append(measure.law)
            measure = measure.base
            if isinstance(measure, Atoms) and self._is_own(measure):
                measure = measure.source
        return laws, measure


def _the_one(measures: Sequence[Any], part: Any, wanted: str) -> Any:
    """Return the part that all the measures must have in common."""
    first, *others = map(part, measures)
    if first is None or any(other != first for other in others):
        raise _no_construction(f"the groups do not {wanted}")
    return first


def _no_construction(reason: str) -> InputError:
    return InputError(
        f"no construction gives this model: {reason}. It can be written in Python, as a Story"
    )
