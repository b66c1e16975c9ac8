"""Small random games are played alike in every mode, and again from their replays."""

from pathlib import Path
from typing import get_args

import pytest

from conformance.random_games import random_game
from rulekit import load
from rulekit.base.errors import RuleFault
from rulekit.conform.cases import Audited, Case, opening
from rulekit.conform.referee import Referee, violations_on
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.answers import Recorder, Script
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import read_replay, replay_text
from rulekit.loader.typecheck import functions
from rulekit.model import logic
from rulekit.model.logic import expressions_in, statements_in
from rulekit.view.narrator import replay_of

BATCH = 25
QUICK, ALL = 50, 10_000
IN_EXAMPLES_ONLY = {
    logic.StackPile,
    logic.StackDie,
    logic.GiveAnswers,
    logic.Happen,
    logic.PlayTurn,
    logic.PlayTurns,
}


def game_of(write, seed):
    return load(write(f"random-{seed}.rules", random_game(seed)))


def table(machine):
    """All of the position but which cards are unseen, which only some sources keep track of."""
    now = machine.state.position()
    things = now.piles, now.pawns, now.tokens, now.variables, now.missing_turn, now.finished
    return things, now.turn, now.round, now.current, now.next, now.winners


def course(machine, source):
    """The table and the work left after each turn, then the reports or the fault."""
    seen = []
    try:
        machine.start(source)
        while True:
            seen.append((table(machine), machine.state.work))
            if machine.over or machine.state.turn == machine.game.turn_limit:
                return seen, machine.reports()
            machine.play_turns(1)
    except RuleFault as fault:
        return seen, (str(fault), table(machine))


def breaches(machine):
    return [(found.site.name, found.turn, found.values, found.problem) for found in machine.breaches]


def compare_modes(game, seed):
    players = game.players[seed % len(game.players)]
    seats = [Seat(game.bot_names[(seed + seat) % len(game.bot_names)]) for seat in range(players)]
    referee = Referee(game, trace=True)
    plain = Machine(prepare(game), players)
    watched = Machine(prepare(game, laws=True, coverage=True), players)
    told = Machine(prepare(game, trace=True), players)
    both = Machine(referee.program, players)

    def played(machine, *, recorded):
        source = Seeded(machine, seed, seats)
        recorder = Recorder(machine, source)
        return (course(machine, recorder if recorded else source), source.random()), recorder.answers

    expected, _ = played(plain, recorded=False)
    end = table(plain)
    assert played(watched, recorded=False)[0] == expected
    assert played(told, recorded=False)[0] == expected
    recordings = [played(machine, recorded=True) for machine in (plain, told, both)]
    assert recordings == [(expected, recordings[0][1])] * 3
    assert (breaches(both), both.hits) == (breaches(watched), watched.hits)

    path = Path("game.replay.json")
    path.write_text(replay_text(replay_of(both, recordings[0][1]), Path()), encoding="utf-8")
    replay = read_replay(path)
    for machine in (told, both):
        assert (retell(machine, replay, replay.turns).differs, table(machine)) == (None, end)
    # A replay asks no bot, so one that ends in a bot's fault stops there too, with the laws checked.
    assert breaches(both) == breaches(watched)

    compare_swapped(
        referee, both, Case(tuple(seats), seed, tape=opening([n * 27 % 64 for n in range(seed % 7, 60, 3)]))
    )


def compare_swapped(referee, machine, case):
    """A game whose cards were swapped as they came up is recorded as one that needs no swap."""
    first = Recorder(machine, case.source(machine))
    trial = referee.play(machine, first, machine.game.turn_limit)
    end = table(machine)
    again = Recorder(machine, Script(machine, first.answers, then=Audited(machine)))
    if not getattr(trial.violations.get("no_faults"), "owner", "").startswith("bot"):
        course(machine, again)
        assert (table(machine), again.swapped, again.answers) == (end, False, first.answers)
        assert trial.violations.keys() - {"no_faults"} <= violations_on(machine, None).keys()


def batches():
    """The quick ones come singly, as pytest-xdist begins with the files that have most tests."""
    for seed in range(QUICK):
        yield pytest.param([seed], id=str(seed))
    for start in range(QUICK, ALL, BATCH):
        yield pytest.param(range(start, start + BATCH), id=str(start), marks=pytest.mark.slow)


@pytest.mark.parametrize("seeds", [*batches()])
def test_every_mode_and_a_replay_play_the_same_game(write, seeds):
    for seed in seeds:
        try:
            compare_modes(game_of(write, seed), seed)
        except Exception as error:
            error.add_note(f"The game is random_game({seed}).")
            raise


def test_the_games_use_the_whole_language_and_most_play_to_their_end(write):
    games = [game_of(write, seed) for seed in range(100)]
    rules = [(game, reaction) for game in games for _, reaction in game.reactions()]
    laws = [(game, reaction) for game in games for law in game.laws for reaction in law.reactions]
    blocks = [statement for _, reaction in rules + laws for statement in reaction.body]
    parts = list(expressions_in(blocks))
    assert set(map(type, statements_in(blocks))) == set(get_args(logic.Stmt)) - IN_EXAMPLES_ONLY
    assert set(map(type, parts)) == set(get_args(logic.Expr))
    assert {part.function for part in parts if isinstance(part, logic.Apply)} == set(logic.Builtin)
    signs = {part.sign for part in parts if isinstance(part, logic.Compare | logic.Arithmetic)}
    assert signs == {"==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "mod"}
    text = "".join(map(random_game, range(100)))
    assert [name for name in functions.NAMES if f"{name}(" not in text] == []
    built_in = {event.builtin for event in games[0].events}
    assert {game.events[reaction.event].builtin for game, reaction in rules} == built_in - {"game_ends"}
    assert "game_ends" in {game.events[reaction.event].builtin for game, reaction in laws}
    assert {reaction.timing for _, reaction in rules + laws} == {"before", "instead", "when", "after"}
    assert any(part.type.item and part.type.item.item for part in parts)
    assert [w for w in ("2 pawns", "\nbot ", "always", "sometimes", "is none") if w not in text] == []

    machines = [Machine(prepare(game), game.players[-1]) for game in games]
    courses = [course(machine, Seeded(machine, 1)) for machine in machines]
    assert sum(len(turns) > 3 and isinstance(ending, list) for turns, ending in courses) >= 75
    assert any(isinstance(ending, tuple) for _, ending in courses)


def test_a_seed_fixes_the_game():
    assert random_game(1) == random_game(1) != random_game(2)
