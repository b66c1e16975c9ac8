"""One race between people at the keys and bots with a reaction time."""

from collections.abc import Callable

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick, Race
from rulekit.hosts.terminal.host import Contest, TimedHost
from rulekit.play.luck import reaction_time
from rulekit.play.seating import Seating
from rulekit.view.build import MOST_LISTED
from rulekit.view.options import options_of

# Runs of neighbouring keys, far apart, without the letters of undo, save and quit.
KEYS = ("12345", "ghjkl", "zxcvb", "67890", "werty", "iopnm")
KEYS_FOR_ONE = "123456789"


class Heat:
    """Without a `host`, or once the keys do not suffice, people are given reaction times too and asked."""

    def __init__(
        self,
        machine: Machine,
        seating: Seating,
        request: Race,
        random: Callable[[], float],
        host: TimedHost | None,
    ) -> None:
        self.request = request
        self._machine = machine
        self._people = seating.people
        seats = seating.seats
        self._due = {
            seat: reaction_time(random(), seats[seat].speed, len(request.options.get(seat, ())))
            for seat in request.racers
        }
        self._keys: dict[int, dict[int, str]] = {seat: {} for seat in self._people}
        self._began: float | None = None
        self.host = host if self._hand_out_keys() else None

    @property
    def people(self) -> list[int]:
        """Those who can still act."""
        return [seat for seat in self._people if seat in self._due and seat in self.request.options]

    def next(self, rule: str, decide: Callable[[Pick], int | None]) -> tuple[int, int] | None:
        request = self.request
        if not self._hand_out_keys():
            self.host = None
        while self._due:
            waiting = [seat for seat in self._due if not self.host or seat not in self._people]
            first = min(waiting, key=self._due.__getitem__, default=None)
            if self.host and self.people and (answer := self._listen(self.host, rule, first)):
                return answer
            if first is None:
                break
            del self._due[first]
            if options := request.options.get(first):
                index = decide(Pick(request.choice, request.type, first, options, request.optional))
                if index is not None:
                    return first, index
        return None

    def _listen(self, host: TimedHost, rule: str, next_bot: int | None) -> tuple[int, int] | None:
        request = self.request
        if self._began is None:
            self._began = host.now()
        at_stake = list(dict.fromkeys(option for seat in self.people for option in request.options[seat]))
        rows = [
            (
                shown,
                {seat: key for seat in self.people if (key := self._keys[seat].get(at_stake[shown.index]))},
            )
            for shown in options_of(self._machine, self._people, request.choice, at_stake)
        ]
        contest = Contest(self._machine.wording.label(request.choice), rule, rows, request.optional)
        pressed = host.listen(contest, None if next_bot is None else self._began + self._due[next_bot])
        for seat in self.people:
            chosen = [option for option, key in self._keys[seat].items() if key == pressed]
            if chosen or pressed == "":
                del self._due[seat]
            if chosen:
                return seat, request.options[seat].index(chosen[0])
        return None

    def _hand_out_keys(self) -> bool:
        """An option keeps its key while it lasts, so that a finger on its way never hits another."""
        request = self.request
        banks = dict(zip(self._people, KEYS if len(self._people) > 1 else [KEYS_FOR_ONE], strict=False))
        for seat in self.people:
            if len(options := request.options[seat]) > MOST_LISTED:
                return False
            shown = options_of(self._machine, self._people, request.choice, options)
            if shown != options_of(self._machine, (seat,), request.choice, options):
                return False
            keys = self._keys[seat] = {o: key for o, key in self._keys[seat].items() if o in options}
            free = [key for key in banks.get(seat, "") if key not in keys.values()]
            new = list(dict.fromkeys(options[o.index] for o in shown if options[o.index] not in keys))
            if len(new) > len(free):
                return False
            keys.update(zip(new, free, strict=False))
        return True
