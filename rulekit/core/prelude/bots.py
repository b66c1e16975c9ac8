"""How a bot answers. A seeded program has this inside it, and a host's seeded source calls it.

Each function is written once for each choice, which `rules.has_view` and `rules.accepts` are about.
"""

from rulekit.base import limits
from rulekit.core.prelude.choose_several import is_within
from rulekit.core.prelude.primitives import NONE, backwards, host, joined, ordered, rules, state


def decide(seat: int, options: list[int], optional: bool) -> int:
    """The index of an option, or NONE to decline."""
    count = len(options)
    has_view = rules.has_view(state.bot_of[seat])
    if not has_view:
        index = host.below(count + 1 if optional else count)
        return index if index < count else NONE
    if count == 1 and not state.errs[seat]:
        accepted = rules.accepts(state.bot_of[seat], seat, options[0])
        return 0 if accepted or not optional else NONE
    return decide_among(seat, options, optional)


def decide_among(seat: int, options: list[int], optional: bool) -> int:
    liked = liked_among(seat, options)
    if len(liked) > 0:
        index = host.below(len(liked))
        return liked[index]
    if optional:
        return NONE
    return host.below(len(options))


def liked_among(seat: int, options: list[int]) -> list[int]:
    """The indices of those that the bot accepts, rightly or not."""
    liked = []
    for index in range(0, len(options)):
        accepted = rules.accepts(state.bot_of[seat], seat, options[index])
        if state.errs[seat]:
            is_wrong = host.misjudges(seat)
            accepted = accepted != is_wrong
        if accepted:
            liked.append(index)
    return liked


def race(
    notes: list[int], racers: list[int], able: list[int], offers: list[list[int]], optional: bool
) -> int:
    """Who acts next and on what, as `index * limits.PLAYERS + seat`, or NONE. See AskKind.RACE.

    `notes` keeps a mark, and then the racers who are yet to try, the slowest first.
    """
    if len(notes) == 0:
        notes.append(NONE)
        order = host.order(racers)
        for seat in backwards(order):
            notes.append(seat)
    while len(notes) > 1:
        seat = notes[-1]
        notes.pop()
        if seat in able:
            index = decide(seat, offers[0] if len(offers) == 1 else offers[able.index(seat)], optional)
            if index != NONE:
                return index * limits.PLAYERS + seat
    return NONE


def decide_several(
    seat: int, options: list[int], fewest: int, most: int, optional: bool, sets: list[list[int]]
) -> list[int]:
    """See the prelude's `choose_several`. To decline is to choose none."""
    has_view = rules.has_view(state.bot_of[seat])
    if not has_view:
        choices = len(sets) if len(sets) > 0 else most - fewest + 1
        index = host.below(choices + 1 if optional else choices)
        if index == choices:
            return []
        if len(sets) > 0:
            return sets[index]
        return filled([], len(options), fewest + index)
    liked = liked_among(seat, options)
    if len(sets) > 0:
        return largest_liked(liked, optional, sets)
    if len(liked) < fewest:
        if optional:
            return []
        return filled(liked, len(options), fewest)
    while len(liked) > most:
        index = host.below(len(liked))
        liked.remove(liked[index])
    return liked


def filled(chosen: list[int], count: int, size: int) -> list[int]:
    others = []
    for index in range(0, count):
        if index not in chosen:
            others.append(index)
    result = joined(chosen, [])
    while len(result) < size:
        index = host.below(len(others))
        result.append(others[index])
        others.remove(others[index])
    return ordered(result)


def largest_liked(liked: list[int], optional: bool, sets: list[list[int]]) -> list[int]:
    """`sets` come smallest first."""
    best: list[list[int]] = []
    for candidate in sets:
        fits = is_within(candidate, liked)
        if fits:
            if len(best) > 0 and len(best[0]) < len(candidate):
                best = []
            best.append(candidate)
    if len(best) == 0:
        if optional:
            return []
        best = sets
    index = host.below(len(best))
    return best[index]
