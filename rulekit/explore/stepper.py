"""Goes from one position of a game to the next, on the Python back end.

A position is where the game waits: for a roll, a card or a choice, between two turns, or at its end. Its key
holds only what may be read again.
"""

import pickle
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from itertools import accumulate, chain, cycle, permutations
from math import prod
from typing import Any

from rulekit.backends.python.compiler import Halted, compiled
from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.core.nodes import AskKind, Command
from rulekit.core.program import Program, Question
from rulekit.core.state import Lifetime
from rulekit.engine.bots.seeded import Seat
from rulekit.engine.faults import worded
from rulekit.engine.state import State
from rulekit.explore.cards import CardForms
from rulekit.explore.continuations import FRAMES, HALTING, MAIN, Boundary, Rewrite, continuation, pausing

Key = bytes
# The one position to which every fault leads, and its point.
FAULTED, FAULT_POINT = b"", -1
_MOST_PUT_IN_ORDER = 8


class TooManyOrders(Exception):
    """More cards or racers than can be put in every order."""


def unchanged(command: Command) -> Sequence[Command]:
    return (command,)


class Stepper:
    """`seats` are for a seeded program. Without `open_shuffles`, a shuffle is asked for its whole order.

    After each run, `point` is where it paused, `told` has what it emitted of the kinds `heard`, `fault`
    is what went wrong, and `renamed` has the new number of each card that got one.
    """

    def __init__(
        self,
        program: Program,
        players: int,
        *,
        seats: Sequence[Seat] = (),
        rewrite: Rewrite = unchanged,
        open_shuffles: bool = True,
        heard: Collection[str] = (),
    ) -> None:
        made = pausing(program, players, rewrite, open_shuffles=open_shuffles)
        self.program, self.players, self.pauses, self._seats = program, players, made.pauses, seats
        self.state = state = State(made.program.arrays.values(), players)
        arrays = state.arrays
        if seats:
            arrays["bot_of"][:] = [program.game.bot_names.index(seat.bot or "") for seat in seats]
            arrays["errs"][:] = [seat.errors > 0 for seat in seats]
        self.work, self.law_work = arrays["work"], arrays["law_work"]
        self.point = FAULT_POINT
        self.told: list[tuple[Any, ...]] = []
        self.fault: RuleFault | None = None
        self.renamed: dict[int, int] = {}
        self._frames: list[list[Any]] = arrays[FRAMES][0]
        self._halting = arrays[HALTING]

        def listener(kind: str) -> Callable[..., object]:
            return lambda *values: self.told.append((kind, *values)) if kind in heard else None

        entries = compiled(made.program).instance(
            arrays, lambda _: lambda _cards: True, listener, lambda *found: worded(program, state, *found)
        )
        self._main = entries[MAIN]
        self._continuations = [entries[continuation(point)] for point in range(made.points)]
        self._has_cards = made.shuffles and bool(program.game.parts.cards)
        # What tidying the cards adds to the effort of each run.
        self.effort_for_cards = len(program.game.parts.cards) * self._has_cards
        self._live = {point: self._kept(pause.live) for point, pause in made.pauses.items()}
        self._lists = {point: [arrays[name] for name in live] for point, live in self._live.items()}
        self._saved = {point: [*lists, self._frames] for point, lists in self._lists.items()}
        self._cards = CardForms(program, state, {name for live in self._live.values() for name in live})
        self._fresh = pickle.dumps(
            {
                name: arrays[name]
                for name, found in program.arrays.items()
                if found.lifetime is not Lifetime.CONSTANT
            }
        )
        # For each point whose arrays hold no lists, where the locals begin in its frame.
        self._flat = {
            point: 1 + made.pauses[point].arguments
            for point, live in self._live.items()
            if not any(program.arrays[name].type.item for name in live)
        }
        self._loaded_key: Key | None = None
        self._loaded: list[Any] = []
        self._constant_answers: dict[int, Sequence[Any]] = {}

    def _kept(self, live: Sequence[str]) -> Sequence[str]:
        """The host itself reads these of the cards."""
        cards = ("piles", "where", "unseen", "open_shuffles") if self._has_cards else ()
        return tuple(dict.fromkeys([*live, *cards]))

    def first(self) -> Key:
        for name, values in pickle.loads(self._fresh).items():
            self.state.arrays[name][:] = values
        try:
            self._main()
        except RuleFault as fault:
            return self._faulted(fault)
        return self._key()

    def after(self, key: Key, answer: Any, work: int = limits.WORK_PER_TURN) -> Key:
        """What was spent before is no part of a position, so the run is told how much `work` is left."""
        saved = self._loaded if key is self._loaded_key else self._load(key)
        stack, frames = saved[-1], self._frames
        for values, kept in zip(self._lists[stack[0][0]], saved):  # noqa: B905
            values[:] = kept
        self.work[0], self.law_work[0] = work, limits.WORK_PER_TURN
        done = 0
        for frame in stack:
            done += 1
            try:
                answer = self._continuations[frame[0]](answer, *frame)
            except Halted:
                self._halting[0] = True
            except RuleFault as fault:
                return self._faulted(fault)
            if frames:
                break
        frames += stack[done:]
        return self._key()

    def _load(self, key: Key) -> list[Any]:
        """What holds no list that a run could change serves for all of a position's answers."""
        saved: list[Any] = pickle.loads(key)
        asking, *outer = saved[-1]
        first_local = self._flat.get(asking[0])
        if first_local and list not in map(type, chain(asking[first_local:], *outer)):
            self._loaded_key, self._loaded = key, saved
        return saved

    def _faulted(self, fault: RuleFault) -> Key:
        self.point, self.fault = FAULT_POINT, fault
        return FAULTED

    def _key(self) -> Key:
        frames = self._frames
        point = self.point = frames[0][0]
        if self._has_cards:
            self._tidy_cards(point)
        # Unlike a copy by value, a pickle keeps a list that two frames share as one.
        key = pickle.dumps(self._saved[point], 3)
        frames.clear()
        return key

    def _tidy_cards(self, point: int) -> None:
        question = self.pauses[point].question
        is_reveal = isinstance(question, Question) and question.kind is AskKind.REVEAL
        self.renamed = self._cards.rename_copies(self._live[point]) if question is Boundary.TURN else {}
        if self.state.arrays["open_shuffles"][0]:
            self._cards.sort_unseen(self._frames[0][2] if is_reveal else None)

    def arguments(self, key: Key) -> list[Any]:
        """Of the position's question. It also puts the position's live arrays into `state`."""
        return self._frames_of(key)[0]

    def arrays_in(self, key: Key) -> dict[str, list[Any]]:
        *saved, frames = pickle.loads(key)
        return dict(zip(self._live[frames[0][0]], saved, strict=True))

    def chooser(self, key: Key) -> int:
        """The seat that is to pick."""
        return int(pickle.loads(key)[-1][0][1])

    def _frames_of(self, key: Key) -> tuple[list[Any], list[Any]]:
        """The question's arguments, and every live local."""
        *saved, ((point, *items), *outer) = self._loaded if key is self._loaded_key else self._load(key)
        for values, kept in zip(self._lists[point], saved, strict=True):
            values[:] = kept
        count = self.pauses[point].arguments
        return items[:count], [items[count:], *(frame[1:] for frame in outer)]

    def answers(self, key: Key, point: int) -> Sequence[Any]:
        """Chance makes all equally likely, unless `chances` says otherwise. Equal ones stand together."""
        if point in self._constant_answers:
            return self._constant_answers[point]
        question = self.pauses[point].question if point != FAULT_POINT else Boundary.END
        if isinstance(question, Boundary):
            self._constant_answers[point] = found = [None] * (question is Boundary.TURN)
            return found
        arguments, held = self._frames_of(key)
        if question.kind is AskKind.REVEAL:
            return self._cards.candidates(arguments[1], held, self._live[point])
        if question.kind is AskKind.MISJUDGES:
            # What has no chance is no part of any game.
            return [True] if self._seats[arguments[0]].errors == 1 else [False, True]
        answers = _answers(question, arguments)
        # Whose choice it is makes no difference to the answers.
        if all(self.pauses[point].are_constant[question.kind is AskKind.PICK :]):
            self._constant_answers[point] = answers
        return answers

    def chances(self, key: Key, point: int) -> list[Fraction]:
        """For the answers to MISJUDGES or ORDER."""
        (subject,) = self.arguments(key)
        if not isinstance(subject, list):
            errors = Fraction(str(self._seats[subject].errors))
            return [{False: 1 - errors, True: errors}[answer] for answer in self.answers(key, point)]
        chances = []
        for order in self.answers(key, point):
            speeds = [Fraction(str(self._seats[seat].speed)) for seat in reversed(order)]
            chances.append(Fraction(prod(speeds), prod(accumulate(speeds))))
        return chances


def _answers(question: Question, arguments: list[Any]) -> Sequence[Any]:
    declining = [None] * question.optional
    asked: list[Any] = [question.kind, *arguments]
    match asked:
        case AskKind.CHANCE, options:
            return range(len(options))
        case AskKind.BELOW, number:
            return range(number)
        case AskKind.PICK, _, options:
            return [*range(len(options)), *declining]
        case AskKind.RACE, passed, _, able, offers:
            acts = [[seat, n] for seat, options in zip(able, cycle(offers)) for n in range(len(options))]
            # A racer's one try may have come at a moment with nothing to choose.
            return [*acts, *[[None, 0]] * (question.optional or {*able} <= {*passed})]
        case AskKind.ORDER | AskKind.SHUFFLE, items:
            if len(items) > _MOST_PUT_IN_ORDER:
                raise TooManyOrders
            return [*map(list, permutations(items))]
    raise NotImplementedError(question.kind)
