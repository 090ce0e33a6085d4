import io
import logging
import sys
from types import SimpleNamespace

import pytest

from solvefarm import cli


@pytest.fixture
def in_process(monkeypatch, capsys):
    """Runs a command that starts no process, far faster than `Commands` does."""
    monkeypatch.setattr(logging.root, "handlers", [])

    def run(*arguments, input=""):
        monkeypatch.setattr(sys, "argv", ["solvefarm", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(input))
        with pytest.raises(SystemExit) as ending:
            cli.main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ending.value.code, out=out, err=err)

    return run
