"""Quicker forms of V(n, k) and of the chance of a new species, for the classical measures."""

from collections.abc import Callable

from exact_mssp.arithmetic.field import T, rising_factorial
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.partitions.counts import Sizes
from exact_mssp.solving.solver import Solver, Task, route


@route(Task.GIBBS_WEIGHT, DP)
@route(Task.GIBBS_WEIGHT, PY)
def pitman_yor_products(model: DP | PY, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    above = rising_factorial(model.concentration + model.discount, model.discount, solver.field)
    below = rising_factorial(model.concentration + 1, 1, solver.field)
    return lambda n, k: above(k - 1) / below(n - 1)


@route(Task.GIBBS_WEIGHT, DM)
def multinomial_products(model: DM, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    rho = solver.field.number(model.concentration)
    unused = rising_factorial(model.categories - 1, -1, solver.field)
    below = rising_factorial(model.concentration * model.categories + 1, 1, solver.field)
    return lambda n, k: rho ** (k - 1) * unused(k - 1) / below(n - 1)


@route(Task.GIBBS_WEIGHT, Gnedin)
def gnedin_products(model: Gnedin, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    starts = 1, 1 - model.gamma, model.gamma, 1 + model.gamma
    factorial, new, old, every = (rising_factorial(start, 1, solver.field) for start in starts)
    return lambda n, k: factorial(k - 1) * new(k - 1) * old(n - k) / factorial(n - 1) / every(n - 1)


@route(Task.NEW_SPECIES, DP)
@route(Task.NEW_SPECIES, PY)
def pitman_yor_rule(model: DP | PY, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    sigma, alpha = map(solver.field.number, (model.discount, model.concentration))
    return lambda n, k: (alpha + k * sigma) / (alpha + n)


@route(Task.NEW_SPECIES, DM)
def multinomial_rule(model: DM, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    rho, categories = map(solver.field.number, (model.concentration, model.categories))
    return lambda n, k: rho * (categories - k) / (rho * categories + n)


@route(Task.NEW_SPECIES, Gnedin)
def gnedin_rule(model: Gnedin, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    gamma = solver.field.number(model.gamma)
    return lambda n, k: k * (k - gamma) / (n * (n + gamma))
