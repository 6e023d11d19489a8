"""Small slips in the LaTeX of a formula."""

import re

_SLIPS = [
    (r"\+", "-"),
    (r"-", "+"),
    (r"\^2", ""),
    (r"_j", "_k"),
    (r"_k", "_j"),
    (r"_\\alpha(?! M)", r"_\beta"),
    (r"_\\beta(?! M)", r"_\alpha"),
    (r"(?<=EPPF}_)0", "1"),
    (r"(?<=EPPF}_)1", "0"),
    (r"(?<=[aoM])_0", "{}"),
]


def mutants(latex):
    """Each formula that has one sign, square or subscript wrong, or one constant off by one."""
    for pattern, slip in _SLIPS:
        for match in re.finditer(pattern, latex):
            own = "_j" if "epsilon" in latex else " "
            yield latex[: match.start()] + slip.replace("{}", own) + latex[match.end() :]
    for match in re.finditer(r"(?<![_\d])\d", latex):
        if not re.search(r"EPPF\}_\d\((1,)?$", latex[: match.start()]):
            for step in (-1, 1):
                yield f"{latex[: match.start()]}{int(match[0]) + step}{latex[match.end() :]}"
