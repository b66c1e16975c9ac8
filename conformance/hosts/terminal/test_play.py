"""`rulekit play` by numbered prompts, and its saved games."""

import io
import json
import re
from pathlib import Path
from random import Random

import pytest

from rulekit.base.errors import InputError
from rulekit.hosts.terminal.prompts import MOST_WRONG_ANSWERS, Prompts
from rulekit.loader.library import shipped_games
from rulekit.play.seating import sitters_from

PROMPT = "Type a number"


@pytest.fixture
def play(cli, monkeypatch):
    def run(words, *answers):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        return cli("play", *words.split())

    return run


def saved(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("game", sorted(set(shipped_games()) - {"beggar-my-neighbour"}))
def test_a_person_can_play_any_shipped_game_to_its_end(cli, monkeypatch, folder, game):
    luck = Random(1)
    monkeypatch.setattr(Prompts, "_read", lambda _, offered, **__: luck.choice([*offered][:2]))
    ran = cli("play", game, "--seed", "2")
    assert ran.code == 0
    assert re.search(r"wins?, after \d+ turns?\. \(seed 2\)\n$", ran.out)
    assert not list(folder.iterdir())


def test_bots_play_among_themselves_without_a_question_and_alike_for_a_seed(play):
    first, second, other = (play(f"crazy-eights --seats bot --players 3 --seed {seed}") for seed in (5, 5, 6))
    assert PROMPT not in first.out and "Bot 3" in first.out and "after" in first.out
    assert first.out == second.out != other.out


def test_each_step_is_told_with_its_rule_beside_the_track(play):
    out = play("ladybug --seats Anna,bot --seed 1", 1).out
    assert re.search(r"Anna's ladybug moves from START \(0\) to .*\(moving_card\)", out)
    assert re.search(r"START +1 +2.*MANTIS.*\n@AB ", out)


def test_a_person_may_sit_in_any_seat_and_the_settings_apply(play):
    out = play("pig --seats bot,bot,Zoë --set goal=7 --seed 1 --save p.json", *["1"] * 50).out
    assert "Turn 1, Bot 1:" in out and "Zoë:" in out
    assert saved("p.json")["settings"] == {"goal": "7"}


def dealt(name, seat):
    texts = (step[3] for step in saved(name)["story"] if step[0] == 0)
    return [
        card for text in texts if text.startswith(f"Player {seat} ") for card in re.findall(r"\[.*?\]", text)
    ]


def test_a_person_is_shown_their_own_hand_and_never_a_bots(play):
    out = play("crazy-eights --seed 1 --save g.json").out
    assert len(dealt("g.json", 1)) == len(dealt("g.json", 2)) == 7
    assert all(card in out for card in dealt("g.json", 1))
    assert not any(card in out for card in dealt("g.json", 2))


def test_between_two_people_a_hand_is_shown_only_after_its_owner_says_so(play):
    out = play("crazy-eights --seats Anna,Ben --seed 1 --save g.json", 1).out
    before, after = out.split(PROMPT, 1)
    assert "Anna's cards come next" in before
    assert not any(card in before for card in dealt("g.json", 1))
    assert all(card in after for card in dealt("g.json", 1))
    assert not any(card in out for card in dealt("g.json", 2))


@pytest.mark.parametrize(
    "game",
    [
        "ladybug",
        "pig",
        "crazy-eights --seats Anna,bot,Ben",
        "marienkaefer --errors 20%",
        "marienkaefer-second",
    ],
)
@pytest.mark.parametrize("answered", [4, *(pytest.param(n, marks=pytest.mark.slow) for n in (0, 1))])
def test_a_game_that_is_saved_and_resumed_goes_as_if_it_had_not_stopped(play, game, answered):
    play(f"{game} --seed 7 --save whole.json", *["1"] * 500)
    stopped = play(f"{game} --seed 7 --save part.json", *["1"] * answered)
    assert stopped.code == 0 and "part.json" in stopped.out
    resumed = play("part.json --save rest.json", *["1"] * 500)
    assert "rules have changed" not in resumed.out
    assert saved("rest.json")["story"] == saved("whole.json")["story"]


@pytest.mark.parametrize("game", ["ladybug", "pig", "crazy-eights", "marienkaefer"])
def test_undoing_and_answering_alike_gives_the_same_luck(play, game):
    play(f"{game} --seed 3 --save straight.json", *["1"] * 500)
    ran = play(f"{game} --seed 3 --save undone.json", *[1] * 5, "undo", "u", *["1"] * 500)
    assert ran.out.count("Undone.") == 2
    assert saved("undone.json")["story"] == saved("straight.json")["story"]


def test_undo_takes_back_one_choice_and_the_bots_replies(play):
    play("crazy-eights --seed 1 --save direct.json", 2)
    play("crazy-eights --seed 1 --save changed.json", 1, "undo", 2)
    play("crazy-eights --seed 1 --save first.json", 1)
    assert saved("changed.json")["story"] == saved("direct.json")["story"] != saved("first.json")["story"]


def test_undo_reaches_back_past_a_save_and_stops_at_the_start(play):
    play("ladybug --seed 1 --save a.json", 1, 1)
    ran = play("a.json --save b.json", "u", "u", "u")
    assert ran.out.count("Undone.") == 2 and "There is nothing to undo." in ran.out
    assert (saved("a.json")["turns"], saved("b.json")["turns"]) == (4, 0)


def test_saving_never_replaces_a_file(play, write):
    write("ladybug.replay.json", "mine")
    ran = play("ladybug --seed 1", "save", 1, "quit")
    assert Path("ladybug.replay.json").read_text() == "mine"
    assert "rulekit play ladybug-2.replay.json" in ran.out and "rulekit play ladybug-3.replay.json" in ran.out


def test_a_game_that_cannot_be_saved_where_asked_is_saved_in_the_users_folder(
    play, write, folder, monkeypatch
):
    monkeypatch.setattr("rulekit.hosts.terminal.saving.user_data_path", lambda _: folder / "own folder")
    write("taken", "not a folder")
    ran = play("ladybug --save taken/game.json", 1)
    assert f'rulekit play "{(folder / "own folder/game.replay.json").as_posix()}"' in ran.out


def test_ctrl_c_saves_the_game(cli, monkeypatch):
    class Interrupted(io.StringIO):
        def readline(self, size):
            raise KeyboardInterrupt

    monkeypatch.setattr("sys.stdin", Interrupted())
    ran = cli("play", "pig")
    assert ran.code == 130 and "rulekit play pig.replay.json" in ran.out


def test_a_saved_game_can_be_told_again(play, cli):
    play("crazy-eights --seed 1 --save g.json", 1, 1)
    told = cli("replay", "g.json")
    assert told.code == 0 and "Turn 2" in told.out and "differs" not in told.out


def test_a_resumed_game_keeps_its_seats_except_for_what_a_flag_changes(play):
    play("marienkaefer --seats bot,Anna,bot --speed 2,3 --errors 10% --save a.json")
    play("a.json --speed 0.5 --save b.json")
    extra = saved("b.json")["extra"]["play"]
    assert extra["seats"] == ["bot", "Anna", "bot"]
    assert extra["bots"] == [{"bot": None, "speed": 0.5, "errors": 0.1}] * 2


@pytest.fixture
def edited(play, write):
    def after(change):
        write("mine.rules", 'variant "Mine" of ladybug\n')
        for seed in range(100):
            Path("g.json").unlink(missing_ok=True)
            play(f"mine.rules --seed {seed} --save g.json", 1, 1, 1)
            if "pass_space" in {step[4] for step in saved("g.json")["story"]}:
                break
        write("mine.rules", f'variant "Mine" of ladybug\n{change}\n')

    return after


def test_resuming_under_edited_rules_says_where_they_part_and_goes_on_from_there(play, edited):
    edited("drop rule pass_space")
    ran = play("g.json --save on.json", 1)
    turn = next(step[0] for step in saved("g.json")["story"] if step[4] == "pass_space")
    assert f"They part from it in turn {turn}." in ran.out
    assert re.search(r"Saved: .* gets 1 pass.*\(pass_space\)", ran.out)
    assert turn - 1 <= saved("on.json")["turns"] <= turn


def test_edited_rules_can_play_the_saved_cards_to_where_the_game_was_left(play, edited):
    edited("drop rule pass_space")
    play("g.json --save on.json", 2)
    # A card may now be drawn in another turn.
    again, before = ([answer[1:] for answer in saved(name)["answers"]] for name in ("on.json", "g.json"))
    assert again[: len(before)] == before
    assert "pass_space" not in {step[4] for step in saved("on.json")["story"]}


def test_an_edit_that_the_game_has_not_reached_is_no_divergence(play, edited):
    edited("drop rule exact_landing")
    assert "rules have changed" not in play("g.json").out


def test_a_divergence_gives_no_hidden_card_away(play):
    play("crazy-eights --seed 1 --save g.json")
    out = play("g.json --set hand_size_for_two=5").out
    assert "They part from it in the setup." in out and "[" not in out


def test_a_replay_from_another_command_can_be_taken_up(play, cli):
    cli("simulate", "pig", "--games", 5, "--jobs", 1, "--seed", 1, "--save-longest", "long.json")
    ran = play("long.json")
    assert ran.code == 0 and f"after {saved('long.json')['turns']} turns" in ran.out


def test_wrong_answers_are_asked_again_but_not_for_ever(play):
    """With so many cards several fit, so that an empty line is no answer."""
    ran = play("crazy-eights --seed 1 --set hand_size_for_two=20", *["99", "", "\x1b[2J"] * 100)
    assert ran.out.count(PROMPT) == MOST_WRONG_ANSWERS
    assert "`99` is not one of the numbers" in ran.out and "\x1b" not in ran.out and "is saved" in ran.out


def test_a_fault_of_the_rules_is_told_with_its_line_and_the_game_is_kept(play, write):
    write(
        "broken.rules",
        'variant "Broken" of ladybug\nreplace rule get_ready "Nothing.":\n  when setup: nothing\n',
    )
    ran = play("broken.rules --seats bot")
    assert ran.code == 1
    assert re.search(r"went wrong in turn 1.*\n.*\.rules:\d+:\d+: in rule draw_a_card: .*empty", ran.err)
    assert "rulekit replay broken.replay.json" in ran.out


def test_a_game_that_reaches_its_turn_limit_says_so(play, write):
    write("idle.rules", 'game "Idle"\nplayers 2\nlimit 9 turns\n')
    ran = play("idle.rules --seats bot")
    assert ran.code == 1 and "has not ended after 9 turns" in ran.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("ladybug --players 5", "2 to 4 players"),
        ("ladybug --seats a,b,c --players 2", "fills 3 seats"),
        ("ladybug --seats Anna,,Ben", "Seat 2 needs"),
        ("ladybug --seats Anna,Anna", "Two players are called Anna"),
        ("pig --bot stedy", "steady"),
        ("pig --speed 1,2", "has 1 bot, not 2"),
        ("pig --errors 3", "error rate"),
        ("pig --save pig.rules", "ends in .json"),
        ("missing.replay.json", "no such file"),
    ],
)
def test_arguments_that_cannot_be_used_are_refused(play, words, message):
    ran = play(words)
    assert (ran.code, ran.out) == (2, "") and message in ran.err


@pytest.mark.parametrize("name", ["Player 2", "Zoë 👩‍🚀", "🫎", "Bot 7"])
def test_any_name_will_do_that_can_be_told_from_the_others(name):
    assert sitters_from([name, "Anna"], 2) == (name, "Anna")


@pytest.mark.parametrize("names", [["Player 2", "person"], ["Bot 2"], ["An\x1b[2Jna"], ["An\u202ena"], [""]])
def test_a_name_is_refused_in_words_that_fit_the_page_too(names):
    with pytest.raises(InputError, match=r"^(Two players are called|Seat 1 needs a name)[^-]*$"):
        sitters_from(names, 2)


@pytest.mark.parametrize(
    "damage",
    [
        {"seats": [1, 2]},
        {"seats": 5},
        {"bots": []},
        {"bots": [{"speed": "x"}]},
        {"bots": [{"bot": 3}]},
        {"seed": []},
    ],
)
def test_a_damaged_saved_game_is_refused(play, damage):
    play("pig --save g.json")
    data = saved("g.json")
    data["extra"]["play"] |= damage
    Path("g.json").write_text(json.dumps(data))
    ran = play("g.json")
    assert ran.code == 2 and "damaged" in ran.err
