"""Makes the view of a position. This is the one place that decides what a viewer sees of it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache, partial
from typing import Any

from attrs import evolve

from rulekit.engine.card_visibility import BOTH, FRONT, NEITHER, SIDES, Sight
from rulekit.engine.holdings import Holding, holdings, owners
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.offered import is_by_lot
from rulekit.engine.sources import Pick, Race
from rulekit.engine.state import Position, State
from rulekit.model.components import ALWAYS, Pile, Variable
from rulekit.model.game import Game
from rulekit.model.logic import Transfer
from rulekit.model.rule_analysis import is_won_by_finishing, searched_piles
from rulekit.model.types import BOX, CARD, GAME, NUMBER, PLAYER, SPACE, YESNO, Type
from rulekit.view.card_marks import marks_of, shown_state, with_marks
from rulekit.view.data import (
    CardView,
    Item,
    PawnView,
    PileView,
    QuestionView,
    ShownValue,
    Standing,
    TokenView,
    ValueView,
    View,
)
from rulekit.view.hands import sorted_hand
from rulekit.view.history import latest_throw, turned_up
from rulekit.view.options import options_of
from rulekit.view.questions import question
from rulekit.view.wording import Wording, listed

# More numbers than this are asked for, and not listed.
MOST_LISTED = 100
_VALUES_KEPT = 16


class Onlooker(Enum):
    # Whatever any player may see.
    OPEN_HANDS = auto()
    # Face-down cards too, once chance has settled which they are.
    ALL = auto()


Viewer = Sequence[int] | Onlooker


def view_of(machine: Machine, viewer: Viewer, request: Pick | Race | None = None) -> View:
    """What an onlooker sees, or what all of some seats do. `request` is what the game waits for."""
    seats = machine.seats if isinstance(viewer, Onlooker) else viewer
    asked = {request.seat: request.options} if isinstance(request, Pick) else {}
    asked = dict(request.options) if isinstance(request, Race) else asked
    questions, offered = [], set[int]()
    for seat, values in asked.items():
        assert request
        is_listed = (
            request.type != NUMBER or len(values) <= MOST_LISTED or is_by_lot(machine.game, request.choice)
        )
        options = options_of(machine, (seat,), request.choice, values) if is_listed else []
        if seat in seats and (len(seats) == 1 or isinstance(request, Race)):
            numbered = tuple(evolve(option, index=at) for at, option in enumerate(options))
            questions.append(QuestionView(seat, Wording.of(machine).label(request.choice), numbered))
        if seat in seats and request.type == CARD:
            offered |= {machine.state.where[values[option.index]] for option in options if option.thing}
    reader = _Reader(machine.game, machine.state, viewer, machine.names)
    view = reader.view(machine, turned_up(machine, seats), offered)
    return evolve(view, rolled=latest_throw(machine, seats), questions=tuple(questions))


def question_for(machine: Machine, seat: int, choice: str, *, several: bool = False) -> str:
    return question(Wording.of(machine), choice, partial(_values, machine, seat, (seat,)), several=several)


def race_question(machine: Machine, choice: str) -> str:
    """Empty unless `looks` gives one. Everybody reads it, and the player is the one whose turn it is."""
    values = partial(_values, machine, machine.state.current, machine.seats)
    return machine.game.parts.look(choice).question and question(Wording.of(machine), choice, values)


def _values(machine: Machine, seat: int, viewer: Viewer) -> dict[str, str]:
    """What a question may have in braces."""
    words = Wording.of(machine)
    values = {"player": words.player(seat)}
    for name, setting in words.parts.settings.items():
        values[name] = words.value(setting.type, (*setting.by_seat[seat : seat + 1], setting.value)[0])
    return values | _Reader(machine.game, machine.state, viewer, machine.names).values_of(machine, seat)


def view_at(game: Game, position: Position, viewer: Viewer) -> View:
    machine = _machine(game, position.players) if game.shown else None
    if machine:
        machine.state.restore(position)
    return _Reader(game, position, viewer).view(machine)


@lru_cache(maxsize=4)
def _machine(game: Game, players: int) -> Machine:
    return Machine(prepare(game, trace=True), players)


@lru_cache(maxsize=4)
def _central(game: Game) -> frozenset[str]:
    """Where `looks` marks nothing: the game's own state, and its piles that show a card."""
    parts = game.parts
    marked = {name for name, look in parts.looks.items() if look.show == ALWAYS}
    piles = (pile for pile in parts.piles if pile.sight != "down" and not pile.is_box)
    shared: list[Variable | Pile] = [*parts.variables, *piles]
    return frozenset(
        marked or (it.name for it in shared if it.holder == GAME and not parts.is_bookkeeping(it.name))
    )


