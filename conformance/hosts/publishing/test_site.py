"""The published site, in a browser, from a plain file server. RULEKIT_BROWSER=firefox takes Firefox."""

import gzip
import io
import json
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from conformance.static_site import FIREFOX, ask
from conformance.web.pages import add, button, go, text_box
from rulekit.hosts.browser.worker import respond_now
from rulekit.workbench.storage import MemoryStorage

pytestmark = [pytest.mark.ci, pytest.mark.xdist_group("site")]
in_chromium = pytest.mark.skipif(FIREFOX, reason="only Chromium lets the test do that")

SHORT = 'variant "Short" of pig\nset goal = 20\n'
RARE = SHORT + 'law modest "No game is long.":\n  always turn_number < 40\n'
PONDERING = """
game "Pondering"
players 1
rule think "Choose.":
  when player takes a turn:
    player chooses n from 1 to 1000000 as guess:
      player wins
bot slow "Thinks long.":
  at guess choose n if sum(a + b + n for a in 1 to 300 for b in 1 to 300) > 7
"""
FULL = "IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError'); }, 0"


def locally(name, /, files=None, **request):
    return json.loads(json.dumps(respond_now({"ask": name, **request}, files or MemoryStorage({}))))


def about(text):
    return {"game": "m.rules", "texts": {"m.rules": text}}


def upload(page, files):
    return ask(page, "upload", files=[[name, b64encode(content).decode()] for name, content in files.items()])


def shelf(host, page):
    page.goto(host.address + "#/")
    page.get_by_text("What shall we play?").wait_for()


@pytest.fixture(scope="module")
def first_visit(visiting):
    """As far as the first verdict on a house rule. Python is slow to start, so tests share this page."""
    with visiting() as (host, page):
        workers = []
        page.on("worker", lambda worker: workers.append(worker.url))
        page.add_init_script(
            "if (navigator.storage) "
            "navigator.storage.persist = async () => { window.wasAsked = true; return false; }"
        )
        # On a slow machine a timer would fetch these meanwhile.
        index = (host.folder / "index.html").read_text()
        host.withheld = json.loads(re.search(r'id="release">(.*?)</', index)[1])["last"]
        shelf(host, page)
        page.get_by_label("Make a house rule for A short race").click()
        button(page, "Make it").click()
        page.locator(".verdict").filter(has_text=re.compile("Passed|to look at")).wait_for()
        sent = [*host.sent]
        shelf(host, page)
        early_proof, host.withheld = ask(page, "prove", game="race"), []
        yield SimpleNamespace(host=host, page=page, workers=workers, sent=sent, early_proof=early_proof)


@pytest.fixture
def host(first_visit):
    yield first_visit.host
    first_visit.host.is_down = False


@pytest.fixture
def page(first_visit):
    return first_visit.page


def unpacked(content):
    for magic, library in ((b"\x1f\x8b", gzip), (b"\xfd7zXZ", lzma)):
        if content.startswith(magic):
            return library.decompress(content)
    return content


def test_the_site_names_no_path_of_the_publisher_and_its_bytecode_is_pyodides(site):
    paths = {
        site.parent.name,
        str(Path(__file__).parents[3]),
        sys.prefix,
        tempfile.gettempdir() + "/rulekit-",
    }
    paths.add(f"{Path.home()}/.cache")
    for path in filter(Path.is_file, site.rglob("*")):
        content = unpacked(path.read_bytes())
        assert [found for found in paths if found.encode() in content] == [], path
    (pack,) = site.glob("data/rulekit-*")
    names = zipfile.ZipFile(io.BytesIO(unpacked(pack.read_bytes()))).namelist()
    assert "rulekit/workbench/__pycache__/api.cpython-314.pyc" in names and "lark/lark.pyc" in names
    kinds = [name.rpartition("/")[2].partition("-")[0] for name in names if name.startswith("caches/")]
    assert kinds.count("grammar") == 1 and kinds.count("tree") == sum(n.endswith(".rules") for n in names)


