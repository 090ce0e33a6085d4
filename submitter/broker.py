"""Tells Celery workers, through Redis, that units are waiting.

A message is a ticket: it names a problem, and entitles a worker process to one slice. Which unit
that slice runs is decided in SQL when the ticket is used, so priority and fair share are never out
of date. A ticket that is lost, late or doubled does no harm.
"""

import os
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from problems.errors import InputError, ServiceError

TASK = "solvefarm.slice"
TICKETS_PER_PROCESS = 2

_TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 3, "socket_keepalive": True}


class Broker:
    def __init__(self, url: str, farm_id: str = "") -> None:
        self.label = _label(url)
        self.farm_id = farm_id
        self.app: Any = Celery("solvefarm", set_as_current=False, fixups=[])
        self.app.conf.update(
            # These two outrank a CELERY_BROKER_URL that the user keeps for another program.
            broker_read_url=url.partition("?")[0],
            broker_write_url=url.partition("?")[0],
            broker_use_ssl=_tls_settings(url),
            broker_transport_options=_TIMEOUTS,
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
        )
        self._lock = threading.Lock()
        self._connections: dict[int, Any] = {}

    def queue(self, problem: str) -> str:
        return f"solvefarm.{self.farm_id}.{problem}"

    def check(self) -> None:
        with self._connected() as connection:
            connection.default_channel.client.ping()

    def depth(self, problem: str) -> int:
        with self._connected() as connection:
            return int(connection.default_channel.client.llen(self.queue(problem)))

    def top_up(self, problem: str, units: int, processes: int) -> None:
        """Send a ticket for each of so many units, as far as the queue is short."""
        room = TICKETS_PER_PROCESS * processes - self.depth(problem)
        with self._connected() as connection:
            for _ in range(min(units, room)):
                queue = self.queue(problem)
                options = {"connection": connection, "retry": False, "ignore_result": True}
                self.app.send_task(TASK, [problem], queue=queue, **options)

    def close(self) -> None:
        if connection := self._connections.pop(os.getpid(), None):
            with suppress(RedisError, KombuError, OSError):
                connection.collect()

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        """This process's connection. It fails at once instead of retrying: a timer will."""
        with self._lock:
            if (connection := self._connections.get(os.getpid())) is None:
                connection = self.app.connection_for_write(transport_options={"max_retries": 0})
                self._connections[os.getpid()] = connection
            try:
                yield connection
            except (RedisError, KombuError, OSError) as error:
                self.close()
                cause = str(error).rstrip(".")
                raise ServiceError(f"cannot reach the broker {self.label}: {cause}") from None


def _label(url: str) -> str:
    """The URL without its password, if it is a URL that can be used."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("redis", "rediss") and parts.hostname and not parts.fragment
        if usable and "@" not in parts.query and int(parts.path.strip("/") or 0) >= 0:
            return f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}{parts.path}"
    except ValueError:
        pass
    raise InputError(
        "the broker URL cannot be read; write redis://:PASSWORD@HOST:6379/0, "
        "with any of / # ? in the password percent-encoded"
    )


def _tls_settings(url: str) -> dict[str, Any] | None:
    """Left to itself, Kombu would not verify the certificate of a rediss:// server."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return None
    settings: dict[str, Any] = {k: v for k, v in parse_qsl(parts.query) if k.startswith("ssl_")}
    verify = settings.get("ssl_cert_reqs", "").lower().removeprefix("cert_") != "none"
    check_name = verify and settings.get("ssl_check_hostname", "").lower() != "false"
    requirement = ssl.CERT_REQUIRED if verify else ssl.CERT_NONE
    return settings | {"ssl_cert_reqs": requirement, "ssl_check_hostname": check_name}
