"""Finds statements that have no effect where they stand, or not the one that their words suggest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rulekit.diagnostics import Code, Diagnostic
from rulekit.loader.lint.phases import Phases
from rulekit.model import logic
from rulekit.model.game import Reaction
from rulekit.model.logic import Effect, Stmt, any_has, expressions_in, statements_in

_WHEN = {
    "setup": "in `setup`",
    "starts": "as a player starts a turn",
    "ends": "as a player ends a turn",
    "round_ends": "as a round ends",
}
_ONCE_IS_ENOUGH: dict[type, str] = {
    logic.GoAgain: "It gives one more go, however often it is said. For more, count them in state.",
    logic.MissTurn: "A player misses one turn, however often it is said. For more, count them in state.",
}


def idle_statements(phases: Phases) -> Iterator[Diagnostic]:
    reached = [(reaction, list(statements_in(reaction.body))) for reaction in phases]
    repeats = any(
        isinstance(found, logic.GoAgain)
        for reaction, body in reached
        if "takes" in phases[reaction]
        for found in body
    )
    for reaction, body in reached:
        warnings = [*_in_block(reaction.body)]
        warnings += _out_of_phase(reaction, body, phases[reaction], any_go_again=repeats)
        warnings += (found for each in body for block in each.blocks.values() for found in _in_block(block))
        warnings += (found for each in body if isinstance(each, logic.Repeat) for found in _repeated(each))
        yield from {warning.span: warning for warning in reversed(warnings)}.values()


def _warning(statement: Stmt, what: str, hint: str, cause: Stmt | None = None) -> Diagnostic:
    related = (("That is set off", cause.span),) if cause else ()
    return Diagnostic(Code.NO_EFFECT, f"`{statement.span.headline}` {what}.", statement.span, hint, related)


def _out_of_phase(
    reaction: Reaction, body: list[Stmt], causes: dict[str, Stmt | None], *, any_go_again: bool
) -> Iterator[Diagnostic]:
    others = [phase for phase in _WHEN if phase in causes]
    if "takes" in causes:
        # Nobody expects a go out of `setup`, and a rule that reads state may tell the phases apart by it.
        others = [] if _reads_state(reaction, body) else [phase for phase in others if phase != "setup"]
    for statement in body:
        if isinstance(statement, logic.GoAgain) and others:
            hint = "It counts only while a player takes a turn."
            if "takes" not in causes:
                hint += " For a whole new turn, write `turn passes to current_player`."
            yield _warning(statement, f"has no effect {_WHEN[others[0]]}", hint, causes[others[0]])
        elif isinstance(statement, logic.EndTurn) and "starts" in others:
            hint = "If that is meant, say so with: instead of player takes a turn if ...: nothing"
            what = f"{_WHEN['starts']} skips all of `takes a turn`"
            yield _warning(statement, what, hint, causes["starts"])
        elif isinstance(statement, logic.EndTurn) and others and "takes" not in causes:
            hint = "It only cancels `go again`, while a player takes a turn."
            yield _warning(statement, f"has no effect {_WHEN[others[0]]}", hint, causes[others[0]])
        elif isinstance(statement, logic.EndTurn) and "starts" not in causes and not any_go_again:
            hint = "The rules under way still finish. To leave some lines out, put them under `if` or `else`."
            yield _warning(statement, "has no effect, as there is no `go again` to cancel", hint)


def _reads_state(reaction: Reaction, body: list[Stmt]) -> bool:
    conditions = [reaction.guard, *(found.condition for found in body if isinstance(found, logic.IfElse))]
    return any(isinstance(part, logic.StateOf) for test in conditions if test for part in test.walk())


def _in_block(block: Sequence[Stmt]) -> Iterator[Diagnostic]:
    said: dict[type, set[str]] = defaultdict(set)
    for statement, following in zip(block, [*block[1:], None], strict=False):
        if isinstance(statement, logic.GoAgain) and said[logic.EndTurn]:
            yield _warning(statement, "has no effect after `end turn`", "Take one of them out.")
        elif type(statement) in _ONCE_IS_ENOUGH and _words(statement) in said[type(statement)]:
            yield _warning(statement, "has no effect a second time", _ONCE_IS_ENOUGH[type(statement)])
        if type(statement) in (*_ONCE_IS_ENOUGH, logic.EndTurn) and not _by_chance(statement):
            said[type(statement)].add(_words(statement))
        else:
            # Any other line may change who is meant.
            said[logic.MissTurn].clear()
        if following and _ends_the_game(statement):
            hint = "`wins` ends the game at once. Move this above it."
            if isinstance(following, logic.Win):
                hint = "`wins` ends the game at once. For several winners, write as in: [a, b] wins"
            yield _warning(following, "is never reached", hint)
            return


def _repeated(loop: logic.Repeat) -> Iterator[Diagnostic]:
    if all(type(found) in _ONCE_IS_ENOUGH and not _by_chance(found) for found in loop.body):
        for found in loop.body:
            yield _warning(found, "has no effect a second time", _ONCE_IS_ENOUGH[type(found)])


def _words(statement: Stmt) -> str:
    return "".join(statement.span.text.lower().split())


def _by_chance(statement: Stmt) -> bool:
    return any_has(Effect.ASKS_CHANCE, expressions_in([statement]))


def _ends_the_game(statement: Stmt) -> bool:
    if isinstance(statement, logic.IfElse):
        return all(any(map(_ends_the_game, block)) for block in (statement.orelse, statement.body))
    return isinstance(statement, logic.Win)
