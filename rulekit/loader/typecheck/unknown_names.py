"""Refuses a name that means nothing, and says what may have been meant."""

import re
from collections.abc import Callable
from typing import NoReturn

from attrs import evolve

from rulekit.base.diagnostics import Code, Fix, closest, respelling
from rulekit.base.spans import Span
from rulekit.loader.scope import Names, Scope
from rulekit.loader.typecheck.builtin_names import CONSTANTS, STATUS, has_member, members_of, table_words
from rulekit.loader.typecheck.coercion import mismatch
from rulekit.model import logic
from rulekit.model.logic import Expr
from rulekit.model.types import (
    CARD,
    NUMBER,
    PAWN,
    PILE,
    PLAYER,
    SPACE,
    YESNO,
    Type,
)
from rulekit.syntax.common_slips import NUMBER_WORDS
from rulekit.syntax.tree import Node

_OUT_OF_REACH = {
    "player": "Nothing here says which player is meant. Use `current_player`, or `for p in players`.",
    "pawn": "`pawn` is known in rules about movement. Elsewhere, write `player.pawn`.",
    "space": "`space` is known in rules about movement. Elsewhere, write `player.pawn.space`.",
    "card": "Name the card first, as in `draw card from ...`, or use an event with a `{card}`.",
    "origin": "`origin` is known only in rules about movement.",
    "steps": "`steps` is known only in rules about movement.",
    "spare": "`spare` is known only under `when player overshoots`.",
    **dict.fromkeys(
        ("north", "south"), "Only a track in rows of squares has this direction. Hexagons lack it."
    ),
    "everyone": "Go through them one by one, with `for p in players:`.",
    "everybody": "Go through them one by one, with `for p in players:`.",
    **dict.fromkeys(
        ("other", "other_pawn", "that", "them", "opponent", "victim"),
        "Under `when player lands on another pawn`, that pawn is `other_pawn` and its player is `other`.\n"
        "Elsewhere, there are `next_player`, `leader` and `straggler`.",
    ),
    "others": "Write `for p in players if p is not player`.",
    **dict.fromkeys(("back", "backwards"), "To walk back, write: move player.pawn by -3"),
    **dict.fromkeys(("ahead", "forward", "forwards"), "To walk on, write: move player.pawn by 3"),
}
_DECLARE_IT = "Declare it first, with `setting`, `let`, `each player has:` or `the game has:`."


def refuse_name(
    names: Names, node: Node, scope: Scope, fits: Callable[[Type], bool] = lambda _: True
) -> NoReturn:
    """A name is offered only if its type `fits`, so that taking it leads to no other mistake."""
    mistakes, span = names.mistakes, node.span
    names.lookups[span] = scope
    if node.name not in mistakes.excused:
        title = f"`{node.text}` is not known here."
        if offer := _other_words(names, node.name, scope, is_number=fits(NUMBER)):
            mistakes.reject(
                Code.UNKNOWN_NAME, title, span, f"{offer[0]} `{offer[1]}`.", fix=Fix(span, offer[1])
            )
        if hint := _where_to_find(names, node, scope):
            mistakes.reject(Code.UNKNOWN_NAME, title, span, hint)
    title = f"Nothing here is called `{node.text}`."
    types = {
        **table_words(scope),
        **{name: of for name, of in STATUS.items() if scope.role not in ("constant", "row")},
        **{name: of for name, (of, _) in CONSTANTS.items()},
        **{name: meaning.type for name, meaning in names.values.items()},
        **{name: local.type for name, local in scope.locals.items()},
    }
    known = [name for name, of in types.items() if fits(of)]
    known += [name for name, define in names.define_nodes.items() if not define[1].children]
    mistakes.reject_if_explained(node.name, span)
    owned = [name for (holder, name), it in names.members.items() if holder == PLAYER and fits(it.type)]
    if "player" in scope.locals and not respelling(span, known) and (held := closest(node.name, owned)):
        fix = Fix(span, f"player.{held}")
        mistakes.reject(Code.UNKNOWN_NAME, title, span, f"Did you mean `{fix.text}`?", fix=fix)
    otherwise = (
        "Here it takes a plain value, such as `6` or `yes`." if scope.role == "constant" else _DECLARE_IT
    )
    if piles := [name for name, of in types.items() if of == PILE and fits(PILE) and not fits(NUMBER)]:
        otherwise = f"The game's piles are: {', '.join(piles[:20])}."
    mistakes.unknown(title, span, known, otherwise=otherwise)


def _other_words(names: Names, name: str, scope: Scope, *, is_number: bool) -> tuple[str, str] | None:
    """The beginning of a hint, and what to write in the place of the name."""
    if name in NUMBER_WORDS and is_number:
        return "Write it in digits:", str(NUMBER_WORDS.index(name))
    if scope.role in ("row", "constant") or name in names.around_choices.get(scope.choice, ()):
        return None
    holders = [(called, local.type) for called, local in reversed(list(scope.locals.items()))]
    holders.sort(key=lambda holder: holder[0] != "player")
    for called, holder in holders:
        if (holder, name) in names.members or name in names.parts.columns_of(holder):
            return "Say whose it is, as in", f"{called}.{name}"
        if name.startswith(called) and (holder, rest := name[len(called) :].lstrip("_")) in names.members:
            return "Put a dot between the two words:", f"{called}.{rest}"
    if name in ("bank", "supply"):
        return "Tokens that nobody holds are in the", "box"
    if name == "winner":
        return "Several may win. For the first of them, write", "first(winners)"
    if name in ("that", "them", "opponent", "victim") and "other_pawn" in scope.locals:
        return "The player of that pawn is", "other"
    if name == "you":
        return "Write", "player" if "player" in scope.locals else "current_player"
    return None


