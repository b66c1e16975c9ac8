"""Builds tracks and paths. Space numbers are unique in a game, so a number always means one space."""

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.loader.components import maps
from rulekit.loader.components.cells import (
    filled_in,
    read_value,
    value_name,
    whole_number,
)
from rulekit.loader.components.column_use import ColumnUse
from rulekit.loader.components.grids import laid_out
from rulekit.loader.components.rows import Row, TypedTable
from rulekit.loader.components.table_edits import edited
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration
from rulekit.model.components import MAP, Components, Space, Track
from rulekit.model.types import SPACE, TEXT, list_of
from rulekit.sheets.cells import Cell
from rulekit.sheets.tables import Table


def name_spaces(names: Names, declaration: Declaration) -> None:
    """Makes a track's spaces known by number and name. Columns wait, as a cell may name any space."""
    parts, mistakes, node = names.parts, names.mistakes, declaration.node
    low, high = int(node[1].text), int(declaration.last_space.text)
    if high > limits.SPACE_NUMBER:
        mistakes.too_much("This space's number is too high.", limits.SPACE_NUMBER, node[2].span)
    if high < low:
        mistakes.reject(
            Code.BAD_VALUE, "Spaces are numbered from the lower number to the higher.", node[2].span
        )
    track = Track(declaration.name, range(low, high + 1), {}, node.span)
    track = laid_out(names, track, node) if node.kind == "track" else track
    numbers = track.spaces
    if taken := next((parts.spaces[number] for number in numbers if number in parts.spaces), None):
        hint = f"Every space has a number of its own. Begin this one at {max(parts.spaces) + 1} or above."
        if moved := names.track_ends.get(taken.track):
            title = f"`{taken.track}` would run into `{declaration.name}`, which begins at {low}."
            hint = f"Give `{declaration.name}` higher numbers, with `replace {node.kind}`."
            mistakes.reject(Code.DECLARED_TWICE, title, moved, hint)
        mistakes.reject(
            Code.DECLARED_TWICE, f"Space {taken.number} is on `{taken.track}`.", node[1].span, hint
        )
    names.declare_constant(declaration.name, list_of(SPACE), numbers, node[0].span)
    parts.tracks[declaration.name] = track
    if declaration.new_end:
        names.track_ends[declaration.name] = declaration.new_end.span
    for number in numbers:
        parts.spaces[number] = Space(number, "", declaration.name, {}, None, None)
        names.space_numbers[str(number)] = number
    _note_lost_names(names, declaration)
    _cut_overlong_table(names, declaration, high)
    for number, cell in _given_names(names, declaration).items():
        if cell.text and number in numbers:
            parts.spaces[number] = evolve(parts.spaces[number], name=cell.text)
            if whole_number(cell.text) is None and value_name(cell.text):
                names.spaces_named[value_name(cell.text)][number] = cell.span


def declare_space_names(names: Names) -> None:
    """A name that several spaces share stands for the list of them."""
    for name, spaces in names.spaces_named.items():
        number, span = next(iter(spaces.items()))
        with names.mistakes.declaring(span):
            if len(spaces) > 1:
                names.declare_constant(name, list_of(SPACE), tuple(sorted(spaces)), span)
            else:
                names.declare_constant(name, SPACE, number, span)
                names.space_numbers[name] = number


def _cut_overlong_table(names: Names, declaration: Declaration, high: int) -> None:
    """A table that goes on past the last space is one mistake, however many rows and names lie there."""
    table, node = declaration.table, declaration.node
    if table is None or "space" not in table.headings:
        return
    numbered = [(whole_number(row["space"].text) or 0, row) for row in table.rows]
    if not (beyond := [(number, row) for number, row in numbered if high < number <= limits.SPACE_NUMBER]):
        return
    last, row = max(beyond, key=lambda pair: pair[0])
    title = f"There is no space {last}: `{declaration.name}` ends at {high}."
    hint = (
        f"If it is longer now, change `{node[1].text} to {high}` to `{node[1].text} to {last}`, "
        "and move any path's numbers out of its way."
    )
    names.mistakes.add(Code.TABLE_CELL, title, row["space"].span, hint, [("It is declared", node[2].span)])
    names.mistakes.excuse(" ".join(value_name(row["name"].text) for _, row in beyond if "name" in row))
    names.spaces_excused.append(range(high + 1, last + 1))
    kept = (row for number, row in numbered if not high < number <= last)
    declaration.table = evolve(table, rows=tuple(kept))


def _note_lost_names(names: Names, declaration: Declaration) -> None:
    """If rules miss a name that a replaced track had, the new track gets the blame."""
    for table in declaration.replaced.tables() if declaration.replaced else ():
        lost = (value_name(row["name"].text) for row in table.rows if "name" in row)
        names.mistakes.dropped |= dict.fromkeys(lost, declaration.node.span)


def _require_numbers(names: Names, table: Table, track: Track, *, is_edit: bool) -> None:
    """Only an edit may give its spaces by name. Any table may give squares, such as `c4`."""

    def numbers(column: str) -> list[int]:
        return [number for row in table.rows if (number := whole_number(row[column].text)) is not None]

    has_space = "space" in table.headings
    if has_space and (is_edit or numbers("space") or len(table.rows) < 2):
        return
    if has_space and {*map(track.square, track.spaces)} & {
        value_name(r["space"].text) for r in table.rows
    } - {""}:
        return
    title = "A track's table needs a column `space`" + (" that holds numbers." if has_space else ".")
    hint, place = "Its columns are: " + ", ".join(table.headings) + ".", table.span
    # The numbers of spaces differ from each other, and lie close together.
    spreads = {
        name: max(found) - min(found)
        for name in table.headings
        if 2 * len(found := numbers(name)) > len(table.rows) > 1 and len(set(found)) == len(found)
    }
    if spreads:
        place = table.headings[min(spreads, key=spreads.__getitem__)].span
        hint = f"If `{place.text}` has the numbers of the spaces, head it `space`"
        hint += ", and give the other column another heading." if has_space else "."
    elif has_space:
        place = table.headings["space"].span
    names.mistakes.reject(Code.TABLE_SHAPE, title, place, hint)


