"""Finds what the mismatches of a comparison have in common, and the cases that pass lack.

A trait is something that every mismatch has. A pattern is one trait, or two together, that leaves
out every case that passes. It describes the file, and so it is never a guess.
"""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

import sympy

from exact_mssp.partitions.counts import read_matrix, read_sizes, seen_columns
from exact_mssp.testing.result_files import ReportedValue

# So few mismatches share a parameter's value, or two traits, by chance.
_MOST_BY_CHANCE = 3


class _Facts(NamedTuple):
    """Holds what is known of one case. `numbers` has its sizes, and `parameters` its values."""

    quantity: str
    model: str
    shapes: list[str]
    numbers: Mapping[str, int]
    parameters: Mapping[str, Any]
    is_zero: bool


class _Trait(NamedTuple):
    """Describes a property that cases may have. A telling one is named even for one mismatch."""

    text: str
    holds: Callable[[_Facts], bool]
    is_telling: bool = False


def common_pattern(
    results: list[ReportedValue], failed_lines: Collection[int], zero_lines: Collection[int]
) -> str | None:
    """Return a sentence on what the mismatches have in common, or None.

    The `zero_lines` pass with a value of 0.
    """
    by_line = {result.line: result for result in results}
    if not 0 < len(failed_lines) < len(by_line):
        return None
    facts = {line: _facts(result, line in zero_lines) for line, result in by_line.items()}
    failed = [each for line, each in facts.items() if line in failed_lines]
    passed = [each for line, each in facts.items() if line not in failed_lines]
    quantities = [*dict.fromkeys(each.quantity for each in failed)]
    # A fault is seldom shared by all of a program's functions, so each quantity is tried alone too.
    for scopes, most_traits in itertools.product([[quantities], [[q] for q in quantities]], (1, 2)):
        found = [_exact_cases(scope, failed, passed, most_traits) for scope in scopes]
        if all(found):
            return f"the mismatches are exactly {'; and '.join(map(str, found))}"
    alike = [each for each in passed if each.quantity in quantities]
    return _two_kinds(failed, passed, alike) or _nearly(failed, alike)


def _two_kinds(failed: list[_Facts], passed: list[_Facts], alike: list[_Facts]) -> str | None:
    """Return a sentence that parts the mismatches into two kinds, or None.

    One kind is a shape or a size whose cases all fail, and the other has an exact pattern.
    """
    traits = {x.text: x for each in failed for x in _traits([each], alike) if x.is_telling}
    for trait in sorted(traits.values(), key=lambda x: -sum(map(x.holds, failed))):
        own, rest = ([x for x in failed if trait.holds(x) == wanted] for wanted in (True, False))
        if len(own) <= _MOST_BY_CHANCE or len(rest) <= _MOST_BY_CHANCE:
            continue
        kinds = [[*dict.fromkeys(each.quantity for each in part)] for part in (own, rest)]
        found = [_exact_cases(x, part, passed, 1) for x, part in zip(kinds, (own, rest))]
        if all(found):
            return f"the mismatches are of two kinds: {found[0]}; and {found[1]}"
    return None


def _exact_cases(
    quantities: list[str], failed: list[_Facts], passed: list[_Facts], most_traits: int
) -> str | None:
    """Return words that fit the failed cases of these quantities and none that pass, or None."""
    own_failed = [each for each in failed if each.quantity in quantities]
    own_passed = [each for each in passed if each.quantity in quantities]
    names = " and ".join(filter(None, [", ".join(quantities[:-1]), quantities[-1]]))
    if not own_passed:
        return f"the {names} cases"
    # A wrong factor does not show in a value of 0, so such a case says nothing by passing.
    nonzero = [each for each in own_passed if not each.is_zero]
    for chosen in _choices([*_traits(own_failed, nonzero)], len(own_failed), most_traits):
        fitting = [each for each in passed if all(trait.holds(each) for trait in chosen)]
        if any(each.quantity in quantities and not each.is_zero for each in fitting):
            continue
        is_general = len(own_failed) == len(failed) and all(each.is_zero for each in fitting)
        text = "the cases" if is_general else f"the {names} cases"
        if chosen:
            text += f" with {' and '.join(trait.text for trait in chosen)}"
        if any(is_general or each.quantity in quantities for each in fitting):
            text += ", except where the value is 0" if chosen else " whose value is not 0"
        return text
    return None


def _choices(traits: list[_Trait], mismatches: int, most: int) -> Iterator[tuple[_Trait, ...]]:
    yield ()
    is_many = mismatches > _MOST_BY_CHANCE
    yield from ((trait,) for trait in traits if is_many or trait.is_telling)
    if is_many and most > 1:
        yield from itertools.combinations(traits, 2)


