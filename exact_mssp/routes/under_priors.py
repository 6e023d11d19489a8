"""The pEPPF and the law and the moments of the number of species, when parameters have priors."""

import itertools
import math
import operator
from collections.abc import Iterable
from typing import Any

import sympy
from flint import arb, arb_poly, ctx, fmpz_poly

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Polynomial, T, balanced_product
from exact_mssp.arithmetic.trapezoid import gamma_growth, trapezoid_rule
from exact_mssp.components.discrete_priors import Discrete, Poisson
from exact_mssp.components.priors import ContinuousPrior, Mixture, PointMass, Prior
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.finite_mixture import MFM
from exact_mssp.models.independent import Independent
from exact_mssp.models.pitman_yor import DP
from exact_mssp.models.process import Marginal, Process
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.routes.further_gamma_prior import is_dirichlet_with_gamma, posterior_mean
from exact_mssp.routes.general import by_definition
from exact_mssp.routes.gibbs_numbers import gibbs_numbers
from exact_mssp.routes.species_moments import mean_of_law, variance_of_law
from exact_mssp.solving.solver import Peppf, Solver, Task, route

# The number of nodes grows as the square of the precision.
_MOST_BITS_BY_NODES = 500
_LARGEST_SAMPLE_IN_SYMBOLS = 40


