"""The entries of a table, in the forms that an author would print, and the names that they use.

A name says what a thing is: tau_j is a group's tie within, and phi the tie under one measure.
No entry is a name alone, and no name stands for anything with an index that is bound outside it.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from exact_mssp.components.parameters import whole_values
from exact_mssp.errors import InputError
from exact_mssp.models.measure import Measure
from exact_mssp.models.process import Process
from exact_mssp.printing.expressions import to_latex
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.printing.page.fitting import MathCell, PanelCell
from exact_mssp.printing.tidy import is_special, length, tidy
from exact_mssp.tables.own_names import OwnNames
from exact_mssp.terms.discrete import Stirling

# In letters: what it costs a reader to look a name up.
_LOOKING_UP = 3
_FOR_TIES = ("tau", "kappa", "omega", "eta")
_FOR_MEASURES = ("phi", "chi", "xi", "zeta", "nu", "mu", "lambda", "Phi", "Psi", "Omega")
_FOR_OTHERS = {r"\int": "IQ", r"\sum": "TU"}
_SIZES = "jkn"
# Each kind of term that needs a word, if an entry has it.
_NOTATION = {
    sympy.RisingFactorial: "$(x)_n$ is the rising factorial.",
    Stirling: r"$|s(n,k)|$ and $S_\sigma(n,k)$ are unsigned and generalised Stirling numbers.",
}


class TableEntry(NamedTuple):
    """Holds one entry of a table: its `value` in full, and its `latex`, which may have names."""

    value: Expr
    latex: str


class EntryWriter:
    """Writes the entries for the rows of these `processes`, and notes on the names it uses.

    `names` are the user's own, with what they stand for. Other notes of the table define the
    letters that are `taken`.
    """

    def __init__(
        self,
        processes: Iterable[Process],
        names: Mapping[str, str] | None = None,
        taken: Iterable[str] = (),
    ) -> None:
        self._taken = {x.name.partition("_")[0] for each in processes for x in each.symbols(3)}
        self._taken |= {*taken, *_SIZES}
        self.own_names = OwnNames(names or {}, self._taken)
        self._taken |= self.own_names.letters
        self.tie_letter = self._free(_FOR_TIES)
        self._has_ties, self._notation = False, dict[str, None]()
        self._of_measures: dict[Expr, tuple[str, Sequence[Expr], Expr]] = {}
        self._of_specials: dict[Expr, Abbreviation] = {}

    def _free(self, letters: Sequence[str]) -> str:
        if (letter := next((x for x in letters if x not in self._taken), None)) is None:
            raise InputError("this table needs more names than there are letters; use fewer rows")
        return letter

    def of(
        self, process: Process, value: Expr, renamed: Mapping[str, str] | None = None
    ) -> TableEntry:
        """Return the entry for a value in this process's row.

        `renamed` has new names for some parameters, such as alpha_j for alpha_1.
        """
        row = _Row(process, renamed or {})
        return self._entry(row, row.tidied(value))

    def correlation(
        self,
        process: Process,
        pair: Sequence[int],
        renamed: Mapping[str, str],
        indices: Sequence[str],
    ) -> TableEntry:
        """Return the entry for the correlation of a pair of groups.

        It stands beside the ties within, and may use their names, which have these `indices`.
        """
        row, within = _Row(process, renamed), [*map(process.tie_within, pair)]
        plain, across = map(row.tidied, (process.correlation(*pair), process.tie_across(*pair)))
        first, second = (
            Abbreviation(to_latex(sympy.Symbol(f"{self.tie_letter}_{j}"))) for j in indices
        )
        short = across / (first if within[0] == within[1] else sympy.sqrt(first * second))
        is_deep = any(x.is_Pow and _is_tall(x.base, row) for x in sympy.Mul.make_args(plain))
        if plain.is_number or not (is_deep or length(short) + _LOOKING_UP < length(plain)):
            return self._entry(row, plain)
        self._has_ties = True
        return TableEntry(row.in_full(plain), self._entry(row, short, names_all=True).latex)

    def _entry(self, row: _Row, form: Expr, names_all: bool = False) -> TableEntry:
        """Return the entry for a tidied form, with names for its special values.

        A lone special value is written out, unless it would stand under a line.
        """
        full, specials = row.in_full(form), [x for x in _parts(form) if row.is_long(x)]
        self._notation |= {text: None for kind, text in _NOTATION.items() if full.has(kind)}
        is_lone = len(specials) == 1 and not form.is_Add and not _is_under(specials[0], form)
        if not specials or (is_lone and not (names_all and specials[0] in row.measures)):
            return TableEntry(full, to_latex(self.own_names.shortened(full, row.counts)))
        are_several = len(specials) > 1
        needy = (x for x in specials if are_several or x in row.measures or _is_under(x, form))
        names = {special: self._name(special, row) for special in needy}
        named = self.own_names.shortened(form.xreplace(names), row.counts)
        return TableEntry(full, to_latex(named))

    def _name(self, special: Expr, row: _Row) -> Abbreviation:
        if special not in row.measures:
            letters = next((x for key, x in _FOR_OTHERS.items() if key in to_latex(special)), "FR")
            letter = self._free(letters)
            alike = sum(x.name.startswith(letter) for x in self._of_specials.values())
            name = f"{letter}_{{{alike + 1}}}"
            return self._of_specials.setdefault(special, Abbreviation(name))
        kind, tie = row.measures[special]
        own = sorted(tie.free_symbols, key=str)
        # Two measures of one kind share a name, whose arguments tell them apart.
        shape = tie.xreplace({x: sympy.Symbol(f"argument {i}") for i, x in enumerate(own)})
        if shape not in self._of_measures:
            self._taken.add(letter := self._free(_FOR_MEASURES))
            self._of_measures[shape] = rf"\{letter}_{{\mathrm{{{kind}}}}}", own, tie
        return _called(self._of_measures[shape][0], own)

    def notes(self) -> list[list[PanelCell]]:
        """Return the notes that the entries need, each as a list of words and formulas."""
        notes: list[list[PanelCell]] = []
        if self._has_ties:
            tie = rf"\{self.tie_letter}_j = P(X_{{j,1}} = X_{{j,2}})"
            notes.append([MathCell(tie), " is P(ties within) for group $j$."])
        for name, letters, tie in self._of_measures.values():
            defined = MathCell(f"{_called(name, letters).name} = {to_latex(tie)}")
            notes.append([defined, " is the chance of a tie under that measure alone."])
        named = [*((x, y) for y, x in self._of_specials.items()), *self.own_names.used.items()]
        notes += [[MathCell(f"{to_latex(x)} = {to_latex(y)}"), "."] for x, y in named]
        return notes + [[text] for text in self._notation]


def _called(name: str, letters: Sequence[Expr]) -> Abbreviation:
    return Abbreviation(f"{name}({', '.join(map(to_latex, letters))})" if letters else name)


def _parts(form: Expr) -> list[Expr]:
    """Return the form's parts, with repeats. A special value, a sum or a function is one part."""
    if not (form.is_Add or form.is_Mul or form.is_Pow):
        return [form]
    return [*itertools.chain.from_iterable(map(_parts, form.args))]


