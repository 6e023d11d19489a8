"""The `exact-mssp` command: its subcommands, its exit statuses, and how errors are shown."""

import functools
import gc
import inspect
import io
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import exact_mssp
from exact_mssp.cli import (
    computing,
    experiment,
    fitting,
    from_data,
    options,
    plot,
    samplers,
    testing,
    verifying,
    writing_tables,
)
from exact_mssp.cli.options import Limit, Memory, OutputFormat
from exact_mssp.cli.output import ProgressBar, Report, notify
from exact_mssp.cli.supervisor import is_lack_of_memory, supervised
from exact_mssp.errors import CrossCheckError, MSSPError, PrecisionError
from exact_mssp.files.python import fault_in_a_users_file
from exact_mssp.files.writing import protecting_inputs
from exact_mssp.running.budget import within_budget
from exact_mssp.running.progress import listener
from exact_mssp.running.watchdog import on_system_memory

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

JOBS: dict[str, Sequence[Any]] = {
    "Verify formulas": verifying.COMMANDS,
    "Produce tables": writing_tables.COMMANDS,
    "Test another implementation": [*testing.COMMANDS, *samplers.COMMANDS],
    "Compute from a model": [*computing.COMMANDS, fitting.calibrate],
    "Learn from data": [fitting.fit, *from_data.COMMANDS, experiment.bandit, experiment.section6],
}


# These make many computations, and each has the limits to itself. Any other command is one.
BATCHES = (
    *writing_tables.COMMANDS,
    *testing.COMMANDS,
    *samplers.COMMANDS,
    verifying.verify_paper,
    verifying.verify_table,
    fitting.fit,
    experiment.section6,
    experiment.bandit,
)


def _name(command: Callable[..., Any]) -> str:
    return str(command.__name__).strip("_").replace("_", "-")


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        jobs = {job: [*map(_name, commands)] for job, commands in JOBS.items()} | {"Draw": ["plot"]}
        width = max(map(len, self.commands))
        for job, names in jobs.items():
            summaries = (self.commands[name].get_short_help_str(200) for name in names)
            with formatter.section(job):
                formatter.write_dl([(x.ljust(width), text) for x, text in zip(names, summaries)])


class _Plain(TyperCommand):
    """Shows help that names each argument as it is declared, with no Python type beside it."""

    def _arguments(self) -> list[Any]:
        return [each for each in self.params if each.param_type_name == "argument"]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(each.metavar for each in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(each.metavar, each.help) for each in self._arguments()]
        others = (
            x.get_help_record(ctx) for x in self.get_params(ctx) if x not in self._arguments()
        )
        for title, rows in [("Arguments", arguments), ("Options", [*filter(None, others)])]:
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


app = typer.Typer(
    cls=_ByJob,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
plot_app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Draw a plot, as PDF, SVG or PNG."
)


def _version(wanted: bool) -> None:
    if wanted:
        print(exact_mssp.__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version.")
    ] = False,
) -> None:
    """Exact and symbolic computation with multivariate species sampling models.

    Exit status: 0 done or passed, 1 refuted or mismatch, 2 bad input or over a limit,
    3 undecided, 4 an internal error.
    """


def _report(error: Exception) -> int:
    """Say what has gone wrong, and return the exit status."""
    if is_lack_of_memory(error):
        traceback.clear_frames(error.__traceback__)  # That makes room for the message.
        notify(f"error: {on_system_memory('the command')}")
        return 2
    if isinstance(error, (MSSPError, OSError)):
        notify(f"error: {error}")
        statuses: dict[type, int] = {CrossCheckError: 1, PrecisionError: 3}
        return statuses.get(type(error), 2)
    if fault := fault_in_a_users_file(error):
        notify(f"error: {fault}")
        return 2
    traceback.print_exc()
    notify("internal error: this is a fault in exact-mssp, and no verdict on your input")
    return 4


def _register(group: typer.Typer, command: Any) -> None:
    """Add a command, with what all commands share.

    Each gets --limit and --memory, and its errors become one line and an exit status. An argument
    `process` is read from MODEL and NAME=VALUE, and a `Report` is printed as --format says.
    """
    signature = inspect.signature(command, eval_str=True)
    parameters = [p for p in signature.parameters.values() if p.name != "process"]
    takes_process, reports = (
        "process" in signature.parameters,
        signature.return_annotation is Report,
    )
    if takes_process:
        named = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
        parameters = [
            *inspect.signature(options.read_process, eval_str=True).parameters.values(),
            *named,
        ]
    if reports:
        parameters.append(options.keyword("output_format", options.Format, OutputFormat.text))
        parameters.append(options.keyword("width", options.Width))
    parameters += [options.keyword("limit", Limit), options.keyword("memory", Memory)]

    def perform(arguments: dict[str, Any]) -> None:
        if takes_process:
            arguments["process"] = options.read_process(
                arguments.pop("model"), arguments.pop("values")
            )
        if not reports:
            return command(**arguments)
        output_format, width = arguments.pop("output_format").value, arguments.pop("width")
        report = command(**arguments)
        text = within_budget("printing the result", lambda: report.render(output_format, width))
        sys.stdout.write(text)
        raise typer.Exit(report.status)

    @functools.wraps(command)
    def run(limit: float | None, memory: float | None, **arguments: Any) -> None:
        try:
            with exact_mssp.work_limit(limit, gigabytes=memory), protecting_inputs():
                if command in BATCHES:
                    perform(arguments)
                else:
                    within_budget("the command", lambda: perform(arguments))
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (typer.Exit, typer.Abort):
            raise
        except Exception as error:
            raise typer.Exit(_report(error)) from None

    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    name = _name(command)
    # A formula may start with a minus sign.
    settings = {"ignore_unknown_options": name == "verify"}
    group.command(name, cls=_Plain, context_settings=settings)(run)


for _commands in JOBS.values():
    for _command in _commands:
        _register(app, _command)
for _command in plot.COMMANDS:
    _register(plot_app, _command)
app.add_typer(plot_app, name="plot")


def _run_command() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if sys.stderr.isatty():
        listener.set(ProgressBar())
    app(prog_name="exact-mssp")


def main() -> None:
    # Importing SymPy makes many objects and no garbage, and looking through them is slow.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.exit(supervised(_run_command))
