"""Reads a model from text. Python's parser gives the syntax tree; nothing in it is run."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterable
from typing import Any

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.notation.tokens import FUNCTIONS
from exact_mssp.processes import catalogue
from exact_mssp.processes.additive import Additive
from exact_mssp.processes.common_atoms import CommonAtoms
from exact_mssp.processes.dirichlet_multinomial import DM
from exact_mssp.processes.finite_weights import FiniteWeights
from exact_mssp.processes.gm_dirichlet import GMDirichlet
from exact_mssp.processes.gm_stable import GMStable
from exact_mssp.processes.gnedin import Gnedin
from exact_mssp.processes.hierarchical import Hierarchical
from exact_mssp.processes.improper import Improper
from exact_mssp.processes.independent import Independent
from exact_mssp.processes.nested import Nested
from exact_mssp.processes.ngg import NGG
from exact_mssp.processes.nrmi import NRMI
from exact_mssp.processes.pitman_yor import DP, PY
from exact_mssp.processes.process import Process, read_process
from exact_mssp.processes.ssp import SSP
from exact_mssp.processes.tree import BetaSplit, TreeStickBreaking
from exact_mssp.processes.vec_fdp import VecFDP
from exact_mssp.quantities.likelihoods import BetaBernoulli, NormalInverseGamma
from exact_mssp.quantities.posterior import Likelihood
from exact_mssp.quantities.priors import Beta, Gamma, Mixture, PointMass, Uniform

_LONGEST = 20_000
_PRIORS = (Beta, Gamma, Mixture, PointMass, Uniform)
_CONSTRUCTIONS = (
    *(DP, PY, DM, Gnedin, NGG, NRMI, SSP, Independent, Hierarchical, Nested, Additive, Improper),
    *(CommonAtoms, GMDirichlet, GMStable, VecFDP, FiniteWeights, TreeStickBreaking, BetaSplit),
)
_LIKELIHOODS = (BetaBernoulli, NormalInverseGamma)
_BY_NAME = {maker.__name__.lower(): maker for maker in (*_CONSTRUCTIONS, *_PRIORS, *_LIKELIHOODS)}
_ASSIGNMENT = re.compile(r"\s*([^\W\d]\w*)\s*[=~](.*)", re.DOTALL)


def read_model(model: str, assignments: Iterable[str] = ()) -> Process:
    """A catalogue name or a construction, with name=value pairs, as on the command line.

    >>> em.read_model("Nested(DP(alpha), CommonAtoms(2))", ["alpha=1/2"])
    Nested(DP(1/2), CommonAtoms(2))
    """
    values = read_values(assignments)
    if "(" not in model:
        return catalogue.process(model, **values)
    return read_process(_read_construction(model), "the model").with_parameters(values)


def read_model_line(line: str) -> Process:
    """A model and its name=value pairs in one string, split at spaces outside brackets."""
    words, depth = [""], 0
    for character in line.strip():
        depth += (character in "([") - (character in ")]")
        if character.isspace() and not depth:
            words += [""] if words[-1] else []
        else:
            words[-1] += character
    return read_model(words[0], words[1:])


def read_assignments(assignments: Iterable[str]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        if not (match := _ASSIGNMENT.fullmatch(assignment)):
            raise InputError(f"expected name=value, but got {assignment!r}")
        if match[1] in values:
            raise InputError(f"{match[1]} is given twice")
        values[match[1]] = match[2]
    return values


def read_values(assignments: Iterable[str]) -> dict[str, Any]:
    """name=value pairs, with each prior built and every other value left as text."""
    return {name: _read_setting(text) for name, text in read_assignments(assignments).items()}


def read_likelihood(text: str) -> Likelihood:
    likelihood = _read_construction(text)
    if not isinstance(likelihood, _LIKELIHOODS):
        raise InputError(
            f"the likelihood is {text!r}, but must be BetaBernoulli or NormalInverseGamma(...)"
        )
    return likelihood


def _read_setting(text: str) -> Any:
    head = text.partition("(")[0].strip().lower()
    return _read_construction(text) if "(" in text and _BY_NAME.get(head) in _PRIORS else text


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
    name = ast.unparse(node.func).removeprefix("em.") if isinstance(node, ast.Call) else None
    if not isinstance(node, ast.Call) or name is None or name in FUNCTIONS - {"Gamma"}:
        return ast.get_source_segment(text, node)  # A formula, for the package's own parser.
    if name.lower() not in _BY_NAME:
        raise unknown_name("construction", name, (maker.__name__ for maker in _BY_NAME.values()))
    maker = _BY_NAME[name.lower()]
    positional = [_build(argument, text) for argument in node.args]
    named = {str(keyword.arg): _build(keyword.value, text) for keyword in node.keywords}
    if len(named) < len(node.keywords):
        raise InputError(f"{name} is given one argument twice")
    signature = inspect.signature(maker)
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        usage = [p.name + "=" * (p.kind == p.KEYWORD_ONLY) for p in signature.parameters.values()]
        raise InputError(f"{error}; write {maker.__name__}({', '.join(usage)})") from None
    return maker(*positional, **named)
