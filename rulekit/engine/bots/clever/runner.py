"""Runs the search on either back end. The host speaks to it only through its scratch arrays."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from math import log, sqrt
from typing import Any

from attrs import evolve

from rulekit.backends.python.compiler import compiled
from rulekit.backends.wasm.driver import DRIVER, SCRATCH, Driver
from rulekit.backends.wasm.host import Instance, OutOfRoom, WasmModule, WasmUnavailable, or_in_python
from rulekit.backends.wasm.layout import NONE_CELL
from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.base.stack import EVENT_FRAMES, room_for
from rulekit.core import nodes as core
from rulekit.core.nodes import Binary, Body, Command, Const, Function, Local
from rulekit.core.program import Program
from rulekit.core.state import Array, Lifetime
from rulekit.engine.bots.clever import guess, search, tree
from rulekit.engine.bots.clever.playouts import with_random_play
from rulekit.engine.bots.clever.survey import SecretSurvey
from rulekit.engine.machine import prepare
from rulekit.engine.state import Position, State
from rulekit.model.types import CARD, NUMBER, TEXT

Arrays = Mapping[str, Sequence[int | None]]

MOST_PLAYOUTS = 100_000
_SINGLE_CELLS = (
    *("seed", "seed_after", "seat", "root_answers", "turn_limit", "stage", "line", "depth", "path"),
    *("nodes", "edges", "bucket_count", "lowest", "highest", "is_solved", "is_certain", "known_outcome"),
    *("confidant", "has_shortcuts", "is_stopped", "turns"),
)
_LONGEST_LIST = 2**16
# So many turns of playouts take about as long as it does to compile shortcuts.
_TURNS_WORTH_SHORTCUTS = 600_000


class SearchTooLarge(Exception):
    """The evidence does not fit into the scratch arrays."""


class SearchProgram:
    """The search for one game and number of players. Threads may share it, each with a runner of its own."""

    def __init__(self, survey: SecretSurvey) -> None:
        self.survey = survey
        game = evolve(survey.game, reports=())
        self._programs = prepare(game), prepare(game, seeded=True)
        self.program = with_random_play(*self._programs, survey.players, shortcuts=False)
        self.turns_played = 0
        self.shortcuts_serve = True
        self.constants = _constants(self.program, survey)
        cards, piles, cells = len(survey.game.parts.cards), len(survey.game.parts.piles), survey.cell_count
        # Each of these comes with its length.
        lists = {
            **dict.fromkeys(("start_sizes", "view_sizes"), piles),
            **dict.fromkeys(
                ("start_cards", "view_cards", "lots", "mixes", "dice", "unseen_places"), 4 * cards
            ),
            **dict.fromkeys(("start_cells", "view_cells", "secret_cells", "pointers"), 2 * cells),
            **dict.fromkeys(("script", "shuffles", "root_options"), _LONGEST_LIST),
            "heaps": 3 * cards * len(survey.card_heaps),
            "secret_rows": survey.most_secret_values,
        }
        scratch = {
            **{name: len(values) for name, values in self.constants.items()},
            **dict.fromkeys(_SINGLE_CELLS, 1),
            **lists,
            **{f"{name}_length": 1 for name in lists},
            **dict.fromkeys(("node_keys", "node_answers", "node_visits", "node_edges"), MOST_PLAYOUTS + 1),
            **dict.fromkeys(("edge_visits", "edge_rewards", "edge_means", "edge_outcomes"), tree.MOST_EDGES),
            **dict.fromkeys(("trail_nodes", "trail_edges", "trail_seats"), tree.MOST_DEPTH),
            **dict.fromkeys(("root_of_log", "over_root"), MOST_PLAYOUTS + 1),
            "buckets": 2 * MOST_PLAYOUTS + 1,
            "secret_paths": limits.PLAYERS,
        }
        self.driver = Driver(
            (guess, search, tree), ("search",), scratch, _cell_functions(survey), state_slots=1
        )

    @cached_property
    def module(self) -> WasmModule | None:
        with or_in_python():
            return WasmModule(self.program, self.survey.players, self.driver)
        return None

    @cached_property
    def quick_module(self) -> WasmModule | None:
        """It makes the same choices."""
        with suppress(WasmUnavailable):
            program = with_random_play(*self._programs, self.survey.players, shortcuts=True)
            (module := WasmModule(program, self.survey.players, self.driver)).compile()
            return module
        return None

    @cached_property
    def with_driver(self) -> Program:
        """For the Python back end, where a primitive of the runtime is an Emit."""
        slot = Local("slot")
        functions = {
            **self.program.functions,
            **self.driver.all_functions(),
            DRIVER + "reset_state": Function("", (), (core.Emit("reset_state"),)),
            **{
                DRIVER + name: Function("", (slot.name,), (core.Emit(name),))
                for name in ("save_state", "restore_state")
            },
        }
        arrays = {
            name: Array(name, Lifetime.TALLY, NUMBER, NUMBER, lambda _: ())
            for name in self.driver.all_scratch()
        }
        entries = tuple(name for name in functions if name.startswith(DRIVER))
        return evolve(
            self.program, functions=functions, arrays={**self.program.arrays, **arrays}, entries=entries
        )

    def runner(self, engine: str, playouts: int) -> "Runner":
        runner: Runner | None = None
        if engine == "wasm" and self.module:
            with or_in_python():
                runner = _WasmRunner(self, self.module)
        runner = runner or _PythonRunner(self)
        visits = range(1, playouts + 1)
        runner.write(self.constants)
        runner.write({"root_of_log": [0, *(round(tree.UNIT * sqrt(log(count))) for count in visits)]})
        runner.write({"over_root": [0, *(round(tree.UNIT / sqrt(count)) for count in visits)]})
        return runner


class Runner(ABC):
    def __init__(self, program: SearchProgram) -> None:
        self._lengths = program.driver.scratch

    def write(self, arrays: Arrays) -> None:
        """Raises SearchTooLarge."""
        for name, values in arrays.items():
            if len(values) > self._lengths[name]:
                raise SearchTooLarge
            self._write(name, values)
            if f"{name}_length" in self._lengths:
                self._write(f"{name}_length", [len(values)])

    @abstractmethod
    def _write(self, name: str, values: Sequence[int | None]) -> None: ...

    @abstractmethod
    def search(self, playouts: int) -> int:
        """On WebAssembly it may raise OutOfRoom."""


class _WasmRunner(Runner):
    def __init__(self, program: SearchProgram, module: WasmModule) -> None:
        super().__init__(program)
        self._program, self._instance = program, module.instance()
        self._quick: Instance | None = None
        self._written: dict[str, Sequence[int]] = {}

    def _write(self, name: str, values: Sequence[int | None]) -> None:
        self._written[name] = cells = array("q", [NONE_CELL if value is None else value for value in values])
        for instance in filter(None, (self._instance, self._quick)):
            instance.scratch(name)[: len(cells)] = cells

    def search(self, playouts: int) -> int:
        program = self._program
        if program.shortcuts_serve and program.turns_played >= _TURNS_WORTH_SHORTCUTS:
            with suppress(OutOfRoom, WasmUnavailable):
                if (best := self._search_with_shortcuts(playouts)) != search.STOPPED:
                    return best
            program.shortcuts_serve = False
        self._instance.write({"turns": [0]})
        best = self._instance.call("search", playouts)
        program.turns_played += self._instance.scratch("turns")[0]
        return best

    def _search_with_shortcuts(self, playouts: int) -> int:
        if not self._quick and self._program.quick_module:
            self._quick = self._program.quick_module.instance()
            self._quick.write({**self._written, "has_shortcuts": [True]})
        return self._quick.call("search", playouts) if self._quick else search.STOPPED


class _PythonRunner(Runner):
    _saved: Position

    def __init__(self, program: SearchProgram) -> None:
        super().__init__(program)
        state = State(program.program.arrays.values(), program.survey.players)
        self._scratch: dict[str, list[Any]] = {
            name: [0] * length for name, length in program.driver.all_scratch().items()
        }
        questions = program.program.questions
        primitives: dict[str, Callable[..., object]] = {
            "reset_state": state.reset,
            "save_state": lambda: setattr(self, "_saved", state.position()),
            "restore_state": lambda: state.restore(self._saved),
            "confide": lambda owner: self._entries[DRIVER + "on_confide"](owner),
        }
        self._entries = compiled(program.with_driver).instance(
            {**state.arrays, **self._scratch},
            lambda number: partial(self._entries[f"{DRIVER}ask_{questions[number].kind}"], number),
            lambda kind: primitives.get(kind, lambda *_: None),
            lambda code, *_: RuleFault(code),
        )

    def _write(self, name: str, values: Sequence[int | None]) -> None:
        self._scratch[SCRATCH + name][: len(values)] = values

    def search(self, playouts: int) -> int:
        with room_for(EVENT_FRAMES):
            return int(self._entries[DRIVER + "search"](playouts))


def _constants(program: Program, survey: SecretSurvey) -> Arrays:
    questions = program.questions
    sorts = {CARD: search.CARDS, TEXT: search.OPAQUE}
    return {
        "labels": [survey.label(question) for question in questions],
        "is_optional": [question.optional for question in questions],
        "is_secret": [question.secret for question in questions],
        "sorts": [search.OPAQUE if q.type.item else sorts.get(q.type, search.PLAIN) for q in questions],
        "seat_bits": [2**seat for seat in range(survey.players)],
        # How much of a win or a loss is taken back, if it comes after that many turns.
        "discounts": [tree.UNIT * turns // (8 * (turns + 20)) for turns in range(search.MOST_TURNS + 1)],
        "twins": survey.twins,
        "looks": survey.looks,
        "die_faces": survey.die_faces,
        "turn_limit": [survey.game.turn_limit],
    }


def _cell_functions(survey: SecretSurvey) -> tuple[Function, ...]:
    """`cell` and `set_cell` take the arrays that hold no lists as one row."""
    at, value = Local("at"), Local("value")

    def bisected(names: Sequence[str], leaf: Callable[[str, core.Term], Command]) -> Body:
        if len(names) == 1:
            return (leaf(names[0], Binary("-", at, Const(survey.cells[names[0]].start))),)
        low, high = names[: len(names) // 2], names[len(names) // 2 :]
        is_low = Binary("<", at, Const(survey.cells[high[0]].start))
        return (core.If(is_low, bisected(low, leaf), bisected(high, leaf)),)

    names = [name for name, cells in survey.cells.items() if cells]
    reading = bisected(names, lambda name, index: core.Return(core.Load(name, index)))
    writing = bisected(names, lambda name, index: core.Store(name, index, value))
    return Function("cell", (at.name,), reading), Function("set_cell", (at.name, value.name), writing)
