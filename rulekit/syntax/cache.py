"""Keeps parsed files, so that a base is not parsed again for each variant and each command."""

import hashlib
import os
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path

from rulekit.base.files import write_over
from rulekit.base.resources import cache_folder, shipped_folder
from rulekit.base.spans import SourceFile
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.parser import parse
from rulekit.syntax.tree import Node

Parsed = tuple[SourceFile, list[Node]]

_FILES_KEPT, _LONGEST_KEPT = 16, 100_000
_sound_files: dict[object, Parsed] = {}


def parsed_once(file: SourceFile, mistakes: Mistakes) -> Parsed:
    """The nodes, and the equal file that they point into. Only a sound file is kept."""
    key = (file.path, file.name, file.text)
    parsed = _sound_files.pop(key, None) or _from_disk(file)
    if parsed is None:
        parsed = file, parse(file, mistakes)
        if mistakes.found or len(file.text) > _LONGEST_KEPT:
            return parsed
        _to_disk(parsed)
    _sound_files[key] = parsed
    for oldest in list(_sound_files)[:-_FILES_KEPT]:
        _sound_files.pop(oldest, None)
    return parsed


def _place_on_disk(file: SourceFile) -> Path | None:
    """Only shipped files get one: they are few, and a user's text should not linger in a cache."""
    if not (file.path and file.path.is_relative_to(shipped_folder("spec"))):
        return None
    return cache_folder() / f"tree-{hashlib.sha256(os.fsencode(file.path)).hexdigest()[:16]}"


@cache
def _parser_stamp() -> bytes:
    """Changes with the grammar and with the code that makes nodes."""
    here = Path(__file__).parent
    sources = [
        shipped_folder("grammars") / "rules.lark",
        here.parent / "base" / "spans.py",
        *sorted(here.glob("*.py")),
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


def _stamp(file: SourceFile) -> bytes:
    return hashlib.sha256(_parser_stamp() + file.text.encode()).digest()


def _from_disk(file: SourceFile) -> Parsed | None:
    # A damaged pickle can raise nearly anything, and costs only the time to parse again.
    with suppress(Exception):
        if (place := _place_on_disk(file)) and (data := place.read_bytes()).startswith(stamp := _stamp(file)):
            parsed: Parsed = pickle.loads(data[len(stamp) :])
            return parsed
    return None


def _to_disk(parsed: Parsed) -> None:
    with suppress(OSError):
        if place := _place_on_disk(parsed[0]):
            write_over(place, _stamp(parsed[0]) + pickle.dumps(parsed))
