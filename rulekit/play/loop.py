"""The one play loop. It plays on until it needs a person, and can be held there."""

from bisect import bisect_left

from attrs import evolve

from rulekit.base.errors import RuleFault
from rulekit.engine.machine import Machine
from rulekit.engine.moment import beginning, resume
from rulekit.engine.sources import Pick, Race
from rulekit.engine.steps import Step
from rulekit.play.players import Players


class PlayLoop:
    """`steps` is the whole story. The machine holds only that of the latest `turns_recalled` turns."""

    def __init__(self, machine: Machine, players: Players, turns_recalled: int) -> None:
        self.machine, self.players = machine, players
        self.waiting: Pick | Race | None = None
        self.fault: RuleFault | None = None
        self.steps: list[Step] = []
        # As of the latest pause.
        self.turns = self._answered = 0
        self._turns_recalled = turns_recalled
        # The machine's steps begin at step `_first`, as each pause copies them.
        self._first, self._moment = 0, beginning(machine)

    @property
    def is_concluded(self) -> bool:
        return not self.waiting and (self.machine.over or self.turns >= self.machine.game.turn_limit)

    def play(self, turns: int) -> list[Step]:
        """Until that turn is over, or somebody is asked. Gives the new steps."""
        machine, players, told = self.machine, self.players, len(self.steps)
        self.waiting = None
        try:
            self._moment, stop = resume(machine, self._moment, players.recorder, turns=turns)
            self.waiting = stop.request if stop and isinstance(stop.request, Pick | Race) else None
        except RuleFault as fault:
            self.fault = fault
        self.steps[self._first :] = machine.steps
        self.turns, self._answered = machine.state.turn, len(players.recorder.answers)
        if not self.fault:
            self._forget_old_steps()
        return self.steps[told:]

    def _forget_old_steps(self) -> None:
        machine, settled = self.machine, self._moment.story
        old = bisect_left(settled, self.turns - self._turns_recalled, key=lambda step: step.turn)
        if old:
            del machine.steps[:old]
            self._first, self._moment = self._first + old, evolve(self._moment, story=settled[old:])

    def copy(self, machine: Machine) -> "PlayLoop":
        """One that goes on alike, on another machine."""
        twin = PlayLoop(machine, self.players.copy(machine), self._turns_recalled)
        twin.steps, twin._first, twin._moment = self.steps[:], self._first, self._moment
        twin.play(self.turns)
        return twin
