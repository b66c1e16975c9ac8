"""The seeded source: fair chance, and a bot in every seat."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from rulekit.backends import ENGINES
from rulekit.backends.generator import DRAWS, Generator
from rulekit.backends.python.generator import BufferedGenerator
from rulekit.base import limits
from rulekit.base.diagnostics import suggest
from rulekit.base.errors import InputError
from rulekit.engine.bots.clever import STRENGTHS
from rulekit.engine.machine import Machine
from rulekit.engine.offered import drawn_among, is_by_lot, is_left_to_lot
from rulekit.engine.sources import Chance, Pick, Race, Source
from rulekit.model.game import Game

if TYPE_CHECKING:
    from rulekit.engine.bots.clever.bot import Clever

SLOWEST, FASTEST = 0.001, 1_000


@frozen
class Seat:
    """A bot by its name, a function from a view and options to one of those, or None for the default bot.

    Of two racers, one with twice the `speed` is first two times in three. `errors` is the
    chance that the bot misjudges an option.
    """

    bot: str | Callable[[Any, Any], Any] | None = None
    speed: float = 1.0
    errors: float = 0.0

    def __attrs_post_init__(self) -> None:
        if not (self.bot is None or isinstance(self.bot, str) or callable(self.bot)):
            raise InputError(f"A bot is a name or a function, not {type(self.bot).__name__}.")
        if not SLOWEST <= self.speed <= FASTEST:
            raise InputError(f"A bot's speed is from {SLOWEST} to {FASTEST:,}, not {self.speed:g}.")
        if not 0 <= self.errors <= 1:
            raise InputError(f"A bot's error rate is from 0 to 1, as in 0.1 or 10%, not {self.errors:g}.")

    @property
    def bot_label(self) -> str:
        """Empty for the default bot."""
        return (
            getattr(self.bot, "__name__", type(self.bot).__name__) if callable(self.bot) else self.bot or ""
        )


def bot_name(game: Game, name: str | Callable[..., Any] | None, among: Sequence[str] = ()) -> str:
    if callable(name):
        raise InputError("A Python function can be a bot only in simulate, compare, tournament and tune.")
    if name is None:
        return game.bot_names[0]
    if name.lower() not in (names := among or all_bot_names(game)):
        raise InputError(f"{game.title} has no bot called `{name}`. {suggest(name, names)}")
    return name.lower()


def all_bot_names(game: Game) -> tuple[str, ...]:
    """The game's own and `random`, and then those that play only when they are named."""
    return tuple(dict.fromkeys([*game.bot_names, *STRENGTHS]))


def with_bot_named(game: Game, seat: Seat) -> Seat:
    return seat if callable(seat.bot) else evolve(seat, bot=bot_name(game, seat.bot))


def is_clever(game: Game, seat: Seat) -> bool:
    return not callable(seat.bot) and bot_name(game, seat.bot) not in game.bot_names


def is_hosted(game: Game, seat: Seat) -> bool:
    """A clever bot or a function answers from the host, and so cannot play a seeded program."""
    return callable(seat.bot) or is_clever(game, seat)


def _clever(machine: Machine, name: str, engine: str) -> "Clever":
    # Imported late, as most runs never need the search.
    from rulekit.engine.bots.clever.bot import Clever

    return Clever(machine, STRENGTHS[name], engine)


def generator_for(seed: int | str, seats: Sequence[Seat]) -> Generator:
    return BufferedGenerator(seed, [seat.errors for seat in seats], [seat.speed for seat in seats])