def test_the_shelf_and_the_rulebooks_show_with_no_python(visiting):
    with visiting() as (host, page):
        host.withheld = ["/data/python-", "/data/rulekit-"]
        shelf(host, page)
        expect(page.get_by_text("These need the installed version: workbooks")).to_be_visible()
        page.get_by_label("Read A short race").click()
        expect(page.frame_locator("iframe").get_by_text("Reach the goal to win.").first).to_be_attached()
        page.goto(host.address + "#/marienkaefer/read")
        expect(page.frame_locator("iframe").locator("img[src^='data:']").first).to_be_attached()
        assert ask(page, "rulebook", game="pig")["html"] == locally("rulebook", game="pig")["html"].replace(
            "/rules.html", "/pig.html"
        ).replace("/rules/", "/pig/")
        assert "Go online" in ask(page, "play_setup", game="pig")["error"]


def test_at_most_15_megabytes_come_before_the_first_verdict_and_the_prover_is_not_among_them(first_visit):
    assert sum(size for _, size in first_visit.sent) <= 15_000_000
    assert "Try again online" in first_visit.early_proof["error"]


def test_a_mistake_a_broken_law_and_a_proof_show_on_the_page(host, page):
    page.goto(host.address + "#/my-house-rule.rules/edit")
    add(page, "set strid = 3")
    expect(page.locator(".verdict")).to_contain_text("1 mistake")
    text_box(page).fill('variant "Mine" of race\nset stride = 3\n')
    expect(page.locator(".verdict")).to_contain_text("1 law broken")
    text_box(page).fill('variant "Mine" of race\n# Keep me.\n')
    go(page, "Check")
    expect(page.get_by_text("Every law is proved.")).to_be_visible()
    button(page, "Save").click()
    button(page, "Saved").wait_for()
    go(page, "Read")
    expect(page.frame_locator("iframe").get_by_role("heading", name="Mine").first).to_be_visible()
    shelf(host, page)


@pytest.mark.parametrize("text", [SHORT, RARE], ids=["passes", "fails"])
def test_the_deep_search_gives_the_commands_verdict_from_several_workers(first_visit, page, text):
    found = ask(page, "conform", deep=True, **about(text))
    assert found == locally("conform", deep=True, **about(text))
    assert found["games"] > 1000 and found["ok"] == (text == SHORT) and (found["steered"] or text == RARE)
    assert FIREFOX or sum("engine-worker" in address for address in first_visit.workers) > 1


def test_the_figures_the_rulebook_and_a_proof_by_z3_are_the_commands(page):
    assert ask(page, "compare", players=2, **about(SHORT)) == locally("compare", players=2, **about(SHORT))
    assert ask(page, "rulebook", **about(SHORT)) == locally("rulebook", **about(SHORT))
    text = 'game "Up"\nplayers 1\nthe game has:\n  n: number = 0\nlimit 50 turns\n' + (
        'rule up "Up.":\n  when player takes a turn:\n    player chooses k from 1 to 1000000 as step:\n'
        '      add k to n\n    if n > 5:\n      player wins\nlaw high "Never below 0.":\n  always n >= 0\n'
    )
    high = next(law for law in ask(page, "prove", **about(text))["laws"] if law["law"] == "high")
    assert (high["verdict"], high["method"]) == ("proved", "induction")


def test_the_clever_bot_and_hints_play_as_they_do_locally(page):
    game, files = "four-in-a-row", MemoryStorage({})
    seats = [{"bot": "clever", "speed": 1}, {"name": "Anna"}]
    here = locally("play", files, game=game, act="new", seats=seats)
    upload(page, files.files)
    there, hints = ask(page, "play", game=game, act="look"), 0
    for _ in range(5):
        for act in ["hint", "answer"] if here["prompt"]["kind"] == "choice" else ["turn"]:
            here = locally("play", files, game=game, act=act, option=0, version=here["version"])
            there = ask(page, "play", game=game, act=act, option=0, version=there["version"])
            assert (there["story"], there.get("remark")) == (here["story"], here.get("remark"))
            hints += bool(there.get("remark"))
    assert hints and len(there["story"]) > 2


