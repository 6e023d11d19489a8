"""Finds the functions and the states that a user names as FILE.py:NAME or FILE.R:NAME."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.files.python import names_in
from exact_mssp.files.writing import as_input
from exact_mssp.testing.functions import seeded

_IN_A_FILE = re.compile(r"(?P<file>[^\n]+\.(?:py|r)):(?P<name>[\w.]+)", re.IGNORECASE)


def is_in_a_file(given: object) -> bool:
    return isinstance(given, str) and bool(_IN_A_FILE.fullmatch(given))


class UserFiles(contextlib.ExitStack):
    """Runs the files that a user names, each once and from the `seed`, and finds their names.

    R is ended at the end of the `with` block.
    """

    def __init__(self, seed: int = 0, is_limited: bool = True) -> None:
        super().__init__()
        self._seed, self._is_limited = seed, is_limited
        self._files: dict[Path, Any] = {}

    def found(self, given: Any) -> Any:
        """Return what `given` names in a file; or `given` itself, if it names nothing there."""
        if not is_in_a_file(given):
            return given
        file, _, name = given.rpartition(":")
        if (place := Path(file).resolve()) not in self._files:
            self._files[place] = self._run(Path(file))
        if not isinstance(names := self._files[place], dict):
            return names.named(name)
        if name not in names:
            raise unknown_name(f"name in {file}", name, (x for x in names if x[0] != "_"))
        return names[name]

    def updates(self, step: Any) -> list[Any]:
        """Return a step as its list of updates. A sampler is a list of one."""
        given = step if isinstance(step, (list, tuple)) else [step]
        found = [self.found(each) for each in given]
        updates = [x for own in found for x in (own if isinstance(own, (list, tuple)) else [own])]
        for update in updates or [step]:
            if not callable(update):
                raise InputError(
                    f"expected a function, or its place as in crp.R:draw, but got {update!r:.60}; "
                    "for draws, use an audit"
                )
        return updates

    def parameters(self, given: Mapping[str, Any] | None) -> dict[str, Any]:
        found = {name: self.found(function) for name, function in (given or {}).items()}
        if not all(map(callable, found.values())):
            raise InputError("beside a function, each of the parameters is a function of the state")
        return found

    def _run(self, path: Path) -> Any:
        if path.suffix.lower() == ".py":
            with seeded(self._seed):
                return names_in(path)
        from exact_mssp.testing.r.script import RScript

        if not as_input(path).is_file():
            raise InputError(f"cannot read {path}: there is no such file")
        return self.enter_context(contextlib.closing(RScript(path, self._seed, self._is_limited)))
