"""Explains a board's spaces and paths, each sort with the sentences of the rules that look at it."""

from collections.abc import Collection, Iterator, Sequence

from attrs import frozen

from rulekit.model.builtin_events import MOVEMENT
from rulekit.model.components import MAP, Column, Track
from rulekit.model.game import Game, Rule
from rulekit.model.rule_analysis import reads_column, rules_leading_onto, spaces_sought, values_named
from rulekit.model.types import NUMBER, PLAYER, SPACE
from rulekit.pictures.board import path_colour, road_picture
from rulekit.pictures.routes import spaces_of
from rulekit.pictures.spaces import Mark, leap_name, marks_of, space_picture
from rulekit.pictures.svg import Picture
from rulekit.pictures.symbols import Theme, seat_colour
from rulekit.rulebook.contents import way_told
from rulekit.rulebook.reach import Reach
from rulekit.view.wording import capitalised, counted, listed, spaced

_MOST_RULES = 4


@frozen
class Entry:
    title: str
    where: str
    picture: Picture
    meaning: str


def legend_of(game: Game, theme: Theme, board: Sequence[Track]) -> Iterator[Entry]:
    sorts: dict[tuple[object, ...], dict[int, Mark]] = {}
    alone, reach = set(), Reach(game)
    onto = {path.name: rules_leading_onto(game, path) for path in board[1:]}
    told_with_a_path = {rule for rules in onto.values() for rule in rules}
    sought = {rule: spaces_sought(game, rule) for rule in game.rules}
    for number in spaces_of(game.parts, board):
        marks = marks_of(theme, game.parts.spaces[number])
        alone |= {number} if len(marks) == 1 else set()
        for mark in marks:
            # Spaces that look alike are told apart where the rules treat their numbers differently.
            is_number = mark.column and mark.column.type in (NUMBER, SPACE)
            own = _rules_of_cell(game, reach, mark.column, [number]) if mark.column and is_number else []
            sorts.setdefault((*_sort(theme, board[0], mark), *own), {})[number] = mark
    for spaces in sorted(sorts.values(), key=lambda spaces: next(iter(spaces.values())).column is not None):
        sample = min(spaces, key=lambda number: number not in alone)
        mark = spaces[sample]
        if column := mark.column:
            title = _title(theme, board[0], column, spaces)
            rules = _rules_of_cell(game, reach, column, spaces)
        else:
            title = mark.text or spaced(game.parts.spaces[sample].name)
            rules = [
                rule for rule in game.rules if sought[rule].intersection(reach.of(rule)).issuperset(spaces)
            ]
            moving = [rule for rule in rules if _reacts_to(game, rule, MOVEMENT)]
            rules = [rule for rule in moving if rule not in told_with_a_path] or moving or rules[:1]
        # A seat's own space says what it is, and its way has an entry.
        is_landmark = sample in alone and game.parts.spaces[sample].owner is None
        # On a map every place may have a name, which the picture shows.
        if mark.column or rules or (is_landmark and board[0].shape != MAP):
            yield Entry(capitalised(title), _where(theme, spaces), space_picture(theme, sample), _told(rules))
    for path in board[1:]:
        yield _path_entry(theme, path, onto[path.name])
    here = set(spaces_of(game.parts, board))
    for route in game.parts.routes.values():
        for seat, way in enumerate(route.ways[: theme.most_players]):
            if here.intersection(way):
                title = theme.wording.belonging(PLAYER, seat, theme.wording.label(route.name))
                picture = road_picture(seat_colour(seat), title)
                yield Entry(
                    title, counted(len(way), "space"), picture, f"In order: {way_told(theme, route, seat)}."
                )


def _sort(theme: Theme, track: Track, mark: Mark) -> tuple[object, ...]:
    """A column of numbers or of arrows is one sort, or two if going back has a label of its own."""
    if mark.column and mark.column.type in (NUMBER, SPACE):
        look = theme.look(mark.column.name, within=track.name)
        return mark.column.name, mark.backwards and bool(look.negative_label)
    return mark.column and mark.column.name, mark.text


def _title(theme: Theme, track: Track, column: Column, spaces: dict[int, Mark]) -> str:
    mark = next(iter(spaces.values()))
    if len({found.text for found in spaces.values()}) == 1:
        return mark.text
    look = theme.look(column.name, within=track.name)
    own_label = (look.negative_label if mark.backwards else "") or look.label
    label = own_label or spaced(column.name)
    if column.type == SPACE:
        if "{n}" in label:
            return capitalised(label.replace("{n}", "another space"))
        return capitalised(label if leap_name(label) == own_label else f"{leap_name(label)} to another space")
    values = sorted({theme.parts.spaces[number].cells[column.name] for number in spaces}, key=abs)
    if mark.backwards and look.negative_label:
        numerals = [str(abs(value)) for value in values]
    elif min(values) < 0:
        label = label.replace("+{n}", "{n}")
        numerals = [f"{value:+}".replace("-", "−") for value in sorted(values)]
    else:
        numerals = [str(value) for value in values]
    numbers = listed(numerals, "or")
    return capitalised(label.replace("{n}", numbers) if "{n}" in label else f"{label} {numbers}")


def _where(theme: Theme, spaces: dict[int, Mark]) -> str:
    name = theme.space_name
    leaps = [f"{name(n)}\u00a0to\u00a0{name(m.target)}" for n, m in spaces.items() if m.target is not None]
    if len(spaces) > 1 and leaps:
        return f"From {listed(leaps)}"
    return f"Space{'s' * (len(spaces) > 1)} {listed([name(number) for number in spaces])}"


def _path_entry(theme: Theme, path: Track, rules: Sequence[Rule]) -> Entry:
    assert path.leaves is not None
    words, first, last = theme.wording, path.spaces[0], path.spaces[-1]
    end = "is a dead end" if path.joins is None else f"comes out at {words.space(path.joins)}"
    return Entry(
        capitalised(words.label(path.name)),
        f"Spaces {first} to {last}" if last > first else f"Space {first}",
        road_picture(path_colour(theme, path), capitalised(words.label(path.name))),
        f"It leaves from {words.space(path.leaves)} and {end}. {_told(rules)}".strip(),
    )


def _rules_of_cell(game: Game, reach: Reach, column: Column, spaces: Collection[int]) -> list[Rule]:
    """Of the rules that can apply on all those spaces, best are those about landing that ask least."""
    rules = [rule for rule in game.rules if reach.of(rule, column).issuperset(spaces)]
    if column.type.is_kind:
        value = game.parts.spaces[min(spaces)].cells[column.name]
        named = {rule: values_named(rule.conditions(), column.type) for rule in rules}
        rules = [rule for rule in rules if value in named[rule]] or [r for r in rules if not named[r]]
    rules = [rule for rule in rules if reads_column(rule.conditions(), column)] or rules
    ranks = {rule: (not _reacts_to(game, rule, ["lands"]), len(list(rule.conditions()))) for rule in rules}
    return [rule for rule in rules if ranks[rule] == min(ranks.values())]


def _reacts_to(game: Game, rule: Rule, events: Collection[str]) -> bool:
    return any(game.events[reaction.event].builtin in events for reaction in rule.reactions)


def _told(rules: Sequence[Rule]) -> str:
    more = ["The rules say more."] if len(rules) > _MOST_RULES else []
    return " ".join([*(rule.sentence for rule in rules[:_MOST_RULES]), *more])
