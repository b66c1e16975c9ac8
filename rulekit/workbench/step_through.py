"""Plays a failing game again, and keeps the table as it stood after each step."""

from contextlib import suppress

from rulekit.base.errors import RuleFault
from rulekit.conform.results import Failure
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Script
from rulekit.engine.replay.format import read_replay
from rulekit.engine.sources import Waiting
from rulekit.model.game import Game
from rulekit.view.build import Onlooker, view_of
from rulekit.view.narrator import history_of
from rulekit.workbench.request import Json
from rulekit.workbench.tabletop import Tabletop

_LAST_TURNS = 40
_MOST_STEPS_A_TURN = 200


class _Enough(Exception):
    """The law is broken, or a turn goes on and on."""


def step_through(game: Game, failure: Failure) -> Json:
    """The last turns up to the failure. Each scene has only what differs from the one before."""
    assert failure.replay
    replay, tabletop = read_replay(failure.replay), Tabletop(game)
    machine = Machine(prepare(game, trace=True, laws=True), replay.players)
    first_turn = max(0, replay.turns - _LAST_TURNS)
    frames: list[Json] = []
    scene: Json = {}

    def keep() -> None:
        step = machine.steps[-1]
        broken = [found.steps_before for found in machine.breaches if found.site.name == failure.law]
        in_turn = len(frames) > _MOST_STEPS_A_TURN and frames[-_MOST_STEPS_A_TURN]["turn"] == step.turn
        if (broken and len(machine.steps) > broken[0]) or (in_turn and step.turn == replay.turns):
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

    assert machine.tracer
    machine.tracer.after_step = keep
    with suppress(_Enough, RuleFault, Waiting):
        machine.start(Script(machine, replay.answers))
        machine.play_turns(replay.turns)
    return {
        "art": tabletop.art(),
        "cards": tabletop.cards,
        "frames": frames,
        "goes_on": failure.endless,
    }
