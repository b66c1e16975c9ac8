"""Builds what players, spaces, kinds and the game itself have: piles, pawns and state."""

from collections.abc import Sequence

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.loader.scope import Names, anyone
from rulekit.loader.typecheck.expressions import ExpressionChecker
from rulekit.loader.variants.declarations import Declaration
from rulekit.model import logic
from rulekit.model.components import Pawn, Pile, Variable, holder_count
from rulekit.model.types import (
    CARD,
    GAME,
    NONE,
    NUMBER,
    PAWN,
    PILE,
    PLAYER,
    SPACE,
    YESNO,
    Type,
    empty_value,
    kind_type,
)
from rulekit.syntax.common_slips import INSTEAD_OF_A_LIST
from rulekit.syntax.tree import Node

_SIGHTS = {
    "absent": "down",
    "face_down": "down",
    "known_to_owner": "down",
    "face_up": "up",
    "seen_by_owner": "owner",
}


def build_holding(names: Names, declaration: Declaration) -> None:
    node, holder = declaration.node, _holder(names, declaration.holder)
    name = node[1] if node.kind == "pawns" else node[0]
    if name.name in (*names.parts.columns_of(holder), *(names.parts.face_columns if holder == CARD else ())):
        names.mistakes.reject(Code.DECLARED_TWICE, f"`{name.text}` is a column already.", name.span)
    if holder == PLAYER and name.name in names.parts.tokens:
        hint = "Take this line out. To hand some out, `give` them in a rule that says `when setup:`."
        names.mistakes.reject(
            Code.DECLARED_TWICE, f"Every player can hold `{name.text}` already.", name.span, hint
        )
    if holder == CARD:
        _check_for_cards(names, node)
    count = holder_count(names.parts, holder, names.most_players)
    if count * (len(names.members) + 1) > limits.HOLDINGS:
        names.mistakes.too_much("There is too much to keep track of.", limits.HOLDINGS, name.span)
    meaning = {"pile": _pile, "pawns": _pawns, "state": _state}[node.kind](names, node, holder, count)
    meaning = evolve(meaning, span=name.span)
    names.declare_member(holder, declaration.name, meaning)
    if holder == GAME:
        names.declare(declaration.name, evolve(meaning, holder=logic.Literal(GAME, name.span, 0)))


def _check_for_cards(names: Names, node: Node) -> None:
    mistakes = names.mistakes
    if not names.parts.card_sets:
        mistakes.reject_if_explained("cards", node.span)
        mistakes.reject(Code.MISPLACED, "This game has no cards.", node.span, "Declare some with `cards`.")
    if node.kind != "state" or node[1]:
        hint = "A card has plain state, such as `tired = no`. Tokens need no line: `give 1 wound to card`."
        mistakes.reject(Code.MISPLACED, "A card cannot have this.", node.span, hint)
    if node[4]:
        hint = "Leave out `seen by owner`."
        mistakes.reject(
            Code.MISPLACED, "A card's state is seen by those who see its face.", node[4].span, hint
        )
    if node[2].name == "card":
        hint = "Give both cards the same number, as in `pair = 0`, or put them in a pile of their own."
        mistakes.reject(Code.WRONG_TYPE, "A card's state cannot hold another card.", node[2].span, hint)


def _holder(names: Names, each: Node | None) -> Type:
    if each is None or each.kind == "the_game":
        return GAME
    holder = names.type_named(each[0])
    if holder not in (PLAYER, PAWN, SPACE, CARD) and not holder.is_kind:
        hint = "Players, pawns, spaces, cards and the values of a kind can."
        names.mistakes.reject(
            Code.WRONG_TYPE, f"{str(holder).capitalize()} cannot have things.", each.span, hint
        )
    return holder


def _pile(names: Names, node: Node, holder: Type, count: int) -> logic.Member:
    parts, mistakes = names.parts, names.mistakes
    name, cards, sight = node
    if cards and cards.name not in parts.card_sets:
        mistakes.unknown(f"There are no cards called `{cards.text}`.", cards.span, parts.card_sets)
    if cards and (holder != GAME or any(pile.starts_with == cards.name for pile in parts.piles)):
        hint = "Leave out `of`, and deal the cards in a rule."
        mistakes.reject(Code.MISPLACED, "Cards can begin in only one pile.", cards.span, hint)
    if sight.kind == "showing" and sight[0].name not in ("front", "back"):
        mistakes.unknown(f"A card has no side called `{sight[0].text}`.", sight[0].span, ("front", "back"))
    if sight.kind in ("seen_by_owner", "known_to_owner") and holder != PLAYER:
        hint = "Declare it under `each player has:`."
        mistakes.reject(Code.MISPLACED, "This pile has no owner to see it.", sight.span, hint)
    seen = _SIGHTS.get(sight.kind) or sight[0].name
    first = len(parts.piles)
    starts_with = cards.name if cards else None
    pile = Pile(name.name, holder, 0, seen, node.span, starts_with, is_known=sight.kind == "known_to_owner")
    parts.piles += [evolve(pile, owner=owner) for owner in range(count)]
    return logic.Held(PILE, node.span, anyone(holder, node.span), first, 1)


