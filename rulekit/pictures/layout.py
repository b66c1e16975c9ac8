"""Finds a place for every space: a track is a grid or winds upwards, and what branches off lies beside it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import ceil, dist, sqrt

from attrs import evolve, frozen

from rulekit.model.components import HEXAGONS, MAP, Components, Track
from rulekit.pictures.routes import Spur, route_spurs

MOST_COLUMNS = 20
# How far apart the nearest spaces of a map are, which leaves room to see a link.
_MAP_PITCH = 1.3


@frozen
class Spot:
    """Rows count from the bottom. A yard or a store is several spaces `wide` or `high`."""

    column: float
    row: float
    wide: float = 1
    high: float = 1


@frozen
class Layout:
    """Spaces that do not line up in rows are `round`, so that their corners do not meet."""

    spots: dict[int, Spot]
    columns: int = 0
    round: bool = False


def boards_of(parts: Components) -> list[list[Track]]:
    """Each track with the paths that branch from it, every path after the one that it leaves.

    Ways that share no space are on a board of their own, under an empty track with their route's name.
    """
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
    for route in parts.routes.values():
        if any(spur.anchor is None for spur in route_spurs(parts, route)):
            boards.append([Track(route.name, range(0), {}, route.span)])
    return boards


def lay_out(
    board: Sequence[Track],
    leaps: Sequence[tuple[int, int]],
    spurs: Sequence[Spur] = (),
    *,
    widest: int = MOST_COLUMNS,
) -> Layout:
    """Tries each width, and takes the one with full rows, a pleasant shape, and short paths and leaps."""
    count = len(board[0].spaces)
    if board[0].is_laid_out:
        return _grid(board, spurs)
    if not count:
        return _layout(board, spurs, min(widest, 12, max(len(spur.spaces) for spur in spurs)), 0)
    links = [
        *links_of(board),
        *((spur.anchor, spur.outwards[0]) for spur in spurs if spur.anchor is not None),
    ]
    ideal = min(widest, max(sqrt(1.3 * sum(len(track.spaces) for track in board)), min(count, 6)))

    def awkwardness(choice: tuple[int, int]) -> float:
        columns, lead = choice
        layout = _layout(board, spurs, columns, lead)
        spots = layout.spots
        gaps = -(count + lead) % columns / columns + 0.4 * bool(lead) - 1.5 * (columns == 10 and count > 80)
        open_loop = board[0].loops and ceil((count + lead) / columns) % 2
        detours = sum(_detour(layout, *link) for link in links if link[1] in spots)
        climbs = [abs(spots[start].row - spots[end].row) > 1 for start, end in leaps if end in spots]
        gaps += len({spot.row for spot in spots.values()}) if spurs else 0
        return abs(columns - ideal) + gaps + 100 * open_loop + detours + sum(climbs) / max(1, len(climbs))

    widths = range(max(1, round(ideal) - 3), min(widest, round(ideal) + 3) + 1)
    choices = [
        (columns, lead) for columns in widths for lead in ({0} if board[0].loops else {0, columns - 1})
    ]
    return _layout(board, spurs, *min(sorted(choices), key=awkwardness))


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


def _layout(board: Sequence[Track], spurs: Sequence[Spur], columns: int, lead: int) -> Layout:
    """With a `lead`, the first space has the bottom row to itself, under the second."""
    spots = {number: _winding(place, columns) for place, number in enumerate(board[0].spaces, start=lead)}
    if lead:
        spots = {number: Spot(columns - 1 - spot.column, spot.row) for number, spot in spots.items()}
    for path in board[1:]:
        assert path.leaves is not None
        start, end = spots[path.leaves], _spot(spots, path.joins)
        downwards = end is not None and end.row < start.row
        lane = _lane(path.spaces, start, end, columns, downwards=downwards)
        spots = _wedged_in(spots, lane, start.row if downwards else start.row + 1)
    for spur in spurs:
        spots = _with_spur(spots, spur, columns)
    return Layout(spots, columns)


def grid_spot(grid: Track, column: float, row: float) -> Spot:
    if grid.shape == HEXAGONS:
        return Spot(column - 1 + (row - 1) / 2, (row - 1) * sqrt(3) / 2)
    return Spot(column - 1, row - 1)


def _map_spots(track: Track) -> dict[int, Spot]:
    places = track.places
    scale = _MAP_PITCH / min((dist(*pair) for pair in combinations(places.values(), 2)), default=1)
    left, bottom = (min(place[axis] for place in places.values()) for axis in (0, 1))
    return {number: Spot((x - left) * scale, (y - bottom) * scale) for number, (x, y) in places.items()}


def _grid(board: Sequence[Track], spurs: Sequence[Spur]) -> Layout:
    """Nothing parts a grid or a map: what branches off lies beside, under or over it."""
    grid, columns = board[0], board[0].row_length
    if grid.shape == MAP:
        spots = _map_spots(grid)
        columns = int(max(spot.column for spot in spots.values())) + 1
    else:
        spots = {number: grid_spot(grid, *grid.place_of(number)) for number in grid.spaces}
    rows = max(spot.row for spot in spots.values()) + 1
    for path in board[1:]:
        start = spots[path.leaves] if path.leaves is not None else Spot(0, 0)
        lane = _lane(path.spaces, start, _spot(spots, path.joins), columns, downwards=False)
        spots |= _clear_of(spots, lane, rows + 0.4, 1)
    for spur in spurs:
        start, end = _spot(spots, spur.anchor) or Spot(0, 0), _spot(spots, spur.joins)
        at_a_side = end and start.row != end.row and start.column == end.column in (0, columns - 1)
        if end and at_a_side and len(spur.spaces) == 1:
            beside = start.column + (1.25 if start.column else -1.25)
            store = Spot(beside, (start.row + end.row) / 2, 1.2, abs(start.row - end.row) + 1)
            if not any(overlap(store, spot) for spot in spots.values()):
                spots[spur.spaces[0]] = store
                continue
        downwards = start.row < (rows - 1) / 2 or (start.row == (rows - 1) / 2 and spur.seat % 2 == 0)
        lane = _lane(spur.outwards, start, end, columns, downwards=downwards)
        spots |= _clear_of(spots, lane, -1.7, -1) if downwards else _clear_of(spots, lane, rows + 0.4, 1)
    return Layout(spots, columns, round=grid.shape in (MAP, HEXAGONS))


def overlap(one: Spot, other: Spot) -> bool:
    return (
        abs(one.column - other.column) < (one.wide + other.wide) / 2 - 0.001
        and abs(one.row - other.row) < (one.high + other.high) / 2 - 0.001
    )


def _spot(spots: dict[int, Spot], number: int | None) -> Spot | None:
    return None if number is None else spots.get(number)


def _with_spur(spots: dict[int, Spot], spur: Spur, columns: int) -> dict[int, Spot]:
    """Seats take turns to lie under and over the track, and share a row where there is room."""
    start = _spot(spots, spur.anchor)
    if start is None:
        return spots | _clear_of(spots, _lane(spur.spaces, Spot(0, 0), None, columns, downwards=True), 0, -1)
    downwards = spur.seat % 2 == 0
    lane = _lane(spur.outwards, start, _spot(spots, spur.joins), columns, downwards=downwards)
    rows = max(spot.row for spot in lane.values()) + 1
    beside = _raised(lane, start.row - rows if downwards else start.row + 1)
    if _is_clear(spots, beside):
        return spots | beside
    return _wedged_in(spots, lane, start.row if downwards else start.row + 1)


def _lane(
    spaces: Sequence[int], start: Spot, end: Spot | None, columns: int, *, downwards: bool
) -> dict[int, Spot]:
    """Spaces in rows of their own, from row 0 up, that begin in line with `start` and head for `end`."""
    count, rows = len(spaces), ceil(len(spaces) / columns)
    reach = end.column - start.column if end else 0
    leftwards = reach < 0 or (reach == 0 and start.column > columns / 2)
    pitch = max(1, abs(reach) / (count - 1)) if 1 < count <= columns else 1
    room = columns - 1 - pitch * (min(count, columns) - 1)
    offset = min(room, columns - 1 - start.column if leftwards else start.column)
    lane = {}
    for place, number in enumerate(spaces):
        spot = _winding(place, columns)
        along = offset + spot.column * pitch
        row = rows - 1 - spot.row if downwards else spot.row
        lane[number] = Spot(columns - 1 - along if leftwards else along, row)
    return lane


def _raised(spots: dict[int, Spot], rows: float) -> dict[int, Spot]:
    return {number: evolve(spot, row=spot.row + rows) for number, spot in spots.items()}


def _wedged_in(spots: dict[int, Spot], lane: dict[int, Spot], lowest: float) -> dict[int, Spot]:
    rows = max(spot.row for spot in lane.values()) + 1
    moved = {n: Spot(spot.column, spot.row + rows * (spot.row >= lowest)) for n, spot in spots.items()}
    return moved | _raised(lane, lowest)


def _is_clear(spots: dict[int, Spot], lane: dict[int, Spot]) -> bool:
    return not any(overlap(one, other) for one in lane.values() for other in spots.values())


def _clear_of(spots: dict[int, Spot], lane: dict[int, Spot], row: float, way: int) -> dict[int, Spot]:
    """The lane from that row on, moved up (1) or down (-1) until it has room."""
    lane = _raised(lane, row if way > 0 else row - max(spot.row for spot in lane.values()))
    while not _is_clear(spots, lane):
        lane = _raised(lane, way)
    return lane
