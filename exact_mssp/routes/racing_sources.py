"""Draws from normalised completely random measures: the GM processes and NGG."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from flint import arb

from exact_mssp.arithmetic.field import T
from exact_mssp.arithmetic.random_source import RandomSource, is_less
from exact_mssp.models.gm_dirichlet import GMDirichlet
from exact_mssp.models.gm_stable import GMStable
from exact_mssp.models.ngg import NGG
from exact_mssp.partitions.counts import Sizes
from exact_mssp.routes.samplers import repeat_species
from exact_mssp.solving.solver import Sampler, Solver, Task, route


@dataclass(eq=False)
class Emitter:
    """An `Emitter` is a generalised gamma measure, integrated out, that emits observations.

    Its atoms emit at their sizes. After exposure u, a species seen n times recurs at rate (n -
    discount) / u, and a new one comes at rate mass u^(discount - 1). Exposure starts at 1 with
    exponential tilting, and at 0 without.
    """

    discount: arb
    mass: arb
    exposure: arb
    species: int = 0
    repeats: list[int] = field(default_factory=list)

    def waits(self, source: RandomSource) -> Iterator[tuple[arb, bool]]:
        """Yield the times to the next new species and the next repeat, with which is new."""
        discount, exposure = self.discount, self.exposure
        if not self.mass.is_zero():
            effort = -source.uniform().log() / self.mass
            if exposure == 0:
                yield (discount * effort) ** (1 / discount), True
            elif discount == 0:
                yield exposure * effort.expm1(), True
            else:
                growth = (discount * effort / exposure**discount).log1p() / discount
                yield exposure * growth.expm1(), True
        if self.species:
            weight = len(self.repeats) + (1 - discount) * self.species
            yield exposure * (-source.uniform().log() / weight).expm1(), False

    def emit(self, is_new: bool, source: RandomSource) -> int:
        if is_new:
            self.species += 1
            return self.species - 1
        return repeat_species(self.repeats, self.species, self.discount, source)


def race(emitters: Sequence[Emitter], size: int, source: RandomSource) -> Iterator[tuple[int, int]]:
    """Yield the emitter and the species of each of the first observations that are emitted."""
    for _ in range(size):
        entries = [(*wait, emitter) for emitter in emitters for wait in emitter.waits(source)]
        first = entries[0]
        for entry in entries[1:]:
            first = entry if is_less(entry[0], first[0]) else first
        wait, is_new, winner = first
        for emitter in emitters:
            emitter.exposure += wait
        yield emitters.index(winner), winner.emit(is_new, source)


def _with_shared_emitter(shared: Emitter, own: Emitter, sizes: Sizes) -> Sampler:
    """Return a sampler in which each group adds a fresh copy of `own` to `shared`."""

    def draw(source: RandomSource) -> list[Hashable]:
        common = replace(shared, repeats=[])
        return [
            (group if is_own else None, species)
            for group, size in enumerate(sizes)
            for is_own, species in race([common, replace(own, repeats=[])], size, source)
        ]

    return draw


@route(Task.SAMPLER, GMDirichlet)
def race_gamma_measures(model: GMDirichlet, sizes: Sizes, solver: Solver[T]) -> Sampler:
    masses = (arb(solver.field.number(model.c * share)) for share in (1 - model.z, model.z))
    shared, own = (Emitter(arb(0), mass, arb(1)) for mass in masses)
    return _with_shared_emitter(shared, own, sizes)


@route(Task.SAMPLER, GMStable)
def race_stable_measures(model: GMStable, sizes: Sizes, solver: Solver[T]) -> Sampler:
    sigma, *masses = (arb(solver.field.number(x)) for x in (model.sigma, 1 - model.z, model.z))
    shared, own = (Emitter(sigma, mass, arb(0)) for mass in masses)
    return _with_shared_emitter(shared, own, sizes)


@route(Task.SAMPLER, NGG)
def race_tilted_measure(model: NGG, sizes: Sizes, solver: Solver[T]) -> Sampler:
    sigma, beta = (arb(solver.field.number(x)) for x in (model.sigma, model.beta))
    return lambda source: list(race([Emitter(sigma, sigma * beta, arb(1))], sum(sizes), source))
