"""Derives values of a pEPPF from the model's definition, in steps that a reader can follow.

A construction's own rule is run on a solver that gives a symbol for each chance of a part. That
lists the latent cases, with the chance of each. The symbols are then derived in the same way.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy

from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.arithmetic.unexpanded import Unexpanded
from exact_mssp.errors import InputError
from exact_mssp.formulas.definitions import WordsAndFormulas, case_in_words, definition_of
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.models.splits import BetaSplit, Split
from exact_mssp.models.ssp import SSP
from exact_mssp.partitions.counts import (
    Blocks,
    Columns,
    Sizes,
    as_rows,
    canonical,
    matrix_text,
    pooled,
    row_sums,
    seen_columns,
    subtract,
)
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.proofs.written import Argument, Equalities, Fact, NoArgumentError
from exact_mssp.quantities.construction import Augmented
from exact_mssp.quantities.latent_states import CountedSample
from exact_mssp.quantities.open_question import OpenQuestion, derived_formula
from exact_mssp.terms.names import FREE_CHANCE
from exact_mssp.terms.random import BLOCK, SPECIES

Rows = Sequence[Sequence[int]]
# The words for a case, and its chance.
LatentCase = tuple[str, sympy.Expr]

_MOST_STEPS, _MOST_OBSERVATIONS = 80, 8
_NOTATION = (
    " is the chance of one partition with the counts in its brackets. A comma separates species, "
    "and a semicolon groups. So ",
    Abbreviation("p(2)"),
    " is the chance that two observations of the first group tie, and ",
    Abbreviation("p(1;1)"),
    " that one from each of two groups do.",
)


def with_chances_shown(formula: sympy.Expr | Equalities) -> sympy.Expr | Equalities:
    """Return a formula or an equation with each unknown chance of any mSSP as its symbol."""
    if isinstance(formula, Equalities):
        return Equalities(*map(with_chances_shown, formula))
    return formula.replace(FREE_CHANCE, lambda *rows: Abbreviation(f"p({matrix_text(rows)})"))


class Derivation:
    """Derives chances under one model, and records the steps for a written proof.

    `facts` are the definitions that it uses, and `steps` give each chance after its parts. `values`
    has the value of each symbol, and `name_of` gives a model's name in LaTeX.
    """

    def __init__(self, model: Process, name_of: Callable[[Process], sympy.Expr]) -> None:
        self._model, self._name_of = model, name_of
        meaning = _OF_ONE if model.is_one_measure else _NOTATION
        self.notation = Fact(("The letter ", Abbreviation("p"), *meaning))
        self.facts = [self.notation]
        self.steps: list[Fact] = []
        self.values: dict[sympy.Expr, sympy.Expr] = {}
        # Whether any value has come from more than the model's own word for it.
        self.has_an_argument = False
        self._labels: dict[str, Process] = {}

    def chance(self, columns: Columns) -> sympy.Expr:
        """Return the symbol for the model's chance of these counts, once it has been derived."""
        return self._chance(self._model, "", columns)

    def argument(self, more_facts: Sequence[Fact] = ()) -> Argument:
        """Return the argument as it is shown, with a symbol for each unknown chance of an mSSP."""
        steps = [x._replace(equations=[*map(with_chances_shown, x.equations)]) for x in self.steps]
        return Argument([*self.facts, *more_facts], steps)

    def value_of(self, formula: sympy.Expr) -> sympy.Expr:
        return unguarded(readable(formula.xreplace(self.values)))

    def _chance(self, model: Process, label: str, columns: Columns) -> sympy.Expr:
        if (size := sum(map(sum, columns))) <= 1:
            return sympy.S.One
        if size > _MOST_OBSERVATIONS or len(self.steps) > _MOST_STEPS:
            raise NoArgumentError
        rows = _plainest(model, seen_columns(columns))
        symbol = Abbreviation(f"{_letter(label)}({matrix_text(rows)})")
        if symbol not in self.values:
            if label not in self._labels:
                self._labels[label] = model
                self.facts += self._definition(model, label)
            rows = [*rows, *[(0,) * len(rows[0])] * ((model.group_count or 0) - len(rows))]
            self._derive(symbol, model, label, rows)
        return symbol

    def _definition(self, model: Process, label: str) -> Iterator[Fact]:
        letter, name = Abbreviation(_letter(label)), self._name_of(model)
        words: WordsAndFormulas = (
            ["Write ", letter, " for the chances under ", name]
            if label
            else ["The model is ", name]
        )
        words += [". ", *definition_of(model)]
        if (split := getattr(model, "endless_split", None)) is not None:
            yield from _of_sticks(words, split, self._name_of)
        elif (formula := _product_form(model)) is not None:
            eppf = Equalities(Abbreviation(rf"{_letter(label)}(n_1,\ldots,n_k)"), formula)
            yield Fact(
                (*words, "For ", _N, " observations in ", SPECIES, " species, its EPPF is"), [eppf]
            )
        elif hasattr(model, "laplace_exponent"):
            yield _of_random_masses(words, model)
        else:
            yield Fact(tuple(words))

    def _derive(self, symbol: sympy.Expr, model: Process, label: str, rows: Rows) -> None:
        columns, value = tuple(zip(*rows)), unguarded(model.peppf(rows))
        sizes = row_sums(columns, len(rows))
        parts: Any = _Parts(self, model, label)
        if isinstance(model, Augmented):
            value = self._add_up(
                symbol, [*_latent_cases(model, CountedSample(columns, sizes, parts))], value
            )
        elif (split := getattr(model, "endless_split", None)) is not None:
            self._by_the_first_stick(symbol, model, label, split, columns, value)
        elif definition_of(model):
            sides = Equalities(symbol, model.probability(columns, sizes, parts), value)
            self.steps.append(Fact("By its definition,", [sides]))
            self.has_an_argument = True
        else:
            self._from_a_formula(symbol, model, columns, value)
        self.values[symbol] = value

    def _add_up(
        self, symbol: sympy.Expr, cases: Sequence[LatentCase], value: sympy.Expr
    ) -> sympy.Expr:
        """Return the value, or the sum of the cases if that is shorter."""
        self.has_an_argument = True
        if len(cases) == 1:
            self.steps.append(
                Fact((f"{cases[0][0]}, so",), [Equalities(symbol, cases[0][1], value)])
            )
            return value
        values = self._list_the_cases(symbol, cases)
        value = min(value, sympy.Add(*values), key=sympy.count_ops)
        total = sympy.Add(*filter(None, values), evaluate=False)
        self.steps.append(Fact(("Adding these,",), [Equalities(symbol, total, value)]))
        return value

    def _list_the_cases(self, symbol: sympy.Expr, cases: Sequence[LatentCase]) -> list[sympy.Expr]:
        values = [self.value_of(chance) for _, chance in cases]
        for number, ((words, chance), value) in enumerate(zip(cases, values), 1):
            start = ("For ", symbol, f" there are {len(cases)} cases. ") if number == 1 else ()
            self.steps.append(Fact((*start, f"({number}) {words}:"), [Equalities(chance, value)]))
        return values

    def _by_the_first_stick(
        self,
        symbol: sympy.Expr,
        model: Process,
        label: str,
        split: Split,
        columns: Columns,
        value: sympy.Expr,
    ) -> None:
        sizes, cases = row_sums(columns, len(columns[0])), []
        for d, column in enumerate(columns):
            others = self._chance(model, label, columns[:d] + columns[d + 1 :])
            taking = self._moment(split, column, subtract(sizes, column))
            which = f"species {d + 1}" if len(columns) > 1 else "all the observations"
            cases.append((f"The first atom takes {which}", taking * others))
        passing = self._moment(split, (0,) * len(sizes), sizes)
        cases.append(("It takes none, and all start afresh at the second", passing * symbol))
        *values, _ = self._list_the_cases(symbol, cases)
        solved = sympy.Add(*values, evaluate=False) / sympy.Add(
            1, -self.values[passing], evaluate=False
        )
        self.steps.append(
            Fact(("Adding these, and solving,",), [Equalities(symbol, solved, value)])
        )
        self.has_an_argument = True

    def _moment(self, split: Split, left: Sizes, right: Sizes) -> sympy.Expr:
        factors = [
            base + f"^{{{power}}}" * (power > 1)
            for j, powers in enumerate(zip(left, right), 1)
            for base, power in zip((f"V_{j}", f"(1-V_{j})"), powers)
            if power
        ]
        symbol = Abbreviation(f"E[{' '.join(factors)}]")
        self.values[symbol] = self.value_of(split.moment(left, right, Unexpanded()))
        return symbol

    def _from_a_formula(
        self, symbol: sympy.Expr, model: Process, columns: Columns, value: sympy.Expr
    ) -> None:
        sides = [symbol, value]
        if _product_form(model) is not None:
            size, species = sum(map(sum, columns)), len(columns)
            at = Abbreviation(f"n = {size}"), " and ", Abbreviation(f"k = {species}")
            words: WordsAndFormulas = ["With ", *at, ", the EPPF gives"]
        elif hasattr(model, "laplace_exponent"):
            words = ["The integral for these counts, whose value is taken as known, is"]
            sides.insert(1, _integral(model, columns))
        elif isinstance(model, AnyProcess) or (isinstance(model, SSP) and not model.is_users_own):
            if value.func == FREE_CHANCE:  # It is shown as its symbol.
                return
            words = ["By the addition rule," if value.is_Add else "That EPPF has"]
        else:
            words = ["This value of the model is taken as known, and is not derived here:"]
            self.steps.append(Fact(tuple(words), [Equalities(*sides)]))
            return
        self.steps.append(Fact(tuple(words), [Equalities(*sides)]))
        self.has_an_argument = True

    def of_a_part(self, whole: Process, label: str, part: Process, columns: Columns) -> sympy.Expr:
        """Return the symbol for a part's chance. It is named after the part's argument."""
        names = [name for name, argument in whole.arguments().items() if argument is part]
        own = names[0] if names else "group"
        if not names and not whole.treats_groups_alike:
            groups = enumerate((whole.groups[j] for j in range(whole.group_count or 9)), 1)  # type: ignore[attr-defined]
            own += f" {next(j for j, measure in groups if measure == part)}"
        return self._chance(
            part, own if self._labels.get(own, part) == part else f"{label} {own}", columns
        )


