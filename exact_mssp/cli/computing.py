"""Commands that compute a model's quantities."""

from typing import Annotated, Any

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import flag, option, word
from exact_mssp.cli.output import Report, one_value
from exact_mssp.syntax.arguments import read_integers


def list_() -> Report:
    """List the catalogue, with each process's parameters, source and construction."""
    rows = [
        (name, description, " ".join(map(str, process.symbols())), source, repr(process))
        for name, (description, process, source) in em.CATALOGUE.items()
    ]
    return Report(em.Sheet(("name", "process", "parameters", "source", "construction"), rows))


def ties(
    process: options.Process, groups: options.Groups = "1,2", digits: options.Digits = None
) -> Report:
    """The correlation, and the probabilities of ties across and within groups."""
    from exact_mssp.tables.ties import ties_of

    pair = read_integers(groups, "--groups")
    if len(pair) != 2:
        raise em.InputError(f"--groups is {groups}, but must be two groups, such as 1,2")
    sheet, latex = ties_of(process, pair, digits)
    return Report(sheet, latex=latex)


def peppf(
    process: options.Process, counts: options.Counts, digits: options.Digits = None
) -> Report:
    """The probability of one set partition with the given counts."""
    value = options.question("peppf", counts=counts).of(process, digits)
    return one_value("probability", value)


def law(
    process: options.Process,
    sizes: options.Sizes,
    partitions: Annotated[bool, flag("--partitions", "List every labelled set partition.")] = False,
    digits: options.Digits = None,
) -> Report:
    """The probability of every partition of a sample, by classes of equally likely ones."""
    law = process.law(read_integers(sizes, "--sizes"), digits=digits)
    return Report(law.partition_sheet() if partitions else law.sheet())


def species(
    process: options.Process,
    sizes: options.Sizes,
    shared: Annotated[bool, flag("--shared", "Count the species seen in every group.")] = False,
    joint: Annotated[
        bool, flag("--joint", "The joint law of all, shared and each group's species.")
    ] = False,
    mean: Annotated[bool, flag("--mean", "Only the mean, which reaches far larger sizes.")] = False,
    variance: Annotated[bool, flag("--variance", "Only the variance.")] = False,
    digits: options.Digits = None,
) -> Report:
    """The law of the number of species, with its mean and variance."""
    if moments := ["mean"] * mean + ["variance"] * variance:
        if joint:
            raise em.InputError("--joint has no one mean or variance")
        kind = "shared" if shared else "species"
        asked = (options.question(f"{kind}_{name}", sizes=sizes) for name in moments)
        rows = [(question.name, question.of(process, digits)) for question in asked]
        return Report(em.Sheet(("quantity", "value"), rows))
    if shared and joint:
        raise em.InputError("--shared and --joint exclude each other")
    groups, count = read_integers(sizes, "--sizes"), process.species_count
    if shared or joint:
        count = process.shared_count if shared else process.joint_count
    return Report(count(groups, digits=digits).sheet())


def moment(
    process: options.Process,
    powers: options.Powers,
    masses: options.Masses,
    digits: options.Digits = None,
) -> Report:
    """A mixed moment of the random measures over disjoint sets."""
    question = options.question("moment", powers=powers, masses=masses)
    return one_value("moment", question.of(process, digits))


def sample(
    process: options.Process,
    sizes: options.Sizes,
    draws: Annotated[int, option("N", "How many draws; 1 by default.")] = 1,
    seed: options.Seed = None,
) -> Report:
    """Exact draws of the partition: a row of species labels for each."""
    groups = read_integers(sizes, "--sizes")
    rows = process.sample(groups, draws, seed)
    header = [f"x{j}_{i + 1}" for j, size in enumerate(groups, 1) for i in range(size)]
    return Report(em.Sheet(header, rows))


@options.with_quantity_options
def prior(
    model: options.Model,
    words: Annotated[
        list[str], word("NAME=PRIOR... QUANTITY", 'As in "alpha=Gamma(1,1)" tie_within.')
    ],
    *,
    digits: options.Digits = 15,
    **arguments: Any,
) -> Report:
    """The mean and variance of a quantity, over priors on the parameters."""
    from exact_mssp.components.priors import Prior
    from exact_mssp.models.reading import read_values

    *values, name = words
    quantity = options.question(name, **arguments)
    process = options.read_process(model, values)
    is_prior = (isinstance(value, Prior) for value in read_values(values).values())
    if not isinstance(process, em.Marginal) and not any(is_prior):
        raise em.InputError('no parameter has a prior; give one as in "alpha=Gamma(1,1)"')
    row = [of(quantity.of, digits=digits) for of in (process.prior_mean, process.prior_variance)]
    return Report(em.Sheet(("quantity", "mean", "variance"), [(name, *row)]))


COMMANDS = [list_, ties, peppf, law, species, moment, sample, prior]
