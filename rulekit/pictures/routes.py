"""Reads the shape of the routes over a board."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from attrs import evolve, frozen

from rulekit.model.components import Components, Route, Track


@frozen
class Spur:
    """A run of a seat's own spaces, with the spaces before and after it on the seat's way.

    `pawns` of that seat begin on its first space.
    """

    seat: int
    spaces: tuple[int, ...]
    leaves: int | None
    joins: int | None
    pawns: int = 0

    @property
    def outwards(self) -> tuple[int, ...]:
        """Its spaces, from the end at which it hangs on the board."""
        return self.spaces[::-1] if self.leaves is None and self.joins is not None else self.spaces

    @property
    def anchor(self) -> int | None:
        return self.joins if self.leaves is None else self.leaves


def spurs_of(parts: Components, board: Sequence[Track]) -> list[Spur]:
    """A spur is on the board that it leaves, or else joins. An end that is on another board is None."""
    here, spurs = {number for track in board for number in track.spaces}, []
    for route in parts.routes.values():
        for spur in route_spurs(parts, route):
            if spur.anchor in here or (spur.anchor is None and route.name == board[0].name):
                spurs.append(spur if spur.joins in here else evolve(spur, joins=None))
                here.update(spur.spaces)
    return spurs


def route_spurs(parts: Components, route: Route) -> Iterator[Spur]:
    for seat, way in enumerate(route.ways):
        own = [parts.spaces[number].track == route.name for number in way]
        wraps = route.loops and not all(own)
        # A loop is read from a shared space, so that no run is cut in two.
        shift = own.index(False) if wraps else 0
        turned = way[shift:] + way[:shift]
        before = dict(zip(turned[1:], turned, strict=False))
        after = dict(pairwise(turned + turned[:1] * wraps))
        for is_own, run in groupby(turned, lambda number: parts.spaces[number].track == route.name):
            if is_own:
                spaces = tuple(run)
                pawns = pawns_starting(parts, spaces[0])
                yield Spur(seat, spaces, before.get(spaces[0]), after.get(spaces[-1]), pawns)


def pawns_starting(parts: Components, space: int) -> int:
    return sum(pawn.start == space for pawn in parts.pawns)


def spaces_of(parts: Components, board: Sequence[Track]) -> list[int]:
    """Those of its tracks, and then the seats' own."""
    shared = [number for track in board for number in track.spaces]
    return shared + [number for spur in spurs_of(parts, board) for number in spur.spaces]


def steps_of(parts: Components, spaces: Collection[int]) -> dict[tuple[int, int], int | None]:
    """Each step of a route among these spaces, with its seat if only one seat takes it."""
    seats = defaultdict(set)
    for route in parts.routes.values():
        for seat, way in enumerate(route.ways):
            for start, end in pairwise(way + way[:1] * route.loops):
                if start in spaces and end in spaces and start != end:
                    seats[start, end].add(seat)
    return {step: min(found) if len(found) == 1 else None for step, found in seats.items()}


def starts_of(parts: Components) -> dict[int, int]:
    """The shared spaces on which one seat, and no other, comes into play."""
    seats = defaultdict(set)
    for route in parts.routes.values():
        for seat, way in enumerate(() if route.loops else route.ways):
            seats[next((n for n in way if parts.spaces[n].owner is None), None)].add(seat)
    return {number: min(found) for number, found in seats.items() if number is not None and len(found) == 1}
