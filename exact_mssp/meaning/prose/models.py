"""Follows which model a manuscript is about, from one sentence to the next."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.assignments import parameters_by_role
from exact_mssp.meaning.model_text import read_model_line
from exact_mssp.meaning.prose.declarations import DeclaredLines
from exact_mssp.meaning.prose.glossary import Doubt
from exact_mssp.meaning.prose.model_names import (
    ANOTHER_MODEL,
    LOOSE_NAMES,
    Mention,
    Stance,
    mentions_in,
)
from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.models.catalogue import CATALOGUE
from exact_mssp.models.pitman_yor import PY
from exact_mssp.models.process import Marginal, Process
from exact_mssp.syntax.tex.tokens import Span

_FAMILIES = (
    "DP",
    "PY",
    "DM",
    "GN",
    "NGG",
    "MFM",
    "Gibbs",
    "HDP",
    "HPY",
    "NDP",
    "nCAM",
    "HHDP",
    "mSSP",
)
_ATTACHED = re.compile(
    r"[\s,]*(?:(?:holds|induced|obtained) )?(?:for|in|under|by) "
    r"(?:the case of )?(?:the |an? )?(?:[\w-]+ )??"
)
_ASIDES = re.compile(r"\([^)]*\)")


@dataclass(frozen=True, eq=False)
class ModelInText:
    """Holds a text's model: a process with its `label`, or if it is unknown, the `problem`.

    The parameters that are `lettered` have letters from the text. It has `lines` if it is declared.
    A failure under it proves nothing if there is a `doubt`. The text calls it by these `names`.
    """

    label: str
    process: Process | None
    span: Span | None = None
    problem: str = ""
    lettered: Mapping[sympy.Expr, str] = field(default_factory=dict)
    lines: DeclaredLines | None = None
    is_stated: bool = False
    doubt: Doubt | None = None
    names: Collection[str] = ()
    base_has_atoms: bool = False
    is_a_truncation: bool = False

    @classmethod
    def stated(cls, label: str, process: Process, span: Span | None = None) -> ModelInText:
        """Return the user's model. Its letters are the user's too, unless the catalogue's."""
        is_catalogued = not process.declared and label.split()[0] in CATALOGUE
        given = sympy.Tuple(*process.assigned.values()).free_symbols
        own = [x for x in process.symbols() if x in given or not is_catalogued]
        return cls(label, process, span, lettered={x: x.name for x in own}, is_stated=True)

    @classmethod
    def unknown(cls, problem: str, span: Span | None = None) -> ModelInText:
        return cls("", None, span, problem)

    @classmethod
    def named(cls, mention: Mention, span: Span) -> ModelInText:
        if mention.name == ANOTHER_MODEL:
            unknown = cls.unknown("the text speaks of a model that is not known", span)
            return replace(unknown, is_a_truncation=mention.is_a_truncation)
        name = LOOSE_NAMES.get(mention.name, [mention.name])[0]
        model = cls(name, _catalogued(name), span)
        if model.is_general:
            return replace(model, doubt=Doubt("it may be about some mSSPs only", name))
        doubt = Doubt("the model has only a name that other subjects use too", name)
        return replace(model, doubt=doubt if mention.is_ambiguous else None)

    @classmethod
    def declared(cls, lines: DeclaredLines, known: Mapping[Shape, Role], span: Span) -> ModelInText:
        try:
            process = lines.process(known)
        except InputError as error:
            return cls.unknown(f"its declarations give no model: {error.args[0]}", span)
        model = cls("", None, span, lines=lines).with_process(process)
        for part in (x for x in process.all_parts() if isinstance(x, PY)):
            if not any(_shows_its_role(x, known) for x in (part.discount, part.concentration)):
                line = (
                    f"{part.discount} is the discount" if part.discount.is_Symbol else model.label
                )
                return replace(model, doubt=Doubt("nothing says which is the discount", line))
        return model

    def with_process(self, process: Process) -> ModelInText:
        """Return the model as this process, whose parameters all have the text's letters."""
        values = (*process.symbols(), *parameters_by_role(process).values())
        lettered = {value: str(value) for value in values}
        return replace(self, label=repr(process), process=process, lettered=lettered)

    def with_letters(self, letters: Mapping[Role, sympy.Expr]) -> ModelInText:
        """Return the model with the letters or numbers that a phrase gives its parameters."""
        assert self.process is not None
        process, lettered, label = self.process, {}, self.label
        for role, value in parameters_by_role(process).items():
            if (given := letters.get(role)) is None or not value.is_Symbol:
                continue
            if given.is_number:
                process, label = (
                    process.with_parameters({value.name: given}),
                    f"{label} {value}={given}",
                )
            lettered[given if given.is_number else value] = str(given)
        return replace(self, label=label, process=process, lettered=lettered, doubt=None)

    def with_the_letters_of(self, other: ModelInText) -> ModelInText:
        """Return the model with the other's value for each catalogue parameter that both have."""
        if self.process is None or other.process is None or not other.family:
            return self
        pairs = zip(_catalogued(other.family).parameters(2), other.process.parameters(2))
        values = {str(usual.value): own.value for usual, own in pairs}
        if not {*map(str, self.process.symbols())} <= {*values}:
            return self
        process = self.process.with_parameters(
            {x.name: values[x.name] for x in self.process.symbols()}
        )
        return replace(self.with_process(process), doubt=None)

    @functools.cached_property
    def family(self) -> str:
        """Return the name in the catalogue of the model that is built as this one is, if any."""
        if self.process is None:
            return ""
        return next((x for x in _FAMILIES if _build(_catalogued(x)) == _build(self.process)), "")

    @property
    def is_general(self) -> bool:
        """Return whether the model stands for every mSSP, and so includes any other."""
        return isinstance(self.process, AnyProcess)

    def named_in_full(self, mention: Mention) -> ModelInText:
        """Return the model with no doubt about its name, if this mention leaves none."""
        is_kept = mention.is_ambiguous or self.lines or self.is_general
        return self if is_kept else replace(self, doubt=None)

    def answers_to(self, mention: Mention) -> bool:
        own = {self.family, self.label, *self.names}
        return not own.isdisjoint(LOOSE_NAMES.get(mention.name, [mention.name]))

    def is_a_part_of(self, other: ModelInText) -> bool:
        """Return whether the model is one measure of the other, redeclared in its letters."""
        if self.process is None or other.process is None or other.process.is_one_measure:
            return False
        return self.process.is_one_measure and {*self.lettered.values()} < {
            *other.lettered.values()
        }

    def has_as_a_part(self, mention: Mention) -> bool:
        """Return whether a mention names one of the model's measures, or a description of one."""
        if self.process is None:
            return False
        parts = {type(part).__name__ for part in self.process.all_parts()}
        is_of_sticks = mention.name == "restaurant" or (
            mention.name == "DP" and not self.process.is_one_measure
        )
        return is_of_sticks or mention.name in parts


