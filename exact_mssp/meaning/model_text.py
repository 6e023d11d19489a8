"""Reads a MODEL: a catalogue name, a construction, or declarations as a paper has them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from exact_mssp.errors import InputError
from exact_mssp.meaning.conventions import LAWS, OF_MEASURES
from exact_mssp.models.process import Process
from exact_mssp.models.reading import is_an_assignment, read_named_or_built, read_values

_TILDE = r"[~∼]|\\sim\b"
_OF_MEASURES = "|".join(word for word, family in LAWS.items() if family in OF_MEASURES)
# A prior such as alpha~Gamma(1,1) has a tilde too, but draws no measure and breaks no stick.
_DRAWS_A_MEASURE = re.compile(rf"\b({_OF_MEASURES})\b|prod|∏", re.IGNORECASE)


def read_model(model: str, assignments: Iterable[str] = ()) -> Process:
    """Read a catalogue name, a construction or declarations, with name=value pairs after it.

    >>> em.read_model("Nested(DP(alpha), CommonAtoms(2))", ["alpha=1/2"])
    Nested(DP(1/2), CommonAtoms(2))
    >>> em.read_model("F_0 ~ DP(a, H); F_j ~ DP(b, H); G_j = w F_0 + (1-w) F_j", ["w=1/2"])
    Additive(DP(b), shared=DP(a), weights=1/2)
    """
    values = read_values(assignments)
    if names_a_python_file(model):
        raise InputError("FILE.py:NAME is taken only from the command line; import the process")
    if not re.search(_TILDE, model):
        return read_named_or_built(model, values)
    from exact_mssp.meaning.declared.lowering import (
        declared_process,  # Most commands never need it.
    )

    return declared_process(model, values)


def names_a_python_file(model: str) -> bool:
    return re.fullmatch(r".+\.py(:\w*)?", model.strip()) is not None


def declares_a_model(text: str) -> bool:
    _, *after = re.split(_TILDE, text, maxsplit=1)
    return bool(after and _DRAWS_A_MEASURE.search(after[0]))


def words_of_a_model(line: str) -> list[str]:
    """Split a model from its name=value pairs, at the spaces outside brackets.

    Declarations have spaces of their own, and give their own values, so they are one word.
    """
    if declares_a_model(line):
        return [line.strip()]
    words, depth = [""], 0
    for character in line.strip():
        if character in "([":
            depth += 1
        elif character in ")]":
            depth -= 1
        if character.isspace() and not depth:
            words += [""] if words[-1] else []
        else:
            words[-1] += character
    return words


def read_model_line(line: str) -> Process:
    """Read a model and its name=value pairs from one string."""
    model, *assignments = words_of_a_model(line)
    return read_model(model, assignments)


def split_models(words: Iterable[str]) -> list[list[str]]:
    """Split several models in a row, each of which is one word followed by its name=value pairs."""
    models: list[list[str]] = []
    for word in words:
        if declares_a_model(word) or not is_an_assignment(word):
            models.append([])
        elif not models:
            raise InputError(f"expected a model before {word!r}")
        models[-1].append(word)
    return models
