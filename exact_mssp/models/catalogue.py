"""The named processes of the literature, each written from the constructions."""

from collections import UserDict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

from exact_mssp.components.assignment import settable_names, with_own_parameters
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.models.additive import Additive
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.models.common_atoms import CommonAtoms
from exact_mssp.models.compound_gamma import CompoundGamma
from exact_mssp.models.compound_stable import CompoundStable
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.finite_mixture import MFM
from exact_mssp.models.gm_dirichlet import GMDirichlet
from exact_mssp.models.gm_stable import GMStable
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import Gibbs
from exact_mssp.models.nested import Nested
from exact_mssp.models.ngg import NGG
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.models.shared_dirichlet import SharedDirichlet
from exact_mssp.models.splits import BetaSplit, ThinnedSplit
from exact_mssp.models.ssp import SSP
from exact_mssp.models.sticks import Sticks
from exact_mssp.models.vec_fdp import VecFDP
from exact_mssp.stored.naming import stored

# A family makes its measure from the subscript of its parameters' names.
MeasureMaker = Callable[[str], Process]


@stored
class CatalogueEntry(NamedTuple):
    """Holds a named process of the catalogue, with its description and its source."""

    description: str
    process: Process
    source: str = ""


def _dp(subscript: str) -> Process:
    return DP(f"alpha{subscript}")


def _py(subscript: str) -> Process:
    return PY(discount=f"sigma{subscript}", concentration=f"alpha{subscript}")


def _dm(subscript: str) -> Process:
    return DM(concentration=f"rho{subscript}", categories=f"M{subscript}")


def _gn(subscript: str) -> Process:
    return Gnedin(f"gamma{subscript}")


def _ngg(subscript: str) -> Process:
    return NGG(sigma=f"sigma{subscript}", beta=f"beta{subscript}")


def _hierarchical(family: MeasureMaker) -> Process:
    return Hierarchical(family(""), base=family("_0"))


def _nested(selector: Process, groups: Process) -> Process:
    return Nested(selector, Independent(groups))


def _additive(family: MeasureMaker) -> Process:
    return Additive(family("_j"), shared=family("_0"), weights="epsilon_j")


def _hidden_hierarchical(base: Process) -> Process:
    return Nested(DP("alpha"), Hierarchical(DP("beta"), base=base))


class _Catalogue(UserDict[str, Any]):
    """Builds each entry when it is first asked for, since most programs need only one."""

    def __getitem__(self, name: str) -> CatalogueEntry:
        if callable(self.data[name]):
            self.data[name] = self.data[name]()
        return cast(CatalogueEntry, self.data[name])

    def __repr__(self) -> str:
        return repr(dict(self))


