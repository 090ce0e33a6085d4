"""Runs attempts."""

import numpy as np

from problems.golfer import tabu
from problems.bits import new_dice
from problems.golfer.instance import Instance, canonical, cut_into_groups
from problems.work import Answer, Kind, Outcome, Search, Slice, Unit, derive_seed

WORK_PER_LEG = 10_000_000


def run(instance: Instance, search: Search, unit: Unit, slice_: Slice) -> Outcome:
    seed, leg = unit.payload["seed"], unit.payload.get("leg", 0)
    rounds = instance.rounds or (len(search.best.solution) + 1 if search.best else 1)
    seats = np.zeros((rounds, instance.players), np.int32)
    if len(unit.payload.get("seats", ())) == rounds:
        seats[:] = unit.payload["seats"]
    else:
        tabu.shuffle(seats, new_dice(derive_seed(seed)))
    best = None
    while not best or (best[0] and not slice_.clock.expired()):
        found = tabu.improve(instance, seats, 0, derive_seed(seed, leg), WORK_PER_LEG)
        best, leg = min(best or found, found, key=lambda pair: pair[0]), leg + 1
    sizes = instance.sizes
    answer = Answer(
        canonical([cut_into_groups(row, sizes) for row in best[1].tolist()]), "tabu", seed
    )
    payloads = [{"seed": derive_seed(seed, leg, n)} for n in range(slice_.attempts)]
    if best[0] and payloads:
        payloads[0] = {"seed": seed, "leg": leg, "seats": seats.tolist()}
    return Outcome(
        units=[Unit(Kind.ATTEMPT, payload) for payload in payloads],
        solutions=[answer] if instance.rounds and not best[0] else [],
        best=answer if instance.rounds or not best[0] else None,
        method="tabu",
    )
