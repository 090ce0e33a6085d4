"""All magic series of one length, beside CP-SAT: python -m benchmarks.magic_series"""

import argparse
import statistics
import tempfile
import time

from ortools.sat.python import cp_model

from tests.farm import Commands

TARGET_LENGTH, TARGET_SECONDS = 1000, 1.0


def on_the_farm(length, runs):
    """The solutions, and the median seconds of the solver and of the whole command."""
    request = ("solve", "magic-series", length, "--goal", "all", "--fresh")
    solver, whole = [], []
    with tempfile.TemporaryDirectory() as folder, Commands(f"sqlite:///{folder}/f.db") as commands:
        commands.json("jobs")  # Creates the database.
        for _ in range(runs):
            started = time.perf_counter()
            (job,) = commands.json(*request)
            whole.append(time.perf_counter() - started)
            solver.append(job["solver_seconds"])
            assert job["exhausted"]
    return job["solutions"], statistics.median(solver), statistics.median(whole)


class Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, slots):
        super().__init__()
        self.slots, self.solutions = slots, []

    def on_solution_callback(self):
        self.solutions.append([self.value(slot) for slot in self.slots])


def with_cp_sat(length, limit):
    """The solutions, or None if the limit ran out, and the seconds of solving alone.

    Slot i is at most length / i, which spares CP-SAT all but length × log(length) of its Booleans.
    """
    model = cp_model.CpModel()
    highs = [min(length - 1, length // max(i, 1)) for i in range(length)]
    slots = [model.new_int_var(0, high, "") for high in highs]
    takers = [[] for _ in slots]
    for slot, high in zip(slots, highs, strict=True):
        takes = [model.new_bool_var("") for _ in range(high + 1)]
        model.add_map_domain(slot, takes)
        for value, literal in enumerate(takes):
            takers[value].append(literal)
    for slot, literals in zip(slots, takers, strict=True):
        model.add(sum(literals) == slot)
    model.add(sum(slots) == length)
    model.add(sum(i * slot for i, slot in enumerate(slots)) == length)
    solver, collector = cp_model.CpSolver(), Collector(slots)
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = limit
    finished = solver.solve(model, collector) in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    return collector.solutions if finished else None, solver.wall_time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=TARGET_LENGTH)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peer-limit", type=float, default=30.0, metavar="SECONDS")
    options = parser.parse_args()
    solutions, solver, whole = on_the_farm(options.length, options.runs)
    theirs, peer = with_cp_sat(options.length, options.peer_limit)
    assert theirs is None or sorted(theirs) == sorted(solutions), "the two solvers disagree"

    print(f"| All magic series of length {options.length:,} | Seconds | Target |\n|---|--:|---|")
    for label, seconds in (("solver time", solver), ("whole command", whole)):
        target = f"{TARGET_SECONDS:g} s: {'met' if seconds <= TARGET_SECONDS else 'missed'}"
        target = target if options.length == TARGET_LENGTH else ""
        print(f"| solvefarm, {label} (median of {options.runs}) | {seconds:.3f} | {target} |")
    print(f"| CP-SAT, one thread, solving alone | {'over ' * (theirs is None)}{peer:.3f} | |")


if __name__ == "__main__":
    main()
