"""Finds the files that a rule file names, in or below its own folder and nowhere else."""

import unicodedata
from collections.abc import Hashable
from pathlib import Path, PureWindowsPath
from typing import Protocol


class Sources(Hashable, Protocol):
    """Where a load gets its rule files and tables. `loader.file_sources` has the disk, and memory."""

    def resolve(self, path: Path) -> Path:
        """The absolute path, without links. The file need not exist."""

    def exists(self, path: Path) -> bool: ...

    def is_file(self, path: Path) -> bool: ...

    def entries(self, folder: Path) -> list[Path]:
        """In order. There are none if it is no folder."""

    def read(self, path: Path, most: int) -> bytes:
        """The first `most` bytes. Raises OSError."""


def plain(name: str) -> str:
    """A file's name as it is compared, so that a folder copied from another system still works."""
    return unicodedata.normalize("NFC", name).lower()


def path_inside(folder: Path, written: str, sources: Sources) -> Path | None:
    """Where `written` leads from the resolved `folder`, or None if outside it. The file need not exist."""
    relative = PureWindowsPath(written)
    if relative.anchor or ".." in relative.parts:
        return None
    path = folder
    for part in relative.parts:
        path = sources.resolve(_entry(path, part, sources))
        if not path.is_relative_to(folder):
            return None
    return path


def _entry(folder: Path, name: str, sources: Sources) -> Path:
    if sources.exists(folder / name):
        return folder / name
    return next((path for path in sources.entries(folder) if plain(path.name) == plain(name)), folder / name)
