"""Answers the page's requests in one worker. The files come with each request, and what changed goes back."""

import gc
import io
import json
import lzma
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from importlib import invalidate_caches
from types import FrameType
from typing import Any
from zipfile import ZipFile

from rulekit.backends.wasm.host import WasmUnavailable
from rulekit.base.errors import RulekitError
from rulekit.base.resources import shipped_folder
from rulekit.base.stack import collect_seldom
from rulekit.conform.suite import run_suite
from rulekit.hosts.browser import archives
from rulekit.workbench import api, shelf
from rulekit.workbench.request import Json, Request
from rulekit.workbench.storage import MemoryStorage

LIBRARIES = shipped_folder("spec").parents[1]


class PackMissing(KeyboardInterrupt):
    """It ends the request, and nothing on the way takes it for a fault of the rules or of a file."""


class PackFinder:
    """Unpacks a library when it is first imported. `packs` has the address of each."""

    def __init__(self, packs: Mapping[str, str], fetch: Callable[[str], Any]) -> None:
        self._packs, self._fetch = dict(packs), fetch

    def find_spec(self, name: str, *_: object) -> None:
        if name not in self._packs:
            return
        if not (content := self._fetch(self._packs[name])):
            raise PackMissing(f"This needs {name}, which this browser does not have yet. Try again online.")
        ZipFile(io.BytesIO(lzma.decompress(content.to_bytes()))).extractall(LIBRARIES)
        del self._packs[name]
        invalidate_caches()


def start(packs: Mapping[str, str], fetch: Callable[[str], Any]) -> None:
    collect_seldom()
    sys.meta_path.insert(0, PackFinder(packs, fetch))
    signal.signal(signal.SIGINT, _cancel)


def _cancel(_: int, frame: FrameType | None) -> None:
    """Half a library cannot be imported again. The signal is repeated until it is heard."""
    if not any("importlib" in caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame)):
        raise KeyboardInterrupt


def warming_up() -> Iterator[bool]:
    """In short steps, between which a request may come."""
    games = shelf.shipped()
    yield True
    # The first check also loads Hypothesis and reads the prelude.
    run_suite(min(games.values(), key=lambda game: len(game.parts.cards) + len(game.rules)), games=4)
    gc.freeze()


def answer(request: str, files: Mapping[str, Any]) -> tuple[str, dict[str, bytes | None]]:
    """The response as JSON, and each file that it wrote or, with None, removed."""
    before = {name: bytes(content) for name, content in files.items()}
    storage = MemoryStorage(before)
    try:
        response = respond_now(json.loads(request), storage)
    except PackMissing as error:
        return json.dumps({"error": str(error)}), {}
    except (WasmUnavailable, MemoryError) as error:
        # A module gets its memory at its first call, when it is too late to play in Python.
        return json.dumps({"error": f"This browser had no room for that ({error}). Close other tabs."}), {}
    except Exception as error:
        traceback.print_exc()
        bug = {"error": f"rulekit has a bug here ({error!r}). The browser's console tells more."}
        return json.dumps(bug), {}
    after = storage.files
    changed = {name: after.get(name) for name in {*before, *after} if before.get(name) != after.get(name)}
    return json.dumps(response), changed


def respond_now(fields: Json, storage: MemoryStorage) -> Json:
    if handler := archives.HANDLERS.get(fields["ask"]):
        try:
            return handler(Request(fields, storage.sources({})), storage)
        except RulekitError as error:
            return {"error": str(error)}
    # With no worker to wait for, it needs no event loop.
    try:
        api.respond(fields, storage).send(None)
    except StopIteration as end:
        return dict(end.value)
    raise AssertionError("the response waits for something")
