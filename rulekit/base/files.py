"""Writes each file whole or not at all. Only `write_over` replaces one."""

import codecs
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from rulekit.base.errors import InputError

_TEMPORARY = ".rulekit-{}.tmp"


def write_new(path: Path, text: str | bytes) -> Path:
    """Refuses a path that is taken."""
    try:
        _create(path, encoded(path, text))
    except FileExistsError:
        raise _taken(path) from None
    return path


def write_all_new(texts: Mapping[Path, str | bytes]) -> None:
    """Writes all of the files or none, so that a failure leaves nothing in the way of another try."""
    for path in texts:
        check_free(path)
    with ExitStack() as rollback:
        for path, text in texts.items():
            rollback.callback(remove, write_new(path, text))
        rollback.pop_all()


def write_beside(path: Path, text: str | bytes) -> Path:
    """Numbers the name if it is taken, unless the file there says the same. Returns the path used."""
    content = encoded(path, text)
    for candidate in numbered(path):
        try:
            _create(candidate, content)
        except FileExistsError:
            if not holds(candidate, content):
                continue
        break
    return candidate


def write_over(path: Path, content: bytes, *, is_users: bool = False) -> None:
    """For a file that rulekit itself made, or that its user saves, which keeps its permissions.

    Raises OSError, and the old file then stays as it was.
    """
    with _temporary_beside(path, content, sync=is_users) as temporary:
        if is_users:
            # A memory stick has no permissions.
            with suppress(OSError):
                temporary.chmod(path.stat().st_mode)
        temporary.replace(path)


def check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise _taken(path)


def numbered(path: Path) -> Iterator[Path]:
    """`game.json`, `game-2.json`, and so on."""
    yield path
    stem, dot, suffixes = path.name.partition(".")
    for number in count(2):
        yield path.with_name(f"{stem}-{number}{dot}{suffixes}")


def holds(path: Path, content: bytes) -> bool:
    try:
        return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def is_left_over(path: Path) -> bool:
    """Whether it is the file of a write of ours that was killed."""
    return path.match(_TEMPORARY.format("[0-9a-f]" * 16))


def remove(path: Path) -> None:
    with suppress(OSError, ValueError):
        path.unlink()


def csv_bytes(text: str) -> bytes:
    """Excel reads UTF-8 only after a byte order mark. ASCII needs none, and other programs may trip on it."""
    return (b"" if text.isascii() else codecs.BOM_UTF8) + _utf8(text.removeprefix("\ufeff"))


def encoded(path: Path, text: str | bytes) -> bytes:
    if isinstance(text, bytes):
        return text
    return csv_bytes(text) if path.suffix.lower() in (".csv", ".tsv") else _utf8(text)


def _utf8(text: str) -> bytes:
    # The text may name a file whose name is not Unicode.
    return text.encode(errors="backslashreplace")


def _taken(path: Path) -> InputError:
    return InputError(f"{path} exists already, and is left as it is. Choose another name.")


def _create(path: Path, content: bytes) -> None:
    if os.path.lexists(path):
        raise FileExistsError
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError):
        raise InputError(f"Cannot write {path}: its folder cannot be made.") from None
    try:
        with _temporary_beside(path, content, sync=True) as temporary:
            _rename_unless_taken(temporary, path)
    except FileExistsError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from None


@contextmanager
def _temporary_beside(path: Path, content: bytes, *, sync: bool) -> Iterator[Path]:
    # Not `tempfile`, whose files only their owner may read.
    temporary = path.parent / _TEMPORARY.format(os.urandom(8).hex())
    try:
        with temporary.open("xb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        yield temporary
    finally:
        remove(temporary)


def _rename_unless_taken(temporary: Path, path: Path) -> None:
    if os.name == "nt":
        # Only there does a rename refuse to replace a file.
        temporary.rename(path)
        return
    try:
        os.link(temporary, path)
    except (OSError, AttributeError):
        # A memory stick and a browser have no hard links, so the name is reserved first.
        path.touch(exist_ok=False)
        try:
            temporary.replace(path)
        except OSError:
            remove(path)
            raise
