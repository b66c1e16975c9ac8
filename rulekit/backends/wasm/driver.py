"""Drivers: the loops that a tool runs inside a module. `runtime/primitives.py` says what they may use."""

import ast
import inspect
from collections.abc import Mapping
from functools import cache
from types import ModuleType

from attrs import field, frozen

from rulekit.backends import generator
from rulekit.backends.wasm.runtime import chance, games, lists
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.nodes import Command, Function, Term
from rulekit.core.translate import PreludeReader

# How the names of a driver's functions and arrays begin, so that none is taken for one of the program's.
DRIVER, SCRATCH = "driver ", "scratch "

_RUNTIME = (lists, generator, chance, games)
_RUNTIME_SCRATCH = {
    **dict.fromkeys(("error_bits", "speeds"), limits.PLAYERS),
    **dict.fromkeys(("seed_key", "counter", "speeds_differ", "distinct_calls"), 1),
    "last_seen": 2**lists.SMALL_BITS,
}
_BITWISE = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>"}
_ON_FLOATS = {ast.Add: "+.", ast.Sub: "-.", ast.Mult: "*."}
_IN_EXPRESSIONS = {
    *("len", "abs", "min", "max", "list", "range", "joined", "backwards", "ordered", "distinct"),
    *("shifted", "real"),
}


@frozen
class Driver:
    """The host may call the `entries`: functions of the `modules`, of the runtime, or among the primitives.

    `scratch` has the length of each of the driver's arrays. `functions` are for what differs from game to
    game, such as calling each report, and may use an array as SCRATCH + its name. States are saved to slots
    that are numbered from 0. A function whose name begins with `_` is ordinary Python.

    One that `only_counts` plays games with no laws from their setup, and its host reads nothing but scratch.
    The program then keeps only what the driver reads, and a Fault traps, which is faster than raising it.
    """

    modules: tuple[ModuleType, ...]
    entries: tuple[str, ...]
    scratch: Mapping[str, int] = field(factory=dict)
    functions: tuple[Function, ...] = ()
    state_slots: int = 0
    only_counts: bool = False

    def all_functions(self) -> dict[str, Function]:
        read = (function for module in (*_RUNTIME, *self.modules) for function in _functions_of(module))
        return {function.name: function for function in (*read, *self.functions)}

    def arrays_read(self) -> set[str]:
        commands = core.commands_in(found for each in self.all_functions().values() for found in each.body)
        return {term.array for term in core.terms_in(commands) if isinstance(term, core.Load)}

    def all_scratch(self) -> dict[str, int]:
        return {SCRATCH + name: length for name, length in {**_RUNTIME_SCRATCH, **self.scratch}.items()}


@cache
def _functions_of(module: ModuleType) -> tuple[Function, ...]:
    reader = _DriverReader(module, "", frozenset())
    parts = ast.parse(inspect.getsource(module)).body
    methods = [method for part in parts if isinstance(part, ast.ClassDef) for method in part.body]
    return tuple(
        Function(DRIVER + found.name, _parameters(found), reader.body(found.body))
        for found in (*parts, *methods)
        if isinstance(found, ast.FunctionDef) and not found.name.startswith("_")
    )


def _parameters(function: ast.FunctionDef) -> tuple[str, ...]:
    return tuple(name.arg for name in function.args.args if name.arg != "self")


class _DriverReader(PreludeReader):
    def _statement(self, node: ast.stmt) -> list[Command]:
        match node:
            case ast.Pass():
                return []
            case ast.Try(body, [ast.ExceptHandler(ast.Name("RaisedFault" | "GameOver" as kind)) as handler]):
                fault = "<fault>" if kind == "RaisedFault" else None
                return [core.Try(self.body(body), fault, self.body(handler.body))]
            case ast.AnnAssign(target, _, ast.expr() as value):
                return self._statement(ast.Assign([target], value, lineno=node.lineno))
            case ast.AugAssign(target, op, value):
                return [self._write(target, self._term(ast.BinOp(target, op, value)))]
        return super()._statement(node)

    def _call(self, result: str | None, node: ast.expr) -> Command | None:
        match node:
            case ast.Call(ast.Attribute(ast.Name("program"), name), arguments):
                return core.Call(result, name, self._terms(arguments))
            case ast.Call(ast.Attribute(ast.Name("generator" | "self"), name), arguments):
                return core.Call(result, DRIVER + name, self._terms(arguments))
            case ast.Call(ast.Name(name), arguments) if name not in _IN_EXPRESSIONS:
                return core.Call(result, DRIVER + name, self._terms(arguments))
        return None

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Attribute(ast.Name("scratch" | "generator" | "self"), array):
                return core.scalar(SCRATCH + array)
            case ast.Subscript(ast.Attribute(ast.Name("scratch" | "generator" | "self"), array), index):
                return core.Load(SCRATCH + array, self._term(index))
            case ast.BinOp(left, op, right) if type(op) in _BITWISE:
                return core.Binary(_BITWISE[type(op)], self._term(left), self._term(right))
            case ast.Call(ast.Name("shifted"), [left, right]):
                return core.Binary("shifted", self._term(left), self._term(right))
            case ast.Call(ast.Name("real"), [value]):
                return self._real(value)
            case ast.Compare(left, [ast.Is()], [right]):
                return core.Binary("is", self._term(left), self._term(right))
            case ast.Call(ast.Name(name)) if name not in _IN_EXPRESSIONS:
                raise self._refusal(node)
        return super()._term(node)

    def _real(self, node: ast.expr) -> Term:
        if isinstance(node, ast.BinOp):
            return core.Binary(_ON_FLOATS[type(node.op)], self._real(node.left), self._real(node.right))
        return self._term(node)