_ENTRIES = {
    "DP": lambda: CatalogueEntry("Dirichlet", _dp(""), "Ferguson (1973)"),
    "PY": lambda: CatalogueEntry("Pitman-Yor", _py(""), "Pitman and Yor (1997)"),
    "DM": lambda: CatalogueEntry("Dirichlet-multinomial", _dm(""), "Richardson and Green (1997)"),
    "GN": lambda: CatalogueEntry("Gnedin", _gn(""), "Gnedin (2010)"),
    "NGG": lambda: CatalogueEntry(
        "normalised generalised gamma", _ngg(""), "Lijoi, Mena and Prünster (2007)"
    ),
    "MFM": lambda: CatalogueEntry(
        "mixture of finite mixtures",
        MFM(concentration="rho", rate="Lambda"),
        "Miller and Harrison (2018)",
    ),
    "HDP": lambda: CatalogueEntry(
        "hierarchical Dirichlet", _hierarchical(_dp), "Teh et al. (2006)"
    ),
    "HPY": lambda: CatalogueEntry(
        "hierarchical Pitman-Yor",
        _hierarchical(_py),
        "Camerlenghi, Lijoi, Orbanz and Prünster (2019)",
    ),
    "HDM": lambda: CatalogueEntry(
        "hierarchical Dirichlet-multinomial", _hierarchical(_dm), "Bassetti et al. (2020)"
    ),
    "HGN": lambda: CatalogueEntry(
        "hierarchical Gnedin", _hierarchical(_gn), "Bassetti et al. (2020)"
    ),
    "HNGG": lambda: CatalogueEntry(
        "hierarchical NGG", _hierarchical(_ngg), "Camerlenghi, Lijoi, Orbanz and Prünster (2019)"
    ),
    "HSSP": lambda: CatalogueEntry(
        "hierarchical, opaque EPPFs",
        Hierarchical(SSP("1"), base=SSP("0")),
        "Bassetti et al. (2020)",
    ),
    "NDP": lambda: CatalogueEntry(
        "nested Dirichlet", _nested(DP("alpha"), DP("beta")), "Rodríguez et al. (2008)"
    ),
    "NPY": lambda: CatalogueEntry(
        "nested Pitman-Yor",
        _nested(
            PY(discount="sigma_alpha", concentration="alpha"),
            PY(discount="sigma_beta", concentration="beta"),
        ),
        "Franzolini et al. (2025), Example 2",
    ),
    "NDM": lambda: CatalogueEntry(
        "nested Dirichlet-multinomial",
        _nested(_dm("_alpha"), _dm("_beta")),
        "Franzolini et al. (2025), Example 2",
    ),
    "NGN": lambda: CatalogueEntry(
        "nested Gnedin", _nested(_gn("_alpha"), _gn("_beta")), "Franzolini et al. (2025), Example 2"
    ),
    "NSSP": lambda: CatalogueEntry(
        "nested, opaque EPPFs", _nested(SSP("0"), SSP("1")), "Franzolini et al. (2025), Example 2"
    ),
    "+DP": lambda: CatalogueEntry("additive Dirichlet", _additive(_dp), "Müller et al. (2004)"),
    "+PY": lambda: CatalogueEntry(
        "additive Pitman-Yor", _additive(_py), "Franzolini et al. (2025), Example 3"
    ),
    "+DM": lambda: CatalogueEntry(
        "additive Dirichlet-multinomial", _additive(_dm), "Franzolini et al. (2025), Example 3"
    ),
    "+GN": lambda: CatalogueEntry(
        "additive Gnedin", _additive(_gn), "Franzolini et al. (2025), Example 3"
    ),
    "+SSP": lambda: CatalogueEntry(
        "additive, opaque EPPFs",
        Additive(SSP("1"), shared=SSP("0"), weights="epsilon_j"),
        "Franzolini et al. (2025), Example 3",
    ),
    "GM-DP": lambda: CatalogueEntry(
        "Griffiths-Milne Dirichlet", GMDirichlet(c="c", z="z"), "Lijoi, Nipoti and Prünster (2014)"
    ),
    "GM-sigma": lambda: CatalogueEntry(
        "Griffiths-Milne stable",
        GMStable(sigma="sigma", z="z"),
        "Lijoi, Nipoti and Prünster (2014)",
    ),
    "NCoRM-gamma": lambda: CatalogueEntry(
        "normalised compound, gamma marginals",
        CompoundGamma(c="c", phi="phi"),
        "Griffin and Leisen (2017)",
    ),
    "NCoRM-stable": lambda: CatalogueEntry(
        "normalised compound, stable marginals",
        CompoundStable(sigma="sigma", phi="phi"),
        "Griffin and Leisen (2017)",
    ),
    "LNP": lambda: CatalogueEntry(
        "latent nested",
        Nested(DP("alpha"), GMDirichlet(c="c", z="z")),
        "Camerlenghi, Dunson et al. (2019)",
    ),
    "HHDP": lambda: CatalogueEntry(
        "hidden hierarchical Dirichlet",
        _hidden_hierarchical(DP("beta_0")),
        "Lijoi, Prünster and Rebaudo (2023)",
    ),
    "nCAM": lambda: CatalogueEntry(
        "nested common atoms", Nested(DP("alpha"), CommonAtoms("beta")), "Denti et al. (2023)"
    ),
    "semi-HDP": lambda: CatalogueEntry(
        "semi-hierarchical Dirichlet",
        _hidden_hierarchical(Improper(DP("beta_0"), diffuse="kappa")),
        "Beraha et al. (2021)",
    ),
    "fiSAN": lambda: CatalogueEntry(
        "finite-infinite shared atoms nested",
        Nested(DP("alpha"), SharedDirichlet(concentration="rho", categories="M")),
        "D'Angelo and Denti (2024)",
    ),
    "thinned-DDP": lambda: CatalogueEntry(
        "thinned dependent Dirichlet",
        Sticks(ThinnedSplit(BetaSplit(1, "alpha", shared=True), keep="pi_j")),
        "D'Angelo et al., arXiv:2506.18223",
    ),
    "Vec-FDP": lambda: CatalogueEntry(
        "vector of finite Dirichlet",
        VecFDP(rate="Lambda", concentrations="gamma_j"),
        "Colombi et al. (2024)",
    ),
}

CATALOGUE = _Catalogue(_ENTRIES)
# Each stands for a whole family. It has no numbers, so it is in no table or vector.
_FAMILIES: dict[str, Callable[[], Process]] = {
    "gibbs": Gibbs,
    "mssp": AnyProcess,
    "proper-mssp": lambda: AnyProcess(proper=True),
}


def catalogue_name(name: str) -> str:
    """Return the catalogue's spelling of a name given in any letter case."""
    by_lower_case = {known.lower(): known for known in CATALOGUE}
    spelled = str(name).strip().lower().replace("σ", "sigma")
    if spelled not in by_lower_case:
        raise unknown_name("process", str(name), CATALOGUE)
    return by_lower_case[spelled]


def process(name: str, /, **parameters: Any) -> Process:
    """Return a process of the catalogue. Parameters left out stay symbols; a value may be a prior.

    >>> em.process("HDP", alpha=1, alpha_0="1/2")
    Hierarchical(DP(1), base=DP(1/2))
    """
    if family := _FAMILIES.get(str(name).strip().lower()):
        return family().with_parameters(parameters)
    return CATALOGUE[catalogue_name(name)].process.with_parameters(parameters)


def assign_where_known(
    entries: list[tuple[str, Process]], values: Mapping[str, Any]
) -> list[Process]:
    """Return each labelled process, with those of the values that it has a parameter for."""
    known: dict[str, str] = {}
    fixed = []
    for label, model in entries:
        own = settable_names(with_own_parameters(model, values), values)
        known |= own
        try:
            fixed.append(model.with_parameters({n: v for n, v in values.items() if n in own}))
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
    for name in values:
        if name not in known:
            raise unknown_name("parameter", name, known)
    return fixed


Entry = CatalogueEntry  # Pickles of 0.3.0 have this name.
