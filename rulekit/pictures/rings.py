"""Lays out a track that the seats go round, with home runs inside it and yards outside.

It is a cross, or a star, if the seats are evenly spread and their home runs fit its arms, and else a circle.
"""

from cmath import phase, rect
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import ceil, pi, sin, sqrt, tan

from rulekit.model.components import Track
from rulekit.pictures.layout import Layout, Spot, overlap
from rulekit.pictures.routes import Spur

_ARMS = (4, 3, 5, 6, 7, 8)
_FEWEST_SPACES, _MOST_IN_A_CIRCLE = 6, 64


def ring_layout(board: Sequence[Track], spurs: Sequence[Spur]) -> Layout | None:
    """None if the board has another shape."""
    ring = board[0].spaces
    if board[1:] or board[0].row_length or len(ring) < _FEWEST_SPACES or not spurs:
        return None
    if any(end not in ring for spur in spurs for end in (spur.leaves, spur.joins) if end is not None):
        return None
    # Seats that come in at different spaces go round, even if the track itself does not loop.
    if not board[0].loops and len({spur.joins for spur in spurs if spur.joins is not None}) < 2:
        return None
    layouts = [*(_star(ring, spurs, arms) for arms in _ARMS), _circle(ring, spurs)]
    return next((layout for layout in layouts if layout and _has_room(layout)), None)


def _star(ring: Sequence[int], spurs: Sequence[Spur], arms: int) -> Layout | None:
    """The track goes out along one side of an arm, over its tip and back. A home run leads in from a tip."""
    each, rest = divmod(len(ring), arms)
    homes = [(spur.leaves, spur) for spur in spurs if spur.leaves is not None and spur.joins is None]
    yards = [(spur.joins, spur) for spur in spurs if spur.joins is not None and spur.spaces[1:] == ()]
    yards = [(start, spur) for start, spur in yards if spur.leaves is None]
    if rest or each < 5 or len(homes) + len(yards) < len(spurs):
        return None
    first_tip = homes[0][0] if homes else yards[0][0] - 1
    if any((tip - first_tip) % each for tip, _ in homes):
        return None
    # Two arms meet in a space if there is one to spare. Otherwise the step from one to the next is slanting.
    side, corner = (each - 1) // 2, 1 / tan(pi / arms)
    reach = corner + max(1, 0.5 / sin(pi / arms)) + side - 1
    arm = [complex(reach, 0), *(complex(reach - n, -1) for n in range(side))]
    arm += [complex(corner, -1)] * (each % 2 == 0)
    turn = rect(1, -2 * pi / arms)
    arm += [complex(reach - n, 1) * turn for n in reversed(range(side))]
    points = {n: -arm[(n - first_tip) % each] * turn ** ((n - first_tip) % len(ring) // each) for n in ring}
    for tip, spur in homes:
        if len(spur.spaces) > reach:
            return None
        points |= {n: points[tip] * (1 - step / reach) for step, n in enumerate(spur.spaces, start=1)}
    sizes = {}
    for start, spur in yards:
        wedges = (-rect(1, -(2 * n + 1) * pi / arms) for n in range(arms))
        wedge = min(wedges, key=lambda way: round(abs(phase(way / points[start]) + 0.001), 6))
        size = max(_yard_size(spur), min(4.6, reach - 1.4) if arms == 4 else 0)
        clear = (1.9 + size / 2) / sin(pi / arms)
        points[spur.spaces[0]] = wedge * (
            max(clear, (reach + 0.5 - size / 2) * sqrt(2)) if arms == 4 else clear
        )
        sizes[spur.spaces[0]] = size
    return _layout(points, sizes, is_round=arms != 4)


def _circle(ring: Sequence[int], spurs: Sequence[Spur]) -> Layout | None:
    if len(ring) > _MOST_IN_A_CIRCLE:
        return None
    ways = {number: -rect(1, -2 * pi * place / len(ring)) for place, number in enumerate(ring)}
    homes = [len(spur.spaces) for spur in spurs if spur.joins is None]
    radius = max(0.52 / sin(pi / len(ring)), max(homes, default=0) + 0.52 / sin(pi / max(2, len(homes))))
    points, sizes = {number: way * radius for number, way in ways.items()}, {}
    for spur in spurs:
        way = sum(ways[end] for end in (spur.leaves, spur.joins) if end is not None)
        if abs(way) < 0.99 or (spur.leaves is not None and spur.joins is not None and spur.spaces[1:]):
            return None
        for step, number in enumerate(spur.outwards, start=1):
            is_large = spur.joins is not None and number == spur.spaces[0]
            sizes[number] = size = _yard_size(spur) if is_large else 1
            out = -step if spur.joins is None else step + (size - 1) / 2 + 0.3
            points[number] = way / abs(way) * (radius + out)
    return _layout(points, sizes, is_round=True)


def _yard_size(spur: Spur) -> float:
    return 1 + 0.9 * min(4, ceil(sqrt(max(1, spur.pawns))))


def _layout(points: Mapping[int, complex], sizes: Mapping[int, float], *, is_round: bool) -> Layout:
    spots = {
        number: Spot(round(point.real, 4), round(point.imag, 4), sizes.get(number, 1), sizes.get(number, 1))
        for number, point in points.items()
    }
    return Layout(spots, round=is_round)


def _has_room(layout: Layout) -> bool:
    def meet(one: Spot, other: Spot) -> bool:
        apart = abs(complex(one.column - other.column, one.row - other.row))
        return apart < (one.wide + other.wide) / 2 - 0.01 if layout.round else overlap(one, other)

    return not any(meet(*pair) for pair in combinations(layout.spots.values(), 2))
