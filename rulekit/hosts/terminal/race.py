"""The keys of a race."""

from collections.abc import Sequence

from rulekit.engine.sources import Race
from rulekit.play.match import Match
from rulekit.view.data import Option
from rulekit.view.options import options_of

# Runs of neighbouring keys, far apart, without the letters of undo, save and quit.
KEYS = ("12345", "ghjkl", "zxcvb", "67890", "werty", "iopnm")
KEYS_FOR_ONE = "123456789"

# Each thing at stake, with the key of each seat that may go for it.
Stakes = Sequence[tuple[Option, dict[int, str]]]


def keys_each(people: int) -> int:
    return len(KEYS_FOR_ONE) if people == 1 else len(KEYS[0]) if people <= len(KEYS) else 0


class RaceKeys:
    """An option keeps its key while it lasts, so that a finger on its way never hits another."""

    def __init__(self, people: Sequence[int]) -> None:
        self._banks = dict(zip(people, KEYS if len(people) > 1 else [KEYS_FOR_ONE], strict=False))
        self._keys: dict[int, dict[int, str]] = {seat: {} for seat in people}

    def hand_out(self, match: Match, race: Race) -> Stakes:
        racers = match.players.racers
        at_stake = list(dict.fromkeys(option for seat in racers for option in race.options[seat]))
        shown = options_of(match.machine, match.viewers, race.choice, at_stake)
        for seat in racers:
            own = [at_stake[option.index] for option in shown if at_stake[option.index] in race.options[seat]]
            keys = self._keys[seat] = {value: key for value, key in self._keys[seat].items() if value in own}
            free = [key for key in self._banks[seat] if key not in keys.values()]
            keys.update(zip([value for value in own if value not in keys], free, strict=False))
        return [
            (option, {seat: key for seat in racers if (key := self._keys[seat].get(at_stake[option.index]))})
            for option in shown
        ]

    def press(self, match: Match, race: Race, pressed: str) -> tuple[int, int] | None:
        """Whose key it is, and the index of its option."""
        for seat in match.players.racers:
            for value, key in self._keys[seat].items():
                if key == pressed:
                    return seat, race.options[seat].index(value)
        return None
