"""The outcome of a check."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sympy

from exact_mssp.arithmetic.exact_floats import guarded_formula
from exact_mssp.printing.expressions import escape_markdown, to_latex, to_text
from exact_mssp.printing.sheet import Sheet
from exact_mssp.proofs.written import Fact, Proof
from exact_mssp.statements.links import with_plain_letters
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import public

Status = Literal["proved", "holds", "agrees", "undecided", "refuted"]
_WEAKEST_FIRST: list[Status] = ["refuted", "undecided", "agrees", "holds", "proved"]


@public
@dataclass(frozen=True, repr=False)
class Verdict(Value):
    """Holds the outcome of a check: its `status`, and the grounds for that in `reason`.

    The status is one of the following.
    proved: an exact identity on the whole domain. holds: exactly true in every case checked.
    agrees: equal to some digits at some points. undecided: none of these, yet no witness.
    refuted: at `witness`, the formula gives `formula_value`, but the truth is `expected_value`.

    `reading` is the statement as it was understood, and what each letter was taken for.
    A verdict that is proved has its `proof`, which can be written out.

    A verdict is true as a condition only if it is proved, holds or agrees.

    >>> verdict = em.verify(em.DP("alpha"), "tie_within", "1/alpha")
    >>> verdict.status, verdict.witness, verdict.expected
    ('refuted', {'alpha': 2}, 1/(alpha + 1))
    """

    status: Status
    reason: str
    expected: sympy.Expr | None = None
    witness: dict[str, sympy.Expr] | None = None
    formula_value: sympy.Expr | None = None
    expected_value: sympy.Expr | None = None
    counts: Any = None
    reading: str = ""
    shows_reading: bool = False
    proof: Proof | None = field(default=None, compare=False)

    def for_users(self) -> "Verdict":
        """Return the verdict with a right formula that stays right when floats are put in."""
        if self.expected is None:
            return self
        return replace(self, expected=guarded_formula(with_plain_letters(self.expected)))

    def __bool__(self) -> bool:
        return self.status not in ("refuted", "undecided")

    @property
    def exit_status(self) -> int:
        return {"refuted": 1, "undecided": 3}.get(self.status, 0)

    def evidence(self) -> str:
        """Return the witness and both values there as a clause, or "" if there is no witness."""
        if self.witness is None:
            return ""
        point = ", ".join(f"{name} = {to_text(value)}" for name, value in self.witness.items())
        found = "undefined" if self.formula_value is sympy.nan else to_text(self.formula_value)
        wanted = (
            "" if self.expected_value is None else f", but should be {to_text(self.expected_value)}"
        )
        return f"at {point} it is {found}{wanted}" if point else f"it is {found}{wanted}"

    def summary(self) -> str:
        return ": ".join(filter(None, [self.reason, self.evidence()]))

    def sheet(self) -> Sheet:
        """Return the verdict as a table of one row."""
        witness = " ".join(
            f"{name}={to_text(value)}" for name, value in (self.witness or {}).items()
        )
        fields = {
            "status": self.status,
            "reason": self.reason,
            "witness": witness,
            "formula value": self.formula_value,
            "expected value": self.expected_value,
            "expected": self.expected,
            "expected latex": None if self.expected is None else to_latex(self.expected),
            "reading": self.reading,
        }
        return Sheet([*fields], [["" if value is None else value for value in fields.values()]])

    def __repr__(self) -> str:
        lines = [f"{self.status}: {self.summary()}"]
        if self.shows_reading:
            lines.append(f"read as: {self.reading}")
        # For a function's value at some counts, the summary has given the right number already.
        if not self and self.expected is not None and not (self.counts and self.expected.is_Number):
            lines += [
                f"right formula: {to_text(self.expected)}",
                f"as LaTeX: {to_latex(self.expected)}",
            ]
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        text = f"**{self.status}**: {escape_markdown(self.summary())}"
        if self.shows_reading:
            text += f"\n\nRead as: {escape_markdown(self.reading)}"
        if self.expected is None:
            return text
        return f"{text}\n\nThe right formula is\n\n$${to_latex(self.expected)}$$"


def with_all_proofs(verdict: Verdict, parts: Collection[Verdict]) -> Verdict:
    """Return the verdict on a whole, with its parts' proofs as lemmas if it is proved."""
    if verdict.proof is None or len(parts) < 2:
        return verdict
    lemmas = [part.proof for part in parts if part.proof]
    claim = Fact("Each of the statements below is true.")
    whole = Proof(
        verdict.reason,
        "The lemmas are all its parts.",
        lemmas=lemmas,
        claim=claim,
        letters=lemmas[0].letters,
    )
    return replace(verdict, proof=whole)


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the first of the verdicts that carry the least assurance."""
    return min(verdicts, key=lambda verdict: _WEAKEST_FIRST.index(verdict.status))
