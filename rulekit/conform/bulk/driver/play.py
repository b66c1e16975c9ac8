"""The loops of a search. Each returns early with a law's number, when a game is the first to break it."""

from rulekit.backends.wasm.runtime.games import FAULTED, FINISHED, UNFINISHED, play_game
from rulekit.backends.wasm.runtime.primitives import generator, program, reset_state, scratch, state
from rulekit.base import limits
from rulekit.conform.bulk.driver.corpus import (
    CONDITION_EFFORT,
    ISLANDS,
    LINEUP,
    UNREACHED,
    forget_notes,
    keep_nearest,
    kept_at,
)
from rulekit.conform.bulk.driver.edits import any_below, edited_tape, small_below
from rulekit.conform.bulk.driver.tape import LOG_CELLS, begin_tape
from rulekit.conform.cases import SHORTEST_PATIENCE

NO_LAW = -1
# The built-in laws are numbered on from the game's own.
NO_FAULTS, CONSERVED, GAME_ENDS = range(3)
# A unit of effort is about a nanosecond of a laptop's time.
GAME_EFFORT, TURN_EFFORT, WORK_AN_EFFORT = 500, 80, 2
EFFORT_AT_A_GOAL = 100_000
# Highs and lows take time to measure, so only the first random games do.
GAUGED_GAMES = 2_000


def on_work_left(work: int) -> None:
    scratch.effort += CONDITION_EFFORT + (limits.WORK_PER_TURN - work) // WORK_AN_EFFORT


