"""Runs the farm on a table of golfer sizes, and compares the rounds with the table's.

    python -m benchmarks.golfer_table TABLE.csv
    python -m benchmarks.golfer_table TABLE.csv --db URL [--max TIME]

The first asks for every cell's target, as one batch on an empty database. The second prints the
most rounds that a database holds, after a batch of `-r max` with so much time a cell if asked.
The table has the columns groups, size, upper_bound, published and target.
"""

import argparse
import csv
import tempfile
from pathlib import Path
from typing import NamedTuple

from solvefarm import Farm, Request

TIME_LIMIT, CELLS_WANTED = "60s", 95


class Cell(NamedTuple):
    groups: int
    size: int
    upper_bound: int
    published: int
    target: int

    def request(self, rounds: int | str, time_limit: str) -> Request:
        inputs = {"groups": self.groups, "size": self.size, "rounds": rounds}
        return Request("golfer", inputs, time_limit=time_limit)


def read_table(path: Path) -> list[Cell]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [Cell(*(int(row[key]) for key in Cell._fields)) for row in csv.DictReader(file)]


def reach_targets(cells: list[Cell], workers: int | None) -> None:
    with tempfile.TemporaryDirectory() as folder, Farm(f"sqlite:///{folder}/table.db") as farm:
        batch = farm.submit_all(cell.request(cell.target, TIME_LIMIT) for cell in cells)
        jobs = dict(zip(cells, farm.wait(batch, workers=workers), strict=True))
    solved = {cell: job for cell, job in jobs.items() if job.verdict == "solved"}
    above = [cell for cell in cells if cell.target > cell.published]
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    for what, some, wanted in (
        ("Cells that reach their target", cells, CELLS_WANTED),
        ("Of those above the published figure", above, len(above)),
    ):
        count = sum(cell in solved for cell in some)
        verdict = "met" if count >= wanted else "missed"
        print(f"| {what} | {count} of {len(some)} | {wanted} | {verdict} |")
    print("\n| Method | Cells | Slowest |\n|---|---|---|")
    for method in sorted({str(job.method) for job in solved.values()}):
        own = [job for job in solved.values() if job.method == method]
        slowest = max(own, key=lambda job: job.solver_seconds)
        print(f"| {method} | {len(own)} | {slowest.name}, {slowest.solver_seconds:.2g} s |")
    missed = [job.name for cell, job in jobs.items() if cell not in solved]
    print(f"\nMissed: {', '.join(missed) or 'none'}.")


def most_rounds(farm: Farm) -> tuple[dict[tuple[int, int], int], float]:
    """The best of the `-r max` jobs for each groups and size, and the solver time of them all."""
    most: dict[tuple[int, int], int] = {}
    seconds = 0.0
    for listed in farm.jobs(problem="golfer", name="-max"):
        if listed.name.endswith("-max") and (best := farm.job(listed.id).best):
            schedule = best["solution"]
            key = len(schedule[0]), len(schedule[0][0])
            most[key] = max(most.get(key, 0), len(schedule))
            seconds += listed.solver_seconds
    return most, seconds


def print_grid(cells: list[Cell], most: dict[tuple[int, int], int]) -> None:
    """Bold is above the published figure and italic below it; a star is the counting bound."""
    shown = {}
    for cell in cells:
        rounds = most.get((cell.groups, cell.size), 0)
        mark = "**" if rounds > cell.published else "_"
        text = f"{mark}{rounds}{mark} ({cell.published})" if rounds != cell.published else rounds
        shown[cell.groups, cell.size] = f"{text}{' ★' * (rounds == cell.upper_bound)}"
    sizes = sorted({cell.size for cell in cells})
    print(f"| Groups \\ size | {' | '.join(map(str, sizes))} |\n|{'---|' * (len(sizes) + 1)}")
    for groups in sorted({cell.groups for cell in cells}):
        print(f"| {groups} | {' | '.join(shown.get((groups, size), '') for size in sizes)} |")


def improve(cells: list[Cell], database: str, time_limit: str | None, workers: int | None) -> None:
    with Farm(database) as farm:
        if time_limit:
            batch = farm.submit_all(cell.request("max", time_limit) for cell in cells)
            farm.wait(batch, workers=workers)
        most, seconds = most_rounds(farm)
    print_grid(cells, most)
    gains = [most.get((cell.groups, cell.size), 0) - cell.published for cell in cells]
    print(
        f"\nAfter {seconds / 60:.0f} minutes of solver time, {sum(gain > 0 for gain in gains)} "
        f"cells are above the published figure, {gains.count(0)} equal it "
        f"and {sum(gain < 0 for gain in gains)} are below it."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--db", help="the URL of a database to build on")
    parser.add_argument("--max", metavar="TIME", help="solver time for each cell, with --db")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    if options.max and not options.db:
        parser.error("--max needs --db, to keep what it finds")
    cells = read_table(options.table)
    if options.db:
        improve(cells, options.db, options.max, options.workers)
    else:
        reach_targets(cells, options.workers)


if __name__ == "__main__":
    main()
