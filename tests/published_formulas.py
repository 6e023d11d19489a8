"""The formulas of data/formulas.json, and the names that each one's options give it."""

import itertools
import json
from pathlib import Path

import sympy

from exact_mssp.notation.equation import read_equation, read_name

CASES = json.loads((Path(__file__).parent / "data/formulas.json").read_text(encoding="utf-8"))
PARAMETERS = {
    "DP": "alpha",
    "PY": "sigma alpha",
    "DM": "rho M",
    "GN": "gamma",
    "NGG": "sigma beta",
    "HDP": "alpha alpha_0",
    "HPY": "sigma alpha sigma_0 alpha_0",
    "NDP": "alpha beta",
    "nCAM": "alpha beta",
    "+DP": "epsilon_1 alpha_0 alpha_1",
    "GM-DP": "c z",
}


def option(case, name):
    options = case["options"]
    return [value for flag, value in itertools.pairwise(options) if flag == name]


def names_of(case):
    names = [*PARAMETERS[case["model"]].split(), "n", "k", "m", "J", "P_0(A)"]
    names += [name for sizes in option(case, "--sizes") for name in sizes.split(",")]
    names += option(case, "--species")
    model = {name: sympy.Symbol(name) for name in names if not name.isdigit()}
    symbols, arrays = dict(model), {"n": "n"}
    for renaming in option(case, "--notation"):
        given, meant = map(read_name, renaming.split("="))
        if meant == "P_0":
            symbols[f"{given}(A)"] = model["P_0(A)"]
        elif meant == "n_i":
            arrays[given.partition("_")[0]] = "n"
        else:
            symbols[given] = model[meant]
    return symbols, arrays


def read_case(case):
    return read_equation(case["formula"], *names_of(case), option(case, "--where"))
