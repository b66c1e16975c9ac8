"""Numbers and lists."""

from typing import Any

from rulekit.base import limits
from rulekit.core.prelude.budget import spend
from rulekit.core.prelude.primitives import NONE, RaisedFault, joined, state


def bounded(number: int, site: int) -> int:
    if not -limits.NUMBER <= number <= limits.NUMBER:
        raise RaisedFault(site, "number")
    return number


def times(left: int, right: int, site: int) -> int:
    # Tested beforehand, as the product may not fit into 64 bits.
    if right != 0 and abs(left) > limits.NUMBER // abs(right):
        raise RaisedFault(site, "number")
    return left * right


def divisor(number: int, site: int) -> int:
    if number == 0:
        raise RaisedFault(site, "division")
    return number


def numbers(low: int, high: int, site: int) -> list[int]:
    # Cut down first, as the cost of a huge range may not fit into 64 bits.
    spend(min(max(0, high + 1 - low), limits.WORK_PER_TURN) * limits.STEP_COST, site)
    return list(range(low, high + 1))


def join(first: list[int], second: list[int], site: int) -> list[int]:
    spend(len(first) + len(second), site)
    if len(first) + len(second) > limits.LIST_ITEMS:
        raise RaisedFault(site, "list")
    return joined(first, second)


def weigh(lists: list[Any], depth: int, site: int) -> None:
    """Charges for the lists inside a list, as they may be shared and so be far more than were ever made."""
    for inner in lists:
        spend(limits.STEP_COST + len(inner), site)
        if depth > 1:
            weigh(inner, depth - 1, site)


def total(items: list[int], site: int) -> int:
    spend(len(items), site)
    result = 0
    for item in items:
        result = bounded(result + item, site)
    return result


def extreme(items: list[int], highest: bool, site: int) -> int:
    spend(len(items), site)
    best = items[0] if len(items) > 0 else NONE
    for item in items:
        if item > best if highest else item < best:
            best = item
    return best


def item_at(items: list[int], place: int) -> int:
    return items[place - 1] if 1 <= place <= len(items) else NONE


def player_in_seat(number: int, site: int) -> int:
    if not 1 <= number <= state.players:
        raise RaisedFault(site, "seat", number)
    return number - 1


def movable(amount: int, held: int, site: int) -> int:
    """Of tokens, as many as there are."""
    if amount < 0:
        raise RaisedFault(site, "tokens", amount)
    return min(amount, held)