class _Parts:
    """Stands in for the solver, and gives a symbol for each chance of a part."""

    def __init__(self, derivation: Derivation, whole: Process, label: str) -> None:
        self.field, self._derivation, self._whole, self._label = (
            Unexpanded(),
            derivation,
            whole,
            label,
        )

    def peppf(self, part: Process, columns: Columns, sizes: Sizes) -> sympy.Expr:
        return self._derivation.of_a_part(self._whole, self._label, part, columns)

    def eppf(self, part: Process, blocks: Blocks) -> sympy.Expr:
        return self.peppf(part, tuple((size,) for size in blocks), (sum(blocks),))


def _latent_cases(model: Augmented, counts: CountedSample[sympy.Expr]) -> Iterator[LatentCase]:
    states = counts.states(model.latent)
    for state, ways in states.every():
        words = case_in_words(model.latent, state) + f", in any of {ways} ways" * (ways > 1)
        yield words, ways * model.joint(*states.cut(state))


def _letter(label: str) -> str:
    return rf"p_{{\text{{{label.strip()}}}}}" if label else "p"


def _plainest(model: Process, columns: Columns) -> Rows:
    """Return the fewest rows that have the same chance."""
    if model.is_one_measure:
        return [pooled(columns)]
    rows = [*as_rows(canonical(columns), len(columns[0]))]
    while not any(rows[-1]):
        rows.pop()
    return [*filter(any, rows)] if model.treats_groups_alike else rows


