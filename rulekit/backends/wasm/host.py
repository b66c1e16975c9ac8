"""Compiles a program with wasmtime, and runs it."""

import sys
import threading
from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import frozen

from rulekit.backends.generator import Generator
from rulekit.backends.wasm.assembly import module_text
from rulekit.backends.wasm.driver import SCRATCH, Driver
from rulekit.backends.wasm.layout import CELL_BYTES, NONE_CELL, STOP_FLAG, MemoryMap, WasmUnavailable
from rulekit.backends.wasm.runtime.lists import HEADER_BYTES
from rulekit.core.passes.slicing import sliced
from rulekit.core.program import Program

if TYPE_CHECKING:
    import wasmtime

__all__ = ["Instance", "OutOfRoom", "WasmModule", "WasmUnavailable", "compile_program", "why_unavailable"]

T = TypeVar("T")

# The most that wasmtime allows. A thread's own stack must be larger, and not every system's is.
_WASM_STACK_BYTES = 2**21
_THREAD_STACK_BYTES = 2**23
# More would take longer to compile than most runs take in Python.
_MOST_TEXT = 6_000_000
_WAKING_SECONDS = 0.1
# Threads gain nothing by writing their texts at once. In turn, one is compiled while the next is written.
_writing = threading.Lock()


class OutOfRoom(Exception):
    """A call trapped: out of memory or stack, stopped, or on a Fault. The arrays are as it left them."""


@cache
def why_unavailable() -> str | None:
    """None if WebAssembly runs on this machine."""
    if sys.byteorder != "little":
        return "this processor orders bytes the other way"
    try:
        import wasmtime

        engine = _engine()
        wasmtime.Instance(wasmtime.Store(engine), wasmtime.Module(engine, "(module (memory 1 1) (func))"), [])
    except Exception as error:  # A missing library or a refused mapping may raise anything.
        return str(error).partition("\n")[0] or type(error).__name__
    return None


@cache
def _engine() -> "wasmtime.Engine":
    import wasmtime

    config = wasmtime.Config()
    config.max_wasm_stack = _WASM_STACK_BYTES
    # Its pool of threads would not survive a fork.
    config.parallel_compilation = False
    return wasmtime.Engine(config)


def compile_program(program: Program, players: int, driver: Driver) -> "WasmModule":
    """Raises WasmUnavailable."""
    if reason := why_unavailable():
        raise WasmUnavailable(reason)
    import wasmtime

    program.game.check_players(players)
    if driver.only_counts:
        assert not program.mode.laws
        program = sliced(program, players, driver.arrays_read())
    layout = MemoryMap(program.arrays, players, driver)
    with _writing:
        text = module_text(program, driver, layout)
    if len(text) > _MOST_TEXT:
        raise WasmUnavailable("the rules are too long")
    try:
        module = _in_a_thread(lambda: wasmtime.Module(_engine(), text))
    except wasmtime.WasmtimeError as error:
        raise WasmUnavailable(str(error)) from error
    return WasmModule(program, layout, driver.entries, _engine(), module)


@frozen(eq=False)
class WasmModule:
    """Threads may share one, each with an instance of its own."""

    program: Program
    layout: MemoryMap
    entries: tuple[str, ...]
    engine: "wasmtime.Engine"
    compiled: "wasmtime.Module"

    def instance(self) -> "Instance":
        """Raises WasmUnavailable if there is no memory for it."""
        return Instance(self)


class Instance:
    """A game before its setup, with the default bot in every seat."""

    def __init__(self, module: WasmModule) -> None:
        import wasmtime

        self.module = module
        self._store = wasmtime.Store(module.engine)
        try:
            exports: Any = wasmtime.Instance(self._store, module.compiled, []).exports(self._store)
        except wasmtime.WasmtimeError as error:
            raise WasmUnavailable(str(error)) from error
        self._entries = {name: exports[str(number)] for number, name in enumerate(module.entries)}
        buffer = exports["memory"].get_buffer_ptr(self._store)
        # A view of the memory must keep it alive.
        buffer.store = self._store
        self._bytes = memoryview(buffer).cast("B")
        self._cells = self._bytes.cast("q")
        self._cells[: len(module.layout.image)] = module.layout.image

    def call(self, entry: str, *arguments: int) -> int:
        """Raises OutOfRoom. Other threads run meanwhile, and Ctrl-C stops it."""
        import wasmtime

        try:
            result, raised = _in_a_thread(lambda: self._entries[entry](self._store, *arguments), self.stop)
        except wasmtime.Trap as trap:
            raise OutOfRoom(trap.message) from None
        assert not raised, f"`{entry}` let a Fault or a Halt out"
        return int(result)

    def stop(self) -> None:
        """From any thread: ends the call under way, and every later one that loops."""
        self._bytes[STOP_FLAG] = 1

    def scratch(self, name: str) -> memoryview:
        """The cells of one of the driver's arrays, to read and write."""
        return self.cells(SCRATCH + name)

    def cells(self, array: str) -> memoryview:
        """Likewise, of an array of the program that holds no lists. `none` is NONE_CELL."""
        region = self.module.layout.regions[array]
        assert not region.has_headers
        return self._cells[region.address // CELL_BYTES :][: region.length]

    def read(self, array: str) -> list[Any]:
        """A copy of an array that play changes, as the Python back end holds it."""
        region = self.module.layout.regions[array]
        if not region.has_headers:
            return _values(self.cells(array))
        headers = (
            self._cells[(region.address + at * HEADER_BYTES) // CELL_BYTES :] for at in range(region.length)
        )
        return [_values(self._cells[header[1] // CELL_BYTES :][: header[0]]) for header in headers]

    def seat(self, bots: Sequence[str], generator: Generator) -> None:
        """Says which bots answer, and what they draw on. A driver must then seek the game to be played."""
        for seat, bot in enumerate(bots):
            self.cells("bot_of")[seat] = self.module.program.game.bot_names.index(bot)
            self.cells("errs")[seat] = generator.error_bits[seat] > 0
        self.write({"error_bits": generator.error_bits, "speeds": generator.speeds})
        self.write({"seed_key": [generator.seed_key], "speeds_differ": [generator.speeds_differ]})

    def write(self, arrays: Mapping[str, Sequence[int]]) -> None:
        """Sets the first cells of those scratch arrays."""
        for name, values in arrays.items():
            self.scratch(name)[: len(values)] = array("q", values)


def _values(cells: memoryview) -> list[int | None]:
    return [None if cell == NONE_CELL else cell for cell in cells]


def _in_a_thread(work: Callable[[], T], stop: Callable[[], None] = lambda: None) -> T:
    """Python hears Ctrl-C only between its own instructions, and so must not be the one to wait inside."""
    results: list[T] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            done.set()

    # The size is the whole process's setting. It stays, as another thread may be about to rely on it.
    threading.stack_size(max(threading.stack_size(_THREAD_STACK_BYTES), _THREAD_STACK_BYTES))
    try:
        threading.Thread(target=run, daemon=True).start()
        while not done.wait(_WAKING_SECONDS):
            pass
    except BaseException:
        stop()
        raise
    if errors:
        raise errors.pop()
    return results[0]
