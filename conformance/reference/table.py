"""Luck, the players' reflexes and the log: all that the reference games get from outside."""

import json
import os
import random

# How often the players of a game misjudge a card: never, now and then, or as often as not.
CARELESSNESS = (0.0, 0.1, 0.5)


class Table:
    """Seats count from 0 here, and from 1 in the log."""

    def __init__(self, players, seed, carelessness):
        self.players = players
        self.random = random.Random(seed)
        self.carelessness = carelessness
        self.turns = 0
        self.lines = [{"rulekit_log": 1, "players": players}]

    def draw(self, pile):
        """Taking any card at random is the same as taking the top card of a shuffled pile."""
        card = pile.pop(self.random.randrange(len(pile)))
        self.lines.append({"card": card})
        return card

    def deal(self, pile, seat):
        card = self.draw(pile)
        self.lines[-1]["player"] = seat + 1
        return card

    def any_seat(self):
        seat = self.random.randrange(self.players)
        self.lines.append({"random": seat + 1})
        return seat

    def next_slap(self, waiting, within_reach, fits):
        """The seat that slaps next and its card, or None. Whoever has had their try leaves `waiting`."""
        while waiting:
            seat = waiting.pop(self.random.randrange(len(waiting)))
            tempting = [
                card
                for card in within_reach(seat)
                if fits(seat, card) != (self.random.random() < self.carelessness)
            ]
            if tempting:
                card = self.random.choice(tempting)
                self.lines.append({"choice": "slap", "player": seat + 1, "value": card})
                return seat, card
        return None

    def end_turn(self, seat, state):
        self.turns += 1
        self.lines.append({"turn": self.turns, "player": seat + 1, "state": state})

    def end_game(self, winners):
        self.lines.append({"winners": [seat + 1 for seat in winners]})

    def give_up(self):
        self.lines.append({"unfinished": True})


def main(play):
    """Plays the games that `rulekit conform --against` asks for, and prints their log."""
    players = int(os.environ.get("RULEKIT_PLAYERS", 2))
    seed = os.environ.get("RULEKIT_SEED", "0")
    settings = json.loads(os.environ.get("RULEKIT_SETTINGS", "{}"))
    for number in range(int(os.environ.get("RULEKIT_GAMES", 1))):
        table = Table(players, f"{seed} {number}", CARELESSNESS[number % len(CARELESSNESS)])
        play(table, **settings)
        for line in table.lines:
            print(json.dumps(line))
