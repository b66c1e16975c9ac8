"""The constant arrays that the prelude reads. Each is worked out only for a program that needs it."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from rulekit.core.nodes import Value
from rulekit.core.state import exposure
from rulekit.model.components import DIRECTION, HEXAGONS, MAP, Track
from rulekit.model.game import Game


class Constants:
    """`watched` has, for `leaves` and `enters`, the spaces where a rule or a law may apply."""

    def __init__(self, game: Game, watched: Mapping[str, Collection[int]]) -> None:
        self._game = game
        self._parts = parts = game.parts
        self._watched = watched
        self._spaces = [parts.spaces.get(number) for number in range(max(parts.spaces, default=-1) + 1)]
        self._paths = {track.spaces[0]: track for track in parts.tracks.values() if track.leaves is not None}
        self._forks: dict[int | None, list[int]] = {}
        for first, path in self._paths.items():
            self._forks.setdefault(path.leaves, []).append(first)

    def named(self, name: str) -> Sequence[Value]:
        make: Callable[[], Sequence[Value]] = getattr(self, name)
        return make()

    def owner(self) -> Sequence[Value]:
        return [pawn.owner for pawn in self._parts.pawns]

    def pawns_of(self) -> Sequence[Value]:
        pawns = list(enumerate(self._parts.pawns))
        return [tuple(i for i, pawn in pawns if pawn.owner == seat) for seat in range(self._game.players[-1])]

    def front_shown(self) -> Sequence[Value]:
        return self._shown("front")

    def back_shown(self) -> Sequence[Value]:
        return self._shown("back")

    def _shown(self, side: str) -> Sequence[Value]:
        seats = range(self._game.players[-1])
        return [tuple(exposure(pile, seat, side) for seat in seats) for pile in self._parts.piles]

    def knower(self) -> Sequence[Value]:
        """For each pile, the seat that knows its cards without seeing them."""
        return [pile.owner if pile.is_known else None for pile in self._parts.piles]

    def is_space(self) -> Sequence[Value]:
        return [space is not None for space in self._spaces]

    def space_count(self) -> Sequence[Value]:
        return [len(self._spaces)]

    @cached_property
    def _lanes(self) -> list[tuple[tuple[int, ...], bool]]:
        """Each way that a pawn may have, and whether it loops. The first is for pawns on plain tracks."""
        return [
            ((), False),
            *((way, route.loops) for route in self._parts.routes.values() for way in route.ways),
        ]

    def lane(self) -> Sequence[Value]:
        """Where each pawn's run begins in the arrays that have one for each lane and space."""
        routes = self._parts.routes.values()
        firsts = dict(
            zip((r.name for r in routes), accumulate((len(r.ways) for r in routes), initial=1), strict=False)
        )
        lanes = (firsts[p.track] + (p.owner or 0) if p.track in firsts else 0 for p in self._parts.pawns)
        return [lane * len(self._spaces) for lane in lanes]

    def ahead(self) -> list[int | None]:
        onward: list[int | None] = []
        for way, loops in self._lanes:
            on_way = dict(zip(way, [*way[1:], way[0] if loops else None], strict=True)) if way else {}
            onward += [on_way.get(space.number, space.ahead) if space else None for space in self._spaces]
        return onward

    def behind(self) -> list[int | None]:
        onward: list[int | None] = []
        rings = {number for track in self._parts.tracks.values() if track.loops for number in track.spaces}
        for way, loops in self._lanes:
            pairs = zip(way, [way[-1] if loops else None, *way[:-1]], strict=True) if way else ()
            on_way = {space: before for space, before in pairs if space not in rings}
            onward += [on_way.get(space.number, space.behind) if space else None for space in self._spaces]
        return onward

    def route_place(self) -> Sequence[Value]:
        places = [{space: place for place, space in enumerate(way)} for way, _ in self._lanes]
        return [found.get(space) for found in places for space in range(len(self._spaces))]

    def lap(self) -> Sequence[Value]:
        """For each pawn, the length of its route if that loops."""
        routes = [(self._parts.routes.get(pawn.track), pawn.owner or 0) for pawn in self._parts.pawns]
        return [len(route.ways[seat]) if route and route.loops else 0 for route, seat in routes]

    def _places(self) -> list[tuple[Track | None, int, int]]:
        tracks = (self._parts.tracks.get(space.track) if space else None for space in self._spaces)
        return [
            (track, *(track.place_of(number) if track else (0, 0))) for number, track in enumerate(tracks)
        ]

    def column_number(self) -> Sequence[Value]:
        return [column for _, column, _ in self._places()]

    def row_number(self) -> Sequence[Value]:
        return [row for _, _, row in self._places()]

    def beyond(self) -> Sequence[Value]:
        """For each direction and space, the neighbour."""
        tracks = [track for track, _, _ in self._places()]
        return [
            tuple(track.beyond(space, direction) if track else None for space, track in enumerate(tracks))
            for direction in self._parts.kinds[DIRECTION].values
        ]

    @cached_property
    def _neighbours(self) -> list[tuple[int, ...]]:
        """Off grids and maps, they are the spaces that a single step leads to or from."""
        linked: list[set[int]] = [set() for _ in self._spaces]
        steps = [(s.number, onward) for s in self._parts.spaces.values() for onward in (s.ahead, s.behind)]
        for way, loops in self._lanes:
            steps += pairwise(way + way[:loops])
        laid_out = {
            n: track for track in self._parts.tracks.values() if track.is_laid_out for n in track.spaces
        }
        for one, other in steps:
            is_within = other is not None and one in laid_out and laid_out[one] is laid_out.get(other)
            if other is not None and other != one and not is_within:
                linked[one].add(other)
                linked[other].add(one)
        for space, track in laid_out.items():
            linked[space].update(track.neighbours(space))
        return [tuple(sorted(others)) for others in linked]

    def neighbours(self) -> Sequence[Value]:
        return self._neighbours

    def on_a_map(self) -> Sequence[Value]:
        return [bool(track and track.shape == MAP) for track, _, _ in self._places()]

    @cached_property
    def _linked(self) -> dict[int, int]:
        """The spaces whose distance is counted in links, each with its place among them."""
        tracks = (track for track in self._parts.tracks.values() if track.shape in (MAP, HEXAGONS))
        return {space: place for place, space in enumerate(n for track in tracks for n in track.spaces)}

    def linked_place(self) -> Sequence[Value]:
        return [self._linked.get(space) for space in range(len(self._spaces))]

    def fewest_links(self) -> Sequence[Value]:
        """From one linked place to another."""

        def from_space(start: int) -> tuple[int | None, ...]:
            steps, pending = {start: 0}, [start]
            for space in pending:
                for onward in self._neighbours[space]:
                    if onward not in steps and onward in self._linked:
                        steps[onward] = steps[space] + 1
                        pending.append(onward)
            return tuple(map(steps.get, self._linked))

        return [*map(from_space, self._linked)]

    def card_count(self) -> Sequence[Value]:
        return [len(self._parts.cards)]

    def first_twin(self) -> Sequence[Value]:
        """For each card, the first with the same face."""
        firsts: dict[str, int] = {}
        return [firsts.setdefault(card.face, number) for number, card in enumerate(self._parts.cards)]

    def has_back(self) -> Sequence[Value]:
        sets = self._parts.card_sets
        backed = {name for name in sets if any(c.side == "back" for c in sets[name].columns.values())}
        return [card.set_name in backed for card in self._parts.cards]

    def is_fork(self) -> Sequence[Value]:
        return [number in self._forks for number in range(len(self._spaces))]

    def path_leaves(self) -> Sequence[Value]:
        return [path.leaves if (path := self._paths.get(n)) else None for n in range(len(self._spaces))]

    def clear_ahead(self) -> Sequence[Value]:
        return self._clear(self.ahead(), 1)

    def clear_behind(self) -> Sequence[Value]:
        return self._clear(self.behind(), -1)

    def _clear(self, onward: Sequence[int | None], direction: int) -> list[int]:
        clear, leaving, entering = [0] * len(onward), self._watched["leaves"], self._watched["enters"]
        for at in range(len(onward))[::-direction]:
            space = at % len(self._spaces)
            if onward[at] == space + direction and space not in leaving and space + direction not in entering:
                clear[at] = clear[at + direction] + 1
        return clear

    @cached_property
    def _stretches(self) -> list[range]:
        """The runs of spaces that are entered only at their first, and left only at their last."""
        tracks = self._parts.tracks.values()
        starts = {track.spaces[0] for track in tracks} | {track.joins for track in tracks}
        starts |= {fork + 1 for fork in self._forks if fork is not None}
        starts |= {number for number, space in self._parts.spaces.items() if space.owner is not None}
        starts |= {other for track in tracks for one, other in pairwise(track.spaces) if other > one + 1}
        stretches: list[range] = []
        for number in sorted(self._parts.spaces):
            first = number if number in starts else stretches.pop().start
            stretches.append(range(first, number + 1))
        return stretches

    def stretch(self) -> Sequence[Value]:
        numbers = {space: number for number, spaces in enumerate(self._stretches) for space in spaces}
        return [numbers.get(space, 0) for space in range(len(self._spaces))]

    def detour(self) -> Sequence[Value]:
        """From one stretch to another, by how much a distance exceeds `end - start`."""
        ends = {end for spaces in self._stretches for end in (spaces[0], spaces[-1])}
        reach = [{start: self._reach(start, ends, paths) for start in ends} for paths in (False, True)]

        def excess(start: int, end: int) -> int | None:
            for steps in reach:
                if end in steps[start]:
                    return steps[start][end] - (end - start)
                if start in steps[end]:
                    return -steps[end][start] - (end - start)
            return None

        return [tuple(excess(one[-1], other[0]) for other in self._stretches) for one in self._stretches]

    def _reach(self, start: int, wanted: Collection[int], by_paths: bool) -> dict[int, int]:
        steps, pending, spaces = {start: 0}, deque([start]), self._parts.spaces
        while pending:
            space = pending.popleft()
            for onward in (spaces[space].ahead, *(self._forks.get(space, ()) if by_paths else ())):
                if onward is not None and onward not in steps:
                    steps[onward] = steps[space] + 1
                    pending.append(onward)
        return {space: count for space, count in steps.items() if space in wanted}
