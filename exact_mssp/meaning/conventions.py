"""How the field spells its laws, and what its letters are where nothing says otherwise.

No other code knows how a letter is spelt.
"""

import re
from collections.abc import Collection
from enum import Enum, auto

from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.terms.names import GREEK


class Family(Enum):
    """Lists the laws that a declaration may name."""

    DIRICHLET_PROCESS = auto()
    PITMAN_YOR = auto()
    STICK_WEIGHTS = auto()
    RESTAURANT = auto()
    DIRICHLET = auto()
    CATEGORICAL = auto()
    BERNOULLI = auto()
    BETA = auto()
    GAMMA = auto()
    EXPONENTIAL = auto()
    LOG_NORMAL = auto()
    UNIFORM = auto()
    POISSON = auto()
    OTHER_DENSITY = auto()


_SPELLINGS = {
    Family.DIRICHLET_PROCESS: "DP DirichletProcess",
    Family.PITMAN_YOR: "PY PYP PDP",
    Family.STICK_WEIGHTS: "GEM Stick SB",
    Family.RESTAURANT: "CRP",
    Family.DIRICHLET: "Dirichlet Dir Diri",
    Family.CATEGORICAL: "Categorical Cat Discrete Multinomial Multi Mult",
    Family.BERNOULLI: "Bernoulli Bern Ber",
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

# The two ways to take the second parameter of Gamma, as "read as" and the glossary say them.
GAMMA_HAS_A_RATE, GAMMA_HAS_A_SCALE = "Gamma has a rate", "Gamma has a scale"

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


def _rows(table: dict[Role, str]) -> dict[Role, frozenset[str]]:
    return {role: frozenset(letters.split()) for role, letters in table.items()}


# A letter has its usual role unless something says otherwise. Its place picks among several.
_USUAL = _rows(
    {
        Role.OBSERVATION: "X x z Z",
        Role.DATA: "X x y Y z Z Dcal Fcal Fscr Pi data",
        Role.PARTITION: "Pi pi rho C Psi z c s Z",
        Role.BLOCK: "A B C S b c p",
        Role.SIZE: "n N",
        Role.GROUP_SIZE: "n N c",
        Role.GROUP_COUNT: "J",
        Role.SPECIES_COUNT: "K k K_+ k_+",
        Role.MULTIPLICITY: "M m",
        Role.BLOCK_SIZE: "n N",
        Role.FREQUENCY: "n N c",
        Role.TABLE_COUNT: "m t ell l T M",
        Role.TABLE_SIZE: "q",
        Role.DISH: "k psi phi",
        Role.SOURCE: "z r b s zeta xi",
        Role.GROUP_INDEX: "j J i I",
        Role.SPECIES_INDEX: "k K d D h",
        Role.TABLE_INDEX: "t",
        Role.WHOLE_NUMBER: "n N m k K i j l ell r J",
        Role.MEASURE: "P G p F Q mu",
        Role.BASE: "H H_0 G_0 P_0 Q_0 F_0 nu_0 mu_0 lambda_0 pi_0 p_0 g_0",
        Role.PARENT: "G_0 Q_0",
        Role.POINT_MASS: "delta",
        Role.SET: "A B C D E",
        Role.SPACE: "X Xbb Xcal Rbb Omega Theta Ybb",
        Role.WEIGHT: "p P w W pi omega",
        Role.BASE_WEIGHT: "beta pi w",
        Role.STICK: "V v nu beta xi U u pitilde piprime betaprime",
        Role.PARAMETER: " ".join(GREEK),
        Role.CONCENTRATION: "theta c M",
        Role.DISCOUNT: "sigma d",
        Role.BASE_CONCENTRATION: "theta_0 c_0 M_0 gamma",
        Role.BASE_DISCOUNT: "sigma_0 d_0",
        Role.GIBBS_WEIGHT: "V",
        Role.EPPF: "p P q pi f Pi Phi EPPF pEPPF",
        Role.LIMIT: "S Z W Y L C D T",
    }
)
# A letter has these roles only sometimes, so its place must show the role, or it is a guess.
_POSSIBLE = _rows(
    {
        Role.OBSERVATION: "y Y theta",
        Role.DATA: "theta D K k q psi phi",
        Role.SIZE: "i",
        Role.SPECIES_COUNT: "Y S T D L J H R N C Z",
        Role.SHARED_COUNT: "S",
        Role.MULTIPLICITY: "a f phi b c C A B F S",
        Role.NOVELTY: "I B D W xi Z Y",
        Role.BASE: "G P Q F nu mu lambda pi",
        Role.COVERAGE: "C",
        Role.PARAMETER: "a b c d M",
        Role.WHOLE_NUMBER: "H L M T",
        Role.STIRLING_NUMBER: "s S c",
        Role.LIKELIHOOD: "L",
        Role.COUNT_MEAN: "mu m E e lambda",
        Role.COUNT_VARIANCE: "v V sigma s",
        Role.COUNT_LAW: "p P q pi f",
    }
)
# Any other letter takes these roles if it stands in their place.
_NEVER = _rows(
    {
        Role.OBSERVATION: "K k M N n m V delta P G ptilde",
        Role.BLOCK_SIZE: "p q w P W V x y z a b u t " + " ".join(GREEK),
    }
)
_FONT = re.compile("(?<=.)(cal|scr|bb|tilde|hat)+$")
_MARK = re.compile("(?<=.)(bar|star|prime)+$")
_NUMBER_SETS = ("Nbb", "Zbb")


def _is_in(table: dict[Role, frozenset[str]], name: Shape, role: Role) -> bool:
    letters = table.get(role, frozenset())
    bases = {name.base} if role is Role.SPACE else {name.base, _FONT.sub("", name.base)}
    if name.indices == ("0",) and role in _MARKED_BY_ZERO:
        return any(f"{base}_0" in letters for base in bases)
    return not bases.isdisjoint(letters) and not (role is Role.BASE and name.indices)


# For these, the subscript 0 marks the base.
_MARKED_BY_ZERO = (
    *(Role.MEASURE, Role.BASE, Role.PARENT, Role.COUNT_LAW),
    *(Role.CONCENTRATION, Role.DISCOUNT, Role.BASE_CONCENTRATION, Role.BASE_DISCOUNT),
)


def is_usual(name: Shape, role: Role) -> bool:
    return _is_in(_USUAL, name, role)


def is_possible(name: Shape, role: Role) -> bool:
    return _is_in(_POSSIBLE, name, role)


def is_ruled_out(name: Shape, role: Role) -> bool:
    return _is_in(_NEVER, name, role)


def parameter_roles(names: Collection[str], is_beside_a_parent: bool) -> dict[str, Role | None]:
    """Return the roles that the names have because they stand together. None leaves one open.

    Alpha is a discount beside theta, as in Pitman's papers. Teh et al. (2006) write alpha_0 for
    the groups' concentration, beside gamma or G_0.
    """
    shapes = {name: Shape.named(name) for name in names}

    def has(*roles: Role) -> bool:
        return any(is_usual(shape, role) for shape in shapes.values() for role in roles)

    found: dict[str, Role | None] = {}
    if "alpha" not in names and ("gamma" in names or is_beside_a_parent):
        found["alpha_0"] = Role.CONCENTRATION
    if has(Role.DISCOUNT, Role.BASE_DISCOUNT):
        return found
    if has(Role.CONCENTRATION):
        return {"alpha": Role.DISCOUNT, "alpha_0": Role.BASE_DISCOUNT}
    return found | ({"alpha": None} if any(len(name) == 1 for name in names) else {})


def may_be_a_label(name: Shape) -> bool:
    """Return whether a name is a usual letter for an observation's cluster or table."""
    return name.base in ("z", "Z", "c", "s", "S", "L")


def may_be_data(name: Shape) -> bool:
    """Return whether a name is usual for the data of a mixture or a topic model's words."""
    return name.base in ("x", "y", "X", "Y", "w")


def may_be_a_constant(name: Shape) -> bool:
    """Return whether a name is a usual letter for what makes a rule's weights total 1."""
    return name.base in ("b", "c", "C", "Z") and not name.indices


def marks_the_rest(index: str) -> bool:
    """Return whether a weight with this index is that of all the species not yet seen."""
    return index in ("u", "0")


def role_by_its_word(base: str) -> Role | None:
    """Return the role that a name or its label spells out, as α_disc and strength do."""
    word = base.rpartition("_")[2]
    if word.startswith("disc"):
        return Role.DISCOUNT
    return Role.CONCENTRATION if word.startswith(("conc", "strength")) else None


def without_marks(base: str) -> Shape:
    """Return the letter without the label, star, prime or font that a declaration may give it."""
    return Shape(_FONT.sub("", _MARK.sub("", base.partition("_")[0])))


def is_a_set_of_numbers(name: Shape) -> bool:
    """Return whether a name is in a font for sets of numbers, as the reals are."""
    return name.base.endswith(("bb", "cal", "scr"))


def is_a_set_of_whole_numbers(name: Shape) -> bool:
    return name.base in _NUMBER_SETS
