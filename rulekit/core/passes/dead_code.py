"""Drops what is never read, and moves a value that is read only by the next command into it."""

from collections import defaultdict
from collections.abc import Container

from rulekit.core import nodes as core
from rulekit.core.nodes import Assign, Body, Command, Local, Term

# Into one command, so that its terms stay shallow.
_MOST_MOVED = 4


def without_dead_code(body: Body, steady: Container[str]) -> Body:
    """Goes backwards. A `steady` local is read only further down than it is assigned, even in a loop."""
    reads: dict[str, int] = defaultdict(int)

    def block(body: Body, in_loop: bool) -> Body:
        kept: list[Command] = []
        read_next: list[str] = []
        moved = 0
        for command in reversed(body):
            if type(command) in core.NESTING:
                loops = in_loop or type(command) in (core.For, core.While)
                inner = [block(found, loops) for found in reversed(core.inner_bodies(command))]
                if not any(inner) and isinstance(command, core.If | core.For):
                    continue
                command = core.map_command(command, lambda term: term, lambda _: inner.pop())  # noqa: B023
            local = command.local if type(command) is Assign else ""
            if local and not reads[local] and (local in steady or not in_loop):
                continue
            read = [term.name for term in core.terms_in([command]) if type(term) is Local]
            for name in read:
                reads[name] += 1
            if type(command) is Assign and reads[local] == 1 and local in steady and local in read_next:
                kept[-1] = _with_value(kept[-1], command)
                read_next = read_next + read if (moved := moved + 1) < _MOST_MOVED else []
            else:
                kept.append(command)
                moved = 0
                read_next = [] if type(command) is core.While else read
        return tuple(reversed(kept))

    return block(body, False)


def _with_value(command: Command, assignment: Assign) -> Command:
    def replaced(term: Term) -> Term:
        return assignment.value if type(term) is Local and term.name == assignment.local else term

    return core.map_command(command, lambda term: core.map_term(term, replaced), lambda body: body)
