"""The requests that list, watch, read and save the user's files."""

from collections.abc import Callable

from attrs import asdict

from rulekit.base.errors import InputError
from rulekit.engine.replay.format import SUFFIX as REPLAY
from rulekit.workbench.query import Json, Query
from rulekit.workbench.storage import SaveConflict, Storage


def _name(query: Query) -> str:
    if (name := query.get("name", str)).lower().endswith(REPLAY):
        raise InputError("A replay tells every secret, so the page neither reads nor changes one.")
    return name


def _folder(_: Query, storage: Storage) -> Json:
    name = storage.folder.name
    return {"id": storage.id, "name": name, "files": storage.rule_files(), "stamps": storage.stamps()}


def _read(query: Query, storage: Storage) -> Json:
    return asdict(storage.read(_name(query)))


def _save(query: Query, storage: Storage) -> Json:
    try:
        return asdict(storage.save(_name(query), query.get("text", str), query.request.get("version")))
    except SaveConflict:
        return {"conflict": _read(query, storage)}


def _save_beside(query: Query, storage: Storage) -> Json:
    return {"name": storage.save_beside(_name(query), query.get("text", str))}


HANDLERS: dict[str, Callable[[Query, Storage], Json]] = {
    "folder": _folder,
    "read": _read,
    "save": _save,
    "save_beside": _save_beside,
}
