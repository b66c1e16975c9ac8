"""`rulekit play`"""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from errno import EIO
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve

from rulekit.base.errors import InputError
from rulekit.batch.runner import allow_interrupts
from rulekit.engine.bots.seeded import Seat, bot_name
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.format import SUFFIX, read_replay
from rulekit.hosts.cli.options import GAME_HELP, add_players, add_seed, add_set, load_game
from rulekit.hosts.cli.seats import add_bots, seats_given
from rulekit.hosts.terminal.output import complain, say, say_lines
from rulekit.hosts.terminal.position import PositionText
from rulekit.hosts.terminal.prompts import Prompts
from rulekit.hosts.terminal.session import Session
from rulekit.hosts.terminal.signals import on_being_stopped
from rulekit.play.seating import BOT, PERSON, Seating, saved_setting, sitters_from
from rulekit.view.narrator import replay_of
from rulekit.view.wording import counted

if TYPE_CHECKING:
    from rulekit.hosts.terminal.screen import Screen

_USUAL_PLAYERS = 2


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=f"{GAME_HELP}; or a saved game, to go on with it")
    parser.add_argument(
        "--seats",
        type=lambda text: text.split(","),
        metavar="WHO,WHO",
        help=f"who sits where: a name, `{PERSON}` or `{BOT}`; bots take the other seats (default: {PERSON})",
    )
    add_players(parser)
    add_bots(parser)
    add_seed(parser)
    add_set(parser)
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="where to save the game, also when it is played to the end"
    )


def run(args: Namespace) -> int:
    if args.save and not _is_replay(str(args.save)):
        raise InputError(f"The name of a saved game ends in .json, as in --save friday{SUFFIX}.")
    if _is_replay(args.game):
        start = read_replay(Path(args.game))
        earlier, seed = saved_setting(start, Path(args.game)) or (None, args.seed)
        if args.players not in (None, start.players):
            raise InputError(
                f"{args.game} is a game of {counted(start.players, 'player')}, not {args.players}."
            )
        game = load_game(start.game, Namespace(set=[*start.overrides, *args.set]))
        machine = Machine(prepare(game, trace=True), start.players)
    else:
        game, earlier, seed = load_game(args.game, args), None, args.seed
        usual = min(max(_USUAL_PLAYERS, game.players[0]), game.players[-1])
        machine = Machine(prepare(game, trace=True), args.players or max(usual, len(args.seats or ())))
        start = replay_of(machine, ())
    seating = _seating(args, machine, earlier)
    # A hint or a clever bot may think for long.
    allow_interrupts()
    with _host(PositionText(game, seating)) as host:
        session = Session(host, args.save or Path(f"{game.id}{SUFFIX}"), keep_finished=bool(args.save))
        ending = session.run(machine, seating, seed, start)
    try:
        if ending.problem:
            complain(ending.problem)
        say_lines(ending.lines)
    except OSError as error:
        # After a hang-up there is nobody left to tell, but the game is saved.
        if error.errno != EIO:
            raise
    return ending.code


def _is_replay(name: str) -> bool:
    return name.lower().endswith(".json")


def _seating(args: Namespace, machine: Machine, earlier: Seating | None) -> Seating:
    """Of a saved game's seating, only what a flag names is changed."""
    sitters = sitters_from(args.seats or (earlier.sitters if earlier else [PERSON]), machine.players)
    places = [seat for seat, sitter in enumerate(sitters) if sitter == BOT]
    given = list(seats_given(args))
    if len(given) not in (1, len(places)):
        raise InputError(
            f"--bot, --speed and --errors take one value, or one for each bot. "
            f"This game has {counted(len(places), 'bot')}, not {len(given)}."
        )
    named = [flag for flag in ("bot", "speed", "errors") if getattr(args, flag)]
    bots = []
    for seat, wanted in zip(places, given * len(places), strict=False):
        bot = earlier.seats[seat] if earlier else Seat()
        bots.append(evolve(bot, **{flag: getattr(wanted, flag) for flag in named}))
    for bot in [*given, *bots]:
        bot_name(machine.game, bot.bot)
    return Seating(sitters, tuple(bots))


@contextmanager
def _host(table: PositionText) -> Iterator["Prompts | Screen"]:
    streams = (sys.stdin, sys.stdout)
    if not all(stream and stream.isatty() for stream in streams) or os.environ.get("TERM") == "dumb":
        say(table.game.title)
        with on_being_stopped(signal.default_int_handler):
            yield Prompts(table)
        return
    # Only a terminal needs these, and they are slow to import.
    from rulekit.hosts.terminal.console import full_screen
    from rulekit.hosts.terminal.screen import Screen

    with full_screen() as console:
        yield Screen(table, console)