def _pawns(names: Names, node: Node, holder: Type, count: int) -> logic.Member:
    parts, mistakes = names.parts, names.mistakes
    number, name, track = node
    each = int(number.text) if number else 1
    if holder not in (PLAYER, GAME):
        mistakes.reject(Code.MISPLACED, "Only players and the game have pawns.", node.span)
    route = parts.routes.get(track.name)
    mistakes.look_up("track", track, parts.tracks | parts.routes)
    if route and holder != PLAYER:
        hint = "Put this pawn on a track, or declare it under `each player has:`."
        mistakes.reject(
            Code.MISPLACED, "A route is a seat's way, and the game has no seat.", track.span, hint
        )
    if each > limits.PAWNS_EACH:
        mistakes.too_much("These are too many pawns.", limits.PAWNS_EACH, number.span)
    if each < 1 or (each > 1 and (name.name != "pawns" or holder != PLAYER)):
        hint = (
            f"Write `2 pawns on {track.text}` under `each player has:`, or give each pawn a line and a name."
        )
        if holder == GAME and each > 1:
            hint = (
                f"Give each a line and a name, as in `{name.text}_1 on {track.text}`, and list them: "
                f"`define {name.text} = [{name.text}_1, {name.text}_2{', ...' * (each > 2)}]`.\n"
                "For many pieces that are alike, declare a count under `each space has:`."
            )
        mistakes.reject(Code.BAD_VALUE, "These pawns cannot be told apart.", node.span, hint)
    first = len(parts.pawns)
    for owner in range(count):
        for ordinal in range(1, each + 1) if each > 1 else [0]:
            called = "pawn" if name.name == "pawns" else name.name
            start = route.ways[owner][0] if route else parts.tracks[track.name].spaces[0]
            parts.pawns.append(
                Pawn(called, owner if holder == PLAYER else None, track.name, start, node.span, ordinal)
            )
    return logic.Held(PAWN, node.span, anyone(holder, node.span), first, each)


def _names_a_list(names: Names, node: Node) -> bool:
    meaning = names.values.get(node.name)
    return bool(meaning.type.item) if meaning else node.name == "players"


def _keys(names: Names, each: Node, holder: Type) -> tuple[Type, Sequence[int]]:
    """The type and the values that `for each` stands for."""
    parts = names.parts
    if holder == GAME:
        called = "space" if each.name in parts.tracks else each.text
        hint = f"Declare it under `each {called} has:`, without `for each`."
        names.mistakes.reject(Code.MISPLACED, "The game's own state needs no `for each`.", each.span, hint)
    if each.name in parts.kinds:
        return kind_type(each.name), range(len(parts.kinds[each.name].values))
    if each.name in parts.tracks:
        return SPACE, parts.tracks[each.name].spaces
    if each.name != "player":
        title = f"`for each` takes a kind, a track or `player`, and `{each.text}` is none of them."
        names.mistakes.unknown(title, each.span, [*parts.kinds, *parts.tracks, "player"])
    return PLAYER, range(names.most_players)


def _state(names: Names, node: Node, holder: Type, count: int) -> logic.Member:
    name, each, type_name, start, secret = node
    if secret and holder != PLAYER:
        hint = "Declare it under `each player has:`."
        names.mistakes.reject(Code.MISPLACED, "This has no owner to see it.", secret.span, hint)
    key_type, keys = _keys(names, each, holder) if each else (None, range(1))
    if count * len(keys) * (len(names.members) + 1) > limits.HOLDINGS:
        names.mistakes.too_much("There is too much to keep track of.", limits.HOLDINGS, name.span)
    says_list = type_name.name == "list" and "list" not in names.kind_values
    if says_list or start.kind in ("list", "comprehension", "every_value") or _names_a_list(names, start):
        names.mistakes.reject(
            Code.WRONG_TYPE, f"`{name.text}` cannot be a list.", node.span, INSTEAD_OF_A_LIST
        )
    of = names.type_named(type_name) if type_name else None
    initial = ExpressionChecker(names).constant(start, of) if start else None
    of = of or (initial.type if initial else NONE)
    if of == NONE or of.item or not (type_name or of in (NUMBER, YESNO, SPACE) or of.is_kind):
        hint = (
            f"Write `{name.text} = 0`, `{name.text} = no`, or with a type, `{name.text}: player = none`.\n"
            f"For cards, write `pile {name.text}`."
        )
        names.mistakes.reject(Code.WRONG_TYPE, f"It is not clear what `{name.text}` holds.", node.span, hint)
    value = initial.value if initial else empty_value(of)
    assert value is None or isinstance(value, int)
    names.parts.variables.append(
        Variable(name.name, holder, of, value, node.span, key_type, keys, bool(secret))
    )
    index = len(names.parts.variables) - 1
    return logic.StateOf(of, node.span, anyone(holder, node.span), index, optional=of not in (NUMBER, YESNO))
