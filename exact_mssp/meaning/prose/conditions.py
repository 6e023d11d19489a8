"""What the words around a formula make of it: its conditions, and whether it is asserted at all.

A clause that qualifies a formula must be understood in every word, or a failure proves nothing.
"""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field

import sympy

from exact_mssp.meaning.prose import phrases
from exact_mssp.meaning.prose.model_names import without_names
from exact_mssp.meaning.prose.phrases import any_of
from exact_mssp.meaning.prose.sentences import FORMULA, Formula, Sentence
from exact_mssp.syntax.tex.tree import Nodes
from exact_mssp.terms.written import Relation


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{pattern})(?![\w-])", re.IGNORECASE)


# The one list of words that count against a formula: they deny it, or deny that it is exact.
_DENIAL = _words(
    r"mistake\w*|wrong\w*|false\w*|incorrect\w*|erroneous\w*|error|misprint|typo|contradict\w+"
    r"|disprove|refute|counterexample|whether|fails?|(?<!we )claim(?:s|ed)|conjectur\w+|naive\w*"
    r"|(?:not|never|no longer|cannot) (?:\w+ )?(?:true|correct|valid|the case|holds?|have|conclude"
    r"|follow|satisf\w+)|we correct|(?:might|may|could|would) (?:\w+ )?(?:guess|think|expect|hope)"
    r"|tempt\w+|(?:earlier|previous|first) (?:version|draft)"
)
_CORRECTS = re.compile(r"\b[Tt]he (?:correct|right|exact|true) \w+ is:? *$")
_INEXACT = _words(r"approximat\w+|roughly|asymptotically|heuristic\w*|un-?normali[sz]ed|eventually")
_SUPPOSED = re.compile(
    rf"(?:\b(?:if|unless|whenever|provided|assum\w+|suppos\w+|requir\w+|solv\w+|impos\w+|want)"
    rf"(?: that)?|\b(?:cho+s\w+|pick|select\w*|tun\w+|calibrat\w+|set|find) [^.]*(?:such|so) that)"
    rf"[ ,:]*(?:{FORMULA},? and )*$|\b(?:if|provided)\b(?:(?! then | we )[^,;:])* and $",
    re.IGNORECASE,
)
# These start a qualifying clause anywhere, and so does "for". The others do so only at its start.
_SUBORDINATES = any_of(
    r"""if when whenever unless provided assum\w+ suppos\w+ given(?!_by|_in|_as) conditioned
    conditioning conditional(?:ly)?_on as_long_as as_soon_as until except up_to only otherwise
    ignoring"""
)
_OPENS = any_of(r"in under with without after before at to on upon as once among within \w+ing")
_MAIN_CLAUSE = any_of(
    """we one_(?:has|obtains|gets|finds) it there is are was can has have reads gives yields will
    be being would may must follows becomes equals takes satisfies shows leads"""
)
_QUALIFIER = re.compile(
    rf"(?P<clause>\b{_SUBORDINATES}\b.*?)(?= we\b| one has|$)"
    rf"|(?:\bfor|^\W*(?:and )?{_OPENS})\b.*?(?= {_MAIN_CLAUSE}\b|$)",
    re.IGNORECASE,
)
_AFTER_THE_DATA = _words("posterior|a posteriori|updated")
_GIVEN_THE_DATA = _words(
    r"(?:given|conditional(?:ly)? on) the (?:data|sample|observations)|after observing"
)
_ANOTHER_LAW = _words(
    r"with probability|otherwise|the (?:first|second|other) (?:is|one)|initiali[sz]\w+"
    r"|propos(?:al|e)|variational|scale"
)
_GIVES = re.compile(r"given|condition|after \$|after (?:observ|see)", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:()]| (?:then|but|while|whereas|which|where|so that|hence|thus)\b")
_PLAIN_WORDS = r"""
    the an? this that these those its their our of and or in on at to for from with by as under if
    when whenever given all any every each some arbitrary is are be we have has let it them both
    such above below following previous preceding before further moreover also now here assum\w+
    suppos\w+ provided conditional(?:ly)? set fix fixed take taking choose put throughout particular
    general fact addition turn summary short closed explicit form case example instance consequence
    result corollary special other word detail way completeness reference contrast notation setting
    model process prior priori assumption hypothesis definition construction equation eq theorem
    proposition lemma section appendix formula expression identity property algebra calculation
    computation simplification simplifying rearranging combining substituting summing using applying
    putting together writing noting recalling expanding collecting term integrating out over
    marginali[sz]ing expectation shown see known well noted obtain derive exchangeability symmetry
    linearity induction conjugacy expected number size mean variance covariance correlation moment
    probability chance law distribution density function mass measure base concentration discount
    precision strength partition tie predictive rule urn eppf peppf joint marginal weight data
    stick-breaking representation measurable borel subset space integer positive real natural index
    indice disjoint diffuse non-?atomic atomless continuous among between exchangeable i.?i.?d
    sequence drawn rising falling ascending descending factorial symbol denote denoting th enter
    arrive next observe population restaurant seating arrangement frequencie count same
"""
_WORDS = " ".join([phrases.KINDS, phrases.SLOTS, phrases.DRAWS, phrases.SEEN, _PLAIN_WORDS])
# A word with a capital is a name, as in a citation.
_UNDERSTOOD = re.compile(rf"{any_of(_WORDS)}(?:e?s)?|<model>|{FORMULA}|[A-Z].*")
_OF_GROWTH = {"large", "sufficiently", "grows", "increases", "tends", "goes", "infinity", "limit"}
_OF_GROWTH |= {"almost", "surely", "asymptotically", "asymptotic", "asymptotics"}
_VARYING = re.compile(
    rf"\b(?:as an? (?:function|likelihood) (?:of|in|for)) ({FORMULA})", re.IGNORECASE
)
_LEADS = any_of("for all any every each if when whenever with where and as provided that")
_ONLY_LEADS = re.compile(rf"(?:[\s,(]|{_LEADS}\b|{FORMULA})*")
_TURNS = re.compile(r"\b(?:which|so|hence|thus|therefore|whence|giving|e\.g)\b")
SETS = _words("let|set|fix|take|taking|choose|put|assume|suppose|throughout")
_EXCLUDES = _words(r"unless|except\w*|exclud\w+|not|other than|apart from|beyond|besides")
_LEADS_TO_A_VALUE = _words(r"for|if|when\w*|with|where|at|as|in|under|given|provided|\w+ing")
_CONTRASTS = _words("but|although|though|because|since|while|whereas|however|yet|otherwise")
_IN_GENERAL = _words(
    r"in general|generally|general case|(?:any|all|every|each|other|arbitrary|general) "
    rf"(?:(?:positive|real) )?(?:(?:values?|choices?)(?! of)|(?:\w+ (?:of )?)?(?P<name>{FORMULA}))"
)
_LISTED = re.compile(rf"(?:{FORMULA}, (?:and )?)+$")
GOES_ON = re.compile(
    rf" *(?:[+*/×] *[\w$]|(?:divided|multiplied) by|(?:times|over|plus|minus) (?:\d|{FORMULA}))"
)
_DISJOINT = re.compile(r"(?P<denied>\b(?:not|non|nor|without)\b[^,;.$]{0,20})?\bdisjoint\b")
_MAY_BE_EQUAL = _words("possibly (?:equal|the same)|not necessarily (?:distinct|different)")
_IS_PLACED = re.compile(rf"(?:if|when) {FORMULA} (?:is|sits|belongs) (?:\w+ )?(?:in|at|to) ", re.I)
_TAG_WITH_A_CONDITION = re.compile(r"\\tag\*?\{[^}]*(?:[=<>]|\\[lg]e|\\to)[^}]*\}")


