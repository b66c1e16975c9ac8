"""Short ways to write `ast` nodes."""

import ast
from collections.abc import Iterable, Sequence
from typing import Any


def const(value: Any) -> ast.expr:
    return ast.Constant(value)


def load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.expr:
    return ast.Name(name, ast.Store())


def local_name(number: int | None) -> str:
    return "unused" if number is None else f"l{number}"


def call(function: str, *args: ast.expr) -> ast.expr:
    return ast.Call(load(function), list(args), [])


def method(owner: ast.expr, name: str, *args: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(owner, name, ast.Load()), list(args), [])


def run(function: str, *args: ast.expr) -> ast.stmt:
    return ast.Expr(call(function, *args))


def item(container: ast.expr | str, index: ast.expr, *, storing: bool = False) -> ast.Subscript:
    container = load(container) if isinstance(container, str) else container
    return ast.Subscript(container, index, ast.Store() if storing else ast.Load())


def of_state(field: str, *, storing: bool = False) -> ast.Attribute:
    return ast.Attribute(load("state"), field, ast.Store() if storing else ast.Load())


def tuple_of(items: Iterable[ast.expr]) -> ast.expr:
    return ast.Tuple(list(items), ast.Load())


def assign(target: ast.expr | str, value: ast.expr) -> ast.stmt:
    return ast.Assign([store(target) if isinstance(target, str) else target], value)


def compare(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr:
    return ast.Compare(left, [operator], [right])


def between(low: ast.expr, value: ast.expr, high: ast.expr) -> ast.expr:
    return ast.Compare(low, [ast.LtE(), ast.LtE()], [value, high])


def both(*tests: ast.expr) -> ast.expr:
    return ast.BoolOp(ast.And(), list(tests)) if len(tests) > 1 else tests[0]


def is_some(value: ast.expr) -> ast.expr:
    return compare(value, ast.IsNot(), const(None))


def negated(test: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), test)


def when(test: ast.expr | None, body: list[ast.stmt], orelse: Sequence[ast.stmt] = ()) -> list[ast.stmt]:
    return body if test is None else [ast.If(test, body or [ast.Pass()], list(orelse))]


def spend(units: int) -> ast.stmt:
    return run("spend", const(units))


def aside(role: str, body: list[ast.stmt], handlers: Sequence[ast.ExceptHandler] = ()) -> list[ast.stmt]:
    """Runs a law, a bot or a report on its own budget of work."""
    return [run("step_aside", const(role)), ast.Try(body, list(handlers), [], [run("step_back")])]


def loop(target: ast.expr, items: ast.expr, body: list[ast.stmt]) -> ast.stmt:
    return ast.For(target, items, body or [ast.Pass()], [])


def catching(body: list[ast.stmt], exception: str, handler: list[ast.stmt]) -> ast.stmt:
    return ast.Try(body or [ast.Pass()], [ast.ExceptHandler(load(exception), "caught", handler)], [], [])


def _parameters(names: Sequence[str]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def thunk(body: ast.expr, parameters: Sequence[str] = ()) -> ast.expr:
    return ast.Lambda(_parameters(parameters), body)


def function(name: str, parameters: Sequence[str], body: list[ast.stmt]) -> ast.stmt:
    return ast.FunctionDef(
        name=name, args=_parameters(parameters), body=body or [ast.Pass()], decorator_list=[]
    )


def at_site(site: int, statements: list[ast.stmt]) -> list[ast.stmt]:
    """A node's line number is its site, so a traceback says which rule ran at no cost in play."""
    for statement in statements:
        if not hasattr(statement, "lineno"):
            statement.lineno = statement.end_lineno = site
    return statements
