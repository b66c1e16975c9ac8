"""Where rule files and tables come from: the disk, or memory, which may lie over a folder."""

import errno
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rulekit.base.resources import shipped_folder

# Files in memory need paths too, even where they lie over no folder.
NO_FOLDER = Path(os.path.realpath("/rulekit-memory"))


class DiskSources:
    """Paths are from the current folder."""

    def resolve(self, path: Path) -> Path:
        return Path(os.path.realpath(path))

    def exists(self, path: Path) -> bool:
        with suppress(OSError, ValueError):
            return path.exists()
        return False

    def is_file(self, path: Path) -> bool:
        with suppress(OSError, ValueError):
            return path.is_file()
        return False

    def entries(self, folder: Path) -> list[Path]:
        with suppress(OSError, ValueError):
            return sorted(folder.iterdir())
        return []

    def read(self, path: Path, most: int) -> bytes:
        # Opening a pipe or a device could wait for ever.
        if not path.is_file():
            raise _no_file(exists=path.exists())
        with path.open("rb") as file:
            return file.read(most)


DISK = DiskSources()


class MemorySources:
    """Paths are from `folder`, and `files` hide those on disk.

    Of the disk it sees only what lies in `folder`, and the shipped games.
    """

    def __init__(self, files: Mapping[str, str | bytes], folder: Path | None = None) -> None:
        self._folder = DISK.resolve(folder) if folder else NO_FOLDER
        self._on_disk = (shipped_folder("spec"), *([self._folder] if folder else []))
        self._files = {self.resolve(Path(name)): _as_bytes(content) for name, content in files.items()}

    def with_file(self, path: Path, content: str | bytes) -> "MemorySources":
        """A copy, in which that file has this content."""
        files = {str(known): data for known, data in self._files.items()}
        files[str(self.resolve(path))] = _as_bytes(content)
        return MemorySources(files, None if self._folder == NO_FOLDER else self._folder)

    def resolve(self, path: Path) -> Path:
        with suppress(ValueError):
            return DISK.resolve(self._folder / path)
        return self._folder / path

    def exists(self, path: Path) -> bool:
        path = self.resolve(path)
        in_memory = any(known.is_relative_to(path) for known in self._files)
        return in_memory or (self._sees(path) and DISK.exists(path))

    def is_file(self, path: Path) -> bool:
        path = self.resolve(path)
        return path in self._files or (self._sees(path) and DISK.is_file(path))

    def entries(self, folder: Path) -> list[Path]:
        at = self.resolve(folder)
        names = {path.relative_to(at).parts[0] for path in self._files if at in path.parents}
        names.update(path.name for path in (DISK.entries(at) if self._sees(at) else ()))
        return sorted(folder / name for name in names)

    def read(self, path: Path, most: int) -> bytes:
        path = self.resolve(path)
        if path in self._files:
            return self._files[path][:most]
        if not self._sees(path):
            raise _no_file(exists=self.exists(path))
        return DISK.read(path, most)

    def _sees(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._on_disk)


def _as_bytes(content: str | bytes) -> bytes:
    """Text is read as its saved file would be, with the same limits."""
    return content.encode(errors="replace") if isinstance(content, str) else content


def _no_file(*, exists: bool) -> OSError:
    return OSError(errno.ENOENT, "it is not a plain file" if exists else "there is no such file")
