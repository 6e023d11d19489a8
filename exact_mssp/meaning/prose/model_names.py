"""The names of models in a sentence, and what the sentence does with each."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from exact_mssp.meaning.prose.phrases import any_of

# It stands for any model that the catalogue lacks.
ANOTHER_MODEL = "another model"
_DP = r"Dirichlet(?:.process(?:es)?|(?= case))|(?-i:DP(?:MM?)?s?\b)"
_PY = (
    r"(?:Pitman|Ewens)\W{1,3}(?:Yor|Pitman)|two.parameter Poisson\W{1,3}Dirichlet"
    r"|(?-i:PYP?s?\b|PDP\b)"
)
_ANY = r"multivariate species.sampling(?= (?:process|model|prior))|(?-i:mSS[PM]s?\b)"
# These name a way to describe the Dirichlet process, or any of its relatives.
_LOOSE = (
    r"Chinese.restaurant|(?-i:CRPs?\b|GEM\b)|Ewens|P[oó]lya.urn|Hoppe"
    r"|Blackwell\W{1,3}(?:and )?Ma?cQueen"
)
# These announce a model of the authors' own.
_NEW = (
    r"we (?:now )?(?:propose|modify|generali[sz]e|extend|truncate)"
    r"|(?:our|this|following) (?:variant|version|extension|modification)"
    r"|(?:new|novel|proposed|modified) (?:prior|process)|(?:variant|modification)(?= of)"
)
# The first that fits is taken, so a longer name comes before those inside it.
_NAMES = {
    "proper-mSSP": rf"(?<!im)proper (?:{_ANY})",
    "mSSP": _ANY,
    "HPY": rf"hierarchical (?:{_PY})|(?-i:HPYP?\b)",
    "HHDP": r"hidden hierarchical Dirichlet|(?-i:HHDP\b)",
    "HDP": rf"hierarchical (?:{_DP})|(?-i:HDPs?\b)",
    "NDP": rf"nested (?:{_DP})|(?-i:[nN]DP\b)",
    "nCAM": r"common.atoms? model|(?-i:CAM\b)",
    "PY alpha=0": r"normali[sz]ed (?:\$\d+\$.)?stable",
    "PY": rf"(?:two.parameter|2.parameter|generali[sz]ed) (?:{_DP}|{_PY}|{_LOOSE})|{_PY}",
    "MFM": r"mixtures? of finite mixtures|(?-i:MFMs?\b)",
    "DM": r"Dirichlet\W{1,3}multinomial",
    "GN": r"Gnedin(?: process| model| prior|-type|'s)",
    "NGG": r"normali[sz]ed generali[sz]ed gamma|(?-i:NGGP?\b)",
    "Gibbs": r"Gibbs.type|Gibbs (?:partition|prior)",
    "DP": _DP,
    "franchise": r"(?:Chinese.)?restaurant.franchise",
    "restaurant": _LOOSE,
    ANOTHER_MODEL: r"Indian buffet|(?-i:IBP\b|rmS[SP]Ps?\b)"
    r"|P[oó]lya tree|Poisson\W{1,3}(?:Kingman|Dirichlet)"
    r"|(?:beta|uniform) process|(?:kernel|probit|logit|logistic) stick|product partition"
    r"|normali[sz]ed (?:random|completely|inverse)|species sampling (?:model|process|prior)"
    r"|finite mixture|(?:with|has) \$\d+\$ (?:mixture )?components"
    r"|(?:(?<=in the )|(?<=for the )|(?<=under the ))(?!stick)(?-i:[A-Z])[\w–-]+ process"
    rf"|{_NEW}",
}
LOOSE_NAMES = {"restaurant": ("DP", "PY"), "franchise": ("HDP", "HPY")}
_MODEL = re.compile(r"\b(?:" + "|".join(f"({x})" for x in _NAMES.values()) + ")", re.IGNORECASE)
_NOUNS = re.compile(
    r"(?: (?:process(?:es)?|prior|model|mixture|sampling formula|scheme)s?\b)*", re.I
)
# Other subjects use these names too.
_AMBIGUOUS = re.compile(r"[A-Z]{2,3}s?|P[oó]lya.urn")
# Any other word between an article and a name makes it another model, as "sticky" does.
_HARMLESS = any_of(
    """more most usual classical classic original conventional traditional so-called called typical
    general basic ordinary standard simple plain well-known famous celebrated popular same single
    one-parameter associated corresponding underlying independent"""
)
_NO_ADJECTIVE = any_of(
    r"of in for to and or with by on from under is are as that when than the an? via \w+s \w+ing"
)
_MODIFIED = re.compile(
    rf"(?:\b(?:the|an?|our|this) (?!(?:{_HARMLESS} )*$)(?:(?!{_NO_ADJECTIVE} )[\w-]+ ){{1,2}}"
    r"|\b(?<!non)[a-z]+-"
    r"|^(?=\w+(?:ed|al|ive|ent|ic|ky) $)\w+ )$",
    re.IGNORECASE,
)
_ARTICLE = rf"(?:(?:the|an?|this|our|any) )?(?:{_HARMLESS} )*"


class Stance(Enum):
    """Says what a sentence does with the name of a model."""

    ASIDE = auto()  # Unlike the DP, ...
    PASSING = auto()  # ... is common for the users of a DP.
    TOPIC = auto()  # The DP is ...
    SETTING = auto()  # For the DP, ...
    CHOICE = auto()  # Consider a DP.


_BEFORE = {
    Stance.ASIDE: "unlike like than as_(?:in|for|with|under) see cf extends? generali[sz]es? "
    "(?:extension|generali[sz]ation|version|variant|modification|instead|that|those)s?_of "
    "(?:reduces?|similar|compared|contrast|analogous|related|opposed)_(?:to|with) recovers? beyond",
    Stance.CHOICE: "consider take use using adopt assume choose place be recall from "
    "(?:turn|return|back)_to follows? according_to",
    Stance.SETTING: "for in under with of by",
}
_STANCES = {
    stance: re.compile(rf"\b{any_of(words)},? (?:now )?(?:the case of )?{_ARTICLE}$", re.IGNORECASE)
    for stance, words in _BEFORE.items()
}
_STANCES[Stance.TOPIC] = re.compile(rf"^\W*{_ARTICLE}$", re.IGNORECASE)


class Mention(NamedTuple):
    """Holds a model's `name`, which stands in a sentence from `start` to `stop`.

    It `is_ambiguous` if other subjects have it too, and `is_new` if it is the authors' own.
    One that `is_a_truncation` is the model beside it, with its sticks cut short.
    """

    name: str
    start: int
    stop: int
    stance: Stance
    is_ambiguous: bool
    is_new: bool
    is_a_truncation: bool = False


@functools.lru_cache(maxsize=16)
def mentions_in(text: str) -> Sequence[Mention]:
    """Return the models that a sentence names.

    A short name in brackets after a long one is no other model.

    >>> [x.name for x in mentions_in("Unlike the DP, the sticky HDP has a Pitman-Yor base")]
    ['DP', 'another model', 'PY']
    """
    found: list[Mention] = []
    for match in _MODEL.finditer(text):
        name, before = list(_NAMES)[(match.lastindex or 1) - 1], text[: match.start()]
        stop = _NOUNS.match(text, match.end()).end()  # type: ignore[union-attr]
        if found and re.fullmatch(r" ?\( ?(?:or )?", text[found[-1].stop : match.start()]):
            continue
        is_truncated = bool(re.search(r"\btruncated $", before, re.IGNORECASE))
        before = before[: -len("truncated ")] if is_truncated else before
        if modifier := _MODIFIED.search(before[-60:]):
            name, before = ANOTHER_MODEL, before[: len(before) - len(modifier[0])]
        is_ambiguous = bool(_AMBIGUOUS.fullmatch(match[0]))
        is_new = bool(re.fullmatch(_NEW, match[0], re.IGNORECASE))
        mention = Mention(name, match.start(), stop, stance_after(before), is_ambiguous, is_new)
        cut_short = mention._replace(name=ANOTHER_MODEL, is_a_truncation=True)
        found += [cut_short] if "truncate" in match[0] else [mention, *[cut_short] * is_truncated]
    return found


def stance_after(words: str) -> Stance:
    """Return what a sentence does with a model that it names just after these words."""
    stances = (stance for stance, lead in _STANCES.items() if lead.search(words[-80:]))
    return next(stances, Stance.PASSING)


def without_names(text: str, mark: str) -> str:
    """Return the text with a mark in place of the name of each model of the catalogue."""
    for mention in reversed(mentions_in(text)):
        if mention.name != ANOTHER_MODEL:
            short = re.match(r" ?\( ?[A-Za-z]{2,4} ?\)", text[mention.stop :])
            text = (
                text[: mention.start] + mark + text[mention.stop + (short.end() if short else 0) :]
            )
    return text
