"""Runs a problem through the protocol in this process, with no database."""

import json
from collections import deque
from dataclasses import dataclass, field, replace

from problems.clock import Clock, solver_time
from problems.work import Answer, Goal, Kind, Rating, Search, Slice, Strategy, Unit


@dataclass
class Run:
    solutions: list = field(default_factory=list)
    """In the order found, repeats included."""
    count: int = 0
    closed: bool = False
    """Every branch was closed, or the instance was shown to be impossible."""
    best: Answer | None = None
    rating: Rating | None = None
    reason: str | None = None
    method: str | None = None
    notes: dict = field(default_factory=dict)
    slices: int = 0
    seconds: float = 0.0


def as_stored(value):
    return json.loads(json.dumps(value))


def drive(
    problem, instance, goal="one", strategy="auto", *, seed=0, seconds=1.0, branches=1, limit=60.0
):
    """Run slices of `seconds` each, until the goal is met or `limit` solver seconds are spent."""
    started = solver_time()
    instance = problem.load(as_stored(instance))
    search = Search(Goal(goal), Strategy(strategy), seed)
    wanted = {"one": 1, "unique": 2, "count": 1, "all": 10_000}[goal]
    run, units, branched = Run(), deque(), False

    def absorb(outcome):
        for answer in outcome.solutions:
            problem.check(instance, as_stored(answer.solution))
            run.solutions.append(as_stored(answer.solution))
        if outcome.best:
            best = replace(outcome.best, solution=as_stored(outcome.best.solution))
            rating = problem.rate(instance, best.solution)
            if not run.rating or list(rating.score) < list(run.rating.score):
                run.best, run.rating = best, rating
        run.count += outcome.count
        run.closed |= outcome.impossible
        run.reason = outcome.reason or run.reason
        run.method = outcome.method or run.method
        run.notes |= as_stored(dict(outcome.notes))
        units.extend(Unit(unit.kind, as_stored(unit.payload)) for unit in outcome.units)

    absorb(problem.plan(instance, search))
    while not run.closed and solver_time() - started < limit:
        distinct = {json.dumps(solution) for solution in run.solutions[:100]}
        if goal in ("one", "unique") and len(distinct) >= wanted:
            break
        if problem.optimises(instance) and run.rating and run.rating.optimal:
            break
        open_branches = sum(unit.kind is Kind.BRANCH for unit in units)
        branched |= open_branches > 0
        run.closed = branched and not open_branches
        if run.closed or not units:
            break
        clock = Clock(seconds)

        def renew(clock=clock):
            clock.restart(seconds)
            return solver_time() - started < limit

        room = max(1, branches - open_branches + 1)
        known = replace(search, best=run.best, notes=run.notes)
        absorb(problem.run(instance, known, units.popleft(), Slice(clock, wanted, room, 1, renew)))
        run.slices += 1
    run.seconds = solver_time() - started
    return run