def _is_under(special: Expr, form: Expr) -> bool:
    """Return whether the special value stands under a line or a root in the form."""
    return any(x.base.has(special) for x in form.atoms(sympy.Pow) if (x.exp - 1).is_negative)


def _is_tall(base: Expr, row: _Row) -> bool:
    has_a_fraction = any(x.exp.is_negative for x in base.atoms(sympy.Pow))
    return has_a_fraction or any(map(row.is_long, _parts(base)))


def with_names(value: Expr, renamed: Mapping[str, str]) -> Expr:
    own = (x for x in value.free_symbols if x.name in renamed)
    return value.xreplace({x: sympy.Symbol(renamed[x.name]) for x in own})


def tidied(process: Process, value: Expr) -> Expr:
    """Return the value in the form that a table finds for it, in full and with no names."""
    row = _Row(process, {})
    return row.in_full(row.tidied(value))


class _Row:
    """Tidies the values of one process's row.

    `measures` has a letter for each single measure whose tie is a special value.
    """

    def __init__(self, process: Process, renamed: Mapping[str, str]) -> None:
        self._renamed = renamed
        whole = whole_values(process.parameters(process.group_count or 3))
        self.counts = {self._in_its_letters(x) for x in whole}
        self.measures: dict[Expr, tuple[str, Expr]] = {}
        self._in_ties: dict[Expr, Expr] = {}
        for part in dict.fromkeys(process.all_parts()):
            if isinstance(part, Measure) and part != process:
                self._add(part)

    def _add(self, measure: Measure) -> None:
        """Give the measure's tie a letter, if that tie has a special value in it.

        A tie, and its opposite, may each be a multiple of a special value of its own.
        """
        tie, letter = self._in_its_letters(measure.eppf([2])), sympy.Dummy()
        if any(map(is_special, _parts(tie))):
            self.measures[letter] = type(measure).__name__, tidy(tie, self.counts)
            for value, share in [(tie, letter), (measure.eppf([1, 1]), 1 - letter)]:
                factors = sympy.Mul.make_args(value := self._in_its_letters(value))
                for special in [*filter(is_special, factors)][:1]:
                    self._in_ties.setdefault(special, share * special / value)

    def _in_its_letters(self, value: Expr) -> Expr:
        return with_names(value, self._renamed)

    def is_long(self, part: Expr) -> bool:
        return part in self.measures or is_special(part)

    def tidied(self, value: Expr) -> Expr:
        value = self._in_its_letters(value)
        forms = dict.fromkeys([value.xreplace(self._in_ties), value])
        return min((tidy(form, self.counts) for form in forms), key=length)

    def in_full(self, form: Expr) -> Expr:
        ties = {letter: tie for letter, (_, tie) in self.measures.items() if form.has(letter)}
        return form.xreplace(ties) if ties else form
