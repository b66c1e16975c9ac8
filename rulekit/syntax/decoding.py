"""Bytes to text, however an editor or a spreadsheet saved them."""

import re
import unicodedata
from pathlib import Path

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.base.resources import shipped_folder
from rulekit.base.spans import SourceFile, Span
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.paths import Sources

_LINE_BREAKS = re.compile("\r\r\n|\r\n|[\r\x85\u2028\u2029]")
_ODD_SPACES = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000\x0b\x0c]")
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\xad\x1a]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replaces the characters that would command a terminal instead of showing in it."""
    return _CONTROLS.sub("\ufffd", text)


def tidy(text: str) -> str:
    """One spelling for line breaks, spaces and accents, and a final line break."""
    text = _ODD_SPACES.sub(" ", _LINE_BREAKS.sub("\n", text))
    text = printable(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    return text if text.endswith("\n") else text + "\n"


def encoding_of(data: bytes) -> str:
    """Raises UnicodeDecodeError if the bytes are no text. All are looked at, so limit their number first."""
    # A command that reads only shipped games need not wait for this.
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True, no_match_encoding=None)
    if found["encoding"] is None:
        raise UnicodeDecodeError("any", data, 0, len(data), "this is no text")
    return found["encoding"]


def decoded(data: bytes) -> str:
    """Raises UnicodeDecodeError if the bytes are no text."""
    return data.decode(encoding_of(data)).removeprefix("\ufeff")


def read_bytes(
    sources: Sources, path: Path, name: str, limit: int, mistakes: Mistakes, named_at: Span | None
) -> bytes:
    """The one place where a load reads a file."""
    try:
        data = sources.read(path, limit + 1)
    except OSError as error:
        mistakes.reject(Code.UNREADABLE_FILE, f"Cannot read {name}: {error.strerror}.", named_at)
    if len(data) > limit:
        mistakes.too_much(f"{name} has too many bytes.", limit, named_at)
    return data


def read_file(
    sources: Sources, path: Path, name: str, mistakes: Mistakes, named_at: Span | None
) -> SourceFile:
    data = read_bytes(sources, path, name, limits.FILE_BYTES, mistakes, named_at)
    mistakes.count_file(len(data), named_at)
    try:
        text = data.decode() if path.is_relative_to(shipped_folder("spec")) else decoded(data)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or text.startswith("{\\rtf"):
        hint = "Save it as plain text in UTF-8. From a spreadsheet, save it as CSV."
        mistakes.reject(Code.UNREADABLE_FILE, f"{name} is not a plain text file.", named_at, hint)
    return SourceFile(name, tidy(text), path)
