"""A shipped file is kept on disk once parsed, and never read from there in error."""

import pytest

from rulekit import load
from rulekit.syntax import cache


@pytest.fixture
def title(folder, write, monkeypatch):
    """Loads spec/game.rules as a new process would, and as if it were shipped."""
    real = cache.shipped_folder
    monkeypatch.setattr(cache, "shipped_folder", lambda name: folder / name if name == "spec" else real(name))
    monkeypatch.setattr(cache, "cache_folder", lambda: folder)
    write("spec/game.rules", 'game "One"\nplayers 2\n')

    def loaded():
        monkeypatch.setattr(cache, "_sound_files", {})
        return load("spec/game.rules").title

    assert loaded() == "One"
    return loaded


def test_it_is_not_parsed_again(title, monkeypatch):
    monkeypatch.delattr(cache, "parse")
    assert title() == "One"


def test_an_edit_takes_effect_at_once(title, write):
    write("spec/game.rules", 'game "Two"\nplayers 2\n')
    assert title() == "Two"


def test_a_damaged_copy_is_passed_over(title, folder):
    (kept,) = folder.glob("tree-*")
    kept.write_bytes(kept.read_bytes()[:-20])
    assert title() == "One"


def test_a_users_file_is_not_kept(title, write, folder):
    load(write("mine.rules", 'game "Mine"\nplayers 2\n'))
    assert len(list(folder.glob("tree-*"))) == 1
