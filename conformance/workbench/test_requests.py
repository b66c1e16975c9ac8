"""The back end alone: what clicks write, and that its answers are the commands' answers."""

import asyncio
import json
from textwrap import dedent

import pytest

from rulekit.workbench import api
from rulekit.workbench.shelf import shipped
from rulekit.workbench.storage import DiskStorage, MemoryStorage

HEAD = 'variant "Mine" of ladybug\n'


def respond(request, folder=None):
    return asyncio.run(api.respond(request, DiskStorage(folder) if folder else MemoryStorage({})))


def ask(name, text=HEAD, /, **request):
    response = respond({"ask": name, "game": "mine.rules", "texts": {"mine.rules": text}, **request})
    return json.loads(json.dumps(response, allow_nan=False))


def after(text, *acts):
    for name, request in acts:
        response = ask(name, text, **request)
        assert "error" not in response, response["error"]
        text = response["text"]
    return text


def faces(text):
    return ask("controls", text)["decks"][0]["faces"]


def card_with(text, **cells):
    return next(face for face in faces(text) if {k: v for k, v in face["cells"].items() if v} == cells)


@pytest.mark.parametrize("odd", ["", "\u200b", "e\u0301", "🐞", "\xa0"])
def test_a_setting_is_changed_in_its_place(odd):
    text = f"{HEAD}# Mine{odd}\nset  toll =\u200b 4 + 1  # Cheap{odd}\n\n# The end"
    assert after(text, ("set", {"name": "toll", "value": "7"})) == text.replace("4 + 1", "7")
    assert after(text, ("set", {"name": "toll"})) == f"{HEAD}# Mine{odd}\n# Cheap{odd}\n\n# The end"


def test_a_game_of_ones_own_has_its_declaration_changed():
    text = 'game "Mine"\nplayers 2\nsetting goal = 5 "To win."\ntokens coins = 9\n'
    acts = ("set", {"name": "goal", "value": "6"}), ("set", {"name": "coins", "value": "3"})
    assert after(text, *acts) == text.replace("5", "6").replace("9", "3")


def test_one_seats_value_is_left_alone():
    text = HEAD + "set toll = 5 for seat 2\n"
    changed = after(text, ("set", {"name": "toll", "value": "9"}))
    assert changed == text + "set toll = 9\n"
    toll = next(found for found in ask("controls", changed)["settings"] if found["name"] == "toll")
    assert "9 (Player 2: 5)" in ask("controls", changed + 'rule r "{toll}"\n')["rules"][-1]["sentence"]
    assert (toll["value"], toll["was"]) == ("9", "10")


def test_switches_write_a_line_and_take_it_out_again():
    def switches(on):
        return ("switch_rule", {"name": "go_again", "on": not on}), (
            "switch_house_rule",
            {"name": "ladybug-bounce", "on": on},
        )

    text = after(HEAD, *switches(True))
    assert text == 'variant "Mine" of ladybug, ladybug-bounce\n\ndrop rule go_again\n'
    controls = ask("controls", text)
    assert [rule["name"] for rule in controls["rules"] if not rule["on"]] == ["go_again"]
    assert [rule["name"] for rule in controls["house_rules"] if rule["on"]] == ["ladybug-bounce"]
    assert after(text, *switches(False)) == HEAD


def test_a_switch_that_caused_a_mistake_can_be_put_back():
    controls = ask("controls", 'variant "Mine" of ladybug, ladybug-bounce\ndrop rule go_again\nset tol = 1\n')
    assert not controls["loads"]
    assert [rule["name"] for rule in controls["rules"] if not rule["on"]] == ["go_again"]


def test_spaces_share_a_table_and_keep_its_comments():
    text = HEAD + "change garden:\n    | Space | gift |\n    # Lucky\n    | HOME  | 1    |\n"
    changes = [(41, {"gift": "2"}), (7, {"gift": "4", "steps": ""}), (3, {"gift": ""}), (8, {"rest": "yes"})]
    acts = (("change_space", {"space": space, "cells": cells}) for space, cells in changes)
    assert after(text, *acts) == HEAD + dedent("""\
        change garden:
            | Space | gift |
            # Lucky
            | HOME  | 2    |
            | 7     | 4    |
            | 3     |      |

        change garden:
          | space | rest |
          | 8     | yes  |
        """)


def test_a_card_is_changed_alone_and_then_in_its_own_row():
    card = card_with(HEAD, steps="2", again="yes")["card"]
    text = after(HEAD, ("change_card", {"card": card, "cells": {"steps": "9"}}))
    assert text == HEAD + dedent("""
        remove from ladybug_cards if steps is 2 and gift is 0 and again

        add to ladybug_cards:
          | copies | steps | gift | again |
          | 4      | 9     |      | yes   |
        """)
    card = card_with(text, steps="9", again="yes")["card"]
    assert after(text, ("change_card", {"card": card, "cells": {"copies": "1"}})) == text.replace(
        "| 4 ", "| 1 "
    )
    assert card_with(text, steps="2")["copies"] == 4


