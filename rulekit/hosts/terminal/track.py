"""Draws the tracks as rows of cells: a space's number or name, and under it its pawns or its effect."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve, frozen
from wcwidth import ljust, width

from rulekit.model.components import MAP, Column, Components, Space, Track
from rulekit.model.types import NUMBER, SPACE, TEXT, empty_value
from rulekit.view.wording import Wording, capitalised, spaced

_NARROWEST_CELL, _LONGEST_NAME = 4, 10
_SHORTEST_MARK = 2
PLAIN = "."


@frozen
class TrackCell:
    space: int | None
    head: str
    mark: str
    lying: str = ""

    @property
    def size(self) -> int:
        return max(
            _NARROWEST_CELL, width(self.head), width(self.mark), width(self.lying) + 2 * bool(self.lying)
        )


@frozen
class TrackRow:
    """`brief` says in one line what matters most of the two `lines`."""

    lines: tuple[str, str]
    brief: str
    has_a_pawn: bool


class TrackPicture:
    """`legend` has what each mark means, and `colours` its colour."""

    def __init__(self, parts: Components, words: Wording, players: int) -> None:
        self._parts = parts
        self._words = words
        self.legend: dict[str, str] = {}
        self.colours: dict[str, str] = {}
        self._marks: dict[str, str] = {}
        cells = [(track, list(self._cells(track))) for track in parts.tracks.values()]
        self.grids = [(track, {c.space: c.mark for c in own}) for track, own in cells if track.row_length]
        self.maps = [(track, own) for track, own in cells if track.shape == MAP]
        self._tracks = [own for track, own in cells if not track.is_laid_out]
        self._tracks += filter(None, map(self._own_cells, range(players)))

    def _own_cells(self, seat: int) -> list[TrackCell]:
        """The spaces that routes give a seat, in the order in which it comes to them."""
        ways = (space for route in self._parts.routes.values() for space in route.ways[seat])
        own = [space for space in dict.fromkeys(ways) if self._parts.spaces[space].owner == seat]
        labels = (_short(self._parts.look(f"space.{space}").label) for space in own)
        cells = [
            TrackCell(space, label or str(space), PLAIN) for space, label in zip(own, labels, strict=True)
        ]
        return cells and [TrackCell(None, f"Seat {seat + 1}:", ""), *cells]

    def rows(self, pawns: Mapping[int, str], columns: int, contents: Mapping[int, str]) -> Iterator[TrackRow]:
        """`pawns` has the badges on each space, and `contents` what else lies there."""
        for track in self._tracks:
            cells = [_filled(cell, contents) for cell in track]
            row: list[TrackCell] = []
            used = 0
            for cell in cells:
                if row and used + cell.size > columns:
                    yield _drawn(row, pawns)
                    row, used = [], 0
                row.append(cell)
                used += cell.size + 1
            yield _drawn(row, pawns)

    def _cells(self, track: Track) -> Iterator[TrackCell]:
        spaces = self._parts.spaces
        if track.leaves is not None:
            joins = "" if track.joins is None else f", on to {_head(spaces[track.joins])}"
            title = capitalised(self._words.label(track.name))
            yield TrackCell(None, f"{title}:", f"from {_head(spaces[track.leaves])}{joins} ")
        for number in track.spaces:
            space = spaces[number]
            filled = (c for c in track.columns.values() if space.cells[c.name] != empty_value(c.type))
            marks = [self._mark(track, c, space.cells[c.name]) for c in filled if c.type != TEXT]
            yield TrackCell(number, _head(space), "+".join(marks) or PLAIN)

    def _mark(self, track: Track, column: Column, value: int) -> str:
        """The first letters of what the cell says, and its number."""
        look = self._parts.look(column.name, track.name)
        if column.type in (NUMBER, SPACE):
            backwards = value < 0 and bool(look.negative_label)
            label = look.negative_label if backwards else look.label or spaced(column.name)
            meaning = label.replace("{n}", "n") if "{n}" in label else f"{label} n"
            number = str(-value if backwards else value)
        else:
            meaning, number = self._words.cell(column, value, track.name), ""
        if meaning not in self._marks:
            letters = "".join(filter(str.isalpha, meaning)).capitalize()
            prefixes = (letters[:length] for length in range(_SHORTEST_MARK, len(letters) + 2))
            mark = next((prefix for prefix in prefixes if prefix and prefix not in self.legend), meaning)
            self._marks[meaning], self.legend[mark], self.colours[mark] = mark, meaning, look.colour
        return self._marks[meaning] + number


def _filled(cell: TrackCell, contents: Mapping[int, str]) -> TrackCell:
    lying = "" if cell.space is None else contents.get(cell.space, "")
    if not lying:
        return cell
    return evolve(cell, mark=f"{cell.mark * (cell.mark != PLAIN)}({lying})", lying=f"({lying})")


def _head(space: Space) -> str:
    return _short(spaced(space.name)) or str(space.number)


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "+"


def _drawn(cells: Sequence[TrackCell], pawns: Mapping[int, str]) -> TrackRow:
    heads, bodies, briefs = [], [], []
    for cell in cells:
        badges = "" if cell.space is None else pawns.get(cell.space, "")
        room = cell.size - width(cell.lying)
        standing = badges and "@" + (badges if len(badges) < room else badges[: room - 2] + "+") + cell.lying
        is_plain = cell.mark == PLAIN or not cell.head.isdigit()
        heads.append(ljust(cell.head, cell.size))
        bodies.append(ljust(standing or cell.mark, cell.size))
        briefs.append(ljust(standing or (cell.head if is_plain else cell.mark), cell.size))
    head, body, brief = (" ".join(texts).rstrip() for texts in (heads, bodies, briefs))
    return TrackRow((head, body), brief, any(cell.space in pawns for cell in cells))
