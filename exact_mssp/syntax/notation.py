"""How things are spelled. A new spelling of a sign, a bracket or some layout is added here."""

from exact_mssp.syntax.tex.expansion import BINOMIALS, FRACTIONS
from exact_mssp.syntax.tex.tree import Cursor, Kind

# Each spelling, with what it is and the one text that it has from then on.
SIGNS: dict[str, tuple[Kind, str]] = {
    spelling: (kind, text)
    for kind, text, spellings in [
        (Kind.SIGN, "+", "+"),
        (Kind.SIGN, "-", "- − –"),
        (Kind.TIMES, "*", r"* × \times \ast"),
        (Kind.TIMES, "·", r"· ⋅ ∙ • \cdot \bullet \centerdot"),
        (Kind.DIVIDE, "/", r"/ ÷ \div"),
        (Kind.CARET, "^", "^ **"),
        (Kind.UNDERSCORE, "_", "_"),
        (Kind.FACTORIAL, "!", "!"),
        (Kind.SEPARATOR, ",", ","),
        (Kind.SEPARATOR, ";", ";"),
        (Kind.STOP, ".", "."),
        (Kind.COLON, ":", r": \colon"),
        (Kind.GAP, "&", "&"),
        (Kind.GAP, "quad", r"\quad \qquad"),
        (Kind.GAP, "line", r"\\ \newline"),
        (Kind.BAR, "|", r"| \vert"),
        (Kind.BAR, "given", r"\mid ∣ \given"),
        (Kind.BAR, "left", r"\lvert"),
        (Kind.BAR, "right", r"\rvert"),
        (Kind.OPEN, "(", "("),
        (Kind.CLOSE, "(", ")"),
        (Kind.OPEN, "[", r"[ \lbrack"),
        (Kind.CLOSE, "[", r"] \rbrack"),
        (Kind.OPEN, r"\{", r"\{ \lbrace"),
        (Kind.CLOSE, r"\{", r"\} \rbrace"),
        (Kind.OPEN, "floor", r"\lfloor ⌊"),
        (Kind.CLOSE, "floor", r"\rfloor ⌋"),
        (Kind.OPEN, "ceiling", r"\lceil ⌈"),
        (Kind.CLOSE, "ceiling", r"\rceil ⌉"),
        (Kind.PAIRED, "frac", " ".join(FRACTIONS)),
        (Kind.PAIRED, "binom", " ".join(BINOMIALS)),
        (Kind.INFIX, "frac", r"\over"),
        (Kind.INFIX, "binom", r"\choose"),
        (Kind.INFIX, "atop", r"\atop"),
        (Kind.INFIX, "brack", r"\brack"),
        (Kind.INFIX, "brace", r"\brace"),
        (Kind.INFIX, "min", r"\wedge ∧"),
        (Kind.INFIX, "max", r"\vee ∨"),
        (Kind.INFIX, "cap", r"\cap ∩"),
        (Kind.INFIX, "cup", r"\cup ∪"),
        (Kind.INFIX, "setminus", r"\setminus \backslash"),
        (Kind.BIG, "Sum", r"\sum ∑"),
        (Kind.BIG, "Product", r"\prod ∏"),
        (Kind.INTEGRAL, "", r"\int ∫"),
        (Kind.LIMIT, "", r"\lim"),
        (Kind.ROOT, "2", r"\sqrt √"),
        (Kind.RELATION, "==", r"= == := =: ≔ ≡ \coloneq \coloneqq \eqqcolon \equiv"),
        (Kind.RELATION, "==", r"\triangleq \defeq"),
        (Kind.RELATION, "!=", r"!= ≠ \ne \neq"),
        (Kind.RELATION, "<", r"< \lt"),
        (Kind.RELATION, ">", r"> \gt"),
        (Kind.RELATION, "<=", r"<= ≤ \le \leq \leqslant"),
        (Kind.RELATION, ">=", r">= ≥ \ge \geq \geqslant"),
        (Kind.RELATION, "≈", r"≈ \approx \simeq \doteq \cong"),
        (Kind.RELATION, "≫", r"≫ >> \gg"),
        (Kind.RELATION, "≪", r"≪ << \ll"),
        (Kind.RELATION, "∝", r"∝ \propto"),
        (Kind.RELATION, "~", r"∼ ~ \sim"),
        (Kind.RELATION, "≍", r"≍ \asymp"),
        (Kind.RELATION, "→", r"-> → ⟶ \to \rightarrow \longrightarrow"),
        (Kind.RELATION, "∈", r"∈ \in"),
        (Kind.RELATION, "⊂", r"⊂ ⊆ \subset \subseteq"),
        (Kind.RELATION, "⊃", r"⊃ ⊇ \supset \supseteq"),
        (Kind.RELATION, "∉", r"∉ \notin"),
        (Kind.ARROW, "up", r"\uparrow ↑ \nearrow ↗"),
        (Kind.ARROW, "down", r"\downarrow ↓ \searrow ↘"),
        (Kind.DOTS, "...", r"... .. … ⋯ \dots \ldots \cdots \dotsc \dotsb \dotsm"),
        (Kind.INDICATOR, "1", "𝟙"),
    ]
    for spelling in spellings.split()
}
INEQUALITIES = ("<", "<=", ">", ">=")

