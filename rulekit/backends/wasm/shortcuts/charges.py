"""Pays for small amounts of work in advance and in one sum, even if they then turn out not to be needed."""

from rulekit.backends.wasm.shortcuts.lookups import WORK
from rulekit.core import nodes as core
from rulekit.core.nodes import ZERO, Body, Call, Command, Const, Term
from rulekit.core.passes.inline import Inliner

# The most that is paid for what may not happen. Were it much, a game within the limit would seem past it.
_MOST_GUESSED = 300
# These begin a turn, and with it a new budget, or go over to another.
_RENEWING = ("step", "play_until", "start_turn", "swap_budgets")


def with_charges_in_advance(body: Body, inliner: Inliner) -> Body:
    def paying(units: Term) -> Body:
        return inliner.written_out("spend", (units, ZERO), 0, None) if units != ZERO else ()

    def paid(body: Body) -> Body:
        commands, owed = block(body)
        return (*paying(Const(owed)), *commands)

    def block(body: Body) -> tuple[Body, int]:
        """Goes backwards, and gives what must be paid before the commands."""
        kept: list[Body] = []
        owed = 0
        for command in reversed(body):
            match command:
                case Call(function="spend", arguments=(units, _)):
                    if isinstance(units, Const) or inliner.ranges.of(units).high <= _MOST_GUESSED:
                        owed += max(0, inliner.ranges.of(units).high)
                    else:
                        kept.append(paying(units))
                    continue
                case core.Store(WORK.array, _, Const(int(budget))) if owed <= budget:
                    kept.append((core.Store(WORK.array, ZERO, Const(budget - owed)),))
                    owed = 0
                    continue
            if _minds_work(command) or (owed > _MOST_GUESSED and type(command) in core.NESTING):
                kept.append(paying(Const(owed)))
                owed = 0
            found, before = nested(command) if type(command) in core.NESTING else (command, 0)
            kept.append((found,))
            owed += before
        return tuple(command for commands in reversed(kept) for command in commands), owed

    def nested(command: Command) -> tuple[Command, int]:
        if not isinstance(command, core.If | core.For) or _minds_work(command):
            return core.map_command(command, lambda term: term, paid), 0
        inner = [*map(block, core.inner_bodies(command))]
        passes = inliner.ranges.of(command.items).high if isinstance(command, core.For) else 1
        most = max(owed for _, owed in inner) * max(0, passes)
        is_small = most <= _MOST_GUESSED
        bodies = iter(body if is_small else (*paying(Const(owed)), *body) for body, owed in inner)
        return core.map_command(command, lambda term: term, lambda _: next(bodies)), most * is_small

    return paid(body)


def _minds_work(command: Command) -> bool:
    commands = list(core.commands_in([command]))
    return any(
        (type(found) is core.Store and found.array == WORK.array)
        or (type(found) is Call and found.function in _RENEWING)
        for found in commands
    ) or any(type(term) is core.Load and term.array == WORK.array for term in core.terms_in(commands))
