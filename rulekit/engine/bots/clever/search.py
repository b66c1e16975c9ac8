"""A driver for information set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012), with UCT.

Every playout begins from a guess of its own. A node is one player's choice, and is found by a hash of what
that player could tell it by: the rolls and open choices since the root, its own secret ones, and its options.
It all goes in whole numbers, so that both back ends choose alike.
"""

from rulekit import limits
from rulekit.backends.wasm.runtime.games import FAULTED, FINISHED, UNFINISHED, play_step
from rulekit.backends.wasm.runtime.primitives import restore_state, scratch, state
from rulekit.core.prelude.primitives import NONE, RaisedFault
from rulekit.core.state import STARTS
from rulekit.engine.bots.clever.guess import (
    TO_DECIDE,
    bring_forward,
    check_view,
    comes_next,
    deal,
    find_option,
    random_below,
    scripted_answer,
    set_table,
    shuffle_as_seen,
)

# Where a playout is: on its way to the choice to decide, in the tree, or past it.
REPLAYING, IN_TREE, PAST_TREE = range(3)
# How a question's options are told apart.
PLAIN, CARDS, OPAQUE = range(3)

MOST_EDGES, MOST_DEPTH = 2**19, 500
GUESSES_PER_PLAYOUT = 20
# A playout is cut off after this many turns, or this much work.
MOST_TURNS, MOST_WORK = 1_000, limits.WORK_PER_TURN

WIN = 2**20
# The tables of square roots are in these parts of 1.
UNIT = 2**14
EXPLORATION_PERCENT = 70
HASH_MODULUS, HASH_MULTIPLIER = 2**40 - 87, 4_194_301


def search(playouts: int) -> int:
    """The best of the root's options. One past the last is to decline, and -1 says that no guess fitted."""
    set_table()
    for at in range(0, 2 * playouts + 1):
        scratch.buckets[at] = 0
    scratch.bucket_count = 2 * playouts + 1
    scratch.nodes = 0
    scratch.edges = 0
    scratch.lowest = WIN
    scratch.highest = 0
    add_node(-1, scratch.root_answers)
    last_fitting = 0
    for _ in range(0, playouts):
        fitted = False
        guesses = 0
        while not fitted and guesses < GUESSES_PER_PLAYOUT:
            seed = scratch.seed
            fitted = play_out(0)
            last_fitting = seed if fitted else last_fitting
            guesses += 1
        if not fitted and last_fitting != 0:
            seed = scratch.seed
            scratch.seed = last_fitting
            play_out(seed)
    best = 0
    for edge in range(1, scratch.root_answers):
        more = scratch.edge_visits[edge] - scratch.edge_visits[best]
        if more > 0 or (more == 0 and scratch.edge_rewards[edge] > scratch.edge_rewards[best]):
            best = edge
    return best if last_fitting != 0 else -1


def count_fitting(guesses: int) -> int:
    set_table()
    count = 0
    for _ in range(0, guesses):
        reach_root(-1)
        count += scratch.stage != REPLAYING
    return count


def reach_root(seed_after: int) -> int:
    """Plays the step under way. At the root a `seed_after` above 0 becomes the seed, and -1 stops it."""
    restore_state(0)
    scratch.seed_after = seed_after
    scratch.stage = REPLAYING
    scratch.line = 0
    scratch.depth = 0
    scratch.path = 0
    for seat in range(0, state.players):
        scratch.secret_paths[seat] = 0
    try:
        deal()
    except RaisedFault:
        return FAULTED
    return play_step()


def play_out(seed_after: int) -> bool:
    """Says whether the guess fitted."""
    ending = reach_root(seed_after)
    if scratch.stage == REPLAYING:
        return False
    turns = 0
    work = 0
    while ending == UNFINISHED:
        if state.phase == STARTS:
            turns += 1
            work += limits.WORK_PER_TURN - state.work
            if turns > MOST_TURNS or work > MOST_WORK or state.turn >= scratch.turn_limit:
                break
        ending = play_step()
    for at in range(0, scratch.depth):
        reward = reward_of(scratch.trail_seats[at], ending == FINISHED, turns)
        scratch.edge_visits[scratch.trail_edges[at]] += 1
        scratch.edge_rewards[scratch.trail_edges[at]] += reward
        scratch.lowest = min(scratch.lowest, reward)
        scratch.highest = max(scratch.highest, reward)
    return True


