import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.farm import Commands

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def grid(across=(4, 7), down=(3, 8), digits=(None,) * 4):
    whites = [{"isWhite": True} | ({"solution": digit} if digit else {}) for digit in digits]
    rows = [
        [{"isWhite": False}, *({"isWhite": False, "vertical": clue} for clue in down)],
        [{"isWhite": False, "horizontal": across[0]}, *whites[:2]],
        [{"isWhite": False, "horizontal": across[1]}, *whites[2:]],
    ]
    return {"rows": [{"row": row} for row in rows]}


PUZZLE, ANSWER = json.dumps(grid()), grid(digits=(1, 3, 2, 5))
AS_A_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def alone(serve, tmp_path_factory):
    """A client of a server that has nothing but its own worker."""
    with Commands(f"sqlite:///{tmp_path_factory.mktemp('wallin')}/farm.db") as commands:
        server, address = serve(commands, "--workers", 1)
        with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
            yield client
        server.terminate()
        server.wait()


@pytest.mark.parametrize(
    ("method", "how"),
    [
        ("GET", {"content": PUZZLE}),
        ("POST", {"json": grid()}),
        ("POST", {"content": "\ufeff " + PUZZLE, "headers": AS_A_FORM}),
        ("POST", {"data": {"json": PUZZLE}}),
        ("GET", {"data": {"json": PUZZLE}}),
        ("POST", {"content": f"json={PUZZLE}", "headers": AS_A_FORM}),
        ("POST", {"files": {"json": (None, PUZZLE)}}),
        ("POST", {"files": {"json": ("puzzle.json", PUZZLE)}}),
    ],
)
def test_the_grid_comes_back_with_its_digits_from_a_farm_job(alone, method, how):
    reply = alone.request(method, "/kakuro", **how)
    assert (reply.status_code, reply.json()) == (200, ANSWER)
    assert alone.get(reply.headers["Content-Location"]).json()["verdict"] == "solved"


def test_a_puzzle_with_no_solution_is_a_422(alone):
    for puzzle in (grid((3, 4), (3, 4 + 1)), grid((3, 3), (3, 30)), grid((4, 6), (3, 7 + 9))):
        reply = alone.post("/kakuro", json=puzzle)
        assert reply.status_code == 422 and "no solution" in reply.json()["detail"]


def test_more_callers_than_threads_each_get_their_own_answer(alone):
    def solve(last):
        puzzle = grid((4, 2 + last), (3, 3 + last))
        return alone.post("/kakuro", json=puzzle).json()["rows"][2]["row"][2]["solution"]

    lasts = [4, 5, 6, 7, 8, 9] * 5
    with ThreadPoolExecutor(len(lasts)) as threads:
        assert list(threads.map(solve, lasts)) == lasts


@on_sqlite
def test_what_is_no_puzzle_is_a_400_and_no_job(client, hands):
    for body in ("", "{", "json=", "x=1", "7", f"[{PUZZLE}]", "{}", '{"rows": [1]}', "[" * 10**5):
        reply = client.post("/kakuro", content=body)
        assert reply.status_code == 400 and reply.json()["detail"], body
    assert not list(hands.farm.jobs())


@on_sqlite
def test_a_time_out_is_a_504_that_leaves_no_work_behind(connect, hands):
    compiling = iter([True] * 12)
    client = connect(kakuro_seconds=0.02, is_compiling=lambda: next(compiling, False))
    reply = client.post("/kakuro", content=PUZZLE)
    assert reply.status_code == 504 and "no worker took it" in reply.json()["detail"]
    assert hands.farm.job(1).state == "cancelled"
    assert next(compiling, None) is None, "compiling counts against no budget"
