"""Keeps each match under way from the page, in a hidden replay: its seed and answers tell every secret."""

from collections.abc import Awaitable, Callable

from attrs import evolve

from rulekit.base.errors import InputError
from rulekit.engine.replay.format import SUFFIX
from rulekit.loader import library
from rulekit.workbench.request import Json, Request
from rulekit.workbench.storage import Storage


def match_file(game: str) -> str:
    return f".{game}.playing{SUFFIX}"


async def play_stored(
    request: Request, storage: Storage, worker: Callable[[Request], Awaitable[Json]]
) -> Json:
    """Gives play.py the match, and takes it out of the response again."""
    name = match_file(request.game)
    # Where the page sends a text, the stored file does not count.
    texts = request.fields.get("texts", {})
    stamps = {file: stamp for file, stamp in storage.stamps().items() if file not in texts}
    saved, version = _read(storage, name)
    response = await worker(evolve(request, fields={**request.fields, "saved": saved, "stamps": stamps}))
    if export := response.pop("export", ""):
        response["name"] = storage.save_beside(request.game.removesuffix(library.SUFFIX) + SUFFIX, export)
    if text := response.pop("saved", ""):
        if _read(storage, name) != (saved, version):
            # Another tab has moved meanwhile, and comes first.
            return await play_stored(request, storage, worker)
        try:
            storage.save(name, text, version)
            storage.unwritten.pop(name, None)
        except InputError as error:
            storage.unwritten[name] = text
            response["warning"] = f"This game lasts only while the workbench runs. {error}"
    return response


def _read(storage: Storage, name: str) -> tuple[str, str | None]:
    try:
        stored = storage.read(name)
    except InputError:
        return storage.unwritten.get(name, ""), None
    return storage.unwritten.get(name, stored.text), stored.version
