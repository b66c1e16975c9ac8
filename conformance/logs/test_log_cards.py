"""A program may name a two-sided card when it is dealt, when it is first looked at, or each time."""

import csv
import json
import random
from functools import cache
from pathlib import Path

import pytest

from rulekit.loader.load import load
from rulekit.logs.check import Checker, Origin

with (Path(__file__).parents[2] / "spec" / "insect-cards.csv").open(encoding="utf-8") as file:
    CARDS = list(csv.DictReader(file))
PLAYERS = 3
GAMES = 6


def fits(search, card):
    shows = card["shows"].split()
    return any(insect in shows for insect in search["sought"].split()) and search["crossed"] not in shows


class Program:
    """`style` says when it names a card: dealt, looked, always, or also when its back first shows."""

    def __init__(self, style, seed, each):
        self.style = style
        self.random = random.Random(seed)
        self.deck = self.random.sample(CARDS, len(CARDS))
        self.lines = [{"rulekit_log": 1, "players": PLAYERS}]
        self.named = []
        self.stacks = [[] for _ in range(PLAYERS)]
        for seat in list(range(PLAYERS)) * each:
            self.stacks[seat].append(self.deck.pop())
            if style != "looked":
                self.look(seat)

    def name(self, card, **place):
        if card not in self.named or self.style == "always":
            self.named.append(card)
            self.lines.append({"card": card, **place})
        return card

    def look(self, seat):
        return self.name(self.stacks[seat][-1], player=seat + 1)

    def slap(self, seat, card):
        search = self.look(seat)
        self.lines.append({"choice": "slap", "player": seat + 1, "value": card})
        return fits(search, card)

    def end_turn(self):
        turn = sum("turn" in line for line in self.lines) + 1
        self.lines.append({"turn": turn, "state": {"stack": list(map(len, self.stacks))}})

    def ended(self):
        most = max(map(len, self.stacks))
        winners = [seat + 1 for seat, stack in enumerate(self.stacks) if len(stack) == most]
        return [*self.lines, {"winners": winners}]


def first_game(style, seed):
    program = Program(style, seed, 1)
    program.lines.append({"random": 1})
    while program.deck:
        card = program.name(program.deck.pop())
        if (seat := program.random.randrange(PLAYERS + 1)) < PLAYERS:
            stack = program.stacks[seat]
            if program.slap(seat, card):
                stack.append(card)
            elif len(stack) > 1:
                stack.pop(0)
        if style == "shows" and program.deck:
            program.name(program.deck[-1])
        program.end_turn()
    return program.ended()


def second_game(style, seed):
    program = Program(style, seed, 7)
    while all(len(stack) > 1 for stack in program.stacks):
        shown = [program.look(seat) for seat in range(PLAYERS)]
        for stack in program.stacks:
            stack.pop()
        for seat in program.random.sample(range(PLAYERS), 2):
            card, stack = shown[seat - 1], program.stacks[seat]
            if program.slap(seat, card):
                stack.insert(0, card)
            elif len(stack) > 1:
                stack.pop()
        if style == "looked":
            program.look(0)
        program.end_turn()
    return program.ended()


PROGRAMS = {"marienkaefer": first_game, "marienkaefer-second": second_game}
loaded = cache(load)


def findings_of(name, games):
    checker = Checker(loaded(name))
    list(checker.check((json.dumps(line) for lines in games for line in lines), Origin("log")))
    return checker.findings()


@pytest.mark.parametrize("style", ["dealt", "looked", "always", "shows"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_sound_program_passes_whenever_it_names_its_cards(name, style):
    findings = findings_of(name, [PROGRAMS[name](style, seed) for seed in range(GAMES)])
    assert (findings.failures, findings.complete) == ((), GAMES)


@pytest.mark.parametrize("style", ["dealt", "looked", "always"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_wrong_count_is_found_at_its_turn_whenever_the_cards_are_named(name, style):
    games = [PROGRAMS[name](style, seed) for seed in range(GAMES)]
    for lines in games:
        next(line for line in lines if line.get("turn") == 3)["state"]["stack"][1] += 1
    (failure,) = findings_of(name, games).failures
    assert (failure.law, failure.turns, failure.differences[0].subject) == ("state", 3, "stack of player 2")


def test_a_card_that_the_rules_look_at_must_have_been_named():
    games = [first_game("looked", seed) for seed in range(GAMES)]
    games[-1] = [line for line in games[-1] if not ("card" in line and line.get("player") == 2)]
    (failure,) = findings_of("marienkaefer", games).failures
    assert failure.law == "card"
    assert "Player 2's" in failure.problem


def test_a_card_cannot_be_named_for_two_players():
    lines = first_game("dealt", 0)
    lines[2]["card"] = lines[1]["card"]
    (failure,) = findings_of("marienkaefer", [lines]).failures
    assert (failure.law, failure.turns, failure.line) == ("card", 0, 3)


@pytest.mark.parametrize("style", ["always", "looked"])
def test_a_known_card_that_neither_moves_nor_shows_cannot_be_told_again(style):
    games = [second_game(style, seed) for seed in range(GAMES)]
    lines = games[-1]
    ends = [index for index, line in enumerate(lines) if "turn" in line]
    flipped_first = next(line["value"] for line in lines if "choice" in line)
    stack_of_its_first_owner = next(line["player"] for line in lines if line.get("card") == flipped_first)
    lines.insert(ends[2], {"card": flipped_first, "player": stack_of_its_first_owner})
    (failure,) = findings_of("marienkaefer-second", games).failures
    assert failure.turns == 3
    assert failure.problem.startswith("The log has a card that the rules do not draw here.")
