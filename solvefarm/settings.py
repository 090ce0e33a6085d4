"""Where the database and the broker are, when the caller does not say."""

import os

from problems.errors import InputError

MAX_PROCESSES = 1024


def database_url(given: str | None) -> str:
    if url := given or os.environ.get("SOLVEFARM_DB"):
        return url
    import platformdirs

    folder = platformdirs.user_data_path("solvefarm", appauthor=False, ensure_exists=True)
    return f"sqlite:///{folder / 'solvefarm.db'}"


def broker_url(given: str | None) -> str | None:
    """An empty string means no broker, whatever the environment says."""
    return (os.environ.get("SOLVEFARM_BROKER") if given is None else given) or None


def processes(given: int | None) -> int:
    if given is None:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if not 1 <= given <= MAX_PROCESSES:
        raise InputError(f"the number of processes must be from 1 to {MAX_PROCESSES}, not {given}")
    return given
