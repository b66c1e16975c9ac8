"""Finds what is allowed but probably not meant."""

from collections.abc import Collection, Iterator
from itertools import groupby

from attrs import evolve

from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.spans import SourceFile
from rulekit.loader.const_eval import written_out
from rulekit.loader.lint.guards import may_pass, no_row_passes
from rulekit.loader.lint.idle_statements import idle_statements
from rulekit.loader.lint.leaks import leaking_options
from rulekit.loader.lint.map_walks import walks_on_maps
from rulekit.loader.lint.moved_pawns import forestalled, pawns_taken_for_spaces
from rulekit.loader.lint.pawn_comparisons import doubtful_comparisons
from rulekit.loader.lint.phases import find_phases
from rulekit.loader.lint.races import doubtful_races
from rulekit.loader.lint.turn_words import misplaced_turn_words
from rulekit.loader.row_index import RowIndex
from rulekit.model import logic
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import (
    FIRST_FREE_LOCAL,
    Builtin,
    Expr,
    Stmt,
    argument_of,
    statements_in,
)
from rulekit.model.types import CARD, SPACE


def find_warnings(game: Game, used_names: Collection[str], own: SourceFile) -> Iterator[Diagnostic]:
    phases = find_phases(game)
    live = [found for reaction in phases for found in statements_in(reaction.body)]
    yield from _idle_rules(game, {reaction.event for reaction in phases})
    for setting in game.parts.settings.values():
        if setting.name not in used_names:
            title = f"No rule uses the setting `{setting.name}`."
            yield Diagnostic(Code.UNUSED_SETTING, title, setting.span, "Changing it changes nothing in play.")
    yield from _unreachable_spaces(game, live)
    yield from walks_on_maps(game, live)
    yield from _bare_cards(game, live)
    yield from pawns_taken_for_spaces(game)
    idle = [*misplaced_turn_words(game, phases, own), *idle_statements(phases)]
    yield from {found.span: found for found in idle}.values()
    yield from doubtful_comparisons(game)
    yield from doubtful_races(game)
    yield from leaking_options(game)


def _bare_cards(game: Game, live: list[Stmt]) -> Iterator[Diagnostic]:
    """A column that is missing would otherwise pass for tokens of its name."""
    given = {found.tokens for found in live if isinstance(found, logic.Transfer) and found.taker.type == CARD}
    for part in game.with_defines(part for rule in game.rules for part in rule.expressions()):
        if isinstance(part, logic.TokensOf) and part.holder.type == CARD and part.tokens not in given:
            given.add(part.tokens)
            title = f"This is always 0: no rule gives {part.tokens} to a card."
            hint = f"If it is printed on the cards, give their table a column `{part.tokens}`."
            yield Diagnostic(Code.IDLE_CELLS, title, part.span, hint)


def _idle_rules(game: Game, raised: set[int]) -> Iterator[Diagnostic]:
    indexes = {of: RowIndex(game.parts, of) for of in (SPACE, CARD)}
    overruled: dict[int, tuple[str, Reaction]] = {}
    earlier: set[Reaction] = set()
    movers = forestalled(game)
    for rule, reaction in game.reactions():
        if reaction.timing == "instead" and reaction.guard is None and not reaction.may_go_on:
            overruled[reaction.event] = (rule.name, reaction)
    for rule, reaction in game.reactions():
        event, reason = game.events[reaction.event], ""
        fixes: tuple[Fix, ...] = ()
        winner, overruling = overruled.get(reaction.event, ("", reaction))
        earlier.add(reaction)
        guard = reaction.guard and written_out(reaction.guard, game.defines)
        if reaction.event not in raised:
            reason = f"Nothing makes `{event}` happen."
        elif (reaction.timing == "when" and winner) or (
            reaction.timing == "instead" and overruling not in earlier
        ):
            reason = f"The rule `{winner}` always runs instead."
        elif not may_pass(guard, {}):
            reason = "Its condition is never true."
        elif mover := movers.get(reaction):
            reason = f"The rule `{mover}` moves the pawn on first. Begin this line with `before`, not `when`."
            fixes = (Fix(evolve(reaction.span, end=reaction.span.start + len("when")), "before"),)
        for number, slot in enumerate(event.slots):
            if not reason and slot.type in indexes and no_row_passes(indexes[slot.type], guard, number):
                reason = f"No {slot.type.name} meets its condition."
        if reason and not reaction.is_upkeep:
            which = (
                "The rule" if sum(not it.is_upkeep for it in rule.reactions) == 1 else "This part of the rule"
            )
            title = f"{which} `{rule.name}` can never fire."
            yield Diagnostic(Code.NEVER_FIRES, title, reaction.span, reason, fixes=fixes)


def _unreachable_spaces(game: Game, live: list[Stmt]) -> Iterator[Diagnostic]:
    parts = game.parts
    pending = [pawn.start for pawn in parts.pawns]
    pending += [space for route in parts.routes.values() for way in route.ways for space in way]
    pending += [parts.tracks[found.path].spaces[0] for found in live if isinstance(found, logic.Follow)]
    pending += _destinations(
        game, [found.space for found in live if isinstance(found, logic.Jump | logic.Place)]
    )
    walks = any(isinstance(found, logic.Move) for found in live)
    reached: set[int] = set()
    while pending:
        if (number := pending.pop()) not in reached:
            reached.add(number)
            neighbours = (parts.spaces[number].ahead, parts.spaces[number].behind) if walks else ()
            pending += [neighbour for neighbour in neighbours if neighbour is not None]
    # A grid or a map that no pawn enters is there to be marked.
    grids = (track.spaces for track in parts.tracks.values() if track.is_laid_out)
    reached.update(*[spaces for spaces in grids if reached.isdisjoint(spaces)])
    missed = (space for space in parts.spaces.values() if space.number not in reached and parts.pawns)
    for name, spaces in groupby(missed, key=lambda space: space.track):
        numbers, track = [space.number for space in spaces], parts.tracks[name]
        which = f"spaces {numbers[0]} to {numbers[-1]}" if len(numbers) > 1 else f"space {numbers[0]}"
        hint = f"No rule says `follow {name}`." if track.leaves is not None else "No rule takes a pawn there."
        yield Diagnostic(Code.UNREACHABLE_SPACE, f"No pawn can reach {which} of `{name}`.", track.span, hint)


def _destinations(game: Game, targets: list[Expr]) -> list[int]:
    """Where jumps can lead. Where that is not known, they may lead anywhere."""
    reached: list[int] = []
    columns = set()
    announces_spaces = any(
        slot.type == SPACE for event in game.events if not event.builtin for slot in event.slots
    )
    for target in targets:
        space = target.operand if isinstance(target, logic.Present) else target
        # A slot such as `origin`, or another pawn's place, is a space where a pawn has been already.
        is_slot = (
            isinstance(space, logic.LocalName) and space.number < FIRST_FREE_LOCAL and not announces_spaces
        )
        if isinstance(space, logic.Literal):
            reached.append(space.value)
        elif isinstance(space, logic.ColumnOf):
            columns.add((space.row.type, space.column))
        elif not is_slot and not argument_of(Builtin.SPACE_OF, space):
            return list(game.parts.spaces)
    cells = (row[column] for holder, column in columns for row in game.parts.rows_of(holder).values())
    return reached + [cell for cell in cells if cell is not None]
