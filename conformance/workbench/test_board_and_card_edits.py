"""Clicks on boards, cards and house rules, and tables on their way through a spreadsheet."""

import io
from base64 import b64decode, b64encode
from itertools import combinations
from random import Random

import pytest

from conformance.workbench.test_requests import HEAD, after, ask, card_with, faces, respond
from rulekit.editor.rule_text import RuleText
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.load import analyse, load_with_overrides
from rulekit.loader.table_export import table_names, table_rows
from rulekit.workbench.shelf import family_of, shipped
from rulekit.workbench.table_text import declaration_of, with_whole_table

OWN = """game "Mine"
players 2
setting prize = 4 "A prize."
kind hue: red, blue
die spinner:
  | name | copies | far |
  | hop  | 3      | 1   |
  | leap | 1      | 4   |
cards pack:
  | copies | name | worth | back tint: hue | story: text |
  | 2      | Ace  | 1     | red            | 007   |
  | 1      | =1+1 | -2    |                | Käfer |
  | 1      | @me  |       | blue           | 1/2   |
track road 0 to 6:
  | space | name | gift  | rest: yesno |
  # The lucky one.
  | 2     |      | prize |             |
  | 3     |      | 4     |             |
  | 6     | GOAL |       |             |
"""
GAMES = [name for name, game in shipped().items() if not game.base]


def parts(text):
    return load_with_overrides("mine.rules", sources=MemorySources({"mine.rules": text})).parts


def names(text):
    return {space.name: number for number, space in parts(text).spaces.items() if space.name}


def loop(text):
    path = parts(text).tracks["ant_loop"]
    return path.spaces[0], path.spaces[-1], path.leaves, path.joins


def switched_on(name):
    return "switch_house_rule", {"name": name, "on": True}


def pairs():
    variants = [name for name, game in shipped().items() if game.base]
    return [
        (a, b) for a, b in combinations(variants, 2) if family_of(shipped()[a]) == family_of(shipped()[b])
    ]


@pytest.mark.parametrize(
    "way", [pytest.param(1, marks=pytest.mark.ci), pytest.param(-1, marks=pytest.mark.slow)]
)
def test_any_two_house_rules_work_or_ask_one_question(way):
    asked = 0
    for first, second in (pair[::way] for pair in pairs()):
        text = f'variant "Mine" of {family_of(shipped()[first])}, {first}\n'
        response = ask("switch_house_rule", text, name=second, on=True)
        assert "error" not in response, (first, second)
        question = response.get("question")
        asked += bool(question)
        assert not question or (question["title"].endswith("?") and "`" not in question["words"])
        for choice in question["choices"] if question else [response]:
            assert second in choice["text"].splitlines()[0] and parts(choice["text"])
    assert asked


def test_house_rules_that_clash_ask_which_one_or_which_value():
    text = after(HEAD, switched_on("ladybug-bump"), switched_on("ladybug-young"))
    question = ask("switch_house_rule", text, name="ladybug-bounce", on=True)["question"]
    assert "exact landing" in question["words"] and question["decline"] == "Keep “For younger players”"
    assert [c["text"] for c in question["choices"]] == [text.replace("young", "bounce")]
    text = after(HEAD, switched_on("friday-night"))
    question = ask("switch_house_rule", text, name="ladybug-bedtime", on=True)["question"]
    assert [parts(choice["text"]).settings["toll"].value for choice in question["choices"]] == [6, 5]


def test_lines_that_need_a_house_rule_go_with_it_once_that_is_agreed():
    text = after(HEAD, switched_on("ladybug-trade"), ("set", {"name": "pass_price", "value": "1"}))
    question = ask("switch_house_rule", text, name="ladybug-trade", on=False)["question"]
    assert "`set pass_price = 1`" in question["words"] and question["choices"][0]["text"] == HEAD
    text = after(HEAD, ("add_card", {"table": "ladybug_cards", "cells": {"steps": "9"}}))
    question = ask("switch_house_rule", text, name="ladybug-die", on=True)["question"]
    assert question["choices"][0]["text"] == 'variant "Mine" of ladybug, ladybug-die\n'


def test_a_board_grows_and_shrinks_and_its_loop_makes_way():
    def garden(text, length):
        return after(text, ("change_track", {"table": "garden", "length": length}))

    assert garden(garden(HEAD, 40), 36) == HEAD + "\nend garden at 35\n"
    longer = garden(garden(HEAD, 36), 50)
    assert (names(longer)["HOME"], loop(longer)) == (49, (50, 54, 31, 26))
    assert [parts(longer).spaces[n].cells["gift"] for n in range(50, 55)] == [2, 0, 3, 0, 1]
    # The earlier row for space 41 is about HOME, and this click is not.
    text = garden(after(HEAD, ("change_space", {"space": 41, "cells": {"gift": "1"}})), 50)
    text = after(text, ("change_space", {"space": 41, "cells": {"gift": "7"}}))
    assert [parts(text).spaces[n].cells["gift"] for n in (41, 49)] == [7, 1]