def _shows_its_role(parameter: sympy.Expr, known: Mapping[Shape, Role]) -> bool:
    roles = (Role.DISCOUNT, Role.CONCENTRATION)
    if (name := Shape.of(parameter)) is None:
        return not (parameter.is_number and 0 <= parameter < 1)
    letter = conventions.without_marks(name.base)
    return known.get(name) in roles or any(conventions.is_usual(letter, role) for role in roles)


@functools.cache
def _catalogued(line: str) -> Process:
    return read_model_line(line)


def _build(process: Process) -> list[type]:
    parts = process.all_parts(1)
    return [type(x) for x in parts if isinstance(x, Process) and not isinstance(x, Marginal)]


@dataclass
class _Section:
    level: int
    model: ModelInText | None = None
    is_named_in_its_heading: bool = False


class ModelsInForce:
    """Keeps the models that a manuscript may be about at each place.

    One model is `established`. Another that the text has named since is its rival for a time.
    """

    def __init__(self) -> None:
        self.established: ModelInText | None = None
        self._is_chosen = False
        # Each rival, with the paragraph that it is confined to, if it is.
        self._rivals: list[tuple[ModelInText, int | None]] = []
        # The model that a theorem about every mSSP has displaced, and that theorem's paragraph.
        self._displaced: tuple[ModelInText, int] | None = None
        self._earlier: list[ModelInText] = []
        self._sections = [_Section(-1)]

    def establish(self, model: ModelInText, is_chosen: bool = True) -> None:
        """Put a model in force. One that is only named, and not chosen, gives way to the next."""
        self.established, self._is_chosen, self._rivals = model, is_chosen, []
        self._sections[-1].model = model if is_chosen else self._sections[-1].model
        self._earlier.append(model)
        self._displaced = None

    def set_up(self, model: ModelInText, paragraph: int) -> None:
        """Establish a model. If it is every mSSP, later paragraphs may return to the last one."""
        before = self._displaced[0] if self._displaced else self.established
        is_kept = model.is_general and before and not before.is_general and self._is_chosen
        self.establish(model)
        self._displaced = (before, paragraph) if before and is_kept else None

    @property
    def last_with_letters(self) -> ModelInText | None:
        return next((model for model in reversed(self._earlier) if model.lettered), None)

    def add_rival(self, model: ModelInText, paragraph: int | None) -> None:
        self._rivals = [x for x in self._rivals if x[0].label != model.label] + [(model, paragraph)]

    def model_for(self, mention: Mention, span: Span) -> ModelInText:
        """Return the latest model of that name, with the letters that it had."""
        usual = mention._replace(name=LOOSE_NAMES.get(mention.name, [mention.name])[0])
        model = next((x for x in reversed(self._earlier) if x.answers_to(usual)), None)
        if model is None:
            return ModelInText.named(mention, span)
        return model.named_in_full(mention)

    def start_section(self, level: int, mentions: Sequence[Mention], span: Span) -> None:
        closed = [x for x in self._sections if x.level >= level]
        self._sections = [*(x for x in self._sections if x.level < level), _Section(level)]
        outer = next((x.model for x in reversed(self._sections) if x.model), None)
        # From here on, a name no longer means a special case of it, or what could not be read.
        self._earlier = [x for x in self._earlier if x.process and not x.process.assigned]
        self._rivals = []
        if outer and any(x.is_named_in_its_heading for x in closed):
            self.established = outer
        own = [x for x in mentions if x.stance is not Stance.ASIDE and not self._is_described(x)]
        if named := [self.model_for(mention, span) for mention in own]:
            self.establish(named[0], is_chosen=named[0].process is not None)
            self._sections[-1].is_named_in_its_heading = True
            self._rivals = [(model, None) for model in named[1:] if model.label != named[0].label]

    def _is_described(self, mention: Mention) -> bool:
        """Return whether the name is only that of a way to describe the model in force."""
        if (current := self.established) is None or mention.name not in LOOSE_NAMES:
            return False
        return current.answers_to(mention) or current.has_as_a_part(mention)

    def _is_only_a_part(self, mention: Mention) -> bool:
        if (current := self.established) is None or mention.stance is not Stance.PASSING:
            return False
        return current.has_as_a_part(mention) and not current.answers_to(mention)

    def hear(self, mention: Mention, span: Span, paragraph: int) -> None:
        """Take note of a name, for the sentences after it."""
        current, model = self.established, self.model_for(mention, span)
        is_passing, is_chosen = mention.stance is Stance.PASSING, mention.stance is Stance.CHOICE
        if mention.stance is Stance.ASIDE:
            return
        if current is None:
            self.establish(model, is_chosen)
        elif model.is_general and not current.is_general:  # It may be said of the current one.
            self.add_rival(model, paragraph)
        elif mention.is_a_truncation:
            self.add_rival(model, None)
        elif current.answers_to(mention):
            self.established = current.named_in_full(mention)
            self._rivals = self._rivals if is_passing or mention.name in LOOSE_NAMES else []
        elif current.has_as_a_part(mention):
            return
        elif current.process is None and (is_passing or mention.name in LOOSE_NAMES):
            # The parts of a model that is not known may be named too.
            if not self._is_chosen:
                self.establish(model, is_chosen=False)
        elif (is_chosen and model.process) or not (is_passing or self._is_chosen):
            self.establish(model, is_chosen)
        else:
            is_set_up_here = self._sections[-1].model is not None
            is_brief = is_passing or (mention.stance is Stance.SETTING and is_set_up_here)
            self.add_rival(model, paragraph if is_brief and not mention.is_new else None)

    def candidates(self, paragraph: int | None) -> list[ModelInText]:
        rivals = [model for model, own in self._rivals if own in (None, paragraph)]
        if self._displaced and self._displaced[1] != paragraph:
            rivals.append(self._displaced[0])
        return [self.established, *rivals] if self.established else []

    def named_for(self, text: str, mark: str, span: Span) -> list[ModelInText]:
        """Return the models that a formula's own sentence names. They beat those in force."""
        own = [x for x in mentions_in(text) if x.stance is not Stance.ASIDE]
        # "In the restaurant process" may mean the one with no discount, whatever is in force.
        is_loose = [(x.name, x.stance) for x in own] == [("restaurant", Stance.SETTING)]
        if is_loose and self.established and self.established.family == "PY":
            return [self.established, self.model_for(own[0], span)]
        own = [x for x in own if not self._is_described(x) and not self._is_only_a_part(x)]
        models = [self.model_for(mention, span) for mention in _nearest(text, mark, own)]
        if self.established and models and all(model.is_general for model in models):
            models.insert(0, self.established)
        return [*{model.label: model for model in models}.values()]


def _nearest(text: str, mark: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Return the name just after a formula, or else those before it with no formula between."""
    start = text.index(mark)
    later = (x for x in mentions if x.start > start)
    if after := [x for x in later if _ATTACHED.fullmatch(text[start + len(mark) : x.start])]:
        return after
    before = [x for x in mentions if x.start < start]
    near = [x for x in before if "$" not in _ASIDES.sub("", text[x.stop : before[-1].start])]
    setting = [x for x in near if x.stance in (Stance.SETTING, Stance.CHOICE)]
    return near if any(x.name == ANOTHER_MODEL for x in near) else setting or near
