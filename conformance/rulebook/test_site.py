"""Which games `rulekit docs` builds, where it writes them, and how it serves them."""

import re
import signal
import subprocess
import sys
from pathlib import Path
from shutil import copytree
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from rulekit.base.errors import InputError
from rulekit.hosts.server.preview import serving
from rulekit.rulebook.publish import publish
from rulekit.rulebook.site import build_site, page_names

PROJECT = Path(__file__).parents[2]
TOSS = """
    game "{title}"
    players 1
    rule toss "{sentence}":
      when player takes a turn:
        player wins
"""


def toss(title="Toss", sentence="You win."):
    return TOSS.format(title=title, sentence=sentence)


def pages(site="site"):
    return sorted(page.stem for page in Path(site, "games").glob("*.html"))


def test_without_a_game_the_folders_own_games_are_built(write, cli):
    write("toss.rules", toss())
    write("Ladybug.rules", toss("Not the shipped one"))
    ran = cli("docs")
    assert (ran.code, pages()) == (0, ["ladybug", "toss"])
    assert "Not the shipped one" in Path("site/index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_in_the_project_the_manual_and_every_shipped_game_build_strictly(cli, folder):
    for name in ("docs", "grammars"):
        copytree(PROJECT / name, folder / name)
    ran = cli("docs")
    assert (ran.code, ran.err) == (0, "")
    assert pages() == sorted(["index", *(path.stem for path in (PROJECT / "spec").rglob("*.rules"))])
    assert '<span class="k">variant</span>' in Path("site/rulebooks.html").read_text(encoding="utf-8")


def test_a_broken_link_in_the_manual_stops_the_build(write):
    write("docs/index.md", "# Manual\n[Gone](gone.md)")
    with pytest.raises(InputError, match=r"gone\.md"):
        build_site([], Path("docs"))


def test_pages_get_names_that_are_safe_and_distinct():
    assert page_names(["index", "A b#?", "a-b", "..", "a+b"]) == ["index-2", "a-b", "a-b-2", "game", "a+b"]


def test_a_mistake_exits_2_and_writes_nothing(write, cli):
    ran = cli("docs", write("bad.rules", toss().replace("player wins", "plaeyr wins")))
    assert ran.code == 2
    assert "bad.rules:5:" in ran.err
    assert not Path("site").exists()


@pytest.mark.parametrize("out", ["mine", "mine/index.html", "."])
def test_a_folder_that_rulekit_did_not_make_is_refused(write, cli, out):
    write("mine/index.html", "Mine.")
    ran = cli("docs", write("toss.rules", toss()), "--out", out)
    assert (ran.code, "left as it is" in ran.err) == (2, True)
    assert [(path.name, path.read_text()) for path in Path("mine").iterdir()] == [("index.html", "Mine.")]


def test_a_rebuild_removes_its_own_old_pages_and_keeps_the_users_files(write, cli):
    cli("docs", write("one.rules", toss()))
    write("site/games/notes.txt", "Mine.")
    assert cli("docs", write("two.rules", toss())).code == 0
    assert pages() == ["two"]
    assert Path("site/games/notes.txt").read_text() == "Mine."


def test_a_users_file_in_the_site_is_never_replaced(write, cli):
    cli("docs", write("one.rules", toss()))
    write("site/games/two.html", "Mine.")
    assert cli("docs", write("two.rules", toss())).code == 2
    assert Path("site/games/two.html").read_text() == "Mine."


def test_the_list_of_files_cannot_reach_outside_the_site(write, cli, folder):
    write("site/.rulekit-site", f"../toss.rules\n{folder / 'toss.rules'}\nlink/toss.rules\n")
    Path("site/link").symlink_to(folder)
    assert cli("docs", write("toss.rules", toss())).code == 0
    assert Path("toss.rules").exists()


def test_serving_a_game_that_is_not_there_exits_2(cli):
    assert cli("docs", "nothing-like-it", "--serve").code == 2


def test_serving_shows_a_mistake_and_catches_up_once_it_is_mended(write):
    write("toss.rules", toss(sentence="First."))
    command = [sys.executable, "-m", "rulekit", "docs", "toss.rules", "--serve"]

    def save(text):
        Path(write("draft", text)).replace("toss.rules")

    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]

            def page():
                with build_opener(ProxyHandler({})).open(address + "games/toss.html", timeout=30) as reply:
                    return reply.read().decode()

            assert "First." in page()
            save(toss(sentence="<b>").replace("player wins", "plaeyr wins  # <b>"))
            assert "mistake" in server.stdout.readline()
            assert all(text in page() for text in ("First.", "toss.rules:5:", "# &lt;b&gt;"))
            save(toss(sentence="Second."))
            assert "Built again" in server.stdout.readline()
            assert "Second." in page() and "plaeyr" not in page()
            Path("toss.rules").unlink()
            assert "mistake" in server.stdout.readline()
            save(toss(sentence="Third."))
            assert "Built again" in server.stdout.readline()
            assert "Third." in page()
        finally:
            server.send_signal(signal.SIGINT)
            _, complaints = server.communicate(timeout=30)
    assert (server.returncode, "Traceback" in complaints) == (0, False)


