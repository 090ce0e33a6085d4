"""Weighted tabu search on the planned rounds of an event.

Every meeting has a price: a repeat costs more than a first meeting, a meeting of foes far more,
and one of players who are alike a little more than one of opposites, which balances the groups.
A step takes some players who are in trouble and makes the cheapest exchange of one of them, with
their party, for players of another group or of the bench. Parties are never split, and a round
keeps its sizes. Prices only steer: the schedule that is kept is the best by `score`, in order.
"""

from problems.bits import roll
from problems.golfer.organiser.board import (
    BROKEN,
    HARD,
    REPEAT,
    REPEATS,
    Board,
    exchange,
    is_small,
    price_of_meeting,
    unfairness,
)
from problems.kernel import lean_kernel, routine, step

PLAYERS_PRICED, IDLE_PLAYERS_PRICED = 10, 3
SHORTEST_TABU, TABU_SPREAD = 3, 10
STEPS_PER_SHAKE = 200
UNAFFORDABLE = 1 << 60

PRICE, TIES, ROUND, PLAYER, GROUP, PARTNER, WANTED = range(7)
"""The entries of `Board.choice`: the player's party goes to the group, and `wanted` players come
back, counted from the partner."""


@lean_kernel
def search(board: Board, work: int, enough: int) -> bool:
    """Search on, until a schedule has `enough` repeats or fewer. Says whether `best` improved."""
    improved = _keep_if_best(board)
    rounds, players = board.group_of.shape
    while work > 0 and (board.best_score[BROKEN] or board.best_score[REPEATS] > enough):
        board.now[0] += 1
        board.choice[PRICE], board.choice[TIES] = UNAFFORDABLE, 0
        shaking = roll(board.dice, STEPS_PER_SHAKE) == 0
        priced = 0 if shaking else _price_troubled(board)
        idle = 1 if shaking else IDLE_PLAYERS_PRICED if board.has_tastes or not priced else 0
        for _ in range(idle):
            _price_moves(board, roll(board.dice, rounds), roll(board.dice, players), shaking)
        work -= (priced + idle + 2) * (players + 16) * (8 + board.size // 2) + rounds * players
        if board.choice[TIES]:
            _make_choice(board)
            improved |= _keep_if_best(board)
    return improved


@routine
def _keep_if_best(board: Board) -> bool:
    score, best = board.score, board.best_score
    part = 0
    while part < len(score) - 1 and score[part] == best[part]:
        part += 1
    if score[part] >= best[part]:
        return False
    for part in range(len(score)):
        best[part] = score[part]
    for round_ in range(len(board.best)):
        for player in range(board.best.shape[1]):
            board.best[round_, player] = board.group_of[round_, player]
    return True


@routine
def _price_troubled(board: Board) -> int:
    """Price the moves of some players who repeat or break a rule. Broken rules come first."""
    rounds, players = board.group_of.shape
    least = HARD // 2 if board.score[BROKEN] and roll(board.dice, 4) else 1
    priced, first_round, offset = 0, roll(board.dice, rounds), roll(board.dice, players)
    for later in range(first_round, first_round + rounds):
        round_ = later if later < rounds else later - rounds
        for index in range(offset, offset + players):
            player = index if index < players else index - players
            trouble = board.trouble[round_, player]
            if board.score[BROKEN]:
                trouble += HARD * unfairness(board, player, board.turns[player])
            if trouble >= least:
                _price_moves(board, round_, player, least < 0)
                priced += 1
                if priced == PLAYERS_PRICED:
                    return priced
    return priced


@routine
def _price_moves(board: Board, round_: int, player: int, blindly: bool) -> None:
    """Offer to `choice` every exchange of this player's party."""
    home, going = board.group_of[round_, player], board.party_size[round_, player]
    if home < 0:
        return
    _price_sides(board, round_, player)
    for group in range(board.bench + 1):
        count = board.counts[round_, group]
        if group == home or count == 0:
            continue
        there = board.going[group] + _price_of_places(board, round_, player, group)
        # Where one group is the smaller, a party may also go for one player fewer than itself.
        uneven = home != board.bench != group and board.counts[round_, home] > count
        for seat in range(group * board.size, group * board.size + count):
            partner = board.seats[round_, seat]
            if going == 1 and board.party_size[round_, partner] == 1:
                price = there + board.coming[partner]
                if price <= board.choice[PRICE] or blindly:
                    _offer(board, 0 if blindly else price, round_, player, group, partner, going)
            elif going > 1:
                for wanted in range(going - uneven, going + 1):
                    if _gather(board, round_, partner, wanted):
                        price = there + _price_of_gathered(board, round_, player, group, wanted)
                        _offer(
                            board, 0 if blindly else price, round_, player, group, partner, wanted
                        )
        if uneven and going == 1:
            price = there + _price_of_gathered(board, round_, player, group, going - 1)
            _offer(board, 0 if blindly else price, round_, player, group, player, going - 1)


@step
def _price_sides(board: Board, round_: int, player: int) -> None:
    """Fill `going` with the price of the party's joining each group, and `coming` with that of
    each player's taking the party's place."""
    coming, going, prices, group_of = board.coming, board.going, board.prices, board.group_of
    home, bench, players = group_of[round_, player], board.bench, len(coming)
    for other in range(players):
        coming[other] = -board.stake[round_, other]
    for group in range(bench + 1):
        going[group] = 0
    saved = 0
    for seat in range(home * board.size, home * board.size + board.counts[round_, home]):
        mate = board.seats[round_, seat]
        if board.party_of[mate] == board.party_of[player]:
            saved += board.stake[round_, mate]
            for other in range(players):
                if 0 <= group_of[round_, other] < bench:
                    going[group_of[round_, other]] += prices[mate, other]
                    coming[other] -= prices[mate, other]
        elif home != bench:
            for other in range(players):
                coming[other] += prices[mate, other]
    for group in range(bench + 1):
        going[group] -= saved
    if board.has_places:
        for other in range(players):
            if group_of[round_, other] >= 0:
                coming[other] += _price_of_place(board, round_, other, home)


@step
def _price_of_places(board: Board, round_: int, player: int, group: int) -> int:
    if not board.has_places:
        return 0
    return int(board.party_size[round_, player] * _price_of_place(board, round_, player, group))


@routine
def _price_of_place(board: Board, round_: int, player: int, group: int) -> int:
    """What moving to this group does to a player's turns and rounds in smaller groups."""
    home = board.group_of[round_, player]
    times, turns = board.times_small[player], board.turns[player]
    smaller = is_small(board, round_, group)
    smaller -= is_small(board, round_, home)
    price = board.small_price * smaller * (2 * times + smaller)
    benched = (group == board.bench) - (home == board.bench)
    price += HARD * unfairness(board, player, turns + benched)
    price -= HARD * unfairness(board, player, turns)
    price -= benched * (board.party_size[round_, player] - 1) * REPEAT // 2
    return int(price)


@routine
def _gather(board: Board, round_: int, partner: int, wanted: int) -> bool:
    """Put in `movers` the partner's party and then, as they fit, the next ones of that group."""
    group, party_of = board.group_of[round_, partner], board.party_of
    start, count = group * board.size, board.counts[round_, group]
    first = found = 0
    while board.seats[round_, start + first] != partner:
        first += 1
    for index in range(first, first + count):
        player = board.seats[round_, start + index % count]
        fits = found + board.party_size[round_, player] <= wanted
        for earlier in range(found):
            fits &= party_of[board.movers[earlier]] != party_of[player]
        if fits:
            found = _add_party(board, round_, player, found)
        if found == wanted or found == 0:
            break
    return found == wanted


@routine
def _add_party(board: Board, round_: int, player: int, found: int) -> int:
    group = board.group_of[round_, player]
    for seat in range(group * board.size, group * board.size + board.counts[round_, group]):
        if board.party_of[board.seats[round_, seat]] == board.party_of[player]:
            board.movers[found] = board.seats[round_, seat]
            found += 1
    return found


@routine
def _price_of_gathered(board: Board, round_: int, player: int, group: int, wanted: int) -> int:
    """The price of the movers' coming home, and of the two groups' trading sizes if they do."""
    home, price = board.group_of[round_, player], 0
    for index in range(wanted):
        mover = board.movers[index]
        price += board.coming[mover]
        for other in range(index if group != board.bench else 0):
            mate = board.movers[other]  # They stay together, though both stakes count a parting.
            price += 2 * price_of_meeting(board, mover, mate, board.meetings[mover, mate] - 1)
    if wanted < board.party_size[round_, player]:
        # All but the movers change between a smaller and a larger group, instead of the movers.
        for here, there in ((home, group), (group, home)):
            for seat in range(here * board.size, here * board.size + board.counts[round_, here]):
                price += _price_of_place(board, round_, board.seats[round_, seat], there)
        price -= 2 * _price_of_places(board, round_, player, group)
        for index in range(wanted):
            price -= 2 * _price_of_place(board, round_, board.movers[index], home)
    return int(price)


@routine
def _offer(
    board: Board, price: int, round_: int, player: int, group: int, partner: int, wanted: int
) -> None:
    """Keep the cheapest move, at random among equals. A record in repeats overrides a tabu."""
    choice = board.choice
    record = (board.best_score[REPEATS] - board.score[REPEATS]) * REPEAT - REPEAT // 2
    is_tabu = board.tabu_until[board.party_of[player], board.party_of[partner]] > board.now[0]
    if price > choice[PRICE] or (is_tabu and (price >= record or board.score[BROKEN] > 0)):
        return
    choice[TIES] = choice[TIES] + 1 if price == choice[PRICE] else 1
    if roll(board.dice, choice[TIES]) == 0:
        choice[PRICE], choice[ROUND], choice[PLAYER] = price, round_, player
        choice[GROUP], choice[PARTNER], choice[WANTED] = group, partner, wanted


@step
def _make_choice(board: Board) -> None:
    choice = board.choice
    round_, player, partner, wanted = choice[ROUND], choice[PLAYER], choice[PARTNER], choice[WANTED]
    if wanted:
        _gather(board, round_, partner, wanted)
    movers = _add_party(board, round_, player, wanted)
    exchange(board, round_, board.group_of[round_, player], choice[GROUP], movers)
    first, second = board.party_of[player], board.party_of[partner]
    until = board.now[0] + SHORTEST_TABU + roll(board.dice, TABU_SPREAD)
    board.tabu_until[first, second] = board.tabu_until[second, first] = until
