"""What the core asks of the folders above it, which register the answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from exact_mssp.loading import load_folder

if TYPE_CHECKING:
    from sympy import Expr

    from exact_mssp.inference.fitting.calibration import Calibration
    from exact_mssp.inference.fitting.fit import Fit
    from exact_mssp.inference.mcmc.draws import Draws
    from exact_mssp.quantities.further import NewSpecies
    from exact_mssp.quantities.prediction import Outlook
    from exact_mssp.solving.solver import Model

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Hook(Generic[Arguments, Result]):
    """A function whose body is registered when its folder is loaded, at the first call."""

    def __init__(self, folder: str = "inference") -> None:
        self._folder = folder

    def register(self, function: Callable[Arguments, Result]) -> None:
        self._function = function

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        load_folder(self._folder)
        return self._function(*arguments, **named)


# Each takes the arguments of the method of `Process` that has its name, in the same order.
fit: Hook[[Model, Any, int], Fit] = Hook()
calibrate: Hook[[Model, Mapping[str, Any], Any, int], Calibration] = Hook()
outlook: Hook[[Model, Any, int | None, int | None, float | None], Outlook] = Hook()
new_species: Hook[[Model, Any, Any, int | None, int | None, float | None], NewSpecies] = Hook()
posterior_draws: Hook[[Model, Any, Any, int | None, float | None], Draws] = Hook()

# For a process, a term as text, and the files of its macros.
term_value: Hook[[Any, str, Any], Expr] = Hook("checking")

# For a model that a user has defined, a task, its sizes, and the function that answers it.
checked: Hook[[Model, Any, Any, Callable[[], Any]], Any] = Hook("checking")

# The rows of a `CountTable`, a DataFrame or an array. Anything else is given back.
rows_of_counts: Hook[[Any], Any] = Hook()
