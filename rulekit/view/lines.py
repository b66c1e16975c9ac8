"""The line on a grid that ended a game."""

from rulekit.engine.machine import Machine
from rulekit.model.components import DIRECTION
from rulekit.model.logic import Builtin, argument_of
from rulekit.model.rule_analysis import names_read, values_named
from rulekit.model.types import kind_type
from rulekit.view.data import ValueView, View


def winning_line(machine: Machine, view: View) -> list[int]:
    """If the rule that made a winner looks along lines: the longest rows of like pieces that it reads."""
    game, ending = machine.game, {step.rule for step in machine.steps if step.kind == "end"}
    own = [part for rule in game.rules if rule.name in ending for part in rule.expressions()]
    read = list(game.with_defines(own))
    if not any(argument_of(Builtin.LINE, part) for part in read):
        return []
    names, named = names_read(game, own), values_named(read, kind_type(DIRECTION))
    ways = [way for at, way in enumerate(game.parts.kinds[DIRECTION].values) if at in named or not named]
    on_grids = {space for track in game.parts.tracks.values() if track.row_length for space in track.spaces}
    pieces = {
        (cell.name, cell.owner): cell.value
        for cell in view.all(ValueView)
        if cell.is_on_space and cell.name in names and not cell.is_idle and cell.owner in on_grids
    }

    def row_from(name: str, start: int, way: str) -> list[int]:
        track, spaces = game.parts.tracks[game.parts.spaces[start].track], [start]
        while True:
            onward = track.beyond(spaces[-1], way)
            if onward is None or pieces.get((name, onward)) != pieces[name, start]:
                return spaces
            spaces.append(onward)

    found = [row_from(*cell, way) for cell in pieces for way in ways] if machine.outcome().winners else []
    longest = max([2, *map(len, found)])
    return sorted({space for row in found if len(row) == longest for space in row})
