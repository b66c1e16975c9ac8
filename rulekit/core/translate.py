"""Reads the prelude's Python as core functions."""

import ast
import inspect
from functools import cache
from types import ModuleType
from typing import get_args

from attrs import frozen

from rulekit.core import nodes as core
from rulekit.core.nodes import AskKind, Body, Command, Const, EditOp, ListOp, Local, OnList, Term
from rulekit.core.prelude import bots, budget, choose_several, knowledge, piles, turns, values, walks
from rulekit.core.prelude.primitives import FLAGS, Arrays
from rulekit.core.program import PRELUDE_QUESTIONS

_SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Not: "not", ast.USub: "-", ast.And: "and", ast.Or: "or"},
}
_LIST_OPS = {
    "range": ListOp.RANGE,
    "joined": ListOp.JOIN,
    "backwards": ListOp.REVERSED,
    "ordered": ListOp.SORTED,
    "distinct": ListOp.DISTINCT,
}
_SINGLE = {name for name, of in Arrays.__annotations__.items() if get_args(of)[1:] == ("single",)}
HOOK = "rules."


@cache
def _definitions() -> dict[str, tuple[ModuleType, ast.FunctionDef]]:
    return {
        found.name: (module, found)
        for module in (bots, budget, knowledge, piles, choose_several, turns, values, walks)
        for found in ast.parse(inspect.getsource(module)).body
        if isinstance(found, ast.FunctionDef)
    }


def with_array(function: str, array: str) -> str:
    """The name of a prelude function in which, as in those that it calls, `state.given` is that array."""
    return f"{function}<{array}>" if array else function


@cache
def prelude_function(name: str, flags: frozenset[str]) -> core.Function:
    plain, _, array = name.removesuffix(">").partition("<")
    module, definition = _definitions()[plain]
    body = PreludeReader(module, array, flags).body(definition.body)
    return core.Function(name, tuple(found.arg for found in definition.args.args), body)


