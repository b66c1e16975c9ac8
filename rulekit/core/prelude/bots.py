"""How a bot answers. A seeded program has this inside it, and a host's seeded source calls it.

Each function is written once for each choice, which `rules.has_view` and `rules.accepts` are about.
"""

from rulekit import limits
from rulekit.core.prelude.primitives import NONE, backwards, host, rules, state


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
