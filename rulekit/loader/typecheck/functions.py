"""Checks calls of the built-in functions."""

from attrs import evolve

from rulekit.base.diagnostics import Code
from rulekit.base.spans import Span
from rulekit.loader.scope import Names, Scope
from rulekit.loader.typecheck.coercion import as_list, builtin, common_type, fit, mismatch, present
from rulekit.model import logic
from rulekit.model.components import DIRECTION
from rulekit.model.logic import Builtin, Expr, argument_of
from rulekit.model.types import CARD, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, kind_type, list_of

USAGE = {
    "abs": "abs(number)",
    "ahead": "ahead(player.pawn, 3)",
    "all": "all(p.score > 0 for p in players)",
    "any": "any(p.score > 0 for p in players)",
    "bottom": "bottom(pile)",
    "count": "count(p for p in players if p.score > 0)",
    "distance": "distance(space, space)",
    "distinct": "distinct(list)",
    "first": "first(list)",
    "item": "item(list, 2)",
    "known": "known(player, deck)",
    "last": "last(list)",
    "leaders": "leaders(p.score for p in players)",
    "line": "line(space, north, 4)",
    "max": "max(a, b)",
    "min": "min(a, b)",
    "neighbours": "neighbours(space)",
    "next": "next(player)",
    "old": "old(player.score)",
    "previous": "previous(player)",
    "random": "random(list)",
    "reachable": "reachable(space, [s for s in board if s.stone is player])",
    "reversed": "reversed(list)",
    "seat": "seat(1)",
    "size": "size(pile)",
    "sorted": "sorted(list)",
    "sum": "sum(p.score for p in players)",
    "top": "top(pile)",
}
NAMES = tuple(USAGE)
ELSEWHERE = {
    "roll": "Roll on a line of its own, as in `roll n with d6`, and then use `n`.",
    "neighbors": "Did you mean `neighbours`?",
    "adjacent": "For the spaces next to one, write `neighbours(space)`.",
    "len": "Did you mean `size`?",
    "length": "Did you mean `size`?",
}

_SIGNATURES: dict[str, tuple[tuple[Type, ...], Type]] = {
    "abs": ((NUMBER,), NUMBER),
    "all": ((list_of(YESNO),), YESNO),
    "any": ((list_of(YESNO),), YESNO),
    "distance": ((SPACE, SPACE), NUMBER),
    "ahead": ((PAWN, NUMBER), SPACE),
    "known": ((PLAYER, PILE), list_of(CARD)),
    "line": ((SPACE, kind_type(DIRECTION), NUMBER), list_of(SPACE)),
    "neighbours": ((SPACE,), list_of(SPACE)),
    "reachable": ((SPACE, list_of(SPACE)), list_of(SPACE)),
    "next": ((PLAYER,), PLAYER),
    "previous": ((PLAYER,), PLAYER),
    "seat": ((NUMBER,), PLAYER),
    "sum": ((list_of(NUMBER),), NUMBER),
}


