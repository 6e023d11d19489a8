"""Picks the form that a user names, and checks that the model and the data go with it."""

from __future__ import annotations

from typing import Any

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.models.process import Marginal, read_process
from exact_mssp.partitions.counts import as_rows, read_matrix, read_sizes
from exact_mssp.quantities.posterior import Posterior
from exact_mssp.testing.forms import latent, partitions
from exact_mssp.testing.forms.form import DrawForm
from exact_mssp.testing.targets import Target, model_of, target_sizes

_OF_A_PARTITION: tuple[type[DrawForm], ...] = (
    partitions.SpeciesLabels,
    partitions.BlockSizes,
    partitions.SpeciesCountForm,
)
_OF_A_LATENT_STATE: tuple[type[latent.OfALatentState], ...] = (
    latent.TableLabels,
    latent.TableSizes,
    latent.TableCounts,
    latent.Clusters,
    latent.Sources,
    latent.ParametersOnly,
)
_FORMS: dict[str, Any] = {x.name: x for x in (*_OF_A_PARTITION, *_OF_A_LATENT_STATE)}


def form_of(name: str | None, target: Target, sizes: Any = None, counts: Any = None) -> DrawForm:
    """Return the form of this name, for the target and its sizes or counts.

    With no name it is the labels; or given counts, the one latent state that the model has.
    """
    if not isinstance(target, Posterior):
        read_process(target, "the target")
    plain = None if name is None else str(name).strip().lower().replace("_", "-")
    if plain is not None and plain not in _FORMS:
        raise unknown_name("form", str(name), _FORMS)
    if counts is None and (kind := _FORMS[plain or "labels"]) in _OF_A_PARTITION:
        form: DrawForm = kind(target, target_sizes(target, sizes))
        return form
    kind = _latent_form(plain, target)
    if counts is None:
        if kind is not latent.Clusters:
            raise InputError(f"the form {plain} needs the counts of the species")
        return kind(target, target_sizes(target, sizes), ())
    if isinstance(target, Posterior):
        raise InputError("give either the counts of the species, or observations and a likelihood")
    columns, own = read_matrix(counts)
    if sizes is not None and read_sizes(sizes) != own:
        raise InputError(f"sizes is {sizes}, but the counts have sizes {list(own)}")
    return kind(target, target_sizes(target, own), as_rows(columns, len(own)))


def _latent_form(name: str | None, target: Target) -> type[latent.OfALatentState]:
    model = model_of(target)
    own = getattr(model.process if isinstance(model, Marginal) else model, "latent", None)
    fitting = [kind for kind in _OF_A_LATENT_STATE if kind.latent is own]
    if name is None and len(fitting) == 1:
        return fitting[0]
    if name and _FORMS[name] in (*fitting, latent.ParametersOnly):
        return _FORMS[name]
    problem = f"the form {name} does not go with" if name else "say which form a draw has, for"
    names = " or ".join(kind.name for kind in fitting)
    raise InputError(f"{problem} this model given its counts: it takes {names}")
