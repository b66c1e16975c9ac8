"""Compiles the statements that move cards, tokens and pawns."""

import ast

from rulekit.engine.compiler import shortcuts
from rulekit.engine.compiler.expressions import ExpressionCompiler
from rulekit.engine.compiler.nodes import assign, call, const, item, load, local_name, run
from rulekit.model.logic import Do, Op, Stmt
from rulekit.model.types import PILE

ON_COMPONENTS = (Do.PUT, Do.PUT_ALL, Do.DRAW, Do.TRANSFER)


def compiled(expression: ExpressionCompiler, statement: Stmt, args: list[ast.expr]) -> list[ast.stmt]:
    quick = not expression.unit.mode.trace
    if statement.do is not Do.TRANSFER:
        return _cards(statement, args, quick)
    counts, opening = expression.tokens(statement.value), []
    if statement.moves_all:
        opening = [assign("giver", args[1])]
        args = [item(counts, load("giver")), load("giver"), args[2]]
    if quick:
        return opening + shortcuts.transfer(counts, *args)
    return [*opening, run("tell_transfer", const(statement.value), counts, *args)]


def _cards(statement: Stmt, args: list[ast.expr], quick: bool) -> list[ast.stmt]:
    first, under = statement.args[0], statement.value
    if statement.do is Do.PUT:
        return shortcuts.put(*args) if quick and not under else [run("put", *args, const(under))]
    if statement.do is Do.PUT_ALL:
        if quick and first.type == PILE:
            return shortcuts.put_pile(args[0], args[1], under)
        return [run("put_pile" if first.type == PILE else "put_cards", *args, const(under))]
    if first.op is not Op.CONST or first.value != 1:
        return [run("draw_several", *args, const(under))]
    drawn = local_name(statement.local)
    if quick and not under:
        return shortcuts.draw(drawn, *args[1:])
    return [assign(drawn, call("draw_under" if under else "draw", *args[1:]))]
