"""Loads games, measures them, and writes a chapter for each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from math import ceil
from pathlib import Path

from attrs import asdict, frozen

from rulekit.base.diagnostics import Diagnostic
from rulekit.base.errors import LoadError
from rulekit.batch.runner import TaskRunner, cores
from rulekit.loader.file_sources import DISK
from rulekit.loader.library import SUFFIX, find_game
from rulekit.loader.load import load_with_overrides
from rulekit.logs.listing import log_fields
from rulekit.model.game import Game
from rulekit.rulebook.chapter import Chapter, write_chapter
from rulekit.rulebook.how_it_plays import how_it_plays
from rulekit.syntax.paths import Sources

_WORTH_PROCESSES = 4


@frozen
class Wanted:
    """`pages` has the page of each rule file in the site. `replays` is the folder of saved failures."""

    reference: str
    overrides: tuple[str, ...]
    name: str
    pages: Mapping[Path, str]
    sources: Sources = DISK
    replays: Path | None = None


@frozen
class Written:
    """A game with mistakes has no chapter. `files` are those that were read."""

    chapter: Chapter | None
    mistakes: tuple[Diagnostic, ...]
    warnings: tuple[str, ...]
    files: frozenset[Path]


def write_all(wanted: Sequence[Wanted], *, spread: bool) -> list[Written]:
    """With `spread`, many games are shared among the cores."""
    _loaded.cache_clear()
    if not spread or cores() == 1 or len(wanted) < _WORTH_PROCESSES:
        return list(map(_write, wanted))
    workers = min(cores(), len(wanted) // 2)
    written: dict[str, Written] = {}
    parcels = _parcels(wanted, ceil(len(wanted) / workers))
    TaskRunner(workers).run(_write_each, parcels, lambda _, results: written.update(results))
    return [written[found.name] for found in wanted]


def _parcels(wanted: Sequence[Wanted], largest: int) -> Iterator[list[Wanted]]:
    """The variants of one game stay together, so that their bases are measured once."""
    families: dict[str, list[Wanted]] = {}
    for found in wanted:
        family = ""
        with suppress(LoadError):
            family = _loaded(found.reference, found.overrides, found.sources).files[0].name
        families.setdefault(family, []).append(found)
    by_size = sorted(families.values(), key=len, reverse=True)
    for start in range(0, len(by_size[0]), largest):
        yield from (members[start : start + largest] for members in by_size if members[start:])


def _write_each(parcel: Sequence[Wanted]) -> dict[str, Written]:
    return {found.name: _write(found) for found in parcel}


def _write(wanted: Wanted) -> Written:
    try:
        game = _loaded(wanted.reference, wanted.overrides, wanted.sources)
    except LoadError as error:
        paths = (found.span.file.path for found in error.diagnostics if found.span)
        return Written(None, error.diagnostics, (), frozenset(filter(None, paths)))
    base = _sound(game.base, game.sources) if game.base else None
    rule_files = [f.path for f in game.files if f.path and f.path.suffix.lower() == SUFFIX]
    own = None if game.overrides else find_game(game.reference, game.sources)
    own = own and game.sources.resolve(own)
    ancestors = {path: found for path in rule_files if path != own and (found := _sound(path, game.sources))}
    fields = [asdict(field) for field in log_fields(game)]
    base_page = wanted.pages.get(game.base, "") if game.base else ""
    plays = how_it_plays(game, base, wanted.replays)
    files = frozenset(file.path for file in game.files if file.path)
    try:
        chapter = write_chapter(wanted.name, game, base, ancestors, base_page, plays, fields)
    except LoadError as error:
        return Written(None, error.diagnostics, (), files)
    warnings = (*(warning.render() for warning in game.warnings), *chapter.warnings)
    return Written(chapter, (), warnings, files)


@lru_cache(maxsize=64)
def _loaded(reference: str, overrides: tuple[str, ...], sources: Sources) -> Game:
    return load_with_overrides(reference, overrides, sources=sources)


def _sound(path: Path, sources: Sources) -> Game | None:
    """A base may have a mistake that its variant mends. Then there is nothing to compare with."""
    try:
        return _loaded(str(path), (), sources)
    except LoadError:
        return None
