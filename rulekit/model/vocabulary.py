"""What a name means in an expression, alone or after a dot, and what to say if it means nothing."""

from typing import NoReturn

from attrs import evolve

from rulekit.diagnostics import Code, closest
from rulekit.model.coercion import builtin, fit, mismatch, present
from rulekit.model.logic import BOX_HOLDER, Expr, Op
from rulekit.model.names import Names, Scope
from rulekit.model.types import (
    BOX,
    CARD,
    GAME,
    NONE,
    NUMBER,
    PAWN,
    PILE,
    PLAYER,
    SPACE,
    TEXT,
    YESNO,
    Type,
    list_of,
)
from rulekit.spans import Span
from rulekit.syntax.tree import Node

_CONSTANTS: dict[str, tuple[Type, int | None]] = {
    "yes": (YESNO, True),
    "no": (YESNO, False),
    "true": (YESNO, True),
    "false": (YESNO, False),
    "none": (NONE, None),
    "box": (BOX, BOX_HOLDER),
    "game": (GAME, 0),
}
_STATUS = {
    "players": list_of(PLAYER),
    "winners": list_of(PLAYER),
    "current_player": PLAYER,
    "next_player": PLAYER,
    "turn_number": NUMBER,
    "round_number": NUMBER,
    "game_over": YESNO,
}
_BUILTIN_MEMBERS = {
    (PLAYER, "seat"): NUMBER,
    (PLAYER, "place"): NUMBER,
    (PLAYER, "finished"): YESNO,
    (PLAYER, "missing_turn"): YESNO,
    (PLAYER, "pawns"): list_of(PAWN),
    (PAWN, "owner"): PLAYER,
    (SPACE, "number"): NUMBER,
}
_OUT_OF_REACH = {
    "player": "Nothing here says which player is meant. Use `current_player`, or `for p in players`.",
    "pawn": "`pawn` is known in rules about movement. Elsewhere, write `player.pawn`.",
    "space": "`space` is known in rules about movement. Elsewhere, write `player.pawn.space`.",
    "card": "Name the card first, as in `draw card from ...`, or use an event with a `{card}`.",
    "origin": "`origin` is known only in rules about movement.",
    "steps": "`steps` is known only in rules about movement.",
    "spare": "`spare` is known only under `when player overshoots`.",
    "everyone": "Go through them one by one, with `for p in players:`.",
    "everybody": "Go through them one by one, with `for p in players:`.",
    "others": "Write `for p in players if p is not player`.",
    **dict.fromkeys(("back", "backwards"), "To walk back, write: move player.pawn by -3"),
    **dict.fromkeys(("ahead", "forward", "forwards"), "To walk on, write: move player.pawn by 3"),
    "you": "Write `player`.",
}
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DECLARE_IT = "Declare it first, with `setting`, `let`, `each player has:` or `the game has:`."


def knows(names: Names, name: str, scope: Scope) -> bool:
    return any(
        name in place for place in (scope.locals, names.values, names.define_nodes, _CONSTANTS, _STATUS)
    )


def look_up(names: Names, node: Node, scope: Scope) -> Expr:
    """Any name but a define's."""
    name, span = node.name, node.span
    if local := scope.locals.get(name):
        return Expr(Op.LOCAL, local.type, span, value=local.number, optional=local.optional)
    names.used.add(name)
    if meaning := names.values.get(name):
        return evolve(meaning, span=span)
    if name in _CONSTANTS:
        of, value = _CONSTANTS[name]
        return Expr(Op.CONST, of, span, value=value, optional=of == NONE)
    if name in _STATUS:
        return Expr(Op.STATUS, _STATUS[name], span, value=name)
    refuse_name(names, node, scope)


def refuse_name(names: Names, node: Node, scope: Scope) -> NoReturn:
    if node.name not in names.mistakes.excused and (hint := _where_to_find(names, node.name, scope)):
        names.mistakes.reject(Code.UNKNOWN_NAME, f"`{node.text}` is not known here.", node.span, hint)
    known = [*scope.locals, *names.values, *names.define_nodes, *_CONSTANTS, *_STATUS]
    otherwise = (
        "Here it takes a plain value, such as `6` or `yes`." if scope.role == "constant" else _DECLARE_IT
    )
    if scope.role != "constant" and (held := closest(node.name, _members_of(names, PLAYER))):
        otherwise = f"Did you mean `player.{held}`?"
    names.mistakes.unknown(f"Nothing here is called `{node.text}`.", node.span, known, otherwise=otherwise)


