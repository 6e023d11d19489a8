"""Answers the questions that R asks in one followed call, with the choices of the current run."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from exact_mssp.errors import NeedsAnAuditError
from exact_mssp.testing.exact.carried import Carried
from exact_mssp.testing.exact.choices import RandomChoices, depends_on
from exact_mssp.testing.exact.uniform import AS_A_NUMBER, FUNCTIONS, UniformDraw

_COMPILED = (
    "it draws in compiled code, or by a function of R that is not followed: .Random.seed changed "
    "outside sample, sample.int, rmultinom, rbinom and runif"
)
_LOST_ITS_CLASS = (
    "a uniform draw may have been used as a number, as it is when it is put into a plain vector "
    "or a matrix, or stands after `for (u in`"
)
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "%/%": operator.floordiv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "floor": math.floor,
    "ceiling": math.ceil,
    "trunc": math.trunc,
    "round": round,
    **{name: getattr(UniformDraw, name) for name in FUNCTIONS},
}
# No two draws have one token, so a draw that was kept in the state is not taken for a new one.
_TOKENS = (f"u{number}" for number in itertools.count())


class RandomnessOfR:
    """Answers R's requests for random draws.

    Each method is named as the question that it answers, and takes the words of that question.
    """

    def __init__(self, choices: RandomChoices) -> None:
        self._choices = choices
        self.uniforms: dict[str, Any] = {}

    def sample(self, *words: str) -> Iterable[int]:
        options, count, replace, *weights = map(float, words)
        choices, draws = self._choices, range(int(count))
        if not replace and count > 1:
            return choices.without_replacement(weights or [1] * int(options), int(count))
        return [
            choices.weighted(weights) if weights else choices.any_of(int(options)) for _ in draws
        ]

    def binomial(self, *words: str) -> Iterable[int]:
        pairs = zip(map(float, words[::2]), map(float, words[1::2]))
        return [self._choices.binomial(round(size), p, 1 - p) for size, p in pairs]

    def multinomial(self, *words: str) -> Iterable[int]:
        count, size, *weights = map(float, words)
        return [x for _ in range(int(count)) for x in self._choices.multinomial(int(size), weights)]

    def uniform(self, count: str) -> Iterable[str]:
        self._choices.observed.other_cause = _LOST_ITS_CLASS
        return [self._token(UniformDraw.draw(self._choices)) for _ in range(int(count))]

    def apply(self, name: str, count: str, *tokens: str) -> Iterable[str]:
        """Apply an operation, and return a token for each result.

        The `tokens` are the `count` arguments of each application in turn.
        """
        values, size = [*map(self._value, tokens)], int(count)
        cases = (values[start : start + size] for start in range(0, len(values), size))
        return [self._token(self._applied(name, arguments)) for arguments in cases]

    def _applied(self, name: str, arguments: Sequence[Any]) -> Any:
        if None in arguments:
            return None
        try:
            return _OPERATIONS[name](*arguments)
        except (KeyError, TypeError, AttributeError, ArithmeticError):
            raise self._choices.refuse(depends_on(f"{AS_A_NUMBER}, in {name}")) from None

    def _token(self, value: Any) -> str:
        if not isinstance(value, (UniformDraw, Carried)):
            return "NA" if value is None else repr(float(value))
        self.uniforms[token := next(_TOKENS)] = value
        return token

    def _value(self, token: str) -> Any:
        if not token.startswith("u"):
            return None if token == "NA" else float(token)
        if token not in self.uniforms:
            raise self._choices.refuse(depends_on("a uniform draw that is kept in the state"))
        return self.uniforms[token]

    def seed(self, *seed: str) -> Iterable[int]:
        self._choices.start_a_stream(seed)
        return ()

    def carry(self, *words: str) -> Iterable[int]:
        self._choices.carry(" ".join(words))
        return ()

    def depends(self, *words: str) -> Iterable[int]:
        raise self._choices.refuse(depends_on(" ".join(words) or self._choices.observed.carried))

    def compiled(self) -> Iterable[int]:
        raise self._choices.refuse(NeedsAnAuditError(_COMPILED))
