"""Checks a game's laws in every position that any shuffle, roll, choice or order of a race leads to."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from math import inf
from time import monotonic
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS, Referee
from rulekit.core import nodes as core
from rulekit.core.lowering.games import lower
from rulekit.core.nodes import NO, ZERO, AskKind, Command, Const, Local
from rulekit.core.program import Mode, Program, bot_entry
from rulekit.core.state import Array, Lifetime
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source
from rulekit.explore.cards import asks_if_open_card_is_on_top
from rulekit.explore.driver.steps import FAULT_POINT
from rulekit.explore.explorer import Budget, Explorer
from rulekit.explore.graph import Graph
from rulekit.explore.length import can_outlast, has_circles
from rulekit.explore.links import FAR
from rulekit.explore.piles import orderless_piles
from rulekit.explore.questions import Boundary
from rulekit.explore.size import TooLarge
from rulekit.explore.stepper import Stepper
from rulekit.explore.walk import Walk
from rulekit.explore.work import dearest_turn
from rulekit.model.game import Game
from rulekit.model.types import GAME, NUMBER, list_of

_LONG_TURN = "a turn can go on for so long that it passes the limit on work"
_MOST_RELAXED = 200_000_000
MOST_POSITIONS, _EFFORT = 1_000_000, 80_000_000
# All the options of a choice of several. A bot judges each of them, whichever are offered.
_OPTIONS = Array("options of several", Lifetime.BUDGET, GAME, list_of(NUMBER), lambda _: [()])


@frozen
class Witness:
    """A legal game from setup. It ends within `turns`, or is to be stopped there."""

    turns: int
    answers: tuple[Any, ...]
    open_shuffles: bool

    def source(self) -> Source:
        return _Following(self)


class _Following(Source):
    """Once the answers are used up, it takes the first option."""

    def __init__(self, witness: Witness) -> None:
        self._answers = deque(witness.answers)
        self.decides_cards = witness.open_shuffles

    def _next(self, otherwise: Any) -> Any:
        return self._answers.popleft() if self._answers else otherwise

    def shuffle(self, cards: list[int]) -> None:
        if not self.decides_cards:
            cards[:] = self._next(cards)

    def reveal(self, request: Reveal) -> int:
        # A recorder asks even if the shuffle was given whole.
        return int(self._next(request.lying)) if self.decides_cards else request.lying

    def chance(self, request: Chance) -> int:
        return int(self._next(0))

    def pick(self, request: Pick) -> int | None:
        answer: int | None = self._next(0)
        return answer

    def race(self, request: Race) -> tuple[int, int] | None:
        seat, index = self._next((min(request.options), 0))
        return None if seat is None else (seat, index)


@frozen
class Visit:
    """What is true with one number of players. `met` and `never_met` are points of `sometimes`.

    Only the laws in `holds` are proved. `unknown` gives a reason for those that are neither that nor
    `broken`, unless they merely have a point in `never_met`. If the game `has_circles`, `game_ends` holds
    only in that it can always still end.
    """

    positions: int
    holds: frozenset[str]
    broken: Mapping[str, Witness]
    met: Mapping[int, Witness]
    never_met: frozenset[int]
    unknown: Mapping[str, str]
    has_circles: bool


def visit_all(game: Game, players: int, *, positions: int = MOST_POSITIONS, seconds: float = inf) -> Visit:
    """Raises TooLarge. Positions and effort are counted, so the `seconds` are only an outer stop."""
    game.check_players(players)
    deadline, program = monotonic() + seconds, lower(game, Mode(laws=True, explores=True))
    orderless = orderless_piles(game, chooses_by_place=True, may_be_shuffled=True)

    def inspect(open_shuffles: bool, orderless: Sequence[int]) -> tuple["_Inspector", Visit]:
        inspector = _Inspector(program, players, open_shuffles, orderless)
        visit = inspector.visit(Budget(_EFFORT, positions, deadline - monotonic()))
        # How much work a law that faults leaves for the others may depend on the order of a pile.
        return inspect(open_shuffles, ()) if orderless and inspector.law_faults else (inspector, visit)

    inspector, visit = inspect(True, orderless)
    # Something has read a card that was still open. With few cards, every order of them can be tried.
    if inspector.peeks:
        with suppress(TooLarge):
            return inspect(False, orderless)[1]
    return visit


def _inspecting(program: Program, open_shuffles: bool, command: Command) -> Iterable[Command]:
    """Every step tells all that it finds, whatever earlier ones found."""
    match command:
        case core.Store("hits", index):
            assert isinstance(index, Const) and isinstance(index.value, int)
            return [core.Emit("met", (index,))] * (program.points[index.value].kind == "sometimes")
        case core.Store("broken") | core.Emit("probe"):
            return ()
        case core.Ask(results, AskKind.SHUFFLE, question, (cards,)) if not open_shuffles:
            order, place = Local("the order"), Local("a place")
            laying = core.Mutate(core.EditOp.SET, cards, (place, core.At(order, place)))
            return (
                core.Ask((order.name,), AskKind.SHUFFLE, question, (cards,)),
                core.For(place.name, core.OnList(core.ListOp.RANGE, (ZERO, core.Len(order))), (laying,)),
                *(core.Assign(result, NO) for result in results),
            )
        case core.Emit("several", (_, options, *_)):
            return (core.Store(_OPTIONS.name, ZERO, options),)
        case core.Ask(_, AskKind.PICK, question, (seat, offered)):
            options = core.scalar(_OPTIONS.name) if program.questions[question].several else offered
            return *_trying_bots(program, question, seat, options), command
        case core.Ask(_, AskKind.RACE, question, (notes, racers, able, offers)):
            place, racer = Local("a place"), Local("a racer")
            options = core.At(offers, core.Binary("%", place, core.Len(offers)))
            trying = _trying_bots(program, question, core.At(able, place), options)
            # The notes get the racers who have been without options.
            known = core.OnList(core.ListOp.CONTAINS, (core.OnList(core.ListOp.JOIN, (notes, able)), racer))
            noting = core.If(core.negation(known), (core.Mutate(core.EditOp.APPEND, notes, (racer,)),))
            return (
                core.For(place.name, core.OnList(core.ListOp.RANGE, (ZERO, core.Len(able))), trying),
                *[core.For(racer.name, racers, (noting,))] * (not program.questions[question].optional),
                command,
            )
        case _:
            return (command,)


def _trying_bots(program: Program, question: int, seat: core.Term, options: core.Term) -> core.Body:
    choice, option, work = program.questions[question].name, Local("an option"), Local("work left")
    entries = [bot_entry(bot.name, choice) for bot in program.game.bots if choice in bot.accepts]
    judging = core.For(option.name, options, tuple(core.Call(None, name, (seat, option)) for name in entries))
    commands = (
        core.Assign(work.name, core.scalar("work")),
        core.Try((judging,), "a fault", (core.Emit("bot_faulted", (Local("a fault"),)),)),
        core.Store("work", ZERO, work),
    )
    return commands if entries else ()


class _Inspector:
    def __init__(self, program: Program, players: int, open_shuffles: bool, orderless: Sequence[int]) -> None:
        program = evolve(program, arrays={**program.arrays, _OPTIONS.name: _OPTIONS})
        rewrite, sites = partial(_inspecting, program, open_shuffles), len(program.sites)
        heard = {
            "met": len(program.points),
            "breach": len(program.checks),
            "law_faulted": sites,
            "peek": sites,
        }
        self.stepper = Stepper(
            program,
            players,
            rewrite=rewrite,
            open_shuffles=open_shuffles,
            heard={**heard, "bot_faulted": 1},
            orderless=orderless,
        )
        self._program, self._open_shuffles = program, open_shuffles
        # The first step that breaks each law, or meets each point. The run before the first position is -1.
        self._findings: dict[str | int, int] = {}
        # The roles of those who read an open card.
        self.peeks: set[str] = set()
        # Then even a game that is played again may have players remember what they could not.
        self._may_misremember = False
        if open_shuffles and asks_if_open_card_is_on_top(program.game):
            self._may_misremember = "known" in program.arrays
            self.peeks = {"bot", *["law"] * self._may_misremember}

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self.stepper)

    def _note(self, graph: Graph) -> None:
        program = self._program
        # The first step to each position is the one that found it, and so is on a way from setup.
        self._arrivals = np.full(graph.size, len(graph.targets))
        np.minimum.at(self._arrivals, graph.targets, np.arange(len(graph.targets)))
        self._arrivals[0] = -1
        for position in np.flatnonzero(graph.points == FAULT_POINT):
            self._findings[NO_FAULTS] = int(self._arrivals[position])
        for told, step in sorted(graph.first_steps.items(), key=lambda found: found[1]):
            match told:
                case "met", hope:
                    self._findings.setdefault(hope, step)
                case "breach", check:
                    self._findings.setdefault(program.checks[check].site.name, step)
                case "law_faulted", number if site := program.sites[number]:
                    self._findings.setdefault(site.name, step)
                case "peek", number if site := program.sites[number]:
                    self.peeks.add(site.role)
        self.law_faults = any(kind == "law_faulted" for kind, _ in graph.first_steps)
        self._law_work = graph.law_work.astype(np.int64)
        self._rule_work = graph.work - self._law_work

    def visit(self, budget: Budget) -> Visit:
        graph, program = Explorer(self.stepper, budget).explore(), self._program
        laws = program.game.laws
        checked = [law.name for law in laws if law.always or law.reactions]
        self._note(graph)
        broken, unknown = self._endings(graph)
        blind = self._doubt_of_laws(graph)
        unknown |= dict.fromkeys(checked if blind else (), blind)
        met: dict[int, Witness] = {}
        machine = Machine(prepare(program.game, laws=True), self.stepper.players)
        # Positions are found turn by turn, so no game gets there sooner. Every game is stopped at the limit.
        found = {subject: self._witness(graph, step) for subject, step in self._findings.items()}
        found = {subject: game for subject, game in found.items() if game.turns <= program.game.turn_limit}
        for subject, witness in found.items():
            if subject not in _found_in(machine, witness) or self._is_misread(subject, witness):
                name = program.points[subject].owner if isinstance(subject, int) else subject
                unknown[name] = blind or _LONG_TURN
            elif isinstance(subject, str):
                broken[subject] = witness
            elif not self._may_misremember:
                met[subject] = witness
        unmet = {n: p.owner for n, p in enumerate(program.points) if p.kind == "sometimes" and n not in met}
        unknown |= dict.fromkeys(unmet.values() if blind else (), blind)
        never_met = frozenset(() if blind else unmet.keys() - found.keys())
        holds = {NO_FAULTS, GAME_ENDS, *(law.name for law in laws)} - {*broken, *unknown, *unmet.values()}
        reasons = {law: reason for law, reason in unknown.items() if law not in broken}
        return Visit(graph.size, frozenset(holds), broken, met, never_met, reasons, has_circles(graph))

    def _is_misread(self, subject: str | int, witness: Witness) -> bool:
        """Whether a law broke only because a card that it had read was swapped later."""
        game = self._program.game
        if "law" not in self.peeks or subject == NO_FAULTS or isinstance(subject, int):
            return False
        referee = Referee(game)
        trial = referee.play(referee.machine(self.stepper.players), witness.source(), witness.turns)
        return subject not in trial.violations

    def _endings(self, graph: Graph) -> tuple[dict[str, Witness], dict[str, str]]:
        """What stands against `no_faults` and `game_ends`, besides a step that faults."""
        broken, unknown = {}, {}
        work = self._rule_work
        is_short = _most_in_a_turn(graph, work) <= limits.WORK_PER_TURN
        if not is_short:
            unknown[NO_FAULTS] = _LONG_TURN
        elif self.peeks - {"law"}:
            unknown[NO_FAULTS] = "a bot or a report reads shuffled cards that no rule has looked at"
        elif (step := graph.first_steps.get(("bot_faulted", 0))) is not None:
            self._witness(graph, step)
            fault = next(told[1] for told in self._walk.told if told[0] == "bot_faulted")
            unknown[NO_FAULTS] = f"{fault.owner} may fault: {fault.problem.rstrip('.')}"
        ends = graph.asking(Boundary.END)
        to_end = graph.distances(ends, back=True)
        if (to_end == FAR).any():
            unknown[GAME_ENDS] = "from some positions, every game runs into a fault"
            to_stop = graph.distances(ends | (graph.points == FAULT_POINT), back=True)
            for position in np.flatnonzero((to_stop == FAR) & graph.asking(Boundary.TURN))[:1]:
                witness = self._witness(graph, self._arrivals[position])
                if NO_FAULTS not in _found_in(
                    Machine(prepare(self._program.game), self.stepper.players), witness
                ):
                    broken[GAME_ENDS] = witness
        elif not is_short and int(to_end.max()) * work.max() > limits.WORK_PER_TURN:
            unknown[GAME_ENDS] = _LONG_TURN
        elif can_outlast(graph, limit := self._program.game.turn_limit):
            unknown[GAME_ENDS] = f"some games take longer than the limit of {limit:,} turns"
        return broken, unknown

    def _doubt_of_laws(self, graph: Graph) -> str:
        """A law that runs out of work is broken, whichever law used it up."""
        if "law" in self.peeks:
            return "a law reads shuffled cards that no rule has looked at"
        work, law_work, most = self._rule_work, self._law_work, limits.WORK_PER_TURN
        if _most_in_a_turn(graph, law_work) <= most:
            return ""
        # A turn without a bound is still stopped by the rules' own limit, which may come first.
        if _most_in_a_turn(graph, 10 * law_work - 9 * work) + 9 * (most + work.max()) <= 10 * most:
            return ""
        return "a turn can go on for so long that the laws pass their limit on work"

    def _witness(self, graph: Graph, last: int) -> Witness:
        steps = []
        while last >= 0:
            steps.append(last)
            last = self._arrivals[graph.sources[last]]
        places = (int(step - graph.starts[graph.sources[step]]) for step in reversed(steps))
        return witness_of(self._walk, places, open_shuffles=self._open_shuffles)


def witness_of(walk: Walk, places: Iterable[int], *, open_shuffles: bool = True) -> Witness:
    """The game that takes, from setup, the answers at those places. It leaves the walk at its end."""
    walk.begin()
    walk.take(0)
    turns, answers = 0, []
    # The real number of each card, which positions have renamed since.
    real = [*range(len(walk.state.unseen))]
    for place in places:
        before = real[:]
        for old, new in enumerate(walk.renamed):
            real[new] = before[old]
        kind, answer = walk.pause and walk.pause.kind, walk.take(place)
        if kind is AskKind.REVEAL:
            answers.append(real[answer])
        elif kind is AskKind.SHUFFLE:
            answers.append([real[card] for card in answer])
        elif kind is Boundary.TURN:
            turns += 1
        else:
            answers.append(answer)
    return Witness(turns, tuple(answers), open_shuffles)


def _found_in(machine: Machine, witness: Witness) -> set[str | int]:
    """The laws that the game breaks, and the points that it meets."""
    machine.hits[:] = [0] * len(machine.hits)
    faults = []
    try:
        machine.start(witness.source())
        machine.play_turns(witness.turns)
        if machine.over:
            machine.reports()
    except RuleFault:
        faults.append(NO_FAULTS)
    met = (point for point, hits in enumerate(machine.hits) if hits)
    return {*faults, *met, *(breach.site.name for breach in machine.breaches)}


def _most_in_a_turn(graph: Graph, costs: NDArray[Any]) -> float:
    """The most that the steps of a setup or a turn add up to so far. It is infinite if that is not found.

    `costs` has the run before the first position, and then each step.
    """
    if costs.min() >= 0:
        return dearest_turn(graph, costs)
    going_on, moving = ~graph.asking(Boundary.TURN), graph.degrees > 0
    within = going_on[graph.targets]
    ahead = np.zeros(graph.size, np.int64)
    for _ in range(min(graph.size + 1, 1 + _MOST_RELAXED // (500 + len(costs)))):
        before, totals = ahead.copy(), np.maximum(0, costs[1:] + ahead[graph.targets] * within)
        ahead[moving] = np.maximum.reduceat(totals, graph.starts[:-1][moving]) if moving.any() else 0
        if (ahead == before).all():
            return float(max(ahead.max(), costs[0] + ahead[0] * going_on[0]))
    return inf
