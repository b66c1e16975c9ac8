"""Prints the log of random games that OpenSpiel plays. The argument is one of its names for a game.

OpenSpiel alone decides what is legal, whose turn it is and who wins. This file only translates its numbers.
"""

import json
import os
import sys
from random import Random

import pyspiel


class Translation:
    def choices(self, action, was_choosing, state):
        """`was_choosing` says that the same player made the action before. `state` is the one after."""
        return [(self.choice, self.space(action, state))]

    def winners(self, state):
        return [seat for seat, result in enumerate(state.returns(), 1) if result > 0]


class ConnectFour(Translation):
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


class Hex(Translation):
    """OpenSpiel prints its first row on top, so its board is ours upside down."""

    choice = "cell"
    # Other letters stand for stones that are joined to a side.
    OWNERS = {".": None} | dict.fromkeys("xyzX", 1) | dict.fromkeys("opqO", 2)

    def space(self, action, state):
        return action + 1

    def fields(self, state):
        if not state.is_terminal():
            return {}
        return {"stone": {space: self.OWNERS[mark] for space, mark in enumerate(str(state).split(), 1)}}


class Morris(Translation):
    POINTS = 24

    def choices(self, action, was_choosing, state):
        if action < self.POINTS:
            return [("capture" if was_choosing else "landing", action + 1)]
        start, end = divmod(action - self.POINTS, self.POINTS)
        return [("lifting", start + 1), ("landing", end + 1)]

    def fields(self, state):
        drawing, _, counts = str(state).partition("\n\n")
        men = ({".": None, "W": 1, "B": 2}[mark] for mark in drawing if mark in ".WB")
        said = dict(line.split(": ") for line in counts.splitlines())
        in_hand, left = ([*map(int, said[name].split())] for name in ("Men to deploy", "Num men"))
        return {"man": dict(enumerate(men, 1)), "in_hand": in_hand, "left": left}


class Mancala(Translation):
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
    state, turn, mover = game.new_initial_state(), 0, None
    yield {"rulekit_log": 1, "players": 2}
    while not state.is_terminal():
        was_choosing = mover == state.current_player()
        mover, action = state.current_player(), random.choice(state.legal_actions())
        state.apply_action(action)
        for choice, value in translation.choices(action, was_choosing, state):
            yield {"choice": choice, "player": mover + 1, "value": value}
        if state.is_terminal() or state.current_player() != mover:
            turn += 1
            yield {"turn": turn, "player": mover + 1, "state": translation.fields(state)}
    yield {"winners": translation.winners(state)}


def main(name):
    known = {"connect_four": ConnectFour, "mancala": Mancala, "hex": Hex, "nine_mens_morris": Morris}
    game, translation = pyspiel.load_game(name), known[name]()
    random = Random(int(os.environ.get("RULEKIT_SEED", "0")))
    for _ in range(int(os.environ.get("RULEKIT_GAMES", "1"))):
        print("\n".join(map(json.dumps, lines_of(game, translation, random))))


if __name__ == "__main__":
    main(sys.argv[1])
