"""Compiles kernels with Numba, and keeps what it compiled.

`@kernel` marks a function that Python calls, `@step` a small one that is inlined into its
callers, and `@routine` a larger one that only other compiled functions call.

Numba's cache notices a change to a kernel's own file only, although the machine code holds its
callees too. So each kernel is cached in a folder named after every source file it can reach. The
folder is in the user's cache, which also serves installs that are read-only.
"""

import hashlib
import logging
import os
import re
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import config, event
from numba.core.runtime.nrt import rtsys

from problems import warming
from problems.clock import excused

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("solvefarm.kernels")

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from (problems[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_entry_points: dict[object, object] = {}


def kernel(function: F) -> F:
    settings: Any = config
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("solvefarm")
    folder = Path(base, "kernels", _digest(Path(function.__code__.co_filename)))
    # Numba reads this setting once for each function, as it decorates it.
    usual, settings.CACHE_DIR = settings.CACHE_DIR, str(folder)
    try:
        compiled: Any = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        settings.CACHE_DIR = usual
    if not settings.DISABLE_JIT:
        compiled._cache.load_overload = partial(_load, compiled._cache)
    return cast(F, compiled)


def _load(store: Any, signature: Any, context: Any) -> Any:
    """Numba's own loader first imports everything that it could compile, which is a fifth of a
    short command. Machine code that is ready needs only the runtime."""
    runtime: Any = rtsys
    runtime.initialize(context)
    with store._guard_against_spurious_io_errors():
        return store._load_overload(signature, context)


def direct(compiled: F) -> F:
    """The machine code of a kernel that is always given the same types, once it has been called.

    That skips the test of the arguments' types, which matters only to a call of microseconds.
    """
    if compiled not in _entry_points:
        overloads = getattr(compiled, "overloads", {})
        if len(overloads) != 1:
            return compiled
        (only,) = overloads.values()  # Slow: it hashes the types of all the arguments.
        _entry_points[compiled] = only.entry_point
    return cast(F, _entry_points[compiled])


def lean_kernel(function: F) -> F:
    """A kernel that, like all it calls, allocates nothing and so counts no references.

    Numba otherwise counts a reference to every array of a tuple at every step that is handed it,
    which can make a kernel 30 times slower.
    """
    compiled: Any = kernel(function)
    compiled.targetoptions["_nrt"] = False
    return cast(F, compiled)


def routine(function: F) -> F:
    # Without wrappers for calls from Python, compiling takes about half as long.
    jit: Any = numba.njit
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, jit(error_model="numpy", **options)(function))


def step(function: F) -> F:
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


@cache
def _digest(source: Path) -> str:
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for path in sorted(_reachable_from(source)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _reachable_from(source: Path) -> set[Path]:
    """The file, and the files of this package that it imports, directly or not."""
    found, pending = {source}, [source]
    while pending:
        for module, names in _IMPORT.findall(pending.pop().read_text("utf-8")):
            stem = _ROOT.joinpath(*module.split("."))
            for candidate in (stem, *(stem / name for name in re.findall(r"\w+", names))):
                path = candidate.with_suffix(".py")
                if path not in found and path.is_file():
                    found.add(path)
                    pending.append(path)
    return found


class _ExcuseCompiling(event.Listener):
    """Stops the solvers' clocks while Numba compiles or loads from its cache."""

    def on_start(self, event: event.Event) -> None:
        if excused.depth == 0:
            self.wall, self.cpu = time.monotonic(), time.thread_time()
        excused.depth += 1

    def on_end(self, event: event.Event) -> None:
        excused.depth -= 1
        if excused.depth == 0:
            excused.wall += time.monotonic() - self.wall
            excused.cpu += time.thread_time() - self.cpu


class _AnnounceCompiling(event.Listener):
    announced = False

    def on_start(self, event: event.Event) -> None:
        if not self.announced:
            self.announced = True
            log.warning("Compiling the solvers for this machine. This is needed only once.")
        if warming.cache_only:
            raise warming.NotCompiled

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compiler_lock", _ExcuseCompiling())  # type: ignore[no-untyped-call]
event.register("numba:compile", _AnnounceCompiling())  # type: ignore[no-untyped-call]
