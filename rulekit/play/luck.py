"""The luck of a game with people: its shuffles, its rolls, and how soon a bot reacts."""

from collections import Counter
from collections.abc import Iterable
from math import log

from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer, Recorder, Script
from rulekit.engine.sources import Chance, Pick, Race, Source
from rulekit.model import logic
from rulekit.play.seating import Seating

# Seconds, for a bot of speed 1 with one option. Each further option adds a share of the time.
QUICKEST, USUAL_DELAY, LONGEST_DELAY, EACH_FURTHER_OPTION = 1.5, 1.5, 5.0, 0.25


def reaction_time(chance: float, speed: float, options: int) -> float:
    """`chance` is uniform from 0 to 1."""
    delay = min(-USUAL_DELAY * log(1.0 - chance), LONGEST_DELAY)
    return (QUICKEST + delay) * (1 + EACH_FURTHER_OPTION * max(0, options - 1)) / speed


class _Recorder(Recorder):
    """Gives each race a number, in its notes: how many answers all earlier races had."""

    _race_answers = 0

    def race(self, request: Race) -> tuple[int, int] | None:
        request.notes = request.notes or [self._race_answers]
        answer = super().race(request)
        self._race_answers += 1
        return answer


class FixedLuck(Source):
    """Each shuffle, roll and decision has a seed of its own, so that undoing never changes one's luck.

    Play with `recorder`, which gives the `earlier` answers again and then asks this source.
    """

    def __init__(self, machine: Machine, seating: Seating, seed: int, earlier: Iterable[Answer]) -> None:
        self.seed = seed
        self.seeded = Seeded(machine, seed, seating.seats)
        self.recorder = _Recorder(machine, Script(machine, earlier, then=self, lenient=True))
        self.secret = {
            s.choice for s in machine.game.statements() if isinstance(s, logic.Choose) and s.secret
        }
        self._secret_answers: Counter[int | None] = Counter()
        self._counted = 0

    def shuffle(self, cards: list[int]) -> None:
        self.seeded.reseed(f"{self.seed} shuffle {self.recorder.shuffles + 1}")
        self.seeded.shuffle(cards)

    def reseed(self, request: Pick | None = None) -> None:
        """Secret answers are counted apart, so that not even luck hangs on another's secrets."""
        answers, secret = self.recorder.answers, self._secret_answers
        secret.update(
            a.seat for a in answers[self._counted :] if a.kind == "pick" and a.subject in self.secret
        )
        self._counted = len(answers)
        own = f" secret {secret[request.seat]}" if request and request.choice in self.secret else ""
        self.seeded.reseed(
            f"{self.seed} answer {len(answers) - self.recorder.shuffles - secret.total()}{own}"
        )

    def chance(self, request: Chance) -> int:
        self.reseed()
        return self.seeded.chance(request)
