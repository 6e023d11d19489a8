"""The formulas of one measure of Gibbs type. They start from the V(n, k) that defines the model."""

import contextlib
import functools
from collections.abc import Callable

import sympy
from sympy import Expr, binomial

from exact_mssp.errors import InputError
from exact_mssp.formulas.common import Formulas, from_zero, two_origins
from exact_mssp.formulas.in_sizes import InSizes, product, rising, total
from exact_mssp.formulas.open_counts import (
    COLUMN,
    OpenCounts,
    OpenRow,
    over_species,
    total_over_species,
)
from exact_mssp.formulas.open_sizes import OpenSizes
from exact_mssp.models.measure import GibbsType
from exact_mssp.proofs.algebra import Algebra, NoProofError
from exact_mssp.proofs.normal_form import normal_form
from exact_mssp.proofs.regions import FormalRegion
from exact_mssp.quantities.open_question import OpenQuestion, formulas_of
from exact_mssp.terms.discrete import ALL, Entry, Indicator, Stirling
from exact_mssp.terms.random import SIZE, SPECIES

# What is summed over the outcomes of a further sample, given the species it has added.
Payoff = Callable[[Expr], Expr]

_EFFORT = 10_000


def _without_minus(value: Expr) -> Expr:
    """Move a leading minus into a bracket, to give k (k - gamma) and not -k (gamma - k)."""
    scale, rest = value.as_coeff_Mul()
    factors = sympy.Mul.make_args(rest)
    brackets = [
        f for f in factors if f.is_Add and any(t.could_extract_minus_sign() for t in f.args)
    ]
    if scale > 0 or not brackets:
        return value
    return sympy.Mul(-scale, *(-f if f == brackets[0] else f for f in factors))


