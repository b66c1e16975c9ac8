"""Choosing several. What is chosen is a list of indices into the options, lowest first.

`sets` are those that meet the choice's condition. Without a condition, there are none.
"""

from rulekit.base import limits
from rulekit.core.prelude.primitives import NONE, RaisedFault, joined, ordered, rules


def upper_count(fewest: int, most: int, options: list[int], site: int) -> int:
    if fewest < 1 or most < fewest:
        raise RaisedFault(site, "counts", fewest, most)
    return min(most, len(options))


def count_sets(options: int, fewest: int, most: int, question: int, site: int) -> None:
    """Where trying them all is sure to use up the work, it fails at once and can say why."""
    total = 0
    for size in range(fewest, most + 1):
        sets = 1
        for picked in range(0, min(size, options - size)):
            sets = sets * (options - picked) // (picked + 1)
            if sets > limits.SETS:
                break
        total += sets
        if total > limits.SETS:
            raise RaisedFault(site, "sets", question, options, fewest, most)


def items_at(options: list[int], indices: list[int]) -> list[int]:
    items = []
    for index in indices:
        items.append(options[index])
    return items


def next_set(indices: list[int], count: int) -> list[int]:
    """The next of that size, in the order of a dictionary. After the last, an empty list."""
    size = len(indices)
    place = size - 1
    while place >= 0 and indices[place] == count - size + place:
        place -= 1
    following: list[int] = []
    if place >= 0:
        for earlier in range(0, place):
            following.append(indices[earlier])
        following = joined(following, list(range(indices[place] + 1, indices[place] + 1 + size - place)))
    return following


def is_within(part: list[int], whole: list[int]) -> bool:
    for index in part:  # noqa: SIM110
        if index not in whole:
            return False
    return True


def ask_one_by_one(
    seat: int, options: list[int], fewest: int, most: int, optional: bool, sets: list[list[int]]
) -> list[int]:
    """A host is asked for one item at a time, among those that can still lead to a whole answer."""
    chosen: list[int] = []
    while len(chosen) < most:
        is_whole = len(sets) == 0 and len(chosen) >= fewest
        usable = list(range(0, len(options) if len(sets) == 0 else 0))
        for candidate in sets:
            fits = is_within(chosen, candidate)
            if fits:
                is_whole = is_whole or len(candidate) == len(chosen)
                for index in candidate:
                    if index not in usable:
                        usable.append(index)
        offered = []
        for index in ordered(usable):
            if index not in chosen:
                offered.append(index)
        if len(offered) == 0:
            break
        items = items_at(options, offered)
        answer = rules.pick(seat, items, optional if len(chosen) == 0 else is_whole)
        if answer == NONE:
            break
        chosen.append(offered[answer])
        chosen = ordered(chosen)
    return chosen
