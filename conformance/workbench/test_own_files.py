"""The shelf renames, copies and deletes, and loses nothing."""

import pytest

from conformance.workbench.test_storage import SEATS, ask
from rulekit.base.errors import InputError
from rulekit.workbench.storage import DiskStorage, MemoryStorage

FILES = {
    "mine.rules": b'variant "Mine" of pig  # Ours.\r\nset goal = 20\r\ncards spare from "mine.csv"\r\n',
    "mine.csv": b"name\nace\n",
    "more.rules": b'variant "More" of "Mine.rules"\n',
}


@pytest.fixture(params=["disk", "memory"])
def storage(request, tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    return DiskStorage(tmp_path) if request.param == "disk" else MemoryStorage(FILES)


def titles(storage):
    return {name: ask(storage, "mistakes", game=name)["title"] for name in storage.rule_files()}


def begin(storage, game):
    version = ask(storage, "play", game=game, act="new", seats=SEATS)["version"]
    return ask(storage, "play", game=game, act="turn", version=version)["story"]


def test_a_renamed_file_keeps_its_variants_tables_match_and_replays(storage):
    story = begin(storage, "mine.rules")
    replay = ask(storage, "play", game="mine.rules", act="save")["name"]
    before = storage.read("mine.rules")
    assert (
        "more.rules" in ask(storage, "rename", name="mine.rules", title="X", unsaved=["more.rules"])["error"]
    )
    renamed = ask(storage, "rename", name="mine.rules", title="More", unsaved=[])
    assert titles(storage) == {"more-2.rules": "More", "more.rules": "More"}
    assert ask(storage, "play", game="more-2.rules", act="look")["story"] == story
    assert "stepper" in ask(storage, "replay", name=replay, reveals=True), replay
    ask(storage, "rename", **renamed["back"], unsaved=[])
    assert (titles(storage), storage.read("mine.rules")) == (
        {"mine.rules": "Mine", "more.rules": "More"},
        before,
    )


def test_a_rename_that_cannot_be_finished_changes_nothing(storage, monkeypatch):
    replace = storage._replace

    def refusing(path, content):
        if path.name == "more.rules":
            raise InputError("The disk is full.")
        replace(path, content)

    monkeypatch.setattr(storage, "_replace", refusing)
    assert ask(storage, "rename", name="mine.rules", title="New", unsaved=[]) == {
        "error": "The disk is full."
    }
    assert titles(storage) == {"mine.rules": "Mine", "more.rules": "More"}


def test_a_copy_replaces_nothing(storage):
    copies = [ask(storage, "copy", name="mine.rules", title="Mine")["name"] for _ in range(2)]
    assert copies == ["mine-2.rules", "mine-3.rules"] and all(titles(storage).values())


def test_a_deleted_file_comes_back_with_its_base_and_its_match(storage):
    assert "more.rules cannot be played" in ask(storage, "delete", name="mine.rules")["error"]
    story = begin(storage, "more.rules")
    hidden = ask(storage, "delete", name="more.rules")["deleted"]
    ask(storage, "rename", name="mine.rules", title="Base", unsaved=[])
    ask(storage, "delete", name="base.rules")
    assert (storage.rule_files(), storage.replays(), [*storage.stamps()]) == ([], [], ["mine.csv"])
    assert [found["title"] for found in ask(storage, "deleted")["deleted"]] == ["Base", "More"]
    assert "error" in ask(storage, "read", name=f"{hidden}-match")
    ask(storage, "bring_back", deleted=hidden)
    assert titles(storage) == {"base.rules": "Base", "more.rules": "More"}
    assert ask(storage, "play", game="more.rules", act="look")["story"] == story
    assert "no longer" in ask(storage, "bring_back", deleted=hidden)["error"]