_N = sympy.Symbol("n")
_OF_ONE = (" is the chance of one partition with the block sizes in its brackets.",)


def _product_form(model: Process) -> sympy.Expr | None:
    """Return the EPPF of a Gibbs-type measure, if its weights have a formula."""
    with contextlib.suppress(InputError):
        if isinstance(model, GibbsType):
            weight = derived_formula(model, OpenQuestion.read(model, "gibbs_weight", {}))
            block = sympy.RisingFactorial(1 - model.discount, sympy.IndexedBase("n")[BLOCK] - 1)
            return unguarded(weight) * sympy.Product(block, (BLOCK, 1, SPECIES))
    return None


def _of_sticks(
    words: WordsAndFormulas, split: Split, name_of: Callable[[Any], sympy.Expr]
) -> Iterator[Fact]:
    share, weight = Abbreviation("V_j"), Abbreviation(r"V_{j,h}\prod_{l<h}(1-V_{j,l})")
    words = [
        *words,
        "All groups have the same atoms, and group ",
        Abbreviation("j"),
        " gives atom ",
    ]
    words += [Abbreviation("h"), " the weight ", weight, ". The shares of different atoms are "]
    words += ["independent and alike, and ", share, " is that of the first. "]
    if not isinstance(split, BetaSplit) or not split.treats_groups_alike:
        yield Fact((*words, "They have the law ", name_of(split), "."))
        return
    (a, b), (r, s) = (split.a[0], split.b[0]), sympy.symbols("r s")
    across = "one for all groups" if split.shared else "independent across groups"
    moment = sympy.rf(a, r) * sympy.rf(b, s) / sympy.rf(a + b, r + s)
    yield Fact(
        (
            *words,
            "They have the beta law with parameters ",
            a,
            " and ",
            b,
            f", and are {across}. So",
        ),
        [Equalities(Abbreviation("E[V_j^r(1-V_j)^s]"), moment)],
    )


