"""The user's rule files, tables and replays, in a folder on disk or in memory, behind the same guards."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import count, islice
from pathlib import Path

from attrs import frozen

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.base.files import encoded, numbered, write_all_new, write_beside, write_new, write_over
from rulekit.base.resources import shipped_folder
from rulekit.conform import saved_failures
from rulekit.engine.replay.format import SUFFIX as REPLAY
from rulekit.loader import library
from rulekit.loader.file_sources import DISK, NO_FOLDER, MemorySources
from rulekit.syntax.decoding import decoded
from rulekit.syntax.paths import path_inside, plain

_TEXT_SUFFIXES = (library.SUFFIX, ".csv", ".tsv", REPLAY)
_MOST_FOLDERS_WATCHED = 50
_DELETED, _ALONG = re.compile(r"\.(.+)\.\d+\.deleted"), "-match"


@frozen
class Stored:
    """A file that is not there has no `version`."""

    text: str = ""
    version: str | None = None


class SaveConflict(InputError):
    """The file is no longer the one that was read."""


class Storage(ABC):
    """It is read as the loader reads it, through `sources`. A subclass says how to write and to watch."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.id = folder, _version(os.fsencode(folder))[:16]
        # Matches under way that could not be saved.
        self.unwritten: dict[str, str] = {}

    @abstractmethod
    def sources(self, texts: Mapping[str, str]) -> MemorySources:
        """The stored files, with `texts` over them."""

    @abstractmethod
    def stamps(self) -> dict[str, str]:
        """For each rule file and table, something that changes when it does."""

    @abstractmethod
    def _create(self, path: Path, text: str, *, may_number: bool) -> Path:
        """Replaces no file. Returns the path used, which is as in `write_beside`."""

    @abstractmethod
    def _create_all(self, contents: Mapping[Path, bytes]) -> None:
        """All or none. Nothing is at these paths."""

    @abstractmethod
    def _replace(self, path: Path, content: bytes) -> None:
        """Whole or not at all."""

    @abstractmethod
    def _move(self, path: Path, to: Path) -> None:
        """Nothing is at `to`."""

    def rule_files(self) -> list[str]:
        names, sources = [], self.sources({})
        for path in library.rule_files_in(self.folder, sources).values():
            with suppress(InputError):
                names += [path.name] * sources.is_file(self._path(path.name))
        return names

    def replays(self) -> list[str]:
        """Also those in the nearest folders below. A match under way is a hidden file, and is left out."""
        names, folders, sources = [], [self.folder], self.sources({})
        for folder in islice(folders, _MOST_FOLDERS_WATCHED):
            for path in sources.entries(folder):
                if path.name.startswith(".") and path.name != saved_failures.FOLDER.name:
                    continue
                if not sources.is_file(path):
                    folders += [path] * (not path.is_symlink())
                elif path.name.lower().endswith(REPLAY):
                    names.append(self._name(path))
        return names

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
            raise SaveConflict(f"{name} has changed, and is left as it is.")
        text = text.replace("\n", "\r\n") if before and b"\r\n" in before else text
        _check_size(path, content := text.encode(errors="replace") if version else encoded(path, text))
        if before is None:
            self._create(path, text, may_number=False)
        else:
            self._replace(path, content)
        return self.read(name)

    def save_beside(self, name: str, text: str) -> str:
        """Numbers the name if it is taken, and returns the one used."""
        _check_size(path := self._path(name), encoded(path, text))
        return self._name(self._create(path, text, may_number=True))

    def add(self, files: Mapping[str, bytes]) -> None:
        """Writes all of these rule files and tables or none, and replaces no file."""
        contents, sources = {}, self.sources({})
        for name, content in files.items():
            path = path_inside(self.folder, name, sources)
            if path is None or sources.exists(path) or path.suffix.lower() not in library.SOURCE_SUFFIXES:
                raise InputError(f"`{name}` cannot be added to the workbench's folder, so nothing was.")
            _refuse_shipped(path)
            contents[path] = content
        self._create_all(contents)

    def free_name(self, name: str) -> str:
        """That name, or a numbered one if it is taken in any letter case."""
        taken = {plain(path.name) for path in self.sources({}).entries(self.folder)}
        return next(path.name for path in numbered(Path(name)) if plain(path.name) not in taken)

    def move(self, name: str, to: str) -> None:
        """Replaces no file, and does nothing if there is none to move."""
        self._moved(self._path(name), self._path(to))

    def deleted(self) -> dict[str, str]:
        """The hidden files that can be brought back, each with the name that it had."""
        names = (path.name for path in self.sources({}).entries(self.folder))
        return {name: found[1] for name in names if (found := _DELETED.fullmatch(name))}

    def delete(self, name: str, along: str) -> str:
        """Only hides the file, and the one that goes `along` with it. Returns the name for `bring_back`."""
        path, taken = self._path(name), self.deleted()
        hidden = next(free for n in count(1) if (free := f".{path.name}.{n}.deleted") not in taken)
        self._moved(self._path(along), self.folder / f"{hidden}{_ALONG}")
        self._moved(path, self.folder / hidden)
        return hidden

    def read_deleted(self, hidden: str) -> str:
        return decoded(self._content(self._deleted_path(hidden)) or b"")

    def bring_back(self, hidden: str, name: str, along: str) -> None:
        self._moved(self._deleted_path(hidden), self._path(name))
        if not self.sources({}).exists(self._path(along)):
            self._moved(self.folder / f"{hidden}{_ALONG}", self._path(along))

    def rewrite_deleted(self, hidden: str, text: str) -> None:
        self._replace(self._deleted_path(hidden), text.encode(errors="replace"))

    def _deleted_path(self, hidden: str) -> Path:
        if hidden not in self.deleted() or (self.folder / hidden).is_symlink():
            raise InputError("That file is no longer among the deleted ones.")
        return self.folder / hidden

    def _moved(self, path: Path, to: Path) -> None:
        sources = self.sources({})
        if sources.is_file(path):
            if sources.exists(to):
                raise InputError(f"{to.name} exists already, and is left as it is.")
            self._move(path, to)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _path(self, name: str) -> Path:
        path, sources = None, self.sources({})
        with suppress(OSError, ValueError):
            path = path_inside(self.folder, name, sources) if name.isprintable() and ":" not in name else None
        if path is None or not (sources.is_file(path) or path.parent == self.folder):
            raise InputError(f"`{name}` is not in the workbench's folder.")
        if not all(found.lower().endswith(_TEXT_SUFFIXES) for found in (name, path.name)):
            raise InputError(f"`{name}` is not a rule file, a table or a replay.")
        _refuse_shipped(path)
        return path

    def _content(self, path: Path) -> bytes | None:
        sources = self.sources({})
        try:
            content = sources.read(path, _most_bytes(path) + 1)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not sources.exists(path):
                return None
            raise InputError(f"Cannot read {path.name}: {error.strerror}.") from None
        _check_size(path, content)
        return content


