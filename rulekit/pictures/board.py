"""Draws a track with its paths and the seats' own spaces as a board."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from attrs import evolve

from rulekit.model.components import CHEQUERED, HEXAGONS, MAP, SIDES_OF_A_GRID, Track
from rulekit.model.types import PLAYER, SPACE
from rulekit.pictures import svg
from rulekit.pictures.arrows import Arrows, pointer, written
from rulekit.pictures.layout import MOST_COLUMNS, Layout, grid_spot, lay_out, links_of
from rulekit.pictures.pieces import pieces_on, room_in
from rulekit.pictures.rings import ring_layout
from rulekit.pictures.routes import Spur, pawns_starting, spaces_of, spurs_of, steps_of
from rulekit.pictures.spaces import SIZE, marks_of, space_face, space_ground
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Theme, seat_colour
from rulekit.view.data import View
from rulekit.view.wording import Wording, capitalised, counted

MOST_SPACES_DRAWN = 500
# More would hide the board. Each space still says where it leads.
_MOST_ARROWS = 60

_ACROSS, _DOWN = 98, 122
# The widest gap between spaces that are neighbours.
_NEAR = 45
_BEND = 68
_ROAD = 30
_BOW = 130
_MEADOW, _SAND, _CHANGED, _LINK = "#7fb069", "#e6d3a8", "#7a3fd1", "#6b5a43"


def path_colour(theme: Theme, path: Track) -> str:
    return theme.look(path.name).colour or svg.palette(list(theme.parts.tracks).index(path.name) + 1)


def board_picture(
    theme: Theme,
    board: Sequence[Track],
    *,
    changed: Collection[int] = (),
    widest: int = MOST_COLUMNS,
    view: View | None = None,
) -> Picture:
    """`changed` spaces get a star. With a `view`, it shows the pawns and all else that lies on it."""
    parts, main, spurs = theme.parts, board[0], spurs_of(theme.parts, board)
    marks = {n: marks_of(theme, parts.spaces[n]) for n in spaces_of(parts, board)}
    leaps = [(n, mark.target, mark.colour) for n in marks for mark in marks[n] if mark.target is not None]
    steps = steps_of(parts, marks)
    leaps = leaps if len(leaps) <= _MOST_ARROWS else []
    ring = ring_layout(board, spurs) if steps and not main.is_laid_out else None
    layout = ring or lay_out(board, [leap[:2] for leap in leaps], spurs, widest=widest)
    winds = not ring and not main.is_laid_out
    if winds:
        right = _BEND + _ROAD - SIZE / 2
        margins = right + (_ROAD + 14 if main.loops else 0), right, 38.0, 38.0
    else:
        margins = (30, 30, 30, 30) if ring or main.shape == MAP else (62, 26, 26, 62)
        if main.shape == HEXAGONS or _coloured_sides(theme, main):
            margins = (110, 70, 44, 80)
    boxes, width, height = _boxes(layout, _DOWN if winds else _ACROSS, margins)
    centres = {number: complex(box.x, box.y) for number, box in boxes.items()}
    own_colour = theme.look(main.name).colour
    ground = svg.tint(own_colour or _MEADOW, 0.55 if own_colour and main.is_laid_out else 0.2)
    layers = [svg.panel(Box(width / 2, height / 2, width, height), ground, radius=22)]
    if main.row_length:
        layers += _frame(theme, main, boxes)
    elif main.shape == MAP:
        layers += _links(main, centres)
    elif ring:
        layers += [_straight_road([*main.spaces, main.spaces[0]], centres, _SAND)]
        layers += [_straight_road(_with_ends(spur), centres, _spur_colour(spur)) for spur in spurs]
    elif main.spaces:
        layers += [_road(main.spaces, centres, layout, _SAND, loops=main.loops)]
    if winds:
        layers += [
            _road(spur.spaces, centres, layout, _spur_colour(spur)) for spur in spurs if spur.spaces[1:]
        ]
    for path in board[1:]:
        layers += [_road(path.spaces, centres, layout, svg.tint(path_colour(theme, path), 0.45))]
    is_round = layout.round or (main.row_length > 0 and main.shape != CHEQUERED and _holds_counters(theme))
    faces = {n: _space(theme, n, box, is_round=is_round) for n, box in boxes.items()}
    layers += [_at(under, centres[number]) for number, (under, _) in faces.items()]
    links = [(*link, path_colour(theme, path)) for path in board[1:] for link in links_of([main, path])]
    pointers, far = _steps(steps, boxes, by_road=_by_road(board, spurs, straight=bool(ring), winds=winds))
    layers += Arrows(centres, {number for number in marks if marks[number]}).draw_all([*links, *far, *leaps])
    layers += [_at(face, centres[number]) for number, (_, face) in faces.items()] + pointers
    layers += [_at(_star(), centres[number] + 38 - 38j) for number in centres if number in changed]
    if view:
        layers += [pieces_on(theme, boxes, view)]
    return Picture("".join(layers), width, height, extent_of(theme.wording, main), boxes)


def extent_of(words: Wording, track: Track) -> str:
    title = capitalised(words.label(track.name))
    if not track.spaces:
        return f"{title}: each player's own spaces"
    first, last = (track.square(number) or number for number in (track.spaces[0], track.spaces[-1]))
    text = f"{title}: spaces {first} to {last}"
    if track.row_length:
        text += f", in {counted(track.row_count, 'row')} of {track.row_length}"
    if gone := len(track.frame or track.spaces) - len(track.spaces):
        text += f" less {gone}"
    shapes = {MAP: ", on a map whose lines link them", HEXAGONS: ", as hexagons", CHEQUERED: ", chequered"}
    return text + shapes.get(track.shape, "")


def _boxes(layout: Layout, down: float, margins: Sequence[float]) -> tuple[dict[int, Box], float, float]:
    """Each space's box, and the picture's width and height. `margins` are left, right, top and bottom."""
    gap = _ACROSS - SIZE
    loose = {
        number: Box(
            spot.column * _ACROSS, -spot.row * down, spot.wide * _ACROSS - gap, spot.high * _ACROSS - gap
        )
        for number, spot in layout.spots.items()
    }
    across = [box.x + side * box.width / 2 for box in loose.values() for side in (-1, 1)]
    across += [-SIZE / 2, (layout.columns - 1) * _ACROSS + SIZE / 2] if layout.columns else []
    upright = [box.y + side * box.height / 2 for box in loose.values() for side in (-1, 1)]
    left, top = min(across) - margins[0], min(upright) - margins[2]
    boxes = {number: evolve(box, x=box.x - left, y=box.y - top) for number, box in loose.items()}
    return boxes, max(across) + margins[1] - left, max(upright) + margins[3] - top


def _holds_counters(theme: Theme) -> bool:
    """Spaces that take discs or tokens are holes and pits."""
    return any(v.holder == SPACE and (v.tokens or v.type == PLAYER) for v in theme.parts.variables)


def _space(theme: Theme, number: int, box: Box, *, is_round: bool) -> tuple[str, str]:
    """Its ground and its face. A yard or a store says whose it is, and has a place for each pawn."""
    space, shape = theme.parts.spaces[number], Box(0, 0, box.width, box.height)
    ground = space_ground(theme, space, shape, radius=min(box.width, box.height) / 2 if is_round else 16)
    if space.owner is None or box.height <= SIZE:
        shrunk = is_round and marks_of(theme, space)
        return ground, svg.placed(space_face(theme, space), 0, 0, scale=0.76 if shrunk else 1)
    colour = seat_colour(space.owner)
    title = capitalised(theme.wording.space(number))
    face = svg.words(title, Box(0, -box.height * 0.35, box.width * 0.66, 40), 30, colour=svg.readable(colour))
    pawns = pawns_starting(theme.parts, number)
    for place in room_in(shape).tiles(pawns) if pawns else ():
        radius = min(place.width * 0.46, SIZE / 2)
        face += svg.tag(
            "circle", cx=place.x, cy=place.y, r=radius, fill=svg.WHITE, stroke=colour, stroke_width=3
        )
    return ground, face


def _coloured_sides(theme: Theme, grid: Track) -> dict[int, str]:
    colours = (theme.parts.look(f"{grid.name}.{side}").colour for side in SIDES_OF_A_GRID)
    return {side: colour for side, colour in enumerate(colours) if colour and grid.row_length}


def _frame(theme: Theme, grid: Track, boxes: Mapping[int, Box]) -> Iterator[str]:
    """Columns are lettered under the grid, and rows numbered at its left. Its sides may have colours."""
    box, known = boxes[grid.spaces[0]], grid_spot(grid, *grid.place_of(grid.spaces[0]))

    def point(column: float, row: float) -> complex:
        spot = grid_spot(grid, column, row)
        return complex(
            box.x + (spot.column - known.column) * _ACROSS, box.y - (spot.row - known.row) * _ACROSS
        )

    places = [grid.place_of(number) for number in grid.spaces]
    (left, right), (low, high) = ((min(axis), max(axis)) for axis in zip(*places, strict=True))
    sides, out = _coloured_sides(theme, grid), 0.5
    corners = [
        (left - out, low - out),
        (right + out, low - out),
        (right + out, high + out),
        (left - out, high + out),
    ]
    for side, colour in sides.items():
        yield svg.line(
            f"M{written(point(*corners[side]))}L{written(point(*corners[(side + 1) % 4]))}", colour, 40
        )
    is_wide = bool(sides) or grid.shape == HEXAGONS
    for column in range(left, right + 1):
        at = point(column, low - (1.05 if grid.shape == HEXAGONS else 0.95 if sides else 0.72))
        yield svg.words(
            grid.square(grid.frame[column - 1])[:1] or str(column), Box(at.real, at.imag, 60, 34), 30
        )
    for row in range(low, high + 1):
        at = point(left - (1.05 if is_wide else 0.73), row)
        beside = at.real if is_wide else 32
        yield svg.words(str(row), Box(beside, at.imag, 48, 34), 30)


def _links(track: Track, centres: Mapping[int, complex]) -> Iterator[str]:
    """A link bends round any space that is in its way, so that it does not seem to end there."""
    links = [(one, other) for one in track.spaces for other in track.links[one] if one < other]
    for one, other in links:
        start, way = centres[one], centres[other] - centres[one]
        # Each other space, as a share of the way along the link and as a distance to one side.
        seen = ((centres[number] - start) / way for number in track.spaces if number not in (one, other))
        blocking = [at for at in seen if 0 < at.real < 1 and abs(at.imag * way) < SIZE * 0.6]
        side = -1 if blocking and blocking[0].imag > 0 else 1
        bend = start + way / 2 + bool(blocking) * side * 1j * way / abs(way) * _BOW
        yield svg.line(f"M{written(start)}Q{written(bend)} {written(start + way)}", _LINK, 9)


def _spur_colour(spur: Spur) -> str:
    return svg.tint(seat_colour(spur.seat), 0.6)


def _with_ends(spur: Spur) -> list[int]:
    return [number for number in (spur.leaves, *spur.spaces, spur.joins) if number is not None]


def _by_road(
    board: Sequence[Track], spurs: Sequence[Spur], *, straight: bool, winds: bool
) -> dict[frozenset[int], bool]:
    """The pairs of spaces that a road or a path's arrow joins, and whether it runs straight."""
    main = board[0]
    runs: list[Sequence[int]] = [*(path.spaces for path in board[1:]), *links_of(board)]
    if straight or winds:
        runs += [[*main.spaces, *main.spaces[: straight or main.loops]]]
        runs += [_with_ends(spur) if straight else spur.spaces for spur in spurs]
    return {frozenset(pair): straight for run in runs for pair in pairwise(run)}


