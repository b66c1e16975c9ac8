"""The usual case of the commonest actions, written out in place to save a call.

Each falls back on the engine's own method, which defines what the action means. A program that traces
takes no shortcut, so the test that tracing changes no game checks all of them.
"""

import ast
from collections.abc import Sequence

from rulekit.engine.compiler import nodes
from rulekit.engine.compiler.nodes import assign, call, compare, const, item, load, run, when
from rulekit.engine.sight import BOTH


def cards_of(pile: ast.expr) -> ast.expr:
    return load(f"p{pile.value!r}") if isinstance(pile, ast.Constant) else item("piles", pile)


def _settled(pile: ast.expr) -> ast.expr:
    """The pile has a card, and no source is waiting to decide which."""
    return nodes.both(cards_of(pile), nodes.negated(load("unseen")))


def _held(compiled: list[ast.stmt], **values: ast.expr) -> list[ast.expr]:
    """Works each value out once, in order."""
    held = []
    for name, value in values.items():
        if not isinstance(value, ast.Constant | ast.Name):
            compiled.append(assign(name, value))
            value = load(name)
        held.append(value)
    return held


def _laid(card: ast.expr, target: ast.expr) -> list[ast.stmt]:
    return [
        ast.Expr(nodes.method(cards_of(target), "append", card)),
        assign(item("where", card, storing=True), target),
    ]


def top(pile: ast.expr, fallback: str) -> ast.expr:
    return ast.IfExp(_settled(pile), item(cards_of(pile), const(-1)), call(fallback, pile))


def pile_under(card: ast.expr) -> ast.expr | None:
    """The pile, if that is the code which `top` makes."""
    match card:
        case ast.IfExp(orelse=ast.Call(func=ast.Name("lying_top"), args=[pile]), test=test):
            return pile if ast.dump(test) == ast.dump(_settled(pile)) else None
    return None


def draw(name: str, source: ast.expr, target: ast.expr) -> list[ast.stmt]:
    compiled: list[ast.stmt] = []
    source, target = _held(compiled, source=source, target=target)
    usual = [assign(name, nodes.method(cards_of(source), "pop")), *_laid(load(name), target)]
    return compiled + when(_settled(source), usual, [assign(name, call("draw", source, target))])


def put(card: ast.expr, target: ast.expr) -> list[ast.stmt]:
    compiled: list[ast.stmt] = []
    card, target = _held(compiled, card=card, target=target)
    usual = [ast.Expr(nodes.method(cards_of(item("where", card)), "remove", card)), *_laid(card, target)]
    return compiled + when(load("unseen"), [run("put", card, target, const(False))], usual)


def put_pile(source: ast.expr, target: ast.expr, under: bool) -> list[ast.stmt]:
    compiled: list[ast.stmt] = []
    source, target = _held(compiled, source=source, target=target)
    return compiled + when(cards_of(source), [run("put_pile", source, target, const(under))])


def transfer(counts: ast.expr, amount: ast.expr, giver: ast.expr, taker: ast.expr) -> list[ast.stmt]:
    compiled: list[ast.stmt] = []
    amount, giver, taker = _held(compiled, amount=amount, giver=giver, taker=taker)
    usual: list[ast.stmt] = [
        ast.AugAssign(item(counts, giver, storing=True), ast.Sub(), amount),
        ast.AugAssign(item(counts, taker, storing=True), ast.Add(), amount),
    ]
    enough = nodes.between(const(0), amount, item(counts, giver))
    return compiled + when(enough, usual, [run("transfer", counts, amount, giver, taker)])


def roll(faces: Sequence[int], request: ast.expr) -> ast.expr:
    return item(const(tuple(faces)), nodes.method(nodes.of_state("source"), "chance", request))


def choose(name: str, options: ast.expr, request: ast.expr) -> list[ast.stmt]:
    """For options that are fixed, and of which there is at least one, where no law is to be checked."""
    return [
        assign(name, nodes.method(nodes.of_state("source"), "pick", request)),
        *when(nodes.is_some(load(name)), [assign(name, item(options, load(name)))]),
    ]


def remembered(table: ast.expr, keys: Sequence[ast.expr], value: ast.expr) -> list[ast.stmt]:
    """Returns the value, and works it out only once. Its work counts every time.

    `table` is a dictionary with a level for each key.
    """
    known = branch = table
    for key in keys:
        known = item(known, key)
    for key in keys[:-1]:
        branch = nodes.method(branch, "setdefault", key, ast.Dict([], []))
    work = nodes.of_state("work")
    recalled = [assign("known", known), run("spend", item("known", const(1)))]
    used = ast.BinOp(load("work"), ast.Sub(), work)
    return [
        nodes.catching([*recalled, ast.Return(item("known", const(0)))], "KeyError", [ast.Pass()]),
        assign("work", work),
        assign(item(branch, keys[-1], storing=True), nodes.tuple_of([value, used])),
        ast.Return(item(known, const(0))),
    ]


def shows(card: ast.expr, sides: int, top_of: ast.expr | None) -> ast.expr:
    """Whether `viewer` may see those sides of a card, which may be known to be the top of a pile."""
    pile = item("where", card)
    is_top = compare(item(cards_of(pile), const(-1)), ast.Eq(), card)
    by_seat = (
        item("on_top", top_of) if top_of else item(ast.IfExp(is_top, load("on_top"), load("below_top")), pile)
    )
    showing = item(by_seat, load("viewer"))
    return (
        compare(showing, ast.Eq(), const(BOTH))
        if sides == BOTH
        else ast.BinOp(showing, ast.BitAnd(), const(sides))
    )
