"""Bytes to text, however an editor or a spreadsheet saved them."""

import codecs
import re
import unicodedata
from pathlib import Path

from rulekit import limits
from rulekit.diagnostics import Code
from rulekit.spans import SourceFile, Span
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.paths import Sources

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_LINE_BREAKS = re.compile("\r\r\n|\r\n|[\r\x85\u2028\u2029]")
_ODD_SPACES = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000\x0b\x0c]")
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\xad\x1a]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class GuessedFile(SourceFile):
    """Its bytes are no Unicode, and are read as Windows-1252 for want of knowing better."""


def printable(text: str) -> str:
    """Replaces the characters that would command a terminal instead of showing in it."""
    return _CONTROLS.sub("\ufffd", text)


def tidy(text: str) -> str:
    """One spelling for line breaks, spaces and accents, and a final line break."""
    text = _ODD_SPACES.sub(" ", _LINE_BREAKS.sub("\n", text))
    text = printable(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    return text if text.endswith("\n") else text + "\n"


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data[1::2].count(0) > len(data) // 4:
        return "utf-16-le"
    if data[0::2].count(0) > len(data) // 4:
        return "utf-16-be"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def _first_of_mixed(data: bytes) -> int | None:
    """Where the bytes stop being UTF-8, if they also have accents or quotation marks that plainly are."""
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as error:
        return error.start if re.search(rb"(?:\xc3|\xe2\x80)[\x80-\xbf]", data) else None
    return None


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
    is_guess = encoding_of(data) == "cp1252"
    if is_guess and (stray := _first_of_mixed(data)) is not None:
        line = data.count(b"\n", 0, stray) + 1
        title = f"{name} is partly in UTF-8 and, first in line {line}, partly in another encoding."
        hint = "Type that line's special letters again, and save the file in UTF-8."
        mistakes.reject(Code.UNREADABLE_FILE, title, named_at, hint)
    try:
        text = data.decode("cp1252", "replace") if is_guess else decoded(data)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text or text.startswith("{\\rtf"):
        hint = "Save it as plain text in UTF-8. From a spreadsheet, save it as CSV."
        mistakes.reject(Code.UNREADABLE_FILE, f"{name} is not a plain text file.", named_at, hint)
    return (GuessedFile if is_guess else SourceFile)(name, tidy(text), path)
