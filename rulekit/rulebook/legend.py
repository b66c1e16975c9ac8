"""Explains a board's spaces, each sort with the sentence of the rule that looks at it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from attrs import frozen

from rulekit.engine.wording import capitalised, listed, spaced
from rulekit.model.components import Column, Track
from rulekit.model.game import Game, Rule
from rulekit.model.logic import Expr, Op
from rulekit.model.types import NUMBER, SPACE
from rulekit.rulebook.pictures.spaces import Mark, leap_name, marks_of, space_picture
from rulekit.rulebook.pictures.svg import Picture
from rulekit.rulebook.pictures.symbols import Artist
from rulekit.rulebook.reading import spaces_sought


@frozen
class Entry:
    title: str
    where: str
    picture: Picture
    rule: Rule | None


def legend_of(game: Game, artist: Artist, board: Sequence[Track]) -> Iterator[Entry]:
    sorts: dict[tuple[object, ...], dict[int, Mark]] = {}
    alone = set()
    sought = {rule: spaces_sought(game, rule) for rule in game.rules}
    for number in (number for track in board for number in track.spaces):
        marks = marks_of(artist, game.parts.spaces[number])
        alone |= {number} if len(marks) == 1 else set()
        for mark in marks:
            by_text = mark.text if not mark.column or mark.column.type not in (NUMBER, SPACE) else ""
            sorts.setdefault((mark.column, mark.backwards, by_text), {})[number] = mark
    for spaces in sorted(sorts.values(), key=lambda spaces: next(iter(spaces.values())).column is not None):
        sample = min(spaces, key=lambda number: number not in alone)
        mark = spaces[sample]
        if column := mark.column:
            title = _title(artist, board[0], column, spaces)
            rules = [rule for rule in game.rules if _reads(rule.expressions(), column)]
            rules = [rule for rule in rules if _reads(rule.conditions(), column)] or rules
        else:
            title = mark.text or spaced(game.parts.spaces[sample].name)
            rules = [rule for rule in game.rules if sample in sought[rule]]
        rule = min(rules, key=partial(_remoteness, game), default=None)
        if mark.column or rule or sample in alone:
            yield Entry(title, _where(spaces), space_picture(artist, sample), rule)


def _title(artist: Artist, track: Track, column: Column, spaces: dict[int, Mark]) -> str:
    mark = next(iter(spaces.values()))
    if len({found.text for found in spaces.values()}) == 1:
        return mark.text
    look = artist.look(column.name, within=track.name)
    label = (look.negative_label if mark.backwards else "") or look.label or spaced(column.name)
    if column.type == SPACE:
        name = leap_name(label.replace("{n}", ""))
        return capitalised(name if name != "go" else "go back" if mark.backwards else "go on")
    values = sorted({artist.parts.spaces[number].cells[column.name] for number in spaces}, key=abs)
    unsigned = mark.backwards and look.negative_label
    numbers = listed([str(abs(value) if unsigned else value).replace("-", "−") for value in values], "or")
    return capitalised(label.replace("{n}", numbers) if "{n}" in label else f"{label} {numbers}")


def _where(spaces: dict[int, Mark]) -> str:
    if len(spaces) > 1 and any(mark.target is not None for mark in spaces.values()):
        return "From " + listed([f"{number}\u00a0to\u00a0{mark.target}" for number, mark in spaces.items()])
    return f"Space{'s' * (len(spaces) > 1)} {listed([str(number) for number in spaces])}"


def _reads(found: Iterable[Expr], column: Column) -> bool:
    return any(e.op is Op.COLUMN and e.value == column.name and e.args[0].type == SPACE for e in found)


def _remoteness(game: Game, rule: Rule) -> tuple[bool, int]:
    """A space is best explained by a rule about landing, and then by the one that asks least."""
    lands = any(game.events[reaction.event].builtin == "lands" for reaction in rule.reactions)
    return not lands, len(list(rule.conditions()))
