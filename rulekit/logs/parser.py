"""Reads a log's text into games and turns. What the values mean is for the rules to say."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import Factory, define, frozen

from rulekit.base import limits
from rulekit.base.diagnostics import suggest
from rulekit.logs.values import folded, quoted, shortened
from rulekit.view.wording import counted, listed

VERSION = 1
FIRST_LINE = f'{{"rulekit_log": {VERSION}, "players": 2}}'
LINE_CHARACTERS = 1_000_000
LINES_PER_TURN = 20_000

# The key that says what a line is, and the keys that may go with it. Any line may also have a `note`.
_KEYS = {
    "rulekit_log": ("players", "game", "settings"),
    "card": ("player", "from"),
    "roll": ("player", "die"),
    "random": ("player", "from"),
    "choice": ("player", "value", "from"),
    "turn": ("player", "state", "winners", "unfinished"),
    "winners": ("state",),
    "unfinished": (),
}
_DEEPEST = 8


class BadLog(Exception):
    """A log is not in the format."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line = line
        self.problem = problem.strip()


class BrokenOff(BadLog):
    """A log ends in mid-game."""


@frozen(eq=False)
class Line:
    number: int
    kind: str
    data: dict[str, Any]

    @property
    def seat(self) -> int | None:
        player: int | None = self.data.get("player")
        return None if player is None else player - 1

    def __str__(self) -> str:
        return quoted(self.data)


@define
class Turn:
    """`end` is its `turn` line. The setup and the last turn may go without."""

    events: list[Line] = Factory(list)
    end: Line | None = None


@define
class LoggedGame:
    """`turns` begin with the first that has a `turn` line, which may be 0 or 1."""

    head: Line
    turns: list[Turn] = Factory(lambda: [Turn()])
    end: Line | None = None

    @property
    def players(self) -> int:
        return int(self.head.data["players"])


def read_games(texts: Iterable[str]) -> Iterator[LoggedGame]:
    """A game that breaks off is still given, without its `end`, before BadLog is raised."""
    game: LoggedGame | None = None
    number = 0
    try:
        for number, text in enumerate(texts, 1):
            if text.strip():
                game = _with_line(game, _read_line(number, text))
                if game.end:
                    yield game
                    game = None
        if game:
            raise BrokenOff(number, f"The log stops in mid-game, {_progress(game)}: no `winners` line came.")
    except BadLog:
        if game:
            yield game
        raise


def _progress(game: LoggedGame) -> str:
    done = game.turns[-2].end if len(game.turns) > 1 else None
    return f"after turn {done.data['turn']}" if done else "before the end of its first turn"


def _with_line(game: LoggedGame | None, line: Line) -> LoggedGame:
    if line.kind == "rulekit_log":
        if game:
            problem = f"A new game begins while the last is in mid-game, {_progress(game)}."
            raise BadLog(line.number, f"{problem} End each game with a `winners` line.")
        return LoggedGame(_checked_head(line))
    if game is None:
        raise BadLog(line.number, f"{line} is outside any game. Each game begins like this: {FIRST_LINE}")
    if line.data.get("player") is not None:
        _whole(line, "player", 1, game.players)
    if line.kind == "turn":
        _end_turn(game, line)
    if "winners" in line.data or "unfinished" in line.data:
        if "unfinished" in line.data and (line.data["unfinished"] is not True or "winners" in line.data):
            raise BadLog(line.number, 'A game ends with either `winners` or `"unfinished": true`.')
        game.end = line
    elif line.kind != "turn":
        game.turns[-1].events.append(line)
        if len(game.turns[-1].events) > LINES_PER_TURN:
            raise BadLog(line.number, f"A turn goes on for more than {LINES_PER_TURN:,} lines.")
    return game


def _end_turn(game: LoggedGame, line: Line) -> None:
    number = _whole(line, "turn", 0, limits.TURNS)
    last = game.turns[-2].end if len(game.turns) > 1 else None
    due = last.data["turn"] + 1 if last else min(number, 1)
    if number != due:
        hint = "Turns count from 1, and each has its line, even a turn that is missed."
        raise BadLog(line.number, f"The end of turn {due} is due, but this is turn {number}. {hint}")
    game.turns[-1].end = line
    game.turns.append(Turn())


def _checked_head(line: Line) -> Line:
    version = line.data["rulekit_log"]
    if version != VERSION or version is True:
        raise BadLog(line.number, f"This log has version {quoted(version)}. This rulekit reads {VERSION}.")
    if "players" not in line.data:
        raise BadLog(line.number, f"A game's first line says how many play: {FIRST_LINE}")
    _whole(line, "players", 1, limits.PLAYERS)
    return line


def _whole(line: Line, key: str, lowest: int, highest: int) -> int:
    value = line.data[key]
    if type(value) not in (int, float) or not lowest <= value <= highest or value != int(value):
        allowed = f"a whole number from {lowest} to {highest:,}"
        raise BadLog(line.number, f"`{key}` must be {allowed}, not {quoted(value)}.")
    line.data[key] = int(value)
    return int(value)


def _read_line(number: int, text: str) -> Line:
    written = _parsed(number, text)
    data = {folded(key): value for key, value in written.items()}
    kind = next((key for key in _KEYS if key in data), None)
    if len(data) < len(written):
        raise BadLog(number, f"{quoted(written)} has one key twice.")
    if kind is None:
        if list(data) == ["note"]:
            raise BadLog(number, "A `note` goes on another line, not on one of its own.")
        needed = f"A line needs one of the keys {listed([f'`{key}`' for key in _KEYS], 'or')}."
        hint = suggest(next(iter(data), ""), _KEYS, otherwise=needed)
        raise BadLog(number, f"{quoted(written)} is not a line of a rulekit log. {hint}")
    for key in data:
        if key not in (kind, "note", *_KEYS[kind]):
            hint = suggest(key, (*_KEYS[kind], "note"))
            if kind == "turn":
                hint = suggest(key, _KEYS[kind], otherwise='State goes inside `"state": {...}`.')
            raise BadLog(number, f"A `{kind}` line cannot have `{shortened(key)}`. {hint}")
    for key in ("state", "settings"):
        if not isinstance(data.get(key, {}), dict):
            raise BadLog(number, f"`{key}` must be an object, not {quoted(data[key])}.")
    for key in ("choice", "die", "from"):
        if not isinstance(data.get(key, ""), str):
            raise BadLog(number, f"`{key}` must be a name, not {quoted(data[key])}.")
    return Line(number, kind, data)


def _parsed(number: int, text: str) -> dict[str, Any]:
    if len(text) > LINE_CHARACTERS:
        raise BadLog(number, f"This line has more than {counted(LINE_CHARACTERS, 'character')}.")
    try:
        written = _DECODER.decode(text)
    except KeyError as error:
        raise BadLog(number, f"This line has the key {quoted(error.args[0])} twice.") from None
    except (ValueError, RecursionError):
        written = None
    if not isinstance(written, dict):
        hint = "A log has one JSON object a line. Print anything else to standard error."
        raise BadLog(number, f"This is not a JSON object: {shortened(text.strip())}\n{hint}")
    if text.count("[") + text.count("{") > _DEEPEST and _is_deeper(written, _DEEPEST):
        raise BadLog(number, f"This line is nested more than {_DEEPEST} deep.")
    return written


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for key, value in pairs:
        if key in found:
            raise KeyError(key)
        found[key] = value
    return found


def _is_deeper(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_is_deeper(item, depth - 1) for item in items)


_DECODER = json.JSONDecoder(object_pairs_hook=_without_twins)
