# Every public name. Each is loaded at its first use, so that a small command starts quickly.

from . import ewens as ewens, plots as plots, testing as testing
from .checking.functions import (
    check_eppf as check_eppf,
    check_peppf as check_peppf,
    check_predictive as check_predictive,
)
from .checking.tables.manuscript import verify_table as verify_table
from .checking.verdict import Verdict as Verdict
from .checking.verify import verify as verify
from .components.component import parameter as parameter, parameter_per_group as parameter_per_group
from .components.discrete_priors import (
    Geometric as Geometric,
    NegativeBinomial as NegativeBinomial,
    Poisson as Poisson,
)
from .components.likelihoods import (
    BetaBernoulli as BetaBernoulli,
    Categorical as Categorical,
    NormalInverseGamma as NormalInverseGamma,
    NormalKnownVariance as NormalKnownVariance,
)
from .components.parameters import (
    POSITIVE as POSITIVE,
    PROBABILITY as PROBABILITY,
    Domain as Domain,
)
from .components.priors import (
    Beta as Beta,
    Exponential as Exponential,
    Gamma as Gamma,
    LogNormal as LogNormal,
    Mixture as Mixture,
    PointMass as PointMass,
    Uniform as Uniform,
)
from .errors import (
    CrossCheckError as CrossCheckError,
    FormulaError as FormulaError,
    InputError as InputError,
    LimitError as LimitError,
    MSSPError as MSSPError,
    NoMaximumError as NoMaximumError,
    NoSolutionError as NoSolutionError,
    NothingToCheckError as NothingToCheckError,
    PrecisionError as PrecisionError,
)
from .inference.count_tables.count_table import read_count_table as read_count_table
from .inference.experiment.bandit import Experiment as Experiment, bandit as bandit
from .inference.fitting.calibration import Calibration as Calibration
from .inference.fitting.fit import Fit as Fit
from .inference.mcmc.draws import Draws as Draws
from .inference.mcmc.estimate import Estimate as Estimate
from .manuscripts.paper import verify_paper as verify_paper
from .meaning.model_text import read_model as read_model
from .models.additive import Additive as Additive
from .models.any_process import AnyProcess as AnyProcess
from .models.catalogue import CATALOGUE as CATALOGUE, process as process
from .models.common_atoms import CommonAtoms as CommonAtoms
from .models.compound_gamma import CompoundGamma as CompoundGamma
from .models.compound_stable import CompoundStable as CompoundStable
from .models.dirichlet_multinomial import DM as DM
from .models.finite_mixture import MFM as MFM
from .models.finite_weights import FiniteWeights as FiniteWeights
from .models.gm_dirichlet import GMDirichlet as GMDirichlet
from .models.gm_stable import GMStable as GMStable
from .models.gnedin import Gnedin as Gnedin
from .models.hierarchical import Hierarchical as Hierarchical
from .models.improper import Improper as Improper
from .models.independent import Independent as Independent
from .models.logit_normal import LogitNormalSplit as LogitNormalSplit
from .models.measure import Gibbs as Gibbs, GibbsType as GibbsType, Measure as Measure
from .models.nested import Nested as Nested
from .models.ngg import NGG as NGG
from .models.nrmi import NRMI as NRMI
from .models.one_group import OneGroup as OneGroup
from .models.own import MSSP as MSSP, Story as Story
from .models.pitman_yor import DP as DP, PY as PY
from .models.process import (
    Marginal as Marginal,
    Process as Process,
    measure_per_group as measure_per_group,
    one_measure as one_measure,
    part as part,
)
from .models.shared_dirichlet import SharedDirichlet as SharedDirichlet
from .models.splits import (
    BetaSplit as BetaSplit,
    MomentSplit as MomentSplit,
    ThinnedSplit as ThinnedSplit,
)
from .models.ssp import SSP as SSP
from .models.sticks import Sticks as Sticks
from .models.tree import TreeStickBreaking as TreeStickBreaking
from .models.vec_fdp import VecFDP as VecFDP
from .papers.table4.assembly import table4 as table4
from .printing.expressions import to_latex as to_latex, to_text as to_text
from .printing.sheet import Sheet as Sheet
from .proofs.written import Proof as Proof
from .quantities.as_function import as_function as as_function
from .quantities.further import DiscoveryCurve as DiscoveryCurve, NewSpecies as NewSpecies
from .quantities.law import Law as Law, PartitionClass as PartitionClass
from .quantities.posterior import Posterior as Posterior
from .quantities.prediction import Outlook as Outlook, Predictive as Predictive
from .quantities.species import (
    CountLaw as CountLaw,
    JointCountLaw as JointCountLaw,
    SpeciesCounts as SpeciesCounts,
)
from .running.budget import work_limit as work_limit
from .syntax.formula import parse_formula as parse_formula

__version__: str
