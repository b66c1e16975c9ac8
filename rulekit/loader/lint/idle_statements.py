"""Finds statements that come too late in their block to have any effect."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import Span
from rulekit.loader.lint.phases import Phases
from rulekit.model import logic
from rulekit.model.logic import Effect, Stmt, any_has, expressions_in, statements_in

_ONCE_IS_ENOUGH: dict[type, str] = {
    logic.GoAgain: "It gives one more go, however often it is said. For more, count them in state.",
    logic.MissTurn: "A player misses one turn, however often it is said. For more, count them in state.",
}


def idle_statements(phases: Phases) -> Iterator[Diagnostic]:
    for reaction in phases:
        yield from _in_block(reaction.body)
        for statement in statements_in(reaction.body):
            for block in statement.blocks.values():
                yield from _in_block(block)
            if isinstance(statement, logic.Repeat):
                yield from _repeated(statement)


def idle(statement: Stmt, what: str, hint: str, *upgrade: Fix) -> Diagnostic:
    """Without an `upgrade`, the statement gives way to `nothing`, and stays as a comment."""
    words = " ".join(statement.span.text.split())
    title = f"`{statement.span.headline}` {what}."
    upgrade = upgrade or (Fix(statement.span, f"nothing  # had no effect: {words}"),)
    return Diagnostic(Code.NO_EFFECT, title, statement.span, hint, upgrade=upgrade)


def _in_block(block: Sequence[Stmt]) -> Iterator[Diagnostic]:
    said: dict[type, set[str]] = defaultdict(set)
    for place, statement in enumerate(block, 1):
        if isinstance(statement, logic.GoAgain) and said[logic.EndTurn]:
            yield idle(statement, "has no effect after `end turn`", "Take one of them out.")
        elif type(statement) in _ONCE_IS_ENOUGH and _words(statement) in said[type(statement)]:
            yield idle(statement, "has no effect a second time", _ONCE_IS_ENOUGH[type(statement)])
        if type(statement) in (*_ONCE_IS_ENOUGH, logic.EndTurn) and not _by_chance(statement):
            said[type(statement)].add(_words(statement))
        else:
            # Any other line may change who is meant.
            said[logic.MissTurn].clear()
        if _ends_the_game(statement):
            if not all(map(_is_switched_off, block[place:])):
                yield _never_reached(block[place:])
            return


def _is_switched_off(statement: Stmt) -> bool:
    return (
        isinstance(statement, logic.IfElse) and statement.condition.span.text == "no" and not statement.orelse
    )


def _never_reached(rest: Sequence[Stmt]) -> Diagnostic:
    """The upgrade keeps the lines, since a bot may name their choice, and a column is read by being named."""
    hint = "`wins` ends the game at once. Move this above it."
    if isinstance(rest[0], logic.Win):
        hint = "`wins` ends the game at once. For several winners, write as in: [a, b] wins"
    first = rest[0].span
    file, start = first.file, first.file.line_starts[first.line - 1]
    end = max(found.span.start + len(found.span.text.rstrip()) for found in statements_in(rest))
    indent = file.text[start : first.start].partition(file.text[start:end].lstrip()[0])[0]
    lines = re.sub(f"(?m)^{indent}", indent + ("\t" if "\t" in indent else "  "), file.text[start:end])
    fix = Fix(Span(file, start, end), f"{indent}if no:  # never reached\n{lines}")
    return evolve(idle(rest[0], "is never reached", hint, fix), fixes=())


def _repeated(loop: logic.Repeat) -> Iterator[Diagnostic]:
    is_once = isinstance(loop.count, logic.Literal) and loop.count.value <= 1
    if not is_once and all(type(found) in _ONCE_IS_ENOUGH and not _by_chance(found) for found in loop.body):
        head = evolve(loop.span, end=loop.body[0].span.start)
        count_end = loop.count.span.end - head.start
        times = count_end + head.text[count_end:].lower().index("times")
        fix = Fix(
            evolve(head, end=head.start + times + len("times")), f"if{head.text[len('repeat') : times]}> 0"
        )
        found = idle(loop.body[0], "has no effect a second time", _ONCE_IS_ENOUGH[type(loop.body[0])], fix)
        yield evolve(found, fixes=())


def _words(statement: Stmt) -> str:
    return "".join(statement.span.text.lower().split())


def _by_chance(statement: Stmt) -> bool:
    return any_has(Effect.ASKS_CHANCE, expressions_in([statement]))


def _ends_the_game(statement: Stmt) -> bool:
    if isinstance(statement, logic.IfElse):
        return all(any(map(_ends_the_game, block)) for block in (statement.orelse, statement.body))
    return isinstance(statement, logic.Win)
