"""The step under way, from where it began: what a bot needs in order to play it again in its head."""

from collections.abc import Callable
from typing import Any

from rulekit.core.nodes import AskKind
from rulekit.core.program import Question
from rulekit.engine.state import Position, State

_OF_PLAY = (AskKind.SHUFFLE, AskKind.REVEAL, AskKind.CHANCE, AskKind.PICK, AskKind.RACE)


class Journal:
    """It is kept, whoever gives the answers, from the first step after `is_kept` is set.

    A shuffle's answer is the order that it left, and a reveal's is the card that lay there and the card.
    """

    def __init__(self, state: State) -> None:
        self.is_kept = False
        self.start: Position | None = None
        self.answers: list[tuple[AskKind, Any]] = []
        self._state = state

    def begin_step(self) -> None:
        self.start, self.answers = self._state.position(), []

    def noting(self, question: Question, ask: Callable[..., Any]) -> Callable[..., Any]:
        kind = question.kind

        def noted(*arguments: Any) -> Any:
            answer = ask(*arguments)
            if self.start is not None:
                if kind is AskKind.SHUFFLE:
                    self.answers.append((kind, arguments[0][:]))
                else:
                    self.answers.append((kind, (arguments[1], answer) if kind is AskKind.REVEAL else answer))
            return answer

        return noted if kind in _OF_PLAY else ask
