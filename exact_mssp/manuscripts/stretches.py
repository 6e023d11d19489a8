"""Chooses the reading of each statement from the stretch of the manuscript that it stands in.

The models come from the words nearby, and the letters from declarations and from the statements
around it that are right. A reading that served one statement alone would excuse a swapped letter.
"""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from exact_mssp.manuscripts import doubts
from exact_mssp.manuscripts.attempts import Attempt, Attempts, ModelName, model_of_line
from exact_mssp.manuscripts.document import Document
from exact_mssp.manuscripts.hedges import hedge
from exact_mssp.manuscripts.mentions import ANOTHER_MODEL, Mentions, is_shown_by
from exact_mssp.manuscripts.passages import Excerpt
from exact_mssp.meaning.claims.readings import SIZE_BEFORE

# In characters: what the reader still has in mind, and how far a mention holds at the most.
_RECENT, _FARTHEST = 1200, 8000
# A stretch on a composition also speaks of its parts.
_PARTS = {"HDP": "DP", "NDP": "DP", "HHDP": "DP", "nCAM": "DP", "HPY": "PY", "MFM": "DM"}
_OFTEN_UNNAMED = ("DP", "PY", "DM")
# In an EPPF or a predictive rule, these can hardly be anything but parameters.
_USUAL_IN_A_RULE = ("theta", "gamma", "delta", "d")
_MOST_MODELS = 5
_CONDITION = re.compile(r"[\s,(]*(?:if|when|whenever|for|as|provided|in the|given|under)\b")
_OF_THE_USUAL_KIND = re.compile(r"[\s,(]*for (?:all|any|every|each|large|\$)")


@dataclass(eq=False)
class Statement:
    """`stated` is the model that the user gave for this place, if any."""

    excerpt: Excerpt
    attempts: Attempts
    stated: ModelName = ""
    evidence: Attempt | None = None

    @property
    def start(self) -> int:
        return self.excerpt.formula.start


@dataclass(frozen=True)
class Decision:
    """With an `attempt` and no `doubt`, the attempt's verdict stands. With none, it is skipped."""

    attempt: Attempt | None = None
    doubt: str = ""


