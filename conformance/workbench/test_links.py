"""A link gives the sender's game, and a stranger's can harm nothing."""

import json
import re
import textwrap
import tracemalloc
import zlib
from base64 import b32encode
from random import Random
from urllib.parse import quote

import pytest

from conformance.workbench.test_storage import ask
from rulekit.base import limits
from rulekit.base.errors import InputError
from rulekit.loader.load import load_with_overrides
from rulekit.workbench.links.format import MARK, pack, unpack
from rulekit.workbench.storage import DiskStorage, MemoryStorage

SITE = "https://games.example/ours/"
SHORT = b'variant "Short" of pig\nset goal = 20\n'
GAME = {
    "mine.rules": 'variant "Käfer" of parts/base\r\ncards spare from "Spare.csv"\r\n'.encode(),
    "parts/base.rules": SHORT + b'cards more from "more.txt"\n',
    "parts/more.txt": b"name\none\ntwo\n",
    "spare.csv": b"name\nace\n",
}


@pytest.fixture(params=["disk", "memory"])
def having(request, tmp_path):
    def storage(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return DiskStorage(tmp_path) if request.param == "disk" else MemoryStorage(files)

    return storage


def contents(storage):
    if isinstance(storage, MemoryStorage):
        return dict(storage.files)
    paths = filter(lambda path: path.is_file(), storage.folder.rglob("*"))
    return {path.relative_to(storage.folder).as_posix(): path.read_bytes() for path in paths}


def shared(files, game="mine.rules", **request):
    return ask(MemoryStorage(files), "share", game=game, site=SITE, **request)


def forged(files, listing=None):
    """As the manual describes it, and with none of the checks."""
    listing = [[name, len(data)] for name, data in files.items()] if listing is None else listing
    stream = zlib.compress(json.dumps(listing).encode() + b"\n" + b"".join(files.values()))
    return f"{SITE}#link-1-{b32encode(stream).decode().rstrip('=')}"


def keep(storage, link, **request):
    return ask(storage, "open_link", link=link, keep=True, **request)


def played(storage, game):
    parts = load_with_overrides(game, sources=storage.sources({})).parts
    return parts.settings["goal"].value, len(parts.cards)


@pytest.fixture(scope="module")
def link():
    return shared({**GAME, "diary.csv": b"secret\n", "other.rules": SHORT})["address"]


def test_a_link_holds_what_the_game_is_made_of_and_no_more(link):
    assert re.fullmatch(rf"{SITE}#link-1-[A-Z2-7]+", link)
    assert {name.lower(): content for name, content in unpack(link).items()} == GAME
    unsaved = shared(GAME, texts={"mine.rules": SHORT.decode()})
    assert (unpack(unsaved["address"]), unsaved["files"]) == ({"mine.rules": SHORT}, ["mine.rules"])
    assert shared({}, "pig")["address"] == f"{SITE}#/pig/read"
    assert "mend it first. mine.rules:3" in shared({"mine.rules": SHORT + b"set gaol = 3\n"})["error"]


def test_a_symbolic_link_travels_under_the_name_that_the_rules_use(tmp_path):
    (tmp_path / "mine.rules").write_bytes(SHORT + b'cards spare from "spare.csv"\n')
    (tmp_path / "real.csv").write_bytes(GAME["spare.csv"])
    (tmp_path / "spare.csv").symlink_to("real.csv")
    made = ask(DiskStorage(tmp_path), "share", game="mine.rules", site="")
    assert (made["files"], made["code"]) == (["mine.rules", "spare.csv"], None)


def test_nothing_is_stored_until_it_is_kept_and_a_second_time_adds_nothing(having, link):
    storage = having({})
    found = ask(storage, "open_link", link=link)
    assert (found["title"], found["notes"], found["rival"], contents(storage)) == ("Käfer", [], None, {})
    assert played(storage, keep(storage, link)["game"]) == (20, 3)
    assert {*found["new"]} == {*contents(storage)} == {"mine.rules", "base.rules", "more.csv", "Spare.csv"}
    assert ask(storage, "open_link", link=link)["new"] == []


def test_the_same_content_needs_no_question_however_it_was_saved(having, link):
    storage = having({**GAME, "mine.rules": GAME["mine.rules"].decode().replace("\r", "").encode("utf-16")})
    found = ask(storage, "open_link", link=link)
    assert (found["game"], found["new"], found["rival"]) == ("mine.rules", [], None)


def test_both_are_kept_and_each_game_keeps_its_own_bases_and_tables(having, link):
    own = {
        "MINE.rules": b'variant "Own" of base\ncards spare from "spare.csv"\n',
        "base.rules": SHORT.replace(b"20", b"30"),
        "spare.csv": b"name\na\nb\nc\nd\n",
    }
    storage = having(own)
    kept = keep(storage, link)
    assert (kept["game"], kept["rival"]["name"], len(kept["notes"])) == ("mine-2.rules", "MINE.rules", 2)
    assert (played(storage, "mine-2.rules"), played(storage, "MINE.rules")) == ((20, 3), (30, 4))
    assert own.items() <= contents(storage).items()
    again = ask(storage, "open_link", link=link)
    assert (again["game"], again["new"]) == ("mine-2.rules", [])


def test_a_file_is_replaced_only_as_it_was_shown_and_can_be_brought_back(having):
    storage, link = having({"mine.rules": SHORT}), forged({"mine.rules": SHORT.replace(b"20", b"25")})
    version = ask(storage, "open_link", link=link)["rival"]["version"]
    assert "has changed" in keep(storage, link, replace="older")["error"]
    assert contents(storage) == {"mine.rules": SHORT}
    assert played(storage, keep(storage, link, replace=version)["game"]) == (25, 0)
    (hidden,) = storage.deleted()
    assert played(storage, ask(storage, "bring_back", deleted=hidden)["name"]) == (20, 0)


def test_a_failed_write_leaves_all_as_it_was(tmp_path, monkeypatch, link):
    def refuse(temporary, path):
        if path.name == "mine.rules":
            raise OSError(28, "No space left on device")
        temporary.rename(path)

    (tmp_path / "mine.rules").write_bytes(SHORT)
    monkeypatch.setattr("rulekit.base.files._rename_unless_taken", refuse)
    storage = DiskStorage(tmp_path)
    assert "No space" in keep(storage, link, replace=storage.read("mine.rules").version)["error"]
    assert contents(storage) == {"mine.rules": SHORT}


@pytest.mark.parametrize("name", ["pig.rules", "PIG.Rules", "deep/pig.rules"])
def test_a_links_file_hides_no_shipped_game(having, name):
    storage = having({"own.rules": b'variant "Own" of pig\n'})
    kept = keep(storage, forged({"m.rules": f'variant "M" of "{name}"\n'.encode(), name: SHORT}))
    assert "has the name of a shipped game" in kept["notes"][0]
    assert (played(storage, "m.rules"), played(storage, "own.rules")) == ((20, 0), (100, 0))


def test_a_file_of_the_users_does_not_stand_in_for_a_shipped_base(having):
    storage, link = having({"pig.rules": SHORT}), forged({"m.rules": b'variant "M" of pig\n'})
    assert "not on your pig.rules" in keep(storage, link)["notes"][0]
    assert (played(storage, "m.rules"), played(storage, "pig.rules")) == ((100, 0), (20, 0))
    assert ask(storage, "open_link", link=link)["new"] == []


def test_a_base_that_the_link_lacks_may_be_the_users_and_that_is_said(having):
    storage, link = having({"short.rules": SHORT}), forged({"m.rules": b'variant "M" of short\n'})
    assert keep(storage, link)["notes"] == ["It builds on your own short.rules, which is not in the link."]
    assert "site that it came from" in keep(MemoryStorage({}), link)["error"]


BAD_NAMES = ["../up.csv", "/top.csv", "a\\b.csv", "c:x.csv", ".hidden.csv", "a/.git/b.csv", "a//b.csv"]
BAD_NAMES += ["nul.csv", "a\0.csv", "a\x1b.csv", "a\u202e.csv", "\ud800.csv", 'a".csv', "a" * 300 + ".csv"]
REFUSED = [
    *((forged({"m.rules": SHORT, name: b""}), "cannot be called") for name in BAD_NAMES),
    *((forged({"m.rules": SHORT, name: b""}), "and not") for name in ["conftest.py", "a.replay.json"]),
    *((forged({name: SHORT}), "and not") for name in ["a.csv", "a/b.rules"]),
    (forged({"m.rules": SHORT, "M.rules": SHORT}), "two files"),
    (forged({"m.rules": SHORT, "spare.csv": b""}), "does not use"),
    (forged({"m.rules": b'variant "M" of m\n'}), "builds on itself"),
    (forged({"m.rules": b'variant "M" of "../short"\n'}), "neither in it nor here"),
    (forged({"m.rules": SHORT + b'cards c from "diary.csv"\n'}), "not in the link"),
    (forged({"m.rules": SHORT + b'replace cards c from "../diary.csv"\n'}), "not in the link"),
    (forged({"m.rules": SHORT + b'cards c form "diary.csv"\n'}), "m.rules:3"),
    (forged({"m.rules": b"language 2\n" + SHORT}), "A newer rulekit"),
    (forged({"m.rules": b"\0\1\0\0\0\2\0"}), "not a plain text"),
    (forged({f"{n}.rules": b"" for n in range(101)}), "at most 100 files"),
    (forged({}, [["m.rules", limits.FILE_BYTES + 1]]), "too large"),
    (forged({}, [[f"{n}.rules", limits.FILE_BYTES] for n in range(4)]), "too large"),
    *(
        (forged({"m.rules": SHORT}, listing), "damaged")
        for listing in [[], 3, "ab", {"ab": 1}, [[1, 2]], *([["m.rules", n]] for n in (-1, 5, 99, True, 1e1))]
    ),
    (forged({"m.rules": SHORT}).replace("link-1", "link-2"), "version 2, from a newer rulekit"),
    (forged({"m.rules": SHORT}).replace("link-1", "link-0"), "damaged"),
    (SITE, "no link to a game"),
    (MARK + "A" * 3 * limits.LINK_LETTERS, "too long"),
]


@pytest.mark.parametrize(("bad", "words"), REFUSED, ids=range(len(REFUSED)))
def test_a_bad_link_is_refused_in_plain_words_and_stores_nothing(bad, words):
    storage = MemoryStorage(own := {"diary.csv": b"name\nsecret\n", "short.rules": SHORT})
    error = keep(storage, bad)["error"]
    assert words in error and error.replace("\n", "").isprintable() and storage.files == own


@pytest.mark.parametrize(
    "listing", [[["m.rules", 10]], [["m.rules", 50_000_000]], "x" * 200_000], ids=range(3)
)
def test_a_bomb_is_not_unpacked(listing):
    bomb = forged({"m.rules": bytes(20_000_000)}, listing)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"damaged|too large"):
            unpack(bomb)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


