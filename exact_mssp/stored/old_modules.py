"""Opens the pickles of versions 0.2.0 and 0.3.0, which name each class by its module."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

# Every module that those pickles name, whether or not it is still there.
_NAMED = """
    arithmetic.discrete_mean arithmetic.exact_floats arithmetic.safe_expressions arithmetic.special
    checking.manuscript checking.tables.manuscript checking.verdict components.discrete_priors
    components.likelihoods components.parameters components.per_group components.priors errors
    ewens.formulas ewens.survival ewens.variety experiment.bandit files.count_table
    fitting.calibration fitting.fit frozen inference.experiment.bandit inference.files.count_table
    inference.fitting.calibration inference.fitting.fit inference.mcmc.draws inference.mcmc.estimate
    manuscripts.report mcmc.draws mcmc.estimate models.additive models.catalogue models.closed_forms
    models.common_atoms models.composition models.compound models.compound_gamma
    models.compound_stable models.dirichlet_multinomial models.finite_mixture models.finite_weights
    models.gm_dirichlet models.gm_stable models.gnedin models.hierarchical models.improper
    models.independent models.laplace_exponents models.logit_normal models.measure models.nested
    models.ngg models.nrmi models.one_group models.own models.pitman_yor models.process
    models.shared_atoms models.shared_dirichlet models.splits models.ssp models.sticks models.tree
    models.vec_fdp notation.sheet notation.terms papers.table4.layout printing.page.fitting
    printing.sheet proofs.forms proofs.steps proofs.workings proofs.written quantities.augmentation
    quantities.further quantities.law quantities.posterior quantities.prediction quantities.species
    tables.layout terms.discrete testing.audit testing.results testing.vector_files
"""
_MODULES = {f"exact_mssp.{name}" for name in _NAMED.split()}
_FOLDERS = {name.rpartition(".")[0] for name in _MODULES} - {"exact_mssp"}


class _OldModules:
    """Stands in for each old module that is gone, and for its folder if that is gone too."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (name not in _MODULES and name not in _FOLDERS) or _is_there(name, path):
            return None
        return ModuleSpec(name, self, is_package=name in _FOLDERS)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _MODULES:
            vars(module)["__getattr__"] = _by_its_name


def _is_there(name: str, path: Sequence[str] | None) -> bool:
    """Return whether the module exists. A folder that a checkout left behind does not count."""
    spec = PathFinder.find_spec(name, path)
    return spec is not None and spec.origin is not None


def _by_its_name(name: str) -> object:
    for home in ("exact_mssp", "exact_mssp.stored", "exact_mssp.testing"):
        if name in dir(module := importlib.import_module(home)):
            return getattr(module, name)
    raise AttributeError(f"exact_mssp has nothing named {name!r}")


def find_old_modules() -> None:
    # First, or an editable install of an older checkout would answer with its own classes.
    sys.meta_path.insert(0, _OldModules())
