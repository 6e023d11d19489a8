"""The law of a vector of weights, from GEM, from sticks, or from a symmetric Dirichlet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import sympy

from exact_mssp.meaning.conventions import Family, is_possible, is_usual
from exact_mssp.meaning.declared.joint_model import JointOnly
from exact_mssp.meaning.declared.names import DeclaredNames, Name, law_of
from exact_mssp.meaning.declared.parameters import ParameterReader
from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.models.common_atoms import CommonAtoms
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.one_group import OneGroup
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.models.shared_dirichlet import SharedDirichlet
from exact_mssp.models.splits import BetaSplit
from exact_mssp.models.sticks import Sticks
from exact_mssp.statements.joint import weights as joint
from exact_mssp.statements.joint.weights import NUMBER, Dirichlet, Weights
from exact_mssp.syntax.declarations import DOTS, Declaration
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.written import Letter

_STICK, _ANY_NUMBER = sympy.Dummy("k"), sympy.Dummy("K")
_NEEDS_A_NUMBER = "give these weights one number, as in (w_1, ..., w_K) ~ Dir(a, ..., a)"
_NEEDS_EQUAL_SHAPES = "a Dirichlet law is understood if its parameters are all equal"


class WeightLaw(NamedTuple):
    """Holds the process of one vector of weights, and of several on the same atoms, if any.

    Finitely many weights have the law `numbered`.
    """

    alone: Process
    on_common_atoms: Process | None
    numbered: Weights | None = None


def weight_law(
    line: Declaration, length: sympy.Expr | None, table: DeclaredNames, parameters: ParameterReader
) -> WeightLaw:
    """Return the law of the weights that a line declares.

    `length` is the number of atoms that the weights are put on, if the text gives one.
    """
    family = law_of(line.value)
    if family is Family.DIRICHLET:
        return _symmetric_dirichlet(line, length, parameters)
    if family not in (Family.STICK_WEIGHTS, Family.RESTAURANT):
        return _of_sticks(line, length, table, parameters)
    arguments = line.value.arguments
    if length is not None or len(arguments) not in (1, 2):
        raise line.span.error("these are endlessly many weights, with one or two parameters")
    if len(arguments) == 2 and arguments[0] == 1 and family is Family.STICK_WEIGHTS:
        raise line.span.error("these may be the two shapes of a stick; write GEM(alpha) for a DP")
    if len(arguments) == 2:
        return WeightLaw(parameters.pitman_yor(arguments, line.span), None)
    return _of_equal_sticks(sympy.S.One, parameters.formula(arguments[0], line.span), None)


def is_made_of_sticks(line: Declaration) -> bool:
    return not line.is_drawn and line.value.has(sympy.Product)


def made_from(name: Name, line: Declaration) -> Name:
    """Return the vector that weights owe their randomness to: themselves, or their sticks."""
    if not is_made_of_sticks(line):
        return name
    stick, place = _stick_and_place(line)
    return stick.without(place)


def _symmetric_dirichlet(
    line: Declaration, length: sympy.Expr | None, parameters: ParameterReader
) -> WeightLaw:
    written, (lengths,) = line.value.arguments, line.value.args[2:]
    if unlike := _with_unlike_shapes(written):
        return WeightLaw(JointOnly(_NEEDS_EQUAL_SHAPES), None, unlike)
    entries = {parameters.formula(each, line.span) for each in written if each != DOTS}
    if len(entries) != 1:
        raise line.span.error(_NEEDS_EQUAL_SHAPES)
    share = entries.pop()
    listed = [sympy.Integer(len(written))] if DOTS not in written and len(written) > 1 else []
    stated = [x for x in (length, line.length, *lengths, *listed) if x is not None]
    counts = {parameters.formula(x, line.span) for x in stated}
    below = Shape(str(sympy.denom(share)))
    if not counts and any(test(below, Role.WHOLE_NUMBER) for test in (is_usual, is_possible)):
        counts = {sympy.denom(share)}
    if not counts:
        return WeightLaw(JointOnly(_NEEDS_A_NUMBER), None, Dirichlet(share, _ANY_NUMBER))
    if len(counts) != 1:
        raise line.span.error(_NEEDS_A_NUMBER)
    count = counts.pop()
    several = SharedDirichlet(categories=count, concentration=share)
    alone = DM(categories=count, concentration=share)
    return WeightLaw(alone, _unless_per_group(several), Dirichlet(share, count))


def _with_unlike_shapes(written: Sequence[sympy.Expr]) -> Dirichlet | None:
    """Return the law Dir(a_1, ..., a_K), or Dir(a) for a vector a in bold."""
    first, last = Name.of(written[0]), Name.of(written[-1])
    if len(written) == 1 and first and "bold" in str(written[0]) and not first.indices:
        return Dirichlet(Entry(first.base, NUMBER), _ANY_NUMBER)
    if DOTS not in written or not first or not last or first.base != last.base:
        return None
    is_a_run = first.indices == (1,) and len(last.indices) == 1
    return Dirichlet(Entry(first.base, NUMBER), last.indices[0]) if is_a_run else None


def _of_sticks(
    line: Declaration, length: sympy.Expr | None, table: DeclaredNames, parameters: ParameterReader
) -> WeightLaw:
    stick, place = _stick_and_place(line)

    def at(index: sympy.Expr) -> Name:
        return Name(stick.base, tuple(index if x == place else x for x in stick.indices))

    sticks = table.line(at(_STICK))
    if (
        sticks is None
        or law_of(sticks.value) is not Family.BETA
        or len(sticks.value.arguments) != 2
    ):
        raise line.span.error(f"the sticks {stick} need a law Beta(a, b)")
    written = sticks.value.arguments
    if any(x.has(_STICK) for x in written.atoms(Letter)) or written[0].has(_STICK):
        raise sticks.span.error("no construction has sticks whose laws differ in this way")
    slope = sympy.expand(written[1]).coeff(_STICK)
    a, b, growth = (
        parameters.formula(x, sticks.span)
        for x in (written[0], sympy.expand(written[1] - slope * _STICK), slope)
    )
    last = _last_stick(table, stick, place)
    _check_the_first_weight(line, stick, table)
    broken, weighed = sticks.range_of(_STICK), line.range_of(place)
    if broken.first != 1 or weighed.first not in (1, 2):
        raise sticks.span.error("sticks and their weights are numbered from 1")
    ends = {length, weighed.last, last if last == broken.last + 1 else broken.last}
    for end in ends - {None, sympy.oo, last}:
        raise line.span.error(f"{end} sticks do not total 1 unless the last is set to 1")
    numbered = None if last is None else joint.StickWeights(a, b + growth * NUMBER, last)
    if last is not None and (growth != 0 or not last.is_Integer):
        problem = "the last stick must have a number, and the others one law"
        return WeightLaw(JointOnly(problem), None, numbered)
    if growth == 0:
        return _of_equal_sticks(a, b, last)._replace(
            numbered=numbered or (None if a == 1 else joint.StickWeights(a, b))
        )
    if sympy.expand(a + growth) != 1:
        raise sticks.span.error("no construction has sticks whose laws differ in this way")
    return WeightLaw(PY(discount=growth, concentration=b), None)


def stick_of(line: Declaration) -> Name | None:
    """Return v_k, if the line makes weights as v_k times the product of 1 - v_l over l < k."""
    products = [*line.value.atoms(sympy.Product)]
    stick = Name.of(line.value / products[0]) if len(products) == 1 else None
    return stick if stick and _is_what_is_left(products[0], stick) else None


def _stick_and_place(line: Declaration) -> tuple[Name, sympy.Expr]:
    """Return the stick v_k of a line that makes weights from sticks, and its index k."""
    if (stick := stick_of(line)) is None:
        raise line.span.error(r"weights from sticks are written v_k \prod_{l<k} (1 - v_l)")
    return stick, line.value.atoms(sympy.Product).pop().limits[0][2] + 1


def _check_the_first_weight(line: Declaration, first_stick: Name, table: DeclaredNames) -> None:
    """Raise an error if a weight has a line of its own, other than w_1 = v_1."""
    vector = Name.of(line.name)
    assert vector is not None
    entry = table.entries.get(vector, vector)
    for member in (x for x in table.members(entry) if x in table.lines):
        own = table.lines[member]
        stick = Name.of(own.value) or Name("")
        is_the_first = stick.base == first_stick.base and stick.indices == member.indices
        if own.is_drawn or not is_the_first or member.without(sympy.S.One) != vector:
            raise own.span.error(f"{member} is not what the sticks give it")


def _is_what_is_left(product: sympy.Product, stick: Name) -> bool:
    (index, first, last), *outer = product.limits
    earlier = Name(stick.base, tuple(index if x == last + 1 else x for x in stick.indices))
    is_whole = first == 1 and not outer and earlier != stick
    return is_whole and Name.of(1 - product.function) == earlier


def _last_stick(table: DeclaredNames, stick: Name, place: sympy.Expr) -> sympy.Expr | None:
    """Return the number of the stick that is set to 1, if one is."""
    members = table.members(
        Name(stick.base, tuple(_STICK if x == place else x for x in stick.indices))
    )
    fixed = [
        (name, line)
        for name, line in table.lines.items()
        if name.base == stick.base and (not line.is_drawn or name in members)
    ]
    if not fixed:
        return None
    (name, line), *others = fixed
    is_alike = len(name.indices) == len(stick.indices)
    last = name.indices[stick.indices.index(place)] if is_alike else place
    is_for_all = all(x.is_Symbol or x in stick.indices for x in name.without(last).indices)
    if others or line.value != 1 or not last.is_Atom or last == place or not is_for_all:
        raise line.span.error("only the last stick may differ: it is 1 in every group")
    return last


def _of_equal_sticks(a: sympy.Expr, b: sympy.Expr, last: sympy.Expr | None) -> WeightLaw:
    several = Sticks(BetaSplit(a, b), atoms=None if last is None else int(last))
    if a != 1 or last is not None:
        return WeightLaw(OneGroup(several, 1), several)
    return WeightLaw(DP(b), _unless_per_group(CommonAtoms(b)) or several)


def _unless_per_group(process: Process) -> Process | None:
    """Return the process, or None if a parameter is per group: it has one for all groups."""
    return None if any(x.name.endswith("_j") for x in process.symbols()) else process
