"""Plays numbered games. A game depends only on the seed and its number, never on who plays it."""

import atexit
import pickle
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from time import perf_counter
from typing import Any

from attrs import evolve, frozen

from rulekit.backends.wasm.driver import SCRATCH, Driver
from rulekit.backends.wasm.host import OutOfRoom, WasmModule, WasmUnavailable, or_in_python, say_python_plays
from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.batch import driver
from rulekit.batch.driver import DIGIT_BITS, DIGITS, MOST_DEALS, MOST_GAMES, SUMS_EACH
from rulekit.batch.function_bots import WithFunctions, has_function
from rulekit.batch.runner import allow_interrupts
from rulekit.batch.setups import Setup, name_of
from rulekit.batch.tallies import NOT_FINISHED, Sums, Tally
from rulekit.core import nodes as core
from rulekit.core.lowering.games import lower
from rulekit.core.nodes import ZERO, Binary, Const, Function, Local, Term
from rulekit.core.option_log import ENDED
from rulekit.core.program import SCORE_ENTRY, Mode, Program, report_entry
from rulekit.engine.bots.seeded import Seat, Seeded, bot_name, generator_for, is_hosted
from rulekit.engine.machine import Machine

_COUNTERS = ("games", "seen_count", "most_turns", "longest_game", "first_unfinished")
_LOG_CELLS = 2**19
# Shortcuts take up to twice as long to compile as the plain rules, and most often halve the time of play.
_WORTH_SHORTCUTS = 3


@frozen
class Batch:
    """Games of the player's rules and number of players."""

    player: "BatchPlayer"
    seats: tuple[Seat, ...]
    seed: int
    numbers: range

    def begin(self) -> Tally:
        """As far as one back end gets. WebAssembly stops before a game that faults or runs out of room."""
        if self.player.module and not self.has_hosted:
            return self.player.play_compiled(self, self.player.module)
        return self.player.play_in_python(self)

    def finish(self, tally: Tally) -> Tally:
        """Adds the games that `begin` left. Python plays each one that WebAssembly cannot."""
        while rest := self.numbers[tally.games :]:
            some = evolve(self, numbers=rest).begin()
            tally.extend(some if some.games else self.player.stand_in(evolve(self, numbers=rest[:1])))
        return tally

    def play(self) -> Tally:
        return self.finish(Tally())

    @property
    def has_hosted(self) -> bool:
        return any(is_hosted(self.player.setup.game, seat) for seat in self.seats)


