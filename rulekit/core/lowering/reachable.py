"""Lowers `reachable`, as a search outwards that looks only at the spaces that it comes to."""

from collections.abc import Callable

from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.unit import Writer, local
from rulekit.core.nodes import NO, NONE, ONE, YES, ZERO, At, Binary, Const, EditOp, Len, ListOp, OnList, Term
from rulekit.model import logic
from rulekit.model.logic import Expr


def write_search(out: Writer, term: Callable[[Expr], Term], start: Expr, through: Expr) -> None:
    """Writes the body of a function. `term` lowers an expression with the same writer."""
    first = out.variable(term(start))
    while isinstance(through, logic.UseDefine):
        define = out.unit.game.defines[through.define]
        arguments = [out.variable(term(argument)) for argument in through.arguments]
        out.add(*map(core.Assign, (local(number).name for number in define.parameters), arguments))
        out.spend(limits.STEP_COST)
        through = define.body
    space, condition = out.fresh(), None
    match through:
        case logic.Comprehension(clauses=[clause]) if logic.is_local(through.element, clause.name.number):
            through, space, condition = clause.source, local(clause.name.number), clause.condition
    unvisited = _flags(out, term, through)
    out.add(core.Mutate(EditOp.SET, unvisited, (first, NO)))
    found, done = out.variable(OnList(ListOp.MAKE, (first,))), out.variable(ZERO)
    with out.inside(lambda body: core.While(Binary("<", done, Len(found)), body)):
        around = out.variable(core.Load("neighbours", At(found, done)))
        out.spend(limits.STEP_COST, Len(around))
        with out.each(space, around), out.when(At(unvisited, space)):
            out.add(core.Mutate(EditOp.SET, unvisited, (space, NO)))
            with out.when(term(condition) if condition else YES):
                out.add(core.Mutate(EditOp.APPEND, found, (space,)))
        out.add(core.Assign(done.name, Binary("+", done, ONE)))
    out.add(core.Return(found))


def _flags(out: Writer, term: Callable[[Expr], Term], spaces: Expr) -> core.Local:
    """A new list that says of each number whether it is among the spaces."""
    is_known = isinstance(spaces, logic.Literal)
    known = set(spaces.value) if isinstance(spaces, logic.Literal) else set()
    blank = tuple(number in known for number in range(max(out.unit.game.parts.spaces, default=0) + 1))
    out.spend(len(blank))
    flags = out.variable(OnList(ListOp.JOIN, (Const(blank), OnList(ListOp.MAKE, ()))))
    if not is_known:
        out.spend(1, Len(items := out.held(term(spaces))))
        with out.each(space := out.fresh(), items), out.when(Binary("!=", space, NONE)):
            out.add(core.Mutate(EditOp.SET, flags, (space, YES)))
    return flags
