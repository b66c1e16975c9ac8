"""Finds the rules whose mere course may hang on what is hidden."""

from collections.abc import Iterable
from functools import lru_cache

from rulekit.loader.secrets.chance import secret_chance
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Expr
from rulekit.model.types import CARD


@lru_cache(maxsize=8)
def rules_about_secrets(game: Game) -> frozenset[str]:
    """Players are told what such a rule does, but not that it fired, or that somebody declined it."""

    def is_secret(part: Expr) -> bool:
        if isinstance(part, logic.UseDefine):
            return defines[part.define]
        return isinstance(part, logic.StateOf) and game.parts.variables[part.variable].secret

    def about_secrets(parts: Iterable[Expr]) -> bool:
        return any(part.type.innermost == CARD or is_secret(part) for part in parts)

    # A define comes after those that it uses.
    defines: list[bool] = []
    for define in game.defines:
        defines.append(about_secrets(define.body.walk()))
    return secret_chance(game).rules.union(
        rule.name for rule in game.rules if about_secrets(rule.expressions())
    )
