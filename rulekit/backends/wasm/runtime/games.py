"""Steps and whole games, as `engine/machine.py` plays them. Each function says how it left the game."""

from rulekit.backends.wasm.runtime.primitives import program, state
from rulekit.core.prelude.primitives import GameOver, RaisedFault
from rulekit.core.state import STARTS

UNFINISHED, FINISHED, FAULTED = range(3)


def play_step() -> int:
    try:
        try:
            program.step()
        except GameOver:
            program.end_game()
    except RaisedFault:
        return FAULTED
    return FINISHED if state.over else UNFINISHED


def play_game(last_turn: int) -> int:
    """Plays on from between any two steps, until the game or that turn is over."""
    try:
        try:
            while state.phase != STARTS and not state.over:
                program.step()
            if not state.over:
                program.play_until(last_turn)
        except GameOver:
            program.end_game()
    except RaisedFault:
        return FAULTED
    return FINISHED if state.over else UNFINISHED