def _of_random_masses(words: WordsAndFormulas, model: Any) -> Fact:
    exponent = Equalities(
        Abbreviation(r"\psi(u_1,u_2)"), model.laplace_exponent(sympy.symbols("u_1 u_2"))
    )
    integral = Abbreviation(
        r"\int e^{-\psi(u)}\prod_j \frac{u_j^{n_j-1}}{\Gamma(n_j)}\prod_d \tau_d(u)\,du"
    )
    derivative = Abbreviation(r"\tau_d = -\prod_j(-\partial/\partial u_j)^{n_{j,d}}\,\psi")
    return Fact(
        (
            *words,
            *("It normalises completely random measures. With ", derivative, ", its pEPPF is "),
            *(integral, ", where an empty group has ", Abbreviation("u_j = 0"), ". "),
            "For two groups the joint Laplace exponent is",
        ),
        [exponent],
    )


def _integral(model: Any, columns: Columns) -> sympy.Expr:
    sizes = row_sums(columns, len(columns[0]))
    variables = sympy.symbols(f"u_1:{len(sizes) + 1}", positive=True)
    exponent = model.laplace_exponent(variables)
    factors = [u ** (n - 1) / sympy.gamma(n) for u, n in zip(variables, sizes)]
    for column in columns:
        derivative = exponent.diff(*(u for u, n in zip(variables, column) for _ in range(n)))
        factors.append(sympy.factor((-1) ** (sum(column) + 1) * derivative))
    integrand = sympy.powsimp(sympy.Mul(*factors, sympy.exp(-exponent).expand()), combine="exp")
    return sympy.Integral(integrand, *((u, 0, sympy.oo) for u in variables))
