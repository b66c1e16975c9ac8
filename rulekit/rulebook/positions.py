"""Picks out what matters in an example's positions, and says it in words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from rulekit.engine.examples import ExampleRun
from rulekit.engine.shown import shown_in
from rulekit.engine.state import Position
from rulekit.engine.story.wording import Wording, capitalised, counted, is_plural, listed
from rulekit.model.components import Components, Pile, Track, Variable
from rulekit.model.game import Game
from rulekit.model.types import CARD, GAME, NUMBER, PLAYER, SPACE, YESNO, list_of
from rulekit.pictures.scenes import Focus, holder_name, whole_boards

_MOST_SPACES, _MOST_PILES, _MOST_FACTS, _MOST_SEEN = 11, 6, 8, 20
_WIDEST_GAP = 6


def focus_of(game: Game, run: ExampleRun, players: int) -> Focus:
    """What changed, with what the players hold. With no `when`, all that there is."""
    parts, before, after, still = game.parts, run.before, run.after, not run.example.has_when
    seated = parts.pawns_in_play(players)
    moved = [n for n in seated if still or before.pawns[n] != after.pawns[n]]
    moved += [
        n for n in seated if parts.pawns[n].owner == 0 and all(parts.pawns[m].owner != 0 for m in moved)
    ]
    stops = [position.pawns[pawn] for pawn in moved for position in (before, after)]
    altered = _spaces_altered(parts, run)
    visited = [*stops, *(space for step in run.steps for space in step.spaces), *altered]
    # A board that is drawn whole is worth a look even if nothing on it changes.
    whole = {
        number
        for _, spaces in whole_boards(parts)
        if not {*visited, *_spaces_in_use(parts, after)}.isdisjoint(spaces)
        for number in spaces
    }
    spaces = [*_stretch(parts, [number for number in visited if number not in whole]), *sorted(whole)]
    tokens = [
        (index, seat)
        for index in range(len(parts.tokens))
        for seat in range(players)
        if before.tokens[index][seat] or after.tokens[index][seat]
    ]
    piles = [
        index
        for index, pile in enumerate(parts.piles)
        if _matters(pile, index, run, players, bool(spaces))
        and not (pile.holder == SPACE and pile.owner in whole)
    ]
    piles.sort(key=lambda index: before.piles[index] == after.piles[index])
    shown = sorted(piles[:_MOST_PILES], key=lambda index: (parts.piles[index].holder != PLAYER, index))
    # Pawns that wait at the start would only crowd the picture.
    pawns = [n for n in seated if n in moved or after.pawns[n] != parts.pawns[n].start]
    walked = (p.pawns[n] for n in seated if before.pawns[n] != after.pawns[n] for p in (before, after))
    return Focus(
        spaces,
        pawns,
        shown,
        tokens[:_MOST_PILES],
        state=list(_cells_drawn(parts, run)),
        seen=_cards_seen(parts, run),
        marked={*altered, *walked},
        turn_order=any(step.event == ("reverse",) for step in run.steps),
        shown=_shown_that_matter(game, run),
    )


def _shown_that_matter(game: Game, run: ExampleRun) -> set[tuple[str, int | None]]:
    """Those that change, and those of `player` and of the game that are more than nothing."""
    before, after = ({*shown_in(game, position)} for position in (run.before, run.after))
    own = {value for value in after if not value.owner and value.value not in ("0", "nothing", False)}
    return {(value.name, value.owner) for value in (before ^ after) | own if not value.is_repeat}


def _on_spaces(parts: Components, position: Position) -> Iterator[tuple[int, object, bool]]:
    """Each thing that a space can hold: the space, what it holds, and whether that is more than nothing."""
    for variable, values in zip(parts.variables, position.variables, strict=True):
        if variable.holder == SPACE and not variable.each:
            yield from ((n, values[n], values[n] != variable.initial) for n in parts.spaces)
    for pile, held in zip(parts.piles, position.piles, strict=True):
        if pile.holder == SPACE:
            yield pile.owner, held, bool(held)


def _spaces_altered(parts: Components, run: ExampleRun) -> list[int]:
    pairs = zip(_on_spaces(parts, run.before), _on_spaces(parts, run.after), strict=True)
    return [before[0] for before, after in pairs if before != after]


def _spaces_in_use(parts: Components, position: Position) -> list[int]:
    return [number for number, _, in_use in _on_spaces(parts, position) if in_use]


def _cells_in_use(run: ExampleRun, index: int, variable: Variable) -> list[int]:
    values = zip(run.before.variables[index], run.after.variables[index], strict=True)
    return [slot for slot, pair in enumerate(values) if set(pair) != {variable.initial}]


def _cells_drawn(parts: Components, run: ExampleRun) -> Iterator[tuple[int, int]]:
    """Of sheets, secrets and heaps. Other state is only told, or lies on its space."""
    for index, variable in enumerate(parts.variables):
        if (
            variable.each
            or (variable.secret and variable.type != CARD)
            or (variable.tokens and variable.holder != SPACE)
        ):
            yield from ((index, slot) for slot in _cells_in_use(run, index, variable))


def _cards_seen(parts: Components, run: ExampleRun) -> list[tuple[int, int | None]]:
    """A die that was rolled both before and after it was shown is left out: no position has that face."""
    seen: dict[int, int | None] = {}
    rolled = defaultdict(list)
    for place, step in enumerate(run.steps):
        for card, _ in step.cards if step.kind == "roll" else ():
            rolled[card].append(place)
    for place, step in enumerate(run.steps):
        for card, _ in step.cards if step.kind == "sees" else ():
            rolls = rolled[card]
            if not parts.card_sets[parts.cards[card].set_name].faces:
                seen[card] = None
            elif not rolls or rolls[0] > place or rolls[-1] < place:
                seen[card] = (run.before if rolls and rolls[0] > place else run.after).arrays["faces"][card]
    return list(seen.items()) if len(seen) <= _MOST_SEEN else []


def _matters(pile: Pile, index: int, run: ExampleRun, players: int, beside_board: bool) -> bool:
    before, after = run.before.piles[index], run.after.piles[index]
    if pile.is_box or not (before or after) or (pile.holder == PLAYER and pile.owner >= players):
        return False
    if not run.example.has_when or (before != after and any(step.kind == "shuffle" for step in run.steps)):
        return True
    faces = [position.arrays.get("faces") for position in (run.before, run.after)]
    if faces[0] and faces[1] and any(faces[0][card] != faces[1][card] for card in after):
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
    return " ".join(f"{capitalised(fact)}." for fact in facts[:_MOST_FACTS]) + " …" * (
        len(facts) > _MOST_FACTS
    )


def _facts(words: Wording, run: ExampleRun, focus: Focus, position: Position, players: int) -> Iterator[str]:
    parts = words.parts
    together = defaultdict(list)
    for pawn in focus.pawns:
        if position.pawns[pawn] in focus.spaces:
            together[parts.pawns[pawn].owner, parts.pawns[pawn].name, position.pawns[pawn]].append(pawn)
    for (owner, name, space), pawns in together.items():
        whose = words.belonging(GAME if owner is None else PLAYER, owner or 0, words.label(name))
        several = f"{len(pawns)} of {whose}s are"
        is_a_place = parts.spaces[space].owner is not None and parts.look(f"space.{space}").label
        who = several if pawns[1:] else f"{words.pawn(pawns[0])} is"
        yield f"{who} {'in' if is_a_place else 'on'} {words.space(space)}"
    for pile in () if focus.spaces else focus.piles:
        if parts.piles[pile].holder == PLAYER and run.before.piles[pile] != run.after.piles[pile]:
            cards = position.piles[pile] or run.before.piles[pile] or run.after.piles[pile]
            noun = ("card",) if words.faces[cards[0]] is None else ("die", "dice")
            verb = "have" if is_plural(words.label(parts.piles[pile].name)) else "has"
            yield f"{words.pile(pile)} {verb} {counted(len(position.piles[pile]), *noun)}"
    names = list(parts.tokens)
    for seat in range(players):
        held = [
            words.tokens(names[n], position.tokens[n][seat]) for n, owner in focus.tokens if owner == seat
        ]
        if held:
            yield f"{words.player(seat)} has {listed([re.sub('^0 ', 'no ', count) for count in held])}"
    for index, variable in enumerate(parts.variables):
        slots = _cells_in_use(run, index, variable) if variable.type not in (YESNO, CARD) else []
        if (variable.holder == SPACE and not variable.each) or variable.each == SPACE:
            # The picture has the rest.
            slots = [n for n in slots if run.before.variables[index][n] != run.after.variables[index][n]]
        yield from _state_told(words, variable, {slot: position.variables[index][slot] for slot in slots})
    yield from (
        f"{words.player(seat)} must miss a turn" for seat in range(players) if position.missing_turn[seat]
    )
    yield from (
        f"{words.player(seat)} sits out the next race"
        for seat in range(players)
        if position.sitting_out[seat]
    )
    for shown in shown_in(words.game, position) if focus.shown else ():
        if (shown.name, shown.owner) in focus.shown:
            whose = "" if shown.owner is None else f" for {words.player(shown.owner)}"
            yield f"{shown.label}{whose}: {shown.text}"


def _state_told(words: Wording, variable: Variable, cells: Mapping[int, int | None]) -> Iterator[str]:
    """Spaces that hold the same are told together."""
    label = words.label(variable.name)
    if variable.holder == SPACE and not variable.each:
        for value in dict.fromkeys(found for found in cells.values() if found is not None):
            where = words.value(list_of(SPACE), [slot for slot in cells if cells[slot] == value])
            if variable.tokens:
                yield f"on {where}: {re.sub('^0 ', 'no ', words.tokens(variable.name, value))}"
            elif [v for v in words.parts.variables if (v.holder, v.type) == (SPACE, PLAYER)] == [variable]:
                yield f"{words.player(value)} has {where}"
            else:
                yield f"the {label} of {where} is {words.value(variable.type, value)}"
        return
    for slot, cell in cells.items():
        name, shown = words.state_cell(variable, slot, label), words.value(variable.type, cell)
        if variable.tokens:
            count = re.sub("^0 ", "no ", words.tokens(variable.name, cell or 0))
            yield f"{holder_name(words, variable.holder, slot)} has {count}"
        elif variable.holder == GAME and not words.parts.look(variable.name).label:
            # A bare name need not be a noun, so it gets no "the".
            yield f"{name.removeprefix('the ')}: {shown}"
        else:
            yield f"{name} {'are' if variable.type == NUMBER and is_plural(label) else 'is'} {shown}"
