"""Every presenter shows a position from the view alone, and says what it has no room for."""

import ast
import io
import re
from pathlib import Path

import pytest

from rulekit import load, prove_laws, run_suite
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.examples import worked_examples
from rulekit.view.build import Onlooker, view_at, view_of
from rulekit.view.data import PileView

PACKAGE = Path(__file__).parents[2] / "rulekit"
PRESENTERS = [
    *PACKAGE.glob("pictures/*.py"),
    *(PACKAGE / f"hosts/terminal/{name}.py" for name in ("position", "grid", "track", "layout")),
    *(PACKAGE / name for name in ("rulebook/focus.py", "rulebook/examples.py", "workbench/tabletop.py")),
    PACKAGE / "view/facts.py",
]
RAW = re.compile(
    r"rulekit\.(core|engine\.(state|machine|holdings))\b.*|.*\.Sight"
    r"|.*\.(state|arrays|sight|unseen|where)|run\.(before|after)\..*"
)
PILES = f"""
    game "Many piles"
    players 2
    kind title: {", ".join(f"t{number}" for number in range(1, 46))}
    cards pack: 10 times every title
    each title has:
      pile supply face up
    each player has:
      pile hand seen by owner
    rule ready "Sort, and take one card.":
      when setup:
        for c in pack: put c on c.title.supply
        for p in players: draw from t15.supply onto p.hand
    rule go "Take one.":
      when player takes a turn: draw from t15.supply onto player.hand
    rule fin "End.":
      when round ends: everybody wins
"""
STONES = """
    game "Stones"
    players 2
    track board 1 to 25 in rows of 5
    each space has:
      stone: player
    rule lay "Lay a stone. The twentieth wins.":
      when player takes a turn:
        player chooses s from board if s.stone is none as cell: set s.stone = player
        if turn_number is 20: player wins
    law room "There is always room.":
      when player starts a turn:
        expect any(s.stone is none for s in board)
"""
ASIDE = """
    game "Face up"
    players 2
    kind rank: 1 to 9
    cards pack: every rank
    pile deck of pack
    pile aside face up
    track road 5 to 9
    each player has:
      pile hand seen by owner
    rule ready "Lay cards face up, and deal.":
      when setup:
        draw COUNT from deck onto aside
        for p in players: draw from deck onto p.hand
    rule go "Choose.":
      when player takes a turn:
        player may choose n from OPTIONS as claim: nothing
        player wins
"""


def raw_reads(text):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute):
            yield ast.unparse(node)


def test_no_presenter_imports_or_reads_the_state():
    read = ((path.name, name) for path in PRESENTERS for name in raw_reads(path.read_text(encoding="utf-8")))
    # How a pile is declared is no part of a position.
    assert [(file, name) for file, name in read if RAW.fullmatch(name) and name != "pile.sight"] == []


@pytest.mark.parametrize(
    "line",
    [
        "from rulekit.engine.state import Position",
        "from rulekit.engine import machine",
        "import rulekit.core.state",
        "from rulekit.engine.card_visibility import Sight",
        "pile.sight",
        "machine.state.piles",
        "run.after.pawns",
    ],
)
def test_a_read_of_the_state_is_noticed(line):
    assert any(map(RAW.fullmatch, raw_reads(line)))


@pytest.fixture
def aside(write):
    def game(count=3, options="1 to 2"):
        return write("aside.rules", ASIDE.replace("COUNT", str(count)).replace("OPTIONS", options))

    return game


@pytest.fixture
def play(cli, monkeypatch):
    def run(path, typed):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\n"))
        return cli("play", path, "--seats", "Anna,bot", "--seed", 1).out

    return run


@pytest.mark.parametrize(
    ("viewer", "known"),
    [
        ([0], [0, 3, 1, 0]),
        ([0, 1], [0, 3, 0, 0]),
        (Onlooker.OPEN_HANDS, [0, 3, 1, 1]),
        (Onlooker.ALL, [4, 3, 1, 1]),
    ],
)
def test_a_hidden_card_has_a_place_and_no_identity(aside, viewer, known):
    game = load(aside())
    machine = Machine(prepare(game, trace=True), 2)
    machine.start(Seeded(machine, 1))
    view = view_of(machine, viewer)
    piles = view.all(PileView)
    assert [len(pile.cards) for pile in piles] == [4, 3, 1, 1]
    assert [sum(card.like is not None for card in pile.cards) for pile in piles] == known
    assert len({card for pile in piles for card in pile.cards if card.like is None}) <= 1
    assert view_at(game, machine.state.position(), viewer) == view


def test_a_failure_leaves_out_last_what_the_law_reads(write):
    law = '    law small "One card each.":\n      always all(size(p.hand) <= 1 for p in players)\n'
    (failure,) = run_suite(load(write("piles.rules", PILES + law)), games=5, seed=1).failures
    assert "Player 1's hand has 1 card: [t15]." in failure.position
    supplies = sum(fact.startswith("The supply") for fact in failure.position)
    assert failure.position[-1] == f"And {45 - supplies} more."


def test_an_example_leaves_out_last_what_it_reads(write):
    example = '    example "The supplies":\n      expect size(player.hand) is 1\n'
    game = load(write("piles.rules", PILES + example))
    runs = run_examples(prepare(game, trace=True, examples=True))
    ((worked,),) = worked_examples(game, Theme(game), runs).of_rule.values()
    drawn = " ".join(re.findall(">([^<]+)<", worked.after.picture.body))
    assert "Player 2's hand" in drawn.replace("&#x27;", "'").replace("&#39;", "'")
    assert f"and {45 - drawn.count('Supply')} more" in drawn


@pytest.mark.ci
def test_an_open_law_comes_with_the_board(write):
    proof = prove_laws(load(write("stones.rules", STONES)), seed=1)
    (room,) = (verdict for verdict in proof.laws if verdict.law == "room")
    assert len(set(re.findall(r"\b[a-e][1-5]\b", " ".join(room.position)))) == 25


@pytest.mark.parametrize(("count", "line"), [(3, "[3] on [2] [1]\n"), (6, "[6] on [5] [4] [3] and 2 more\n")])
def test_the_terminal_shows_the_cards_of_an_open_pile(aside, play, count, line):
    assert f"Aside ({count}): {line}" in play(aside(count), "quit")


@pytest.mark.parametrize(
    ("options", "typed", "told"),
    [
        ("2 to 9", "3", "3"),
        ("[3, 3, 7]", "3", "3"),
        ("-2 to 5", "3", "3"),
        ("-2 to 5", "0", "0"),
        ("-2 to 5", "-1", "-1"),
        ("road", "6", "space 6"),
    ],
)
def test_a_number_or_a_space_is_picked_by_typing_it(aside, play, options, typed, told):
    assert f"Anna chooses to claim {told}." in play(aside(options=options), typed)


@pytest.mark.parametrize(("options", "typed"), [("1 to 5", "0"), ("0 to 5", "pass")])
def test_nought_declines_unless_it_is_on_offer(aside, play, options, typed):
    out = play(aside(options=options), typed)
    assert "Anna wins" in out and "Anna chooses not to claim." in out