def _steps(
    steps: Mapping[tuple[int, int], int | None],
    boxes: Mapping[int, Box],
    by_road: Mapping[frozenset[int], bool],
) -> tuple[list[str], list[tuple[int, int, str]]]:
    """The way that routes go: arrowheads between neighbours, and the arrows needed between others."""
    pointers, far = [], []
    for (start, end), seat in steps.items():
        colour, one, other = seat_colour(seat), boxes[start], boxes[end]
        tail, tip = _nearest(one, other), _nearest(other, one)
        straight = by_road.get(frozenset((start, end)))
        if straight:
            tail, tip = complex(one.x, one.y), complex(other.x, other.y)
            way = (tip - tail) / abs(tip - tail)
            tail = tail if one.height <= SIZE else tip - way * (SIZE + 34)
            tip = tip if other.height <= SIZE else tail + way * (SIZE + 34)
        if straight or 0 < abs(tip - tail) < _NEAR:
            # Two steps that go opposite ways keep to their right.
            aside = 16j * (tip - tail) / abs(tip - tail) if (end, start) in steps else 0
            pointers.append(pointer((tail + tip) / 2 + aside, tip - tail, colour))
        elif straight is None:
            far.append((start, end, colour))
    return pointers, far if len(far) <= _MOST_ARROWS else []


