"""`rulekit prove`: its verdicts, its words and its limits."""

from pathlib import Path

import pytest

from rulekit import InputError, load, prove_laws
from rulekit.base.errors import RulekitError
from rulekit.loader.library import shipped_games
from rulekit.prove.exhaustive import visit_all
from rulekit.prove.induction import induct
from rulekit.prove.reasons import by_induction

slow = pytest.mark.slow
# More time than any machine takes, so that no verdict depends on it.
AMPLE = 600_000
# Too large to visit, as nothing bounds the score.
COUNTING = """
game "Counting"
players 2
die d6: 1 to 6
the game has:
  total = 0
  other = 0
rule count "Roll, and add.":
  when player takes a turn:
    roll n with d6
    add n to total
    add 2 * n to other
    if n is 1 and turn_number > 5:
      player wins
"""


@pytest.fixture
def induced(write):
    def run(text, players=2):
        game = load(write("game.rules", text))
        return induct(game, players, game.law_sentences)

    return run


@pytest.fixture
def hasty(monkeypatch):
    """Gives up visiting after a few positions, so that the verdicts are those of induction."""
    monkeypatch.setattr("rulekit.prove.proof.visit_all", lambda *given, **_: visit_all(*given, positions=50))


def verdicts(ran):
    return {found["law"]: found for found in ran.json["laws"]}


def test_every_law_of_a_shipped_game_is_proved(cli, hasty):
    ran = cli("prove", "marienkaefer", "--json", "--seed", 1, "--time", AMPLE, "--players", 6)
    assert (ran.code, ran.json["ok"], ran.json["failures"]) == (0, True, [])
    assert {found["verdict"] for found in ran.json["laws"]} == {"proved"}
    laws = verdicts(ran)
    assert laws["never_loses_only_search_card"]["players"] == [6]
    assert laws["never_loses_only_search_card"]["method"] == "induction"
    assert laws["the_deal_is_open"]["method"] == "a game"
    assert "cards in `deck` falls" in laws["game_ends"]["reason"]


def test_a_small_game_is_proved_by_visiting_every_position(cli):
    ran = cli("prove", "chutes-and-ladders", "--players", 1, "--json", "--time", AMPLE)
    assert verdicts(ran)["game_ends"]["method"] == "every position"
    assert "can still end" in verdicts(ran)["game_ends"]["reason"]


def test_a_broken_law_comes_with_a_game_that_replays(cli, write, hasty):
    name = write("game.rules", COUNTING + 'law small "It stays small.":\n  always total < 9\n')
    ran = cli("prove", name, "--json", "--seed", 1, "--time", AMPLE)
    assert (ran.code, ran.json["ok"], verdicts(ran)["small"]["verdict"]) == (1, False, "broken")
    (failure,) = ran.json["failures"]
    assert failure["turns"] == 2
    assert "small" in cli("replay", failure["replay"]).out


def test_an_open_law_shows_a_position_and_the_law_that_excludes_it_helps(cli, write, induced, hasty):
    # An equation would be guessed.
    loose = COUNTING + "    if n is 2 and total > 3: add 1 to other\n"
    law = 'law even "It is never 7 ahead.":\n  always other is not total + 7 or total <= 7\n'
    ran = cli("prove", write("game.rules", loose + law), "--seed", 1, "--time", AMPLE)
    assert ran.code == 0
    assert "open    even" in ran.out
    assert "an `always` law that excludes it would help" in " ".join(ran.out.split())
    assert "Total: " in ran.out
    helper = 'law twice "It is at least twice as much.":\n  always other >= 2 * total\n'
    assert {"even", "twice"} <= induced(loose + law + helper).proved
    assert "even" not in induced(loose + law + helper + 'waive law twice "No."\n').proved


def test_a_law_that_fails_is_not_assumed(induced):
    laws = 'law a "A.":\n  always total < 1000\nlaw b "B.":\n  always total < 2000\n'
    assert not {"a", "b"} & induced(COUNTING + laws).proved


def test_an_always_law_is_not_assumed_in_the_middle_of_a_turn(induced):
    rules = """
rule lend "Lend.":
  when player starts a turn:
    set spare = 1 if total > 100000 else 0
  when player ends a turn:
    set spare = 0
the game has:
  spare = 0
law none_lent "None is lent between turns.":
  always game_over or spare is 0
law none_in_play "None is lent in a go.":
  when player takes a turn:
    expect spare is 0
"""
    result = induced(COUNTING + rules)
    assert "none_lent" in result.proved
    assert "none_in_play" not in result.proved


@pytest.mark.parametrize(
    "statement",
    [
        "while total > 100000: nothing",
        "repeat total times: nothing",
        "if total > 100000: announce bell rings",
        "if total is 100000: set other = 1 / (total - 100000)",
        "set other = total * total * total",
    ],
)
def test_a_fault_that_play_does_not_come_to_is_not_proved_away(induced, statement):
    rules = f"""
event bell rings
rule echo "It rings on.":
  when bell rings: announce bell rings
rule late "Late in the game.":
  when player ends a turn:
    {statement}
"""
    assert "no_faults" in induced(COUNTING).proved
    assert "no_faults" not in induced(COUNTING + rules).proved


def test_a_law_that_may_run_out_of_work_is_not_proved(induced):
    law = 'law dear "It is dear.":\n  always all(n > 0 for n in 1 to total)\n'
    assert "dear" not in induced(COUNTING + law).proved


