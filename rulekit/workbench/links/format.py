"""The part of a link after the `#`. Links are stored data, so every later release must read this version.

It is in base 32: messengers take no letter or digit for markup, and a QR code holds capitals most tightly.
"""

import json
import re
import zlib
from base64 import b32decode, b32encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.loader import library
from rulekit.syntax.decoding import printable
from rulekit.syntax.paths import plain

VERSION = 1
MARK = f"#link-{VERSION}-"
_SUFFIXES = (*library.SOURCE_SUFFIXES, ".txt")
_LONGEST_NAME, _LONGEST_LISTING = 200, 100_000
# What is hidden, leads out of the folder, or is no file's name on some system.
_BAD_PART = re.compile(r'(?i)^$|^[. ]|[. ]$|[<>:"|?*\\]|^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)')
_ASK_AGAIN = "Copy all of it, or ask for it again."


def pack(files: Mapping[str, bytes]) -> str:
    """What follows `MARK`. The first file is the game's own."""
    sizes = [(name, len(content)) for name, content in files.items()]
    _check(sizes)
    listing = json.dumps(sizes, ensure_ascii=False, separators=(",", ":")).encode()
    letters = b32encode(zlib.compress(b"".join([listing, b"\n", *files.values()]), 9)).decode().rstrip("=")
    if len(letters) > limits.LINK_LETTERS:
        raise InputError(
            f"This is too much for a link, which has at most {limits.LINK_LETTERS:,} letters. Send the files."
        )
    return letters


def unpack(link: str) -> dict[str, bytes]:
    """Takes a whole address or its end. Nothing is unpacked beyond what the listing has announced."""
    stream = zlib.decompressobj()
    try:
        listing, _, body = stream.decompress(_compressed(link), _LONGEST_LISTING).partition(b"\n")
        _check(sizes := _sizes(listing))
        total = sum(size for _, size in sizes)
        body += stream.decompress(stream.unconsumed_tail, max(total - len(body), 0) + 1)
    except zlib.error:
        raise _damaged() from None
    if len(body) != total or not stream.eof:
        raise _damaged()
    files = {}
    for name, size in sizes:
        files[name], body = body[:size], body[size:]
    return files


def _compressed(link: str) -> bytes:
    """The stream knows its own end and has a checksum, so what a messenger adds can be passed over."""
    # There is room for line breaks and quotation marks.
    if len(link) > 2 * limits.LINK_LETTERS:
        raise InputError(f"This is too long for a link, which has at most {limits.LINK_LETTERS:,} letters.")
    text = re.sub(r"[^\w#-]", "", unquote(unquote(link)))
    found = re.search(r"(?ai)(?:^|#)link-(\d{1,9})-(.*)", text)
    if not found:
        raise InputError(f"This is no link to a game, or it has been cut off. {_ASK_AGAIN}")
    if (version := int(found[1])) > VERSION:
        raise InputError(
            f"This link is of version {version}, from a newer rulekit. This one reads version {VERSION}. "
            "Open it in a newer release."
        )
    if version < 1:
        raise _damaged()
    letters = re.sub("[^A-Za-z2-7]", "", found[2])
    return b32decode(letters + "A" * (-len(letters) % 8), casefold=True)


def _sizes(listing: bytes) -> list[tuple[str, int]]:
    with suppress(ValueError, TypeError, RecursionError):
        sizes = [(name, size) for name, size in json.loads(listing.decode())]
        if sizes and all(isinstance(name, str) and type(size) is int and size >= 0 for name, size in sizes):
            return sizes
    raise _damaged()


def _check(sizes: Sequence[tuple[str, int]]) -> None:
    if len(sizes) > limits.GAME_FILES:
        raise InputError(f"A link holds at most {limits.GAME_FILES} files, and this has {len(sizes):,}.")
    seen: set[str] = set()
    for name, size in sizes:
        is_sound = name.isprintable() and len(name.encode()) <= _LONGEST_NAME
        if not is_sound or any(map(_BAD_PART.search, name.split("/"))):
            shown = printable(name[:_LONGEST_NAME])
            raise InputError(f"A file in a link cannot be called `{shown}`. Its sender must rename it.")
        suffix = PurePosixPath(name).suffix.lower()
        if suffix not in _SUFFIXES or (not seen and ("/" in name or suffix != library.SUFFIX)):
            raise InputError(f"A link holds a rule file, with its bases and tables, and not `{name}`.")
        if plain(name) in seen:
            raise InputError(f"A link cannot hold two files called `{name}`.")
        if size > limits.FILE_BYTES:
            raise InputError(f"{name} is too large for a link: the limit is {limits.FILE_BYTES:,} bytes.")
        seen.add(plain(name))
    if sum(size for _, size in sizes) > limits.GAME_BYTES:
        raise InputError(f"These files are too large for a link: the limit is {limits.GAME_BYTES:,} bytes.")


def _damaged() -> InputError:
    return InputError(f"This link is cut off or damaged, as happens to long ones in messages. {_ASK_AGAIN}")
