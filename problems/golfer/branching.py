"""Complete search on bitsets, seat by seat.

Round 1 is fixed in numeric order. Each later seat is one decision, and a path is the decisions so
far. The first seat of a group goes to the lowest player not yet placed, and its decision is the
group's size: 0 for the smaller, 1 for the larger. The decision at any other seat is a player,
higher than the one before and new to the whole group. Rounds come in the order of their lowest
pair. So the tree holds every schedule exactly once, however its rounds and groups are ordered.

When one schedule is enough, round 2 is also made canonical. Players of one group of round 1 are
interchangeable until they are placed in it, and so are whole groups that have been used alike;
only the first of each kind is tried.
"""

from typing import NamedTuple

import numpy as np

from problems.golfer.compiled import Array, count_bits, lowest_bit
from problems.golfer.instance import Instance
from problems.kernel import kernel, routine, step

CLOSED, PAUSED, FOUND = range(3)
NOBODY = -1


class Tree(NamedTuple):
    players: int
    rounds: int
    small: int  # the size of the smaller groups
    larger: int  # how many groups have one more
    up_to_renaming: bool  # whether round 2 is made canonical
    home: Array  # [player] their group in round 1
    starts: Array  # [group] its first player in round 1; one more entry ends the last group
    unmet: Array  # [player, word] who they have not met in a finished round
    unplaced: Array  # [round, word]
    lowest_pair: Array  # [round] as first * players + second
    leader_in_second: Array  # [player] the seat that leads their group in round 2
    options: Array  # [seat, word] the decisions not yet tried
    path: Array  # [seat] the decision taken
    seated: Array  # [seat] the player there
    leader: Array  # [seat] the first seat of its group
    end: Array  # [seat] the first seat after its group
    larger_left: Array  # [seat] larger groups that the round needs after this one


