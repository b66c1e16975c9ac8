"""Plays a saved game again under today's rules, and finds where it first differs."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from attrs import evolve, frozen

from rulekit.base.errors import RuleFault
from rulekit.engine.machine import Machine
from rulekit.engine.moment import beginning, resume
from rulekit.engine.replay.answers import Recorder, Script
from rulekit.engine.replay.format import Replay
from rulekit.engine.sources import Source
from rulekit.engine.steps import Step

# Version 1 stored no events. But its wording is fixed for ever, so the number that ends an event can be read.
_FIGURES_OF_VERSION_1 = {
    "move": re.compile(r"(\d+)\)?\.$"),
    "tokens": re.compile(r"^Player \d+ (?:gets|pays|gives) ([\d,]+) "),
    "set": re.compile(r" now (-?\d+)\.$"),
}


@frozen
class Retelling:
    """`differs` is the first turn in which something else happens than was saved.

    `parting` has the saved step and today's at that moment, or None for one that goes no further.
    `stopped` says why the saved answers lead no further, if they do not.
    """

    steps: tuple[Step, ...]
    differs: int | None
    stopped: str
    fault: RuleFault | None
    parting: tuple[Step | None, Step | None] = (None, None)


def retell(machine: Machine, replay: Replay, turns: int, *, then: Source | None = None) -> Retelling:
    """Plays `turns`, and tells as many as the replay does. The machine's program must trace."""
    recorder = Recorder(machine, Script(machine, replay.answers, then=then))
    stopped, fault = _play(machine, recorder, turns)
    if recorder.swapped:
        # Laws read cards as they lie, so they must see them where they turned out to be.
        _play(machine, Script(machine, recorder.answers, then=then), turns)
    steps = tuple(step for step in machine.steps if step.turn <= replay.turns)
    has_events = any(step.event for step in replay.steps)
    is_same = _same_event if has_events else _same_in_version_1
    # A rule that has come to show something, as `check --fix` may make it, plays the same game.
    showing = {step.rule for step in replay.steps if step.kind == "sees"}
    today = [step for step in steps if step.kind != "sees" or step.rule in showing]
    for saved, now in zip_longest(*(_happenings(told, has_events) for told in (replay.steps, today))):
        # A game that was saved in the middle of a turn may get a step further now.
        if saved is None and stopped:
            break
        if not (saved and now and is_same(saved, now)):
            turn = min(step.turn for step in (saved, now) if step)
            return Retelling(steps, turn, stopped, fault, (saved, now))
    return Retelling(steps, None, stopped, fault)


def _play(machine: Machine, source: Source, turns: int) -> tuple[str, RuleFault | None]:
    try:
        _, waiting = resume(machine, beginning(machine), source, turns=turns)
    except RuleFault as error:
        return "", error
    return str(waiting or ""), None


def _happenings(steps: Iterable[Step], has_events: bool) -> list[Step]:
    """A broken law, or a rule that does nothing, cuts the telling of a walk in two. This joins it again."""
    found: list[Step] = []
    for step in steps:
        # Version 1 also told of cards that stayed in their pile.
        if step.kind == "rule" or (step.kind == "cards" and not (has_events and step.event)):
            continue
        last = found[-1] if found and found[-1].turn == step.turn else None
        if _tells_nothing_new(step, last):
            continue
        if last and not has_events and last.kind == step.kind == "move":
            found[-1] = step
        elif last and last.event[:1] == ("move",) and last.event[:2] == step.event[:2]:
            back_again = last.event[2:3] == step.event[3:]
            found[-1:] = [] if back_again else [evolve(step, event=last.event[:3] + step.event[3:])]
        else:
            found.append(step)
    return found


def _tells_nothing_new(step: Step, last: Step | None) -> bool:
    """What comes of `go again` and `end turn` shows in the next steps, and a turn is missed only once."""
    if step.kind != "order":
        return False
    if step.event:
        is_repeat = step.event[0] == "miss_turn" and last is not None and last.event == step.event
        return is_repeat or step.event[0] in ("go_again", "end_turn")
    is_repeat = (
        step.written.endswith("will miss a turn.") and last is not None and last.written == step.written
    )
    return is_repeat or step.written.endswith(("will go again.", "may not go on this turn."))


def _same_event(saved: Step, now: Step) -> bool:
    return (saved.turn, saved.event) == (now.turn, now.event)


def _same_in_version_1(saved: Step, now: Step) -> bool:
    if (saved.turn, saved.seat, saved.kind) != (now.turn, now.seat, now.kind):
        return False
    if saved.kind == "end":
        return re.findall(r"player \d+", saved.written.lower()) == list(now.event[1:])
    pattern = _FIGURES_OF_VERSION_1.get(saved.kind)
    figure = pattern.search(saved.written) if pattern else None
    return not (figure and now.event[-1].lstrip("-").isdigit()) or figure[1].replace(",", "") == now.event[-1]
