"""The workbench's back end: one function from a request to a response, both plain data."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from rulekit.base.errors import InputError, RulekitError
from rulekit.workbench import (
    board_edits,
    card_edits,
    checks,
    control_edits,
    controls,
    editor,
    files,
    house_rules,
    own_files,
    play,
    replays,
    rulebook,
    shelf,
    spreadsheets,
)
from rulekit.workbench.builder import requests as builder
from rulekit.workbench.links import opening, sharing
from rulekit.workbench.request import Handler, Json, Request
from rulekit.workbench.storage import Storage
from rulekit.workbench.stored_matches import play_stored

# These load rules, which may be endless. They can read the storage, and cannot change it.
HANDLERS: Mapping[str, Handler] = {
    name: handler
    for module in (
        shelf,
        editor,
        controls,
        control_edits,
        house_rules,
        board_edits,
        card_edits,
        spreadsheets,
        builder,
        checks,
        rulebook,
        play,
        replays,
        sharing,
        opening,
    )
    for name, handler in module.HANDLERS.items()
}
_ABOUT_FILES = files.HANDLERS | own_files.HANDLERS
# These store what a worker has worked out.
_STORING = {"play": play_stored, "open_link": opening.open_link}


def compute(request: Request) -> Json:
    """What a host's worker calls. To kill it at any moment loses nothing."""
    try:
        return HANDLERS[request.get("ask", str)](request)
    except RulekitError as error:
        return {"error": str(error)}


async def _compute_here(request: Request) -> Json:
    return compute(request)


async def respond(
    fields: Mapping[str, Any], storage: Storage, worker: Callable[[Request], Awaitable[Json]] = _compute_here
) -> Json:
    """`ask` names the handler, and `texts` has unsaved files that lie over the stored ones.

    Whatever is wrong with the request or the rules comes back as `error`. Only `worker` is ever awaited,
    so neither a cancellation nor another request can come between a look at a file and its saving.
    """
    try:
        ask, texts, known = fields.get("ask"), fields.get("texts", {}), [*_ABOUT_FILES, *HANDLERS]
        if ask not in known:
            raise InputError(f"`ask` must be one of: {', '.join(known)}.")
        if not isinstance(texts, dict) or not all(isinstance(text, str) for text in texts.values()):
            raise InputError("`texts` must give the text of each file by its name.")
        if ask == "replay" and "text" not in fields:
            fields = {**fields, "text": files.replay_text(fields.get("name"), storage)}
        request = Request(fields, storage.sources(texts))
        if ask in _ABOUT_FILES:
            return _ABOUT_FILES[ask](request, storage)
        return await (_STORING[ask](request, storage, worker) if ask in _STORING else worker(request))
    except RulekitError as error:
        return {"error": str(error)}
