"""Draws state that has a cell for each of something: a score sheet, or a grid for each of its holders."""

from collections import defaultdict
from collections.abc import Sequence

from attrs import evolve, frozen

from rulekit.model.components import HEXAGONS, Components, Track, Variable, holder_count
from rulekit.model.game import Game
from rulekit.model.types import CARD, NUMBER, PLAYER, SPACE, YESNO
from rulekit.pictures import svg
from rulekit.pictures.pieces import heaped, value_picture
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Theme, seat_colour
from rulekit.view.data import ShownValue, ValueView, View
from rulekit.view.wording import capitalised, listed

MOST_ROWS, MOST_COLUMNS, MOST_SQUARES = 60, 12, 500
_ROW, _LABEL, _CELL, _TICK, _SQUARE, _RULE = 30, 140, 76, 15, 30, "#b9b1a4"


@frozen
class ScoreSheet:
    """`variables` share their holder and their keys, and so share cells. With a `grid` there is only one.

    The players' shown values stand under the sheet that `has_totals`: the first that they all can read.
    """

    variables: tuple[Variable, ...]
    grid: Track | None
    has_totals: bool = False

    @property
    def first(self) -> Variable:
        return self.variables[0]

    def cells(self, view: View | None) -> dict[tuple[int, int], list[ValueView]]:
        """By key and holder."""
        cells = defaultdict(list)
        for value in view.all(ValueView) if view else ():
            if value.variable in self.variables:
                cells[value.index, value.owner].append(value)
        return cells

    def totals(self, game: Game, seats: Sequence[int], view: View | None) -> list[tuple[str, list[str]]]:
        """Each label, with its text for each seat."""
        texts = {(value.name, value.seat): value.text for value in view.all(ShownValue)} if view else {}
        shown = (s for s in game.shown if self.has_totals and s.player is not None and not s.is_repeat)
        return [(total.label, [texts.get((total.name, seat), "") for seat in seats]) for total in shown]

    def labels(self, theme: Theme, *, ticked: bool) -> str:
        """Of the state that is a box to tick, or of the rest."""
        return listed([theme.wording.label(v.name) for v in self.variables if (v.type == YESNO) == ticked])

    def title(self, theme: Theme) -> str:
        return capitalised(self.labels(theme, ticked=False) or self.labels(theme, ticked=True))

    def holders(self, parts: Components, players: int) -> Sequence[int]:
        if self.first.holder == SPACE:
            return sorted(parts.spaces)
        return range(holder_count(parts, self.first.holder, players))


def score_sheets(parts: Components) -> list[ScoreSheet]:
    sheets: dict[object, ScoreSheet] = {}
    for index, variable in enumerate(parts.variables):
        if variable.each:
            track = parts.tracks[parts.spaces[variable.keys[0]].track] if variable.each == SPACE else None
            grid = track if track and track.row_length else None
            key = index if grid else (variable.holder, variable.each, variable.keys, variable.secret)
            earlier = sheets[key].variables if key in sheets else ()
            sheets[key] = ScoreSheet((*earlier, variable), grid)
    shared = (s for s in sheets.values() if s.first.holder == PLAYER and not (s.grid or s.first.secret))
    totalled = next(shared, None)
    return [evolve(sheet, has_totals=sheet is totalled) for sheet in sheets.values()]


def blank_sheets(theme: Theme, sheet: ScoreSheet, players: int) -> list[Picture]:
    """To fill in. A grid or a secret sheet is one holder's. There are none if it is too large to draw."""
    holders, keys = sheet.holders(theme.parts, players), sheet.first.keys
    if len(holders) > MOST_COLUMNS or len(keys) > (MOST_SQUARES if sheet.grid else MOST_ROWS):
        return []
    if sheet.grid:
        return [grid_picture(theme, sheet, holder) for holder in holders]
    groups = [[holder] for holder in holders] if sheet.first.secret else [holders]
    return [table_picture(theme, sheet, group, keys) for group in groups]


