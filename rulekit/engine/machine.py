"""Plays a prepared game for a given number of players, on the Python back end."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import cycle
from typing import Any, assert_never, cast

from attrs import frozen

from rulekit.backends.generator import Generator
from rulekit.backends.python.compiler import Halted, compiled
from rulekit.base.errors import RuleFault
from rulekit.base.stack import EVENT_FRAMES
from rulekit.core.lowering.games import lower
from rulekit.core.nodes import AskKind
from rulekit.core.program import (
    SCORE_ENTRY,
    Mode,
    Program,
    Question,
    Site,
    bot_entry,
    policy_entry,
    report_entry,
    shown_entry,
)
from rulekit.core.state import STARTS
from rulekit.engine.card_visibility import Sight
from rulekit.engine.faults import worded
from rulekit.engine.journal import Journal
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Several, Source
from rulekit.engine.spelling import Spelling
from rulekit.engine.state import State
from rulekit.engine.steps import Step
from rulekit.engine.tracer import Tracer
from rulekit.model.game import Game
from rulekit.model.types import Type

_MOST_ITEMS_SHOWN = 100_000


def prepare(
    game: Game,
    *,
    trace: bool = False,
    laws: bool = False,
    coverage: bool = False,
    examples: bool = False,
    seeded: bool = False,
) -> Program:
    return lower(game, Mode(trace, laws, coverage, examples, seeded=seeded))


@frozen
class Outcome:
    """`winners` are seats from 0. A game that is not `finished` was stopped at the turn limit."""

    turns: int
    finished: bool
    winners: tuple[int, ...]


@frozen
class Breach:
    """An expectation that failed. `values` explain it, or `problem` does if it could not be worked out.

    `steps_before` is how much of the story had been told by then, and `faces` what the dice showed.
    `card_state` has each variable that cards have, by its index, with every card's value.
    """

    site: Site
    turn: int
    values: tuple[tuple[str, Type, Any], ...]
    steps_before: int
    faces: tuple[int | None, ...]
    card_state: tuple[tuple[int, tuple[int | None, ...]], ...]
    problem: str = ""


class Machine:
    """It is used for game after game. Anything that plays may raise RuleFault.

    A broken law does not stop play: the first breach of each is kept in `breaches`. `hits` counts
    the program's points over all games, and `steps` is the story if the program traces.
    """

    source: Source
    generator: Generator
    _several: Several

    def __init__(self, program: Program, players: int) -> None:
        game = self.game = program.game
        game.check_players(players)
        self.program = program
        self.players = players
        self.seats = tuple(range(players))
        self.state = state = State(program.arrays.values(), players)
        # What the players are called, if not by their seats.
        self.names: Sequence[str] = ()
        self.faces = state.arrays.get("faces") or game.parts.first_faces()
        self.spelling = Spelling(game)
        self.sight = Sight(game.parts, state)
        self.hits: list[int] = state.arrays["hits"]
        self.breaches: list[Breach] = []
        # Each watched condition's number, with each way that it has come out.
        self.outcomes: set[tuple[int, bool]] = set()
        self.steps: list[Step] = []
        self.option_log: list[int] = []
        self.tracer = Tracer(program, state, self.sight, self.steps) if program.mode.trace else None
        self.journal = Journal(state)
        self._probed: dict[int, Any] = {}
        self._entries = compiled(program).instance(
            state.arrays,
            lambda at: self.journal.noting(program.questions[at], self._asker(program.questions[at])),
            lambda kind: getattr(self, f"_on_{kind}", None) or cast(Tracer, self.tracer).listener(kind),
            partial(worded, program, state),
        )

    def close(self) -> None:
        """Frees it at once. It is full of cycles, and many such would keep the collector busy."""
        self._entries.close()
        vars(self).clear()

    def reset(self, source: Source) -> None:
        """Begins a new game, whose first step is its setup."""
        self.state.reset()
        self.source = source
        self.breaches.clear()
        if self.tracer:
            self.tracer.begin()

    def start(self, source: Source) -> None:
        """Begins a new game, and plays its setup."""
        self.reset(source)
        self.run("step")

    def play_turns(self, count: int) -> None:
        """From between two turns. Stops early if the game ends."""
        state, last = self.state, self.state.turn + count
        if self.journal.is_kept:
            while not state.over and (state.turn < last or state.phase != STARTS):
                self.run("step")
        elif not state.over:
            self.run("play_until", last)

    def play(self, source: Source) -> Outcome:
        """A whole game, up to the turn limit."""
        self.start(source)
        self.play_turns(self.game.turn_limit)
        return self.outcome()

    def run(self, entry: str, *arguments: int | None) -> bool:
        """Runs one of the program's entries. Says whether it came to its own end, and not to the game's."""
        if self.journal.is_kept and entry == "step":
            self.journal.begin_step()
        frames = sys.getrecursionlimit()
        sys.setrecursionlimit(frames + EVENT_FRAMES)
        try:
            self._entries[entry](*arguments)
        except Halted:
            self._entries["end_game"]()
            return False
        finally:
            sys.setrecursionlimit(frames)
            if self.tracer:
                self.tracer.pause()
        return True

    @property
    def over(self) -> bool:
        return self.state.over

    def outcome(self) -> Outcome:
        return Outcome(self.state.turn, self.state.over, self.state.winners or ())

    def upcoming(self) -> int:
        """Whose turn comes next, as things stand."""
        return int(self._entries["upcoming"]())

    def reveal(self, pile: int, index: int) -> int:
        """Asks the source for an unseen card that no rule has looked at."""
        self._entries["reveal"](pile, index, None)
        return self.state.piles[pile][index]

    def reports(self) -> list[int]:
        """The value of each `report`, as the game stands."""
        return [int(self._entries[report_entry(report.name)]()) for report in self.game.reports]

    def shown(self, name: str, viewer: int, player: int) -> Any:
        """That shown value, or None if the viewer may not see it. The program must trace."""
        return self._entries[shown_entry(name)](viewer, player)

    def scores(self) -> list[int | None]:
        """Each player's, as the game stands. The program must have been lowered with `scores`."""
        return [self._entries[SCORE_ENTRY](seat) for seat in self.seats]

    def bot_conditions(self, name: str) -> Mapping[str, Callable[[int, int], bool]]:
        """For each choice that the bot has a view on: whether, in a seat, it accepts an option."""
        choices = (choice for bot in self.game.bots if bot.name == name for choice in bot.accepts)
        return {choice: self._entries[bot_entry(name, choice)] for choice in choices}

    def seat(self, generator: Generator, bots: Sequence[str], errs: Sequence[bool]) -> None:
        """Says which bots answer from now on, and what they draw on."""
        self.generator = generator
        self.state.arrays["bot_of"][:] = map(self.game.bot_names.index, bots)
        self.state.arrays["errs"][:] = errs

    def policy(self, function: str, choice: str) -> Callable[..., Any]:
        """That function of the prelude's bots."""
        return self._entries[policy_entry(function, choice)]

    def forget_broken_laws(self) -> None:
        self.breaches[:] = [found for found in self.breaches if found.site.role != "law"]
        self.state.arrays["broken"][: len(self.game.laws)] = [False] * len(self.game.laws)

    def _asker(self, question: Question) -> Callable[..., Any]:
        """Turns one of the program's questions into requests to the source."""
        name, of, optional = question.name, question.type, question.optional

        def shuffle(cards: list[int]) -> bool:
            self.source.shuffle(cards)
            return self.source.decides_cards

        def reveal(pile: int, lying: int, onto: int | None) -> int | None:
            return self.source.reveal(Reveal(pile, lying, self.state.shuffled_with(lying), onto))

        rule = question.site.name if question.site else ""

        def pick(seat: int, options: list[int]) -> int | None:
            try:
                several = self._several if question.several else None
                index = self.source.pick(Pick(name, of, seat, options, optional, several, rule))
            except RuleFault as fault:
                raise _placed(fault, question) from None
            if several and index is not None:
                several.chosen.append(options[index])
            return index

        def race(kept: list[Race], racers: list[int], able: list[int], offers: list[list[int]]) -> object:
            if not kept:
                kept.append(Race(name, of, tuple(racers), {}, optional, rule=rule))
            kept[0].options = dict(zip(able, cycle(offers)))
            return self.source.race(kept[0]) or (None, 0)

        match question.kind:
            case AskKind.SHUFFLE:
                return shuffle
            case AskKind.REVEAL:
                return reveal
            case AskKind.CHANCE:
                return lambda options: self.source.chance(Chance(name, of, options))
            case AskKind.PICK:
                return pick
            case AskKind.RACE:
                return race
            case AskKind.BELOW:
                return lambda number: self.generator.below(number)
            case AskKind.MISJUDGES:
                return lambda seat: self.generator.misjudges(seat)
            case AskKind.ORDER:
                return lambda racers: self.generator.fastest_first([*racers])
            case AskKind.STAGE:
                return partial(self._stage, question)
            case _:
                assert_never(question.kind)

    def _stage(self, question: Question, *operands: Any) -> None:
        assert question.statement
        try:
            self.source.stage(question.statement, operands)
        except RuleFault as fault:
            raise _placed(fault, question) from None

    def _note(self, site: Site, values: Iterable[tuple[str, Type, Any]], problem: str = "") -> None:
        if self.tracer:
            self.tracer.catch_up()
        turn, faces = self.state.turn, tuple(self.faces)
        cards = tuple((at, tuple(self.state.variables[at])) for at, _ in self.game.parts.card_variables)
        self.breaches.append(Breach(site, turn, tuple(values), len(self.steps), faces, cards, problem))

    def _on_several(
        self, seat: int, options: list[int], fewest: int, most: int, optional: bool, sets: Any
    ) -> None:
        self._several = Several(options, fewest, most, optional, sets, [])

    def _on_option(self, code: int, value: int) -> None:
        self.option_log += code, value

    def _on_confide(self, owner: int | None) -> None:
        if self.tracer:
            self.tracer.confidants = [] if owner is None else [owner]

    def _on_condition(self, number: int, outcome: int, *_: object) -> None:
        self.outcomes.add((number, bool(outcome)))
        self.state.arrays["watched"][number] = (number, not outcome) not in self.outcomes

    def _on_probe(self, number: int, value: Any) -> None:
        if _items_in(value, _MOST_ITEMS_SHOWN) <= _MOST_ITEMS_SHOWN:
            self._probed[number] = value

    def _on_breach(self, number: int) -> None:
        check, probed, self._probed = self.program.checks[number], self._probed, {}
        # A list may be a pile, which play goes on to change.
        self._note(check.site, ((*check.probes[at], deepcopy(value)) for at, value in probed.items()))

    def _on_law_faulted(self, number: int, fault: RuleFault) -> None:
        if site := self.program.sites[number]:
            self._note(site, (), fault.problem)


def _placed(fault: RuleFault, question: Question) -> RuleFault:
    """A source does not know where in the rules it was asked."""
    site = question.site
    return RuleFault(fault.problem, str(site), site.span) if site and not fault.span else fault


def _items_in(value: Any, most: int) -> int:
    """Of a list of lists, at every depth. It stops counting past `most`."""
    count = 0
    for inner in value if isinstance(value, list) and value and isinstance(value[0], list) else ():
        count += 1 + len(inner) + _items_in(inner, most - count)
        if count > most:
            break
    return count
