"""The names that every game has, alone or after a dot."""

from rulekit.loader.scope import Names, Scope
from rulekit.loader.typecheck.counters import COUNTERS
from rulekit.model.builtin_events import MOVEMENT
from rulekit.model.logic import Builtin
from rulekit.model.types import (
    BOX,
    CARD,
    GAME,
    NONE,
    NUMBER,
    PAWN,
    PLAYER,
    SPACE,
    YESNO,
    Type,
    list_of,
)

CONSTANTS: dict[str, tuple[Type, int | None]] = {
    "yes": (YESNO, True),
    "no": (YESNO, False),
    "true": (YESNO, True),
    "false": (YESNO, False),
    "none": (NONE, None),
    "box": (BOX, 0),
    "game": (GAME, 0),
}
STATUS = {
    "players": list_of(PLAYER),
    "winners": list_of(PLAYER),
    "current_player": PLAYER,
    "next_player": PLAYER,
    "turn_number": NUMBER,
    "round_number": NUMBER,
    "game_over": YESNO,
}
RANKS = {"leader": PLAYER, "leaders": list_of(PLAYER), "straggler": PLAYER, "stragglers": list_of(PLAYER)}
BUILTIN_MEMBERS = {
    (PLAYER, "seat"): (Builtin.SEAT_NUMBER, NUMBER),
    (PLAYER, "place"): (Builtin.PLACE_OF, NUMBER),
    (PLAYER, "finished"): (Builtin.FINISHED, YESNO),
    (PLAYER, "missing_turn"): (Builtin.MISSING_TURN, YESNO),
    (PLAYER, "sitting_out"): (Builtin.SITTING_OUT, YESNO),
    (PLAYER, "pawns"): (Builtin.PAWNS_OF, list_of(PAWN)),
    (PAWN, "owner"): (Builtin.PAWN_OWNER, PLAYER),
    (SPACE, "column"): (Builtin.COLUMN_NUMBER, NUMBER),
    (SPACE, "row"): (Builtin.ROW_NUMBER, NUMBER),
    (SPACE, "number"): (Builtin.SPACE_NUMBER, NUMBER),
}


def table_words(scope: Scope) -> dict[str, Type]:
    """Those in reach. They are the last thing that a name can mean."""
    moves = scope.event and scope.event.builtin in MOVEMENT
    return {
        **(RANKS if scope.role not in ("constant", "row") else {}),
        **({"other_pawns": list_of(PAWN)} if moves else {}),
        **(dict.fromkeys(COUNTERS, NUMBER) if scope.count else {}),
    }


def has_member(names: Names, holder: Type, name: str) -> bool:
    return holder == PAWN or name in members_of(names, holder)


def members_of(names: Names, holder: Type) -> list[str]:
    held = [name for owner, name in [*names.members, *BUILTIN_MEMBERS] if owner == holder]
    implied = names.parts.card_sets if holder == BOX else ["number"] * holder.is_kind
    implied = [*implied, *names.parts.face_columns] if holder == CARD else implied
    return [*held, *names.parts.columns_of(holder), *implied]
