"""The state that a log may report, field by field."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from attrs import evolve, frozen

from rulekit.core.state import tokens_array
from rulekit.engine.holdings import declared_state, owners
from rulekit.engine.state import State
from rulekit.logs.values import Values
from rulekit.model import logic
from rulekit.model.components import Variable
from rulekit.model.game import Game
from rulekit.model.types import CARD, GAME, NUMBER, PILE, PLAYER, SPACE, YESNO, Type, list_of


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
    tokens = (field for name in game.parts.tokens for field in _tokens(name))
    declared = (_declared(variable, array.name) for variable, array in declared_state(game))
    for field in (*_pawns(game), *tokens, *declared, *_piles(game), *_standing(game)):
        name = f"{field.holder.name}.{field.name}" if field.name in fields else field.name
        fields[name] = evolve(field, name=name)
    return fields


def written_field(game: Game, values: Values, field: Field, state: State) -> Any:
    """One value for the game, a list for the players, and an object for any other holders."""

    def written(owner: int) -> Any:
        value = field.get(state, owner)
        if not field.contents:
            return values.write(field.type, value)
        lying = state.piles[value]
        are_dice = lying and all(values.faces[card] is not None for card in lying)
        have_changed = any(map(values.has_changed, lying)) and not any(state.unseen[card] for card in lying)
        return values.write(list_of(CARD), lying[::-1]) if are_dice or have_changed else len(lying)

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


def _stored(array: str, name: str, meaning: str, holder: Type, of: Type) -> Field:
    return Field(name, f"{meaning}{_each(holder)}.", holder, of, lambda s, owner: s.arrays[array][owner])


def _declared(variable: Variable, array: str) -> Field:
    name, holder, keys = variable.name, variable.holder, len(variable.keys)
    meaning = f"How many {name} lie there" if variable.tokens else f"The rules' `{name}` ({variable.type})"
    if not variable.each:
        return _stored(array, name, meaning, holder, variable.type)

    def cells(state: State, owner: int) -> tuple[Any, ...]:
        return tuple(
            state.arrays[array][owner * keys :][: state.players if variable.each == PLAYER else keys]
        )

    meaning += f" as a list with an item for each {variable.each.name}{_each(holder)}."
    return Field(name, meaning, holder, list_of(variable.type), cells)


def _tokens(name: str) -> Iterator[Field]:
    array, left = tokens_array(name), f"How many {name} are in the box."
    yield _stored(array, name, f"How many {name} are held", PLAYER, NUMBER)
    yield Field(f"box.{name}", left, GAME, NUMBER, lambda state, _: state.arrays[array][state.players])


def _piles(game: Game) -> Iterator[Field]:
    def field(first: int) -> Field:
        pile = game.parts.piles[first]
        meaning = f"The pile's size, its top card or a list of its cards{_each(pile.holder)}."
        return Field(pile.name, meaning, pile.holder, PILE, lambda _, owner: first + owner, contents=True)

    return (field(n) for n, pile in enumerate(game.parts.piles) if pile.owner == 0 and not pile.is_box)


def _standing(game: Game) -> Iterator[Field]:
    used = {type(statement) for statement in game.statements()}
    if logic.MissTurn in used:
        yield _stored("missing_turn", "missing_turn", "Whether the next turn will be missed", PLAYER, YESNO)
    if logic.SitOut in used:
        yield _stored("sitting_out", "sitting_out", "Whether the next race will be sat out", PLAYER, YESNO)
    if logic.Finish in used:
        meaning = f"Whether the player has finished{_each(PLAYER)}."
        yield Field("finished", meaning, PLAYER, YESNO, lambda state, seat: seat in state.finished)
