"""The peers of the nonogram benchmark. Each gives, for each puzzle, CPU seconds and the solution.

A puzzle that reaches the cap has no solution and counts as the cap.
"""

import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil
from ortools.sat.python import cp_model

LALAFROG_QUESTIONS = 1000
"""It reads just this many puzzles from input.txt."""
ALL_FILLED = {"rows": [[25]] * 25, "columns": [[25]] * 25}


def cp_sat(instance, cap):
    """One worker, and a Boolean for each start of each block. Making the model is not counted."""
    model = cp_model.CpModel()
    grid = [[model.new_bool_var("") for _ in instance["columns"]] for _ in instance["rows"]]
    lines = [*grid, *zip(*grid, strict=True)]
    for cells, clue in zip(lines, [*instance["rows"], *instance["columns"]], strict=True):
        _add_line(model, cells, clue)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = cap
    started = time.process_time()
    status = solver.solve(model)
    seconds = min(cap, time.process_time() - started)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return seconds, None
    return seconds, ["".join(".#"[solver.value(cell)] for cell in row) for row in grid]


def _add_line(model, cells, clue):
    slack = len(cells) - (sum(clue) + len(clue) - 1)
    shifts = [[model.new_bool_var("") for _ in range(slack + 1)] for _ in clue]
    covers, first = [[] for _ in cells], 0
    for size, choices in zip(clue, shifts, strict=True):
        model.add_exactly_one(choices)
        for start, chosen in enumerate(choices, first):
            for cell in range(start, start + size):
                covers[cell].append(chosen)
        first += size + 1
    for earlier, later in pairwise(shifts):
        for shift in range(slack):
            model.add_at_most_one([*later[: shift + 1], *earlier[shift + 1 :]])
    for cell, cover in zip(cells, covers, strict=True):
        model.add_exactly_one([~cell, *cover])


def lalafrog(program, instances, cap):
    """It has no cap of its own, so it is stopped at one and started again on the rest."""
    results = []
    while len(results) < len(instances):
        rest = instances[len(results) :]
        finished = _lalafrog_until_stuck(program, rest, cap)
        results += [(min(seconds, cap), solution) for seconds, solution in finished]
        results += [(cap, None)] * (len(finished) < len(rest))
    return results


def _lalafrog_until_stuck(program, instances, cap):
    # A trivial first puzzle shows when it has set up its tables, which is not counted.
    questions = [ALL_FILLED, *instances, *[ALL_FILLED] * LALAFROG_QUESTIONS][:LALAFROG_QUESTIONS]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input.txt").write_text("".join(map(_question, questions)))
        (log := Path(folder, "log.txt")).touch()
        process = psutil.Popen([program], cwd=folder, stderr=subprocess.DEVNULL)
        try:
            done = since = 0
            while process.poll() is None:
                used, logged = sum(process.cpu_times()[:2]), log.read_text().count("\n")
                if logged > done:
                    done, since = logged, used
                elif done and used - since > cap:
                    break
                time.sleep(0.02)
            if process.returncode:
                raise SystemExit(f"{program} ended with code {process.returncode}")
        finally:
            if process.poll() is None:
                process.kill()
            process.wait()
        times = [float(line.split()[-1]) for line in log.read_text().splitlines()]
        answers = Path(folder, "solution.txt").read_text().split("$")[1:]
    as_picture = str.maketrans("10", "#.", "\t")
    pictures = [answer.partition("\n")[2].translate(as_picture).split() for answer in answers]
    return list(zip(times, pictures, strict=False))[1 : 1 + len(instances)]


def _question(instance):
    clues = [*instance["columns"], *instance["rows"]]
    return "$1\n" + "".join("\t".join(map(str, clue)) + "\n" for clue in clues)