def check_call(names: Names, name: str, args: list[Expr], span: Span, scope: Scope) -> Expr:
    if name in ("min", "max") and len(args) > 1:
        items = tuple(present(item) for item in common_type(names, args))
        return _extreme(names, name, logic.ListOf(list_of(items[0].type), span, items))
    if name == "item" and len(args) == 2:
        listed, of = as_list(names, args[0])
        return builtin(Builtin.ITEM, of, listed, fit(names, args[1], NUMBER), optional=True)
    parameters, result = _SIGNATURES.get(name, ((), None))
    if name == "leaders" and len(args) == 1 and isinstance(args[0], logic.Comprehension):
        return _leaders(names, args[0])
    if name in ("item", "leaders") or len(args) != max(1, len(parameters)):
        names.mistakes.reject(Code.WRONG_TYPE, f"`{name}` is used as in `{USAGE[name]}`.", span)
    if name == "line" and not (DIRECTION in names.built_in and names.parts.kinds[DIRECTION].is_built_in):
        hint = (
            "Declare one as in `track board 1 to 42 in rows of 7`, and call no kind of your own `direction`."
        )
        names.mistakes.reject(
            Code.MISPLACED, "`line` needs a track in rows, with its directions.", span, hint
        )
    if name == "distance" and args[0].type == PAWN and names.parts.routes:
        return builtin(Builtin.ROUTE_DISTANCE, NUMBER, present(args[0]), fit(names, args[1], SPACE))
    if result:
        fitted = (fit(names, *pair) for pair in zip(args, parameters, strict=True))
        call = evolve(builtin(_function(name), result, *fitted, optional=name == "ahead"), span=span)
        return refuse_memory_in_rules(names, call, scope)
    if name == "old":
        if not scope.remembers:
            hint = "It is for a law's `after` block, and for an example's `expect` after a `when`."
            names.mistakes.reject(Code.MISPLACED, "`old` has no earlier moment to look at here.", span, hint)
        if args[0].type == PILE:
            args = [as_list(names, args[0])[0]]
        return logic.Old(args[0].type, span, args[0], optional=args[0].optional)
    if name == "random" and scope.role != "rule":
        names.mistakes.reject(
            Code.MISPLACED, f"`random` is for rules. A {scope.role} leaves nothing to chance.", span
        )
    return _on_a_list(names, name, args[0])


def asks_memory(names: Names, expr: Expr) -> bool:
    is_through_define = isinstance(expr, logic.UseDefine) and expr.define in names.defines_asking_memory
    return is_through_define or bool(argument_of(Builtin.KNOWN, expr))


def refuse_memory_in_rules(names: Names, expr: Expr, scope: Scope) -> Expr:
    if scope.role == "rule" and asks_memory(names, expr):
        hint = "It is for bots, laws and examples. What a rule needs to know, keep in state."
        names.mistakes.reject(Code.MISPLACED, "A rule cannot ask what a player remembers.", expr.span, hint)
    return expr


def _on_a_list(names: Names, name: str, argument: Expr) -> Expr:
    if argument.type == PILE:
        if name in ("size", "count"):
            return builtin(Builtin.PILE_SIZE, NUMBER, present(argument))
        if name in ("top", "first", "bottom", "last"):
            end = Builtin.TOP if name in ("top", "first") else Builtin.BOTTOM
            return builtin(end, CARD, present(argument), optional=True)
    items, of = as_list(names, argument)
    match name:
        case "size" | "count":
            return builtin(Builtin.SUM if name == "count" and of == YESNO else Builtin.LENGTH, NUMBER, items)
        case "first" | "top":
            return builtin(Builtin.FIRST, of, items, optional=True)
        case "last" | "bottom":
            return builtin(Builtin.LAST, of, items, optional=True)
        case "random":
            return builtin(Builtin.RANDOM, of, items)
        case "min" | "max":
            return _extreme(names, name, items)
        case "sorted":
            _ranked(names, items, of)
    return builtin(_function(name), items.type, items)


def _ranked(names: Names, expr: Expr, of: Type) -> None:
    if not (of == NUMBER or of.is_kind):
        examples = {SPACE: "space.number", PAWN: "p.pawn.number", CARD: "card.value", PLAYER: "p.seat"}
        hint = f"Use something of each, such as `{examples[of]}`." if of in examples else ""
        mismatch(names, expr, "something with an order, such as a number,", hint)


def _extreme(names: Names, name: str, items: Expr) -> Expr:
    assert items.type.item
    _ranked(names, items, items.type.item)
    return builtin(_function(name), items.type.item, items, optional=not isinstance(items, logic.ListOf))


def _leaders(names: Names, scores: logic.Comprehension) -> Expr:
    """The leaders are among what the first `for` runs over."""
    score = scores.element
    _ranked(names, score, NUMBER if score.type == YESNO else score.type)
    return logic.Leaders(list_of(scores.clauses[0].name.type), scores.span, score, scores.clauses)


def _function(name: str) -> Builtin:
    return Builtin.PLAYER_IN_SEAT if name == "seat" else Builtin[name.upper()]
