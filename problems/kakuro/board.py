"""The state that the kernels work on, and how a puzzle is laid out in it.

A set of digits is a mask, in which bit 0 stands for 1 and bit 8 for 9.
"""

from typing import NamedTuple

import numpy as np

from problems.bits import Array
from problems.kernel import routine, step

ALL_DIGITS = 511
NO_CLUE = 46
TOO_LARGE = 47
"""Stands for every clue above 45."""
BLOCK = 32
"""Cells to a block. The search looks for its next cell only in the blocks that have changed."""

_BLANK, _ONE, _NINE, _ACROSS, _DOWN, _BOTH = b"_19>v+"


def _record(kind: str, fields: str) -> np.dtype[np.void]:
    return np.dtype([(name, kind) for name in fields.split()], align=True)


_CELL = _record("u4", "candidates across down last_choice")
_RUN = _record("u4", "first step length clue weight queued next")
_CHANGE = _record("u4", "cell candidates")
_LEVEL = _record("u4", "cell digits open changes")
_BLOCK = _record("u4", "stale cell urgency")
_TALLY = _record("i8", "size waiting head tail changes depth blamed work failures count")


class Board(NamedTuple):
    cells: Array
    """Each cell's candidates (none if it is black), its two runs, and the digit last chosen."""
    runs: Array
    """In the order of `Puzzle.runs`. A run's weight grows each time that it cannot be filled.
    The runs that are queued for filtering form a list through `next`."""
    trail: Array
    """What each changed cell held before, so that changes can be undone."""
    levels: Array
    """The decisions in force: a cell, the digits left to it, whether its other digits are open
    (still to be tried), and the length of the trail before."""
    blocks: Array
    """The most urgent cell of each block, unless the block is stale."""
    tally: Array
    """One record: the number of cells, the queue's length and ends, the lengths of the trail
    and of the levels, the run that failed last, and what the search has done."""
    scratch: Array
    """A row for each open cell of the run that is being filtered."""
    dice: Array


def empty_board(cells: int) -> Board:
    # A cell can lose a candidate eight times, and each decision removes one at least.
    return Board(
        np.empty(cells, _CELL),
        np.empty(2 * cells, _RUN),
        np.empty(8 * cells, _CHANGE),
        np.empty(8 * cells, _LEVEL),
        np.empty(cells // BLOCK + 1, _BLOCK),
        np.empty(1, _TALLY),
        np.empty((9, 5), np.int64),
        np.zeros(1, np.uint64),
    )


@routine
def lay_out(board: Board, grid: bytes, stride: int, clues: Array) -> None:
    """Start afresh, with every run queued."""
    size = len(grid)
    for index in range(size):
        cell, mark = board.cells[index], grid[index]
        given = 1 << (mark - _ONE) if _ONE <= mark <= _NINE else 0
        cell.candidates = ALL_DIGITS if mark == _BLANK else given
        cell.last_choice = 0
    for block in range(size // BLOCK + 1):
        board.blocks[block].stale = True
    runs = used = 0
    # The whole grid serves as one line across, since a space ends each row.
    for line in range(stride):
        start, step_ = (0, 1) if line == 0 else (line - 1, stride)
        runs, used = _find_runs(board, grid, start, step_, clues, runs, used)
    tally = board.tally[0]
    tally.waiting, tally.head, tally.tail, tally.size = runs, 0, runs - 1, size
    tally.changes = tally.depth = tally.work = tally.failures = tally.count = 0


@step
def _find_runs(
    board: Board, grid: bytes, start: int, step_: int, clues: Array, runs: int, used: int
) -> tuple[int, int]:
    """Add the runs of one line. Returns how many runs there are, and how many clues are used."""
    clue_mark, before, length = _ACROSS if step_ == 1 else _DOWN, 0, 0
    for index in range(start, len(grid), step_):
        cell = board.cells[index]
        if not cell.candidates:
            before, length = grid[index], 0
            continue
        if not length:
            run = board.runs[runs]
            runs += 1
            run.first, run.step, run.clue = index, step_, NO_CLUE
            run.weight, run.queued, run.next = 1, True, runs
            if before in (clue_mark, _BOTH):
                run.clue = clues[used] if clues[used] <= 45 else TOO_LARGE
                used += 1
        length += 1
        board.runs[runs - 1].length = length
        if step_ == 1:
            cell.across = runs - 1
        else:
            cell.down = runs - 1
    return runs, used
