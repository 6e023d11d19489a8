"""Loads FILE.py:NAME. This runs a user's code, so only the command line may ask for it."""

from __future__ import annotations

from pathlib import Path

import exact_mssp as em
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.files.python import names_in


def process_in_file(model: str) -> em.Process:
    """Run the file as a module, and return the process that it has under this name."""
    file, _, name = model.strip().rpartition(":")
    if not file.endswith(".py") or not name:
        raise InputError(f"say which process of the file is meant, as in {model.rstrip(':')}:model")
    names = names_in(Path(file))
    processes = {key: value for key, value in names.items() if isinstance(value, em.Process)}
    if name in names and name not in processes:
        raise InputError(f"{name} in {file} is no process; make one there, as in model = em.DP(1)")
    if name not in processes:
        raise unknown_name(f"process in {file}", name, processes)
    return processes[name]
