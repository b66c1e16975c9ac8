"""Rewrites the lines that an earlier release played with a warning, so that they keep their meaning."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Diagnostic, Fix
from rulekit.base.errors import InputError
from rulekit.base.files import write_beside, write_over
from rulekit.base.spans import SourceFile
from rulekit.loader.file_sources import DISK, DiskSources
from rulekit.loader.library import display_name, is_shipped
from rulekit.loader.load import analyse
from rulekit.syntax.decoding import decoded, encoding_of, tidy
from rulekit.syntax.raw_text import RawText

# A fix may bring the next mistake to light, and one load reports only so many.
_MOST_ROUNDS = 200


@frozen
class UpgradedFile:
    name: str
    copy: str
    before: str
    after: str


class _Drafts(DiskSources):
    """The disk, as it will be once the fixed files are written."""

    def __init__(self) -> None:
        self.before: dict[Path, bytes] = {}
        self.after: dict[Path, bytes] = {}

    def read(self, path: Path, most: int) -> bytes:
        return self.after[path][:most] if path in self.after else super().read(path, most)

    def apply(self, file: SourceFile, fixes: Iterable[Fix]) -> None:
        assert file.path
        data = self.read(file.path, limits.FILE_BYTES + 1)
        self.before.setdefault(file.path, data)
        self.after[file.path] = _edited(data, file, fixes)


def upgrade(reference: str, overrides: Sequence[str] = ()) -> list[UpgradedFile]:
    """Fixes the game's own files, its bases and tables too. If one of them is read-only, none is changed."""
    drafts = _Drafts()
    for _ in range(_MOST_ROUNDS):
        found = analyse(reference, overrides, sources=drafts).diagnostics
        if not (fixes := _compatible_fixes(found)):
            break
        for file, own in fixes.items():
            drafts.apply(file, own)
    else:
        raise InputError(f"{reference} is left as it is: it needs more than {_MOST_ROUNDS} rounds of fixes.")
    # A fix can take a line past a limit, such as that on blocks inside each other.
    if drafts.after and (past := next((each for each in found if each.code is Code.PAST_A_LIMIT), None)):
        raise InputError(f"{reference} is left as it is, since the fixed text would not load: {past.title}")
    for path in drafts.after:
        if not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR):
            raise InputError(f"{display_name(path)} is read-only, so nothing of this game is fixed.")
    return [_saved(path, drafts.before[path], after) for path, after in drafts.after.items()]


def _compatible_fixes(found: Iterable[Diagnostic]) -> dict[SourceFile, list[Fix]]:
    """Each diagnostic's, whole or not at all. Those that touch an earlier one's wait for the next round."""
    taken: dict[Path | None, list[Fix]] = defaultdict(list)
    for fixes in (each.upgrade for each in found):
        if all(_is_users(fix.span.file) and not _touches(fix, taken[fix.span.file.path]) for fix in fixes):
            for fix in fixes:
                taken[fix.span.file.path].append(fix)
    return {fixes[0].span.file: fixes for fixes in taken.values() if fixes}


def _is_users(file: SourceFile) -> bool:
    return file.path is not None and not is_shipped(file)


def _touches(fix: Fix, others: Iterable[Fix]) -> bool:
    return any(other.span.start <= fix.span.end and fix.span.start <= other.span.end for other in others)


def _edited(data: bytes, file: SourceFile, fixes: Iterable[Fix]) -> bytes:
    """Every byte outside the fixes stays, the byte order mark too."""
    with suppress(UnicodeError):
        text = RawText(decoded(data))
        for encoding in ("utf-8", encoding_of(data), "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            if text.tidied == file.text and data.endswith(body := text.raw.encode(encoding)):
                return data.removesuffix(body) + text.with_fixes(fixes).encode(encoding)
    raise InputError(
        f"{file.name} is left as it is: the fix cannot be written in its encoding. Save it in UTF-8."
    )


def _saved(path: Path, before: bytes, after: bytes) -> UpgradedFile:
    name = display_name(path)
    copy = write_beside(path.with_name(path.name + ".old"), before)
    with suppress(OSError):
        copy.chmod(path.stat().st_mode)
    try:
        if DISK.read(path, len(before) + 1) != before:
            raise InputError(f"{name} has just been changed by another program, and is left as it is.")
        write_over(path, after, is_users=True)
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror}.") from None
    return UpgradedFile(name, display_name(copy), tidy(decoded(before)), tidy(decoded(after)))
