"""Finds the files that a rule file names, in or below its own folder and nowhere else."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path, PureWindowsPath


def plain(name: str) -> str:
    """A file's name as it is compared, so that a folder copied from another system still works."""
    return unicodedata.normalize("NFC", name).lower()


def path_inside(folder: Path, written: str) -> Path | None:
    """Where `written` leads from the resolved `folder`, or None if outside it. The file need not exist."""
    relative = PureWindowsPath(written)
    if relative.anchor or ".." in relative.parts:
        return None
    path = folder
    for part in relative.parts:
        path = Path(os.path.realpath(_entry(path, part)))
        if not path.is_relative_to(folder):
            return None
    return path


def _entry(folder: Path, name: str) -> Path:
    with suppress(OSError):
        if not (folder / name).exists():
            return next(
                (path for path in sorted(folder.iterdir()) if plain(path.name) == plain(name)), folder / name
            )
    return folder / name
