"""What a name means in an expression, alone or after a dot."""

from attrs import evolve

from rulekit.diagnostics import Code
from rulekit.loader.scope import Names, Scope
from rulekit.loader.typecheck.builtin_names import BUILTIN_MEMBERS, CONSTANTS, STATUS
from rulekit.loader.typecheck.coercion import builtin, fit, present
from rulekit.loader.typecheck.unknown_names import refuse_member, refuse_name
from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr, Fact
from rulekit.model.types import (
    BOX,
    NONE,
    NUMBER,
    PAWN,
    PILE,
    SPACE,
    TEXT,
    YESNO,
)
from rulekit.spans import Span
from rulekit.syntax.tree import Node


def knows(names: Names, name: str, scope: Scope) -> bool:
    return any(name in place for place in (scope.locals, names.values, names.define_nodes, CONSTANTS, STATUS))


def look_up(names: Names, node: Node, scope: Scope) -> Expr:
    """Any name but a define's."""
    name, span = node.name, node.span
    names.lookups[span] = scope
    if local := scope.locals.get(name):
        return logic.LocalName(local.type, span, local.number, optional=local.optional)
    names.used.add(name)
    if meaning := names.values.get(name):
        return evolve(meaning, span=span)
    if name in CONSTANTS:
        of, value = CONSTANTS[name]
        return logic.Literal(of, span, value, optional=of == NONE)
    if name in STATUS:
        return logic.Status(STATUS[name], span, Fact(name))
    refuse_name(names, node, scope)


def member(names: Names, holder: Expr, name: Node, span: Span) -> Expr:
    key, holder = (holder.type, name.name), present(holder)
    names.lookups[name.span] = holder.type
    if meaning := names.members.get(key):
        return evolve(meaning, span=span, holder=holder)
    if column := names.parts.columns_of(holder.type).get(name.name):
        if column.type == TEXT:
            hint = f"Declare its words as a `kind`, or give its heading a type: `{name.text}: space`."
            names.mistakes.reject(Code.WRONG_TYPE, f"The column `{name.text}` is only text.", name.span, hint)
        names.columns_read.add(key)
        optional = column.type not in (NUMBER, YESNO) and not column.type.item
        return logic.ColumnOf(column.type, span, holder, name.name, optional=optional)
    if holder.type.is_kind and name.name == "number":
        return logic.ColumnOf(NUMBER, span, holder, "number")
    if holder.type == BOX and (cards := names.parts.card_sets.get(name.name)):
        return builtin(Builtin.PILE_SIZE, NUMBER, logic.Literal(PILE, span, cards.box))
    if key in BUILTIN_MEMBERS:
        function, of = BUILTIN_MEMBERS[key]
        return logic.Apply(of, span, function, (holder,), optional=function is Builtin.PAWN_OWNER)
    if holder.type == PAWN:
        space = fit(names, holder, SPACE)
        if name.name == "space":
            return evolve(space, span=span)
        if (SPACE, name.name) in names.members or name.name in ("number", *names.parts.space_columns):
            return member(names, space, name, span)
    refuse_member(names, holder, name, span)
