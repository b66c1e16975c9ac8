"""Runs a driver on the Python back end, for where WebAssembly is missing or not worth compiling.

Numbers do not wrap round here, so such a driver masks its products. Of the primitives it has `lowest_bit`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import evolve

from rulekit.backends.python.compiler import Compiled
from rulekit.backends.wasm.driver import DRIVER, SCRATCH, Driver
from rulekit.base.errors import RuleFault
from rulekit.core import nodes as core
from rulekit.core.program import Program
from rulekit.core.state import constant

_BITS = core.Local("bits")
# It is the one question that the host is asked.
_LOWEST_BIT = core.Function(
    DRIVER + "lowest_bit",
    (_BITS.name,),
    (core.Ask((_BITS.name,), core.AskKind.BELOW, 0, (_BITS,)), core.Return(_BITS)),
)


class PythonInstance:
    """It is called as the `Instance` of a module is, but the program must ask nothing.

    The scratch arrays among the `buffers` are those. Any other is a list, and may hold `none` or lists.
    """

    def __init__(
        self,
        program: Program,
        driver: Driver,
        arrays: Mapping[str, list[Any]],
        buffers: Mapping[str, "memoryview[Any]"],
        listener: Callable[[str], Callable[..., object]] = lambda _: lambda *_: None,
        fault: Callable[..., RuleFault] = RuleFault,
    ) -> None:
        scratch = {
            SCRATCH + name: buffers[name] if name in buffers else [0] * length
            for name, length in driver.scratch.items()
        }
        self._arrays: dict[str, Any] = {**arrays, **scratch}
        whole = evolve(
            program,
            arrays={**program.arrays, **{name: constant(name, ()) for name in scratch}},
            functions={**program.functions, **driver.all_functions(), _LOWEST_BIT.name: _LOWEST_BIT},
            entries=tuple(DRIVER + name for name in driver.entries),
        )
        self._entries = Compiled(whole).instance(
            self._arrays, lambda _: lambda bits: (bits & -bits).bit_length() - 1, listener, fault
        )

    def call(self, entry: str, *arguments: int) -> int:
        return int(self._entries[DRIVER + entry](*arguments) or 0)

    def scratch(self, name: str) -> Any:
        return self._arrays[SCRATCH + name]

    def cells(self, array: str) -> Any:
        return self._arrays[array]

    def write(self, arrays: Mapping[str, Sequence[int]]) -> None:
        for name, values in arrays.items():
            cells = self.scratch(name)
            for at, value in enumerate(values):
                cells[at] = value
