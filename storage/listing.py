"""Finds jobs in the history.

The index `jobs_listed` keeps a *run* of jobs for each problem and verdict, in the order of their
ids, with every column that a listing filters or sorts by. A page is the best of the first few of
each run, so it reads a few hundred entries however rare its jobs are. `jobs_by_time` has the same
runs in the order of solver time. Only searching or sorting by name reads a run to its end.
"""

import tempfile
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Text,
    bindparam,
    func,
    literal,
    select,
    tuple_,
    union_all,
)

from problems.errors import InputError
from problems.work import Verdict
from storage.account import UNSETTLED
from storage.database import Database
from storage.report import storable
from storage.scope import MAX_ID, of_batch, of_job
from storage.sorts import SORTS
from storage.states import State
from storage.tables import JobRow

_LONGEST_PAGE = 2000
_IDS_AT_ONCE = 5000
_QUICKER_TO_SORT = 50_000
"""Fewer jobs than this are sorted faster than they are picked out of `jobs_by_time`."""


@dataclass(frozen=True, slots=True)
class Filter:
    batch: str | None = None
    problem: str | None = None
    state: str | None = None
    verdict: str | None = None
    since: datetime | None = None
    name: str | None = None
    """Any part of the job's name. The letters A to Z match in either case."""


def job_ids(
    database: Database,
    wanted: Filter,
    sort: str = "id",
    after: int | None = None,
    limit: int | None = None,
) -> Iterator[int]:
    """The jobs that match and follow the job `after`. A minus before `sort` reverses it."""
    query = _Query(database, wanted, sort, after)
    if limit is not None and limit <= _LONGEST_PAGE:
        return iter(query.page(limit))
    return spooled(database, query.ids().limit(limit))


def latest_ids(
    database: Database, wanted: Filter, after: int | None, limit: int | None
) -> Iterator[int]:
    """The jobs of the sort `-id`, but oldest first."""
    query = _Query(database, wanted, "-id", after)
    if limit is not None and limit <= _LONGEST_PAGE:
        return reversed(query.page(limit))
    latest = (query.ids().limit(limit) if limit else query.ids().order_by(None)).subquery()
    return spooled(database, select(latest.c.id).order_by(latest.c.id))


def problems(connection: Connection) -> Iterator[str]:
    """Every problem that has a job, by hopping through the index."""
    following = select(func.min(JobRow.problem)).where(JobRow.problem > bindparam("last"))
    name: str | None = ""
    while (name := connection.scalar(following, {"last": name})) is not None:
        yield name


