"""Arrows from space to space, bent to keep clear of what is written on the board."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, product
from math import inf

from rulekit.pictures import svg
from rulekit.pictures.spaces import SIZE

Curve = tuple[complex, complex, complex, complex]

_EDGE = SIZE / 2
_GRAIN = 12
_SAMPLE_EVERY = 14
_HEAD = 17


def written(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def pointer(centre: complex, heading: complex, colour: str) -> str:
    """An arrowhead for the gap between two spaces."""
    way = heading / abs(heading)
    corners = (centre + way * corner for corner in (13, -9 + 15j, -9 - 15j))
    shape = "M" + "L".join(map(written, corners)) + "Z"
    return svg.tag("path", d=shape, fill=colour, stroke=svg.WHITE, stroke_width=2)


class Arrows:
    """Points are complex numbers. `crowding` is the cost of passing through each grain of the board."""

    def __init__(self, centres: Mapping[int, complex], busy: set[int]) -> None:
        self.centres = centres
        across = [centre.real for centre in centres.values()]
        self.left, self.right = min(across) - _EDGE - 20, max(across) + _EDGE + 20
        self.crowding: Counter[tuple[int, int]] = Counter()
        for number, centre in centres.items():
            self._crowd(centre, _EDGE, 10 if number in busy else 1)
            self._crowd(centre, 18, 6)

    def draw_all(self, wanted: Iterable[tuple[int, int, str]]) -> list[str]:
        """Each has a start, an end and a colour. The shortest have least choice of way, so they go first."""
        centres = self.centres
        here = [(start, end, colour) for start, end, colour in wanted if end in centres and end != start]
        here.sort(key=lambda arrow: abs(centres[arrow[0]] - centres[arrow[1]]))
        return [self._draw(*arrow) for arrow in here]

    def _draw(self, start: int, end: int, colour: str) -> str:
        curve = min(_curves(self.centres[start], self.centres[end]), key=self._cost)
        for point in _points(curve):
            self._crowd(point, 8, 3)
        tail, near, far, tip = curve
        heading = (tip - far) / abs(tip - far)
        neck = tip - heading * _HEAD
        shaft = f"M{written(tail)}C{written(near)} {written(far - heading * _HEAD / 2)} {written(neck)}"
        head = f"M{written(tip)}L{written(neck + heading * 11j)}L{written(neck - heading * 11j)}Z"
        return (
            svg.line(shaft + head, svg.WHITE, 11, opacity=0.8)
            + svg.line(shaft, colour, 7)
            + svg.tag("path", d=head, fill=colour, stroke=colour, stroke_width=2)
            + svg.tag("circle", cx=tail.real, cy=tail.imag, r=5.5, fill=colour)
        )

    def _crowd(self, centre: complex, reach: float, cost: int) -> None:
        (left, top), (right, bottom) = (_grain(centre + side * reach * (1 + 1j)) for side in (-1, 1))
        for grain in product(range(left, right + 1), range(top, bottom + 1)):
            self.crowding[grain] += cost

    def _cost(self, curve: Curve) -> float:
        points = list(_points(curve))
        if not all(self.left <= point.real <= self.right for point in points):
            return inf
        return sum((self.crowding[_grain(end)] + 1.5) * abs(end - start) for start, end in pairwise(points))


def _grain(point: complex) -> tuple[int, int]:
    return round(point.real / _GRAIN), round(point.imag / _GRAIN)


def _points(curve: Curve) -> Iterator[complex]:
    a, b, c, d = curve
    count = min(60, 4 + int((abs(b - a) + abs(c - b) + abs(d - c)) / _SAMPLE_EVERY))
    for step in range(count + 1):
        t = step / count
        yield (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d


def _curves(start: complex, end: complex) -> Iterator[Curve]:
    """Each leaves and meets a space at its top or bottom edge."""
    across, rise = (end - start).real, (end - start).imag
    side = 1 if across >= 0 else -1
    if abs(rise) < SIZE + 1:
        for out in (-1j, 1j):
            tail, tip = start + out * _EDGE + side * 20, end + out * _EDGE - side * 20
            yield tail, tail + out * 28 + side * 14, tip + out * 24 - side * 34, tip
        return
    out = 1j if rise > 0 else -1j
    shifts = [(0, 0)] if abs(across) < 1 and abs(rise) < 2 * SIZE else product((-24, 0, 24), repeat=2)
    for first, last in shifts:
        tail, tip = start + out * _EDGE + first, end - out * _EDGE + last
        way = tip - tail
        sideways = 1j * way / abs(way)
        bends = (0, 0.1, -0.1, 0.22, -0.22, 0.36, -0.36) if abs(rise) > 2 * SIZE else (0,)
        for early, late in (
            product(bends, repeat=2) if abs(way) > 4 * SIZE else zip(bends, bends, strict=True)
        ):
            reach = min(abs(way), 420) * sideways
            yield tail, tail + way / 3 + early * reach, tip - way / 3 + late * reach, tip
