"""The events that every game has. They come first among its events, in this order."""

from rulekit.model.game import Event, Slot
from rulekit.model.logic import Announce, Effect, Stmt, effect_of
from rulekit.model.types import NUMBER, PAWN, PILE, PLAYER, SPACE

_PLAYER, _SPACE, _PILE = Slot("player", PLAYER), Slot("space", SPACE), Slot("pile", PILE)
_MOVE = (Slot("pawn", PAWN), Slot("origin", SPACE), Slot("steps", NUMBER))

BUILTIN_EVENTS = (
    Event(("setup",), (), "setup"),
    Event((_PLAYER, "starts", "a", "turn"), (_PLAYER,), "starts"),
    Event((_PLAYER, "takes", "a", "turn"), (_PLAYER,), "takes"),
    Event((_PLAYER, "ends", "a", "turn"), (_PLAYER,), "ends"),
    Event(("round", "ends"), (), "round_ends"),
    Event(("the", "game", "ends"), (), "game_ends"),
    Event((_PILE, "runs", "out"), (_PILE,), "runs_out"),
    Event((_PLAYER, "leaves", _SPACE), (_PLAYER, _SPACE, *_MOVE), "leaves"),
    Event((_PLAYER, "enters", _SPACE), (_PLAYER, _SPACE, *_MOVE), "enters"),
    Event((_PLAYER, "lands", "on", _SPACE), (_PLAYER, _SPACE, *_MOVE), "lands"),
    Event((_PLAYER, "overshoots"), (_PLAYER, _SPACE, *_MOVE, Slot("spare", NUMBER)), "overshoots"),
)
MOVEMENT = ("leaves", "enters", "lands", "overshoots")
SPACE_SLOT, PAWN_SLOT = 1, 2
_RAISED_WITH = {
    **dict.fromkeys(("leaves", "enters", "overshoots"), Effect.RAISES_WALK),
    "lands": Effect.RAISES_LANDING,
    "runs_out": Effect.RAISES_RUNS_OUT,
}


def events_raised_by(statement: Stmt) -> list[int]:
    """The events that a rule's statement may raise by itself."""
    if isinstance(statement, Announce):
        return [statement.event]
    effect = effect_of(statement)
    return [
        n for n, event in enumerate(BUILTIN_EVENTS) if effect & _RAISED_WITH.get(event.builtin, Effect.NONE)
    ]
