"""How the field spells its laws, and what its letters are where nothing says otherwise."""

import re
from enum import Enum, auto


class Family(Enum):
    """The laws that a declaration may name."""

    DIRICHLET_PROCESS = auto()
    PITMAN_YOR = auto()
    STICK_WEIGHTS = auto()
    RESTAURANT = auto()
    DIRICHLET = auto()
    CATEGORICAL = auto()
    BETA = auto()
    GAMMA = auto()
    EXPONENTIAL = auto()
    LOG_NORMAL = auto()
    UNIFORM = auto()
    POISSON = auto()
    OTHER_DENSITY = auto()


_SPELLINGS = {
    Family.DIRICHLET_PROCESS: "DP",
    Family.PITMAN_YOR: "PY PYP",
    Family.STICK_WEIGHTS: "GEM Stick SB",
    Family.RESTAURANT: "CRP",
    Family.DIRICHLET: "Dirichlet Dir Diri",
    Family.CATEGORICAL: "Categorical Cat Discrete Multinomial Multi Mult",
    Family.BETA: "Beta Be",
    Family.GAMMA: "Gamma Ga Gam",
    Family.EXPONENTIAL: "Exponential Exp",
    Family.LOG_NORMAL: "LogNormal",
    Family.UNIFORM: "Uniform Unif U",
    Family.POISSON: "Poisson Pois Poi Po",
    Family.OTHER_DENSITY: "N Normal MVN NIW NIG IG InvGamma IW Wishart",
}
# The reader writes a font after the name, as in DPcal.
LAWS = {
    word + font: family
    for family, words in _SPELLINGS.items()
    for word in words.split()
    for font in ("", "cal", "scr", "bold")
}
_DECORATION = re.compile("(cal|scr|bold|tilde|hat|bar|star|prime)+$")

PROCESSES = (Family.DIRICHLET_PROCESS, Family.PITMAN_YOR)
# These draw a random measure or its weights, so a text with one of them declares a model.
OF_MEASURES = (
    *PROCESSES,
    Family.STICK_WEIGHTS,
    Family.RESTAURANT,
    Family.DIRICHLET,
)
WITH_A_DENSITY = (
    Family.DIRICHLET,
    Family.BETA,
    Family.GAMMA,
    Family.EXPONENTIAL,
    Family.LOG_NORMAL,
    Family.UNIFORM,
    Family.OTHER_DENSITY,
)

_MEASURES = ("G", "H", "P", "Q", "F")
_COUNTS = ("K", "k", "L", "M", "m", "N", "H", "T")
_DISCOUNTS = ("sigma", "d")
_CONCENTRATIONS = ("theta", "vartheta", "c", "M")


def without_bold(base: str) -> str:
    """A vector in bold and its entries are one name."""
    return base.replace("bold", "")


def is_usually_a_measure(base: str) -> bool:
    return _DECORATION.sub("", base) in _MEASURES


def is_usually_a_discount(base: str) -> bool | None:
    """Return True for sigma and d, False for theta and the like, and None for any other letter."""
    plain = _DECORATION.sub("", base)
    return True if plain in _DISCOUNTS else False if plain in _CONCENTRATIONS else None


def is_usually_a_count(letter: str) -> bool:
    return letter in _COUNTS


def is_a_point_mass(base: str) -> bool:
    return base == "delta"
