"""Reads a rule's logic, to learn what the rule is about."""

from collections.abc import Iterable
from textwrap import dedent

from rulekit.model.components import Column, Track
from rulekit.model.game import Game, Rule
from rulekit.model.logic import Do, Expr, Op
from rulekit.model.types import SPACE, Type
from rulekit.spans import Span


def spaces_sought(game: Game, rule: Rule) -> set[int]:
    """The spaces that its condition names, also through defines, but not those that it rules out."""
    pending = [reaction.guard for reaction in rule.reactions if reaction.guard]
    spaces: set[int] = set()
    for expr in pending:
        if expr.op is Op.CONST and SPACE in (expr.type, expr.type.item):
            # A whole track is a range, and is about no space in particular.
            named = expr.value if expr.type.item else [expr.value]
            spaces.update(() if isinstance(named, range) else named)
        elif expr.op not in (Op.NOT, Op.IN_RANGE, Op.RANGE) and (expr.op, expr.value) != (Op.COMPARE, "!="):
            called = [game.defines[expr.value].body] if expr.op is Op.CALL else []
            pending += [*expr.args, *(body for body in called if body not in pending)]
    return spaces


def rules_of_spaces(game: Game) -> dict[int, Rule]:
    """For each space that a rule about arriving singles out, the first such rule."""
    arriving = (
        r for r, reaction in game.reactions() if game.events[reaction.event].builtin in ("lands", "enters")
    )
    found: dict[int, Rule] = {}
    for rule in arriving:
        found |= dict.fromkeys(spaces_sought(game, rule) - found.keys(), rule)
    return found


def reads_column(parts: Iterable[Expr], column: Column) -> bool:
    """Whether any of them reads that column of a space."""
    return any(e.op is Op.COLUMN and e.value == column.name and e.args[0].type == SPACE for e in parts)


def values_named(parts: Iterable[Expr], kind: Type) -> set[int]:
    constants = (e for e in parts if e.op is Op.CONST and kind in (e.type, e.type.item))
    return {value for e in constants for value in (e.value if e.type.item else [e.value])}


def rules_leading_onto(game: Game, path: Track) -> list[Rule]:
    return [r for r in game.rules if any(s.do is Do.FOLLOW and s.value == path.name for s in r.statements())]


def sure_destination(rule: Rule) -> int | None:
    """The space that a rule with one trigger always sends a pawn to."""
    body = rule.reactions[0].body if len(rule.reactions) == 1 else ()
    ends = (
        found.args[1] for found in body if found.do in (Do.JUMP, Do.PLACE) and found.args[0].op is Op.LOCAL
    )
    return next((end.value for end in ends if end.op is Op.CONST), None)


def _defines_used(game: Game, rule: Rule) -> list[Span]:
    """Also those that it uses through others."""
    called = (
        game.defines[part.value].name for part in game.with_defines(rule.expressions()) if part.op is Op.CALL
    )
    return [game.declarations["define", name][0] for name in dict.fromkeys(called)]


def logic_of(game: Game, rule: Rule) -> str:
    """As it is written, without the sentence, and followed by the defines that it needs."""
    triggers = (dedent(_indentation(found.span) + found.span.text).rstrip() for found in rule.reactions)
    defines = "\n".join(span.text.rstrip() for span in _defines_used(game, rule))
    return "\n\n".join(filter(None, ["\n".join(triggers), defines]))


def _indentation(span: Span) -> str:
    return span.file.line_text(span.line)[: span.column - 1]
