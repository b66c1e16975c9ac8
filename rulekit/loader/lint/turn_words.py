"""Finds `go again` and `end turn` where they cannot do what they say."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import SourceFile
from rulekit.loader.library import is_shipped
from rulekit.loader.lint.idle_statements import idle
from rulekit.loader.lint.phases import Phases
from rulekit.model import logic
from rulekit.model.builtin_events import events_raised_by
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import Stmt, statements_in

_WHEN = {
    "setup": "in `setup`",
    "starts": "as a player starts a turn",
    "ends": "as a player ends a turn",
    "round_ends": "as a round ends",
}
_GO_AGAIN = re.compile(r"(?im)^[^#\"\n]*\bgo[ \t]+again\b[^\"\n]*$")


def misplaced_turn_words(game: Game, phases: Phases, own: SourceFile) -> Iterator[Diagnostic]:
    """`own` is the file that was asked for. It is not refused for making a line of its base idle."""
    words = _TurnWords(game, phases, own)
    for reaction in phases:
        for statement in statements_in(reaction.body):
            # With `where possible` or `afterwards`, they promise no more than they do.
            if isinstance(statement, logic.GoAgain | logic.EndTurn) and len(statement.span.text.split()) == 2:
                check = words.go_again if isinstance(statement, logic.GoAgain) else words.end_turn
                yield from check(statement, reaction)


class _TurnWords:
    def __init__(self, game: Game, phases: Phases, own: SourceFile) -> None:
        self.game, self.phases, self.own = game, phases, own

    def go_again(self, statement: Stmt, reaction: Reaction) -> Iterator[Diagnostic]:
        causes = self.phases[reaction]
        others = [phase for phase in _WHEN if phase in causes]
        # Nobody expects a go out of `setup`, and a rule that reads state may tell the phases apart by it.
        plain = [] if _reads_state(reaction) else [phase for phase in others if phase != "setup"]
        if not (doubtful := plain if "takes" in causes else others):
            return
        what, hint = f"has no effect {_WHEN[doubtful[0]]}", "It counts only while a player takes a turn."
        if (cause := causes[doubtful[0]]) is None:
            new_turn = Fix(statement.span, "turn passes to current_player")
            found = idle(statement, what, f"{hint} For a whole new turn, write `{new_turn.text}`.")
            yield evolve(found, fixes=(new_turn,)) if doubtful[0] in ("starts", "ends") else found
            return
        file = statement.span.file
        if file is self.own or (cause.span.file is file and doubtful[0] in plain and not is_shipped(file)):
            fix = Fix(statement.span, f"{statement.span.text} where possible")
            hint += f" Set it off under `takes a turn`.\nIf no go is due at other times, write `{fix.text}`."
            found = idle(statement, what, hint, fix)
            yield evolve(found, related=(("That is set off", cause.span),))
        else:
            title = f"This may set off a `go again`, which {what}."
            yield Diagnostic(Code.IDLE_IN_BASE, title, cause.span, hint, (("That is said", statement.span),))

    def end_turn(self, statement: Stmt, reaction: Reaction) -> Iterator[Diagnostic]:
        causes, file = self.phases[reaction], statement.span.file
        fix = Fix(statement.span, f"{statement.span.text} afterwards")
        leave_out = (
            "The rules under way still finish. To leave some lines out, put them under `if` or `else`."
        )
        if "starts" in causes:
            return
        if "takes" not in causes:
            phase, cause = next(iter(causes.items()))
            what, hint = f"has no effect {_WHEN[phase]}", f"No go is under way then. {leave_out}"
            if cause is None:
                yield idle(statement, what, hint)
            elif file is self.own:
                yield evolve(idle(statement, what, hint, fix), related=(("That is set off", cause.span),))
            return
        # A variant may have dropped the `go again` that its base's line is there to cancel.
        is_to_blame = file is self.own or not (is_shipped(file) or self.has_had_go_again)
        if is_to_blame and not self.can_go_again and self._is_followed(statement, reaction):
            hint = f"{leave_out}\nIf they are meant to finish, write `{fix.text}`."
            yield idle(statement, "stops nothing, as there is no `go again` to cancel", hint, fix)

    @cached_property
    def in_a_go(self) -> list[Reaction]:
        return [reaction for _, reaction in self.game.reactions() if "takes" in self.phases.get(reaction, ())]

    @cached_property
    def can_go_again(self) -> bool:
        said = (found for reaction in self.in_a_go for found in statements_in(reaction.body))
        return any(isinstance(found, logic.GoAgain) for found in said)

    @cached_property
    def has_had_go_again(self) -> bool:
        return any(_GO_AGAIN.search(file.text) for file in self.game.files)

    def _is_followed(self, statement: Stmt, reaction: Reaction) -> bool:
        """Whether anything may still happen in this go. If not, the turn does end here."""
        return reaction.event in self.unfinished_events or not self._is_last(statement, reaction)

    def _is_last(self, statement: Stmt, reaction: Reaction) -> bool:
        return reaction not in self.before_others and statement in _last_in(reaction.body)

    @cached_property
    def before_others(self) -> set[Reaction]:
        """The rules after which another may run for the same event. A landing's guard seldom holds too."""
        found: set[Reaction] = set()
        awaited: set[int] = set()
        in_order = sorted(self.in_a_go, key=lambda each: each.timing != "before")
        for reaction in reversed(in_order):
            if reaction.event in awaited and (reaction.timing != "instead" or reaction.may_go_on):
                found.add(reaction)
            if not (reaction.guard and self.game.events[reaction.event].builtin == "lands"):
                awaited.add(reaction.event)
        return found

    @cached_property
    def unfinished_events(self) -> set[int]:
        """The events after which the rule that raised them may go on."""
        pending = [
            n for n, event in enumerate(self.game.events) if event.builtin not in ("", "takes", "lands")
        ]
        raised_last: dict[int, list[int]] = defaultdict(list)
        for reaction in self.in_a_go:
            for statement in statements_in(reaction.body):
                if events := events_raised_by(statement):
                    (raised_last[reaction.event] if self._is_last(statement, reaction) else pending).extend(
                        events
                    )
        for event in pending:
            pending += raised_last.pop(event, ())
        return set(pending)


def _last_in(block: Sequence[Stmt]) -> Iterator[Stmt]:
    for statement in block[-1:]:
        yield statement
        if isinstance(statement, logic.IfElse | logic.Choose):
            for inner in statement.blocks.values():
                yield from _last_in(inner)


def _reads_state(reaction: Reaction) -> bool:
    tests = (found.condition for found in statements_in(reaction.body) if isinstance(found, logic.IfElse))
    return any(
        isinstance(part, logic.StateOf) for test in (reaction.guard, *tests) if test for part in test.walk()
    )
