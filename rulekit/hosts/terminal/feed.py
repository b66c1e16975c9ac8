"""Keeps count of how much of a game the people have been shown, and shows them the rest."""

from collections.abc import Sequence

from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer
from rulekit.engine.replay.format import Replay, replay_of
from rulekit.engine.story.steps import Step
from rulekit.hosts.terminal.host import Host, Scene, TimedHost
from rulekit.play.undo import before_turn
from rulekit.view.build import view_of
from rulekit.view.data import View
from rulekit.view.history import history_of

STEPS_RECALLED = 300
_MOST_FRAMES = 100


class Showing:
    """`answers` is the list that grows as the game is played. All of `start` counts as shown."""

    def __init__(
        self, machine: Machine, answers: Sequence[Answer], start: Replay, audience: Sequence[int], host: Host
    ) -> None:
        self._machine = machine
        self._answers = answers
        self._start = start
        self._audience = audience
        self._host = host
        self.turn = start.turns
        self.in_mid_turn = False
        # The one player whose own cards are on the screen.
        self.looking: int | None = None
        self._has_begun = False
        self._steps_shown = 0
        self._frames: list[tuple[int, View]] = []
        assert machine.narrator
        machine.narrator.after_step = self._take_frame if isinstance(host, TimedHost) else None

    @property
    def unshown(self) -> Sequence[Step]:
        return history_of(self._machine.game, self._machine.steps[self._steps_shown :], self._audience)

    def whole(self) -> Replay:
        return replay_of(self._machine, self._answers)

    def so_far(self) -> Replay:
        return before_turn(self.whole(), self.turn + 1) if self._has_begun else self._start

    def to_everybody(self, *, in_mid_turn: bool, step_by_step: bool = False) -> None:
        if self.looking is not None:
            self.looking = None
            self._host.conceal()
        self._show(self._audience, in_mid_turn, self._frames[:-1] if step_by_step else [])

    def to_one(self, seat: int) -> None:
        self.looking = seat
        self._show((seat,), True, [])

    def _take_frame(self) -> None:
        machine = self._machine
        is_wanted = machine.state.turn > self.turn and len(self._frames) < _MOST_FRAMES
        # A pause for a step that is not told would give it away.
        if (
            is_wanted
            and machine.steps[-1].kind != "rule"
            and history_of(machine.game, machine.steps[-1:], self._audience)
        ):
            self._frames.append((len(machine.steps), view_of(machine, self._audience)))

    def _show(self, seats: Sequence[int], in_mid_turn: bool, frames: Sequence[tuple[int, View]]) -> None:
        machine, game, steps = self._machine, self._machine.game, self._machine.steps
        first, last = self._steps_shown, len(steps)
        if not self._has_begun:
            first = next((at for at, step in enumerate(steps) if step.turn >= machine.state.turn - 1), 0)
        self.turn, self.in_mid_turn, self._frames = machine.state.turn, in_mid_turn, []
        self._steps_shown, self._has_begun = last, True
        earlier = history_of(game, steps[max(0, first - STEPS_RECALLED) : first], seats)

        def scene(end: int, view: View) -> Scene:
            return Scene(view, earlier, history_of(game, steps[first:end], seats))

        on_the_way = (scene(*frame) for frame in frames)
        self._host.show(scene(last, view_of(machine, seats)), on_the_way=on_the_way)
