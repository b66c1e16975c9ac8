"""Lays out a game's steps as text."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from rulekit.engine.narration import Step

_DRAW = re.compile(r"(Player \d+) draws (\[.*\])\.")
_CHOICE = re.compile(r'(Player \d+) chooses ".*": (\[.*\])\.')


def story_lines(steps: Iterable[Step]) -> Iterator[str]:
    """A heading for each turn, and under it each thing that happened with the rule that did it."""
    turn = None
    silent_rule: Step | None = None
    for step in condensed(steps):
        if silent_rule and (step.kind == "rule" or step.rule != silent_rule.rule):
            yield f"  {silent_rule.text}  ({silent_rule.rule})"
        silent_rule = step if step.kind == "rule" else None
        if step.turn != turn:
            turn = step.turn
            yield f"Turn {turn}, Player {step.seat + 1}:" if turn else "Getting ready:"
        if step.kind not in ("turn", "rule"):
            yield f"  {step.text}" + (f"  ({step.rule})" if step.rule else "")
    if silent_rule:
        yield f"  {silent_rule.text}  ({silent_rule.rule})"


def condensed(steps: Iterable[Step]) -> list[Step]:
    """Tells a card once where it is drawn or chosen, and then named again by the event that follows."""
    told: list[Step] = []
    for step in steps:
        lead = told[-1].text if told and step.kind == "event" else ""
        found = _DRAW.fullmatch(lead) or _CHOICE.fullmatch(lead)
        if not (found and step.text.startswith(f"{found[1]} ") and found[2] in step.text):
            told.append(step)
        elif found.re is _CHOICE:
            told[-1] = step
        else:
            action = step.text.removeprefix(found[1]).replace(found[2], "it")
            told[-1] = evolve(told[-1], text=f"{lead[:-1]} and{action}", seat_texts=())
    return told
