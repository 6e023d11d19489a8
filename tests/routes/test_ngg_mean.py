"""NGG's mean number of species, by one integral, against routes that share no code with it."""

import mpmath
import pytest

import exact_mssp as em


@pytest.mark.parametrize(
    ("sigma", "beta"), [("1/3", 2), ("1/20", "1/10"), ("99/100", 50), ("1/2", 1000)]
)
def test_it_is_the_mean_of_the_law(sigma, beta):
    model = em.NGG(sigma=sigma, beta=beta)
    assert model.species_mean(210, digits=20) == model.species_count(210, digits=20).mean()


def test_at_a_huge_size_it_has_the_known_growth():
    """K_n / n^sigma tends to beta T^-sigma, where T has the Laplace exponent psi."""
    sigma, beta, size = 0.5, 2, 10**17

    def integrand(x):  # With u = x^2, E T^-sigma is the integral of this over Gamma(sigma).
        return 2 * mpmath.exp(-beta * ((1 + x * x) ** sigma - 1))

    limit = beta * mpmath.quad(integrand, [0, 1, 10, mpmath.inf]) / mpmath.gamma(sigma)
    mean = em.NGG(sigma="1/2", beta=beta).species_mean(size, digits=10)
    assert float(mean) / size**sigma == pytest.approx(float(limit), rel=1e-7)
