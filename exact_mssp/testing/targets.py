"""What a sampler is tested against: the law of a process at given sizes, or a posterior."""

from typing import Any

from exact_mssp.errors import InputError
from exact_mssp.models.process import Process, read_process
from exact_mssp.partitions.counts import Sizes, read_sizes
from exact_mssp.partitions.labels import Labels
from exact_mssp.quantities.posterior import Posterior

Target = Process | Posterior

LARGEST_ENUMERATED = 9
DIGITS = 15


def model_of(target: Target) -> Any:
    """Return the target's prior process. A posterior keeps none that has a Python function."""
    return target.model if isinstance(target, Posterior) else target


def target_sizes(target: Target, sizes: Any) -> Sizes:
    if isinstance(target, Posterior):
        if sizes is not None and read_sizes(sizes) != target.sizes:
            raise InputError(f"sizes is {sizes}, but the data have sizes {list(target.sizes)}")
        sizes = target.sizes
    if sizes is None:
        raise InputError("a test against a process needs the sizes of the groups")
    sizes = read_sizes(sizes)
    if not 1 < sum(sizes) <= 1000:
        raise InputError(f"the sizes total {sum(sizes)}, but a test takes 2 to 1,000 observations")
    return sizes


def enumerated_law(target: Target, sizes: Sizes) -> dict[Labels, float] | None:
    """Return the chance of each possible partition, or None if there are too many to list."""
    if isinstance(target, Posterior):
        partitions = target.partitions()
        if target.evidence.free_symbols:
            raise InputError("to test a sampler, every parameter of the posterior needs a value")
    elif sum(sizes) <= LARGEST_ENUMERATED:
        partitions = read_process(target, "the target").law(sizes, digits=DIGITS).partitions()
    else:
        return None
    return {labels: float(p) for labels, p in partitions if not p.is_zero}
