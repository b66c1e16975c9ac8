"""Lowers a whole game."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from attrs import evolve

from rulekit.base import limits
from rulekit.base.stack import collector_paused, room_for
from rulekit.core import nodes as core
from rulekit.core.lowering.events import NewWriter, declare_events
from rulekit.core.lowering.expressions import VIEWER, ExpressionWriter, Reader
from rulekit.core.lowering.statements import StatementWriter
from rulekit.core.lowering.unit import Unit, local
from rulekit.core.nodes import NONE, ZERO, Const, Function, Local, Term
from rulekit.core.optimise import optimiser, reachable
from rulekit.core.program import (
    SCORE_ENTRY,
    Mode,
    Program,
    Site,
    bot_entry,
    example_entry,
    policy_entry,
    report_entry,
    shown_entry,
)
from rulekit.core.translate import HOOK
from rulekit.loader.secrets.offers import Offer, offers
from rulekit.model import logic
from rulekit.model.game import Example, Game, Shown
from rulekit.model.logic import Expr
from rulekit.model.types import YESNO

# For the deepest blocks, expressions and defines that a file may have.
FRAMES = 20_000
BOT = Local("bot")


@room_for(FRAMES)
@collector_paused()
def lower(game: Game, mode: Mode) -> Program:
    unit = Unit(game, mode)
    own = declare(unit, game.bot_names)
    entries = ("step", "play_until", "end_game", "upcoming", *own)
    entries += (HOOK + "check_laws",) * mode.laws
    if mode.explores:
        entries += ("start_turn", "take_turn", "finish_turn")
    if not mode.seeded:
        several = (found for found in game.statements() if isinstance(found, logic.Choose) and found.counts)
        entries += tuple(policy_entry("decide_several", found.choice) for found in several)
        races = (found.body[0] for found in game.statements() if isinstance(found, logic.RaceFor))
        entries += ("reveal", *(policy_entry("decide", choice) for choice in game.choices))
        entries += tuple(
            policy_entry("race", found.choice) for found in races if isinstance(found, logic.Choose)
        )
    # A story or an example is over before optimising it would have paid.
    function = (
        unit.function if mode.trace or mode.examples else optimiser(unit.function, unit.array, game.players)
    )
    return program_of(unit, entries, function)


def declare(unit: Unit, bots: Collection[str], writer: NewWriter = StatementWriter) -> list[str]:
    """Gives the names of the functions that no rule calls. Only those `bots` have a view of their own."""
    game, mode = unit.game, unit.mode
    declare_events(unit, writer)
    own = [
        *(
            _condition(writer(unit, "bot", ()), bot.name, choice, accepts)
            for bot in game.bots
            if bot.name in bots
            for choice, accepts in bot.accepts.items()
        ),
        *(
            _aside(writer(unit, "report", ()), found.name, report_entry(found.name), found.value)
            for found in game.reports
        ),
        *(_shown(unit, found, Reader.BOT) for found in game.shown if mode.trace),
        *([_shown(unit, game.score, Reader.LAW)] if mode.scores and game.score else []),
        *(_example(unit, number, found) for number, found in enumerate(game.examples) if mode.examples),
    ]
    unit.functions |= {function.name: function for function in own}
    for choice in game.choices:
        viewers = {name: test for name, test in _viewers(game, choice).items() if name in bots}
        for hook, write in (("has_view", _has_view), ("accepts", partial(_accepts, choice))):
            name = policy_entry(HOOK + hook, choice)
            unit.writers[name] = partial(write, name, viewers)
    return [function.name for function in own]


def program_of(unit: Unit, entries: tuple[str, ...], function: Callable[[str], Function]) -> Program:
    functions = reachable(entries, function, unit.array)
    numbered = tuple(unit.sites), tuple(unit.checks), tuple(unit.points), tuple(unit.questions)
    return Program(unit.game, unit.mode, unit.arrays, functions, entries, *numbered, tuple(unit.conditions))


def _viewers(game: Game, choice: str) -> dict[str, Term]:
    """For each bot that lists the choice, the test that the local BOT is that bot."""
    names = (bot.name for bot in game.bots if choice in bot.accepts)
    return {name: core.Binary("==", BOT, Const(game.bot_names.index(name))) for name in names}


def _has_view(name: str, viewers: dict[str, Term]) -> Function:
    return Function(name, (BOT.name,), (core.Return(core.Logic("or", (core.NO, *viewers.values()))),))


def _accepts(choice: str, name: str, viewers: dict[str, Term]) -> Function:
    slots, accepted = (local(0), local(1)), Local("accepted")
    asking = (
        core.If(test, (core.Call(accepted.name, bot_entry(bot, choice), slots),))
        for bot, test in viewers.items()
    )
    body: core.Body = (core.Assign(accepted.name, core.NO), *asking, core.Return(accepted))
    return Function(name, (BOT.name, *(slot.name for slot in slots)), body)


def _condition(writer: StatementWriter, bot: str, choice: str, accepts: Expr) -> Function:
    """A bot gets no more of an option than its player is shown."""
    offer, option = offers(writer.unit.game)[choice], local(1)
    if offer is Offer.BLIND and any(logic.is_local(part, 1) for part in accepts.walk()):
        accepts = logic.Literal(YESNO, accepts.span, True)
    function = _aside(
        writer, bot, bot_entry(bot, choice), accepts, local(0), option, placed=[1] * (offer is Offer.PLAIN)
    )
    showing = [core.Call(option.name, "by_face", (option, local(0)))] * offer.shows_faces
    return evolve(function, body=(*showing, *function.body))


def _aside(
    writer: StatementWriter,
    owner: str,
    name: str,
    value: Expr,
    *parameters: Local,
    placed: Iterable[int] = (),
) -> Function:
    """A bot's condition or a report. Each use has a budget of its own, as a replay runs neither."""
    writer.name, writer.placed = owner, set(placed)
    if parameters:
        writer.add(core.Assign(VIEWER.name, parameters[0]))
    work = writer.variable(core.scalar("work"))
    writer.add(core.Store("work", ZERO, Const(limits.WORK_PER_TURN)))
    with writer.at(value.span):
        result = writer.held(writer.term(value))
    if writer.unit.mode.distances:
        writer.add(core.Emit("work_left", (core.scalar("work"),)))
    writer.add(core.Store("work", ZERO, work), core.Return(result))
    return writer.finish(name, *parameters)


def _shown(unit: Unit, shown: Shown, reader: Reader) -> Function:
    """It reveals no card, has a budget of its own and keeps a fault to itself, so it cannot sway the game."""
    writer = ExpressionWriter(unit, reader, unit.site(Site("shown", shown.name, shown.span)))
    player = local(shown.player or 0)
    work, result = writer.variable(core.scalar("work")), writer.variable(NONE)
    writer.add(core.Store("work", ZERO, Const(limits.WORK_PER_TURN)))
    with writer.inside(lambda body: core.Try(body, "fault", ())):
        writer.add(core.Assign(result.name, writer.identified(writer.term(shown.value), shown.value.type)))
    writer.add(core.Store("work", ZERO, work), core.Return(result))
    if reader is Reader.BOT:
        return writer.finish(shown_entry(shown.name), VIEWER, player)
    return writer.finish(SCORE_ENTRY, player)


def _example(unit: Unit, number: int, example: Example) -> Function:
    writer = StatementWriter(unit, "example")
    writer.name = example.title
    writer.add(core.Assign(local(0).name, ZERO))
    writer.block(example.steps)
    return Function(example_entry(number), (), writer.remembering(writer.commands))
