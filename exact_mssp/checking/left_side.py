r"""Refuses a label that names something other than the quantity, as E[K_{n+1}] or P(K_n \le k) do.

A label is not evaluated, so the verdict on the other sides would be taken for one on the equation.
"""

import re

import sympy

from exact_mssp.errors import InputError
from exact_mssp.notation.labels import Label
from exact_mssp.quantities.open_question import SIZE, OpenQuestion

_LAWS, _MEANS = {"species_count", "shared_count"}, {"species_mean", "shared_mean"}
_VARIANCES = {"species_variance", "shared_variance"}
_OF_A_COUNT = _LAWS | _MEANS | _VARIANCES
_OF_FURTHER_COUNT = {"new_species_mean", "frequency_mean"}
# Any probability is also an expectation, so P and E rule out only a few quantities.
_NEVER = {"P": _MEANS | _VARIANCES | _OF_FURTHER_COUNT, "E": _LAWS | _VARIANCES}
_ONLY = {
    "Var": _VARIANCES | {"variance"},
    "Cov": {"covariance", "variance"},
    "Cor": {"correlation"},
}

_HYPHEN = re.compile(r"(?<=[a-z]{2})-(?=[a-z]{2})")
_GIVEN = re.compile(r"\\mid|(?<![(\[])\|(?![)\]=])|;")
_TRANSFORMS = re.compile(
    r"[-+−/!<>≤≥≠]|\^(?!\{(?:\(|\*|\\prime|\\ast|\\star))|\\(?:frac|binom|log|ln|sqrt|[lgn]e)"
    r"|^[(\[][0-9]"
)
_INDEX = re.compile(r"_(?:\{[^{}]*\}|\w)")
_SHIFT = re.compile(r"[^\W\d]\}?[-+−][0-9]")
_VARIABLE = r"(?:[(\[]|\\\{)?[A-Z]_\{?"


def check_label(label: Label, question: OpenQuestion) -> None:
    if problem := _other_operator(label, question) or _other_subject(label, question):
        raise InputError(f"{label.source} is not {question.name}: {problem}")


def _other_operator(label: Label, question: OpenQuestion) -> str | None:
    name, operator = question.name, label.operator or ""
    if name in _NEVER.get(operator, ()) or name not in _ONLY.get(operator, [name]):
        return "ask for the quantity that it names, or drop that side"
    return None


def _other_subject(label: Label, question: OpenQuestion) -> str | None:
    subject, *given = _GIVEN.split(_HYPHEN.sub("", label.arguments), maxsplit=1)
    if question.name in ("predictive", "discovery"):
        is_before = question.is_about_all_counts and re.search(r"\bn-1\}", "".join(given))
        return "n is the number of observations so far, so write n + 1 for n" if is_before else None
    if question.name == "new_species_mean":
        is_total = label.operator and re.fullmatch(rf"{_VARIABLE}(?:n\+m|m\+n)\}}[)\]]?", subject)
        return "it also counts the k species seen so far" if is_total else None
    if question.name not in {"eppf", "peppf", "gibbs_weight", *_OF_A_COUNT}:
        return None
    if not label.operator or question.name not in _OF_A_COUNT:
        # An argument's own index, as in n_{k-1}, shifts nothing.
        is_shifted = question.variables and _SHIFT.search(label.name + _INDEX.sub("", subject))
        return "its sizes are shifted; write it for n and k" if is_shifted else None
    total = "+".join(map(str, question.sizes))
    subject = re.sub(r"_\{(\w)\}", r"_\1", subject).replace(total, "n" if "+" in total else total)
    if _TRANSFORMS.search(subject):
        return "it is about a function of the count, or about other sizes"
    return _other_numbers(subject, question)


def _other_numbers(subject: str, question: OpenQuestion) -> str | None:
    """K_{10} and K_n = 1 need those numbers in the question."""
    count = re.search(r"=([0-9]+)\W*$", subject)
    if count and question.arguments.get("count") != sympy.Integer(count[1]):
        return f"give the count as {count[1]}"
    size = re.match(rf"{_VARIABLE}([0-9]+)([a-z]?)(?![,\w])", subject)
    if not size or len(question.sizes) > 1 or int(size[1]) < 2:
        return None
    if size[2]:
        return "it is about a multiple of the size"
    is_asked = question.meanings.get(SIZE) == sympy.Integer(size[1])
    return None if is_asked else f"give the size as {size[1]}"
