"""rulekit replay"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from rulekit.base.errors import InputError
from rulekit.conform.cases import Audited
from rulekit.conform.failures import law_as_declared
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS, Referee, Violation, violations_on
from rulekit.conform.report import evidence_lines
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.compare import Retelling, retell
from rulekit.engine.replay.format import Replay, read_replay, settings_of
from rulekit.hosts.cli import options
from rulekit.hosts.terminal.output import complain, say, say_lines
from rulekit.loader.load import load_with_overrides
from rulekit.model.game import Game
from rulekit.view.english.failures import what_is_wrong, without_code
from rulekit.view.narrator import as_saved, history_of
from rulekit.view.story_text import story_lines
from rulekit.view.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a saved game")
    parser.add_argument("--game", metavar="GAME", help="play it under these rules instead of its own")
    options.add_set(parser)
    options.add_code(parser)


def run(args: Namespace) -> int:
    replay = read_replay(args.file)
    try:
        reference, overrides = (args.game, []) if args.game else (replay.game, list(replay.overrides))
        game = load_with_overrides(reference, [*overrides, *args.set])
        game.check_players(replay.players)
    except InputError as error:
        if args.game or args.set:
            raise
        say_lines([*_heading(replay), *story_lines(as_saved(replay)), ""])
        complain(f"This is the game as it was saved. It cannot be played under today's rules:\n{error}")
        return 0

    law = replay.extra.get("law")
    # Only the opening of a turn that went on and on is saved, so there is no story to compare.
    is_cut = bool(replay.extra.get("cut"))
    machine = Referee(game, trace=not is_cut).machine(replay.players) if law else None
    machine = machine or Machine(prepare(game, trace=not is_cut), replay.players)
    turns = game.turn_limit if law == GAME_ENDS and not replay.extra.get("declared") else replay.turns
    retelling = retell(machine, replay, turns, then=Audited(machine) if law == NO_FAULTS or is_cut else None)
    is_same = not is_cut and retelling.differs is None
    say_lines(
        [
            *_heading(replay),
            *story_lines(history_of(machine, retelling.steps) if is_same else as_saved(replay)),
        ]
    )
    if is_cut:
        say("\nThe rest of this turn was too long to save, and is now played by chance.")
    else:
        say_lines(_changes(replay, retelling, machine))
    found = violations_on(machine, retelling.fault)
    broken = {name: v for name, v in found.items() if (law or name == NO_FAULTS) and name not in game.waivers}
    for name, violation in broken.items():
        say_lines(_violation_lines(game, name, violation, args.code))
    if law in game.law_sentences and law not in broken:
        is_whole = not (is_cut or retelling.stopped or retelling.fault)
        say(f"\nLaw {law} {_standing(game, law, is_whole=is_whole)}")
    return 1 if broken else 0


def _standing(game: Game, law: str, *, is_whole: bool) -> str:
    if law in game.waivers:
        return "is waived now."
    if not is_whole:
        return "holds for as long as the saved game fits. `rulekit conform` tells whether it is mended."
    return "is not broken by this game now."


def _heading(replay: Replay) -> list[str]:
    return [f"{replay.title}, for {counted(replay.players, 'player')}. {replay.note}".rstrip(), ""]


def _changes(replay: Replay, retelling: Retelling, machine: Machine) -> Iterator[str]:
    turn = retelling.differs
    if turn is None:
        return
    yield ""
    moment = f"turn {turn}" if turn else "the start"
    yield f"That is the game as it was saved. Under today's rules it differs from {moment} on."
    for name, value in settings_of(machine).items():
        if replay.settings.get(name, value) != value:
            yield f"The setting {name} was {replay.settings[name]}, and is now {value}."
    yield ""
    yield from story_lines(history_of(machine, (step for step in retelling.steps if step.turn >= turn)))
    if retelling.stopped:
        yield retelling.stopped


def _violation_lines(game: Game, law: str, violation: Violation, code: bool) -> Iterator[str]:
    yield ""
    yield f'Law {law} is broken in turn {violation.turn:,}: "{law_as_declared(game, law)[0]}"'
    problem = without_code(game, violation.problem, violation.owner)
    problem = problem or what_is_wrong(game, violation.span, violation.values)
    lines = evidence_lines(problem, line=violation.span, values=violation.values, code=code)
    yield from (f"  {line}" for line in lines)