@pytest.mark.parametrize(
    "path", ["games/gone.html?h=x", "games/", "games", "", "a%00b.html", pytest.param("x" * 300, id="long")]
)
def test_whatever_is_missing_gets_a_page_that_waits_for_the_next_build(folder, monkeypatch, path):
    monkeypatch.setattr("rulekit.hosts.server.preview.USUAL_PORT", 0)
    (folder / "games").mkdir()
    with serving(folder) as preview, pytest.raises(HTTPError) as raised:
        build_opener(ProxyHandler({})).open(preview.address + path, timeout=30)
    with raised.value as reply:
        assert (reply.code, b"location.reload()" in reply.read()) == (404, True)


def test_only_the_sites_own_files_are_served_and_a_folder_gets_its_slash(write, folder, monkeypatch):
    monkeypatch.setattr("rulekit.hosts.server.preview.USUAL_PORT", 0)
    for name in ("site/games/index.html", "site/ä b.svg", "private.txt"):
        write(name, name)
    fetch = build_opener(ProxyHandler({})).open
    with serving(folder / "site") as preview:
        with fetch(preview.address + "games?h=x") as reply:
            assert (reply.url, reply.read()) == (preview.address + "games/?h=x", b"site/games/index.html")
        with fetch(preview.address + "%C3%A4%20b.svg") as reply:
            assert (reply.headers["Content-Type"], reply.headers["Cache-Control"]) == (
                "image/svg+xml",
                "no-store",
            )
        with pytest.raises(HTTPError, match="404"):
            fetch(preview.address + "%2e%2e/private.txt")


def test_a_second_server_takes_another_port(folder, monkeypatch):
    monkeypatch.setattr("rulekit.hosts.server.preview.USUAL_PORT", 0)
    with serving(folder) as first:
        monkeypatch.setattr("rulekit.hosts.server.preview.USUAL_PORT", urlsplit(first.address).port)
        with serving(folder) as second:
            assert second.address != first.address


@pytest.mark.parametrize("room", range(4))
def test_a_full_disk_leaves_whole_files_and_the_build_can_be_repeated(folder, room):
    resource = pytest.importorskip("resource")
    old = {"a.html": b"old", "b.svg": b"old"}
    new = {"a.html": b"n" * 300, "b.svg": b"n" * 100, "c.css": b"n" * 200}
    publish(old, folder / "site")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5 + 90 * room, usual[1]))
    try:
        with pytest.raises(InputError, match="Cannot write into"):
            publish(new, folder / "site")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    def files():
        return {p.name: p.read_bytes() for p in (folder / "site").iterdir() if p.name != ".rulekit-site"}

    assert all(content in (old.get(name), new[name]) for name, content in files().items())
    publish(new, folder / "site")
    assert files() == new