def _nearest(box: Box, other: Box) -> complex:
    """The point of a box that is nearest to the other's centre, or in line with it if the other is larger."""
    x = box.x if abs(other.x - box.x) < other.width / 2 > box.width / 2 else other.x
    y = box.y if abs(other.y - box.y) < other.height / 2 > box.height / 2 else other.y
    return complex(
        min(max(x, box.x - box.width / 2), box.x + box.width / 2),
        min(max(y, box.y - box.height / 2), box.y + box.height / 2),
    )


def road_picture(colour: str, alt: str) -> Picture:
    """A stretch of road, as large as a space."""
    side = SIZE + 4
    road = svg.line("M18 70C18 30 70 58 70 18", svg.tint(colour, 0.45), _ROAD)
    arrow = svg.line("M22 60C28 40 62 50 68 22M57 29L68 20L75 32", colour, 6)
    return Picture(road + arrow, side, side, alt)


def _at(body: str, centre: complex) -> str:
    return svg.placed(body, centre.real, centre.imag)


def _star() -> str:
    points = [(8.5 if n % 2 == 0 else 3.8) * 1j ** (n * 0.4 - 1) for n in range(10)]
    disc = svg.tag("circle", r=12, fill=_CHANGED, stroke=svg.WHITE, stroke_width=2)
    return disc + svg.tag("path", d="M" + "L".join(map(written, points)) + "Z", fill=svg.WHITE)


