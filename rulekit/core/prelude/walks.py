"""Pawns on tracks."""

from rulekit.core.prelude.budget import spend
from rulekit.core.prelude.primitives import LINKS, NONE, ROUTES, RaisedFault, rules, state, tell

STOP = -1


def mover(pawn: int) -> int:
    return state.current if state.owner[pawn] == NONE else state.owner[pawn]


def set_down(pawn: int, space: int) -> None:
    state.pawns[pawn] = space
    state.moves[pawn] += 1


def place(pawn: int, space: int) -> None:
    tell("placing")
    set_down(pawn, space)
    tell("arrived")


def jump(pawn: int, space: int, site: int) -> None:
    tell("jumping")
    origin = state.pawns[pawn]
    set_down(pawn, space)
    seat = mover(pawn)
    rules.lands(seat, space, pawn, origin, 0, site)
    tell("arrived")


def move(pawn: int, steps: int, site: int) -> None:
    """The walk is over once a rule has moved the pawn, which `moves` shows."""
    tell("walking", steps)
    seat = mover(pawn)
    origin = state.pawns[pawn]
    space = origin
    lane = state.lane[pawn] if ROUTES else 0
    unmoved = state.moves[pawn]
    stamp = unmoved
    left = abs(steps)
    route = NONE
    while left > 0:
        # Spaces that no rule or law watches are crossed at once.
        clear = state.clear_ahead[lane + space] if steps > 0 else state.clear_behind[lane + space]
        if clear > 0 and route == NONE:
            stride = min(clear, left)
            spend(stride, site)
            space += stride if steps > 0 else -stride
            left -= stride
            stamp += 1
            set_down(pawn, space)
            if left == 0:
                break
        following = state.ahead[lane + space] if steps > 0 else state.behind[lane + space]
        if following != NONE or (steps > 0 and state.is_fork[space]):
            said = rules.leaves(seat, space, pawn, origin, steps, site)
            if state.moves[pawn] != stamp:
                break
            if said != NONE:
                route = said
        if route == STOP:
            break
        if route != NONE:
            if state.path_leaves[route] != space:
                raise RaisedFault(site, "path", route, space)
            following = route
        if following == NONE:
            if LINKS and state.on_a_map[space] and (not ROUTES or state.route_place[lane + space] == NONE):
                raise RaisedFault(site, "map", space)
            if 0 < left < steps:
                rules.overshoots(seat, space, pawn, origin, steps, left, site)
            break
        spend(1, site)
        space = following
        left -= 1
        stamp += 1
        set_down(pawn, space)
        route = rules.enters(seat, space, pawn, origin, steps, site)
        if route == STOP or state.moves[pawn] != stamp:
            break
    if stamp != unmoved and state.moves[pawn] == stamp:
        rules.lands(seat, space, pawn, origin, steps, site)
    tell("walked", pawn, steps != 0 and state.moves[pawn] == unmoved)


def ahead(pawn: int, steps: int, site: int) -> int:
    """Where a walk would end if no rule stepped in, or NONE if the way is too short."""
    spend(abs(steps), site)
    lane = state.lane[pawn] if ROUTES else 0
    space = state.pawns[pawn]
    for _ in range(0, abs(steps)):
        space = state.ahead[lane + space] if steps > 0 else state.behind[lane + space]
        if space == NONE:
            break
    return space


def line(start: int, direction: int, most: int, site: int) -> list[int]:
    if state.row_number[start] == 0:
        raise RaisedFault(site, "rows", start)
    spaces: list[int] = []
    space = start
    while space != NONE and len(spaces) < most:
        spaces.append(space)
        space = state.beyond[direction][space]
    spend(len(spaces), site)
    return spaces


def spaces_of(pawns: list[int], site: int) -> list[int]:
    spend(len(pawns), site)
    spaces = []
    for pawn in pawns:
        spaces.append(state.pawns[pawn])
    return spaces


def space_numbered(number: int, site: int) -> int:
    if not (0 <= number < state.space_count and state.is_space[number]):
        raise RaisedFault(site, "space", number)
    return number


def distance(start: int, end: int, site: int) -> int:
    """Steps forward, or negative if `end` lies behind. Paths count only if there is no other way."""
    if LINKS and state.linked_place[start] != NONE and state.linked_place[end] != NONE:
        links = state.fewest_links[state.linked_place[start]][state.linked_place[end]]
        if links == NONE:
            raise RaisedFault(site, "way", start, end)
        return links
    if state.stretch[start] == state.stretch[end] and start <= end:
        return end - start
    detour = state.detour[state.stretch[start]][state.stretch[end]]
    if detour == NONE:
        raise RaisedFault(site, "way", start, end)
    return end - start + detour


def route_distance(pawn: int, end: int, site: int) -> int:
    """Along the pawn's route, if both are on it."""
    here = state.route_place[state.lane[pawn] + state.pawns[pawn]]
    there = state.route_place[state.lane[pawn] + end]
    if here == NONE or there == NONE:
        return distance(state.pawns[pawn], end, site)
    return there - here + (state.lap[pawn] if there < here else 0)
