"""A game as a PettingZoo environment. PettingZoo is an extra, and is imported only when one is made."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from rulekit.base.errors import InputError, RulekitError, check_argument
from rulekit.model.game import Game

if TYPE_CHECKING:
    from rulekit.hosts.environment.agents import GameEnv


def pettingzoo_env(game: Game, players: int | None = None, *, render_mode: str | None = None) -> "GameEnv":
    """An AEC environment with action masks. `players` is as for `start`."""
    check_argument("game", game, Game)
    if not game.choices:
        raise InputError(f"Nobody has a choice in {game.title}, so an agent would have nothing to do.")
    if not find_spec("pettingzoo"):
        raise RulekitError("This needs PettingZoo, which is the extra `pettingzoo`: pip install pettingzoo")
    from rulekit.hosts.environment.agents import GameEnv

    return GameEnv(game, players, render_mode)
