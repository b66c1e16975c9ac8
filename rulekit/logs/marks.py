"""Holds a log to its word when it marks a card with a player."""

from rulekit.engine.machine import Machine
from rulekit.logs.parser import Line
from rulekit.logs.pending import Difference, Mismatch
from rulekit.logs.values import quoted
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import statements_in
from rulekit.model.types import PLAYER
from rulekit.view.wording import Wording


class Marks:
    """`owners` has each pile's seat, or None if it is no player's."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.state = machine.state
        self.owners = [pile.owner if pile.holder == PLAYER else None for pile in machine.game.parts.piles]
        self._has_hands = any(owner is not None for owner in self.owners)
        self._deals_in_play = _deals_in_play(machine.game)
        self._on_the_way: list[tuple[Line, int]] = []

    def owner(self, pile: int | None) -> int | None:
        return None if pile is None else self.owners[pile]

    def only_drew(self, seat: int | None) -> bool:
        """Where nobody could be dealt the card, a mark may say whose turn it is."""
        if not self._has_hands:
            return True
        return not self._deals_in_play and self.state.turn > 0 and seat == self.state.current

    def expect(self, line: Line, card: int, *, drawn: bool) -> None:
        """The card has not gone to the line's player, but a rule may yet pass it on."""
        if not (drawn and self.only_drew(line.seat)):
            self._on_the_way.append((line, card))

    def note_arrivals(self) -> None:
        where = self.state.where
        self._on_the_way = [(line, c) for line, c in self._on_the_way if self.owners[where[c]] != line.seat]

    def check(self) -> None:
        """By the end of its turn, each marked card must have reached its player."""
        self.note_arrivals()
        astray, self._on_the_way = self._on_the_way, []
        for line, card in astray:
            pile = self.state.where[card]
            if self.owners[pile] is not None or not self.only_drew(line.seat):
                player, place = f"Player {line.data['player']}", Wording.of(self.machine).pile(pile)
                problem = f"The log gives the card {quoted(line.data['card'])} to {player}. The rules do not."
                raise Mismatch("card", line, problem, Difference("card goes to", place, player))


def _deals_in_play(game: Game) -> bool:
    targets = (
        statement.target
        for _, reaction in game.reactions()
        if game.events[reaction.event].builtin != "setup"
        for statement in statements_in(reaction.body)
        if isinstance(statement, logic.Draw)
    )
    return any(
        not isinstance(onto, logic.Held) or game.parts.piles[onto.first].holder == PLAYER for onto in targets
    )
