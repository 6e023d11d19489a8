"""Writes files whole or not at all, and finds generated files that are out of date."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from exact_mssp.errors import InputError


def write_whole(path: Path, content: str | bytes) -> None:
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    unfinished = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
        unfinished.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()


def stale_files(directory: Path, files: Mapping[str, str]) -> list[Path]:
    """Those of the files that are missing, or whose content is not the one given."""
    paths = {directory / name: content.encode() for name, content in files.items()}
    return [p for p, content in paths.items() if not p.is_file() or p.read_bytes() != content]
