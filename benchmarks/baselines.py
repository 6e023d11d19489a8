"""What the package is timed against: programs for one model each, as a careful user would write.

A law is {columns: probability}. None of this uses the package.
"""

import functools
import itertools
import math

import mpmath
import sympy
from flint import fmpq_mpoly_ctx


def count_matrices(left, ceiling=None):
    """Each multiset of columns with these row sums, as a descending tuple."""
    if not any(left):
        yield ()
        return
    first = min(j for j, size in enumerate(left) if size)
    for column in itertools.product(*(reversed(range(size + 1)) for size in left)):
        if column[first] and (ceiling is None or column <= ceiling):
            rest = [size - taken for size, taken in zip(left, column)]
            yield from ((column, *others) for others in count_matrices(rest, column))


def pitman_yor_parts(sigma, alpha):
    """V(n, k), the weight of a block, and the generalised Stirling numbers, all cached."""
    one = sigma**0

    @functools.cache
    def weight(n, k):
        above = math.prod((alpha + i * sigma for i in range(1, k)), start=one)
        return above / math.prod(alpha + i for i in range(1, n))

    @functools.cache
    def block(n):
        return math.prod((i - sigma for i in range(1, n)), start=one)

    @functools.cache
    def stirling(n, k):
        if not 0 < k < n:
            return one * int(k == n)
        return (n - 1 - k * sigma) * stirling(n - 1, k) + stirling(n - 1, k - 1)

    return weight, block, stirling


def table_counts(counts):
    return itertools.product(*(range(1, n + 1) if n else [0] for n in counts))


def sympy_hpy_law(sizes, sigma, alpha, sigma_0, alpha_0, tidy=lambda value: value):
    """Eq. (6) in SymPy: one term for each way to give every cell a number of tables."""
    weight, _, stirling = pitman_yor_parts(sigma, alpha)
    base_weight, base_block, _ = pitman_yor_parts(sigma_0, alpha_0)

    def term(columns, tables):
        factors = [base_weight(sum(map(sum, tables)), len(columns))]
        factors += [base_block(sum(column)) for column in tables]
        factors += [weight(size, sum(row)) for size, row in zip(sizes, zip(*tables))]
        cells = zip(itertools.chain(*columns), itertools.chain(*tables))
        return math.prod(factors + [stirling(n, t) for n, t in cells if n])

    return {
        columns: tidy(
            sympy.Add(*(term(columns, t) for t in itertools.product(*map(table_counts, columns))))
        )
        for columns in count_matrices(sizes)
    }


def flint_hpy_law(sizes, sigma, alpha, sigma_0, alpha_0):
    """Rationals only: a FLINT polynomial for each column, with products shared by prefix."""
    weight, _, stirling = pitman_yor_parts(sigma, alpha)
    base_weight, base_block, _ = pitman_yor_parts(sigma_0, alpha_0)
    ring = fmpq_mpoly_ctx.get(("t", len(sizes)), "lex")

    @functools.cache
    def polynomial(column):
        terms = {
            t: base_block(sum(t)) * math.prod(map(stirling, column, t))
            for t in table_counts(column)
        }
        return ring.from_dict(terms)

    @functools.lru_cache(maxsize=1024)
    def product(columns):
        return product(columns[:-1]) * polynomial(columns[-1]) if columns else ring.constant(1)

    @functools.cache
    def weights(species):
        return {
            t: base_weight(sum(t), species) * math.prod(map(weight, sizes, t))
            for t in table_counts(sizes)
        }

    def probability(columns):
        by_tables = weights(len(columns))
        return sum(by_tables[tables] * c for tables, c in product(columns).terms())

    return {columns: probability(columns) for columns in count_matrices(sizes)}


def hdp_peppf(columns, alpha, alpha_0, number, polynomial):
    """HDP at any size: polynomials in the number of tables, multiplied by halves."""

    def product(factors):
        half = len(factors) // 2
        return product(factors[:half]) * product(factors[half:]) if half else factors[0]

    @functools.cache
    def seatings(n):
        return product([polynomial([1]), *(polynomial([i, alpha]) for i in range(n))])

    @functools.cache
    def species(column):
        by_tables = product([seatings(n) for n in column]).coeffs()[1:]
        factorials = itertools.accumulate(
            range(1, len(by_tables)), lambda f, t: f * t, initial=number(1)
        )
        return polynomial([c * f for c, f in zip(by_tables, factorials)])

    total, factor = number(0), math.prod(alpha_0 / (alpha_0 + i) for i in range(len(columns)))
    for extra, coefficient in enumerate(product([*map(species, columns)]).coeffs()):
        total += coefficient * factor
        factor /= alpha_0 + len(columns) + extra
    return total / math.prod(alpha + i for row in zip(*columns) for i in range(sum(row)))


def dp_species_under_gamma(size, shape, rate, digits):
    """The law of the number of species, by `mpmath.quad` on each probability."""
    stirling = [1]
    for n in range(size):
        stirling = [n * same + fewer for same, fewer in zip([*stirling, 0], [0, *stirling])]
    with mpmath.workdps(digits + 3):
        front = mpmath.mpf(rate) ** shape / mpmath.gamma(shape)

        def probability(k):
            def given(alpha):
                density = front * alpha ** (shape - 1) * mpmath.exp(-rate * alpha)
                return stirling[k] * alpha**k / mpmath.rf(alpha, size) * density

            # mpmath's tolerance is absolute, so the integrand is scaled to about 1.
            scale = max(given(mpmath.mpf(alpha)) for alpha in (1, 5, 25))
            return scale * mpmath.quad(lambda alpha: given(alpha) / scale, [0, mpmath.inf])

        return {k: probability(k) for k in range(1, size + 1)}