def _where_to_find(names: Names, name: str, scope: Scope) -> str:
    if name in _NUMBER_WORDS:
        return f"Write it in digits: {_NUMBER_WORDS.index(name)}"
    if scope.role == "row" and name in ("card", "space"):
        return "Name the columns alone. These are: " + ", ".join(scope.locals) + "."
    if scope.role in ("row", "constant"):
        return ""
    if name in names.around_choices.get(scope.choice, ()):
        return _for_a_bot(names, name, scope.choice)
    holders = [(called, local.type) for called, local in reversed(list(scope.locals.items()))]
    holders.sort(key=lambda holder: holder[0] != "player")
    for called, holder in [*holders, *((known.name, known) for known in (PLAYER, CARD, SPACE))]:
        if (holder, name) in names.members or name in names.parts.columns_of(holder):
            return f"Say whose it is, as in `{called}.{name}`."
    if name in names.parts.dice:
        return f"Roll it first, as in `roll n with {name}`, and then use `n`."
    return _OUT_OF_REACH.get(name, "")


def _for_a_bot(names: Names, name: str, choice: str) -> str:
    if names.choices[choice][0] != YESNO:
        return (
            f"A bot sees the option, which it names itself: `at {choice} choose x if ...`. "
            "For the rule's other names, keep them in state, under `the game has:`."
        )
    return (
        f"A bot does not see the rule's names. Make `{name}` the option, in the rule and in the bot:\n"
        f"  player may choose x from [{name}] as {choice}:\n"
        f"  at {choice} choose x if ..."
    )


def member(names: Names, holder: Expr, name: Node, span: Span) -> Expr:
    key, holder = (holder.type, name.name), present(holder)
    if meaning := names.members.get(key):
        return evolve(meaning, span=span, args=(holder,))
    if column := names.parts.columns_of(holder.type).get(name.name):
        if column.type == TEXT:
            hint = f"Declare its words as a `kind`, or give its heading a type: `{name.text}: space`."
            names.mistakes.reject(Code.WRONG_TYPE, f"The column `{name.text}` is only text.", name.span, hint)
        names.columns_read.add(key)
        optional = column.type not in (NUMBER, YESNO) and not column.type.item
        return Expr(Op.COLUMN, column.type, span, (holder,), name.name, optional)
    if holder.type.is_kind and name.name == "number":
        return Expr(Op.COLUMN, NUMBER, span, (holder,), "number")
    if holder.type == BOX and (cards := names.parts.card_sets.get(name.name)):
        return builtin("pile_size", NUMBER, Expr(Op.CONST, PILE, span, value=cards.box))
    if key in _BUILTIN_MEMBERS:
        return Expr(Op.BUILTIN, _BUILTIN_MEMBERS[key], span, (holder,), "." + name.name, key[1] == "owner")
    if holder.type == PAWN:
        space = fit(names, holder, SPACE)
        if name.name == "space":
            return evolve(space, span=span)
        if (SPACE, name.name) in names.members or name.name in ("number", *names.parts.space_columns):
            return member(names, space, name, span)
    _refuse_member(names, holder, name)


def _refuse_member(names: Names, holder: Expr, name: Node) -> NoReturn:
    known = _members_of(names, holder.type)
    if holder.type == PAWN:
        known += ["space", *_members_of(names, SPACE)]
    if not known and name.name not in names.mistakes.excused:
        is_list = holder.type == PILE or holder.type.item
        hint = "Use a function, such as `size({})` or `top({})`." if is_list else ""
        if holder.type == NUMBER and names.parts.tracks and name.name in _members_of(names, SPACE):
            track = next(iter(names.parts.tracks))
            hint = f"A range holds plain numbers. For spaces, write as in `for s in {track} if s in 3 to 9`."
        mismatch(names, holder, f"something with `{name.text}`", hint)
    title = f"{str(holder.type).capitalize()} has nothing called `{name.text}`."
    names.mistakes.unknown(title, name.span, known)


def _members_of(names: Names, holder: Type) -> list[str]:
    held = [name for owner, name in [*names.members, *_BUILTIN_MEMBERS] if owner == holder]
    implied = names.parts.card_sets if holder == BOX else ["number"] * holder.is_kind
    return [*held, *names.parts.columns_of(holder), *implied]
