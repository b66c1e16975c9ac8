"""The storage on disk and the one in memory behave alike, and a worker can lose nothing of either."""

import asyncio
from random import Random

import pytest

from rulekit.base import limits
from rulekit.workbench.api import compute, respond
from rulekit.workbench.storage import DiskStorage, MemoryStorage

FILES = {
    "Mine.rules": b'variant "Mine" of pig\r\nset goal = 20\r\n',
    "old.rules": "# Käfer\n".encode("utf-16"),
    "tables/cards.csv": b"name\nace\n",
    "notes.txt": b"theirs",
    "binary.csv": b"\0\1\0\0\0\2\0",
    "huge.rules": b"#" * (limits.FILE_BYTES + 1),
    "folder.rules/inside.rules": b"",
    "game.replay.json": b"the seed",
}
NAMES = [
    *FILES,
    "mine.RULES",
    "new.rules",
    "new.csv",
    "folder.rules",
    "tables/new.csv",
    "../up.rules",
    "/a.rules",
    "",
]
SEATS = [{"name": "Anna"}, {"name": "Ben"}]


def on_disk(folder):
    for name, content in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return DiskStorage(folder)


@pytest.fixture(params=["disk", "memory"])
def storage(request, tmp_path):
    return on_disk(tmp_path) if request.param == "disk" else MemoryStorage(FILES)


def ask(storage, name, /, **request):
    return asyncio.run(respond({"ask": name, **request}, storage))


@pytest.mark.parametrize("seed", range(3))
def test_both_give_the_same_answers_and_end_with_the_same_files(tmp_path, seed):
    disk, memory, luck, seen = on_disk(tmp_path), MemoryStorage(FILES), Random(seed), set()
    for _ in range(150):
        name, text = luck.choice(NAMES), luck.choice(["", "a\n", "ä,b\n", "#" * (limits.FILE_BYTES + 1)])
        version = luck.choice([None, "stale", ask(disk, "read", name=name).get("version")])
        act = luck.choice(["read", "save", "save", "save_beside"])
        answers = [ask(each, act, name=name, text=text, version=version) for each in (disk, memory)]
        assert answers[0] == answers[1], (act, name)
        seen |= answers[0].keys()
    assert seen == {"text", "version", "conflict", "name", "error"}
    assert (disk.rule_files(), disk.stamps().keys()) == (memory.rule_files(), memory.stamps().keys())
    written = {p.relative_to(tmp_path).as_posix(): p.read_bytes() for p in tmp_path.rglob("*") if p.is_file()}
    assert written == memory.files


def test_what_is_saved_is_loaded_and_watched(storage):
    before, read = ask(storage, "folder")["stamps"], ask(storage, "read", name="mine.rules")
    ask(storage, "save", name="mine.rules", text='variant "Yours" of pig\n', version=read["version"])
    assert {name for name, _ in before.items() ^ ask(storage, "folder")["stamps"].items()} == {"Mine.rules"}
    assert ask(storage, "mistakes", game="Mine.rules")["title"] == "Yours"
    unsaved = {"Mine.rules": 'variant "Unsaved" of pig\n'}
    assert ask(storage, "mistakes", game="Mine.rules", texts=unsaved)["title"] == "Unsaved"


def test_a_match_is_stored_where_the_page_can_neither_read_nor_forge_it(storage):
    version = ask(storage, "play", game="pig", act="new", seats=SEATS)["version"]
    assert ask(storage, "play", game="pig", act="look", saved="forged")["version"] == version
    for name in (ask(storage, "play", game="pig", act="save")["name"], ".pig.playing.replay.json"):
        assert "seed" in storage.read(name).text
        for act in ("read", "save", "save_beside"):
            assert "tells every secret" in ask(storage, act, name=name, text="")["error"]


def test_a_save_waits_for_no_worker_and_a_cancelled_move_changes_nothing(storage):
    async def endless(request):
        compute(request)
        await asyncio.Event().wait()

    async def cancelled_at_once(**fields):
        task = asyncio.ensure_future(respond(fields, storage, endless))
        await asyncio.sleep(0)
        return task.cancel()

    assert not asyncio.run(cancelled_at_once(ask="save", name="new.rules", text="kept"))
    assert storage.read("new.rules").text == "kept"
    version = ask(storage, "play", game="pig", act="new", seats=SEATS)["version"]
    assert asyncio.run(cancelled_at_once(ask="play", game="pig", act="turn", version=version))
    assert ask(storage, "play", game="pig", act="look")["version"] == version


def test_of_two_tabs_that_move_at_once_only_one_does(storage):
    async def slow(request):
        await asyncio.sleep(0)
        return compute(request)

    async def both():
        return await asyncio.gather(respond(move, storage, slow), respond(move, storage, slow))

    version = ask(storage, "play", game="pig", act="new", seats=SEATS)["version"]
    move = {"ask": "play", "game": "pig", "act": "turn", "version": version}
    first, second = asyncio.run(both())
    assert version != first["version"] == second["version"] and "warning" not in second
