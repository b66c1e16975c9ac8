"""Runs a module with wasmtime. `browser.py` has the same names, for a browser's own engine."""

import atexit
from array import array
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from rulekit.backends.wasm.layout import STOP_FLAG, OutOfRoom, WasmUnavailable

if TYPE_CHECKING:
    import wasmtime

# Half of the smallest stack that Python's main thread has, which is on Windows.
_WASM_STACK_BYTES = 2**20


@cache
def _engine() -> "wasmtime.Engine":
    import wasmtime

    config = wasmtime.Config()
    config.max_wasm_stack = _WASM_STACK_BYTES
    # Its pool of threads would not survive a fork.
    config.parallel_compilation = False
    return wasmtime.Engine(config)


# wasmtime cannot free anything once Python has begun to shut down.
atexit.register(_engine.cache_clear)


def compile_text(text: str) -> Any:
    import wasmtime

    try:
        return wasmtime.Module(_engine(), text)
    except wasmtime.WasmtimeError as error:
        raise WasmUnavailable(str(error)) from error


class NativeInstance:
    """Its memory begins with the `image`."""

    def __init__(self, code: Any, image: "array[int]") -> None:
        import wasmtime

        self._store = wasmtime.Store(_engine())
        try:
            exports: Any = wasmtime.Instance(self._store, code, []).exports(self._store)
        except wasmtime.WasmtimeError as error:
            raise WasmUnavailable(str(error)) from error
        self._exports: Any = exports
        buffer = exports["memory"].get_buffer_ptr(self._store)
        # A view of the memory must keep it alive.
        buffer.store = self._store
        self._bytes = memoryview(buffer).cast("B")
        self._bytes.cast("q")[: len(image)] = image

    def view(self, address: int, size: int) -> memoryview:
        return self._bytes[address : address + size]

    def call(self, export: str, arguments: Sequence[int]) -> Sequence[int]:
        import wasmtime

        try:
            return list(self._exports[export](self._store, *arguments))
        except wasmtime.Trap as trap:
            raise OutOfRoom(trap.message) from None

    def stop(self) -> None:
        """From any thread: ends the call under way, and every later one that loops."""
        self._bytes[STOP_FLAG] = 1


instantiate = NativeInstance
