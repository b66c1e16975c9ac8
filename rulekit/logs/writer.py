"""Writes the log of a game that the engine plays."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source
from rulekit.logs.fields import state_fields, written_field
from rulekit.logs.parser import VERSION
from rulekit.logs.values import Values
from rulekit.model.game import Game
from rulekit.model.types import CARD, PILE, PLAYER, Type

Written = dict[str, Any]


def written_settings(game: Game, values: Values) -> Written:
    return {name: values.write(found.type, found.value) for name, found in game.parts.settings.items()}


def log_text(lines: Iterable[Written]) -> str:
    return "".join(json.dumps(line) + "\n" for line in lines)


class LogWriter(Source):
    """Lets `inner` decide everything, and notes it in `lines`."""

    def __init__(self, machine: Machine, values: Values, inner: Source) -> None:
        self.machine = machine
        self.values = values
        self.inner = inner
        values.watch(machine.state)
        self.lines: list[Written] = []

    def play(self, turns: int) -> list[Written]:
        """A game that is not over after so many turns is left unfinished."""
        machine, game, state = self.machine, self.machine.game, self.machine.state
        fields = state_fields(game)
        head = {"rulekit_log": VERSION, "game": game.id, "players": machine.players}
        self.lines = [head | {"settings": written_settings(game, self.values)}]
        machine.start(self)
        while True:
            reported = {name: written_field(game, self.values, f, state) for name, f in fields.items()}
            whose = {"player": state.current + 1} if state.turn else {}
            self.lines.append({"turn": state.turn, **whose, "state": reported})
            if machine.over or state.turn >= turns:
                break
            machine.play_turns(1)
        winners = [seat + 1 for seat in state.winners or ()]
        self.lines.append({"winners": winners} if machine.over else {"unfinished": True})
        return self.lines

    def shuffle(self, cards: list[int]) -> None:
        self.inner.shuffle(cards)

    def reveal(self, request: Reveal) -> int:
        card, piles = self.inner.reveal(request), self.machine.game.parts.piles
        assert card is not None
        line = {"card": self.values.write(CARD, card), "from": self.values.write(PILE, request.pile)}
        if request.onto is not None and piles[request.onto].holder == PLAYER:
            line["player"] = piles[request.onto].owner + 1
        self.lines.append(line)
        return card

    def chance(self, request: Chance) -> int:
        index = self.inner.chance(request)
        value, place = self._option(request.type, request.options, index)
        is_die = request.name != "random"
        self.lines.append({"roll": value, "die": request.name} if is_die else {"random": value, **place})
        return self._first_alike(request.type, request.options, index)

    def pick(self, request: Pick) -> int | None:
        index = self.inner.pick(request)
        if index is not None:
            return self._chose(request, request.seat, request.options, index)
        self.lines.append({"choice": request.choice, "player": request.seat + 1, "value": None})
        return None

    def race(self, request: Race) -> tuple[int, int] | None:
        if answer := self.inner.race(request):
            seat, index = answer
            return seat, self._chose(request, seat, request.options[seat], index)
        self.lines.append({"choice": request.choice, "value": None})
        return None

    def _chose(self, request: Pick | Race, seat: int, options: Sequence[int], index: int) -> int:
        value, place = self._option(request.type, options, index)
        self.lines.append({"choice": request.choice, "player": seat + 1, "value": value, **place})
        return self._first_alike(request.type, options, index)

    def _option(self, of: Type, options: Sequence[int], index: int) -> tuple[Any, Written]:
        """An option as it is written, and its pile if a copy of the card is on offer in another."""
        written, where = self.values.write(of, options[index]), self.machine.state.where
        if of == CARD and len({where[card] for card in self.values.read(of, written) & set(options)}) > 1:
            return written, {"from": self.values.write(PILE, where[options[index]])}
        return written, {}

    def _first_alike(self, of: Type, options: Sequence[int], index: int) -> int:
        """A log cannot tell copies in one pile apart, so whoever reads it takes the first."""
        alike, where = self.values.read(of, self.values.write(of, options[index])), self.machine.state.where
        return next(
            number
            for number, option in enumerate(options)
            if option in alike and (of != CARD or where[option] == where[options[index]])
        )
