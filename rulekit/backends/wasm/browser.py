"""Runs a module on a browser's own engine, through `web/site/engine.js`. It has the names of `native.py`.

Python cannot look into another module's memory there. So a view is a copy, which is written to the instance
before each call and read back after it.
"""

from array import array
from collections.abc import Sequence
from importlib import import_module
from typing import Any
from weakref import finalize

from rulekit.backends.wasm.layout import OutOfRoom, WasmUnavailable

_MOST_BYTES_VIEWED = 2**26


def engine() -> Any:
    return import_module("rulekit_engine")


def cores() -> int:
    """Python in any other page than ours has one."""
    try:
        return int(engine().cores())
    except ModuleNotFoundError:
        return 1


def awaited(reply: Any) -> Any:
    """What is done in another worker gives a promise. Other tasks of Python run meanwhile."""
    return import_module("pyodide.ffi").run_sync(reply) if hasattr(reply, "then") else reply


def _checked(reply: Any) -> Any:
    reply = awaited(reply)
    if problem := getattr(reply, "problem", None):
        kinds = {"trap": OutOfRoom, "cancelled": KeyboardInterrupt}
        raise kinds.get(problem, WasmUnavailable)(reply.message)
    return reply


def compile_text(text: str) -> Any:
    return _checked(engine().compile(text)).module


class BrowserInstance:
    """Its memory begins with the `image`."""

    def __init__(self, code: Any, image: "array[int]") -> None:
        self._image = image.tobytes()
        self._views: dict[tuple[int, int], bytearray] = {}
        self._handle = _checked(engine().instantiate(code))
        self._has_run = False
        finalize(self, self._handle.drop)

    def view(self, address: int, size: int) -> memoryview:
        """Two views are of the same bytes, or have none in common."""
        if (address, size) not in self._views:
            if size + sum(map(len, self._views.values())) > _MOST_BYTES_VIEWED:
                raise WasmUnavailable("the arrays are too large to copy")
            copy = bytearray(self._image[address : address + size].ljust(size, b"\0"))
            if self._has_run:
                _checked(self._handle.read(address, size)).spans[0].assign_to(copy)
            self._views[address, size] = copy
        return memoryview(self._views[address, size])

    def call(self, export: str, arguments: Sequence[int]) -> Sequence[int]:
        to_js = import_module("pyodide.ffi").to_js
        views = [(address, copy) for (address, _), copy in self._views.items()]
        image = b"" if self._has_run else self._image
        self._has_run = True
        reply = awaited(self._handle.call(export, *map(to_js, (array("q", arguments), image, views))))
        # A call that traps has changed the memory too.
        for (_, copy), span in zip(views, getattr(reply, "spans", ()), strict=False):
            span.assign_to(copy)
        return [int(result) for result in _checked(reply).results]

    def stop(self) -> None:
        """Nothing reaches a call under way here. The page ends its worker."""


instantiate = BrowserInstance
