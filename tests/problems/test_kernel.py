"""The cache of compiled kernels."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.farm import ROOT

CALLEE = "from problems.kernel import step\n@step\ndef term():\n    return {}\n"
CALLER = """
from problems.callee import term
from problems.kernel import kernel

@kernel
def total():
    return 1 + term()
"""
PROGRAM = """
from types import SimpleNamespace
from problems import registry, warming
from problems.caller import total
from problems.clock import solver_time
import time

registry._loaded["total"] = SimpleNamespace(warm_up=total)
cpu, charged = time.thread_time(), solver_time()
warming.warm_up(["total"])
excused = time.thread_time() - cpu - (solver_time() - charged)
print(total(), sum(total.stats.cache_hits.values()), excused > 0.001)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the made-up problem reaches only a fork")
def test_kernels_are_compiled_apart_and_for_free_and_again_when_a_callee_changes(tmp_path):
    package = tmp_path / "problems"
    package.mkdir()
    for module in (ROOT / "problems").glob("*.py"):
        shutil.copy(module, package)
    (package / "caller.py").write_text(CALLER)
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(term):
        (package / "callee.py").write_text(CALLEE.format(term))
        command = [sys.executable, "-c", PROGRAM]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
        )
        return done.stdout, done.stderr.count("Compiling")

    assert [run(1), run(1), run(2)] == [("2 1 True\n", 1), ("2 1 True\n", 0), ("3 1 True\n", 1)]
    assert not list(package.rglob("*.nbi"))
