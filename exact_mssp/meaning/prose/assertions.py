"""Resolves each link of a manuscript's equations, in its setting. No value is computed here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.assignments import parameters_by_role
from exact_mssp.meaning.claims.chains import OnlyANameError
from exact_mssp.meaning.prose.equations import Equation, LinkPlace
from exact_mssp.meaning.prose.glossary import AS_STATED
from exact_mssp.meaning.prose.models import Model
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.resolver import Assertion, Resolver
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.meaning.scope import UnboundError
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tokens import Span

SKIPPED = "a comment says to skip it"
_A_MODEL = "G ~ DP(alpha, H)"
# A statement's use of a letter in one of these roles holds for those after it.
_LASTING_USES = (Role.SPECIES_COUNT, Role.SIZE, Role.BLOCK_SIZE, Role.BASE)
# The likeliest roles for a letter that is not known. The last is for any other.
_WITH_AN_INDEX = (Role.OBSERVATION, Role.BLOCK_SIZE, Role.WEIGHT, Role.SPECIES_COUNT)
_WITHOUT_AN_INDEX = (Role.SIZE, Role.BASE, Role.PARAMETER, Role.SPECIES_COUNT)


class Unresolved(NamedTuple):
    """A link that has no meaning, with the `line` of the glossary that would give it one.

    The line `is_a_sample` if only the author knows what it should say of the letter `name`.
    """

    reason: str
    line: str = ""
    is_a_sample: bool = False
    name: Shape | None = None
    is_only_a_name: bool = False


class Chain(NamedTuple):
    span: Span
    links: list[Assertion | Unresolved]


def chains_of(
    passage: Passage, setting: Setting, narration: Narration, own: Sequence[Binding] = ()
) -> Iterator[Chain]:
    """Yield each statement of an equation. Its `own` letters are those that were written for it."""
    if refusal := _refusal(setting):
        yield Chain(passage.span, [refusal])
        return
    equation = Equation(passage)
    if equation.unread:
        yield Chain(passage.span, [Unresolved(equation.unread)])
    for number, statement in enumerate(equation.statements):
        span = statement.span if len(equation.statements) > 1 else passage.span
        if any(statement.span.holds(place) for place in setting.declared):
            yield Chain(span, [Unresolved("it declares the model")])
        else:
            places = equation.links_of(number)
            yield Chain(span, [_resolved(place, setting, narration, own) for place in places])


def _refusal(setting: Setting) -> Unresolved | None:
    if setting.entries.skips:
        return Unresolved(SKIPPED)
    if not setting.models:
        return Unresolved("no model is named before it", _A_MODEL, is_a_sample=True)
    return Unresolved(setting.around.denial, AS_STATED) if setting.around.denial else None


def _resolved(
    place: LinkPlace, setting: Setting, narration: Narration, own: Sequence[Binding]
) -> Assertion | Unresolved:
    """Of the models that it may be about, just one must have its letters."""
    found = {model: _under(model, place, setting, narration, own) for model in setting.models}
    possible = [x for x in found if x.process is None or isinstance(found[x], Assertion)]
    if len({model.label for model in possible}) > 1 and not setting.models[-1].is_stated:
        labels = " or ".join(dict.fromkeys(model.label or "another model" for model in possible))
        line = next(model.label for model in possible if model.process)
        return Unresolved(f"it may be about {labels}", line, is_a_sample=True)
    link = found[(possible or setting.models)[0]]
    if isinstance(link, Assertion) and not link.guess:
        uses = (x for x in link.readings[0].bindings if x.source is Source.USE and x.value is None)
        narration.letters.bind(binding for binding in uses if binding.role in _LASTING_USES)
    return link


def _under(
    model: Model, place: LinkPlace, setting: Setting, narration: Narration, own: Sequence[Binding]
) -> Assertion | Unresolved:
    if model.process is None:
        return Unresolved(model.problem, _A_MODEL, is_a_sample=True)
    try:
        return Resolver(place, setting, narration, model, own).assertion()
    except UnboundError as error:
        return Unresolved(error.args[0], _line_for(error.name, model), True, error.name)
    except InputError as error:
        return Unresolved(error.args[0], is_only_a_name=isinstance(error, OnlyANameError))


def _line_for(name: Shape, model: Model) -> str:
    """Return a line of the right form for a letter, with the likeliest meaning."""
    assert model.process is not None
    roles = _WITHOUT_AN_INDEX if all(name.indices) else _WITH_AN_INDEX
    tests = (conventions.is_usual, conventions.is_possible)
    fitting = (role for is_one in tests for role in roles if is_one(name, role))
    if (role := next(fitting, roles[-1])) is not Role.PARAMETER:
        return str(Binding(name, role, Source.USER))
    values = [*parameters_by_role(model.process).values(), *model.process.symbols(), None]
    return str(Binding(name, Role.PARAMETER, Source.USER, value=values[0]))