@formulas_of.register(GibbsType)
class GibbsFormulas(Formulas):
    """Gives the formulas of one measure of Gibbs type, from its V(n, k).

    A subclass may write them more shortly, and each is then proved before a proof uses it.
    """

    source = "the definition of a Gibbs-type measure"

    def weight(self, n: Expr, k: Expr) -> Expr:
        try:
            return sympy.S(self.model.gibbs_weight(n, k, InSizes()))
        except (TypeError, ValueError):
            raise InputError(
                f"there is no formula in n for {self.model!r}: its V(n, k) takes numbers only"
            ) from None

    def weight_from_zero(self, n: Expr, k: Expr) -> Expr:
        """Return V(n, k) for a sample that may be empty, in which case n and k are both 0."""
        return Indicator(sympy.Eq(k, 0)) + Indicator(k >= 1) * self.weight(n, k)

    def new(self, n: Expr | int, k: Expr | int) -> Expr:
        """Return the chance of a new species."""
        return self._step(n, k, born=1)

    def seen(self, n: Expr | int, k: Expr | int, size: Expr | int) -> Expr:
        """Return the chance of one species that has been seen `size` times."""
        return (size - self.model.discount) * self._step(n, k, born=0)

    def _step(self, n: Expr | int, k: Expr | int, born: int) -> Expr:
        if self.rational_steps is None:
            return self.weight(n + 1, k + born) / self.weight(n, k)
        return self.rational_steps[born].xreplace({_N: n, _K: k})

    @functools.cached_property
    def rational_steps(self) -> list[Expr] | None:
        """Return V(n + 1, k) and V(n + 1, k + 1) over V(n, k), if they are rational in n and k."""
        algebra = Algebra(_EFFORT)
        ratios = [self.weight(_N + 1, _K + born) / self.weight(_N, _K) for born in (0, 1)]
        with contextlib.suppress(NoProofError):
            forms = (normal_form(ratio, FormalRegion(algebra, (_N, _K))) for ratio in ratios)
            return [_without_minus(algebra.to_sympy(form.rational())) for form in forms]
        return None

    def block_weight(self, size: Expr) -> Expr:
        return rising(1 - self.model.discount, size - 1)

    def stirling(self, n: Expr, k: Expr) -> Expr:
        """Return the block weights, summed over the partitions of n things into k blocks."""
        return Stirling(n, k, self.model.discount)

    def peppf(self, sample: OpenCounts) -> Expr:
        row = sample.merged().rows[0]
        weight = self.weight_from_zero if row.may_be_empty else self.weight
        if row.tables is not None:
            ways = over_species(self.stirling(row.count, row.tables.count))
            return weight(row.size, row.tables.size) * ways
        if sample.species == SPECIES:
            return weight(row.size, SPECIES) * over_species(self.block_weight(row.count))
        seen = sample.species or total_over_species(Indicator(row.count >= 1))
        return weight(row.size, seen) * over_species(self.block_weight(sympy.Max(row.count, 1)))

    def peppf_of_groups(self, groups: int | None) -> Expr:
        return self.peppf(self.counts([OpenRow(Entry("n", ALL, COLUMN), SIZE)]))

    def law(self, sample: OpenSizes, count: Expr) -> Expr:
        n = sympy.Add(*sample.sizes)
        return self.law_from_zero(n, count) if sample.may_be_empty else self.law_at(n, count)

    def law_at(self, n: Expr, k: Expr) -> Expr:
        return self.weight(n, k) * self.stirling(n, k)

    def law_from_zero(self, n: Expr, k: Expr) -> Expr:
        return from_zero(n, k, self.law_at(n, k))

    def mean(self, sample: OpenSizes) -> Expr:
        n = sympy.Add(*sample.sizes)
        return self.mean_from_zero(n) if sample.may_be_empty else self.mean_at(n)

    def mean_at(self, n: Expr) -> Expr:
        return self.species_moment(n, 1)

    def mean_from_zero(self, n: Expr) -> Expr:
        return Indicator(n >= 1) * self.mean_at(n)

    def shared_law(self, sample: OpenSizes, count: Expr) -> Expr:
        """Return the chance of `count` shared species, by inclusion and exclusion.

        In the sums, c blocks are of any kind, and a and b others are private.
        """
        first, second = two_origins(sample.merged().groups[0].by_origin)
        weight = self.weight_from_zero if sample.may_be_empty else self.weight
        least = int(count == 0 and not sample.may_be_empty)

        def private(c: Expr, i: Expr, j: Expr) -> Expr:
            def term(a: Expr, b: Expr) -> Expr:
                blocks = self.stirling(i, a) * self.stirling(j, b)
                return binomial(a + b, count - c) * weight(first + second, a + b + c) * blocks

            return total("a", least, i, lambda a: total("b", least, j, lambda b: term(a, b)))

        def with_mixed(c: Expr) -> Expr:
            def term(i: Expr, j: Expr) -> Expr:
                ways = binomial(first, i) * binomial(second, j)
                return ways * self.stirling(first + second - i - j, c) * private(c, i, j)

            sums = total("i", 0, first, lambda i: total("j", 0, second, lambda j: term(i, j)))
            return (-1) ** (count - c) * sums

        return private(count, first, second) if count == 0 else total("c", 0, count, with_mixed)

    def species_moment(self, n: Expr, order: int) -> Expr:
        """Return E K^order, as a sum over the law."""
        return total("j", 1, n, lambda j: j**order * self.law_at(n, j))

    def species_variance(self, n: Expr) -> Expr:
        return self.species_moment(n, 2) - self.species_moment(n, 1) ** 2

    def over_added_species(
        self,
        n: Expr,
        k: Expr,
        m: Expr,
        payoff: Payoff,
        taken: Expr | int = 0,
        mass: Expr | int = 0,
        born: int = 0,
    ) -> Expr:
        """Return the sum of `payoff` over j new species, each term weighted by its chance.

        One block may have `taken` some draws: an old one of weight `mass`, or one that is `born`.
        The sum is that of Lijoi, Mena and Prünster, Biometrika 94, 2007.
        """
        old = n - k * self.model.discount - mass
        return total(
            "j",
            int(payoff(sympy.Integer(born)) == 0),
            m - taken,
            lambda j: (
                payoff(j + born)
                * self.weight_ratio(n, k, m, j + born)
                * self.noncentral_stirling(m - taken, j, old)
            ),
        )

    def weight_ratio(self, n: Expr, k: Expr, m: Expr, j: Expr) -> Expr:
        return self.weight(n + m, k + j) / self.weight(n, k)

    def noncentral_stirling(self, m: Expr, j: Expr, old: Expr) -> Expr:
        """Return the weight of all ways for m draws to make j blocks.

        They stand beside old blocks whose weight is `old`.
        """
        return total("t", j, m, lambda t: binomial(m, t) * self.stirling(t, j) * rising(old, m - t))

    def new_species_mean(self, n: Expr, k: Expr, m: Expr) -> Expr:
        return self.over_added_species(n, k, m, lambda j: j)

    def discovery(self, n: Expr, k: Expr, m: Expr) -> Expr:
        return self.over_added_species(n, k, m, lambda j: self.new(n + m, k + j))

    def frequency_parts(
        self, n: Expr, k: Expr, m: Expr, frequency: Expr, size: Expr, payoff: Payoff
    ) -> tuple[Expr, Expr]:
        """Return what new species, and one old species, add to the mean number so often seen.

        That is the number of species that end with this `frequency`.
        """
        gain, mass = frequency - size, size - self.model.discount
        new = binomial(m, frequency) * self.block_weight(frequency)
        old = Indicator(size <= frequency) * binomial(m, gain) * rising(mass, gain)
        return (
            new * self.over_added_species(n, k, m, payoff, frequency, born=1),
            old * self.over_added_species(n, k, m, payoff, gain, mass),
        )

    def eppf(self, question: OpenQuestion) -> Expr:
        blocks = product("i", 1, SPECIES, lambda i: self.block_weight(Entry("n", i)))
        return self.weight(SIZE, SPECIES) * blocks

    def refusal(self, question: OpenQuestion) -> InputError:
        return InputError(f"there is no formula in n for {question.name} with several groups")


_N, _K = sympy.Dummy("n"), sympy.Dummy("k")
