"""Each way in which a choice shows its options, and what bots make of it."""

import io

import pytest

from rulekit import Seat, load, simulate
from rulekit.base.errors import LoadError, RuleFault
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.examples import run_examples
from rulekit.engine.machine import Machine, prepare
from rulekit.play.decision import decision_for
from rulekit.view.narrator import history_of

# Unshuffled, plum is in the envelope, green and white are in the hands, and the rest is in the deck.
GAME = """\
game "Whodunit"
players 2
kind who: plum, green, white, peacock, scarlet
cards suspects: every who
pile deck of suspects face down
pile envelope face down
pile table face up
each player has:
  pile hand seen by owner
  code = 0 seen by owner
the game has:
  prize: card
rule deal "Hide one suspect, and deal one each.":
  when setup:
    {setup}
    draw from deck onto envelope
    for p in players:
      draw from deck onto p.hand
      set p.code = 700 + p.seat
rule ask "Choose.":
  when player takes a turn:
    {lines}
    nobody wins
{more}
"""
ALL = ["[plum]", "[green]", "[white]", "[peacock]", "[scarlet]"]
ACCUSE = "player chooses c from suspects as x:\n  if c in envelope: player wins"


@pytest.fixture
def game_with(write):
    def build(lines, more="", setup="nothing"):
        return load(
            write("who.rules", GAME.format(lines=lines.replace("\n", "\n    "), more=more, setup=setup))
        )

    return build


def played(game):
    """Player 1's options, and what each is told when the first of them is chosen."""
    machine, labels = Machine(prepare(game, trace=True), 2), []

    class First(Seeded):
        def pick(self, request):
            options = decision_for(machine, request).options
            labels.extend(option.label for option in options)
            return options[0].index

    machine.play(First(machine, 1))
    told = (
        [s.text for s in history_of(machine, machine.steps, [seat]) if s.kind == "choice"] for seat in (0, 1)
    )
    return labels, *(texts[0].removeprefix("Player 1 chooses ").removesuffix(" as the x.") for texts in told)


BLIND = ["hidden option 1", "hidden option 2"], "a hidden option", "a hidden option"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("player chooses c from suspects as x:", (ALL, "[plum]", "[plum]")),
        ("let cs = reversed(suspects)\nplayer chooses c from cs as x:", (ALL, "[plum]", "[plum]")),
        (
            "player chooses c from suspects if c not in player.hand as x:",
            (ALL[:1] + ALL[2:], "[plum]", "[plum]"),
        ),
        ("player chooses c from suspects as x:\n  put c on deck\nif yes:", (ALL, "[plum]", "a card")),
        ("player chooses c from suspects if c in player.hand as x:", (["[green]"], "[green]", "a card")),
        (
            "player chooses c from suspects if c in player.hand or no as x:",
            (["[green]"], "[green]", "a card"),
        ),
        (
            "player chooses c from deck as x:",
            (["card 1 of the deck", "card 2 of the deck"], "a card", "a card"),
        ),
        (
            "player chooses c from suspects if c in envelope as x:",
            (["a card"], "a card", "a card"),
        ),
        ("player chooses c from deck if c.who is scarlet as x:", (["[scarlet]"], "[scarlet]", "a card")),
        (
            "let c1 = top(deck)\nshuffle deck\nplayer chooses c from [c1] as x:",
            (["a card"], "a card", "a card"),
        ),
        ("set prize = random(deck)\nplayer chooses c from [prize] as x:", (["a card"], "a card", "a card")),
        ("let n = next(player).code\nplayer chooses g from [1, n] as x:", BLIND),
        (
            "let n = next(player).code\nnext(player) sees next(player).code\n"
            "player chooses g from [1, n] as x:",
            BLIND,
        ),
        ("let n = random(5 to 9)\nset next(player).code = n\nplayer chooses g from [1, n] as x:", BLIND),
        ("let w = top(envelope).who\nplayer chooses g from [w, green] as x:", BLIND),
        ("next(player) sees top(deck)\nlet w = top(deck).who\nplayer chooses g from [w, plum] as x:", BLIND),
        (
            "player sees deck\nshuffle deck\nlet w = top(deck).who\nplayer chooses g from [w, plum] as x:",
            BLIND,
        ),
        (
            "player sees deck\nlet w = top(deck).who\nplayer chooses g from [w] as x:",
            (["peacock"], "peacock", "peacock"),
        ),
        ("let n = player.code\nplayer chooses g from [1, n] as x:", (["1", "701"], "1", "1")),
        (
            "player sees next(player).code\nplayer chooses g from [1, next(player).code] as x:",
            (["1", "702"], "1", "1"),
        ),
        (
            "let w = top(deck).who\ndraw from deck onto table\nplayer chooses g from [w] as x:",
            (["peacock"], "peacock", "peacock"),
        ),
    ],
)
def test_what_is_offered_and_told(game_with, lines, expected):
    assert played(game_with(f"{lines} nothing")) == expected


