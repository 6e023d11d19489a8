"""What a manuscript's words and declarations say: which models, letters and notation it uses."""

from __future__ import annotations

import bisect
import re
from typing import NamedTuple

from exact_mssp.manuscripts.document import Document
from exact_mssp.terms.names import GREEK

# It stands for any model that the catalogue lacks.
ANOTHER_MODEL = "another model"

_DP = r"Dirichlet.process|Chinese.restaurant|(?-i:DP(?:MM?)?s?\b|CRPs?\b|GEM\b)"
_PY = r"(?:Pitman|Ewens)\W{1,3}(?:Yor|Pitman)|Poisson\W{1,3}Dirichlet|(?-i:PYP?\b|PDP\b)"
# The first that fits is taken, so a longer name comes before those inside it.
_NAMES = {
    "HPY": rf"hierarchical (?:{_PY})|(?-i:HPYP?\b)",
    "HHDP": r"hidden hierarchical Dirichlet|(?-i:HHDP\b)",
    "HDP": r"hierarchical (?:Dirichlet.process|DP)|(?:Chinese.)?restaurant.franchise|(?-i:HDP\b)",
    "NDP": r"nested (?:Dirichlet.process|DP)|(?-i:[nN]DP\b)",
    "nCAM": r"common.atoms? model",
    "PY alpha=0": r"normali[sz]ed (?:\$ ?\w+ ?\$.)?stable",
    "PY": rf"(?:two.parameter|2.parameter|generali[sz]ed) (?:{_DP}|{_PY}|Ewens)|{_PY}",
    "DP": rf"{_DP}|Ewens|P[oó]lya.urn|Hoppe|neutral (?:theory|model)"
    r"|Blackwell\W{1,3}(?:and )?Ma?cQueen",
    "MFM": r"mixtures? of finite mixtures|(?-i:MFMs?\b)",
    "DM": r"Dirichlet\W{1,3}multinomial|symmetric Dirichlet|finite (?:mixture|Dirichlet)",
    "GN": r"Gnedin(?: process| model| prior|-type|'s)",
    "NGG": r"normali[sz]ed generali[sz]ed gamma|(?-i:NGGP?\b)",
    "Gibbs": r"Gibbs.type|Gibbs (?:partition|prior|coefficient)",
    ANOTHER_MODEL: r"Indian buffet|(?-i:IBP\b)|(?:beta|gamma|uniform|Poisson) process|P[oó]lya tree"
    r"|(?:kernel|probit|logit|logistic) stick|product partition|Poisson\W{1,3}Kingman"
    r"|normali[sz]ed (?:random|completely|inverse)|we (?:propose|modify|generali[sz]e)",
}
_MODEL = re.compile(r"\b(?:" + "|".join(f"({x})" for x in _NAMES.values()) + ")", re.IGNORECASE)
# Other subjects use these names too.
_AMBIGUOUS = re.compile(r"[A-Z]{2,3}s?|P[oó]lya.urn|[Nn]eutral \w+")
# An adjective, as in "the distance dependent CRP", makes it another model, unless it is harmless.
_ADJECTIVE = re.compile(r"\b(\w+(?:ed|al|ive|ent|ic|ky|ary))[ -]$")
_HARMLESS = ("usual", "classical", "original", "conventional", "traditional", "called", "typical")
_HARMLESS_TOO = ("general", "basic", "used", "ordinary", "independent", "different", "associated")

_LETTER = rf"(?:{'|'.join(sorted(GREEK, key=len, reverse=True))}|[A-Za-z])(?: ?_ ?0)?"
_ALONE = rf"\$(?P<letter>{_LETTER})(?: ?(?:[<>_^]| in | geq? )[^$]*)?\$"
_ROLES = {
    "alpha": r"(?:concentration|precision|strength|mass|scaling|dispersion|innovation)",
    "sigma": r"discount",
    "K": r"number of (?:\w+ )?(?:clusters|species|tables|blocks|types|alleles|values|taxa|atoms)",
}
# Words that show that a letter has one of its usual meanings, by a word of that meaning.
_SIGNS_OF_A_MEANING = {
    "coverage": "coverage",
    "squared weights": "Gini|Simpson|(?:homo|hetero)zygosity",
    "chance of the data": "likelihood",
    "the partition": "partition",
    "number of species": _ROLES["K"],
    "is new": r"new (?:cluster|table|species)",
}
_IS = r",? (?:is|be|denotes?|represents?|as|called|being|for)(?: called| known as)? (?:the|an?) "
DECLARED = re.compile(r"(?:DP|PYP?|PDP?|CRP|GEM) ?[({\[]\$?([^$)]*)")
# The two levels of a hierarchy: G_0 ~ DP(γ, H), and G_j ~ DP(α, G_0).
_LEVEL = re.compile(
    rf"G ?_ ?(?P<level>[0a-z])[^$_]{{0,30}}(?:_ ?0[^$_]{{0,20}}){{0,2}}?sim[a-z ]*(?:DP|PYP?) ?"
    rf"(?:left ?)?\( ?(?P<letters>(?:{_LETTER} ?[,;] ?){{1,2}}?)(?P<base>H|G ?_ ?0)"
)
_FACTORIAL = re.compile(
    r"\$(?P<open>\(?) ?\w+ ?\)? ?(?P<mark>[_^]) ?(?P<bracket>[(\[]?) ?\w+ ?[)\]]? ?"
    r"(?:\$[^$.]{0,40}?(?P<word>rising|ascending|falling|descending)"
    r"|(?::?=| coloneqq | equiv ) ?\w+ ? ?\( ?\w+ ?(?P<sign>[-+])1\))"
)


