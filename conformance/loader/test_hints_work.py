"""A hint about tokens or a column of text is true, and following it mends the file."""

import re

import pytest

from rulekit import load
from rulekit.base.errors import LoadError

GAME = """game "T"
players 2
kind role: a, b
tokens wounds = 5
track lane 1 to 3:
  | space | name | leap |
  | 1     |      | Well |
  | 3     | Well |      |
cards pack:
  | name      | role | tone: text | twin: text | story                           |
  | Old Witch | a    | high       | a          | Everybody else takes two wounds |
  | Moat      | b    | low        | b          |                                 |
pile deck of pack
rule r "R.":
  when player takes a turn:
    LINE
"""


def hint(write, text):
    with pytest.raises(LoadError) as raised:
        load(write("t.rules", text))
    [mistake] = raised.value.diagnostics
    return mistake.hint


@pytest.mark.parametrize(("column", "word"), [("name", "old_witch"), ("tone", "low")])
def test_a_column_of_words_needs_a_kind(write, column, word):
    text = GAME.replace("LINE", f"if top(deck).{column} is {word}: player wins")
    kind, heading = re.findall("`(.*?)`", hint(write, text))
    load(write("t.rules", text.replace(f"{column}: text", heading) + kind + "\n"))


def test_a_column_of_spaces_needs_their_type(write):
    text = GAME.replace("LINE", "if first(lane).leap is well: player wins")
    load(write("t.rules", text.replace("leap |", re.search("`(.*)`", hint(write, text))[1] + " |")))


def test_no_kind_is_offered_for_sentences(write):
    assert "cannot read a sentence" in hint(write, GAME.replace("LINE", "if top(deck).story: player wins"))
