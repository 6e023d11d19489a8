"""From a file to its text. A library does the decoding."""

import contextlib
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from exact_mssp.errors import InputError
from exact_mssp.files.writing import as_input

# What Excel writes. Given every encoding to choose from, chardet misreads short Western files.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SAMPLE_BYTES = 2**23


def _opened(path: Path) -> Any:
    if str(path) == "-":
        return contextlib.nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else open(path, "rb")


@contextlib.contextmanager
def open_text(path: Path, sample_bytes: int = SAMPLE_BYTES) -> Iterator[TextIO]:
    """Open a file as a stream of text. The ending .gz means gzip, and - means standard input.

    The encoding is judged from the first `sample_bytes`.
    """
    import chardet

    try:
        with _opened(as_input(path)) as file:
            data = io.BufferedReader(file, 2 * sample_bytes)
            encoding = chardet.detect(
                data.peek(), max_bytes=sample_bytes, include_encodings=_ENCODINGS
            )["encoding"]
            if encoding is None:
                raise InputError(f"{path} is not text; give CSV, or a file named .gz or .xlsx")
            yield io.TextIOWrapper(data, encoding=encoding)
    except UnicodeError:
        raise InputError(
            f"{path} has characters that cannot be read; save it as UTF-8 (in Excel: CSV UTF-8)"
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}, which is cut short or damaged: {error}") from None
