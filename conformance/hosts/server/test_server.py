"""The command and the server's guards."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.base.resources import shipped_folder
from rulekit.hosts.server import server
from rulekit.workbench.storage import DiskStorage

ROOT = Path(__file__).parents[3]
SAVE = json.dumps({"name": "a.rules", "text": "x"})
fetch = build_opener(ProxyHandler({})).open


def test_it_listens_on_this_machine_only_and_wants_its_token(bench):
    assert bench.server._listener.getsockname()[0] == "127.0.0.1"
    status, _, headers = bench.send("")
    assert status == 200 and "script-src 'self';" in headers["Content-Security-Policy"]
    token = bench.address.split("/")[3]
    for path in ("/", "/app.js", "/save", f"/{token[:-1]}/save", f"/{token}x/save", "/%C3%A4/save"):
        assert (bench.send(path)[0], bench.send(path, SAVE)[0]) == (403, 403)
    assert list(bench.folder.iterdir()) == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "games.example:PORT"},
        {"Host": "127.0.0.1"},
        {"Origin": "null"},
        {"Origin": "http://games.example"},
    ],
)
def test_another_host_or_origin_is_refused(bench, headers):
    headers = {name: value.replace("PORT", str(bench.server.port)) for name, value in headers.items()}
    assert (bench.send("", **headers)[0], bench.send("save", SAVE, **headers)[0]) == (403, 403)
    assert not (bench.folder / "a.rules").exists()
    assert bench.send("save", SAVE, Origin=f"http://127.0.0.1:{bench.server.port}")[0] == 200


def test_only_the_pages_own_files_are_served(bench):
    bench.write("a.rules", "x")
    assert {
        bench.send(path)[0] for path in ("../build_hook.py", "%2e%2e/build_hook.py", "a.rules", "save")
    } == {404}


def test_only_rule_files_tables_and_replays_inside_the_folder_are_touched(bench, tmp_path):
    (outside := tmp_path / "outside.rules").write_text("theirs")
    bench.write("notes.txt", "theirs")
    (bench.folder / "link.rules").symlink_to(outside)
    (bench.folder / "notes.rules").symlink_to("notes.txt")
    (bench.folder / "up").symlink_to(tmp_path)
    names = [
        "../outside.rules",
        str(outside),
        "link.rules",
        "up/outside.rules",
        "up/new.rules",
        "notes.rules",
    ]
    for name in (*names, "notes.txt", "new.py", "new/a.rules", "a\0.rules", "a" * 300 + ".rules", ""):
        assert "theirs" not in str(bench.post("read", name=name))
        for path in ("save", "save_beside"):
            assert "error" in bench.post(path, name=name, text="mine"), (path, name)
    assert bench.post("folder")["files"] == []
    assert {path.name for path in tmp_path.iterdir()} == {"games", "outside.rules"}
    assert (outside.read_text(), bench.read("notes.txt")) == ("theirs", "theirs")


def test_the_shipped_games_are_never_written():
    with pytest.raises(InputError, match="stay as they are"):
        DiskStorage(shipped_folder("spec")).save("ladybug.rules", "", None)


def test_a_file_is_replaced_only_in_the_version_that_was_read(bench):
    (path := bench.folder / "a.rules").write_bytes("# Käfer\r\n".encode("utf-16"))
    first = bench.post("read", name="a.rules")
    assert first["text"] == "# Käfer\n"
    path.write_bytes(b"# theirs\r\n")
    path.chmod(0o600)
    for version in (first["version"], None):
        conflict = bench.post("save", name="a.rules", text="# mine\n", version=version)["conflict"]
    assert (conflict["text"], bench.read("a.rules")) == ("# theirs\n", "# theirs\n")
    bench.post("save", name="a.rules", text="# mine\n", version=conflict["version"])
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"# mine\r\n", 0o600)
    assert bench.post("save_beside", name="a.rules", text="# other\n") == {"name": "a-2.rules"}


def test_a_save_that_fails_leaves_the_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    folder = DiskStorage(tmp_path)
    version = folder.save("a.rules", "old", None).version
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        folder.save("a.rules", "new", version)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.rules": "old"}


def test_a_bad_request_gets_a_clear_error(bench, monkeypatch):
    for body in ("", "[]", "{", "[" * 100_000, b"\xff"):
        status, text, _ = bench.send("save", body)
        assert status == 400 and "request" in json.loads(text)["error"]
    assert "needs `name`" in bench.post("save", name=3)["error"]
    assert "too large" in bench.post("save", name="a.rules", text="#" * (limits.FILE_BYTES + 1))["error"]
    monkeypatch.setattr(server, "MOST_REQUEST_BYTES", 10)
    assert "at most 10 bytes" in bench.post("read", name="a.rules")["error"]


def test_work_past_the_time_limit_is_stopped(bench, monkeypatch):
    assert "text" in bench.post("shipped_text", game="pig")
    monkeypatch.setattr(server, "MOST_SECONDS", 0.01)
    assert "was stopped after" in bench.post("conform", game="ladybug", deep=True)["error"]
    assert not bench.server.workers.busy


def test_what_cannot_be_opened_is_told(cli):
    assert "Did you mean `ladybug`?" in cli("workbench", "ladybgu", "--no-browser").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("workbench", "--no-browser", "--port", taken.getsockname()[1])
    assert ran.code == 2 and "Cannot listen on port" in ran.err


def run_and_stop(command, folder, env):
    """Starts the command on a file, asks it something, and presses Ctrl-C. Returns what it says of itself."""
    (folder / "mine.rules").write_text('variant "Mine" of pig\n')
    (folder / "random.py").write_text("raise SystemExit('This is no part of rulekit.')")
    words = [*command, "workbench", "mine.rules", "--no-browser"]
    with subprocess.Popen(
        words, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as running:
        try:
            address, screen = re.search(
                r"(http://127\S+/)#(\S+)", running.stdout.readline().decode()
            ).groups()
            assert screen == "/mine.rules/edit" and b"app.js" in fetch(address).read()
            assert json.load(fetch(address + "mistakes", b'{"game": "mine.rules"}'))["loads"]
            about = json.load(fetch(address + "folder", b"{}"))
        finally:
            running.send_signal(signal.SIGINT)
        assert (running.communicate()[1], running.returncode) == (b"", 0)
    return about


def test_programs_that_start_later_may_still_import_from_their_own_folder(bench, tmp_path):
    assert bench.send("mistakes", json.dumps({"game": "pig"}))[0] == 200
    (tmp_path / "beside.py").write_text("")
    (tmp_path / "program.py").write_text("import beside")
    assert subprocess.run([sys.executable, tmp_path / "program.py"]).returncode == 0


def test_the_command_serves_until_ctrl_c(tmp_path):
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    assert run_and_stop([sys.executable, "-P", "-m", "rulekit"], tmp_path, env)["files"] == ["mine.rules"]


@pytest.mark.ci
@pytest.mark.timeout(0)
@pytest.mark.parametrize("has_npm", [True, False])
def test_it_runs_when_installed_from_git_and_without_the_bundle_if_npm_fails(tmp_path, has_npm):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if not has_npm:
        (npm := tmp_path / "npm").write_text("#!/bin/sh\nexit 1\n")
        npm.chmod(0o755)
        env["PATH"] = f"{tmp_path}{os.pathsep}{env['PATH']}"
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", f"git+{ROOT.as_uri()}@{commit}"], cwd=tmp_path, env=env, check=True
    )
    subprocess.run(
        [*pip, "install", "--no-deps", "-t", tmp_path / "lib", *tmp_path.glob("*.whl")], env=env, check=True
    )
    (games := tmp_path / "games").mkdir()
    run_and_stop([tmp_path / "lib/bin/rulekit"], games, {**env, "PYTHONPATH": str(tmp_path / "lib")})
    assert (tmp_path / "lib/rulekit/web/page/vendor/codemirror.js").is_file() == has_npm


@pytest.mark.ci
@pytest.mark.timeout(0)
def test_the_sdist_holds_the_editor_and_needs_neither_npm_nor_node(tmp_path):
    def backend(call, folder, **env):
        words = [sys.executable, "-c", f"import hatchling.build as b; print(b.{call})"]
        return subprocess.check_output(words, cwd=folder, env=os.environ | env, text=True).strip()

    bundle = "rulekit/web/page/vendor/codemirror.js"
    with tarfile.open(tmp_path / backend(f"build_sdist({str(tmp_path)!r})", ROOT)) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    (source,) = (tmp_path / "unpacked").iterdir()
    os.utime(source / bundle, (0, 0))
    wheel = source / backend("build_wheel('.')", source, PATH="")
    assert zipfile.ZipFile(wheel).read(bundle) == (ROOT / bundle).read_bytes()
    (source / bundle).unlink()
    assert backend("get_requires_for_build_wheel()", source, PATH="") == "[]"
