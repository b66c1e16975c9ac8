"""Finds a place for every space: a track winds upwards in rows, and each path gets rows of its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil, sqrt

from attrs import frozen

from rulekit.model.components import Components, Track

MOST_COLUMNS = 20


@frozen
class Spot:
    """Rows count from the bottom."""

    column: float
    row: int


@frozen
class Layout:
    columns: int
    rows: int
    spots: dict[int, Spot]


def boards_of(parts: Components) -> list[list[Track]]:
    """Each track with the paths that branch from it, every path after the one that it leaves."""
    boards: list[list[Track]] = []
    branches = defaultdict(list)
    for track in parts.tracks.values():
        if track.leaves is not None:
            branches[parts.spaces[track.leaves].track].append(track)
    unplaced = set(parts.tracks)
    for root in sorted(parts.tracks.values(), key=lambda track: track.leaves is not None):
        if root.name in unplaced:
            board = [root]
            for track in board:
                unplaced.discard(track.name)
                board += [path for path in branches[track.name] if path.name in unplaced]
            boards.append(board)
    return boards


def lay_out(
    board: Sequence[Track], leaps: Sequence[tuple[int, int]], *, widest: int = MOST_COLUMNS
) -> Layout:
    """Tries each width, and takes the one with full rows, a pleasant shape, and short paths and leaps."""
    count = len(board[0].spaces)
    ideal = min(widest, max(sqrt(1.3 * sum(len(track.spaces) for track in board)), min(count, 6)))

    def awkwardness(choice: tuple[int, int]) -> float:
        columns, lead = choice
        layout = _layout(board, columns, lead)
        spots = layout.spots
        gaps = -(count + lead) % columns / columns + 0.4 * bool(lead) - 1.5 * (columns == 10 and count > 80)
        open_loop = board[0].loops and ceil((count + lead) / columns) % 2
        detours = sum(_detour(layout, *link) for link in links_of(board) if link[1] in spots)
        climbs = [abs(spots[start].row - spots[end].row) > 1 for start, end in leaps if end in spots]
        return abs(columns - ideal) + gaps + 100 * open_loop + detours + sum(climbs) / max(1, len(climbs))

    widths = range(max(1, round(ideal) - 3), min(widest, round(ideal) + 3) + 1)
    choices = [
        (columns, lead) for columns in widths for lead in ({0} if board[0].loops else {0, columns - 1})
    ]
    return _layout(board, *min(sorted(choices), key=awkwardness))


def links_of(board: Sequence[Track]) -> Iterator[tuple[int, int]]:
    """The steps onto and off each path."""
    for path in board[1:]:
        assert path.leaves is not None
        yield path.leaves, path.spaces[0]
        if path.joins is not None:
            yield path.spaces[-1], path.joins


def _detour(layout: Layout, start: int, end: int) -> float:
    first, second = layout.spots[start], layout.spots[end]
    return 0.7 * abs(first.column - second.column) + 3 * abs(abs(first.row - second.row) - 1)


def _winding(place: int, columns: int) -> Spot:
    row, along = divmod(place, columns)
    return Spot(columns - 1 - along if row % 2 else along, row)


def _layout(board: Sequence[Track], columns: int, lead: int) -> Layout:
    """With a `lead`, the first space has the bottom row to itself, under the second."""
    spots = {number: _winding(place, columns) for place, number in enumerate(board[0].spaces, start=lead)}
    if lead:
        spots = {number: Spot(columns - 1 - spot.column, spot.row) for number, spot in spots.items()}
    for path in board[1:]:
        assert path.leaves is not None
        spots = _with_path(spots, path, spots[path.leaves], columns)
    return Layout(columns, max(spot.row for spot in spots.values()) + 1, spots)


def _with_path(spots: dict[int, Spot], path: Track, start: Spot, columns: int) -> dict[int, Spot]:
    end = spots.get(path.joins) if path.joins is not None else None
    count, rows = len(path.spaces), ceil(len(path.spaces) / columns)
    downwards = end is not None and end.row < start.row
    reach = end.column - start.column if end else 0
    leftwards = reach < 0 or (reach == 0 and start.column > columns / 2)
    pitch = max(1, abs(reach) / (count - 1)) if 1 < count <= columns else 1
    room = columns - 1 - pitch * (min(count, columns) - 1)
    offset = min(room, columns - 1 - start.column if leftwards else start.column)
    lowest = start.row if downwards else start.row + 1
    moved = {n: Spot(spot.column, spot.row + rows * (spot.row >= lowest)) for n, spot in spots.items()}
    for place, number in enumerate(path.spaces):
        spot = _winding(place, columns)
        along = offset + spot.column * pitch
        row = lowest + (rows - 1 - spot.row if downwards else spot.row)
        moved[number] = Spot(columns - 1 - along if leftwards else along, row)
    return moved
