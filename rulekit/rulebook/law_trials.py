"""Tries a game's laws for its rulebook: fewer games than `conform` plays, and the same on every machine."""

from collections.abc import Sequence
from itertools import cycle, product

from rulekit.conform.referee import violations_on
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Pick, Race
from rulekit.errors import Overworked, RuleFault
from rulekit.model.game import Game
from rulekit.rulebook.figures import LawsTried

_EFFORT, _MOST_GAMES = 12_000, 1_000
# While a law has not come up, or a `sometimes` is unmet, the trial goes on for this many times as long.
_LAST_CHANCE = 5


class Metered(Seeded):
    """Effort is counted in turns. A decision costs half of one, and more for a second and a third option."""

    effort = 0.0

    def pick(self, request: Pick) -> int | None:
        self.effort += 0.5 + 4 * min(2, len(request.options) - 1)
        return super().pick(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        self.effort += sum(4 * (len(options) - 1) for options in request.options.values())
        return super().race(request)


def try_laws(game: Game, counts: Sequence[int]) -> LawsTried:
    """The bots and the numbers of players take turns."""
    program = prepare(game, laws=True)
    machines = [Machine(program, players) for players in counts]
    tables = [
        (machine, Metered(machine, f"{machine.players} {bot}", [Seat(bot)] * machine.players))
        for bot, machine in product(game.bot_names, machines)
    ]

    def points(kind: str, *, reached: bool) -> set[str]:
        hits = zip(program.points, *(machine.hits for machine in machines), strict=True)
        found = {point.owner for point, *times in hits if point.kind == kind and any(times) == reached}
        return found - game.waivers.keys()

    def untried() -> set[str]:
        standing = {law.name for law in game.laws if law.always}
        return points("law", reached=False) - points("law", reached=True) - standing

    games, broken = 0, set[str]()
    for machine, source in cycle(tables):
        done = max(games / _MOST_GAMES, sum(source.effort for _, source in tables) / _EFFORT)
        if games >= len(tables) and done >= 1:
            is_open = points("sometimes", reached=False) or untried()
            if done >= _LAST_CHANCE or not is_open or broken - game.waivers.keys():
                break
        fault = None
        try:
            machine.play(source)
        except RuleFault as error:
            fault = error
        games += 1
        source.effort += machine.state.turn
        broken |= violations_on(machine, fault).keys()
        if isinstance(fault, Overworked):
            # A turn that never ends has taken as long as the whole trial should.
            break
    unmet = points("sometimes", reached=False)
    return LawsTried(games, frozenset(broken), frozenset(unmet), frozenset(untried()))
