"""Numbered prompts: an empty line from a keyboard may be a repeat, so it uncovers no hand."""

import io

import pytest

from rulekit.hosts.terminal.prompts import Prompts
from rulekit.hosts.terminal.wishes import Interruption


class Nameless:
    """As much of a table as a prompt needs before there is a scene."""

    class seating:
        named = str


@pytest.mark.parametrize(
    ("typed", "is_keyboard", "uncovers"), [("\n\n", True, False), ("\n1\n", True, True), ("\n", False, True)]
)
def test_only_a_program_uncovers_a_hand_with_an_empty_line(monkeypatch, typed, is_keyboard, uncovers):
    lines = io.StringIO(typed)
    lines.isatty = lambda: is_keyboard
    monkeypatch.setattr("sys.stdin", lines)
    if uncovers:
        Prompts(Nameless).hand_over("Look away!")
        assert lines.read() == ""
    else:
        with pytest.raises(Interruption):
            Prompts(Nameless).hand_over("Look away!")
