"""Plays a saved game again, and keeps the table as it stood after each step."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress

from rulekit.base.errors import RuleFault
from rulekit.base.spans import Span
from rulekit.conform.results import Failure
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Script
from rulekit.engine.replay.format import Replay, read_replay
from rulekit.engine.sources import Waiting
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import expressions_in
from rulekit.view.build import Onlooker, view_of
from rulekit.view.narrator import history_of
from rulekit.workbench.request import Json
from rulekit.workbench.tabletop import Tabletop

_LAST_TURNS = 40
_MOST_STEPS_A_TURN = 200
_FEWEST_ROUNDS_FOLDED = 4


class _Enough(Exception):
    """The last turn goes on and on."""


def failure_steps(game: Game, failure: Failure) -> Json:
    assert failure.replay
    steps = step_through(game, read_replay(failure.replay), _LAST_TURNS, law=failure.law)
    return steps | {"goes_on": failure.endless}


def step_through(game: Game, replay: Replay, last_turns: int, *, law: str, names: Sequence[str] = ()) -> Json:
    """The last turns, to the end of the one that fails. Each scene has only what differs from the one before.

    `seen_at` is the step at which the breach can be seen. A frame that `is_cut` ends a turn too long to tell.
    One that has `repeats` ends some steps that come again and again.
    """
    tabletop = Tabletop(game, names)
    machine = Machine(prepare(game, trace=True, laws=True), replay.players)
    machine.names = names
    first_turn = max(0, replay.turns - last_turns)
    frames: list[Json] = []
    scene: Json = {}
    numbers: list[int] = []

    def keep() -> None:
        step = machine.steps[-1]
        in_turn = len(frames) > _MOST_STEPS_A_TURN and frames[-_MOST_STEPS_A_TURN]["turn"] == step.turn
        if in_turn:
            frames[-1]["is_cut"] = True
            if step.turn == replay.turns:
                raise _Enough
        told = history_of(machine, [step])
        if step.turn >= first_turn and not in_turn and told and (step.kind != "rule" or step.speaks):
            now = tabletop.scene(view_of(machine, Onlooker.OPEN_HANDS))
            changes = {
                name: value for name, value in now.items() if name not in scene or scene[name] != value
            }
            scene.update(changes)
            text = told[0].text
            frame = {"turn": step.turn, "text": text, "rule": step.rule, "spaces": step.spaces}
            frames.append({**frame, "is_turn": step.kind == "turn", "scene": changes})
            numbers.append(len(machine.steps))

    assert machine.tracer
    machine.tracer.after_step = keep
    with suppress(_Enough, RuleFault, Waiting):
        machine.start(Script(machine, replay.answers))
        machine.play_turns(replay.turns)
    breaches = (found for found in machine.breaches if found.site.name == law)
    breach = next(breaches, None)
    before = bisect_right(numbers, breach.steps_before) if breach else len(frames)
    # A law about a move is checked on the way, where the pawn has yet to go too far.
    is_on_the_way = breach and any(
        game.events[reaction.event].builtin in ("leaves", "enters") and _holds(reaction, breach.site.span)
        for law in game.laws
        for reaction in law.reactions
    )
    goes_on = is_on_the_way and before < len(frames) and bool(frames[before]["spaces"])
    seen = before + bool(goes_on)
    until_seen = _folded(frames[:seen])
    return {
        "seen_at": max(0, len(until_seen) - 1),
        "turns_left_out": first_turn,
        "art": tabletop.art(),
        "cards": tabletop.cards,
        "frames": until_seen + _folded(frames[seen:]),
        "is_breached": bool(breach),
    }


def _folded(frames: list[Json]) -> list[Json]:
    """Steps that come round and round, with the same table each time, are kept once.

    The last round ends where the frames do, so that the last step stays the last.
    """
    kept: list[Json] = []
    end = len(frames)
    while end:
        longest = min(end, _MOST_STEPS_A_TURN) // _FEWEST_ROUNDS_FOLDED
        runs = ((size, _rounds(frames, end, size)) for size in range(1, longest + 1))
        size, rounds = next((run for run in runs if run[1] >= _FEWEST_ROUNDS_FOLDED), (1, 1))
        *steps, last = frames[end - size : end]
        kept[:0] = [*steps, last | {"repeats": {"steps": size, "times": rounds}} if rounds > 1 else last]
        end -= size * rounds
    return kept


def _rounds(frames: list[Json], end: int, size: int) -> int:
    """How often the `size` frames before `end` come in a row."""
    start = end - size
    while start and frames[start - 1] == frames[start - 1 + size]:
        start -= 1
    return (end - start) // size


def _holds(reaction: Reaction, line: Span) -> bool:
    return any(part.span == line for part in expressions_in(reaction.body))
