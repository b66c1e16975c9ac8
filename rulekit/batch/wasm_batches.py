"""Plays numbered games on the WebAssembly back end. What that cannot finish, the Python one plays again."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from attrs import evolve

from rulekit.backends.wasm.driver import SCRATCH, Driver
from rulekit.backends.wasm.host import Instance, OutOfRoom, WasmUnavailable, compile_program
from rulekit.batch import tally_driver
from rulekit.batch.batches import BatchPlayer, Setup, counted_program, fitting_count, points_of_rules
from rulekit.batch.tallies import Sums, Tally
from rulekit.batch.tally_driver import DIGIT_BITS, DIGITS, FIRST_MEASURE, MOST_GAMES, SUMS_EACH
from rulekit.core import nodes as core
from rulekit.core.nodes import ZERO, Binary, Const, Function, Local, Term
from rulekit.core.program import SCORE_ENTRY, Program, report_entry
from rulekit.engine.bots.seeded import bot_name, generator_for

_SINGLE_CELLS = (
    *("turn_limit", "row_length", "games", "trial_turns"),
    *("most_turns", "longest_game", "first_unfinished", "shared_games", "lost_games"),
)


def batch_player(setup: Setup) -> "WasmBatchPlayer | BatchPlayer":
    if setup.engine == "wasm" and not setup.has_clever:
        with suppress(WasmUnavailable):
            return WasmBatchPlayer(setup)
    return BatchPlayer(setup)


class WasmBatchPlayer:
    """Raises WasmUnavailable. Any number of threads may be in `play_some` at once."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        program = counted_program(setup.game)
        self._rule_count = len(points_of_rules(program))
        self._first_score = self._rule_count + len(setup.game.reports)
        scored = len(setup.seats) if setup.game.score else 0
        self._measures = measures = self._first_score + 2 * scored
        scratch = {
            **dict.fromkeys(_SINGLE_CELLS, 1),
            **dict.fromkeys(("wins", "shared"), len(setup.seats)),
            "lengths": setup.game.turn_limit + 1,
            "rows": FIRST_MEASURE + measures,
            "sums": measures * SUMS_EACH,
        }
        entries = "play_trial", "play_games"
        driver = Driver((tally_driver,), entries, scratch, _measuring(program, scored), only_counts=True)
        self._module = compile_program(program, len(setup.seats), driver)
        self._playing: set[Instance] = set()
        self._is_stopped = False
        # If this fails, it does so while there is still a choice of back end.
        self._instance()

    @cached_property
    def _in_python(self) -> BatchPlayer:
        return BatchPlayer(self.setup)

    def usual_count(self) -> int:
        instance = self._instance()
        try:
            instance.call("play_trial")
        except OutOfRoom:
            return self._in_python.usual_count()
        return fitting_count(instance.scratch("games")[0], instance.scratch("trial_turns")[0])

    def play(self, numbers: range) -> Tally:
        tally = Tally()
        while rest := numbers[tally.games :]:
            some = self.play_some(rest)
            tally.extend(some if some.games else self._in_python.play(rest[:1]))
        return tally

    def play_some(self, numbers: range) -> Tally:
        """At most MOST_GAMES, and only up to the first game that faults or runs out of room."""
        try:
            # A new one each time, which gives back whatever memory a game has used.
            instance = self._instance()
        except WasmUnavailable:
            return Tally()
        self._playing.add(instance)
        try:
            with suppress(OutOfRoom):
                if not self._is_stopped:
                    instance.call("play_games", numbers.start, min(len(numbers), MOST_GAMES))
        finally:
            self._playing.remove(instance)
        return self._tally(instance, numbers)

    def stop(self) -> None:
        """Makes `play_some` return at once, in every thread and for good."""
        self._is_stopped = True
        for instance in self._playing.copy():
            instance.stop()

    def _instance(self) -> Instance:
        instance, setup, seats = self._module.instance(), self.setup, self.setup.seats
        bots = [bot_name(setup.game, seat.bot) for seat in seats]
        instance.seat(bots, generator_for(setup.seed, seats))
        instance.scratch("turn_limit")[0] = setup.game.turn_limit
        instance.scratch("row_length")[0] = FIRST_MEASURE + self._measures
        return instance

    def _tally(self, instance: Instance, numbers: range) -> Tally:
        def counter(counts: Sequence[int]) -> Counter[int]:
            return Counter({index: count for index, count in enumerate(counts) if count})

        cells = {name: instance.scratch(name)[0] for name in _SINGLE_CELLS}
        tally = Tally(cells["games"], shared_games=cells["shared_games"], lost_games=cells["lost_games"])
        if cells["first_unfinished"]:
            tally.first_unfinished = numbers[cells["first_unfinished"] - 1]
        if cells["longest_game"]:
            tally.longest = cells["most_turns"], numbers[cells["longest_game"] - 1]
            tally.lengths = counter(instance.scratch("lengths")[: cells["most_turns"] + 1])
            tally.wins, tally.shared = counter(instance.scratch("wins")), counter(instance.scratch("shared"))
            digits, finished = instance.scratch("sums"), tally.lengths.total()
            sums = [
                Sums(
                    finished, _number(digits[at : at + DIGITS]), _number(digits[at + DIGITS : at + SUMS_EACH])
                )
                for at in range(0, len(digits), SUMS_EACH)
            ]
            tally.rules, tally.reports = sums[: self._rule_count], sums[self._rule_count : self._first_score]
            scores = zip(sums[self._first_score :: 2], sums[self._first_score + 1 :: 2], strict=True)
            tally.scores = [evolve(score, count=known.total) for score, known in scores]
        return tally


def _number(digits: Sequence[int]) -> int:
    return sum(digit << DIGIT_BITS * place for place, digit in enumerate(digits))


def _measuring(program: Program, scored: int) -> tuple[Function, ...]:
    """`measure` writes into a row how often each rule fired, and then each report.

    Last, for each of the `scored` seats, come its score and a 1, or two zeros if it has none.
    """
    row, value, rules = Local("row"), Local("value"), points_of_rules(program)

    def cell(at: int) -> Term:
        return Binary("+", row, Const(at))

    clearing: list[core.Command] = []
    measuring: list[core.Command] = []
    for at, points in enumerate(rules):
        measuring.append(core.Assign(value.name, ZERO))
        for point in map(Const, points):
            clearing.append(core.Store("hits", point, ZERO))
            measuring.append(core.Assign(value.name, Binary("+", value, core.Load("hits", point))))
        measuring.append(core.Store(SCRATCH + "rows", cell(at), value))
    for at, report in enumerate(program.game.reports, len(rules)):
        measuring.append(core.Call(value.name, report_entry(report.name), ()))
        measuring.append(core.Store(SCRATCH + "rows", cell(at), value))
    for seat in range(scored):
        at, is_known = len(rules) + len(program.game.reports) + 2 * seat, Binary("!=", value, core.NONE)
        measuring.append(core.Call(value.name, SCORE_ENTRY, (Const(seat),)))
        for place, term in enumerate((value, core.ONE), at):
            measuring.append(core.Store(SCRATCH + "rows", cell(place), core.Select(is_known, term, ZERO)))
    return Function("clear_hits", (), tuple(clearing)), Function("measure", (row.name,), tuple(measuring))
