"""Events for tests, and an oracle for them in plain Python."""

import random
from itertools import combinations

from problems.errors import InputError
from problems.golfer.problem import Golfer
from problems.work import Result, Verdict
from tests.driver import as_stored, drive
from tests.problems.golfer.brute_force import partitions

GOLFER = Golfer()


def stored(**inputs):
    (entry,) = GOLFER.read(inputs)
    return as_stored(entry.instance)


def event_of(**inputs):
    return GOLFER.load(stored(**inputs))


def solve(limit=20, **inputs):
    return drive(GOLFER, stored(**inputs), seconds=0.2, limit=limit)


def result_of(**inputs):
    run = solve(**inputs)
    verdict = Verdict.OPTIMAL if run.closed or run.rating.optimal else Verdict.FEASIBLE
    best = {"solution": run.best.solution, **run.rating.figures}
    return Result("job", stored(**inputs), verdict, best=best)


def random_inputs(seed, most_players=7, most_rounds=3):
    """A request with any mix of rules, which may contradict each other."""
    dice = random.Random(seed)
    players, size = dice.randint(4, most_players), dice.randint(2, 4)
    everyone = range(1, players + 1)

    def some(most):
        return range(dice.randint(1, most) if dice.random() < 0.35 else 0)

    played = []
    for _ in some(2):
        order = dice.sample(range(1, players + 2), players - dice.randint(0, 1))
        played.append([order[first : first + size] for first in range(0, len(order), size)])
    rounds = len(played) + dice.randint(1, most_rounds)
    inputs = {
        "roster": [str(player) for player in everyone],
        "size": size,
        "rounds": rounds,
        "allow_repeats": True,
        "apart": [dice.sample(everyone, 2) for _ in some(3)],
        "together": [dice.sample(everyone, 2) for _ in some(3)],
        "leaders": dice.sample(everyone, len(some(3))),
        "absent": [[dice.choice(everyone), dice.randint(1, rounds)] for _ in some(3)],
    }
    if dice.random() < 0.5:
        inputs["groups"] = dice.randint(max(1, players // size - 1), players // size + 1)
    return inputs | ({"played_rounds": played} if played else {})


def random_instances(seeds, **sizes):
    for seed in seeds:
        try:
            yield stored(**random_inputs(seed, **sizes))
        except InputError:
            continue


def seatings(event, layout):
    """Every round that keeps the rules, with its bench."""
    for bench in combinations(layout.present, layout.bench):
        seated = [player for player in layout.present if player not in bench]
        for groups in partitions(seated, layout.sizes):
            place = {player: number for number, group in enumerate(groups) for player in group}
            foes = [*event.apart, *combinations(event.leaders, 2)]
            here = event.parties(layout.present)
            if (
                not set(bench).intersection(event.leaders)
                and not any(a in place and place[a] == place.get(b) for a, b in foes)
                and all(len({place.get(player) for player in party}) == 1 for party in here)
            ):
                yield groups, bench


def fewest_repeats(event, of_parties=True):
    """Over every schedule that keeps the rules. Without `of_parties`, only the avoidable ones."""

    def pairs(groups):
        every = [pair for group in groups for pair in combinations(sorted(group), 2)]
        return [pair for pair in every if of_parties or not in_one_party(pair)]

    def in_one_party(pair):
        return pair[1] < event.players and event.party_of[pair[0]] == event.party_of[pair[1]]

    before = [pair for groups in event.played for pair in pairs(groups)]
    states = {(frozenset(before), ()): (len(before) - len(set(before))) * of_parties}
    for layout in event.layouts:
        options = [(frozenset(pairs(groups)), bench) for groups, bench in seatings(event, layout)]
        earlier, states = states, {}
        for (met, turns), repeats in earlier.items():
            for new, bench in options:
                state, total = (met | new, tuple(sorted(turns + bench))), repeats + len(met & new)
                states[state] = min(total, states.get(state, total))
    return min(
        repeats
        for (_, turns), repeats in states.items()
        if all(low <= turns.count(p) <= high for p, (low, high) in enumerate(event.turns))
    )
