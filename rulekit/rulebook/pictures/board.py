"""Draws a track with its paths as a board."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from rulekit.engine.story.wording import capitalised
from rulekit.model.components import Track
from rulekit.rulebook.pictures import svg
from rulekit.rulebook.pictures.arrows import Arrows, written
from rulekit.rulebook.pictures.layout import MOST_COLUMNS, Layout, lay_out, links_of
from rulekit.rulebook.pictures.spaces import SIZE, marks_of, space_face, space_ground
from rulekit.rulebook.pictures.svg import Box, Picture
from rulekit.rulebook.pictures.symbols import Artist

MOST_SPACES_DRAWN = 500
# More would hide the board. Each space still says where it leads.
_MOST_ARROWS = 60

_ACROSS, _DOWN = 98, 122
_BEND = 68
_ROAD = 30
_MEADOW, _SAND, _CHANGED = "#7fb069", "#e6d3a8", "#7a3fd1"


def _path_colour(artist: Artist, path: Track) -> str:
    return artist.look(path.name).colour or svg.palette(list(artist.parts.tracks).index(path.name) + 1)


def board_picture(
    artist: Artist, board: Sequence[Track], *, changed: Collection[int] = (), widest: int = MOST_COLUMNS
) -> Picture:
    """`changed` spaces get a star."""
    marks = {n: marks_of(artist, artist.parts.spaces[n]) for track in board for n in track.spaces}
    leaps = [(n, mark.target, mark.colour) for n in marks for mark in marks[n] if mark.target is not None]
    leaps = leaps if len(leaps) <= _MOST_ARROWS else []
    main, layout = board[0], lay_out(board, [leap[:2] for leap in leaps], widest=widest)
    right = _BEND + _ROAD
    left = right + (_ROAD + 14 if main.loops else 0)
    width, height = left + right + _ACROSS * (layout.columns - 1), _DOWN * (layout.rows - 1) + SIZE + 76
    centres = {
        number: complex(left + spot.column * _ACROSS, height - SIZE / 2 - 38 - spot.row * _DOWN)
        for number, spot in layout.spots.items()
    }
    spaces = [artist.parts.spaces[number] for number in centres]
    ground = svg.tint(artist.look(main.name).colour or _MEADOW, 0.2)
    layers = [svg.panel(Box(width / 2, height / 2, width, height), ground, radius=22)]
    layers += [_road(main, centres, layout, _SAND)]
    layers += [_road(path, centres, layout, svg.tint(_path_colour(artist, path), 0.45)) for path in board[1:]]
    layers += [_at(space_ground(artist, space), centres[space.number]) for space in spaces]
    links = [(*link, _path_colour(artist, path)) for path in board[1:] for link in links_of([main, path])]
    layers += Arrows(centres, {number for number in marks if marks[number]}).draw_all([*links, *leaps])
    layers += [_at(space_face(artist, space), centres[space.number]) for space in spaces]
    layers += [_at(_star(), centres[number] + 38 - 38j) for number in centres if number in changed]
    title = capitalised(artist.wording.label(main.name))
    boxes = {number: Box(centre.real, centre.imag, SIZE, SIZE) for number, centre in centres.items()}
    alt = f"{title}: spaces {main.spaces[0]} to {main.spaces[-1]}"
    return Picture("".join(layers), width, height, alt, boxes)


def path_picture(artist: Artist, path: Track) -> Picture:
    """A stretch of its road, as large as a space."""
    colour, side = _path_colour(artist, path), SIZE + 4
    road = svg.line("M18 70C18 30 70 58 70 18", svg.tint(colour, 0.45), _ROAD)
    arrow = svg.line("M22 60C28 40 62 50 68 22M57 29L68 20L75 32", colour, 6)
    return Picture(road + arrow, side, side, capitalised(artist.wording.label(path.name)))


def _at(body: str, centre: complex) -> str:
    return svg.placed(body, centre.real, centre.imag)


def _star() -> str:
    points = [(8.5 if n % 2 == 0 else 3.8) * 1j ** (n * 0.4 - 1) for n in range(10)]
    disc = svg.tag("circle", r=12, fill=_CHANGED, stroke=svg.WHITE, stroke_width=2)
    return disc + svg.tag("path", d="M" + "L".join(map(written, points)) + "Z", fill=svg.WHITE)


def _road(track: Track, centres: Mapping[int, complex], layout: Layout, colour: str) -> str:
    first, last = centres[track.spaces[0]], centres[track.spaces[-1]]
    road, signs = f"M{written(first)}", ""
    for start, end in pairwise(track.spaces):
        if centres[start].imag == centres[end].imag:
            road += f"L{written(centres[end])}"
        else:
            side = 1 if layout.spots[start].column > (layout.columns - 1) / 2 else -1
            bend, sign = _bend(centres[start], centres[end], centres[start].real + side * _BEND)
            road, signs = road + bend, signs + sign
    if track.loops and first.imag != last.imag:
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
