"""Plays one game: answers the engine's requests, and decides what is shown when, and to whom."""

from collections.abc import Callable
from functools import partial

from attrs import evolve

from rulekit.engine.bots.clever import STRENGTHS
from rulekit.engine.bots.clever.bot import Clever
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine
from rulekit.engine.moment import beginning, resume
from rulekit.engine.replay.answers import Recorder, Script
from rulekit.engine.replay.format import Replay
from rulekit.engine.sources import Chance, Pick, Race, Source
from rulekit.engine.story.wording import listed
from rulekit.engine.views import Option, options_of, view_of
from rulekit.errors import RuleFault
from rulekit.model import logic
from rulekit.model.logic import statements_in
from rulekit.model.types import YESNO
from rulekit.terminal.feed import Showing
from rulekit.terminal.host import Decision, Host, TimedHost
from rulekit.terminal.race import Heat
from rulekit.terminal.seating import Seating


class Match(Source):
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
        self._machine = machine
        self._state = machine.state
        self._seating = seating
        self._people = seating.people
        self._seed = seed
        self._host = host
        self._before_waiting = before_waiting
        self._seeded = Seeded(machine, seed, seating.seats)
        self._adviser = Clever(machine, STRENGTHS["clever"])
        self._recorder = Recorder(machine, Script(machine, start.answers, then=self, lenient=True))
        self._shuffles = 0
        self._secret = {
            s.choice for s in machine.game.statements() if isinstance(s, logic.Choose) and s.secret
        }
        self._heat: Heat | None = None
        self._turn_led_in = start.turns
        self._needs_a_breather = True
        self.showing = Showing(machine, self._recorder.answers, start, seating.audience, host)
        self.concluded = False

    def play(self) -> None:
        machine = self._machine
        try:
            unseen = min(self.showing.turn, machine.game.turn_limit)
            resume(machine, beginning(machine), self._recorder, turns=unseen)
            while not machine.over and self._state.turn < machine.game.turn_limit:
                self._catch_up(in_mid_turn=False)
                machine.play_turns(1)
        except RuleFault:
            self.showing.to_everybody(in_mid_turn=False)
            raise
        self._catch_up(in_mid_turn=False)
        self.concluded = True

    # Each shuffle, roll and decision has a seed of its own, so that undoing never changes one's luck.

    def shuffle(self, cards: list[int]) -> None:
        self._shuffles += 1
        self._seeded.reseed(f"{self._seed} shuffle {self._shuffles}")
        self._seeded.shuffle(cards)

    def _reseed(self, request: Pick | None = None) -> None:
        """Secret answers are counted apart, so that not even luck hangs on another's secrets."""
        answers = self._recorder.answers
        secret = (
            [a.seat for a in answers if a.kind == "pick" and a.subject in self._secret]
            if self._secret
            else []
        )
        own = f" secret {secret.count(request.seat)}" if request and request.choice in self._secret else ""
        self._seeded.reseed(f"{self._seed} answer {len(answers) - self._shuffles - len(secret)}{own}")

    def chance(self, request: Chance) -> int:
        self._reseed()
        return self._seeded.chance(request)

    def pick(self, request: Pick) -> int | None:
        self._reseed(request)
        return self._decide(request)

    def race(self, request: Race) -> tuple[int, int] | None:
        self._reseed()
        if not self._heat or self._heat.request is not request:
            timed = self._host if isinstance(self._host, TimedHost) else None
            self._heat = Heat(self._machine, self._seating, request, self._seeded.random, timed)
            self._begin(self._heat)
        if self._heat.host and self._heat.people:
            self.showing.to_everybody(in_mid_turn=True)
        answer = self._heat.next(self._sentence_for(request.choice), self._decide)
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
            return self._seeded.pick(request)
        has_secrets = view_of(machine, (seat,)) != view_of(machine, self._people)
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
        advise = partial(self._adviser.choose, seat, f"{self._seed} hint {len(self._recorder.answers)}")
        return self._host.ask(evolve(self._question(request), advise=advise))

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

    def _question(self, request: Pick) -> Decision:
        words = self._machine.wording
        who, what = words.player(request.seat), words.label(request.choice)
        rule = self._sentence_for(request.choice)
        if request.type == YESNO and request.optional and list(request.options) == [True]:
            return Decision(f"{who}: {what}?", rule, [Option(0, "yes")], "no")
        options = options_of(self._machine, (request.seat,), request.type, request.options)
        if request.several:
            return self._one_of_several(request, Decision(f"{who}: {what}?", rule, options))
        return Decision(f"{who}: {what}?", rule, options, "pass" if request.optional else "")

    def _one_of_several(self, request: Pick, question: Decision) -> Decision:
        several, machine = request.several, self._machine
        assert several
        most = min(several.most, len(several.chosen) + len(request.options))
        count = str(most) if several.fewest >= most else f"{several.fewest} to {several.most}"
        chosen = [
            option.label for option in options_of(machine, (request.seat,), request.type, several.chosen)
        ]
        text = f"{question.text} Choose {count}, one at a time." + f" So far: {listed(chosen)}." * bool(
            chosen
        )
        return evolve(question, text=text, refusal=("done" if chosen else "pass") * request.optional)

    def _sentence_for(self, choice: str) -> str:
        offering = {
            rule.name
            for rule, reaction in self._machine.game.reactions()
            for statement in statements_in(reaction.body)
            if isinstance(statement, logic.Choose) and statement.choice == choice
        }
        fired = (step for step in reversed(self._machine.steps) if step.kind == "rule")
        return next((step.text for step in fired if step.rule in offering), "")
