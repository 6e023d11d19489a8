"""What a model must define, and the one place that chooses among the routes to a quantity."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from typing import Any, Generic, NamedTuple

from exact_mssp.arithmetic.field import Field, Function, Polynomial, T, remembered
from exact_mssp.arithmetic.random_source import RandomSource
from exact_mssp.components.component import Component
from exact_mssp.components.sampled_parts import Parts
from exact_mssp.partitions.classes import ValuedClasses
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, canonical, sizes_text
from exact_mssp.running.budget import capped, spend
from exact_mssp.solving.loading import load_folder
from exact_mssp.stored.naming import is_the_packages

Peppf = Callable[[Columns], T]
# It gives each class with its multiplicity and its pEPPF. It is a function, so that it is not kept.
WholeLaw = Callable[[], ValuedClasses[T]]
# It gives a species for each observation, group after group.
Sampler = Callable[[RandomSource], Sequence[Hashable]]

# Answers for larger samples would fill memory, and are seldom asked for twice.
_LARGEST_SAMPLE_REMEMBERED = 200
_STEPS_PER_ROUTE, _STEPS_PER_COLUMN = 30, 5


class Model(Component, ABC):
    """A `Model` is a rule for the probability of a set partition, from which all else follows."""

    @abstractmethod
    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        """Return the pEPPF of one or more columns with row sums `sizes`, by the definition."""

    @property
    def is_one_measure(self) -> bool:
        """Return whether all groups share one random measure, so that one group says it all."""
        return False

    @property
    def is_users_own(self) -> bool:
        """Return whether a user's class or function defines the model, which is then checked."""
        return not is_the_packages(type(self))

    def checked(self, task: Task | None, sizes: Sizes, compute: Callable[[], Any]) -> Any:
        """Return what `compute` gives, once a user's own definition has passed its checks."""
        from exact_mssp.checking.own_models import checked

        return checked(self, task, sizes, compute)

    @property
    def treats_groups_alike(self) -> bool:
        """Return whether the model is known to treat all groups alike.

        A user's own rule may tell the groups apart, whatever its arguments are.
        """
        return super().treats_groups_alike and (self.is_one_measure or not self.is_users_own)

    @property
    def has_independent_groups(self) -> bool:
        """Return whether the model is built so that no species can be in two groups."""
        return False

    @property
    def is_short_sum(self) -> bool:
        """Return whether a pEPPF is a few products, which are far shorter if not multiplied out."""
        return False

    def sampled_parts(self, groups: int) -> Parts | None:
        """Return the model as a sampler of its posterior sees it; None if there is no sampler."""
        return None


class TwoGroupCounts(NamedTuple):
    """Holds the numbers of species that two groups share, and that only one of them has."""

    shared: int
    first_only: int
    second_only: int


class Task(Enum):
    """Names what a route can compute. The methods of `Solver` give the type of each answer."""

    PEPPF = "the pEPPF"
    LAW = "the pEPPF of every class"
    LIKELIHOOD = "the pEPPF of one table, at many values of the parameters"
    SPECIES_COUNT = "the law of the number of species"
    SHARED_COUNT = "the law of the shared species"
    JOINT_SPECIES_COUNT = "the joint law of the numbers of species"
    SPECIES_MEAN = "the mean number of species"
    SPECIES_VARIANCE = "the variance of the number of species"
    FURTHER_SAMPLE = "what a further sample shows"
    SAMPLER = "a draw"
    GIBBS_WEIGHT = "V(n, k)"
    NEW_SPECIES = "the chance of a new species after n observations of k"


class Route(NamedTuple):
    """A `Route` is one way to do a task for one kind of model, as `route` declares it."""

    task: Task
    kind: type[Model]
    compute: Callable[[Any, Sizes, Solver[Any]], Any]
    when: Callable[[Any, Sizes], bool] | None
    operations: Callable[..., float] | None

    @property
    def name(self) -> str:
        return self.compute.__name__


ROUTES: list[Route] = []


