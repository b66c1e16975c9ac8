"""A broken law is traced to the variant's lines, and a repair is offered only if it has passed."""

import threading

import pytest

from rulekit import load, run_suite
from rulekit.conform import repairs, versions
from rulekit.conform.diagnosis import with_repairs
from rulekit.conform.versions import SearchPlan
from rulekit.hosts.cli import conform

GAME = """
game "Purse"
players 2
limit 40 turns
setting wage = 2
setting price = 6
setting tip = 0
die d6: 1 to 6
track road 0 to 3:
  | space | fine |
  | 2     | 0    |
each player has:
  coins = 0
rule earn "Earn.":
  when player takes a turn:
    roll n with d6
    set player.coins = min(16, player.coins + wage + (tip if n is 6 else 0)) - item(road, 3).fine
rule buy "Buy the prize.":
  when player ends a turn if player.coins >= price:
    player wins
law solvent "Nobody is in debt.":
  always all(p.coins >= 0 for p in players)
law modest "Nobody gains more than 5 at once.":
  after player takes a turn:
    expect player.coins <= old(player.coins) + 5
"""
TAX = 'rule {name} "Pay 5 coins.":\n  when player ends a turn:\n    subtract 5 from player.coins\n'


@pytest.fixture
def mine(write):
    write("purse.rules", GAME)
    return lambda lines, base="purse": write("mine.rules", f'variant "Mine" of {base}\n{lines}\n')


def diagnosed(path, games=20):
    result = with_repairs(run_suite(load(path), games=games, seed=1), SearchPlan(1, games))
    return {failure.law: failure for failure in result.failures}


def told(failure):
    return [cause.place.headline for cause in failure.causes], [repair.text for repair in failure.repairs]


def test_the_verdict_comes_first_and_the_json_has_causes_and_repairs(mine, cli, monkeypatch):
    path = mine("set tip = 1\nset price = 40")
    (failure,) = cli("conform", path, "--games", 20, "--seed", 1, "--json").json["failures"]
    assert [cause["line"] for cause in failure["causes"]] == [3]
    assert failure["repairs"] == ["set price = 16", ""]
    assert [(it["line"], it["games"], it["seed"] != 1) for it in failure["repair_details"]] == [
        (3, 20, True)
    ] * 2

    def stop(*_):
        raise KeyboardInterrupt

    assert 'With the setting "price" at 16, and not 40, this law held in 20 games' in (
        cli("conform", path, "--games", 20).out
    )
    monkeypatch.setattr(conform, "with_repairs", stop)
    assert "Law game_ends is broken" in cli("conform", path, "--games", 20).out


def test_one_cause_among_many_lines_takes_few_searches(mine, monkeypatch):
    idle = [f'rule idle_{n} "Wait.":\n  when player starts a turn: nothing' for n in range(64)]
    searches, run = [], versions.Search.run
    monkeypatch.setattr(versions.Search, "run", lambda *args: searches.append(run(*args)))
    failure = diagnosed(mine("\n".join([*idle[:40], "drop rule buy", *idle[40:]])), games=4)["game_ends"]
    assert told(failure) == (["drop rule buy"], [""])
    assert len(searches) < 25


def test_lines_that_break_it_only_together_are_all_causes(mine):
    failure = diagnosed(mine("set wage = 4\nset price = 9\nset tip = 3"))["modest"]
    assert told(failure) == (["set wage = 4", "set tip = 3"], ["set tip = 1", "", ""])


def test_lines_that_each_break_it_are_all_causes_and_have_no_single_repair(mine):
    path = mine("set price = 40\ndrop rule earn")
    assert told(diagnosed(path)["game_ends"]) == (["set price = 40", "drop rule earn"], [])


def test_a_number_changes_in_the_rule_and_its_sentence_and_mends_all_that_it_broke(mine):
    failures = diagnosed(mine(TAX.format(name="tax")))
    # With 2, nobody is in debt, but nobody ever wins.
    mended = TAX.format(name="tax").replace("5", "1").strip()
    assert {law: told(failure)[1] for law, failure in failures.items()} == {
        "solvent": [mended, ""],
        "game_ends": [mended, ""],
    }


def test_a_repair_breaks_no_other_law_and_no_example(mine):
    keen = 'law dear "The prize is dear.":\n  always price > 20'
    assert told(diagnosed(mine(f"set price = 40\n{keen}"))["game_ends"]) == (["set price = 40"], [])
    pinned = 'example "Cheap":\n  expect price is 40 or price < 12'
    assert told(diagnosed(mine(f"set price = 40\n{pinned}"))["game_ends"])[1] == ["set price = 11", ""]


def test_a_cell_is_repaired_and_its_key_left_alone(mine):
    table = "change road:\n  | space | fine |\n  | 2     | 7    |"
    assert told(diagnosed(mine(table))["solvent"])[1] == [table.replace("7", "1"), ""]


def test_the_cause_may_lie_in_a_variant_further_down(mine, write):
    write("dear.rules", 'variant "Dear" of purse\nset price = 17\n')
    (cause,) = diagnosed(mine("set tip = 1", "dear"))["game_ends"].causes
    assert (cause.place.file.path.name, cause.place.line) == ("dear.rules", 2)


def test_a_version_that_fails_with_the_fresh_seed_is_not_offered(mine, monkeypatch):
    search = versions.Versions._search

    def unlucky(self, version, laws, depth):
        is_caught = depth is versions.Depth.FRESH and version.parts.settings["price"].value == 16
        return versions._Seen(frozenset(laws), False, 1) if is_caught else search(self, version, laws, depth)

    monkeypatch.setattr(versions.Versions, "_search", unlucky)
    assert told(diagnosed(mine("set price = 18"))["game_ends"])[1] == ["set price = 15", ""]


def test_a_fault_is_not_moved_to_another_case(mine):
    rule = (
        'rule odd "Odd.":\n  when player ends a turn if player.coins is 2: set player.coins = -player.coins'
    )
    assert told(diagnosed(mine(rule))["solvent"])[1] == [""]


def test_it_says_so_if_it_gives_up_on_the_numbers(mine, cli, monkeypatch):
    monkeypatch.setattr(repairs, "_MOST_SEARCHES", 1)
    out = cli("conform", mine("set price = 17"), "--games", 20).out
    assert "too many numbers and values to try them all" in out and "at 16" not in out


def test_it_needs_no_thread(mine, monkeypatch):
    monkeypatch.delattr(threading.Thread, "start")
    assert told(diagnosed(mine("set price = 17"))["game_ends"])[1] == ["set price = 16", ""]


@pytest.mark.ci
def test_the_highest_toll_that_four_can_always_pay_is_found(write, cli):
    """Four players can hold 15 aphids each and leave one in the box, but not 16 each."""
    path = write("dear.rules", 'variant "Dear" of ladybug\nset passes = 9\nset toll = 40\n')
    (failure,) = cli("conform", path, "--seed", 1, "--json").json["failures"]
    assert (failure["causes"][0]["line"], failure["repairs"]) == (3, ["set toll = 16", ""])
