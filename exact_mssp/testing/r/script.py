"""An R script that has been run in a process of its own, whose functions Python can call."""

from __future__ import annotations

import contextlib
import shutil
import subprocess
from collections import deque
from pathlib import Path
from typing import Any

from exact_mssp.errors import InputError, NeedsAnAuditError, OverrunError, unknown_name
from exact_mssp.running.budget import current_limits
from exact_mssp.running.watchdog import SECONDS_PER_STEP
from exact_mssp.testing.exact.following import current
from exact_mssp.testing.r.draws import RandomnessOfR
from exact_mssp.testing.r.values import Describer, RValue

_DRIVER = Path(__file__).with_name("driver.R")
_MARK = "@exact-mssp "
_ANSWERS = ("started", "function", "functions", "unknown", "value", "description", "stopped")
_LINES_KEPT = 5


class RError(InputError):
    """Says that the user's R code has raised an error."""


class RScript:
    """Runs an R script in a process of its own, and calls its functions. It must be closed.

    If it `is_limited`, R has as much time as one computation has.
    """

    def __init__(self, path: Path, seed: int, is_limited: bool) -> None:
        if (rscript := shutil.which("Rscript")) is None:
            raise InputError(f"{path} needs R, but there is no Rscript on the PATH")
        self.path, self._limits = path, current_limits()
        self._seconds = self._limits.steps * SECONDS_PER_STEP if is_limited else float("inf")
        self._describer = Describer(lambda text: self._request("describe", text)[1])
        self._last_lines = deque[str](maxlen=_LINES_KEPT)
        # What the script prints would come once for each branch.
        self._process: Any = subprocess.Popen(
            [rscript, str(_DRIVER)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._request(f"start {seed} {self._seconds}", str(path))
            on_failure.pop_all()

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError), self._process:
            pass

    def named(self, name: str) -> RValue | RFunction | list[RFunction]:
        """Return the script's function, list of functions or value of this name."""
        kind, answer = self._request(f"get {name}")
        if kind == "unknown":
            raise unknown_name(f"name in {self.path}", name, answer.split())
        if kind == "value":
            return RValue(answer, id(self._describer))
        functions = [RFunction(self, number, name) for number in answer.split()]
        return functions if kind == "functions" else functions[0]

    def call(
        self, function: str, arguments: tuple[RValue, ...], is_followed: bool = True
    ) -> RValue:
        """Call a function of the script, and return its value.

        The `function` is given by its number and its role, which is "step" or "other".
        """
        choices = current.get() if is_followed else None
        mode = "real" if choices is None else "repeat" if choices.is_a_repeat else "follow"
        draws, texts = (
            RandomnessOfR(choices) if choices else None,
            [argument.text for argument in arguments],
        )
        try:
            _, text = self._request(f"call {function} {mode} {len(texts)}", *texts, draws=draws)
        except RError as error:
            if not (draws and draws.uniforms):
                raise
            self.call(function, arguments, is_followed=False)  # The fault may be the script's own.
            raise NeedsAnAuditError(
                f"it seems to use a uniform draw as a number, which cannot be followed ({error})"
            ) from None
        return RValue(text, id(self._describer))

    def _request(self, *lines: str, draws: RandomnessOfR | None = None) -> tuple[str, str]:
        """Return the kind of R's answer, and the rest of it. R may ask for draws before that."""
        self._send(*lines)
        refusal = None
        while (message := self._receive())[0] not in (*_ANSWERS, "error"):
            try:
                self._send(" ".join(map(str, getattr(draws, message[0])(*message[1].split()))))
            except (InputError, ValueError) as error:
                refusal = refusal or error
                self._send("stop")
        if refusal:
            raise refusal
        if message[0] == "error":
            seconds, _, problem = message[1].partition(" ")
            if float(seconds) >= self._seconds:
                raise OverrunError(self._limits.on_steps(f"R, on {self.path},"))
            raise RError(f"{self.path}: {problem}")
        return message

    def _send(self, *lines: str) -> None:
        with contextlib.suppress(BrokenPipeError):  # Reading will say that R has ended.
            self._process.stdin.write("\n".join(lines) + "\n")
            self._process.stdin.flush()

    def _receive(self) -> tuple[str, str]:
        while line := self._process.stderr.readline():
            if line.startswith(_MARK):
                kind, _, rest = line[len(_MARK) : -1].partition(" ")
                return kind, rest
            if line.strip():
                self._last_lines.append(line.strip())
        raise InputError(f"R ended while it ran {self.path}. {' '.join(self._last_lines)}".strip())


class RFunction:
    """Calls a function of R with no argument, or with one value from the same script."""

    def __init__(self, script: RScript, number: str, name: str) -> None:
        self._script, self._number, self.__name__ = script, number, name

    def as_a_step(self, state: Any) -> RValue:
        return self(state, role="step")

    def __call__(self, *state: Any, role: str = "other") -> RValue:
        if not all(isinstance(each, RValue) for each in state):
            raise InputError(f"{self.__name__} is in R, so the start and the step must be too")
        return self._script.call(f"{self._number} {role}", state)
