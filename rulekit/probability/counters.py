"""State that the rules only add to, such as a count of rolls for a report.

It cannot change the course of a game, but would make every position a new one. So a position holds only what
was added on the way from the one before, and those amounts are summed as turns are.
"""

from collections.abc import Iterable

from rulekit.core import nodes as core
from rulekit.core.nodes import AskKind, Binary, Command, Const, Load, Local, Term
from rulekit.core.state import variable_array
from rulekit.explore.stepper import Cell
from rulekit.model import logic
from rulekit.model.components import holder_count
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Expr, Fact
from rulekit.model.types import GAME, NUMBER

# With no more than this at a step, the limit on numbers lies a million million steps away.
LARGEST_STEP = 1_000_000


class Counters:
    """`reported` has, for each report that is a sum of counters, their cells."""

    def __init__(self, game: Game, players: int) -> None:
        variables = game.parts.variables
        sums = {report.name: _summed(report.value, players) for report in game.reports}
        parts = game.with_defines(
            [
                *(part for rule in game.rules for part in rule.expressions()),
                *(part for bot in game.bots for part in bot.expressions()),
                *(part for report in game.reports if not sums[report.name] for part in report.value.walk()),
            ]
        )
        added_to = {found.target for found in game.statements() if isinstance(found, logic.AddTo)}
        uses = [part for part in parts if isinstance(part, logic.StateOf)]
        counters = {use.variable for use in uses} - {use.variable for use in uses if use not in added_to}
        arrays = {
            number: variable_array(variables[number])
            for number in sorted(counters)
            if variables[number].type == NUMBER
            and variables[number].initial == 0
            and not variables[number].each
        }
        self.cells: list[Cell] = [
            (array, index)
            for number, array in arrays.items()
            for index in range(holder_count(game.parts, variables[number].holder, players))
        ]
        self.reported: dict[str, list[Cell]] = {
            name: [(arrays[found[0]], index) for index in found[1]]
            for name, found in sums.items()
            if found and found[0] in arrays
        }

    def starting_anew(self, command: Command) -> Iterable[Command]:
        """The rules read every counter as 0, so what they store in it is what they add.

        That holds wherever a pause falls. After each, a cell is read, so that the position keeps it.
        """
        arrays = {array for array, _ in self.cells}

        def zero(term: Term) -> Term:
            return core.ZERO if isinstance(term, Load) and term.array in arrays else term

        command = core.map_command(command, lambda term: core.map_term(term, zero), lambda body: body)
        if isinstance(command, core.Store) and command.array in arrays:
            amount, so_far = Local("the amount"), Load(command.array, command.index)
            yield core.Assign(amount.name, command.value)
            are_large = (Binary(">", core.Unary("abs", x), Const(LARGEST_STEP)) for x in (amount, so_far))
            # A large amount must show in the position, even if the same step takes it away again.
            total = core.Select(
                core.Logic("or", (*are_large,)), Const(LARGEST_STEP + 1), Binary("+", so_far, amount)
            )
            command = core.Store(command.array, command.index, total)
        yield command
        if isinstance(command, core.Ask) and command.kind is not AskKind.SHUFFLE:
            for array, index in self.cells:
                yield core.Assign("what was added", Load(array, Const(index)))
                yield core.Store(array, Const(index), core.ZERO)


def _summed(value: Expr, players: int) -> tuple[int, range] | None:
    """The variable and its holders, if the value is their plain sum."""
    match value:
        case logic.StateOf(holder=holder, key=None) if holder.type == GAME:
            return value.variable, range(1)
        case logic.StateOf(
            holder=logic.Apply(function=Builtin.PLAYER_IN_SEAT, arguments=[logic.Literal(value=int(seat))]),
            key=None,
        ) if 1 <= seat <= players:
            return value.variable, range(seat - 1, seat)
        case logic.Apply(
            function=Builtin.SUM,
            arguments=[
                logic.Comprehension(
                    element=logic.StateOf(holder=holder, variable=variable, key=None),
                    clauses=[logic.Clause(name, logic.Status(fact=Fact.PLAYERS), None)],
                )
            ],
        ) if logic.is_local(holder, name.number):
            return variable, range(players)
    return None
