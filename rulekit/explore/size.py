"""Says what makes a game too large, from some of its positions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.core.state import TOKENS, VARIABLES
from rulekit.explore.driver.frames import POINT
from rulekit.explore.stepper import Stepper
from rulekit.model.game import Game
from rulekit.model.logic import Fact, Status
from rulekit.model.types import NUMBER
from rulekit.view.wording import listed

Cells = Sequence[int | None]
MOST_BYTES = 1_950_000_000
_MOST_TURNS_TOLD, _MOST_PARTS_TOLD = 9, 3
_CLOCKS = {"turn": Fact.TURN_NUMBER, "round": Fact.ROUND_NUMBER}
_IN_WORDS = {
    "pawns": "where the pawns stand",
    "faces": "what the dice show",
    "known": "which cards the players know",
    **{array: f"`{fact}`" for array, fact in _CLOCKS.items()},
}


class TooLarge(InputError):
    """`positions` were counted. `by_turn` has how many between turns are first met after 0, 1, 2... turns."""

    def __init__(self, positions: int, by_turn: Sequence[int] = (), cause: str = "") -> None:
        super().__init__(positions, tuple(by_turn), cause)
        self.positions, self.by_turn, self.cause = positions, tuple(by_turn), cause

    def __str__(self) -> str:
        said = f"The game is too large to work out: {self.positions:,} positions were counted so far."
        said += f"\n{self.cause}" * bool(self.cause)
        if shown := self.by_turn[:_MOST_TURNS_TOLD] if self.by_turn[1:] else ():
            counts = ", ".join(f"{count:,}" for count in shown)
            said += f"\nNew positions between turns, after 0 to {len(shown) - 1} turns: {counts}."
        return f"{said}\n`rulekit simulate` measures a game of any size."


def _read(stepper: Stepper, positions: Iterable[Cells]) -> Iterator[tuple[dict[str, Any], Cells]]:
    for cells in positions:
        if (point := cells[POINT] or 0) in stepper.pauses:
            yield stepper.arrays_at[point].read(cells)


def largest_number(stepper: Stepper, positions: Iterable[Cells]) -> tuple[int, str]:
    """Of those that the positions hold and that have no bounds of their own, with its array."""
    largest = 0, ""
    for arrays, _ in _read(stepper, positions):
        for name, values in arrays.items():
            declared = stepper.program.arrays[name]
            if declared.type == NUMBER and declared.bounds[-1] >= limits.NUMBER - 1:
                largest = max(largest, (max((abs(value or 0) for value in values), default=0), name))
    return largest


def runaway(game: Game, array: str, number: int) -> str:
    """A clock is part of a position only because something reads it, so that is named too."""
    clock = _CLOCKS.get(array)
    said = f"`{clock or array.rpartition('.')[2]}` has reached {number:,} and may have no end."
    parts = {
        **{f"rule `{rule.name}`": rule.expressions() for rule in game.rules},
        **{f"bot `{bot.name}`": bot.expressions() for bot in game.bots},
        **{f"report `{report.name}`": report.value.walk() for report in game.reports},
    }
    readers = [
        owner
        for owner, own in parts.items()
        if any(isinstance(part, Status) and part.fact is clock for part in game.with_defines(own))
    ]
    return f"{said} It is read by {listed(readers)}." if readers else said


def most_varied(stepper: Stepper, positions: Iterable[Cells]) -> str:
    """Names the parts of the state that have the most values among those positions."""
    piles, met = stepper.program.game.parts.piles, defaultdict[str, set[object]](set)
    neighbours = defaultdict[str, set[tuple[int, int]]](set)
    for arrays, frames in _read(stepper, positions):
        met["what the rules have chosen, rolled or named so far in a turn"].add(tuple(frames))
        for name, values in arrays.items():
            if name.startswith((VARIABLES, TOKENS)):
                met[f"`{name.partition(' ')[2].rpartition('.')[2]}`"].add((name, values))
            elif name in _IN_WORDS:
                met[_IN_WORDS[name]].add(values)
        by_name = defaultdict(list)
        for pile, cards in zip(piles, arrays.get("piles", ()), strict=False):
            by_name[f"the cards in `{pile.name}`"].append(cards)
            # Cards in no order are read from the lowest, but for one on top that is being revealed.
            neighbours[f"the cards in `{pile.name}`"].update(pairwise(cards[:-1]))
        for part, own in by_name.items():
            met[part].add(tuple(own))
    counts = {
        part + " and their order" * any(pair[::-1] in neighbours[part] for pair in neighbours[part]): len(
            values
        )
        for part, values in met.items()
    }
    parts = sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_PARTS_TOLD]
    parts = [part for part in parts if counts[part] > max(1, counts[parts[0]] / 4)]
    return (
        f"They differ most in {listed([parts[0], *(f'in {part}' for part in parts[1:])])}." if parts else ""
    )