def test_a_bot_that_may_peek_keeps_no_faults_open(induced):
    rules = """
cards pack:
  | copies | worth |
  | 3      | 1     |
pile deck of pack face down
rule offer "Say yes or no.":
  when player ends a turn:
    player may as agree: nothing
bot sly "Peeks late.":
  at agree accept if total > 100000 and top(deck).worth is 1
"""
    assert induced(COUNTING + rules).doubts["no_faults"].site.role == "bot"


@pytest.mark.parametrize("players", [3, 5])
def test_the_last_racer_can_break_a_law(induced, players):
    text = """
game "Grab"
players 2 to 5
cards pack:
  | copies | worth |
  | 30     | 1     |
pile deck of pack face up
pile heap face up
rule grab "All race to add a card to the heap, which then goes back.":
  when player takes a turn:
    race for racer in players:
      racer may choose card from [top(deck)] as grab:
        put card on heap
    put all heap on deck
law some "Not all add one.":
  when player ends a turn:
    expect size(heap) is 0
law few "The heap stays small before the last racer.":
  always size(heap) < size(players) - 1
"""
    result = induced(text, players)
    assert "some" in result.proved
    assert "few" not in result.proved


def test_what_a_proof_leaves_aside_is_said():
    game = load("pig")
    reason = by_induction(game, "no_faults", [induct(game, 2, game.law_sentences)])
    assert "leaves aside a turn that misses them for 90,000 goes" in reason


def test_with_no_time_nothing_is_proved_by_induction():
    proof = prove_laws(load("ladybug"), seconds=1e-9)
    assert {"exact_landing_on_home", "no_faults"} <= set(proof.open)
    assert "the time ran out" in proof.laws[0].reason


def test_components_are_conserved_with_no_time_at_all():
    assert "components_conserved" in prove_laws(load("kalah"), seconds=1e-9).proved


@pytest.mark.parametrize("holder", ["player", "box", "game", "first(road)"])
@pytest.mark.parametrize("change", ["set {} = 3", "add 1 to {}", "subtract 1 from {}"])
def test_no_statement_makes_or_loses_a_token(write, holder, change):
    rule = COUNTING + 'tokens coins = 5\ntrack road 1 to 3\nrule pay "Pay.":\n  when player ends a turn:\n'
    load(write("game.rules", rule := f"{rule}    give 1 coin to {holder}\n"))
    with pytest.raises(RulekitError, match="cannot be changed"):
        load(write("game.rules", f"{rule}    {change.format(holder + '.coins')}\n"))


def test_a_game_that_loses_a_token_outweighs_the_language(monkeypatch, write):
    monkeypatch.setattr("rulekit.conform.referee._lost_component", lambda _: "One is lost.")
    assert "components_conserved" in prove_laws(load(write("game.rules", COUNTING)), seconds=1e-9).broken


@pytest.mark.parametrize("seconds", [0, -1, "1", float("nan")])
def test_a_time_that_is_none_is_refused(seconds):
    with pytest.raises(InputError, match="seconds"):
        prove_laws(load("pig"), seconds=seconds)


def test_a_passing_conform_points_here(cli):
    assert "`rulekit prove`" in cli("conform", "pig", "--games", 10).out


def test_a_round_that_need_not_cost_a_card_does_not_prove_an_end():
    game = load("marienkaefer-second")
    result = induct(game, 2, game.law_sentences)
    assert "never_loses_only_search_card" in result.proved
    assert "game_ends" not in result.proved


@slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_stand_off_takes_nobodys_only_card(players):
    game = load("marienkaefer-second-ends")
    result = induct(game, players, game.law_sentences)
    assert "never_loses_only_search_card" in result.proved


@pytest.mark.ci
def test_all_but_the_end_of_ladybug_is_proved(hasty):
    proof = prove_laws(load("ladybug"), seconds=AMPLE)
    assert (len(proof.proved), proof.open) == (14, ("game_ends",))


@pytest.mark.ci
@pytest.mark.parametrize("name", ["ladybug-die", "ladybug-choices"])
def test_the_turns_of_a_house_rule_are_shown_to_end(name):
    game = load(name)
    assert induct(game, 2, game.law_sentences).doubts.keys() == {"game_ends"}


@slow
def test_a_toll_that_may_never_be_paid_proves_no_end(cli):
    ran = cli("prove", "ladybug", "--set", "toll=20", "--json", "--seed", 1)
    assert verdicts(ran)["game_ends"]["verdict"] != "proved"


@slow
@pytest.mark.parametrize("name", [name for name in shipped_games() if name.startswith(("lady", "marien"))])
def test_the_two_first_laws_are_proved_in_every_form(name, request):
    if name == "marienkaefer-second-ends":
        request.applymarker(pytest.mark.xfail(strict=True, reason="the law stays open for 4 players"))
    game = load(name)
    wanted = {"exact_landing_on_home", "never_loses_only_search_card"} & {*game.law_sentences} - {
        *game.waivers
    }
    assert wanted <= set(prove_laws(game, seconds=600).proved)


@pytest.mark.ci
@pytest.mark.parametrize("name", ["past-the-ants", "hidden-in-expression"])
def test_a_rare_fault_is_found(name, hasty):
    path = Path(__file__).parents[1] / "conform" / "rare" / f"{name}.rules"
    assert prove_laws(load(path), players=2, seconds=AMPLE).broken
