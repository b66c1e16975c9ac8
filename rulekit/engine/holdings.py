"""Walks the part of the state that a rule file declares, one holder's value at a time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from attrs import frozen

from rulekit.core.state import Array, Seen, state_arrays, variable_array
from rulekit.engine.state import Position, State
from rulekit.model.components import Variable
from rulekit.model.game import Game
from rulekit.model.types import CARD, PAWN, PLAYER, SPACE, Type


@frozen
class Holding:
    """One cell of the state. `key` is which of its owner's, for state `for each`."""

    variable: Variable
    array: Array
    slot: int
    owner: int
    key: int

    def value_in(self, state: State | Position) -> Any:
        return state.arrays[self.array.name][self.slot]

    def is_seen_by(self, seats: Sequence[int]) -> bool:
        seen = self.array.seen
        return seen is Seen.BY_ALL or (seen is Seen.BY_OWNER and set(seats) == {self.owner})


def declared_state(game: Game) -> Iterator[tuple[Variable, Array]]:
    """Without that of cards, which goes wherever they do."""
    arrays = {array.name: array for array in state_arrays(game)}
    held = (variable for variable in game.parts.variables if variable.holder != CARD)
    return ((variable, arrays[variable_array(variable)]) for variable in held)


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
        Holding(variable, array, owner * len(variable.keys) + place, owner, key)
        for variable, array in declared_state(game)
        for owner in sorted(owners(game, array.holder, players))
        for place, key in enumerate(range(players) if variable.each == PLAYER else variable.keys)
    ]
