"""The requests that list, watch, read and save the user's files."""

from collections.abc import Callable

from attrs import asdict

from rulekit.base.errors import InputError
from rulekit.engine.replay.format import SUFFIX as REPLAY
from rulekit.workbench.request import Json, Request
from rulekit.workbench.storage import SaveConflict, Storage


def _name(request: Request) -> str:
    if (name := request.get("name", str)).lower().endswith(REPLAY):
        raise InputError("A replay tells every secret, so the page neither reads nor changes one.")
    return name


def _folder(_: Request, storage: Storage) -> Json:
    about = {"id": storage.id, "name": storage.folder.name, "has_deleted": bool(storage.deleted())}
    return {**about, "files": storage.rule_files(), "stamps": storage.stamps()}


def _replays(_: Request, storage: Storage) -> Json:
    return {"replays": storage.replays()}


def replay_text(name: object, storage: Storage) -> str:
    """For the worker, and never for the page."""
    if name not in storage.replays():
        raise InputError(f"The workbench's folder has no replay `{name}`.")
    return storage.read(str(name)).text


def _read(request: Request, storage: Storage) -> Json:
    return asdict(storage.read(_name(request)))


def _save(request: Request, storage: Storage) -> Json:
    try:
        return asdict(storage.save(_name(request), request.get("text", str), request.fields.get("version")))
    except SaveConflict:
        return {"conflict": _read(request, storage)}


def _save_beside(request: Request, storage: Storage) -> Json:
    return {"name": storage.save_beside(_name(request), request.get("text", str))}


HANDLERS: dict[str, Callable[[Request, Storage], Json]] = {
    "folder": _folder,
    "replays": _replays,
    "read": _read,
    "save": _save,
    "save_beside": _save_beside,
}
