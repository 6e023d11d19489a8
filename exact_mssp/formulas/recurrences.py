"""The recurrences that the predictive rule gives, each with the base cases that settle it.

An argument is a list of formulas that must all be 0. In them a, b, c, ... are any whole numbers.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from exact_mssp.formulas.attaching import recurrence_of
from exact_mssp.formulas.blocks import BLOCK_SIZE, as_sum_over_blocks, with_totals
from exact_mssp.formulas.measures import GibbsFormulas
from exact_mssp.proofs.forms import At
from exact_mssp.proofs.steps import Equation
from exact_mssp.proofs.workings import Identity
from exact_mssp.proofs.written import Fact
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.random import SIZE, SPECIES

COORDINATES = a, b, c, d, e = sympy.symbols("a b c d e", cls=sympy.Dummy)

_BY_INDUCTION = "The quantity obeys the recurrence below, so by induction it is F."


class Induction(NamedTuple):
    """Holds one argument for a formula: the identities that would prove it, and their words.

    `text` is for a verdict, and `method` for the written proof. `unknown` symbols stand for any
    value, and those that are `nonzero` for any other than 0.
    """

    text: str
    method: str
    identities: list[Identity]
    unknown: frozenset[sympy.Symbol] = frozenset()
    nonzero: frozenset[sympy.Symbol] = frozenset()
    facts: Sequence[Fact] = ()


def _identities(role: str, *zeros: Expr) -> list[Identity]:
    return [Identity(role, zero, COORDINATES) for zero in zeros]


def _induction(bases: Sequence[Expr], steps: Sequence[Expr]) -> list[Identity]:
    return [*_identities("The base case", *bases), *_identities("The recurrence", *steps)]


def function_of(formula: Expr, *symbols: Expr, name: str = "F") -> Callable[..., Expr]:
    """Return the formula as a function of `symbols`. Any that is a number stays what it is."""
    return lambda *values: At.of(
        formula, {s: v for s, v in zip(symbols, values) if s.is_Symbol}, name
    )


class Recurrences:
    """Yields the arguments that would prove `formula`, for each quantity with a recurrence."""

    def __init__(
        self, measure: GibbsFormulas, question: OpenQuestion, formula: Expr, least_more: int = 0
    ) -> None:
        self._measure, self._formula, self._least_more = measure, formula, least_more
        self._arguments = question.arguments
        self._new, self._seen = measure.new, measure.seen
        # As the model defines it, and not as a shorter formula has it.
        self._weight = GibbsFormulas(measure.model).weight(SIZE, SPECIES)

    def _of(self, *keys: str) -> Callable[..., Expr]:
        given = (self._arguments[key] for key in keys)
        return function_of(self._formula, *(x[0] if isinstance(x, tuple) else x for x in given))

    def _possible(self, k: Expr) -> Expr:
        """Return the indicator that k species can occur, since a prediction is only about those."""
        most = self._measure.model.most_species
        return Indicator(k <= most) if most.is_Integer or self._counts_with(most) else sympy.S.One

    def _counts_with(self, most: Expr) -> bool:
        return bool(most.free_symbols & counted_symbols(self._formula))

    def fact(self) -> Fact:
        times = sympy.Symbol("x")
        return Fact(
            (
                *("The measure's EPPF is ", sympy.Function("V")(SIZE, SPECIES), " times a weight "),
                *("for each block. So after ", SIZE, " observations of ", SPECIES, " species the "),
                *("next is new with chance ", sympy.Function("p")(SIZE, SPECIES), ", and is one "),
                *("that was seen ", times, " times with chance "),
                *(sympy.Function("q")(SIZE, SPECIES, times), ", where"),
            ),
            [
                Equation(sympy.Function("V")(SIZE, SPECIES), self._weight),
                Equation(sympy.Function("p")(SIZE, SPECIES), self._new(SIZE, SPECIES)),
                Equation(sympy.Function("q")(SIZE, SPECIES, _X), self._seen(SIZE, SPECIES, _X)),
            ],
        )

    def rule(self) -> list[Identity]:
        """Return the identities that say that the predictive rule is the one V(n, k) gives."""
        weight, n, k = function_of(self._weight, SIZE, SPECIES), a + b + 1, a + 1
        return _identities(
            "",
            weight(n + 1, k + 1) - weight(n, k) * self._new(n, k),
            weight(n + 1, k) * (n - k * self._measure.model.discount)
            - weight(n, k) * (1 - self._new(n, k)),
        )

    @recurrence_of("gibbs_weight")
    def gibbs_weight(self) -> Iterator[Induction]:
        weight, n, k = self._of("sizes", "count"), a + b + 1, a + 1
        grows = self._seen(n, k, self._measure.model.discount + 1)
        steps = [
            weight(n + 1, k) - weight(n, k) * grows,
            weight(n + 1, k + 1) - weight(n, k) * self._new(n, k),
        ]
        yield Induction(
            "V(n+1,k)/V(n,k) and V(n+1,k+1)/V(n,k) are those of the predictive rule, "
            "and V(1,1) = 1",
            _BY_INDUCTION,
            _induction([weight(1, 1) - 1], steps),
        )

    @recurrence_of("peppf")
    @recurrence_of("eppf")
    def eppf(self) -> Iterator[Induction]:
        formula, products, sums = with_totals(self._formula)
        # The symbols of the totals now stand for all blocks but one, whose size is BLOCK_SIZE.
        totals = {symbol: symbol * term for symbol, term in products.items()}
        totals |= {symbol: symbol + term for symbol, term in sums.items()}
        with_block = function_of(formula.xreplace(totals), SIZE, SPECIES, BLOCK_SIZE)
        without = function_of(formula, SIZE, SPECIES, name="G")
        alone = function_of(formula.xreplace(products | sums), SIZE, SPECIES, BLOCK_SIZE, name="H")
        n, k, size = a + b + c + 1, a + 1, c + 1
        steps = [
            with_block(n + 1, k, size + 1) - with_block(n, k, size) * self._seen(n, k, size),
            with_block(n - c + 1, k + 1, 1) - without(n - c, k) * self._new(n - c, k),
        ]
        yield Induction(
            "it is 1 at n = 1, and changes by the predictive rule when a block grows or is born",
            "Single out a block of size x, and let each T be a product or sum of the formula over "
            "the other blocks. The formula is F with that block, G without it, and H with it "
            "alone. It changes as the EPPF does, so by induction the two are equal.",
            _induction([alone(1, 1, 1) - 1], steps),
            frozenset({*products, *sums}),
            frozenset(products),
        )

    @recurrence_of("predictive")
    def predictive(self) -> Iterator[Induction]:
        species, text = self._arguments["species"], "it is the ratio of V(n+1,{}) to V(n,k)"
        method, role = "The formula is the chance that is given.", "They are equal"
        if species == "new":
            n, k = a + b + 1, a + 1
            gap = function_of(self._formula, SIZE, SPECIES)(n, k) - self._new(n, k)
            yield Induction(text.format("k+1"), method, _identities(role, self._possible(k) * gap))
            return
        own = self._formula.xreplace({Entry("n", species): BLOCK_SIZE})
        chance = function_of(own, SIZE, SPECIES, BLOCK_SIZE)
        states = [(c + 1, sympy.S.One, c + 1), (a + b + c + 2, a + 2, c + 1)]
        gaps = [self._possible(x[1]) * (chance(*x) - self._seen(*x)) for x in states]
        text = text.format("k") + ", times the block's size less the discount"
        yield Induction(text, method, _identities(role, *gaps))

    @recurrence_of("species_count")
    def species_count(self) -> Iterator[Induction]:
        law, text = self._of("sizes", "count"), _LAW_STEP

        def step(n: Expr, k: Expr, is_born: bool = True, stays: bool = True) -> Expr:
            born = law(n, k - 1) * self._new(n, k - 1) if is_born else 0
            return law(n + 1, k) - born - (law(n, k) * (1 - self._new(n, k)) if stays else 0)

        first_column = step(b + 1, sympy.S.One, is_born=False)
        # An alternating sum is no simpler at k = n, but goes on as 0 past it.
        if self._formula.has(sympy.Sum):
            bases, steps = [law(1, 1) - 1, law(1, a + 2)], [first_column, step(b + 1, a + 2)]
            text_of_all = f"{text}, and is right at n = 1 for every k"
            yield Induction(text_of_all, _BY_INDUCTION, _induction(bases, steps))
        steps = [first_column, step(a + 1, a + 2, stays=False), step(a + b + 2, a + 2)]
        text = f"{text}, and is right at k = 1 and at k = n"
        yield Induction(text, _BY_INDUCTION, _induction([law(1, 1) - 1], steps))

    def _slope(self, n: Expr) -> Expr | None:
        """Return the slope in k of the chance of a new species, or None if it is not linear."""
        slope = sympy.factor(self._new(n, a + 1) - self._new(n, a))
        return None if slope.has(a) else slope

    def _moment(self, order: int) -> Callable[..., Expr]:
        """Return a moment of K as a function of n: the sum over the law that the model defines."""
        moment = GibbsFormulas(self._measure.model).species_moment(SIZE, order)
        return function_of(moment, SIZE, name=f"M_{order}")

    @recurrence_of("species_mean")
    def species_mean(self) -> Iterator[Induction]:
        mean, n = self._of("sizes"), b + 1
        if (slope := self._slope(n)) is not None:
            yield Induction(
                "it obeys E K(n+1) = E K(n) + p(n, E K(n)), where the chance p(n,k) of a new "
                "species is linear in k, and is 1 at n = 1",
                f"The chance of a new species is linear in k. {_BY_INDUCTION}",
                _induction([mean(1) - 1], [mean(n + 1) - (1 + slope) * mean(n) - self._new(n, 0)]),
            )
        yield Induction(
            "it is the sum over k of k P(n,k), by induction on n from n = 1",
            "The mean is the sum over the law, and the formula equals that sum.",
            _identities("They are equal", mean(n) - self._moment(1)(n)),
        )

    @recurrence_of("species_variance")
    def species_variance(self) -> Iterator[Induction]:
        variance, n = self._of("sizes"), b + 1
        mean = function_of(self._measure.mean_at(SIZE), SIZE, name="E")
        of_the_mean = _identities("The mean is the first moment", mean(n) - self._moment(1)(n))
        if (slope := self._slope(n)) is not None:
            new = self._new(n, 0) + slope * mean(n)
            of_the_mean = _induction([mean(1) - 1], [mean(n + 1) - mean(n) - new])
            step = variance(n + 1) - (1 + 2 * slope) * variance(n) - new * (1 - new)
            yield Induction(
                "it obeys Var K(n+1) = (1 + 2b) Var K(n) + p (1 - p), where a new species has a "
                "chance with slope b in k and mean p, and is 0 at n = 1",
                "The chance of a new species is linear in k. So the mean and the variance obey "
                "the recurrences below, and by induction they are E and F.",
                [*_induction([variance(1)], [step]), *of_the_mean],
            )
        second = variance(n) + mean(n) ** 2 - self._moment(2)(n)
        yield Induction(
            "with the squared mean it is the sum over k of k^2 P(n,k), by induction from n = 1",
            "The mean is E, and the second moment is a sum over the law.",
            [*_identities("The variance follows", second), *of_the_mean],
        )

    def _backward(
        self,
        value: Callable[..., Expr],
        at_zero: Callable[..., Expr],
        step: Callable[..., Expr],
        *state: Expr,
    ) -> list[Identity]:
        """Return the base case and the recurrence of an induction on m.

        The recurrence says that value(m + 1) is `step` of value(m), the mean over the next draw.
        """

        def at(m: Expr) -> Callable[..., Expr]:
            return lambda n, k, *size: self._possible(k) * value(n, k, m, *size)

        m, is_possible = d + self._least_more, self._possible(state[1])
        first = step(at_zero, sympy.S.Zero, *state) if self._least_more else at_zero(*state)
        base, later = at(m - d)(*state) - first, at(m + 1)(*state) - step(at(m), m, *state)
        return _induction([is_possible * base], [is_possible * later])

    def _next_draw(self, reward: Callable[..., Expr | int]) -> Callable[..., Expr]:
        def step(value: Callable[..., Expr], m: Expr, n: Expr, k: Expr) -> Expr:
            born = value(n + 1, k + 1) + reward(n + 1, k + 1, m)
            return self._new(n, k) * born + (1 - self._new(n, k)) * value(n + 1, k)

        return step

    def _by_species(self, at_zero: Callable[..., Expr | int], reward: int, base: str) -> Induction:
        value = function_of(self._formula, SIZE, SPECIES, self._arguments["more"][0])
        step = self._next_draw(lambda *_: reward)
        gain = f"{reward} + " if reward else ""
        return Induction(
            f"it obeys F(n,k,m+1) = p ({gain}F(n+1,k+1,m)) + (1 - p) F(n+1,k,m), where p is the "
            f"chance of a new species, from F(n,k,0) = {base}",
            f"Condition on the first further draw. {_BY_INDUCTION}",
            self._backward(value, at_zero, step, a + b + 1, a + 1),
        )

    @recurrence_of("new_species_mean")
    def new_species_mean(self) -> Iterator[Induction]:
        yield self._by_species(lambda *_: 0, 1, "0")

    @recurrence_of("discovery")
    def discovery(self) -> Iterator[Induction]:
        if self._arguments["frequency"] == 0:
            yield self._by_species(self._new, 0, "p")
        else:
            yield from self._by_frequency(self._seen)

    @recurrence_of("frequency_mean")
    def frequency_mean(self) -> Iterator[Induction]:
        yield from self._by_frequency(lambda n, k, frequency: 1)

    def _by_frequency(
        self, payoff: Callable[[Expr, Expr, Expr], Expr | int]
    ) -> Iterator[Induction]:
        """Yield the induction on m for a total over the species that end with one frequency.

        `payoff(n, k, frequency)` is what a species adds if it ends with that frequency.
        """
        given, more = self._arguments["frequency"], self._arguments["more"][0]
        frequency = e + 1 if given.is_Symbol else given
        rest, each = as_sum_over_blocks(self._formula)

        def new(n: Expr, k: Expr, m: Expr) -> Expr:
            return function_of(rest, SIZE, SPECIES, more, given, name="G")(n, k, m, frequency)

        def old(n: Expr, k: Expr, m: Expr, size: Expr | int) -> Expr:
            return function_of(each, SIZE, SPECIES, more, BLOCK_SIZE, given)(
                n, k, m, size, frequency
            )

        def at_zero(n: Expr, k: Expr, size: Expr) -> Expr:
            return Indicator(sympy.Eq(size, frequency)) * payoff(n, k, frequency)

        def step(value: Callable[..., Expr], _: Expr, n: Expr, k: Expr, size: Expr) -> Expr:
            grows, born = self._seen(n, k, size), self._new(n, k)
            stays = (1 - grows - born) * value(n + 1, k, size)
            return grows * value(n + 1, k, size + 1) + born * value(n + 1, k + 1, size) + stays

        def newborn(n: Expr, k: Expr, m: Expr) -> Expr:
            own = at_zero(n, k, sympy.S.One) if m == 0 else old(n, k, m, 1)
            return self._possible(k) * own

        yield Induction(
            "its term for each species seen, and that for new ones, obey the recurrence in m that "
            "the next draw gives, and are right for the least m",
            "The formula is a term G for the new species, and a term F for each species seen, of "
            "size x. Given the first further draw, the true terms obey the recurrences below, so "
            "by induction they are those.",
            [
                *self._backward(old, at_zero, step, c + 1, sympy.S.One, c + 1),
                *self._backward(old, at_zero, step, a + b + c + 2, a + 2, c + 1),
                *self._backward(new, lambda *_: 0, self._next_draw(newborn), a + b + 1, a + 1),
            ],
        )


def shortcuts(formulas: GibbsFormulas) -> list[Identity]:
    """Return the identities that equate a measure's shorter formulas with its definition's.

    The formula for its mean is not among them.
    """
    plain, n, k = GibbsFormulas(formulas.model), a + b + 1, a + 1
    gaps = [
        formulas.weight(n, k) - plain.weight(n, k),
        formulas.weight_from_zero(n, k) - plain.weight(n, k),
        At.of(formulas.weight_from_zero(SIZE, SPECIES), {SIZE: 0, SPECIES: 0}) - 1,
        formulas.law_at(b + 1, k) - plain.law_at(b + 1, k),
        formulas.law_from_zero(b, a) - plain.law_from_zero(b, a),
        formulas.mean_from_zero(b) - Indicator(b >= 1) * At.of(formulas.mean_at(b), {}),
    ]
    return _identities("", *gaps)


_X = sympy.Symbol("x")
_LAW_STEP = (
    "it obeys P(n+1,k) = p(n,k-1) P(n,k-1) + (1 - p(n,k)) P(n,k), where p is the chance of a new "
    "species"
)


def counted_symbols(formula: Expr) -> set[sympy.Symbol]:
    """Return the symbols that must have a value before the formula can be written out."""
    parts = [limit for each in formula.atoms(sympy.Sum, sympy.Product) for limit in each.limits]
    parts += formula.atoms(Indicator, sympy.Min, sympy.Max, sympy.floor, sympy.ceiling, sympy.Abs)
    return set().union(*(part.free_symbols for part in parts))
