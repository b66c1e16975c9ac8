"""The workbench's back end: one function from a request to a response, both plain data.

It changes no file of the user's. The server runs it in processes that can be killed.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rulekit.base.errors import InputError, LoadError, RulekitError
from rulekit.loader.file_sources import MemorySources
from rulekit.workbench import acts, checks, controls, play, reading, services, shelf
from rulekit.workbench.query import Handler, Json, Query

HANDLERS: Mapping[str, Handler] = {
    name: handler
    for module in (shelf, services, controls, acts, checks, reading, play)
    for name, handler in module.HANDLERS.items()
}


def respond(request: Mapping[str, Any], folder: Path | None = None) -> Json:
    """`ask` names the handler, and `texts` has files that lie over those in `folder`.

    Whatever is wrong with the request or the rules comes back as `error`.
    """
    try:
        ask, texts = request.get("ask"), request.get("texts", {})
        if not isinstance(ask, str) or ask not in HANDLERS:
            raise InputError(f"`ask` must be one of: {', '.join(HANDLERS)}.")
        if not isinstance(texts, dict) or not all(isinstance(text, str) for text in texts.values()):
            raise InputError("`texts` must give the text of each file by its name.")
        return HANDLERS[ask](Query(request, MemorySources(texts, folder=folder)))
    except RulekitError as error:
        found = error.diagnostics if isinstance(error, LoadError) else ()
        return {"error": str(error), "diagnostics": [diagnostic.as_json() for diagnostic in found]}
