"""The helpers that generated code calls and that need no game state."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from rulekit import limits
from rulekit.errors import LimitReached, RuleFault

T = TypeVar("T")


def some(value: T | None, text: str) -> T:
    if value is None:
        raise RuleFault(f"`{text}` is none here, and cannot be used.")
    return value


def too_large() -> NoReturn:
    raise LimitReached(f"A number has grown past the limit of {limits.NUMBER:,}.")


def times(left: int, right: int) -> int:
    product = left * right
    return product if abs(product) <= limits.NUMBER else too_large()


def divisor(number: int) -> int:
    if not number:
        raise RuleFault("Nothing can be divided by 0.")
    return number


def leaders(scored: Sequence[tuple[int, T]]) -> list[T]:
    best = max((score for score, _ in scored), default=0)
    return list(dict.fromkeys(subject for score, subject in scored if score == best))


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
    **{
        helper.__name__: helper
        for helper in (some, too_large, times, divisor, leaders, transfer, attempt, noted)
    },
    "abs": abs,
    "all": all,
    "any": any,
    "sum": sum,
    "length": len,
    "in_order": tuple,
    "first": lambda items: items[0] if items else None,
    "last": lambda items: items[-1] if items else None,
    "item": lambda items, place: items[place - 1] if 1 <= place <= len(items) else None,
    "sorted": sorted,
    "min": lambda items: min(items) if items else None,
    "max": lambda items: max(items) if items else None,
    "reversed": lambda items: items[::-1],
    "distinct": lambda items: list({tuple(i) if isinstance(i, list) else i: i for i in items}.values()),
    "backwards": slice(None, None, -1),
    "KeyError": KeyError,
    "RuleFault": RuleFault,
}
