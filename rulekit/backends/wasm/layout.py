"""Where everything lies in a module's memory.

A cell is 64 bits. It holds a number, NONE_CELL, or the address of a list's header, whose three cells are
its length, the address of its items and how many they have room for. A constant list has `as_bits` of them
in place of its room. In order, memory holds the flag that stops a call, the state of the game, the other
arrays, constant lists, the driver's arrays, its slots, and the arena in which lists are made.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence

from attrs import frozen

from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.runtime.lists import HEADER_BYTES
from rulekit.base import limits
from rulekit.core.nodes import Value
from rulekit.core.state import Array, Lifetime
from rulekit.model.types import YESNO

NONE_CELL = -(2**63)
CELL_BYTES = 8
PAGE_BYTES = 2**16
ARENA_BYTES = 2**27
_MOST_STATE_BYTES = 2**24
_MOST_BYTES = 2**31
# Copying may write that far past a list's last item.
_SPARE_CELLS = 4

STOP_FLAG, _STATE = 0, 64

_OF_THE_GAME = (Lifetime.POSITION, Lifetime.CLOCK, Lifetime.BUDGET, Lifetime.VERDICT)


class WasmUnavailable(Exception):
    """This machine cannot run WebAssembly, or the program is too large for it."""


class OutOfRoom(Exception):
    """A call trapped: out of memory or stack, stopped, or on a Fault. The arrays are as it left them."""


@frozen
class Region:
    """An array's cells or, if it `has_headers`, the headers of its lists."""

    address: int
    length: int
    has_headers: bool = False


def as_bits(items: Value) -> int | None:
    """A bit for each item, if it is a list of numbers that are small enough."""
    if not isinstance(items, tuple):
        return None
    numbers = [item for item in items if isinstance(item, int) and 0 <= item < 63]
    return sum(1 << number for number in set(numbers)) if len(numbers) == len(items) else None


