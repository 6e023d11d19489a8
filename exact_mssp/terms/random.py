"""The random things that a statement can be about, and their means. Groups count from 1.

`sizes` has a number of observations for each group. An event is a term that is 0 or 1.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Expr

from exact_mssp.terms.discrete import Indicator
from exact_mssp.terms.written import Term, part

# The names of sizes in the package's own formulas.
SIZE, SPECIES, MORE, GROUPS, FREQUENCY, BLOCK = sympy.symbols("n k m J l i")
# The number of groups in a statement, whose own letters may mean anything.
GROUP_COUNT = sympy.Dummy("J")


class Random(Term):
    """A `Random` is a term whose value depends on the outcome."""

    @property
    def observations(self) -> Sequence[Expr]:
        """Return how many observations of each group the term looks at."""
        return ()

    @property
    def support(self) -> tuple[Expr, Expr] | None:
        """Return the term's least and greatest values if it is a count, and otherwise None."""
        return None


class Count(Random):
    """Stands for a count that the first observations of each group give."""

    sizes = part(0)

    @property
    def observations(self) -> Sequence[Expr]:
        return tuple(self.sizes)

    @property
    def support(self) -> tuple[Expr, Expr]:
        return sympy.S.Zero, sympy.Add(*self.sizes)


class SpeciesCount(Count):
    """Stands for K_n, the number of distinct species."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return sympy.S.One, sympy.Add(*self.sizes)


class SharedCount(Count):
    """Stands for the number of species that are seen in every group."""

    @property
    def support(self) -> tuple[Expr, Expr]:
        return sympy.S.Zero, sympy.Min(*self.sizes)


class Multiplicity(Count):
    """Stands for M_{l,n}, the number of species that are seen `times` times."""

    times = part(1)


class BlockSize(Count):
    """Stands for N_{i,n}: how often the i-th species to appear is seen; 0 if there is none."""

    species = part(1)

    @property
    def support(self) -> tuple[Expr, Expr]:
        return sympy.Integer(int(self.species == 1)), sympy.Add(*self.sizes)


class OfAnObservation(Random):
    """Stands for something about one observation, which its `group` and `index` name."""

    group, index = part(0), part(1)

    @property
    def observations(self) -> Sequence[Expr]:
        return (*[sympy.S.Zero] * (int(self.group) - 1), self.index)


class Label(OfAnObservation):
    """Stands for the number of an observation's species, in order of appearance."""


class TimesSeen(OfAnObservation):
    """Counts how often an observation's species came before, in the data and in its own group."""


class SpeciesAmong(Random):
    """Counts the species among a group's observations from the `first` to the `last`."""

    group, first, last = part(0), part(1), part(2)

    @property
    def observations(self) -> Sequence[Expr]:
        return (*[sympy.S.Zero] * (int(self.group) - 1), self.last)


class Apart(Random):
    """Stands for the event that no species is in two of these `samples`.

    Each sample is a group, with the indices of its first and last observations.
    """

    samples = part(0)

    @property
    def observations(self) -> Sequence[Expr]:
        groups = range(1, 1 + max(int(sample[0]) for sample in self.samples))
        return [sympy.Max(0, *(x[2] for x in self.samples if x[0] == j)) for j in groups]


class InSet(Random):
    """Stands for the event that the species with this number is in one of these cells of space."""

    species, cells = part(0), part(1)


class Mass(Random):
    """Stands for a group's random measure of the union of some cells."""

    group, cells = part(0), part(1)


class Weight(Random):
    """Stands for the mass that a group's random measure gives to one of the species seen."""

    group, species = part(0), part(1)


class StickWeight(Random):
    """Stands for the mass of the species that is `species`-th to appear, before any data."""

    species = part(0)

    @property
    def observations(self) -> Sequence[Expr]:
        return (self.species,)


class AtomWeight(Random):
    """Stands for the mass that a group's random measure gives to an atom that a sum runs over."""

    group, atom = part(0), part(1)


class OverAtoms(Random):
    """Stands for the sum of the `body`, as its `index` runs over all the atoms."""

    body, index = part(0), part(1)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return {*self.body.free_symbols} - {self.index}


class OverDistinctAtoms(Random):
    """Stands for the sum of the `body` over `count` distinct atoms, which it numbers from 1."""

    body, count = part(0), part(1)


class BaseMass(Term):
    """Stands for the base measure of the union of some cells."""

    cells = part(0)


class Moment(Term):
    """A `Moment` is an expectation, a covariance or a correlation.

    It is taken given the event `condition`, and given the `data`, which has a number of
    observations for each group.
    """

    condition, data = part(-2), part(-1)


class Expectation(Moment):
    """Stands for the mean of the `body`."""

    body = part(0)


class Covariance(Moment):
    """Stands for the covariance of two random terms."""

    first, second = part(0), part(1)


class Correlation(Moment):
    """Stands for the correlation of two random terms."""

    first, second = part(0), part(1)


class SampleChance(Term):
    """Stands for the chance of the data's partition.

    `of` says whether other partitions count as the same.
    """

    of, data = part(0), part(1)


ONE_PARTITION = "one partition"
UNORDERED_SIZES = "the block sizes in any order"
SIZES_BY_APPEARANCE = "the block sizes in order of appearance"
SHUFFLED_SIZES = "the block sizes in random order"
ONE_SEATING = "one partition with one seating"
TABLE_COUNTS = "one partition with its numbers of tables"


class GibbsWeight(Term):
    """Stands for V(n, k) of a Gibbs-type measure, where n is `size` and k is `count`."""

    size, count = part(0), part(1)


class EqualMeasures(Term):
    """Stands for the chance that two groups have one measure, given the `data`."""

    first, second, data = part(0), part(1), part(2)


class EntryChance(Term):
    """Stands for the chance of an entry of the latent array, given the data and the others.

    `weights` has the base's weight of that species, if that is given too.
    """

    group, species, weights = part(0), part(1), part(2)


class Named(Term):
    """Stands for a named quantity, with its arguments as pairs.

    `seen` is (n, k) for a quantity that is given counts.
    """

    name, arguments, seen = part(0), part(1), part(2)


def mean(body: Expr | int, condition: Expr | int = 1, data: Sequence[Expr | int] = ()) -> Expr:
    return Expectation(body, condition, tuple(data))


def equal(left: Expr | int, right: Expr | int) -> Expr:
    return Indicator(sympy.Eq(left, right))


def is_new(group: Expr | int, index: Expr | int) -> Expr:
    return equal(TimesSeen(group, index), 0)


def tied(first: Expr, second: Expr) -> Expr:
    return equal(*sympy.ordered([first, second]))


def outside_moments(term: sympy.Basic, *kinds: type) -> set[Expr]:
    """Return the term's parts of these kinds that no expectation encloses."""
    if isinstance(term, kinds):
        return {term}
    inner = () if isinstance(term, Moment) else term.args
    return {found for each in inner for found in outside_moments(each, *kinds)}


def outside_moments_replaced(term: Expr, old: Expr, new: Expr) -> Expr:
    if term == old or isinstance(term, Moment) or not term.args:
        return new if term == old else term
    return term.func(*(outside_moments_replaced(each, old, new) for each in term.args))


def is_about_the_model(term: sympy.Basic) -> bool:
    return bool(term.has(Moment, SampleChance, GibbsWeight, EqualMeasures, EntryChance, Named))
