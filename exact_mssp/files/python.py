"""Runs a Python file that a user names in a call or a command. No manuscript may ask for that."""

from __future__ import annotations

import contextlib
import importlib.util
import itertools
import sys
import traceback
from pathlib import Path

from exact_mssp.errors import InputError, MSSPError
from exact_mssp.files.writing import as_input

_MODULE = "a user's file "
_NUMBERS = itertools.count(1)


def names_in(path: Path) -> dict[str, object]:
    """Run the file as a module, and return all that it defines."""
    if not as_input(path).is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    spec = importlib.util.spec_from_file_location(f"{_MODULE}{next(_NUMBERS)}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As for a script, the files beside it can be imported.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.insert(0, folder)
    try:
        with contextlib.redirect_stdout(sys.stderr):  # Standard output is for the result.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except SyntaxError as error:
        raise InputError(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except (MSSPError, SystemExit) as error:
        raise InputError(fault_in_a_users_file(error)) from None
    return vars(module)


def fault_in_a_users_file(error: BaseException) -> str | None:
    """Return the place and the cause of an error that came up through the user's own code."""
    own = [
        f"{frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).startswith(_MODULE)
    ]
    return f"{own[-1]}: {type(error).__name__}: {error}" if own else None
