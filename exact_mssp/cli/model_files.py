"""Loads FILE.py:NAME. This runs a user's code, so only the command line may ask for it."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
import traceback
from pathlib import Path

import exact_mssp as em
from exact_mssp.errors import InputError, MSSPError, unknown_name
from exact_mssp.writing import as_input

_MODULE = "the model's file"


def process_in_file(model: str) -> em.Process:
    """Run the file as a module, and return the process that it has under this name."""
    file, _, name = model.strip().rpartition(":")
    if not file.endswith(".py") or not name:
        raise InputError(f"say which process of the file is meant, as in {model.rstrip(':')}:model")
    names = _names_in(Path(file))
    processes = {key: value for key, value in names.items() if isinstance(value, em.Process)}
    if name in names and name not in processes:
        raise InputError(f"{name} in {file} is no process; make one there, as in model = em.DP(1)")
    if name not in processes:
        raise unknown_name(f"process in {file}", name, processes)
    return processes[name]


def _names_in(path: Path) -> dict[str, object]:
    if not as_input(path).is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    spec = importlib.util.spec_from_file_location(_MODULE, path)
    assert spec is not None
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    # As for a script, the files beside it can be imported.
    sys.path.insert(0, str(path.resolve().parent))
    try:
        with contextlib.redirect_stdout(sys.stderr):  # Standard output is for the result.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {error.msg}") from None
    except (MSSPError, SystemExit) as error:
        raise InputError(fault_in_a_model_file(error)) from None
    return vars(module)


def fault_in_a_model_file(error: BaseException) -> str | None:
    """Return the place and the cause of an error that came up through the user's own code."""
    own = [
        f"{frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == _MODULE
    ]
    return f"{own[-1]}: {type(error).__name__}: {error}" if own else None
