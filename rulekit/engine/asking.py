"""Turns the rules' dice, choices and races into requests to the source."""

from collections.abc import Callable, Iterator, Sequence

from rulekit.engine.sources import Chance, Pick, Race
from rulekit.engine.state import State
from rulekit.errors import RuleFault
from rulekit.model.types import Type


class Asker:
    def __init__(self, state: State) -> None:
        self.state = state
        self.check: Callable[[], object] | None = None

    def roll(self, die: Chance) -> int:
        return die.options[self.state.source.chance(die)]

    def random(self, of: Type, options: Sequence[int]) -> int:
        if not options:
            raise RuleFault("`random` has nothing to pick from.")
        return self.roll(Chance("random", of, options))

    def choose(self, request: Pick) -> int | None:
        """The option chosen. A player with nothing to choose is not asked."""
        if not request.options:
            return None
        if self.check:
            self.check()
        index = self.state.source.pick(request)
        return None if index is None else request.options[index]

    def race(
        self,
        choice: str,
        of: Type,
        optional: bool,
        racers: Sequence[int],
        options_of: Callable[[int], Sequence[int]],
    ) -> Iterator[tuple[int, int]]:
        """Each racer who acts, with their option. What is left is worked out anew after each."""
        waiting = list(dict.fromkeys(racers))
        request = Race(choice, of, tuple(waiting), {}, optional)
        while True:
            request.options = {}
            for seat in waiting:
                if options := options_of(seat):
                    request.options[seat] = options
            if not request.options:
                return
            if self.check:
                self.check()
            answer = self.state.source.race(request)
            if answer is None:
                return
            seat, index = answer
            waiting.remove(seat)
            yield seat, request.options[seat][index]
