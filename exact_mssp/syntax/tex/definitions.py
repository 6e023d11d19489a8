"""Reads the commands that define other commands."""

from __future__ import annotations

import re
from collections.abc import Callable

from exact_mssp.syntax.tex import acronyms
from exact_mssp.syntax.tex.meanings import Builtin, Macro, Meaning, Scopes, Unknown
from exact_mssp.syntax.tex.stream import Stream
from exact_mssp.syntax.tex.tokens import Token, spelling
from exact_mssp.syntax.tex.unprinted import LEFT_OUT
from exact_mssp.terms.names import GREEK, spelled_out

Definitions = dict[str, Meaning]

# LaTeX's own commands that a formula may use, or that an author may take for free.
_STANDARD = re.compile(
    r"\\([abcdijklortuvHLOPS]|aa|ae|ss|th|[dt]?frac|binom|sqrt|cdot|times|div|exp|log|ln|int"
    r"|infty|ell|left|right|over|ensuremath|mathrm|text)"
)


def is_standard(name: str) -> bool:
    return spelled_out(name) in GREEK or bool(_STANDARD.fullmatch(name))


def _is_taken(name: str, scopes: Scopes) -> bool:
    return scopes.is_defined(name) or is_standard(name)


def _name(stream: Stream) -> str:
    stream.accept("*")
    return spelling(stream.argument())


def _latex_macro(name: str, stream: Stream) -> Meaning:
    """Read a macro from the [2][default]{body} that follows its name."""
    count = spelling(stream.option() or []) or "0"
    default, body = stream.option(), stream.argument()
    if not re.fullmatch("[0-9]", count):
        return Unknown(f"the definition of {name} is not understood")
    return Macro(body, ((),) * int(count), default)


def _renewcommand(stream: Stream, _: Scopes) -> Definitions:
    name = _name(stream)
    return {name: _latex_macro(name, stream)}


def _newcommand(stream: Stream, scopes: Scopes) -> Definitions:
    name = _name(stream)
    macro = _latex_macro(name, stream)
    if _is_taken(name, scopes) and not _is_repeated(macro, scopes.meaning(name)):
        return {name: Unknown(rf"LaTeX refuses \newcommand for {name}, which is already defined")}
    return {name: macro}


def _is_repeated(new: Meaning, old: Meaning) -> bool:
    if not (isinstance(new, Macro) and isinstance(old, Macro)):
        return False
    is_simple = new.default is None and old.default is None and new.endings == old.endings
    return is_simple and spelling(new.body) == spelling(old.body)


def _providecommand(stream: Stream, scopes: Scopes) -> Definitions:
    name = _name(stream)
    macro = _latex_macro(name, stream)
    return {} if _is_taken(name, scopes) else {name: macro}


def _operator(stream: Stream, _: Scopes) -> Definitions:
    name = _name(stream)
    font, opening, closing = (Token(text, stream.place) for text in (r"\mathrm", "{", "}"))
    return {name: Macro([font, opening, *stream.argument(), closing])}


def _paired_delimiter(stream: Stream, _: Scopes) -> Definitions:
    name, opening, closing = _name(stream), stream.argument(), stream.argument()
    left, right, *parameter = (Token(x, stream.place) for x in (r"\left", r"\right", "#", "1"))
    return {name: Macro([left, *opening, *parameter, right, *closing], ((),), may_have_star=True)}


def _column_type(stream: Stream, _: Scopes) -> Definitions:
    name = _name(stream)
    return {column_type(name): _latex_macro(name, stream)}


def column_type(letter: str) -> str:
    """Return the name under which a column type is defined, which no command can have."""
    return f"column type {letter}"


def _environment(stream: Stream, _: Scopes) -> Definitions:
    name = _name(stream)
    opening = _latex_macro(name, stream)
    return {f"\\{name}": opening, rf"\end{name}": Macro(stream.argument())}


def _environment_with_a_body(stream: Stream, _: Scopes) -> Definitions:
    r"""Read a definition by the package environ, which puts the content in the place of \BODY.

    An environment whose definition has no \BODY is left out.
    """
    name = _name(stream)
    macro = _latex_macro(name, stream)
    if isinstance(macro, Macro) and all(token.text != r"\BODY" for token in macro.body):
        return {f"\\{name}": LEFT_OUT}
    return {}


def _left_out(argument_count: int, ending: str = "") -> Callable[[Stream, Scopes], Definitions]:
    def read(stream: Stream, _: Scopes) -> Definitions:
        own = spelling(stream.option() or [])
        name = _name(stream) + ending
        for _argument in range(argument_count):
            while stream.option() is not None:
                pass
            stream.argument()
        return {f"\\{own if ending and own else name}": LEFT_OUT}

    return read


def _kept(stream: Stream, _: Scopes) -> Definitions:
    name = _name(stream)
    return {f"\\{name}": Macro([]), rf"\end{name}": Macro([])}


def _theorem(stream: Stream, _: Scopes) -> Definitions:
    r"""Read \newtheorem as an environment that has the name of its title, whatever its own."""
    name = _name(stream)
    stream.option()
    title = spelling(stream.argument()).capitalize()
    if not title.isalpha():
        return {}
    opening, closing = (Token(rf"\{x}{{{title}}}", stream.place) for x in ("begin", "end"))
    return {f"\\{name}": Macro([opening]), rf"\end{name}": Macro([closing])}


def _def(stream: Stream, _: Scopes) -> Definitions:
    name = stream.take().text
    prefix: list[str] = []
    endings: list[list[str]] = []
    while (text := stream.take().text) != "{":
        if text == "#" and stream.peek().isdigit():
            stream.take()
            endings.append([])
        else:
            (endings[-1] if endings else prefix).append(text)
    body = stream.until(["}"])
    if prefix or any("#" in ending for ending in endings):
        return {name: Unknown(f"the parameters of {name} are not understood")}
    return {name: Macro(body, tuple(map(tuple, endings)))}