def table_picture(
    theme: Theme,
    sheet: ScoreSheet,
    holders: Sequence[int],
    keys: Sequence[int],
    view: View | None = None,
) -> Picture:
    """A row for each key and a column for each holder. A yes or no is a box to tick."""
    words, first = theme.wording, sheet.first
    assert first.each
    ticks = sum(variable.type == YESNO for variable in sheet.variables)
    cell = _CELL * max(1, len(sheet.variables) - ticks) + _TICK * max(0, ticks - 2)
    cells, totals = sheet.cells(view), sheet.totals(theme.game, holders, view)
    width, height = _LABEL + cell * len(holders) + 2, _ROW * (len(keys) + len(totals) + 1) + 2
    frame = Box(width / 2, height / 2, width - 2, height - 2)
    body = svg.panel(frame, svg.WHITE, radius=0)
    body += svg.words(sheet.title(theme), Box(_LABEL / 2, _ROW / 2 + 1, _LABEL - 10, _ROW - 4), 13)
    for column, holder in enumerate(holders):
        head = Box(_LABEL + (column + 0.5) * cell + 1, _ROW / 2 + 1, cell, _ROW)
        colour = seat_colour(holder if first.holder == PLAYER else None)
        body += svg.panel(head, svg.tint(colour, 0.2), radius=0, stroke=_RULE)
        name = capitalised(words.value(first.holder, holder))
        body += svg.words(name, head.scaled(0.9), 13, colour=svg.readable(colour))
    for row, key in enumerate(keys, start=1):
        y = (row + 0.5) * _ROW + 1
        body += svg.line(f"M1 {y - _ROW / 2}h{_LABEL}", _RULE, 1)
        body += svg.words(
            capitalised(words.value(first.each, key)), Box(_LABEL / 2, y, _LABEL - 10, _ROW - 4), 13
        )
        for column, holder in enumerate(holders):
            box = Box(_LABEL + (column + 0.5) * cell + 1, y, cell, _ROW)
            body += svg.panel(box, "none", radius=0, stroke=_RULE)
            body += _cell(theme, sheet, cells[key, holder], box)
    for row, (label, texts) in enumerate(totals, start=len(keys) + 1):
        y = (row + 0.5) * _ROW + 1
        body += svg.words(label, Box(_LABEL / 2, y, _LABEL - 10, _ROW - 4), 13)
        for column, text in enumerate(texts):
            box = Box(_LABEL + (column + 0.5) * cell + 1, y, cell, _ROW)
            body += svg.panel(box, "none", radius=0, stroke=_RULE)
            body += svg.words(text, box.scaled(0.9), 15) if text else ""
        body += svg.line(f"M1 {y - _ROW / 2}h{width - 2}", svg.INK, 1)
    body += svg.panel(frame, "none", radius=0, stroke=svg.INK)
    return Picture(body, width, height, f"{sheet.title(theme)}: a sheet to fill in")


def _cell(theme: Theme, sheet: ScoreSheet, values: Sequence[ValueView], box: Box) -> str:
    """A 0 that has not been written over is left blank, unless a tick stands beside it."""
    ticks = [variable for variable in sheet.variables if variable.type == YESNO]
    ticked = [value.variable for value in values if value.value is True]
    body, left, taken = "", box.x - box.width / 2, _TICK * len(ticks) + 4
    for place, variable in enumerate(ticks):
        x = left + 11 + _TICK * place
        body += svg.panel(Box(x, box.y, 11, 11), "none", radius=2, stroke=svg.FAINT_INK)
        body += svg.line(f"M{x - 4} {box.y}l3 4l7 -10", svg.AHEAD, 2.5) if variable in ticked else ""
    others = [value for value in values if value.variable.type != YESNO]
    rest = Box(box.x + taken / 2 - 2, box.y, box.width - taken, box.height - 4)
    for value, part in zip(others, rest.columns(len(others)) if others else (), strict=True):
        if value.text != "none" and (ticked or not value.is_idle or value.text != "0"):
            of = value.variable.type
            piece = of != NUMBER and not of.is_kind and value_picture(theme, value.variable, value.number)
            body += svg.fitted(piece, part) if piece else svg.words(value.text, part, 15)
    return body


def grid_picture(theme: Theme, sheet: ScoreSheet, holder: int, view: View | None = None) -> Picture:
    grid, variable, cells = sheet.grid, sheet.first, sheet.cells(view)
    assert grid
    rows, slant = grid.row_count, (grid.shape == HEXAGONS) / 2
    width, height = max(120, (grid.row_length + 1 + slant * (rows - 1)) * _SQUARE + 8), (rows + 2) * _SQUARE
    title = capitalised(theme.wording.belonging(variable.holder, holder, theme.wording.label(variable.name)))
    colour = svg.readable(seat_colour(holder if variable.holder == PLAYER else None))
    body = svg.panel(Box(width / 2, height / 2, width, height), svg.WHITE, radius=6)
    body += svg.words(title, Box(width / 2, _SQUARE / 2, width - 8, _SQUARE - 4), 16, colour=colour)
    for number in grid.frame:
        column, row = grid.place_of(number)
        box = Box(
            (column + 0.5 + slant * (row - 1)) * _SQUARE, (rows - row + 1.5) * _SQUARE, _SQUARE, _SQUARE
        )
        if grid.space_at(column, row) is not None:
            body += svg.panel(box, "none", radius=0, stroke=svg.FAINT_INK)
        if row == 1:
            body += svg.words(grid.square(number)[:1] or str(column), Box(box.x, box.y + 26, 26, 20), 14)
        if column == 1:
            body += svg.words(str(row), Box(box.x - _SQUARE, box.y, 26, 20), 14)
        for value in cells[number, holder]:
            if piece := value_picture(theme, variable, value.number):
                body += heaped([piece], box.scaled(0.9))
            elif variable.type == CARD and value.text != "none":
                body += svg.words(value.text, box, 11)
    return Picture(body, width, height, f"{title}: a grid to fill in")
