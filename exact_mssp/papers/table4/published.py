"""Table 4 of arXiv:2503.24004v1, as data. The engine never reads it.

Each cell is LaTeX, which is parsed for the cross-check. The paper's EPPF_{1,0}^{(2)}(2) is
shortened to EPPF_0(2). Its footnotes write alpha for c in GM-DP, and c for sigma in GM-sigma; the
notes here use the processes' own parameters.
"""

from typing import NamedTuple

from exact_mssp.checking.limits import ParameterLimit


class PublishedRow(NamedTuple):
    """Holds one row of Table 4 as the paper prints it.

    A limit column lists alternatives. It is empty if no limit makes the groups independent.
    """

    correlation: str
    tie_across: str
    tie_within: str
    independence: list[ParameterLimit]
    exchangeability: list[ParameterLimit]


def _to(**values: str) -> ParameterLimit:
    return ParameterLimit(values)


def _at(name: str, value: str) -> ParameterLimit:
    return ParameterLimit({name: value}, reached=True)


def _additive(shared: str, own: str, across: str) -> PublishedRow:
    """Return an additive row. These rows are alike but for the parts, in which # is j or k."""
    within = {group: f"{shared}+{own}".replace("#", group) for group in "jk"}
    below = rf"\sqrt{{\left({within['j']}\right)\left({within['k']}\right)}}"
    limits = [_at("epsilon", "0")], [_at("epsilon", "1")]
    return PublishedRow(rf"\frac{{{across}}}{{{below}}}", across, within["j"], *limits)


_PHI_0, _PHI_1 = r"\mathrm{EPPF}_0(2)", r"\mathrm{EPPF}_1(2)"
_HSSP_WITHIN = rf"{_PHI_1}+\mathrm{{EPPF}}_1(1,1)\,{_PHI_0}"
_HPY_SUM = r"(1-\sigma\sigma_0)+\alpha(1-\sigma_0)+\alpha_0(1-\sigma)"
_HDM_SUM = r"(1+\rho M)(1+\rho_0 M_0)-\rho\rho_0(M-1)(M_0-1)"

