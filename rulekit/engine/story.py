"""Lays out a game's steps as text."""

from collections.abc import Iterable, Iterator, Sequence

from rulekit.engine.narration import Step


def story_lines(steps: Iterable[Step], *, seats: Sequence[int] | None = None) -> Iterator[str]:
    """A heading for each turn, and under it each thing that happened with the rule that did it.

    Given `seats`, tells only what all of those players may know.
    """
    turn = None
    silent_rule: Step | None = None
    for step in steps:
        if silent_rule and (step.kind == "rule" or step.rule != silent_rule.rule):
            yield f"  {silent_rule.text}  ({silent_rule.rule})"
        silent_rule = step if step.kind == "rule" else None
        if step.turn != turn:
            turn = step.turn
            yield f"Turn {turn}, Player {step.seat + 1}:" if turn else "Getting ready:"
        if step.kind not in ("turn", "rule"):
            yield f"  {step.text_for(seats)}" + (f"  ({step.rule})" if step.rule else "")
    if silent_rule:
        yield f"  {silent_rule.text}  ({silent_rule.rule})"
