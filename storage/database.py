"""Connections and transactions, with errors that name the cause and never the password."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from problems.errors import InputError, ServiceError

T = TypeVar("T")

log = logging.getLogger("solvefarm.storage")

PATIENCE = 120.0
"""Seconds that work in progress waits for the database to come back."""

_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "application_name": "solvefarm",
    # Notice a cut network in seconds, where the kernel would take a quarter of an hour.
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "15000",
    # A frozen process must not keep a job's row locked.
    "options": "-c idle_in_transaction_session_timeout=10s",
}


class DiskFull(ServiceError):
    """Waiting will not help."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parsed(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.label = self.url.set(self.url.get_backend_name(), query={}).render_as_string()
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgresql_engine(self.url)

    def reading(self) -> AbstractContextManager[Connection]:
        """Each statement sees what is committed when it starts, and blocks nobody."""
        return self._transaction(write=False)

    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction, committed when the block ends without an exception."""
        return self._transaction(write=True)

    def disconnect(self) -> None:
        """Close idle connections. Needed before a fork: a child that inherits an SQLite
        connection believes that it holds the parent's file locks."""
        self.engine.dispose()

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                if not write:
                    connection.execution_options(isolation_level="AUTOCOMMIT")
                elif self.is_sqlite:
                    # A deferred transaction fails at once if it has to wait to start writing.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
                connection.commit()
        except (exc.IntegrityError, exc.DataError):
            raise
        except exc.DBAPIError as error:
            raise self._explained(error.orig) from None

    def _explained(self, error: BaseException | None) -> ServiceError:
        cause = str(error).strip().splitlines()[0]
        code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
        if code in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"):
            return DiskFull(
                f"the disk of the database {self.label} is full. What was stored is intact; "
                "free some space and run the command again"
            )
        return ServiceError(f"cannot use the database {self.label}: {cause}")


def patiently(action: Callable[[], T], give_up: Callable[[], bool] = lambda: False) -> T:
    """Repeat an action until the database is back. The action must be safe to repeat."""
    started, pause = time.monotonic(), 0.05
    while True:
        try:
            return action()
        except ServiceError as error:
            if isinstance(error, DiskFull) or give_up() or time.monotonic() - started > PATIENCE:
                raise
            if pause == 0.1:
                log.warning("%s; trying again", error)
            time.sleep(pause)
            pause = min(2 * pause, 2.0)


def upsert(dialect: str, table: type) -> Any:
    """An INSERT that takes ON CONFLICT. The dialect that is not in use is never imported."""
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)


def _parsed(text: str) -> URL:
    advice = "write sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME"
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise InputError(f"the database URL cannot be read; {advice}") from None
    backend = url.get_backend_name()
    if backend in ("postgresql", "postgres"):
        if "@" in f"{url.host}{url.database}":
            raise InputError("the database URL has a stray @; in a password, write it as %40")
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise InputError(f"the database must be SQLite or PostgreSQL; {advice}")
    if url.host or url.database in (None, "", ":memory:"):
        raise InputError("an SQLite database must be a file, to be shared; write sqlite:///FILE")
    return url.set(
        drivername="sqlite", database=str(Path(str(url.database)).expanduser().absolute())
    )


def _postgresql_engine(url: URL) -> Engine:
    url = url.set(query={**_POSTGRESQL_DEFAULTS, **url.query})
    try:
        return create_engine(url, pool_size=1, max_overflow=15, pool_pre_ping=True)
    except ImportError:
        raise ServiceError(
            'PostgreSQL needs its driver: pip install "psycopg[binary]", the postgres extra'
        ) from None


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 60})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA cache_size = -16000")
        connection.execute("PRAGMA journal_size_limit = 16777216")
        _enter_wal_mode(connection)

    return engine


def _enter_wal_mode(connection: sqlite3.Connection) -> None:
    """SQLite ignores its busy timeout here, and several processes may meet on a new file."""
    for tries_left in reversed(range(200)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not (tries_left and error.sqlite_errorname.startswith("SQLITE_BUSY")):
                raise
            time.sleep(0.05)
