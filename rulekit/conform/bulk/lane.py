"""One instance of the search's module. Lanes share nothing, so they may play at once and in any order."""

from collections.abc import Sequence
from typing import Self

from attrs import evolve, frozen

from rulekit.backends.generator import DRAW
from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import Instance, OutOfRoom, WasmModule
from rulekit.conform.bulk.checks import conservation, gauges_of, gauging
from rulekit.conform.bulk.driver import corpus, edits, play, tape
from rulekit.conform.bulk.driver.corpus import ISLANDS, UNREACHED
from rulekit.conform.bulk.plan import Quota
from rulekit.conform.bulk.skimmer import skim_games
from rulekit.conform.cases import Case, Tape, lineups_for
from rulekit.conform.referee import CONSERVED, GAME_ENDS, NO_FAULTS
from rulekit.core.nodes import Value
from rulekit.core.program import Program
from rulekit.core.state import Lifetime
from rulekit.engine.bots.seeded import bot_name, generator_for

_SINGLE_CELLS = (
    *("law_count", "point_count", "goal_count", "lineup_count", "first_seed", "turn_limit", "patience"),
    *("games", "skimmed", "steered", "finished", "cut_short", "turns", "longest", "effort"),
    *("is_steered", "lineup", "island", "conditions_told", "last_distance", "has_gained"),
    *("draw_count", "order_cells", "draw_cursor", "order_cursor", "taped_draw_count", "taped_order_cells"),
    *("echoes", "echo_gap", "shuffles", "shuffled_count", "shuffled_pile", "noted_count", "shelf_count"),
)
_FOR_EACH_GOAL = ("nearest", "ties", "is_common", "weights", "rare_weights", "this_game", "noted", "shelves")
_BUILT_IN = {play.NO_FAULTS: NO_FAULTS, play.CONSERVED: CONSERVED, play.GAME_ENDS: GAME_ENDS}
_MOST_OUT_OF_ROOM = 3
# To hand a game back takes as long as to skim many. A lane gives up after so many, and one more for so many.
_MOST_HANDED_BACK, _GAMES_FOR_ONE_MORE = 200, 200
ANY_NUMBER = 2**62


@frozen
class Candidate:
    """A game for the Python back end to play again. It broke `law`, or with None it ran out of room."""

    case: Case
    law: str | None


def search_module(program: Program, counts: Sequence[int]) -> WasmModule:
    """One serves all those numbers of players, as it takes long to compile."""
    hosted = {
        name: evolve(program.arrays[name], lifetime=Lifetime.SEATING)
        for name in _arrays_for(program, min(counts), max(counts))
        if program.arrays[name].lifetime is Lifetime.CONSTANT
    }
    driver = search_driver(program, counts)
    return WasmModule(evolve(program, arrays={**program.arrays, **hosted}), max(counts), driver)


def _arrays_for(program: Program, players: int, most: int) -> dict[str, Sequence[Value]]:
    """Those that begin otherwise than for the `most` players."""
    arrays = (array for array in program.arrays.values() if not array.is_fixed)
    return {a.name: a.initial(players) for a in arrays if a.initial(players) != a.initial(most)}


def search_driver(program: Program, counts: Sequence[int]) -> Driver:
    game, conditions, gauges = program.game, len(program.conditions), gauges_of(program, min(counts))
    goals = 2 * (conditions + len(gauges))
    scratch = {
        **dict.fromkeys(_SINGLE_CELLS, 1),
        **dict.fromkeys(_FOR_EACH_GOAL, goals),
        **dict.fromkeys(("measures", "began_at"), conditions),
        **dict.fromkeys(("lineup_bots", "lineup_errors"), max(len(lineups_for(game, n)) * n for n in counts)),
        **dict.fromkeys(("shuffled_in", "taped_in"), len(game.parts.cards)),
        "is_known": len(game.laws) + len(_BUILT_IN),
        "best": goals * ISLANDS,
        "moments": goals * corpus.HEADER,
        **dict.fromkeys(("taped_draws", "taped_orders"), corpus.TAPE_CELLS),
        **dict.fromkeys(("draws", "orders"), tape.LOG_CELLS),
        "kept": min(goals, corpus.MOST_GOALS_KEPT) * ISLANDS * corpus.KEPT_CELLS,
    }
    functions = gauging(gauges, 2 * conditions), conservation(program)
    return Driver((tape, corpus, edits, play), ("sample", "steer"), scratch, functions)


