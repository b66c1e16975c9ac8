"""What people say at the table and would take a loop to spell out: the leader, another pawn, the third time.

Each is built from ordinary logic, so nothing after the loader knows of it. Every name of a file hides them.
"""

from collections.abc import Callable

from attrs import evolve

from rulekit.base.diagnostics import Code
from rulekit.base.spans import SourceFile, Span
from rulekit.loader.scope import SHOWN, Names, Scope
from rulekit.loader.typecheck.coercion import builtin, fit
from rulekit.loader.typecheck.counters import COUNTERS
from rulekit.loader.typecheck.defines import Check, call_define
from rulekit.model import logic
from rulekit.model.builtin_events import SPACE_SLOT
from rulekit.model.game import SCORE, Define
from rulekit.model.logic import Builtin, Expr, Fact
from rulekit.model.types import NUMBER, PAWN, PLAYER, SPACE, YESNO, Type, list_of
from rulekit.syntax.tree import Node

_STANDING = "standing"


def table_word(names: Names, node: Node, scope: Scope, check: Check) -> Expr:
    name, span = node.name, node.span
    names.lookups[span] = scope
    if name in COUNTERS:
        assert scope.count
        return scope.count(name, span)
    if name == "other_pawns":
        return other_pawns(names, span)
    return _use(names, name, span, (), lambda: _ranked(names, name, span, check))


def other_pawns(names: Names, span: Span) -> Expr:
    """In a movement rule, the pawns of the other players that stand on its space."""

    def listed(mover: Expr, here: Expr) -> Expr:
        owner, pawn = _local(names, PLAYER, "p", span), _local(names, PAWN, "pawn", span)
        is_other = logic.Compare(YESNO, span, "!=", owner, mover)
        is_here = logic.Compare(YESNO, span, "==", fit(names, pawn, SPACE), here)
        clauses = (
            logic.Clause(owner, _players(span), is_other),
            logic.Clause(pawn, builtin(Builtin.PAWNS_OF, list_of(PAWN), owner), is_here),
        )
        return logic.Comprehension(list_of(PAWN), span, pawn, clauses)

    slots = (named_local(PLAYER, "player", 0, span), named_local(SPACE, "space", SPACE_SLOT, span))
    return _use(names, "other_pawns", span, slots, listed)


def named_local(of: Type, name: str, number: int, near: Span) -> logic.LocalName:
    """A name that the file does not write. Messages and sentences read it from its place."""
    return logic.LocalName(of, Span(SourceFile(near.file.name, name), 0, len(name)), number)


def _local(names: Names, of: Type, name: str, near: Span) -> logic.LocalName:
    return named_local(of, name, names.new_local(of).number, near)


def _players(span: Span) -> Expr:
    return logic.Status(list_of(PLAYER), span, Fact.PLAYERS)


def _use(names: Names, name: str, span: Span, args: tuple[Expr, ...], body: Callable[..., Expr]) -> Expr:
    """Each is a define, so that a sentence can call it by its name."""
    key = ("built-in", name)
    if key not in names.define_indices:
        parameters = [_local(names, given.type, given.span.text, span) for given in args]
        made = body(*parameters)
        inner = (names.define_sizes[p.define] if isinstance(p, logic.UseDefine) else 1 for p in made.walk())
        names.define_sizes.append(sum(inner) + 1)
        names.define_indices[key] = len(names.defines)
        names.defines.append(Define(name, tuple(p.number for p in parameters), made, is_built_in=True))
    index = names.define_indices[key]
    return logic.UseDefine(names.defines[index].body.type, span, index, args)


def _ranked(names: Names, name: str, span: Span, check: Check) -> Expr:
    player = _local(names, PLAYER, "p", span)
    score = fit(names, _standing(names, player, span, check), NUMBER)
    score = score if name.startswith("leader") else logic.Negate(NUMBER, span, score)
    best = logic.Leaders(list_of(PLAYER), span, score, (logic.Clause(player, _players(span)),))
    return best if name.endswith("s") else builtin(Builtin.FIRST, PLAYER, best)


def _standing(names: Names, player: Expr, span: Span, check: Check) -> Expr:
    for name in (_STANDING, SHOWN + SCORE):
        if name in names.define_nodes or name in names.shown_nodes:
            return call_define(names, name, [player], span, check)
    score = names.members.get((PLAYER, SCORE))
    if isinstance(score, logic.StateOf) and not names.parts.variables[score.variable].each:
        return evolve(score, span=span, holder=player)
    if progress := _progress(names, player, span):
        return progress
    title = f"This game does not say who is ahead, so it has no `{span.text}`."
    hint = f"Say what counts, as in: define {_STANDING}(p) = p.coins"
    names.mistakes.reject(Code.UNKNOWN_NAME, title, span, hint)


def _progress(names: Names, player: Expr, span: Span) -> Expr | None:
    """The steps that a player's pawns still have to go, below 0, if all go one way and it has an end."""
    parts, pawn = names.parts, _local(names, PAWN, "pawn", span)
    ways = {found.track for found in parts.pawns if found.owner is not None}
    if len(ways) != 1 or (parts.routes | parts.tracks)[way := ways.pop()].loops:
        return None
    if route := parts.routes.get(way):
        ends = logic.ForSeat(SPACE, span, player, way, tuple(spaces[-1] for spaces in route.ways))
        to_go = builtin(Builtin.ROUTE_DISTANCE, NUMBER, pawn, ends)
    else:
        end = logic.Literal(SPACE, span, parts.tracks[way].spaces[-1])
        to_go = builtin(Builtin.DISTANCE, NUMBER, fit(names, pawn, SPACE), end)
    each = logic.Clause(pawn, builtin(Builtin.PAWNS_OF, list_of(PAWN), player))
    total = builtin(Builtin.SUM, NUMBER, logic.Comprehension(list_of(NUMBER), span, to_go, (each,)))
    return logic.Negate(NUMBER, span, total)
