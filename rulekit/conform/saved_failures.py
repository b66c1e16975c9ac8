"""Keeps failing games as replays, so that they are tried first next time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rulekit.base.errors import InputError
from rulekit.base.files import write_beside
from rulekit.conform.cases import Case, lineups_for
from rulekit.conform.findings import Finding
from rulekit.engine.replay.format import SUFFIX, Replay, read_replay, replay_text
from rulekit.model.game import Game

FOLDER = Path(".rulekit")
_MOST_RECALLED = 20


def _stem(text: str) -> str:
    return re.sub(r"[^\w+-]", "_", text)[:60]


def remember(folder: Path, game: Game, replay: Replay) -> Path:
    path = folder / f"{_stem(game.id)}-{_stem(replay.extra['law'])}{SUFFIX}"
    return write_beside(path, replay_text(replay, folder))


def recall(folder: Path, game: Game, counts: Sequence[int]) -> Iterator[Finding]:
    named = re.compile(
        rf"{re.escape(_stem(game.id))}-({'|'.join(map(_stem, game.law_sentences))})(-\d+)?{re.escape(SUFFIX)}"
    )
    paths = []
    with suppress(OSError):
        paths = [path for path in sorted(folder.iterdir()) if named.fullmatch(path.name)]
        paths.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    for path in paths[:_MOST_RECALLED]:
        with suppress(InputError):
            replay = read_replay(path)
            if replay.players in counts:
                yield Finding(Case(lineups_for(game, replay.players)[0], 0), replay.answers, remembered=True)
