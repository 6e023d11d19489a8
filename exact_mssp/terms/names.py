"""The spelling of symbols: Greek letters, subscripts and the values of opaque EPPFs."""

import functools
import re
import unicodedata
from collections.abc import Iterable

import sympy
from sympy.core.alphabets import greeks
from sympy.core.function import AppliedUndef

_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
# The letters that LaTeX has a command for.
GREEK = frozenset([*greeks, *_CAPITALS.split()]) - {"omicron"}
_WITH_TWO_FORMS = ("epsilon", "theta", "rho", "sigma", "phi", "kappa")
_VARIANTS = {f"var{name}": name for name in _WITH_TWO_FORMS}
_VARIANTS["ℓ"] = "ell"
# A decoration becomes the end of the name: \tilde\alpha_0 is alphatilde_0.
DECORATIONS = {
    **{rf"\{accent}": accent for accent in ("tilde", "hat", "bar", "check", "breve", "dot")},
    r"\widetilde": "tilde",
    r"\widehat": "hat",
    r"\overline": "bar",
    r"\underline": "under",
    **dict.fromkeys([r"\boldsymbol", r"\bm", r"\mathbf", r"\bold", r"\pmb", r"\vec"], "bold"),
    **dict.fromkeys([r"\mathbb", r"\mathbbm", r"\mathds"], "bb"),
    r"\mathcal": "cal",
    r"\mathscr": "scr",
    r"\mathfrak": "frak",
}
_WITH_A_VARIANT = re.compile(
    rf"(\\(?:var)?(?:{'|'.join(_WITH_TWO_FORMS)})(?![a-z])|[θϑφϕ])(?:_(\w|\{{[^}}]*\}}))?"
)
_OPAQUE_PREFIX = "EPPF_"


@functools.lru_cache(maxsize=1024)
def spelled_out(word: str) -> str:
    """Return the usual name of a letter: σ, \\sigma and \\varsigma are all sigma."""
    word = word.lstrip("\\")
    if len(word) == 1 and not word.isascii() and word not in _VARIANTS:
        letter = unicodedata.normalize("NFKC", word)
        description = unicodedata.name(letter[0], "").split()
        if description[:1] == ["GREEK"]:
            name = description[-1].lower().replace("lamda", "lambda")
            return name.capitalize() if letter.isupper() else name
        return letter
    return _VARIANTS.get(word, word)


def clash_of_forms(text: str) -> str:
    """Return the problem if a text has two forms of one name, such as θ and ϑ, or else "".

    They are read as one name, and an author who writes both means two.
    """
    forms: dict[tuple[str, str, int], str] = {}
    for form, subscript in _WITH_A_VARIANT.findall(text):
        key = spelled_out(form), subscript.strip("{}"), form.isascii()
        if forms.setdefault(key, form) != form:
            return f"{forms[key]} and {form} are read as one letter; write another for one of them"
    return ""


def fresh_symbol(name: str, avoiding: Iterable[sympy.Expr]) -> sympy.Symbol:
    """Return a variable of integration whose name none of the expressions uses."""
    taken = {symbol.name for expression in avoiding for symbol in expression.free_symbols}
    while name in taken:
        name += "0" if "_" in name else "_0"
    return sympy.Symbol(name)


def with_variable(expression: sympy.Expr, variable: sympy.Symbol) -> sympy.Expr:
    """Return the expression with `variable` for any symbol of its name, whatever that assumes."""
    return expression.xreplace(
        {s: variable for s in expression.free_symbols if s.name == variable.name}
    )


@functools.lru_cache(maxsize=4096)
def opaque_value(label: str, blocks: tuple[int, ...]) -> sympy.Expr:
    """Return the value of an EPPF that is known only to obey the addition rule.

    That rule fixes each value with a singleton block, and leaves all others free. Writing
    everything in the free ones makes equal quantities equal as polynomials.
    """
    blocks = tuple(sorted(blocks, reverse=True))
    if sum(blocks) <= 1:
        return sympy.S.One
    if blocks[-1] > 1:
        return sympy.Function(_OPAQUE_PREFIX + label)(*blocks)
    rest = blocks[:-1]
    grown = [(*rest[:i], size + 1, *rest[i + 1 :]) for i, size in enumerate(rest)]
    return opaque_value(label, rest) - sympy.Add(*(opaque_value(label, b) for b in grown))


def opaque_label(expression: sympy.Expr) -> str | None:
    """Return the label of the opaque EPPF that the expression is a value of, or None."""
    if not isinstance(expression, AppliedUndef):
        return None
    match = re.fullmatch(rf"{_OPAQUE_PREFIX}(\w+)", expression.func.__name__)
    return match[1] if match else None


FREE_WEIGHT = sympy.Function("V")
# For any mSSP, and a row of counts for each group: its pEPPF, and its mean sum over distinct atoms.
FREE_CHANCE, FREE_SUM = sympy.Function("pEPPF"), sympy.Function("AtomSum")


def free_weight(size: int) -> sympy.Expr:
    """Return V(n, n) of a Gibbs-type measure of which nothing else is known."""
    return FREE_WEIGHT(size, size) if size > 1 else sympy.S.One
