"""SymPy's functions, on real balls and on complex ones."""

import functools
from collections.abc import Callable
from typing import Any

import sympy
from flint import acb, arb

FUNCTIONS: dict[Any, Callable[..., arb]] = {
    sympy.exp: arb.exp,
    sympy.log: arb.log,
    sympy.Abs: abs,
    sympy.gamma: arb.gamma,
    sympy.factorial: lambda x: (x + 1).gamma(),
    sympy.RisingFactorial: arb.rising,
    sympy.FallingFactorial: lambda x, n: (x - n + 1).rising(n),
    sympy.binomial: lambda n, k: (n - k + 1).rising(k) * (k + 1).rgamma(),
    sympy.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sympy.uppergamma: lambda s, x: x.gamma_upper(s),
    sympy.expint: lambda s, x: x.expint(s),
    sympy.lowergamma: lambda s, x: x.gamma_lower(s),
    sympy.polygamma: lambda m, x: acb(x).polygamma(m).real,
    sympy.harmonic: lambda n, power=1: _harmonic(n, arb(power)),
    sympy.floor: arb.floor,
    sympy.ceiling: arb.ceil,
    sympy.loggamma: arb.lgamma,
    sympy.zeta: lambda s, a=1: s.zeta(a),
    sympy.Ei: arb.ei,
    sympy.erf: arb.erf,
    sympy.erfc: arb.erfc,
    sympy.sin: arb.sin,
    sympy.cos: arb.cos,
    sympy.tan: arb.tan,
    sympy.atan: arb.atan,
    sympy.Max: lambda *values: functools.reduce(arb.max, values),
    sympy.Min: lambda *values: functools.reduce(arb.min, values),
}

# The last argument says whether the result must be NaN where the function is not analytic.
COMPLEX_FUNCTIONS: dict[Any, Callable[..., acb]] = {
    sympy.log: lambda x, analytic: x.log(analytic=analytic),
    sympy.Abs: lambda x, analytic: x.real_abs(analytic=analytic),
    sympy.Max: lambda x, y, analytic: x.real_max(y, analytic=analytic),
    sympy.Min: lambda x, y, analytic: x.real_min(y, analytic=analytic),
    sympy.gamma: lambda x, _: x.gamma(),
    sympy.erf: lambda x, _: x.erf(),
    sympy.erfc: lambda x, _: x.erfc(),
    sympy.sin: lambda x, _: x.sin(),
    sympy.cos: lambda x, _: x.cos(),
    sympy.tan: lambda x, _: x.tan(),
}


def _harmonic(count: arb, power: arb) -> arb:
    if power == 1:
        return (count + 1).digamma() + arb.const_euler()
    return power.zeta() - power.zeta(count + 1)


def integer_power(base: arb, exponent: int) -> arb:
    if exponent > 0 and base.contains(0):  # Arb goes through the logarithm, which fails here.
        return arb(0, (base.abs_upper() ** exponent).upper())
    return base**exponent
