"""Plays the step under way again, and notes what one player saw of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from attrs import define

from rulekit.backends.python.compiler import Halted, compiled
from rulekit.core.nodes import AskKind
from rulekit.core.program import Question
from rulekit.core.state import variable_array
from rulekit.engine.bots.clever.guess import PLACES
from rulekit.engine.bots.clever.survey import FRAMES, SecretSurvey
from rulekit.engine.card_visibility import BOTH, FRONT, NEITHER
from rulekit.engine.journal import Journal
from rulekit.engine.state import Position, State
from rulekit.errors import RuleFault
from rulekit.model.types import CARD
from rulekit.stack import room_for

# The events of the story after which a card may show.
_MOVES = ("draw", "put", "put_pile", "put_cards", "shuffle")


@define(eq=False)
class Answered:
    """For a shuffle, `options` are the order that it left. `place` is where a chosen card lay.

    `die` is the die in a pile that was rolled. `seen` has the sides of cards that showed from then on.
    """

    question: Question
    seat: int | None
    options: Sequence[Any]
    index: int | None
    is_secret: bool
    seen: dict[int, int]
    place: int | None = None
    die: int | None = None


def _exchange(cards: list[int], one: int, other: int) -> None:
    cards[:] = [other if card == one else one if card == other else card for card in cards]


class _Reached(Exception):
    pass


class SeatWitness:
    """After `follow`, `state` is the game at the question that waits, and `start` is how its step began.

    `seen` has the sides of cards that showed in the step. `shown` has the cards that a rule showed without
    saying where in their pile they lie. `revealed` has the secret cells that were shown, with their values.
    `current` has those that were shown after a secret `random`, and have not changed since.
    """

    start: Position
    waiting: Answered
    seat: int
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
            self._located = {card for card in partners if self._shows_others(journal, card, partners[card])}
            self._play(journal)

    def _shows_others(self, journal: Journal, card: int, partner: int) -> bool:
        """If with the two swapped another card is shown, then to be shown this one tells where it lies."""
        # After the swap, later answers may not fit their questions.
        with suppress(RuleFault, AssertionError, LookupError, TypeError, ValueError):
            self._play(journal, (card, partner))
        return card not in self._all_shown

    def _play(self, journal: Journal, swap: tuple[int, int] | None = None) -> None:
        self._answers, self._secrets = iter(self._set_up(journal, swap)), 0
        # For each card that was shown, another of its pile that was not.
        self._partners: dict[int, int] = {}
        self._all_shown: set[int] = set()
        self.start = self.state.position()
        self.answered, self.seen, self.shown, self.revealed, self.current = [], {}, set(), {}, set()
        self._look()
        with suppress(_Reached), room_for(FRAMES):
            try:
                self._entries["step"]()
            except Halted:
                self._entries["end_game"]()
            raise AssertionError("no question is waiting")
        # So far each has only what showed until the next answer.
        later: dict[int, int] = defaultdict(int)
        for seen in (*(answered.seen for answered in reversed(self.answered)), self.seen):
            for card, sides in seen.items():
                later[card] |= sides
            seen |= later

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
        if question.type == CARD and index is not None and options[index] is not None:
            answered.place = self.place_of(card := options[index])
            self._see(card, dict(self.in_sight()).get(card, NEITHER))

    def _listener(self, kind: str) -> Callable[..., None]:
        return self._look if kind in _MOVES else getattr(self, f"_on_{kind}", lambda *_: None)

    def _look(self, *_: object) -> None:
        for card, sides in self.in_sight():
            self._see(card, sides)

    def _see(self, card: int, sides: int) -> None:
        seen = self.answered[-1].seen if self.answered else self.seen
        if sides:
            seen[card] = seen.get(card, NEITHER) | sides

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
        for card in cards:
            pile = self.state.where[card]
            partner = next((other for other in self.state.piles[pile] if other not in self._all_shown), None)
            if partner is None or card in self._located or pile != self.start.where[card]:
                self._see(card, BOTH)
            else:
                self.shown.add(card)
                # The order of a hand is its owner's business.
                if self._survey.game.parts.piles[pile].sight != "owner":
                    self._partners[card] = partner

    def _on_sees_state(self, viewers: Sequence[int], variable: int, slot: int) -> None:
        if self.seat in viewers:
            name = variable_array(self._survey.game.parts.variables[variable])
            self.revealed[cell := self._survey.cells[name][slot]] = self.state.arrays[name][slot]
            if any(done.is_secret and done.question.kind is AskKind.CHANCE for done in self.answered):
                self.current.add(cell)

    def _on_set(self, variable: int, slot: int) -> None:
        if self.current:
            name = variable_array(self._survey.game.parts.variables[variable])
            self.current.discard(self._survey.cells[name][slot])

    def saw_face(self, answered: Answered) -> bool:
        """Of the die that was rolled there, before it was rolled again."""
        assert answered.die is not None
        return bool(answered.seen.get(answered.die, 0) & FRONT) or answered.die in self.shown
