"""A first schedule, which shows that the rules can be kept and what turns on the bench are fair."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from problems.errors import InputError
from problems.golfer.instance import Round, Schedule
from problems.golfer.organiser.event import Event, Layout, bitset
from problems.golfer.organiser.seating import Party, Undecided, seat
from problems.golfer.organiser.words import counted, listed, quoted, span

MOST_TRIALS = 300
"""Of sets of rules, in narrowing down a contradiction."""

Rule = tuple[str, Sequence[int]]


def first_schedule(event: Event) -> Schedule:
    """The planned rounds. Raises InputError for rules that contradict each other.

    Where the rules are too tangled to tell, foes may share a group, for tabu search to part them.
    """
    turns = Counter(chain.from_iterable(event.sat_out))
    chances = Counter(p for layout in event.layouts if layout.bench for p in layout.present)
    schedule, known = [], dict[tuple[Layout, int], Round]()
    for number, layout in enumerate(event.layouts, len(event.played) + 1):
        bench = _next_on_bench(event, layout, turns, chances)
        if (layout, bench) not in known:
            known[layout, bench] = _seat_round(event, layout, bench, number)
        schedule.append(known[layout, bench])
        turns.update(set(layout.present).difference(*schedule[-1]))
        chances.subtract(layout.present if layout.bench else ())
    return schedule


def with_fair_turns(event: Event) -> Event:
    """Turns may differ by one, played rounds included, and by more only as far as they must."""
    schedule = first_schedule(event)
    taken = Counter(
        player
        for layout, groups in zip(event.layouts, schedule, strict=True)
        for player in set(layout.present).difference(*groups)
    )
    if not taken:
        return event
    before = Counter(chain.from_iterable(event.sat_out))
    most = max(before[player] + taken[player] for player in taken)
    leading = _leading(event, range(event.players))
    turns = [
        (0, 0)
        if player in event.leaders
        else (
            0 if leading >> player & 1 else max(0, min(taken[player], most - 1 - before[player])),
            max(0, most - before[player]),
        )
        for player in range(event.players)
    ]
    return replace(event, turns=turns)


def _leading(event: Event, present: Sequence[int]) -> int:
    """The leaders and their parties. No group should lack its leader, so they never sit out."""
    parties = {event.party_of[leader] for leader in set(event.leaders).intersection(present)}
    return bitset(player for player in present if event.party_of[player] in parties)


def _next_on_bench(event: Event, layout: Layout, turns: Counter[int], chances: Counter[int]) -> int:
    """Parties that fill the bench: those with the fewest turns, then with the fewest chances
    of a later one, then the largest, which are the hardest to fit in later."""
    if not layout.bench:
        return 0
    leading = _leading(event, layout.present)
    parties = [party for party in event.parties(layout.present) if not leading >> party[0] & 1]

    def cost(party: Party) -> int:
        return sum((turns[p] << 40) + (chances[p] << 22) - len(party) for p in party)

    cheapest = {0: (0, 0)}  # For each number of seats: the cost of filling them, and with whom.
    for size in set(map(len, parties)):
        alike = sorted((party for party in parties if len(party) == size), key=cost)
        seats, spent, members, earlier = 0, 0, 0, list(cheapest.items())
        for party in alike[: layout.bench // size]:
            seats, spent, members = seats + size, spent + cost(party), members | bitset(party)
            for filled, (price, others) in earlier:
                offer = (price + spent, others | members)
                if filled + seats <= layout.bench:
                    cheapest[filled + seats] = min(offer, cheapest.get(filled + seats, offer))
    return cheapest.get(layout.bench, (0, 0))[1]


def _seat_round(event: Event, layout: Layout, bench: int, number: int) -> Round:
    if bench:
        seated = event.parties(player for player in layout.present if not bench >> player & 1)
        try:
            groups = seat(seated, layout.sizes, event.foes)
        except Undecided:
            groups = _seat_parties(seated, layout.sizes)
        if groups:
            return groups
    try:
        groups = _seat_anyhow(event, layout)
    except Undecided:
        parties, leading = event.parties(layout.present), _leading(event, layout.present)
        if groups := _seat_parties(parties, layout.sizes, layout.bench, leading):
            return groups
        raise InputError(
            f"found no way to fit those who stay together into {_seats(layout)}; "
            "change -s or -g, or drop a --together"
        ) from None
    if groups is None:
        raise InputError(_contradiction(event, layout, number))
    return groups


def _seat_parties(
    parties: Sequence[Party], sizes: Sequence[int], bench: int = 0, never_out: int = 0
) -> Round | None:
    with suppress(Undecided):
        return seat(parties, sizes, bench=bench, never_out=never_out)
    return None


def _seat_anyhow(event: Event, layout: Layout) -> Round | None:
    parties, leading = event.parties(layout.present), _leading(event, layout.present)
    return seat(parties, layout.sizes, event.foes, bench=layout.bench, never_out=leading)


def _contradiction(event: Event, layout: Layout, number: int) -> str:
    where = f" in round {number}" if len(set(event.layouts)) > 1 else ""
    leaders = set(event.leaders).intersection(layout.present)
    if len(leaders) > len(layout.sizes):
        return (
            f"{len(leaders)} leaders cannot be one to a group{where}, with {_seats(layout)}; "
            f"name fewer leaders, or give -g {len(leaders)}"
        )
    rules = (
        " ".join([f"--{kind}", *(quoted(event.names[player]) for player in players)])
        for kind, players in _culprits(event, layout)
    )
    return (
        f"these rules contradict each other{where}, with {_seats(layout)}: {listed(rules)}; "
        "drop one of them"
    )


def _culprits(event: Event, layout: Layout) -> list[Rule]:
    """Drop ever smaller runs of rules, as long as those that remain still cannot be kept."""
    rules: list[Rule] = [("together", pair) for pair in event.together]
    rules += [("apart", pair) for pair in event.apart]
    rules += [("leader", [leader]) for leader in event.leaders]
    run, trials = len(rules), MOST_TRIALS
    while run > 1 and trials > 0:
        run, start = -(-run // 2), 0
        while start < len(rules) and trials > 0:
            fewer = rules[:start] + rules[start + run :]
            try:
                impossible = _seat_anyhow(_only(event, fewer), layout) is None
            except Undecided:
                impossible, trials = False, trials - MOST_TRIALS // 10
            rules, start = (fewer, start) if impossible else (rules, start + run)
            trials -= 1
    return rules


def _only(event: Event, rules: Sequence[Rule]) -> Event:
    return replace(
        event,
        together=[pair for kind, pair in rules if kind == "together"],
        apart=[pair for kind, pair in rules if kind == "apart"],
        leaders=[players[0] for kind, players in rules if kind == "leader"],
    )


def _seats(layout: Layout) -> str:
    seats = f"{counted(len(layout.sizes), 'group')} of {span(layout.sizes)}"
    return f"{seats} and {layout.bench} sitting out" if layout.bench else seats
