"""Answers as text, and in the two formats that Wallin's solver reads."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from problems.kakuro.puzzle import BLANK, WHITE, Cell, Puzzle
from problems.kakuro.units import PROPAGATION
from problems.work import Json, Result


class Grid(NamedTuple):
    """A puzzle to be shown, with a solution's digits as the marks of its white cells."""

    rows: list[list[Cell]]
    differing: frozenset[tuple[int, int]] = frozenset()
    """The (row, column) of each cell in which the other solution shown has another digit."""


def grids(result: Result, most: int | None = None) -> Iterator[Grid]:
    """One for each solution, or the bare puzzle if it has none. The first two are compared."""
    rows = Puzzle(**result.instance).rows()
    if not result.solutions:
        yield Grid(rows)
    differing = _differing(*result.solutions[:2]) if len(result.solutions) > 1 else frozenset()
    for number, solution in enumerate(result.solutions[:most]):
        filled = [
            [cell if digit == "." else Cell(digit) for cell, digit in zip(row, line, strict=True)]
            for row, line in zip(rows, solution, strict=True)
        ]
        yield Grid(filled, differing if number < 2 else frozenset())


def describe(result: Result) -> str:
    if not result.solutions:
        return ""
    shown = list(grids(result, 2))
    parts = ["\n".join(_lines(grid)) for grid in shown]
    if len(parts) > 1:
        parts = [f"Solution {number}\n{part}\n" for number, part in enumerate(parts, 1)]
        differing = len(shown[0].differing)
        parts.append(f"They differ in {differing:,} cell{'s' * (differing > 1)}, in brackets.")
    if len(result.solutions) > 2:
        parts.append(f"For all {len(result.solutions):,} stored solutions, use --json or -o FILE.")
    alone = result.method == PROPAGATION
    parts.append("Propagation alone solved it." if alone else "Propagation alone did not solve it.")
    return "\n".join(parts)


def wallin_answer(result: Result) -> dict[str, Json]:
    """The puzzle in Wallin's JSON, with the digits of its first solution if it has one."""
    return _wallin(next(grids(result)))


def write_json(results: Sequence[Result]) -> bytes:
    """One grid is one document. Several are a list, in which each also says whose it is."""
    pairs = [(result, _wallin(grid)) for result in results for grid in grids(result)]
    named = [{"name": r.name, "verdict": r.verdict, **document} for r, document in pairs]
    return json.dumps(named if len(pairs) > 1 else pairs[0][1]).encode() + b"\n"


def write_bars(results: Sequence[Result]) -> bytes:
    """One grid stands alone. Several each come under a comment that says whose it is."""
    pairs = [(title, _bars(grid)) for result in results for title, grid in titled_grids(result)]
    if len(pairs) == 1:
        return pairs[0][1].encode()
    # A comma or a semicolon in a name would start a cell, and so a formula, in a spreadsheet.
    plain = str.maketrans(",;|\t", "    ")
    return "\n".join(f"# {title.translate(plain)}\n{text}" for title, text in pairs).encode()


def titled_grids(result: Result, most: int | None = None) -> Iterator[tuple[str, Grid]]:
    title = f"{result.name}: {result.verdict or 'unfinished'}"
    for number, grid in enumerate(grids(result, most), 1):
        yield f"{title} (solution {number})" if len(result.solutions) > 1 else title, grid


def bar_text(cell: Cell) -> str:
    if cell.mark in WHITE:
        return f"{cell.mark.strip(BLANK):^5}"
    down, across = ("" if clue is None else clue for clue in (cell.down, cell.across))
    return f"{down:>2}\\{across:<2}"


def _differing(one: Sequence[str], other: Sequence[str]) -> frozenset[tuple[int, int]]:
    return frozenset(
        (row, column)
        for row, line in enumerate(one)
        for column, digit in enumerate(line)
        if digit != other[row][column]
    )


def _lines(grid: Grid) -> Iterator[str]:
    for row, cells in enumerate(grid.rows):
        texts = (
            f" [{cell.mark}] " if (row, column) in grid.differing else bar_text(cell)
            for column, cell in enumerate(cells)
        )
        yield f"|{'|'.join(texts)}|"


def _bars(grid: Grid) -> str:
    # Unframed, a first column that is all blank would read as a frame.
    frame = "|" if all(row[0].mark == BLANK for row in grid.rows) else ""
    return "".join(f"{frame}{'|'.join(map(bar_text, row))}{frame}\n" for row in grid.rows)


def _wallin(grid: Grid) -> dict[str, Json]:
    return {"rows": [{"row": list(map(_wallin_cell, row))} for row in grid.rows]}


def _wallin_cell(cell: Cell) -> dict[str, Json]:
    digit = int(cell.mark) if cell.mark.isdigit() else None
    fields = {"horizontal": cell.across, "vertical": cell.down, "solution": digit}
    known = {key: value for key, value in fields.items() if value is not None}
    return {"isWhite": cell.mark in WHITE, **known}