@pytest.mark.parametrize("game", [name for name, game in shipped().items() if not game.base])
def test_any_shipped_game_has_cards_that_can_be_copied_and_taken_out(game):
    text = respond({"ask": "new_variant", "game": game, "title": 'My "own"'})["text"]
    for deck in ask("controls", text)["decks"]:
        first, *others = ((face["cells"], face["copies"]) for face in deck["faces"])
        for copies in (0, 7):
            act = "change_card", {"card": deck["faces"][0]["card"], "cells": {"copies": str(copies)}}
            decks = ask("controls", after(text, act))["decks"]
            now = [
                (f["cells"], f["copies"]) for d in decks if d["table"] == deck["table"] for f in d["faces"]
            ]
            assert sorted(now, key=str) == sorted([*others, *[(first[0], copies)] * bool(copies)], key=str)


@pytest.mark.parametrize(
    ("name", "request_", "told"),
    [
        ("set", {"name": "aphids", "value": "-3"}, "would be a mistake"),
        ("set", {"name": "toll", "value": "1\ndrop rule ants"}, "one line"),
        ("change_space", {"space": 7, "cells": {"slide": "99"}}, "would be a mistake"),
        ("change_space", {"space": 99, "cells": {}}, "no longer on the board"),
        ("change_card", {"card": 0, "cells": {"copies": "many"}}, "a whole number"),
        ("hover", {"line": "1"}, "needs `line`"),
        ("dance", {}, "must be one of"),
    ],
)
def test_what_cannot_be_done_is_refused(name, request_, told):
    assert told in ask(name, **request_)["error"]


@pytest.mark.parametrize("name", api.HANDLERS)
def test_a_request_with_nothing_in_it_gets_an_error(name):
    assert "error" in respond({"ask": name})


def test_a_new_house_rule_never_hides_a_shipped_game():
    made = respond({"ask": "new_variant", "game": "pig", "title": "../Pig!"})
    assert (made["name"], made["text"].splitlines()[0]) == ("my-pig.rules", 'variant "../Pig!" of pig')


def test_no_file_outside_the_folder_is_read(tmp_path):
    (tmp_path / "secret.rules").write_text("treasure")
    (inside := tmp_path / "games").mkdir()
    for game in ("../secret.rules", str(tmp_path / "secret.rules")):
        for name in ("conform", "rulebook", "colours", "shipped_text"):
            response = respond({"ask": name, "game": game, "deep": False}, inside)
            assert "treasure" not in str(response) and not response.get("colours")


def is_within(part, whole):
    """Whether they are the same, but for further fields of `whole`."""
    if isinstance(part, dict):
        return all(is_within(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(is_within, part, whole))
    return part == whole


def test_the_answers_are_the_commands_answers(cli, write):
    text = 'variant "Mine" of pig\nset goal = 20\nlaw modest "Nobody gets far.":\n  always turn_number < 4\n'
    write("mine.rules", text)
    verdict = ask("conform", text, deep=False)
    command = cli(*verdict["command"].split()[1:], "--json").json
    (result,) = command["results"]
    later = [change | {"causes": None, "reasons": []} for change in result["changes"]]
    assert is_within(result | {"changes": later}, verdict)
    # The page asks for causes and repairs after the verdict.
    later = {"replay": None, "causes": None, "reasons": [], "repairs": [], "repair_details": []}
    assert is_within([failure | later for failure in command["failures"]], verdict["failures"])
    assert [law["name"] for law in verdict["statuses"] if law["status"] == "held"] == verdict["held"]
    assert ask("first_breach", text)["broken"] == ["Nobody gets far."]
    assert verdict["failures"][0]["stepper"]["frames"][-1]["turn"] == command["failures"][0]["turns"]
    figures = ask("compare", text)
    command = cli(*figures["command"].split()[1:], "--json", "--jobs", "1").json
    assert figures["verdict"] == command["results"][1]["verdict"]["text"]
    assert is_within(figures["rows"], command["results"])


def test_the_proof_is_the_commands_proof(cli, write):
    text = 'game "Mine"\nplayers 2\nrule win "Win.":\n  when player takes a turn:\n    player wins\n'
    write("mine.rules", text := text + 'law never "Nobody wins.":\n  always winners is empty\n')
    proof = ask("prove", text)
    verdicts = {found["law"]: found["verdict"] for found in proof["laws"]}
    assert (verdicts["never"], verdicts["game_ends"]) == ("broken", "proved")
    assert proof["failures"][0]["stepper"]["frames"]
    command = cli(*proof["command"].split()[1:], "--json")
    assert (command.code, command.json["laws"]) == (1, proof["laws"])
