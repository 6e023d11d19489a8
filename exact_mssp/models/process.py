"""What every process offers, and the process that giving it priors makes of it."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.arithmetic.exact_floats import guarded_formula
from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.arithmetic.safe_expressions import guarded
from exact_mssp.components.assignment import groups_named, read_assignment, with_own_parameters
from exact_mssp.components.component import argument
from exact_mssp.components.discrete_priors import Discrete
from exact_mssp.components.parameters import Parameter
from exact_mssp.components.per_group import PerGroup
from exact_mssp.components.prior_domains import under_priors
from exact_mssp.components.priors import Prior
from exact_mssp.components.sampled_parts import Parts
from exact_mssp.components.substitution import Substitution, governing_name
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Columns, Sizes, read_counts, read_sizes
from exact_mssp.partitions.labels import Labels
from exact_mssp.printing.expressions import escape_latex, to_latex
from exact_mssp.quantities import augmentation, law, posterior, prediction, sampling, species, ties
from exact_mssp.quantities.as_function import function_of_model
from exact_mssp.quantities.conditioning import with_events
from exact_mssp.quantities.expectation import PriorMean
from exact_mssp.quantities.further import DiscoveryCurve, NewSpecies, discovery_curve
from exact_mssp.quantities.named import ask
from exact_mssp.quantities.open_question import OpenQuestion, derived_formula
from exact_mssp.running.budget import within_budget
from exact_mssp.solving.solver import Model, Solver
from exact_mssp.stored.frozen import FrozenDict
from exact_mssp.stored.naming import public

if TYPE_CHECKING:
    from exact_mssp.inference.fitting.calibration import Calibration
    from exact_mssp.inference.fitting.fit import Fit
    from exact_mssp.inference.mcmc.draws import Draws
    from exact_mssp.meaning.declared.joint_model import JointModel
    from exact_mssp.meaning.roles import Binding

OfProcess = Callable[["Process"], sympy.Expr]

_FROM_DECLARATIONS = ("declared", "joint_model")


@public
class Process(Model):
    """A `Process` is a multivariate species sampling process: a rule for any partition's chance.

    Groups are numbered from 1. In a count matrix, rows are groups and columns are species. Results
    are exact; with `digits=N` they are decimals whose N digits are all correct. References are to
    Franzolini, Lijoi, Prünster and Rebaudo, arXiv:2503.24004v1.
    """

    # The values that `with_parameters` gave, so that a formula may still use their names.
    assigned: Mapping[str, sympy.Expr] = FrozenDict()
    # If declarations gave it, the role of each name in them.
    declared: tuple[Binding, ...] = ()
    # And their joint law, if they have one.
    joint_model: JointModel | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, measure in self.single_measures():
            if measure.lists_unlike_groups:
                raise InputError(
                    f"{name} must be one measure, but {measure!r} lists different ones. Say which, "
                    "as in OneGroup(process, 1); or for a hierarchy's base, give parents="
                )

    def single_measures(self) -> list[tuple[str, Process]]:
        """Return the arguments, by name, that each stand for one measure."""
        found = []
        for field in dataclasses.fields(self):
            if field.metadata.get("is_one_measure"):
                found.append((field.name, getattr(self, field.name)))
            elif field.metadata.get("is_measure_per_group"):
                entries = getattr(self, field.name).some_entries()
                found += [(f"an entry of {field.name}", entry) for entry in entries]
        return found

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {
            name: getattr(self, name) for name in ("assigned", *_FROM_DECLARATIONS)
        }

    def peppf(self, counts: Any, *, digits: int | None = None) -> sympy.Expr:
        """Return the probability of one set partition with these counts, eq. (4).

        >>> em.process("HDP", alpha=1, alpha_0=1).peppf([[2, 1, 0], [1, 0, 1]])
        7/1440
        """
        return ask("peppf", counts=counts).of(self, digits)

    def eppf(self, blocks: Any, group: int = 1, *, digits: int | None = None) -> sympy.Expr:
        """Return the probability of one set partition of one group's observations, eq. (S.2).

        >>> em.DP(2).eppf([2, 1])
        1/6
        """
        row = read_counts(blocks, "block size")
        return ask("eppf", counts=[row], group=group).of(self, digits)

    def law(self, sizes: Any, *, digits: int | None = None) -> law.Law:
        """Return the pEPPF of every partition of a sample with these group sizes.

        >>> len(em.process("HDP").law([3, 2]))
        16
        """
        return law.law(self, read_sizes(sizes), digits)

    def tie_within(self, group: int = 1, *, digits: int | None = None) -> sympy.Expr:
        """Return P(X_j1 = X_j2), the pEPPF of one block of two in group j (Prop. 3).

        >>> em.process("PY").tie_within()
        (1 - sigma)/(alpha + 1)
        """
        return ask("tie_within", group=group).of(self, digits)

    def tie_across(
        self, first: int = 1, second: int = 2, *, digits: int | None = None
    ) -> sympy.Expr:
        """Return P(X_j1 = X_k1), the pEPPF of one block with one observation from each group.

        >>> em.process("HDP").tie_across()
        1/(alpha_0 + 1)
        """
        return ask("tie_across", groups=(first, second)).of(self, digits)

    def correlation(
        self, first: int = 1, second: int = 2, *, digits: int | None = None
    ) -> sympy.Expr:
        """Return Cor[P_j(A), P_k(A)] = tie across / sqrt(tie within j x tie within k), Prop. 4.

        >>> em.process("HDP").correlation()
        (alpha + 1)/(alpha + alpha_0 + 1)
        """
        return ask("correlation", groups=(first, second)).of(self, digits)

    def observation_correlation(
        self, first: int = 1, second: int = 2, *, digits: int | None = None
    ) -> sympy.Expr:
        """Return Cor(X_ji, X_km) = P(X_ji = X_km), for one group or for two (Prop. 6).

        >>> em.DP(3).observation_correlation(1, 1)
        1/4
        """
        return ties.tie(self, first, second, digits)

    def species_count(self, sizes: Any, *, digits: int | None = None) -> species.CountLaw:
        """Return {k: P(k distinct species)}, the pEPPF summed over the partitions with k blocks.

        >>> em.DP(1).species_count([5])[2]
        5/12
        """
        return species.species_law(self, sizes, digits)

    def species_mean(self, sizes: Any, *, digits: int | None = None) -> sympy.Expr:
        """Return the mean of `species_count`. For most models it needs no law, so reaches farther.

        For PY it is (a + s)_n / (s (a + 1)_(n-1)) - a/s (Pitman, 2006, Section 3.3).

        >>> em.DP(1).species_mean([10**6], digits=10)
        14.39272672
        """
        return ask("species_mean", sizes=sizes).of(self, digits)

    def species_variance(self, sizes: Any, *, digits: int | None = None) -> sympy.Expr:
        """Return the variance of `species_count`, for DP, PY, DM and Gnedin at any size.

        >>> em.DP(1).species_variance([3])
        17/36
        """
        return ask("species_variance", sizes=sizes).of(self, digits)

    def formula(
        self, quantity: str, *, digits: int | None = None, macros: Any = (), **arguments: Any
    ) -> sympy.Expr:
        """Return a quantity as a formula in n, k, m and n_i, with the arguments of `verify`.

        In place of its name may stand any term of a statement, with `macros` as for `verify`.

        >>> em.to_text(em.process("GN").formula("species_mean", sizes="n"))
        'factorial(n)/RisingFactorial(gamma + 1, n - 1)'
        >>> em.process("DP").formula("P(X_1 = X_2 | K_3 = 2)", digits=3)
        0.333
        """
        if isinstance(quantity, str) and not quantity.replace("-", "_").isidentifier():
            if arguments:
                raise InputError(f"{min(arguments)} goes with a quantity's name, and not a term")
            from exact_mssp.checking.term_values import term_value

            value = term_value(self, quantity, macros)
        elif (question := OpenQuestion.read(self, quantity, arguments)).variables:
            value = derived_formula(self, question)
        else:
            return question.at({}).of(self, digits)
        return in_digits(guarded_formula(value), digits)

    def as_function(
        self,
        quantity: str | Callable[[Process], Any],
        *parameters: str | sympy.Symbol,
        **arguments: Any,
    ) -> Callable[..., Any]:
        """Return a quantity as a function of floats or arrays, which checks the model's domain.

        `quantity` is a name with the arguments of `verify`, or a function of the process. Several
        parameters are taken by name only, unless `parameters` gives their order.

        >>> em.process("PY").as_function("tie_within")(sigma=0.25, alpha=2)
        0.25
        >>> em.process("DP").as_function(lambda process: process.species_count(2))(3)
        {1: 0.25, 2: 0.75}
        """
        return function_of_model(self, quantity, parameters, arguments)

    def shared_count(self, sizes: Any, *, digits: int | None = None) -> species.CountLaw:
        """Return the law of the shared species, as {s: P(s species are seen in every group)}.

        >>> em.process("HDP", alpha=1, alpha_0=1).shared_count([1, 1])
        {0: 1/2, 1: 1/2}
        """
        return species.shared_law(self, sizes, digits)

    def joint_count(self, sizes: Any, *, digits: int | None = None) -> species.JointCountLaw:
        """Return the joint law of the numbers of species: in all, shared, and in each group.

        >>> em.DP(2).joint_count([1, 1])[2, 0, (1, 1)]
        2/3
        """
        return species.JointCountLaw.of(self, read_sizes(sizes), species.joint_outcomes, digits)

    def shared_mean(self, sizes: Any, *, digits: int | None = None) -> sympy.Expr:
        """Return the mean of `shared_count`, which reaches far larger sizes than that law.

        For two groups it is E K_1 + E K_2 - E K.

        >>> em.DP(1).shared_mean([2, 2])
        11/12
        """
        return ask("shared_mean", sizes=sizes).of(self, digits)

    def shared_variance(self, sizes: Any, *, digits: int | None = None) -> sympy.Expr:
        """Return the variance of `shared_count`.

        >>> em.DP(1).shared_variance([1, 1])
        1/4
        """
        return ask("shared_variance", sizes=sizes).of(self, digits)

    def moment(self, powers: Any, masses: Any, *, digits: int | None = None) -> sympy.Expr:
        """Return E[prod P_j(A_h)^powers[j][h]] for disjoint sets with P_0(A_h) = masses[h].

        It is E[prod masses[h]^K_h; no species spans two sets] (Props. 7, 8; Theorems 2, 3).

        >>> em.DP(1).moment([[1, 2]], ["1/2", "1/3"])
        1/27
        """
        return ask("moment", powers=powers, masses=masses).of(self, digits)

    def predictive(
        self, counts: Any, group: int = 1, *, digits: int | None = None
    ) -> prediction.Predictive:
        """Return the law of a group's next draw, as ratios of pEPPFs (Prop. 10).

        >>> step = em.DP(1).predictive([[2, 1]])
        >>> step.seen, step.new
        ([1/2, 1/4], 1/4)
        """
        return prediction.next_draw(self, counts, group, digits)

    def outlook(
        self,
        counts: Any,
        *,
        digits: int | None = None,
        seed: int | None = None,
        standard_error: float | None = None,
    ) -> prediction.Outlook:
        """Return the log pEPPF, each group's P(next draw is new), and the best group to sample.

        This follows Section 6. Values have 15 correct digits. If those are out of reach and no
        `digits` are asked for, the chances are estimated by `posterior_draws`, to a
        `standard_error` of 0.001 by default.

        >>> em.process("HDP", alpha=1, alpha_0=1).outlook([[3], [1]], digits=4).best
        [2]
        """
        from exact_mssp.inference import sampled

        sampling = sampled.read_sampling(seed, standard_error, digits)
        return sampled.whole_prediction(self, counts, None, digits, sampling).outlook

    def posterior_draws(
        self,
        counts: Any,
        more: Any = None,
        *,
        seed: int | None = None,
        standard_error: float | None = None,
    ) -> Draws:
        """Return Gibbs draws of the parameters and the predictions.

        The sampler uses the augmented pEPPF (Section S.3).

        >>> draws = em.process("DP", alpha=em.Gamma(1, 1)).posterior_draws([2, 1], seed=1)
        >>> round(draws.new[0].value, 1), list(draws.parameters)
        (0.3, ['alpha'])
        """
        from exact_mssp.inference import sampled

        sampling = sampled.read_sampling(seed, standard_error, digits=None)
        return sampled.posterior_draws(self, counts, more, sampling)

    def fit(self, counts: Any, *, digits: int = 15) -> Fit:
        """Return the values of the open parameters that maximise these counts' pEPPF, eq. (4).

        The digits are those of a proved local maximum, the highest found from several starts. If
        the likelihood keeps rising, or has a ridge, that is a `NoMaximumError`.

        >>> em.process("DP").fit([2, 1], digits=6).values  # The square root of 2.
        {'alpha': 1.41421}
        """
        from exact_mssp.inference.fitting.fit import fit

        return fit(self, counts, digits)

    def calibrate(self, *, sizes: Any = None, digits: int = 15, **targets: object) -> Calibration:
        """Return the open parameters at which quantities have target values, as in Section S.3.

        Targets are `tie_within`, `tie_across`, `correlation`, and with `sizes`, `species_mean` and
        `shared_mean`. There must be as many as there are parameters that they depend on.

        >>> em.process("HDP").calibrate(tie_within="1/2", correlation="1/2").values
        {'alpha': 2, 'alpha_0': 3}
        >>> em.process("DP").calibrate(species_mean=5, sizes=50, digits=6).values
        {'alpha': 1.17873}
        """
        from exact_mssp.inference.fitting.calibration import calibrate

        return calibrate(self, targets, sizes, digits)

    def new_species(
        self,
        counts: Any,
        more: Any,
        *,
        digits: int | None = None,
        seed: int | None = None,
        standard_error: float | None = None,
    ) -> NewSpecies:
        """Return the expected number of new species in `more[j]` further draws from each group j.

        It is the sum over those draws of P(new), by the predictive rule (Prop. 10). Without
        `digits` it is exact if that is cheap, and otherwise as for `outlook`.

        >>> em.DP(1).new_species([[2, 0], [0, 1]], [1, 1])
        NewSpecies(total=9/20, by_group=[1/4, 1/4], note='')
        """
        from exact_mssp.inference import sampled

        sampling = sampled.read_sampling(seed, standard_error, digits)
        return sampled.new_species(self, counts, more, digits, sampling)

    def discovery_curve(
        self,
        counts: Any,
        more: Any,
        group: int = 1,
        *,
        frequency: int | None = None,
        threshold: int | None = None,
        digits: int | None = None,
    ) -> DiscoveryCurve:
        """Return what is expected after m further draws from one group, for each m in `more`.

        It gives the species in all, and P(the draw after those is new), by Prop. 10. On request
        it adds the species seen `frequency` times, and those seen at most `threshold` times.

        >>> curve = em.DP(1).discovery_curve([2, 1], [0, 1, 2])
        >>> curve.species, curve.new
        ([2, 9/4, 49/20], [1/4, 1/5, 1/6])
        """
        return discovery_curve(self, counts, more, group, frequency, threshold, digits)

    def augmented_peppf(self, counts: Any, latent: Any, *, digits: int | None = None) -> sympy.Expr:
        """Return the joint probability of a set partition and one latent state, eqs. (6) to (8).

        The latent state of a hierarchical process is the table sizes for each group and species;
        of a nested one, a cluster label for each group; of an additive one, for each species the
        measure it came from, 0 for the shared one or else the group's number.

        >>> em.process("HDP", alpha=1, alpha_0=1).augmented_peppf([[3]], [[[2, 1]]])
        1/12
        """
        return augmentation.augmented_peppf(self, counts, latent, digits)

    def augmented_law(
        self, counts: Any, *, digits: int | None = None
    ) -> list[augmentation.LatentClass]:
        """Return every latent state for these counts.

        Multiplicity x probability sums to the pEPPF.

        >>> [tuple(c) for c in em.process("NDP", alpha=1, beta=1).augmented_law([[1], [1]])]
        [((1, 1), 1, 1/4), ((1, 2), 1, 0)]
        """
        return augmentation.augmented_law(self, counts, digits)

    def sample(self, sizes: Any, draws: int = 1, seed: int | None = None) -> list[Labels]:
        """Return exact, independent draws of the partition (Theorem 4).

        Each draw has a label for each observation, group after group.

        >>> em.DM(categories=1, concentration=1).sample([2, 1], draws=2, seed=1)
        [(1, 1, 1), (1, 1, 1)]
        """
        return sampling.sample(self, read_sizes(sizes), draws, seed)

    def posterior(
        self, data: Any, likelihood: posterior.ClusterLikelihood, *, digits: int | None = None
    ) -> posterior.Posterior:
        """Return P(partition | data), proportional to the pEPPF x the likelihood of each block.

        `data` has a list of observations for each group, and `likelihood(values)` is the marginal
        likelihood of the observations in one block.

        >>> em.DP(1).posterior([[1, 1]], em.BetaBernoulli(1, 1)).co_clustering
        [[1, 4/7], [4/7, 1]]
        """
        return posterior.posterior(self, data, likelihood, digits)

    def with_parameters(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> Process:
        """Return the process with values, or priors, for some of its symbols.

        >>> em.Nested(em.DP("a"), em.DP("b")).with_parameters(a=1)
        Nested(DP(1), DP(b))
        """
        given = {str(name): value for name, value in {**(values or {}), **named}.items()}
        if not given:
            return self
        in_priors = {s.name for x in given.values() if isinstance(x, Prior) for s in x.symbols()}
        if later := {n: x for n, x in given.items() if n in in_priors and not isinstance(x, Prior)}:
            first = {name: value for name, value in given.items() if name not in later}
            return self.with_parameters(first).with_parameters(later)
        process = with_own_parameters(self, given)
        fixed, priors = read_assignment(process, given)
        substitution, groups = (
            Substitution(fixed | dict.fromkeys(priors)),
            groups_named(self, given),
        )
        # Checked before the process is rebuilt, so that an error uses the name that the user gave.
        for parameter in process.parameters(groups):
            parameter.substituted(substitution)
        result = substitution(process)
        if priors:
            result = Marginal(result, priors)
        result.parameters(groups)
        before = {**self.assigned, **{symbol.name: symbol for symbol in process.symbols(groups)}}
        after = {name: substitution(value) for name, value in before.items()}
        for name, value in fixed.items():  # As in alpha=1 for alpha_j.
            if name.endswith("_j") and name.removesuffix("_j") in given:
                after.setdefault(name.removesuffix("_j"), value)
        changed = {n: value for n, value in after.items() if not value.is_Symbol or value.name != n}
        object.__setattr__(result, "assigned", FrozenDict(changed))
        for name in _FROM_DECLARATIONS:
            object.__setattr__(result, name, getattr(self, name))
        return result

    def prior_mean(self, quantity: OfProcess, *, digits: int | None = None) -> sympy.Expr:
        """Return E[quantity(process)] over the priors that `with_parameters` gave (Section S.3).

        >>> em.process("GN", gamma=em.Uniform()).prior_mean(em.Process.tie_within, digits=5)
        0.61371
        """
        return in_digits(self._prior_moment(quantity, 1), digits)

    def prior_variance(self, quantity: OfProcess, *, digits: int | None = None) -> sympy.Expr:
        """Return E[quantity(process)^2] - E[quantity(process)]^2 over the priors.

        >>> em.process("PY", sigma=em.Uniform(), alpha=0).prior_variance(em.Process.tie_within)
        1/12
        """
        mean, square = (self._prior_moment(quantity, order) for order in (1, 2))
        return in_digits(guarded(square - mean**2), digits)

    def _prior_moment(self, quantity: OfProcess, order: int) -> sympy.Expr:
        if not isinstance(self, Marginal) and any(
            isinstance(p, Marginal) for p in self.all_parts()
        ):
            raise InputError("only a part of this model has priors; give them to the whole model")
        marginal = self if isinstance(self, Marginal) else Marginal(self, {})
        value, events = with_events(lambda: quantity(marginal.process))
        expectation = marginal.expectation()
        if not isinstance(value, sympy.Expr):
            raise InputError(f"the quantity must be one value, not a {type(value).__name__}")
        within_budget("the mean over the priors", lambda: expectation.check_possible(events))
        number = expectation.field.number(value**order)
        return within_budget("the mean over the priors", lambda: expectation(number))

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def read_process(value: object, name: str) -> Process:
    if not isinstance(value, Process):
        advice = f"; read_model({value!r}) makes one of text" if isinstance(value, str) else ""
        raise InputError(f"{name} is {value!r}, but must be a process, such as DP(1){advice}")
    return value


def part() -> Any:
    """Declare a field for a process that has the same groups as the whole."""
    return argument(read_process)


def one_measure() -> Any:
    """Declare a field for one measure. A process whose groups are alike stands for any group's."""
    return argument(read_process, is_one_measure=True)


