"""Finds problems by name.

A name from a message or a database row is only ever looked up here, never imported. Code comes
from three places: the table below, installed entry points, and the modules that this process's
own SOLVEFARM_MODULES names.
"""

import importlib
import os
import pkgutil
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from problems.errors import InputError
from problems.protocol import Problem

ENTRY_POINT_GROUP = "solvefarm.problems"

BUILT_IN = {
    "golfer": "problems.golfer.problem:Golfer",
    "kakuro": "problems.kakuro.problem:Kakuro",
}

_loaded: dict[str, Problem[Any]] = {}


def register(problem: Problem[Any]) -> None:
    """Make a problem known to this process and to those that it forks."""
    if problem.name in BUILT_IN:
        raise InputError(f"{problem.name} is a built-in problem; give yours another name")
    _loaded[problem.name] = problem


def names() -> list[str]:
    _load_plugins()
    return list(dict.fromkeys([*BUILT_IN, *_loaded]))


def named(name: str) -> Problem[Any]:
    if name not in _loaded:
        if name in BUILT_IN:
            _loaded[name] = pkgutil.resolve_name(BUILT_IN[name])()
        elif name not in names():
            raise InputError(f"unknown problem {name[:60]!r}; choose from {', '.join(names())}")
    return _loaded[name]


@cache
def _load_plugins() -> None:
    """Register every problem at the top level of each plugin module."""
    modules = [point.module for point in entry_points(group=ENTRY_POINT_GROUP)]
    modules += os.environ.get("SOLVEFARM_MODULES", "").replace(",", " ").split()
    for name in modules:
        try:
            module = importlib.import_module(name)
        except Exception as error:
            raise InputError(f"cannot import the problem module {name}: {error!r}") from error
        for value in vars(module).values():
            if isinstance(value, Problem):
                register(value)