def reward_of(seat: int, is_finished: bool, turns: int) -> int:
    """To win alone is best, then to share, then that nobody wins. Sooner is better, but for losing."""
    players: int = state.players
    undecided = 4 * WIN // (5 * max(2, players))
    if not is_finished or len(state.winners) == 0:
        return undecided
    reward = 0
    if seat in state.winners:
        reward = WIN - 2 * WIN * (len(state.winners) - 1) // (5 * max(1, players - 1))
    return reward + (undecided - reward) * turns // (8 * (turns + 20))


def add_node(key: int, answers: int) -> int:
    node: int = scratch.nodes
    scratch.nodes = node + 1
    scratch.node_keys[node] = key
    scratch.node_answers[node] = answers
    scratch.node_visits[node] = 0
    scratch.node_edges[node] = scratch.edges
    for edge in range(scratch.edges, scratch.edges + answers):
        scratch.edge_visits[edge] = 0
        scratch.edge_rewards[edge] = 0
    scratch.edges += answers
    return node


def node_for(key: int, answers: int) -> int:
    """A playout adds one node, and leaves the tree there. NONE if the tree is full."""
    bucket = key % scratch.bucket_count
    while scratch.buckets[bucket] != 0:
        node: int = scratch.buckets[bucket]
        if scratch.node_keys[node] == key and scratch.node_answers[node] == answers:
            return node
        bucket = (bucket + 1) % scratch.bucket_count
    scratch.stage = PAST_TREE
    if scratch.edges + answers > MOST_EDGES:
        return NONE
    node = add_node(key, answers)
    scratch.buckets[bucket] = node
    return node


def select(node: int, seat: int) -> int:
    """An answer that is yet to be tried, or else the one with the highest upper bound."""
    first = scratch.node_edges[node]
    answers = scratch.node_answers[node]
    visits = scratch.node_visits[node]
    scratch.node_visits[node] = visits + 1
    best = 0
    if visits < answers:
        best = random_below(answers)
        for _ in range(0, answers):
            if scratch.edge_visits[first + best] == 0:
                break
            best = (best + 1) % answers
    else:
        # Games that are played together or alone use only a part of the scale of rewards.
        spread = scratch.highest - scratch.lowest if scratch.highest > scratch.lowest else WIN
        weight = spread * EXPLORATION_PERCENT // 100 * scratch.root_of_log[visits] // UNIT
        highest = -1
        for at in range(0, answers):
            tries = max(1, scratch.edge_visits[first + at])
            bound = scratch.edge_rewards[first + at] // tries + weight * scratch.over_root[tries] // UNIT
            if bound > highest:
                highest = bound
                best = at
    scratch.trail_edges[scratch.depth] = first + best
    scratch.trail_seats[scratch.depth] = seat
    scratch.depth += 1
    if scratch.depth == MOST_DEPTH:
        scratch.stage = PAST_TREE
    return best


def hashed(so_far: int, value: int) -> int:
    return (so_far * HASH_MULTIPLIER + 1 + value % HASH_MODULUS) % HASH_MODULUS


def with_option(so_far: int, question: int, options: list[int], index: int) -> int:
    if index == NONE or scratch.sorts[question] == OPAQUE:
        return hashed(so_far, -2 if index == NONE else index)
    option = options[index]
    if option == NONE:
        return hashed(so_far, -3)
    return hashed(so_far, scratch.twins[option] if scratch.sorts[question] == CARDS else option)


