"""Reads a model from text. Python's parser gives the syntax tree; nothing in it is run."""

import ast
import inspect
import re
from collections.abc import Iterable, Mapping
from typing import Any

from exact_mssp.components.component import Component, constructions
from exact_mssp.components.likelihoods import LIKELIHOODS
from exact_mssp.components.priors import Prior
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.models import catalogue
from exact_mssp.models.process import Process, read_process
from exact_mssp.quantities.posterior import ClusterLikelihood
from exact_mssp.solving.loading import load_folder
from exact_mssp.syntax.values import distribution_in
from exact_mssp.syntax.words import is_function_word

_LONGEST = 20_000
_ASSIGNMENT = re.compile(r"\s*([^\W\d]\w*)\s*[=~](.*)", re.DOTALL)


def read_named_or_built(model: str, values: Mapping[str, Any]) -> Process:
    """Read a catalogue name or a construction, and give it the values."""
    if "(" not in model:
        load_folder("models")
        return catalogue.process(model, **values)
    return read_process(_read_construction(model), "the model").with_parameters(values)


def is_an_assignment(word: str) -> bool:
    return _ASSIGNMENT.fullmatch(word) is not None


def read_assignments(assignments: Iterable[str]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        if not (match := _ASSIGNMENT.fullmatch(assignment)):
            raise InputError(f"expected name=value, but got {assignment!r}")
        if match[1] in values:
            raise InputError(f"{match[1]} is given twice")
        values[match[1]] = match[2]
    return values


def read_values(assignments: Iterable[str]) -> dict[str, str | Prior]:
    """Read name=value pairs, with each prior built and every other value left as text."""
    assignments = list(assignments)
    texts = read_assignments(assignments).items()
    return {
        name: _read_setting(text, must_be_prior="~" in assignment.partition("=")[0])
        for assignment, (name, text) in zip(assignments, texts)
    }


def read_likelihood(text: str) -> ClusterLikelihood:
    likelihood = _read_construction(text)
    if not isinstance(likelihood, LIKELIHOODS):
        known = ", ".join(f"{kind.__name__}(...)" for kind in LIKELIHOODS)
        raise InputError(f"the likelihood is {text!r}, but must be one of {known}")
    return likelihood


def _read_setting(text: str, must_be_prior: bool) -> str | Prior:
    priors = {name: maker for name, maker in _makers().items() if issubclass(maker, Prior)}
    head = text.partition("(")[0].strip()
    if "(" in text and head.lower().removeprefix("em.") in priors:
        if isinstance(prior := _read_construction(text), Prior):
            return prior
    elif not must_be_prior and not distribution_in(text):
        return text
    known = sorted(maker.__name__ for maker in priors.values())
    raise unknown_name("prior", distribution_in(text) or text.strip(), known)


def process_class(name: str) -> type[Process] | None:
    """Return the class of processes that has just this name, or None."""
    load_folder("models")
    found = constructions().get(name)
    return found if found and issubclass(found, Process) else None


def _makers() -> dict[str, type[Component]]:
    load_folder("models")
    return {name.lower(): maker for name, maker in constructions().items()}


def _read_construction(text: str) -> Any:
    text = text.strip()
    if len(text) > _LONGEST:
        raise InputError(f"the model has {len(text)} characters; the limit is {_LONGEST}")
    try:
        return _build(_syntax_tree(text), text)
    except (RecursionError, MemoryError):
        raise InputError("the model is nested too deeply") from None


def _syntax_tree(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(f"cannot read {text!r}: {getattr(error, 'msg', error)}") from None


def _build(node: ast.expr, text: str) -> Any:
    if isinstance(node, (ast.List, ast.Tuple)):
        return [_build(item, text) for item in node.elts]
    if isinstance(node, ast.Constant) and (
        node.value is None or isinstance(node.value, (bool, str))
    ):
        return node.value
    if isinstance(node, ast.Dict):
        keys = (ast.unparse(key).strip("'") if key else "" for key in node.keys)
        entries = (_build(value, text) for value in node.values)
        return {int(key) if key.isdecimal() else key: x for key, x in zip(keys, entries)}
    name = ast.unparse(node.func).removeprefix("em.") if isinstance(node, ast.Call) else None
    if (
        not isinstance(node, ast.Call)
        or name is None
        or (is_function_word(name) and name != "Gamma")
    ):
        return ast.get_source_segment(text, node)  # A formula, for the package's own parser.
    positional = [_build(argument, text) for argument in node.args]
    named = {str(keyword.arg): _build(keyword.value, text) for keyword in node.keywords}
    if len(named) < len(node.keywords):
        raise InputError(f"{name} is given one argument twice")
    if isinstance(node.func, ast.Attribute) and node.func.attr == "with_parameters":
        if positional:
            raise InputError("with_parameters takes name=value pairs")
        return read_process(_build(node.func.value, text), "the model").with_parameters(named)
    if (maker := _makers().get(name.lower())) is None or name.lower() == "marginal":
        raise unknown_name("construction", name, sorted(set(constructions()) - {"Marginal"}))
    signature = inspect.signature(maker)
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        usage = [
            f"{p.name}=" if p.kind == p.KEYWORD_ONLY else p.name
            for p in signature.parameters.values()
        ]
        raise InputError(f"{error}; write {maker.__name__}({', '.join(usage)})") from None
    return maker(*positional, **named)
