"""Writes files whole or not at all, and finds generated files that are out of date."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def stale_files(directory: Path, files: Mapping[str, str]) -> list[Path]:
    """Those of the files that are missing, or whose content is not the one given."""
    paths = {directory / name: content.encode() for name, content in files.items()}
    return [p for p, content in paths.items() if not p.is_file() or p.read_bytes() != content]