def new_tree(instance: Instance, rounds: int, up_to_renaming: bool) -> Tree:
    """Rounds and seats are counted from round 2."""
    players = instance.players
    words, seats = -(-players // 64), players * (rounds - 1) + 1
    return Tree(
        players,
        rounds - 1,
        *divmod(players, instance.groups),
        up_to_renaming,
        home=np.repeat(np.arange(instance.groups), instance.sizes),
        starts=np.cumsum([0, *instance.sizes]),
        unmet=np.zeros((players, words), np.int64),
        unplaced=np.zeros((rounds, words), np.int64),
        lowest_pair=np.zeros(rounds, np.int64),
        leader_in_second=np.zeros(players, np.int64),
        options=np.zeros((seats, words), np.int64),
        path=np.zeros(seats, np.int64),
        seated=np.zeros(seats, np.int64),
        leader=np.zeros(seats, np.int64),
        end=np.zeros(seats, np.int64),
        larger_left=np.zeros(seats, np.int64),
    )


@kernel
def explore(
    tree: Tree, resume: int, fixed: int, depth: int, steps: int, stop_at_first: bool
) -> tuple[int, int, int]:
    """Count the paths of length `depth`, in order, from the first `resume` entries of `tree.path`.

    The first `fixed` decisions never change. Returns why it stopped, the count, and the length of
    the path that it leaves in `tree.path`: where to go on if PAUSED, or what it FOUND.
    """
    if depth == 0:
        return FOUND if stop_at_first else CLOSED, 1, 0
    _reset(tree)
    seat = round_ = round_start = count = 0
    _open_group(tree, seat, round_, round_start)
    while True:
        decision = _take_option(tree, seat)
        if decision == NOBODY:
            seat, resume = seat - 1, 0
            if seat < fixed:
                return CLOSED, count, 0
            if seat < round_start:
                round_, round_start = round_ - 1, round_start - tree.players
                _toggle_meetings(tree, round_start)
            _toggle(tree.unplaced, round_, tree.seated[seat])
            continue
        if seat < resume:
            if decision < tree.path[seat]:
                continue
            if decision > tree.path[seat]:
                resume = 0
        if seat < fixed and resume == 0:
            return CLOSED, count, 0
        tree.path[seat] = decision
        if seat >= resume:
            steps -= 1
            if steps < 0:
                return PAUSED, count, seat + 1
        if not _place(tree, seat, round_, round_start, decision):
            resume = 0
        elif seat + 1 == depth:
            count, resume = count + 1, 0
            if stop_at_first:
                return FOUND, count, depth
        else:
            _toggle(tree.unplaced, round_, tree.seated[seat])
            seat += 1
            if seat == round_start + tree.players:
                _toggle_meetings(tree, round_start)
                round_, round_start = round_ + 1, seat
            if seat == tree.end[seat - 1]:
                _open_group(tree, seat, round_, round_start)


@routine
def _reset(tree: Tree) -> None:
    players = tree.players
    for word in range(tree.unmet.shape[1]):
        everyone = -1 if players >= 64 * (word + 1) else ~(-1 << (players & 63))
        for round_ in range(len(tree.unplaced)):
            tree.unplaced[round_, word] = everyone
        for player in range(players):
            tree.unmet[player, word] = everyone
    for player in range(players):
        for other in range(tree.starts[tree.home[player]], tree.starts[tree.home[player] + 1]):
            _toggle(tree.unmet, player, other)


@step
def _toggle(sets: Array, index: int, player: int) -> None:
    sets[np.uint64(index), np.uint64(player >> 6)] ^= 1 << (player & 63)


@step
def _take_option(tree: Tree, seat: int) -> int:
    for word in range(tree.options.shape[1]):
        bits = tree.options[seat, word]
        if bits:
            tree.options[seat, word] = bits & (bits - 1)
            return int(64 * word + lowest_bit(bits))
    return NOBODY


@step
def _open_group(tree: Tree, seat: int, round_: int, round_start: int) -> None:
    """Give the seat to the lowest player not yet placed, and list the sizes that are left."""
    for word in range(tree.options.shape[1] - 1, -1, -1):
        tree.options[seat, word] = 0
        if tree.unplaced[round_, word]:
            tree.seated[seat] = 64 * word + lowest_bit(tree.unplaced[round_, word])
    larger = tree.larger if seat == round_start else tree.larger_left[seat - 1]
    room_for_small = round_start + tree.players - seat > larger * (tree.small + 1)
    tree.options[seat, 0] = room_for_small + 2 * (larger > 0)
    tree.leader[seat] = seat


@step
def _place(tree: Tree, seat: int, round_: int, round_start: int, decision: int) -> bool:
    """Take a decision and list the next seat's options, unless it leads nowhere."""
    leader = tree.leader[seat]
    if leader == seat:
        larger = tree.larger if seat == round_start else tree.larger_left[seat - 1]
        player, end = tree.seated[seat], seat + tree.small + decision
        tree.larger_left[seat] = larger - decision
    else:
        player, end = decision, tree.end[leader]
        tree.seated[seat], tree.larger_left[seat] = player, tree.larger_left[leader]
    tree.end[seat] = end
    if round_ == 0 and tree.up_to_renaming:
        if not _is_first_of_its_kind(tree, seat):
            return False
    elif seat == leader + 1 and _holds_lowest_pair(tree, leader, round_start):
        if not _keeps_rounds_in_order(tree, seat, round_):
            return False
    if seat + 1 == end:
        return True
    candidates = 0
    for word in range(tree.options.shape[1]):
        pool = tree.unplaced[round_, word] if leader == seat else tree.options[seat, word]
        tree.options[seat + 1, word] = pool & tree.unmet[player, word]
        candidates += count_bits(pool & tree.unmet[player, word])
    tree.leader[seat + 1] = leader
    return bool(candidates >= end - seat - 1)


@step
def _holds_lowest_pair(tree: Tree, leader: int, round_start: int) -> bool:
    """Whether only groups of one come before this group in its round."""
    if tree.small > 1:
        return leader == round_start
    return bool(tree.larger_left[leader] == tree.larger - 1)


@step
def _keeps_rounds_in_order(tree: Tree, seat: int, round_: int) -> bool:
    first, second = tree.seated[seat - 1], tree.seated[seat]
    tree.lowest_pair[round_] = first * tree.players + second
    if round_ and tree.lowest_pair[round_] < tree.lowest_pair[round_ - 1]:
        return False
    # With no groups of one, `first` leads every round, and all later partners are above `second`.
    # Those are the options that this seat has left.
    partners = 0
    for word in range(tree.options.shape[1]):
        partners += count_bits(tree.options[seat, word])
    needed = tree.end[seat] - seat - 1 + (tree.rounds - round_ - 1) * (tree.small - 1)
    return bool(partners >= needed)


@routine
def _is_first_of_its_kind(tree: Tree, seat: int) -> bool:
    player = tree.seated[seat]
    group = tree.home[player]
    start, size = tree.starts[group], tree.starts[group + 1] - tree.starts[group]
    tree.leader_in_second[player] = tree.leader[seat]
    if player > start and _is_unplaced(tree, player - 1):
        return False
    if group == 0 or start - tree.starts[group - 1] != size:
        return True
    for earlier in range(start, player):
        twin = earlier - size
        if (
            _is_unplaced(tree, twin)
            or tree.leader_in_second[twin] != tree.leader_in_second[earlier]
        ):
            return True
    # So far the group before was used just as this one was, so it must give a player first.
    return not _is_unplaced(tree, player - size)


@step
def _is_unplaced(tree: Tree, player: int) -> bool:
    return bool(tree.unplaced[0, player >> 6] >> (player & 63) & 1)


@step
def _toggle_meetings(tree: Tree, round_start: int) -> None:
    """Record a finished round's meetings, or forget them. Within the round they do not matter."""
    for seat in range(round_start, round_start + tree.players):
        for earlier in range(tree.leader[seat], seat):
            _toggle(tree.unmet, tree.seated[seat], tree.seated[earlier])
            _toggle(tree.unmet, tree.seated[earlier], tree.seated[seat])
