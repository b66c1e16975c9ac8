"""A saved game, and its file. It holds answers and story as words, so it outlives edits to the rules."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from attrs import Factory, frozen

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.engine.machine import Machine
from rulekit.engine.replay.answers import Answer
from rulekit.engine.steps import Step
from rulekit.loader import library
from rulekit.loader.file_sources import DISK
from rulekit.syntax.decoding import decoded

FORMAT = "rulekit replay"
VERSION = 2
SUFFIX = ".replay.json"
_ANSWER_KINDS = ("shuffle", "card", "chance", "pick", "race")

T = TypeVar("T")


@frozen
class Replay:
    """`game` and `overrides` load the rules; `settings` are all their values when the game was played.

    `turns` counts the last turn even if it was not played out. `extra` is for the command that saved it.
    """

    game: str
    title: str
    overrides: tuple[str, ...]
    settings: Mapping[str, str]
    players: int
    turns: int
    answers: tuple[Answer, ...]
    steps: tuple[Step, ...]
    note: str = ""
    extra: Mapping[str, Any] = Factory(dict)


def settings_of(machine: Machine) -> dict[str, str]:
    settings = machine.game.parts.settings
    return {name: machine.spelling.key(found.type, found.value) for name, found in settings.items()}


def replay_text(replay: Replay, folder: Path) -> str:
    """JSON with one answer or step a line. Rule files are named from `folder`, where it will be saved."""
    head = {
        "format": FORMAT,
        "version": VERSION,
        "game": [_from_folder(part, folder) for part in library.parts_of(replay.game)],
        "title": replay.title,
        "set": replay.overrides,
        "settings": replay.settings,
        "players": replay.players,
        "turns": replay.turns,
        "note": replay.note,
        "extra": replay.extra,
    }
    answers = [
        [
            a.turn,
            a.kind,
            a.subject,
            a.order[::-1] if a.kind == "shuffle" else a.value,
            None if a.seat is None else a.seat + 1,
        ]
        for a in replay.answers
    ]
    steps = [[s.turn, s.seat + 1, s.kind, s.written, s.rule, s.event] for s in replay.steps]
    lines = [f'  "{key}": {_json(value)}' for key, value in head.items()]
    for key, rows in (("answers", answers), ("story", steps)):
        lines.append(f'  "{key}": [' + ",".join(f"\n    {_json(row)}" for row in rows) + "\n  ]")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def _from_folder(reference: str, folder: Path) -> str:
    path = library.find_game(reference)
    if path is None or reference.lower() in library.shipped_games():
        return reference
    with suppress(ValueError):
        return "./" + Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return str(path.resolve())


def read_replay(path: Path) -> Replay:
    try:
        if not path.is_file():
            raise InputError(f"Cannot read {path}: there is no such file.")
        if path.stat().st_size > limits.REPLAY_BYTES:
            raise InputError(f"{path} is too large. A replay has at most {limits.REPLAY_BYTES:,} bytes.")
        return parse_replay(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_replay(content: bytes, path: Path) -> Replay:
    try:
        data = json.loads(decoded(content))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}:{error.colno}: this is not a whole replay.") from None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f"{path} is not a rulekit replay.")
    if type(version := data.get("version")) is not int:
        found = "missing" if version is None else _json(version)[:40]
        raise InputError(
            f"{path} is a damaged replay: its `version` is {found}, "
            f"but must be a whole number without quotes, such as {VERSION}."
        )
    if version not in range(1, VERSION + 1):
        raise InputError(f"{path} is a replay of version {version}. This rulekit reads 1 to {VERSION}.")
    try:
        return _replay_from(data, path.parent)
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is a damaged replay: a part is missing or is not as it was saved."
        ) from None


def _replay_from(data: dict[str, Any], folder: Path) -> Replay:
    parts = [_typed(part, str) for part in _typed(data["game"], list)]
    answers = [
        Answer(
            _typed(turn, int),
            _ANSWER_KINDS[_ANSWER_KINDS.index(kind)],
            _typed(subject, str),
            None if value is None or kind == "shuffle" else _typed(value, str),
            None if seat is None else _typed(seat, int) - 1,
            _words(value)[::-1] if kind == "shuffle" else (),
        )
        for turn, kind, subject, value, seat in data["answers"]
    ]
    rows = [[*row, []] for row in data["story"]] if data["version"] == 1 else data["story"]
    steps = [
        Step(
            _typed(turn, int),
            _typed(seat, int) - 1,
            _typed(kind, str),
            _typed(rule, str),
            _words(event),
            written=_typed(text, str),
        )
        for turn, seat, kind, text, rule, event in rows
    ]
    if not 0 <= _typed(data["turns"], int) <= limits.TURNS:
        raise ValueError
    return Replay(
        # It was played in this order, so the order is meant.
        game=library.in_order([_in_folder(part, folder) for part in parts]),
        title=_typed(data["title"], str),
        overrides=_words(data["set"]),
        settings={name: _typed(value, str) for name, value in _typed(data["settings"], dict).items()},
        players=_typed(data["players"], int),
        turns=data["turns"],
        answers=tuple(answers),
        steps=tuple(steps),
        note=_typed(data["note"], str),
        extra=_typed(data["extra"], dict),
    )


def _in_folder(reference: str, folder: Path) -> str:
    """A replay that was moved away from its rule file still finds one of that name here or beside it."""
    if not reference.startswith("./"):
        return reference
    saved = Path(os.path.normpath(folder.resolve() / reference))
    places = (saved, folder / saved.name, Path(saved.name))
    return library.display_name(next(filter(DISK.is_file, places), saved).resolve(), shipped=False)


def _words(value: object) -> tuple[str, ...]:
    return tuple(_typed(word, str) for word in _typed(value, list))


def _typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise TypeError
    return value
