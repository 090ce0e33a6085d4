"""N queens. Run this file, or: SOLVEFARM_MODULES=queens solvefarm solve queens 8 --goal count"""

from itertools import combinations

from solvefarm.constraints import IntModel, problem, solve


@problem("queens")
def queens(n: int) -> IntModel:
    """Place n queens on an n by n board so that none attacks another."""
    model = IntModel(check=is_peaceful, show=board)
    columns = model.variables(n, range(n))
    model.all_different(columns)
    model.all_different(column + row for row, column in enumerate(columns))
    model.all_different(column - row for row, column in enumerate(columns))
    return model


def is_peaceful(columns: list[int]) -> bool:
    pairs = combinations(enumerate(columns), 2)
    return all(abs(left - right) not in (0, low - high) for (high, left), (low, right) in pairs)


def board(columns: list[int]) -> str:
    return "\n".join(". " * column + "Q" + " ." * (len(columns) - column - 1) for column in columns)


if __name__ == "__main__":
    print(board(solve(queens(8)).solutions[0]))
