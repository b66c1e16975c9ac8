"""Random play of OpenSpiel's `pig`, driven from Python. Needs the `benchmark` extra."""

from random import Random

import pyspiel

GAME = pyspiel.load_game("pig")


def play(players: int, generator: Random) -> int:
    """Plays one game, and returns how many choices and rolls it took."""
    assert players == GAME.num_players()
    state, random = GAME.new_initial_state(), generator.random
    while actions := state.legal_actions():
        state.apply_action(actions[int(random() * len(actions))])
    return int(state.move_number())
