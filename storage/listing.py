"""Finds jobs in the history."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from storage.database import Database
from storage.scope import of_batch
from storage.tables import JobRow


@dataclass(frozen=True, slots=True)
class Filter:
    batch: str | None = None
    problem: str | None = None
    state: str | None = None
    verdict: str | None = None
    since: datetime | None = None


def job_ids(database: Database, wanted: Filter, limit: int | None) -> list[int]:
    """The latest jobs that match, in the order submitted."""
    query = select(JobRow.id).order_by(JobRow.id.desc()).limit(limit)
    if wanted.batch is not None:
        query = query.where(JobRow.batch_id == of_batch(database, wanted.batch).batch_id)
    for name in ("problem", "state", "verdict"):
        if (value := getattr(wanted, name)) is not None:
            query = query.where(getattr(JobRow, name) == value)
    if wanted.since:
        query = query.where(JobRow.created_at >= wanted.since)
    with database.reading() as connection:
        return list(connection.scalars(query))[::-1]
