"""Compares the exact law that a user's function has with the law that it should have."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy

from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Sizes, as_rows, sizes_text
from exact_mssp.partitions.labels import Labels, label_columns, relabel
from exact_mssp.testing.exact.choices import TOLERANCE_OF_SINGLES, Observed
from exact_mssp.testing.forms.form import DrawForm, DrawOutcome, collected
from exact_mssp.testing.forms.partitions import SpeciesLabels

OutcomeChances = Mapping[DrawOutcome, float]

TOLERANCE = 1e-9
# A sum of doubles may be this far off, however small the part that is taken from it.
_ROUNDING = 1e-13
# A chance that is off by only that much has still been compared if it is right to this share.
_ROUGH_TOLERANCE = 1e-3
# Weights that were once in single precision may make a chance this far off, relative to itself.
_ROUNDING_OF_SINGLES = 4e-7
_DIGITS_SHOWN = 10


class LawComparer:
    """Compares the law that a user's function has with the right one, and gives a verdict.

    The `tolerance` is relative. If it is None, it suits the precision of the user's numbers.
    """

    def __init__(
        self, form: DrawForm, law: OutcomeChances, tolerance: float | None, observed: Observed
    ) -> None:
        if tolerance is not None and not 0 <= tolerance < 1:
            raise InputError(f"the tolerance is {tolerance}, but must be in [0, 1)")
        self._form, self._law, self._tolerance, self._observed = form, law, tolerance, observed

    def missed_by(self, law: OutcomeChances) -> list[DrawOutcome]:
        """Return the outcomes that a law never gives, but for any that rounding may have lost."""
        return [x for x, chance in self._law.items() if x not in law and chance > _ROUNDING]

    def of_a_chain(self, law: OutcomeChances, where: str) -> Verdict:
        if not (missed := self.missed_by(law)):
            return self.verdict(law, where)
        first, what = max(missed, key=self._law.__getitem__), self._form.noun
        every = "every partition" if what == "partitions" else f"all the {what}"
        reason = (
            f"the chain cannot reach {every}, or cannot come back: it misses "
            f"{len(missed)} of the {len(self._law)}, such as {self._form.text(first)}"
        )
        return self._refutation(reason, first, self._form.sizes, 0, self._law[first])

    def verdict(self, law: OutcomeChances, where: str) -> Verdict:
        tolerance = TOLERANCE if self._tolerance is None else self._tolerance
        within = f"a relative {tolerance:g}"
        if self._tolerance is None and _off(law, self._law, tolerance, _ROUNDING):
            if self._observed.has_single_precision:
                tolerance = TOLERANCE_OF_SINGLES
                within = f"a relative {tolerance:g}, since it has numbers in single precision"
                if not _off(law, self._law, tolerance, _ROUNDING_OF_SINGLES) and (
                    small := _off(law, self._law, tolerance)
                ):
                    return self._of_small_chances(law, small)
            elif not _off(law, self._law, _ROUNDING_OF_SINGLES, _ROUNDING):
                return Verdict(
                    "undecided",
                    f"chances are off by less than a relative {_ROUNDING_OF_SINGLES:g}, as they "
                    "would be if its weights were in single precision; if so, give the tolerance "
                    f"{TOLERANCE_OF_SINGLES:g}, and if not, give {TOLERANCE:g}",
                )
        if _off(law, self._law, tolerance, _ROUNDING):
            return self._first_refutation(law, tolerance)
        if small := _off(law, self._law, max(tolerance, _ROUGH_TOLERANCE)):
            return self._of_small_chances(law, small)
        if rough := _off(law, self._law, tolerance):
            within += f"; {len(rough)} small ones, to {_ROUGH_TOLERANCE:g}"
        each = f"each of the {len(self._law)} {self._form.noun} has its chance"
        return Verdict("agrees", f"{where}, {each}, to {within}")

    def _of_small_chances(self, law: OutcomeChances, off: Sequence[DrawOutcome]) -> Verdict:
        """Return the verdict on chances that are off so little that rounding may be the cause."""
        is_of_a_sum = self._observed.loses_small_chances or self._observed.has_single_precision
        certain = [x for x in off if x in law and not is_of_a_sum]
        worst = max(certain or off, key=lambda x: self._law.get(x, 0))
        found, wanted = law.get(worst, 0), self._law.get(worst, 0)
        if certain and wanted:
            reason = f"{self._form.text(worst)} is off"
            return self._refutation(reason, worst, self._form.sizes, found, wanted)
        return Verdict(
            "undecided",
            f"{self._form.text(worst)} has the chance {found:.6g}, and should have {wanted:.6g}, "
            "but rounding may lose a chance that small; all larger ones agree. Choose data or "
            "parameters that leave every outcome likelier",
        )

    def _first_refutation(self, law: OutcomeChances, tolerance: float) -> Verdict:
        """Return a refutation that names the outcome that is most off.

        For labels, it is among the fewest first observations that show a difference.
        """
        whole, has_labels = self._form.sizes, isinstance(self._form, SpeciesLabels)
        parts = sorted(itertools.product(*(range(n + 1) for n in whole)), key=_order)
        for sizes in parts if has_labels else [whole]:
            found, exact = (_of_the_first(each, whole, sizes) for each in (law, self._law))
            if off := _off(found, exact, tolerance, _ROUNDING):
                break
        worst = max(off, key=lambda x: round(abs(found.get(x, 0) - exact.get(x, 0)), 13))
        where = "at sizes" if sizes == whole else "among the first observations, of sizes"
        reason = f"{where} {sizes_text(sizes)}, {self._form.text(worst)} is most off"
        return self._refutation(reason, worst, sizes, found.get(worst, 0), exact.get(worst, 0))

    def _refutation(
        self, reason: str, outcome: DrawOutcome, sizes: Sizes, *chances: float
    ) -> Verdict:
        found, wanted = (sympy.Float(x, _DIGITS_SHOWN) if x else sympy.S.Zero for x in chances)
        counts = None
        if isinstance(self._form, SpeciesLabels):
            counts = [*map(list, as_rows(label_columns(outcome, sizes), len(sizes)))]
        return Verdict("refuted", reason, None, {}, found, wanted, counts)

    def is_a_mixture_of(self, laws: Sequence[OutcomeChances]) -> bool:
        """Return whether the right law is a mixture of these."""
        from scipy.optimize import nnls

        every = [*{*self._law, *itertools.chain(*laws)}]
        columns = np.array([[law.get(outcome, 0) for law in laws] for outcome in every])
        wanted = np.array([self._law.get(outcome, 0) for outcome in every])
        own = TOLERANCE_OF_SINGLES if self._observed.has_single_precision else TOLERANCE
        return bool(nnls(columns, wanted)[1] <= (self._tolerance or own) / 10 + _ROUNDING)


def _off(
    law: OutcomeChances, exact: OutcomeChances, relative: float, absolute: float = 0
) -> list[DrawOutcome]:
    def is_off(outcome: DrawOutcome) -> bool:
        found, wanted = law.get(outcome, 0), exact.get(outcome, 0)
        return abs(found - wanted) > relative * wanted + absolute

    return sorted(filter(is_off, {*law, *exact}))


def _order(sizes: Sizes) -> tuple[int, ...]:
    return sum(sizes), *(-size for size in sizes)


def _of_the_first(law: OutcomeChances, sizes: Sizes, kept: Sizes) -> OutcomeChances:
    def first(labels: Labels) -> Labels:
        starts = itertools.accumulate(sizes, initial=0)
        return relabel(x for start, size in zip(starts, kept) for x in labels[start : start + size])

    return law if kept == sizes else law_of(first, law)


def law_of(function: Callable[[Any], DrawOutcome], law: OutcomeChances) -> OutcomeChances:
    """Return the law of a function of the outcome."""
    return collected((function(outcome), chance) for outcome, chance in law.items())