class BatchPlayer:
    """The compiled rules, which threads may share. A tally of `deals` has endings, and measures nothing.

    What is measured of a finished game is how often each rule fired, and each report. Last, for each seat,
    come its score and a 1, or two zeros if it has none.
    """

    def __init__(self, setup: Setup, deals: bool = False) -> None:
        start = perf_counter()
        game = evolve(setup.game, reports=()) if deals else setup.game
        self.setup, self._deals = evolve(setup, game=game), deals
        mode = Mode(coverage=not deals, branches=False, scores=not deals, options=setup.counts_options)
        self._program = cache(
            lambda hosted, trace=False: lower(game, evolve(mode, seeded=not hosted, trace=trace))
        )
        self._rules = [] if deals else _points_of_rules(self._program(setup.has_hosted))
        self._scored = len(setup.seats) if game.score and not deals else 0
        self._log_room = _LOG_CELLS * setup.counts_options
        self._measures = len(self._rules) + len(game.reports) + 2 * self._scored
        self.module: WasmModule | None = None
        self._is_sped_up = False
        # The module with shortcuts, for as long as it plays every game.
        self._quick: WasmModule | None = None
        self._has_fallen_back = False
        if setup.engine == "wasm":
            allow_interrupts()
            with or_in_python():
                self.module = None if setup.has_hosted else self._compiled(self._program(False))
        self._seconds_to_compile = perf_counter() - start

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self._parcel, self._is_sped_up)

    @cached_property
    def _parcel(self) -> bytes:
        """The whole model travels, as a worker elsewhere does not have the rule files."""
        game = evolve(self.setup.game, laws=(), examples=(), warnings=())
        engine = self.setup.engine if self.module or self.setup.has_hosted else "python"
        return pickle.dumps((evolve(self.setup, game=game, engine=engine), self._deals))

    def batch(self, numbers: range) -> Batch:
        return Batch(self, self.setup.seats, self.setup.seed, numbers)

    def expect(self, seconds: float) -> None:
        """Says how much longer the games to come would take at today's rate."""
        if seconds > _WORTH_SHORTCUTS * self._seconds_to_compile:
            self.speed_up()

    def speed_up(self) -> None:
        """Compiles the rules again, with shortcuts. Only a player of deals makes them serve other seats."""
        if self.module and not self._is_sped_up:
            from rulekit.backends.wasm.shortcuts.program import with_shortcuts

            self._is_sped_up, (game, seats) = True, (self.setup.game, self.setup.seats)
            seating: dict[str, Sequence[int]] = {
                "bot_of": [game.bot_names.index(bot_name(game, seat.bot)) for seat in seats],
                "errs": [seat.errors > 0 for seat in seats],
            }
            observed = self._driver().arrays_read()
            try:
                fixed = {} if self._deals else seating
                self._quick = self._compiled(
                    with_shortcuts(self._program(False), len(seats), fixed, observed)
                )
            except Exception as error:  # Whatever it is, the plain module gives the same results.
                import logging

                logging.getLogger("rulekit").warning("The rules are played without shortcuts (%r).", error)

    def _compiled(self, program: Program) -> WasmModule:
        module = WasmModule(program, len(self.setup.seats), self._driver())
        # If this fails, it does so while there is still a choice of back end.
        module.instance()
        return module

    def _driver(self) -> Driver:
        scratch = {
            **dict.fromkeys(("turn_limit", "measure_count", *_COUNTERS), 1),
            **dict.fromkeys(("logged", "log_kept", "log_room"), 1),
            "log": self._log_room + 2,
            **dict.fromkeys(("ending_counts", "endings_seen"), 2 ** len(self.setup.seats)),
            "lengths": self.setup.game.turn_limit + 1,
            "endings": MOST_DEALS,
            "measured": self._measures,
            "sums": self._measures * SUMS_EACH,
        }
        return Driver((driver,), ("play_games",), scratch, self._measuring(), only_counts=True)

    def _measuring(self) -> tuple[Function, ...]:
        value = Local("value")
        clearing: list[core.Command] = []
        measuring: list[core.Command] = []
        places = map(Const, range(self._measures))

        def noting(term: Term) -> core.Store:
            return core.Store(SCRATCH + "measured", next(places), term)

        for points in self._rules:
            measuring.append(core.Assign(value.name, ZERO))
            for point in map(Const, points):
                clearing.append(core.Store("hits", point, ZERO))
                measuring.append(core.Assign(value.name, Binary("+", value, core.Load("hits", point))))
            measuring.append(noting(value))
        for report in self.setup.game.reports:
            measuring += core.Call(value.name, report_entry(report.name), ()), noting(value)
        for seat in range(self._scored):
            is_known = Binary("!=", value, core.NONE)
            measuring.append(core.Call(value.name, SCORE_ENTRY, (Const(seat),)))
            measuring += noting(core.Select(is_known, value, ZERO)), noting(is_known)
        return Function("clear_hits", (), tuple(clearing)), Function("measure", (), tuple(measuring))

    def play_compiled(self, batch: Batch, module: WasmModule) -> Tally:
        """Shortcuts may stop at a game that is in order. From then on, the plain module plays."""
        if (quick := self._quick) and (self._deals or batch.seats == self.setup.seats):
            if (tally := self._play_on(batch, quick)).games or not batch.numbers:
                return tally
            self._quick = None
        return self._play_on(batch, module)

    def _play_on(self, batch: Batch, module: WasmModule) -> Tally:
        game, numbers = self.setup.game, batch.numbers[: MOST_DEALS if self._deals else MOST_GAMES]
        try:
            # A new one each time, which gives back whatever memory a game has used.
            instance = module.instance()
        except WasmUnavailable:
            return Tally()
        instance.seat([bot_name(game, s.bot) for s in batch.seats], generator_for(batch.seed, batch.seats))
        instance.write({"turn_limit": [game.turn_limit], "measure_count": [self._measures]})
        tally, is_going = Tally(), True
        while is_going:
            instance.write({"log_room": [self._log_room], "log_kept": [0]})
            is_going = False
            with suppress(OutOfRoom):
                instance.call("play_games", numbers.start, len(numbers))
                is_going = instance.scratch("log_kept")[0] > 0
            self._count_options(tally, instance.scratch("log")[: instance.scratch("log_kept")[0]])
        cells = {name: instance.scratch(name)[0] for name in _COUNTERS}
        tally.games = cells["games"]
        if self._deals:
            tally.endings = [*instance.scratch("endings")[: tally.games]]
        if cells["first_unfinished"]:
            tally.first_unfinished = numbers[cells["first_unfinished"] - 1]
        if cells["longest_game"]:
            tally.longest = cells["most_turns"], numbers[cells["longest_game"] - 1]
            lengths = instance.scratch("lengths")[: cells["most_turns"] + 1]
            tally.lengths.update({turns: games for turns, games in enumerate(lengths) if games})
            for ending in instance.scratch("endings_seen")[: cells["seen_count"]]:
                tally.count_winners(ending, instance.scratch("ending_counts")[ending])
            digits, finished = instance.scratch("sums"), tally.lengths.total()
            each = (digits[at : at + SUMS_EACH] for at in range(0, len(digits), SUMS_EACH))
            self._note(tally, [Sums(finished, _number(own[:DIGITS]), _number(own[DIGITS:])) for own in each])
        return tally

    def stand_in(self, batch: Batch) -> Tally:
        """For games that WebAssembly has not finished. Unless they fault, it has run out of room."""
        tally = self.play_in_python(batch)
        if not self._has_fallen_back:
            self._has_fallen_back = True
            say_python_plays("some games take too much memory")
        return tally

    def play_in_python(self, batch: Batch) -> Tally:
        is_traced = has_function(batch.seats)
        machine = Machine(
            self._program(True, True) if is_traced else self._program(batch.has_hosted), len(batch.seats)
        )
        source = (WithFunctions if is_traced else Seeded)(machine, batch.seed, batch.seats, self.setup.engine)
        tally, hits, no_hits = Tally(len(batch.numbers)), machine.hits, [0] * len(machine.hits)
        lengths, endings, rows, log = {}, [], [], machine.option_log
        for number in batch.numbers:
            source.generator.seek_game(number)
            hits[:], log_kept = no_hits, len(log)
            try:
                outcome = machine.play(source)
                if outcome.finished:
                    lengths[number] = outcome.turns
                    rows.append(self._row(machine))
                elif tally.first_unfinished is None:
                    tally.first_unfinished = number
            except RuleFault as fault:
                problem = f"{fault.problem}\n{self._place(batch, number, machine.state.turn)}"
                raise type(fault)(problem, fault.owner, fault.span) from None
            endings.append(sum({1 << seat for seat in outcome.winners}) if outcome.finished else NOT_FINISHED)
            if not outcome.finished:
                del log[log_kept:]
            elif len(log) > log_kept:
                log += ENDED * limits.PLAYERS, endings[-1]
            if len(log) > _LOG_CELLS or number == batch.numbers[-1]:
                self._count_options(tally, log)
                log.clear()
        if self._deals:
            tally.endings = endings
        if lengths:
            tally.lengths.update(lengths.values())
            longest = max(lengths, key=lengths.__getitem__)
            tally.longest = lengths[longest], longest
            for ending, games in Counter(e for e in endings if e != NOT_FINISHED).items():
                tally.count_winners(ending, games)
            columns = [*zip(*rows, strict=True)]
            fired = ([*map(sum, zip(*(columns[p] for p in points), strict=True))] for points in self._rules)
            self._note(tally, [*map(Sums.of, (*fired, *columns[len(hits) :]))])
        return tally

    def _count_options(self, tally: Tally, log: Sequence[int]) -> None:
        if log:
            # Imported late, as NumPy is slow to load.
            from rulekit.batch.option_counts import counts_in

            tally.count_options(counts_in(self.setup.game, log))

    def _row(self, machine: Machine) -> list[int]:
        """As what is measured, but with the hits of every point in place of the rules' firings."""
        row = machine.hits + machine.reports()
        for score in machine.scores() if self._scored else ():
            row += score or 0, score is not None
        return row

    def _note(self, tally: Tally, measured: list[Sums]) -> None:
        first_report, first_score = len(self._rules), len(measured) - 2 * self._scored
        tally.rules, tally.reports = measured[:first_report], measured[first_report:first_score]
        scores = zip(measured[first_score::2], measured[first_score + 1 :: 2], strict=True)
        tally.scores = [evolve(score, count=known.total) for score, known in scores]

    def _place(self, batch: Batch, number: int, turn: int) -> str:
        which = f"{number + 1:,} of {name_of(self.setup.game)}"
        if self._deals:
            bots = ", ".join(seat.bot_label for seat in batch.seats)
            return f"This was on deal {which} with seed {batch.seed}, and these bots in the seats: {bots}."
        moment = f"turn {turn:,}" if turn else "the setup"
        return f"This was in {moment} of game {which}, with --players {len(batch.seats)} --seed {batch.seed}."


@lru_cache(maxsize=4)
def _unpacked(parcel: bytes, is_sped_up: bool) -> BatchPlayer:
    player = BatchPlayer(*pickle.loads(parcel))
    if is_sped_up:
        player.speed_up()
    return player


# wasmtime cannot free a module once Python has begun to shut down.
atexit.register(_unpacked.cache_clear)


def _points_of_rules(program: Program) -> list[list[int]]:
    """For each rule that has logic, the places in `hits` that count its firings."""
    points: dict[str, list[int]] = {rule.name: [] for rule in program.game.rules if rule.reactions}
    for index, point in enumerate(program.points):
        if point.kind == "rule":
            points[point.owner].append(index)
    return [*points.values()]


def _number(digits: Sequence[int]) -> int:
    return sum(digit << DIGIT_BITS * place for place, digit in enumerate(digits))
