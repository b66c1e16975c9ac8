"""Random games on a module with shortcuts, which stops before any game that shows something new."""

from typing import Any

from rulekit.backends.wasm.runtime.games import FINISHED, UNFINISHED, play_game
from rulekit.backends.wasm.runtime.primitives import program, reset_state, scratch, state
from rulekit.conform.bulk.driver.play import GAME_ENDS, count_game, newly_endless, seat_lineup, seek_next_game


def on_condition(number: int, outcome: int, left: Any, right: Any) -> None:
    scratch.is_new |= scratch.unseen[2 * number + outcome]


def skim(games: int) -> None:
    """Until the lane has played so many. A game that traps is not counted either."""
    scratch.is_new = False
    while scratch.games + scratch.skimmed < games:
        lineup = seek_next_game()
        reset_state()
        seat_lineup(lineup)
        ending = play_game(scratch.patience)
        is_new = shows_something_new(ending)
        if is_new:
            return
        scratch.skimmed += 1
        count_game(ending)
        if ending == UNFINISHED:
            newly_endless()


def shows_something_new(ending: int) -> bool:
    is_whole = program.is_conserved()
    if scratch.is_new or not is_whole:
        return True
    for law in range(0, scratch.law_count):
        if state.broken[law] and not scratch.is_known[law]:
            return True
    for at in range(0, scratch.unhit_count):
        if state.hits[scratch.unhit[at]] > 0:
            return True
    return ending != FINISHED and not scratch.is_known[scratch.law_count + GAME_ENDS]
