"""Writes files without ever replacing one."""

from itertools import count
from pathlib import Path

from rulekit.errors import InputError


def write_new(path: Path, text: str) -> Path:
    """Refuses a path that is taken."""
    try:
        _create(path, text)
    except FileExistsError:
        raise InputError(f"{path} exists already, and is left as it is. Choose another name.") from None
    return path


def write_beside(path: Path, text: str) -> Path:
    """Numbers the name if it is taken, unless the file there says the same. Returns the path used."""
    stem, dot, suffixes = path.name.partition(".")
    for number in count(1):
        candidate = path if number == 1 else path.with_name(f"{stem}-{number}{dot}{suffixes}")
        try:
            _create(candidate, text)
        except FileExistsError:
            if not _holds(candidate, text):
                continue
        break
    return candidate


def _holds(path: Path, text: str) -> bool:
    try:
        return path.is_file() and path.read_bytes() == text.encode()
    except OSError:
        return False


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError):
        raise InputError(f"Cannot write {path}: its folder cannot be made.") from None
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
