"""Shares random games among lanes, in a way that does not depend on the back end or the number of cores."""

from collections.abc import Sequence
from random import Random

from attrs import frozen

from rulekit.conform.cases import Case, Lineup, lineups_for
from rulekit.model.game import Game

_FEWEST_LANES, _MOST_LANES = 2, 64
_GAMES_A_LANE = 250_000


@frozen
class Quota:
    """The lineups take turns, and each game has the next seed."""

    lineups: tuple[Lineup, ...]
    first_seed: int
    games: int

    @property
    def players(self) -> int:
        return len(self.lineups[0])

    def case(self, number: int) -> Case:
        return Case(self.lineups[number % len(self.lineups)], self.first_seed + number)


def quotas_of(game: Game, counts: Sequence[int], seed: int, games: int) -> list[Quota]:
    wanted = min(_MOST_LANES, max(_FEWEST_LANES, games // _GAMES_A_LANE))
    lanes, random = [*counts] * -(-wanted // len(counts)), Random(f"lanes {seed}")
    return [
        Quota(tuple(lineups_for(game, players)), random.getrandbits(62), len(range(lane, games, len(lanes))))
        for lane, players in enumerate(lanes)
    ]
