"""Every public name, as `exact_mssp` offers it."""

from exact_mssp import ewens, plots, testing
from exact_mssp.budget import work_limit
from exact_mssp.checking.functions import check_eppf, check_peppf, check_predictive
from exact_mssp.checking.tables.manuscript import verify_table
from exact_mssp.checking.verdict import Verdict
from exact_mssp.checking.verify import verify
from exact_mssp.components.component import constructions, parameter, parameter_per_group
from exact_mssp.components.discrete_priors import Geometric, NegativeBinomial, Poisson
from exact_mssp.components.likelihoods import (
    BetaBernoulli,
    Categorical,
    NormalInverseGamma,
    NormalKnownVariance,
)
from exact_mssp.components.parameters import POSITIVE, PROBABILITY, Domain
from exact_mssp.components.priors import (
    Beta,
    Exponential,
    Gamma,
    LogNormal,
    Mixture,
    PointMass,
    Uniform,
)
from exact_mssp.errors import (
    CrossCheckError,
    FormulaError,
    InputError,
    LimitError,
    MSSPError,
    NoMaximumError,
    NoSolutionError,
    NothingToCheckError,
    PrecisionError,
)
from exact_mssp.inference.experiment.bandit import Experiment, bandit
from exact_mssp.inference.files.count_table import read_count_table
from exact_mssp.inference.fitting.calibration import Calibration
from exact_mssp.inference.fitting.fit import Fit
from exact_mssp.inference.mcmc.draws import Draws
from exact_mssp.inference.mcmc.estimate import Estimate
from exact_mssp.loading import load_folder
from exact_mssp.manuscripts.paper import verify_paper
from exact_mssp.meaning.model_text import read_model
from exact_mssp.models.additive import Additive
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.models.catalogue import CATALOGUE, process
from exact_mssp.models.common_atoms import CommonAtoms
from exact_mssp.models.compound_gamma import CompoundGamma
from exact_mssp.models.compound_stable import CompoundStable
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.finite_mixture import MFM
from exact_mssp.models.finite_weights import FiniteWeights
from exact_mssp.models.gm_dirichlet import GMDirichlet
from exact_mssp.models.gm_stable import GMStable
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.logit_normal import LogitNormalSplit
from exact_mssp.models.measure import Gibbs, GibbsType, Measure
from exact_mssp.models.nested import Nested
from exact_mssp.models.ngg import NGG
from exact_mssp.models.nrmi import NRMI
from exact_mssp.models.one_group import OneGroup
from exact_mssp.models.own import MSSP, Story
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Marginal, Process, measure_per_group, one_measure, part
from exact_mssp.models.shared_dirichlet import SharedDirichlet
from exact_mssp.models.splits import BetaSplit, MomentSplit, ThinnedSplit
from exact_mssp.models.ssp import SSP
from exact_mssp.models.sticks import Sticks
from exact_mssp.models.tree import TreeStickBreaking
from exact_mssp.models.vec_fdp import VecFDP
from exact_mssp.papers.table4.assembly import table4
from exact_mssp.printing.expressions import to_latex, to_text
from exact_mssp.printing.sheet import Sheet
from exact_mssp.proofs.written import Proof
from exact_mssp.quantities.as_function import as_function
from exact_mssp.quantities.further import DiscoveryCurve, NewSpecies
from exact_mssp.quantities.law import Law, PartitionClass
from exact_mssp.quantities.posterior import Posterior
from exact_mssp.quantities.prediction import Outlook, Predictive
from exact_mssp.quantities.species import CountLaw, JointCountLaw, SpeciesCounts
from exact_mssp.syntax.formula import parse_formula

load_folder("models")
load_folder("routes")

__all__ = sorted({name for name in dir() if name[0] != "_"} - {"constructions", "load_folder"})


def __getattr__(name: str) -> type:
    """A process that has a file in `models` is public without being listed here."""
    if name not in constructions() or not issubclass(constructions()[name], Process):
        raise AttributeError(f"module 'exact_mssp' has no attribute {name!r}")
    return constructions()[name]
