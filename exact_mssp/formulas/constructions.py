"""The formulas of a construction. They are its own rule, applied to a sample of symbols."""

import functools
from collections.abc import Callable, Sequence

import sympy
from sympy import Expr

from exact_mssp.formulas.common import Formulas, two_origins
from exact_mssp.formulas.in_sizes import total
from exact_mssp.formulas.open_counts import OpenCounts
from exact_mssp.formulas.open_sizes import OpenSizes, PartAndSample
from exact_mssp.quantities.construction import Construction
from exact_mssp.quantities.open_question import formulas_of
from exact_mssp.terms.discrete import Indicator

ChanceOfCount = Callable[[Expr], Expr]


def _convolution(laws: Sequence[ChanceOfCount], count: Expr, least: int) -> Expr:
    """Return the chance that independent counts, each at least `least`, total `count`."""
    first, *others = laws
    if not others:
        return first(count)
    most = count - least * len(others)
    return total("a", least, most, lambda a: first(a) * _convolution(others, count - a, least))


@formulas_of.register(Construction)
class ConstructionFormulas(Formulas):
    """Gives the formulas of a construction, by applying its rule to a sample of symbols."""

    source = "the sum over what is latent in the model"

    def peppf(self, sample: OpenCounts) -> Expr:
        return self.model.rule(sample)

    def law(self, sample: OpenSizes, count: Expr) -> Expr:
        def of_draws(draws: list[PartAndSample]) -> Expr:
            laws = [functools.partial(each.formulas.law, each.sample) for each in draws]
            return _convolution(laws, count, int(not any(x.sample.may_be_empty for x in draws)))

        return sample.mixture(self.model, of_draws)

    def mean(self, sample: OpenSizes) -> Expr:
        return sample.mixture(
            self.model, lambda draws: sympy.Add(*(x.formulas.mean(x.sample) for x in draws))
        )

    def shared_law(self, sample: OpenSizes, count: Expr) -> Expr:
        def of_draws(draws: list[PartAndSample]) -> Expr:
            mixed = [x for x in draws if all(two_origins(x.sample.merged().groups[0].by_origin))]
            laws = [functools.partial(each.formulas.shared_law, each.sample) for each in mixed]
            return _convolution(laws, count, 0) if laws else Indicator(sympy.Eq(count, 0))

        return sample.mixture(self.model, of_draws)
