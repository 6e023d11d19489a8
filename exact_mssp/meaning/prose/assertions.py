"""Resolves each link of a manuscript's equations, in its setting. No value is computed here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.assignments import parameters_by_role
from exact_mssp.meaning.claims.chains import OnlyANameError
from exact_mssp.meaning.prose.equations import LinkPlace, WrittenEquation
from exact_mssp.meaning.prose.glossary import AS_STATED
from exact_mssp.meaning.prose.guard import Failure
from exact_mssp.meaning.prose.models import ModelInText
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.relevance import DefinitionError
from exact_mssp.meaning.prose.resolver import Assertion, Resolver
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.meaning.scope import UnboundError
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tokens import Span

_A_MODEL = "G ~ DP(alpha, H)"
# A statement's use of a letter in one of these roles holds for those after it.
_LASTING_USES = (Role.SPECIES_COUNT, Role.SIZE, Role.BLOCK_SIZE, Role.BASE)
# The likeliest roles for a letter that is not known. The last is for any other.
_WITH_AN_INDEX = (Role.OBSERVATION, Role.BLOCK_SIZE, Role.WEIGHT, Role.SPECIES_COUNT)
_WITHOUT_AN_INDEX = (Role.SIZE, Role.BASE, Role.PARAMETER, Role.SPECIES_COUNT)


class Lack(Enum):
    """Says why a link has no verdict."""

    MEANING = auto()
    CLAIM = auto()  # It declares or defines, or the user says to skip it.
    TERM = auto()  # One side is a mere name, which it may define.
    TIME = auto()


class Unresolved(NamedTuple):
    """Stands for a link with no meaning, with the glossary's `line` that would give it one.

    The line `is_a_sample` if only the author knows what it should say of the letter `name`.
    """

    reason: str
    line: str = ""
    is_a_sample: bool = False
    name: Shape | None = None
    lack: Lack = Lack.MEANING

    @classmethod
    def of(cls, failure: Failure) -> Unresolved:
        return cls(failure.reason, lack=Lack.TIME if failure.is_cut_short else Lack.MEANING)


SKIPPED = Unresolved("a comment says to skip it", lack=Lack.CLAIM)


class WrittenChain(NamedTuple):
    """Holds the links of one statement in a manuscript.

    If a verdict on it `is_expected`, the report says so where it gets none.
    """

    span: Span
    links: list[Assertion | Unresolved]
    is_expected: bool = False


def chains_of(
    passage: Passage, setting: Setting, narration: Narration, own: Sequence[Binding] = ()
) -> Iterator[WrittenChain]:
    """Yield each statement of an equation. Its `own` letters are those that were written for it."""
    try:
        equation = WrittenEquation(passage, setting.around.ranges)
    except InputError as error:
        unread = _unless_it_declares(Unresolved(error.args[0]), passage.span, setting)
        yield WrittenChain(passage.span, [unread])
        return
    if equation.unread:
        yield WrittenChain(passage.span, [Unresolved(equation.unread)])
    for number, statement in enumerate(equation.statements):
        span = statement.span if len(equation.statements) > 1 else passage.span
        links: list[Assertion | Unresolved]
        if any(statement.span.holds(place) for place in setting.declared):
            links = [Unresolved("it declares the model", lack=Lack.CLAIM)]
        elif refusal := _refusal(setting):
            links = [refusal]
        else:
            links = [_resolved(x, setting, narration, own) for x in equation.links_of(number)]
        yield WrittenChain(
            span, [_unless_it_declares(link, statement.span, setting) for link in links]
        )


def _unless_it_declares(
    link: Assertion | Unresolved, span: Span, setting: Setting
) -> Assertion | Unresolved:
    is_open = isinstance(link, Unresolved) and link.lack is not Lack.CLAIM
    if is_open and any(map(span.holds, (*setting.drawn, *setting.declared))):
        return Unresolved("it is a declaration", lack=Lack.CLAIM)
    return link


def _refusal(setting: Setting) -> Unresolved | None:
    if not setting.models:
        return Unresolved("no model is named before it", _A_MODEL, is_a_sample=True)
    return Unresolved(setting.around.denial, AS_STATED) if setting.around.denial else None


def _resolved(
    place: LinkPlace, setting: Setting, narration: Narration, own: Sequence[Binding]
) -> Assertion | Unresolved:
    """Return a link under the model that it is about, or why it is unresolved.

    Of the models that it may be about, just one must have its letters.
    """
    found = {model: _under(model, place, setting, narration, own) for model in setting.models}
    possible = [x for x in found if x.process is None or isinstance(found[x], Assertion)]
    # A conditional of the sticks or of a label is the same, wherever the sticks are cut short.
    if any(isinstance(x, Assertion) and x.readings[0].conditionals for x in found.values()):
        possible = [model for model in possible if not model.is_a_truncation]
    if len({repr(model.process) for model in possible}) > 1 and not setting.models[-1].is_stated:
        labels = " or ".join(dict.fromkeys(model.label or "another model" for model in possible))
        line = next(model.label for model in possible if model.process)
        return Unresolved(f"it may be about {labels}", line, is_a_sample=True)
    link = found[(possible or setting.models)[0]]
    if isinstance(link, Assertion) and not link.guess:
        uses = (x for x in link.readings[0].bindings if x.source is Source.USE and x.value is None)
        narration.letters.bind(binding for binding in uses if binding.role in _LASTING_USES)
    return link


def _under(
    model: ModelInText,
    place: LinkPlace,
    setting: Setting,
    narration: Narration,
    own: Sequence[Binding],
) -> Assertion | Unresolved:
    if model.process is None:
        return Unresolved(model.problem, _A_MODEL, is_a_sample=True)
    try:
        return Resolver(place, setting, narration, model, own).assertion()
    except UnboundError as error:
        return Unresolved(error.args[0], _line_for(error.name, model), True, error.name)
    except OnlyANameError as error:
        return Unresolved(error.args[0], lack=Lack.TERM)
    except DefinitionError as error:
        return Unresolved(error.args[0], lack=Lack.CLAIM)
    except InputError as error:
        return Unresolved(error.args[0])


def _line_for(name: Shape, model: ModelInText) -> str:
    """Return a line of the right form for a letter, with the likeliest meaning."""
    assert model.process is not None
    roles = _WITHOUT_AN_INDEX if all(name.indices) else _WITH_AN_INDEX
    tests = (conventions.is_usual, conventions.is_possible)
    fitting = (role for is_one in tests for role in roles if is_one(name, role))
    if (role := next(fitting, roles[-1])) is not Role.PARAMETER:
        return str(Binding(name, role, Source.USER))
    values = [*parameters_by_role(model.process).values(), *model.process.symbols(), None]
    return str(Binding(name, Role.PARAMETER, Source.USER, value=values[0]))