def sample(games: int, effort: int) -> int:
    """Random games, until the lane has played so many or spent so much."""
    scratch.is_steered = False
    while scratch.games + scratch.skimmed < games and scratch.effort < effort:
        lineup = seek_next_game()
        begin_game(lineup, scratch.games // scratch.lineup_count % ISLANDS)
        scratch.games += 1
        ending = play_to(scratch.patience)
        keep_nearest(-1)
        count_game(ending)
        law = newly_broken(ending)
        if law == NO_LAW and ending == UNFINISHED:
            law = newly_endless()
        if law != NO_LAW:
            return law
    return NO_LAW


def seek_next_game() -> int:
    """Gives its lineup."""
    generator.seed_key = scratch.first_seed + scratch.games + scratch.skimmed
    generator.seek_game(0)
    lineup: int = (scratch.games + scratch.skimmed) % scratch.lineup_count
    return lineup


def count_game(ending: int) -> None:
    scratch.turns += state.turn
    if ending == FINISHED:
        scratch.finished += 1
        scratch.longest = max(scratch.longest, state.turn)
    scratch.cut_short += ending == UNFINISHED and state.turn < scratch.turn_limit


def steer(effort: int) -> int:
    scratch.is_steered = True
    while scratch.effort < effort:
        goal = some_goal()
        if goal < 0:
            return NO_LAW
        until = scratch.effort + EFFORT_AT_A_GOAL
        while scratch.effort < until:
            law = play_towards(goal)
            if law != NO_LAW:
                return law
    return NO_LAW


def some_goal() -> int:
    total = 0
    for goal in range(0, scratch.goal_count):
        total += scratch.weights[goal] * (scratch.shelves[goal] > 0)
    lot = any_below(total)
    for goal in range(0, scratch.goal_count):
        lot -= scratch.weights[goal] * (scratch.shelves[goal] > 0)
        if lot < 0:
            return goal
    return -1


def play_towards(goal: int) -> int:
    dice = generator.draw()
    island = dice % ISLANDS
    other = (dice >> 8) % ISLANDS
    if scratch.best[other * scratch.goal_count + goal] < scratch.best[island * scratch.goal_count + goal]:
        island = other
    parent = island
    while scratch.best[parent * scratch.goal_count + goal] == UNREACHED and parent != (island - 1) % ISLANDS:
        parent = (parent + 1) % ISLANDS
    kept = kept_at(goal, parent)
    last_turn = edited_tape(kept)
    lineup = scratch.kept[kept + LINEUP]
    if dice >> 16 & 15 == 0:
        lineup = any_below(scratch.lineup_count)
    begin_game(lineup, island)
    scratch.steered += 1
    rounds = small_below(8)
    ending = play_to(min(scratch.patience, last_turn + state.players * (1 + rounds)))
    # What follows from something rare may show only later.
    if ending == UNFINISHED and (scratch.has_gained or scratch.nearest[goal] == 0 or dice >> 20 & 7 == 0):
        ending = play_to(scratch.patience)
    keep_nearest(goal)
    if scratch.draw_count > LOG_CELLS or scratch.order_cells > LOG_CELLS:
        return NO_LAW
    law = newly_broken(ending)
    if law == NO_LAW and ending == UNFINISHED and state.turn == scratch.turn_limit:
        is_stuck = stays_unfinished()
        if is_stuck:
            law = newly_endless()
    return law


def stays_unfinished() -> bool:
    """Steering can drag out a sound game, so it gets as long again with fair chance. None of that counts."""
    if scratch.is_known[scratch.law_count + GAME_ENDS]:
        return False
    draws = scratch.draw_count
    orders = scratch.order_cells
    hits = []
    for point in range(0, scratch.point_count):
        hits.append(state.hits[point])
    scratch.is_steered = False
    ending = play_to(2 * scratch.turn_limit)
    scratch.is_steered = True
    for point in range(0, scratch.point_count):
        state.hits[point] = hits[point]
    forget_notes()
    scratch.draw_count = draws
    scratch.order_cells = orders
    return ending == UNFINISHED


def begin_game(lineup: int, island: int) -> None:
    reset_state()
    begin_tape()
    forget_notes()
    scratch.lineup = lineup
    scratch.island = island * scratch.goal_count
    scratch.effort += GAME_EFFORT
    seat_lineup(lineup)


def seat_lineup(lineup: int) -> None:
    for seat in state.seats:
        state.bot_of[seat] = scratch.lineup_bots[lineup * state.players + seat]
        generator.error_bits[seat] = scratch.lineup_errors[lineup * state.players + seat]
        state.errs[seat] = generator.error_bits[seat] > 0


def play_to(last_turn: int) -> int:
    """A turn at a time, to add up its work. It plays the setup if that is still to come."""
    ending = UNFINISHED
    told = scratch.conditions_told
    if state.turn == 0:
        ending = play_game(0)
        count_work()
    while ending == UNFINISHED and state.turn < last_turn:
        ending = play_game(state.turn + 1)
        count_work()
        if scratch.is_steered or scratch.games < GAUGED_GAMES:
            program.gauge()
    scratch.effort += (scratch.conditions_told - told) * CONDITION_EFFORT
    return ending


def count_work() -> None:
    left = max(0, state.work) + max(0, state.law_work)
    scratch.effort += TURN_EFFORT + (2 * limits.WORK_PER_TURN - left) // WORK_AN_EFFORT


def newly_broken(ending: int) -> int:
    first = NO_LAW
    if ending == FAULTED:
        first = if_new(scratch.law_count + NO_FAULTS, first)
    else:
        is_whole = program.is_conserved()
        if not is_whole:
            first = if_new(scratch.law_count + CONSERVED, first)
    for law in range(0, scratch.law_count):
        if state.broken[law]:
            first = if_new(law, first)
    return first


def newly_endless() -> int:
    """One endless game is proof enough, and more would eat the effort that other laws need."""
    if scratch.is_known[scratch.law_count + GAME_ENDS] or state.turn >= scratch.turn_limit:
        scratch.patience = min(scratch.turn_limit, max(SHORTEST_PATIENCE, 2 * scratch.longest))
    return if_new(scratch.law_count + GAME_ENDS, NO_LAW)


def if_new(law: int, otherwise: int) -> int:
    if scratch.is_known[law]:
        return otherwise
    scratch.is_known[law] = True
    return law
