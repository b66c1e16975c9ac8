"""Who takes part in a tournament. A sweep enters a copy of a bot for each value."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from attrs import evolve

from rulekit.base.errors import InputError, check_argument
from rulekit.engine.bots.seeded import Seat, with_bot_named
from rulekit.loader.load import load_again
from rulekit.model.game import Bot, Game
from rulekit.model.logic import Expr, UseDefine
from rulekit.stats import sweeps

MOST_ENTRANTS = 50


def entrants_of(game: Game, bots: Sequence[Seat | str], swept: sweeps.Ranges) -> tuple[Game, dict[str, Seat]]:
    """The game, with the copies among its bots, and each entrant by a name of its own."""
    if isinstance(bots, str) or not isinstance(bots, Sequence):
        raise InputError("`bots` must be a list of names or of Seats.")
    seats = [Seat(bot) if isinstance(bot, str) else bot for bot in bots]
    for seat in seats:
        check_argument("bots", seat, Seat)
    seats = [with_bot_named(game, seat) for seat in seats]
    if swept:
        game, seats = _with_copies(game, seats, sweeps.axes_of(game, swept))
    seats = seats or [Seat(name) for name in dict.fromkeys([*game.bot_names, "clever"])]
    if len(seats) < 2:
        raise InputError("A tournament takes two bots or more. Name none, and all of them play.")
    _check_count(len(seats))
    entrants, seen = {}, Counter[str]()
    for seat in seats:
        seen[name := bot_in_words(seat)] += 1
        entrants[f"{name} #{seen[name]}" if seen[name] > 1 else name] = seat
    return game, entrants


def bot_in_words(seat: Seat) -> str:
    speed = f" at speed {seat.speed:g}" if seat.speed != 1 else ""
    errors = f" with {100 * seat.errors:g}% errors" if seat.errors else ""
    return f"{seat.bot_label}{speed}{errors}"


def _check_count(count: int) -> None:
    if count > MOST_ENTRANTS:
        raise InputError(f"That is {count:,} bots, and a tournament takes at most {MOST_ENTRANTS}.")


def _with_copies(game: Game, seats: list[Seat], axes: sweeps.Axes) -> tuple[Game, list[Seat]]:
    """With no seats, the bots that read the settings play."""
    for name in axes:
        if name not in game.settings_outside_rules:
            raise InputError(
                f"`{name}` is part of the rules, and all at one table play by the same. "
                "A tournament sweeps a setting that only bots read; `rulekit compare` sweeps any."
            )
    _check_count(sweeps.size_of(axes))
    versions = {values: load_again(game, [*game.overrides, *values]) for values in sweeps.grid_of(axes)}
    copies: dict[str, list[str]] = {}
    bots, defines = [*game.bots], [*game.defines]
    for number, bot in enumerate(game.bots):
        if len({_outline(one, one.bots[number]) for one in (game, *versions.values())}) == 1:
            continue
        for values, version in versions.items():
            name, offset, own = " ".join([bot.name, *values]).lower(), len(defines), version.bots[number]
            defines += [evolve(define, body=_shifted(define.body, offset)) for define in version.defines]
            accepts = {choice: _shifted(condition, offset) for choice, condition in own.accepts.items()}
            bots.append(evolve(own, name=name, accepts=accepts))
            copies.setdefault(bot.name, []).append(name)
    seats = seats or [Seat(name) for name in copies]
    versions_of = [copies.get(seat.bot, []) if isinstance(seat.bot, str) else [] for seat in seats]
    if not any(versions_of):
        raise InputError(
            f"No bot in this tournament plays differently with those values of `{'`, `'.join(axes)}`."
        )
    entered = (
        [evolve(s, bot=name) for name in names] or [s] for s, names in zip(seats, versions_of, strict=True)
    )
    return evolve(game, bots=tuple(bots), defines=tuple(defines)), [*chain.from_iterable(entered)]


def _outline(game: Game, bot: Bot) -> str:
    """Settings are worked into a bot's conditions on loading, so another value shows here."""
    parts = game.with_defines(bot.expressions())
    return repr([part.outline for part in parts])


def _shifted(expr: Expr, offset: int) -> Expr:
    """For a game in which that many other defines come first."""
    inner = expr.with_operands(lambda operand: _shifted(operand, offset))
    return evolve(inner, define=inner.define + offset) if isinstance(inner, UseDefine) else inner
