"""What the LaTeX of a table's cell says, without its typesetting and its footnote marks."""

import contextlib
import re
from collections.abc import Iterator

from exact_mssp.errors import InputError
from exact_mssp.files.tabular import Macro, expand
from exact_mssp.notation.names import GREEK, spelled_out

_MARK = r"(?:\\(?:star|ast|dagger|ddagger|dag|ddag|S|P)(?![A-Za-z])|\*)"
_MARKS = re.compile(
    rf"\$\s*(?:\{{\}})?\^(?:\{{[^{{}}]*\}}|\w|{_MARK})\s*\$(?=\s*$)"
    rf"|(?:\{{\}}|\\[,;! ])*\^\s*(?:{_MARK}|\{{(?:\s|\\[,!]|{_MARK})+\}})"
    r"|\\footnotemark(?:\[\d+\])?|\\(?:cellcolor|color)(?:\[\w+\])?\{[^{}]*\}"
    r"|\\rule(?:\[[^\]]*\])?\{[^{}]*\}\{[^{}]*\}"
    r"|\\(?:tiny|scriptsize|footnotesize|small|normalsize|[lL]arge"
    r"|centering|strut|xspace|bfseries)\b"
)
_DROPPED = {
    **dict.fromkeys((r"\tnote", r"\footnote", r"\textsuperscript", r"\label"), Macro(1, "")),
    **dict.fromkeys((r"\cite", r"\citep", r"\citet"), Macro(1, "")),
    **dict.fromkeys((r"\makecell", r"\mbox", r"\shortstack", r"\thead"), Macro(1, "#1")),
    **dict.fromkeys((r"\scalebox", r"\textcolor"), Macro(2, "#2")),
    **dict.fromkeys((r"\multirow", r"\resizebox"), Macro(3, "#3")),
}
_MATH = re.compile(r"(?<!\\)\$([^$]+)\$|\\\((.+?)\\\)", re.DOTALL)
_FILLER = frozenset(
    [
        "p",
        "pr",
        "prob",
        "probability",
        "of",
        "a",
        "the",
        "tie",
        "ties",
        "group",
        "groups",
        "sample",
        "samples",
        "populations",
    ]
)


def expanded(text: str, macros: dict[str, Macro]) -> str:
    """Text around the formulas, in which a macro that cannot be expanded does no harm."""
    with contextlib.suppress(InputError):
        return expand(text, macros)
    return text


def _bare(text: str) -> str:
    return _MARKS.sub("", expand(text, _DROPPED)).strip()


def words(text: str) -> str:
    """A label or a heading as plain words."""
    text = re.sub(r"\\\\|~|\\[ ,]", " ", _bare(text))
    text = re.sub(r"\\[A-Za-z]+", lambda m: m[0][1:] if m[0][1:] in GREEK else "", text)
    text = re.sub(r"\\(.)|[${}]", lambda m: m[1] or "", text)
    return " ".join(text.replace("--", "-").split()).rstrip("*†‡ ")


def key(label: str) -> str:
    """What labels are matched by."""
    return (
        "".join(map(spelled_out, words(label) if "\\" in label else label)).lower().replace(" ", "")
    )


def quantity_in(heading: str) -> str | None:
    terms = [term for term in re.findall("[a-z]+", heading.lower()) if term not in _FILLER]
    if terms[:1] in (["cor"], ["corr"], ["correlation"]):
        return "correlation"
    return {"across": "tie_across", "between": "tie_across", "within": "tie_within"}.get(
        " ".join(terms)
    )


def is_blank(text: str) -> bool:
    return (
        re.fullmatch(r"(?:[\s$~{}—–-]|\\text(?:e[mn]dash)?|n/?a)*", _bare(text).lower()) is not None
    )


def formula(text: str) -> str:
    """A cell as one piece of mathematics, whether it was written in one, in several or in none."""
    pieces = re.sub(r"(?<!\\)\$|\\[()]", " ", _bare(text))
    return f"${pieces}$"


def definitions(notes: str) -> Iterator[tuple[str, str]]:
    """Each `name = formula` in the mathematics of a table's notes."""
    for match in _MATH.finditer(notes):
        math = re.sub(r"\\displaystyle|\\q?quad", " ", match[1] or match[2])
        for statement in re.split(r",(?=[^,=()]*=)", math):
            name, equals, body = statement.replace(":=", "=").partition("=")
            if (
                equals
                and "=" not in body
                and re.fullmatch(r"\\?[A-Za-z].*", name.strip(), re.DOTALL)
            ):
                yield "".join(name.split()), body.rstrip(" .,")
