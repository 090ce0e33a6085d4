"""Search under a prescribed symmetry.

A group permutes the players and the rounds, both as unions of coset spaces. Then one base round
for each orbit of rounds settles the schedule. The base rounds are an exact cover: every player is
in one block of each, and no orbit of pairs is used twice.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from random import Random

import numpy as np

from problems.bits import Array
from problems.golfer import cover, orbits
from problems.golfer.constructions import Design, without_players
from problems.golfer.instance import Instance, Round
from problems.golfer.orbits import UNUSABLE, BaseRound, Listing
from problems.golfer.shapes import Finding, Shape
from problems.golfer.symmetries import Group, below, draw_group, pick

WORK = 3_000_000
LISTING_WORK, MOST_BLOCKS = 2_000_000, 250_000
WORK_PER_LISTED = 8
ACTIONS_PER_GROUP = 8
LARGEST_GROUP = 700
PERIODS = [1, 1, 1, 2, 2, 3, 3, 3, 4, 5, 5, 6, 7, 8, 9, 10, 11, 12, 15]
# Structures with many orbits of rounds mostly fail for reasons of parity, and slowly.
KEEP_BY_ROUND_ORBITS = {1: 1.0, 2: 0.6, 3: 0.15, 4: 0.03}


class Cosets:
    """A group, some of its subgroups, and its action on the cosets of each."""

    def __init__(self, group: Group, base_order: int, seed: int) -> None:
        elements = np.arange(len(group))
        usual = [elements >= 0, elements == 0, elements < base_order, elements % base_order == 0]
        sampled = [*usual, *orbits.sample_subgroups(group.table, 40, seed)]
        self.group = group
        self.subgroups = list({members.tobytes(): members for members in sampled}.values())
        self.indexes = (len(group) // np.sum(self.subgroups, axis=1)).tolist()

    def draw_orbits(self, chance: Random, total: int, most: int) -> list[int] | None:
        """Subgroups whose indexes add up to the total, favouring long orbits."""
        chosen: list[int] = []
        while total and len(chosen) < most:
            weights = [index**3 * (index <= total) for index in self.indexes]
            point = below(chance, sum(weights))
            chosen.append(next(n for n, w in enumerate(weights) if (point := point - w) < 0))
            total -= self.indexes[chosen[-1]]
        return None if total else sorted(chosen, key=lambda n: -self.indexes[n])

    def images(self, chosen: list[int]) -> Array:
        """[element, point] for the action on these coset spaces side by side."""
        table, parts, start = self.group.table, [], 0
        for subgroup in chosen:
            least = table[:, self.subgroups[subgroup]].min(axis=1)
            is_first = least == np.arange(len(table))
            parts.append((start - 1 + is_first.cumsum())[least][table[:, is_first]])
            start += self.indexes[subgroup]
        return np.ascontiguousarray(np.hstack(parts), np.int32)

    def spell(self, chosen: list[int]) -> str:
        return "+".join(str(self.indexes[subgroup]) for subgroup in chosen)


def draw(instance: Instance, rounds: int, number: int) -> Shape | None:
    """Uneven groups are even ones less a few players, at the cost of a round if more than one."""
    groups, size = instance.groups, instance.size
    players, absent = groups * size, groups * size - instance.players
    if absent > size:
        return None
    drawn = _draw_group(groups, size, rounds + (absent > 1), number // ACTIONS_PER_GROUP)
    if not drawn:
        return None
    (cosets, aim), chance = drawn, Random(number)
    of_rounds = cosets.draw_orbits(chance, aim, max(KEEP_BY_ROUND_ORBITS))
    if not of_rounds or chance.random() > KEEP_BY_ROUND_ORBITS[len(of_rounds)]:
        return None
    if not (of_players := cosets.draw_orbits(chance, players, 10)):
        return None
    images = cosets.images(of_players)
    stabilisers = [cosets.subgroups[subgroup] for subgroup in reversed(of_rounds)]
    if not (model := _model(images, stabilisers, players - 1 - aim * (size - 1))):
        return None
    recipe = (
        f"{cosets.group.name} on players {cosets.spell(of_players)} "
        f"and rounds {cosets.spell(of_rounds)}"
    )
    return Shape(recipe, partial(_search, instance, images, *model))


@lru_cache(maxsize=1)
def _draw_group(groups: int, size: int, rounds: int, number: int) -> tuple[Cosets, int] | None:
    """A group, and the rounds to aim for. Its base has a few regular orbits on most players."""
    chance, players = Random(-1 - number), groups * size
    most = (players - 1) // (size - 1)
    aim = most - int(chance.random() ** 2 * most / 2)
    regular = pick(chance, [1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8])
    others = pick(chance, [0, 0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 8, size])
    base_order, spare = divmod(players - others, regular)
    period = pick(chance, PERIODS)
    order = base_order * period
    # With more base blocks than this, the cover is out of reach.
    if aim < rounds or spare or not 1 < order <= min(LARGEST_GROUP, groups * aim):
        return None
    if groups * aim > order * (40 if size == 3 else 13):
        return None
    return Cosets(draw_group(chance, base_order, period), base_order, below(chance, 1 << 50)), aim


def _model(
    images: Array, stabilisers: list[Array], slack: int
) -> tuple[list[BaseRound], Array] | None:
    """The base rounds and the required items, unless a quick count rules the action out.

    `slack` is how many others each player never meets.
    """
    players = np.arange(images.shape[1])
    if (images[1:] == players).sum(axis=1).max() > len(players) // 2:
        return None
    orbit_of, sizes = orbits.pair_orbits(images)
    items, usable, bases = len(sizes), np.zeros(len(sizes) + 1, np.bool_), []
    for stabiliser in stabilisers:
        local = images[stabiliser]
        local_orbit, local_sizes = orbits.pair_orbits(local)
        # A pair is in one round only, so whatever fixes the pair must fix that round.
        fits = local_sizes[local_orbit] * len(images) == sizes[orbit_of] * len(local)
        item_of_pair = np.where(fits, orbit_of, np.int32(UNUSABLE))
        usable[item_of_pair] = True
        least, fixers = local.min(axis=0), (local == players).sum(axis=0)
        item_of_player = (items - 1 + (least == players).cumsum())[least]
        order = np.lexsort((least, -fixers))
        bases.append(
            BaseRound(local, order, item_of_player, fixers == 1, item_of_pair, local_orbit)
        )
        items = int(item_of_player.max()) + 1
    usable[UNUSABLE] = False
    never_met = (~usable[orbit_of]).sum(axis=1) - 1
    if items > cover.MOST_ITEMS or never_met.max() > slack:
        return None
    must_meet = orbit_of[never_met == slack]
    return bases, cover.bitset(np.r_[must_meet[usable[must_meet]], len(sizes) : items])


def _search(
    instance: Instance,
    images: Array,
    bases: list[BaseRound],
    required: Array,
    seed: int,
    effort: int,
) -> Finding:
    """While there are too many blocks to list, settle one at random; then cover what is left."""
    chance, work = Random(seed), 0
    listing = orbits.new_listing(images.shape[1], instance.size, MOST_BLOCKS)
    taken = np.zeros(cover.WORDS, np.int64)
    settled: list[tuple[int, Array]] = []
    while True:
        ends, complete, spent = _list_all(bases, listing, taken)
        work += spent * WORK_PER_LISTED
        if not ends:
            return Finding(None, cover.MOST_ITEMS if settled else None, work)
        if complete:
            break
        index = below(chance, ends[-1])
        settled.append((int(np.searchsorted(ends, index, "right")), listing.blocks[index].copy()))
        taken |= listing.items[index]
    found = cover.find_cover(
        listing.items[: ends[-1]], required & ~taken, seed, (WORK + 3 * work) * effort
    )
    work += found.work
    if found.chosen is None:
        return Finding(None, None if found.exhausted and not settled else found.shortfall, work)
    settled += [(int(np.searchsorted(ends, n, "right")), listing.blocks[n]) for n in found.chosen]
    rounds = list(_develop(images, bases, settled))
    design = Design(len(rounds), "", lambda: iter(rounds))
    return Finding(without_players(design, images.shape[1] - instance.players), 0, work)


def _list_all(
    bases: list[BaseRound], listing: Listing, taken: Array
) -> tuple[list[int], bool, int]:
    """Where each base round's blocks end, or nothing at a dead end; whether that is all; the work."""
    ends, count, left = [], 0, LISTING_WORK
    listing.offered[:] = 0
    for base in bases:
        count, left = orbits.list_blocks(base, listing, taken, count, left)
        ends.append(count)
        if count < 0 or count == MOST_BLOCKS or left < 0:
            return ends if count > 0 else [], False, LISTING_WORK - left
    return ends, True, LISTING_WORK - left


def _develop(
    images: Array, bases: list[BaseRound], blocks: list[tuple[int, Array]]
) -> Iterator[Round]:
    for number, base in enumerate(bases):
        moved = np.vstack([base.images[:, block] for owner, block in blocks if owner == number])
        base_round = np.unique(np.sort(moved), axis=0)
        distinct = {
            frozenset(map(frozenset, groups)): groups for groups in images[:, base_round].tolist()
        }
        yield from distinct.values()
