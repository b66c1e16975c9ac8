"""Turns the core's events into steps, and notes who sees what of each."""

from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from attrs import evolve

from rulekit.core.program import Program
from rulekit.engine.card_visibility import BOTH, FRONT, NEITHER, Sight
from rulekit.engine.spelling import Spelling
from rulekit.engine.state import State
from rulekit.engine.steps import Glimpse, Mention, Seats, Step
from rulekit.loader.race_calls import race_calls
from rulekit.loader.secrets.offers import Offer, dependence, offers
from rulekit.loader.secrets.rules import rules_about_secrets, rules_hiding_attempts
from rulekit.model import logic
from rulekit.model.types import BOX, CARD, GAME, PAWN, PILE, PLAYER, SPACE, YESNO, Type, list_of

# These cause no step, so their rule's sentence has to tell what happened.
_UNTOLD = (logic.Stop, logic.Follow, logic.Nothing)
# Events that change the order of play, for one seat or for all.
_OF_A_SEAT, _OF_ALL = ("miss_turn", "miss_no_turn", "sit_out", "sit_in", "left_out"), ("reverse", "return")
# Events that only end a move, with the form of the next one.
_NEXT_MOVES = {"jumping": "jumped", "placing": "sent", "arrived": "", "asking": ""}

Glimpses = tuple[Glimpse, ...]
Words = tuple[str, ...]