def test_names_slides_and_paths_follow_their_spaces():
    text = after(HEAD, ("change_space", {"space": 28, "cells": {"name": "ants"}}))
    assert (names(text)["ANTS"], loop(text)) == (28, (42, 46, 28, 26))
    text = after(text, ("insert_space", {"space": 10}))
    assert (names(text), loop(text)) == (
        {"START": 0, "BRANCH": 6, "MANTIS": 9, "ANTS": 29, "HOME": 42},
        (43, 47, 29, 27),
    )
    assert parts(text).spaces[6].cells["slide"] == 14
    text = after(text, ("remove_space", {"space": 2}))
    assert parts(text).spaces[5].cells["slide"] == 13
    text = after(text, ("change_track", {"table": "ant_loop", "length": 7, "leaves": 28, "joins": 20}))
    assert loop(text) == (43, 49, 28, 20) and text.count("replace") == 2


def test_a_slide_to_a_space_that_goes_is_asked_about():
    question = ask("remove_space", space=13)["question"]
    assert "From space 6," in question["words"]
    assert parts(question["choices"][0]["text"]).spaces[6].cells["slide"] is None


def test_a_side_path_comes_with_its_rule_and_goes_with_it():
    text = after(HEAD, ("add_path", {"leaves": 12, "joins": 19, "length": 2}))
    example = """example "Down the path":
  given:
    place player.pawn on 12
    stack draw_pile with (steps 2, again no)
  when player takes a turn
  expect player.pawn is 48
"""
    assert names(text)["FORK"] == 12
    verdict = ask("conform", text + example, deep=False)
    assert [failure for failure in verdict["failures"] if failure["kind"] != "law"] == []
    (choice,) = ask("remove_path", text, table="side_path")["question"]["choices"]
    assert "side_path" not in choice["text"]
    question = ask("remove_path", table="ant_loop")["question"]
    assert "Loop around" in question["words"] and [*parts(question["choices"][0]["text"]).tracks] == [
        "garden"
    ]


def test_a_track_that_is_written_anew_keeps_its_comments_settings_and_types():
    text = after(OWN, ("insert_space", {"space": 1}))
    assert text.endswith("""# The lucky one.
track road 0 to 7:
  | space | name | gift  | rest: yesno |
  | 3     |      | prize |             |
  | 4     |      | 4     |             |
  | 7     | GOAL |       |             |
""")


def test_a_board_is_not_taken_from_its_spreadsheet_unasked(tmp_path):
    (tmp_path / "road.csv").write_text("space,gift\n1,2\n")
    texts = {"mine.rules": 'game "Mine"\nplayers 2\ntrack road 0 to 6 from "road.csv"\n'}
    response = respond({"ask": "insert_space", "game": "mine.rules", "texts": texts, "space": 1}, tmp_path)
    assert "road.csv then no longer count" in response["question"]["words"]


def test_a_card_is_added_taken_out_and_brought_back():
    def gone(text):
        return [face["cells"] for face in ask("controls", text)["decks"][0]["gone"]]

    def copies(text, count, **cells):
        return after(
            text, ("change_card", {"card": card_with(text, **cells)["card"], "cells": {"copies": count}})
        )

    def added(text, **cells):
        return after(text, ("add_card", {"table": "ladybug_cards", "cells": cells}))

    text = copies(HEAD, "0", steps="5")
    assert gone(text) == [{"steps": "5", "gift": "", "again": ""}]
    assert added(text, steps="5", copies="2") == HEAD
    text = copies(added(added(HEAD, steps="9"), gift="7", copies="2"), "0", steps="9")
    assert text.count("add to") == 1 and gone(text) == [{"steps": "9", "gift": "", "again": ""}]
    assert card_with(added(text, steps="9"), steps="9")["copies"] == 1
    assert card_with(added(HEAD, steps="1"), steps="1")["copies"] == 5
    assert len(gone(after(HEAD, switched_on("ladybug-no-go-back")))) == 4
    assert faces(after(text, ("clear_cards", {"table": "ladybug_cards"}))) == []


@pytest.mark.parametrize(
    ("name", "request_", "told"),
    [
        ("set", {"name": "toll", "value": "-3"}, "Toll cannot be less than 0."),
        ("change_track", {"table": "garden", "length": 10}, "would be gone, but"),
        ("change_track", {"table": "garden", "length": 0}, "it takes 2 to"),
        ("change_space", {"space": 9, "cells": {"name": ""}}, "the rules need MANTIS"),
        ("remove_space", {"space": 26}, "Space 26 would be gone, but a side path joins at it"),
        ("add_card", {"table": "ladybug_cards", "cells": {"copies": "99999"}}, "too many cards"),
        ("import_table", {"table": "garden", "file": "a.pdf", "content": ""}, "ends in .xlsx"),
        ("import_table", {"table": "garden", "file": "a.xlsx", "content": "AAAA"}, "Cannot read a.xlsx"),
    ],
)
def test_a_refusal_says_why(name, request_, told):
    assert told in ask(name, **request_)["error"]


