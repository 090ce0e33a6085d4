"""Time as solvers see it: compiling is free."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Excused:
    """Time that this process has spent compiling or loading kernels."""

    wall: float = 0.0
    cpu: float = 0.0
    depth: int = 0
    """Above zero while it is doing so."""


excused = Excused()


def solver_time() -> float:
    """CPU seconds of this thread, less compiling. Only differences mean anything."""
    return time.thread_time() - excused.cpu


class Clock:
    """Counts down one slice. It runs on wall time, so a slice ends on time on a busy machine."""

    def __init__(self, seconds: float, interrupted: Callable[[], bool] = lambda: False) -> None:
        self._interrupted = interrupted
        self.restart(seconds)

    def restart(self, seconds: float) -> None:
        self._end = time.monotonic() - excused.wall + seconds

    def remaining(self) -> float:
        return 0.0 if self._interrupted() else self._end - (time.monotonic() - excused.wall)

    def expired(self) -> bool:
        """Cheap. Solvers ask every 50 ms or sooner, after making at least some progress."""
        return self.remaining() <= 0
