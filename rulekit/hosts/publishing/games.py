"""The games of a site. In a browser, those that were named stand among the shipped ones."""

from collections.abc import Mapping, Sequence
from os.path import commonpath
from pathlib import Path

from rulekit.base.errors import InputError, LoadError
from rulekit.loader import library
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.load import load
from rulekit.rulebook.gather import Wanted, write_all
from rulekit.rulebook.site import page_names
from rulekit.workbench.request import Json
from rulekit.workbench.rulebook import chapter_json


def named_files(references: Sequence[str]) -> dict[str, bytes]:
    """Their rule files, bases and tables. A folder is known by a number, as its name is nobody's business."""
    files: dict[str, bytes] = {}
    folders: dict[Path, int] = {}
    ids = dict(library.shipped_games())
    for reference in references:
        if library.parts_of(reference)[1:]:
            raise InputError(f"`{reference}` is not one file. Write a variant of those games, and name that.")
        own = [file.path for file in load(reference).files if file.path and not library.is_shipped(file)]
        top = Path(commonpath([path.parent for path in own] or [Path()]))
        for path in own:
            name = path.relative_to(top)
            if path.suffix.lower() == library.SUFFIX:
                # An id is in small letters.
                name = name.with_name(name.name.lower())
                if ids.setdefault(name.stem, path) != path:
                    raise InputError(f"The site has a game called `{name.stem}` already. Rename {path}.")
            files[f"{folders.setdefault(top, len(folders) + 1)}/{name.as_posix()}"] = path.read_bytes()
    return files


def rulebooks(named: Mapping[str, bytes]) -> dict[str, Json]:
    """What the Read screen gets for each id. Named games are read from memory, so that no path shows."""
    nothing = MemorySources({})
    games = {name: (name, nothing) for name in library.shipped_games()}
    for name in named:
        if name.endswith(library.SUFFIX):
            folder, _, inside = name.partition("/")
            beside = {k.partition("/")[2]: v for k, v in named.items() if k.startswith(f"{folder}/")}
            games[Path(name).stem] = inside, MemorySources(beside)
    pages = zip(games.values(), page_names([*games]), strict=True)
    wanted = [Wanted(reference, (), page, {}, sources) for (reference, sources), page in pages]
    books = {}
    for name, written in zip(games, write_all(wanted, spread=True), strict=True):
        if not written.chapter:
            raise LoadError(written.mistakes)
        books[name] = chapter_json(written.chapter)
    return books
