"""Plays one game: answers the engine's requests, and decides what is shown when, and to whom."""

from collections.abc import Sequence

from attrs import evolve

from rulekit.cli.terminal.host import Host, Question, Scene, TimedHost
from rulekit.cli.terminal.racing import Heat
from rulekit.cli.terminal.seating import Seating
from rulekit.engine.bots import Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.replays import Replay, replay_of
from rulekit.engine.scripts import Recorder, Script
from rulekit.engine.sources import Chance, Pick, Race, Source
from rulekit.engine.views import Option, history_of, options_of, view_of
from rulekit.errors import RuleFault
from rulekit.model.logic import Do, statements_in
from rulekit.model.types import YESNO

_STEPS_RECALLED = 300


class Match(Source):
    """Runs through `start` unseen, and goes on from there.

    Only a turn's own course tells how it should be led in, so the engine plays it first, while the
    people still see the table as it was.
    """

    def __init__(self, machine: Machine, seating: Seating, seed: int, start: Replay, host: Host) -> None:
        self._machine = machine
        self._state = machine.state
        self._seating = seating
        self._people = seating.people
        self._seed = seed
        self._start = start
        self._host = host
        self._seeded = Seeded(machine, seed, seating.seats)
        self._recorder = Recorder(machine, Script(machine, start.answers, then=self, lenient=True))
        self._shuffles = 0
        self._heat: Heat | None = None
        # How far the people have been shown the game. No counts means: only as far as `start`.
        self._turn_shown = self._turn_led_in = start.turns
        self._answers_shown: int | None = None
        self._steps_shown = 0
        self._looking: int | None = None
        self._needs_a_breather = True
        self.in_mid_turn = self.concluded = False

    def play(self) -> None:
        machine = self._machine
        try:
            machine.start(self._recorder)
            while not machine.over and self._state.turn < machine.game.turn_limit:
                if self._state.turn >= self._turn_shown:
                    self._end_turn()
                machine.play_turns(1)
        except RuleFault:
            self._show_everybody(asking=False)
            raise
        self._end_turn()
        self.concluded = True

    def _end_turn(self) -> None:
        self._lead_in()
        self._show_everybody(asking=False)

    def whole(self) -> Replay:
        return replay_of(self._machine, self._recorder.answers)

    def so_far(self) -> Replay:
        """The game as far as it has been shown."""
        if self._answers_shown is None:
            return self._start
        whole = self.whole()
        answers, steps = whole.answers[: self._answers_shown], whole.steps[: self._steps_shown]
        return evolve(whole, turns=self._turn_shown, answers=answers, steps=steps)

    # Each shuffle, roll and decision has a seed of its own, so that undoing never changes one's luck.

    def shuffle(self, cards: list[int]) -> None:
        self._shuffles += 1
        self._seeded.reseed(f"{self._seed} shuffle {self._shuffles}")
        self._seeded.shuffle(cards)

    def _reseed(self) -> None:
        self._seeded.reseed(f"{self._seed} answer {len(self._recorder.answers)}")

    def chance(self, request: Chance) -> int:
        self._reseed()
        return self._seeded.chance(request)

    def pick(self, request: Pick) -> int | None:
        self._reseed()
        return self._decide(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        self._reseed()
        if not self._heat or self._heat.request is not request:
            timed = self._host if isinstance(self._host, TimedHost) else None
            self._heat = Heat(self._machine, self._seating, request, self._seeded.random, timed)
            self._begin(self._heat)
        if self._heat.host and self._heat.people:
            self._show_everybody()
        answer = self._heat.next(self._sentence_for(request.choice), self._decide)
        self._needs_a_breather |= answer is not None
        return answer

    def _begin(self, heat: Heat) -> None:
        if not heat.people:
            return
        if heat.host:
            if self._needs_a_breather and self._state.turn > max(self._turn_shown, self._turn_led_in):
                heat.host.wait("Is everybody ready?")
            heat.host.get_ready()
        self._needs_a_breather, self._turn_led_in = False, self._state.turn

    def _decide(self, request: Pick) -> int | None:
        seat, machine = request.seat, self._machine
        if seat not in self._people:
            return self._seeded.pick(request)
        secret = view_of(machine, (seat,)) != view_of(machine, self._people)
        is_news = any(step.kind not in ("turn", "rule") for step in machine.steps[self._steps_shown :])
        if seat != self._state.current or (is_news and not secret):
            self._lead_in()
        if secret and self._looking != seat:
            self._show_everybody()
            self._host.wait(f"{machine.wording.player(seat)}'s cards come next. Everybody else, look away!")
        self._looking = seat if secret else None
        self._show((seat,) if secret else self._people, asking=True)
        return self._host.ask(self._question(request))

    def _question(self, request: Pick) -> Question:
        words = self._machine.wording
        who, what = words.player(request.seat), words.label(request.choice)
        rule = self._sentence_for(request.choice)
        if request.type == YESNO and request.optional and list(request.options) == [True]:
            return Question(f"{who}: {what}?", rule, [Option(0, "yes")], "no")
        options = options_of(self._machine, (request.seat,), request.type, request.options)
        return Question(f"{who}: {what}?", rule, options, "pass" if request.optional else "")

    def _sentence_for(self, choice: str) -> str:
        offering = {
            rule.name
            for rule, reaction in self._machine.game.reactions()
            for statement in statements_in(reaction.body)
            if statement.do is Do.CHOOSE and statement.value[0] == choice
        }
        fired = (step for step in reversed(self._machine.steps) if step.kind == "rule")
        return next((step.text for step in fired if step.rule in offering), "")

    def _lead_in(self) -> None:
        if self._state.turn <= max(self._turn_shown, self._turn_led_in):
            return
        self._turn_led_in = self._state.turn
        name = self._machine.wording.player(self._state.current)
        if any(step.kind == "missed" for step in self._machine.steps[self._steps_shown :]):
            self._host.pause(f"{name} misses a turn...")
        elif self._state.current in self._people:
            self._host.wait(f"{name}'s turn.")
        else:
            self._host.pause(f"{name} is playing...")

    def _show_everybody(self, *, asking: bool = True) -> None:
        if self._looking is not None:
            self._looking = None
            self._host.conceal()
        self._show(self._seating.audience, asking=asking)

    def _show(self, seats: Sequence[int], *, asking: bool) -> None:
        machine, steps = self._machine, self._machine.steps
        first, last = self._steps_shown, len(steps)
        if self._answers_shown is None:
            first = next((at for at, step in enumerate(steps) if step.turn >= self._state.turn - 1), 0)
        # A rule that is waiting for an answer has not had its say yet.
        while asking and last > first and steps[last - 1].kind == "rule":
            last -= 1
        earlier = history_of(machine.game, steps[max(0, first - _STEPS_RECALLED) : first], seats)
        view = view_of(machine, seats)
        self._turn_shown, self._steps_shown = self._state.turn, last
        self._answers_shown, self.in_mid_turn = len(self._recorder.answers), asking
        self._host.show(Scene(view, earlier, history_of(machine.game, steps[first:last], seats)))
