"""Reads settings such as `goal=4..16` into every combination of their values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product
from math import prod

from rulekit.base.diagnostics import suggest
from rulekit.base.errors import InputError
from rulekit.model.game import Game

MOST_GAMES = 200

# The values to try for each setting: as a caller gives them, and as they are written in a rule file.
Ranges = Mapping[str, Iterable[int | bool | str]]
Axes = Mapping[str, Sequence[str]]

_RANGE = re.compile(r"(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})(?:\s*:\s*(\d{1,15}))?")


def is_sweep(override: str) -> bool:
    return any(mark in override.partition("=")[2] for mark in ("..", ","))


def split(overrides: Sequence[str]) -> tuple[list[str], Axes]:
    """The plain overrides, and the sweeps."""
    swept = {sweep.partition("=")[0].strip(): _values(sweep) for sweep in overrides if is_sweep(sweep)}
    return [override for override in overrides if not is_sweep(override)], swept


def axes_of(game: Game, ranges: Ranges) -> Axes:
    """Checks a caller's argument."""
    if not isinstance(ranges, Mapping):
        raise InputError('The values to try must be a dictionary, such as {"goal": range(4, 17)}.')
    axes, known = {}, [*game.parts.settings, *game.parts.tokens]
    for name, values in ranges.items():
        if str(name).lower() not in known:
            raise InputError(
                f"{game.title} has no setting called `{name}`. {suggest(str(name), known)}".strip()
            )
        is_list = isinstance(values, Iterable) and not isinstance(values, str)
        spelt = [
            ("no", "yes")[v] if isinstance(v, bool) else str(v)
            for v in islice(values if is_list else (), MOST_GAMES + 1)
        ]
        if not 1 <= len(spelt) <= MOST_GAMES:
            raise InputError(f"`{name}` needs a list or a range of 1 to {MOST_GAMES} values.")
        axes[name.lower()] = [*dict.fromkeys(spelt)]
    return axes


def size_of(axes: Axes) -> int:
    return prod(map(len, axes.values()))


def grid_of(axes: Axes) -> list[tuple[str, ...]]:
    """Every combination, each as plain `NAME=VALUE` overrides."""
    return list(product(*([f"{name}={value}" for value in values] for name, values in axes.items())))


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
    return [*dict.fromkeys(values)]
