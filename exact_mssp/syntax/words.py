"""The words that mean something in a formula, whatever names it has."""

from exact_mssp.syntax.notation import CONNECTIVES
from exact_mssp.terms.functions import FUNCTIONS
from exact_mssp.terms.names import GREEK

# The forms that SymPy prints, whose arguments are not all values.
SPECIAL_FORMS = ("Sum", "Product", "ArraySum", "Entry", "Integral", "Indicator")
# With a condition in its brackets, each of these is an indicator.
INDICATORS = ("delta", "chi")
BARE_FUNCTIONS = ("log", "ln", "exp")
ORDERS = {"O": "O", "Ocal": "O", "o": "o", "Theta": "Theta"}

# Each spelling of an operator on random things. A decoration is part of a name, as in Ebb.
OPERATORS = {
    spelling: operator
    for operator, spellings in {
        "P": "P p Pr Prob pr Pbb Pbold",
        "E": "E Ebb Ebold",
        "Var": "Var var V Vbb",
        "Cov": "Cov cov",
        "Cor": "Cor cor Corr corr",
        "SD": "sd SD",
    }.items()
    for spelling in spellings.split()
}
LAWS = {
    spelling: law
    for law, spellings in {
        "Beta": "Beta beta Be B Bcal",
        "Dirichlet": "Dirichlet Dir Diri Dcal",
        "DP": "DP",
        "PY": "PY PYP",
        "Bernoulli": "Bernoulli Bern Ber",
        "Binomial": "Binomial Binom Bin",
        "Normal": "N Ncal Normal",
        "Poisson": "Poisson Pois Poi Po",
        "Gamma": "Gamma Ga Gam Gcal",
    }.items()
    for spelling in spellings.split()
}


def is_function_word(name: str) -> bool:
    """Return whether the name is a function whatever its arguments, as a letter is not."""
    is_letter = len(name) == 1 or name in ("Cscr", "Ccal", "Beta") or name in GREEK - {"Gamma"}
    return name in SPECIAL_FORMS or (name in FUNCTIONS and not is_letter)


class _Reserved:
    """Holds the runs of letters that are never a product, with functions that are added later."""

    _FIXED = frozenset(
        {*CONNECTIVES, *OPERATORS, *LAWS, "oo", "ALL", "EPPF", "pEPPF", "new", "old"}
    )

    def __contains__(self, word: str) -> bool:
        is_fixed = word in self._FIXED and len(word) > 1 and word not in ("as", "pr", "sd", "Po")
        return is_fixed or is_function_word(word)


RESERVED = _Reserved()

# What the words of an event or a condition say of a species.
_SPECIES = {
    **dict.fromkeys(("new", "novel", "fresh", "unseen", "unobserved", "undiscovered"), "new"),
    **dict.fromkeys(("unoccupied", "empty", "unused"), "new"),
    **dict.fromkeys(("old", "existing", "occupied", "seen", "observed", "used", "known"), "old"),
    **dict.fromkeys(("previous", "represented", "nonempty", "non-empty", "exists"), "old"),
    **dict.fromkeys(("otherwise", "else", "o.w."), "otherwise"),
}
_PLAIN_WORDS = """
    a an the is be to at in of if for it its has been was already previously currently before next
    join joins sit sits start starts open opens choose chooses pick picks assigned belongs
    species type types table tables cluster clusters category class component group block
    blocks classes components groups from
    value label atom color colour dish customer observation draw drawn point data
"""
# A formula after one of these is the number of a draw, as in "customer n".
DRAWS = ("customer", "observation", "draw", "point")
_EARLIER = {"the", "all", "previous", "earlier", "past"}
_PLURALS = ("types", "tables", "clusters", "blocks", "classes", "components", "groups")
_THE_REST = ("rest", "others", "allelse", "everythingelse", "...", "·", ".", "-")
PROBABILITY_WORDS = (("w.p.",), ("wp",), ("with", "probability"), ("with", "prob"), ("w", "p"))


def is_the_rest(text: str) -> bool:
    """Return whether the letters after a bar, run together, stand for all else."""
    return text.lower().removeprefix("the") in _THE_REST


def phrase_meaning(words: list[str]) -> str | None:
    """Return what a phrase means, or None if it is not understood.

    That is "new", "old" or "otherwise"; "one" as in "type k"; or "many" as in "k types". "Data" and
    "previous customers" mean the data.
    """
    lowered = [word.lower() for word in words]
    if lowered[-1:] == ["data"] and set(lowered[:-1]) <= {"the", "observed"}:
        return "data"
    if lowered[-1][:-1] in DRAWS and lowered[:-1] and set(lowered[:-1]) <= _EARLIER:
        return "data"
    meanings = {_SPECIES[word] for word in lowered if word in _SPECIES}
    others = [word for word in lowered if word not in (*_SPECIES, *_PLAIN_WORDS.split())]
    if meanings <= {"old"} and not others and lowered[-1] in _PLURALS:
        return "many"
    if others == ["not"] and meanings in ({"new"}, {"old"}):
        return "old" if meanings == {"new"} else "new"
    if others or len(meanings) > 1:
        return None
    return meanings.pop() if meanings else "one"