@dataclass
class Surroundings:
    """Holds what the words around a formula make of it.

    `before` has those that lead to it in its sentence. `conditions` narrow the formula. The
    `others` near it may or may not be meant for it. `values` are given to letters farther off, each
    with whether it surely still holds; the words have `widened` some to any value.

    `denial` says why it is not asserted, and `unread` has words that may narrow it too. The words
    say that the `events` happen, and that the names in `given` are given; None there is anything
    else. `special_case` has words that may give a parameter a value. The `ranges` are of arrays.
    Those `of_another_law` may say that a law is no full conditional.
    """

    before: str = ""
    conditions: list[Relation] = field(default_factory=list)
    others: list[Relation] = field(default_factory=list)
    varying: list[sympy.Symbol] = field(default_factory=list)
    denial: str = ""
    unread: list[str] = field(default_factory=list)
    given: list[sympy.Expr | None] = field(default_factory=list)
    events: list[Relation] = field(default_factory=list)
    values: list[tuple[Relation, bool]] = field(default_factory=list)
    widened: list[Relation] = field(default_factory=list)
    ranges: list[Nodes] = field(default_factory=list)
    says_disjoint: bool = False
    special_case: str = ""
    ranks_the_weights: bool = False
    counts_from_zero: bool = False
    of_another_law: str = ""
    is_after_the_data: bool = False

    def words_that_may_narrow(self, is_about_growth: bool) -> str:
        words = [x for x in self.unread if not (is_about_growth and x.lower() in _OF_GROWTH)]
        return " ".join(x for x in words if not any(x != other and x in other for other in words))


