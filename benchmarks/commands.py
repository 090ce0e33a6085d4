"""Times whole commands: the first run, a warm run, --help, and a count on one and two processes.

python -m benchmarks.commands
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.targets import Targets
from solvefarm import Farm
from tests.farm import Commands

KIRKMAN = ("solve", "golfer", "-p", 15, "-g", 5, "-r", 7, "--fresh")


def seconds(commands, *arguments):
    started = time.perf_counter()
    done = commands.run(*arguments)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def median_seconds(commands, *arguments):
    return statistics.median(seconds(commands, *arguments) for _ in range(7))


def count_seconds(commands, processes):
    """From submitting 5-2-8 to a worker that is ready, to its exact count."""
    worker = commands.worker("--problem", "golfer", processes=processes)
    with Farm(commands.db) as farm:
        started = time.perf_counter()
        batch = farm.submit("golfer", groups=5, size=2, rounds=8, goal="count", fresh=True).batch
        (job,) = farm.wait(batch)
        elapsed = time.perf_counter() - started
    worker.terminate()
    worker.wait()
    assert (job.solution_count, job.exhausted) == (8 * 11_672_064, True)
    return elapsed


def largest_worker_process(commands):
    """A worker that has every problem loaded, after a spell of each kind of golfer work."""
    worker = commands.worker(processes=2)
    for options in (
        ("-r", "max"),
        ("-r", 6, "--goal", "count"),
        ("-r", 9, "--strategy", "restarts"),
    ):
        size = ("-g", 10, "-s", 6, "--time-limit", 4, "--fresh", "--batch", "memory")
        assert commands.run("submit", "golfer", *size, *options).returncode == 0
    commands.run("wait", "memory")
    parent = psutil.Process(worker.pid)
    return max(peak_megabytes(process.pid) for process in [parent, *parent.children()])


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def main():
    targets = Targets()
    with (
        tempfile.TemporaryDirectory() as folder,
        Commands(f"sqlite:///{folder}/farm.db", NUMBA_CACHE_DIR=folder) as commands,
    ):
        targets.at_most("Kirkman, first run", seconds(commands, *KIRKMAN), 30, "{:.1f} s")
        targets.at_most("Kirkman, warm", median_seconds(commands, *KIRKMAN), 2, "{:.2f} s")
        searching = median_seconds(commands, *KIRKMAN, "--strategy", "restarts")
        targets.at_most("Kirkman, warm, `--strategy restarts`", searching, 2, "{:.2f} s")
        targets.at_most("`--help`", median_seconds(commands, "--help"), 0.4, "{:.2f} s")
        one, two = (count_seconds(commands, processes) for processes in (1, 2))
        targets.at_least(
            f"Counting 5-2-8: {one:.0f} s on one process, and on two", one / two, 1.8, "{:.2f}×"
        )
        memory = largest_worker_process(commands)
        targets.at_most("Largest worker process, first run", memory, 300, "{:.0f} MB")
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