class Seeded(Source):
    """Begins at the seed's game 0. `generator.seek_game` goes to another."""

    decides_cards = False

    def __init__(
        self, machine: Machine, seed: int | str, seats: Sequence[Seat] = (), engine: str = ENGINES[0]
    ) -> None:
        self._seats = seats = seats or [Seat()] * machine.players
        self._machine = machine
        names = [bot_name(machine.game, seat.bot) for seat in seats]
        clever = {name: _clever(machine, name, engine) for name in {*names} - {*machine.game.bot_names}}
        self._clever = {seat: clever[name] for seat, name in enumerate(names) if name in clever}
        self.hosted = {*self._clever}
        self._bots = ["random" if name in clever else name for name in names]
        self.reseed(seed)

    def use(self, generator: Generator) -> None:
        """A seeded program is played by the source that did this last."""
        self.generator = generator
        self._machine.seat(generator, self._bots, [seat.errors > 0 for seat in self._seats])

    def reseed(self, seed: int | str) -> None:
        self.use(generator_for(seed, self._seats))

    def random(self) -> float:
        """From 0 up to 1."""
        return self.generator.draw() / DRAWS

    def shuffle(self, cards: list[int]) -> None:
        self.generator.shuffle(cards)

    def chance(self, request: Chance) -> int:
        return self.generator.below(len(request.options))

    def pick(self, request: Pick) -> int | None:
        if request.seat in self.hosted:
            is_left = is_left_to_lot(self._machine.game, request)
            return self.by_lot(request) if is_left else self._think_or_err(request)
        several = request.several
        if several and not several.chosen:
            whole = several.options, several.fewest, several.most, several.optional, several.sets
            several.plan = [
                several.options[index]
                for index in self._policy("decide_several", request.choice, request.seat, *whole)
            ]
        # Without a plan, another source began the list, and it is ended item by item.
        if several and several.plan is not None and set(several.chosen) <= set(several.plan):
            return next(
                (index for index, option in enumerate(request.options) if option in several.plan), None
            )
        return self.decide(request.choice, request.seat, request.options, request.optional)

    def decide(self, choice: str, seat: int, options: Sequence[int], optional: bool) -> int | None:
        if seat in self.hosted:
            return self._think_or_err(
                Pick(choice, self._machine.game.choices[choice], seat, options, optional)
            )
        index: int | None = self._policy("decide", choice, seat, options, optional)
        return index

    def think(self, request: Pick) -> int | None:
        """The answer of a bot that is `hosted`."""
        if len(request.options) + request.optional == 1:
            return 0
        return self._clever[request.seat].choose(request.seat, self.generator.draw())

    def _think_or_err(self, request: Pick) -> int | None:
        """Such a bot that errs gives any answer but the one it found best."""
        best, seat, optional = self.think(request), request.seat, request.optional
        count = 1 if is_by_lot(self._machine.game, request.choice) else len(request.options)
        if count + optional > 1 and self._seats[seat].errors and self.generator.misjudges(seat):
            others = [answer for answer in (*range(count), *[None] * optional) if answer != best]
            best = others[self.generator.below(len(others))]
        return self.settled(request.choice, seat, best, request.options)

    def by_lot(self, request: Pick) -> int | None:
        """One more of several, until they are enough."""
        return None if request.optional else self.generator.below(len(request.options))

    def settled(self, choice: str, seat: int, index: int | None, options: Sequence[int]) -> int | None:
        """The option that an answer stands for, where the player cannot tell some apart."""
        alike = drawn_among(self._machine, seat, choice, options)
        return alike[self.generator.below(len(alike))] if index in alike else index

    def race(self, request: Race) -> tuple[int, int] | None:
        notes = request.notes = request.notes or []
        if self.hosted:
            return self._race_with_hosted(request, notes)
        able, offers = [*request.options], [*request.options.values()]
        answer = self._policy(
            "race", request.choice, notes, [*request.racers], able, offers, request.optional
        )
        return None if answer is None else (answer % limits.PLAYERS, answer // limits.PLAYERS)

    def _race_with_hosted(self, request: Race, notes: list[int]) -> tuple[int, int] | None:
        """As the prelude's `race`, whose bots are all inside the program."""
        if not notes:
            notes += -1, *reversed(self.generator.fastest_first([*request.racers]))
        while notes[1:]:
            if options := request.options.get(seat := notes.pop()):
                index = self.decide(request.choice, seat, options, request.optional)
                if index is not None:
                    return seat, index
        return None

    def _policy(self, function: str, choice: str, *arguments: object) -> Any:
        if self._machine.generator is not self.generator:
            self.use(self.generator)
        return self._machine.policy(function, choice)(*arguments)
