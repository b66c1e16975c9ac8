"""Keeps each game under way on the server's side, since its seed and its answers tell every secret."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

from rulekit.base.errors import InputError
from rulekit.engine.replay.format import SUFFIX
from rulekit.loader import library
from rulekit.workbench.folder import Folder
from rulekit.workbench.query import Json


class GamesUnderWay:
    """One for each game, in a hidden replay in the folder, or in memory if that cannot be written."""

    def __init__(self, folder: Folder, ask: Callable[[Json], Awaitable[Json]]) -> None:
        self._folder, self._ask = folder, ask
        self._unwritten: dict[str, str] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def play(self, request: Json) -> Json:
        """Asks play.py, and takes the game itself out of its response."""
        if not isinstance(game := request.get("game"), str):
            raise InputError("The request needs `game`, as text.")
        name = f".{game}.playing{SUFFIX}"
        async with self._locks[name]:
            saved, version = self._read(name)
            # Where the page sends a text, the file on disk does not count.
            texts = request["texts"] if isinstance(request.get("texts"), dict) else {}
            stamps = {key: stamp for key, stamp in self._folder.stamps().items() if key not in texts}
            own = {"ask": "play", "saved": saved, "stamps": stamps}
            response = await self._ask({**request, **own})
            if export := response.pop("export", ""):
                response["name"] = self._folder.save_beside(
                    game.removesuffix(library.SUFFIX) + SUFFIX, export
                )
            if text := response.pop("saved", ""):
                try:
                    self._folder.save(name, text, version)
                    self._unwritten.pop(name, None)
                except InputError as error:
                    self._unwritten[name] = text
                    response["warning"] = f"This game lasts only while the workbench runs. {error}"
        return response

    def _read(self, name: str) -> tuple[str, str | None]:
        try:
            stored = self._folder.read(name)
        except InputError:
            return self._unwritten.get(name, ""), None
        return self._unwritten.get(name, stored.text), stored.version
