"""The games that a search tries: who sits at the table, and how chance is bent."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, count, cycle, islice
from random import Random

from attrs import frozen

from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source
from rulekit.model.game import Game

LEANS = (0.0, 0.5, 1.5, 4.0)
SEEDS = 2**32
# Once a game has been seen not to end, others are given up early, but not before this turn.
SHORTEST_PATIENCE = 200
# As many random bits as can be multiplied by the length of any list, within 64.
DRAW_BITS = 39
MIX_STEP, MIX_FIRST, MIX_SECOND = (
    n - 2**64 for n in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)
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
    """The chance of one game: each number from 0 up to 1 that it drew, and how each shuffle came out.

    Where it runs out, or with an empty one, chance is that of `_split_mix`.
    """

    draws: tuple[float, ...] = ()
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
        return not (self.lean or self.opening or (self.tape and self.tape != Tape()))

    def source(self, machine: Machine) -> Source:
        if self.tape:
            return _Taped(machine, self, self.tape)
        return Seeded(machine, self.seed, self.seats) if self.is_fair else Rigged(machine, self)


class _Taped(Seeded):
    def __init__(self, machine: Machine, case: Case, tape: Tape) -> None:
        super().__init__(machine, case.seed, case.seats)
        self.random = chain(tape.draws, fair := _split_mix(case.seed)).__next__
        self._fair = fair
        self._orders = deque(tape.orders)

    def shuffle(self, cards: list[int]) -> None:
        if self._orders and sorted(order := self._orders.popleft()) == cards:
            cards[:] = order
        else:
            cards.sort(key=lambda _: next(self._fair))


def _split_mix(seed: int) -> Iterator[float]:
    """SplitMix64 (Steele, Lea and Flood, 2014). Seeding Python's generator takes as long as a short game."""
    for bits in count(seed + MIX_STEP, MIX_STEP):
        bits %= 2**64
        bits = (bits ^ bits >> 30) * MIX_FIRST % 2**64
        bits = (bits ^ bits >> 27) * MIX_SECOND % 2**64
        yield ((bits ^ bits >> 31) >> 64 - DRAW_BITS) / 2**DRAW_BITS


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
