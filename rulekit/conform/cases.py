"""The games that a search tries: which bots play, and how chance is bent."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from itertools import cycle, islice

from attrs import frozen

from rulekit.backends.generator import DRAW_BITS, DRAWS
from rulekit.backends.python.generator import BufferedGenerator
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick, Race, Reveal, Source
from rulekit.model.game import Game

LEANS = (0.0, 0.5, 1.5, 4.0)
SEEDS = 2**32
ANSWERS = 64
# Once a game has been seen not to end, others are given up early, but not before this turn.
SHORTEST_PATIENCE = 200
_CARELESS = 0.2
# Chance is fair again after so many shuffles and rolls, or a loaded die could keep a sound game from ending.
_LEANING_LASTS = 100
_SHUFFLE_COUNTS_AS = 40

Lineup = tuple[Seat, ...]


def lineups_for(game: Game, players: int) -> list[Lineup]:
    """Each bot in every seat, faultless and careless, and then a mix of them."""
    if not game.choices:
        return [(Seat("random"),) * players]
    bots = [Seat(name) for name in game.bot_names]
    bots += [Seat(bot.name, errors=_CARELESS) for bot in game.bots]
    return list(dict.fromkeys([*((bot,) * players for bot in bots), tuple(islice(cycle(bots), players))]))


@frozen
class Tape:
    """The choices of one game: the bits of each draw, for chance and bots alike, and each shuffle's order.

    If it `picks_cards`, a draw also says which card comes next, each time that an unseen one is turned up.
    """

    draws: tuple[int, ...] = ()
    orders: tuple[tuple[int, ...], ...] = ()
    picks_cards: bool = False


def opening(numbers: Sequence[int]) -> Tape | None:
    """Each number, below `ANSWERS`, picks the option that lies so far along the list."""
    draws = tuple((2 * number + 1) * DRAWS // (2 * ANSWERS) for number in numbers)
    return Tape(draws, picks_cards=True) if draws else None


@frozen
class Case:
    """The game follows the `tape`. Where that runs out, `lean` stacks the deck and loads the dice."""

    seats: Lineup
    seed: int
    lean: float = 0.0
    tape: Tape | None = None

    @property
    def is_fair(self) -> bool:
        return not (self.lean or self.tape)

    @property
    def picks_cards(self) -> bool:
        return bool(self.tape and self.tape.picks_cards)

    def source(self, machine: Machine) -> Source:
        return Seeded(machine, self.seed, self.seats) if self.is_fair else TapedSource(machine, self)


class TapedSource(Seeded):
    """More may be added to `draws` as the game goes."""

    def __init__(self, machine: Machine, case: Case) -> None:
        super().__init__(machine, case.seed, case.seats)
        self.use(generator := _TapedGenerator(machine.game, case))
        self.draws = generator.draws
        self.decides_cards = case.picks_cards

    def reveal(self, request: Reveal) -> int:
        if not self.draws:
            return request.lying
        return request.candidates[self.generator.below(len(request.candidates))]


class _TapedGenerator(BufferedGenerator):
    def __init__(self, game: Game, case: Case) -> None:
        super().__init__(case.seed, [seat.errors for seat in case.seats])
        tape = case.tape or Tape()
        self.draws, self._orders = deque(tape.draws), deque(tape.orders)
        self._cards = game.parts.cards
        self._lean = case.lean
        self._leaning_left = _LEANING_LASTS if case.lean else 0
        self._tastes: dict[Hashable, float] = defaultdict(self._fraction)

    def _fraction(self) -> float:
        return self.draw() / DRAWS

    def below(self, number: int) -> int:
        if self.draws:
            return self.draws.popleft() * number >> DRAW_BITS
        self._leaning_left -= 1
        if self._leaning_left > 0 and self._fraction() < self._lean / (1 + self._lean):
            return int(self._tastes[number] * number)
        return super().below(number)

    def misjudges(self, seat: int) -> bool:
        return self.draws.popleft() < self.error_bits[seat] if self.draws else super().misjudges(seat)

    def shuffle(self, items: list[int]) -> None:
        if self._orders and sorted(order := self._orders.popleft()) == items:
            items[:] = order
        elif self._leaning_left > 0:
            self._leaning_left -= _SHUFFLE_COUNTS_AS
            items.sort(key=self._appeal)
        else:
            super().shuffle(items)

    def _appeal(self, card: int) -> float:
        """Cards with a cell in common come up together."""
        return (
            self._lean * sum(self._tastes[cell] for cell in self._cards[card].cells.items())
            + self._fraction()
        )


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
