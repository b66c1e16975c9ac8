"""Plays a prepared game for a given number of players."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from attrs import frozen

from rulekit import limits
from rulekit.engine.asking import Asker
from rulekit.engine.builtins import HELPERS, attempt
from rulekit.engine.compiler.program import Program
from rulekit.engine.compiler.unit import Site
from rulekit.engine.faults import FAULTS, located
from rulekit.engine.lists import Lists, depth_of, weight
from rulekit.engine.movement import Walker
from rulekit.engine.narration import Narrator, Step
from rulekit.engine.piles import Piles
from rulekit.engine.sight import Sight
from rulekit.engine.sources import Pick, Source
from rulekit.engine.state import GameOver, Position, State
from rulekit.engine.told import ToldAsker, ToldPiles, ToldTurns, ToldWalker
from rulekit.engine.turns import Turns
from rulekit.engine.wording import Wording
from rulekit.errors import RuleFault
from rulekit.model.types import Type

T = TypeVar("T")

_DISTANCES_KEPT = 10_000
_MOST_FRAMES_AN_EVENT = 12
_HEAVIEST_LIST_SHOWN = 100_000


@frozen
class Outcome:
    """`winners` are seats from 0. A game that is not `finished` was stopped at the turn limit."""

    turns: int
    finished: bool
    winners: tuple[int, ...]


@frozen
class Breach:
    """An expectation that failed. `values` explain it, or `problem` does if it could not be worked out.

    `steps_before` is how much of the story had been told by then.
    """

    site: Site
    turn: int
    values: tuple[tuple[str, str], ...]
    steps_before: int
    problem: str = ""


class Machine:
    """One table, used for game after game. Anything that plays may raise RuleFault.

    A broken law does not stop play: the first breach of each is kept in `breaches`. `hits` counts
    the program's points over all games, and `steps` is the story if the program traces.
    """

    def __init__(self, program: Program, players: int) -> None:
        game = self.game = program.game
        game.check_players(players)
        self.program = program
        self.players = players
        self.seats = tuple(range(players))
        self.state = state = State(game, players)
        self.wording = Wording(game)
        self.sight = Sight(game.parts, state)
        self.hits = [0] * len(program.points)
        self.breaches: list[Breach] = []
        self.steps: list[Step] = []
        self.narrator = Narrator(game, state, self.sight, self.steps) if program.mode.trace else None
        narrator, board = self.narrator, program.board
        self.piles = ToldPiles(narrator) if narrator else Piles(state, self.wording)
        self.turns = ToldTurns(narrator) if narrator else Turns(state)
        walker = ToldWalker(narrator, board) if narrator else Walker(board, state)
        asker = ToldAsker(narrator) if narrator else Asker(state)
        self.namespace = self._namespace(walker, asker)
        exec(program.code, self.namespace)

        handlers = {event.builtin: self.namespace[f"e{index}"] for index, event in enumerate(game.events)}
        heard = {game.events[index].builtin for index in program.heard}
        for event in ("leaves", "enters", "lands", "overshoots"):
            setattr(walker, event, handlers[event])
        for event in heard & {"starts", "takes", "ends", "round_ends"}:
            setattr(self.turns, event, handlers[event])
        self.piles.runs_out = handlers["runs_out"]
        self.piles.runs_out_is_heard = any(
            game.events[reaction.event].builtin == "runs_out" for _, reaction in game.reactions()
        )
        self._setup, self._game_ends = handlers["setup"], handlers["game_ends"]
        self._check = self.turns.check = asker.check = self.namespace.get("check_laws")

    def _namespace(self, walker: Walker, asker: Asker) -> dict[str, Any]:
        """All that generated code can reach. It gets none of Python's own built-ins."""
        state, sight, parts = self.state, self.sight, self.game.parts
        seats = self.seats
        offered = (
            (state, "piles where unseen pawns moves missing_turn finished spend position"),
            (state, "step_aside step_back enter_event"),
            (Lists(state), "metered weighed numbers passes joined leaders"),
            (self.piles, "lying_top lying_bottom lying_cards_in"),
            (self.piles, "shuffle top bottom cards_in draw draw_under draw_several put put_pile put_cards"),
            (walker, "move jump place owners"),
            (self.turns, "upcoming neighbour finish win"),
            (asker, "roll random choose race"),
            (sight, "seen recognised"),
            (self, "hits"),
        )
        return {
            "__builtins__": {},
            **HELPERS,
            **self.program.constants,
            **{name: getattr(owner, name) for owner, names in offered for name in names.split()},
            **{f"p{number}": cards for number, cards in enumerate(state.piles)},
            **{f"t{number}": counts for number, counts in enumerate(state.tokens)},
            **{f"v{number}": values for number, values in enumerate(state.variables)},
            **(self.narrator.tellers() if self.narrator else {}),
            **{
                name: [
                    [sight.sides_at(pile, s, on_top=on_top) for s in seats]
                    for pile in range(len(parts.piles))
                ]
                for name, on_top in (("on_top", True), ("below_top", False))
            },
            "state": state,
            "players": seats,
            "pawns_of": [
                tuple(index for index, pawn in enumerate(parts.pawns) if pawn.owner == seat) for seat in seats
            ],
            "positions": lambda pawns: tuple(state.pawns[pawn] for pawn in pawns),
            "place_of": lambda seat: state.finished.index(seat) + 1 if seat in state.finished else 0,
            "distance": lru_cache(maxsize=_DISTANCES_KEPT)(self.program.board.distance),
            "seat": self._seat,
            "space_numbered": self._space_numbered,
            "recall": self._recall,
            "broken": self._broken,
            "law_faulted": self._law_faulted,
            "Pick": Pick,
            "GameOver": GameOver,
        }

    def start(self, source: Source) -> None:
        """Begins a new game, and plays its setup."""
        self.state.reset()
        self.state.source = source
        self.breaches.clear()
        if self.narrator:
            self.narrator.begin()
        self.run(self._setup)
        if self._check and not self.over:
            self._check()

    def play_turns(self, count: int) -> None:
        """Stops early if the game ends."""
        if self.state.winners is None:
            self.run(self.turns.play_until, self.state.turn + count)

    def play(self, source: Source) -> Outcome:
        """A whole game, up to the turn limit."""
        self.start(source)
        self.play_turns(self.game.turn_limit)
        return self.outcome()

    def run(self, action: Callable[..., object], *args: int) -> None:
        """Runs generated code, dealing with the game's end and giving each fault its place."""
        depth, frames = self.state.depth, sys.getrecursionlimit()
        sys.setrecursionlimit(frames + _MOST_FRAMES_AN_EVENT * limits.EVENT_DEPTH)
        try:
            action(*args)
        except GameOver:
            if self._check:
                self._game_ends()
                self._check()
        except FAULTS as error:
            raise located(error, self.program) from None
        finally:
            self.state.depth = depth
            sys.setrecursionlimit(frames)
            if self.narrator:
                self.narrator.pause()

    @property
    def over(self) -> bool:
        return self.state.winners is not None

    def outcome(self) -> Outcome:
        winners = self.state.winners
        return Outcome(self.state.turn, winners is not None, winners or ())

    def reports(self) -> list[int]:
        """The value of each `report`, as the game stands."""
        try:
            return [int(self.namespace[f"report{number}"]()) for number in range(len(self.game.reports))]
        except RuleFault as fault:
            raise located(fault, self.program) from None

    def bot_conditions(self, name: str) -> Mapping[str, Callable[[int, int], bool]]:
        """For each choice that the bot has a view on: whether, in a seat, it accepts an option."""
        return {
            choice: self.namespace[f"bot{number}_{place}"]
            for number, bot in enumerate(self.game.bots)
            if bot.name == name
            for place, choice in enumerate(bot.accepts)
        }

    def _seat(self, number: int) -> int:
        if not 1 <= number <= self.players:
            raise RuleFault(f"There is no seat {number} in a game of {self.players}.")
        return number - 1

    def _space_numbered(self, number: int) -> int:
        if number not in self.game.parts.spaces:
            raise RuleFault(f"There is no space {number}.")
        return number

    def _recall(self, earlier: Position, compute: Callable[[], T]) -> T:
        now = self.state.position()
        self.state.restore(earlier)
        try:
            return compute()
        finally:
            self.state.restore(now)

    def _is_news(self, site: Site) -> bool:
        return all((known.site.role, known.site.name) != (site.role, site.name) for known in self.breaches)

    def _note(self, site: Site, values: Sequence[tuple[str, str]], problem: str = "") -> None:
        if self.narrator:
            self.narrator.catch_up()
        self.breaches.append(Breach(site, self.state.turn, tuple(values), len(self.steps), problem))

    def _broken(self, number: int, probes: Sequence[Callable[[], object]]) -> None:
        check = self.program.checks[number]
        if self._is_news(check.site):
            values = [
                (text, of, attempt(probe)) for (text, of), probe in zip(check.probes, probes, strict=True)
            ]
            sound = [(text, self.wording.value(of, v)) for text, of, v in values if _can_be_shown(of, v)]
            self._note(check.site, sound)

    def _law_faulted(self, number: int, fault: RuleFault) -> None:
        site = self.program.sites[number]
        if site and self._is_news(site):
            self._note(site, (), fault.problem)


def _can_be_shown(of: Type, value: Any) -> bool:
    if isinstance(value, RuleFault):
        return False
    return not value or depth_of(of) < 2 or weight(value, depth_of(of)) <= _HEAVIEST_LIST_SHOWN
