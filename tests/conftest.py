import functools
import os
import shlex
import shutil

import pytest
import typer.testing
from typer.testing import CliRunner

from exact_mssp.cli.main import app

# The runner would build every command again for each call.
typer.testing._get_command = functools.cache(typer.testing._get_command)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def needs():
    """Skips a test that needs a missing program, except in CI, where that is a failure."""

    def needs(program):
        if not shutil.which(program):
            assert not os.environ.get("CI"), f"CI must have {program}"
            pytest.skip(f"{program} is not installed")

    return needs