def _edef(stream: Stream, scopes: Scopes) -> Definitions:
    r"""Read \edef, which fixes the body's macros at once; followed if they take no arguments."""
    [(name, macro)] = _def(stream, scopes).items()
    if not isinstance(macro, Macro):
        return {name: macro}
    body: list[Token] = []
    for token in macro.body:
        meaning = scopes.meaning(token.text)
        body += meaning.body if isinstance(meaning, Macro) and not meaning.endings else [token]
    if any(scopes.is_defined(t.text) or t.text.startswith((r"\if", r"\noexp")) for t in body):
        return {name: Unknown(rf"the \edef of {name} is not followed")}
    return {name: macro._replace(body=body)}


def _let(stream: Stream, scopes: Scopes) -> Definitions:
    name = stream.take().text
    stream.accept("=")
    stream.skip_blanks()
    return {name: scopes.meaning(stream.take().text)}


def _copy(stream: Stream, scopes: Scopes) -> Definitions:
    name = _name(stream)
    return {name: scopes.meaning(_name(stream))}


def _newif(stream: Stream, _: Scopes) -> Definitions:
    name = stream.take().text
    switch = name.removeprefix(r"\if")
    definitions: Definitions = {name: Builtin(r"\iffalse")}
    for value in ("true", "false"):
        body = [Token(text, stream.place) for text in (r"\let", name, rf"\if{value}")]
        definitions[f"\\{switch}{value}"] = Macro(body)
    return definitions


def _not_followed(argument_count: int) -> Callable[[Stream, Scopes], Definitions]:
    def read(stream: Stream, _: Scopes) -> Definitions:
        # \csdef and its like take the name without its backslash.
        name = "\\" + _name(stream).removeprefix("\\")
        for _argument in range(argument_count):
            stream.option()
            stream.argument()
        return {name: Unknown(f"{name} is defined in a way that is not followed")}

    return read


def _expl3(stream: Stream, scopes: Scopes) -> Definitions:
    """Skip expl3 code: a program, which may redefine any command that it mentions."""
    names = set()
    while stream.peek() not in ("", r"\ExplSyntaxOff"):
        names.add(stream.take().text)
    return {
        name: Unknown(rf"{name} may be redefined after \ExplSyntaxOn")
        for name in names
        if scopes.is_defined(name) or (spelled_out(name) in GREEK and name.startswith("\\"))
    }


def _etoolbox(*scopes: str) -> list[str]:
    """Return the names of etoolbox's commands of these kinds.

    They come in four kinds: plain, expanding (e), global (g) and both (x).
    """
    forms = (r"\cs%sdef", r"\%sappto", r"\%spreto", r"\cs%sappto", r"\cs%spreto")
    return [form % scope for form in forms for scope in scopes]


_SET_TO_ONE_ARGUMENT = (
    *_etoolbox("", "e", "g", "x"),
    *(r"\cslet", r"\csletcs", r"\letcs", r"\@namedef", r"\g@addto@macro"),
    *(r"\pgfmathsetmacro", r"\pgfmathtruncatemacro", r"\FPset", r"\FPeval"),
)
GLOBAL = (
    *acronyms.READERS,
    r"\newtheorem",
    r"\gdef",
    r"\xdef",
    r"\g@addto@macro",
    *_etoolbox("g", "x"),
)
READERS: dict[str, Callable[[Stream, Scopes], Definitions]] = {
    r"\newcommand": _newcommand,
    r"\newrobustcmd": _newcommand,
    r"\renewcommand": _renewcommand,
    r"\renewrobustcmd": _renewcommand,
    r"\DeclareRobustCommand": _renewcommand,
    r"\providecommand": _providecommand,
    r"\DeclareMathOperator": _operator,
    r"\newenvironment": _environment,
    r"\renewenvironment": _environment,
    **dict.fromkeys((r"\NewEnviron", r"\RenewEnviron"), _environment_with_a_body),
    **dict.fromkeys((r"\excludecomment", r"\excludeversion"), _left_out(0)),
    **dict.fromkeys((r"\includecomment", r"\includeversion"), _kept),
    **dict.fromkeys((r"\lstnewenvironment", r"\DefineVerbatimEnvironment"), _left_out(2)),
    r"\newtcblisting": _left_out(1),
    r"\newminted": _left_out(1, "code"),
    r"\newtheorem": _theorem,
    **acronyms.READERS,
    r"\def": _def,
    r"\gdef": _def,
    r"\edef": _edef,
    r"\xdef": _edef,
    r"\let": _let,
    r"\LetLtxMacro": _copy,
    r"\NewCommandCopy": _copy,
    r"\RenewCommandCopy": _copy,
    r"\DeclareCommandCopy": _copy,
    r"\newif": _newif,
    r"\chardef": _not_followed(0),
    r"\mathchardef": _not_followed(0),
    r"\futurelet": _not_followed(0),
    r"\ExplSyntaxOn": _expl3,
    r"\protected@edef": _edef,
    **dict.fromkeys(_SET_TO_ONE_ARGUMENT, _not_followed(1)),
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\newcolumntype": _column_type,
    r"\DeclareMathSymbol": _not_followed(3),
    r"\apptocmd": _not_followed(3),
    r"\pretocmd": _not_followed(3),
    r"\patchcmd": _not_followed(4),
    **{
        f"\\{verb}{kind}DocumentCommand": _not_followed(2)
        for verb in ("New", "Renew", "Provide", "Declare")
        for kind in ("", "Expandable")
    },
}
