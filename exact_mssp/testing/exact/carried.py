"""A continuous draw has a value, which may be carried along so long as nothing depends on it.

The value differs from run to run, so any dependence shows when a run is repeated. But a rare one
might not, and so a draw that is one number also refuses to be compared.
"""

from __future__ import annotations

from typing import Any, NoReturn

from exact_mssp.testing.exact.choices import RandomChoices, depends_on

_ARITHMETIC = "add radd sub rsub mul rmul truediv rtruediv pow rpow mod rmod neg pos abs"
_DECISIONS = "lt le gt ge bool int index floor ceil trunc floordiv"


class Carried(float):
    """A `Carried` is the value of a continuous draw: a float that refuses to decide anything."""

    choices: RandomChoices
    draw: str

    @classmethod
    def of(cls, value: Any, draw: str, choices: RandomChoices) -> Any:
        choices.carry(draw)
        if type(value) not in (int, float):
            return value
        carried = cls(value)
        carried.choices, carried.draw = choices, draw
        return carried

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


def _carrying(name: str) -> Any:
    def operation(self: Carried, *others: Any) -> Any:
        return Carried.of(getattr(float, name)(self, *others), self.draw, self.choices)

    return operation


def _decide(self: Carried, *_: Any) -> NoReturn:
    raise self.choices.refuse(depends_on(self.draw))


for _name in _ARITHMETIC.split():
    setattr(Carried, f"__{_name}__", _carrying(f"__{_name}__"))
for _name in _DECISIONS.split():
    setattr(Carried, f"__{_name}__", _decide)
