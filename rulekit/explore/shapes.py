"""Works out which locals hold lists, and how deep. The core has no types, and to save a frame needs them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from functools import reduce
from operator import or_
from typing import assert_never

from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Command, EditOp, Function, ListOp, Local, Term, Value
from rulekit.core.state import Array, Lifetime

# A shape has these bits for what a value may be, and above them the shape of its items. `none` has no bit.
_NUMBER, _LIST, _MADE, _IN_AN_ARRAY, _LEVEL = 1, 2, 4, 8, 4
_LEAVING = (core.Return, core.Break, core.Fault, core.Halt)
_Locals = dict[str, int]


def depth_of(shape: int) -> int:
    """How many levels of lists it is."""
    assert shape & (_NUMBER | _LIST) != _NUMBER | _LIST, "a saved local may be a number or a list"
    assert not shape & _IN_AN_ARRAY, "a saved local may be a list that lies in a changing array"
    return 1 + depth_of(shape >> _LEVEL) if shape & _LIST else 0


def may_change(shape: int) -> bool:
    return bool(shape & _MADE)


def _either(shapes: Iterable[int]) -> int:
    return reduce(or_, shapes, 0)


def _made_of(item: int) -> int:
    return _LIST | _MADE | item << _LEVEL


def _of_value(value: Value) -> int:
    if isinstance(value, tuple):
        return _LIST | _either(map(_of_value, value)) << _LEVEL
    return 0 if value is None else _NUMBER


class Shapes:
    """`at` has the shapes of the locals before each Ask, and each Call of the `pausers`, by its identity.

    The prelude takes lists of anything, so a function is followed once for each shape of its arguments.
    """

    def __init__(
        self,
        functions: Mapping[str, Function],
        arrays: Mapping[str, Array],
        players: int,
        main: str,
        pausers: Container[str],
    ) -> None:
        self.at: dict[int, _Locals] = defaultdict(dict)
        self._functions, self._arrays, self._players, self._pausers = functions, arrays, players, pausers
        self._of_arrays: dict[str, int] = {}
        self._results: dict[tuple[str, tuple[int, ...]], int] = {}
        # For each loop and Try in each such function, all that its locals are given inside it.
        self._given: dict[tuple[object, int], _Locals] = defaultdict(dict)
        self._is_settled = False
        while not self._is_settled:
            self._is_settled, self._followed = True, set[object]()
            self._result(main, ())

    def _result(self, name: str, arguments: tuple[int, ...]) -> int:
        use = name, arguments
        if use not in self._followed:
            self._followed.add(use)
            function, results = self._functions[name], [known := self._results.get(use, 0)]
            shapes = dict(zip(function.parameters, arguments, strict=True))
            self._body(function.body, shapes, use, (), results.append)
            self._results[use] = _either(results)
            self._is_settled &= self._results[use] == known
        return self._results.get(use, 0)

    def _body(
        self,
        body: Body,
        shapes: _Locals,
        use: tuple[str, tuple[int, ...]],
        around: tuple[_Locals, ...],
        returning: Callable[[int], object],
    ) -> None:
        """Changes `shapes` to what they are afterwards. One name may serve for several things in turn."""

        def give(name: str, shape: int) -> None:
            shapes[name] = shape
            for given in around:
                self._is_settled &= not shape & ~given.get(name, 0)
                given[name] = given.get(name, 0) | shape

        for command in body:
            match command:
                case core.Assign():
                    give(command.local, self._of(command.value, shapes))
                case core.If():
                    ends = []
                    for branch in command.then, command.otherwise:
                        self._body(branch, end := dict(shapes), use, around, returning)
                        ends += [end] * (not (branch and isinstance(branch[-1], _LEAVING)))
                    if ends:
                        shapes |= ends[0]
                        _widen(shapes, ends[-1])
                case core.For() | core.While() | core.Try():
                    _widen(shapes, given := self._given[use, id(command)])
                    for inner in core.inner_bodies(command):
                        own = dict(shapes)
                        if isinstance(command, core.For):
                            own[command.local] = self._of(command.items, shapes) >> _LEVEL
                            _widen(given, {command.local: own[command.local]})
                        self._body(inner, own, use, (*around, given), returning)
                    _widen(shapes, given)
                case core.Call() if command.result or command.function in self._pausers:
                    self._note(command, shapes)
                    arguments = tuple(self._of(found, shapes) for found in command.arguments)
                    result = self._result(command.function, arguments)
                    if command.result:
                        give(command.result, result)
                case core.Ask():
                    self._note(command, shapes)
                    shapes |= dict.fromkeys(command.results, _NUMBER)
                case core.Mutate(EditOp.APPEND | EditOp.SET, Local(name), (*_, item)):
                    shape = self._of(item, shapes)
                    # The caller would not learn of it. Items of no known shape count as numbers.
                    assert not (shape & _LIST and name in self._functions[use[0]].parameters)
                    give(name, shapes.get(name, 0) | shape << _LEVEL)
                case core.Return(value) if value:
                    returning(self._of(value, shapes))

    def _note(self, command: Command, shapes: _Locals) -> None:
        if not isinstance(command, core.Call) or command.function in self._pausers:
            _widen(self.at[id(command)], shapes)

    def _of(self, term: Term, shapes: _Locals) -> int:
        match term:
            case core.Local():
                return shapes.get(term.name, 0)
            case core.Const():
                return _of_value(term.value)
            case core.Load():
                return self._of_array(term.array)
            case core.Copy():
                return _made_of(self._of_array(term.array) & ~_IN_AN_ARRAY)
            case core.Unary() | core.Binary() | core.Logic() | core.Len():
                return _NUMBER
            case core.Select():
                return self._of(term.then, shapes) | self._of(term.otherwise, shapes)
            case core.At():
                return self._of(term.items, shapes) >> _LEVEL
            case core.OnList():
                return _on_list(term.op, _either(self._of(operand, shapes) for operand in term.operands))
            case _:
                assert_never(term)

    def _of_array(self, name: str) -> int:
        if name not in self._of_arrays:
            array = self._arrays.get(name)
            if array and array.lifetime is Lifetime.CONSTANT:
                self._of_arrays[name] = _either(map(_of_value, array.initial(self._players)))
            else:
                holds_lists = array and array.type.item
                self._of_arrays[name] = _LIST | _IN_AN_ARRAY | _NUMBER << _LEVEL if holds_lists else _NUMBER
        return self._of_arrays[name]


def _on_list(op: ListOp, operands: int) -> int:
    match op:
        case ListOp.MAKE | ListOp.RANGE:
            return _made_of(operands)
        case ListOp.JOIN | ListOp.REVERSED | ListOp.SORTED | ListOp.DISTINCT:
            return _made_of(operands >> _LEVEL)
        case ListOp.EQUAL | ListOp.CONTAINS | ListOp.INDEX:
            return _NUMBER
        case _:
            assert_never(op)


def _widen(shapes: _Locals, others: _Locals) -> None:
    for name, shape in others.items():
        shapes[name] = shapes.get(name, 0) | shape