@lru_cache(maxsize=4)
def _laid_out(game: Game) -> frozenset[str]:
    """Tokens that only pass through the players' hands on their way to the board, or lie on cards alone."""
    held = {it.tokens for it in game.statements() if isinstance(it, Transfer) and it.taker.type == PLAYER}
    heaps = (variable for variable in game.parts.variables if variable.tokens)
    return frozenset(v.name for v in heaps if v.holder == SPACE or (v.holder == CARD and v.name not in held))


@lru_cache(maxsize=4)
def _bookkeeping(game: Game) -> Callable[[str], bool]:
    return cache(game.parts.is_bookkeeping)


@lru_cache(maxsize=16)
def _cells_seen(
    game: Game, players: int, seats: tuple[int, ...] | None, names: tuple[str, ...]
) -> list[tuple[Holding, dict[object, ValueView]]]:
    """Each with the items made of it so far. Few cells change between two views."""
    return [(held, {}) for held in holdings(game, players) if seats is None or held.is_seen_by(seats)]


@lru_cache(maxsize=32)
def lookalikes(game: Game, sides: int) -> list[int | None]:
    """For each card, the first that looks the same on those sides. None if nothing is on them."""
    first: dict[str, int] = {}
    found = []
    for index, card in enumerate(game.parts.cards):
        columns = game.parts.card_sets[card.set_name].columns.values()
        seen = [(column.name, card.cells[column.name]) for column in columns if sides & SIDES[column.side]]
        seen += [("", card.set_name)] if sides & FRONT else []
        found.append(first.setdefault(repr(seen), index) if seen else None)
    return found


