"""Prints the log of random games that OpenSpiel plays. The argument is `connect_four` or `mancala`.

OpenSpiel alone decides what is legal, whose turn it is and who wins. This file only translates its numbers.
"""

import json
import os
import sys
from random import Random

import pyspiel


class ConnectFour:
    choice = "landing"

    def discs(self, state):
        """OpenSpiel prints the top row first."""
        marks = "".join(reversed(str(state).split()))
        return {space: {".": None, "x": 1, "o": 2}[mark] for space, mark in enumerate(marks, 1)}

    def space(self, action, state):
        """An action is a column. The disc just dropped is the highest there."""
        discs = self.discs(state)
        return max(space for space in range(action + 1, 43, 7) if discs[space])

    def fields(self, state):
        """Discs never move, so the last position tells all."""
        return {"disc": self.discs(state)} if state.is_terminal() else {}

    def winners(self, state):
        return [seat for seat, result in enumerate(state.returns(), 1) if result > 0]


class Mancala:
    choice = "start"
    # OpenSpiel counts anticlockwise from the second player's store.
    SPACES = (200, 1, 2, 3, 4, 5, 6, 100, 12, 11, 10, 9, 8, 7)

    def space(self, action, state):
        return self.SPACES[action]

    def fields(self, state):
        counts = state.observation_tensor(0)[: len(self.SPACES)]
        return {"space.seeds": dict(zip(self.SPACES, map(int, counts), strict=True))}

    def winners(self, state):
        return [seat for seat, result in enumerate(state.returns(), 1) if result >= 0]


def lines_of(game, translation, random):
    state, turn = game.new_initial_state(), 0
    yield {"rulekit_log": 1, "players": 2}
    while not state.is_terminal():
        mover, action = state.current_player(), random.choice(state.legal_actions())
        state.apply_action(action)
        yield {"choice": translation.choice, "player": mover + 1, "value": translation.space(action, state)}
        if state.is_terminal() or state.current_player() != mover:
            turn += 1
            yield {"turn": turn, "player": mover + 1, "state": translation.fields(state)}
    yield {"winners": translation.winners(state)}


def main(name):
    game, translation = pyspiel.load_game(name), {"connect_four": ConnectFour, "mancala": Mancala}[name]()
    random = Random(int(os.environ.get("RULEKIT_SEED", "0")))
    for _ in range(int(os.environ.get("RULEKIT_GAMES", "1"))):
        print("\n".join(map(json.dumps, lines_of(game, translation, random))))


if __name__ == "__main__":
    main(sys.argv[1])
