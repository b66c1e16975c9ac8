"""Measures how near each game comes to each goal, and keeps the tapes of the nearest.

Goal `2 * condition + outcome` is met at distance 0. Each goal keeps one tape on each of several islands, and
an edited tape competes only on its parent's, so that one dead end cannot crowd out the other ways there.
"""

from typing import Any

from rulekit.backends.wasm.runtime.primitives import scratch, state
from rulekit.conform.bulk.driver.tape import LOG_CELLS
from rulekit.core.conditions import AMONG, LISTS, NESTED, NUMBERS
from rulekit.core.prelude.primitives import NONE

ISLANDS = 8
FAR, UNREACHED = 2**61, 2**62
# A kept tape has these cells, then its draws, and then its orders. It ends at the moment when it was nearest.
TURN, LINEUP, DRAWS, ORDER_CELLS, DEALT, HEADER = range(6)
TAPE_CELLS = 4_096
KEPT_CELLS = HEADER + 2 * TAPE_CELLS
MOST_GOALS_KEPT = 512
# Tapes are kept only after these games, which show most of the goals that need no help.
FIRST_GAMES = 64
# A goal is common if one random game in so many comes as near as any has.
COMMON, FEWEST_TIES = 30, 20
# Inside a NESTED condition, to get one condition further counts for more than this distance.
FURTHER = 1_024
CONDITION_EFFORT = 5


def on_condition(number: int, outcome: int, left: Any, right: Any) -> None:
    if outcome == NONE:
        scratch.began_at[number] = scratch.conditions_told
        return
    measure = scratch.measures[number]
    distance = 1
    if measure == NUMBERS:
        distance = FAR if left == NONE or right == NONE else abs(left - right) + 1
    elif measure == NESTED:
        further = scratch.conditions_told - scratch.began_at[number]
        distance = FAR - further * FURTHER + min(scratch.last_distance, FURTHER - 1)
    elif measure == LISTS:
        distance = lists_apart(left, right)
    elif measure == AMONG:
        distance = FAR
        for item in left:
            distance = min(distance, abs(item - right) + 1)
    scratch.conditions_told += 1
    scratch.last_distance = distance
    goal = 2 * number + outcome
    if scratch.is_common[goal] <= scratch.best[scratch.island + goal]:
        note(goal, 0)
    goal ^= 1
    if distance + scratch.is_common[goal] <= scratch.best[scratch.island + goal]:
        note(goal, distance)


def lists_apart(one: list[int], other: list[int]) -> int:
    distance = 1 + abs(len(one) - len(other))
    for at in range(0, min(len(one), len(other))):
        distance += one[at] != other[at]
    return distance


def note_extremes(goal: int, highest: int, lowest: int) -> None:
    if FAR - highest + scratch.is_common[goal] <= scratch.best[scratch.island + goal]:
        note(goal, FAR - highest)
    if FAR + lowest + scratch.is_common[goal + 1] <= scratch.best[scratch.island + goal + 1]:
        note(goal + 1, FAR + lowest)


def note(goal: int, distance: int) -> None:
    if distance < scratch.this_game[goal]:
        if scratch.this_game[goal] == UNREACHED:
            scratch.noted[scratch.noted_count] = goal
            scratch.noted_count += 1
        scratch.this_game[goal] = distance
        scratch.has_gained |= distance < scratch.nearest[goal]
        moment = goal * HEADER
        scratch.moments[moment + TURN] = state.turn
        scratch.moments[moment + DRAWS] = scratch.draw_count
        scratch.moments[moment + ORDER_CELLS] = scratch.order_cells
        if scratch.shuffled_count > 0:
            left = len(state.piles[scratch.shuffled_pile])
            scratch.moments[moment + DEALT] = scratch.shuffled_count - left


def forget_notes() -> None:
    for at in range(0, scratch.noted_count):
        scratch.this_game[scratch.noted[at]] = UNREACHED
    scratch.noted_count = 0
    scratch.has_gained = False


def keep_nearest(target: int) -> None:
    """After a game. `target` is the goal that it was steered towards, or -1."""
    for at in range(0, scratch.noted_count):
        goal = scratch.noted[at]
        distance = scratch.this_game[goal]
        if distance < scratch.nearest[goal]:
            scratch.nearest[goal] = distance
            scratch.ties[goal] = 0
            scratch.is_common[goal] = False
            scratch.weights[goal] = scratch.rare_weights[goal]
        if target < 0 and distance == scratch.nearest[goal]:
            count_tie(goal)
        # An equal tape takes the place of the last, which lets the search drift across a plateau.
        is_wanted = distance < scratch.best[scratch.island + goal] or target < 0 or goal == target
        if is_wanted and scratch.games >= FIRST_GAMES and scratch.order_cells <= LOG_CELLS:
            scratch.best[scratch.island + goal] = distance
            keep_tape(goal)
    forget_notes()


def count_tie(goal: int) -> None:
    scratch.ties[goal] += 1
    if scratch.ties[goal] > FEWEST_TIES and scratch.ties[goal] * COMMON > scratch.games:
        scratch.is_common[goal] = True
        if scratch.nearest[goal] == 0:
            for island in range(0, ISLANDS):
                scratch.best[island * scratch.goal_count + goal] = 0


def kept_at(goal: int, island: int) -> int:
    at: int = ((scratch.shelves[goal] - 1) * ISLANDS + island) * KEPT_CELLS
    return at


def keep_tape(goal: int) -> None:
    if scratch.shelves[goal] == 0:
        if scratch.shelf_count == MOST_GOALS_KEPT:
            return
        scratch.shelf_count += 1
        scratch.shelves[goal] = scratch.shelf_count
    kept = kept_at(goal, scratch.island // scratch.goal_count)
    moment = goal * HEADER
    draws = min(scratch.moments[moment + DRAWS], TAPE_CELLS)
    for at in range(0, draws):
        scratch.kept[kept + HEADER + at] = scratch.draws[at]
    cells = 0
    while cells < scratch.moments[moment + ORDER_CELLS] and cells + scratch.orders[cells] < TAPE_CELLS:
        cells += scratch.orders[cells] + 1
    for at in range(0, cells):
        scratch.kept[kept + HEADER + draws + at] = scratch.orders[at]
    scratch.kept[kept + TURN] = scratch.moments[moment + TURN]
    scratch.kept[kept + LINEUP] = scratch.lineup
    scratch.kept[kept + DRAWS] = draws
    scratch.kept[kept + ORDER_CELLS] = cells
    scratch.kept[kept + DEALT] = scratch.moments[moment + DEALT]
    scratch.effort += draws + cells
