"""Walks pawns along tracks, raising the movement events only on spaces where some rule cares."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence

from rulekit.engine.state import State
from rulekit.errors import RuleFault
from rulekit.model.components import Components

STOP = -1

# Takes player, space, pawn, origin and steps. Returns STOP, the first space of a path to follow, or None.
Handler = Callable[..., int | None]


class Board:
    """What never changes.

    For each movement event, `heard` has the spaces where a rule may apply, and `watched` also those of laws.
    """

    def __init__(
        self, parts: Components, heard: Mapping[str, Collection[int]], watched: Mapping[str, Collection[int]]
    ) -> None:
        self.heard = heard
        size = max(parts.spaces, default=-1) + 1
        spaces = [parts.spaces.get(number) for number in range(size)]
        self.ahead = [space.ahead if space else None for space in spaces]
        self.behind = [space.behind if space else None for space in spaces]
        self.owners = [pawn.owner for pawn in parts.pawns]
        self.leaving, self.entering, self.landing = (
            [number in watched[event] for number in range(size)] for event in ("leaves", "enters", "lands")
        )
        self.paths = {track.spaces[0]: track for track in parts.tracks.values() if track.leaves is not None}
        self.forks: dict[int | None, list[int]] = {}
        for first, path in self.paths.items():
            self.forks.setdefault(path.leaves, []).append(first)
        # How many steps forward, and back, from each space raise nothing, so that they can be taken at once.
        self.clear_ahead = self._clear(self.ahead, 1)
        self.clear_behind = self._clear(self.behind, -1)
        self._distances: dict[tuple[int, bool], dict[int, int]] = {}

    def _clear(self, onward: Sequence[int | None], direction: int) -> list[int]:
        clear = [0] * len(onward)
        for space in range(len(onward))[::-direction]:
            following = space + direction
            if onward[space] == following and not self.leaving[space] and not self.entering[following]:
                clear[space] = clear[following] + 1
        return clear

    def distance(self, start: int, end: int) -> int:
        """Steps forward, or negative if `end` lies behind. Paths count only if there is no other way."""
        for by_paths in (False, True):
            if (ahead := self._reach(start, by_paths).get(end)) is not None:
                return ahead
            if (behind := self._reach(end, by_paths).get(start)) is not None:
                return -behind
        raise RuleFault(f"No way leads from space {start} to space {end}, or back.")

    def _reach(self, start: int, by_paths: bool) -> dict[int, int]:
        if (start, by_paths) not in self._distances:
            if len(self._distances) > 500:
                self._distances.clear()
            steps, pending = {start: 0}, deque([start])
            while pending:
                space = pending.popleft()
                for onward in (self.ahead[space], *(self.forks.get(space, ()) if by_paths else ())):
                    if onward is not None and onward not in steps:
                        steps[onward] = steps[space] + 1
                        pending.append(onward)
            self._distances[start, by_paths] = steps
        return self._distances[start, by_paths]


class Walker:
    leaves: Handler
    enters: Handler
    lands: Handler
    overshoots: Handler

    def __init__(self, board: Board, state: State) -> None:
        self.board = board
        self.state = state
        self.pawns = state.pawns
        self.moves = state.moves
        self.landing = board.landing
        self.owners = board.owners
        self._forwards = board.ahead, board.clear_ahead, 1
        self._backwards = board.behind, board.clear_behind, -1

    def place(self, pawn: int, space: int) -> None:
        self.pawns[pawn] = space
        self.moves[pawn] += 1

    def jump(self, pawn: int, space: int) -> None:
        origin = self.pawns[pawn]
        self.pawns[pawn] = space
        self.moves[pawn] += 1
        if self.landing[space]:
            owner = self.owners[pawn]
            player = self.state.current if owner is None else owner
            self._raise("lands", self.lands, player, space, pawn, origin, 0)

    def _raise(
        self,
        event: str,
        handler: Handler,
        player: int,
        space: int,
        pawn: int,
        origin: int,
        steps: int,
        spare: int = 0,
    ) -> int | None:
        # No `*args` here: such a call takes room on the C stack, whose size nobody promises.
        if is_heard := space in self.board.heard[event]:
            self.state.enter_event()
        if spare:
            said = handler(player, space, pawn, origin, steps, spare)
        else:
            said = handler(player, space, pawn, origin, steps)
        self.state.depth -= is_heard
        return said

    def move(self, pawn: int, steps: int) -> None:
        """The walk is over once a rule has moved the pawn, which `moves` shows."""
        board, state, pawns, moves = self.board, self.state, self.pawns, self.moves
        onward, clear, direction = self._forwards if steps > 0 else self._backwards
        space = origin = pawns[pawn]
        stamp = unmoved = moves[pawn]
        left, route = steps * direction, None
        if (player := self.owners[pawn]) is None:
            player = state.current
        while left:
            if route is None and (stride := min(clear[space], left, state.work)):
                state.work -= stride
                stamp = moves[pawn] = stamp + 1
                space = pawns[pawn] = space + stride * direction
                left -= stride
                if not left:
                    break
            following = onward[space]
            if board.leaving[space] and (following is not None or (steps > 0 and space in board.forks)):
                said = self._raise("leaves", self.leaves, player, space, pawn, origin, steps)
                if moves[pawn] != stamp:
                    return
                route = route if said is None else said
            if route is not None:
                if route == STOP:
                    break
                following, route = self._onto_path(route, space), None
            if following is None:
                if steps > 0 and left < steps:
                    self._raise("overshoots", self.overshoots, player, space, pawn, origin, steps, left)
                break
            state.spend(1)
            space = pawns[pawn] = following
            stamp = moves[pawn] = stamp + 1
            left -= 1
            if board.entering[space]:
                route = self._raise("enters", self.enters, player, space, pawn, origin, steps)
                if route == STOP or moves[pawn] != stamp:
                    break
        if self.landing[space] and unmoved != stamp == moves[pawn]:
            self._raise("lands", self.lands, player, space, pawn, origin, steps)

    def _onto_path(self, first: int, space: int) -> int:
        path = self.board.paths[first]
        if path.leaves != space:
            raise RuleFault(
                f"The path `{path.name}` leaves from space {path.leaves}, and the pawn is on {space}."
            )
        return first
