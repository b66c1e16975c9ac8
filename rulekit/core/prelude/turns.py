"""Whose turn it is, and how a game ends.

A game is a row of steps: the setup, and for each turn one `starts`, any number of `takes` and one `ends`.
Between two steps the state says all that there is to know.
"""

from rulekit.base import limits
from rulekit.core.prelude.budget import spend
from rulekit.core.prelude.primitives import (
    REVERSES,
    SITS_OUT,
    GameOver,
    distinct,
    ordered,
    rules,
    state,
    tell,
)
from rulekit.core.state import ENDS, SETUP, STARTS, TAKES


def step() -> None:
    if state.phase == SETUP:
        rules.setup()
        between_turns()
    elif state.phase == STARTS:
        start_turn()
    elif state.phase == TAKES:
        take_turn()
    else:
        finish_turn()


def play_until(last_turn: int) -> None:
    """The same steps as `step` plays, from between two turns."""
    while state.turn < last_turn:
        start_turn()
        while state.phase == TAKES:
            take_turn()
        finish_turn()


def start_turn() -> None:
    seat = state.next
    if state.finishers > 0:
        seat = upcoming()
    state.current = seat
    state.next = (seat + (state.way_round if REVERSES else 1)) % state.players
    state.turn += 1
    state.work = limits.WORK_PER_TURN
    state.law_work = limits.WORK_PER_TURN
    state.ended = False
    if REVERSES:
        state.passed = False
    tell("turn", seat)
    if state.missing_turn[seat]:
        state.missing_turn[seat] = False
        state.phase = ENDS
    else:
        rules.starts(seat)
        state.phase = ENDS if state.ended else TAKES


def take_turn() -> None:
    state.again = 0
    rules.takes(state.current)
    if state.again == 0 or state.ended:
        state.phase = ENDS
        state.late_go = 0
    else:
        state.late_go = state.again if state.work < limits.WORK_PER_TURN // 2 else 0
        spend(limits.PASS_COST, state.again)
    state.again = 0


def finish_turn() -> None:
    rules.ends(state.current)
    strike_off(state.current)
    if state.turns_due == 0:
        finish_round()
    between_turns()


def finish_round() -> None:
    rules.round_ends()
    if state.finishers == state.players:
        for seat in state.seats:
            if state.place[seat] == 1:
                win([seat])
    for seat in state.seats:
        state.due[seat] = state.place[seat] == 0
    state.turns_due = state.players - state.finishers
    state.round += 1


def between_turns() -> None:
    state.phase = STARTS
    state.again = 0
    state.ended = False
    if REVERSES:
        state.passed = False
    rules.check_laws()


def strike_off(seat: int) -> None:
    if state.due[seat]:
        state.due[seat] = False
        state.turns_due -= 1


def upcoming() -> int:
    return neighbour(state.next - (state.way_round if REVERSES else 1), 1)


def neighbour(seat: int, onward: int) -> int:
    """The nearest player who has not finished: with 1 the next, and with -1 the previous."""
    direction = onward * state.way_round if REVERSES else onward
    for steps in range(1, state.players + 1):
        other = (seat + direction * steps) % state.players
        if state.place[other] == 0:
            return other
    return (seat + direction) % state.players


def go_again(site: int) -> None:
    state.again = site
    tell("go_again")


def end_turn() -> None:
    state.ended = True
    tell("end_turn")


def pass_turn(seat: int) -> None:
    state.next = seat
    if REVERSES:
        state.passed = True
    tell("pass_turn", seat)


def reverse_order() -> None:
    state.way_round = -state.way_round
    if state.turn > 0 and not state.passed:
        state.next = (state.current + state.way_round) % state.players
    tell("reverse")


def miss_turn(seat: int) -> None:
    state.missing_turn[seat] = True
    tell("miss_turn", seat)


def miss_no_turn(seat: int) -> None:
    if state.missing_turn[seat]:
        state.missing_turn[seat] = False
        tell("miss_no_turn", seat)


def sit_out(seat: int) -> None:
    state.sitting_out[seat] = True
    tell("sit_out", seat)


def sit_in(seat: int) -> None:
    if state.sitting_out[seat]:
        state.sitting_out[seat] = False
        tell("sit_in", seat)


def racing(racers: list[int]) -> list[int]:
    """Without those who sit out, who have thereby done so."""
    others = []
    for seat in racers:
        if state.sitting_out[seat]:
            state.sitting_out[seat] = False
            tell("left_out", seat)
        else:
            others.append(seat)
    return others


def everybody_returns() -> None:
    for seat in state.seats:
        state.place[seat] = 0
        state.missing_turn[seat] = False
        if SITS_OUT:
            state.sitting_out[seat] = False
    state.finishers = 0
    tell("return")


def finish(seat: int) -> None:
    if state.place[seat] == 0:
        state.finishers += 1
        state.place[seat] = state.finishers
        strike_off(seat)
        if seat == state.current:
            state.ended = True
        tell("finish", seat)


def win(seats: list[int]) -> None:
    winners = ordered(distinct(seats))
    tell("win", winners)
    state.winners = winners
    state.over = True
    raise GameOver


def end_game() -> None:
    """Follows the Halt of a win."""
    rules.game_ends()
    between_turns()
