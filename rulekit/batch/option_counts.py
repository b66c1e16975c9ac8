"""Counts the options in the log of some finished games. See `core/option_log.py`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rulekit.base import limits
from rulekit.batch.tallies import OptionCounts, OptionKey, Ratio
from rulekit.core.option_log import ASKED, DECLINED, ENDED, MAY_DECLINE, OFFERED, TAKEN
from rulekit.model.game import Game
from rulekit.model.types import CARD

Numbers = NDArray[np.int64]


def counts_in(game: Game, log: Sequence[int]) -> dict[OptionKey, OptionCounts]:
    """Equal cards are one option, and an option counts once for each player in a decision."""
    codes, values = np.array(log, dtype=np.int64).reshape(-1, 2).T
    kinds, seats = np.divmod(codes, limits.PLAYERS)
    is_asked, is_end = kinds == ASKED, kinds == ENDED
    rows = ~(is_asked | is_end)
    if not rows.any():
        return {}
    choice_of, game_of, winners = values[is_asked], np.cumsum(is_end)[is_asked], values[is_end]
    decisions, kinds, seats, values = np.cumsum(is_asked)[rows] - 1, kinds[rows], seats[rows], values[rows]
    choices = choice_of[decisions]
    is_card = np.array([of == CARD for of in game.choices.values()])[choices] & (values >= 0)
    is_card &= kinds <= TAKEN
    values[is_card] = _first_equal_cards(game)[values[is_card]]
    distinct = np.unique(values)
    places = np.where(kinds <= TAKEN, np.searchsorted(distinct, values) + 1, 0)
    # An option's number holds its choice and its place among the values, which is 0 for declining.
    width, most = len(distinct) + 1, (len(distinct) + 1) * len(game.choices)
    entries = (decisions * limits.PLAYERS + seats) * most + choices * width + places

    def by_game(*wanted: int) -> Numbers:
        """Each once in its decision, and then with its game in the place of that."""
        decision, rest = np.divmod(_each_once(entries[np.isin(kinds, wanted)]), limits.PLAYERS * most)
        return np.asarray(game_of[decision] * (limits.PLAYERS * most) + rest)

    def without_seat(found: Numbers) -> Numbers:
        return found // (limits.PLAYERS * most) * most + found % most

    offered, taken = by_game(OFFERED, MAY_DECLINE), by_game(TAKEN, DECLINED)
    takers = _each_once(taken)
    number, seat = np.divmod(takers // most, limits.PLAYERS)
    won = takers[winners[number] >> seat & 1 == 1]
    taking = _ratios(without_seat(taken), without_seat(offered), most)
    winning = _ratios(without_seat(won), without_seat(takers), most)
    names, spelt = [*game.choices], [None, *distinct.tolist()]
    return {
        (names[option // width], spelt[option % width]): OptionCounts(ratio, winning.get(option, Ratio()))
        for option, ratio in taking.items()
    }


def _each_once(numbers: Numbers) -> Numbers:
    """They are nearly in order, which a stable sort is quick with."""
    numbers = np.sort(numbers, kind="stable")
    return np.concatenate((numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]))


def _first_equal_cards(game: Game) -> Numbers:
    first: dict[str, int] = {}
    return np.array([first.setdefault(card.face, at) for at, card in enumerate(game.parts.cards)], np.int64)


def _ratios(parts: Numbers, wholes: Numbers, most: int) -> dict[int, Ratio]:
    """Each number is `game * most + option`, and the parts are among the wholes."""
    cases, whole = np.unique(wholes, return_counts=True)
    part = np.bincount(np.searchsorted(cases, parts), minlength=len(cases))
    options, which = np.unique(cases % most, return_inverse=True)
    sums = np.zeros((6, len(options)), np.int64)
    terms = np.ones_like(part), part, whole, part * part, whole * whole, part * whole
    for row, own in zip(sums, terms, strict=True):
        np.add.at(row, which, own)
    return {option: Ratio(*own) for option, own in zip(options.tolist(), sums.T.tolist(), strict=True)}
