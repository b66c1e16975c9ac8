"""A seat keeps a value of its own when the setting changes for the others."""

import pytest

from rulekit.base.errors import LoadError
from rulekit.loader.load import load

VARIANTS = {
    "young": ("b", "set toll = 5 for seat 1"),
    "other": ("b", "set toll = 4 for seat 1"),
    "less": ("b", "set toll = toll - 4 for seat 2"),
    "nine": ("b", "set toll = 9"),
    "more": ("b", "set toll = toll + 3"),
    "anew": ("b", 'replace setting toll = 7 "New."'),
    "young-nine": ("young", "set toll = 9"),
    "young-more": ("young", "set toll = toll + 3"),
    "young-anew": ("young", 'replace setting toll = 7 "New."'),
    "young-again": ("young-anew", 'replace setting toll = 8 "Newer."'),
    "young-switch": ("young", 'replace setting toll = yes "Of another type."'),
    "young-afresh": ("young", "drop setting toll\nsetting toll = 7"),
    "less-nine": ("less", "set toll = 9"),
    "less-alone": ("less", 'players 1\nreplace setting toll = 7 "New."'),
    "one-file": ("b", "set toll = 5 for seat 1\nset toll = 9"),
    "settled": ("young, other", "set toll = 3 for seat 1"),
}


@pytest.fixture(autouse=True)
def files(write):
    write("b.rules", 'game "B"\nplayers 3\nsetting toll = 10')
    for name, (base, lines) in VARIANTS.items():
        write(f"{name}.rules", f'variant "{name}" of {base}\n{lines}')


def tolls(reference, **settings):
    game = load(reference, settings=settings)
    setting = game.parts.settings["toll"]
    return list(setting.by_seat or [setting.value] * game.players[-1])


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("young-nine", [5, 9, 9]),
        ("one-file", [5, 9, 9]),
        ("young-more", [8, 13, 13]),
        ("less-nine", [9, 5, 9]),
        ("young-anew", [5, 7, 7]),
        ("young-again", [5, 8, 8]),
        ("young-switch", [True] * 3),
        ("young-afresh", [7, 7, 7]),
        ("less-alone", [7]),
        ("young+nine", [5, 9, 9]),
        ("nine+young", [5, 9, 9]),
        ("less+nine", [9, 5, 9]),
        ("nine+less", [9, 5, 9]),
        ("young+less+nine", [5, 5, 9]),
        ("settled", [3, 10, 10]),
    ],
)
def test_the_tolls(reference, expected):
    assert tolls(reference) == expected


def test_so_does_a_setting_from_the_command_line():
    assert tolls("young", toll=9) == [5, 9, 9]
    assert tolls("ladybug-youngest", toll=9) == [5, 9, 9, 9]
    assert tolls("ladybug-youngest+friday-night") == [5, 6, 6, 6]


@pytest.mark.parametrize(
    "reference", ["young+other", "young+more", "nine+young-nine", "young+anew", "anew+young"]
)
def test_changes_that_depend_on_their_order_are_a_conflict(reference):
    with pytest.raises(LoadError, match="E502"):
        load(reference)