class MemoryMap:
    """`image` is memory as it begins. It grows with each new constant, until `addresses` is called."""

    def __init__(self, arrays: Mapping[str, Array], players: int, driver: Driver) -> None:
        self._state_slots = driver.state_slots
        self._values = {name: found.initial(players) for name, found in arrays.items()}
        self._lists: dict[tuple[Value, ...], int] = {}
        self._holding_bits: dict[str, bool] = {}
        self._yes_or_no = {name: True for name, found in arrays.items() if found.type == YESNO}
        self._texts: dict[str, int] = {}
        self.image = array("q", bytes(_STATE))
        self.regions: dict[str, Region] = {}
        self.constants = {n: self._values[n] for n, a in arrays.items() if a.lifetime is Lifetime.CONSTANT}

        changing = [found for found in arrays.values() if found.lifetime in _OF_THE_GAME]
        self._reserve(found for found in changing if not found.type.item)
        self._reserve((found for found in changing if found.type.item), has_headers=True)
        # A list that serves a step under way is empty between steps, so its items need no saving.
        self._make_room(found for found in changing if found.lifetime is not Lifetime.BUDGET)
        self.state_bytes = self._end - _STATE
        self._make_room(found for found in changing if found.lifetime is Lifetime.BUDGET)
        self._reserve(found for found in arrays.values() if found.lifetime not in _OF_THE_GAME)
        for name, region in self.regions.items():
            if not region.has_headers:
                self._write(region.address, self._values[name])
        self._fresh_state = self._end
        self.image += self.image[_STATE // CELL_BYTES : (_STATE + self.state_bytes) // CELL_BYTES]

        # Scratch lies past the image, so that it costs nothing until it is used.
        self._constants_end = address = self._end + _MOST_STATE_BYTES
        for name, length in driver.all_scratch().items():
            self.regions[name] = Region(address, length)
            address += length * CELL_BYTES
        self._saved_states = address
        self.arena = address + driver.state_slots * self.state_bytes
        self.pages = (self.arena + ARENA_BYTES) // PAGE_BYTES
        if self.pages * PAGE_BYTES > _MOST_BYTES:
            raise WasmUnavailable("the game takes too much memory")

    def cell(self, value: Value | str) -> int:
        if isinstance(value, tuple):
            if value not in self._lists:
                cells = [*map(self.cell, value)]
                self._lists[value] = address = self._end
                self.image.extend([len(cells), address + HEADER_BYTES, as_bits(value) or 0, *cells])
            return self._lists[value]
        if isinstance(value, str):
            # Texts are only compared, so a number stands for each.
            return self._texts.setdefault(value, len(self._texts))
        return NONE_CELL if value is None else int(value)

    def image_with(self, values: Mapping[str, Sequence[Value]]) -> "array[int]":
        """In which those arrays begin otherwise. None of them is constant or longer, or has headers."""
        cells = {name: array("q", [*map(self.cell, found)]) for name, found in values.items()}
        image = self.image[:]
        for name, found in cells.items():
            region = self.regions[name]
            assert not (region.has_headers or name in self.constants) and len(found) <= region.length
            found.frombytes(bytes((region.length - len(found)) * CELL_BYTES))
            is_state = region.address < _STATE + self.state_bytes
            for address in (region.address, *[region.address - _STATE + self._fresh_state] * is_state):
                image[address // CELL_BYTES : address // CELL_BYTES + region.length] = found
        return image

    def items_address(self, region: Region, index: int) -> int:
        return self.image[(region.address + index * HEADER_BYTES) // CELL_BYTES + 1]

    def holds_bits(self, array: str) -> bool:
        """Whether it is constant, and each of its lists has its items as bits."""
        if array not in self._holding_bits:
            lists = self.constants.get(array, [0])
            self._holding_bits[array] = all(items is None or as_bits(items) is not None for items in lists)
        return self._holding_bits[array]

    def holds_yes_or_no(self, array: str) -> bool:
        """Whether its cells are never anything but 0, 1 or none."""
        if array not in self._yes_or_no:
            self._yes_or_no[array] = {0, 1, None}.issuperset(self.constants.get(array, [2]))
        return self._yes_or_no[array]

    def addresses(self) -> dict[str, int]:
        """What `runtime/primitives.wat` needs to know."""
        if self._end > self._constants_end:
            raise WasmUnavailable("the game has too many constants")
        return {
            "state": _STATE,
            "state_bytes": self.state_bytes,
            "state_slots": self._state_slots,
            "saved_states": self._saved_states,
            "fresh_state": self._fresh_state,
            "arena": self.arena,
            "arena_cells": ARENA_BYTES // CELL_BYTES,
        }

    @property
    def _end(self) -> int:
        return len(self.image) * CELL_BYTES

    def _extend(self, size: int) -> int:
        if (address := self._end) + size > _MOST_STATE_BYTES:
            raise WasmUnavailable("the game's state is too large")
        self.image.frombytes(bytes(size))
        return address

    def _write(self, address: int, values: Iterable[Value]) -> None:
        cells = array("q", [*map(self.cell, values)])
        self.image[address // CELL_BYTES : address // CELL_BYTES + len(cells)] = cells

    def _reserve(self, arrays: Iterable[Array], has_headers: bool = False) -> None:
        for found in arrays:
            length = len(self._values[found.name])
            address = self._extend(length * (HEADER_BYTES if has_headers else CELL_BYTES))
            self.regions[found.name] = Region(address, length, has_headers)

    def _make_room(self, arrays: Iterable[Array]) -> None:
        for found in arrays:
            if not found.type.item:
                continue
            if found.type.item.item:
                raise WasmUnavailable("an array holds lists of lists")
            # Enough for each possible item once, or for the deepest events. A list that outgrows it traps.
            possible = found.bounds.stop - found.bounds.start
            room = possible if possible <= limits.CARDS else limits.EVENT_DEPTH + 1
            for index, items in enumerate(self._values[found.name]):
                assert isinstance(items, tuple)
                address = self._extend((max(room, len(items)) + _SPARE_CELLS) * CELL_BYTES)
                self._write(address, items)
                header = len(items), address, max(room, len(items))
                self._write(self.regions[found.name].address + index * HEADER_BYTES, header)
