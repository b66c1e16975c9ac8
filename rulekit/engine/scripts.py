"""Records a game's answers, and plays them again. Answers are words, so they outlive edits to the rules."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from attrs import frozen

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source
from rulekit.errors import RulekitError
from rulekit.model.types import CARD, PILE, Type

R = TypeVar("R")
T = TypeVar("T")


@frozen
class Answer:
    """`kind` is card, chance, pick or race, and `subject` is the pile, the die or the choice.

    `value` is None for declining, and in a race for "nobody else". `seat` counts from 0.
    """

    turn: int
    kind: str
    subject: str
    value: str | None
    seat: int | None = None


class Diverged(RulekitError):
    """The rules ask for something that the recorded answers do not give."""


class Recorder(Source):
    def __init__(self, machine: Machine, inner: Source) -> None:
        self.inner = inner
        self.answers: list[Answer] = []
        self._state = machine.state
        self._wording = machine.wording

    def _note(self, kind: str, subject: str, value: str | None, seat: int | None = None) -> None:
        self.answers.append(Answer(self._state.turn, kind, subject, value, seat))

    def _deciding(self, decide: Callable[[R], T], request: R) -> T:
        """A replay runs no bots, so a card that only a bot has looked at must not be recorded yet."""
        unseen = self._state.unseen
        kept = dict(unseen)
        unseen.clear()
        try:
            return decide(request)
        finally:
            unseen.update(kept)

    def shuffle(self, cards: list[int]) -> None:
        self.inner.shuffle(cards)

    def reveal(self, request: Reveal) -> int:
        card = self.inner.reveal(request)
        self._note("card", self._wording.key(PILE, request.pile), self._wording.key(CARD, card))
        return card

    def chance(self, request: Chance) -> int:
        index = self.inner.chance(request)
        if request.name == "random":
            self._note("chance", request.name, self._wording.keys(request.type, request.options)[index])
        else:
            self._note("chance", request.name, self._wording.key(request.type, request.options[index]))
        return index

    def pick(self, request: Pick) -> int | None:
        index = self._deciding(self.inner.pick, request)
        value = None if index is None else self._wording.keys(request.type, request.options)[index]
        self._note("pick", request.choice, value, request.seat)
        return index

    def race(self, request: Race) -> tuple[int, int] | None:
        answer = self._deciding(self.inner.race, request)
        if answer is None:
            self._note("race", request.choice, None)
        else:
            seat, index = answer
            self._note(
                "race", request.choice, self._wording.keys(request.type, request.options[seat])[index], seat
            )
        return answer


class Script(Source):
    """Gives recorded answers, in order for each pile, die and choice.

    Where none is left, `then` takes over. Where one does not fit, `then` answers only if `lenient`.
    Otherwise the script raises Diverged.
    """

    def __init__(
        self,
        machine: Machine,
        answers: Iterable[Answer],
        *,
        then: Source | None = None,
        lenient: bool = False,
    ) -> None:
        self._then = then
        self._lenient = lenient
        self._wording = machine.wording
        self._faces = [card.face for card in machine.game.parts.cards]
        self._queues: dict[tuple[str, str], deque[Answer]] = defaultdict(deque)
        for answer in answers:
            self._queues[answer.kind, answer.subject].append(answer)

    def _next(self, kind: str, subject: str) -> Answer | None:
        queue = self._queues[kind, subject]
        return queue.popleft() if queue else None

    def _fallback(self, answer: Answer | None, wanted: str) -> Source:
        if self._then and (answer is None or self._lenient):
            return self._then
        if answer is None:
            raise Diverged(f"The rules now ask for {wanted}, and the saved game has none.")
        who = "" if answer.seat is None else f" by Player {answer.seat + 1}"
        raise Diverged(
            f"The rules now ask for {wanted}, and the saved `{answer.value or 'no'}`{who} does not fit."
        )

    def _index(self, answer: Answer | None, of: Type, options: Sequence[int]) -> int | None:
        keys = self._wording.keys(of, options)
        return keys.index(answer.value) if answer and answer.value in keys else None

    def shuffle(self, cards: list[int]) -> None:
        if self._then:
            self._then.shuffle(cards)

    def reveal(self, request: Reveal) -> int:
        answer = self._next("card", self._wording.key(PILE, request.pile))
        for card in (request.lying, *request.candidates) if answer else ():
            if answer and self._faces[card] == answer.value:
                return card
        return self._fallback(answer, f"a card from {self._wording.pile(request.pile)}").reveal(request)

    def chance(self, request: Chance) -> int:
        answer = self._next("chance", request.name)
        index = self._index(answer, request.type, request.options)
        return (
            self._fallback(answer, f"a result of `{request.name}`").chance(request)
            if index is None
            else index
        )

    def pick(self, request: Pick) -> int | None:
        answer = self._next("pick", request.choice)
        index = self._index(answer, request.type, request.options)
        fits = index is not None or (answer and answer.value is None and request.optional)
        if answer and fits and (answer.seat == request.seat or self._lenient):
            return index
        return self._fallback(answer, f"Player {request.seat + 1}'s answer at `{request.choice}`").pick(
            request
        )

    def race(self, request: Race) -> tuple[int, int] | None:
        answer = self._next("race", request.choice)
        if answer and answer.seat is None and (request.optional or not self._lenient):
            return None
        if answer and answer.seat is not None:
            index = self._index(answer, request.type, request.options.get(answer.seat, ()))
            if index is not None:
                return answer.seat, index
        return self._fallback(answer, f"who is next in the race `{request.choice}`").race(request)
