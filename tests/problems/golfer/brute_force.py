"""The golfer problem in plain Python, as an oracle."""

from itertools import combinations


def partitions(players, sizes):
    """Every way to divide the players into groups of these sizes."""
    if not players:
        yield []
        return
    for size in set(sizes):
        left = list(sizes)
        left.remove(size)
        for mates in combinations(players[1:], size - 1):
            for rest in partitions([p for p in players[1:] if p not in mates], left):
                yield [[players[0], *mates], *rest]


def pairs_of(groups):
    return frozenset(pair for group in groups for pair in combinations(group, 2))


def schedules(players, groups, rounds):
    """Every schedule, with round 1 in numeric order and the other rounds sorted."""
    sizes = [len(range(group, players, groups)) for group in range(groups)]
    everyone = iter(range(1, players + 1))
    first = [[next(everyone) for _ in range(size)] for size in sizes]

    def extend(schedule, met, options):
        if len(schedule) == rounds:
            yield schedule
            return
        options = [(option, pairs) for option, pairs in options if met.isdisjoint(pairs)]
        for index, (option, pairs) in enumerate(options):
            yield from extend([*schedule, option], pairs, options[index:])

    options = sorted(partitions(list(range(1, players + 1)), sizes))
    return extend([first], pairs_of(first), [(option, pairs_of(option)) for option in options])


def is_possible(players, groups, rounds):
    return next(schedules(players, groups, rounds), None) is not None
