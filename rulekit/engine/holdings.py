"""Walks the part of the state table that a rule file declares, one holder's value at a time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from attrs import frozen

from rulekit.core.state import VARIABLES, Array, Seen, state_table
from rulekit.engine.state import Position, State
from rulekit.model.game import Game
from rulekit.model.types import PAWN, PLAYER, SPACE, Type


@frozen
class Holding:
    """`name` is the rule file's."""

    name: str
    array: Array
    owner: int

    def value_in(self, table: State | Position) -> Any:
        return table.arrays[self.array.name][self.owner]

    def is_seen_by(self, seats: Sequence[int]) -> bool:
        seen = self.array.seen
        return seen is Seen.BY_ALL or (seen is Seen.BY_OWNER and set(seats) == {self.owner})


def declared_state(game: Game) -> Iterator[tuple[str, Array]]:
    return ((a.name.partition(".")[2], a) for a in state_table(game) if a.name.startswith(VARIABLES))


def owners(game: Game, holder: Type, players: int) -> Sequence[int]:
    """The holders that are in play."""
    parts = game.parts
    if holder.is_kind:
        return range(len(parts.kinds[holder.name].values))
    if holder == PAWN:
        return parts.pawns_in_play(players)
    return list(parts.spaces) if holder == SPACE else range(players if holder == PLAYER else 1)


@lru_cache(maxsize=8)
def holdings(game: Game, players: int) -> Sequence[Holding]:
    return [
        Holding(name, array, owner)
        for name, array in declared_state(game)
        for owner in sorted(owners(game, array.holder, players))
    ]
