"""One way through the positions of a game, on the Python back end, where a fault has words."""

from collections.abc import Sequence
from typing import Any

from rulekit.base import limits
from rulekit.base.errors import RuleFault
from rulekit.base.stack import EVENT_FRAMES, room_for
from rulekit.core.nodes import AskKind
from rulekit.explore.driver.frames import POINT
from rulekit.explore.questions import Boundary, Pause
from rulekit.explore.stepper import Stepper


class Walk:
    """It stands at the position with those `cells`, or else before the setup, which has one answer.

    After each step, `state` has the live arrays, `told` has what was emitted, and `fault` is what went wrong.
    """

    def __init__(self, stepper: Stepper, cells: Sequence[int | None] = ()) -> None:
        self._stepper = stepper
        self.told: list[tuple[Any, ...]] = []
        self._runner, self.state = stepper.in_python(1, 1, lambda *told: self.told.append(told))
        self._runner.call("prepare")
        self.begin()
        if cells:
            self._runner.scratch("kept")[: len(cells)] = cells
            self._runner.write({"kept_count": [len(cells)]})
            self._runner.call("count_answers")

    def begin(self) -> None:
        self.fault: RuleFault | None = None
        self._runner.call("load", 0)

    @property
    def pause(self) -> Pause | None:
        return None if self.fault else self._stepper.pauses.get(self._runner.scratch("kept")[POINT])

    @property
    def count(self) -> int:
        """Of the answers. Equal ones stand together."""
        return 0 if self.fault else int(self._runner.scratch("count")[0])

    @property
    def renamed(self) -> Sequence[int]:
        """The new number of each card, if the last step gave them any."""
        did = self._stepper.renames and self.pause and self.pause.kind is Boundary.TURN
        return self._runner.scratch("renamed")[:-1] if did else ()

    @room_for(EVENT_FRAMES)
    def take(self, place: int, left: int = limits.WORK_PER_TURN) -> Any:
        """Goes on by the answer at that place, with so much work left, and gives the answer."""
        runner, pause = self._runner, self.pause
        self.told.clear()
        runner.write({"place": [place], "left": [left]})
        try:
            runner.call("resume")
        except RuleFault as fault:
            self.fault = fault
        else:
            runner.call("go_on")
            runner.call("restore")
        answer = runner.scratch("answer")
        return answer[:] if pause and pause.kind is AskKind.RACE else answer[0]
