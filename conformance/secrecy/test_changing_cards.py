"""State shows with a card's face and tokens to all, and neither lets it be followed through a shuffle."""

import io
import json

import pytest

import rulekit
from rulekit import load
from rulekit.base.errors import RuleFault
from rulekit.engine.bots.clever.bot import Clever
from rulekit.engine.bots.clever.evidence import Evidence
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.sources import Source
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.view.build import view_of
from rulekit.view.data import PileView
from rulekit.view.narrator import history_of
from rulekit.workbench.tabletop import Tabletop

HEAD = """\
game "Wolves"
players 2
limit 6 turns
tokens wounds = 9
die d6: 1 to 6
cards pack:
  | copies | name | bite |
  | 3      | Wolf | 2    |
  | 3      | Cub  | 1    |
pile stock of pack face down
pile field face up
each card has:
  level = 0
each player has:
  pile deck face down known to owner
  pile hand seen by owner
rule play "Play.":
  when player takes a turn:
"""
ASK = "player chooses n from 1 to 2 as number: nothing"


class First(Source):
    """Reverses each shuffle if it is `turning`, and takes the first option."""

    decides_cards = False

    def __init__(self, turning=False, on_pick=lambda _: None):
        self.turning, self.on_pick = turning, on_pick

    def shuffle(self, cards):
        cards[:] = cards[::-1] if self.turning else cards

    def chance(self, request):
        return 0

    def pick(self, request):
        self.on_pick(request)
        return 0

    race = pick


@pytest.fixture
def game_of(write):
    return lambda *lines, more="": load(
        write("w.rules", HEAD + "".join(f"    {line}\n" for line in lines) + more)
    )


def played(game, source=None):
    machine = Machine(prepare(game, trace=True), 2)
    machine.start(source or First())
    machine.play_turns(1)
    return machine


def pile(machine, seat, name, owner=0):
    return next(p for p in view_of(machine, [seat]).all(PileView) if (p.name, p.owner) == (name, owner))


def story(machine, seat):
    return [
        told.text for told in history_of(machine, machine.steps, [seat]) if told.kind not in ("rule", "turn")
    ]


def test_state_shows_with_the_face_and_tokens_to_all(game_of):
    machine = played(game_of("draw c from stock onto player.hand", "set c.level = 3", "give 2 wounds to c"))
    assert [pile(machine, seat, "hand").cards[0].text for seat in (0, 1)] == [
        "[Wolf: level 3, 2 wounds]",
        "a card with 2 wounds",
    ]
    assert story(machine, 0)[1:] == [
        "The level of [Wolf] is now 3.",
        "[Wolf: level 3] gets 2 wounds (now 2).",
    ]
    assert story(machine, 1)[1:] == ["A card gets 2 wounds (now 2)."]


def test_a_shuffled_deck_looks_the_same_in_any_order_at_every_step(game_of):
    game = game_of(
        "draw 4 from stock onto player.deck",
        "set top(player.deck).level = 3",
        "give 2 wounds to top(player.deck)",
        "shuffle player.deck",
    )
    seen = []
    for turning in (False, True):
        machine, views = Machine(prepare(game, trace=True), 2), []
        machine.tracer.after_step = lambda m=machine, v=views: v.append(
            [view_of(m, [seat]) for seat in (0, 1)]
        )
        machine.start(First(turning))
        machine.play_turns(1)
        seen.append((views, story(machine, 0), story(machine, 1)))
    assert seen[0] == seen[1]
    assert "2 wounds on the cards of Player 1's deck go back to the box." in story(machine, 1)
    assert [card.text for card in pile(machine, 0, "deck").contents] == ["[Wolf]"] * 3 + ["[Cub]"]
    assert pile(machine, 1, "deck").contents == ()
    notes = [
        note for found in Tabletop(game).scene(view_of(machine, [0]))["piles"] for note in found["notes"]
    ]
    assert notes == ["In some order: 3 of [Wolf], [Cub]"]


