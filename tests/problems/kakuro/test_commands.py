import json
from pathlib import Path

from tests.farm import Commands

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_a_folder_runs_as_one_batch_and_ends_in_a_summary(sqlite_url, tmp_path):
    folder = tmp_path / "puzzles"
    folder.mkdir()
    for example in ("small", "ambiguous"):
        (folder / f"{example}.kakuro").write_text((EXAMPLES / f"{example}.kakuro").read_text())
    (folder / "impossible.kakuro").write_text("\\18 _ _")
    (folder / "ragged.kakuro").write_text("\\ \\\n\\")
    with Commands(sqlite_url) as commands:
        done = commands.run("solve", "kakuro", folder, "--goal", "unique", "--json")
    jobs = [json.loads(line) for line in done.stdout.splitlines()]
    assert [job["verdict"] for job in jobs] == ["multiple", "unsatisfiable", "unique"]
    assert "ragged.kakuro, line 2" in done.stderr
    assert "1 unreadable" in done.stderr
    assert done.returncode == 2


def test_forced_branching_settles_puzzles_that_have_nothing_to_split(sqlite_url):
    files = (EXAMPLES / "small.kakuro", EXAMPLES / "ambiguous.kakuro")
    with Commands(sqlite_url) as commands:
        jobs = commands.json("solve", "kakuro", *files, "--goal", "count", "--strategy", "branch")
    assert [(job["solution_count"], job["exhausted"]) for job in jobs] == [(1, True), (2, True)]
