"""Plans a Kakuro job, and runs its branches and attempts."""

from collections import deque
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from problems.clock import Clock
from problems.errors import InputError
from problems.kakuro.puzzle import Puzzle
from problems.work import Answer, Goal, Kind, Outcome, Search, Slice, Strategy, Unit, derive_seed

if TYPE_CHECKING:
    from problems.kakuro.descent import Descent, Path

PROPAGATION, BRANCHING, RESTARTS = "propagation", "branching", "restarts"

WHOLE_TREE = Unit(Kind.BRANCH, {"path": []})
CELLS_PER_SLICE = 2_000_000
"""A slice ends when the solutions that it has to hand back are this large in all."""

_SEARCH_WHOLE_TREE = Outcome(units=(WHOLE_TREE,))


def warm_up() -> None:
    square = Puzzle("___ ___ ___", [], [])
    split(square, WHOLE_TREE, 3)
    with _descents()(square) as descent:
        next(descent.solutions(Clock(1)))
        descent.restart()


def plan(search: Search) -> Outcome:
    if search.strategy is not Strategy.RESTARTS:
        return _SEARCH_WHOLE_TREE
    if search.goal is not Goal.ONE:
        raise InputError(
            f"--goal {search.goal} needs a proof, which restarts cannot give; "
            "use --strategy auto or branch"
        )
    return Outcome(units=[_attempt(search.seed)])


def split(puzzle: Puzzle, branch: Unit, parts: int) -> Outcome:
    """Breadth first. Solutions and dead ends stay branches, for a worker to close."""
    leaves: list[Path] = []
    waiting: deque[Path] = deque([branch.payload["path"]])
    while waiting and len(leaves) + len(waiting) < parts:
        path = waiting.popleft()
        with _descents()(puzzle) as descent:
            descent.follow(path)
            if not descent.exhausted and (any(step[2] for step in path) or descent.fork()):
                waiting += descent.remainder(2)
            else:
                leaves.append(path)
    return Outcome(units=_branches([*leaves, *waiting]))


def run(puzzle: Puzzle, search: Search, unit: Unit, slice_: Slice) -> Outcome:
    with _descents()(puzzle) as descent:
        if descent.exhausted:
            return _settled_by_propagation(puzzle, descent, unit)
        if unit.kind is Kind.ATTEMPT:
            return _run_attempt(descent, unit.payload["seed"], slice_)
        return _run_branch(puzzle, descent, search, unit.payload["path"], slice_)


@cache
def _descents() -> "type[Descent]":
    from problems.kakuro.descent import Descent

    return Descent


def _settled_by_propagation(puzzle: Puzzle, descent: "Descent", unit: Unit) -> Outcome:
    if not descent.solved:
        run = next(islice(puzzle.runs(), descent.blamed, None))
        return Outcome(
            impossible=True, reason=f"{puzzle.name(run)} cannot be met", method=PROPAGATION
        )
    answer = Answer(descent.solution(), PROPAGATION)
    return Outcome((), (answer,), int(unit.kind is Kind.BRANCH), method=PROPAGATION)


def _run_attempt(descent: "Descent", seed: int, slice_: Slice) -> Outcome:
    descent.seed(seed)
    found = _distinct(descent.solutions_with_restarts(slice_.clock), slice_.solutions)
    more = 0 if descent.exhausted else slice_.attempts
    return Outcome(
        [_attempt(derive_seed(seed, number)) for number in range(more)],
        [Answer(solution, RESTARTS, seed) for solution in found],
        method=RESTARTS,
    )


def _run_branch(
    puzzle: Puzzle, descent: "Descent", search: Search, path: "Path", slice_: Slice
) -> Outcome:
    descent.seed(search.seed)
    descent.follow(path)
    wanted = min(slice_.solutions, max(2, CELLS_PER_SLICE // len(puzzle.grid)))
    if not path and search.goal in (Goal.ONE, Goal.UNIQUE):
        found = _distinct(descent.solutions_with_restarts(slice_.clock), wanted)
    else:
        found = list(islice(descent.solutions(slice_.clock), wanted))
    if search.goal is Goal.COUNT:
        descent.count_on(slice_.clock)
    return Outcome(
        _branches(descent.remainder(slice_.branches)),
        [Answer(solution, BRANCHING) for solution in found],
        descent.count,
        method=BRANCHING,
    )


def _distinct(solutions: Iterable[list[str]], wanted: int) -> list[list[str]]:
    found: list[list[str]] = []
    for solution in solutions:
        if solution not in found:
            found.append(solution)
        if len(found) == wanted:
            break
    return found


def _branches(paths: "Iterable[Path]") -> list[Unit]:
    return [Unit(Kind.BRANCH, {"path": path}) for path in paths]


def _attempt(seed: int) -> Unit:
    return Unit(Kind.ATTEMPT, {"seed": seed})
