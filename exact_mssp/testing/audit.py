"""Tests a sampler's draws against the exact law, allowing for autocorrelation."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import sympy

from exact_mssp.checking.verdict import Status, Verdict
from exact_mssp.errors import InputError
from exact_mssp.files.delimited import PREVIEW_LINES
from exact_mssp.files.traces import DrawnRow, Layout, draws_of_trace
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import read_count
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.posterior import Posterior
from exact_mssp.running.progress import track
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import named_in, stored
from exact_mssp.testing.batches import FEWEST_DRAWS, BlockSums, Means, threshold
from exact_mssp.testing.causes import fitting_value, misreading
from exact_mssp.testing.draws import Functions, outcomes
from exact_mssp.testing.forms.choice import form_of
from exact_mssp.testing.forms.form import DrawOutcome
from exact_mssp.testing.functions import generator_of, seeded
from exact_mssp.testing.parameter_statistics import ParameterStatistics, statistics_of
from exact_mssp.testing.statistics import OfSpeciesCounts, Statistics, statistics_for
from exact_mssp.testing.user_files import UserFiles, is_in_a_file

LEVEL = 0.001
_ROWS_SHOWN = 10


@stored
class Discrepancy(NamedTuple):
    """Holds one statistic's observed mean beside its exact one.

    `score` is the discrepancy in standard errors; past `Audit.threshold` it is a failure.
    """

    statistic: str
    observed: float
    exact: float
    score: float


@named_in("exact_mssp.testing")
@dataclass(frozen=True, repr=False)
class Audit(Value, Displayed):
    """Holds the outcome of testing a sampler's draws against the exact law.

    `status` is agrees, refuted or undecided. `findings` come largest discrepancy first.

    An error of `sensitivity` in any one probability would have been seen about 19 times in 20.
    If it agrees, `draws_for_half_the_error` of the same sampler would show an error half as large.
    If it is refuted, `cause` may name a likely one.
    """

    status: Status
    reason: str
    draws: int
    effective_draws: int = 0
    sensitivity: float = 1.0
    threshold: float = math.inf
    findings: list[Discrepancy] = field(default_factory=list)
    draws_for_half_the_error: int | None = None
    cause: str | None = None

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.status, self.reason)

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def sheet(self) -> Sheet:
        rows = []
        for name, observed, exact, score in self.findings[:_ROWS_SHOWN]:
            means = [sympy.Float(x, 4) for x in (observed, exact, observed - exact)]
            rows.append(
                (name, *means, sympy.Float(score, 2), "off" if score > self.threshold else "")
            )
        notes: dict[str, Any] = {"status": self.status, "reason": self.reason, "draws": self.draws}
        if self.cause:
            notes["likely cause"] = self.cause
        if self.findings:
            notes["effective draws"] = self.effective_draws
            notes["sensitivity"] = sympy.Float(self.sensitivity, 2)
        if self.draws_for_half_the_error is not None:
            notes["draws for half the error"] = self.draws_for_half_the_error
        header = ("statistic", "observed", "exact", "difference", "score", "result")
        return Sheet(header, rows, list(notes.items()))

    def __repr__(self) -> str:
        return self.sheet().render("text").strip()


def audit(
    draws: Any,
    target: Process | Posterior,
    sizes: Any = None,
    *,
    counts: Any = None,
    form: str | None = None,
    level: float = LEVEL,
    burn_in: int = 0,
    columns: Any = None,
    parameters: Mapping[str, Any] | None = None,
    start: Any = None,
    labels: Any = None,
    generator: Any = None,
    length: int = 20_000,
    seed: int = 0,
) -> Audit:
    """Test a sampler's draws, independent or from MCMC, against a process or a posterior.

    The draws are rows, in the order made. By their `form`, each has a label for every observation,
    group after group; or the block `sizes`; or their `count`. Given the `counts` of the species,
    they are a latent state, as for `check_step`. `level` is the chance of a false alarm, by a
    normal approximation.

    If the rows hold more, `columns` says where those are: "3:7",
    "z1:z5" for a DataFrame, or a list. Columns are numbered from 1, and both ends are included.
    `parameters` gives the column of each parameter with a prior, unless its heading is its name.

    In place of rows may stand a sampler, or with a `start`, a step and its `labels`, as for the
    exact checks. It is run `length` times, and `parameters` are functions of the state.

    >>> em.testing.audit(em.DP(2).sample(4, 5000, seed=1), em.DP(1), sizes=[4]).cause
    'the draws would fit DP(1.96)'
    """
    if not 1e-12 <= level <= 0.5:
        raise InputError(f"level is {level}, but must be between 1e-12 and 0.5")
    kept, burn_in = form_of(form, target, sizes, counts), read_count(burn_in, "burn_in")
    statistics = statistics_for(kept)
    first = draws[0] if isinstance(draws, (list, tuple)) and draws else draws
    if callable(first) or is_in_a_file(first):
        with UserFiles(seed, is_limited=False) as files, seeded(seed):
            readers = files.found(labels), files.parameters(parameters)
            functions = Functions(files.updates(draws), files.found(start), *readers)
            made = functions.outcomes(kept, generator_of(generator, seed))
            drawn = itertools.islice(made, burn_in + read_count(length, "length", 1))
            return _audit_outcomes(drawn, statistics, level, burn_in)
    if isinstance(draws, (str, os.PathLike)):
        raise InputError(
            "draws must be rows of labels; for a file, use the command exact-mssp audit"
        )
    if start is not None or labels is not None:
        raise InputError("start and labels go with a function, and not with its draws")
    if columns is not None or parameters or (kept.priors and hasattr(draws, "columns")):
        layout = Layout(kept.width, columns, parameters or {}, [*kept.priors])
        draws = draws_of_trace(draws, layout)
    return audit_statistics(draws, statistics, level, burn_in)


def audit_statistics(
    draws: Iterable[Any], statistics: Statistics, level: float = LEVEL, burn_in: int = 0
) -> Audit:
    return _audit_outcomes(outcomes(draws, statistics.form), statistics, level, burn_in)


def _audit_outcomes(
    drawn: Iterator[tuple[DrawOutcome, DrawnRow]],
    statistics: Statistics,
    level: float,
    burn_in: int,
) -> Audit:
    form, stream = statistics.form, itertools.islice(drawn, burn_in, None)
    if not (first := list(itertools.islice(stream, PREVIEW_LINES))):
        raise InputError(f"there are no draws{f' after a burn-in of {burn_in}' if burn_in else ''}")
    sampled = [statistics_of(name, form) for name in first[0][1].parameters]
    of_species = statistics if isinstance(statistics, OfSpeciesCounts) else None
    misread = misreading([draw.cells for _, draw in first], of_species) if of_species else None
    if not (names := [*statistics.names, *(name for each in sampled for name in each.names)]):
        raise InputError("the draws have no parameter with a prior, so there is nothing to test")
    blocks, rest = BlockSums(len(names)), iter(track(itertools.chain(first, stream), "draws"))
    while chunk := list(itertools.islice(rest, blocks.room())):
        counts = Counter(outcome for outcome, _ in chunk)
        if impossible := _first_impossible(chunk, counts, statistics, sampled):
            number = blocks.draws + impossible[0]
            reason = f"draw {burn_in + number}, {impossible[1]}, has probability 0"
            return Audit("refuted", reason, number, cause=misread)
        if not sampled:
            blocks.add(np.array([*map(statistics.values, counts)]), np.array([*counts.values()]))
            continue
        values = np.array([statistics.values(outcome) for outcome, _ in chunk])
        fineness = np.array([form.fineness(outcome) for outcome, _ in chunk])
        more = [x.values([y.parameters[x.name] for _, y in chunk], fineness) for x in sampled]
        blocks.add(np.hstack([values, *more]), np.ones(len(chunk)))
    if blocks.draws < FEWEST_DRAWS:
        return Audit("undecided", _too_few(blocks.draws), blocks.draws)
    exact = np.concatenate([statistics.means, *(each.means for each in sampled)]).clip(0, 1)
    means = Means(blocks, exact)
    outcome = _judged(means, dict(zip(names, exact.tolist())), blocks.draws, level)
    if outcome.status != "refuted":
        return outcome
    if misread or not of_species or means.scores(statistics.means).max() <= outcome.threshold:
        return replace(outcome, cause=misread)
    return replace(outcome, cause=fitting_value(of_species, means.scores, outcome.threshold))


def _first_impossible(
    chunk: Sequence[tuple[DrawOutcome, DrawnRow]],
    distinct: Iterable[DrawOutcome],
    statistics: Statistics,
    sampled: Sequence[ParameterStatistics],
) -> tuple[int, str] | None:
    """Return the number in the chunk of the first impossible draw, and words for it; or None."""
    impossible = {outcome for outcome in distinct if not statistics.is_possible(outcome)}
    for number, (outcome, draw) in enumerate(chunk if impossible or sampled else (), 1):
        if outcome in impossible:
            return number, statistics.form.text(outcome)
        for each in sampled:
            if not each.lower <= (value := draw.parameters[each.name]) <= each.upper:
                return number, f"with {each.name} = {value:g}"
    return None


def _too_few(effective: float) -> str:
    return f"the draws are worth about {effective:.0f} independent ones; {FEWEST_DRAWS} are needed"


def _judged(means: Means, exact: Mapping[str, float], draws: int, level: float) -> Audit:
    """Return the audit of these means. The level is shared out equally among the statistics."""
    most, effective = threshold(level / len(exact)), means.effective_draws
    scores = means.scores(np.array([*exact.values()])).tolist()
    rows = zip(exact, means.observed.tolist(), exact.values(), scores)
    findings = sorted(map(Discrepancy._make, rows), key=lambda finding: -finding.score)
    worst = findings[0]
    status: Status
    if effective < FEWEST_DRAWS:
        status, reason = "undecided", _too_few(effective)
    elif worst.score > most:
        status = "refuted"
        reason = f"{worst.statistic}: observed {worst.observed:.4g}, exact {worst.exact:.4g}"
    else:
        status = "agrees"
        reason = f"none of {len(exact)} statistics is off, at a false-alarm level of {level:g}"
    visible = (most + 1.645) / 2 * math.sqrt(means.slowest_time / draws)
    sensitivity = min(1.0, visible)
    # The visible error falls as the square root of the number of draws.
    for_half = round(draws * (2 * visible / sensitivity) ** 2) if status == "agrees" else None
    return Audit(status, reason, draws, int(effective), sensitivity, most, findings, for_half)


Finding = Discrepancy  # Pickles of 0.3.0 have this name.
