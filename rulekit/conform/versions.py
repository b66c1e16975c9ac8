"""Other versions of a variant, with lines left out or rewritten, and whether they break a law."""

from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from random import Random

from attrs import evolve, frozen

from rulekit.backends import ENGINES
from rulekit.batch.runner import ALL_CORES, TaskRunner
from rulekit.conform.findings import Finding
from rulekit.conform.search import Search
from rulekit.conform.suite import is_thorough
from rulekit.loader.partial import game_without
from rulekit.loader.variants.layers import Layer
from rulekit.model.game import Game, Waiver
from rulekit.syntax.tree import Node

QUICK_GAMES = 100
_FRESH_SEEDS = 1_000_000


class Depth(IntEnum):
    """How hard a version is tried. Each takes in those before it."""

    QUICK = 0  # the games that have broken a law so far, and a few more
    FULL = 1  # the search that gave the verdict
    FRESH = 2  # that search with another seed


@frozen
class SearchPlan:
    """How the verdict's search was run."""

    seed: int
    games: int | None = None
    players: int | None = None
    engine: str = ENGINES[0]
    runner: TaskRunner = ALL_CORES

    @property
    def fresh_seed(self) -> int:
        return (self.seed + Random(f"fresh {self.seed}").randrange(1, _FRESH_SEEDS)) % _FRESH_SEEDS


@frozen
class _Seen:
    """A search that met a broken law may have stopped there, and then it is not `whole`."""

    broken: frozenset[str]
    whole: bool
    games: int


class Versions:
    def __init__(self, top: Layer, plan: SearchPlan, findings: Iterable[Finding]) -> None:
        self.top, self.plan = top, plan
        self.deep_searches = 0
        self._findings = [evolve(finding, complete=False) for finding in findings]
        self._games: dict[object, Game | None] = {}
        self._seen: dict[tuple[int, Depth], _Seen] = {}

    def without(self, lines: Collection[Node]) -> Game | None:
        if (key := frozenset(lines)) not in self._games:
            self._games[key] = game_without(self.top, key)
        return self._games[key]

    def rewritten(self, line: Node, text: str) -> Game | None:
        if (line, text) not in self._games:
            self._games[line, text] = game_without(self.top, rewritten={line: text})
        return self._games[line, text]

    def breaks(self, version: Game, laws: Collection[str], depth: Depth) -> bool:
        """Whether it breaks one of the laws, or never meets one."""
        depths = (each for each in Depth if each <= depth)
        return any(not self._seen_at(version, laws, each).broken.isdisjoint(laws) for each in depths)

    def fresh_games(self, version: Game) -> int:
        return self._seen[id(version), Depth.FRESH].games

    def _seen_at(self, version: Game, laws: Collection[str], depth: Depth) -> _Seen:
        seen = self._seen.get((id(version), depth))
        if not seen or (not seen.whole and seen.broken.isdisjoint(laws)):
            seen = self._seen[id(version), depth] = self._search(version, laws, depth)
        return seen

    def _search(self, version: Game, laws: Collection[str], depth: Depth) -> _Seen:
        plan, is_quick = self.plan, depth is Depth.QUICK
        # So that the search does not stop at a law that is not asked about.
        anywhere = version.declarations["players", ""][0]
        others = {law: Waiver(law, "", anywhere) for law in version.law_sentences if law not in laws}
        counts = [plan.players] if plan.players and plan.players in version.players else version.players
        known = self._playable(version, counts) if is_quick else []
        search = Search(
            evolve(version, waivers=others),
            counts,
            plan.fresh_seed if depth is Depth.FRESH else plan.seed,
            games=min(plan.games or QUICK_GAMES, QUICK_GAMES) + len(known) if is_quick else plan.games,
            first_is_enough=is_quick,
            engine=plan.engine,
            runner=plan.runner,
        )
        search.run(known)
        broken = set(search.found)
        if not is_quick:
            self.deep_searches += 1
            self._findings += [evolve(it, complete=False) for law, it in search.found.items() if law in laws]
            if not search.failed and is_thorough(search, plan.games):
                broken |= {search.referee.program.points[number].owner for number in search.unmet()}
        return _Seen(frozenset(broken), not search.failed, search.games)

    def _playable(self, version: Game, counts: Sequence[int]) -> list[Finding]:
        """With the same luck and choices as far as they fit, the newest first."""
        return [
            finding
            for finding in reversed(self._findings)
            if finding.players in counts and all(seat.bot in version.bot_names for seat in finding.case.seats)
        ]
