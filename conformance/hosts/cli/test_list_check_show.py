import subprocess
import sys

from rulekit import load
from rulekit.loader.library import shipped_games

BASE = """
    game "Bells"
    players 2
    setting peals = 2 "Peals."
    rule ringing "Ring {peals} times.":
      when setup:
        repeat peals times: nothing
    rule muffled "Muffled.":
      instead of setup if turn_number > 1: nothing
    ruling silence "Silence is allowed."
    law quiet "It is quiet.":
      always yes
"""
VARIANT = """
    variant "Loud bells" of bells
    set peals = 5
    rule early "Early.":
      before setup: nothing
    rule louder "Louder.":
      instead of setup if turn_number > 2: nothing
    waive law quiet "It is loud."
"""


def test_list_names_every_shipped_game_with_its_base(cli):
    games = {game["id"]: game for game in cli("list", "--json").json["games"]}
    assert list(games) == list(shipped_games())
    assert (games["ladybug"]["base"], games["ladybug-young"]["base"]) == (None, "ladybug")
    assert games["ladybug"]["players"] == [2, 3, 4]
    assert all(game["players"] == [*load(name).players] for name, game in games.items())
    assert [line.split()[0] for line in cli("list").out.splitlines()[1:]] == list(games)


def test_every_shipped_game_is_free_of_mistakes_and_warnings(cli):
    ran = cli("check", *shipped_games())
    assert (ran.code, ran.err) == (0, "")


def test_check_reports_every_mistake_of_every_file(cli, write):
    write("one.rules", 'variant "One" of ladybug\nset tol = 6\ndrop rule exact_landng')
    write("two.rules", 'variant "Two" of ladybug\nset toll = many')
    ran = cli("check", "one.rules", "ladybug", "two.rules", "three.rules", "--json")
    assert (ran.code, ran.json["ok"]) == (2, False)
    assert [game["ok"] for game in ran.json["games"]] == [False, True, False, False]
    found = [(d["file"], d["line"], d["column"], d["code"]) for d in ran.json["diagnostics"]]
    assert found == [
        ("one.rules", 2, 5, "E401"),
        ("one.rules", 3, 11, "E401"),
        ("two.rules", 2, 12, "E401"),
        (None, None, None, "E102"),
    ]
    assert ran.json["diagnostics"][0]["hint"] == "Did you mean `toll`?"


def test_check_tells_a_shared_mistake_once(cli, write):
    write("bells.rules", BASE.replace("repeat peals", "repeat peels"))
    ran = cli("check", "bells.rules", write("loud.rules", VARIANT))
    assert ran.err.count("error E401") == 1
    assert ran.out == "bells.rules: 1 mistake.\nloud.rules: 1 mistake.\n"


def test_a_warning_does_not_fail_the_check(cli, write):
    ran = cli("check", write("bells.rules", BASE + "    setting idle = 1"))
    assert (ran.code, ran.out) == (0, "bells.rules: no mistakes, 1 warning.\n")
    assert "bells.rules:12:1: warning W602" in ran.err


def test_check_tries_a_set(cli):
    assert cli("check", "ladybug", "--set", "toll=6").code == 0
    assert "Did you mean `toll`?" in cli("check", "ladybug", "--set", "tol=6").err


def test_check_imports_nothing_heavy():
    code = "import sys; from rulekit.hosts.cli.main import main; main(['check', 'pig']); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "rulekit.loader.load" in modules
    assert not {"hypothesis", "mkdocs", "pytest", "tqdm", "rulekit.engine"} & set(modules)


def test_show_gives_the_firing_order_with_each_rules_file(cli, write):
    write("bells.rules", BASE)
    lines = [line.strip() for line in cli("show", write("loud.rules", VARIANT)).out.splitlines()]
    assert [line for line in lines if "(" in line] == [
        "peals = 5  (loud.rules:2)",
        "early  (loud.rules:3)",
        "louder  (loud.rules:5)",
        "muffled  (bells.rules:7)",
        "ringing  (bells.rules:4)",
        "silence  (bells.rules:9)",
        "quiet  (bells.rules:10)",
        "Waived (loud.rules:7): It is loud.",
        "components_conserved  (built in)",
        "no_faults  (built in)",
        "game_ends  (built in)",
    ]
    assert "Ring 5 times." in lines and "repeat peals times: nothing" in lines


def test_show_as_json(cli, write):
    write("bells.rules", BASE)
    shown = cli("show", write("loud.rules", VARIANT), "--set", "peals=7", "--json").json
    assert shown["events"] == [{"event": "setup", "rules": ["early", "louder", "muffled", "ringing"]}]
    assert shown["rules"][0] == {
        "name": "ringing",
        "sentence": "Ring 7 times.",
        "file": "bells.rules",
        "line": 4,
    }
    assert shown["laws"][0]["waived"] == "It is loud."