@frozen
class PreludeReader:
    module: ModuleType
    given: str
    flags: frozenset[str]

    def body(self, statements: list[ast.stmt]) -> Body:
        return tuple(command for statement in statements for command in self._statement(statement))

    def _statement(self, node: ast.stmt) -> list[Command]:
        match node:
            case ast.Expr(ast.Constant()):
                return []
            case ast.Expr(ast.Call(ast.Name("tell"), [ast.Constant(str(kind)), *arguments])):
                return [core.Emit(kind, self._terms(arguments))] if "TRACE" in self.flags else []
            case ast.Expr(ast.Call(ast.Attribute(items, "append" | "pop" | "remove" as op), arguments)):
                return [core.Mutate(EditOp(op), self._term(items), self._terms(arguments))]
            case ast.Expr(value) if call := self._call(None, value):
                return [call]
            case ast.Assign([ast.Name(name)], value) if call := self._call(name, value):
                return [call]
            case ast.Return(ast.expr() as value) if call := self._call("result", value):
                return [call, core.Return(Local("result"))]
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                return [self._write(target, self._term(value))]
            case ast.AugAssign(target, op, value):
                return [self._write(target, core.Binary(_SIGNS[type(op)], *self._terms([target, value])))]
            case ast.Return(value):
                return [core.Return(self._term(value) if value else None)]
            case ast.If(test, then, otherwise) if isinstance(known := self._term(test), Const):
                return [*self.body(then if known.value else otherwise)]
            case ast.If(test, then, otherwise):
                return [core.If(self._term(test), self.body(then), self.body(otherwise))]
            case ast.For(ast.Name(name), items, body, []):
                return [core.For(name, self._term(items), self.body(body))]
            case ast.While(test, body, []):
                return [core.While(self._term(test), self.body(body))]
            case ast.Break():
                return [core.Break()]
            case ast.Raise(ast.Name("GameOver")):
                return [core.Halt()]
            case ast.Raise(ast.Call(ast.Name("RaisedFault"), [site, ast.Constant(str(code)), *arguments])):
                return [core.Fault(self._term(site), code, self._terms(arguments))]
        raise self._refusal(node)

    def _call(self, result: str | None, node: ast.expr) -> Command | None:
        match node:
            case ast.Call(ast.Name(name), arguments) if name in _definitions():
                return core.Call(result, with_array(name, self.given), self._terms(arguments))
            case ast.Call(ast.Attribute(ast.Name("rules"), name), arguments):
                return core.Call(result, with_array(HOOK + name, self.given), self._terms(arguments))
            case ast.Call(ast.Attribute(ast.Name("host"), name), arguments) if result:
                question = [found.kind for found in PRELUDE_QUESTIONS].index(AskKind(name))
                return core.Ask((result,), AskKind(name), question, self._terms(arguments))
        return None

    def _write(self, target: ast.expr, value: Term) -> Command:
        match place := self._term(target):
            case Local():
                return core.Assign(place.name, value)
            case core.Load():
                return core.Store(place.array, place.index, value)
            case core.At():
                return core.Mutate(EditOp.SET, place.items, (place.index, value))
        raise self._refusal(target)

    def _terms(self, nodes: list[ast.expr]) -> tuple[Term, ...]:
        return tuple(map(self._term, nodes))

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(int(value)):
                return Const(value)
            case ast.Name(name) if name in FLAGS:
                return Const(name in self.flags)
            case ast.Name(name):
                return Const(getattr(self.module, name)) if name.isupper() else Local(name)
            case ast.Attribute(ast.Name("limits"), name):
                return Const(getattr(self.module.limits, name))
            case ast.Attribute(ast.Name("state"), array) if array in _SINGLE:
                return core.scalar(array)
            case ast.Subscript(ast.Attribute(ast.Name("state"), array), index) if array not in _SINGLE:
                return core.Load(self.given if array == "given" else array, self._term(index))
            case ast.Subscript(items, ast.UnaryOp(ast.USub(), ast.Constant(1))):
                return core.last_of(self._term(items))
            case ast.Subscript(items, index):
                return core.At(self._term(items), self._term(index))
            case ast.UnaryOp(op, operand):
                return core.Unary(_SIGNS[type(op)], self._term(operand))
            case ast.BinOp(left, op, right):
                return core.Binary(_SIGNS[type(op)], self._term(left), self._term(right))
            case ast.BoolOp(ast.And(), operands) if core.NO in self._terms(operands):
                return core.NO
            case ast.BoolOp(op, operands):
                return core.Logic(_SIGNS[type(op)], self._terms(operands))
            case ast.Compare(item, [ast.In()], [items]):
                return OnList(ListOp.CONTAINS, self._terms([items, item]))
            case ast.Compare(item, [ast.NotIn()], [items]):
                return core.negation(OnList(ListOp.CONTAINS, self._terms([items, item])))
            case ast.Compare(first, ops, others):
                sides = self._terms([first, *others])
                tests = [core.Binary(_SIGNS[type(op)], *sides[at : at + 2]) for at, op in enumerate(ops)]
                return core.Logic("and", tuple(tests)) if tests[1:] else tests[0]
            case ast.IfExp(test, then, otherwise) if isinstance(known := self._term(test), Const):
                return self._term(then if known.value else otherwise)
            case ast.IfExp(test, then, otherwise):
                return core.Select(*self._terms([test, then, otherwise]))
            case ast.List(items):
                return OnList(ListOp.MAKE, self._terms(items))
            case ast.Call(ast.Attribute(items, "index"), [item]):
                return OnList(ListOp.INDEX, self._terms([items, item]))
            case ast.Call(ast.Name(name), arguments):
                return self._function(name, self._terms(arguments))
        raise self._refusal(node)

    def _function(self, name: str, arguments: tuple[Term, ...]) -> Term:
        match name, arguments:
            case "list", [items]:
                return items
            case "len", [items]:
                return core.Len(items)
            case "abs", [number]:
                return core.Unary("abs", number)
            case "min" | "max", [left, right]:
                return core.Select(core.Binary("<" if name == "min" else ">", left, right), left, right)
        return OnList(_LIST_OPS[name], arguments)

    def _refusal(self, node: ast.stmt | ast.expr) -> Exception:
        return SyntaxError(f"{self.module.__name__}:{node.lineno}: the core has no `{ast.unparse(node)}`")
