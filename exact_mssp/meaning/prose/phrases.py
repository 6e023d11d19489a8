"""The phrases that give a letter its role. Words bind only when the whole phrase is understood.

In a phrase, a formula stands as <i> if it is an index of the name that is defined, as <n> if it is
a size, as <data>, as <1> or <2> for one or a larger number, as <x> if it is another name, and
otherwise as <f>.
"""

from __future__ import annotations

import functools
import re

from exact_mssp.meaning.roles import Role


def any_of(words: str) -> str:
    """Return a pattern for one of the words. An underscore in one stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + ")"


def _some(words: str) -> str:
    """Return a pattern for any number of the words, each with a space after it."""
    return f"(?:{any_of(words)} )*"


KINDS = "cluster species table block type allele taxon taxa dish colou?r cycle topic"
# These are species only if they are called distinct or the like: components may be empty.
SLOTS = "value atom component group class categor(?:y|ie) label element parameter observation"
DRAWS = """observation customer draw (?:data_?)?point individual item people person element object
    subject value member gene unit token variable label parameter patron client diner ball sample
    data datum user participant node instance example patient word"""
SEEN = """distinct unique different occupied non-?empty observed existing active represented current
    total random resulting induced sampled latent mixture"""

_THE = r"(?:(?:the|an?|our|this|that|its|their|each|some) )?"
_KIND, _DRAW = (f"{any_of(words)}(?:e?s)?" for words in (f"{KINDS} {SLOTS}", DRAWS))
_SEEN = _some(SEEN)
_DISTINCT = any_of("distinct unique different occupied non-?empty existing active represented")
_SPECIES = rf"{_SEEN}(?:{any_of(KINDS)}(?:e?s)?|{_DISTINCT} {_SEEN}(?:cluster |species )?{_KIND})"
_ONE_SPECIES = rf"{_THE}{_SEEN}(?:{_KIND} <[ix]>|<i>-?th {_SEEN}{_KIND}(?: <x>)?|<[ix]>|{_KIND})"
_THAT_ARE = _some(
    """that which who are is were was have has been previously already currently observed seen
    present found so far occupied appearing appear generated induced obtained formed represented
    discovered created sitting seated sit assigned allocated belonging belong known_to
    falling fall contained"""
)

_IN = any_of("among amongst in after from of out_of within for by with on")
_WHOLE = any_of("sample data data_?set partition restaurant sequence")
_SAMPLE = (
    rf"{_THE}{_some('first whole observed pooled random current entire')}"
    rf"(?:{_WHOLE}(?: <data>)?(?: of(?: size)? <[in]>(?: {_DRAW})?)?"
    rf"|<[in]> {_DRAW}|(?<=first )<[in]>|(?:{_DRAW} )?<data>|{_DRAW})"
    r"(?: (?:have|are) (?:been )?(?:arrived|seated|drawn|observed))?"
)
_FROM_THE_MODEL = (
    rf"(?:{_some('arising drawn sampled')}(?:from|of|under|by|in) {_THE}"
    r"(?:<x> |<data> |process |model |prior |<model> (?:with .*)?))?"
)
_WHEN_DRAWING = "(?:when|after) (?:draw|sampl|observ)ing"
_IN_THE_SAMPLE = rf" {_THAT_ARE}(?:(?:{_IN}|{_WHEN_DRAWING}) {_SAMPLE} )?{_FROM_THE_MODEL}"
_BUT_ONE = (
    rf" \(?(?:{any_of('excluding except(?:_for)? other_than not_(?:counting|including) without')}"
    rf"|(?:after|when) removing|apart from|before (?:assigning|seating|the assignment of)) {_THE}"
    rf"(?:(?:{_DRAW} )?<[ixf]>(?:-?th(?: {_DRAW})?)?|current {_DRAW})\)?(?= )"
)
_ONE_DRAW = rf"{_THE}(?:{_DRAW} <[ix]>|<i>.?(?:th)? {_DRAW})"

_LABEL = rf"(?:{_SEEN}{_KIND} )?(?:{_KIND}|assignment|allocation|indicator|index|membership)s?"
_GROUP = any_of("group sample population restaurant document site study area")
# These are the only brackets that capture.
_OF_A_GROUP = rf"(?:in|of|from|within|at|for) {_THE}(?:{_GROUP} (<i>)|(<i>)-?th {_GROUP})"
_AT = any_of(
    """in of at to with for within on from having with_label label equal_to eating serving taking
    labell?ed"""
)
_COUNT = any_of("size frequenc(?:y|ie) count occupancy cardinality abundance multiplicit(?:y|ie)")
_SIZE_OF = (
    rf"(?:number of {_some('other previous previously remaining')}{_DRAW} {_THAT_ARE}{_AT}"
    rf"|{_some('current observed')}{_COUNT}s? of)"
)

_OF_THE_MODEL = rf"(?:(?:of|for|in) {_THE}(?:<x>|<f>|<model>|process|model|prior) )?"
# What follows only remarks on a parameter or a measure, and does not say which it is.
_REMARK = any_of("that which controlling governing determining such_that satisfying on over <f>")
_REMARKS = rf"{_OF_THE_MODEL}(?:{_REMARK} .*)?"
_POSITIVE = _some("positive real non-?negative scalar fixed known unknown so-called common total")
_CONCENTRATION = any_of("concentration precision strength mass scaling dispersion innovation")
_PARAMETER = r"(?:(?:hyper-?)?parameters? )?"
_FIXED = _some("fixed diffuse non-?atomic atomless continuous probability known common prior")

# The first that fits is taken. Each is matched with a space after it, and no article before it.
_PHRASES = {
    Role.SINGLETON_COUNT: [
        rf"number of (?:singletons|singleton {_KIND}){_IN_THE_SAMPLE}",
        rf"number of {_SPECIES} {_THAT_ARE}(?:exactly |only )?once{_IN_THE_SAMPLE}",
        rf"number of {_SPECIES} (?:of size|with frequency) (?:one|<1>){_IN_THE_SAMPLE}",
    ],
    Role.MULTIPLICITY: [
        rf"number of {_SEEN}{_KIND} {_THAT_ARE}(?:(?:occurring|with|of|having) )?"
        rf"(?:{_COUNT} )?(?:exactly )?<i>(?: times| {_DRAW})?(?<!of <i>){_IN_THE_SAMPLE}"
    ],
    Role.SHARED_COUNT: [
        rf"number of (?:(?:shared|common) {_SPECIES}|{_SPECIES} {_THAT_ARE}(?:shared|common)) "
        rf"(?:(?:by|between|across|to|among|in) {_THE}(?:two|both) {_GROUP}s "
        r"(?:of sizes <i> and <i> )?)?"
    ],
    Role.TABLE_COUNT: [
        rf"number of tables {_THAT_ARE}{_OF_A_GROUP} {_THAT_ARE}"
        rf"(?:(?:serving|serve|eating|with|for|labell?ed) {_ONE_SPECIES} )?",
        rf"number of tables {_THAT_ARE}(?:serving|serve|with|for|labell?ed(?: with)?) "
        rf"{_ONE_SPECIES} (?:{_OF_A_GROUP} )?",
    ],
    Role.GROUP_SPECIES_COUNT: [
        rf"number of {_SPECIES} {_THAT_ARE}{_IN} {_SAMPLE} {_OF_A_GROUP} ",
        rf"number of {_SPECIES} {_THAT_ARE}{_OF_A_GROUP} (?:of size <i>|{_IN} {_SAMPLE}) ",
    ],
    Role.SPECIES_COUNT: [rf"{_SEEN}number of {_SPECIES}{_IN_THE_SAMPLE}"],
    Role.GROUP_COUNT: [rf"number of {_GROUP}s (?<!samples )"],
    Role.GROUP_SIZE: [rf"(?:number of {_DRAW}|(?:sample )?size) {_OF_A_GROUP} "],
    Role.SIZE: [
        rf"(?:total )?number of {_DRAW}{_IN_THE_SAMPLE}",
        rf"(?:total )?(?:sample size|size of {_SAMPLE}) ",
    ],
    Role.FREQUENCY: [
        rf"{_SIZE_OF} {_ONE_SPECIES} {_OF_A_GROUP} ",
        rf"number of {_DRAW} {_OF_A_GROUP} {_THAT_ARE}{_AT} {_ONE_SPECIES} ",
    ],
    Role.BLOCK_SIZE: [
        rf"(?:{_SIZE_OF} {_ONE_SPECIES}|{_KIND} {_COUNT}s?){_IN_THE_SAMPLE}",
        rf"number of times (?:that )?{_ONE_SPECIES} (?:appears|occurs|is seen){_IN_THE_SAMPLE}",
        rf"frequencies |frequency table (?:for all <x> {_KIND} )?",
        rf"(?:vector of )?(?:{_KIND} )?{_COUNT}s (?:of|in|for) (?:the|each) {_KIND} ",
    ],
    Role.DISH: [
        rf"dish (?:(?:served |eaten )?(?:of|at|on|for) {_THE}(?:table <i>|<i>-?th table) "
        rf"(?:{_OF_A_GROUP} )?)?"
    ],
    Role.OBSERVATION: [
        rf"{_LABEL} (?:of|for|chosen by|assigned to|associated with) "
        rf"(?:{_ONE_DRAW}|{_THE}(?:previous |other )?{_DRAW}) ",
        rf"(?:{_LABEL} of the )?{_KIND} (?:(?:(?:to|at|in) which|that|where) )?{_ONE_DRAW} "
        r"(?:belongs|sits|is (?:assigned|seated|allocated)|chooses|joins)(?: to| at)? ",
        rf"{_ONE_DRAW} (?:{_OF_A_GROUP} )?",
        rf"{_SEEN}(?:cluster|table|class|component) "
        r"(?:label|assignment|allocation|indicator|membership)s? (?:variables? )?",
        rf"{_some('exchangeable i.?i.?d.? random independent infinite first two three')}"
        r"(?:sample|sequence|collection|pair|draws|observations)(?: of(?: size)? <[in]>)?"
        rf"(?: of (?:{_DRAW}|{_KIND}))? {_THAT_ARE}{_FROM_THE_MODEL}",
    ],
    Role.NOVELTY: [
        rf"indicator (?:variable )?(?:of the event )?(?:that|of whether) (?:{_ONE_DRAW}|<x>) "
        rf"(?:is|takes|starts|opens|creates|sits at) (?:new|a new {_KIND}) "
    ],
    Role.SPECIES: [rf"(?:<[ixn]>(?:-?th)? )?{_DISTINCT} (?:species )?{_KIND}{_IN_THE_SAMPLE}"],
    Role.PARTITION: [
        rf"{_some('random induced exchangeable')}partition (?:of (?:<[fx]>|<data>|{_SAMPLE}) )?"
    ],
    Role.BASE_CONCENTRATION: [rf"(?:top-level|global|base|root) {_CONCENTRATION} {_PARAMETER}"],
    Role.CONCENTRATION: [
        rf"{_POSITIVE}(?:<model> )?{_CONCENTRATION} {_PARAMETER}{_REMARKS}",
        r"fundamental biodiversity (?:number|parameter) |(?:scaled|population) mutation rate ",
    ],
    Role.DISCOUNT: [rf"{_POSITIVE}discount {_PARAMETER}{_REMARKS}"],
    Role.BASE: [
        rf"{_FIXED}(?:base(?:line)?|cente?ring) {_FIXED}(?:measure|distribution) {_REMARKS}"
    ],
    Role.MEASURE: [
        r"<model> (?:prior )?(?:(?:with|on|over) .*)?",
        r"(?:discrete )?random (?:probability )?(?:measure|distribution) ",
        r"(?:draw|sample|realization) (?:from|of) (?:an? |the )?<model> .*",
    ],
    Role.WEIGHT: [rf"(?:<i>-?th )?(?:stick-breaking|size-biased) weights? {_OF_THE_MODEL}"],
    Role.STIRLING_NUMBER: [r"(?:unsigned|signless) stirling numbers? of the first kind "],
    Role.DATA: [r"(?:complete |whole |observed )?data(?: ?set)? "],
    Role.COVERAGE: [r"(?:sample )?coverage "],
    Role.COUNT_MEAN: [rf"(?:expected|mean) number of {_SPECIES}{_IN_THE_SAMPLE}"],
    Role.EPPF: [r"exchangeable partition probability function (?:\(eppf\) )?"],
    Role.POINT_MASS: [r"(?:dirac|point|unit|delta) (?:mass|measure|delta|function).*"],
    # These say nothing of what a letter stands for, so they neither bind it nor make it unknown.
    None: [
        rf"{_POSITIVE}{_some('given arbitrary any free tuning single')}"
        rf"(?:(?:hyper-?)?parameter|constant|scalar|number|integer|real|index)s? {_REMARKS}",
        r"(?:\w+ )?(?:measurable|borel) (?:sub)?sets? .*|(?:sub)?sets ",
        rf"{_FIXED}(?:finite )?(?:measure|distribution) (?:on <[xf]> )?",
    ],
}
_BY_WORDING = {role.value.lower().removeprefix("the "): role for role in Role}


@functools.lru_cache(maxsize=4096)
def read_phrase(phrase: str) -> tuple[Role | None, int | None]:
    """Return a phrase's role, and which of the <i> in it is the group's index, if one is.

    The role is UNKNOWN if the phrase is not understood, and None if it names no role.

    >>> read_phrase("the number of distinct values among the first <i> draws")
    (<Role.SPECIES_COUNT: 'the number of species'>, None)
    >>> read_phrase("the number of clusters with at least two members")
    (<Role.UNKNOWN: '?'>, None)
    """
    words = " ".join(phrase.lower().replace(",", " ").split())
    words = words if "(" in words else words.removesuffix(")")
    if role := _BY_WORDING.get(words.removeprefix("the ")):
        return role, None
    # A rule for one draw is about the others, whether or not the words say so.
    words = re.sub(_BUT_ONE, "", re.sub(f"^{_THE}", "", f"{words} "))
    for role, patterns in _PHRASES.items():
        for match in filter(None, (re.fullmatch(pattern, words) for pattern in patterns)):
            starts = [match.start(number) for number, text in enumerate(match.groups(), 1) if text]
            return role, words.count("<i>", 0, starts[0]) if starts else None
    return Role.UNKNOWN, None
