"""The user's folder, as far as the page may touch it: rule files, tables and replays."""

import os
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

from attrs import frozen

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.base.files import write_beside, write_new, write_over
from rulekit.base.resources import shipped_folder
from rulekit.engine.replay.format import SUFFIX as REPLAY
from rulekit.loader import library
from rulekit.loader.file_sources import DISK
from rulekit.syntax.decoding import decoded
from rulekit.syntax.paths import path_inside

_TEXT_SUFFIXES = (library.SUFFIX, ".csv", ".tsv", REPLAY)
_WATCHED_SUFFIXES = (library.SUFFIX, ".csv", ".tsv", ".xlsx", ".ods")
_MOST_FOLDERS_WATCHED = 50


@frozen
class Stored:
    """A file as it is on disk. One that is not there has no `version`."""

    text: str = ""
    version: str | None = None


class ChangedOnDisk(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has changed on disk, and is left as it is.")


@frozen
class Folder:
    path: Path

    def rule_files(self) -> list[str]:
        names = []
        for path in library.rule_files_in(self.path).values():
            with suppress(InputError):
                names += [path.name] * library.is_file(self._path(path.name))
        return names

    def stamps(self) -> dict[str, str]:
        """For each rule file and table, something that changes when it does."""
        stamps, folders = {}, [self.path]
        # The list grows while it is read, so the nearest folders come first.
        for folder in islice(folders, _MOST_FOLDERS_WATCHED):
            for path in DISK.entries(folder):
                with suppress(OSError):
                    if path.suffix.lower() in _WATCHED_SUFFIXES:
                        name, stat = path.relative_to(self.path).as_posix(), path.stat()
                        stamps[name] = f"{stat.st_mtime_ns} {stat.st_size}"
                    elif not path.name.startswith(".") and path.is_dir() and not path.is_symlink():
                        folders.append(path)
        return stamps

    def read(self, name: str) -> Stored:
        content = self._content(self._path(name))
        if content is None:
            return Stored()
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := decoded(content)):
                return Stored(text.replace("\r\n", "\n").replace("\r", "\n"), _version(content))
        raise InputError(f"{name} is not a plain text file. Save it as plain text in UTF-8.")

    def save(self, name: str, text: str, version: str | None) -> Stored:
        """Replaces the file only if it still has that `version`. With None, the file must be new."""
        path = self._path(name)
        before = self._content(path)
        if version != (None if before is None else _version(before)):
            raise ChangedOnDisk(name)
        _check_size(path, text)
        if before is None:
            write_new(path, text)
        elif not os.access(path, os.W_OK):
            raise InputError(f"{name} is read-only. Save a copy under another name.")
        else:
            content = (text.replace("\n", "\r\n") if b"\r\n" in before else text).encode(errors="replace")
            try:
                write_over(path, content, is_users=True)
            except OSError as error:
                raise InputError(f"Cannot write {name}: {error.strerror}.") from None
        return self.read(name)

    def save_beside(self, name: str, text: str) -> str:
        """Numbers the name if it is taken, and returns the one used."""
        _check_size(path := self._path(name), text)
        return write_beside(path, text).relative_to(self.path).as_posix()

    def _path(self, name: str) -> Path:
        path = None
        with suppress(OSError, ValueError):
            path = path_inside(self.path, name, DISK) if name.isprintable() and ":" not in name else None
        if path is None or not (library.is_file(path) or path.parent == self.path):
            raise InputError(f"`{name}` is not in the workbench's folder.")
        if not all(found.lower().endswith(_TEXT_SUFFIXES) for found in (name, path.name)):
            raise InputError(f"`{name}` is not a rule file, a table or a replay.")
        if path.is_relative_to(shipped_folder("spec")):
            raise InputError("The shipped games stay as they are. Start the workbench in a folder of yours.")
        return path

    def _content(self, path: Path) -> bytes | None:
        try:
            if not path.exists():
                return None
            if not path.is_file() or path.stat().st_size > _most_bytes(path):
                raise InputError(f"{path.name} is not a plain file of at most {_most_bytes(path):,} bytes.")
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path.name}: {error.strerror}.") from None


def _version(content: bytes) -> str:
    return sha256(content).hexdigest()


def _most_bytes(path: Path) -> int:
    return limits.REPLAY_BYTES if path.name.lower().endswith(REPLAY) else limits.FILE_BYTES


def _check_size(path: Path, text: str) -> None:
    if len(text.encode(errors="replace")) > _most_bytes(path):
        raise InputError(f"{path.name} would be too large: the limit is {_most_bytes(path):,} bytes.")