def _straight_road(spaces: Sequence[int], centres: Mapping[int, complex], colour: str) -> str:
    return svg.line("M" + "L".join(written(centres[number]) for number in spaces), colour, _ROAD)


def _road(
    spaces: Sequence[int], centres: Mapping[int, complex], layout: Layout, colour: str, *, loops: bool = False
) -> str:
    first, last = centres[spaces[0]], centres[spaces[-1]]
    road, signs = f"M{written(first)}", ""
    for start, end in pairwise(spaces):
        if centres[start].imag == centres[end].imag:
            road += f"L{written(centres[end])}"
        else:
            side = 1 if layout.spots[start].column > (layout.columns - 1) / 2 else -1
            bend, sign = _bend(centres[start], centres[end], centres[start].real + side * _BEND)
            road, signs = road + bend, signs + sign
    if loops and first.imag != last.imag:
        bend, sign = _bend(last, first, first.real - _BEND - _ROAD - 14)
        road, signs = road + bend, signs + sign
    edge = svg.line(road, svg.readable(colour), _ROAD + 3, opacity=0.3)
    return edge + svg.line(road, colour, _ROAD) + svg.line(signs, svg.readable(colour), 4)


def _bend(start: complex, end: complex, outermost: float) -> tuple[str, str]:
    """The road from one row to another round the outside, and the arrowhead on it."""
    out = 44 if outermost > start.real else -44
    on = 44j if end.imag > start.imag else -44j
    first, second = complex(outermost, start.imag), complex(outermost, end.imag)
    road = (
        f"L{written(first - out)}Q{written(first)} {written(first + on)}"
        f"L{written(second - on)}Q{written(second)} {written(second - out)}L{written(end)}"
    )
    middle, step = (first + second) / 2, on / 11
    return road, f"M{written(middle - 7 - step)}L{written(middle + step)}L{written(middle + 7 - step)}"
