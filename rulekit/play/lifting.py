"""Finds the piece that a player has picked, and is now to find a place for. To undo is to put it down."""

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick
from rulekit.engine.steps import Mention
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import statements_in
from rulekit.model.types import CARD, PAWN, PILE, PLAYER, SPACE
from rulekit.view.data import Option
from rulekit.view.narrator import history_of
from rulekit.view.options import options_of


def lifted(machine: Machine, request: Pick) -> Option | None:
    """The player's latest pick, if all that has happened since is that the rules have taken the piece up."""
    if request.type not in (SPACE, PILE) or request.several:
        return None
    has_changed = False
    for step in reversed(machine.steps):
        if (step.to is not None or step.kind == "decline") and not history_of(
            machine, [step], [request.seat]
        ):
            continue
        if step.kind not in ("rule", "event", "set"):
            break
        has_changed |= step.kind == "set"
    else:
        return None
    if step.form != "chosen" or step.facts["who"] != Mention(PLAYER, request.seat):
        return None
    game, choice, what = machine.game, step.event[1], step.facts["what"]
    if game.choices[choice] not in (SPACE, PAWN, PILE, CARD) or len(step.event) != 4:
        return None
    if has_changed and not _is_inside(game, request.choice, choice):
        return None
    picked = what[0].card if isinstance(what, tuple) else what.value
    return None if isinstance(picked, tuple) else options_of(machine, (request.seat,), choice, [picked])[0]


def _is_inside(game: Game, inner: str, outer: str) -> bool:
    around = (
        found for found in game.statements() if isinstance(found, logic.Choose) and found.choice == outer
    )
    within = (found for choice in around for found in statements_in(choice.body))
    return inner != outer and any(
        isinstance(found, logic.Choose) and found.choice == inner for found in within
    )
