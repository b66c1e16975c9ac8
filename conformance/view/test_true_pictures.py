"""What is drawn and counted is what the view holds, and whatever is left out is said."""

import re
from contextlib import suppress
from html import unescape
from itertools import pairwise

import pytest
from attrs import evolve

from conformance.random_games import random_game
from rulekit import load
from rulekit.base.errors import RuleFault
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.hosts.terminal.position import PositionText
from rulekit.model.types import BOX, CARD, SPACE
from rulekit.pictures import cards
from rulekit.pictures.scenes import Focus, scene_picture
from rulekit.pictures.symbols import Theme
from rulekit.play.seating import BOT, Seating
from rulekit.rulebook.focus import ExampleViews
from rulekit.view.build import Onlooker, view_of
from rulekit.view.data import PawnView, PileView, ShownValue, ValueView
from rulekit.workbench.tabletop import Tabletop

CROWDED = """
    game "Crowded"
    players 6
    kind rank: 1 to 9
    kind task: sweep, cook
    cards pack: 20 times every rank
    pile deck of pack
    pile aside face up
    track board 1 to 4 in rows of 2
    each space has:
      pile heap face up
    each player has:
      pile hand seen by owner
      one for each task = no
      two for each task = no
      three for each task = no
      four for each task = no
    rule deal "Deal.":
      when setup:
        for p in players: draw 19 from deck onto p.hand
    rule go "Draw and tick.":
      when player takes a turn:
        draw from deck onto player.hand
        draw from deck onto aside
        draw from deck onto a1.heap
        set player.four(cook) = yes
        if turn_number is 12: player wins
"""
QUICK = ["crowded", "ladybug", "five-dice", "kalah", 0, 1, 2]
OTHERS = [
    "marienkaefer",
    "whist",
    "memory",
    "liars-dice",
    "switch",
    "ludo",
    "pig",
    "go-fish",
    "four-in-a-row",
]
OTHERS += ["crazy-eights", "chutes-and-ladders", "beggar-my-neighbour", *range(3, 60)]


@pytest.fixture(params=[*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in OTHERS)])
def game(request, write):
    name = request.param
    text = CROWDED if name == "crowded" else random_game(name) if isinstance(name, int) else None
    return load(write("game.rules", text) if text else name)


def views_of(game, turns=12):
    machine, views = Machine(prepare(game, trace=True), game.players[-1]), []
    with suppress(RuleFault):
        machine.start(Seeded(machine, 1))
        while len(views) <= turns:
            views.append(view_of(machine, Onlooker.OPEN_HANDS))
            if machine.over:
                break
            machine.play_turns(1)
    return views


def look_of(item):
    """Of a pile, a picture need only have the size and what lies open."""
    return (
        (len(item.cards), item.laid_out[:1] * bool(item.open_cards)) if isinstance(item, PileView) else item
    )


def single_changes(game):
    """A view, and the same with one thing as it was a turn later. Three of each name are enough."""
    tried = []
    for view, later in pairwise(views_of(game)):
        for old in view.items:
            for new in later.among([old.id]):
                is_repeat = isinstance(old, ShownValue) and old.is_repeat
                if look_of(old) != look_of(new) and not is_repeat and tried.count(old.name) < 3:
                    tried.append(old.name)
                    yield (
                        old,
                        new,
                        view,
                        evolve(view, items=tuple(new if i is old else i for i in view.items)),
                    )


def terminal(game, players):
    return PositionText(game, Seating((BOT,) * players, (Seat(),) * players))


def texts(picture):
    return unescape(" ".join(re.findall(">([^<]+)</text>", picture.body)))


def test_a_change_to_any_one_thing_shows_in_every_presenter(game):
    page, text, theme, unseen = Tabletop(game), terminal(game, game.players[-1]), Theme(game), []
    for old, new, *views in single_changes(game):
        spaces = (
            sorted({old.space, new.space})
            if isinstance(old, PawnView)
            else [old.owner] * (old.holder == SPACE)
        )
        focus = Focus(spaces, [old.id], turn_order=True)
        presenters = {
            "page": page.scene,
            "terminal": lambda view: text.board(view, 200) + text.holdings(view, 200),
        }
        # The words under a picture have the box, and state that lies nowhere.
        is_told = isinstance(old, ValueView) and not old.variable.each
        is_told = is_told and (old.holder != SPACE or old.variable.type == CARD)
        if old.holder != BOX and not is_told:
            presenters["picture"] = lambda view, focus=focus: scene_picture(theme, focus, view, "")
        unseen += [(name, old, new) for name, show in presenters.items() if show(views[0]) == show(views[1])]
    assert unseen == []


def test_a_pile_is_drawn_with_as_many_cards_as_its_caption_says(game, monkeypatch):
    theme, drawn, draw = Theme(game), [], cards.card_in_view
    monkeypatch.setattr(cards, "card_in_view", lambda theme, card: drawn.append(card) or draw(theme, card))
    views = views_of(game)[-1:]
    views += [ExampleViews(game, run).after for run in run_examples(prepare(game, trace=True, examples=True))]
    piles = {pile: view for view in views for pile in view.all(PileView) if pile.cards}
    for pile, view in piles.items():
        drawn.clear()
        caption = texts(scene_picture(theme, Focus([], [pile.id]), view, ""))
        some, size = re.search(r"(?:(\d+|a stack) of )?(\d+) (?:cards?|dice|die)$", caption).groups()
        assert int(size) == len(pile.cards)
        assert len(drawn) == (1 if some == "a stack" else int(some or size))
        assert sorted(drawn, key=repr) == sorted(pile.cards[: len(drawn)], key=repr)


def test_piles_that_find_no_room_are_counted(game):
    for view in views_of(game)[-1:]:
        if piles := view.all(PileView):
            told = texts(scene_picture(Theme(game), Focus([], [pile.id for pile in piles]), view, ""))
            more = re.search(r"and (\d+) more$", told)
            captions = re.findall(r"\b\d+ (?:cards?|dice|die)\b|\bempty\b", told)
            assert len(captions) + int(more[1] if more else 0) == len(piles)


def test_a_space_is_drawn_with_every_pawn_on_it():
    game = load("ladybug")
    theme, view = Theme(game), views_of(game, 0)[0]
    body = scene_picture(theme, Focus([0], [view.all(PawnView)[0].id]), view, "").body
    assert [theme.pawn(pawn.index).body in body for pawn in view.all(PawnView)] == [True] * 4


@pytest.mark.parametrize("room", range(7))
def test_a_short_terminal_says_how_much_of_the_track_it_leaves_out(room):
    game = load("ladybug")
    text, view = terminal(game, 4), views_of(game, 0)[0]
    rows, lines = len(list(text.track.rows({}, 40, {}))), text.board(view, 40, room)
    assert rows > 6
    kept = len(lines) - 1
    assert lines[-1] == (
        f"(No room for {rows - kept} rows of the board.)" if kept else "(No room for the board.)"
    )
