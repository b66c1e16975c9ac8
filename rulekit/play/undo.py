"""Takes a recorded game back to an earlier moment: to undo, or to where edited rules part from it."""

from collections.abc import Callable, Collection

from attrs import evolve

from rulekit.engine.replay.answers import Answer
from rulekit.engine.replay.format import Replay


def before_turn(replay: Replay, turn: int) -> Replay:
    return evolve(
        replay,
        turns=max(0, turn - 1),
        answers=tuple(answer for answer in replay.answers if answer.turn < turn),
        steps=tuple(step for step in replay.steps if step.turn < turn),
        extra={},
    )


def undone(
    replay: Replay,
    people: Collection[int],
    is_told: Callable[[Answer], bool],
    is_by_lot: Callable[[str], bool],
    *,
    in_mid_turn: bool,
) -> Replay | None:
    """Before the latest thing that a person did: a choice, a race, or a turn with neither.

    A race counts only if it `is_told` to them. Several that are drawn by lot count as one.
    """
    turns_of_people = {step.turn for step in replay.steps if step.kind == "turn" and step.seat in people}
    if in_mid_turn:
        turns_of_people.discard(replay.turns)
    latest_turn = max(turns_of_people, default=0)
    for index, answer in reversed(list(enumerate(replay.answers))):
        if answer.turn < latest_turn:
            break
        if answer.kind == "pick" and answer.seat in people:
            while (
                index and is_by_lot(answer.subject) and _are_of_one_choice(replay.answers[index - 1], answer)
            ):
                index -= 1
            earlier = before_turn(replay, answer.turn)
            return evolve(earlier, turns=answer.turn, answers=replay.answers[:index])
        if answer.kind == "race" and people and is_told(answer):
            return before_turn(replay, answer.turn)
    return before_turn(replay, latest_turn) if latest_turn else None


def _are_of_one_choice(one: Answer, other: Answer) -> bool:
    return evolve(one, value=other.value) == other