def _nearly(failed: list[_Facts], passed: list[_Facts]) -> str | None:
    """Return a sentence on a trait whose cases mostly fail, and that most others lack; or None."""
    if len(failed) <= _MOST_BY_CHANCE:
        return None
    traits = [trait for trait in _traits(failed, passed) if trait.is_telling]
    counted = [(sum(map(trait.holds, passed)), trait.text) for trait in traits]
    others, text = min(counted, key=lambda pair: pair[0], default=(len(passed), ""))
    if others >= min(len(failed), len(passed) / 2):
        return None
    return f"every mismatch has {text}, but so do {others} case(s) of these quantities that pass"


def _traits(failed: list[_Facts], passed: list[_Facts]) -> Iterator[_Trait]:
    """Yield the traits that every mismatch has, with the likeliest causes first."""
    first = failed[0]
    for shape in first.shapes:
        if all(shape in each.shapes for each in failed):
            yield _shape(shape)
    values = {
        name: [each.parameters[name] for each in failed]
        for name in first.parameters
        if all(name in each.parameters for each in failed)
    }
    fixed = {name: own[0] for name, own in values.items() if len(set(own)) == 1}
    yield from (_parameter_is(name, value) for name, value in fixed.items() if value in (0, 1))
    for name in first.numbers:
        if all(name in each.numbers for each in failed):
            others = [each.numbers[name] for each in passed if name in each.numbers]
            yield from _size_ranges(name, [each.numbers[name] for each in failed], others)
    if all(each.model == first.model for each in failed):
        yield _Trait(f"the model {first.model}", lambda facts: facts.model == first.model)
    for name, own in values.items():
        if max(own) < 0:
            yield _parameter_where(f"a negative {name}", name, lambda value: value < 0, True)
    yield from (_parameter_is(name, value) for name, value in fixed.items() if value not in (0, 1))
    for name, own in values.items():
        yield _parameter_where(f"{name} at least {min(own)}", name, min(own).__le__)
        yield _parameter_where(f"{name} at most {max(own)}", name, max(own).__ge__)


def _shape(shape: str) -> _Trait:
    return _Trait(shape, lambda facts: shape in facts.shapes, is_telling=True)


def _parameter_is(name: str, value: sympy.Expr) -> _Trait:
    return _parameter_where(f"{name} = {value}", name, lambda own: own == value, value in (0, 1))


def _parameter_where(
    text: str, name: str, test: Callable[[sympy.Expr], object], is_telling: bool = False
) -> _Trait:
    def holds(facts: _Facts) -> bool:
        return name in facts.parameters and bool(test(facts.parameters[name]))

    return _Trait(text, holds, is_telling)


def _size_ranges(name: str, failed: list[int], passed: list[int]) -> Iterator[_Trait]:
    least, most = min(failed), max(failed)
    if smaller := [size for size in passed if size < least]:
        text = f"{name} above {max(smaller)} (the first to fail is {least})"
        yield _Trait(text, lambda facts: facts.numbers.get(name, -1) >= least, is_telling=True)
    if any(size > most for size in passed):
        text = f"{name} at most {most}"
        yield _Trait(text, lambda facts: facts.numbers.get(name, most + 1) <= most)


def _facts(result: ReportedValue, is_zero: bool) -> _Facts:
    case, given = result.case, result.case.arguments
    numbers = {"n": case.observations, "n + m": case.size}
    columns, sizes = read_matrix(given["counts"]) if "counts" in given else ((), ())
    if "counts" in given:
        numbers["k"] = len(seen_columns(columns))
        numbers["the largest block"] = max(map(sum, columns), default=0)
    elif "count" in given:
        numbers["k"] = int(given["count"])
    elif case.quantity.startswith("tie"):
        numbers["k"] = 1
    if "more" in given:
        numbers["m"] = case.more
    if "sizes" in given:
        sizes = read_sizes(given["sizes"])
    species, frequency = given.get("species", 0), given.get("frequency")
    is_numbered = species not in (0, "new")
    shapes = {
        "one observation": case.observations == 1,
        "one block": numbers.get("k") == 1,
        "a column of zeros": not all(map(any, columns)),
        "an emptied cluster as the species": is_numbered and not any(columns[int(species) - 1]),
        "only singletons": numbers.get("k") == case.observations,
        "an empty group": len(sizes) > 1 and not all(sizes),
        "a species that groups share": any(max(column) < sum(column) for column in columns),
        "three groups": len(sizes) == 3,
        "no further draw": numbers.get("m") == 0,
        "a new species": species == "new" or frequency == 0,
        "a species seen before": is_numbered or (case.traits.draws_by_frequency and frequency),
        "the second group": given.get("group") == 2,
    }
    parameters = {name: x for name, x in result.process.assigned.items() if x.is_Rational}
    own_shapes = [shape for shape, applies in shapes.items() if applies]
    return _Facts(case.quantity, result.model, own_shapes, numbers, parameters, is_zero)
