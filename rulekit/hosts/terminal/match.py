"""Plays one game: answers the engine's requests, and decides what is shown when, and to whom."""

from collections.abc import Callable
from functools import partial

from attrs import evolve

from rulekit.base.errors import RuleFault
from rulekit.engine.bots.clever import STRENGTHS
from rulekit.engine.bots.clever.bot import Clever
from rulekit.engine.machine import Machine
from rulekit.engine.moment import beginning, resume
from rulekit.engine.replay.format import Replay
from rulekit.engine.sources import Pick, Race
from rulekit.hosts.terminal.feed import Showing
from rulekit.hosts.terminal.host import Host, TimedHost
from rulekit.hosts.terminal.race import Heat
from rulekit.play.decision import decision_for, sentence_for
from rulekit.play.luck import FixedLuck
from rulekit.play.seating import Seating
from rulekit.view.build import view_of
from rulekit.view.options import is_for_chooser_alone


class Match(FixedLuck):
    """Runs through `start` unseen, and goes on from there.

    Only a turn's own course tells how it should be led in, so the engine plays it first, while the
    people still see the table as it was. `before_waiting` is called whenever time is about to pass.
    """

    def __init__(
        self,
        machine: Machine,
        seating: Seating,
        seed: int,
        start: Replay,
        host: Host,
        before_waiting: Callable[[], None],
    ) -> None:
        super().__init__(machine, seating, seed, start.answers)
        self._machine = machine
        self._state = machine.state
        self._seating = seating
        self._people = seating.people
        self._host = host
        self._before_waiting = before_waiting
        self._adviser = Clever(machine, STRENGTHS["clever"])
        self._heat: Heat | None = None
        self._turn_led_in = start.turns
        self._needs_a_breather = True
        self.showing = Showing(machine, self.recorder.answers, start, seating.audience, host)
        self.concluded = False

    def play(self) -> None:
        machine = self._machine
        try:
            unseen = min(self.showing.turn, machine.game.turn_limit)
            resume(machine, beginning(machine), self.recorder, turns=unseen)
            while not machine.over and self._state.turn < machine.game.turn_limit:
                self._catch_up(in_mid_turn=False)
                machine.play_turns(1)
        except RuleFault:
            self.showing.to_everybody(in_mid_turn=False)
            raise
        self._catch_up(in_mid_turn=False)
        self.concluded = True

    def pick(self, request: Pick) -> int | None:
        self.reseed(request)
        return self._decide(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        self.reseed()
        if not self._heat or self._heat.request is not request:
            timed = self._host if isinstance(self._host, TimedHost) else None
            self._heat = Heat(self._machine, self._seating, request, self.seeded.random, timed)
            self._begin(self._heat)
        if self._heat.host and self._heat.people:
            self.showing.to_everybody(in_mid_turn=True)
        answer = self._heat.next(sentence_for(self._machine, request.choice), self._decide)
        self._needs_a_breather |= answer is not None
        return answer

    def _begin(self, heat: Heat) -> None:
        if not heat.people:
            return
        if heat.host:
            self._before_waiting()
            if self._needs_a_breather and self._turn_is_new:
                heat.host.wait("Is everybody ready?" if len(self._people) > 1 else "Ready?")
            heat.host.get_ready()
        self._needs_a_breather, self._turn_led_in = False, self._state.turn

    def _decide(self, request: Pick) -> int | None:
        seat, machine, showing = request.seat, self._machine, self.showing
        if seat not in self._people:
            return self.seeded.pick(request)
        several = request.several
        if several and several.chosen and len(request.options) == 1 and not request.optional:
            return 0
        looks_alone = len(self._people) > 1 and is_for_chooser_alone(machine.game, request.choice)
        has_secrets = looks_alone or view_of(machine, (seat,)) != view_of(machine, self._people)
        if seat == self._state.current and (has_secrets or not self._has_news):
            self._turn_led_in = self._state.turn
        if not has_secrets or showing.looking != seat:
            self._catch_up(in_mid_turn=True)
            if has_secrets:
                name = machine.wording.player(seat)
                parts = machine.game.parts
                hidden = (
                    "secrets" if parts.faces or any(state.secret for state in parts.variables) else "cards"
                )
                self._before_waiting()
                self._host.hand_over(f"{name}'s {hidden} come next. Everybody else, look away!")
        if has_secrets:
            showing.to_one(seat)
        self._before_waiting()
        advise = partial(self._adviser.choose, seat, f"{self.seed} hint {len(self.recorder.answers)}")
        return self._host.ask(evolve(decision_for(machine, request), advise=advise))

    @property
    def _has_news(self) -> bool:
        return any(step.kind not in ("turn", "rule") for step in self.showing.unshown)

    @property
    def _turn_is_new(self) -> bool:
        return self._state.turn > max(self._turn_led_in, self.showing.turn)

    def _catch_up(self, *, in_mid_turn: bool) -> None:
        is_new = self._turn_is_new
        if is_new:
            self._lead_in()
        self.showing.to_everybody(in_mid_turn=in_mid_turn, step_by_step=is_new)

    def _lead_in(self) -> None:
        self._turn_led_in = self._state.turn
        name = self._machine.wording.player(self._state.current)
        if self._state.current in self._people or isinstance(self._host, TimedHost):
            self._before_waiting()
        if any(step.kind == "missed" for step in self.showing.unshown):
            self._host.pause(f"{name} misses a turn...")
        elif self._state.current in self._people:
            self._host.wait(f"{name}'s turn.")
        else:
            self._host.pause(f"{name} is playing...")
