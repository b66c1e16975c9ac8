"""Gathers what each game's rulebook needs, among it the figures that the rulebook cannot work out itself."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from attrs import asdict, frozen

from rulekit.cli.how_it_plays import how_it_plays
from rulekit.conform.outside.listing import log_fields
from rulekit.diagnostics import Diagnostic
from rulekit.errors import LoadError
from rulekit.model.game import Game
from rulekit.model.loading import load_with_overrides
from rulekit.rulebook.chapter import Chapter, write_chapter
from rulekit.stats.spreading import cores, process_pool

_WORTH_PROCESSES = 4


@frozen
class Wanted:
    """`pages` has the page of each rule file in the site."""

    reference: str
    overrides: tuple[str, ...]
    name: str
    pages: Mapping[Path, str]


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
    with process_pool(min(cores(), len(wanted) // 2)) as pool:
        return list(pool.map(_write, wanted))


def _write(wanted: Wanted) -> Written:
    try:
        game = _loaded(wanted.reference, wanted.overrides)
    except LoadError as error:
        paths = (found.span.file.path for found in error.diagnostics if found.span)
        return Written(None, error.diagnostics, (), frozenset(filter(None, paths)))
    base = _base_of(game)
    fields = [asdict(field) for field in log_fields(game)]
    base_page = wanted.pages.get(game.base, "") if game.base else ""
    chapter = write_chapter(wanted.name, game, base, base_page, how_it_plays(game, base), fields)
    warnings = (*(warning.render() for warning in game.warnings), *chapter.warnings)
    return Written(chapter, (), warnings, frozenset(file.path for file in game.files if file.path))


@lru_cache(maxsize=32)
def _loaded(reference: str, overrides: tuple[str, ...]) -> Game:
    return load_with_overrides(reference, overrides)


def _base_of(game: Game) -> Game | None:
    """A base may have a mistake that its variant mends. Then there is nothing to compare with."""
    try:
        return _loaded(str(game.base), ()) if game.base else None
    except LoadError:
        return None
