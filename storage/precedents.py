"""What earlier jobs already know about new ones."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from problems.work import Answer, Json, Verdict
from storage.account import UNSETTLED
from storage.database import Database
from storage.states import State
from storage.tables import JobRow, ScheduleRow, SolutionRow


@dataclass(frozen=True, slots=True)
class Precedent:
    """An earlier job that settled the same question."""

    job_id: int
    verdict: Verdict
    reason: str | None
    method: str | None
    solution_count: int
    exhausted: bool
    notes: Mapping[str, Json]
    solutions: Sequence[Answer]
    best: Answer | None


def settled(database: Database, fingerprints: Collection[str]) -> dict[tuple[str, str], Precedent]:
    """The first job that settled each question, by fingerprint and the strategy it was given."""
    firsts = (
        select(func.min(JobRow.id))
        .where(JobRow.fingerprint.in_(fingerprints))
        .where(JobRow.state == State.DONE, JobRow.verdict.not_in(UNSETTLED))
        .group_by(JobRow.fingerprint, JobRow.strategy)
    )
    with database.reading() as connection:
        ids = connection.scalars(firsts).all()
        if not ids:
            return {}
        answers: dict[type, dict[int, list[Answer]]] = {}
        for table in (SolutionRow, ScheduleRow):
            columns = (table.job_id, table.solution, table.method, table.seed, table.recipe)
            query = select(*columns).where(table.job_id.in_(ids)).order_by(table.id)
            answers[table] = defaultdict(list)
            for row in connection.execute(query):
                answers[table][row.job_id].append(Answer(*row[1:]))
        jobs = connection.execute(select(JobRow).where(JobRow.id.in_(ids))).all()
    return {
        (job.fingerprint, job.strategy): Precedent(
            job.id,
            Verdict(job.verdict),
            job.reason,
            job.method,
            job.solution_count,
            job.exhausted,
            job.notes,
            solutions=answers[SolutionRow][job.id],
            best=next(reversed(answers[ScheduleRow][job.id]), None),
        )
        for job in jobs
    }


def best_of_family(database: Database, problem: str, family: str) -> Answer | None:
    query = (
        select(ScheduleRow.solution, ScheduleRow.method, ScheduleRow.seed, ScheduleRow.recipe)
        .where(ScheduleRow.problem == problem, ScheduleRow.family == family)
        .where(ScheduleRow.level.is_not(None))
        .order_by(ScheduleRow.level.desc())
        .limit(1)
    )
    with database.reading() as connection:
        row = connection.execute(query).first()
    return Answer(*row) if row else None