@pytest.mark.parametrize(
    ("look", "verdict"),
    [
        ("[c.bite for c in player.deck] is [2, 2, 2, 1]", True),
        ("size(known(player, player.deck)) is 4", True),
        ("top(player.hand).level is 3", True),
        ("sum(c.wounds for c in stock) is 2 and top(stock).wounds is 2", True),
        ("top(player.deck).bite is 2", "may not see"),
        ("top(stock).level is 0", "may not see"),
        ("any(c.level > 0 for c in player.deck)", "only what is printed"),
        ("last(pack).wounds > 0", "may not see"),
    ],
)
def test_a_bot_reads_what_its_player_knows(game_of, look, verdict):
    lines = "draw 4 from stock onto player.deck", "shuffle player.deck", "draw c from stock onto player.hand"
    game = game_of(
        *lines,
        "set c.level = 3",
        "give 2 wounds to top(stock)",
        ASK,
        more=f'bot b "B.":\n  at number choose n if {look}\n',
    )
    accepts = played(game, First(turning=True)).bot_conditions("b")["number"]
    if verdict is True:
        assert accepts(0, 1)
    else:
        with pytest.raises(RuleFault, match=verdict):
            accepts(0, 1)


def test_the_clever_bot_knows_its_deck_and_not_its_order(game_of):
    deal = "if turn_number is 1:", "  draw 4 from stock onto player.deck", "  set top(player.deck).level = 3"
    game = game_of(*deal, "  shuffle player.deck", "  give 1 wound to top(player.deck)", ASK)
    found = []
    for turning in (False, True):
        machine = Machine(prepare(game, trace=True), 2)
        clever = Clever(machine, 1, "python")

        def note(request, clever=clever, machine=machine):
            if machine.state.turn == 3:
                clever._witness.follow(machine.journal, 0)
                found.append(Evidence(clever._program.survey, clever._witness).arrays)

        machine.start(First(turning, note))
        machine.play_turns(3)
    assert found[0] == found[1]
    # Only the two cards of the stock are dealt anew.
    assert found[0]["lots"][:3] == [2, 4, 5] and len(found[0]["heaps"]) == 3


@pytest.mark.parametrize(
    ("lines", "offer"),
    [
        (["let n = top(player.hand).level"], Offer.PLAIN),
        (["let n = top(stock).wounds"], Offer.PLAIN),
        (["player sees top(stock)", "let n = top(stock).level"], Offer.PLAIN),
        (["let n = top(stock).level"], Offer.BLIND),
        (["let n = first(pack).level"], Offer.BLIND),
        (["let n = first(pack).wounds"], Offer.BLIND),
        (
            ["let c = top(stock)", "player sees c", "set c.level = random(1 to 6)", "let n = c.level"],
            Offer.BLIND,
        ),
        (["roll n with d6", "set top(stock).level = n"], Offer.BLIND),
    ],
)
def test_options_are_blind_if_they_would_tell_how_a_hidden_card_has_changed(game_of, lines, offer):
    game = game_of("give 1 wound to top(stock)", *lines, "player chooses k from [0, n] as number: nothing")
    assert offers(game)["number"] is offer


def test_a_card_that_is_named_shows_no_state_and_one_that_is_searched_for_does(game_of):
    lines = (
        "player chooses c from pack as naming: nothing",
        "player chooses c from stock if c.bite is 2 as search: nothing",
    )
    match = rulekit.start(game_of("set top(stock).level = 3", *lines))
    assert not any("level" in option.label for option in match.options)
    match.choose(match.options[0])
    assert [option.value["level"] for option in match.options] == [3, 0, 0]


def test_best_play_is_refused(cli, game_of):
    game_of(ASK)
    assert "knows the cards of the pile `deck`" in cli("odds", "w.rules", "--best").err


def test_logs_tell_copies_apart_by_their_state(cli, tmp_path):
    assert cli("vectors", "orchard", "--games", 3, "--seed", 1, "--out", "o.jsonl").code == 0
    text = (tmp_path / "o.jsonl").read_text()
    assert cli("conform", "orchard", "--against", "cat o.jsonl", "--games", 3).code == 0
    lines = [*map(json.loads, text.splitlines())]
    trained = next(line for line in lines if line.get("choice") == "training")
    trained["value"]["skill"] = 9
    (tmp_path / "o.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert "No copy of this card" in cli("conform", "orchard", "--against", "cat o.jsonl", "--games", 3).out


def test_the_terminal_shows_a_players_own_deck_and_the_changes(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n0\n1\n" * 4))
    told = " ".join(cli("play", "orchard", "--seed", 1).out.split())
    assert (
        "deck (2) (in some order: 2 of [Picker])" in told
        and "[Picker: skill 1]" in told
        and ": 1 apple]" in told
    )
