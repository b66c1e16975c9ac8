"""The Play screen's requests, with no server."""

import asyncio
import json
from random import Random

import pytest

from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import read_replay
from rulekit.loader.library import shipped_games
from rulekit.loader.load import load
from rulekit.workbench.api import respond
from rulekit.workbench.storage import DiskStorage

SEED = 987_654_321_012
SECRETS = """
game "Bids"
players 2
each player has:
  bid = 0 seen by owner
rule bid "Bid in secret.":
  when player takes a turn:
    player chooses n from 7001 to 7003 as offer in secret:
      set player.bid = n
rule over "Then it is over.":
  when player ends a turn if all(p.bid > 0 for p in players):
    leaders(p.bid for p in players) wins
"""


@pytest.fixture(autouse=True)
def fixed_seed(monkeypatch):
    monkeypatch.setattr("rulekit.workbench.play.secrets.randbits", lambda _: SEED)


class Sofa:
    """Seats are names, which begin with a capital, or bots. `state` is the latest response."""

    def __init__(self, folder, game, *seats):
        self.game, self.state, self.luck = game, {}, Random(1)
        self.storage = DiskStorage(folder)
        self.act("new", seats=[{"name": s} if s[0].isupper() else {"bot": s, "speed": 1} for s in seats])

    def send(self, act, **more):
        request = {"game": self.game, "act": act, "version": self.state.get("version"), **more}
        return json.loads(json.dumps(asyncio.run(respond({"ask": "play", **request}, self.storage))))

    def act(self, act, **more):
        self.state = self.send(act, **more)
        assert "error" not in self.state and str(SEED) not in str(self.state)
        self.prompt = self.state["prompt"]
        return self.prompt["kind"]

    def go_on(self):
        prompt = self.prompt
        if prompt["kind"] == "choice":
            options = [*range(len(prompt["options"])), *[None] * bool(prompt["refusal"])]
            return self.act("answer", option=self.luck.choice(options))
        if prompt["kind"] == "race":
            press = {"seat": prompt["racers"][0]["seat"], "option": 0}
            passes = prompt["optional"] and self.luck.random() < 0.7
            return self.act("race", milliseconds=100, **({"passes": True} if passes else press))
        return self.act("look" if prompt["kind"] == "hide" else "turn", seat=prompt["seat"])

    def until(self, *kinds):
        while self.prompt["kind"] not in kinds:
            self.go_on()
        return self.prompt

    @property
    def story(self):
        return [line["text"] for line in self.state["story"]]

    def faces(self, owner):
        piles = (pile for pile in self.state["scene"]["piles"] if pile["owner"] == owner)
        return {self.state["cards"][key]["alt"] for pile in piles for key in pile["cards"]}


QUICK = ("four-in-a-row",)


@pytest.mark.parametrize(
    "game", [pytest.param(game, marks=[pytest.mark.slow] * (game not in QUICK)) for game in shipped_games()]
)
def test_a_game_is_played_to_its_end_and_its_replay_tells_the_same(tmp_path, game):
    rules = load(game)
    seats = ["Anna", *[rules.bot_names[0]] * (max(2, rules.players[0]) - 1)]
    sofa = Sofa(tmp_path, game, *seats)
    assert sofa.until("end", "fault")["kind"] == "end"
    replay = read_replay(tmp_path / sofa.send("save")["name"])
    machine = Machine(prepare(rules, trace=True), len(seats))
    assert retell(machine, replay, replay.turns).differs is None
    assert list(machine.outcome().winners) == sofa.prompt["winners"]


def test_a_hand_goes_only_to_its_owner_once_the_screen_is_theirs(tmp_path):
    sofa = Sofa(tmp_path, "crazy-eights", "Anna", "Ben", "thrifty")
    assert sofa.prompt == {"kind": "pass", "seat": 0, "calls": []}
    public = json.dumps(sofa.state).lower()
    assert sofa.faces(0) == sofa.faces(1) == sofa.faces(2) == {"A card, face down"}
    sofa.go_on()
    annas, for_anna = sofa.faces(0), json.dumps(sofa.state).lower()
    assert sofa.state["looking"] == 0 and len(annas) >= 5 and sofa.faces(2) == {"A card, face down"}
    for other in (1, 2, None):
        assert sofa.send("look", seat=other)["looking"] is None
    assert sofa.until("pass")["seat"] == 1
    between = json.dumps(sofa.state).lower()
    sofa.go_on()
    bens, played = sofa.faces(1), sofa.faces(None)
    assert len(bens) >= 5 and not [card for card in bens if card.lower() in public + for_anna + between]
    later = public + between + json.dumps(sofa.state).lower()
    assert not [card for card in annas - played if card.lower() in later]


def test_a_secret_choice_is_made_in_private_and_leaves_no_trace(tmp_path):
    (tmp_path / "bids.rules").write_text(SECRETS)
    seen = []
    for option in (0, 2):
        sofa = Sofa(tmp_path, "bids.rules", "Anna", "Ben")
        sofa.until("choice")
        assert sofa.state["looking"] == 0
        sofa.act("answer", option=option)
        sofa.until("choice")
        assert sofa.state["looking"] == 1
        seen.append({**sofa.state, "version": ""})
    assert seen[0] == seen[1]


def test_a_shown_card_lies_face_up_for_the_rest_of_the_turn(tmp_path):
    sofa = Sofa(tmp_path, "memory", "Anna", "Ben")

    def face_up():
        lying = sofa.state["scene"]["lying"]
        return [
            space for space, (card,) in lying if "face down" not in sofa.state["cards"][card["key"]]["alt"]
        ]

    sofa.until("choice")
    assert face_up() == []
    sofa.act("answer", option=0)
    assert face_up() == [1]
    sofa.act("answer", option=0)
    assert face_up() == [1, 5]
    sofa.until("choice")
    assert face_up() == []