class Lane:
    """`candidates` has what it finds. One that keeps running out of room `is_retired`, and stops.

    Its counter `games` leaves out those that were `skimmed` on the `quick` instance.
    """

    def __init__(self, program: Program, module: WasmModule, quota: Quota) -> None:
        self.quota = quota
        self.candidates: list[Candidate] = []
        self.instance = module.instance(_arrays_for(program, quota.players, module.players))
        self.quick: Instance | None = None
        self._handed_back = 0
        game = program.game
        self._laws = [*(law.name for law in game.laws), *_BUILT_IN.values()]
        self._out_of_room = 0
        seats = [seat for lineup in quota.lineups for seat in lineup]
        goals = len(self.instance.scratch("nearest"))
        cells: dict[str, Sequence[int]] = {
            "law_count": [len(game.laws)],
            "point_count": [len(program.points)],
            "goal_count": [goals],
            "lineup_count": [len(quota.lineups)],
            "first_seed": [quota.first_seed],
            **dict.fromkeys(("turn_limit", "patience"), (game.turn_limit,)),
            "lineup_bots": [game.bot_names.index(bot_name(game, seat.bot)) for seat in seats],
            "lineup_errors": generator_for(0, seats).error_bits,
            "measures": [condition.measure for condition in program.conditions],
            **dict.fromkeys(("nearest", "this_game"), [UNREACHED] * goals),
            "best": [UNREACHED] * goals * ISLANDS,
        }
        self.instance.write(cells)

    def __getitem__(self, name: str) -> int:
        """One of the driver's counters."""
        return self.instance.scratch(name)[0]

    @property
    def is_retired(self) -> bool:
        return self._out_of_room >= _MOST_OUT_OF_ROOM

    @property
    def played(self) -> int:
        return self["games"] + self["skimmed"]

    @property
    def effort_a_game(self) -> int:
        """Until it steers."""
        return max(1, self["effort"] // max(1, self["games"]))

    def sample(self, games: int, effort: int = ANY_NUMBER) -> Self:
        """Until it has played that many in all, or spent that much more on those that it did not skim."""
        while self.quick and self.played < games and not self.is_retired:
            skim_games(self.quick, self.instance, games)
            if self.played < games:
                self._play("sample", self.played + 1, ANY_NUMBER)
                self._handed_back += 1
                if self._handed_back > _MOST_HANDED_BACK + self.played // _GAMES_FOR_ONE_MORE:
                    self.quick = None
        self._play("sample", games, self["effort"] + effort)
        return self

    def steer(self, effort: int) -> Self:
        self._play("steer", self["effort"] + effort)
        return self

    def _play(self, entry: str, *limits: int) -> None:
        while not self.is_retired:
            try:
                law = self.instance.call(entry, *limits)
            except OutOfRoom:
                self._out_of_room += 1
                if entry == "sample":
                    self.candidates.append(Candidate(self.last_case(), None))
                continue
            if law == play.NO_LAW:
                return
            self.candidates.append(Candidate(self.last_case(), self._laws[law]))

    def last_case(self) -> Case:
        if not self["is_steered"]:
            return self.quota.case(self.played - 1)
        draws = self.instance.scratch("draws")[: self["draw_count"]]
        cells, orders, at = self.instance.scratch("orders"), [], 0
        while at < self["order_cells"]:
            orders.append(tuple(cells[at + 1 : at + 1 + cells[at]]))
            at += 1 + cells[at]
        return Case(
            self.quota.lineups[self["lineup"]],
            0,
            tape=Tape(tuple(draw & DRAW for draw in draws), tuple(orders)),
        )
