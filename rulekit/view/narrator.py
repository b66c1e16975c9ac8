"""Words the core's events. This is the one place where the story gets its English."""

from collections.abc import Iterable, Sequence

from attrs import evolve

from rulekit.core.program import Program
from rulekit.engine.card_visibility import BOTH, NEITHER, Sight
from rulekit.engine.state import State
from rulekit.engine.steps import Aside, Glimpse, Part, Step, StepWriter
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.model import logic
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PILE, PLAYER, YESNO, list_of
from rulekit.view.phrases import Form
from rulekit.view.wording import counted, is_plural, listed, spaced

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
        # How many secret choices are under way, one inside the other.
        self._secrets = 0
        # Who is told of chance that is a secret.
        self.confidants: list[int] = []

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

    def on_secret_event(self, index: int, *values: int) -> None:
        self.catch_up()
        with self.untold():
            self.on_event(index, *values)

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

    def on_set(self, index: int, slot: int) -> None:
        variable, value = self.game.parts.variables[index], self.state.variables[index][slot]
        # Whether a card is the same as before would give a hidden card away.
        if value != self._earlier_value or variable.type == CARD:
            thing, verb, keys = self._cell(index, slot)
            to = [variable.cell(slot)[0]] if variable.secret else range(self.state.players)
            self.confide("set", ("set", *keys), to, f"{thing} {verb} now ", self.shown(variable.type, value))

    def _cell(self, index: int, slot: int) -> tuple[str, str, tuple[str, ...]]:
        """What a cell of state is called, its verb, and its part of an event."""
        variable, value, words = (
            self.game.parts.variables[index],
            self.state.variables[index][slot],
            self.words,
        )
        name = words.label(variable.name)
        name = f'"{name}"' if variable.type == YESNO else name
        thing = words.state_cell(variable, slot, name)
        if variable.holder == GAME and not self.game.parts.look(variable.name).label:
            # Without a label it may be no noun, as with `came_from`.
            thing = name = f'"{spaced(variable.name)}"'
        holder, key = variable.cell(slot)
        keys = (
            variable.name,
            "" if variable.holder == GAME else words.key(variable.holder, holder),
            "none" if value is None else words.key(variable.type, value),
            *([words.key(variable.each, key)] if variable.each else []),
        )
        return thing, "are" if variable.type == NUMBER and is_plural(name) else "is", keys

    def on_transfer(
        self, tokens: int, amount: int, moved: int, giver: int, taker: int, *heaps: int | None
    ) -> None:
        if amount == 0 or (giver, heaps[0]) == (taker, heaps[1]):
            return
        name = list(self.game.parts.tokens)[tokens]
        (source, from_key, left), (target, to_key, now) = (
            self._holder(tokens, index, heap) for index, heap in zip((giver, taker), heaps, strict=True)
        )
        what = self.words.tokens(name, moved) + (", as there are no more" if moved < amount else "")
        if from_key == "box":
            text = f"{target} gets {what} (now {now})"
        elif to_key == "box":
            text = f"{source} {'pays' if heaps[0] is None else 'loses'} {what} (now {left})"
        elif heaps[0] is None:
            text = f"{source} gives {what} to {target}"
        else:
            text = f"{target} gets {what} from {source} (now {now})"
        self.tell("tokens", ("tokens", name, from_key, to_key, str(moved)), text)

    def _holder(self, tokens: int, index: int, heap: int | None) -> tuple[str, str, int | None]:
        """A holder of tokens in words and in an event, and how many they have."""
        if heap is None:
            key = "box" if index == self.state.players else self.words.key(PLAYER, index)
            return self.words.player(index), key, self.state.tokens[tokens][index]
        of = self.game.parts.variables[heap].holder
        key = "game" if of == GAME else f"{of.name} {self.words.key(of, index)}"
        return f"{'the ' * of.is_kind}{self.words.value(of, index)}", key, self.state.variables[heap][index]

    # ---- Secrets

    def on_secret(self, seats: Sequence[int]) -> None:
        """Said whatever the answer is, and not again for the choices inside."""
        for seat in () if self._secrets else seats:
            self._about("secret", "secret", seat, "chooses in secret")
        self._secrets += 1

    def on_secret_over(self) -> None:
        self._secrets -= 1

    def begin(self) -> None:
        super().begin()
        self._secrets = 0

    def on_sees(self, viewers: Sequence[int], cards: Sequence[int]) -> None:
        by_pile: dict[int, list[Glimpse]] = {}
        for card in dict.fromkeys(cards) if viewers else ():
            sides = (BOTH if seat in viewers else own for seat, own in enumerate(self.glimpse(card).sides))
            by_pile.setdefault(self.state.where[card], []).append(Glimpse(card, tuple(sides), BOTH))
        who, keys = self._viewers(viewers)
        for pile, shown in by_pile.items():
            event = (
                "sees",
                keys,
                self.words.key(PILE, pile),
                *(self.words.key(CARD, one.card) for one in shown),
            )
            self.tell("sees", event, f"{who} ", tuple(shown), f" in {self.words.pile(pile)}")

    def on_sees_state(self, viewers: Sequence[int], index: int, slot: int) -> None:
        if viewers:
            variable, (who, seats), (thing, verb, keys) = (
                self.game.parts.variables[index],
                self._viewers(viewers),
                self._cell(index, slot),
            )
            value = self.shown(variable.type, self.state.variables[index][slot])
            to, event = [*viewers, variable.cell(slot)[0]], ("sees_state", seats, *keys)
            self.confide("sees", event, to, f"{who} that {thing} {verb} ", value, others=f"{who} {thing}")

    def _viewers(self, viewers: Sequence[int]) -> tuple[str, str]:
        """A subject with its verb, and the seats for an event."""
        seats = sorted(set(viewers))
        names = (
            "everybody" if len(seats) == self.state.players > 1 else listed([*map(self.words.player, seats)])
        )
        return f"{names} {'see' if ' and ' in names else 'sees'}", " ".join(str(seat + 1) for seat in seats)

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

    def on_miss_no_turn(self, seat: int) -> None:
        self._about("order", "miss_no_turn", seat, "will not miss a turn after all")

    def on_sit_out(self, seat: int) -> None:
        self._about("order", "sit_out", seat, "will sit out the next race")

    def on_sit_in(self, seat: int) -> None:
        self._about("order", "sit_in", seat, "will not sit out after all")

    def on_left_out(self, seat: int) -> None:
        self._about("order", "left_out", seat, "sits out this race")

    def on_reverse(self) -> None:
        self.tell("order", ("reverse",), "play now goes the other way")

    def on_return(self) -> None:
        self.tell("order", ("return",), "everybody is back in")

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
        event = "roll", die.name, self.words.key(die.type, value)
        to = self.confidants if die.secret else range(self.state.players)
        self.confide("roll", event, to, lead, self.shown(die.type, value))

    def on_roll_dice(self, dice: Sequence[int]) -> None:
        piles = {self._piles[self.state.where[die]] for die in dice}
        if piles:
            pile = piles.pop()
            who = self.words.player(pile.owner) if pile.holder == PLAYER and not piles else self.actor
            event = (
                "roll_dice",
                *(str(self.game.parts.faces[self.words.faces[die] or 0].value) for die in dice),
            )
            self.tell("roll", event, f"{who} rolls ", tuple(map(self.glimpse, dice)))

    def on_asking(self) -> None:
        self.catch_up()

    def on_choice(self, question: int, seat: int, option: int | None) -> None:
        of = self._questions[question].type
        shown = "" if option is None or (of == YESNO and option) else self.shown(of, option)
        self._chose(question, seat, [] if option is None else [option], shown)

    def on_choices(self, question: int, seat: int, options: Sequence[int]) -> None:
        of = self._questions[question].type
        shown = tuple(map(self.glimpse, options)) if of == CARD else self.words.value(list_of(of), options)
        self._chose(question, seat, options, shown)

    def _chose(self, question: int, seat: int, options: Sequence[int], shown: Part) -> None:
        choice, key = self._questions[question], self.words.key
        who, what = self.words.player(seat), self.words.label(choice.name)
        shown = shown and self._as_offered(offers(self.game)[choice.name], seat, shown)
        event = "choice", choice.name, key(PLAYER, seat), *(key(choice.type, option) for option in options)
        to = [seat] if self._secrets else range(self.state.players)
        if not options:
            self.confide("decline", event, to, f'{who} says no to "{what}"')
        elif self._secrets:
            self.confide("choice", event, to, f'{who} chooses "{what}"{": " * bool(shown)}', shown)
        else:
            self.say("choice", event, Form.CHOSEN if shown else Form.AGREED, shown, who=who, how=what)

    def _as_offered(self, offer: Offer, seat: int, chosen: Part) -> Part:
        cards = chosen if isinstance(chosen, tuple) else (chosen,) if isinstance(chosen, Glimpse) else ()
        if offer is Offer.BLIND and isinstance(chosen, str):
            return Aside(chosen, "a hidden option")
        if offer is Offer.BLIND:
            return tuple(evolve(card, sides=(NEITHER,) * len(card.sides)) for card in cards)
        if not offer.shows_faces:
            return chosen
        told = range(self.state.players) if offer is Offer.NAMED else [seat]
        return tuple(
            evolve(card, sides=tuple(BOTH if at in told else own for at, own in enumerate(card.sides)))
            for card in cards
        )

    def on_no_racer(self, question: int) -> None:
        self.tell("choice", ("nobody", self._questions[question].name), "nobody reacts")

    # ---- Cards. Those that stay where they are make no event.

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
        source, event = self._earlier_homes[card], self._laying([card], target, under)
        if self._earlier_pile == self.state.piles[target]:
            if not self._may_tell_places(target):
                return
            event = ()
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
        may_be_reordered = is_reordered or (len(homes) < len(before) and self._may_tell_places(target))
        arrived = [home for home in homes if home != target]
        if told := arrived or homes * may_be_reordered:
            way, pile = "all_under" if under else "all_onto", self.words.key(PILE, target)
            event = (way, pile, str(len(told))) if arrived or is_reordered else ()
            are_dice = all(self.words.faces[card] is not None for card in self._earlier_homes)
            form, what = Form.GOES if len(told) == 1 else Form.GO, ("die", "dice") if are_dice else ("card",)
            self._went("cards", event, set(told), target, under, form, counted(len(told), *what))

    def _may_tell_places(self, pile: int) -> bool:
        """Whether to say nothing would tell somebody that hidden cards lay just there already."""
        seats, cards = range(self.state.players), self._earlier_homes
        is_hidden = any(not self.sight.sides(card, seat) for card in cards for seat in seats)
        return is_hidden and len(self.state.piles[pile]) > 1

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
