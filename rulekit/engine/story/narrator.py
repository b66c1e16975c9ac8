"""Words the core's events. This is the one place where the story gets its English."""

import re
from collections.abc import Iterable, Sequence

from rulekit.core.program import Program
from rulekit.engine.sight import Sight
from rulekit.engine.state import State
from rulekit.engine.story.phrases import Form
from rulekit.engine.story.steps import Glimpse, Step, StepWriter
from rulekit.engine.story.wording import counted, listed, spaced
from rulekit.model import logic
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PILE, PLAYER, YESNO

# These cause no step, so their rule's sentence has to tell what happened.
_UNTOLD = (logic.Stop, logic.Follow, logic.Nothing)


class Narrator(StepWriter):
    """`on_KIND` takes the arguments of the core's `Emit(KIND)`."""

    def __init__(self, program: Program, state: State, sight: Sight, steps: list[Step]) -> None:
        super().__init__(program.game, state, sight, steps)
        self._questions = program.questions
        self._piles = program.game.parts.piles
        # What was so just before the change that is told next.
        self._earlier: Glimpse | None = None
        self._earlier_pile: list[int] = []
        self._earlier_homes: dict[int, int] = {}
        self._earlier_value: int | None = None

    @property
    def actor(self) -> str:
        return self.words.player(self.state.current)

    # ---- Rules, events and state

    def on_enter_rule(self, number: int) -> None:
        rule = self.game.rules[number]
        speaks = any(isinstance(found, _UNTOLD) for reaction in rule.reactions for found in reaction.body)
        self.enter_rule(rule, speaks=speaks)

    def on_leave_rule(self) -> None:
        self.leave_rule()

    def on_event(self, index: int, *values: int) -> None:
        slots, parts, keys = iter(values), [], []
        for part in self.game.events[index].phrase:
            value = 0 if isinstance(part, str) else next(slots)
            parts += [" ", spaced(part) if isinstance(part, str) else self.shown(part.type, value)]
            keys.append(part if isinstance(part, str) else self.words.key(part.type, value))
        subject, *deed = self.game.events[index].phrase
        if deed and not isinstance(subject, str) and subject.type == PLAYER and values[0] is not None:
            self.say("event", ("event", *keys), Form.DID, *parts[3:], who=self.words.player(values[0]))
        else:
            self.tell("event", ("event", *keys), *parts[1:])

    def on_changing(self, value: int | None) -> None:
        self._earlier_value = value

    def on_set(self, index: int, holder: int) -> None:
        variable, value, words = (
            self.game.parts.variables[index],
            self.state.variables[index][holder],
            self.words,
        )
        # Whether a card is the same as before would give a hidden card away.
        if value == self._earlier_value and variable.type != CARD:
            return
        name = words.label(variable.name)
        name = f'"{name}"' if variable.type == YESNO else name
        thing = words.belonging(variable.holder, holder, name)
        if variable.holder == GAME and not self.game.parts.look(variable.name).label:
            # Without a label it may be no noun, as with `came_from`.
            thing = name = f'"{spaced(variable.name)}"'
        is_plural = variable.type == NUMBER and re.search("[^sui]s$", name.partition(" of ")[0])
        whose = "" if variable.holder == GAME else words.key(variable.holder, holder)
        event = "set", variable.name, whose, "none" if value is None else words.key(variable.type, value)
        self.tell(
            "set", event, f"{thing} {'are' if is_plural else 'is'} now ", self.shown(variable.type, value)
        )

    def on_transfer(self, tokens: int, amount: int, moved: int, giver: int, taker: int) -> None:
        if amount == 0 or giver == taker:
            return
        words, box = self.words, self.state.players
        name, counts = list(self.game.parts.tokens)[tokens], self.state.tokens[tokens]
        holders = ("box" if seat == box else words.key(PLAYER, seat) for seat in (giver, taker))
        event = "tokens", name, *holders, str(moved)
        what = words.tokens(name, moved) + (", as there are no more" if moved < amount else "")
        if giver == box:
            self.tell("tokens", event, f"{words.player(taker)} gets {what} (now {counts[taker]})")
        elif taker == box:
            self.tell("tokens", event, f"{words.player(giver)} pays {what} (now {counts[giver]})")
        else:
            self.tell("tokens", event, f"{words.player(giver)} gives {what} to {words.player(taker)}")

    # ---- Turns

    def on_turn(self, seat: int) -> None:
        kind, text = ("missed", " misses this turn") if self.state.missing_turn[seat] else ("turn", "'s turn")
        self.tell(kind, (kind, self.words.key(PLAYER, seat)), self.actor + text)

    def on_go_again(self) -> None:
        if not self.state.ended:
            self.tell("order", ("go_again",), f"{self.actor} will go again")

    def on_end_turn(self) -> None:
        self.tell("order", ("end_turn",), f"{self.actor} may not go on this turn")

    def on_pass_turn(self, seat: int) -> None:
        """Said before anything has happened in a turn, it is a mere default, and would only confuse."""
        latest = next((step.kind for step in reversed(self.steps) if step.kind != "rule"), "")
        if latest != "turn" or seat != self.state.current:
            self._about("order", "pass_turn", seat, "is to play next")

    def on_miss_turn(self, seat: int) -> None:
        self._about("order", "miss_turn", seat, "will miss a turn")

    def on_finish(self, seat: int) -> None:
        self._about("finish", "finish", seat, f"finishes, in place {len(self.state.finished)}")

    def _about(self, kind: str, event: str, seat: int, text: str) -> None:
        self.tell(kind, (event, self.words.key(PLAYER, seat)), f"{self.words.player(seat)} {text}")

    def on_win(self, winners: Sequence[int]) -> None:
        names = listed([self.words.player(seat) for seat in winners]) or "nobody"
        event = "end", *(self.words.key(PLAYER, seat) for seat in winners)
        self.tell("end", event, f"{names} {'win' if len(winners) > 1 else 'wins'}")

    # ---- Pawns

    def on_walking(self, steps: int) -> None:
        self.next_move(Form.WALKED if steps > 0 else Form.WALKED_BACK)

    def on_jumping(self) -> None:
        self.next_move(Form.JUMPED)

    def on_placing(self) -> None:
        self.next_move(Form.SENT)

    def on_arrived(self) -> None:
        self.catch_up()

    def on_walked(self, pawn: int, is_stuck: bool) -> None:
        self.catch_up()
        if is_stuck:
            words, space = self.words, self.state.pawns[pawn]
            event = "stay", words.key(PAWN, pawn), str(space)
            self.tell("move", event, f"{words.pawn(pawn)} stays on {words.space(space)}", spaces=(space,))

    # ---- Chance and choices

    def on_chance(self, question: int, value: int) -> None:
        die = self._questions[question]
        lead = "chance picks " if die.name == "random" else f"{self.actor} rolls "
        self.tell(
            "roll", ("roll", die.name, self.words.key(die.type, value)), lead, self.shown(die.type, value)
        )

    def on_asking(self) -> None:
        self.catch_up()

    def on_choice(self, question: int, seat: int, option: int | None) -> None:
        choice, key = self._questions[question], self.words.key
        who, what = self.words.player(seat), self.words.label(choice.name)
        event = (
            "choice",
            choice.name,
            key(PLAYER, seat),
            *([] if option is None else [key(choice.type, option)]),
        )
        if option is None:
            self.tell("decline", event, f'{who} says no to "{what}"')
        elif choice.type == YESNO and option:
            self.say("choice", event, Form.AGREED, who=who, how=what)
        else:
            self.say("choice", event, Form.CHOSEN, self.shown(choice.type, option), who=who, how=what)

    def on_no_racer(self, question: int) -> None:
        self.tell("choice", ("nobody", self._questions[question].name), "nobody reacts")

    # ---- Cards. Nothing is told of those that stay where they are.

    def on_shuffle(self, pile: int) -> None:
        self.tell("shuffle", ("shuffle", self.words.key(PILE, pile)), f"{self.words.pile(pile)} is shuffled")

    def on_moving(self, cards: Sequence[int], target: int) -> None:
        self._earlier = self.glimpse(cards[0]) if len(cards) == 1 else None
        self._earlier_homes = {card: self.state.where[card] for card in cards}
        self._earlier_pile = self.state.piles[target][:] if target in self._earlier_homes.values() else []

    def on_draw(self, drawn: int, source: int, target: int, under: bool) -> None:
        card, event = self.glimpse(drawn, self._earlier), self._laying([drawn], target, under)
        words, giver, taker = self.words, self._piles[source], self._piles[target]
        if source == target:
            if under and len(self.state.piles[target]) > 1:
                self.tell("draw", event, card, f" goes to the bottom of {words.pile(target)}")
        elif taker.holder == PLAYER and (giver.holder != PLAYER or giver.owner != taker.owner):
            form = Form.TAKEN if self.state.turn else Form.DEALT
            self.say("draw", event, form, card, who=words.player(taker.owner), where=words.pile(source))
        elif giver.holder == PLAYER:
            self._laid(event, giver.owner, card, target)
        elif self.state.turn and any(self.state.due):
            # Between rounds, as in the setup, it is nobody's turn.
            self.say("draw", event, Form.DRAWN, card, who=self.actor, where=words.pile(target))
        else:
            self._went("draw", event, {source}, target, False, Form.GOES, card)

    def on_put(self, card: int, target: int, under: bool) -> None:
        if self._earlier_pile == self.state.piles[target]:
            return
        source, event = self._earlier_homes[card], self._laying([card], target, under)
        glimpse, giver = self.glimpse(card, self._earlier), self._piles[source]
        if giver.sight == "owner" and self._piles[target].sight not in ("down", "owner") and not under:
            self._laid(event, giver.owner, glimpse, target)
        else:
            self._went("cards", event, {source}, target, under, Form.GOES, glimpse)

    def on_put_pile(self, target: int, under: bool) -> None:
        card, *others = self._earlier_homes
        if others or self.state.unseen[card]:
            self.on_put_cards(target, under)
        else:
            self.on_put(card, target, under)

    def on_put_cards(self, target: int, under: bool) -> None:
        homes, before = list(self._earlier_homes.values()), self._earlier_pile
        is_reordered = len(homes) < len(before) and before != self.state.piles[target]
        if told := [home for home in homes if home != target] or homes * is_reordered:
            event = "all_under" if under else "all_onto", self.words.key(PILE, target), str(len(told))
            form = Form.GOES if len(told) == 1 else Form.GO
            self._went("cards", event, set(told), target, under, form, counted(len(told), "card"))

    def _laying(self, cards: Iterable[int], target: int, under: bool) -> tuple[str, ...]:
        key = self.words.key
        return "under" if under else "onto", key(PILE, target), *(key(CARD, card) for card in cards)

    def _laid(self, event: Sequence[str], seat: int, card: Glimpse, target: int) -> None:
        words, pile = self.words, self._piles[target]
        is_own = (pile.holder, pile.owner) == (PLAYER, seat)
        place = f"their {words.label(pile.name)}" if is_own else words.pile(target)
        self.say("draw", event, Form.LAID, card, who=words.player(seat), where=place)

    def _went(
        self,
        kind: str,
        event: Sequence[str],
        sources: set[int],
        target: int,
        under: bool,
        form: Form,
        what: str | Glimpse,
    ) -> None:
        origin = f" from {self.words.pile(min(sources))}" if len(sources) == 1 else ""
        way, where = "under" if under else "to", self.words.pile(target)
        if sources == {target}:
            origin, way, where = "", "to", f"the {'bottom' if under else 'top'} of {where}"
        self.say(kind, event, form, what, origin=origin, way=way, where=where)