def route(
    task: Task,
    kind: type[Model],
    when: Callable[[Any, Sizes], bool] | None = None,
    operations: Callable[..., float] | None = None,
) -> Callable[[Function], Function]:
    """Declare `function(model, sizes, solver)` as a way to do a task for one kind of model.

    It applies if `when(model, sizes)`. It takes at least `operations(*sizes)`, if that is plain.
    """

    def register(function: Function) -> Function:
        ROUTES.append(Route(task, kind, function, when, operations))
        return function

    return register


def routes_for(task: Task, model: Model, sizes: Sizes) -> list[Route]:
    """Return the routes that apply, from the one that is chosen down to the most general."""
    load_folder("routes")
    ranked = _ranked(task, type(model), len(ROUTES))
    return [r for r in ranked if r.when is None or r.when(model, sizes)]


@functools.cache
def _ranked(task: Task, kind: type[Model], _routes_so_far: int) -> list[Route]:
    """Return the routes for a kind of model: narrower kinds first, then those with a condition."""
    fitting = [r for r in ROUTES if r.task is task and r.kind in kind.__mro__]
    return sorted(fitting, key=lambda r: (kind.__mro__.index(r.kind), r.when is None))


class Solver(Generic[T]):
    """Answers questions about any model in one field, and remembers its work."""

    def __init__(self, field: Field[T]) -> None:
        self.field, self.memory = field, field.memory

    def solve(self, task: Task, model: Model, sizes: Sizes = ()) -> Any:
        if (answer := self.memory.get((task, model, sizes))) is not None:
            return answer
        chosen = routes_for(task, model, sizes)[0]
        spend(_STEPS_PER_ROUTE)
        if chosen.operations:
            work = f"{task.value} at sizes {sizes_text(sizes)}"
            bounded = (min(size, 10**18) for size in sizes)
            self.field.require(chosen.operations(*bounded), sum(sizes), work)
        if model.is_users_own:
            answer = model.checked(task, sizes, lambda: chosen.compute(model, sizes, self))
        else:
            answer = chosen.compute(model, sizes, self)
        if sum(sizes) <= _LARGEST_SAMPLE_REMEMBERED:
            self.memory[task, model, sizes] = answer
        return answer

    def peppf_at(self, model: Model, sizes: Sizes) -> Peppf[T]:
        """Return the pEPPF as a function of columns in descending order, for sizes not all 0."""
        if (size := sum(sizes)) > _LARGEST_SAMPLE_REMEMBERED:
            self.field.require(capped(size) / 100, size, f"the pEPPF of {size} observations")
        return self.solve(Task.PEPPF, model, sizes)

    def peppf(self, model: Model, columns: Columns, sizes: Sizes) -> T:
        """Return the pEPPF of columns in any order, of which there may be none."""
        spend(_STEPS_PER_COLUMN * len(columns))
        return self.peppf_at(model, sizes)(canonical(columns)) if columns else self.field.one

    def eppf(self, model: Model, blocks: Blocks) -> T:
        """Return the EPPF of the first group, whose measure stands in where one is called for."""
        return first_group_eppf(model, self)(blocks)

    def species_count(self, model: Model, sizes: Sizes) -> Polynomial[T]:
        """Return the sum over k of P(k species) x^k."""
        return self.solve(Task.SPECIES_COUNT, model, sizes)

    def joint_species_count(self, model: Model, sizes: Sizes) -> dict[TwoGroupCounts, T]:
        return self.solve(Task.JOINT_SPECIES_COUNT, model, sizes)

    def draw(self, model: Model, sizes: Sizes, source: RandomSource) -> Sequence[Hashable]:
        return self.solve(Task.SAMPLER, model, sizes)(source)


@remembered
def first_group_eppf(model: Model, solver: Solver[T]) -> Callable[[Blocks], T]:
    return functools.cache(
        lambda blocks: solver.peppf(model, tuple((n,) for n in blocks), (sum(blocks),))
    )
