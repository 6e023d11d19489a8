"""Shows identities one after another, and keeps what is needed to write the proof out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy
from sympy import Expr

from exact_mssp.proofs.algebra import Algebra, NoProofError, Telescoping
from exact_mssp.proofs.forms import At
from exact_mssp.proofs.identities import Prover
from exact_mssp.proofs.regions import Change, FormalRegion, Region
from exact_mssp.stored.naming import stored

SignOf = Callable[[Expr], int | None]


@stored
@dataclass(frozen=True)
class Identity:
    """Claims that `zero` is 0 for all values 0, 1, 2, ... of the `coordinates`.

    `role` says what it is for. `names` gives the reader's variables in terms of the coordinates,
    where the formula does not show them. `unknown` and `nonzero` are as for a region.
    """

    role: str
    zero: Expr
    coordinates: tuple[sympy.Symbol, ...]
    names: Mapping[Expr, Expr] = field(default_factory=dict)
    unknown: frozenset[sympy.Symbol] = frozenset()
    nonzero: frozenset[sympy.Symbol] = frozenset()


@stored
@dataclass(frozen=True)
class Shown:
    """Records a proved identity, the pieces that its range was cut into, and how sums telescope."""

    identity: Identity
    pieces: int
    telescopings: Sequence[tuple[Change, Telescoping]]
    signs: Mapping[Expr, int | None]


class Workings:
    """Shows identities one after another, and keeps those that a written proof needs.

    The `counted` parameters are whole numbers from 1. It gives up after `effort` operations.
    """

    def __init__(
        self, effort: float, sign_of: SignOf, counted: Collection[sympy.Symbol] = ()
    ) -> None:
        self.algebra, self.counted, self._sign_of = Algebra(effort), tuple(counted), sign_of
        self._own = {symbol: sympy.Dummy() for symbol in counted}
        self._signs: dict[Expr, int | None] = {}
        self.shown: list[Shown] = []
        self.has_telescoped = False

    def region(self, coordinates: Collection[sympy.Symbol]) -> Region:
        return Region(self.algebra, tuple(coordinates), sign_of=self._sign)

    def formal_region(self, coordinates: Collection[sympy.Symbol] = ()) -> Region:
        return FormalRegion(self.algebra, (*coordinates, *self.counted), sign_of=self._sign)

    def _sign(self, value: Expr) -> int | None:
        if value not in self._signs:
            self._signs[value] = self._sign_of(value)
        return self._signs[value]

    def shows(self, identity: Identity) -> bool:
        """Return whether the identity is proved. False means only that no proof was found.

        An identity with no role is a detail, and is not kept.
        """
        values = {symbol: new + 1 for symbol, new in self._own.items() if identity.zero.has(symbol)}
        identity = replace(
            identity,
            zero=At.of(identity.zero, values),
            coordinates=(*identity.coordinates, *self._own.values()),
            names={**identity.names, **values},
        )
        region = self.region(identity.coordinates)
        prover = Prover(replace(region, unknown=identity.unknown, nonzero=identity.nonzero))
        if not prover.shows_zero(identity.zero):
            return False
        self.has_telescoped |= prover.has_telescoped
        if identity.role:
            self.shown.append(Shown(identity, prover.pieces, prover.telescopings, self._signs))
        return True

    def show(self, *identities: Identity) -> None:
        if not all(map(self.shows, identities)):
            raise NoProofError

    def succeeds(self, argument: Callable[[], None]) -> bool:
        """Return whether an argument goes through, and forget its steps if it does not."""
        before = len(self.shown)
        try:
            argument()
        except (NoProofError, ZeroDivisionError):
            del self.shown[before:]
            return False
        return True