def surroundings_of(sentence: Sentence, mark: str, nearby: str) -> Surroundings:
    """Return what a sentence makes of the formula that `mark` stands for.

    `nearby` has any neighbouring sentence that comments on it.
    """
    text = without_names(sentence.with_its_lead(), "<model>")
    before, _, after = text.partition(mark)
    is_disjoint = [not match["denied"] for match in _DISJOINT.finditer(text)]
    found = Surroundings(before, says_disjoint=bool(is_disjoint) and all(is_disjoint))
    is_denied = _DENIAL.search(f"{text} {nearby}") and not _CORRECTS.search(before)
    if is_denied or text.rstrip().endswith("?") or "?" in before:
        found.denial = "the text may deny it"
    elif _SUPPOSED.search(before):
        found.denial = "the text only supposes it"
    elif GOES_ON.match(after):
        found.denial = "it goes on outside the mathematics"
    elif _MAY_BE_EQUAL.search(text):
        found.denial = "its letters may be equal, and different letters are read as different"
    found.unread += _TAG_WITH_A_CONDITION.findall(sentence.formulas[mark].node.span.text)
    found.varying = [x for each in _VARYING.findall(text) for x in sentence.formulas[each].items]
    is_a_posterior = bool(_AFTER_THE_DATA.search(before))
    found.given += [None] * is_a_posterior
    found.is_after_the_data = is_a_posterior or bool(_GIVEN_THE_DATA.search(before))
    found.of_another_law = next(iter(_ANOTHER_LAW.findall(f"{text} {nearby}")), "")
    _add_conditions(found, sentence, before, after)
    found.ranges = [x for formula in sentence.formulas_in(after) for x in formula.ranges_of_arrays]
    # What follows the next statement qualifies that one, and what follows "which" only remarks.
    claims = (x for x in re.finditer(FORMULA, after) if states_something(sentence.formulas[x[0]]))
    after = _TURNS.split(after[: next((x.start() for x in claims), len(after))])[0]
    for part in (before, after):
        found.unread += _INEXACT.findall(part) + unread_words(part, sentence, found)
    return found


def states_something(formula: Formula) -> bool:
    return not (formula.conditions or formula.items or formula.subjects or formula.ranges_of_arrays)


