"""What has happened, for the Play screen to show: the story, and the table after each new step."""

from collections.abc import Sequence
from itertools import pairwise

from rulekit.engine.machine import Machine
from rulekit.engine.steps import Step
from rulekit.model.components import Components, Pawn
from rulekit.play.match import MOST_FRAMES, Match
from rulekit.view.narrator import Passage, history_of
from rulekit.view.story_text import condensed
from rulekit.workbench.request import Json
from rulekit.workbench.tabletop import Tabletop

_STEPS_RECALLED = 400


def frames(match: Match, tabletop: Tabletop) -> list[Json]:
    return [
        {"line": _line(told), "scene": tabletop.scene(frame.view), "walk": _walk(match.machine, frame.step)}
        for frame in match.frames()
        for told in history_of(match.machine, [frame.step], match.viewers)
    ]


def story(match: Match) -> list[Json]:
    steps = condensed(match.story()[-_STEPS_RECALLED:])
    return [_line(step) for step in steps if step.kind != "rule" or step.speaks]


def _line(step: Passage) -> Json:
    return {"turn": step.turn, "seat": step.seat, "kind": step.kind, "text": step.text, "rule": step.rule}


def _walk(machine: Machine, step: Step) -> Json | None:
    """The spaces that a pawn passes. The story has only where it began and ended."""
    if step.form not in ("walked", "walked_back"):
        return None
    parts, pawn = machine.game.parts, step.facts["what"].value
    links = _links(parts, parts.pawns[pawn])
    if step.form == "walked_back":
        links = [(end, start) for start, end in links]
    return {"pawn": pawn, "spaces": _shortest_way(links, *step.spaces)[1:-1]}


def _links(parts: Components, pawn: Pawn) -> list[tuple[int, int]]:
    if route := parts.routes.get(pawn.track):
        way = route.ways[pawn.owner or 0]
        return list(pairwise(way + way[:1] * route.loops))
    ways = ([t.leaves, *t.spaces, *t.spaces[: t.loops], t.joins] for t in parts.tracks.values())
    return [
        (start, end) for way in ways for start, end in pairwise(way) if start is not None and end is not None
    ]


def _shortest_way(links: Sequence[tuple[int, int]], start: int, end: int) -> list[int]:
    """Empty if there is none. Of a long one, only the first spaces and the last."""
    onward: dict[int, list[int]] = {}
    for one, other in links:
        onward.setdefault(one, []).append(other)
    ways, reached = {start: [start]}, [start]
    for here in reached:
        fresh = [space for space in onward.get(here, ()) if space not in ways]
        ways |= {space: [*ways[here][:MOST_FRAMES], space] for space in fresh}
        reached += fresh
    return ways.get(end, [])
