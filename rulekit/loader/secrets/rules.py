"""Finds the rules whose mere course may hang on what is hidden."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

from rulekit.loader.secrets.chance import secret_chance
from rulekit.loader.secrets.offers import dependence
from rulekit.loader.secrets.values import about_secrets, defines_about_secrets
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Expr, Stmt
from rulekit.model.types import PILE

_MOVES = (logic.Put, logic.PutAll, logic.Draw)


@lru_cache(maxsize=8)
def rules_about_secrets(game: Game) -> frozenset[str]:
    """Players are told what such a rule does, but not that it fired, or that somebody declined it."""
    defines = defines_about_secrets(game)
    dependent, reading = dependence(game).statements, dependence(game).reading
    return secret_chance(game).rules.union(
        rule.name
        for rule in game.rules
        if about_secrets(game, rule.expressions(), defines)
        or not (dependent.isdisjoint(rule.statements()) and reading.isdisjoint(rule.expressions()))
    )


@lru_cache(maxsize=8)
def rules_hiding_attempts(game: Game) -> frozenset[str]:
    """Players are not told that tokens ran short, a pawn was stuck or nobody raced: a secret had a say."""
    dependent, reading = dependence(game).statements, dependence(game).reading
    return frozenset(
        rule.name
        for rule in game.rules
        for found in rule.statements()
        if isinstance(found, logic.Transfer | logic.Move | logic.RaceFor)
        and (found in dependent or not reading.isdisjoint(found.operands))
    )


@lru_cache(maxsize=8)
def unnamed_rules(game: Game) -> frozenset[str]:
    """Players are not told which of these acted: they may do the same thing, and a secret decides which."""
    doing, dependent = defaultdict[Hashable, set[str]](set), dependence(game).statements
    for rule in game.rules:
        inner = (block for found in rule.statements() for block in found.blocks.values())
        for block in (*(reaction.body for reaction in rule.reactions), *inner):
            deeds = {_deed(found) for found in block if found in dependent} - {None}
            moves = {_deed(found) for found in block if isinstance(found, _MOVES) and found in dependent}
            # Cards that move tell a block from any in which they do not.
            for deed in moves or deeds:
                doing[deed].add(rule.name)
    return frozenset(name for names in doing.values() if len(names) > 1 for name in names)


def _deed(statement: Stmt) -> Hashable:
    """Equal for statements that may be told alike, and None for those that are not told."""
    match statement:
        case logic.Choose():
            return "choice", statement.choice
        case logic.Announce():
            return "event", statement.event
        case logic.SetTo(target=logic.StateOf() as cell) | logic.AddTo(target=logic.StateOf() as cell):
            return "state", cell.variable
        case logic.Put() | logic.PutAll():
            return "put", _pile(statement.target)
        case logic.Draw():
            return "draw", _pile(statement.source), _pile(statement.target)
        case logic.Sees():
            return "sees", statement.shown.span.text
        case logic.SetTo() | logic.AddTo() | logic.Let() | logic.Nothing() | logic.Win():
            return None
    return None if statement.blocks else type(statement).__name__


def _pile(expr: Expr) -> int | None:
    return next(
        (part.first for part in expr.walk() if isinstance(part, logic.Held) and part.type == PILE), None
    )
