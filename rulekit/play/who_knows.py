"""What one of the people at a shared screen knows, and the others do not."""

from collections.abc import Sequence

from rulekit.engine.machine import Machine
from rulekit.engine.steps import Step
from rulekit.view.build import view_of
from rulekit.view.narrator import history_of


def has_secrets(machine: Machine, people: Sequence[int], seat: int) -> bool:
    return len(people) > 1 and view_of(machine, (seat,)) != view_of(machine, people)


def learners(machine: Machine, people: Sequence[int], steps: Sequence[Step]) -> set[int]:
    """Those who are told more of the steps than all the people are."""

    def told(seats: Sequence[int]) -> list[str]:
        return [step.text for step in history_of(machine, steps, seats)]

    if len(people) < 2:
        return set()
    shared = told(people)
    return {seat for seat in people if told((seat,)) != shared}


def shown_to(people: Sequence[int], step: Step) -> set[int]:
    """Those to whom a rule shows something in this step."""
    return {seat for seat in people if step.kind == "sees" and str(seat + 1) in step.event[1].split()}
