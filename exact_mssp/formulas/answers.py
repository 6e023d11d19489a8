"""The closed form of each quantity, put together from the formulas of a model."""

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.formulas.attaching import closed_form_of
from exact_mssp.formulas.common import Formulas
from exact_mssp.formulas.in_sizes import total
from exact_mssp.formulas.measures import GibbsFormulas, Payoff
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.shared_atoms import SharedAtoms
from exact_mssp.quantities.open_question import SIZE, SPECIES, OpenQuestion
from exact_mssp.solving.evaluation import check_groups
from exact_mssp.terms.discrete import Entry, Indicator

_AT_LEAST_ONE = "a formula in n is for sizes and counts of at least 1"


@closed_form_of("peppf")
def peppf(formulas: Formulas, question: OpenQuestion) -> Expr:
    """Return the pEPPF as a formula in the counts.

    If the number of groups is open it is taken as two, unless the groups are alike in a hierarchy
    or on shared atoms.
    """
    model, groups = formulas.model, len(question.sizes) or formulas.model.group_count
    is_one_product = isinstance(model, (Hierarchical, SharedAtoms)) and model.treats_groups_alike
    return formulas.peppf_of_groups(groups or (None if is_one_product else 2))


@closed_form_of("eppf")
def eppf(formulas: Formulas, question: OpenQuestion) -> Expr:
    return formulas.eppf(question)


@closed_form_of("species_count")
def species_count(formulas: Formulas, question: OpenQuestion) -> Expr:
    _check_sizes(formulas, question)
    if question.arguments["count"] == 0:
        raise InputError(_AT_LEAST_ONE)
    return formulas.species_count(question.sizes, question.arguments["count"])


@closed_form_of("species_mean")
def species_mean(formulas: Formulas, question: OpenQuestion) -> Expr:
    _check_sizes(formulas, question)
    return formulas.species_mean(question.sizes)


@closed_form_of("shared_count")
def shared_count(formulas: Formulas, question: OpenQuestion) -> Expr:
    _check_sizes(formulas, question)
    return formulas.shared_count(question.sizes, question.arguments["count"])


@closed_form_of("shared_mean")
def shared_mean(formulas: Formulas, question: OpenQuestion) -> Expr:
    _check_sizes(formulas, question)
    return formulas.shared_mean(question.sizes)


@closed_form_of("species_variance")
def species_variance(formulas: Formulas, question: OpenQuestion) -> Expr:
    return _measure(formulas, question).species_variance(_size(question))


@closed_form_of("gibbs_weight")
def gibbs_weight(formulas: Formulas, question: OpenQuestion) -> Expr:
    return _measure(formulas, question).weight(_size(question), question.arguments["count"])


@closed_form_of("predictive")
def predictive(formulas: Formulas, question: OpenQuestion) -> Expr:
    measure = _measure(formulas, question)
    n, k, _ = _sample(measure, question)
    if question.arguments["species"] == "new":
        return measure.new(n, k)
    size = Entry("n", question.arguments["species"])
    if question.counts and 0 in question.counts[0]:
        return Indicator(size >= 1) * measure.seen(n, k, size)
    return measure.seen(n, k, size)


@closed_form_of("new_species_mean")
def new_species_mean(formulas: Formulas, question: OpenQuestion) -> Expr:
    measure = _measure(formulas, question)
    return measure.new_species_mean(*_sample(measure, question))


@closed_form_of("frequency_mean")
def frequency_mean(formulas: Formulas, question: OpenQuestion) -> Expr:
    return _over_frequency(_measure(formulas, question), question, lambda added: sympy.S.One)


@closed_form_of("discovery")
def discovery(formulas: Formulas, question: OpenQuestion) -> Expr:
    measure, frequency = _measure(formulas, question), question.arguments["frequency"]
    n, k, m = _sample(measure, question)
    if frequency == 0:
        return measure.discovery(n, k, m)
    return _over_frequency(
        measure, question, lambda added: measure.seen(n + m, k + added, frequency)
    )


def _over_frequency(measure: GibbsFormulas, question: OpenQuestion, payoff: Payoff) -> Expr:
    """Return the mean total of `payoff` over the species that end with the given frequency."""
    n, k, m = _sample(measure, question)

    def parts(size: Expr) -> tuple[Expr, Expr]:
        return measure.frequency_parts(n, k, m, question.arguments["frequency"], size, payoff)

    if question.counts is None:
        old = total("i", 1, k, lambda i: parts(Entry("n", i))[1])
    else:
        old = sympy.Add(*(parts(sympy.Integer(size))[1] for size in question.counts[0] if size))
    return parts(sympy.S.One)[0] + old


def _check_sizes(formulas: Formulas, question: OpenQuestion) -> None:
    check_groups(formulas.model, len(question.sizes))
    if 0 in question.sizes:
        raise InputError(_AT_LEAST_ONE)


def _measure(formulas: Formulas, question: OpenQuestion) -> GibbsFormulas:
    """Return the formulas, or raise an error unless they are of one measure of Gibbs type."""
    if not isinstance(formulas, GibbsFormulas):
        raise formulas.refusal(question)
    return formulas


def _size(question: OpenQuestion) -> Expr:
    return sympy.Add(*question.sizes) if question.sizes else SIZE


def _sample(measure: GibbsFormulas, question: OpenQuestion) -> tuple[Expr, Expr, Expr]:
    """Return the numbers of observations, of their species, and of further draws."""
    if len(question.sizes) > 1:
        raise measure.refusal(question)
    if _size(question) == 0:
        raise InputError(_AT_LEAST_ONE)
    return _size(question), question.meanings.get(SPECIES, SPECIES), sympy.Add(*question.more)