def test_an_item_is_taken_out_of_a_list_and_undo_brings_the_same_dice(tmp_path):
    sofa = Sofa(tmp_path, "five-dice", "Anna")
    first, second = (option["target"] for option in sofa.until("choice")["options"][:2])
    sofa.act("answer", option=0)
    sofa.act("answer", option=0)
    assert [option["target"] for option in sofa.prompt["chosen"]] == [first, second]
    sofa.act("unpick", option=0)
    assert [option["target"] for option in sofa.prompt["chosen"]] == [second]
    sofa.act("answer", option=None)
    rolled = sofa.story
    sofa.act("undo")
    assert len(sofa.story) < len(rolled)
    sofa.act("answer", option=None)
    assert sofa.story == rolled


def test_a_walk_passes_each_space(tmp_path):
    sofa = Sofa(tmp_path, "chutes-and-ladders", "Anna", "Ben")
    walks = []
    for _ in range(6):
        before = dict(sofa.state["scene"]["pawns"])
        sofa.go_on()
        frame = next(frame for frame in sofa.state["frames"] if frame["walk"])
        pawn, spaces = frame["walk"].values()
        assert spaces == [*range(before[pawn] + 1, dict(frame["scene"]["pawns"])[pawn])]
        walks += spaces
    assert walks


def test_a_race_goes_to_whoever_is_first_by_the_clock(tmp_path):
    def first_to_slap(delay):
        sofa = Sofa(tmp_path, "marienkaefer", "Anna", "random")
        while True:
            due = round(sofa.until("race")["next_bot"] * 1000)
            told = len(sofa.story)
            if sofa.act("race", milliseconds=due + 1) != "race":
                break
            sofa.act("race", milliseconds=due + 1, passes=True)
        sofa.act("undo")
        assert round(sofa.until("race")["next_bot"] * 1000) == due
        sofa.act("race", milliseconds=due + delay, seat=0, option=0)
        return next(line for line in sofa.story[told:] if " slaps " in line).split(" slaps")[0]

    assert (first_to_slap(-5), first_to_slap(5)) == ("Anna", "Bot 2")


def test_clever_takes_a_seat(tmp_path):
    sofa = Sofa(tmp_path, "kalah", "clever-weak", "Anna")
    assert sofa.until("choice")["seat"] == 1 and "Bot 1 chooses" in " ".join(sofa.story)


def test_an_act_from_a_page_that_is_out_of_date_changes_nothing(tmp_path):
    sofa = Sofa(tmp_path, "four-in-a-row", "Anna", "Ben")
    sofa.until("choice")
    old = sofa.state["version"]
    sofa.act("answer", option=0)
    sofa.until("choice")
    assert sofa.send("answer", option=0, version=old)["story"] == sofa.state["story"]
    assert "no such option" in sofa.send("answer", option=-1)["error"]


def test_edited_rules_are_taken_up_and_where_they_part_from_the_game_it_asks(tmp_path):
    (path := tmp_path / "bids.rules").write_text(SECRETS)
    sofa = Sofa(tmp_path, "bids.rules", "Anna", "random")
    sofa.until("choice")
    sofa.act("answer", option=0)
    path.write_text(SECRETS + "# A remark.\n")
    assert sofa.act("look") == "going"
    path.write_text(SECRETS.replace("= n", "= n + 1"))
    assert sofa.act("turn") == "changed" and sofa.prompt["turn"] == 1
    sofa.act("accept")
    sofa.until("choice")
    sofa.act("answer", option=0)
    assert "7002" in sofa.story[-1].replace(",", "")


def test_a_game_goes_on_in_memory_if_the_folder_cannot_be_written(tmp_path):
    (tmp_path / ".pig.playing.replay.json").mkdir()
    sofa = Sofa(tmp_path, "pig", "Anna", "Ben")
    assert "only while the workbench runs" in sofa.state["warning"]
    sofa.go_on()
    assert any("rolls" in line for line in sofa.story)


@pytest.mark.parametrize("owner", [1, 2])
def test_what_chance_puts_into_a_secret_reaches_only_the_page_of_its_owner(tmp_path, owner):
    dealing = f"takes a turn:\n    set seat({owner}).bid = random([8001])"
    (tmp_path / "bids.rules").write_text(SECRETS.replace("takes a turn:", dealing))
    sofa = Sofa(tmp_path, "bids.rules", "Anna", "random")
    sofa.until("choice")
    assert any(text in str(sofa.state) for text in ("8001", "8,001")) == (owner == 1)


def test_stores_have_the_names_of_their_players(folder):
    sofa = Sofa(folder, "kalah", "Zoë 🐞", "random")
    for state in (sofa.state, sofa.send("look")):
        (board,) = state["boards"]
        assert "Zoë" in board["svg"] and "Bot 2" in board["svg"] and "Player" not in board["svg"]


def test_a_race_has_its_question_and_its_words_for_letting_it_go(folder, write):
    looks = "looks:\n  | of | question | decline |\n  | slap | Is the card of {player} yours? | Not mine |\n"
    sofa = Sofa(folder, str(write("mine.rules", f'variant "Mine" of marienkaefer\n{looks}')), "Anna", "Ben")
    while sofa.prompt["kind"] != "race":
        sofa.go_on()
    assert sofa.prompt["text"] in ("Is the card of Anna yours?", "Is the card of Ben yours?")
    assert sofa.prompt["refusal"] == "Not mine"
