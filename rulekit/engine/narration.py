"""Tells what happens in a game, step by step, and for each seat only what it may know."""

import re
from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_
from typing import Any

from attrs import evolve, frozen

from rulekit.engine.builtins import transfer
from rulekit.engine.sight import BOTH, Sight
from rulekit.engine.state import State
from rulekit.engine.wording import Wording, capitalised, spaced
from rulekit.model.game import Game, Rule
from rulekit.model.logic import BOX_HOLDER, Do
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PLAYER, YESNO, Type

_UNTOLD = (Do.STOP, Do.FOLLOW, Do.NOTHING)


@frozen
class Step:
    """One thing that happened. `text` is for an onlooker who knows everything; players get `text_for`.

    `kind` is turn, missed, rule, event, draw, cards, shuffle, tokens, move, set, roll, choice, decline,
    order, finish or end. A rule's own step has its sentence as text; the steps that it causes have its
    name in `rule`. `seat` is whose turn it is, and turn 0 is the setup. `cards` has each card that the
    text names, with the sides told, and `spaces` has where a move began and ended.

    `event` says the same as `text` in a form that lasts: a word, then its arguments as `Wording.key`
    spells them. A rule's own step has none.
    """

    turn: int
    seat: int
    kind: str
    text: str
    rule: str = ""
    seat_texts: tuple[str, ...] = ()
    public_text: str = ""
    cards: tuple[tuple[int, int], ...] = ()
    spaces: tuple[int, ...] = ()
    # A rule such as `stop` or `nothing` causes no step, so its sentence has to tell what happened.
    speaks: bool = False
    event: tuple[str, ...] = ()

    def text_for(self, seats: Sequence[int] | None) -> str:
        """What all of `seats` may know, or with None everything."""
        if seats is None or not self.seat_texts:
            return self.text
        texts = {self.seat_texts[seat] for seat in seats}
        return texts.pop() if len(texts) == 1 else self.public_text


@frozen
class Glimpse:
    """A card in a step, with the sides that each seat saw, and those that the onlooker is told."""

    card: int
    sides: tuple[int, ...]
    told: int


