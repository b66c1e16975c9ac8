"""Merges the calls of `spend`, and then writes them out.

In a run of commands that change nothing but locals, it cannot be told when the work ran out. So a short run
counts its work in a local, and pays on its way out. It pays before a fault too, which may then come second.
"""

from collections.abc import Iterator
from math import inf

from rulekit.core import nodes as core
from rulekit.core.nodes import ZERO, Assign, Binary, Body, Call, Command, Const, Local, Term
from rulekit.core.passes.inline import Inliner

# How much work a run may do on credit.
_MOST_UNPAID = 1_000_000
_WORK = core.scalar("work")
_QUIET = (Assign, core.If, core.For, core.Break, core.Return, core.Fault)


def with_charges_merged(body: Body, inliner: Inliner) -> Body:
    return _Merger(inliner).block(body)


def _is_charge(command: Command) -> bool:
    return type(command) is Call and command.function == "spend"


def _same(term: Term) -> Term:
    return term


class _Merger:
    def __init__(self, inliner: Inliner) -> None:
        self._inliner = inliner

    def block(self, body: Body) -> Body:
        commands: list[Command] = []
        at = 0
        while at < len(body):
            command, taken = body[at], 1
            if type(command) is Call and _is_charge(command):
                run = self._run(body, at, command.arguments[1], _MOST_UNPAID)
                while run and not any(map(_is_charge, core.commands_in(run[-1:]))):
                    run = run[:-1]
                if run[1:]:
                    commands += _Credit(self._inliner, command.arguments[1]).paid(run)
                    taken = len(run)
                else:
                    commands += self._inliner.written_out("spend", command.arguments, 0, None)
            elif (
                type(command) is Assign
                and command.value == _WORK
                and (free := self._on_own_budget(body, at)) is not None
            ):
                commands += (command, *_without_charges(free))
                taken = len(free) + 3
            else:
                commands.append(
                    core.map_command(command, _same, self.block) if type(command) in core.NESTING else command
                )
            at += taken
        return tuple(commands)

    def _on_own_budget(self, body: Body, at: int) -> Body | None:
        """The run between setting the work aside and taking it back, if its own budget is sure to last."""
        match body[at : at + 2]:
            case Assign(saved), core.Store("work", _, Const(int(budget))):
                run = self._run(body, at + 2, None, budget)
                if not _may_leave(run, False) and body[at + 2 + len(run) :][:1] == (
                    core.Store("work", ZERO, Local(saved)),
                ):
                    return run
        return None

    def _run(self, body: Body, start: int, site: Term | None, most: float) -> Body:
        for end in range(start, len(body)):
            most -= self._cost(body[end], site)
            if most < 0:
                return body[start:end]
        return body[start:]

    def _cost(self, command: Command, site: Term | None) -> float:
        """The most work that it takes. Infinite if it can be seen to run, or charges at another site."""
        ranges = self._inliner.ranges
        if type(command) is Call and _is_charge(command):
            return ranges.of(command.arguments[0]).high if site in (None, command.arguments[1]) else inf
        builds = type(command) is core.Mutate and type(command.items) is Local
        if not (builds or type(command) in _QUIET) or _WORK in core.terms_in([command]):
            return inf
        cost = max([0, *(sum(self._cost(c, site) for c in body) for body in core.inner_bodies(command))])
        return (cost + 1) * max(1, ranges.of(command.items).high) if type(command) is core.For else cost


def _may_leave(body: Body, in_loop: bool) -> bool:
    return any(
        isinstance(command, core.Return if in_loop else core.Return | core.Break)
        or any(
            _may_leave(inner, in_loop or isinstance(command, core.For))
            for inner in core.inner_bodies(command)
        )
        for command in body
    )


def _without_charges(body: Body) -> Body:
    return tuple(core.map_command(found, _same, _without_charges) for found in body if not _is_charge(found))


class _Credit:
    """What is owed is the local, plus a number that is known at each point and so costs no command."""

    def __init__(self, inliner: Inliner, site: Term) -> None:
        self._inliner = inliner
        self._site = site
        self._owed = Local(f"owed.{next(inliner.numbers)}")
        self._is_counted = False

    def paid(self, run: Body) -> Body:
        inside = [found for command in run for body in core.inner_bodies(command) for found in body]
        varying = (type(c) is Call and not isinstance(c.arguments[0], Const) for c in run)
        self._is_counted = any(varying) or any(map(_is_charge, core.commands_in(inside)))
        commands, known = self._block(run, 0, None)
        match commands[:1]:
            case [Assign(self._owed.name, Binary(right=units))]:
                commands[0] = Assign(self._owed.name, units)
            case _ if self._is_counted:
                commands.insert(0, Assign(self._owed.name, ZERO))
        return (*commands, *self._pay(known))

    def _pay(self, known: int) -> Body:
        units: Term = Const(known)
        if self._is_counted:
            units = Binary("+", self._owed, units) if known else self._owed
        return self._inliner.written_out("spend", (units, self._site), 0, None)

    def _count(self, units: Term) -> Iterator[Command]:
        if units != ZERO:
            yield Assign(self._owed.name, Binary("+", self._owed, units))

    def _block(self, body: Body, known: int, at_loop: int | None) -> tuple[list[Command], int]:
        """`at_loop` is what was known on entering the innermost loop of the run."""
        commands: list[Command] = []

        def inner(body: Body) -> Body:
            found, after = self._block(body, known, known if isinstance(command, core.For) else at_loop)
            return (*found, *self._count(Const(after - known)))

        for command in body:
            match command:
                case Call(arguments=(Const(int(units)), _)):
                    known += units
                case Call():
                    commands += self._count(command.arguments[0])
                case core.Break() if at_loop is not None:
                    commands += (*self._count(Const(known - at_loop)), command)
                case core.Break() | core.Return() | core.Fault():
                    commands += (*self._pay(known), command)
                case _:
                    commands.append(core.map_command(command, _same, inner))
        return commands, known
