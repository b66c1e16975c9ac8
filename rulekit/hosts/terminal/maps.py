"""Draws a map in letters, and lists the links that it cannot draw."""

from collections.abc import Mapping

from wcwidth import center, width

from rulekit.model.components import Track

# The least room between two columns of spaces.
_GAP = 3
# Room for a number and a piece, so that the map keeps its shape as pieces come and go.
_NARROWEST = 5


def map_lines(track: Track, labels: Mapping[int, str], columns: int) -> tuple[list[str], list[str]]:
    """The picture, which is empty if it would be too wide, and an item for each space with other links."""
    xs, ys = (sorted({place[axis] for place in track.places.values()}) for axis in (0, 1))
    # Every other column and row is for the links.
    cells = {space: (2 * xs.index(x), 2 * ys.index(y)) for space, (x, y) in track.places.items()}
    sizes = [_GAP if column % 2 else 0 for column in range(2 * len(xs) - 1)]
    for space, (column, _) in cells.items():
        sizes[column] = max(sizes[column], width(labels[space]), _NARROWEST)
    if sum(sizes) > columns:
        return [], [_item(labels, space, track.links[space]) for space in track.spaces]
    taken, undrawn = set(cells.values()), []
    strokes: dict[tuple[int, int], str] = {}
    for one in track.spaces:
        later = (other for other in track.links[one] if other > one)
        if left := tuple(other for other in later if not _draw(strokes, taken, cells[one], cells[other])):
            undrawn.append(_item(labels, one, left))
    lying = {cell: labels[space] for space, cell in cells.items()}

    def text(column: int, row: int) -> str:
        if (column, row) not in lying:
            stroke = strokes.get((column, row), " ")
            return center(stroke, sizes[column], "-" if stroke == "-" else " ")
        left, right = ("-" if strokes.get((column + side, row)) == "-" else " " for side in (-1, 1))
        spare = sizes[column] - width(lying[column, row])
        return left * (spare // 2) + lying[column, row] + right * (spare - spare // 2)

    rows = reversed(range(2 * len(ys) - 1))
    return ["".join(text(column, row) for column in range(len(sizes))).rstrip() for row in rows], undrawn


def _item(labels: Mapping[int, str], space: int, others: tuple[int, ...]) -> str:
    return f"{labels[space]} - {', '.join(labels[other] for other in others) or 'none'};"


def _draw(
    strokes: dict[tuple[int, int], str],
    taken: set[tuple[int, int]],
    start: tuple[int, int],
    end: tuple[int, int],
) -> bool:
    """Only a link that runs straight or at a slant of one to one, and meets nothing on its way."""
    across, up = end[0] - start[0], end[1] - start[1]
    length = max(abs(across), abs(up))
    if across and up and abs(across) != abs(up):
        return False
    way = [(start[0] + n * across // length, start[1] + n * up // length) for n in range(1, length)]
    if any(cell in taken or cell in strokes for cell in way):
        return False
    strokes |= dict.fromkeys(way, "-" if not up else "|" if not across else "/" if across == up else "\\")
    return True
