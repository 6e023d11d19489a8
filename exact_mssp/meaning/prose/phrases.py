"""The phrases that give a letter its role. Words bind only when the whole phrase is understood.

In a phrase, a formula stands as <i> if it is an index of the name that is defined, as <n> if it is
a size, as <data>, as <1> or <2> for one or a larger number, as <x> if it is another name, and
otherwise as <f>.
"""

from __future__ import annotations

import re

from exact_mssp.meaning.roles import Role


def any_of(words: str) -> str:
    """Return a pattern for one of the words. An underscore in one stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + ")"


def _some(words: str) -> str:
    """Return a pattern for any number of the words, each with a space after it."""
    return f"(?:{any_of(words)},? )*"


KINDS = "cluster species table block type allele taxon taxa dish colou?r"
# These are species only if they are called distinct or the like: components may be empty.
SLOTS = "value atom component group class categor(?:y|ie) label element parameter observation"
DRAWS = """observation customer draw (?:data_?)?point individual item people person element object
    subject value member gene unit token variable label parameter patron client diner ball sample"""
SEEN = """distinct unique different occupied non-?empty observed existing active represented current
    total random resulting induced sampled latent mixture"""
_KIND, _DRAW = (f"{any_of(words)}(?:e?s)?" for words in (f"{KINDS} {SLOTS}", DRAWS))
_DISTINCT = any_of("distinct unique different occupied non-?empty existing active represented")
_SPECIES = rf"{_some(SEEN)}(?:{any_of(KINDS)}|{_DISTINCT} {_some(SEEN)}(?:cluster |species )?{_KIND})(?:e?s)?"
_THE = r"(?:(?:the|an?|our|this|that|its|their|each|some) )?"
_IS_SEEN = _some(
    """that which who are is have has been already currently observed seen present found so far
    occupied appearing appear generated induced obtained formed represented discovered created
    sitting seated sit assigned allocated belonging belong known_to falling fall contained"""
)
_IN = any_of("among amongst in after from of out_of within for by with on")
_SAMPLE = (
    rf"{_THE}{_some('first whole observed pooled random current entire')}"
    rf"(?:(?:sample|data|data ?set|partition|restaurant|sequence)(?: <data>)?"
    rf"(?: of(?: size)? <[in]>(?: {_DRAW})?)?|<[in]> {_DRAW}|(?:{_DRAW} )?<data>|{_DRAW})"
    r"(?: (?:have|are) (?:been )?(?:arrived|seated|drawn|observed))?"
)
_FROM_THE_MODEL = (
    rf"(?:{_some('arising drawn sampled')}(?:from|of|under|by|in) {_THE}"
    r"(?:<x> |<data> |process |model |prior |<model> (?:with .*)?))?"
)
_IN_THE_SAMPLE = rf" {_IS_SEEN}(?:(?:{_IN}|(?:when|after) (?:draw|sampl|observ)ing) {_SAMPLE} )?{_FROM_THE_MODEL}"
_GROUP = any_of("group sample population restaurant document site study area")
# These are the only brackets that capture.
_OF_A_GROUP = rf"(?:in|of|from|within|at|for) {_THE}(?:{_GROUP} (<i>)|(<i>)-?th {_GROUP})"
_ONE_SPECIES = (
    rf"{_THE}{_some(SEEN)}(?:{_KIND} <[ix]>|<i>-?th {_some(SEEN)}{_KIND}(?: <x>)?|<[ix]>|{_KIND})"
)
_HOLDS = any_of("in of at to with for within on equal_to eating serving taking labell?ed")
_TIMES = any_of("seen observed appearing occurring represented with of having")
_SIZE = rf"(?:number of {_some('other previous previously remaining')}{_DRAW} {_IS_SEEN}{_HOLDS}|{_some('current observed')}(?:size|frequenc(?:y|ie)|count|occupancy|cardinality|abundance|multiplicit(?:y|ie))s? of)"
_BUT_ONE = rf"(?:\(?(?:excluding|except|other than|not counting|without) {_THE}(?:{_DRAW} )?<[ix]>(?:-?th {_DRAW})?\)? )?"
_OF_THE_MODEL = rf"(?:(?:of|for|in) {_THE}(?:<x>|<f>|<model>|process|model|prior) )?"
# What follows only remarks on a parameter or a measure, and does not say which it is.
_REMARK = (
    r"(?:(?:that|which|controlling|governing|determining|such that|satisfying|on|over|<f>) .*)?"
)
_POSITIVE = _some("positive real non-?negative scalar fixed known unknown so-called common total")
_CONCENTRATION = (
    rf"(?:{any_of('concentration precision strength mass scaling dispersion innovation')} )"
    r"(?:(?:hyper-?)?parameters? )?"
)
_OF_THE_BASE = any_of("top-level global base root")
_FIXED = _some(
    "fixed diffuse non-?atomic atomless continuous probability known common so-called prior"
)

# The first that fits is taken. Each is matched with a space after it, and no article before it.
_PHRASES = {
    Role.SINGLETON_COUNT: rf"number of (?:singletons|singleton {_KIND}|{_SPECIES} {_IS_SEEN}"
    rf"(?:(?:of size|with frequency) (?:one|<1>)|(?:exactly |only )?once)){_IN_THE_SAMPLE}",
    Role.MULTIPLICITY: rf"number of {_some(SEEN)}{_KIND} {_IS_SEEN}(?:{_TIMES} )?(?:size |frequency |abundance )?"
    rf"(?:exactly )?<i>(?: times| {_DRAW})?{_IN_THE_SAMPLE}",
    Role.SHARED_COUNT: rf"number of (?:(?:shared|common) {_SPECIES}|{_SPECIES} {_IS_SEEN}(?:shared|common)) "
    rf"(?:(?:by|between|across|to|among|in) {_THE}(?:two|both) {_GROUP}s (?:of sizes <i> and <i> )?)?",
    Role.TABLE_COUNT: rf"number of tables {_IS_SEEN}(?:{_OF_A_GROUP} {_IS_SEEN})"
    rf"(?:(?:serving|serve|eating|with|for|labell?ed) {_ONE_SPECIES} )?",
    Role.GROUP_SPECIES_COUNT: rf"number of {_SPECIES} {_IS_SEEN}"
    rf"(?:{_IN} {_SAMPLE} {_OF_A_GROUP}|{_OF_A_GROUP} (?:of size <i>|{_IN} {_SAMPLE})) ",
    Role.SPECIES_COUNT: rf"(?:total |random |current )?number of {_SPECIES}{_IN_THE_SAMPLE}{_BUT_ONE}",
    Role.GROUP_COUNT: rf"number of {_GROUP}s (?<!samples )",
    Role.GROUP_SIZE: rf"(?:number of {_DRAW}|(?:sample )?size) {_OF_A_GROUP} ",
    Role.SIZE: rf"(?:total )?(?:number of {_DRAW}{_IN_THE_SAMPLE}|sample size |size of {_SAMPLE} )",
    Role.FREQUENCY: rf"(?:{_SIZE} {_ONE_SPECIES} {_OF_A_GROUP}|number of {_DRAW} "
    rf"{_OF_A_GROUP} {_IS_SEEN}{_HOLDS} {_ONE_SPECIES}) {_BUT_ONE}",
    Role.BLOCK_SIZE: rf"(?:{_SIZE} {_ONE_SPECIES}|{_KIND} (?:size|count|frequenc(?:y|ie))s?|frequencies|frequency table"
    rf"|number of times (?:that )?{_ONE_SPECIES} (?:appears|occurs|is seen|is observed))"
    rf"{_IN_THE_SAMPLE}{_BUT_ONE}",
    Role.OBSERVATION: rf"(?:{_some('latent')}{_KIND} )?(?:{_KIND}|assignment|allocation|indicator|membership)s? "
    rf"(?:of|for|chosen by|assigned to) {_THE}(?:{_DRAW} <i>|<i>-?th {_DRAW}) "
    rf"|{_KIND} (?:(?:to|at|in) which|that|where) {_THE}(?:{_DRAW} <i>|<i>-?th {_DRAW}) "
    r"(?:belongs|sits|is (?:assigned|seated|allocated)|chooses|joins)(?: to| at)? "
    rf"|<i>-?th {_DRAW} |{_DRAW} <i> |(?:cluster|table) (?:label|assignment|allocation|indicator)s? "
    rf"|{_some('exchangeable i.?i.?d.? random independent')}(?:sample|sequence|collection|draws|observations)"
    rf"(?: of(?: size)? <[in]>)?(?: of (?:{_DRAW}|{_KIND}))? {_IS_SEEN}{_FROM_THE_MODEL}",
    Role.SPECIES: rf"(?:<[ixn]>(?:-?th)? )?{_DISTINCT} (?:species )?{_KIND}{_IN_THE_SAMPLE}",
    Role.PARTITION: rf"{_some('random induced exchangeable')}partition (?:of (?:<f>|<x>|<data>|{_SAMPLE}) )?",
    Role.BASE_CONCENTRATION: rf"{_OF_THE_BASE} {_CONCENTRATION}",
    Role.CONCENTRATION: rf"{_POSITIVE}(?:<model> )?{_CONCENTRATION}{_OF_THE_MODEL}{_REMARK}"
    r"|(?:fundamental biodiversity (?:number|parameter)|(?:scaled|population) mutation rate) ",
    Role.DISCOUNT: rf"{_POSITIVE}discount (?:parameters? )?{_OF_THE_MODEL}{_REMARK}",
    Role.BASE: rf"{_FIXED}(?:base(?:line)?|cente?ring) {_FIXED}(?:measure|distribution) {_OF_THE_MODEL}{_REMARK}",
    Role.MEASURE: rf"<model> (?:prior )?(?:(?:with|on|over) .*)?|{_some('discrete')}random (?:probability )?(?:measure|distribution) "
    r"|(?:draw|sample|realization) (?:from|of) (?:an? |the )?<model> .*",
    Role.WEIGHT: rf"(?:<i>-?th )?(?:stick-breaking|size-biased) weights? {_OF_THE_MODEL}",
    Role.COVERAGE: r"(?:sample )?coverage ",
    Role.COUNT_MEAN: rf"(?:expected|mean) number of {_SPECIES}{_IN_THE_SAMPLE}",
    Role.EPPF: r"exchangeable partition probability function (?:\(eppf\) )?",
    Role.POINT_MASS: r"(?:dirac|point|unit|delta) .*",
}
# These say nothing of what a letter stands for, so they neither bind it nor make it unknown.
_EMPTY = (
    rf"{_some('positive real non-?negative fixed known unknown given arbitrary any free tuning single')}"
    r"(?:(?:hyper-?)?parameter|constant|scalar|number|integer|real|index)s? "
    rf"{_OF_THE_MODEL}{_REMARK}|(?:\w+ )?(?:measurable|borel) (?:sub)?sets? .*"
    rf"|{_FIXED}(?:finite )?(?:measure|distribution) (?:on <[xf]> )?"
)
_PATTERNS = {role: re.compile(pattern) for role, pattern in _PHRASES.items()}
_BY_WORDING = {role.value.lower().removeprefix("the "): role for role in Role}


def read_phrase(phrase: str) -> tuple[Role | None, int | None]:
    """Return its role, and which of the <i> in it is the group's index, if one is.

    The role is UNKNOWN if the phrase is not understood, and None if it names no role.

    >>> read_phrase("the number of distinct values among the first <i> draws")
    (<Role.SPECIES_COUNT: 'the number of species'>, None)
    >>> read_phrase("the number of clusters with at least two members")
    (<Role.UNKNOWN: '?'>, None)
    """
    words = " ".join(phrase.lower().replace(",", " ").split())
    if role := _BY_WORDING.get(words.removeprefix("the ")):
        return role, None
    words = re.sub(f"^{_THE}", "", f"{words} ")
    for role, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(words):
            starts = [match.start(number) for number, text in enumerate(match.groups(), 1) if text]
            return role, words.count("<i>", 0, starts[0]) if starts else None
    return None if re.fullmatch(_EMPTY, words) else Role.UNKNOWN, None
