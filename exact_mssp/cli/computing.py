"""Commands that compute a model's quantities."""

from typing import Annotated, Any

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show, show_value


def list_(output_format: options.Format = OutputFormat.text) -> None:
    """List the catalogue, with each process's parameters and construction."""
    rows = [
        (name, description, " ".join(map(str, process.symbols())), repr(process))
        for name, (description, process) in em.CATALOGUE.items()
    ]
    show(em.Sheet(("name", "process", "parameters", "construction"), rows), output_format)


def ties(
    model: options.Model,
    values: options.Values = None,
    *,
    groups: options.Groups = "1,2",
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The correlation, and the probabilities of ties across and within groups."""
    process, pair = options.process(model, values), options.integers(groups, "--groups")
    if len(pair) != 2:
        raise em.InputError(f"--groups is {groups}, but must be two groups, such as 1,2")
    across = process.tie_across(*pair, digits=digits)
    within = [process.tie_within(group, digits=digits) for group in pair]
    has_variance = not any(tie.is_zero for tie in within)
    rows = [
        ("correlation", process.correlation(*pair, digits=digits) if has_variance else "undefined"),
        ("tie_across", across),
        ("tie_within", within[0]),
    ]
    rows += [(f"tie_within, group {pair[1]}", within[1])] if within[0] != within[1] else []
    show(em.Sheet(("quantity", "value"), rows), output_format)


def peppf(
    model: options.Model,
    values: options.Values = None,
    *,
    counts: options.Counts,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The probability of one set partition with the given counts."""
    value = options.question("peppf", counts=counts).of(options.process(model, values), digits)
    show_value("probability", value, output_format)


def law(
    model: options.Model,
    values: options.Values = None,
    *,
    sizes: options.Sizes,
    partitions: Annotated[
        bool, typer.Option("--partitions", help="List every labelled set partition.")
    ] = False,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The probability of every partition of a sample, by classes of equally likely ones."""
    law = options.process(model, values).law(options.integers(sizes, "--sizes"), digits=digits)
    show(law.partition_sheet() if partitions else law.sheet(), output_format)


def species(
    model: options.Model,
    values: options.Values = None,
    *,
    sizes: options.Sizes,
    shared: Annotated[
        bool, typer.Option("--shared", help="Count the species seen in every group.")
    ] = False,
    joint: Annotated[
        bool, typer.Option("--joint", help="The joint law of all, shared and each group's species.")
    ] = False,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The law of the number of species, with its mean and variance."""
    if shared and joint:
        raise em.InputError("--shared and --joint exclude each other")
    process = options.process(model, values)
    count = (
        process.joint_count if joint else process.shared_count if shared else process.species_count
    )
    show(count(options.integers(sizes, "--sizes"), digits=digits).sheet(), output_format)


def moment(
    model: options.Model,
    values: options.Values = None,
    *,
    powers: options.Powers,
    masses: options.Masses,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """A mixed moment of the random measures over disjoint sets."""
    question = options.question("moment", powers=powers, masses=masses)
    show_value("moment", question.of(options.process(model, values), digits), output_format)


def sample(
    model: options.Model,
    values: options.Values = None,
    *,
    sizes: options.Sizes,
    draws: Annotated[int, typer.Option(metavar="N", help="How many draws.")] = 1,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same draws.")
    ] = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """Exact draws of the partition: a row of species labels for each."""
    groups = options.integers(sizes, "--sizes")
    rows = options.process(model, values).sample(groups, draws, seed)
    header = [f"x{j}_{i + 1}" for j, size in enumerate(groups, 1) for i in range(size)]
    show(em.Sheet(header, rows), output_format)


@options.with_quantity_options
def prior(
    model: options.Model,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=PRIOR... QUANTITY", help='As in "alpha=Gamma(1,1)" tie_within.'
        ),
    ],
    *,
    digits: options.Digits = 15,
    output_format: options.Format = OutputFormat.text,
    **arguments: Any,
) -> None:
    """The mean and variance of a quantity, over priors on the parameters."""
    from exact_mssp.components.priors import Prior
    from exact_mssp.models.reading import read_values

    *values, name = words
    quantity = options.question(name, **arguments)
    process = em.read_model(model, values)
    is_prior = (isinstance(value, Prior) for value in read_values(values).values())
    if not isinstance(process, em.Marginal) and not any(is_prior):
        raise em.InputError('no parameter has a prior; give one as in "alpha=Gamma(1,1)"')
    row = (
        process.prior_mean(quantity.of, digits=digits),
        process.prior_variance(quantity.of, digits=digits),
    )
    show(em.Sheet(("quantity", "mean", "variance"), [(name, *row)]), output_format)


COMMANDS = [list_, ties, peppf, law, species, moment, sample, prior]