TABLE_4 = {
    "HDP": PublishedRow(
        r"\frac{1+\alpha}{1+\alpha+\alpha_0}",
        r"\frac{1}{1+\alpha_0}",
        r"\frac{1+\alpha+\alpha_0}{(1+\alpha)(1+\alpha_0)}",
        [_to(alpha_0="oo")],
        [_to(alpha="oo")],
    ),
    "HPY": PublishedRow(
        rf"\frac{{(1+\alpha)(1-\sigma_0)}}{{{_HPY_SUM}}}",
        r"\frac{1-\sigma_0}{1+\alpha_0}",
        rf"\frac{{{_HPY_SUM}}}{{(1+\alpha)(1+\alpha_0)}}",
        [_to(alpha_0="oo")],
        [_to(alpha="oo"), _to(sigma="1")],
    ),
    "HDM": PublishedRow(
        rf"\frac{{(1+\rho_0)(1+\rho M)}}{{{_HDM_SUM}}}",
        r"\frac{1+\rho_0}{1+\rho_0 M_0}",
        rf"\frac{{{_HDM_SUM}}}{{(1+\rho M)(1+\rho_0 M_0)}}",
        [_to(M_0="oo")],
        [_to(M="oo")],
    ),
    "HGN": PublishedRow(
        r"\frac{\gamma_0(\gamma+1)}{\gamma+\gamma_0}",
        r"\frac{2\gamma_0}{\gamma_0+1}",
        r"\frac{2(\gamma+\gamma_0)}{(\gamma+1)(\gamma_0+1)}",
        [_to(gamma_0="0")],
        [_to(gamma="0")],
    ),
    "HSSP": PublishedRow(
        rf"\frac{{{_PHI_0}}}{{{_HSSP_WITHIN}}}",
        _PHI_0,
        _HSSP_WITHIN,
        [_at(_PHI_0, "0")],
        [_at(_PHI_1, "0")],
    ),
    "NDP": PublishedRow(
        r"\frac{1}{1+\alpha}",
        r"\frac{1}{(1+\alpha)(1+\beta)}",
        r"\frac{1}{1+\beta}",
        [_to(alpha="oo")],
        [_to(alpha="0")],
    ),
    "NPY": PublishedRow(
        r"\frac{1-\sigma_\alpha}{1+\alpha}",
        r"\frac{(1-\sigma_\alpha)(1-\sigma_\beta)}{(1+\alpha)(1+\beta)}",
        r"\frac{1-\sigma_\beta}{1+\beta}",
        [_to(alpha="oo"), _to(sigma_alpha="1")],
        [_to(alpha="0", sigma_alpha="0")],
    ),
    "NDM": PublishedRow(
        r"\frac{1+\rho_\alpha}{1+\rho_\alpha M_\alpha}",
        r"\frac{(1+\rho_\alpha)(1+\rho_\beta)}{(1+\rho_\alpha M_\alpha)(1+\rho_\beta M_\beta)}",
        r"\frac{1+\rho_\beta}{1+\rho_\beta M_\beta}",
        [_to(M_alpha="oo")],
        [_to(M_alpha="1")],
    ),
    "NGN": PublishedRow(
        r"\frac{2\gamma_\alpha}{\gamma_\alpha+1}",
        r"\frac{4\gamma_\alpha\gamma_\beta}{(\gamma_\alpha+1)(\gamma_\beta+1)}",
        r"\frac{2\gamma_\beta}{\gamma_\beta+1}",
        [_to(gamma_alpha="0")],
        [_to(gamma_alpha="1")],
    ),
    "NSSP": PublishedRow(
        _PHI_0, rf"{_PHI_0}\,{_PHI_1}", _PHI_1, [_at(_PHI_0, "0")], [_at(_PHI_0, "1")]
    ),
    "+DP": _additive(
        r"\frac{\epsilon_#^2}{1+\alpha_0}",
        r"\frac{(1-\epsilon_#)^2}{1+\alpha_#}",
        r"\frac{\epsilon_j\epsilon_k}{1+\alpha_0}",
    ),
    "+PY": _additive(
        r"\frac{\epsilon_#^2(1-\sigma_0)}{1+\alpha_0}",
        r"\frac{(1-\epsilon_#)^2(1-\sigma_#)}{1+\alpha_#}",
        r"\frac{\epsilon_j\epsilon_k(1-\sigma_0)}{1+\alpha_0}",
    ),
    "+DM": _additive(
        r"\frac{\epsilon_#^2(1+\rho_0)}{1+\rho_0 M_0}",
        r"\frac{(1-\epsilon_#)^2(1+\rho_#)}{1+\rho_# M_#}",
        r"\frac{\epsilon_j\epsilon_k(1+\rho_0)}{1+\rho_0 M_0}",
    ),
    "+GN": _additive(
        r"\frac{2\epsilon_#^2\gamma_0}{\gamma_0+1}",
        r"\frac{2(1-\epsilon_#)^2\gamma_#}{\gamma_#+1}",
        r"\frac{2\epsilon_j\epsilon_k\gamma_0}{\gamma_0+1}",
    ),
    "+SSP": _additive(
        rf"\epsilon_#^2\,{_PHI_0}",
        rf"(1-\epsilon_#)^2\,{_PHI_1}",
        rf"\epsilon_j\epsilon_k\,{_PHI_0}",
    ),
    "GM-DP": PublishedRow(
        r"\frac{(1-z)c}{1+c}\,{}_3F_2(a,1,1;b,b;1)",
        r"\frac{(1-z)c}{(1+c)^2}\,{}_3F_2(a,1,1;b,b;1)",
        r"\frac{1}{1+c}",
        [_at("z", "1")],
        [_at("z", "0")],
    ),
    # The paper leaves this row's two limits empty.
    "GM-sigma": PublishedRow(
        r"(1-z)\,G", r"(1-z)(1-\sigma)\,G", r"1-\sigma", [_at("z", "1")], [_at("z", "0")]
    ),
    "HHDP": PublishedRow(
        r"1-\frac{\alpha\beta_0}{(1+\alpha)(\beta_0+\beta+1)}",
        r"\frac{1}{\beta_0+1}+\frac{\beta_0}{(1+\alpha)(1+\beta)(1+\beta_0)}",
        r"\frac{1+\beta+\beta_0}{(1+\beta)(1+\beta_0)}",
        [_to(alpha="oo", beta_0="oo")],
        [_to(alpha="0")],
    ),
    "nCAM": PublishedRow(
        r"1-\frac{\beta\alpha}{(2\beta+1)(1+\alpha)}",
        r"\frac{1}{1+\alpha}\left(\frac{1}{1+\beta}+\frac{\alpha}{2\beta+1}\right)",
        r"\frac{1}{1+\beta}",
        [],
        [_to(alpha="0")],
    ),
}

# The names that the footnotes define.
DEFINITIONS = {
    "GM-DP": {"a": "2+c(1-z)", "b": "2+c"},
    "GM-sigma": {
        "G": r"\frac{1}{\sigma}\int_0^1\frac{w^{1/\sigma-1}}{1+z(1-w^{1/\sigma})^\sigma-z(1-w)}\,dw"
    },
}
