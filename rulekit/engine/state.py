"""Everything that changes in a game, and plain copies of it."""

from typing import Any, NoReturn

from attrs import field, frozen

from rulekit import limits
from rulekit.engine.sources import Source
from rulekit.errors import LimitReached, Overworked
from rulekit.model.game import Game
from rulekit.model.holdings import holder_count


class GameOver(BaseException):
    """Unwinds every rule under way. The state already says who won."""


class TooDeep(Exception):
    """Events are nested past the limit. The traceback shows which rules did it."""


@frozen
class Position:
    """The state between turns. Two positions are equal whatever turn and round it is.

    A pile's top card is its last. `tokens` has each player's count and then the box's. `unseen` has
    the shuffled cards whose order is still open, by shuffle.
    """

    piles: tuple[tuple[int, ...], ...]
    unseen: frozenset[frozenset[int]]
    pawns: tuple[int, ...]
    tokens: tuple[tuple[int, ...], ...]
    variables: tuple[tuple[int | None, ...], ...]
    missing_turn: tuple[bool, ...]
    finished: tuple[int, ...]
    next: int
    yet_to_play: int
    winners: tuple[int, ...] | None
    current: int = field(eq=False)
    turn: int = field(eq=False)
    round: int = field(eq=False)


class State:
    """Lists are changed in place, because generated code holds on to them."""

    source: Source

    def __init__(self, game: Game, players: int) -> None:
        parts = game.parts
        self.players = players
        self.piles: list[list[int]] = [[] for _ in parts.piles]
        self.where = [0] * len(parts.cards)
        self.unseen: dict[int, list[int]] = {}
        self.pawns = [parts.tracks[pawn.track].spaces[0] for pawn in parts.pawns]
        self.tokens = [[0] * players + [tokens.count] for tokens in parts.tokens.values()]
        self.variables = [
            [found.initial] * holder_count(parts, found.holder, players) for found in parts.variables
        ]
        self.missing_turn = [False] * players
        self.finished: list[int] = []
        self.current = self.next = self.turn = 0
        self.round = 1
        # One bit for each seat that has not had its turn in this round.
        self.yet_to_play = (1 << players) - 1
        self.winners: tuple[int, ...] | None = None
        # These matter only within a turn. `again` is the site of the statement that said so.
        self.again = 0
        self.ended = False
        self.work = self.law_work = limits.WORK_PER_TURN
        self.depth = 0
        # While a law, a bot or a report runs: which of them, and the work that the turn has left.
        self._aside = ""
        self._turn_work = 0
        self.moves = [0] * len(parts.pawns)

        homes = {pile.starts_with: index for index, pile in enumerate(parts.piles)}
        for cards in parts.card_sets.values():
            home = homes.get(cards.name, cards.box)
            self.piles[home] += reversed(cards.cards)
            self.where[cards.cards.start : cards.cards.stop] = [home] * len(cards.cards)
        changing: list[list[Any]] = [
            *self.piles,
            self.where,
            self.pawns,
            *self.tokens,
            *self.variables,
            self.missing_turn,
        ]
        self._fresh = [(values, values[:]) for values in [*changing, self.finished]]

    def reset(self) -> None:
        for values, fresh in self._fresh:
            values[:] = fresh
        self.unseen.clear()
        self.current = self.next = self.turn = 0
        self.round = 1
        self.yet_to_play = (1 << self.players) - 1
        self.winners = None
        self.work = self.law_work = limits.WORK_PER_TURN

    def position(self) -> Position:
        groups = {id(group): group for group in self.unseen.values()}
        return Position(
            piles=tuple(map(tuple, self.piles)),
            unseen=frozenset(map(frozenset, groups.values())),
            pawns=tuple(self.pawns),
            tokens=tuple(map(tuple, self.tokens)),
            variables=tuple(map(tuple, self.variables)),
            missing_turn=tuple(self.missing_turn),
            finished=tuple(self.finished),
            next=self.next,
            yet_to_play=self.yet_to_play,
            winners=self.winners,
            current=self.current,
            turn=self.turn,
            round=self.round,
        )

    def restore(self, position: Position) -> None:
        for index, cards in enumerate(position.piles):
            self.piles[index][:] = cards
            for card in cards:
                self.where[card] = index
        self.unseen.clear()
        for group in position.unseen:
            self.unseen.update(dict.fromkeys(group, sorted(group)))
        self.pawns[:] = position.pawns
        for counts, saved_counts in zip(self.tokens, position.tokens, strict=True):
            counts[:] = saved_counts
        for values, saved_values in zip(self.variables, position.variables, strict=True):
            values[:] = saved_values
        self.missing_turn[:] = position.missing_turn
        self.finished[:] = position.finished
        self.next, self.yet_to_play, self.winners = position.next, position.yet_to_play, position.winners
        self.current, self.turn, self.round = position.current, position.turn, position.round

    def spend(self, units: int) -> None:
        self.work -= units
        if self.work < 0:
            self.overworked()

    def overworked(self) -> NoReturn:
        limit = f"the limit of {limits.WORK_PER_TURN:,} units of work"
        if not self._aside:
            raise Overworked(f"This turn does not end within {limit}.")
        who = "The laws of this turn take" if self._aside == "law" else f"This {self._aside} takes"
        raise LimitReached(f"{who} more than {limit}.")

    def step_aside(self, role: str) -> None:
        """Until `step_back`, work is that of a law, a bot or a report, and not the game's."""
        self._aside, self._turn_work = role, self.work
        self.work = self.law_work if role == "law" else limits.WORK_PER_TURN

    def step_back(self) -> None:
        if self._aside == "law":
            self.law_work = self.work
        self._aside, self.work = "", self._turn_work

    def enter_event(self) -> None:
        """For an event that a statement raises and a rule hears. The caller lowers `depth` afterwards."""
        self.spend(limits.STEP_COST)
        self.depth += 1
        if self.depth > limits.EVENT_DEPTH:
            raise TooDeep
