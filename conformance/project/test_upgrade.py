"""`check --fix` keeps a file that drew a warning playing as it did. Never edit the samples.

The replays beside them were saved by the first release.
"""

import codecs
import shutil
from pathlib import Path

import pytest

from rulekit import load
from rulekit.base import limits
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import read_replay

WARNED = Path(__file__).parent / "frozen" / "warned"
TWICE = """\
game "Käfer"\u00a0
players 2
rule r "Größer, schöner, später.":
\twhen player takes a turn:  # für alle
\t\tplayer wins
\t\tplayer wins"""
FIXED = TWICE.removesuffix("player wins") + "if no:  # never reached\n\t\t\tplayer wins"


@pytest.fixture
def samples(folder):
    return shutil.copytree(WARNED, folder, dirs_exist_ok=True)


def plays_as_saved(path):
    replay = read_replay(path)
    found = retell(Machine(prepare(load(replay.game), trace=True), replay.players), replay, replay.turns)
    return (found.differs, found.stopped, found.fault) == (None, "", None)


@pytest.mark.parametrize("name", sorted(path.name for path in WARNED.glob("W*.rules")))
def test_a_fixed_file_plays_as_it_did(cli, samples, name):
    ran = cli("check", "--fix", name, "--json")
    assert ran.code == 0, ran.out
    for file in ran.json["fixed"]:
        assert Path(file["copy"]).read_bytes() == (WARNED / file["file"]).read_bytes()
    assert cli("check", "--fix", name, "--json").json["fixed"] == []
    replay = (samples / name).with_suffix(".replay.json")
    if replay.exists():
        assert plays_as_saved(replay)
    else:
        assert {run.passed for run in run_examples(prepare(load(name), examples=True))} == {True}


@pytest.mark.parametrize("name", ["W606-swap", "W607-again-at-end", "W608-in"])
def test_the_fix_of_the_hint_gives_another_game(cli, samples, name):
    path = samples / f"{name}.rules"
    lines = path.read_text(encoding="utf-8").split("\n")
    for found in cli("check", path, "--json").json["diagnostics"]:
        for fix in found["fixes"]:
            line = lines[fix["line"] - 1]
            lines[fix["line"] - 1] = line[: fix["column"] - 1] + fix["text"] + line[fix["end_column"] - 1 :]
    path.write_text("\n".join(lines), encoding="utf-8")
    assert not plays_as_saved(path.with_suffix(".replay.json"))


def test_a_replay_of_variants_that_a_command_combined_keeps_their_order(cli, samples):
    assert "E504" in cli("check", "_removing+_adding").err
    assert plays_as_saved(samples / "W609-command.replay.json")


@pytest.mark.parametrize(
    ("mark", "encoding", "line_break"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r"),
        (b"", "cp1252", "\r\n"),
    ],
)
def test_every_other_byte_stays(cli, folder, mark, encoding, line_break):
    old, new = (mark + text.replace("\n", line_break).encode(encoding) for text in (TWICE, FIXED))
    (folder / "a.rules").write_bytes(old)
    assert cli("check", "--fix", "a.rules").code == 0
    assert [(folder / name).read_bytes() for name in ("a.rules", "a.rules.old")] == [new, old]


def test_it_says_what_it_changed_and_keeps_an_earlier_copy(cli, write, folder):
    write("a.rules.old", "earlier")
    ran = cli("check", "--fix", write("a.rules", TWICE))
    assert "Fixed a.rules. Its old text is in a-2.rules.old." in ran.out
    assert "6 + \t\tif no:  # never reached" in ran.out
    assert (folder / "a.rules.old").read_text() == "earlier"


def test_a_read_only_base_leaves_every_file_as_it_is(cli, samples, write):
    (samples / "W607-again-twice.rules").chmod(0o444)
    mine = write("mine.rules", 'variant "M" of W607-again-twice\nremove from road if space is 2\n')
    before = {path: path.read_bytes() for path in samples.iterdir()}
    ran = cli("check", "--fix", mine)
    assert (ran.code, "W607-again-twice.rules is read-only" in ran.err) == (2, True)
    assert {path: path.read_bytes() for path in samples.iterdir()} == before


def test_a_guess_at_what_was_meant_is_not_applied(cli, write, folder):
    ran = cli("check", "--fix", write("a.rules", 'variant "A" of pig\nset goal to 6\n'))
    assert (ran.code, [path.name for path in folder.iterdir()]) == (2, ["a.rules"])


def test_more_mistakes_than_one_load_reports_are_all_fixed(cli, write):
    text = 'game "G"\nplayers 2\nrule r "R.":\n  when player takes a turn:\n' + "    go again\n" * 150
    assert cli("check", "--fix", write("a.rules", text)).code == 0


def test_taking_spaces_out_of_a_track_is_refused_with_both_ways_to_go_on(cli, write):
    text = 'variant "Three spaces fewer" of ladybug\nremove from garden if space in 10 to 12\n'
    ran = cli("check", write("fewer.rules", text))
    assert (ran.code, "`end garden at N`" in ran.err, "`change garden:`" in ran.err) == (2, True, True)


def test_a_fix_that_would_pass_a_limit_is_not_written(cli, write, folder):
    lines = [
        "when player takes a turn:",
        *["if turn_number > 0:"] * (limits.BLOCK_NESTING - 1),
        "player wins",
    ]
    body = "".join(f"{' ' * depth}{line}\n" for depth, line in enumerate(lines, 1))
    text = f'game "G"\nplayers 2\nrule r "R.":\n{body}{body.splitlines()[-1]}\n'
    ran = cli("check", "--fix", write("a.rules", text))
    assert ("would not load" in ran.err, (folder / "a.rules").read_text()) == (True, text)


def test_a_fix_takes_a_bracketed_pawn_whole(cli, samples):
    assert "if (((pawn) if yes else (thief)).itself) is" in cli("check", "--fix", "W608-same-pawn.rules").out
