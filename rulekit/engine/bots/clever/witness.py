"""Plays the step under way again, and notes what one player saw of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from attrs import define

from rulekit.backends.python.compiler import Halted, compiled
from rulekit.base.errors import RuleFault
from rulekit.base.stack import EVENT_FRAMES, room_for
from rulekit.core.nodes import AskKind
from rulekit.core.program import Question
from rulekit.core.state import variable_array
from rulekit.engine.bots.clever.guess import PLACES
from rulekit.engine.bots.clever.survey import SecretSurvey
from rulekit.engine.card_visibility import BOTH, FRONT, NEITHER
from rulekit.engine.journal import Journal
from rulekit.engine.state import Position, State
from rulekit.loader.secrets.offers import Offer
from rulekit.model.types import CARD

# The events of the story after which a card may show.
_MOVES = ("draw", "put_pile", "shuffle")


@define(eq=False)
class Answered:
    """For a shuffle, `options` are the order that it left. `place` is where a chosen card lay.

    `die` is the die in a pile that was rolled. `seen` has the sides of cards that showed from then on.
    `sides` showed of a chosen card as it was chosen. It `is_followed` if it was then moved or shown alone.
    The card or the die `is_shown` if a rule showed it afterwards, and a die before its next roll.
    """

    question: Question
    seat: int | None
    options: Sequence[Any]
    index: int | None
    is_secret: bool
    seen: dict[int, int]
    place: int | None = None
    die: int | None = None
    sides: int = NEITHER
    is_followed: bool = False
    is_shown: bool = False
    # For a later item of a choice of several, its first.
    first_item: "Answered | None" = None


@define(eq=False)
class _Stretch:
    """A part of the step. The player lost track of the `mixed` cards as it began.

    So to see one of them later does not tell where it lay before, except that the `settled` lay in that pile.
    """

    seen: dict[int, int]
    mixed: Sequence[int] = ()
    settled: Sequence[int] = ()


def _exchange(cards: list[int], one: int, other: int) -> None:
    cards[:] = [other if card == one else one if card == other else card for card in cards]


class _Reached(Exception):
    pass


class SeatWitness:
    """After `follow`, `state` is the game at the question that waits, and `start` is how its step began.

    `seen` has the sides of cards that showed in the step, and that the player can follow back to its start.
    `shown` has the cards that a rule showed without saying where in their pile they lie, and `pinned` others
    of which only the pile is known. `revealed` has the secret cells that were shown, with their values.
    `current` has those that are known not to have changed since. `pointed` has each cell of state that held
    a card while that showed, with the card. `first_state` has each cell of a card's state as first seen.
    """

    start: Position
    waiting: Answered
    seat: int
    pinned: set[int]
    pointed: set[tuple[int, int]]
    first_state: dict[int, int | None]
    _located: set[int]
    _answers: Iterator[Any]

    def __init__(self, survey: SecretSurvey) -> None:
        self._survey, program = survey, survey.traced
        self.state = State(program.arrays.values(), survey.players)
        self.answered: list[Answered] = []
        self.seen: dict[int, int] = {}
        self.shown: set[int] = set()
        self.revealed: dict[int, int | None] = {}
        self.current: set[int] = set()
        self._secrets = 0
        self._confidant: int | None = None
        self._entries = compiled(program).instance(
            self.state.arrays,
            lambda number: partial(self._ask, program.questions[number]),
            self._listener,
            lambda code, *_: RuleFault(code),
        )

    def follow(self, journal: Journal, seat: int) -> None:
        self.seat, self._located = seat, set()
        self._play(journal)
        if partners := self._partners:
            self._located = {card for card in partners if self._shows_others(journal, card, *partners[card])}
            self._play(journal)

    def _shows_others(self, journal: Journal, card: int, partner: int, showing: int) -> bool:
        """If with the two swapped another card is shown, then to be shown this one tells where it lies."""
        # After the swap, later answers may not fit their questions.
        with suppress(RuleFault, AssertionError, LookupError, TypeError, ValueError):
            self._play(journal, (card, partner))
        return showing >= len(self._showings) or card not in self._showings[showing]

    def _play(self, journal: Journal, swap: tuple[int, int] | None = None) -> None:
        self._answers, self._secrets = iter(self._set_up(journal, swap)), 0
        # For each card that was shown, another of its pile that was not, and which showing that was.
        self._partners: dict[int, tuple[int, int]] = {}
        self._showings: list[set[int]] = []
        self._all_shown: set[int] = set()
        self.start = self.state.position()
        self.answered, self.seen, self.shown, self.revealed, self.current = [], {}, set(), {}, set()
        self._stretches, self.pinned, self.pointed = [_Stretch(self.seen)], set(), set()
        self.first_state = {}
        # The piles that have got a card unseen, and the cards that are being moved, with their piles.
        self._unsettled: set[int] = set()
        self._moving: dict[int, int] = {}
        self._first_item: Answered | None = None
        self._look()
        with suppress(_Reached), room_for(EVENT_FRAMES):
            try:
                self._entries["step"]()
            except Halted:
                self._entries["end_game"]()
            raise AssertionError("no question is waiting")
        # So far each has only what showed until the next began.
        later: dict[int, int] = defaultdict(int)
        for stretch in reversed(self._stretches):
            for card, sides in stretch.seen.items():
                later[card] |= sides
            stretch.seen |= later
            self.pinned.update(c for c in stretch.settled if self._survey.tells_all(c, later.get(c, NEITHER)))
            for card in stretch.mixed:
                later.pop(card, None)

    def in_sight(self) -> Iterator[tuple[int, int]]:
        """Each card that shows now, with its sides."""
        for cards, (of_all, of_top) in zip(self.state.piles, self._survey.sides[self.seat], strict=True):
            if of_top and cards:
                for card in cards if of_all else cards[-1:]:
                    yield card, of_top

    def place_of(self, card: int) -> int:
        pile = self.state.where[card]
        return pile * PLACES + self.state.piles[pile].index(card)

    def _set_up(self, journal: Journal, swap: tuple[int, int] | None) -> list[Any]:
        """Puts each card that was revealed where it turned out to lie, and gives the other answers."""
        assert journal.start, "the journal must be kept from before the step"
        state = self.state
        state.restore(journal.start)
        state.unseen[:] = [0] * len(state.unseen)
        state.arrays["open_shuffles"][0] = 0
        answers: list[Any] = []
        orders: list[list[int]] = []
        for kind, answer in journal.answers:
            if kind is AskKind.SHUFFLE:
                orders.append(order := answer[:])
                answers.append(order)
            elif kind is not AskKind.REVEAL:
                answers.append(answer)
            elif answer[1] not in (None, answer[0]):
                if order := next((order for order in reversed(orders) if answer[0] in order), None):
                    _exchange(order, *answer)
                else:
                    state.swap(*answer)
        if swap:
            state.swap(*swap)
            for order in orders:
                _exchange(order, *swap)
        return answers

    def _ask(self, question: Question, *arguments: Any) -> Any:
        answer: Any = next(self._answers, _Reached)
        is_waiting = answer is _Reached
        match question.kind:
            case AskKind.SHUFFLE:
                arguments[0][:] = answer
                self._note(question, None, answer, None)
                self._mix({self.state.where[card] for card in answer})
                return False
            case AskKind.CHANCE:
                seat, options, index = None, arguments[0], answer
            case AskKind.PICK:
                seat, options, index = *arguments, answer
            case _:
                seat, index = (self.seat, None) if is_waiting else answer
                able, offers = arguments[2:]
                options = () if seat is None else offers[able.index(seat) % len(offers)]
        if is_waiting:
            self.waiting = Answered(question, seat, options[:], None, False, {})
            raise _Reached
        self._note(question, seat, options[:], index if options else None)
        return answer

    def _note(self, question: Question, seat: int | None, options: Sequence[Any], index: int | None) -> None:
        is_own_luck = question.kind is AskKind.CHANCE and self._confidant == self.seat
        is_secret = self._secrets > 0 or (question.secret and not is_own_luck)
        self.answered.append(answered := Answered(question, seat, options, index, is_secret, {}))
        self._stretches.append(_Stretch(answered.seen))
        answered.first_item = self._first_item
        if question.several and not self._first_item:
            self._first_item = answered
        if question.type == CARD and is_secret and seat not in (None, self.seat):
            # Even whether another picked a card that is in sight, or none, is their secret.
            self._mix(range(len(self.state.piles)), answered.first_item)
        elif question.type == CARD and index is not None and options[index] is not None:
            answered.place = self.place_of(card := options[index])
            answered.sides = dict(self.in_sight()).get(card, NEITHER)
            self._see(card, answered.sides)
            offer = self._survey.offer(question)
            is_told = answered.sides or offer is Offer.NAMED or (seat == self.seat and offer is Offer.PLAIN)
            if not is_told:
                piles = {self.state.where[option] for option in options if option is not None}
                is_one = len(piles) == 1 and offer is Offer.PLAIN
                self._mix(piles if is_one else range(len(self.state.piles)), answered.first_item)

    def _mix(self, piles: Iterable[int], since: Answered | None = None) -> None:
        stretch = next(s for s in reversed(self._stretches) if not since or s.seen is since.seen)
        in_sight = dict(self.in_sight())
        lying = [(pile, card) for pile in piles for card in self.state.piles[pile]]
        is_shuffle = self.answered[-1].question.kind is AskKind.SHUFFLE
        stretch.mixed = [card for _, card in lying if is_shuffle or card not in in_sight]
        stretch.settled = [c for p, c in lying if p not in self._unsettled and self.start.where[c] == p]

    def _listener(self, kind: str) -> Callable[..., None]:
        return getattr(self, f"_on_{kind}", self._look if kind in _MOVES else lambda *_: None)

    def _on_choices(self, *_: object) -> None:
        self._first_item = None

    def _on_moving(self, cards: Sequence[int], target: int) -> None:
        self._moving, in_sight = {card: self.state.where[card] for card in cards}, dict(self.in_sight())
        if any(pile != target and card not in in_sight for card, pile in self._moving.items()):
            self._unsettled.add(target)

    def _on_put(self, *_: object) -> None:
        """Nobody else sees from where in a hand a rule takes a card."""
        piles = self._survey.game.parts.piles
        hands = {
            p for p in self._moving.values() if piles[p].sight == "owner" and piles[p].owner != self.seat
        }
        if not self._follow(self._moving) and hands:
            homes = {card: pile for pile in hands for card in self.state.piles[pile]} | self._moving
            mixed = [card for card, pile in homes.items() if pile in hands]
            settled = [
                c for c in mixed if homes[c] not in self._unsettled and self.start.where[c] == homes[c]
            ]
            self._stretches.append(_Stretch({}, mixed, settled))
        self._look()

    _on_put_cards = _on_put

    def _follow(self, cards: Collection[int]) -> bool:
        """Whether these are just cards that were chosen."""
        picks = (a for a in self.answered if a.place is not None and self._survey.hands_on(a.question))
        chosen = {a.options[a.index]: a for a in picks if a.index is not None}
        if not all(card in chosen for card in cards):
            return False
        for card in cards:
            chosen[card].is_followed = True
        return True

    def _look(self, *_: object) -> None:
        in_sight = dict(self.in_sight())
        for card, sides in in_sight.items():
            self._see(card, sides)
        for name in self._survey.card_arrays:
            held = zip(self._survey.cells[name], self.state.arrays[name], strict=True)
            self.pointed.update((cell, card) for cell, card in held if card in in_sight)

    def _see(self, card: int, sides: int) -> None:
        seen = self._stretches[-1].seen
        if sides:
            seen[card] = seen.get(card, NEITHER) | sides
        if sides & FRONT:
            self._see_state(card, sides)

    def _see_state(self, card: int, sides: int) -> None:
        for name in self._survey.card_state if self._survey.tells_all(card, sides) else ():
            self.first_state.setdefault(self._survey.cells[name][card], self.state.arrays[name][card])

    def _on_secret(self, seats: Sequence[int]) -> None:
        self._secrets += 1

    def _on_secret_over(self) -> None:
        self._secrets -= 1

    def _on_confide(self, owner: int | None) -> None:
        self._confidant = owner

    def _on_roll_dice(self, dice: Sequence[int]) -> None:
        for answered, die in zip(reversed(self.answered), reversed(dice), strict=False):
            answered.die = die
        self._look()

    def _on_sees(self, viewers: Sequence[int], cards: Sequence[int]) -> None:
        if self.seat not in viewers:
            return
        self._all_shown.update(cards)
        self._showings.append(set(cards))
        self._follow(cards)
        for card in cards:
            self._see_state(card, BOTH)
            pile = self.state.where[card]
            partner = next((other for other in self.state.piles[pile] if other not in self._all_shown), None)
            has_come = pile in self._unsettled or pile != self.start.where[card]
            if partner is None or card in self._located or has_come:
                self._see(card, BOTH)
            else:
                self.shown.add(card)
                rolls = [a for a in self.answered if a.die == card]
                picks = (a for a in self.answered if a.place is not None and a.options[a.index or 0] == card)
                for answered in (*rolls[-1:], *picks):
                    answered.is_shown = True
                # The order of a hand is its owner's business.
                if self._survey.game.parts.piles[pile].sight != "owner":
                    self._partners[card] = partner, len(self._showings) - 1

    def _on_sees_state(self, viewers: Sequence[int], variable: int, slot: int) -> None:
        if self.seat in viewers:
            name = variable_array(self._survey.game.parts.variables[variable])
            self.revealed[cell := self._survey.cells[name][slot]] = self.state.arrays[name][slot]
            if variable not in self._survey.changes_unseen:
                self.current.add(cell)

    def _on_set(self, variable: int, slot: int) -> None:
        if self.current:
            name = variable_array(self._survey.game.parts.variables[variable])
            self.current.discard(self._survey.cells[name][slot])

    def saw_face(self, answered: Answered) -> bool:
        """Of the die that was rolled there, before it was rolled again."""
        assert answered.die is not None
        return bool(answered.seen.get(answered.die, 0) & FRONT) or answered.is_shown