@route(Task.SPECIES_COUNT, Marginal)
def by_prior_means(model: Marginal, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    given, expectation = model.in_symbols(solver.field)
    terms = given.species_count(model.process, sizes).coeffs()
    means = (expectation(term, is_probability=True) for term in terms)
    return solver.field.polynomial([*map(solver.field.number, means)])


def _has_one_discrete_prior(model: Marginal, sizes: Sizes) -> bool:
    priors = [*map(model.prior_of, model.process.symbols(len(sizes)))]
    return (
        any(sizes)
        and len(priors) == 1
        and isinstance(priors[0], Discrete)
        and not priors[0].symbols()
    )


@route(Task.PEPPF, Marginal, when=_has_one_discrete_prior)
def peppf_by_each_value(model: Any, sizes: Sizes, solver: Solver[Any]) -> Peppf[Any]:
    """Return the pEPPF under one discrete prior, as a sum over the parameter's values.

    For digits, such a sum of numbers spares a large sample its long formula.
    """
    in_symbols = by_definition(model, sizes, solver)
    if not isinstance(solver.field, Balls) or sum(sizes) <= _LARGEST_SAMPLE_IN_SYMBOLS:
        return in_symbols
    (symbol,) = model.process.symbols(len(sizes))

    def probability(columns: Columns) -> arb:
        def given(value: int) -> arb:
            return Solver(Balls(1, {symbol: arb(value)})).peppf(model.process, columns, sizes)

        mean = model.prior_of(symbol).mixed(given, patience=len(columns))
        return in_symbols(columns) if mean is None else mean

    return probability


@route(Task.SPECIES_COUNT, Marginal, when=_has_one_discrete_prior)
def by_each_value(model: Any, sizes: Sizes, solver: Solver[Any]) -> Polynomial[Any]:
    """Return the law of the number of species; for digits, as a mixture of numerical laws.

    The prior's tail bounds what is left out.
    """
    if not isinstance(solver.field, Balls):
        return by_prior_means(model, sizes, solver)
    (symbol,), total = model.process.symbols(len(sizes)), arb_poly()
    for value, mass, rest in model.prior_of(symbol).masses():
        total += mass * Solver(Balls(1, {symbol: arb(value)})).species_count(model.process, sizes)
        if not rest > 0:
            break
    return total + arb_poly([0, *[arb(0, rest.abs_upper())] * sum(sizes)])


def _moments_by_each_value(task: Task, model: Any, sizes: Sizes) -> arb:
    """Return the mean or the variance of the number of species, summed over a discrete prior.

    The sum stops where the prior's tail is lost in rounding. No count is over the sample's size.
    """
    (symbol,), mean, square = model.process.symbols(len(sizes)), arb(0), arb(0)
    for value, mass, rest in model.prior_of(symbol).masses():
        given = Solver(Balls(1, {symbol: arb(value)}))
        mean += mass * (own := given.solve(Task.SPECIES_MEAN, model.process, sizes))
        if task is Task.SPECIES_VARIANCE:
            square += mass * (given.solve(task, model.process, sizes) + own * own)
        if not rest > 0:
            break
    mean += arb(0, rest.abs_upper()) * sum(sizes)
    square += arb(0, rest.abs_upper()) * sum(sizes) ** 2
    return mean if task is Task.SPECIES_MEAN else square - mean * mean


def _moment_over_a_count(task: Task, model: Any, sizes: Sizes, solver: Solver[Any]) -> Any:
    """Return the mean or the variance; for digits in a large sample, by one sum and no law.

    An MFM is a DM with a Poisson prior.
    """
    is_large = isinstance(solver.field, Balls) and sum(sizes) > _LARGEST_SAMPLE_IN_SYMBOLS
    if not is_large or model.symbols(len(sizes)):
        return (mean_of_law if task is Task.SPECIES_MEAN else variance_of_law)(model, sizes, solver)
    if isinstance(model, MFM):
        given = DM(concentration=model.concentration, categories="M")
        model = given.with_parameters(M=Poisson(model.rate, start=1))
    return _moments_by_each_value(task, model, sizes)


@route(Task.SPECIES_MEAN, MFM)
@route(Task.SPECIES_MEAN, Marginal, when=_has_one_discrete_prior)
def mean_by_each_value(model: Any, sizes: Sizes, solver: Solver[Any]) -> Any:
    return _moment_over_a_count(Task.SPECIES_MEAN, model, sizes, solver)


@route(Task.SPECIES_VARIANCE, MFM)
@route(Task.SPECIES_VARIANCE, Marginal, when=_has_one_discrete_prior)
def variance_by_each_value(model: Any, sizes: Sizes, solver: Solver[Any]) -> Any:
    return _moment_over_a_count(Task.SPECIES_VARIANCE, model, sizes, solver)


@route(Task.SPECIES_MEAN, Marginal, when=is_dirichlet_with_gamma)
def mean_by_one_integral(model: Any, sizes: Sizes, solver: Solver[Any]) -> Any:
    """Return the mean number of species of a DP with a Gamma prior, by one integral.

    E K = 1 + E[a (psi(a + n) - psi(a + 1))]. The factor a raises the prior's shape by 1.
    """
    field, size = solver.field, sum(sizes)
    if not isinstance(field, Balls) or size <= _LARGEST_SAMPLE_IN_SYMBOLS:
        return mean_of_law(model, sizes, solver)
    prior = model.prior_of(model.process.concentration)
    shares = posterior_mean(
        model, 1, 2, field, lambda a: (a + size).digamma() - (a + 1).digamma(), size
    )
    return 1 + field.number(prior.shape / prior.rate) * shares


def _has_one_mixture(model: Marginal, sizes: Sizes) -> bool:
    priors = [*model.priors_of(model.process.symbols(len(sizes))).values()]
    return len(priors) == 1 and isinstance(priors[0], Mixture) and not priors[0].symbols()


@route(Task.SPECIES_MEAN, Marginal, when=_has_one_mixture)
def mean_by_pieces(model: Marginal, sizes: Sizes, solver: Solver[T]) -> T:
    ((symbol, mixture),) = model.priors_of(model.process.symbols(len(sizes))).items()

    def mean_under(piece: Prior) -> T:
        value = piece.value if isinstance(piece, PointMass) else piece
        given = model.process.with_parameters({symbol.name: value})
        return solver.solve(Task.SPECIES_MEAN, given, sizes)

    field = solver.field
    return field.sum(field.number(w) * mean_under(piece) for w, piece in mixture.pieces())


@route(Task.SPECIES_MEAN, Marginal, when=lambda model, _: isinstance(model.process, Independent))
def mean_by_groups(model: Any, sizes: Sizes, solver: Solver[T]) -> T:
    """Return the sum of the groups' means. Means add, even if the groups share a parameter."""

    def mean_of(group: Process, size: int) -> T:
        priors = model.priors_of(group.symbols(1))
        alone = group.with_parameters({symbol.name: prior for symbol, prior in priors.items()})
        return solver.solve(Task.SPECIES_MEAN, alone, (size,))

    return solver.field.sum(mean_of(model.process.groups[j], n) for j, n in enumerate(sizes))


@route(Task.SPECIES_COUNT, Marginal, when=is_dirichlet_with_gamma)
def by_shared_nodes(model: Any, sizes: Sizes, solver: Solver[Any]) -> Polynomial[Any]:
    """Return every P(K = k); for digits, from one trapezoid rule in t = log a.

    Each integrand is |s(n, k)| a^(k - 1 + shape) exp(-rate a) / (a + 1)_(n-1), up to a constant.
    Its logarithm is concave, so past the last two nodes it falls at least geometrically.
    """
    field, size = solver.field, sum(sizes)
    if not isinstance(field, Balls) or ctx.prec > _MOST_BITS_BY_NODES:
        field.require(2 * size**2, size, "the law of the number of species")
        return by_partial_fractions(model, sizes, solver)
    prior = model.prior_of(model.process.concentration)
    shape, rate = field.number(prior.shape), field.number(prior.rate)
    rule = trapezoid_rule(gamma_growth(size + shape), math.pi / 2, ctx.prec - 30)
    # With a small shape, the left tail for one species is too long. It gets what the others leave.
    fewest = 1 if shape > 1 else 2
    field.require(size / float(rule.step), size, "the law of the number of species")

    def node(index: int) -> tuple[arb, arb]:
        alpha = shape / rate * (index * rule.step).exp()
        return alpha, alpha**shape * (-rate * alpha).exp() / (alpha + 1).rising(size - 1)

    def walk(indices: Iterable[int], power: int) -> list[tuple[arb, arb]]:
        nodes, highest = [], arb(0)
        for alpha, weight in map(node, indices):
            nodes.append((alpha, weight))
            highest = highest.max(height := weight * alpha**power)
            if height < highest / arb(2) ** ctx.prec:
                break
        return nodes

    left, right = walk(itertools.count(-1, -1), fewest - 1), walk(itertools.count(), size - 1)
    alphas, terms = zip(*reversed(left), *right)
    front, law = rate**shape / shape.gamma() * rule.step * rule.correction, [field.zero]
    for k, ways in enumerate(gibbs_numbers(DP(1), solver).stirling(size)[1:], 1):
        ends = [(terms[0], terms[1]), (terms[-1], terms[-2])]
        tails: Any = sum(
            last * last / (inner - last) if last < inner else arb.pos_inf() for last, inner in ends
        )
        law.append(
            front * ways * (sum(terms) + arb(0, tails.abs_upper())) if k >= fewest else field.zero
        )
        terms = tuple(map(operator.mul, terms, alphas))
    if fewest > 1:
        law[1] = 1 - field.sum(law)
    return field.polynomial(law)


def _is_dirichlet_with_a_density(model: Marginal, sizes: Sizes) -> bool:
    alpha = model.process.concentration if isinstance(model.process, DP) else sympy.S.One
    return sum(sizes) > 0 and alpha.is_Symbol and isinstance(model.prior_of(alpha), ContinuousPrior)


@route(
    Task.SPECIES_COUNT,
    Marginal,
    when=_is_dirichlet_with_a_density,
    operations=lambda *sizes: 2 * sum(sizes) ** 2,
)
def by_partial_fractions(model: Any, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    """Return the law of the number of species, from the n - 1 prior means of 1 / (a + i).

    P(K = k) = |s(n, k)| E[a^(k-1) / (a + 1)_(n-1)].
    """
    field, size, alpha = solver.field, sum(sizes), model.process.concentration
    prior = model.prior_of(alpha)
    terms = []
    for i in range(1, size):
        mean = prior.mean_of(1 / (alpha + i), alpha)
        spacing = (-1) ** (i - 1) * math.factorial(i - 1) * math.factorial(size - 1 - i)
        terms.append(field.number(mean) / spacing)
    stirling = balanced_product([fmpz_poly([i, 1]) for i in range(size)]).coeffs()
    probabilities = [field.zero]
    for k in range(1, size + 1):
        whole_part = field.one if k == size else field.zero
        probabilities.append(stirling[k] * (whole_part + field.sum(terms)))
        terms = [-i * term for i, term in enumerate(terms, 1)]
    return field.polynomial(probabilities)
