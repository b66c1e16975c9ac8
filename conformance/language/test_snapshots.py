"""Whole messages, as a user reads them: NAME.txt holds what `rulekit check NAME.rules` says."""

from pathlib import Path

import pytest

SNAPSHOTS = sorted(Path(__file__).resolve().parent.glob("*/*.txt"))


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)
def test_the_messages_read_as_recorded(cli, monkeypatch, snapshot):
    monkeypatch.chdir(snapshot.parent)
    assert (
        cli("check", f"{snapshot.stem}.rules").err.rstrip() == snapshot.read_text(encoding="utf-8").rstrip()
    )
