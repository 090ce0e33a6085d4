"""docs/history.md is true of both databases."""

import re

from sqlalchemy import inspect

from tests.farm import ROOT

PAGE = (ROOT / "docs" / "history.md").read_text()


def names_in(heading):
    """The names in each row of the table under a heading."""
    section = PAGE.partition(f"### {heading}")[2].partition("###")[0]
    rows = (re.findall(r"`(\w+)`", line) for line in section.splitlines() if line.startswith("| `"))
    return {name: rest for name, *rest in rows}


def test_the_views_and_tables_are_those_that_the_page_lists(hands):
    schema = inspect(hands.database.engine)
    views = {v: [c["name"] for c in schema.get_columns(v)] for v in schema.get_view_names()}
    assert views == names_in("Views")
    assert set(schema.get_table_names()) == {*names_in("Tables"), "solvefarm_version"}


def test_every_example_gives_what_it_says(hands):
    hands.farm.submit("golfer", groups=3, size=3, rounds="3..5", batch="night")
    hands.submit(10, batch="night", cost=0.01)
    hands.run_everything()

    examples = re.findall(r"```sql\n-- (.*?)\n(.*?);\n```", PAGE, re.DOTALL)
    ended, slowest, table, met, solutions, work = (hands.sql(query) for _, query in examples)

    assert ended == [("solved", 3), ("unsatisfiable", 1)]
    assert len(slowest) == 4 and [row[2] for row in slowest] == sorted(r[2] for r in slowest)[::-1]
    assert table == [("3-3", 4, "construction")]
    assert [round_number for round_number, _ in met] == [1, 1, 2, 2, 3, 3, 4, 4]
    assert sorted(player for _, player in met) == list("23456789")
    assert [name for name, _ in solutions] == ["3-3-3", "3-3-4", "toy-10"]
    assert solutions[-1][1] == "3"
    ((_, slices, hours),) = work
    assert slices >= 1 and hours > 0.03 / 3600
