"""jobs and show."""

import json
from typing import Any

import click

from problems.work import Verdict
from solvefarm.cli import common
from solvefarm.cli.common import duration, farm_options, json_option, open_farm
from storage.states import State


@click.command()
@click.option("--batch", metavar="NAME")
@click.option("--problem", metavar="NAME")
@click.option("--state", type=click.Choice([state.value for state in State]))
@click.option("--verdict", type=click.Choice([verdict.value for verdict in Verdict]))
@click.option("--since", metavar="12h", help="Only jobs submitted this recently.")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="Only the latest N.")
@json_option
@farm_options
def jobs(as_json: bool, **filters: Any) -> None:
    """List jobs in the history."""
    from solvefarm.cli.tables import table

    found = open_farm().jobs(**filters)
    if as_json:
        for job in found:
            print(json.dumps({k: v for k, v in job.as_json().items() if k != "solutions"}))
        return
    rows = (
        [j.id, j.batch, j.problem, j.name, j.state, j.verdict or "", duration(j.solver_seconds)]
        for j in found
    )
    common.show(table((">Job", "Batch", "Problem", "Name", "State", "Verdict", ">Time"), rows))


@click.command()
@click.argument("job_id", metavar="JOB", type=int)
@json_option
@farm_options
def show(job_id: int, as_json: bool) -> None:
    """Show one job and its answer."""
    from solvefarm.cli.answers import in_words

    job = open_farm().job(job_id)
    if as_json:
        print(json.dumps(job.as_json()))
    else:
        common.show("\n".join(filter(None, [in_words(job), job.error])))


COMMANDS = (jobs, show)
