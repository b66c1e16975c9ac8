"""Some of a graph's steps, handed to the drivers that search and sweep them."""

import atexit
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from rulekit.backends.python.driven import PythonInstance
from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import Instance, WasmModule, WasmUnavailable
from rulekit.core.program import Program
from rulekit.explore.driver import graphs, sweeps
from rulekit.explore.driver.graphs import HALF, LAST, LEFT_OUT, LOOPS

Numbers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
# The distance of what cannot be reached.
FAR = 2**31 - 1

_ENTRIES = ("find_parts", "raise_ranks", "arrange", "find_distances", "solve", "sweep", "add_up", "squeeze")
_SINGLE_CELLS = (
    *("size", "ordered", "part_count", "waiting", "has_amounts", "has_loops", "has_traps", "leaves_out"),
    *("tolerance", "most_sweeps", "most_swept", "hard_end", "swept"),
)
_FOR_EACH_NODE = ("starts", "parts", "order", "ranks", "link_starts", "found", "given")
_FLOATS = ("found", "given", "factors", "tolerance")
# A module's memory has a fixed size, so one is compiled for each of these. Memory is free until it is used.
_NODES_OF_MODULES, _STEPS_A_NODE = (2**13, 2**18, 2**22), 8
_ROUNDING = 2**20
_MODULES: dict[tuple[int, int, int], WasmModule] = {}
# wasmtime cannot free anything once Python has begun to shut down.
atexit.register(_MODULES.clear)


class Links:
    """Takes the `steps` of a graph, or all. A step may have an amount, from 0 to less than 2^32.

    `program` is any, as a module must have one. The sweeps may use so many `factors`.
    """

    def __init__(
        self,
        program: Program,
        starts: Numbers,
        targets: Numbers,
        steps: Flags | None = None,
        amounts: Numbers | None = None,
        factors: int = 1,
    ) -> None:
        self._program, self.size, count = program, len(starts) - 1, len(targets)
        self._runner = _runner(program, self.size + 1, count + 2, factors)
        self.array("starts")[: len(starts)] = starts
        own = self.array("targets").view(np.int32)[:count]
        own[:] = targets
        if steps is not None:
            np.copyto(own.view(np.uint32), LEFT_OUT, where=~steps)
        if amounts is not None:
            self.array("amounts").view(np.uint32)[:count] = amounts
        self._has_amounts = amounts is not None
        self.set(size=self.size, leaves_out=steps is not None, has_amounts=self._has_amounts)

    def array(self, name: str) -> NDArray[Any]:
        """One of the driver's, to read and write."""
        return np.frombuffer(self._runner.scratch(name), np.float64 if name in _FLOATS else np.int64)

    def within(self, nodes: Flags, amounts: Numbers | None, factors: int) -> "Links":
        """Those of the steps that leave those nodes."""
        starts = self.array("starts")[: self.size + 1]
        targets = self.array("targets").view(np.int32)[: starts[-1]]
        return Links(self._program, starts, targets, np.repeat(nodes, np.diff(starts)), amounts, factors)

    def set(self, **cells: float) -> None:
        for name, value in cells.items():
            self.array(name)[0] = value

    def call(self, entry: str, *arguments: int) -> int:
        return self._runner.call(entry, *map(int, arguments))

    def find_parts(self, *, from_everywhere: bool = True) -> None:
        """Comes first and once, for all but `distances`. Unless `from_everywhere`, it begins at node 0.

        `order` has the nodes, each strongly connected part after all that it leads to.
        """
        self.count = self.call("find_parts", self.size if from_everywhere else 1)
        self._order = self.array("order")[: self.count]
        self.has_loops = bool(self._order.max() >= LOOPS)
        self.set(has_loops=self.has_loops)
        # Whether any part loops, and has no way out.
        self.has_traps = bool(self.array("has_traps")[0])

    @property
    def order(self) -> Numbers:
        return self._order.astype(np.uint32).view(np.int32)

    @property
    def parts(self) -> Numbers:
        """The number of each node's part, which is the low half of its cell. They count up along `order`."""
        return self.array("parts")[: self.size].astype(np.int32)

    def part_ends(self) -> Numbers:
        """Where each part ends in `order`."""
        return np.flatnonzero(self._order >= LAST) + 1

    def highest(self, values: Numbers | Flags | int = 0, each: int | None = None) -> Numbers:
        """For each node, the most that a way from it comes to: the value where it stops, plus the amounts of
        its steps from one part to another. Given `each`, every step has that instead.
        """
        self.array("ranks")[: self.size] = values
        self.set(has_amounts=each is None)
        self.call("raise_ranks", self.count, each or 0)
        self.set(has_amounts=self._has_amounts)
        return self.array("ranks")[: self.size].copy()

    def keep(self, nodes: Flags) -> None:
        """Leaves all other nodes out of `order`. It must keep parts whole."""
        kept = self._order[nodes[self._order & HALF]]
        self.count = len(kept)
        self._order = self.array("order")[: self.count]
        self._order[:] = kept

    def sort_parts(self, least: int) -> int:
        """Orders the nodes of each part that has so many from the highest down, which is kind to caches.

        Gives the size of the largest part.
        """
        ends = self.part_ends()
        sizes = np.diff(ends, prepend=0)
        for end, size in zip(ends[sizes >= least].tolist(), sizes[sizes >= least].tolist(), strict=True):
            own = self._order[end - size : end]
            own[:] = np.sort(own.astype(np.uint32))[::-1]
            own[-1] |= LAST | LOOPS
        return int(sizes.max(initial=0))

    def turn_order(self) -> None:
        """Reverses `order`, as links that are turned round need."""
        ends = self.part_ends()
        marks = self._order[ends - 1] & ~HALF
        self._order[:] = self.order[::-1]
        self._order[self.count - 1 - np.concatenate(([0], ends[:-1]))] |= marks

    def distances(self, origins: Flags, *, back: bool = False) -> Numbers:
        """The fewest steps from any origin, or `back` to one. With amounts, 1 is free and 2 is not."""
        self.array("order")[: self.size] = np.arange(self.size)
        self.call("arrange", self.size, back)
        self.array("parts")[: self.size] = np.where(origins, 0, FAR)
        self.array("order")[: origins.sum()] = np.flatnonzero(origins)
        self.call("find_distances", int(origins.sum()))
        return self.array("parts")[: self.size].astype(np.int32)