# Commands that print a word, or a sign that is read as one.
WORD_COMMANDS = {
    **{rf"\{word}": word for word in ("Pr", "exp", "log", "ln", "min", "max")},
    **dict.fromkeys((r"\infty", "∞"), "oo"),
    **dict.fromkeys((r"\forall", "∀"), "for"),
    **dict.fromkeys((r"\emptyset", r"\varnothing", "∅"), "∅"),
    **dict.fromkeys((r"\iff", r"\Leftrightarrow", r"\Longleftrightarrow", "⟺", "⇔"), "iff"),
    r"\&": "and",
}
# Words that part the clauses of a display. They count even where they are not set upright.
CONNECTIVES = ("where", "with", "and", "for", "if", "when", "whenever", "as", "or", "iff")

# What prints nothing, or only room, with the number of arguments that go with it.
INVISIBLE = {
    **dict.fromkeys((r"\,", r"\;", r"\:", r"\!", r"\>", "\\ ", "\\\n", "~", r"\/"), 0),
    **{
        rf"\{sign}{size}space": 0 for sign in ("", "neg") for size in ("thin", "med", "thick", "en")
    },
    **{rf"\{size}style": 0 for size in ("display", "text", "script", "scriptscript")},
    **dict.fromkeys((r"\limits", r"\nolimits", r"\strut", r"\mathstrut", r"\allowbreak"), 0),
    **dict.fromkeys((r"\nonumber", r"\notag", r"\qedhere", r"\displaybreak", r"\pause"), 0),
    **dict.fromkeys((r"\it", r"\normalfont", r"\small", r"\footnotesize", r"\scriptsize"), 0),
    **dict.fromkeys((r"\tiny", r"\large", r"\Large", r"\normalsize", r"\xspace", r"\hfill"), 0),
    **dict.fromkeys((r"\hspace", r"\vspace", r"\mspace", r"\label", r"\tag", r"\color"), 1),
    **dict.fromkeys((r"\IEEEnonumber", r"\IEEEyesnumber", r"\IEEEyessubnumber"), 0),
    **dict.fromkeys((r"\IEEEnosubnumber", r"\IEEEeqnarraynumspace", r"\MoveEqLeft"), 0),
    **dict.fromkeys((r"\eqlabel", r"\footnote", r"\index", r"\deleted", r"\DIFdel"), 1),
    **dict.fromkeys((r"\phantom", r"\hphantom", r"\vphantom"), 1),
}
# What these commands stand for where a manuscript uses one and its definition is not at hand.
USUAL_MACROS = {
    **dict.fromkeys((r"\E", r"\EE"), r"\mathbb{E}"),
    **dict.fromkeys((r"\P", r"\PP", r"\Prob", r"\prob", r"\pr"), r"\mathbb{P}"),
    **dict.fromkeys((r"\I", r"\1", r"\ind", r"\indicator", r"\one"), r"\mathbb{1}"),
    **dict.fromkeys((r"\iid", r"\simiid", r"\iidsim", r"\simind", r"\indsim"), r"\sim"),
    **{rf"\b{x}": rf"\mathbf\{x}" for x in ("alpha", "beta", "theta", "pi", "phi", "rho", "mu")},
    **{rf"\b{x}": rf"\mathbf {x}" for x in "cnstxyzXYZ"},
    **dict.fromkeys((r"\neg", r"\lnot"), r"\setminus"),  # As in z_{\neg i}.
    r"\ds": r"\displaystyle",
    r"\VAR": r"\mathrm{Var}",
    r"\COV": r"\mathrm{Cov}",
}
SKIPS = (r"\kern", r"\mkern", r"\hskip", r"\mskip")
SIZES = (
    *(r"\left", r"\right", r"\middle"),
    *(rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")),
)
# What only changes the look of its last argument, with the number of arguments before that.
LOOKS = {
    **dict.fromkeys((r"\smash", r"\mathop", r"\mathord", r"\mathbin", r"\mathinner"), 0),
    **dict.fromkeys((r"\mathrel", r"\mathclap", r"\alert", r"\structure"), 0),
    **dict.fromkeys((r"\shoveleft", r"\shoveright", r"\tcboxmath", r"\tcbhighmath"), 0),
    **dict.fromkeys((r"\mathsmaller", r"\mathlarger", r"\hl", r"\added", r"\DIFadd"), 0),
    **dict.fromkeys((r"\uncover", r"\visible", r"\onslide", r"\replaced"), 0),
    **dict.fromkeys((r"\textcolor", r"\colorbox", r"\scalebox"), 1),
    **dict.fromkeys((r"\lefteqn", r"\Aboxed", r"\boxed"), 0),
    **dict.fromkeys((r"\resizebox", r"\IEEEeqnarraymulticol"), 2),
}
# The script on one of these is a remark.
BRACES_WITH_A_REMARK = (r"\underbrace", r"\overbrace")
UPRIGHT = (
    *(r"\mathrm", r"\mathit", r"\mathsf", r"\mathnormal", r"\operatorname", r"\mbox", r"\hbox"),
    *(rf"\text{font}" for font in ("", "rm", "it", "sf", "sc", "bf", "normal", "up")),
)
# The old way to change the font, as in {\rm Var} and {\cal G}.
FONT_SWITCHES = {r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
LABELLED = (r"\overset", r"\underset", r"\stackrel")

CASES_WITH_A_LEFT_SIDE = ("numcases", "subnumcases")
# These stand in the text, and the other displays in mathematics.
WHOLE_DISPLAYS = (
    *("equation", "align", "alignat", "xalignat", "xxalignat", "flalign", "gather", "multline"),
    *("eqnarray", "subeqnarray", "IEEEeqnarray", "displaymath", "math", "dmath", "dgroup"),
    *("empheq", "mathpar", *CASES_WITH_A_LEFT_SIDE),
)
DISPLAYS = (
    *(name for name in WHOLE_DISPLAYS if name not in CASES_WITH_A_LEFT_SIDE),
    *("aligned", "alignedat", "gathered", "lgathered", "multlined", "split", "subequations"),
    *("IEEEeqnarraybox", "array", "matrix", "smallmatrix"),
)
CASES = ("cases", "dcases", "numcases")
_WITH_AN_ARGUMENT = (
    *("alignat", "xalignat", "xxalignat", "alignedat", "array", "tabular", "longtable"),
    *("IEEEeqnarray", "IEEEeqnarraybox", "empheq"),
)
_WITH_AN_OPTION = (*_WITH_AN_ARGUMENT, "matrix", "aligned", "multlined", "dmath", "dgroup")
BRACKETED_MATRICES = {"pmatrix": r"\choose", "bmatrix": r"\brack", "Bmatrix": r"\brace"}


def skip_arguments(display: str, cursor: Cursor) -> None:
    """Pass over what says how the environment is laid out."""
    if display in _WITH_AN_OPTION:
        cursor.option()
    if display in _WITH_AN_ARGUMENT:
        cursor.argument()