def note_answer(question: int, seat: int, options: list[int], index: int) -> None:
    if scratch.is_secret[question]:
        path = with_option(scratch.secret_paths[seat], question, options, index)
        scratch.secret_paths[seat] = path
    else:
        path = hashed(scratch.path, seat)
        path = with_option(path, question, options, index)
        scratch.path = path


def any_answer(question: int, options: list[int]) -> int:
    index = random_below(len(options) + scratch.is_optional[question])
    return index if index < len(options) else NONE


def answer_at_root(question: int, seat: int, options: list[int]) -> int:
    check_view(options)
    scratch.stage = IN_TREE
    if scratch.seed_after < 0:
        raise RaisedFault(0, "reached")
    if scratch.seed_after > 0:
        scratch.seed = scratch.seed_after
    answer = select(0, seat)
    index = NONE
    if answer < len(options):
        index = find_option(options, scratch.root_options[2 * answer], scratch.root_options[2 * answer + 1])
    note_answer(question, seat, options, index)
    return index


def answer_in_tree(question: int, seat: int, options: list[int]) -> int:
    answers = len(options) + scratch.is_optional[question]
    index = 0
    if answers > 1:
        key = hashed(scratch.path, scratch.secret_paths[seat])
        key = hashed(key, question * limits.PLAYERS + seat)
        for at in range(0, len(options)):
            key = with_option(key, question, options, at)
        node = node_for(key, answers)
        if node == NONE:
            return any_answer(question, options)
        index = select(node, seat)
        index = index if index < len(options) else NONE
    note_answer(question, seat, options, index)
    return index


def ask_pick(question: int, seat: int, options: list[int]) -> int:
    if scratch.stage == PAST_TREE:
        return any_answer(question, options)
    if scratch.stage == IN_TREE:
        return answer_in_tree(question, seat, options)
    if scratch.is_secret[question] and seat != scratch.seat:
        return any_answer(question, options)
    fits = comes_next(question, seat)
    if not fits:
        raise RaisedFault(0, "misfit")
    if scratch.script[scratch.line + 2] == TO_DECIDE:
        return answer_at_root(question, seat, options)
    return scripted_answer(options)


def ask_race(
    question: int, tried: list[int], racers: list[int], able: list[int], offers: list[list[int]]
) -> list[int]:
    """Everybody is equally fast, and gets one try."""
    is_scripted = scratch.stage == REPLAYING and not scratch.is_secret[question]
    if is_scripted:
        is_over = comes_next(question, NONE)
        if is_over:
            scripted_answer(able)
            return [NONE, 0]
    while True:
        waiting = []
        for seat in able:
            if seat not in tried:
                waiting.append(seat)
        if len(waiting) == 0:
            return [NONE, 0]
        at = random_below(len(waiting))
        seat = waiting[at]
        if scratch.stage == REPLAYING:
            # In a secret race the order does not matter, so the player goes first.
            wanted = scratch.script[scratch.line + 1] if is_scripted else scratch.seat
            is_next = comes_next(question, wanted)
            if is_next and wanted in waiting:
                seat = wanted
            elif is_scripted:
                raise RaisedFault(0, "misfit")
        tried.append(seat)
        if scratch.stage != REPLAYING or seat != scratch.seat or is_next:
            index = ask_pick(question, seat, offers[0] if len(offers) == 1 else offers[able.index(seat)])
            if index != NONE:
                return [seat, index]


def ask_chance(question: int, options: list[int]) -> int:
    if scratch.stage == REPLAYING:
        fits = comes_next(question, NONE)
        if fits:
            return scripted_answer(options)
    index = random_below(len(options))
    if scratch.stage == IN_TREE:
        note_answer(question, 0, options, index)
    return index


def ask_shuffle(question: int, cards: list[int]) -> bool:
    if scratch.stage == REPLAYING:
        shuffle_as_seen(question, cards)
    else:
        for at in range(0, len(cards)):
            bring_forward(cards, at, 0)
    return False


def ask_reveal(question: int, pile: int, lying: int, onto: int) -> int:
    """No shuffle is left open, but the program has the question."""
    return lying