class _Reader:
    """It takes cards as they lie, since a look must change nothing: revealing one would ask the source."""

    def __init__(
        self, game: Game, state: State | Position, viewer: Viewer, names: Sequence[str] = ()
    ) -> None:
        self._game, self._parts, self._state, self._viewer = game, game.parts, state, viewer
        self._words = Wording(game, state.arrays.get("faces"), names)
        self._sight = Sight(game.parts, state)
        self._cards_change = bool(game.parts.card_variables)
        self._seats, self._is_bookkeeping = range(state.players), _bookkeeping(game)

    def view(
        self, machine: Machine | None, turned_up: Collection[int] = (), offered: Collection[int] = ()
    ) -> View:
        items: list[Item] = [*self._pawns(), *self._tokens(), *self._values(), *self._standings()]
        items += self._piles(turned_up, offered)
        items += self._shown(machine) if machine and machine.program.mode.trace else ()
        shown = tuple(items if self._viewer is Onlooker.ALL else filter(self._is_shown, items))
        current = self._state.current if self._state.turn else None
        return View(self._state.players, current, shown, central=_central(self._game))

    def values_of(self, machine: Machine, seat: int) -> dict[str, str]:
        """By name: that seat's and the game's, bookkeeping too."""
        held: list[ValueView | ShownValue] = [*self._values(), *self._shown(machine)]
        texts = {item.name: item.text for item in held if item.holder == GAME or item.seat == seat}
        return texts | {item.name: str(item.count) for item in self._tokens() if item.seat == seat}

    def _is_shown(self, item: Item) -> bool:
        if isinstance(item, TokenView):
            return (
                isinstance(self._viewer, Onlooker)
                or bool(item.count)
                or item.name not in _laid_out(self._game)
            )
        if not self._is_bookkeeping(item.name):
            return True
        return isinstance(item, ShownValue | Standing) or (isinstance(item, PileView) and item.is_offered)

    def _sides(self, card: int) -> int:
        if not isinstance(self._viewer, Onlooker):
            return self._sight.sides_for_all(card, self._viewer)
        if self._state.unseen[card]:
            return NEITHER
        return BOTH if self._viewer is Onlooker.ALL else max(self._sight.sides(card, s) for s in self._seats)

    def _card(self, card: int, sides: int, usual_set: str | None) -> CardView:
        face, text = self._words.faces[card], self._words.card(card, sides)
        if (like := lookalikes(self._game, sides)[card]) is not None:
            set_name = self._parts.cards[like].set_name
            return CardView(text, set_name, face is not None, like, sides, face if sides & FRONT else None)
        # A die cannot pass for a card.
        sets = [
            name for name, found in self._parts.card_sets.items() if bool(found.faces) == (face is not None)
        ]
        return CardView(text, usual_set if usual_set in sets else sets[0], face is not None)

    def _marked(self, card: int, sides: int, usual_set: str | None) -> CardView:
        seen = self._card(card, sides, usual_set)
        if not self._cards_change:
            return seen
        state = shown_state(
            self._parts, self._state, card, front=bool(self._sides(card) & FRONT), tokens=True
        )
        marks = marks_of(self._words, state)
        return evolve(seen, text=with_marks(seen.text, marks), marks=marks, state=state)

    def _contents(self, pile: int) -> tuple[CardView, ...]:
        if not isinstance(self._viewer, Onlooker) and {*self._viewer} != {self._parts.piles[pile].owner}:
            return ()
        cards = (self._card(card, BOTH, None) for card in self._state.piles[pile])
        return tuple(sorted(cards, key=lambda card: (card.like or 0, card.face or 0)))

    def _piles(self, turned_up: Collection[int], offered: Collection[int]) -> Iterator[PileView]:
        for index, pile in enumerate(self._parts.piles):
            if pile.is_box or pile.owner not in owners(self._game, pile.holder, self._state.players):
                continue
            is_exact = self._viewer is Onlooker.ALL
            hand = [] if is_exact else sorted_hand(self._game, self._state, index, self._sides)
            cards = tuple(
                self._marked(card, BOTH if index in turned_up else self._sides(card), pile.starts_with)
                for card in hand or reversed(self._state.piles[index])
            )
            is_held = pile.sight == "owner" or (pile.sight == "up" and pile.holder == PLAYER)
            yield PileView(
                *(pile.name, pile.holder, pile.owner, index, self._words.label(pile.name), not cards),
                cards,
                is_public=pile.sight not in ("down", "owner"),
                is_hand=is_held or any(card.is_die for card in cards),
                is_searched=index in searched_piles(self._game),
                is_offered=index in offered,
                is_sorted=bool(hand),
                contents=self._contents(index) if pile.is_known and not is_exact else (),
            )

    def _pawns(self) -> Iterator[PawnView]:
        for index in self._parts.pawns_in_play(self._state.players):
            pawn, space = self._parts.pawns[index], self._state.pawns[index]
            holder, label = GAME if pawn.owner is None else PLAYER, self._words.label(pawn.name)
            yield PawnView(pawn.name, holder, pawn.owner or 0, index, label, space == pawn.start, space)

    def _tokens(self) -> Iterator[TokenView]:
        holders = [*((PLAYER, seat) for seat in self._seats), (BOX, 0)]
        for name, counts in zip(self._parts.tokens, self._state.tokens, strict=True):
            for (holder, owner), count in zip(holders, counts, strict=True):
                label, is_idle = self._words.tokens(name, count), holder == PLAYER and not count
                yield TokenView(name, holder, owner, 0, label, is_idle, count)

    def _values(self) -> Iterator[ValueView]:
        seats = None if isinstance(self._viewer, Onlooker) else tuple(self._viewer)
        arrays = self._state.arrays
        for held, made in _cells_seen(self._game, self._state.players, seats, tuple(self._words.names)):
            stored = arrays[held.array.name][held.slot]
            if not (item := made.get(stored)):
                item = self._value(held, stored)
                # What shows of a card depends on where it lies.
                if held.variable.type != CARD and len(made) < _VALUES_KEPT:
                    made[stored] = item
            yield item

    def _value(self, held: Holding, stored: Any) -> ValueView:
        state = held.variable
        value = bool(stored) if state.type == YESNO else self._text(state.type, stored)
        about = state.name, state.holder, held.owner, held.key, self._words.label(state.name)
        return ValueView(
            *about, stored == state.initial, state, value, None if state.type == CARD else stored
        )

    def _standings(self) -> Iterator[Standing]:
        state = self._state
        if state.arrays.get("way_round", [1])[0] < 0:
            yield Standing("reversed", GAME, 0, 0, "play goes the other way", False)
        for seat in self._seats:
            if state.missing_turn[seat]:
                yield Standing("missing_turn", PLAYER, seat, 0, "misses the next turn", False)
            if state.sitting_out[seat]:
                yield Standing("sitting_out", PLAYER, seat, 0, "sits out the next race", False)
        for place, seat in enumerate(state.finished, 1):
            label = f"finished in place {place}" if is_won_by_finishing(self._game) else "takes no more turns"
            yield Standing("finished", PLAYER, seat, 0, label, False)

    def _shown(self, machine: Machine) -> Iterator[ShownValue]:
        """One that is none, or meets a fault, is left out for the moment."""
        seats = self._seats if isinstance(self._viewer, Onlooker) else self._viewer
        for shown in self._game.shown:
            holder = GAME if shown.player is None else PLAYER
            for owner in owners(self._game, holder, self._state.players):
                values = [machine.shown(shown.name, seat, owner) for seat in seats]
                if isinstance(self._viewer, Onlooker):
                    values = [value for value in values if value is not None][-1:] or [None]
                # What two players remember may differ.
                if values[0] is not None and all(value == values[0] for value in values):
                    text = self._text(shown.value.type, values[0])
                    about = shown.name, holder, owner, 0, shown.label
                    yield ShownValue(*about, text in ("0", "nothing", "no"), text, shown.is_repeat)

    def _text(self, of: Type, value: Any) -> str:
        """Of a card, only the sides that show. Its back alone would tell which card lies on top."""
        if of.innermost != CARD or value is None:
            return self._words.value(of, value)
        if of.item:
            return listed([self._text(of.item, item) for item in value]) or "nothing"
        sides = self._sides(value)
        return self._words.card(value, sides if sides & FRONT else NEITHER)