class DiskStorage(Storage):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder.resolve())

    def sources(self, texts: Mapping[str, str]) -> MemorySources:
        return MemorySources(texts, self.folder)

    def stamps(self) -> dict[str, str]:
        stamps, folders = {}, [self.folder]
        # The list grows while it is read, so the nearest folders come first.
        for folder in islice(folders, _MOST_FOLDERS_WATCHED):
            for path in DISK.entries(folder):
                with suppress(OSError):
                    if path.suffix.lower() in library.SOURCE_SUFFIXES and not path.is_dir():
                        stat = path.stat()
                        stamps[self._name(path)] = f"{stat.st_mtime_ns} {stat.st_size}"
                    elif not path.name.startswith(".") and path.is_dir() and not path.is_symlink():
                        folders.append(path)
        return stamps

    def _create(self, path: Path, text: str, *, may_number: bool) -> Path:
        return write_beside(path, text) if may_number else write_new(path, text)

    def _create_all(self, contents: Mapping[Path, bytes]) -> None:
        write_all_new(contents)

    def _replace(self, path: Path, content: bytes) -> None:
        if not os.access(path, os.W_OK):
            raise InputError(f"{self._name(path)} is read-only. Save a copy under another name.")
        try:
            write_over(path, content, is_users=True)
        except OSError as error:
            raise InputError(f"Cannot write {self._name(path)}: {error.strerror}.") from None

    def _move(self, path: Path, to: Path) -> None:
        try:
            path.rename(to)
        except OSError as error:
            raise InputError(f"Cannot move {self._name(path)}: {error.strerror}.") from None


class MemoryStorage(Storage):
    """`files` has the content of each, by its name."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__(NO_FOLDER)
        self.files = dict(files)

    def sources(self, texts: Mapping[str, str]) -> MemorySources:
        return MemorySources({**self.files, **texts})

    def stamps(self) -> dict[str, str]:
        watched = (name for name in self.files if name.lower().endswith(library.SOURCE_SUFFIXES))
        return {name: _version(self.files[name]) for name in watched}

    def _create(self, path: Path, text: str, *, may_number: bool) -> Path:
        content, sources = encoded(path, text), self.sources({})
        for free in numbered(path):
            if not sources.exists(free) or self.files.get(self._name(free)) == content:
                break
        self._replace(free, content)
        return free

    def _create_all(self, contents: Mapping[Path, bytes]) -> None:
        self.files |= {self._name(path): content for path, content in contents.items()}

    def _replace(self, path: Path, content: bytes) -> None:
        self.files[self._name(path)] = content

    def _move(self, path: Path, to: Path) -> None:
        self.files[self._name(to)] = self.files.pop(self._name(path))


def _refuse_shipped(path: Path) -> None:
    if path.is_relative_to(shipped_folder("spec")):
        raise InputError("The shipped games stay as they are. Start the workbench in a folder of yours.")


def _version(content: bytes) -> str:
    return sha256(content).hexdigest()


def _most_bytes(path: Path) -> int:
    return limits.REPLAY_BYTES if path.name.lower().endswith(REPLAY) else limits.FILE_BYTES


def _check_size(path: Path, content: bytes) -> None:
    if len(content) > _most_bytes(path):
        raise InputError(f"{path.name} is too large: the limit is {_most_bytes(path):,} bytes.")
