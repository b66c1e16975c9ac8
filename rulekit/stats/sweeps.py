"""Reads settings such as `goal=4..16` into every combination of their values."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod

from rulekit.errors import InputError

MOST_GAMES = 200

_RANGE = re.compile(r"(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})(?:\s*:\s*(\d{1,15}))?")


def is_sweep(override: str) -> bool:
    return any(mark in override.partition("=")[2] for mark in ("..", ","))


def combinations(sweeps: Sequence[str]) -> list[tuple[str, ...]]:
    """Each is a list of plain `NAME=VALUE` overrides."""
    axes = [_values(sweep) for sweep in sweeps]
    check_size(prod(map(len, axes)))
    return list(product(*axes))


def check_size(games: int) -> None:
    if games > MOST_GAMES:
        raise InputError(f"That is {games:,} games to compare, and the limit is {MOST_GAMES}.")


def _values(sweep: str) -> list[str]:
    name, _, text = sweep.partition("=")
    values: list[str] = []
    for part in map(str.strip, text.split(",")):
        if found := _RANGE.fullmatch(part):
            first, last, step = int(found[1]), int(found[2]), int(found[3] or 1)
            if step:
                direction = 1 if first <= last else -1
                numbers = range(first, last + direction, step * direction)
                check_size(len(numbers))
                values += map(str, numbers)
                continue
        # `1,000` is more likely one number than the values 1 and 0.
        if not part or ".." in part or re.fullmatch(r"0\d+", part):
            raise InputError(
                f"`--set {sweep}` is not a sweep. Write {name}=4..16, or {name}=4..16:2 for every second "
                f"value, or {name}=5,10,1000."
            )
        values.append(part)
    return [f"{name.strip()}={value}" for value in dict.fromkeys(values)]