def test_what_messengers_add_does_no_harm(link):
    lines = textwrap.wrap(link, 40)
    mangled = [f"({link}).", f"<{link}>", f"Look: {link} is fun", f"{link}?from=chat&id=27", link.lower()]
    mangled += ["\r\n> ".join(lines), "\u200b".join(lines), "%20".join(lines), quote(quote(link))]
    mangled += [link.partition("#")[2], f"https://games.example/link-7-up/{link[len(SITE) :]}"]
    assert [each for each in mangled if unpack(each) != unpack(link)] == []


def test_a_link_that_is_cut_or_changed_anywhere_never_gives_another_game(link):
    whole, refused = unpack(link), 0
    for at in range(len(SITE), len(link)):
        for bad in (link[:at], link[:at] + "…", link[:at] + link[at + 1 :], f"{link[:at]}Q{link[at + 1 :]}"):
            try:
                assert unpack(bad) == whole
            except InputError as error:
                assert "cut off" in str(error)
                refused += 1
    assert refused > 3.8 * (len(link) - len(SITE))


def test_too_much_for_a_code_or_for_a_link_is_said():
    noise = Random(1).randbytes(400_000)
    made = shared({"mine.rules": SHORT + b"# " + noise[:3000].hex().encode() + b"\n"})
    assert made["code"] is None and unpack(made["address"])
    with pytest.raises(InputError, match="too much for a link"):
        pack({"m.rules": SHORT, "a.xlsx": noise})


@pytest.mark.parametrize("size", [0, 2200])
def test_an_independent_reader_reads_the_code(size):
    zxing, numpy = pytest.importorskip("zxingcpp"), pytest.importorskip("numpy")
    made = shared({"mine.rules": SHORT + b"# " + Random(1).randbytes(size).hex().encode() + b"\n"})
    pixels = numpy.full([made["code"]["squares"]] * 2, 255, numpy.uint8)
    # The dark squares are strokes, each after a move.
    strokes = re.search(r'stroke="#000" d="([^"]*)"', made["code"]["svg"])[1]
    x = y = 0
    for right, down, length in re.findall(r"[Mm](-?\d+) (-?[\d.]+)h(\d+)", strokes):
        x, y = x + int(right) + int(length), y + float(down)
        pixels[int(y), x - int(length) : x] = 0
    assert zxing.read_barcode(pixels.repeat(3, 0).repeat(3, 1)).text == made["address"]
