"""Checks a solution against the rules, with nothing from the solver."""

import re
from functools import lru_cache
from itertools import compress

from problems.errors import WrongAnswer
from problems.kakuro.puzzle import Puzzle
from problems.work import Json

_WHITE_IN_GRID = bytes.maketrans(b"_123456789#>v+", b"w" * 10 + b"....")
_WHITE_IN_SOLUTION = bytes.maketrans(b"123456789w", b"w" * 9 + b"?")
_GAPS = bytes.maketrans(b".", b" ")
_GIVEN = re.compile(b"[1-9]")


def check(puzzle: Puzzle, solution: Json) -> None:
    grid, stride = puzzle.grid.encode(), puzzle.stride
    try:
        filled = " ".join(solution).encode()
    except (TypeError, UnicodeError):
        raise WrongAnswer("a solution must be a list of strings") from None
    if (
        not isinstance(solution, list)
        or len(solution) != grid.count(b" ") + 1
        or filled.translate(_WHITE_IN_SOLUTION) != grid.translate(_WHITE_IN_GRID)
    ):
        raise WrongAnswer("a solution needs a digit in each white cell, and a dot in each other")
    for given in _GIVEN.finditer(grid):
        if filled[given.start()] != grid[given.start()]:
            raise WrongAnswer(f"the given digit at {puzzle.place(given.start())} was changed")
    filled = filled.translate(_GAPS)
    across, down = _totals(filled), _totals(_columns(filled, stride))
    if len(across) != len(puzzle.across):
        across = list(compress(across, _have_clues(grid, b">+")))
    if across != puzzle.across:
        raise WrongAnswer("a run across does not add up to its clue")
    if len(down) != len(puzzle.down):
        down = list(compress(down, _have_clues(_columns(grid, stride), b"v+")))
    if down != puzzle.down:
        raise WrongAnswer("a run down does not add up to its clue")


def _columns(rows: bytes, stride: int) -> bytes:
    return b" ".join([rows[column::stride] for column in range(stride - 1)])


def _totals(lines: bytes) -> list[int]:
    return list(map(_total, lines.split()))


@lru_cache(2**14)
def _total(run: bytes) -> int:
    if len(set(run)) < len(run):
        raise WrongAnswer(f"the run {run.decode()} has a digit twice")
    return sum(run) - len(run) * ord("0")


def _have_clues(lines: bytes, marks: bytes) -> list[bool]:
    """For each run, whether the cell before it has one of these marks."""
    return [before in marks for before in re.findall(b"([^_1-9])[_1-9]", b" " + lines)]