class Narrator:
    def __init__(self, game: Game, state: State, sight: Sight, steps: list[Step]) -> None:
        self.game = game
        self.state = state
        self.sight = sight
        self.steps = steps
        self.words = Wording(game)
        self.verb = "moves"
        self.on_step: Callable[[], object] | None = None
        self._rules: list[str] = []
        self._pawns = list(state.pawns)

    def tellers(self) -> dict[str, Callable[..., object]]:
        """What generated code calls when it is compiled to trace."""
        state, words = self.state, self.words
        return {
            "enter_rule": self._enter_rule,
            "leave_rule": self._leave_rule,
            "tell_event": self._event,
            "tell_set": self._set,
            "tell_transfer": self._transfer,
            "tell_go_again": lambda: (
                None if state.ended else self.tell("order", ("go_again",), f"{self.actor} will go again")
            ),
            "tell_end_turn": lambda: self.tell(
                "order", ("end_turn",), f"{self.actor} may not go on this turn"
            ),
            "tell_pass_turn": self._pass_turn,
            "tell_miss_turn": lambda seat: self.tell(
                "order", ("miss_turn", words.key(PLAYER, seat)), f"{words.player(seat)} will miss a turn"
            ),
        }

    @property
    def actor(self) -> str:
        return self.words.player(self.state.current)

    def begin(self) -> None:
        """Forgets the story so far, and takes the state as it is."""
        self.steps.clear()
        self._rules.clear()
        self._pawns[:] = self.state.pawns

    def pause(self) -> None:
        self.catch_up()
        self._rules.clear()

    def catch_up(self) -> None:
        """A walk is told when something next happens, as only then is it known how far it went."""
        for pawn, (origin, space) in enumerate(zip(self._pawns, self.state.pawns, strict=True)):
            if origin != space:
                self._pawns[pawn] = space
                way = f"from {self.words.space(origin)} to {self.words.space(space)}"
                event = "move", self.words.key(PAWN, pawn), str(origin), str(space)
                self._add("move", event, [f"{self.words.pawn(pawn)} {self.verb} {way}"], (origin, space))
        self.verb = "moves"

    def tell(
        self, kind: str, event: Sequence[str], *parts: str | Glimpse, spaces: tuple[int, ...] = ()
    ) -> None:
        self.catch_up()
        self._add(kind, event, parts, spaces)

    def _add(
        self, kind: str, event: Sequence[str], parts: Sequence[str | Glimpse], spaces: tuple[int, ...] = ()
    ) -> None:
        def text(sides: Callable[[Glimpse], int]) -> str:
            pieces = (p if isinstance(p, str) else self.words.card(p.card, sides(p)) for p in parts)
            return capitalised("".join(pieces)) + "."

        def text_of(seat: int) -> str:
            return text(lambda glimpse: glimpse.sides[seat])

        state, rule = self.state, self._rules[-1] if self._rules else ""
        cards = tuple((part.card, part.told) for part in parts if isinstance(part, Glimpse))
        told = text(lambda glimpse: glimpse.told)
        step = Step(
            state.turn, state.current, kind, told, rule, cards=cards, spaces=spaces, event=tuple(event)
        )
        if cards:
            public = text(lambda glimpse: reduce(and_, glimpse.sides))
            step = evolve(step, seat_texts=tuple(map(text_of, range(state.players))), public_text=public)
        self._record(step)

    def _record(self, step: Step) -> None:
        self.steps.append(step)
        if self.on_step:
            self.on_step()

    def glimpse(self, card: int, earlier: Glimpse | None = None) -> Glimpse:
        """What shows of a card now, or if nothing does, what showed of it a moment `earlier`."""
        now = [self.sight.sides(card, seat) for seat in range(self.state.players)]
        sides = tuple(side or (earlier.sides[seat] if earlier else 0) for seat, side in enumerate(now))
        return Glimpse(card, sides, max(now) or (earlier.told if earlier else BOTH))

    def shown(self, of: Type, value: Any) -> str | Glimpse:
        return self.glimpse(value) if of == CARD and value is not None else self.words.value(of, value)

    def turn_begins(self, seat: int) -> None:
        missed = self.state.missing_turn[seat]
        kind = "missed" if missed else "turn"
        self.tell(
            kind,
            (kind, self.words.key(PLAYER, seat)),
            self.actor + (" misses this turn" if missed else "'s turn"),
        )

    def _pass_turn(self) -> None:
        """Said before anything has happened in a turn, it is a mere default, and would only confuse."""
        latest = next((step.kind for step in reversed(self.steps) if step.kind != "rule"), "")
        if latest != "turn" or self.state.next != self.state.current:
            event = "pass_turn", self.words.key(PLAYER, self.state.next)
            self.tell("order", event, f"{self.words.player(self.state.next)} is to play next")

    def _enter_rule(self, rule: Rule) -> None:
        self.catch_up()
        self._rules.append(rule.name)
        speaks = any(s.do in _UNTOLD for reaction in rule.reactions for s in reaction.body)
        self._record(
            Step(self.state.turn, self.state.current, "rule", rule.sentence, rule.name, speaks=speaks)
        )

    def _leave_rule(self) -> None:
        self.catch_up()
        self._rules.pop()

    def _event(self, index: int, *values: int) -> None:
        slots = iter(values)
        phrase = self.game.events[index].phrase
        parts = [
            spaced(part) if isinstance(part, str) else self.shown(part.type, next(slots)) for part in phrase
        ]
        slots = iter(values)
        keys = [part if isinstance(part, str) else self.words.key(part.type, next(slots)) for part in phrase]
        self.tell("event", ("event", *keys), *[piece for part in parts for piece in (" ", part)][1:])

    def _set(self, index: int, holder: int, value: int | None) -> None:
        variable, values = self.game.parts.variables[index], self.state.variables[index]
        # Whether a card is the same as before would give a hidden card away.
        changed, values[holder] = values[holder] != value or variable.type == CARD, value
        if changed:
            name = self.words.label(variable.name)
            name = f'"{name}"' if variable.type == YESNO else name
            thing = self.words.belonging(variable.holder, holder, name)
            if variable.holder == GAME and not self.game.parts.look(variable.name).label:
                # Without a label it may be no noun, as with `came_from`.
                thing = name = f'"{spaced(variable.name)}"'
            verb = (
                "are"
                if variable.type == NUMBER and re.search("[^sui]s$", name.partition(" of ")[0])
                else "is"
            )
            whose = "" if variable.holder == GAME else self.words.key(variable.holder, holder)
            key = "none" if value is None else self.words.key(variable.type, value)
            self.tell(
                "set",
                ("set", variable.name, whose, key),
                f"{thing} {verb} now ",
                self.shown(variable.type, value),
            )

    def _transfer(self, name: str, counts: list[int], amount: int, giver: int, taker: int) -> None:
        words = self.words
        moved = transfer(counts, amount, giver, taker)
        if amount <= 0:
            return
        holders = ("box" if seat == BOX_HOLDER else words.key(PLAYER, seat) for seat in (giver, taker))
        event = "tokens", name, *holders, str(moved)
        what = words.tokens(name, moved) + (", as there are no more" if moved < amount else "")
        if giver == BOX_HOLDER and taker != BOX_HOLDER:
            self.tell("tokens", event, f"{words.player(taker)} gets {what} (now {counts[taker]})")
        elif taker == BOX_HOLDER and giver != BOX_HOLDER:
            self.tell("tokens", event, f"{words.player(giver)} pays {what} (now {counts[giver]})")
        elif giver != taker:
            self.tell("tokens", event, f"{words.player(giver)} gives {what} to {words.player(taker)}")