def _where_to_find(names: Names, node: Node, scope: Scope) -> str:
    name = node.name
    if scope.role == "row" and name in ("card", "space"):
        return "Name the columns alone. These are: " + ", ".join(scope.locals) + "."
    if scope.role in ("row", "constant"):
        return ""
    if name in names.around_choices.get(scope.choice, ()):
        return _for_a_bot(names, name, scope.choice)
    for holder, whose in ((PLAYER, "current_player"), (CARD, "top(PILE)"), (SPACE, "current_player.pawn")):
        if (holder, name) in names.members or name in names.parts.columns_of(holder):
            return _OUT_OF_REACH.get(name) or f"Say whose it is, as in `{whose}.{name}`."
    if name in names.parts.dice:
        return f"Roll it first, as in `roll n with {name}`, and then use `n`."
    if name not in _OUT_OF_REACH and re.search(
        rf"(?im)^ +(?:let|roll) {name}\b", node.span.file.text[: node.span.start]
    ):
        return "A name from `let` or `roll` lasts only to the end of its block. To keep a value, use state."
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


def refuse_member(names: Names, holder: Expr, name: Node, span: Span) -> NoReturn:
    mistakes, known = names.mistakes, members_of(names, holder.type)
    if holder.type == PAWN:
        known += ["space", *members_of(names, SPACE)]
    title = f"{str(holder.type).capitalize()} has nothing called `{name.text}`."
    mistakes.reject_if_explained(name.name, name.span)
    if holder.type == NUMBER and names.parts.tracks and name.name in members_of(names, SPACE):
        _refuse_number_as_space(names, holder)
    if holder.type == PILE or holder.type.item:
        fix = None
        if name.name in ("size", "length", "count", "top", "bottom", "first", "last"):
            fix = Fix(span, f"{name.name.replace('length', 'size')}({holder.span.text})")
        elif has_member(names, holder.type.item or CARD, name.name):
            fix = Fix(span, f"(one.{name.text} for one in {holder.span.text})")
        hint = f"Write `{fix.text}`." if fix else "Use a function, such as `size({})` or `top({})`."
        mismatch(names, holder, f"something with `{name.text}`", hint, fix=fix)
    if holder.type in (SPACE, PAWN) and name.name in ("links", "neighbours", "neighbors"):
        fix = Fix(span, f"neighbours({holder.span.text})")
        mistakes.reject(Code.UNKNOWN_NAME, title, name.span, f"Write `{fix.text}`.", fix=fix)
    if not known:
        mismatch(names, holder, f"something with `{name.text}`", "Leave out the dot and the word after it.")
    if (holder.type, name.name) == (PLAYER, "pawn"):
        own = [pawn.name for pawn in names.parts.pawns if pawn.owner == 0]
        otherwise = (
            f"A player's pawns are: {', '.join(own)}."
            if own
            else "Declare a `track`, and `pawn on TRACK` under `each player has:`."
        )
        mistakes.unknown(title, name.span, own, otherwise=otherwise)
    otherwise = ""
    if holder.type == PLAYER:
        otherwise = f"A player has: {', '.join(known[:20])}.\n"
        otherwise += f"Declare more under `each player has:`, as in `{name.text} = 0`."
    mistakes.unknown(title, name.span, known, otherwise=otherwise)


def _refuse_number_as_space(names: Names, number: Expr) -> NoReturn:
    """Where a loop runs over numbers, it is the loop that is mended, once for all its uses."""
    track = next(iter(names.parts.tracks))
    if not isinstance(number, logic.LocalName) or number.number not in names.clauses:
        fix = Fix(number.span, f"first(s for s in {track} if s.number is {number.span.text})")
        mismatch(names, number, "a space", f"For the space with that number, write `{fix.text}`.", fix=fix)
    name, source, condition = names.clauses[number.number]
    written = (int(part.text) for part in source.walk() if part.kind == "NUMBER")
    track = next((names.parts.spaces[n].track for n in written if n in names.parts.spaces), track)
    text, place = f"{track} if {name.text} in {source.text}", source.span
    if condition:
        text += (
            f" and ({condition.text})"
            if condition.kind in ("either", "conditional")
            else f" and {condition.text}"
        )
        place = evolve(place, end=condition.span.end)
    title = f"`{source.span.headline}` holds plain numbers, and `{name.text}` is used as a space."
    hint = f"For the spaces with those numbers, write `{text}`."
    names.mistakes.reject(Code.WRONG_TYPE, title, source.span, hint, fix=Fix(place, text))