def test_an_endless_rule_holds_up_nothing(host, page):
    script = """async request => {
        const { ask } = await import(new URL("server.js", location));
        // More than there are workers, in Python and in WebAssembly.
        for (const name of ["conform", "compare", "conform", "compare"]) {
          const stop = new AbortController();
          const endless = ask(name, request, stop.signal).then(() => "ended", error => error.name);
          await ask("mistakes", request);
          await new Promise(resolve => setTimeout(resolve, 1000));
          stop.abort();
          if (await endless !== "AbortError") return endless;
        }
        return (await ask("mistakes", request)).title;
    }"""
    assert page.evaluate(script, {"deep": True, **about(PONDERING)}) == "Pondering"


def test_a_module_too_deep_for_the_assembler_is_refused_and_not_hung_on(page):
    script = """async () => {
        const { carryOut } = await import(new URL("site/modules.js", location));
        const text = `(module (func ${"block ".repeat(200)}${"end ".repeat(200)}))`;
        return carryOut({ act: "compile", text });
    }"""
    assert "nested too deeply" in page.evaluate(script)["message"]


def test_workbooks_and_old_encodings_are_read_and_what_cannot_be_is_said(page):
    from openpyxl import Workbook

    def workbook(number_format):
        book = Workbook()
        book.active.append(["name", "size"])
        book.active.append(["Käfer", 2])
        book.active["B2"].number_format = number_format
        book.save(content := io.BytesIO())
        return content.getvalue()

    old = "name,size\nMarienkäfer über Blättern,2\n".encode("cp1252")
    upload(page, {"plain.xlsx": workbook("General"), "money.xlsx": workbook("0.00"), "old.csv": old})
    found = {
        name: ask(page, "mistakes", **about(f'{SHORT}cards extras from "{name}"\npile more of extras\n'))
        for name in ("plain.xlsx", "old.csv", "money.xlsx")
    }
    assert [each["loads"] for each in found.values()] == [True, True, False]
    assert "Save the sheet as CSV" in str(found["money.xlsx"])


def test_files_and_matches_outlive_a_reload_and_tabs_do_not_overwrite_each_other(host, page):
    shelf(host, page)
    first = ask(page, "save", name="tabs.rules", text=SHORT)
    match = ask(page, "play", game="tabs.rules", act="new", seats=[{"name": "Anna"}, {"name": "Ben"}])
    other = page.context.new_page()
    shelf(host, other)
    expect(other.get_by_label("Edit Short")).to_be_visible()
    assert ask(other, "play", game="tabs.rules", act="look")["version"] == match["version"]
    # Both begin from the same version, and only one may win.
    start = """request => {
        window.saving = import(new URL("server.js", location)).then(({ ask }) => ask("save", request));
    }"""
    for tab, note in ((page, "# One\n"), (other, "# Other\n")):
        tab.evaluate(start, {"name": "tabs.rules", "text": SHORT + note, "version": first["version"]})
    replies = [tab.evaluate("saving") for tab in (page, other)]
    (winner,) = [reply for reply in replies if "conflict" not in reply]
    other.close()
    assert ask(page, "read", name="tabs.rules") == winner


def test_lasting_storage_is_asked_for_and_a_full_one_is_said(host, page):
    ask(page, "save", name="full.rules", text=SHORT)
    expect(page.get_by_role("alert").filter(has_text="has not promised to keep your files")).to_be_visible()
    assert page.evaluate("wasAsked")
    page.evaluate("window.put = IDBObjectStore.prototype.put, 0")
    page.evaluate(FULL)
    try:
        assert "storage is full" in ask(page, "save", name="more.rules", text=SHORT)["error"]
        match = ask(page, "play", game="pig", act="new", seats=[{"name": "Anna"}, {"name": "Ben"}])
        assert "lasts only while the page is open" in match["warning"]
    finally:
        page.evaluate("IDBObjectStore.prototype.put = window.put, 0")
    assert "more.rules" not in ask(page, "folder")["files"]
    later = ask(page, "play", game="pig", act="turn", version=match["version"])
    assert later["version"] != match["version"] and "warning" not in later


