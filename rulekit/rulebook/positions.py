"""Picks out what matters in an example's positions, and says it in words."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rulekit.engine.examples import ExampleRun
from rulekit.engine.state import Position
from rulekit.engine.story.wording import Wording, capitalised, counted, listed
from rulekit.model.components import Components, Pile, Track
from rulekit.model.types import CARD, GAME, PLAYER, YESNO
from rulekit.rulebook.pictures.scenes import Focus

_MOST_SPACES, _MOST_PILES, _MOST_FACTS = 11, 6, 8
_WIDEST_GAP = 6


def focus_of(parts: Components, run: ExampleRun, players: int) -> Focus:
    """What changed, with what the players hold. With no `when`, all that there is."""
    before, after, still = run.before, run.after, not run.example.has_when
    seated = parts.pawns_in_play(players)
    moved = [n for n in seated if still or before.pawns[n] != after.pawns[n]]
    moved += [
        n for n in seated if parts.pawns[n].owner == 0 and all(parts.pawns[m].owner != 0 for m in moved)
    ]
    stops = [position.pawns[pawn] for pawn in moved for position in (before, after)]
    spaces = _stretch(parts, [*stops, *(space for step in run.steps for space in step.spaces)])
    tokens = [
        (index, seat)
        for index in range(len(parts.tokens))
        for seat in range(players)
        if before.tokens[index][seat] or after.tokens[index][seat]
    ]
    piles = [
        index for index, pile in enumerate(parts.piles) if _matters(pile, index, run, players, bool(spaces))
    ]
    piles.sort(key=lambda index: before.piles[index] == after.piles[index])
    shown = sorted(piles[:_MOST_PILES], key=lambda index: (parts.piles[index].holder != PLAYER, index))
    # Pawns that wait at the start would only crowd the picture.
    pawns = [n for n in seated if n in moved or after.pawns[n] != parts.pawns[n].start]
    return Focus(spaces, pawns, shown, tokens[:_MOST_PILES])


def _matters(pile: Pile, index: int, run: ExampleRun, players: int, beside_board: bool) -> bool:
    before, after = run.before.piles[index], run.after.piles[index]
    if pile.is_box or not (before or after) or (pile.holder == PLAYER and pile.owner >= players):
        return False
    if not run.example.has_when or (before != after and any(step.kind == "shuffle" for step in run.steps)):
        return True
    if pile.holder == PLAYER:
        return before != after or pile.sight not in ("down", "owner")
    # Beside a board, and face down, a shared pile changes in every turn and tells nothing.
    return not beside_board and (pile.sight != "down" or not after)


def _stretch(parts: Components, visited: list[int]) -> list[int]:
    """The spaces in the order of play, with the shortest gaps filled while there is room."""
    spaces, ahead_of_track = list(dict.fromkeys(visited))[:_MOST_SPACES], set()
    for path in dict.fromkeys(parts.spaces[number].track for number in spaces):
        if path in parts.tracks and (way := _way_to(parts.tracks[path], spaces)):
            spaces += [number for number in way if number not in spaces]
            ahead_of_track |= {path} if way[0] in parts.tracks[path].spaces else set()
    for low, high in sorted(pairwise(sorted(spaces)), key=lambda gap: gap[1] - gap[0]):
        short = high - low <= _WIDEST_GAP and len(spaces) + high - low - 1 <= _MOST_SPACES
        if short and parts.spaces[low].track == parts.spaces[high].track in parts.tracks:
            spaces += range(low + 1, high)
    return sorted(spaces, key=lambda number: (parts.spaces[number].track not in ahead_of_track, number))


def _way_to(path: Track, spaces: list[int]) -> tuple[int, int] | None:
    """The step onto the path or off it, whichever is nearer to the other spaces."""
    others = [number for number in spaces if number not in path.spaces]
    if path.leaves is None or not others:
        return None
    if path.joins is not None and abs(path.joins - min(others)) < abs(path.leaves - max(others)):
        return path.spaces[-1], path.joins
    return path.leaves, path.spaces[0]


def position_told(words: Wording, run: ExampleRun, focus: Focus, position: Position, players: int) -> str:
    facts = list(_facts(words, run, focus, position, players))
    return " ".join(f"{capitalised(fact)}." for fact in facts[:_MOST_FACTS])


def _facts(words: Wording, run: ExampleRun, focus: Focus, position: Position, players: int) -> Iterator[str]:
    parts = words.parts
    for pawn in focus.pawns:
        if position.pawns[pawn] in focus.spaces:
            yield f"{words.pawn(pawn)} is on {words.space(position.pawns[pawn])}"
    for pile in () if focus.spaces else focus.piles:
        if parts.piles[pile].holder == PLAYER and run.before.piles[pile] != run.after.piles[pile]:
            yield f"{words.pile(pile)} has {counted(len(position.piles[pile]), 'card')}"
    names = list(parts.tokens)
    for seat in range(players):
        held = [
            words.tokens(names[n], position.tokens[n][seat]) for n, owner in focus.tokens if owner == seat
        ]
        if held:
            yield f"{words.player(seat)} has {listed([re.sub('^0 ', 'no ', count) for count in held])}"
    for index, variable in enumerate(parts.variables):
        values = zip(run.before.variables[index], run.after.variables[index], strict=True)
        for owner, pair in enumerate(values if variable.type not in (YESNO, CARD) else ()):
            if set(pair) != {variable.initial}:
                value = words.value(variable.type, position.variables[index][owner])
                name = words.belonging(variable.holder, owner, words.label(variable.name))
                # A bare name need not be a noun, so it gets no "the".
                bare = variable.holder == GAME and not parts.look(variable.name).label
                yield f"{name.removeprefix('the ')}: {value}" if bare else f"{name} is {value}"
    yield from (
        f"{words.player(seat)} must miss a turn" for seat in range(players) if position.missing_turn[seat]
    )
