"""Readies an expression for telling: drops what only the compiler needs, and writes short defines out."""

from attrs import evolve

from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Effect, Expr, any_has
from rulekit.model.rule_analysis import substituted
from rulekit.model.types import NUMBER, YESNO

# In parts. A condition can be told as a list, so it may be longer than a value.
_LONGEST_CONDITION, _LONGEST_VALUE = 24, 10


def simplified(game: Game, expr: Expr) -> Expr:
    expr = expr.with_operands(lambda operand: simplified(game, operand))
    if isinstance(expr, logic.Present):
        return expr.operand
    # What chance picks for an argument is picked once, however often the define reads it.
    if isinstance(expr, logic.UseDefine) and not any_has(Effect.ASKS_CHANCE, expr.walk()):
        define = game.defines[expr.define]
        arguments = dict(zip(define.parameters, expr.arguments, strict=True))
        body = substituted(simplified(game, define.body), arguments)
        if not define.is_built_in and _reads_well_in_place(body):
            # A name or a setting is known by its own place, and a value in a failure by that of the use.
            return body if isinstance(body, logic.Literal | logic.LocalName) else evolve(body, span=expr.span)
    return expr


def _reads_well_in_place(body: Expr) -> bool:
    """A card, a space or a sum with a name of its own is easier to follow by that name."""
    parts = list(body.walk())
    if body.type == YESNO:
        return len(parts) <= _LONGEST_CONDITION
    is_formula = any(isinstance(part, logic.Conditional | logic.Arithmetic) for part in parts)
    return len(parts) <= _LONGEST_VALUE and not is_formula and (body.type == NUMBER or bool(body.type.item))
