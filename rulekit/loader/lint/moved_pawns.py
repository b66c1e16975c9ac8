"""Finds rules that overlook that a pawn has moved on."""

from collections.abc import Iterator, Sequence

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.loader.const_eval import Candidates, Unsettled, settle, written_out
from rulekit.model import logic
from rulekit.model.builtin_events import PAWN_SLOT, SPACE_SLOT
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import Builtin, Expr, Stmt, argument_of, is_local, statements_in
from rulekit.model.types import PAWN, SPACE

# Spaces times landing rules. A larger game is not searched, so that loading stays linear.
_MOST_LANDINGS_TRIED = 20_000
_Moves = logic.Move | logic.Jump | logic.Place


def forestalled(game: Game) -> dict[Reaction, str]:
    """The landing rules that always come too late, each with a rule that moves the pawn before it."""
    landings = [pair for pair in game.reactions() if game.events[pair[1].event].builtin == "lands"]
    if len(landings) * len(game.parts.spaces) > _MOST_LANDINGS_TRIED:
        return {}
    candidates = Candidates(game.parts, SPACE, defines=game.defines)
    movers: dict[int, str] = {}
    late = {}
    for timing in ("before", "when"):
        for rule, reaction in (pair for pair in landings if pair[1].timing == timing):
            spaces = candidates.passing(reaction.guard, SPACE_SLOT)
            if spaces and spaces <= movers.keys() and timing == "when":
                late[reaction] = movers[min(spaces)]
            for space in spaces - movers.keys():
                if _surely_moves(game, reaction, space):
                    movers[space] = rule.name
    return late


def _surely_moves(game: Game, reaction: Reaction, number: int) -> bool:
    move = next((found for found in reaction.body if isinstance(found, _Moves)), None)
    if move is None or not _is_the_landing_pawn(game, move.pawn):
        return False
    space = game.parts.spaces[number]
    known: dict[object, object] = {(SPACE_SLOT, column): cell for column, cell in space.cells.items()}
    known[SPACE_SLOT] = number
    try:
        if reaction.guard and not settle(written_out(reaction.guard, game.defines), known):
            return False
        if not isinstance(move, logic.Move):
            return True
        steps = settle(move.steps, known)
    except Unsettled:
        return False
    return steps != 0 and (space.ahead if steps > 0 else space.behind) is not None


def _is_the_landing_pawn(game: Game, pawn: Expr) -> bool:
    if isinstance(pawn, logic.Held) and len(game.parts.pawns) == game.players[-1]:
        return is_local(pawn.holder, 0)
    return is_local(pawn, PAWN_SLOT)


def pawns_taken_for_spaces(game: Game) -> Iterator[Diagnostic]:
    """`let here = player.pawn` names the pawn, so after a move `here` is no longer where it stood."""
    for _, reaction in game.reactions():
        yield from _in_order(list(statements_in(reaction.body)))


def _in_order(statements: Sequence[Stmt]) -> Iterator[Diagnostic]:
    unmoved: dict[str, list[logic.Let]] = {}
    moved: dict[int, logic.Let] = {}
    for statement in statements:
        if isinstance(statement, logic.Let) and statement.value.type == PAWN:
            unmoved.setdefault(_spelling(statement.value), []).append(statement)
        elif isinstance(statement, _Moves):
            pawn, target = statement.operands
            named = argument_of(Builtin.SPACE_OF, target) or target
            # With `.space` written out, it is the pawn's new place that is meant.
            if (
                isinstance(named, logic.LocalName)
                and named.span == target.span
                and (let := moved.pop(named.number, None))
            ):
                name = named.span.text
                title = f"`{name}` is the pawn, which has moved since, and not the space where it stood."
                hint = (
                    f"To remember the space, write: let {name} = {let.value.span.text}.space\n"
                    f"For where it is now, write `{name}.space` here."
                )
                fix, upgrade = (
                    Fix(let.value.span, f"{let.value.span.text}.space"),
                    Fix(named.span, f"{name}.space"),
                )
                yield Diagnostic(
                    Code.PAWN_OR_SPACE, title, named.span, hint, fixes=(fix,), upgrade=(upgrade,)
                )
            moved |= {let.local: let for let in unmoved.pop(_spelling(pawn), [])}


def _spelling(pawn: Expr) -> str:
    return "".join(pawn.span.text.lower().split()).removeprefix("player.")
