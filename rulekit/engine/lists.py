"""Makes and goes through lists, and counts the work. In play every list is a tuple."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from rulekit import limits
from rulekit.engine.state import State
from rulekit.errors import LimitReached
from rulekit.model.types import Type

Items = tuple[Any, ...]


def depth_of(of: Type) -> int:
    return 1 + depth_of(of.item) if of.item else 0


def weight(items: Items, depth: int) -> int:
    """The work of comparing a list. An inner list counts as often as it occurs, but is measured once."""
    if depth == 1:
        return len(items)
    known: dict[tuple[int, int], int] = {}

    def measure(inner: Items, depth: int) -> int:
        if (id(inner), depth) not in known:
            below = sum(map(len, inner)) if depth == 2 else sum(measure(part, depth - 1) for part in inner)
            known[id(inner), depth] = len(inner) * (1 + limits.STEP_COST) + below
        return known[id(inner), depth]

    return measure(items, depth)


class Lists:
    def __init__(self, state: State) -> None:
        self.spend = state.spend

    def metered(self, items: Items, cost: int) -> Items:
        self.spend(cost * len(items))
        return items

    def weighed(self, items: Items | None, depth: int) -> Items | None:
        if items:
            self.spend(weight(items, depth))
        return items

    def numbers(self, low: int, high: int) -> Items:
        self.spend(limits.STEP_COST * max(0, high + 1 - low))
        return tuple(range(low, high + 1))

    def passes(self, count: int) -> range:
        self.spend(limits.PASS_COST * max(0, count))
        return range(count)

    def joined(self, parts: Sequence[Items]) -> Items:
        size = sum(map(len, parts))
        if size > limits.LIST_ITEMS:
            raise LimitReached(f"A list has grown past the limit of {limits.LIST_ITEMS:,} items.")
        self.spend(size)
        return tuple(chain.from_iterable(parts))

    def leaders(self, scored: Sequence[tuple[int, Any]], depth: int) -> Items:
        self.spend(weight(tuple(subject for _, subject in scored), depth))
        best = max((score for score, _ in scored), default=0)
        return tuple(dict.fromkeys(subject for score, subject in scored if score == best))
