"""The guide for owners has its steps and its counts from the rule files."""

import re
import shlex

import pytest

from conformance.workbench.test_requests import HEAD, after, ask
from rulekit.workbench.shelf import shipped


def counts(text):
    return {c["label"]: (c["printed"], c["actual"]) for c in ask("controls", text)["guide"]["counts"]}


def steps(text):
    return [(s["name"], s["tables"], s["is_done"]) for s in ask("controls", text)["guide"]["steps"]]


def test_the_shipped_games_have_what_their_printed_rules_list():
    found = [count for game in shipped().values() if not game.base for count in game.printed_counts]
    assert len(found) >= 8 and all(count.actual == count.printed for count in found)


def test_a_copy_is_counted_as_it_is_entered_and_a_confirmed_part_is_no_longer_a_guess():
    card = "add_card", {"table": "ladybug_cards", "cells": {"gift": "4", "copies": "2"}}
    text = after(
        HEAD, card, ("set", {"name": "passes", "value": "7"}), *[("confirm_part", {"name": "cards"})] * 2
    )
    assert [*counts(text).values()] == [(38, 40), (33, 33), (5, 7), (61, 61), (8, 7)]
    assert steps(text) == [("cards", ["ladybug_cards"], True), ("board", ["garden", "ant_loop"], False)]
    assert [*counts('variant "Mine" of ladybug-die\n')] == ["aphids", "Mantis passes"]


def test_a_deck_is_entered_from_nothing_with_an_insect_that_ours_lacks():
    def card(shows):
        cells = {"shows": shows, "sought": "ant honey_bee", "crossed": "firebug"}
        return "add_card", {"table": "insect_cards", "cells": cells}

    text = after(
        'variant "Mine" of marienkaefer\n',
        ("add_value", {"table": "insect", "value": "Honey bee"}),
        ("clear_cards", {"table": "insect_cards"}),
        *map(card, ["honey_bee ant firebug", "ant honey_bee firebug", "ant ant firebug"]),
    )
    assert [*counts(text).values()] == [(63, 3), (63, 2), (63, 3)] and text.count("add to insect_cards") == 1
    first = ask("controls", text)["decks"][0]["faces"][0]
    text = after(text, ("change_card", {"card": first["card"], "cells": {"copies": "0"}}))
    assert counts(text)["cards"] == (63, 2)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ('printed 3 "x" in ladybug_card', "no cards, spaces or tokens called"),
        ('printed 3 "x" in aphids if yes', "no `if`"),
        ('printed 3 "x" in garden if step > 0', "step"),
        ('printed 3 "x" in garden if turn_number > 0', "may use only"),
        ('printed 3 "Cards" in garden', "declared twice"),
        ('reconstructed x "Ours." for gardn', "no table called"),
    ],
)
def test_a_wrong_line_is_a_mistake(line, told):
    (problem,) = ask("mistakes", f"{HEAD}{line}\n")["problems"]
    assert told in problem["message"] and problem["range"]["start"]["line"] == 1


@pytest.mark.parametrize("game", ["ladybug", "marienkaefer"])
def test_the_rulebooks_commands_for_owners_all_work_in_one_folder(cli, game):
    commands = re.findall("`rulekit (new [^`]*)`", " ".join(r.sentence for r in shipped()[game].remarks))
    assert commands and [cli(*shlex.split(command)).code for command in commands] == [0] * len(commands)
    assert cli("check", "mine.rules").code == 0
