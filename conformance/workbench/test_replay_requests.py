"""Replays, as the page lists and opens them."""

import asyncio
import json

import pytest

from conformance.workbench.test_play_requests import SECRETS, Sofa
from rulekit.hosts.cli.main import main
from rulekit.workbench.api import respond
from rulekit.workbench.storage import DiskStorage

UNDER_WAY = ".bids.rules.playing.replay.json"


def ask(folder, question, **fields):
    return asyncio.run(respond({"ask": question, **fields}, DiskStorage(folder)))


def texts(reply):
    return [frame["text"] for frame in reply["stepper"]["frames"]]


@pytest.fixture
def sofa(tmp_path):
    (tmp_path / "bids.rules").write_text(SECRETS)
    sofa = Sofa(tmp_path, "bids.rules", "Anna", "Ben")
    sofa.until("choice")
    sofa.go_on()
    return sofa


def test_a_match_under_way_keeps_its_secrets(tmp_path, sofa):
    name = sofa.send("save")["name"]
    assert ask(tmp_path, "replays") == {"replays": [name]}
    assert list(ask(tmp_path, "replay", name=UNDER_WAY, reveals=True)) == ["error"]
    picked = ask(tmp_path, "replay", name="a.json", text=(tmp_path / UNDER_WAY).read_text(), reveals=True)
    assert "the match on the Play screen" in picked["error"]
    assert ask(tmp_path, "replay", name=name) == {"is_under_way": True}
    assert any(
        text.startswith("Anna") and "700" in text.replace(",", "")
        for text in texts(ask(tmp_path, "replay", name=name, reveals=True))
    )


def test_a_finished_game_opens_as_far_as_the_rules_still_fit(tmp_path, sofa):
    sofa.until("end")
    reply = ask(tmp_path, "replay", name=(name := sofa.send("save")["name"]))
    assert " win" in texts(reply)[-1] and reply["stepper"]["seen_at"] is None
    (tmp_path / "bids.rules").write_text(SECRETS.replace("bid = n", "bid = n + turn_number - 1"))
    reply = ask(tmp_path, "replay", name=name)
    assert "turn 2 differently" in reply["note"] and reply["stepper"]["frames"][-1]["turn"] == 1
    (tmp_path / "bids.rules").unlink()
    assert "without its rules" in ask(tmp_path, "replay", name=name)["error"]


def test_a_damaged_replay_gets_a_message(tmp_path, sofa):
    sofa.until("end")
    whole = (tmp_path / sofa.send("save")["name"]).read_text()
    odd = [
        {"answers": 3},
        {"players": 99},
        {"game": []},
        {"extra": {"play": 1}},
        {"story": []},
        {"set": ["x"]},
    ]
    for text in ["", whole[:200], "[]", *(json.dumps(json.loads(whole) | part) for part in odd)]:
        assert "odd.json" in ask(tmp_path, "replay", name="odd.json", text=text, reveals=True)["error"]


def test_a_failure_that_conform_saved_opens_at_its_breach(tmp_path, monkeypatch):
    (tmp_path / "bids.rules").write_text(SECRETS + 'law low "Low bids.":\n  always seat(2).bid is 0\n')
    monkeypatch.chdir(tmp_path)
    main(["conform", "bids.rules", "--games", "5", "--seed", "1"])
    monkeypatch.chdir(tmp_path.parent)
    (name,) = ask(tmp_path, "replays")["replays"]
    reply = ask(tmp_path, "replay", name=name)
    assert reply["stepper"]["frames"][reply["stepper"]["seen_at"]]["turn"] == 2 and "low" in reply["note"]
