"""Plans a golfer job, and sends each of its units to the search that runs it.

The searches import Numba, so they are imported only when there is something to run.
"""

from dataclasses import replace

from problems.clock import Clock
from problems.errors import InputError
from problems.golfer.bounds import counting_objection, known_objection
from problems.golfer.instance import Instance
from problems.work import Goal, Kind, Outcome, Search, Slice, Strategy, Unit

WHOLE_TREE = Unit(Kind.BRANCH, {"path": [], "fixed": 0})

# Where attempts do the finding, branching pays only by closing the tree. It never closes one with
# more players than this, and until it does it takes only a share of each of its slices.
MOST_PLAYERS_TO_REFUTE = 36
BRANCHING_SHARE = 0.15


def warm_up() -> None:
    kirkman = Instance(15, 5, 7)
    for unit in (WHOLE_TREE, _first_attempt(Search())):
        run(kirkman, Search(strategy=Strategy.RESTARTS), unit, Slice(Clock(0)))


def plan(instance: Instance, search: Search) -> Outcome:
    _check_request(instance, search)
    if instance.rounds:
        if reason := counting_objection(instance, instance.rounds):
            return Outcome(impossible=True, reason=reason, method="counting")
        if search.strategy is Strategy.AUTO and (
            reason := known_objection(instance, instance.rounds)
        ):
            return Outcome(impossible=True, reason=reason, method="theorem")
    return Outcome(units=_first_units(instance, search))


def split(instance: Instance, search: Search, branch: Unit, parts: int) -> Outcome:
    from problems.golfer import branches

    return branches.split(instance, search, branch, parts)


def run(instance: Instance, search: Search, unit: Unit, slice_: Slice) -> Outcome:
    from problems.golfer import attempts, branches

    if unit.kind is Kind.ATTEMPT:
        return attempts.run(instance, search, unit, slice_)
    if search.strategy is Strategy.AUTO and search.goal is Goal.ONE:
        share = Clock(slice_.clock.remaining() * BRANCHING_SHARE, slice_.clock.expired)
        slice_ = replace(slice_, clock=share, branches=1)
    return branches.run(instance, search, unit, slice_)


def _check_request(instance: Instance, search: Search) -> None:
    if search.goal is Goal.ONE:
        return
    if instance.rounds is None:
        raise InputError(f"--goal {search.goal} needs a number of rounds, not -r max")
    if search.strategy is Strategy.RESTARTS:
        raise InputError(
            f"--goal {search.goal} needs a proof, which restarts cannot give; "
            "use --strategy auto or branch"
        )


def _first_units(instance: Instance, search: Search) -> list[Unit]:
    if search.strategy is Strategy.BRANCH or search.goal in (Goal.COUNT, Goal.ALL):
        return [WHOLE_TREE]
    may_close = search.goal is Goal.UNIQUE or instance.players <= MOST_PLAYERS_TO_REFUTE
    if search.strategy is Strategy.AUTO and may_close:
        return [_first_attempt(search), WHOLE_TREE]
    return [_first_attempt(search)]


def _first_attempt(search: Search) -> Unit:
    return Unit(Kind.ATTEMPT, {"seed": search.seed})
