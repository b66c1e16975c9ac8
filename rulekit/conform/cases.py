"""The games that a search tries: who sits at the table, and how chance is bent."""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from itertools import cycle, islice
from random import Random

from attrs import frozen

from rulekit.backends.generator import DRAW_BITS, Generator
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source
from rulekit.model.game import Game

LEANS = (0.0, 0.5, 1.5, 4.0)
SEEDS = 2**32
# Once a game has been seen not to end, others are given up early, but not before this turn.
SHORTEST_PATIENCE = 200
_CARELESS = 0.2
# Chance is fair again after so many shuffles and rolls, or a loaded die could keep a sound game from ending.
_LEANING_LASTS = 100
_SHUFFLE_COUNTS_AS = 40

Table = tuple[Seat, ...]


def tables_for(game: Game, players: int) -> list[Table]:
    """Each bot in every seat, faultless and careless, and then a mix of them."""
    if not game.choices:
        return [(Seat("random"),) * players]
    bots = [Seat(name) for name in game.bot_names]
    bots += [Seat(bot.name, errors=_CARELESS) for bot in game.bots]
    return list(dict.fromkeys([*((bot,) * players for bot in bots), tuple(islice(cycle(bots), players))]))


@frozen
class Tape:
    """The chance of one game: the bits of each draw, and how each shuffle came out."""

    draws: tuple[int, ...] = ()
    orders: tuple[tuple[int, ...], ...] = ()


@frozen
class Case:
    """`lean` stacks the deck and loads the dice. `opening` forces the first cards, rolls and choices."""

    seats: Table
    seed: int
    lean: float = 0.0
    opening: tuple[int, ...] = ()
    tape: Tape | None = None

    @property
    def is_fair(self) -> bool:
        return not (self.lean or self.opening or self.tape)

    def source(self, machine: Machine) -> Source:
        if self.lean or self.opening:
            return Rigged(machine, self)
        source = Seeded(machine, self.seed, self.seats)
        if self.tape:
            source.use(_Taped(self, self.tape))
        return source


class _Taped(Generator):
    """Where the tape runs out, chance is fair."""

    def __init__(self, case: Case, tape: Tape) -> None:
        super().__init__(case.seed, [seat.errors for seat in case.seats])
        self._draws, self._orders = deque(tape.draws), deque(tape.orders)

    def below(self, number: int) -> int:
        return self._draws.popleft() * number >> DRAW_BITS if self._draws else super().below(number)

    def misjudges(self, seat: int) -> bool:
        return self._draws.popleft() < self.error_bits[seat] if self._draws else super().misjudges(seat)

    def shuffle(self, items: list[int]) -> None:
        if self._orders and sorted(order := self._orders.popleft()) == items:
            items[:] = order
        else:
            super().shuffle(items)


class Rigged(Source):
    """Each number in `forced` answers one request, counted round its options."""

    def __init__(self, machine: Machine, case: Case) -> None:
        self.forced = deque(case.opening)
        self.decides_cards = bool(case.opening)
        self._fair = Seeded(machine, case.seed, case.seats)
        self._random = Random(case.seed + SEEDS).random
        self._cards = machine.game.parts.cards
        self._lean = case.lean
        self._leaning_left = _LEANING_LASTS if case.lean else 0
        self._tastes: dict[Hashable, float] = {}

    def _appeal(self, traits: Iterable[Hashable]) -> float:
        """Things with a trait in common come up together, such as all cards with the same mark."""
        tastes = sum(self._tastes.setdefault(trait, self._random()) for trait in traits)
        return self._lean * tastes + self._random()

    def _force(self, options: Sequence[object], *, optional: bool = False) -> int | None:
        index = self.forced.popleft() % (len(options) + optional)
        return index if index < len(options) else None

    def shuffle(self, cards: list[int]) -> None:
        if self._leaning_left <= 0:
            self._fair.shuffle(cards)
            return
        self._leaning_left -= _SHUFFLE_COUNTS_AS
        cards.sort(key=lambda card: self._appeal(self._cards[card].cells.items()))

    def reveal(self, request: Reveal) -> int:
        return request.candidates[self._force(request.candidates) or 0] if self.forced else request.lying

    def chance(self, request: Chance) -> int:
        if self.forced:
            return self._force(request.options) or 0
        if self._leaning_left <= 0:
            return self._fair.chance(request)
        self._leaning_left -= 1
        return max(range(len(request.options)), key=lambda index: self._appeal([(request.name, index)]))

    def pick(self, request: Pick) -> int | None:
        if self.forced:
            return self._force(request.options, optional=request.optional)
        return self._fair.pick(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        if not self.forced:
            return self._fair.race(request)
        tries = [(seat, index) for seat, options in request.options.items() for index in range(len(options))]
        chosen = self._force(tries, optional=request.optional)
        return None if chosen is None else tries[chosen]


class Audited(Seeded):
    """Puts each decision to every declared bot first. So a bot's fault comes again when recorded answers,
    which ask no bot, run out at the decision that it failed at."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine, 0, [Seat("random")] * machine.players)
        self._conditions = [machine.bot_conditions(bot.name) for bot in machine.game.bots]

    def _audit(self, choice: str, seat: int, options: Sequence[int]) -> None:
        for accepts in filter(None, (conditions.get(choice) for conditions in self._conditions)):
            for option in options:
                accepts(seat, option)

    def pick(self, request: Pick) -> int | None:
        self._audit(request.choice, request.seat, request.options)
        return super().pick(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        for seat, options in request.options.items():
            self._audit(request.choice, seat, options)
        return super().race(request)
