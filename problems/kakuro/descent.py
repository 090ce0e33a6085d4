"""One depth-first search of one puzzle, as Python drives it. Importing this imports Numba."""

import threading
from collections.abc import Iterator
from itertools import count
from typing import TypeAlias

import numpy as np

from problems.clock import Clock
from problems.kakuro import searching
from problems.kakuro.board import ALL_DIGITS, Board, empty_board
from problems.kakuro.puzzle import Puzzle
from problems.kakuro.searching import EXHAUSTED, FOUND

Path: TypeAlias = list[list[int]]
"""Decisions, each [cell, mask of digits, open]. A path stands for the node that it leads to and,
for each decision that is open, for that cell's other digits as well."""

WORK_PER_CALL = 50_000
"""Runs filtered between looks at the clock: about 10 ms."""
FAILURES_PER_RESTART = 30
_NEVER = 2**62


class _Spare(threading.local):
    """Making a board takes a third as long as solving a small puzzle, so one is kept."""

    cells = 2048
    board: Board | None = None


_spare = _Spare()


class Descent:
    """Propagates as it is made, which settles most puzzles. `with` lends it a spare board."""

    def __init__(self, puzzle: Puzzle) -> None:
        size = len(puzzle.grid)
        board, _spare.board = _spare.board, None
        if board is None or size > _spare.cells:
            board = empty_board(max(size, _spare.cells))
        self.board, self._picture = board, bytearray(size)
        clues = np.array(puzzle.across + puzzle.down, np.int64)
        self.status = searching.begin(
            board, puzzle.grid.encode(), puzzle.stride, clues, self._picture
        )

    def __enter__(self) -> "Descent":
        return self

    def __exit__(self, *_: object) -> None:
        if len(self._picture) <= _spare.cells:
            _spare.board = self.board

    @property
    def exhausted(self) -> bool:
        return bool(self.status & EXHAUSTED)

    @property
    def solved(self) -> bool:
        """Whether it has just come to a solution."""
        return bool(self.status & FOUND)

    @property
    def count(self) -> int:
        """Solutions met since the last restart."""
        return self._tallied("count")

    @property
    def blamed(self) -> int:
        """The number of the run that failed last."""
        return self._tallied("blamed")

    def solution(self) -> list[str]:
        return self._picture.decode().split()

    def candidates(self) -> list[int]:
        masks: list[int] = self.board.cells["candidates"][: len(self._picture)].tolist()
        return masks

    def seed(self, seed: int) -> None:
        self.board.dice[0] = seed % 2**64

    def follow(self, path: Path) -> None:
        if path:
            decisions = np.array(path, np.int64)
            if decisions.shape != (len(path), 3) or not searching.replay(self.board, decisions):
                raise ValueError("this branch is no part of the puzzle's search tree")

    def solutions(self, clock: Clock) -> Iterator[list[str]]:
        """Search until the tree is exhausted or the clock expires."""
        while not self.exhausted:
            if self._explore(_NEVER, stop_at_solution=True):
                yield self.solution()
            if clock.expired():
                return

    def solutions_with_restarts(self, clock: Clock) -> Iterator[list[str]]:
        """The same, but starting again whenever failures mount, so a solution may come twice."""
        for allowance in _luby():
            failures = self._tallied("failures") + FAILURES_PER_RESTART * allowance
            while self._tallied("failures") < failures:
                if self._explore(failures, stop_at_solution=True):
                    yield self.solution()
                if self.exhausted or clock.expired():
                    return
            self.restart()

    def restart(self) -> None:
        searching.restart(self.board)

    def count_on(self, clock: Clock) -> None:
        while not self.exhausted and not clock.expired():
            self._explore(_NEVER, stop_at_solution=False)

    def remainder(self, parts: int) -> list[Path]:
        """What is still to be searched, as at most this many paths that do not overlap."""
        if self.exhausted:
            return []
        levels = self.board.levels[: self._tallied("depth")]
        path = [[cell, digits, is_open] for cell, digits, is_open, _ in levels.tolist()]
        others: list[Path] = []
        # The shallowest decisions hide the largest subtrees.
        for depth, (cell, digits, is_open) in enumerate(path):
            if is_open and len(others) < parts - 1:
                path[depth] = [cell, digits, 0]
                others.append([*path[:depth], [cell, ALL_DIGITS & ~digits, 0]])
        return [path, *reversed(others)]

    def fork(self) -> bool:
        """Make one open decision, unless the node is a solution or a dead end."""
        return searching.fork(self.board)

    def _explore(self, failures: int, stop_at_solution: bool) -> bool:
        self.status = searching.explore(
            self.board, WORK_PER_CALL, failures, self._picture, stop_at_solution
        )
        return self.solved

    def _tallied(self, field: str) -> int:
        return int(self.board.tally[field][0])


def _luby() -> Iterator[int]:
    """1 1 2 1 1 2 4 1 1 2 1 1 2 4 8 ..."""
    for turn in count(1):
        yield from (1 << power for power in range((turn & -turn).bit_length()))
