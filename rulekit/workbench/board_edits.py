"""Changes a board: its spaces, their names, its length and its side paths.

Each click says what the board shall be. The shortest lines that give just that board are written.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import count

from attrs import evolve, frozen

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.editor.rule_text import RuleText
from rulekit.loader.components.cells import value_name, whole_number
from rulekit.loader.table_export import TableRows, cell_text, table_rows
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import Column, Components, Setting, Space, Track
from rulekit.model.types import SPACE
from rulekit.view.wording import listed
from rulekit.workbench.card_edits import spelt
from rulekit.workbench.edits import (
    Inquiry,
    analysed,
    edit,
    game_of,
    loaded,
    name_in,
    one_line,
    with_dependents_out,
)
from rulekit.workbench.request import Handler, Request
from rulekit.workbench.table_text import (
    declaration_of,
    minding_sheets,
    with_cells,
    with_whole_table,
    without_edits,
)

# A track's spaces in their new order, each by its old number. None is a new, plain one.
Order = Sequence[int | None]


@frozen
class WantedBoard:
    """`numbers` has the new number of each old space that is left, if any has moved.

    `cut` has the old numbers of the spaces that led to one that is gone, and now lead nowhere.
    """

    parts: Components
    numbers: Mapping[int, int] | None = None
    cut: Sequence[int] = ()


def can_be_reshaped(parts: Components) -> bool:
    """Routes, rows and maps go by the numbers of spaces, and would have to change with them."""
    return not parts.routes and not any(track.is_laid_out for track in parts.tracks.values())


def _space(request: Request, parts: Components, field: str = "space") -> Space:
    space = parts.spaces.get(request.get(field, int))
    if space is None or space.track not in parts.tracks:
        raise InputError("That space is no longer on the board.")
    return space


def _track(parts: Components, name: str) -> Track:
    if name not in parts.tracks:
        raise InputError("That track is no longer on the board.")
    if not can_be_reshaped(parts):
        raise InputError("This board's shape can be changed only in the text.")
    return parts.tracks[name]


def _length(request: Request, least: int) -> int:
    if not least <= (length := request.get("length", int)) <= limits.SPACE_NUMBER:
        raise InputError(f"Nothing was changed, as it takes {least} to {limits.SPACE_NUMBER:,} spaces.")
    return length


def with_spaces(track: Track, spaces: range) -> Track:
    return evolve(track, spaces=spaces, frame=spaces)


def reordered(parts: Components, name: str, order: Order) -> WantedBoard:
    """Tracks further on move out of its way. Cells and paths that lead to a space follow it."""
    tracks, numbers, spaces, free = dict(parts.tracks), dict[int, int](), dict[int, Space](), 0
    for track in sorted(parts.tracks.values(), key=lambda found: found.spaces[0]):
        own, first = order if track.name == name else track.spaces, max(free, track.spaces[0])
        tracks[track.name] = with_spaces(track, range(first, free := first + len(own)))
        for new, old in enumerate(own, first):
            plain = Space(new, "", track.name, {}, None, None)
            spaces[new] = plain if old is None else evolve(parts.spaces[old], number=new)
            numbers |= {} if old is None else {old: new}

    def moved(number: int | None, what: str) -> int | None:
        if number is not None and number not in numbers:
            raise InputError(f"Space {number} would be gone, but {what} it. Change that first.")
        return None if number is None else numbers[number]

    leading = [column.name for column in parts.space_columns.values() if column.type == SPACE]
    cut = []
    for old, new in numbers.items():
        cells = {column: numbers.get(spaces[new].cells[column]) for column in leading}
        cut += [old] * any(to is None and spaces[new].cells[c] is not None for c, to in cells.items())
        spaces[new] = evolve(spaces[new], cells={**spaces[new].cells, **cells})
    for track in tracks.values():
        ends = moved(track.leaves, "a side path leaves from"), moved(track.joins, "a side path joins at")
        tracks[track.name] = evolve(track, leaves=ends[0], joins=ends[1])
    return WantedBoard(evolve(parts, tracks=tracks, spaces=spaces), numbers, cut)


def _tables(parts: Components) -> dict[str, TableRows]:
    return {name: table_rows(parts, name) for name in parts.tracks}


def _differing(one: Components, other: Components) -> list[str]:
    """A path is the same whether it gives the spaces at its ends by name or by number."""
    ours, theirs = _tables(one), _tables(other)
    ends = [{name: (t.leaves, t.joins) for name, t in parts.tracks.items()} for parts in (one, other)]
    return [name for name in ours if (ours[name].rows, ends[0][name]) != (theirs[name].rows, ends[1][name])]


def _with_settings(wanted: WantedBoard, declaration: Declaration) -> TableRows:
    """A cell that holds the name of a setting keeps it, wherever its space has gone."""
    parts, named = wanted.parts, dict[tuple[int | None, str], Setting | None]()
    for row in (row for table in declaration.tables() for row in table.rows):
        if (number := whole_number(row["space"].text)) is not None:
            now = wanted.numbers.get(number) if wanted.numbers else number
            named |= {(now, column): parts.settings.get(cell.text.lower()) for column, cell in row.items()}

    def written(space: Space, column: Column, cell: str) -> str:
        setting = named.get((space.number, column.name))
        return setting.name if setting and setting.value == space.cells.get(column.name) else cell

    table = table_rows(parts, declaration.name)
    rows = (tuple(map(partial(written, parts.spaces[int(row[0])]), table.columns, row)) for row in table.rows)
    return evolve(table, rows=tuple(rows))


def with_tracks(request: Request, text: RuleText, wanted: WantedBoard, names: Iterable[str]) -> RuleText:
    analysis = analysed(request, RuleText(request.text))
    for declaration in (declaration_of(analysis, name) for name in names):
        text = with_whole_table(text, declaration, _with_settings(wanted, declaration))
    return text


def _written(
    request: Request, text: RuleText, board: WantedBoard, short: RuleText | None
) -> RuleText | Inquiry:
    """`short` is tried first. Failing that, each track that differs is written anew."""
    parts, wanted = game_of(request).parts, board.parts
    if not (changed := _differing(wanted, parts)):
        return text
    if (
        short
        and not board.cut
        and (game := analysed(request, short).game)
        and not _differing(wanted, game.parts)
    ):
        return short
    whole = with_tracks(request, text, board, changed)
    game = analysed(request, whole).game
    if not game or _differing(wanted, game.parts):
        # Another track may lead here by a name that has moved.
        whole = with_tracks(request, text, board, changed := list(wanted.tracks))
    kept = {value_name(space.name) for space in wanted.spaces.values()}
    lost = [s.name for s in parts.spaces.values() if s.name and value_name(s.name) not in kept]
    if lost and not analysed(request, whole).game:
        raise InputError(
            f"Nothing was changed, as the rules need {listed(lost)}. Give that name to another space first."
        )
    loaded(request, whole)
    analysis = analysed(request, text)
    asked = minding_sheets(whole, [declaration_of(analysis, name) for name in changed])
    if not board.cut:
        return asked
    leading = f"space{'s' * (len(board.cut) > 1)} {listed([*map(str, board.cut)])}"
    words = f"From {leading}, one is sent to a space that would be gone. That would stop."
    more = f" {asked.words}" if isinstance(asked, Inquiry) else ""
    return Inquiry("Change the board all the same?", words + more, {"Change it": whole})


def _change_space(request: Request, text: RuleText) -> RuleText | Inquiry:
    """A name that one other space has moves here, with the ends of the paths that lie there."""
    parts, asked = game_of(request).parts, request.get("cells", dict)
    space = _space(request, parts)
    cells = {
        name: value
        for name, column in parts.tracks[space.track].columns.items()
        if name in asked and (value := spelt(column, asked[name])) != cell_text(parts, column, space.cells)
    }
    # The loader says what the cells mean.
    wanted = loaded(
        request, text.with_table(f"change {space.track}", {"space": str(space.number), **cells})
    ).parts
    spaces, tracks, short = dict(wanted.spaces), dict(wanted.tracks), text
    if (name := one_line(asked.get("name", space.name))) != space.name:
        rivals = [
            s
            for s in spaces.values()
            if name and s.number != space.number and value_name(s.name) == value_name(name)
        ]
        if len(rivals) == 1 and (rival := rivals[0]):
            spaces[rival.number], name = evolve(rival, name=""), rival.name
            short = with_cells(short, rival.track, "space", [str(rival.number)], {"name": ""})
            for track in wanted.tracks.values():
                leaves, joins = (
                    space.number if end == rival.number else end for end in (track.leaves, track.joins)
                )
                tracks[track.name] = evolve(track, leaves=leaves, joins=joins)
        spaces[space.number] = evolve(spaces[space.number], name=name)
        cells = {"name": name, **cells}
    short = with_cells(short, space.track, "space", [str(space.number), space.name], cells)
    return _written(request, text, WantedBoard(evolve(wanted, spaces=spaces, tracks=tracks)), short)


def _change_track(request: Request, text: RuleText) -> RuleText | Inquiry:
    """It grows or shrinks at its end. A last space that has a name stays the last."""
    parts = game_of(request).parts
    track = _track(parts, name_in(request, "table"))
    if track.leaves is not None:
        joins = None if request.fields.get("joins") is None else _space(request, parts, "joins").number
        track = evolve(track, leaves=_space(request, parts, "leaves").number, joins=joins)
    length = _length(request, 2 if track.leaves is None else 1)
    last = [track.spaces[-1]] if parts.spaces[track.spaces[-1]].name else []
    rest: Order = [*track.spaces[: len(track.spaces) - len(last)], *[None] * length]
    order = [*rest[: length - len(last)], *last]
    wanted = reordered(evolve(parts, tracks={**parts.tracks, track.name: track}), track.name, order)
    short, ends = text, text.find("end_at", named=track.name)
    line = f"end {track.name} at {track.spaces[0] + length - 1}"
    if not text.find("track", "path", named=track.name):
        short = text.rewritten(ends[0], line) if ends else text.appended(line)
    return _written(request, text, wanted, short)


def _insert_space(request: Request, text: RuleText) -> RuleText | Inquiry:
    """Before that one, which keeps a finish at the end. Nothing comes before the start of a track."""
    parts = game_of(request).parts
    space = _space(request, parts)
    track = _track(parts, space.track)
    at = max(track.spaces.index(space.number), track.leaves is None)
    return _written(
        request, text, reordered(parts, track.name, [*track.spaces[:at], None, *track.spaces[at:]]), None
    )


def _remove_space(request: Request, text: RuleText) -> RuleText | Inquiry:
    parts = game_of(request).parts
    space = _space(request, parts)
    order = [number for number in _track(parts, space.track).spaces if number != space.number]
    if not order:
        raise InputError("Nothing was changed, as that is its only space.")
    return _written(request, text, reordered(parts, space.track, order), None)


def _clear_board(request: Request, text: RuleText) -> RuleText | Inquiry:
    """Every space becomes plain, and keeps its name."""
    parts = game_of(request).parts
    spaces = {number: evolve(space, cells={}) for number, space in parts.spaces.items()}
    return _written(request, text, WantedBoard(evolve(parts, spaces=spaces)), None)


def _add_path(request: Request, text: RuleText) -> RuleText:
    """With a rule that sends pawns down it. The space where it leaves gets a name, so that it can move."""
    game = game_of(request)
    parts, taken = game.parts, {name for _, name in game.declarations}
    fork, joins, length = (
        _space(request, parts, "leaves"),
        _space(request, parts, "joins"),
        _length(request, 1),
    )
    _track(parts, fork.track)
    taken |= {value_name(space.name) for space in parts.spaces.values()}
    name, called = _free("side_path", taken), value_name(fork.name).upper()
    if not fork.name:
        called = _free("fork", taken).upper()
        text = text.with_table(f"change {fork.track}", {"space": str(fork.number), "name": called})
    elif not called.isidentifier() or [s.name for s in parts.spaces.values()].count(fork.name) > 1:
        called = str(fork.number)
    first = max(parts.spaces) + 1
    text = text.appended(f"path {name} {first} to {first + length - 1} leaves {called} joins {joins.number}")
    return text.appended(
        f'rule {_free(f"take_{name}", taken)} "If your move begins on {called}, take the side path.":\n'
        f"  when player leaves {called} if steps > 0 and origin is {called}:\n"
        f"    follow {name}"
    )


def _free(name: str, taken: set[str]) -> str:
    return next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name) not in taken)


def _remove_path(request: Request, text: RuleText) -> RuleText | Inquiry:
    name = _track(game_of(request).parts, name_in(request, "table")).name
    found = declaration_of(analysed(request, text), name)
    if found.node.kind != "path":
        raise InputError("Only a side path can be taken away.")
    text = without_edits(text, name)
    own = text.find("path", named=name)
    text = text.without(own[0]) if own else text
    text = text.appended(f"drop path {name}") if found.replaced or not own else text
    return with_dependents_out(request, text, "Take the side path away?", "Take it away")


HANDLERS: dict[str, Handler] = {
    "change_space": edit(_change_space),
    "change_track": edit(_change_track),
    "insert_space": edit(_insert_space),
    "remove_space": edit(_remove_space),
    "clear_board": edit(_clear_board),
    "add_path": edit(_add_path),
    "remove_path": edit(_remove_path),
}