class Mention(NamedTuple):
    """`meaning` is a model; or for a `letter`, a parameter's name, "K", or nothing if unknown."""

    start: int
    meaning: str
    letter: str = ""


class Mentions:
    def __init__(self, document: Document) -> None:
        text = document.text
        names = [*_MODEL.finditer(text)]
        self._models = [_model_in(match) for match in names]
        self.is_ambiguous = not DECLARED.search(text) and all(
            _AMBIGUOUS.fullmatch(match[0]) or model.meaning == ANOTHER_MODEL
            for match, model in zip(names, self._models)
        )
        self._letters: dict[str, list[Mention]] = {}
        for mention in sorted([*_by_their_roles(text), *_in_declarations(text)]):
            self._letters.setdefault(mention.letter, []).append(mention)
        self._factorials = [_factorial_in(match) for match in _FACTORIAL.finditer(text)]
        self._levels = [*_LEVEL.finditer(text)]
        self.all_models = [*dict.fromkeys(mention.meaning for mention in self._models)]

    def models(self, start: int, stop: int) -> list[Mention]:
        """Those between these places, the latest first."""
        first, last = (bisect.bisect_left(self._models, (place,)) for place in (start, stop))
        return self._models[max(first, last - 20) : last][::-1]

    def of_letter(self, letter: str, stop: int) -> list[Mention]:
        """Those before this place, the latest first."""
        own = self._letters.get(letter, [])
        last = bisect.bisect_left(own, (stop,))
        return own[max(last - 5, 0) : last][::-1]

    def levels(self, stop: int) -> dict[str, bool]:
        """Whether each letter is of the base, by the last declarations of a hierarchy's levels."""
        letters = {
            each["level"] == "0": {x.replace(" ", "") for x in re.findall(_LETTER, each["letters"])}
            for each in self._levels
            if each.start() < stop and (each["level"] == "0") == (each["base"] == "H")
        }
        if len(letters) < 2:
            return {}
        return {x: x in letters[True] for x in letters[True] ^ letters[False]}

    def notation(self, place: int) -> dict[str, int]:
        """Which way each kind of factorial goes, by its nearest definition."""
        farthest_first = sorted(self._factorials, key=lambda each: -abs(each.start - place))
        return {each.letter: int(each.meaning == "falls") for each in farthest_first}


def names_a_model(text: str) -> bool:
    return bool(_MODEL.search(text))


def is_shown_by(text: str, meaning: str) -> bool:
    signs = (words for key, words in _SIGNS_OF_A_MEANING.items() if key in meaning)
    return any(re.search(words, text) for words in signs)


def _model_in(match: re.Match[str]) -> Mention:
    before = _ADJECTIVE.search(match.string, max(match.start() - 30, 0), match.start())
    is_qualified = before is not None and before[1].lower() not in (*_HARMLESS, *_HARMLESS_TOO)
    model = ANOTHER_MODEL if is_qualified else list(_NAMES)[(match.lastindex or 1) - 1]
    return Mention(match.start(), model)


def _by_their_roles(text: str) -> list[Mention]:
    return [
        Mention(match.start(), meaning, match["letter"].replace(" ", ""))
        for meaning, role in _ROLES.items()
        for pattern in (rf"{role}(?: parameters?)?,? {_ALONE}", rf"{_ALONE}{_IS}(?:\w+ )?{role}")
        for match in re.finditer(pattern, text)
    ]


def _in_declarations(text: str) -> list[Mention]:
    """Authors give the arguments of PY(...) in any order, so only the letters are learned."""
    return [
        Mention(match.start(), "", letter.replace(" ", ""))
        for match in DECLARED.finditer(text)
        for letter in re.findall(_LETTER, match[1][:80])
    ]


def _factorial_in(match: re.Match[str]) -> Mention:
    """Its letter is the first way of the reader's choice about that notation."""
    script = {"(": "(n)", "[": "[n]", "": "n"}[match["bracket"]]
    falls = match["sign"] == "-" or match["word"] in ("falling", "descending")
    return Mention(
        match.start(), "falls" if falls else "rises", f"(x){match['mark']}{script} rises"
    )
