"""What `rulekit publish` refuses, and the files that go into a site and out of it. None needs a network."""

import io
import zipfile
from base64 import b64decode, b64encode

import pytest

from rulekit.hosts.browser import archives
from rulekit.hosts.browser.worker import answer, respond_now
from rulekit.hosts.publishing import packages
from rulekit.hosts.publishing.games import named_files
from rulekit.workbench.storage import MemoryStorage

MINE = 'variant "Mine" of pig\nset goal = 20\n'


def test_with_no_network_it_says_so_and_writes_nothing(cli, folder, monkeypatch):
    monkeypatch.setattr(packages, "cache_folder", lambda: folder / "cache")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    ran = cli("publish", "--out", "site")
    assert ran.code == 2 and "needs a network" in ran.err and "nothing was written" in ran.err
    assert [path.name for path in folder.rglob("*")] == ["cache"]


def test_a_folder_that_is_not_ours_is_left_as_it_is(cli, write, folder):
    write("site/index.html", "Mine.")
    ran = cli("publish", "--out", "site")
    assert ran.code == 2 and "did not make" in ran.err
    assert [path.read_text() for path in (folder / "site").iterdir()] == ["Mine."]


@pytest.mark.parametrize(
    ("games", "words"),
    [
        (["wrong.rules"], "gaol"),
        (["nothing"], "nothing"),
        (["c/pig.rules"], "has a game called `pig` already"),
        (["a/mine.rules", "b/Mine.rules"], "has a game called `mine` already"),
        (["a/mine.rules+b/Mine.rules"], "not one file"),
    ],
)
def test_a_game_that_cannot_stand_on_the_shelf_is_refused(cli, write, folder, games, words):
    for name in ("c/pig.rules", "a/mine.rules", "b/Mine.rules"):
        write(name, MINE)
    write("wrong.rules", MINE.replace("goal", "gaol"))
    ran = cli("publish", *games, "--out", "site")
    assert ran.code == 2 and words in ran.err and not (folder / "site").exists()


def test_a_named_game_brings_its_base_and_tables_and_nothing_else(write):
    write(
        "private/base.rules",
        'variant "Base" of pig\ncards extras from "tables/extras.csv"\npile more of extras',
    )
    write("private/tables/extras.csv", "name,size\nOne,1\n")
    write("private/diary.csv", "secret")
    top = write("private/Top.rules", 'variant "Top" of base')
    assert sorted(named_files([top, "pig", top])) == ["1/base.rules", "1/tables/extras.csv", "1/top.rules"]


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def upload(storage, files):
    return respond_now(
        {"ask": "upload", "files": [[n, b64encode(c).decode()] for n, c in files.items()]}, storage
    )


def test_all_files_go_out_and_come_back_whole():
    files = {
        "a.rules": b"\xff",
        "t/b.xlsx": b"\0",
        ".a.rules.playing.replay.json": b"{}",
        ".c.rules.1.deleted": b"",
    }
    content = b64decode(respond_now({"ask": "download"}, MemoryStorage(files))["zip"])
    assert upload(storage := MemoryStorage({}), {"all.zip": content}) == {"added": 4, "notes": []}
    assert storage.files == files
    assert upload(storage, {"all.zip": content}) == {"added": 0, "notes": []}


def test_an_upload_replaces_nothing_and_says_what_it_left_out():
    storage = MemoryStorage({"a.rules": b"old", ".pig.playing.replay.json": b"old"})
    inside = dict.fromkeys(
        ["A.rules", ".pig.playing.replay.json", "../up.rules", "x.py", ".DS_Store"], b"new"
    )
    found = upload(
        storage, {"f.zip": zipped({f"games/{n}": c for n, c in inside.items()} | {"__MACOSX/x": b""})}
    )
    assert storage.files == {"a.rules": b"old", ".pig.playing.replay.json": b"old", "A-2.rules": b"new"}
    assert [note.split()[0] for note in found["notes"]] == [
        "You",
        ".pig.playing.replay.json",
        "../up.rules",
        "x.py",
    ]


@pytest.mark.parametrize(
    ("content", "words"), [(b"PK?", "damaged"), (zipped({"a.csv": bytes(1001)}), "more than")]
)
def test_a_damaged_or_huge_zip_file_adds_nothing(monkeypatch, content, words):
    monkeypatch.setattr(archives, "MOST_BYTES", 1000)
    assert words in upload(storage := MemoryStorage({}), {"a.rules": b"a", "b.zip": content})["error"]
    assert storage.files == {}


def test_a_worker_gives_back_only_what_has_changed():
    _, changed = answer('{"ask": "save", "name": "new.rules", "text": "new"}', {"old.rules": b"old"})
    assert changed == {"new.rules": b"new"}