def _add_conditions(found: Surroundings, sentence: Sentence, before: str, after: str) -> None:
    """Add to `found` the conditions that stand before and after a formula.

    A range holds through the sentence. A value or a limit is for the formula next to it, and holds
    surely only as its premise: "for α = 1", but not "we use α = 1".
    """
    for mark in re.finditer(FORMULA, before):
        if not (conditions := sentence.formulas[mark[0]].conditions):
            continue
        lead, since = _CLAUSE_END.split(before[: mark.start()])[-1], before[mark.end() :]
        for condition in () if _EXCLUDES.search(lead) else conditions:
            is_a_range = condition.sign not in ("==", "→")
            is_set_aside = (
                any(map(states_something, sentence.formulas_in(since)))
                or _CONTRASTS.search(since)
                or is_widened(condition, since, sentence)
            )
            if is_a_range or (not is_set_aside and _is_a_premise(before[: mark.start()], since)):
                found.conditions.append(condition)
                continue
            found.others.append(condition)
            found.values += [] if is_set_aside else [(condition, True)]
    attached = _ONLY_LEADS.match(after)[0]  # type: ignore[index]
    attached *= not re.match(r"[\s,]*and \$", after)  # That starts a clause of its own.
    is_for_the_next = re.match(r"[\s,;]*(?:and|while|whereas|but) (?:for|if|when|as)\b", after)
    for formula in sentence.formulas_in(_TURNS.split(after)[0]):
        if states_something(formula) or is_for_the_next:
            break
        is_sure = formula in sentence.formulas_in(attached)
        (found.conditions if is_sure else found.others).extend(formula.conditions)


def _is_a_premise(before: str, after: str) -> bool:
    """Return whether the words around a value, or around a list of them, make it a premise."""
    lead, rest = _CLAUSE_END.split(_LISTED.sub("", before))[-1], _CLAUSE_END.split(after)[0]
    is_set = SETS.search(lead) and not not_understood(rest)
    return bool(is_set or _LEADS_TO_A_VALUE.search(lead)) and not not_understood(lead)


def is_widened(value: Relation, words: str, sentence: Sentence) -> bool:
    """Return whether words go from a letter's one value to any, as "for every α" does."""
    return any(
        not match["name"] or value.left in sentence.formulas[match["name"]].subjects
        for match in _IN_GENERAL.finditer(words)
    )


def unread_words(text: str, sentence: Sentence, found: Surroundings) -> list[str]:
    """Return the words that are not understood in the qualifying clauses of a text.

    What they give or suppose in symbols is added to `found`.
    """
    unread = []
    for clause in _CLAUSE_END.split(_VARYING.sub("", text)):
        for match in _QUALIFIER.finditer(clause):
            words, formulas = match[0].strip(), sentence.formulas_in(match[0])
            unread += not_understood(words)
            if _GIVES.match(words):
                found.given += [x for each in formulas for x in each.items or [None]] or [None]
            elif (
                match["clause"]
                and (not formulas or _IS_PLACED.match(words))
                and "<model>" not in words
            ):
                unread.append(words)  # However plain its words, it is a condition in words.
            if match["clause"]:
                found.events += [x for formula in formulas for x in formula.conditions]
                claims = (x for x in formulas if states_something(x) and "sim" not in x.tokens)
                unread += [formula.node.span.text for formula in claims]
    return [*dict.fromkeys(unread)]


def not_understood(text: str) -> list[str]:
    words = re.findall(rf"{FORMULA}|<model>|[^\W\d_][\w-]*|\d+", text)
    first_in_lower_case = [words[0].lower(), *words[1:]] if words else []
    return [x for x in first_in_lower_case if not _is_understood(x)]


@functools.lru_cache(maxsize=10_000)
def _is_understood(word: str) -> bool:
    return not word.isdigit() and bool(_UNDERSTOOD.fullmatch(word))
