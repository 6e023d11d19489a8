"""The chance of some counts, and that two groups have the very same measure."""

import functools

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.models.common_atoms import CommonAtoms
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.nested import Nested
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.quantities.latent_states import CountedSample


@functools.singledispatch
def with_equal_measures(model: Process, counts: CountedSample[T], first: int, second: int) -> T:
    if model.is_one_measure:
        return counts.chance(model)
    raise InputError(f"the chance of equal measures is not known for {model!r}")


@with_equal_measures.register(Nested)
def _of_clusters(model: Nested, counts: CountedSample[T], first: int, second: int) -> T:
    states, terms = counts.states(model.latent), []
    for labels, _ in states.every():
        groups, clusters = states.cut(labels)
        if (pair := (labels[first - 1], labels[second - 1]))[0] == pair[1]:
            terms.append(model.joint(groups, clusters))
        else:
            inner = with_equal_measures(model.inner, clusters, *pair)
            terms.append(groups.chance(model.selector) * inner)
    return counts.field.sum(terms)


@with_equal_measures.register(Independent)
@with_equal_measures.register(CommonAtoms)
def _never(model: Process, counts: CountedSample[T], first: int, second: int) -> T:
    """Return 0, since the groups' atoms differ, or else their weights have a density.

    A measure with no atom is its base, so a model that may have one is refused.
    """
    if model.calls_user_code or any(isinstance(part, Improper) for part in model.all_parts()):
        raise InputError(f"the chance of equal measures is not known for {model!r}")
    return counts.field.zero


@with_equal_measures.register(Hierarchical)
def _of_a_hierarchy(model: Hierarchical, counts: CountedSample[T], first: int, second: int) -> T:
    parts = [model.base, model.groups[first - 1], model.groups[second - 1]]
    if model.parents or not all(isinstance(part, (DP, PY)) for part in parts):
        raise InputError(f"the chance of equal measures is not known for {model!r}")
    return counts.field.zero
