"""Combined variants edit a table in the order named, with a warning where that matters."""

import pytest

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
    ("reference", "total", "warns"),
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
def test_the_order_is_kept_and_warned_of(write, reference, total, warns):
    write("b.rules", BASE)
    write("later.rules", f'variant "Later" of big\n{EDITS["cut"]}')
    for name, edit in EDITS.items():
        write(f"{name}.rules", f'variant "{name}" of b\n{edit}')
    game = load(reference)
    assert sum(card.cells["v"] for card in game.parts.cards) == total
    assert [str(found.code) for found in game.warnings] == ["W609"] * warns
