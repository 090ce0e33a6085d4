"""A Celery worker: each task is one slice, and a timer thread does the chores."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from celery import signals

from problems.errors import ServiceError
from storage import fleet
from storage.database import Database
from submitter.broker import TASK, TICKETS_PER_PROCESS, Broker
from worker.execute import Executor
from worker.upkeep import Upkeep

log = logging.getLogger("solvefarm.worker")

_SETTINGS = {
    # Leases in SQL bring lost work back, so Celery is asked to redeliver nothing.
    "task_acks_late": False,
    "worker_prefetch_multiplier": 1,
    "worker_disable_prefetch": True,
    "worker_enable_remote_control": False,
    "worker_cancel_long_running_tasks_on_connection_loss": False,
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "broker_channel_error_retry": True,
    "worker_hijack_root_logger": False,
    "worker_redirect_stdouts": False,
    "worker_proc_alive_timeout": 30.0,
}


class CeleryWorker:
    def __init__(
        self, database: Database, broker: Broker, processes: int, problems: Collection[str]
    ) -> None:
        broker.check()
        self._database, self._broker = database, broker
        self._upkeep = Upkeep(database, processes, problems, None)
        self._stop = multiprocessing.RawValue("b", 0)
        self._executor: Executor | None = None
        self._in_chores = threading.Lock()
        self._finished = threading.Event()

    def run(self, until_idle: bool) -> None:
        """Serve until TERM or Ctrl-C. Forks, so it must be called from the main thread."""
        worker = self._configured()
        os.register_at_fork(
            before=self._before_fork,
            after_in_parent=self._in_chores.release,
            after_in_child=self._in_chores.release,
        )
        timer = threading.Thread(target=self._keep_time, args=(worker, until_idle), daemon=True)
        signals.worker_ready.connect(lambda **_: self._announce(timer), weak=False)
        try:
            worker.start()
        finally:
            self._finished.set()
            with self._in_chores:
                self._upkeep.leave()

    def _configured(self) -> Any:
        app = self._broker.app
        app.conf.update(_SETTINGS)
        app.set_current()

        @app.task(name=TASK, shared=False)  # type: ignore[untyped-decorator]
        def run_slice(problem: str) -> None:
            self._run_slice(problem)

        # A listener on this signal makes Celery leave logging as it is.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_shutting_down.connect(self._end_slices, weak=False)
        return app.Worker(
            hostname=f"solvefarm-{self._upkeep.post.worker_id}@{socket.gethostname()}",
            concurrency=self._upkeep.processes,
            queues=[self._broker.queue(name) for name in self._upkeep.post.versions],
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            quiet=True,
        )

    def _run_slice(self, problem: str) -> None:
        """The task. The ticket's problem only says which queue to top up."""
        if self._stop.value or problem not in self._upkeep.post.versions:
            return
        if self._executor is None:
            self._executor = Executor(self._database, self._upkeep.post, self._stopping)
        try:
            left_waiting = self._executor.execute()
            if left_waiting is not None:
                self._broker.top_up(problem, max(2, left_waiting), self._executor.processes)
        except ServiceError as error:
            log.warning("%s", error)

    def _stopping(self) -> bool:
        return bool(self._stop.value)

    def _end_slices(self, **_: object) -> None:
        self._stop.value = 1

    def _announce(self, timer: threading.Thread) -> None:
        if not timer.ident:
            places = f"{self._database.label} and {self._broker.label}"
            log.warning("Worker ready with %d processes on %s", self._upkeep.processes, places)
            timer.start()

    def _keep_time(self, worker: Any, until_idle: bool) -> None:
        """A thread of its own, because Celery's timer stands still while Redis is away."""
        with self._in_chores, suppress(ServiceError):
            self._top_up()
        while not self._finished.wait(0.2):
            if not self._upkeep.due():
                continue
            try:
                with self._in_chores:
                    self._upkeep.do_chores(lambda: worker.pool.info["processes"])
                    if until_idle and not self._stop.value and self._upkeep.idle():
                        os.kill(os.getpid(), signal.SIGTERM)
                    self._top_up()
            except ServiceError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("the worker's chores failed, and will be tried again")

    def _top_up(self) -> None:
        """Whatever Redis has lost, and whatever was taken back, gets its tickets here."""
        most = TICKETS_PER_PROCESS * self._upkeep.processes
        waiting = fleet.waiting_problems(self._database, self._upkeep.post.versions, most)
        for problem, units in waiting.items():
            self._broker.top_up(problem, units, self._upkeep.fleet_size)

    def _before_fork(self) -> None:
        """A child must inherit no open connection and no lock that the timer thread holds."""
        self._in_chores.acquire()
        self._database.disconnect()