def test_a_text_with_a_mistake_gets_no_other():
    text = HEAD + "drop rule no_such\n"
    assert "Mend the mistakes" in ask("switch_rule", text, name="go_again", on=False)["error"]
    assert after(text, ("switch_rule", {"name": "no_such", "on": True})) == HEAD


@pytest.mark.ci
@pytest.mark.slow_after(1)
@pytest.mark.parametrize("seed", range(10))
def test_no_run_of_clicks_leaves_a_mistake(seed):
    luck, text, applied = Random(seed), HEAD, 0
    house_rules = [name for name, game in shipped().items() if game.base and family_of(game) == "ladybug"]
    for _ in range(20):
        space, number = luck.randrange(48), str(luck.randrange(-2, 5))
        table = luck.choice(["garden", "ant_loop"])
        name, request = luck.choice(
            [
                ("switch_house_rule", {"name": luck.choice(house_rules), "on": luck.random() < 0.7}),
                ("switch_rule", {"name": luck.choice(shipped()["ladybug"].rules).name, "on": False}),
                (
                    "change_space",
                    {"space": space, "cells": {"gift": number, "name": luck.choice(["", "ANTS"])}},
                ),
                ("change_track", {"table": table, "length": space, "leaves": 31, "joins": 20}),
                (luck.choice(["insert_space", "remove_space"]), {"space": space}),
                ("add_path", {"leaves": space, "joins": 20, "length": 2}),
                ("change_card", {"card": space, "cells": {luck.choice(["copies", "steps"]): number}}),
                ("add_card", {"table": "ladybug_cards", "cells": {"steps": number}}),
            ]
        )
        response = ask(name, text, **request)
        if "error" not in response:
            text = (
                luck.choice(response["question"]["choices"])["text"]
                if "question" in response
                else response["text"]
            )
            applied += bool(parts(text))
    assert applied > 5


def brought_in(text, table, content, file="sheet.csv"):
    return ask("import_table", text, table=table, file=file, content=b64encode(content).decode())


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("game", [None, *GAMES])
@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_every_table_comes_back_from_a_spreadsheet_as_it_went(game, suffix):
    text = f'variant "Mine" of {game}\n' if game else OWN
    for table in table_names(parts(text)):
        out = ask("export_table", text, table=table, format=suffix)
        assert brought_in(text, table, b64decode(out["content"]), out["name"]) == {"text": text}, table
        rows = table_rows(parts(text), table)
        declaration = declaration_of(
            analyse("mine.rules", sources=MemorySources({"mine.rules": text})), table
        )
        assert table_rows(parts(with_whole_table(RuleText(text), declaration, rows).text), table) == rows


def test_a_users_text_is_text_in_a_workbook_and_an_edit_there_comes_back():
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.load_workbook(
        io.BytesIO(b64decode(ask("export_table", OWN, table="pack", format="xlsx")["content"]))
    )
    cells = [book.active[at] for at in ("B3", "C3", "E2", "E4")]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        (-2, "n"),
        ("007", "s"),
        ("1/2", "s"),
    ]
    book.active["A2"] = 5
    book.save(out := io.BytesIO())
    text = brought_in(OWN, "pack", out.getvalue(), "pack.xlsx")["text"]
    before, now = (table_rows(parts(each), "pack") for each in (OWN, text))
    assert (now.columns, now.rows) == (before.columns, (("5", *before.rows[0][1:]), *before.rows[1:]))


def test_a_sheet_sets_a_boards_length_and_what_is_left_out_or_wrong_is_told():
    sheet = b"space;name;gift\n0;START;\n9;MANTIS;\n30;ANTS;\n33;;4\n55;HOME;\n"
    text = brought_in(HEAD, "garden", sheet)["text"]
    assert (names(text)["HOME"], loop(text)) == (55, (56, 60, 30, 26))
    assert names(brought_in(HEAD, "garden", sheet.replace(b"55", b"35"))["text"])["HOME"] == 35
    assert (
        "In sheet.csv, row 5: `lots`" in brought_in(HEAD, "garden", sheet.replace(b";4", b";lots"))["error"]
    )
    assert "MANTIS" in brought_in(HEAD, "garden", sheet.replace(b"MANTIS", b""))["error"]
    cards = b"name,copies,steps\nA,2,1\nB,3,2\nC,4,3\nTotal,9,\n"
    assert "row 5: This row is left out" in brought_in(HEAD, "ladybug_cards", cards)["question"]["words"]