def measure_per_group() -> Any:
    return argument(functools.partial(PerGroup.read, read=read_process), is_measure_per_group=True)


@public
@dataclass(frozen=True)
class Marginal(Process):
    """Averages a process over independent priors on its parameters (Section S.3).

    Its pEPPF = E[pEPPF given the parameters]. It is made by giving a prior as the value of a
    parameter.

    >>> em.process("DP", alpha=em.Gamma("3/4", 1))
    DP(alpha).with_parameters(alpha=Gamma(3/4, 1))
    """

    process: Process = part()
    priors: Mapping[str, Prior] = argument(lambda priors, _: dict(priors))

    def conditions(self) -> list[Parameter]:
        for name, prior in self.priors.items():
            for symbol in prior.symbols():
                if self.prior_of(symbol) or symbol.name.endswith("_j"):
                    raise InputError(
                        f"{name} ~ {prior} depends on {symbol}, but priors are independent, and "
                        "alike for all groups"
                    )
        return []

    def prior_of(self, symbol: sympy.Symbol) -> Prior | None:
        return self.priors.get(governing_name(symbol.name, self.priors) or "")

    def priors_of(self, symbols: Iterable[sympy.Symbol]) -> dict[sympy.Symbol, Prior]:
        """Return the prior of each of these symbols that has one."""
        return {symbol: prior for symbol in symbols if (prior := self.prior_of(symbol))}

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        given, expectation = self.in_symbols(solver.field)
        conditional = given.peppf(self.process, columns, sizes)
        return solver.field.number(expectation(conditional, is_probability=True))

    def expectation(self) -> PriorMean:
        return PriorMean(self.prior_of, len(self.process.symbols()))

    @remembered
    def in_symbols(self, outer: Field[T]) -> tuple[Solver[Any], PriorMean]:
        """Return a solver in symbols, and the mean over the priors that goes with it.

        Given the parameters, work is done in symbols, whatever the field outside.
        """
        expectation = self.expectation()
        return Solver(expectation.field), expectation

    def parameters(self, groups: int) -> list[Parameter]:
        """Return the parameters of the process at the priors' extremes, and the priors' own."""
        known = vars(self).setdefault("_parameters", {})
        if groups not in known:
            given = self.process.parameters(groups)
            known[groups] = [
                x for p in dict.fromkeys(given) for x in under_priors(p, self.prior_of)
            ] + [p for prior in self.priors.values() for p in prior.parameters(groups)]
        return list(known[groups])

    def sampled_parts(self, groups: int) -> Parts | None:
        if (parts := self.process.sampled_parts(groups)) is None:
            return None
        own = self.priors_of(self.process.symbols(groups))
        pieces = (piece for prior in own.values() for _, piece in prior.pieces())
        if any(isinstance(piece, Discrete) or piece.symbols() for piece in pieces):
            return None
        return parts._replace(priors={**parts.priors, **own})

    def substituted(self, substitution: Substitution) -> Marginal:
        return self.rebuilt(substitution.sparing(self.priors))

    @property
    def is_one_measure(self) -> bool:
        return self.process.is_one_measure

    @property
    def has_independent_groups(self) -> bool:
        return self.process.has_independent_groups

    def __repr__(self) -> str:
        priors = ", ".join(f"{name}={prior}" for name, prior in self.priors.items())
        return f"{self.process!r}.with_parameters({priors})"

    def latex(self) -> str:
        priors = [
            rf"{to_latex(sympy.Symbol(name))} \sim \text{{{escape_latex(repr(prior))}}}"
            for name, prior in self.priors.items()
        ]
        return r",\quad ".join([self.process.latex(), *priors])
