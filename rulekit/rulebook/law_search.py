"""Tests a game's laws for its rulebook, by the search that `conform` makes."""

from pathlib import Path

from rulekit.base.resources import shipped_folder
from rulekit.conform import saved_failures
from rulekit.conform.coverage import untried_laws
from rulekit.conform.referee import GAME_ENDS
from rulekit.conform.search import Search
from rulekit.model.game import Game
from rulekit.rulebook.measurements import LawsTried

# The seed of the workbench's Check screen, so that the two agree.
_SEED = 1
_BRIEF_EFFORT = 150_000


def search_laws(game: Game, replays: Path | None) -> LawsTried:
    """The failing games that are saved in `replays` are tried first.

    A shipped game has passed the whole search before its release, so a brief one does if it leaves no doubt.
    """
    if _is_as_shipped(game):
        tried = _result(Search(game, game.players, _SEED, engine="python", effort=_BRIEF_EFFORT), replays)
        if not (tried.unmet or tried.untried):
            return tried
    return _result(Search(game, game.players, _SEED), replays)


def _is_as_shipped(game: Game) -> bool:
    shipped = shipped_folder("spec")
    return not game.overrides and all(file.path and file.path.is_relative_to(shipped) for file in game.files)


def _result(search: Search, replays: Path | None) -> LawsTried:
    game = search.game
    search.run(saved_failures.recall(replays, game, game.players) if replays else ())
    unmet = {search.referee.program.points[number].owner for number in search.unmet()}
    untried = set(untried_laws(search)) - {GAME_ENDS}
    broken, unmet, untried = (laws - game.waivers.keys() for laws in (set(search.found), unmet, untried))
    return LawsTried(search.games, frozenset(broken), frozenset(unmet), frozenset(untried))