class Stretches:
    def __init__(self, document: Document, mentions: Mentions) -> None:
        self._document, self._mentions = document, mentions
        self._right: dict[int, list[Statement]] = defaultdict(list)
        self._everywhere: Counter[tuple[ModelName, str, str]] = Counter()

    def is_about_a_model(self, statement: Statement) -> bool:
        return bool(statement.stated or self._near(statement.start))

    def learn(self, statement: Statement) -> None:
        """If it is right under some reading, that is evidence for its neighbours."""
        attempts = (x for tier in self._tiers(statement) for x in tier)
        evidence = next((x for x in attempts if x.passes), None)
        if evidence is None or doubts.is_plain_algebra(evidence.reading):
            return
        statement.evidence = evidence
        self._right[self._document.section_start(statement.start)].append(statement)
        self._everywhere.update((evidence.model, *pair) for pair in _conventions(evidence).items())

    def decide(self, statement: Statement) -> Decision:
        tiers = self._tiers(statement)
        near = next(tiers)
        allowed = [x for x in near if not self._conflict(statement, x)]
        if passing := next((x for x in allowed if x.passes), None):
            return self._passed(statement, passing)
        failing = next((x for x in self._best_first(statement, allowed) if x.fails), None)
        is_fixed = failing is not None and not self._why_unfixed(statement, failing)
        far = (x for tier in tiers for x in tier if not self._conflict(statement, x))
        passing = next((x for x in far if x.passes), None)
        if passing and not (failing and is_fixed and self._is_in_use(statement, failing)):
            return self._passed(statement, passing)
        alike = (x for x in allowed if failing is None or x.model == failing.model)
        if unsettled := next((x for x in alike if not x.fails), None):
            return Decision(doubt=unsettled.verdict.reason)
        if failing is None:
            problem = statement.attempts.problem or "it claims nothing of the model"
            return Decision(doubt=problem if not near else "its letters differ from those nearby")
        if not is_fixed:
            return Decision(doubt=self._why_unfixed(statement, failing))
        if passing and passing.model in self._mentions.all_models:
            return Decision(failing, f"it is right for {passing.model}, which is not named here")
        excuses = (doubts.excuse(each.reading) for each in allowed if not statement.stated)
        return Decision(failing, self._doubt(statement, failing) or next(filter(None, excuses), ""))

    def _is_in_use(self, statement: Statement, attempt: Attempt) -> bool:
        """Whether a neighbour is right under its model, or the text gives all its letters."""
        stop = self._document.sentence_end(statement.excerpt.formula.stop)
        letters = attempt.reading.parameters
        are_declared = all(self._mentions.of_letter(letter, stop) for letter in letters)
        is_whole = are_declared and len(letters) == _size(attempt)
        return is_whole or any(x.model == attempt.model for x in self._neighbours(statement))

    def _passed(self, statement: Statement, attempt: Attempt) -> Decision:
        """Where n may or may not count the next observation, one of the two is always right."""
        if all(
            claim.truth == claim.formula and not claim.caveat for claim in attempt.reading.claims
        ):
            return Decision(doubt="it is a definition")
        way = attempt.reading.choices.get(SIZE_BEFORE)
        is_usual = way is None or bool(way) == ("i" in attempt.reading.letters)
        has_left_side = "=" in self._document.text[statement.start : statement.excerpt.formula.stop]
        if (
            way is None
            or (is_usual and has_left_side)
            or self._votes(statement, attempt)[SIZE_BEFORE]
        ):
            return Decision(attempt)
        return Decision(doubt="nothing says whether the size counts the next observation")

    def _near(self, place: int) -> list[str]:
        """The models that it may be about, the likeliest first."""
        document, mentions = self._document, self._mentions
        before = mentions.models(document.section_start(place), place)
        before = before or mentions.models(max(place - _FARTHEST, 0), place)[:1]
        titles = [x for over in document.headings_over(place) for x in mentions.models(*over[1:])]
        after = mentions.models(place, document.sentence_end(place) + _RECENT // 4)
        return _with_parts([mention.meaning for mention in (*before, *titles, *after)])

    def _tiers(self, statement: Statement) -> Iterator[list[Attempt]]:
        """Under the models nearby, and then under the others."""
        if statement.stated:
            yield self._claiming(
                statement, statement.attempts.under(statement.stated, is_stated=True)
            )
            return
        near = self._near(statement.start)
        far = [
            x for x in _with_parts([*_OFTEN_UNNAMED, *self._mentions.all_models]) if x not in near
        ]
        # Groups that share one measure are not what a stretch on a composition speaks of.
        has_groups = any(x in _PARTS and not model_of_line(x).is_one_measure for x in near)
        for models in (near, far):
            known = [model for model in models if model != ANOTHER_MODEL][:_MOST_MODELS]
            every = (x for model in known for x in statement.attempts.under(model))
            attempts = (x for x in every if not self._swaps_levels(statement, x))
            yield self._claiming(
                statement,
                [
                    each
                    for each in attempts
                    if not (has_groups and model_of_line(each.model).is_one_measure)
                    or not doubts.is_about_groups(each.reading)
                ],
            )

    def _claiming(self, statement: Statement, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Plain algebra counts only in the model's letters."""
        return [
            each
            for each in attempts
            if not doubts.why_it_claims_nothing(each.reading)
            and not (doubts.is_plain_algebra(each.reading) and self._why_unfixed(statement, each))
        ]

    def _neighbours(self, statement: Statement, reach: int = _FARTHEST) -> list[Attempt]:
        section = self._right[self._document.section_start(statement.start)]
        near = (x for x in section if abs(x.start - statement.start) < reach)
        return [x.evidence for x in near if x is not statement and x.evidence]

    def _votes(self, statement: Statement, attempt: Attempt) -> dict[str, Counter[str]]:
        """What the stretch takes each letter for, under the same model."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for other in self._neighbours(statement):
            for name, meaning in _conventions(other).items():
                votes[name][meaning] += other.model == attempt.model or name == SIZE_BEFORE
        stop = self._document.sentence_end(statement.excerpt.formula.stop)
        for letter in attempt.reading.parameters if attempt.model == "PY" else ():
            roles = [x for x in self._mentions.of_letter(letter, stop) if x.meaning]
            if roles and roles[0].start >= self._document.section_start(statement.start):
                votes[letter][roles[0].meaning] += 1
        return defaultdict(Counter, {name: +counts for name, counts in votes.items()})

    def _swaps_levels(self, statement: Statement, attempt: Attempt) -> bool:
        """Whether it goes against the declarations of a hierarchy, which no neighbour outvotes."""
        if attempt.model not in ("HDP", "HPY") or not doubts.is_about_groups(attempt.reading):
            return False
        is_of_the_base = self._mentions.levels(statement.start)
        meanings = (x for x in attempt.reading.parameters.items() if x[0] in is_of_the_base)
        return any(is_of_the_base[x] != meaning.endswith("_0") for x, meaning in meanings)

    def _conflict(self, statement: Statement, attempt: Attempt) -> bool:
        votes = self._votes(statement, attempt)
        for name, meaning in _conventions(attempt).items():
            if not votes[name] and name != SIZE_BEFORE:
                votes[name] = self._votes_elsewhere(statement, attempt.model, name)
            if votes[name] and not votes[name][meaning]:
                return True
            has_another_letter = any(own[meaning] for x, own in [*votes.items()] if x != name)
            is_taken = any(key[1] == name and key[2] != meaning for key in self._everywhere)
            if has_another_letter and is_taken and not votes[name]:
                return True
        return False

    def _votes_elsewhere(self, statement: Statement, model: ModelName, letter: str) -> Counter[str]:
        """One statement alone does not speak for another section."""
        own = _conventions(statement.evidence) if statement.evidence else {}
        counts = {
            meaning: count - (own.get(letter) == meaning)
            for (*key, meaning), count in self._everywhere.items()
            if key == [model, letter]
        }
        return +Counter(counts) if sum(counts.values()) > 1 else Counter()

    def _best_first(self, statement: Statement, attempts: Sequence[Attempt]) -> list[Attempt]:
        def weakness(attempt: Attempt) -> tuple[bool, bool]:
            unused = _size(attempt) - len(attempt.reading.parameters)
            return bool(self._why_unfixed(statement, attempt)), unused > 0

        return sorted(attempts, key=weakness)

    def _why_unfixed(self, statement: Statement, attempt: Attempt) -> str:
        """Why the document does not give this reading. Empty if it does."""
        reading, stop = attempt.reading, self._document.sentence_end(statement.excerpt.formula.stop)
        if reading.guess and not self._fixes_the_guesses(statement, attempt):
            return reading.guess
        if reason := doubts.why_it_may_be_a_target(reading):
            return reason
        if statement.stated:
            return ""
        used = {letter for _, letter, _ in self._everywhere}
        if all(extent.data for claim in reading.claims for extent in claim.extents):
            used |= {*_USUAL_IN_A_RULE}
        for letter, meaning in reading.parameters.items():
            if (
                letter != meaning
                and letter not in used
                and not self._mentions.of_letter(letter, stop)
            ):
                return f"nothing says that {letter} is a parameter of {attempt.model}"
        return ""

    def _fixes_the_guesses(self, statement: Statement, attempt: Attempt) -> bool:
        """Each must be right in a neighbour, or be named in the words that lead up to it."""
        reading = attempt.reading
        before = self._document.text[max(statement.start - _RECENT // 3, 0) : statement.start]
        known = {pair for x in self._neighbours(statement) for pair in x.reading.guesses.items()}
        is_of_letters = any(f" what {letter} is" in reading.guess for letter in reading.guesses)
        if len({*reading.guesses.values()}) < len(reading.guesses):
            return False  # The words name one thing, and not two letters for it.
        return is_of_letters and all(
            (letter, meaning) in known or is_shown_by(before, meaning)
            for letter, meaning in reading.guesses.items()
        )

    def _doubt(self, statement: Statement, attempt: Attempt) -> str:
        """Why a failure under a reading that the document gives is still no refutation."""
        text, (_, start, stop) = self._document.text, statement.excerpt.formula
        end = self._document.sentence_end(stop)
        if statement.stated:
            return ""
        if reason := self._why_the_model_is_open(statement, attempt):
            return reason
        after = text[stop:end]
        if _CONDITION.match(after) and not _OF_THE_USUAL_KIND.match(after):
            return "a condition follows it in words"
        around = text[max(start - _RECENT // 4, 0) : start] + after
        for letter in attempt.reading.parameters:
            if re.search(rf"\${letter} ?(?:=| to | rightarrow ) ?(?:[0-9]| infty)", around):
                return f"the text gives {letter} a value"
        letters = {*attempt.reading.parameters, *(letter for _, letter, _ in self._everywhere)}
        if reason := hedge(self._document, statement.excerpt.formula, attempt.reading, letters):
            return reason
        others = statement.attempts.under(attempt.model)
        is_right_otherwise = any(x.passes and not self._swaps_levels(statement, x) for x in others)
        if is_right_otherwise and not any(self._votes(statement, attempt).values()):
            return "it is right if its letters mean something else than in other sections"
        return ""

    def _why_the_model_is_open(self, statement: Statement, attempt: Attempt) -> str:
        document, place = self._document, statement.start
        if self._mentions.is_ambiguous and not self._everywhere:
            return "the model has only a name that other subjects use too"
        first = max(document.section_start(place), place - _RECENT)
        stop = document.sentence_end(statement.excerpt.formula.stop)
        recent = [mention.meaning for mention in self._mentions.models(first, stop)]
        latest = self._near(place)[0]
        beside = self._neighbours(statement, _RECENT // 3)
        is_foreign = ANOTHER_MODEL in (*recent, latest) or (latest == "Gibbs" != attempt.model)
        if is_foreign and not any(other.model == attempt.model for other in beside):
            return "the text speaks of another model here too"
        supported = [
            *_with_parts([*recent, latest]),
            *(x.model for x in self._neighbours(statement)),
        ]
        return "" if attempt.model in supported else f"the text does not name {attempt.model} here"


def _with_parts(models: Sequence[str]) -> list[str]:
    return [*dict.fromkeys(x for model in models for x in (model, _PARTS.get(model, model)))]


def _size(attempt: Attempt) -> int:
    return len(model_of_line(attempt.model).symbols())


@functools.lru_cache(maxsize=256)
def _conventions(attempt: Attempt) -> dict[str, str]:
    """What its neighbours must agree with: its letters, and whether n counts the next draw."""
    reading = attempt.reading
    way = reading.choices.get(SIZE_BEFORE)
    is_about_n = way is not None and "i" not in reading.letters
    return {**reading.parameters, **({SIZE_BEFORE: str(way)} if is_about_n else {})}
