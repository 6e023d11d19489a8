"""Assertions for other people's test suites. Anything short of a pass fails, undecided included."""

from collections.abc import Callable, Iterable
from typing import Any

from exact_mssp.checking.functions import check_eppf, check_peppf, check_predictive
from exact_mssp.models.process import Process, read_process
from exact_mssp.quantities.posterior import Posterior
from exact_mssp.testing.audit import audit

# For pytest: show a failure in the caller's test.
__tracebackhide__ = True


def _require_pass(outcome: object, what: str, target: Process | Posterior) -> None:
    if not outcome:
        name = "the posterior" if isinstance(target, Posterior) else repr(target)
        raise AssertionError(f"{what} is not shown to match {name}\n{outcome!r}")


def assert_peppf_matches(
    function: Callable[..., Any], process: Process, max_size: int = 6, **options: Any
) -> None:
    """Assert that `function(counts)` is the pEPPF, on all counts up to `max_size` in total.

    The options are those of `check_peppf`: `groups`, `log` and `tolerance`.

    >>> em.testing.assert_peppf_matches(lambda counts: 1.0, em.DP(1))
    Traceback (most recent call last):
    AssertionError: the pEPPF is not shown to match DP(1)
    refuted: at counts [[2]], the value is wrong: it is 1.00000000000000, but should be 0.5...
    """
    verdict = check_peppf(function, max_size, equals=read_process(process, "process"), **options)
    _require_pass(verdict, "the pEPPF", process)


def assert_eppf_matches(
    function: Callable[..., Any], process: Process, max_size: int = 8, **options: Any
) -> None:
    """Assert as `assert_peppf_matches` does, for a function of one group's block sizes.

    >>> one_species = em.DM(categories=1, concentration=1)
    >>> em.testing.assert_eppf_matches(lambda blocks: float(len(blocks) == 1), one_species)
    """
    verdict = check_eppf(function, max_size, equals=read_process(process, "process"), **options)
    _require_pass(verdict, "the EPPF", process)


def assert_predictive_matches(
    function: Callable[..., Any], process: Process, max_size: int = 5, **options: Any
) -> None:
    """Assert that `function(counts, group)` is the predictive rule (Prop. 10).

    It must give each column's chance, and then that of a new species.

    >>> def restaurant(counts, group):
    ...     return [n / (sum(counts[0]) + 2) for n in [*counts[0], 2]]
    >>> em.testing.assert_predictive_matches(restaurant, em.DP(2))
    """
    verdict = check_predictive(
        function, max_size, equals=read_process(process, "process"), **options
    )
    _require_pass(verdict, "the predictive rule", process)


def assert_sampler_matches(
    draws: Iterable[Any], target: Process | Posterior, sizes: Any = None, **options: Any
) -> None:
    """Assert that the draws of cluster labels pass `audit`, whose options these are.

    >>> em.testing.assert_sampler_matches(em.DP(1).sample(3, 2000, seed=1), em.DP(1), sizes=[3])
    """
    _require_pass(audit(draws, target, sizes, **options), "the sampler", target)