def _runner(program: Program, nodes: int, steps: int, factors: int) -> Instance | PythonInstance:
    fitting = (size for size in _NODES_OF_MODULES if nodes <= size and steps <= size * _STEPS_A_NODE)
    if size := next(fitting, None):
        room = size, size * _STEPS_A_NODE, size if factors <= size else _rounded(factors)
    else:
        room = _rounded(nodes), _rounded(steps), _rounded(factors)
    program = evolve(program, arrays={}, functions={})
    try:
        if room not in _MODULES:
            _MODULES[room] = WasmModule(program, program.game.players[0], _driver(*room))
        instance = _MODULES[room].instance()
        # A browser may refuse to hand over so much.
        for name in _driver(*room).scratch:
            instance.scratch(name)
        return instance
    except WasmUnavailable:
        driver = _driver(nodes, steps, factors)
        cells = {name: memoryview(bytearray(8 * length)) for name, length in driver.scratch.items()}
        buffers = {name: own.cast("d") if name in _FLOATS else own.cast("q") for name, own in cells.items()}
        return PythonInstance(program, driver, {}, buffers)


def _rounded(count: int) -> int:
    return -(-count // _ROUNDING) * _ROUNDING


def _driver(nodes: int, steps: int, factors: int) -> Driver:
    scratch = {
        **dict.fromkeys(_SINGLE_CELLS, 1),
        **dict.fromkeys(_FOR_EACH_NODE, nodes),
        **dict.fromkeys(("targets", "amounts"), steps // 2 + 1),
        "links": steps,
        "factors": factors,
    }
    return Driver((graphs, sweeps), _ENTRIES, scratch)
