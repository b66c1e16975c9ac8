"""What is played, and by whom."""

from collections.abc import Sequence

from attrs import frozen

from rulekit.backends import ENGINES
from rulekit.engine.bots.seeded import Seat, Seeded, is_hosted
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Recorder
from rulekit.engine.replay.format import Replay
from rulekit.model.game import Game
from rulekit.view.narrator import replay_of

_USUAL_PLAYERS = 2


@frozen
class Setup:
    game: Game
    seats: tuple[Seat, ...]
    seed: int
    engine: str = ENGINES[0]
    counts_options: bool = False

    @property
    def has_hosted(self) -> bool:
        return any(is_hosted(self.game, seat) for seat in self.seats)


def usual_players(games: Sequence[Game]) -> int:
    """As near to two as all the games allow."""
    return max(min(_USUAL_PLAYERS, *(g.players[-1] for g in games)), *(g.players[0] for g in games))


def name_of(game: Game) -> str:
    return " ".join([game.id, *game.overrides])


def recorded(setup: Setup, number: int, note: str) -> Replay:
    """Plays that game again, and tells it this time."""
    machine = Machine(prepare(setup.game, trace=True), len(setup.seats))
    source = Seeded(machine, setup.seed, setup.seats, setup.engine)
    source.generator.seek_game(number)
    recorder = Recorder(machine, source)
    machine.play(recorder)
    return replay_of(machine, recorder.answers, note=note)
