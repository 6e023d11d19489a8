"""The formulas of data/formulas.json, and the names that each one's options give it."""

import itertools
import json
import re
import shlex
from pathlib import Path

import sympy

import exact_mssp as em
from exact_mssp.syntax import equation
from exact_mssp.syntax.binding import NameCheck
from exact_mssp.syntax.formula import Passage, read_name
from exact_mssp.syntax.statement import first_problem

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


def read_equation(text, symbols, arrays=None, where=()):
    binding = NameCheck(symbols, arrays)
    statement = equation.read_equation(Passage.of(text), binding, [*map(Passage.of, where)])
    if problem := first_problem(statement):
        raise problem
    return statement


def read_case(case):
    return read_equation(case["formula"], *names_of(case), option(case, "--where"))


def command_line(case):
    values = [word for word in case["options"][:2] if re.fullmatch(r"\w+=[\d/]+", word)]
    others = case["options"][len(values) :]
    return shlex.join(
        ["verify", case["model"], *values, case["quantity"], case["formula"], *others]
    )


def verify_as(case, formula):
    """The verdict on another formula, in the model's own names, with the options of a case."""
    values = [word for word in case["options"][:2] if re.fullmatch(r"\w+=[\d/]+", word)]
    names = ("sizes", "count", "more", "frequency", "species")
    given = {name: found[0] for name in names if (found := option(case, f"--{name}"))}
    return em.verify(em.read_model(case["model"], values), case["quantity"], formula, **given)
