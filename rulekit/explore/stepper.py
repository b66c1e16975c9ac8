"""A game as a program that goes from one position to the next, with the driver that runs it.

A position is where the game waits: for a roll, a card or a choice, between two turns, or at its end. It holds
only what may be read again.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate, permutations
from math import prod
from typing import Any

import numpy as np

from rulekit.backends.python.driven import PythonInstance
from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import Instance, WasmModule
from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.core import nodes as core
from rulekit.core.nodes import NONE, ONE, ZERO, AskKind, Binary, Body, Command, Const, Function, Load, Local
from rulekit.core.program import Program
from rulekit.engine.bots.seeded import Seat
from rulekit.engine.faults import worded
from rulekit.engine.state import State
from rulekit.explore.cards import Copies, names_no_open_card
from rulekit.explore.continuations import Rewrite, pausing, saving
from rulekit.explore.driver import answers, cards, frames, keys, search, steps, visit
from rulekit.explore.driver.frames import HEAD, MOST_CELLS, POINT, SUBJECT
from rulekit.explore.questions import Boundary
from rulekit.explore.saving import (
    ArrayCells,
    between,
    by_number,
    cells_of_a_set,
    driver_call,
    in_scratch,
    put,
)

Cell = tuple[str, int]
Runner = Instance | PythonInstance
# The point of the game before its setup.
_START = 1
_MODULES = (frames, answers, cards, keys, steps, visit, search)
_ENTRIES = (
    *("prepare", "load", "go_on", "count_answers", "restore", "resume", "sample", "after_key"),
    *("begin", "visit", "wait", "wait_for_all", "search"),
)
_KINDS = {
    AskKind.PICK: keys.PICKS,
    AskKind.REVEAL: keys.REVEALS,
    Boundary.TURN: keys.BETWEEN,
    Boundary.END: keys.ENDS,
}
_SINGLE_CELLS = (
    *(
        "status",
        "top",
        "unread",
        "kept_count",
        "named_from",
        "shared_count",
        "runs",
        "count",
        "place",
        "left",
    ),
    *(
        "pile_count",
        "card_count",
        "set_cells",
        "shuffle_count",
        "most_cells",
        "may_name_open_cards",
        "effort",
        "rule_work",
        "law_work",
        "work_left",
        "told",
        "noted_step",
    ),
    *("size", "waiting", "keys_end", "table_mask", "largest_mask", "most_words", "most_positions"),
    *("luck", "is_cut_short", "current", "next_place", "end_place", "cursor", "turn_cursor", "turn_end"),
    *("turn", "last_turn", "steps", "step_count", "row_count", "row_length", "report_count", "reports_each"),
    *("staged_count", "staged_end", "touched", "stops_at_fault", "settles", "merges", "most_effort"),
    *("heap_size", "most_waiting", "arrivals", "nearest_first", "work_done", "most_work", "lowest"),
    *("visited", "usual_work", "notable_work"),
)
_FOR_EACH_CARD = (
    *("by_card", "shuffles", "first_copy", "copies", "renamed"),
    *("times_named", "stands_for", "candidates"),
)
_FIRST_TABLE, _MOST_WAITING = 2**10, 2**22


def unchanged(command: Command) -> Sequence[Command]:
    return (command,)


class Stepper:
    """`seats` are for a seeded program. Without `open_shuffles`, a shuffle is asked for its whole order.

    `heard` has the kinds of Emit to note, each with how many things its first argument tells apart. The
    `observed` cells are read in each position. The order of the `orderless` piles is not kept.
    """

    def __init__(
        self,
        program: Program,
        players: int,
        *,
        seats: Sequence[Seat] = (),
        rewrite: Rewrite = unchanged,
        open_shuffles: bool = True,
        heard: Mapping[str, int] | None = None,
        observed: Sequence[Cell] = (),
        orderless: Sequence[int] = (),
    ) -> None:
        self.program, self.players, self.observed = program, players, observed
        self._seats, self._orderless = seats, {*orderless}
        ends = accumulate(sizes := (heard or {}).values())
        self.marks = {
            kind: range(end - size, end) for kind, size, end in zip(heard or {}, sizes, ends, strict=True)
        }
        driver = Driver(_MODULES, ()).all_functions()
        self._made = made = pausing(
            program, players, rewrite, driver, self.marks, open_shuffles=open_shuffles
        )
        self.pauses = made.pauses
        has_shuffles = made.shuffles and bool(program.game.parts.cards)
        # The driver reads the piles, and the words for a fault depend on the phase.
        also = ("phase", *["piles"] * has_shuffles)
        live = {point: (*sorted({*pause.live, *also}),) for point, pause in made.pauses.items()}
        self._copies = Copies(program, {name for names in live.values() for name in names})
        self.renames = has_shuffles and self._copies.exist

        @cache
        def cells(head: int, arrays: Sequence[str]) -> ArrayCells:
            return ArrayCells(made.program, players, head, arrays, self._copies.naming)

        self.arrays_at = {_START: cells(HEAD, (*sorted({*made.changing, *also}),))}
        self.arrays_at |= {point: cells(pause.head, live[point]) for point, pause in made.pauses.items()}

    def points_asking(self, *kinds: AskKind | Boundary) -> list[int]:
        return [point for point, pause in self.pauses.items() if pause.kind in kinds]

    def chances(self, point: int, subject: int) -> list[Fraction]:
        """For the answers to MISJUDGES or ORDER. Those to any other question are equally likely."""
        if self.pauses[point].kind is AskKind.MISJUDGES:
            errors = Fraction(str(self._seats[subject].errors))
            return [errors] if errors == 1 else [1 - errors, errors]
        shifts = reversed(range(0, subject.bit_length(), answers.SEAT_BITS))
        racers = [(subject >> shift) % 2**answers.SEAT_BITS - 1 for shift in shifts]
        orders = (
            [Fraction(str(self._seats[seat].speed)) for seat in order[::-1]] for order in permutations(racers)
        )
        return [Fraction(prod(speeds), prod(accumulate(speeds))) for speeds in orders]

    def in_webassembly(self, positions: int, words: int) -> Instance:
        """With room for so many positions, and words of their keys. Raises WasmUnavailable."""
        runner = WasmModule(self._made.program, self.players, self._driver(positions, words)).instance()
        self._set_up(runner, positions, words)
        return runner

    def in_python(
        self, positions: int, words: int, listener: Callable[..., object] = lambda *_: None
    ) -> tuple[PythonInstance, State]:
        """The listener is called with the kind and the arguments of each Emit that is heard."""
        driver, program = self._driver(positions, words), self._made.program
        state = State(program.arrays.values(), self.players)
        # The others may hold `none` or a list, or are short.
        large = {"table", "keys", "least", "heap", "ranks", "rows", "targets", "costs", "reports", "sampled"}
        large |= {"times", "staged", "made_in", "shared_depths", "shared_ends"}
        buffers = {name: np.zeros(driver.scratch[name], np.int64).data.cast("B").cast("q") for name in large}

        def fault(*found: Any) -> RuleFault:
            return worded(self.program, state, *found)

        runner = PythonInstance(
            program,
            driver,
            state.arrays,
            buffers,
            lambda kind: lambda *values: listener(kind, *values),
            fault,
        )
        self._set_up(runner, positions, words)
        return runner, state

    @cached_property
    def _most_cells(self) -> int:
        game, arrays = self.program.game, self.program.arrays
        count = len(game.parts.cards)
        # Each card might be a set of its own. The other lists are the trail and the winners.
        in_arrays = count * (1 + cells_of_a_set(count)) + limits.EVENT_DEPTH + 1 + limits.PLAYERS
        in_arrays += sum(len(arrays[name].initial(self.players)) for name in self._made.changing)
        return in_arrays + MOST_CELLS

    def _driver(self, positions: int, words: int) -> Driver:
        game = self.program.game
        cells = self._most_cells + self._made.largest_frame + len(game.reports) + 2 * HEAD
        scratch = {
            **dict.fromkeys(_SINGLE_CELLS, 1),
            **dict.fromkeys(_FOR_EACH_CARD, len(game.parts.cards) + 1),
            **dict.fromkeys(
                ("cells", "kept", "made", "made_in", "shared", "shared_depths", "shared_ends"), cells
            ),
            **dict.fromkeys(("targets", "costs", "times"), visit.MOST_STEPS + len(game.parts.cards)),
            **dict.fromkeys(("hashes", "staged_steps"), visit.MOST_STAGED + 1),
            **dict.fromkeys(("codes", "values"), keys.ESCAPE_VALUE),
            **dict.fromkeys(("heap", "ranks"), min(4 * positions, _MOST_WAITING)),
            "staged": visit.MOST_STAGED_WORDS + 2 * cells + 2,
            "answer": 2,
            "always_errs": self.players,
            "orderless": len(game.parts.piles) + 1,
            "kinds": self._made.points,
            "first_steps": 1 + sum(map(len, self.marks.values())),
            "rows": visit.MOST_ROWS * (visit.ROW + len(self.observed)),
            "reports": 1 + visit.MOST_ROWS * len(game.reports),
            "sampled": steps.MOST_SAMPLED,
            "least": positions,
            "table": _table_size(positions),
            "keys": words + 2 * cells,
        }
        return Driver(_MODULES, _ENTRIES, scratch, self._functions)

    def _set_up(self, runner: Runner, positions: int, words: int) -> None:
        game = self.program.game
        for number, seat in enumerate(self._seats):
            runner.cells("bot_of")[number] = game.bot_names.index(seat.bot_label)
            runner.cells("errs")[number] = seat.errors > 0
        kinds = {point: _KINDS.get(pause.kind, keys.WITHIN) for point, pause in self.pauses.items()}
        codes, values = _codes()
        runner.write(
            {
                "codes": codes,
                "values": values,
                "kinds": [kinds.get(point, keys.WITHIN) for point in range(self._made.points)],
                "always_errs": [int(seat.errors == 1) for seat in self._seats],
                "first_copy": self._copies.first,
                "copies": self._copies.listed,
                "pile_count": [len(game.parts.piles)],
                "orderless": [int(pile in self._orderless) for pile in range(len(game.parts.piles))],
                "set_cells": [cells_of_a_set(len(game.parts.cards))],
                "card_count": [len(game.parts.cards)],
                "row_length": [visit.ROW + len(self.observed)],
                "reports_each": [len(game.reports)],
                "table_mask": [_FIRST_TABLE - 1],
                "largest_mask": [_table_size(positions) - 1],
                "may_name_open_cards": [int(not names_no_open_card(self.program))],
                "most_cells": [self._most_cells],
                "most_positions": [positions],
                "most_words": [words],
                "most_waiting": [min(4 * positions, _MOST_WAITING)],
            }
        )

    @cached_property
    def _functions(self) -> tuple[Function, ...]:
        """What the driver and the pauses call that differs from game to game."""
        numbers = {found: number for number, found in enumerate(dict.fromkeys(self.arrays_at.values()))}

        def saves(point: int) -> Body:
            return (core.Call(None, f"save arrays {numbers[self.arrays_at[point]]}", self._form_at(point)),)

        form = Local("spared"), Local("renames")
        head = (put("cells", Const(at), cell) for at, cell in enumerate((Const(_START), ONE, ZERO)))
        restoring = [
            (point, (core.Call(None, f"restore arrays {numbers[found]}", ()),))
            for point, found in sorted(self.arrays_at.items())
        ]
        row = Local("row")
        observing = (
            put("rows", Binary("+", row, Const(at)), Load(array, Const(index)))
            for at, (array, index) in enumerate(self.observed)
        )
        return (
            *(
                Function(f"save arrays {number}", tuple(name.name for name in form), found.saving(*form))
                for found, number in numbers.items()
            ),
            *(
                Function(f"restore arrays {number}", (), found.restoring())
                for found, number in numbers.items()
            ),
            *(Function(saving(point), (), saves(point)) for point in self.pauses),
            Function("save_start", (), (*head, *saves(_START), driver_call("push_point", ZERO))),
            Function("restore_arrays", (), by_number(in_scratch("kept", Const(POINT)), restoring)),
            Function("rename_in_state", (), tuple(self._renaming())),
            Function("observe", (row.name,), (*[driver_call("restore")] * bool(self.observed), *observing)),
        )

    def _form_at(self, point: int) -> tuple[core.Term, core.Term]:
        """The card to spare, and whether to rename."""
        kind = self.pauses[point].kind if point in self.pauses else None
        spared = in_scratch("cells", Const(SUBJECT)) if kind is AskKind.REVEAL else Const(-1)
        return spared, Const(self.renames and kind is Boundary.TURN)

    def _renaming(self) -> Iterator[Command]:
        index = Local("index")
        for name in self._copies.naming:
            card, length = Load(name, index), Const(len(self.program.arrays[name].initial(self.players)))
            renaming = core.If(
                Binary("!=", card, NONE), (core.Store(name, index, in_scratch("renamed", card)),)
            )
            yield core.For(index.name, between(ZERO, length), (renaming,))


def _table_size(positions: int) -> int:
    return max(_FIRST_TABLE, 1 << (8 * positions // 5 + 2).bit_length())


@cache
def _codes() -> tuple[list[int], list[int]]:
    """Each number's code over its size, and the number that each code comes to. Common ones are short."""
    numbers = sorted(range(keys.LEAST_CODED, keys.MOST_CODED + 1), key=lambda n: -4 * n if n < 0 else n)
    codes, values = [0] * len(numbers), [0] * keys.ESCAPE_VALUE
    free = (value for value in range(1, keys.ESCAPE_VALUE) if value not in (keys.NONE_VALUE, keys.WIDE_VALUE))
    for number, value in zip(numbers, free, strict=True):
        zeros = value.bit_length() - 1
        bits = ((value - (1 << zeros)) << 1 | 1) << zeros
        codes[number - keys.LEAST_CODED], values[value] = bits << keys.SIZE_BITS | 2 * zeros + 1, number
    return codes, values
