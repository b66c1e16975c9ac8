"""A file is written whole or not at all, and a full disk is a message."""

import codecs
import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulekit.base.errors import InputError
from rulekit.base.files import write_all_new, write_beside, write_new, write_over


def rulekit(*words, stderr=subprocess.PIPE, **options):
    command = [sys.executable, "-m", "rulekit", *words]
    return subprocess.run(command, stdin=subprocess.DEVNULL, stderr=stderr, timeout=60, **options)


def names():
    return [path.name for path in Path().iterdir()]


def fails(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("write", [write_new, write_beside])
def test_a_failed_write_leaves_nothing_in_the_way(folder, monkeypatch, write):
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fails(errno.ENOSPC))
        with pytest.raises(InputError, match=r"Cannot write a\.txt: No space left"):
            write(Path("a.txt"), "text")
    assert names() == []
    assert write(Path("a.txt"), "text").read_text() == "text" and names() == ["a.txt"]


@pytest.mark.parametrize(
    "command",
    ["vectors pig --games 20 --out v.jsonl", "simulate pig --games 5 --save-longest long.json"],
)
def test_a_command_can_be_repeated_after_its_write_was_cut_short(folder, cli, monkeypatch, command):
    resource = pytest.importorskip("resource")
    # Python would cut its own bytecode short too, and fail on it ever after.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    ran = rulekit(*command.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)))
    assert ran.returncode == 2 and ran.stderr.startswith(b"Cannot write") and names() == []
    assert cli(*command.split()).code == 0


def test_of_several_files_all_are_written_or_none(write):
    write("taken", "not a folder")
    with pytest.raises(InputError, match="folder cannot be made"):
        write_all_new({Path("first.txt"): "1", Path("taken/second.txt"): "2"})
    assert names() == ["taken"]


def test_a_failed_replacement_leaves_the_old_file(write, monkeypatch):
    path = Path(write("a.txt", "old"))
    monkeypatch.setattr(Path, "replace", fails(errno.EIO))
    with pytest.raises(OSError):
        write_over(path, b"new")
    assert names() == ["a.txt"] and path.read_text() == "old"


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_that_appears_during_the_write_is_not_replaced(folder, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(os, "link", fails(errno.EPERM))
    monkeypatch.setattr(os, "fsync", lambda _: Path("a.txt").write_text("theirs"))
    assert write_beside(Path("a.txt"), "ours") == Path("a-2.txt")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "a.txt": "theirs",
        "a-2.txt": "ours",
    }


def test_a_new_file_has_the_usual_permissions(write):
    assert write_new(Path("a.txt"), "").stat().st_mode == Path(write("b.txt", "")).stat().st_mode


@pytest.mark.parametrize(
    ("name", "text", "marked"),
    [
        ("a.csv", "Käfer", True),
        ("A.CSV", "\ufeffKäfer", True),
        ("a.csv", "bug", False),
        ("a.json", "ä", False),
    ],
)
def test_csv_beyond_ascii_is_marked_for_excel(folder, name, text, marked):
    expected = codecs.BOM_UTF8 * marked + text.removeprefix("\ufeff").encode()
    assert write_new(Path(name), text).read_bytes() == expected


@pytest.mark.parametrize("command", ["simulate marienkaefer", "compare marienkaefer marienkaefer-young"])
def test_csv_that_is_sent_to_a_file_is_marked_and_on_a_pipe_is_not(cli, command):
    words = [*command.split(), "--games", "5", "--seed", "1", "--csv"]
    with Path("out.csv").open("wb") as file:
        rulekit(*words, stdout=file, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    piped = cli(*words).out
    assert piped.startswith('"game"') and "Marienkäfer" in piped
    assert Path("out.csv").read_bytes() == codecs.BOM_UTF8 + piped.encode()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    "command", ["--help", "list --json", "vectors pig --games 50", "check missing --json", "play pig"]
)
def test_a_full_disk_on_standard_output_is_a_message(folder, command):
    with Path("/dev/full").open("wb") as full:
        ran = rulekit(*command.split(), stdout=full)
    assert ran.returncode == 2
    assert ran.stderr.endswith(b"Cannot write to standard output: No space left on device.\n")
    assert b"Traceback" not in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_the_exit_code_tells_when_standard_error_is_full_too(folder):
    with Path("/dev/full").open("wb") as full:
        assert rulekit("list", stdout=full, stderr=full).returncode == 2


def test_a_reader_that_has_left_ends_the_command_quietly(folder):
    near, far = os.pipe()
    os.close(near)
    ran = rulekit("list", stdout=far)
    os.close(far)
    assert (ran.returncode, ran.stderr) == (141, b"")