def _given_names(names: Names, declaration: Declaration) -> dict[int, Cell]:
    given: dict[int, Cell] = {}
    numbers: dict[str, int] = {}
    for table in declaration.tables():
        _require_numbers(
            names, table, names.parts.tracks[declaration.name], is_edit=table is not declaration.table
        )
        for row in table.rows if "name" in table.headings else ():
            number = whole_number(row["space"].text)
            number = numbers.get(value_name(row["space"].text)) if number is None else number
            if number is None:
                # The cell is reported when its row is read.
                names.mistakes.excuse(value_name(row["name"].text))
                continue
            if number in given:
                names.mistakes.dropped[value_name(given[number].text)] = row["name"].span
            given[number] = row["name"]
            numbers[value_name(row["name"].text)] = number
    return given


def build_track(names: Names, declaration: Declaration) -> None:
    parts, mistakes, node = names.parts, names.mistakes, declaration.node
    track = _connected(names, parts.tracks[declaration.name], declaration)
    main = None if track.leaves is None else parts.tracks.get(parts.spaces[track.leaves].track)
    known = main.columns if main else {}
    is_map, fixed = track.shape == MAP, {"space": SPACE, "name": TEXT}
    if is_map:
        maps.require_columns(names, declaration)
        fixed |= maps.COLUMNS
    table = TypedTable(names, declaration, fixed=fixed, known=known)
    columns = {**known, **{name: c for name, c in table.columns.items() if name not in fixed}}
    # Rules can read where a space of a map lies, but that is not written on it.
    placing = [table.columns[name] for name in ("x", "y") if is_map]
    table.share(parts.space_columns, [*columns.values(), *placing], node[0].span)
    parts.tracks[track.name] = track = evolve(track, columns=columns)

    declared, rows = table.read(declaration.table), dict[int, Row]()
    for row in edited(table, declared):
        number = row.cells["space"]
        if number not in track.spaces:
            title = f"This row needs a space of `{track.name}`, from {track.spaces[0]} to {track.spaces[-1]}."
            mistakes.add(Code.TABLE_CELL, title, row.span)
        elif number in rows:
            hint = "To alter a space that is listed already, use `change`."
            first = [("It is first listed", rows[number].span)]
            mistakes.add(Code.DECLARED_TWICE, f"Space {number} is listed twice.", row.span, hint, first)
        rows[number] = row
    _doubt_removed_spaces(declaration, names.column_use)
    if is_map:
        listed = {row.cells["space"]: row for row in declared}
        rows = {number: maps.cleared(row) for number, row in listed.items()} | rows
        parts.tracks[track.name] = maps.mapped(names, track, listed, rows)
    before, after = (track.spaces[-1], track.spaces[0]) if track.loops else (track.leaves, track.joins)
    way = [before, *track.spaces, after]
    for place, number in enumerate(track.spaces, start=1):
        parts.spaces[number] = evolve(
            parts.spaces[number],
            cells=rows[number].cells if number in rows else {},
            ahead=None if is_map else way[place + 1],
            behind=None if is_map else way[place - 1],
        )


def _doubt_removed_spaces(declaration: Declaration, use: ColumnUse) -> None:
    for edit in (edit.node for edit in declaration.edits if edit.node.kind == "remove_rows"):
        if edit.name.startswith("remove") and any(part.name == "space" for part in edit[1].walk()):
            name = declaration.name
            title = f"Spaces cannot be taken out of `{name}`, since the others would need new numbers."
            hint = (
                f"To shorten it, write `end {name} at N`.\n"
                f"To make spaces plain, write `clear {name} if ...`, or empty cells with `change {name}:`."
            )
            upgrade = (Fix(evolve(edit.span, end=edit[0].span.start), "clear "),)
            use.remarks.append(Diagnostic(Code.NO_EFFECT, title, edit.span, hint, upgrade=upgrade, fixes=()))


def _connected(names: Names, track: Track, declaration: Declaration) -> Track:
    node = declaration.node
    if node.kind == "track":
        return evolve(track, loops=bool(node[3]))
    leaves, joins = (
        read_value(names, SPACE, end.text, end.span) if end else None for end in node.children[3:5]
    )
    if leaves is None or leaves in track.spaces or joins in track.spaces:
        names.mistakes.reject(
            Code.BAD_VALUE, "A path leaves and joins spaces that are not its own.", node[3].span
        )
    for end, written in zip((leaves, joins), node.children[3:5], strict=True):
        met = None if end is None else names.parts.tracks.get(names.parts.spaces[end].track)
        if met and met.shape == MAP:
            title = f"Nobody walks on the map `{met.name}`, so no path can meet it."
            names.mistakes.reject(Code.MISPLACED, title, written.span, "Put these spaces on the map.")
    return evolve(track, leaves=leaves, joins=joins)


def finish_spaces(parts: Components) -> None:
    for number, space in parts.spaces.items():
        parts.spaces[number] = evolve(space, cells=filled_in(space.cells, parts.space_columns))