class Tracer:
    def __init__(self, program: Program, state: State, sight: Sight, steps: list[Step]) -> None:
        self.game = program.game
        self.state = state
        self.sight = sight
        self.steps = steps
        self.after_step: Callable[[], object] | None = None
        # Who is told of chance that is a secret.
        self.confidants: list[int] = []
        self._key = Spelling(self.game).key
        self._questions = program.questions
        self._piles = self.game.parts.piles
        self._faces = state.arrays.get("faces") or self.game.parts.first_faces()
        self._card_state = [index for index, found in self.game.parts.card_variables if not found.tokens]
        self._rules: list[str] = []
        self._pawns = list(state.pawns)
        self._next_move = ""
        # The form of each walk under way, and whether a stretch of the innermost has just been told.
        self._walks: list[str] = []
        self._is_mid_walk = False
        # What was so just before the change that is told next.
        self._earlier: Glimpse | None = None
        self._earlier_pile: list[int] = []
        self._earlier_homes: dict[int, int] = {}
        self._earlier_value: int | None = None
        # How many secret choices are under way, one inside the other.
        self._secrets = 0
        # Whether the next secret choice or showing is told only to those who take part.
        self._is_private = False
        # For the call that is told next: each reason's number, and its values.
        self._reasons: list[tuple[int, Sequence[Any]]] = []

    def listener(self, kind: str) -> Any:
        """What takes the arguments of the core's `Emit(kind)`."""
        if kind in _OF_A_SEAT:
            return partial(self._about, "order", kind)
        if kind in _OF_ALL:
            return partial(self._add, "order", (kind,))
        return (
            partial(self.catch_up, _NEXT_MOVES[kind]) if kind in _NEXT_MOVES else getattr(self, f"on_{kind}")
        )

    def begin(self) -> None:
        """Forgets the story so far, and takes the state as it is."""
        self.steps.clear()
        self._rules.clear()
        self._walks.clear()
        self._pawns[:] = self.state.pawns
        self._secrets, self._is_private = 0, False

    def pause(self) -> None:
        self.catch_up()
        self._rules.clear()
        self._walks.clear()

    def catch_up(self, next_move: str = "") -> None:
        """A walk is told when something next happens, as only then is it known how far it went."""
        for pawn, (origin, space) in enumerate(zip(self._pawns, self.state.pawns, strict=True)):
            if origin != space:
                self._pawns[pawn] = space
                event = "move", self._key(PAWN, pawn), str(origin), str(space)
                way = {"origin": Mention(SPACE, origin), "where": Mention(SPACE, space)}
                goes_on, self._is_mid_walk = self._is_mid_walk and not self._next_move, not self._next_move
                form = self._next_move or (self._walks[-1] if self._walks else "walked")
                self._record("move", event, form, {"what": Mention(PAWN, pawn), **way}, goes_on=goes_on)
        self._next_move = next_move

    def _add(self, kind: str, event: Words, form: str = "", *, to: Seats = None, **facts: object) -> None:
        """Without a `form`, the event's word is that too."""
        self.catch_up()
        self._record(kind, event, form or event[0], facts, to)

    def _record(self, kind: str, *fields: Any, **named: Any) -> None:
        rule = self._rules[-1] if self._rules else ""
        self.steps.append(Step(self.state.turn, self.state.current, kind, rule, *fields, **named))
        if self.after_step:
            self.after_step()

    def _about(self, kind: str, event: str, seat: int, **facts: Any) -> None:
        self._add(kind, (event, self._key(PLAYER, seat)), who=Mention(PLAYER, seat), **facts)

    @property
    def _actor(self) -> Mention:
        return Mention(PLAYER, self.state.current)

    def _told_of_attempt(self) -> Seats:
        """Of one that has changed nothing."""
        return () if self._rules and self._rules[-1] in rules_hiding_attempts(self.game) else None

    def _glimpse(self, card: int, earlier: Glimpse | None = None) -> Glimpse:
        """What shows of a card now, or if nothing does, what showed of it a moment `earlier`."""
        now = [self.sight.sides(card, seat) for seat in range(self.state.players)]
        sides = tuple(side or (earlier.sides[seat] if earlier else 0) for seat, side in enumerate(now))
        state = tuple((index, self.state.variables[index][card]) for index in self._card_state)
        told, pile = max(now) or (earlier.told if earlier else BOTH), self._piles[self.state.where[card]]
        keeper = pile.owner if (pile.holder, pile.sight) == (PLAYER, "up") else None
        return Glimpse(card, sides, told, self._faces[card], state, keeper)

    def _mention(self, of: Type, value: Any) -> Mention | Glimpses:
        cards = tuple(map(self._glimpse, _cards_in(value))) if of.innermost == CARD else ()
        if cards and dependence(self.game).backs:
            return tuple(map(_without_back, cards))
        return cards or Mention(of, value)

    # ---- Rules, events and state

    def on_enter_rule(self, number: int) -> None:
        rule = self.game.rules[number]
        speaks = any(isinstance(found, _UNTOLD) for reaction in rule.reactions for found in reaction.body)
        self.catch_up()
        self._rules.append(rule.name)
        self._record("rule", written=rule.sentence, speaks=speaks)

    def on_leave_rule(self) -> None:
        self.catch_up()
        self._rules.pop()

    def on_secret_event(self, index: int, *values: int) -> None:
        self.on_event(index, *values, to=())

    def on_event(self, index: int, *values: int, to: Seats = None) -> None:
        filling, keys, slots = iter(values), [], {}
        for place, part in enumerate(self.game.events[index].phrase):
            if isinstance(part, str):
                keys.append(part)
            else:
                keys.append(self._key(part.type, value := next(filling)))
                slots[str(place)] = self._mention(part.type, value)
        self._add("event", ("event", *keys), "event", to=to, index=index, **slots)

    def on_changing(self, value: int | None) -> None:
        self._earlier_value = value

    def on_set(self, index: int, slot: int) -> None:
        variable, value = self.game.parts.variables[index], self.state.variables[index][slot]
        # Whether a card is the same as before would give a hidden card away.
        if value != self._earlier_value or variable.type == CARD:
            event, what = ("set", *self._cell_keys(index, slot)), self._mention(variable.type, value)
            to = [variable.cell(slot)[0]] if variable.secret else None
            to = [] if index in dependence(self.game).counters else to
            facts: dict[str, Any] = {"index": index, "slot": slot, "what": what}
            if variable.holder == CARD:
                card = evolve(self._glimpse(slot), state=())
                facts["card"], to = (card,), [seat for seat, sides in enumerate(card.sides) if sides & FRONT]
                to = None if len(to) == self.state.players else to
            self._add("set", event, to=to, **facts)

    def _cell_keys(self, index: int, slot: int) -> Words:
        variable, value = self.game.parts.variables[index], self.state.variables[index][slot]
        holder, key = variable.cell(slot)
        return (
            variable.name,
            "" if variable.holder == GAME else self._key(variable.holder, holder),
            "none" if value is None else self._key(variable.type, value),
            *([self._key(variable.each, key)] if variable.each else []),
        )

    def on_transfer(
        self, tokens: int, amount: int, moved: int, giver: int, taker: int, *heaps: int | None
    ) -> None:
        if amount == 0 or (giver, heaps[0]) == (taker, heaps[1]):
            return
        name = list(self.game.parts.tokens)[tokens]
        (origin, from_key, left), (where, to_key, now) = (
            self._holder(tokens, index, heap) for index, heap in zip((giver, taker), heaps, strict=True)
        )
        event = "tokens", name, from_key, to_key, str(moved)
        to = None if moved else self._told_of_attempt()
        counts: dict[str, Any] = {"moved": moved, "due": amount, "left": left, "now": now}
        self._add("tokens", event, to=to, origin=origin, where=where, **counts)

    def on_swept(self, tokens: int, pile: int, moved: int) -> None:
        if moved:
            event = "tokens", list(self.game.parts.tokens)[tokens], self._key(PILE, pile), "box", str(moved)
            self._add("tokens", event, "swept", origin=Mention(PILE, pile), moved=moved)

    def _holder(
        self, tokens: int, index: int, heap: int | None
    ) -> tuple[Mention | Glimpses, str, int | None]:
        """A holder of tokens, how an event spells it, and how many it has."""
        if heap is None and index == self.state.players:
            return Mention(BOX, index), "box", None
        if heap is None:
            return Mention(PLAYER, index), self._key(PLAYER, index), self.state.tokens[tokens][index]
        of = self.game.parts.variables[heap].holder
        key = "game" if of == GAME else f"{of.name} {self._key(of, index)}"
        return self._mention(of, index), key, self.state.variables[heap][index]

    # ---- Secrets

    def on_private(self) -> None:
        self._is_private = True

    def on_secret(self, seats: Sequence[int]) -> None:
        """Said whatever the answer is, and not again for the choices inside."""
        for seat in () if self._secrets else seats:
            self._about("secret", "secret", seat, to=[seat] if self._is_private else None)
        self._secrets, self._is_private = self._secrets + 1, False

    def on_secret_over(self) -> None:
        self._secrets -= 1

    def on_sees(self, viewers: Sequence[int], cards: Sequence[int]) -> None:
        by_pile: dict[int, list[Glimpse]] = {}
        to = self._told_of_showing(viewers)
        for card in dict.fromkeys(cards) if viewers else ():
            shown = evolve(_shown_to(viewers, self._glimpse(card)), told=BOTH)
            by_pile.setdefault(self.state.where[card], []).append(shown)
        who, seats = self._viewers(viewers)
        for pile, glimpses in by_pile.items():
            event = "sees", seats, self._key(PILE, pile), *(self._key(CARD, one.card) for one in glimpses)
            where, is_whole = Mention(PILE, pile), len(glimpses) == len(self.state.piles[pile])
            self._add("sees", event, to=to, who=who, what=tuple(glimpses), where=where, is_whole=is_whole)

    def on_sees_state(self, viewers: Sequence[int], index: int, slot: int) -> None:
        to = self._told_of_showing(viewers)
        if viewers:
            variable, (who, seats) = self.game.parts.variables[index], self._viewers(viewers)
            what, owner = (
                self._mention(variable.type, self.state.variables[index][slot]),
                variable.cell(slot)[0],
            )
            event, knowers = ("sees_state", seats, *self._cell_keys(index, slot)), {*viewers, owner}
            self._add("sees", event, to=to, who=who, index=index, slot=slot, what=what, knowers=knowers)

    def _told_of_showing(self, viewers: Sequence[int]) -> Seats:
        is_private, self._is_private = self._is_private, False
        return tuple(viewers) if is_private else None

    def _viewers(self, viewers: Sequence[int]) -> tuple[Mention | None, str]:
        """For a sentence, where None is everybody, and for an event."""
        seats = tuple(sorted(set(viewers)))
        who = None if len(seats) == self.state.players > 1 else Mention(list_of(PLAYER), seats)
        return who, " ".join(str(seat + 1) for seat in seats)

    # ---- Turns

    def on_turn(self, seat: int) -> None:
        kind = "missed" if self.state.missing_turn[seat] else "turn"
        self._about(kind, kind, seat)

    def on_go_again(self) -> None:
        if not self.state.ended:
            self._add("order", ("go_again",), who=self._actor)

    def on_end_turn(self) -> None:
        self._add("order", ("end_turn",), who=self._actor)

    def on_pass_turn(self, seat: int) -> None:
        """Said before anything has happened in a turn, it is a mere default, and would only confuse."""

        def is_default(counts: Callable[[Step], bool]) -> bool:
            steps = (step for step in reversed(self.steps) if step.kind != "rule" and counts(step))
            return seat == self.state.current and next((step.kind for step in steps), "") == "turn"

        def is_open(step: Step) -> bool:
            return step.to is None and (step.kind != "decline" or step.rule not in discreet)

        discreet = rules_about_secrets(self.game)
        if not is_default(lambda _: True):
            self._about("order", "pass_turn", seat, to=() if is_default(is_open) else None)

    def on_finish(self, seat: int) -> None:
        self._about("finish", "finish", seat, place=len(self.state.finished))

    def on_win(self, winners: Sequence[int]) -> None:
        event = "end", *(self._key(PLAYER, seat) for seat in winners)
        self._add("end", event, who=Mention(list_of(PLAYER), tuple(winners)))

    # ---- Pawns

    def on_walking(self, steps: int) -> None:
        self.catch_up()
        self._walks.append("walked" if steps > 0 else "walked_back")
        self._is_mid_walk = False

    def on_walked(self, pawn: int, is_stuck: bool) -> None:
        self.catch_up()
        del self._walks[-1:]
        self._is_mid_walk = False
        if is_stuck:
            space = self.state.pawns[pawn]
            event = "stay", self._key(PAWN, pawn), str(space)
            self._add(
                "move",
                event,
                to=self._told_of_attempt(),
                what=Mention(PAWN, pawn),
                where=Mention(SPACE, space),
            )

    # ---- Chance and choices

    def on_chance(self, question: int, value: int) -> None:
        die = self._questions[question]
        event, what = ("roll", die.name, self._key(die.type, value)), self._mention(die.type, value)
        form, to = "random" if die.name == "random" else "roll", self.confidants if die.secret else None
        self._add("roll", event, form, to=to, who=self._actor, what=what)

    def on_roll_dice(self, dice: Sequence[int]) -> None:
        piles = {self._piles[self.state.where[die]] for die in dice}
        if piles:
            pile = piles.pop()
            who = Mention(PLAYER, pile.owner) if pile.holder == PLAYER and not piles else self._actor
            event = "roll_dice", *(str(self.game.parts.faces[self._faces[die] or 0].value) for die in dice)
            self._add("roll", event, "roll", who=who, what=tuple(map(self._glimpse, dice)))

    def on_choice(self, question: int, seat: int, option: int | None) -> None:
        name, of = self._questions[question].name, self._questions[question].type
        is_yes = of == YESNO and (option or offers(self.game)[name] is Offer.BLIND)
        what = None if option is None or is_yes else self._mention(of, option)
        self._chose(question, seat, [] if option is None else [option], what)

    def on_choices(self, question: int, seat: int, options: Sequence[int]) -> None:
        of = self._questions[question].type
        what = tuple(map(self._glimpse, options)) if of == CARD else Mention(list_of(of), tuple(options))
        self._chose(question, seat, options, what)

    def _chose(
        self, question: int, seat: int, options: Sequence[int], what: Mention | Glimpses | None
    ) -> None:
        choice, who, to = self._questions[question], Mention(PLAYER, seat), [seat] if self._secrets else None
        event = "choice", choice.name, self._key(PLAYER, seat), *(self._key(choice.type, o) for o in options)
        if not options:
            self._add("decline", event, "declined", to=to, who=who)
        elif what is None:
            self._add("choice", event, "agreed", to=to, who=who)
        else:
            what = self._as_offered(choice.name, seat, what)
            self._add("choice", event, "chosen", to=to, who=who, what=what)

    def _as_offered(self, choice: str, seat: int, chosen: Mention | Glimpses) -> Mention | Glimpses:
        offer = offers(self.game)[choice]
        if isinstance(chosen, Mention):
            return evolve(chosen, to=()) if offer is Offer.BLIND else chosen
        told = range(self.state.players) if offer is Offer.NAMED else [seat] * offer.shows_faces
        if is_named := choice in dependence(self.game).from_sets:
            # To name a card is not to see how it has changed.
            chosen = tuple(
                card if all(s & FRONT for s in card.sides) else evolve(card, state=()) for card in chosen
            )
        if offer is Offer.UNPLACED:
            chosen = tuple(map(_without_back, chosen))
        if offer is Offer.BLIND or (is_named and offer is Offer.BY_FACE):
            # Not even who holds it is told.
            chosen = tuple(evolve(card, sides=(NEITHER,) * self.state.players) for card in chosen)
        return tuple(_shown_to(told, card) for card in chosen)

    def on_reason(self, number: int, *values: Any) -> None:
        self._reasons.append((number, deepcopy(values)))

    def on_called(self, number: int, seat: int) -> None:
        """Only a try is called, and only once: other rules may raise the same event."""
        call, given, self._reasons = [*race_calls(self.game).values()][number], self._reasons, []
        marks = (step for step in reversed(self.steps) if step.kind in ("choice", "turn") or step.is_call)
        latest = next((step for step in marks if step.to is None), None)
        if not latest or latest.event[1:3] != (call.choice, self._key(PLAYER, seat)) or self._secrets:
            return

        def seen(of: Type, value: Any) -> Any:
            is_card = of == CARD and value is not None
            return self.sight.sides_for_all(value, range(self.state.players)) if is_card else value

        reasons = [
            (call.reasons[at], [seen(p.type, v) for p, v in zip(call.reasons[at].parts, values, strict=True)])
            for at, values in given
        ]
        facts = {"who": Mention(PLAYER, seat), "call": call, "reasons": reasons}
        self._record("rule", (), "right" if call.is_right else "wrong", facts, speaks=True)

    def on_no_racer(self, question: int) -> None:
        self._add("choice", ("nobody", self._questions[question].name), to=self._told_of_attempt())

    # ---- Cards. Those that stay where they are make no event.

    def on_shuffle(self, pile: int) -> None:
        self._add("shuffle", ("shuffle", self._key(PILE, pile)), what=Mention(PILE, pile))

    def on_moving(self, cards: Sequence[int], target: int) -> None:
        self._earlier = self._glimpse(cards[0]) if len(cards) == 1 else None
        self._earlier_homes = {card: self.state.where[card] for card in cards}
        self._earlier_pile = self.state.piles[target][:] if target in self._earlier_homes.values() else []

    def on_draw(self, drawn: int, source: int, target: int, under: bool) -> None:
        card, event = (self._glimpse(drawn, self._earlier),), self._laying(drawn, target, under)
        giver, taker = self._piles[source], self._piles[target]
        is_to_hand = (giver.sight, taker.sight) == ("down", "owner")
        if source == target:
            if under and len(self.state.piles[target]) > 1:
                self._went("draw", event, card, {source}, target, under)
        elif taker.holder == PLAYER and (giver.holder != PLAYER or giver.owner != taker.owner or is_to_hand):
            form, who = "taken" if self.state.turn else "dealt", Mention(PLAYER, taker.owner)
            self._add("draw", event, form, who=who, what=card, where=Mention(PILE, source))
        elif giver.holder == PLAYER:
            self._laid(event, giver.owner, card, target)
        elif self.state.turn and any(self.state.due):
            # Between rounds, as in the setup, it is nobody's turn.
            self._add("draw", event, "drawn", who=self._actor, what=card, where=Mention(PILE, target))
        else:
            self._went("draw", event, card, {source}, target, False)

    def on_put(self, card: int, target: int, under: bool) -> None:
        source, event = self._earlier_homes[card], self._laying(card, target, under)
        if self._earlier_pile == self.state.piles[target]:
            if not self._may_tell_places(target):
                return
            event = ()
        what, giver = (self._glimpse(card, self._earlier),), self._piles[source]
        if giver.sight == "owner" and self._piles[target].sight not in ("down", "owner") and not under:
            self._laid(event, giver.owner, what, target)
        else:
            self._went("cards", event, what, {source}, target, under)

    def on_put_pile(self, target: int, under: bool) -> None:
        card, *others = self._earlier_homes
        if others or self.state.unseen[card]:
            self.on_put_cards(target, under)
        else:
            self.on_put(card, target, under)

    def on_put_cards(self, target: int, under: bool) -> None:
        homes, before = self._earlier_homes, self._earlier_pile
        is_reordered = len(homes) < len(before) and before != self.state.piles[target]
        # Dice that were shown stay in view, so the order of a whole pile of them may show too.
        may_show = len(homes) < len(before) or any(self._faces[card] is not None for card in homes)
        may_be_reordered = is_reordered or (may_show and self._may_tell_places(target))
        arrived = [card for card, home in homes.items() if home != target]
        if told := arrived or [*homes] * may_be_reordered:
            way, pile = "all_under" if under else "all_onto", self._key(PILE, target)
            event = (way, pile, str(len(told))) if arrived or is_reordered else ()
            unseen = (NEITHER,) * self.state.players
            counted = tuple(Glimpse(card, unseen, NEITHER, self._faces[card]) for card in told)
            self._went("cards", event, counted, {homes[card] for card in told}, target, under)

    def _may_tell_places(self, pile: int) -> bool:
        """Whether to say nothing would tell somebody that hidden cards lay just there already."""
        seats, cards = range(self.state.players), self._earlier_homes
        is_hidden = any(not self.sight.sides(card, seat) for card in cards for seat in seats)
        return is_hidden and len(self.state.piles[pile]) > 1

    def _laying(self, card: int, target: int, under: bool) -> Words:
        return "under" if under else "onto", self._key(PILE, target), self._key(CARD, card)

    def _laid(self, event: Words, seat: int, card: Glimpses, target: int) -> None:
        self._add("draw", event, "laid", who=Mention(PLAYER, seat), what=card, where=Mention(PILE, target))

    def _went(
        self, kind: str, event: Words, what: Glimpses, sources: set[int], target: int, under: bool
    ) -> None:
        # Each set has a pile of its own in the box.
        is_one = len(sources) == 1 or all(self._piles[pile].is_box for pile in sources)
        origin = Mention(PILE, min(sources)) if is_one else None
        self._add(kind, event, "went", what=what, origin=origin, where=Mention(PILE, target), under=under)


def _cards_in(value: Any) -> list[int]:
    if isinstance(value, list | tuple):
        return [card for item in value for card in _cards_in(item)]
    return [] if value is None else [value]


def _without_back(card: Glimpse) -> Glimpse:
    """For those who see only that, to whom it would tell where the card lies."""
    return evolve(card, sides=tuple(own if own & FRONT else NEITHER for own in card.sides))


def _shown_to(seats: Collection[int], card: Glimpse) -> Glimpse:
    return evolve(card, sides=tuple(BOTH if seat in seats else own for seat, own in enumerate(card.sides)))
