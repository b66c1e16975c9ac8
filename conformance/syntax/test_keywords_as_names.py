"""A word that begins a declaration is free to name state, wherever in a `has:` block it stands."""

import pytest

from rulekit.loader.load import load
from rulekit.syntax.samples import DECLARATIONS

ABOVE = ["pile hand", "pile hand face up", "pile hand seen by owner", "pawn on road", "score = 0"]


@pytest.mark.parametrize("word", sorted(set(DECLARATIONS) - {"pile"}))
def test_a_declarations_keyword_can_name_state(write, word):
    for above in ABOVE:
        parts = "track road 0 to 3\ncards pack:\n  | steps |\n  | 1 |\n"
        text = f'game "G"\nplayers 1\n{parts}each player has:\n  {above}\n  {word} = 3\n'
        assert word in [variable.name for variable in load(write("g.rules", text)).parts.variables]


@pytest.mark.parametrize("statement", ["players wins", "players sees shop", "given wins"])
@pytest.mark.parametrize("above", ["nothing", "if yes: nothing", "repeat 2 times:\n      nothing"])
def test_an_examples_keyword_can_begin_a_statement(write, above, statement):
    rule = (
        f'rule a "A.":\n  when player takes a turn:\n    let given = player\n    {above}\n    {statement}\n'
    )
    assert load(write("g.rules", f'game "G"\nplayers 2\npile shop\n{rule}')).rules
