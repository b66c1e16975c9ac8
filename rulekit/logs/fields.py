"""The state that a log may report, field by field."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

from rulekit.engine.state import State
from rulekit.logs.values import Values
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.types import GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of


@frozen
class Field:
    """`get` gives one holder's value. A `contents` field gives a pile, and stands for the cards in it."""

    name: str
    meaning: str
    holder: Type
    type: Type
    get: Callable[[State, int], Any]
    contents: bool = False


def state_fields(game: Game) -> Mapping[str, Field]:
    """A name that is taken already gets its holder in front, as in `player.score`."""
    fields: dict[str, Field] = {}
    for field in (*_pawns(game), *_tokens(game), *_variables(game), *_piles(game), *_standing(game)):
        name = f"{field.holder.name}.{field.name}" if field.name in fields else field.name
        fields[name] = evolve(field, name=name)
    return fields


def owners(game: Game, holder: Type, players: int) -> Sequence[int]:
    parts = game.parts
    if holder.is_kind:
        return range(len(parts.kinds[holder.name].values))
    if holder == PAWN:
        return parts.pawns_in_play(players)
    return list(parts.spaces) if holder == SPACE else range(players if holder == PLAYER else 1)


def written_field(game: Game, values: Values, field: Field, state: State) -> Any:
    """One value for the game, a list for the players, and an object for any other holders."""

    def written(owner: int) -> Any:
        value = field.get(state, owner)
        return len(state.piles[value]) if field.contents else values.write(field.type, value)

    holders = owners(game, field.holder, state.players)
    if field.holder in (GAME, PLAYER):
        return written(0) if field.holder == GAME else [written(seat) for seat in holders]
    return {values.words.key(field.holder, owner): written(owner) for owner in holders}


def _each(holder: Type) -> str:
    if holder in (GAME, PLAYER):
        return "" if holder == GAME else ", for each player in seat order"
    return f", for each {holder.name} by its {'number' if holder == SPACE else 'name'}"


def _pawns(game: Game) -> Iterator[Field]:
    groups: dict[tuple[str, Type, bool], dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, pawn in enumerate(game.parts.pawns):
        holder = GAME if pawn.owner is None else PLAYER
        groups[pawn.name, holder, bool(pawn.ordinal)][pawn.owner or 0].append(index)
    for (name, holder, several), pawns in groups.items():
        yield _pawn_field(name, holder, several, pawns)


def _pawn_field(name: str, holder: Type, several: bool, pawns: Mapping[int, list[int]]) -> Field:
    if several:
        meaning = f"The spaces of pawn 1, pawn 2 and so on{_each(holder)}."
        return Field(
            "pawns", meaning, holder, list_of(SPACE), lambda s, own: tuple(s.pawns[p] for p in pawns[own])
        )
    meaning = f"The space that the {name} is on{_each(holder)}."
    return Field(name, meaning, holder, SPACE, lambda state, owner: state.pawns[pawns[owner][0]])


def _tokens(game: Game) -> Iterator[Field]:
    def fields(number: int, name: str) -> Iterator[Field]:
        held, left = f"How many {name} are held{_each(PLAYER)}.", f"How many {name} are in the box."
        yield Field(name, held, PLAYER, NUMBER, lambda state, seat: state.tokens[number][seat])
        yield Field(f"box.{name}", left, GAME, NUMBER, lambda state, _: state.tokens[number][-1])

    for number, name in enumerate(game.parts.tokens):
        yield from fields(number, name)


def _variables(game: Game) -> Iterator[Field]:
    def field(number: int) -> Field:
        found = game.parts.variables[number]
        meaning = f"The rules' `{found.name}` ({found.type}){_each(found.holder)}."
        return Field(found.name, meaning, found.holder, found.type, lambda s, own: s.variables[number][own])

    return map(field, range(len(game.parts.variables)))


def _piles(game: Game) -> Iterator[Field]:
    def field(first: int) -> Field:
        pile = game.parts.piles[first]
        meaning = f"The pile's size, its top card or a list of its cards{_each(pile.holder)}."
        return Field(pile.name, meaning, pile.holder, PILE, lambda _, owner: first + owner, contents=True)

    return (field(n) for n, pile in enumerate(game.parts.piles) if pile.owner == 0 and not pile.is_box)


def _standing(game: Game) -> Iterator[Field]:
    used = {type(statement) for statement in game.statements()}
    if logic.MissTurn in used:
        meaning = f"Whether the next turn will be missed{_each(PLAYER)}."
        yield Field("missing_turn", meaning, PLAYER, YESNO, lambda state, seat: state.missing_turn[seat])
    if logic.Finish in used:
        meaning = f"Whether the player has finished{_each(PLAYER)}."
        yield Field("finished", meaning, PLAYER, YESNO, lambda state, seat: seat in state.finished)
