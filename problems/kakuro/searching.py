"""Depth-first search with propagation at every node.

A decision gives a cell one digit, and then all its others. The next cell is the one whose runs
have failed most often for each candidate that it has left. Whenever a kernel returns, the node
that the levels lead to has not been visited, so the levels say exactly what remains to be done.
"""

import numpy as np

from problems.bits import Array, count_bits, lowest_bit, roll
from problems.kakuro.board import BLOCK, Board, lay_out
from problems.kakuro.filtering import narrow, propagate
from problems.kernel import lean_kernel, routine, step

PAUSED, FOUND, EXHAUSTED, FOUND_LAST = range(4)
"""What a kernel returns. FOUND and EXHAUSTED are bits, and FOUND_LAST is both."""
NO_CELL = -1

_ONE, _DOT, _SPACE = b"1. "


@lean_kernel
def begin(board: Board, grid: bytes, stride: int, clues: Array, picture: bytearray) -> int:
    """Lay a puzzle out and propagate, which may be all that it needs."""
    lay_out(board, grid, stride, clues)
    if not propagate(board):
        return EXHAUSTED
    for index in range(len(grid)):
        picture[index] = _SPACE if grid[index] == _SPACE else _DOT
    return FOUND_LAST if _paint(board, picture) else PAUSED


@lean_kernel
def replay(board: Board, path: Array) -> bool:
    """Take these decisions again. False if no search of this puzzle could have made them."""
    for row in range(len(path)):
        index = path[row, 0]
        if not (0 <= index < board.tally[0].size and propagate(board)):
            return False
        candidates = board.cells[index].candidates
        digits = path[row, 1] & candidates
        if digits == 0 or digits == candidates:
            return False
        decide(board, index, digits, path[row, 2])
    return True


@lean_kernel
def fork(board: Board) -> bool:
    """Open a decision that halves a cell's candidates, if the node has a cell to decide."""
    index = choose_cell(board) if propagate(board) else NO_CELL
    if index == NO_CELL:
        return False
    digits = np.int64(board.cells[index].candidates)
    for _ in range(count_bits(digits) // 2):
        digits &= digits - 1
    decide(board, index, digits, 1)
    return True


@lean_kernel
def explore(
    board: Board, work: int, failures: int, picture: bytearray, stop_at_solution: bool
) -> int:
    """Search for about this much work, or until the tally reaches this many failures."""
    tally = board.tally[0]
    work += tally.work
    while True:
        found = PAUSED
        if propagate(board):
            index = choose_cell(board)
            if index != NO_CELL:
                decide(board, index, choose_digit(board, index), 1)
                if tally.work >= work:
                    return PAUSED
                continue
            tally.count += 1
            if stop_at_solution:
                _paint(board, picture)
                found = FOUND
        else:
            blame(board)
        if not backtrack(board):
            return found | EXHAUSTED
        if found or tally.work >= work or tally.failures >= failures:
            return found


@lean_kernel
def restart(board: Board) -> None:
    """Take back every decision. The weights and the last choices stay."""
    tally = board.tally[0]
    propagate(board)
    if tally.depth:
        _undo(board, board.levels[0].changes)
    tally.depth = tally.count = 0


@routine
def decide(board: Board, index: int, digits: int, is_open: int) -> None:
    tally = board.tally[0]
    level = board.levels[tally.depth]
    level.cell, level.digits, level.open, level.changes = index, digits, is_open, tally.changes
    tally.depth += 1
    narrow(board, index, digits)


@routine
def backtrack(board: Board) -> bool:
    """Turn to the other digits of the deepest open decision, if there is one."""
    tally = board.tally[0]
    for depth in range(tally.depth - 1, -1, -1):
        level = board.levels[depth]
        if level.open:
            _undo(board, level.changes)
            tally.depth = depth
            index = np.int64(level.cell)
            decide(board, index, board.cells[index].candidates & ~np.int64(level.digits), 0)
            return True
    return False


@routine
def blame(board: Board) -> None:
    tally = board.tally[0]
    run = board.runs[tally.blamed]
    tally.failures += 1
    run.weight += 1
    for position in range(run.length):
        board.blocks[(run.first + position * run.step) // BLOCK].stale = True


@routine
def choose_cell(board: Board) -> int:
    size = board.tally[0].size
    chosen, most = NO_CELL, 0
    for number in range(size // BLOCK + 1):
        block = board.blocks[number]
        if block.stale:
            _survey(board, block, number * BLOCK, min(size, (number + 1) * BLOCK))
        if block.urgency > most:
            chosen, most = block.cell, block.urgency
    return chosen


@step
def _survey(board: Board, block: Array, start: int, end: int) -> None:
    block.stale, block.urgency = False, 0
    for index in range(start, end):
        cell = board.cells[index]
        if cell.candidates & (cell.candidates - 1):
            weight = board.runs[cell.across].weight + board.runs[cell.down].weight
            urgency = 64 * weight // count_bits(cell.candidates)
            if urgency > block.urgency:
                block.cell, block.urgency = index, urgency


@routine
def choose_digit(board: Board, index: int) -> int:
    cell = board.cells[index]
    candidates = np.int64(cell.candidates)
    if cell.last_choice & candidates:
        return np.int64(cell.last_choice)
    for _ in range(roll(board.dice, count_bits(candidates))):
        candidates &= candidates - 1
    return candidates & -candidates


@routine
def _undo(board: Board, changes: int) -> None:
    tally = board.tally[0]
    for position in range(tally.changes - 1, changes - 1, -1):
        change = board.trail[position]
        cell = board.cells[change.cell]
        if not cell.candidates & (cell.candidates - 1):
            cell.last_choice = cell.candidates
        cell.candidates = change.candidates
        board.blocks[change.cell // BLOCK].stale = True
    tally.changes = changes


@routine
def _paint(board: Board, picture: bytearray) -> bool:
    """Write the white cells' digits, and say whether each has only the one."""
    spare = 0
    for index in range(board.tally[0].size):
        candidates = np.int64(board.cells[index].candidates)
        spare |= candidates & (candidates - 1)
        picture[index] = _ONE + lowest_bit(candidates) if candidates else picture[index]
    return spare == 0
