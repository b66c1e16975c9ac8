"""Renames, copies and deletes the user's rule files, and brings them back. Tables are never touched."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath

from rulekit.base.errors import InputError
from rulekit.editor.rule_text import RuleText
from rulekit.loader import library
from rulekit.syntax.paths import plain
from rulekit.syntax.tree import Node
from rulekit.view.wording import listed
from rulekit.workbench.request import Json, Request
from rulekit.workbench.shelf import file_name_for
from rulekit.workbench.storage import Storage, Stored
from rulekit.workbench.stored_matches import match_file

_STRING = r'"(?:[^"\\]|\\.)*"'
_GAME_OF_REPLAY = re.compile(rf'"game"\s*:\s*(?:{_STRING}|\[(?:\s*{_STRING}\s*,?)*\s*\])')


def _own(request: Request, storage: Storage) -> tuple[str, Stored]:
    name = request.get("name", str)
    if name not in storage.rule_files():
        raise InputError(f"There is no rule file `{name}` in this folder.")
    if (storage.folder / name).is_symlink():
        raise InputError(f"{name} is a link to another file, and is left as it is.")
    return name, storage.read(name)


def _title(text: RuleText) -> Node | None:
    return next((head[0] for head in text.find("game", "variant")), None)


def _retitled(request: Request, text: str) -> tuple[str, str]:
    """The new title, and the text that has it."""
    if not (title := " ".join(request.get("title", str).split())) or not title.isprintable():
        raise InputError("Give it a name.")
    old = _title(found := RuleText(text))
    return title, found.replaced(old.span, library.quoted(title)).text if old else text


def _naming(text: RuleText, name: str) -> list[Node]:
    """Where the head of a variant names that file as a base."""
    return [
        node
        for base, node in text.bases().items()
        if plain(library.with_suffix(Path(base).as_posix())) == plain(name)
    ]


def _built_on(name: str, storage: Storage) -> Iterator[tuple[str, Stored]]:
    for other in storage.rule_files():
        with suppress(InputError):
            if other != name and _naming(RuleText((stored := storage.read(other)).text), name):
                yield other, stored


def _rebased(written: str, old: str, new: str) -> str:
    text = RuleText(written)
    for node in _naming(text, old):
        text = text.replaced(node.span, library.as_base(new[: -len(library.SUFFIX)]))
    return text.text


def _rename(request: Request, storage: Storage) -> Json:
    """The file's name follows the title, unless `to` gives it. `unsaved` has the files with drafts.

    `back` is the request that undoes it.
    """
    name, stored = _own(request, storage)
    title, text = _retitled(request, stored.text)
    to = request.get("to", str) if "to" in request.fields else file_name_for(title)
    if Path(to).name != to or not to.lower().endswith(library.SUFFIX):
        raise InputError(f"`{to}` is not the name of a rule file.")
    to = name if plain(to) == plain(name) else storage.free_name(to)
    others = dict(_built_on(name, storage)) if to != name else {}
    if unsaved := [other for other in others if other in request.get("unsaved", list)]:
        raise InputError(
            f"First save or discard the changes to {listed(unsaved)}, which builds on this file."
        )
    storage.save(name, text, stored.version)
    if to != name:
        _move_with_users(storage, name, to, others, before=stored)
    old = _title(RuleText(stored.text))
    return {"name": to, "back": {"name": to, "to": name, "title": old.string if old else title}}


def _move_with_users(storage: Storage, name: str, to: str, others: dict[str, Stored], before: Stored) -> None:
    """If a file that builds on it cannot be written, all is put back."""

    def restore(file: str, text: str) -> None:
        storage.save(file, text, storage.read(file).version)

    with ExitStack() as rollback:
        rollback.callback(restore, name, before.text)
        storage.move(name, to)
        rollback.callback(storage.move, to, name)
        for other, stored in others.items():
            storage.save(other, _rebased(stored.text, name, to), stored.version)
            rollback.callback(restore, other, stored.text)
        if storage.read(match_file(to)).version is None:
            storage.move(match_file(name), match_file(to))
            rollback.callback(storage.move, match_file(to), match_file(name))
        for replay in [*storage.replays(), match_file(to)]:
            if (stored := _readable(storage, replay)).text != (
                text := _replay_of(stored.text, replay, name, to, storage)
            ):
                storage.save(replay, text, stored.version)
                rollback.callback(restore, replay, stored.text)
        rollback.pop_all()
    if match := storage.unwritten.pop(match_file(name), None):
        storage.unwritten[match_file(to)] = match
    for hidden in storage.deleted():
        with suppress(InputError, UnicodeDecodeError):
            if (text := _rebased(old := storage.read_deleted(hidden), name, to)) != old:
                storage.rewrite_deleted(hidden, text)


def _readable(storage: Storage, name: str) -> Stored:
    with suppress(InputError):
        return storage.read(name)
    return Stored()


def _replay_of(text: str, replay: str, old: str, new: str, storage: Storage) -> str:
    """The replay's text, with the rule file's new name. One of that name in another folder is not meant."""

    def renamed(string: re.Match[str]) -> str:
        with suppress(ValueError):
            part = json.loads(string[0])
            is_other = storage.sources({}).is_file(Path(replay).parent / part)
            if plain(file := PurePosixPath(part).name) == plain(old) and not is_other:
                return json.dumps(part.removesuffix(file) + new, ensure_ascii=False)
        return string[0]

    return _GAME_OF_REPLAY.sub(lambda game: re.sub(_STRING, renamed, game[0]), text, count=1)


def _copy(request: Request, storage: Storage) -> Json:
    name, stored = _own(request, storage)
    title, text = _retitled(request, stored.text)
    # A variant may have the name of its shipped base. Beside it, that name would mean the variant.
    if _naming(RuleText(text), name):
        raise InputError(f"{name} has the name of the game that it builds on. Rename it first.")
    storage.save(copy := storage.free_name(file_name_for(title)), text, None)
    return {"name": copy}


def _delete(request: Request, storage: Storage) -> Json:
    name = request.get("name", str)
    if name not in storage.rule_files() or (storage.folder / name).is_symlink():
        _own(request, storage)
    if others := [other for other, _ in _built_on(name, storage)]:
        raise InputError(f"{name} stays, as {listed(others)} cannot be played without it.")
    return {"deleted": storage.delete(name, match_file(name))}


def _deleted(_: Request, storage: Storage) -> Json:
    def title(hidden: str, name: str) -> str:
        with suppress(InputError, UnicodeDecodeError):
            return found.string if (found := _title(RuleText(storage.read_deleted(hidden)))) else name
        return name

    return {
        "deleted": [
            {"deleted": h, "name": name, "title": title(h, name)} for h, name in storage.deleted().items()
        ]
    }


def _brought_back(hidden: str, storage: Storage) -> str:
    """With the deleted files that it builds on."""
    name = storage.free_name(storage.deleted().get(hidden, "gone.rules"))
    storage.bring_back(hidden, name, match_file(name))
    text = RuleText(_readable(storage, name).text)
    for other, was in reversed(storage.deleted().items()):
        if _naming(text, was) and storage.free_name(was) == was and other in storage.deleted():
            _brought_back(other, storage)
    return name


HANDLERS: dict[str, Callable[[Request, Storage], Json]] = {
    "rename": _rename,
    "copy": _copy,
    "delete": _delete,
    "deleted": _deleted,
    "bring_back": lambda request, storage: {"name": _brought_back(request.get("deleted", str), storage)},
}
