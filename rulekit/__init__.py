"""Rule files that play a tabletop game, check its laws and print its rulebook.

The names in `__all__` are the whole public API. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulekit.base.errors import InputError, LoadError, RuleFault, RulekitError
    from rulekit.conform.results import Conformance, Failure
    from rulekit.conform.strategies import PlayedGame, played_games
    from rulekit.conform.suite import run_suite
    from rulekit.engine.bots.seeded import Seat
    from rulekit.hosts.environment import pettingzoo_env
    from rulekit.loader.load import load
    from rulekit.model.game import Game
    from rulekit.play.stepping import SteppedMatch, start
    from rulekit.probability.odds import Odds, odds
    from rulekit.prove.proof import prove_laws
    from rulekit.prove.results import LawVerdict, Proof
    from rulekit.stats.comparison import Comparison, compare
    from rulekit.stats.estimates import Estimate
    from rulekit.stats.options import OptionFigures
    from rulekit.stats.simulation import Simulation, simulate
    from rulekit.stats.tournaments import Entrant, Tournament, tournament
    from rulekit.stats.tuning.goals import Goal
    from rulekit.stats.tuning.search import Tuning, tune
    from rulekit.stats.verdicts import Fairness, Verdict
    from rulekit.view.for_programs import SeatOption, SeatView

__version__ = "1.0.0"

__all__ = [
    "Comparison",
    "Conformance",
    "Entrant",
    "Estimate",
    "Failure",
    "Fairness",
    "Game",
    "Goal",
    "InputError",
    "LawVerdict",
    "LoadError",
    "Odds",
    "OptionFigures",
    "PlayedGame",
    "Proof",
    "RuleFault",
    "RulekitError",
    "Seat",
    "SeatOption",
    "SeatView",
    "Simulation",
    "SteppedMatch",
    "Tournament",
    "Tuning",
    "Verdict",
    "compare",
    "load",
    "odds",
    "pettingzoo_env",
    "played_games",
    "prove_laws",
    "run_suite",
    "simulate",
    "start",
    "tournament",
    "tune",
]

# A name is imported when first used, so that the pytest plugin and quick commands start at once.
_HOMES = {
    "conform.results": ("Conformance", "Failure"),
    "conform.strategies": ("PlayedGame", "played_games"),
    "conform.suite": ("run_suite",),
    "engine.bots.seeded": ("Seat",),
    "base.errors": ("InputError", "LoadError", "RuleFault", "RulekitError"),
    "hosts.environment": ("pettingzoo_env",),
    "play.stepping": ("SteppedMatch", "start"),
    "stats.options": ("OptionFigures",),
    "view.for_programs": ("SeatOption", "SeatView"),
    "model.game": ("Game",),
    "loader.load": ("load",),
    "probability.odds": ("Odds", "odds"),
    "prove.proof": ("prove_laws",),
    "prove.results": ("LawVerdict", "Proof"),
    "stats.comparison": ("Comparison", "compare"),
    "stats.estimates": ("Estimate",),
    "stats.simulation": ("Simulation", "simulate"),
    "stats.tournaments": ("Entrant", "Tournament", "tournament"),
    "stats.verdicts": ("Fairness", "Verdict"),
    "stats.tuning.goals": ("Goal",),
    "stats.tuning.search": ("Tuning", "tune"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"rulekit.{home}"), name)
        raise AttributeError(f"module 'rulekit' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
