"""Splits whose logits are jointly normal."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.arithmetic.safe_expressions import Costly, Quadrature, Special
from exact_mssp.arithmetic.trapezoid import (
    TrapezoidRule,
    logistic_growth,
    trapezoid_rule,
    wanted_bits,
)
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import NON_NEGATIVE, REAL, Parameter
from exact_mssp.errors import InputError
from exact_mssp.models.splits import Split
from exact_mssp.partitions.counts import Sizes, is_list
from exact_mssp.running.budget import capped, require
from exact_mssp.stored.naming import public, stored
from exact_mssp.syntax.values import read_value
from exact_mssp.terms.names import fresh_symbol

Matrix = Sequence[Sequence[sympy.Expr]]

_STEPS_PER_NODE = 4


def _read_vector(given: Any, name: str) -> list[sympy.Expr]:
    if not is_list(given) or not len(given):
        raise InputError(f"{name} is {given!r}, but must be a list of numbers")
    return [read_value(entry, name) for entry in given]


def _read_matrix(given: Any, name: str) -> Matrix:
    if not is_list(given) or not all(map(is_list, given)) or len({*map(len, given)}) != 1:
        raise InputError(f"{name} is {given!r}, but must be a list of equally long rows")
    return [_read_vector(row, name) for row in given]


@public
@dataclass(frozen=True, kw_only=True)
class LogitNormalSplit(Split):
    """Sends the shares V_j = 1 / (1 + exp(-x_j)) left, where x is normal.

    `mean` and `covariance` are those of x. With `covariates`, which has a row for each group, they
    are those of the coefficients b, and x = covariates b (Example 7; Horiguchi et al., 2024).

    >>> split = em.LogitNormalSplit(mean=[0, 0], covariance=[[1, "1/2"], ["1/2", 1]])
    >>> em.TreeStickBreaking(split).tie_across(digits=12)
    0.542856651263
    """

    mean: Sequence[Any] = argument(_read_vector)
    covariance: Matrix = argument(_read_matrix)
    covariates: Matrix | None = argument(
        lambda given, name: None if given is None else _read_matrix(given, name), default=None
    )

    treats_groups_alike = False

    @property
    def group_count(self) -> int:
        return len(self.covariates or self.mean)

    @property
    def lists_unlike_groups(self) -> bool:
        mean, covariance = self._logits()
        return len(set(zip(mean, covariance.diagonal()))) > 1

    @property
    def may_be_one_draw(self) -> bool:
        mean, covariance = self._logits()
        return len(set(mean)) == len(set(covariance)) == 1

    def conditions(self) -> list[Parameter]:
        size, covariance = len(self.mean), sympy.Matrix(self.covariance)
        if covariance.shape != (size, size) or not covariance.is_symmetric():
            raise InputError(
                f"covariance must be a symmetric {size} by {size} matrix, to match mean"
            )
        if self.covariates and len(self.covariates[0]) != size:
            raise InputError(f"each row of covariates must have {size} entries, as mean has")
        # A matrix is a covariance if and only if all of these are at least 0.
        minors = [(-1) ** i * x for i, x in enumerate(covariance.charpoly().all_coeffs())]
        if any(minor.is_negative for minor in minors):
            raise InputError(
                f"covariance is {covariance.tolist()}, which is not positive semi-definite"
            )
        entries = sympy.flatten([self.mean, self.covariance, self.covariates or []])
        return [
            *(Parameter("a variance", x, NON_NEGATIVE) for x in covariance.diagonal()),
            *(Parameter("a sum of the covariance's minors", x, NON_NEGATIVE) for x in minors[2:]),
            *(Parameter("an entry", x, REAL) for x in entries),
        ]

    def _logits(self) -> tuple[sympy.Matrix, sympy.Matrix]:
        design = sympy.Matrix(self.covariates) if self.covariates else sympy.eye(len(self.mean))
        return design * sympy.Matrix(self.mean), design * sympy.Matrix(self.covariance) * design.T

    @remembered
    def moment(self, left: Sizes, right: Sizes, field: Field[T]) -> T:
        used = [j for j, counts in enumerate(zip(left, right)) if any(counts)]
        # Independent logits give a product of integrals, each in fewer variables.
        sets = self._logits()[1][used, used].connected_components()
        factors = (self._joint_moment([used[i] for i in each], left, right) for each in sets)
        return math.prod(map(field.number, factors), start=field.one)

    def _joint_moment(self, used: list[int], left: Sizes, right: Sizes) -> sympy.Expr:
        mean, covariance = self._logits()
        sent, passed, means = ([values[j] for j in used] for values in (left, right, mean))
        law = [*means, *covariance[used, used]]
        # The larger of E V and E(1 - V) is 1 less the other, so they total 1 as an identity.
        if (sent, passed) == (([1], [0]) if mean[used[0]].is_positive else ([0], [1])):
            return 1 - LogitNormalMoment(1, *passed, *sent, *law)
        return LogitNormalMoment(len(used), *sent, *passed, *law)


def _square_root(covariance: sympy.Matrix) -> list[list[sympy.Expr]]:
    """Return the columns of a Cholesky factor that are not 0."""
    columns = []
    for j in range(covariance.rows):
        if (pivot := sympy.cancel(covariance[j, j])) != 0:
            column = covariance[:, j].applyfunc(sympy.cancel)
            columns.append([entry / sympy.sqrt(pivot) for entry in column])
            covariance = covariance - column * column.T / pivot
    return columns


@stored
class LogitNormalMoment(Costly, Special):
    """Stands for E prod V_j^l_j (1 - V_j)^r_j under a `LogitNormalSplit`.

    Its arguments are J, the l_j, the r_j, the means and the covariances.
    """

    def _parts(
        self,
    ) -> tuple[
        Sequence[sympy.Expr], Sequence[sympy.Expr], Sequence[sympy.Expr], list[list[sympy.Expr]]
    ]:
        groups, rest = int(self.args[0]), self.args[1:]
        left, right, mean = (rest[i * groups : (i + 1) * groups] for i in range(3))
        return left, right, mean, _square_root(sympy.Matrix(groups, groups, rest[3 * groups :]))

    @property
    def easy_digits(self) -> int | None:  # type: ignore[override]
        """Return how many digits a check may ask for; None, for no limit, with under two normals.

        Each normal multiplies the nodes by about ten times the digits.
        """
        normals = len(self._parts()[3])
        return None if normals < 2 else 15 if normals == 2 else 12

    def formula(self) -> sympy.Expr:
        left, right, mean, root = self._parts()
        normals = [fresh_symbol(f"z_{i + 1}", self.args) for i in range(len(root))]
        integrand = sympy.Mul(*(sympy.exp(-(z**2) / 2) / sympy.sqrt(2 * sympy.pi) for z in normals))
        for j, start in enumerate(mean):
            x = start + sum(column[j] * z for column, z in zip(root, normals))
            integrand /= (1 + sympy.exp(-x)) ** left[j] * (1 + sympy.exp(x)) ** right[j]
        ranges = [(z, -sympy.oo, sympy.oo) for z in normals]
        return Quadrature(integrand, *ranges) if ranges else integrand

    for_quadrature = formula

    def enclose(self, known: Known) -> arb:
        left, right, mean, root = self._parts()
        powers = [(int(sent), int(sent + passed)) for sent, passed in zip(left, right)]
        slopes = [[enclose(entry, known) for entry in column] for column in root]
        starts = [enclose(entry, known).exp() for entry in mean]
        if not all(slope.is_finite() for column in slopes for slope in column):
            return arb.nan()
        return _mean_over_normals(powers, starts, slopes)


def _mean_over_normals(
    powers: list[tuple[int, int]], starts: list[arb], slopes: list[list[arb]]
) -> arb:
    """Return the mean of the shares' powers, by the trapezoid rule in each normal.

    Apart from the normal densities, the integrand is at most 1.
    """

    def shares(odds: Sequence[arb]) -> arb:
        return math.prod(x**sent / (1 + x) ** size for x, (sent, size) in zip(odds, powers))

    bits, size = wanted_bits(), sum(size for _, size in powers)
    reach = math.sqrt(2 * (bits * math.log(2) - float(shares(starts).log().mid())))
    rules = [_rule_for_a_normal(column, size, bits) for column in slopes]
    count = math.prod(capped(len(rule.nodes(-reach, reach))) for rule in rules)
    require(_STEPS_PER_NODE * len(powers) * count, f"an integral over {len(rules)} normal logits")

    axes, left_out = [], arb(0)
    for rule, column in zip(rules, slopes):
        scale = rule.step / (2 * arb.pi()).sqrt()
        nodes = [index * rule.step for index in rule.nodes(-reach, reach)]
        axes.append([(scale * (-z * z / 2).exp(), [(s * z).exp() for s in column]) for z in nodes])
        left_out += rule.tail(arb(reach) / 2, reach)

    def summed(odds: Sequence[arb], level: int) -> arb:
        if level == len(axes):
            return shares(odds)
        return sum(w * summed([*map(operator.mul, odds, by)], level + 1) for w, by in axes[level])

    # In the other variables, the rule sums a normal density to less than 2.
    total = summed(starts, 0) + arb(0, (2 ** len(rules) * left_out).abs_upper())
    return math.prod((rule.correction for rule in rules), start=total)


def _rule_for_a_normal(slopes: list[arb], size: int, bits: int) -> TrapezoidRule:
    steepest = max(slope.abs_upper() for slope in slopes)

    def growth(height: arb) -> arb:
        return logistic_growth(size)(height * steepest) * (height * height / 2).exp()

    return trapezoid_rule(growth, min(math.pi / float(steepest), math.sqrt(bits)), bits)
