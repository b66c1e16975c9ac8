"""The steps of a story, each as it is told to an onlooker and to every seat."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import and_
from typing import Any

from attrs import Factory, evolve, frozen

from rulekit.engine.card_visibility import BOTH, Sight
from rulekit.engine.state import State
from rulekit.model.game import Game, Rule
from rulekit.model.types import CARD, PAWN, Type
from rulekit.view.phrases import Form, Phrase
from rulekit.view.wording import Wording


@frozen
class Step:
    """One thing that happened. `text` is for an onlooker who knows everything; players get `told_to`.

    `kind` is turn, missed, rule, event, draw, cards, shuffle, tokens, move, set, roll, choice, decline,
    secret, sees, order, finish or end. A rule's own step has its sentence as text; the steps that it causes
    have its name in `rule`.

    `seat` is whose turn it is, and turn 0 is the setup. `cards` has each card that the
    text names, with the sides told, and `spaces` has where a move began and ended.

    `event` says the same as `text` in a form that lasts: a word, then its arguments as `Wording.key`
    spells them. `phrase` is what `text` was made of. A rule's own step has neither.
    """

    turn: int
    seat: int
    kind: str
    text: str
    rule: str = ""
    phrase: Phrase = Factory(Phrase)
    # The phrase's `what` for each seat, and then for all of them together. Empty where they are told nothing.
    seen: tuple[str, ...] = ()
    cards: tuple[tuple[int, int], ...] = ()
    spaces: tuple[int, ...] = ()
    # A rule such as `stop` or `nothing` causes no step, so its sentence has to tell what happened.
    speaks: bool = False
    event: tuple[str, ...] = ()

    def reworded(self, phrase: Phrase) -> "Step":
        return evolve(self, text=phrase.text, phrase=phrase, seen=())

    def told_to(self, seats: Sequence[int]) -> "Step | None":
        """With only what all of `seats` may know, if they may know of it at all."""
        step = Step(self.turn, self.seat, self.kind, self.text, self.rule, self.phrase, speaks=self.speaks)
        if not self.seen:
            return step
        seen = {self.seen[seat] for seat in seats}
        what = "" if "" in seen else seen.pop() if len(seen) == 1 else self.seen[-1]
        return step.reworded(evolve(self.phrase, what=what)) if what else None


@frozen
class Glimpse:
    """A card in a step, with the sides that each seat saw, and those that the onlooker is told."""

    card: int
    sides: tuple[int, ...]
    told: int


@frozen
class Aside:
    """Words for the onlooker, and what every player is told in their place."""

    text: str
    instead: str


# Several glimpses in a row are told together.
Part = str | Aside | Glimpse | tuple[Glimpse, ...]


class StepWriter:
    def __init__(self, game: Game, state: State, sight: Sight, steps: list[Step]) -> None:
        self.game = game
        self.state = state
        self.sight = sight
        self.steps = steps
        self.words = Wording(game, state.arrays.get("faces"))
        self._next_move = Form.WALKED
        self.after_step: Callable[[], object] | None = None
        self._rules: list[str] = []
        self._is_untold = False
        self._pawns = list(state.pawns)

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
                way = Phrase(self._next_move, origin=self.words.space(origin), where=self.words.space(space))
                event = "move", self.words.key(PAWN, pawn), str(origin), str(space)
                self._add("move", event, way, [self.words.pawn(pawn)], (origin, space))
        self._next_move = Form.WALKED

    def tell(self, kind: str, event: Sequence[str], *parts: Part, spaces: tuple[int, ...] = ()) -> None:
        self.catch_up()
        self._add(kind, event, Phrase(), parts, spaces)

    def say(self, kind: str, event: Sequence[str], form: Form, *what: Part, **slots: str) -> None:
        """Like `tell`, for a step that may be joined with its neighbours."""
        self.catch_up()
        self._add(kind, event, Phrase(form, **slots), what)

    def confide(
        self, kind: str, event: Sequence[str], to: Collection[int], *parts: Part, others: str = ""
    ) -> None:
        """Like `tell`, for those seats only. The rest are told `others`, or nothing."""
        self.catch_up()
        self._add(
            kind,
            event,
            Phrase(),
            parts,
            instead={seat: others for seat in range(self.state.players) if seat not in to},
        )

    @contextmanager
    def untold(self) -> Iterator[None]:
        """No player is told of the steps that are added meanwhile."""
        self._is_untold = True
        try:
            yield
        finally:
            self._is_untold = False

    def _add(
        self,
        kind: str,
        event: Sequence[str],
        phrase: Phrase,
        parts: Sequence[Part],
        spaces: tuple[int, ...] = (),
        instead: Mapping[int, str] = {},
    ) -> None:
        def what(sides: Callable[[Glimpse], int], *, to_players: bool = True) -> str:
            return "".join(self._piece(part, sides, to_players) for part in parts)

        def seen_by(seat: int) -> str:
            return instead[seat] if seat in instead else what(lambda glimpse: glimpse.sides[seat])

        state, rule = self.state, self._rules[-1] if self._rules else ""
        runs = (
            part if isinstance(part, tuple) else (part,)
            for part in parts
            if not isinstance(part, str | Aside)
        )
        cards = tuple((glimpse.card, glimpse.told) for run in runs for glimpse in run)
        phrase = evolve(phrase, what=what(lambda glimpse: glimpse.told, to_players=False))
        seen: tuple[str, ...] = ()
        if self._is_untold:
            seen = ("",) * (state.players + 1)
        elif cards or instead or any(isinstance(part, Aside) for part in parts):
            together = next(iter(instead.values())) if instead else what(lambda g: reduce(and_, g.sides))
            seen = *map(seen_by, range(state.players)), together
        told = kind, phrase.text, rule, phrase, seen, cards, spaces
        self._record(Step(state.turn, state.current, *told, event=tuple(event)))

    def _piece(self, part: Part, sides: Callable[[Glimpse], int], to_players: bool) -> str:
        if isinstance(part, str):
            return part
        if isinstance(part, Aside):
            return part.instead if to_players else part.text
        glimpses = part if isinstance(part, tuple) else (part,)
        shown = " ".join(self.words.card(one.card, sides(one)) for one in glimpses if sides(one))
        hidden = [one.card for one in glimpses if not sides(one)]
        return " and ".join(filter(None, [shown, self.words.hidden(hidden) if hidden else ""]))

    def _record(self, step: Step) -> None:
        self.steps.append(step)
        if self.after_step:
            self.after_step()

    def glimpse(self, card: int, earlier: Glimpse | None = None) -> Glimpse:
        """What shows of a card now, or if nothing does, what showed of it a moment `earlier`."""
        now = [self.sight.sides(card, seat) for seat in range(self.state.players)]
        sides = tuple(side or (earlier.sides[seat] if earlier else 0) for seat, side in enumerate(now))
        return Glimpse(card, sides, max(now) or (earlier.told if earlier else BOTH))

    def shown(self, of: Type, value: Any) -> str | Glimpse:
        return self.glimpse(value) if of == CARD and value is not None else self.words.value(of, value)

    def next_move(self, form: Form) -> None:
        self.catch_up()
        self._next_move = form

    def enter_rule(self, rule: Rule, *, speaks: bool) -> None:
        self.catch_up()
        self._rules.append(rule.name)
        self._record(
            Step(self.state.turn, self.state.current, "rule", rule.sentence, rule.name, speaks=speaks)
        )

    def leave_rule(self) -> None:
        self.catch_up()
        self._rules.pop()
