"""Records a game's answers, and plays them again. Answers are words, so they outlive edits to the rules."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Request, Reveal, Source, Waiting
from rulekit.model.types import CARD, NUMBER, PILE, Type


@frozen
class Answer:
    """`kind` is shuffle, card, chance, pick or race, and `subject` is the pile, the die or the choice.

    `value` is None for declining, and in a race for "nobody else". `seat` counts from 0.
    `order` is how a shuffle left the cards, the top one last.
    """

    turn: int
    kind: str
    subject: str
    value: str | None
    seat: int | None = None
    order: tuple[str, ...] = ()


def _pile_of(machine: Machine, cards: Sequence[int]) -> str:
    return machine.spelling.key(PILE, machine.state.where[cards[0]]) if cards else ""


class Recorder(Source):
    """To swap two unseen cards is to swap them in their shuffle, so that is what is recorded.

    The answers then give the same game with no swap. `swapped` says whether there was any.
    """

    def __init__(self, machine: Machine, inner: Source) -> None:
        self.inner = inner
        self.answers: list[Answer] = []
        self.shuffles = 0
        self.swapped = False
        self._machine = machine
        self._state = machine.state
        # For each card, the place of its latest shuffle among the answers, and its spelling there.
        self._shuffled: dict[int, tuple[int, str]] = {}
        self._spelling = machine.spelling

    def _note(self, kind: str, subject: str, value: str | None, seat: int | None = None) -> None:
        self.answers.append(Answer(self._state.turn, kind, subject, value, seat))

    def shuffle(self, cards: list[int]) -> None:
        keys = dict(zip(cards, self._spelling.keys(CARD, cards), strict=True))
        self.inner.shuffle(cards)
        self.shuffles += 1
        self._shuffled.update((card, (len(self.answers), key)) for card, key in keys.items())
        pile, order = _pile_of(self._machine, cards), tuple(keys[card] for card in cards)
        self.answers.append(Answer(self._state.turn, "shuffle", pile, None, order=order))

    def _swap(self, one: int, other: int) -> None:
        self.swapped = True
        (index, first), (_, second) = (
            self._shuffled.get(card, (len(self.answers), "")) for card in (one, other)
        )
        # A game that was taken back may have lost that shuffle. Its card answers still hold.
        if index < len(self.answers) and {first, second} <= set(order := self.answers[index].order):
            swapped = tuple(second if key == first else first if key == second else key for key in order)
            self.answers[index] = evolve(self.answers[index], order=swapped)

    def reveal(self, request: Reveal) -> int | None:
        if (card := self.inner.reveal(request)) is None:
            return None
        if card != request.lying:
            self._swap(card, request.lying)
        self._note("card", self._spelling.key(PILE, request.pile), self._spelling.key(CARD, card))
        return card

    def _key(self, of: Type, options: Sequence[int], index: int) -> str:
        # There may be millions of numbers, and only equal ones are spelt alike.
        earlier = options[: index + 1]
        return self._spelling.keys(
            of, [options[index]] * earlier.count(options[index]) if of == NUMBER else earlier
        )[-1]

    def chance(self, request: Chance) -> int:
        index = self.inner.chance(request)
        if request.name == "random":
            self._note("chance", request.name, self._key(request.type, request.options, index))
        else:
            self._note("chance", request.name, self._spelling.key(request.type, request.options[index]))
        return index

    def pick(self, request: Pick) -> int | None:
        index = self.inner.pick(request)
        value = None if index is None else self._key(request.type, request.options, index)
        self._note("pick", request.choice, value, request.seat)
        return index

    def race(self, request: Race) -> tuple[int, int] | None:
        answer = self.inner.race(request)
        if answer is None:
            self._note("race", request.choice, None)
        else:
            seat, index = answer
            self._note("race", request.choice, self._key(request.type, request.options[seat], index), seat)
        return answer


class Script(Source):
    """Gives recorded answers, in order for each pile, die and choice.

    Where none is left, `then` takes over. Where one does not fit, `then` answers only if `lenient`.
    Otherwise the script stops the run.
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
        self._machine = machine
        self._spelling = machine.spelling
        self._faces = [card.face for card in machine.game.parts.cards]
        self._queues: dict[tuple[str, str], deque[Answer]] = defaultdict(deque)
        for answer in answers:
            self._queues[answer.kind, answer.subject].append(answer)

    def _next(self, kind: str, subject: str) -> Answer | None:
        queue = self._queues[kind, subject]
        return queue.popleft() if queue else None

    def _fallback(self, answer: Answer | None, request: Request, wanted: str) -> Source:
        if self._then and (answer is None or self._lenient):
            return self._then
        who = f" by Player {answer.seat + 1}" if answer and answer.seat is not None else ""
        saved = f"`{answer.value or 'no'}`{who} does not fit" if answer else "game has none"
        raise Waiting(request, f"The rules now ask for {wanted}, and the saved {saved}.")

    def _index(self, answer: Answer | None, of: Type, options: Sequence[int]) -> int | None:
        if not answer or answer.value is None:
            return None
        if of == NUMBER and re.fullmatch(r"0|-?[1-9][0-9]{0,18}", str(answer.value)):
            return options.index(number) if (number := int(str(answer.value))) in options else None
        keys = self._spelling.keys(of, options)
        return keys.index(answer.value) if answer.value in keys else None

    def shuffle(self, cards: list[int]) -> None:
        """A saved order is used only if it is of just these cards."""
        answer = self._next("shuffle", _pile_of(self._machine, cards))
        by_key = dict(zip(self._spelling.keys(CARD, cards), cards, strict=True)) if answer else {}
        if self._then:
            self._then.shuffle(cards)
        if answer and len(answer.order) == len(cards) and by_key.keys() == set(answer.order):
            cards[:] = [by_key[key] for key in answer.order]

    def reveal(self, request: Reveal) -> int | None:
        pile = self._spelling.key(PILE, request.pile)
        answer = self._next("card", pile)
        for card in (request.lying, *request.candidates) if answer else ():
            if answer and self._faces[card] == answer.value:
                return card
        return self._fallback(answer, request, f"a card from `{pile}`").reveal(request)

    def chance(self, request: Chance) -> int:
        answer = self._next("chance", request.name)
        index = self._index(answer, request.type, request.options)
        return (
            self._fallback(answer, request, f"a result of `{request.name}`").chance(request)
            if index is None
            else index
        )

    def pick(self, request: Pick) -> int | None:
        answer = self._next("pick", request.choice)
        index = self._index(answer, request.type, request.options)
        fits = index is not None or (answer and answer.value is None and request.optional)
        if answer and fits and (answer.seat == request.seat or self._lenient):
            return index
        return self._fallback(
            answer, request, f"Player {request.seat + 1}'s answer at `{request.choice}`"
        ).pick(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        answer = self._next("race", request.choice)
        if answer and answer.seat is None and (request.optional or not self._lenient):
            return None
        if answer and answer.seat is not None:
            index = self._index(answer, request.type, request.options.get(answer.seat, ()))
            if index is not None:
                return answer.seat, index
        return self._fallback(answer, request, f"who is next in the race `{request.choice}`").race(request)
