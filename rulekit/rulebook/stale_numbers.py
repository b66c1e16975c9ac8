"""Finds the numbers that a sentence spells out, and that a variant has changed since it was written."""

import re
from collections.abc import Iterator

from attrs import frozen

from rulekit.model.game import Game
from rulekit.model.types import NUMBER, SPACE
from rulekit.view.wording import spaced

# "One" is left out, as it is mostly no count.
_WORDS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBER_WORDS = dict(enumerate([*_WORDS.split(), "seventeen", "eighteen", "nineteen", "twenty"], start=2))
_NUMBER_WORDS |= {30: "thirty", 40: "forty", 50: "fifty", 100: "hundred"}
# These stand in so many sentences that they hint at a setting only together with its name.
_EVERYDAY = (0, 1, 2)


@frozen
class StaleNumber:
    """`name` is what a sentence would put in braces, and `meaning` is that in words."""

    name: str
    meaning: str
    old: int
    new: int


def stale_numbers(game: Game, origin: Game, written: str, logic: str) -> Iterator[StaleNumber]:
    """`written` is a sentence with its braces, from the file of `origin`.

    Whether a number in it is the one that changed cannot be known, so these are only suspects.
    """
    before = _numbers(origin)
    for name, (meaning, new) in _numbers(game).items():
        old = before.get(name, (meaning, new))[1]
        if old == new or _has(rf"\{{ *{name} *\}}", written) or not _has(_spelt(old), written):
            continue
        named = _has(rf"\b({name}|{spaced(name)})\b", written)
        if name in game.parts.settings:
            is_suspect = named or (_has(rf"\b{name}\b", logic) if logic else old not in _EVERYDAY)
        else:
            # A rule uses cards, tokens and spaces without being about their number.
            is_suspect = old not in _EVERYDAY and not _has(_spelt(old), logic)
        if is_suspect:
            yield StaleNumber(name, meaning, old, new)


def _numbers(game: Game) -> dict[str, tuple[str, int]]:
    parts = game.parts
    named_spaces = {space.name.lower(): number for number, space in parts.spaces.items() if space.name}
    counts = {name: tokens.count for name, tokens in parts.tokens.items()}
    counts |= {name: len(cards.cards) for name, cards in parts.card_sets.items()}
    settings = {name: s.value for name, s in parts.settings.items() if s.type in (NUMBER, SPACE)}
    return {
        **{
            n: (f"the space of {spaced(n).upper()}", at) for n, at in named_spaces.items() if n.isidentifier()
        },
        **{name: (f"the number of {spaced(name)}", count) for name, count in counts.items()},
        **{name: (f"“{spaced(name)}”", value) for name, value in settings.items() if value is not None},
    }


def _spelt(number: int) -> str:
    forms = filter(None, [str(abs(number)), f"{abs(number):,}", _NUMBER_WORDS.get(number)])
    return rf"(?<!\w)(?<!\d[.,])({'|'.join(forms)})(?!\w|[.,]\d)"


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
