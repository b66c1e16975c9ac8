"""Compiles a core program to `ast` nodes, never to text, so that a rule file cannot run code."""

import ast
from collections.abc import Callable, Iterable, Mapping, Set
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, assert_never, get_args
from weakref import WeakKeyDictionary

from attrs import field, fields, frozen

from rulekit.base.errors import RuleFault
from rulekit.base.stack import collector_paused, room_for
from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Command, EditOp, ListOp, Term, Value
from rulekit.core.program import Program

_ARITHMETIC = {
    **{"+": ast.Add(), "-": ast.Sub(), "*": ast.Mult(), "//": ast.FloorDiv(), "%": ast.Mod()},
    # Only drivers have these.
    **{"&": ast.BitAnd(), "|": ast.BitOr(), "^": ast.BitXor(), "<<": ast.LShift(), ">>": ast.RShift()},
    **{"+.": ast.Add(), "-.": ast.Sub(), "*.": ast.Mult()},
}
_COMPARISONS = {
    "==": ast.Eq(),
    "!=": ast.NotEq(),
    "<": ast.Lt(),
    "<=": ast.LtE(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
    "is": ast.Is(),
}
_AT: dict[str, Any] = {"lineno": 1, "col_offset": 0}
_FRAMES = 3_000
_LOAD, _STORE = ast.Load(), ast.Store()
# An edit leaves most functions as they were. This is room for those of a few programs.
_FUNCTIONS_KEPT = 512
_FIELDS = {
    kind: [found.name for found in fields(kind)]
    for kind in (core.Function, *get_args(Term), *get_args(Command))
}


class Halted(BaseException):
    """A Halt on its way out."""


def as_python(value: Value) -> Any:
    """Every list is a Python list, so that equal ones are equal however they were made."""
    return as_list(value) if isinstance(value, tuple) else value


def as_list(values: Iterable[Value]) -> list[Any]:
    return [as_list(value) if isinstance(value, tuple) else value for value in values]


def as_tuples(value: Any) -> Any:
    return tuple(map(as_tuples, value)) if isinstance(value, list) else value


_HELPERS: dict[str, Any] = {
    **{function.__name__: function for function in (abs, len, list, range, sorted)},
    "distinct": lambda items: list(dict.fromkeys(items)),
    "distinct_lists": lambda items: list({as_tuples(item): item for item in items}.values()),
    "copy_lists": lambda lists: [items[:] for items in lists],
    "RuleFault": RuleFault,
    "Halted": Halted,
    "__builtins__": {},
}


@frozen(eq=False)
class _Code:
    """One function, with the names that it expects to find. Those of its lists hold while `source` lives."""

    source: core.Function
    code: CodeType
    constants: Mapping[str, Any]
    questions: Set[int]
    emitted: Set[str]
    called: Set[str]


class Entries(dict[str, Callable[..., Any]]):
    """Each example has an entry and a machine, so to make all entries for each would be quadratic."""

    def __init__(self, make: Callable[[str], Callable[..., Any]], namespace: dict[str, Any]) -> None:
        self._make, self._namespace = make, namespace

    def __missing__(self, name: str) -> Callable[..., Any]:
        return self.setdefault(name, self._make(name))

    def close(self) -> None:
        """Breaks their cycles of references. None can be called after this."""
        for held in (self, self._namespace, vars(self)):
            held.clear()


class Compiled:
    """Each function is compiled when it is first called, as many never are."""

    def __init__(self, program: Program, like: "Compiled | None" = None) -> None:
        """It shares code with the one that it is `like`, whose functions of the same name are the same."""
        self._functions = program.functions
        self._holding_lists = frozenset(name for name, array in program.arrays.items() if array.type.item)
        self._codes: dict[str, _Code] = like._codes if like else {}

    def instance(
        self,
        arrays: Mapping[str, list[Any]],
        asker: Callable[[int], Callable[..., Any]],
        listener: Callable[[str], Callable[..., object]],
        fault: Callable[..., RuleFault],
    ) -> Entries:
        """The entries, on those arrays. The host gives a function for each question and each kind of Emit."""
        namespace = {**_HELPERS, **{f"@{name}": values for name, values in arrays.items()}, "fault": fault}

        def undefined(name: str) -> Callable[..., Any]:
            def first_call(*arguments: Any) -> Any:
                # The code is swapped in place, as the host may hold the function already.
                found = self._code(name)
                namespace.update(found.constants)
                namespace.update({f"ask {number}": asker(number) for number in found.questions})
                namespace.update({f"emit {kind}": listener(kind) for kind in found.emitted})
                namespace.update({f"def {callee}": defined[callee] for callee in found.called})
                function.__code__ = found.code
                return function(*arguments)

            namespace[f"first {name}"] = first_call
            function = FunctionType(_forwarding_to(f"first {name}"), namespace)
            return function

        defined = Entries(undefined, namespace)
        return defined

    def _code(self, name: str) -> _Code:
        if name not in self._codes:
            function = self._functions[name]
            self._codes[name] = _code_of(_Source(function, _content(function), self._holding_lists))
        return self._codes[name]


@frozen
class _Source:
    """All that a function's code depends on."""

    function: core.Function = field(eq=False)
    content: tuple[object, ...]
    holding_lists: frozenset[str]


def _content(function: core.Function) -> tuple[object, ...]:
    """Its nodes in a row. They are no key as they stand, since `yes` equals 1 and prints differently."""
    parts: list[Any] = [function]
    for at, part in enumerate(parts):
        if (kind := type(part)) is core.Const:
            parts[at] = (repr(part.value),)
        elif kind is tuple:
            parts[at] = len(part)
            parts += part
        elif kind in _FIELDS:
            parts[at] = kind
            for name in _FIELDS[kind]:
                parts.append(getattr(part, name))
    return tuple(parts)


@lru_cache(maxsize=_FUNCTIONS_KEPT)
def _code_of(source: _Source) -> _Code:
    compiler = _Compiler(source.holding_lists)
    with room_for(_FRAMES), collector_paused():
        module = compile(ast.Module([compiler.function(source.function)], []), "<rules>", "exec")
    (code,) = (found for found in module.co_consts if isinstance(found, CodeType))
    return _Code(
        source.function, code, compiler.constants, compiler.questions, compiler.emitted, compiler.called
    )


@lru_cache(maxsize=1_024)
def _forwarding_to(name: str) -> CodeType:
    """It passes its arguments on to the global of that name."""
    return (lambda *arguments: compiled(*arguments)).__code__.replace(co_names=(name,))


_COMPILED: WeakKeyDictionary[Program, Compiled] = WeakKeyDictionary()


def compiled(program: Program) -> Compiled:
    if program not in _COMPILED:
        _COMPILED[program] = Compiled(program)
    return _COMPILED[program]


def _name(name: str, context: ast.expr_context = _LOAD) -> ast.Name:
    return ast.Name(name, context, **_AT)


def _constant(value: Any) -> ast.expr:
    return ast.Constant(value, **_AT)


def _call(function: ast.expr | str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_name(function) if isinstance(function, str) else function, list(arguments), [], **_AT)


def _method(owner: ast.expr, name: str, *arguments: ast.expr) -> ast.expr:
    return _call(ast.Attribute(owner, name, _LOAD, **_AT), *arguments)


def _item(items: ast.expr, index: ast.expr, context: ast.expr_context = _LOAD) -> ast.expr:
    return ast.Subscript(items, index, context, **_AT)


def _everything(step: int | None = None) -> ast.expr:
    return ast.Slice(None, None, _constant(step) if step else None, **_AT)


def _assign(target: ast.expr, value: ast.expr) -> ast.stmt:
    return ast.Assign([target], value, **_AT)


def _giving(names: tuple[str, ...], value: ast.expr) -> ast.stmt:
    targets: list[ast.expr] = [_name(f"${name}", _STORE) for name in names]
    if not targets:
        return ast.Expr(value, **_AT)
    return _assign(ast.Tuple(targets, _STORE, **_AT) if targets[1:] else targets[0], value)


class _Compiler:
    """Names begin with a sign for their sort, so that none can be taken for another."""

    def __init__(self, holding_lists: Set[str]) -> None:
        self.holding_lists = holding_lists
        self.constants: dict[str, Any] = {}
        self.called: set[str] = set()
        self.questions: set[int] = set()
        self.emitted: set[str] = set()

    def function(self, function: core.Function) -> ast.stmt:
        parameters = [ast.arg(f"${name}", **_AT) for name in function.parameters]
        arguments = ast.arguments([], parameters, None, [], [], None, [])
        return ast.FunctionDef(f"def {function.name}", arguments, self._body(function.body), [], **_AT)

    def _body(self, body: Body) -> list[ast.stmt]:
        return [*map(self._command, body)] or [ast.Pass(**_AT)]

    def _command(self, command: Command) -> ast.stmt:
        match command:
            case core.Assign():
                return _giving((command.local,), self._term(command.value))
            case core.Store():
                array, index = _name(f"@{command.array}"), self._term(command.index)
                # The host holds on to the lists in an array, so they are changed in place.
                holds_lists = command.array in self.holding_lists
                place = (_item(array, index), _everything()) if holds_lists else (array, index)
                return _assign(_item(*place, _STORE), self._term(command.value))
            case core.Mutate(EditOp.SET, items, (index, value)):
                return _assign(_item(self._term(items), self._term(index), _STORE), self._term(value))
            case core.Mutate():
                return _giving(
                    (), _method(self._term(command.items), command.op.value, *self._terms(command.arguments))
                )
            case core.If():
                otherwise = self._body(command.otherwise) if command.otherwise else []
                return ast.If(self._term(command.test), self._body(command.then), otherwise, **_AT)
            case core.For(local, items, body):
                is_range = isinstance(items, core.OnList) and items.op is ListOp.RANGE
                over = (
                    _call("range", *self._terms(core.inner_terms(items))) if is_range else self._term(items)
                )
                return ast.For(_name(f"${local}", _STORE), over, self._body(body), [], **_AT)
            case core.While():
                return ast.While(self._term(command.test), self._body(command.body), [], **_AT)
            case core.Break():
                return ast.Break(**_AT)
            case core.Call():
                self.called.add(command.function)
                call = _call(f"def {command.function}", *self._terms(command.arguments))
                return _giving(core.assigned_by(command), call)
            case core.Return():
                return ast.Return(self._term(command.value) if command.value else None, **_AT)
            case core.Fault():
                fault = _call("fault", _constant(command.code), *self._terms(core.inner_terms(command)))
                return ast.Raise(fault, None, **_AT)
            case core.Halt():
                return ast.Raise(_name("Halted"), None, **_AT)
            case core.Try(body, fault, handler):
                caught = _name("RuleFault" if fault else "Halted")
                handling = ast.ExceptHandler(caught, fault and f"${fault}", self._body(handler), **_AT)
                return ast.Try(self._body(body), [handling], [], [], **_AT)
            case core.Ask():
                self.questions.add(command.question)
                return _giving(
                    command.results, _call(f"ask {command.question}", *self._terms(command.arguments))
                )
            case core.Emit():
                self.emitted.add(command.kind)
                return _giving((), _call(f"emit {command.kind}", *self._terms(command.arguments)))
            case _:
                assert_never(command)

    def _terms(self, terms: Iterable[Term]) -> list[ast.expr]:
        return [self._term(term) for term in terms]

    def _term(self, term: Term) -> ast.expr:
        match term:
            case core.Local():
                return _name(f"${term.name}")
            case core.Const(tuple(items)):
                name = f"const {id(items)}"
                if name not in self.constants:
                    self.constants[name] = as_python(items)
                return _name(name)
            case core.Const():
                return _constant(term.value)
            case core.Load():
                return _item(_name(f"@{term.array}"), self._term(term.index))
            case core.Binary():
                return self._binary(term)
            case core.Copy():
                return _call(
                    "copy_lists" if term.array in self.holding_lists else "list", _name(f"@{term.array}")
                )
            case core.Unary("abs", operand):
                return _call("abs", self._term(operand))
            case core.Unary():
                return ast.UnaryOp(
                    ast.Not() if term.sign == "not" else ast.USub(), self._term(term.operand), **_AT
                )
            case core.Logic(_, (only,)):
                return self._term(only)
            case core.Logic():
                return ast.BoolOp(
                    ast.And() if term.sign == "and" else ast.Or(), self._terms(term.operands), **_AT
                )
            case core.Select():
                return ast.IfExp(
                    self._term(term.test), self._term(term.then), self._term(term.otherwise), **_AT
                )
            case core.Len():
                return _call("len", self._term(term.items))
            case core.At():
                is_last = term == core.last_of(term.items)
                return _item(self._term(term.items), _constant(-1) if is_last else self._term(term.index))
            case core.OnList():
                return self._on_list(term.op, self._terms(term.operands), term.depth)
            case _:
                assert_never(term)

    def _binary(self, term: core.Binary) -> ast.expr:
        if isinstance(term.left, core.Len) and term.right == core.ZERO and term.sign in ("==", ">"):
            is_empty = ast.UnaryOp(ast.Not(), self._term(term.left.items), **_AT)
            return is_empty if term.sign == "==" else ast.UnaryOp(ast.Not(), is_empty, **_AT)
        left, right = self._term(term.left), self._term(term.right)
        if term.sign in _ARITHMETIC:
            return ast.BinOp(left, _ARITHMETIC[term.sign], right, **_AT)
        if term.right == core.NONE and term.sign in ("==", "!=") and not isinstance(term.left, core.Const):
            return ast.Compare(left, [ast.Is() if term.sign == "==" else ast.IsNot()], [right], **_AT)
        return ast.Compare(left, [_COMPARISONS[term.sign]], [right], **_AT)

    def _on_list(self, op: ListOp, operands: list[ast.expr], depth: int) -> ast.expr:
        match op:
            case ListOp.MAKE:
                return ast.List(operands, _LOAD, **_AT)
            case ListOp.RANGE:
                return _call("list", _call("range", *operands))
            case ListOp.JOIN:
                return ast.BinOp(operands[0], ast.Add(), operands[1], **_AT)
            case ListOp.REVERSED:
                return _item(operands[0], _everything(-1))
            case ListOp.SORTED:
                return _call("sorted", *operands)
            case ListOp.DISTINCT:
                return _call("distinct_lists" if depth else "distinct", *operands)
            case ListOp.EQUAL:
                return ast.Compare(operands[0], [ast.Eq()], operands[1:], **_AT)
            case ListOp.CONTAINS:
                return ast.Compare(operands[1], [ast.In()], operands[:1], **_AT)
            case ListOp.INDEX:
                return _method(operands[0], "index", operands[1])
            case _:
                assert_never(op)
