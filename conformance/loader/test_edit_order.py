"""Combined variants edit a table in the order named. Where that matters, `then` must say so."""

import pytest

from rulekit.base.errors import LoadError
from rulekit.loader.load import load

BASE = (
    'game "B"\nplayers 1\ncards pack:\n|name|copies|v|\n|x|2|1|\n|y|3|5|\nreport n = sum(c.v for c in pack)'
)
EDITS = {
    "big": "add to pack:\n|name|v|\n|z|100|",
    "small": "add to pack:\n|name|v|\n|w|2|",
    "cut": "remove from pack if v > 4",
    "lower": "change pack:\n|name|v|\n|y|3|",
    "double": "change pack:\n|name|copies|\n|x|4|",
}


@pytest.mark.parametrize(
    ("reference", "total", "matters"),
    [
        ("big+cut", 2, True),
        ("cut+big", 102, True),
        ("lower+cut", 11, True),
        ("big+double+cut", 4, True),
        ("small+cut", 4, False),
        ("big+small", 119, False),
        ("lower+double", 13, False),
        ("later", 2, False),
    ],
)
def test_the_order_is_kept_and_must_be_meant(write, reference, total, matters):
    write("b.rules", BASE)
    write("later.rules", f'variant "Later" of big\n{EDITS["cut"]}')
    for name, edit in EDITS.items():
        write(f"{name}.rules", f'variant "{name}" of b\n{edit}')
    if matters:
        with pytest.raises(LoadError, match="E504") as refusal:
            load(reference)
        reference = refusal.value.diagnostics[0].hint.split()[-1]
    game = load(reference)
    assert sum(card.cells["v"] for card in game.parts.cards) == total
    assert not game.warnings
