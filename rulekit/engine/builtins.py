"""The helpers that generated code calls and that need no game state."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from rulekit import limits
from rulekit.errors import LimitReached, RuleFault

T = TypeVar("T")


def some(value: T | None, text: str) -> T:
    if value is None:
        raise RuleFault(f"`{text}` is none here, and cannot be used.")
    return value


def bounded(number: int) -> int:
    if abs(number) > limits.NUMBER:
        raise LimitReached(f"A number has grown past the limit of {limits.NUMBER:,}.")
    return number


def total(numbers: Sequence[int]) -> int:
    if sum(map(abs, numbers)) > limits.NUMBER:
        bounded(max(map(abs, accumulate(numbers))))
    return sum(numbers)


def divisor(number: int) -> int:
    if not number:
        raise RuleFault("Nothing can be divided by 0.")
    return number


def transfer(counts: list[int], amount: int, giver: int, taker: int) -> int:
    """Moves as many as there are, and says how many."""
    if amount < 0:
        raise RuleFault(f"{amount} tokens cannot be given or taken.")
    if amount > counts[giver]:
        amount = counts[giver]
    counts[giver] -= amount
    counts[taker] += amount
    return amount


def attempt(compute: Callable[[], T]) -> T | RuleFault:
    """A value noted for later is a fault only if it is then used."""
    try:
        return compute()
    except RuleFault as fault:
        return fault


def noted(value: T | RuleFault) -> T:
    if isinstance(value, RuleFault):
        raise value
    return value


HELPERS: dict[str, Any] = {
    **{helper.__name__: helper for helper in (some, bounded, divisor, transfer, attempt, noted)},
    "abs": abs,
    "all": all,
    "any": any,
    "sum": total,
    "length": len,
    "tuple": tuple,
    "within": lambda item, low, high: low <= item <= high,
    "first": lambda items: items[0] if items else None,
    "last": lambda items: items[-1] if items else None,
    "item": lambda items, place: items[place - 1] if 1 <= place <= len(items) else None,
    "sorted": lambda items: tuple(sorted(items)),
    "min": lambda items: min(items) if items else None,
    "max": lambda items: max(items) if items else None,
    "reversed": lambda items: items[::-1],
    "distinct": lambda items: tuple(dict.fromkeys(items)),
    "KeyError": KeyError,
    "RuleFault": RuleFault,
}
