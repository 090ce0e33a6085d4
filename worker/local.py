"""A pool of processes on this machine, for when there is no broker."""

import json
import logging
import os
import signal
import time
from collections.abc import Collection
from multiprocessing.process import BaseProcess
from typing import Any, Self

from problems.errors import ServiceError
from problems.warming import PROCESSES
from storage.database import Database, DiskFull
from storage.scope import Scope
from worker.execute import Executor, Post
from worker.upkeep import Upkeep

log = logging.getLogger("solvefarm.worker")


class LocalPool:
    """Runs units while it is open. Its owner calls `tend` several times a second."""

    def __init__(
        self,
        database: Database,
        processes: int,
        problems: Collection[str],
        scope: Scope | None = None,
        drain_seconds: float = 10.0,
    ) -> None:
        self.upkeep = Upkeep(database, processes, problems, scope)
        self.drain_seconds = drain_seconds
        """How long the current slices have to commit, once the pool is closed."""
        self._stop = PROCESSES.RawValue("b", 0)
        self._errors = PROCESSES.Pipe(duplex=False)
        self._children: list[BaseProcess] = []

    def __enter__(self) -> Self:
        return self

    def tend(self) -> None:
        """Replace dead processes, do the chores when due, and raise what stopped a process."""
        if self._errors[0].poll():
            disk_full, message = json.loads(self._errors[0].recv_bytes())
            raise (DiskFull if disk_full else ServiceError)(message)
        self._children = [child for child in self._children if child.is_alive()]
        while len(self._children) < self.upkeep.processes:
            self._start_child()
        if self.upkeep.due():
            self.upkeep.do_chores(lambda: {c.pid or 0 for c in self._children if c.is_alive()})

    def __exit__(self, *_: object) -> None:
        self._stop.value = 1
        patience = time.monotonic() + self.drain_seconds
        try:
            for child in self._children:
                child.join(max(0.0, patience - time.monotonic()))
        finally:
            for child in self._children:
                child.kill()
                child.join()
            self.upkeep.leave()

    def _start_child(self) -> None:
        database = self.upkeep.database
        database.disconnect()
        url = database.url.render_as_string(hide_password=False)
        arguments = (url, self.upkeep.post, self._stop, self._errors[1], os.getpid())
        child = PROCESSES.Process(target=_serve, args=arguments, daemon=True)
        # Ctrl-C must find the child either not yet made, or listed and deaf to it.
        usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            child.start()
            self._children.append(child)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _serve(url: str, post: Post, stop: Any, errors: Any, parent: int) -> None:
    terminated: list[bool] = []

    def stopping() -> bool:
        return bool(stop.value or terminated) or os.getppid() != parent

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: terminated.append(True))
    executor = Executor(Database(url), post, stopping)
    nap = 0.0
    try:
        while not stopping():
            nap = min(max(0.005, 1.5 * nap), 0.1) if executor.execute() is None else 0.0
            time.sleep(nap)
    except ServiceError as error:
        errors.send_bytes(json.dumps([isinstance(error, DiskFull), str(error)]).encode())


def run_worker(
    database: Database, processes: int, problems: Collection[str], until_idle: bool
) -> None:
    """Serve until TERM or Ctrl-C, whatever happens to the database meanwhile."""
    signals = []
    with LocalPool(database, processes, problems) as pool:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: signals.append(True))
        log.warning("Worker ready with %d processes on %s", processes, database.label)
        while not signals:
            try:
                pool.tend()
                if until_idle and pool.upkeep.idle():
                    return
            except ServiceError as error:
                if until_idle and isinstance(error, DiskFull):
                    raise
                log.warning("%s", error)
                time.sleep(2.0)
            time.sleep(0.1)