def test_options_that_plainly_hang_on_a_secret_are_an_error(game_with):
    with pytest.raises(LoadError) as raised:
        game_with("player chooses g from [1, next(player).code] as x: nothing")
    (found,) = raised.value.diagnostics
    assert found.code == "E410" and "`next(player).code`" in found.title
    assert [fix.text.strip() for fix in found.upgrade] == ["player sees next(player).code"]


def test_the_terminal_names_the_suspects(cli, game_with, monkeypatch):
    game_with(ACCUSE, setup="shuffle deck")
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    out = cli("play", "who.rules", "--seats", "Anna,bot", "--seed", "3").out
    assert all(f"{at}  {label}" in out for at, label in enumerate(ALL, 1)) and "of the envelope" not in out


def first_seat_wins(game, bot, games):
    return simulate(game, seats=[Seat(bot), Seat("random")], games=games, seed=1, jobs=1).wins[0].value


@pytest.mark.parametrize("bot", ["clever-weak", "sleuth"])
def test_a_bot_can_rule_out_its_own_card_and_no_other(game_with, bot):
    sleuth = 'bot sleuth "Never names its own.":\n  at x choose c if c not in player.hand and c.who in who'
    machine = Machine(prepare(game_with(ACCUSE, sleuth, "shuffle deck")), 2)

    class Dealing(Seeded):
        def shuffle(self, cards):
            cards[:] = self.order

    def wins(seed, culprit):
        source, others = (
            Dealing(machine, seed, [Seat(bot), Seat("random")]),
            [n for n in (0, 2, 3, 4) if n != culprit],
        )
        source.order = [*others, 1, culprit]
        return machine.play(source).winners == (0,)

    # It holds green, and names the same one of the other four wherever they lie.
    assert [sum(wins(seed, culprit) for culprit in (0, 2, 3, 4)) for seed in range(8)] == [1] * 8


@pytest.mark.parametrize("view", ["c in envelope", "c is top(envelope)", "c in [k for k in deck]"])
def test_a_bot_cannot_ask_where_a_named_card_lies(game_with, view):
    machine = Machine(prepare(game_with(ACCUSE, f'bot cheat "Peeks.":\n  at x choose c if {view}')), 2)
    with pytest.raises(RuleFault, match="may not see"):
        machine.play(Seeded(machine, 1))


@pytest.mark.parametrize(
    ("setup", "lines"),
    [
        ("shuffle deck", "shuffle deck\nlet target = top(deck)\nshuffle deck\nput all deck on table"),
        ("shuffle deck", "let target = top(deck)\nshuffle deck\nput all deck on table"),
    ],
)
def test_the_clever_bot_cannot_follow_a_card_through_a_shuffle(game_with, setup, lines):
    game = game_with(
        f"{lines}\nplayer chooses c from table as x:\n  if c is target: player wins", setup=setup
    )
    assert first_seat_wins(game, "clever-weak", 100) == pytest.approx(1 / 2, abs=0.17)


def test_the_clever_bot_does_not_know_where_a_card_that_state_holds_lies(game_with):
    lines = "player chooses c from deck + envelope + next(player).hand as x:\n  if c is prize: player wins"
    game = game_with(lines, setup="set prize = top(deck)\n    shuffle deck")
    assert first_seat_wins(game, "clever-weak", 100) == pytest.approx(1 / 5, abs=0.14)


@pytest.mark.parametrize(
    ("lines", "pile", "first", "second"),
    [
        ("player chooses c from player.hand as x: put c on next(player).hand", "seat(2).hand", 1, 0),
        ("put all player.hand on envelope", "envelope", 1, 0),
        ("draw 2 from deck onto table\nput all [c for c in table] under envelope", "envelope", 2, 2),
        ("draw from player.hand onto deck\nshuffle deck", "deck", 0, 0),
        ("draw from player.hand onto deck\ndraw from deck onto envelope", "envelope", 0, 0),
        ("draw from deck onto next(player).hand", "seat(2).hand", 0, 0),
    ],
)
def test_a_player_knows_a_card_that_they_saw_go_into_a_hidden_pile(game_with, lines, pile, first, second):
    example = f"""example "Known":
  when player takes a turn
  expect size(known(seat(1), {pile})) is {first} and size(known(seat(2), {pile})) is {second}"""
    assert [run.passed for run in run_examples(prepare(game_with(lines, example), examples=True))] == [True]
