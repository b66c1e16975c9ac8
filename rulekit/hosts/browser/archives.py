"""The requests that take all of the user's files out of the browser, and bring files in."""

import io
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from os.path import commonpath
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from rulekit.base.errors import InputError
from rulekit.base.files import numbered
from rulekit.engine.replay.format import SUFFIX as REPLAY
from rulekit.loader.library import SOURCE_SUFFIXES
from rulekit.syntax.paths import plain
from rulekit.workbench.request import Json, Request
from rulekit.workbench.storage import MemoryStorage

MOST_BYTES, MOST_FILES = 50_000_000, 2_000
_SUFFIXES = (*SOURCE_SUFFIXES, REPLAY, ".deleted", ".deleted-match")


def _download(_: Request, storage: MemoryStorage) -> Json:
    """Unpacked, it is a folder for `rulekit workbench`."""
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in sorted(storage.files.items()):
            archive.writestr(name, data)
    return {"zip": b64encode(content.getvalue()).decode()}


def _upload(request: Request, storage: MemoryStorage) -> Json:
    """Replaces no file. `notes` say which got another name, and which were left out."""
    added, notes = 0, []
    for name, content in [found for each in request.get("files", list) for found in _unpacked(*each)]:
        if problem := _problem(name, content, storage):
            notes.append(f"{name} is left out: {problem}.")
            continue
        taken = {plain(known): data for known, data in storage.files.items()}
        free = next(
            p for p in map(Path.as_posix, numbered(Path(name))) if taken.get(plain(p), content) == content
        )
        if plain(free) not in taken:
            storage.files[free] = content
            added += 1
        if free != name:
            notes.append(f"You have another {name}, so this one is called {free}.")
    return {"added": added, "notes": notes}


def _problem(name: str, content: bytes, storage: MemoryStorage) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or ":" in name or not name.isprintable():
        return "a file cannot have that name here"
    if not name.lower().endswith(_SUFFIXES):
        return "it is not a rule file, a table or a replay"
    if path.name.startswith(".") and storage.files.get(name, content) != content:
        return "you have a match under way, or a deleted file, of that name"
    return ""


def _unpacked(name: str, encoded: str) -> Iterator[tuple[str, bytes]]:
    """The files of a zip file, without the folder that they may all lie in."""
    content = b64decode(encoded)
    if not name.lower().endswith(".zip"):
        yield name, content
        return
    try:
        archive = ZipFile(io.BytesIO(content))
        # macOS adds files of its own.
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not member.filename.startswith("__MACOSX/")
            if PurePosixPath(member.filename).name != ".DS_Store"
        ]
        is_small = len(members) <= MOST_FILES and sum(member.file_size for member in members) <= MOST_BYTES
        # A member may be longer than the archive says.
        contents = [archive.open(member).read(member.file_size + 1) for member in members if is_small]
    # A damaged archive can raise nearly anything.
    except Exception:
        raise InputError(
            f"{name} is damaged, has a password, or is no zip file. Nothing was added."
        ) from None
    if not is_small:
        raise InputError(
            f"{name} has more than {MOST_FILES:,} files or {MOST_BYTES:,} bytes. Nothing was added."
        )
    paths = [PurePosixPath(member.filename.replace("\\", "/").lstrip("/")) for member in members]
    shared = len(PurePosixPath(commonpath([f"top/{path.parent}" for path in paths] or ["top"])).parts) - 1
    for path, data in zip(paths, contents, strict=True):
        yield str(PurePosixPath(*path.parts[shared:])), data


HANDLERS: dict[str, Callable[[Request, MemoryStorage], Json]] = {"download": _download, "upload": _upload}
