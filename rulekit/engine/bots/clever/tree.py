"""The search's tree, as part of its driver: UCT (Kocsis and Szepesvári, 2006), with outcomes proved where
neither chance nor anything hidden has a say (Winands, Björnsson and Saito, 2008).

A node has an edge for each answer. Node 0 is the root. The trail has the edges that a playout took.
"""

from rulekit.backends.wasm.runtime.primitives import scratch, state
from rulekit.base import limits
from rulekit.core.prelude.primitives import NONE
from rulekit.engine.bots.clever.guess import random_below

MOST_EDGES, MOST_DEPTH = 2**19, 500
# An outcome is the turns that it took times SEAT_SETS, plus a bit for each winner.
SEAT_SETS, UNKNOWN = 2**limits.PLAYERS, -1
WIN = 2**20
# The tables of square roots are in these parts of 1.
UNIT = 2**14
EXPLORATION_PERCENT = 70


def clear_tree(playouts: int) -> None:
    scratch.bucket_count = 2 * playouts + 1
    for at in range(0, scratch.bucket_count):
        scratch.buckets[at] = 0
    scratch.nodes = 0
    scratch.edges = 0
    scratch.lowest = WIN
    scratch.highest = 0
    scratch.is_solved = False
    add_node(-1, scratch.root_answers)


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
        scratch.edge_outcomes[edge] = UNKNOWN
    scratch.edges += answers
    return node


def node_for(key: int, answers: int) -> int:
    """Adds it if it is new. NONE if the tree is full."""
    bucket = key % scratch.bucket_count
    while scratch.buckets[bucket] != 0:
        node: int = scratch.buckets[bucket]
        if scratch.node_keys[node] == key and scratch.node_answers[node] == answers:
            return node
        bucket = (bucket + 1) % scratch.bucket_count
    if scratch.edges + answers > MOST_EDGES:
        return NONE
    node = add_node(key, answers)
    scratch.buckets[bucket] = node
    return node


def select(node: int, seat: int) -> int:
    """An answer that is yet to be tried, or else the one with the highest upper bound."""
    first = scratch.node_edges[node]
    answers = scratch.node_answers[node]
    if scratch.node_visits[node] < answers:
        best = random_below(answers)
        for _ in range(0, answers):
            if scratch.edge_visits[first + best] == 0:
                break
            best = (best + 1) % answers
    else:
        best = highest_bound(node, seat)
    scratch.node_visits[node] += 1
    scratch.known_outcome = scratch.edge_outcomes[first + best]
    scratch.trail_nodes[scratch.depth] = node
    scratch.trail_edges[scratch.depth] = first + best
    scratch.trail_seats[scratch.depth] = seat
    scratch.depth += 1
    return best


def highest_bound(node: int, seat: int) -> int:
    # Games that are played together or alone use only a part of the scale of rewards.
    spread = scratch.highest - scratch.lowest if scratch.highest > scratch.lowest else WIN
    weight = spread * EXPLORATION_PERCENT // 100 * scratch.root_of_log[scratch.node_visits[node]] // UNIT
    best = 0
    highest = -1
    for answer in range(0, scratch.node_answers[node]):
        edge = scratch.node_edges[node] + answer
        if scratch.edge_outcomes[edge] == UNKNOWN:
            bound = scratch.edge_means[edge] + weight * scratch.over_root[scratch.edge_visits[edge]] // UNIT
        else:
            bound = reward_of(seat, scratch.edge_outcomes[edge])
        if bound > highest:
            highest = bound
            best = answer
    return best


def outcome_now(is_finished: bool, turns: int) -> int:
    """A playout that faulted or was cut off counts as won by nobody."""
    outcome: int = turns * SEAT_SETS
    if is_finished:
        for seat in state.winners:
            outcome += scratch.seat_bits[seat]
    return outcome


def reward_of(seat: int, outcome: int) -> int:
    """To win alone is best, then to share, then that nobody wins. Sooner is better, but for losing."""
    winners = outcome % SEAT_SETS
    players: int = state.players
    undecided = 4 * WIN // (5 * max(2, players))
    if winners == 0:
        return undecided
    reward = 0
    if winners == scratch.seat_bits[seat]:
        reward = WIN
    elif winners // scratch.seat_bits[seat] % 2 == 1:
        others = -1
        for other in range(0, players):
            others += winners // scratch.seat_bits[other] % 2
        reward = WIN - 2 * WIN * others // (5 * max(1, players - 1))
    discount: int = scratch.discounts[outcome // SEAT_SETS]
    return reward + (undecided - reward) * discount // UNIT


def back_up(outcome: int) -> None:
    for at in range(0, scratch.depth):
        edge = scratch.trail_edges[at]
        reward = reward_of(scratch.trail_seats[at], outcome)
        scratch.edge_visits[edge] += 1
        scratch.edge_rewards[edge] += reward
        scratch.edge_means[edge] = scratch.edge_rewards[edge] // scratch.edge_visits[edge]
        scratch.lowest = min(scratch.lowest, reward)
        scratch.highest = max(scratch.highest, reward)


def prove(outcome: int) -> None:
    """It is that of the trail's last edge. The edges before follow, as far as their nodes are settled."""
    at = scratch.depth
    while at > 0 and outcome != UNKNOWN:
        at -= 1
        scratch.edge_outcomes[scratch.trail_edges[at]] = outcome
        outcome = settled_outcome(scratch.trail_nodes[at], scratch.trail_seats[at])
    scratch.is_solved = outcome != UNKNOWN


def settled_outcome(node: int, seat: int) -> int:
    """The seat's best, if that beats every other player or all its answers are proved."""
    best = UNKNOWN
    highest = -1
    is_open = False
    for edge in range(scratch.node_edges[node], scratch.node_edges[node] + scratch.node_answers[node]):
        outcome = scratch.edge_outcomes[edge]
        if outcome == UNKNOWN:
            is_open = True
        else:
            reward = reward_of(seat, outcome)
            best = outcome if reward > highest else best
            highest = max(highest, reward)
    beats_all = best != UNKNOWN and state.players > 1 and best % SEAT_SETS == scratch.seat_bits[seat]
    return best if beats_all or not is_open else UNKNOWN


def best_at_root() -> int:
    """The best that is proved, or else the one most tried of those that are not proved to lose."""
    best = 0
    highest = -1
    for edge in range(0, scratch.root_answers):
        outcome = scratch.edge_outcomes[edge]
        merit = scratch.edge_visits[edge] * (WIN + 1) + scratch.edge_means[edge]
        if scratch.edge_visits[edge] == 0 or (scratch.is_solved and outcome == UNKNOWN):
            merit = -1
        elif outcome != UNKNOWN:
            winners = outcome % SEAT_SETS
            if scratch.is_solved or (winners > 0 and winners // scratch.seat_bits[scratch.seat] % 2 == 0):
                merit = reward_of(scratch.seat, outcome)
        if merit > highest:
            highest = merit
            best = edge
    return best


def has_safe_lead(playouts_left: int) -> bool:
    """Whether no other answer at the root can still be tried as often as the best."""
    best = best_at_root()
    for edge in range(0, scratch.root_answers):
        if edge != best and scratch.edge_visits[edge] + playouts_left >= scratch.edge_visits[best]:
            return False
    return True
