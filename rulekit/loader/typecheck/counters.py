"""`times` and `times_this_turn`: state that a rule gets by asking, and the triggers that keep it right."""

from collections.abc import Iterator, Sequence
from itertools import count, takewhile

from attrs import evolve

from rulekit.base.spans import SourceFile, Span
from rulekit.loader.scope import Names, anyone
from rulekit.model import logic
from rulekit.model.components import Variable
from rulekit.model.game import Event, Reaction, Slot
from rulekit.model.logic import Expr
from rulekit.model.types import GAME, NUMBER, PLAYER, YESNO

_THIS_TURN = "times_this_turn"
COUNTERS = ("times", _THIS_TURN)


class TriggerCounters:
    """Those of one trigger."""

    def __init__(self, names: Names, rule: str, event: Event) -> None:
        self.names, self.rule, self.event = names, rule, event
        self._made: dict[str, logic.StateOf] = {}

    def read(self, word: str, span: Span) -> Expr:
        if word not in self._made:
            self._made[word] = self._declared(word, span)
        return evolve(self._made[word], span=span)

    def _declared(self, word: str, span: Span) -> logic.StateOf:
        """It is state like any other, so that an example can set it."""
        names, player = self.names, Slot("player", PLAYER)
        of = PLAYER if word != _THIS_TURN and player in self.event.slots else GAME
        spellings = (f"{self.rule}_{word}" + f"_{n}" * (n > 1) for n in count(1))
        taken = (names.values, names.define_nodes, {name for _, name in names.members})
        name = next(name for name in spellings if not any(name in place for place in taken))
        names.parts.variables.append(Variable(name, of, NUMBER, 0, span))
        label = f"count for {self.rule.replace('_', ' ')}"
        names.parts.looks[name] = evolve(names.parts.look(name), label=label)
        state = logic.StateOf(NUMBER, span, anyone(of, span), len(names.parts.variables) - 1)
        names.declare_member(of, name, state)
        if of == PLAYER:
            unwritten = Span(SourceFile(span.file.name, "player"), 0, len("player"))
            return evolve(state, holder=logic.LocalName(PLAYER, unwritten, self.event.slots.index(player)))
        names.declare(name, state := evolve(state, holder=logic.Literal(GAME, span, 0)))
        return state

    def upkeep(self, reaction: Reaction, tests: Sequence[Expr]) -> Iterator[Reaction]:
        """The triggers that go before `reaction`. It counts if the `tests` to the left of a counter hold."""
        variables = {state.variable for state in self._made.values()}

        def is_free(test: Expr) -> bool:
            return not any(isinstance(p, logic.StateOf) and p.variable in variables for p in test.walk())

        for word, state in self._made.items():
            span = state.span
            zero, one = (logic.Literal(NUMBER, span, n) for n in (0, 1))
            if word == _THIS_TURN:
                starts = next(n for n, event in enumerate(self.names.events) if event.builtin == "starts")
                has_counted = logic.Compare(YESNO, span, ">", state, zero)
                reset = (logic.SetTo(span, state, zero),)
                yield Reaction("before", starts, has_counted, reset, reaction.span, is_upkeep=True)
            guard = all_of([*takewhile(is_free, tests)], span)
            timing = "when" if reaction.timing == "when" else "before"
            counting = (logic.AddTo(span, state, one, "+"),)
            yield Reaction(timing, reaction.event, guard, counting, reaction.span, is_upkeep=True)


def all_of(tests: Sequence[Expr], span: Span) -> Expr | None:
    return logic.And(YESNO, span, tuple(tests)) if len(tests) > 1 else next(iter(tests), None)
