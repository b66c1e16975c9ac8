"""Compiles a program and runs it, with wasmtime or in a browser."""

import atexit
import sys
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from rulekit.backends.generator import Generator
from rulekit.backends.wasm import browser, native
from rulekit.backends.wasm.assembly import module_text
from rulekit.backends.wasm.driver import SCRATCH, Driver
from rulekit.backends.wasm.layout import CELL_BYTES, MemoryMap, OutOfRoom, WasmUnavailable
from rulekit.base import limits
from rulekit.core.nodes import Value
from rulekit.core.passes.slicing import sliced
from rulekit.core.program import Program

__all__ = [
    "Instance",
    "OutOfRoom",
    "WasmModule",
    "WasmUnavailable",
    "or_in_python",
    "say_python_plays",
    "why_unavailable",
]

_ENGINE = browser if sys.platform == "emscripten" else native
# More would take longer to compile than most runs take in Python.
_MOST_TEXT = 6_000_000
_PAGE = bytes(2**12)


def _directly(work: Callable[[], Any], stop: Callable[[], None]) -> Any:
    return work()


# All long work in wasmtime goes through this. `batch/workers.py` puts in one that Ctrl-C can stop.
call_through = _directly


@cache
def why_unavailable() -> str | None:
    """None if WebAssembly runs on this machine."""
    if sys.byteorder != "little":
        return "this processor orders bytes the other way"
    try:
        _ENGINE.instantiate(
            _ENGINE.compile_text('(module (memory (export "memory") 1 1) (func))'), array("q")
        )
    except Exception as error:  # A missing library or a refused mapping may raise anything.
        return str(error).partition("\n")[0] or type(error).__name__
    return None


def say_python_plays(reason: object) -> None:
    """Unless a program has set up its logging otherwise, this goes to standard error."""
    # Imported late, as it is slow to load and seldom needed.
    import logging

    logging.getLogger("rulekit").warning(
        "WebAssembly cannot do this (%s), so the slower Python engine plays.", reason
    )


@contextmanager
def or_in_python() -> Iterator[None]:
    """Suppresses WasmUnavailable, and says so."""
    try:
        yield
    except WasmUnavailable as error:
        say_python_plays(error)


@lru_cache(maxsize=limits.PLAYERS)
def _compiled(text: str) -> Any:
    if reason := why_unavailable():
        raise WasmUnavailable(reason)
    return call_through(lambda: _ENGINE.compile_text(text), lambda: None)


# wasmtime cannot free anything once Python has begun to shut down.
atexit.register(_compiled.cache_clear)


class WasmModule:
    """Raises WasmUnavailable. Threads may share one, each with an instance of its own."""

    _code: Any = None

    def __init__(self, program: Program, players: int, driver: Driver) -> None:
        if reason := why_unavailable():
            raise WasmUnavailable(reason)
        program.game.check_players(players)
        if driver.only_counts:
            program = sliced(program, players, driver.arrays_read())
        self.players, self.bots, self.entries = players, program.game.bot_names, driver.entries
        self.layout = MemoryMap(program.arrays, players, driver)
        self._text = module_text(program, driver, self.layout)
        if len(self._text) > _MOST_TEXT:
            raise WasmUnavailable("the rules are too long")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_code": None}

    def instance(self, arrays: Mapping[str, Sequence[Value]] | None = None) -> "Instance":
        """The first one compiles the module. Raises WasmUnavailable if that fails, or there is no memory.

        Each game of it begins with those `arrays` in place of the module's own.
        """
        return Instance(self, arrays)

    def compile(self) -> Any:
        self._code = self._code or _compiled(self._text)
        return self._code


class Instance:
    """A game before its setup, with the default bot in every seat. It can be pickled between calls."""

    def __init__(self, module: WasmModule, arrays: Mapping[str, Sequence[Value]] | None = None) -> None:
        self.module = module
        image = module.layout.image_with(arrays) if arrays else module.layout.image
        self._running = _ENGINE.instantiate(module.compile(), image)

    def __reduce__(self) -> tuple[Any, ...]:
        """Most of memory is zeros, and nothing in the arena outlives a call."""
        layout, size = self.module.layout, len(_PAGE)
        pages = ((at, bytes(self._running.view(at, size))) for at in range(0, layout.arena, size))
        image_end = len(layout.image) * CELL_BYTES
        return Instance, (self.module,), {at: page for at, page in pages if at < image_end or page != _PAGE}

    def __setstate__(self, pages: Mapping[int, bytes]) -> None:
        for at, page in pages.items():
            self._running.view(at, len(page))[:] = page

    def call(self, entry: str, *arguments: int) -> int:
        """Raises OutOfRoom. Other threads run meanwhile."""
        running, export = self._running, str(self.module.entries.index(entry))
        result, raised = call_through(lambda: running.call(export, arguments), running.stop)
        assert not raised, f"`{entry}` let a Fault or a Halt out"
        return int(result)

    def scratch(self, name: str) -> memoryview:
        """The cells of one of the driver's arrays, to read and write."""
        return self.cells(SCRATCH + name)

    def cells(self, array: str) -> memoryview:
        """Likewise, of an array of the program that holds no lists. `none` is NONE_CELL."""
        region = self.module.layout.regions[array]
        assert not region.has_headers
        view: memoryview = self._running.view(region.address, region.length * CELL_BYTES)
        return view.cast("q")

    def seat(self, bots: Sequence[str], generator: Generator) -> None:
        """Says which bots answer, and what they draw on. A driver must then seek the game to be played."""
        for seat, bot in enumerate(bots):
            self.cells("bot_of")[seat] = self.module.bots.index(bot)
            self.cells("errs")[seat] = generator.error_bits[seat] > 0
        self.write({"error_bits": generator.error_bits, "speeds": generator.speeds})
        self.write({"seed_key": [generator.seed_key], "speeds_differ": [generator.speeds_differ]})

    def write(self, arrays: Mapping[str, Sequence[int]]) -> None:
        """Sets the first cells of those scratch arrays."""
        for name, values in arrays.items():
            self.scratch(name)[: len(values)] = array("q", values)
