"""A view as an array of numbers, whose layout depends only on the game and the number of players."""

from collections.abc import Hashable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from rulekit.engine.card_visibility import BACK, BOTH, FRONT
from rulekit.engine.machine import Machine
from rulekit.hosts.environment.actions import value_count
from rulekit.model.types import CARD, NUMBER, PLAYER, SPACE, YESNO
from rulekit.view.build import Onlooker, lookalikes, view_of
from rulekit.view.data import Item, PawnView, PileView, ShownValue, Standing, TokenView, ValueView, View
from rulekit.view.wording import Wording

_STANDINGS = ("reversed", "missing_turn", "sitting_out", "finished")
# Places in the array, and what is added at each.
Entries = list[tuple[int, float]]


class Observations:
    """`names` says what each number is. What a seat may not see is 0."""

    def __init__(self, machine: Machine, actions: int) -> None:
        game, words, seats = machine.game, Wording(machine.game), machine.seats
        self._game, self._words, self._players = game, words, machine.players
        self.names: list[str] = []
        self._runs = {index: run for run, (index, _) in enumerate(game.parts.card_variables)}
        self._starts: dict[Hashable, int] = {}
        # Of each seat's latest view, by identity, as the next one has many of the same items.
        self._latest: list[dict[int, tuple[Item, Entries]]] = [{} for _ in seats]
        # Each way in which a card or a die can look, by its words.
        looks = {
            ("face", at): words.value(game.parts.dice[f.die].type, f.value)
            for at, f in enumerate(game.parts.faces)
        }
        self._looks: dict[tuple[object, int], int] = {}
        cards = {
            (like, sides): words.card(like, sides)
            for sides in (FRONT, BACK, BOTH)
            for like in lookalikes(game, sides)
            if like is not None and machine.faces[like] is None
        }
        texts: dict[tuple[object, str], int] = {}
        for (like, sides), text in (*looks.items(), *cards.items()):
            self._looks[like, sides] = texts.setdefault((sides if like == "face" else like, text), len(texts))
        self._texts = [text for _, text in texts]

        each_seat = [words.player(seat) for seat in seats]
        self._add("seat", "I am", each_seat)
        self._add("current", "the turn is with", each_seat)
        self._add("choice", "I am asked", game.choices)
        self._add("taken", "in this turn I took action", map(str, range(actions)))
        for name, die in game.parts.dice.items():
            self._add(("rolled", name), f"{name} shows", (words.value(die.type, face) for face in die.faces))
        for name in _STANDINGS:
            self._add(name, name, each_seat)
        for shown in game.shown:
            if shown.value.type in (NUMBER, YESNO):
                self._add(("shown", shown.name), shown.name, each_seat)
        for item in view_of(machine, Onlooker.ALL).items:
            if parts := self._parts_of(item):
                self._add(item.id, self._name(item), parts)

    def _add(self, key: Hashable, name: str, parts: Iterable[str]) -> None:
        self._starts[key] = len(self.names)
        self.names += (f"{name} {part}".strip() for part in parts)

    def _name(self, item: Item) -> str:
        name = self._words.belonging(item.holder, item.owner, item.name)
        if isinstance(item, ValueView) and item.variable.each:
            return f"{name} for {self._words.value(item.variable.each, item.index)}"
        return self._words.pawn(item.index) if isinstance(item, PawnView) else name

    def _parts_of(self, item: Item) -> list[str]:
        match item:
            case PileView():
                own = [f"{way} {text}" for way in ("has", "has on top") for text in self._texts]
                # Of the cards' state and tokens, the total for each way that cards look.
                looks, changing = [*self._texts, "hidden cards"], self._game.parts.card_variables
                return ["size", *own, *(f"has {v.name} on {text}" for _, v in changing for text in looks)]
            case ValueView(variable=state) if state.type == CARD:
                return [f"is {text}" for text in self._texts]
            case ValueView(variable=state) if state.type == PLAYER or state.type.is_kind:
                values = range(value_count(self._game, state.type, self._players))
                return [f"is {self._words.value(state.type, value)}" for value in values]
            case ValueView(variable=state) if state.type == SPACE or state.secret or state.initial is None:
                return ["", "is known"]
            case ValueView() | PawnView() | TokenView():
                return [""]
        return []

    def of(self, view: View, seat: int, choice: str | None, taken: Iterable[int]) -> NDArray[np.float32]:
        numbers, starts = [0.0] * len(self.names), self._starts
        marks = [starts["seat"] + seat, *(starts["taken"] + action for action in taken)]
        marks += [] if view.current is None else [starts["current"] + view.current]
        marks += [] if choice is None else [starts["choice"] + [*self._game.choices].index(choice)]
        marks += [starts["rolled", die] + self._game.parts.dice[die].faces.index(f) for die, f in view.rolled]
        for at in marks:
            numbers[at] += 1
        earlier, self._latest[seat] = self._latest[seat], {}
        for item in view.items:
            _, entries = self._latest[seat][id(item)] = earlier.get(id(item)) or (item, self._placed(item))
            for at, number in entries:
                numbers[at] += number
        return np.array(numbers, np.float32)

    def _placed(self, item: Item) -> Entries:
        key = item.name if isinstance(item, Standing) else item.id
        start = self._starts.get(("shown", item.name) if isinstance(item, ShownValue) else key)
        return [] if start is None else [(start + at, number) for at, number in self._entries(item)]

    def _entries(self, item: Item) -> Iterator[tuple[int, float]]:
        match item:
            case ValueView(variable=state):
                if state.type == CARD:
                    yield from ((at, 1) for at, text in enumerate(self._texts) if text == item.value)
                elif item.number is None:
                    return
                elif state.type == PLAYER or state.type.is_kind:
                    yield item.number, 1
                else:
                    yield 0, item.number
                    if state.type == SPACE or state.secret or state.initial is None:
                        yield 1, 1
            case PileView():
                yield 0, len(item.cards)
                for depth, card in enumerate((*item.cards, *item.contents)):
                    look = (card.like, card.sides) if card.face is None else ("face", card.face)
                    if look in self._looks:
                        yield 1 + self._looks[look], 1
                        yield 1 + len(self._texts) + self._looks[look], depth == 0
                    for variable, value in card.state:
                        first = 1 + 2 * len(self._texts) + self._runs[variable] * (len(self._texts) + 1)
                        is_count = self._game.parts.variables[variable].type in (NUMBER, YESNO)
                        number = 0 if value is None else value + (not is_count)
                        yield first + self._looks.get(look, len(self._texts)), number
            case PawnView():
                yield 0, item.space
            case TokenView():
                yield 0, item.count
            case ShownValue():
                yield item.owner, {"yes": 1, "no": 0}[item.text] if item.text.isalpha() else int(item.text)
            case Standing():
                yield item.owner, 1