@in_chromium
def test_all_files_are_downloaded_and_uploaded_on_the_shelf(host, page):
    shelf(host, page)
    given = {"name": "up.rules", "mimeType": "text/plain", "buffer": b'variant "<b>Up</b>" of pig\n'}
    page.get_by_label("Files to upload").set_input_files([given])
    expect(page.get_by_role("heading", name="<b>Up</b>")).to_be_visible()
    with page.expect_download() as download:
        button(page.get_by_role("main"), "Download all my files").click()
    archive = zipfile.ZipFile(download.value.path())
    assert archive.read("up.rules") == given["buffer"] and "my-house-rule.rules" in archive.namelist()


@in_chromium
def test_it_can_be_put_on_a_home_screen(host, page):
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert found["errors"] == [] and found["manifest"]["startUrl"] == host.address + "index.html"
    icons = json.loads(found["data"])["icons"]
    assert "512x512" in [icon["sizes"] for icon in icons]
    assert all((host.folder / "site" / icon["src"]).is_file() for icon in icons)


def test_a_newer_release_keeps_files_and_matches_and_all_works_offline(host, page, tmp_path):
    shelf(host, page)
    ask(page, "conform", game="race", deep=False)
    expect(page.get_by_text("The site now works offline")).to_be_visible()
    ask(page, "save", name="kept.rules", text=SHORT.replace("Short", "Kept"))
    match = ask(page, "play", game="kept.rules", act="new", seats=[{"name": "Anna"}, {"name": "Ben"}])

    host.folder = shutil.copytree(host.folder, tmp_path / "newer")
    script, listing = host.folder / "shelf.js", host.folder / "service-worker.js"
    old, new = script.read_bytes(), script.read_bytes().replace(b"What shall we play?", b"What is new?")
    script.write_bytes(new)
    listing.write_bytes(listing.read_bytes().replace(*(b64encode(sha256(s).digest()) for s in (old, new))))
    host.sent.clear()
    page.evaluate("navigator.serviceWorker.ready.then(found => void found.update())")
    button(page, "Use it").wait_for()
    assert {path for path, _ in host.sent} == {"/service-worker.js", "/shelf.js"}

    host.is_down = True
    button(page, "Use it").click()
    page.get_by_text("What is new?").wait_for()
    assert ask(page, "play", game="kept.rules", act="look")["version"] == match["version"]
    page.get_by_label("Play Kept").click()
    expect(page.get_by_text("Anna").first).to_be_visible()
    assert "Whist" in ask(page, "rulebook", game="whist")["html"]
    assert {law["verdict"] for law in ask(page, "prove", game="race")["laws"]} == {"proved"}


def test_a_browser_that_stores_nothing_and_cannot_wait_for_workers_still_checks(visiting, tmp_path):
    with visiting() as (host, page):
        host.folder = shutil.copytree(host.folder, tmp_path / "site")
        host.withheld = ["service-worker.js"]
        engine = host.folder / "site" / "engine.js"
        engine.write_text(
            "delete WebAssembly.Suspending; delete WebAssembly.promising;\n" + engine.read_text()
        )
        page.add_init_script("indexedDB.open = () => { throw new DOMException('', 'SecurityError'); }")
        shelf(host, page)
        expect(page.get_by_role("alert").filter(has_text="refuses to store anything")).to_be_visible()
        ask(page, "save", name="m.rules", text=RARE)
        assert ask(page, "conform", game="m.rules", deep=True) == locally("conform", deep=True, **about(RARE))
        expect(page.get_by_text("does not work offline here")).to_be_visible()
