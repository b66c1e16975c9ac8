"""Writes a command for the user to paste into cmd.exe, PowerShell or sh."""

import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import PurePath

# PowerShell splits a bare flag at a dot or a colon.
_PLAIN = re.compile(r"(?!-.*[.:]|=)[\w./:=+-]+")
# What one of the shells still acts on between double quotes. PowerShell takes curly quotes for straight ones.
_ACTIVE_IN_QUOTES = re.compile(r'["$`!\n“”„]|%.*%|\\(\\|$)')


def command_line(words: Iterable[str | PurePath]) -> str:
    """Give a file as a path: it is written with forward slashes, and never looks like a flag."""
    return " ".join(_quoted(word if isinstance(word, str) else _path_word(word)) for word in words)


def _path_word(path: PurePath) -> str:
    text = path.as_posix()
    return f"./{text}" if text.startswith(("-", "~")) else text


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    if not _ACTIVE_IN_QUOTES.search(word):
        return f'"{word}"'
    # No spelling suits all three shells, so this one is for the system's own.
    return _for_cmd(word) if sys.platform == "win32" else shlex.quote(word)


def _for_cmd(word: str) -> str:
    """A percent sign can be escaped only outside quotes, and backslashes count double before a quote."""
    parts = (re.sub(r'(\\+)(?="|$)', r"\1\1", part).replace('"', '""') for part in word.split("%"))
    return "^%".join(f'"{part}"' if part else "" for part in parts)
