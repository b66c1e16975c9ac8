"""Writes the commands that save locals and arrays to a position's cells, and those that take them back.

`driver/frames.py` says how the cells lie.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rulekit.backends.wasm.driver import DRIVER, SCRATCH
from rulekit.core import nodes as core
from rulekit.core.nodes import ZERO, Binary, Body, Command, Const, Len, Load, Local, Term
from rulekit.core.program import Program
from rulekit.explore.driver.cards import CELL_BITS, END_OF_PILE
from rulekit.explore.shapes import depth_of, may_change

_LONGEST_WRITTEN_OUT = 8
_SAVED_WITH_PILES = ("piles", "where", "unseen", "open_shuffles")
_AT, _INDEX, _ITEM, _END = map(Local, ("the cell", "the index", "the item", "the end"))


def in_scratch(array: str, index: Term = ZERO) -> Load:
    return Load(SCRATCH + array, index)


def put(array: str, index: Term, value: Term) -> Command:
    return core.Store(SCRATCH + array, index, value)


def driver_call(function: str, *arguments: Term) -> Command:
    return core.Call(None, DRIVER + function, arguments)


TOP = in_scratch("top")


def _plus(term: Term, number: int) -> Term:
    if isinstance(term, Const) and isinstance(term.value, int):
        return Const(term.value + number)
    return Binary("+", term, Const(number)) if number else term


def between(first: Term, end: Term) -> Term:
    return core.OnList(core.ListOp.RANGE, (first, end))


def pushing(shapes: Mapping[str, int]) -> Iterator[Command]:
    """The locals of a frame: numbers, and then lists."""
    if numbers := [name for name, shape in shapes.items() if not depth_of(shape)]:
        yield core.Assign(_AT.name, TOP)
        yield from (put("cells", _plus(_AT, at), Local(name)) for at, name in enumerate(numbers))
        yield put("top", ZERO, _plus(_AT, len(numbers)))
    for name, shape in shapes.items():
        if depth := depth_of(shape):
            yield driver_call(
                "push_changing" if may_change(shape) else "push_list", Local(name), Const(depth)
            )


def popping(shapes: Mapping[str, int]) -> Iterator[Command]:
    for name, shape in reversed([*shapes.items()]):
        if depth := depth_of(shape):
            yield core.Call(
                name, DRIVER + ("pop_changing" if may_change(shape) else "pop_list"), (Const(depth),)
            )
    if numbers := [name for name, shape in shapes.items() if not depth_of(shape)]:
        yield core.Assign(_AT.name, _plus(in_scratch("unread"), -len(numbers)))
        yield from (core.Assign(name, in_scratch("kept", _plus(_AT, at))) for at, name in enumerate(numbers))
        yield put("unread", ZERO, _AT)


class ArrayCells:
    """How those arrays lie in the cells from `head` on: each list is its length and then its items.

    The piles come first, as `driver/cards.py` saves them. Arrays that may name a card come last, next to the
    frames.
    """

    def __init__(
        self, program: Program, players: int, head: int, live: Sequence[str], naming: Sequence[str]
    ) -> None:
        self._head, self._has_piles, self._parts = head, "piles" in live, program.game.parts
        names = [name for name in live if not (self._has_piles and name in _SAVED_WITH_PILES)]
        self._holds_lists = {name: bool(program.arrays[name].type.item) for name in names}
        names.sort(key=lambda name: (name in naming, self._holds_lists[name], name))
        self._lengths = {name: len(program.arrays[name].initial(players)) for name in names}
        self._first_naming = next((name for name in names if name in naming), None)

    def _beginning(self, function: str, *arguments: Term) -> tuple[list[Command], Term]:
        if not self._has_piles:
            return [], Const(self._head)
        return [core.Call(_AT.name, DRIVER + function, (Const(self._head), *arguments))], _AT

    def saving(self, spared: Term, renames: Term) -> Body:
        commands, at = self._beginning("save_piles", spared, renames)
        for name, length in self._lengths.items():
            if self._holds_lists[name]:
                items = Load(name, _INDEX)
                each = put("cells", _AT, _ITEM), core.Assign(_AT.name, _plus(_AT, 1))
                one = put("cells", _AT, Len(items)), each[1], core.For(_ITEM.name, items, each)
                commands += (
                    core.Assign(_AT.name, at),
                    core.For(_INDEX.name, between(ZERO, Const(length)), one),
                )
                at = _AT
            else:
                for index, cell in self._each_cell(at, length):
                    commands.append(_for_each(index, length, put("cells", cell, Load(name, index))))
                at = _plus(at, length)
        return *commands, put("top", ZERO, at)

    def restoring(self) -> Body:
        commands, at = self._beginning("restore_piles")
        named_from = None
        for name, length in self._lengths.items():
            if name == self._first_naming:
                commands.append(named_from := put("named_from", ZERO, at))
            if self._holds_lists[name]:
                commands += core.Assign(_AT.name, at), self._restoring_lists(name, length)
                at = _AT
            else:
                for index, cell in self._each_cell(at, length):
                    commands.append(
                        _for_each(index, length, core.Store(name, index, in_scratch("kept", cell)))
                    )
                at = _plus(at, length)
        return tuple(commands) if named_from else (*commands, put("named_from", ZERO, at))

    def _restoring_lists(self, name: str, length: int) -> Command:
        item, first = in_scratch("kept", _ITEM), _plus(_AT, 1)
        laying = core.Mutate(core.EditOp.APPEND, Load(name, _INDEX), (item,))
        one = (
            core.Assign(_END.name, Binary("+", first, in_scratch("kept", _AT))),
            core.Store(name, _INDEX, Const(())),
            core.For(_ITEM.name, between(first, _END), (laying,)),
            core.Assign(_AT.name, _END),
        )
        return core.For(_INDEX.name, between(ZERO, Const(length)), one)

    @staticmethod
    def _each_cell(at: Term, length: int) -> list[tuple[Term, Term]]:
        """Indices of an array, with their cells. For a long one, it is the index of a loop."""
        if length > _LONGEST_WRITTEN_OUT:
            return [(_INDEX, Binary("+", at, _INDEX))]
        return [(Const(index), _plus(at, index)) for index in range(length)]

    def read(self, cells: Sequence[int | None]) -> tuple[dict[str, tuple[object, ...]], Sequence[int | None]]:
        """The values of each array in a position, and the cells of its frames."""
        arrays, at = dict[str, tuple[object, ...]](), self._head
        if self._has_piles:
            arrays["piles"], at = self._read_piles(cells, at)
        for name, length in self._lengths.items():
            if self._holds_lists[name]:
                lists = []
                for _ in range(length):
                    first, at = at + 1, at + 1 + (cells[at] or 0)
                    lists.append(tuple(cells[first:at]))
                arrays[name] = tuple(lists)
            else:
                arrays[name], at = tuple(cells[at : at + length]), at + length
        return arrays, cells[at:]

    def _read_piles(self, cells: Sequence[Any], at: int) -> tuple[tuple[object, ...], int]:
        piles, each = [], cells_of_a_set(len(self._parts.cards))
        for _ in self._parts.piles:
            pile: list[int] = []
            while (entry := cells[at]) != END_OF_PILE:
                bits = sum(cells[at + 1 + n] << n * CELL_BITS for n in range(each if entry < 0 else 0))
                pile += (n for n in range(bits.bit_length()) if bits >> n & 1) if entry < 0 else (entry,)
                at += 1 + each * (entry < 0)
            piles.append(tuple(pile))
            at += 1
        return tuple(piles), at


def cells_of_a_set(cards: int) -> int:
    return -(-cards // CELL_BITS)


def _for_each(index: Term, length: int, command: Command) -> Command:
    return core.For(_INDEX.name, between(ZERO, Const(length)), (command,)) if index == _INDEX else command


def by_number(number: Term, bodies: Sequence[tuple[int, Body]]) -> Body:
    """Runs the body that has the number. They are listed from the lowest."""
    if len(bodies) == 1:
        return bodies[0][1]
    low, high = bodies[: len(bodies) // 2], bodies[len(bodies) // 2 :]
    return (core.If(Binary("<", number, Const(high[0][0])), by_number(number, low), by_number(number, high)),)
