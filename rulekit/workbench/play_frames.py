"""What has happened, for the Play screen to show: the story, and the table after each new step."""

from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from itertools import pairwise

from rulekit.engine.machine import Machine
from rulekit.engine.story.layout import condensed
from rulekit.engine.story.phrases import Form
from rulekit.engine.story.steps import Step
from rulekit.engine.story.wording import capitalised
from rulekit.model.components import Components, Pawn
from rulekit.model.types import PAWN
from rulekit.view.build import view_of
from rulekit.view.history import history_of
from rulekit.workbench.query import Json
from rulekit.workbench.tabletop import Tabletop

_MOST_FRAMES, _TURNS_RECALLED, _STEPS_RECALLED = 60, 30, 400


class Film:
    """The frames of the steps from number `since` on, as all of `seats` may see them.

    It `has_showing` once something is shown to all the `people`, and then `is_cut` before their next secret.
    """

    def __init__(
        self, machine: Machine, tabletop: Tabletop, seats: Sequence[int], people: Sequence[int], since: int
    ) -> None:
        self.frames: list[Json] = []
        self.has_showing = self.is_cut = False
        self._people = people
        self._machine, self._tabletop, self._seats, self._since = machine, tabletop, seats, since

    def after_step(self) -> None:
        machine = self._machine
        if len(machine.steps) <= self._since or self.is_cut:
            return
        step = machine.steps[-1]
        if self._people and all(is_shown_to(step, seat) for seat in self._people):
            self.has_showing = True
        elif self.has_showing:
            shared = history_of(machine.game, [step], machine.seats)
            self.is_cut = any(history_of(machine.game, [step], (seat,)) != shared for seat in self._people)
        if self.is_cut or len(self.frames) >= _MOST_FRAMES:
            return
        # A deal is not worth watching card by card.
        if not step.turn or (step.kind == "rule" and not step.speaks):
            return
        for told in history_of(machine.game, [step], self._seats):
            scene = self._tabletop.scene(view_of(machine, self._seats))
            self.frames.append({"line": _line(told), "scene": scene, "walk": _walk(machine, step)})


def is_shown_to(step: Step, seat: int) -> bool:
    return step.kind == "sees" and str(seat + 1) in step.event[1].split()


def story(machine: Machine, seats: Sequence[int]) -> list[Json]:
    """Of whole turns, since a cut at so many steps would tell how many of them are secret."""
    since = bisect_left(machine.steps, machine.state.turn - _TURNS_RECALLED, key=lambda step: step.turn)
    steps = condensed(history_of(machine.game, machine.steps[since:], seats)[-_STEPS_RECALLED:])
    return [_line(step) for step in steps if step.kind != "rule" or step.speaks]


def _line(step: Step) -> Json:
    text = capitalised(step.text)
    return {"turn": step.turn, "seat": step.seat, "kind": step.kind, "text": text, "rule": step.rule}


def _walk(machine: Machine, step: Step) -> Json | None:
    """The spaces that a pawn passes. The story has only where it began and ended."""
    if step.phrase.form not in (Form.WALKED, Form.WALKED_BACK) or step.event[0] != "move":
        return None
    parts = machine.game.parts
    pawn = next(n for n in range(len(parts.pawns)) if machine.wording.key(PAWN, n) == step.event[1])
    links = _links(parts, parts.pawns[pawn])
    if step.phrase.form is Form.WALKED_BACK:
        links = [(end, start) for start, end in links]
    return {"pawn": pawn, "spaces": _shortest_way(links, *step.spaces)[1:-1][:_MOST_FRAMES]}


def _links(parts: Components, pawn: Pawn) -> list[tuple[int, int]]:
    if route := parts.routes.get(pawn.track):
        way = route.ways[pawn.owner or 0]
        return list(pairwise(way + way[:1] * route.loops))
    ways = ([t.leaves, *t.spaces, *t.spaces[: t.loops], t.joins] for t in parts.tracks.values())
    return [
        (start, end) for way in ways for start, end in pairwise(way) if start is not None and end is not None
    ]


def _shortest_way(links: Sequence[tuple[int, int]], start: int, end: int) -> list[int]:
    """Empty if there is none."""
    onward: dict[int, list[int]] = {}
    for one, other in links:
        onward.setdefault(one, []).append(other)
    came_from, queue = {start: start}, deque([start])
    while queue and end not in came_from:
        here = queue.popleft()
        fresh = [space for space in onward.get(here, ()) if space not in came_from]
        came_from.update(dict.fromkeys(fresh, here))
        queue += fresh
    way = [end] if end in came_from else []
    while way and way[-1] != start:
        way.append(came_from[way[-1]])
    return way[::-1]