class _Query:
    def __init__(self, database: Database, wanted: Filter, sort: str, after: int | None) -> None:
        _check_choice("sort", sort, SORTS)
        _check_choice("state", wanted.state, tuple(State))
        _check_choice("verdict", wanted.verdict, tuple(Verdict))
        self._database, self._wanted = database, wanted
        self._batch = None if wanted.batch is None else of_batch(database, wanted.batch).batch_id
        self._descending = sort.startswith("-")
        # Both databases then compare names as Python does, and fold only the letters A to Z.
        self._name = JobRow.name if database.is_sqlite else JobRow.name.collate("C")
        self._first, self._last = self._range_of_ids()
        self._keys = [*self._leading_key(sort.removeprefix("-")), JobRow.id]
        self._conditions = [*self._matching(), *self._following(after)]

    def ids(self) -> Select[int]:
        query = select(JobRow.id).where(*self._conditions).order_by(*self._ordered(self._keys))
        if self._wanted.problem is not None:
            query = query.where(JobRow.problem == storable(self._wanted.problem))
        if self._wanted.verdict is not None:
            query = query.where(JobRow.verdict == self._wanted.verdict)
        return query

    def page(self, limit: int) -> list[int]:
        # One statement for a problem, so that a job that ends meanwhile is seen exactly once.
        runs = union_all(*(select(self._run(v).limit(limit).subquery()) for v in self._verdicts()))
        problem = self._wanted.problem
        with self._database.reading() as connection:
            names = list(problems(connection)) if problem is None else [storable(problem)]
            found = [tuple(row) for n in names for row in connection.execute(runs, {"problem": n})]
        return [keys[-1] for keys in sorted(found, reverse=self._descending)[:limit]]

    def _run(self, verdict: str | None) -> Select[*tuple[Any, ...]]:
        """The keys of the matching jobs with this verdict and the bound `problem`, in order."""
        own: ColumnElement[bool] = JobRow.problem == bindparam("problem")
        if not self._database.is_sqlite:
            # Told "= x", PostgreSQL may walk the primary key in the hope of meeting the run soon.
            # Told "IN (x, x)", it can get the order below only from the run's own index.
            own = JobRow.problem.in_([bindparam("problem", type_=Text)] * 2)

        def run(keys: list[Any], *conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
            order = self._ordered([JobRow.problem, JobRow.verdict, *keys])
            return select(*keys).where(own, JobRow.verdict == verdict, *conditions).order_by(*order)

        query = run(self._keys, *self._conditions)
        if self._keys[0] is JobRow.solver_seconds:  # Not to read a run that lies outside the range.
            inside = run([JobRow.id], JobRow.id.between(self._first, self._last)).limit(1)
            query = query.where(inside.correlate(None).scalar_subquery().is_not(None))
        return query

    def _ordered(self, keys: list[Any]) -> list[Any]:
        return [key.desc() if self._descending else key for key in keys]

    def _verdicts(self) -> list[str | None]:
        if self._wanted.verdict is not None:
            return [self._wanted.verdict]
        return [None, *(Verdict if self._wanted.state in (None, State.DONE) else UNSETTLED)]

    def _range_of_ids(self) -> tuple[int, int]:
        """Where the jobs of the batch, or the recent ones, lie in each run."""
        own = [] if self._batch is None else [JobRow.batch_id == self._batch]
        with self._database.reading() as connection:
            first = connection.scalar(select(func.min(JobRow.id)).where(*own)) or MAX_ID
            last = connection.scalar(select(func.max(JobRow.id)).where(*own)) or 0
            if self._wanted.since:
                first = max(first, _first_id_since(connection, self._wanted.since))
        return first, last

    def _leading_key(self, sort: str) -> list[Any]:
        if sort == "time":
            # "+ 0" keeps a database from walking an index in the order of that column.
            few = self._wanted.name or self._last - self._first < _QUICKER_TO_SORT
            return [JobRow.solver_seconds + 0 if few else JobRow.solver_seconds]
        return [self._name] if sort == "name" else []

    def _matching(self) -> Iterator[ColumnElement[bool]]:
        wanted = self._wanted
        if wanted.state is not None:
            yield JobRow.state == wanted.state
        if self._batch is not None:
            yield self._unindexed(JobRow.batch_id) == self._batch  # The range of ids finds it.
        if wanted.since:
            yield JobRow.created_at >= wanted.since
        if self._batch is not None or wanted.since:
            by_time = self._keys[0] is JobRow.solver_seconds
            yield (self._unindexed(JobRow.id) if by_time else JobRow.id).between(
                self._first, self._last
            )
        if part := storable(wanted.name or "").encode().lower().decode():
            if self._database.is_sqlite:
                yield self._name.contains(part, autoescape=True)
            else:  # Half the time of its ILIKE.
                yield func.strpos(func.lower(self._name), part) > 0

    def _unindexed(self, column: Any) -> Any:
        """SQLite has no statistics here, and would take any index that a condition fits."""
        return column + 0 if self._database.is_sqlite else column

    def _following(self, after: int | None) -> Iterator[ColumnElement[bool]]:
        if after is None:
            return
        mark: tuple[Any, ...] = (max(0, min(after, MAX_ID)),)
        if len(self._keys) > 1:
            that_job = select(*self._keys).where(of_job(self._database, after).holds())
            with self._database.reading() as connection:
                mark = tuple(connection.execute(that_job).one())
        keys, values = tuple_(*self._keys), tuple_(*map(literal, mark))
        yield keys < values if self._descending else keys > values


def _first_id_since(connection: Connection, since: datetime) -> int:
    """Ids follow time only roughly, so this reads the older or the newer jobs, if fewer."""
    recent = JobRow.created_at >= since
    earliest = select(JobRow.id).where(recent).order_by(JobRow.created_at, JobRow.id).limit(1)
    if (guess := connection.scalar(earliest)) is None:
        return MAX_ID
    low, high = (connection.scalar(select(end(JobRow.id))) or 0 for end in (func.min, func.max))
    if 3 * (guess - low) < high - low:
        query = select(JobRow.id).where(recent, JobRow.id < guess).order_by(JobRow.id).limit(1)
    else:
        query = select(func.min(JobRow.id + 0)).where(recent)
    return connection.scalar(query) or guess


def _check_choice(label: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value not in (None, *choices):
        raise InputError(f"the {label} must be one of {', '.join(choices)}, not {value!r:.40}")


def spooled(database: Database, query: Select[int]) -> Iterator[int]:
    """Through a temporary file: memory stays flat, and a slow reader holds no transaction open."""
    with tempfile.SpooledTemporaryFile(2**20) as spool:
        with database.reading() as connection:
            if not database.is_sqlite:  # Its cursors live only inside a transaction.
                connection.execution_options(isolation_level="READ COMMITTED")
            rows = connection.execute(query.execution_options(yield_per=_IDS_AT_ONCE))
            for ids in rows.scalars().partitions():
                spool.write(array("q", ids))
        spool.seek(0)
        while block := spool.read(8 * _IDS_AT_ONCE):
            yield from array("q", block)
