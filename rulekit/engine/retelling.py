"""Plays a saved game again under today's rules."""

from attrs import frozen

from rulekit.engine.machine import Machine
from rulekit.engine.narration import Step
from rulekit.engine.replays import Replay
from rulekit.engine.scripts import Diverged, Script
from rulekit.engine.sources import Source
from rulekit.errors import RuleFault


@frozen
class Retelling:
    """`differs` is the first turn in which something else happens than was saved.

    `stopped` says why the saved answers lead no further, if they do not.
    """

    steps: tuple[Step, ...]
    differs: int | None
    stopped: str
    fault: RuleFault | None


def retell(machine: Machine, replay: Replay, turns: int, *, then: Source | None = None) -> Retelling:
    """Plays `turns`, and tells as many as the replay does. The machine's program must trace."""
    stopped, fault = "", None
    try:
        machine.start(Script(machine, replay.answers, then=then))
        machine.play_turns(turns)
    except Diverged as error:
        stopped = str(error)
    except RuleFault as error:
        fault = error
    steps = tuple(step for step in machine.steps if step.turn <= replay.turns)
    now, saved = ([(s.turn, s.text) for s in told if s.kind != "rule"] for told in (steps, replay.steps))
    differs = next((min(new[0], old[0]) for new, old in zip(now, saved, strict=False) if new != old), None)
    # A game that was saved in the middle of a turn may get a step further now.
    if differs is None and (len(now) < len(saved) or (len(now) > len(saved) and not stopped)):
        differs = max(now, saved, key=len)[min(len(now), len(saved))][0]
    return Retelling(steps, differs, stopped, fault)
