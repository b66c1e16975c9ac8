"""`old(...)` is the same code as its operand, but reads copies of the arrays as they were."""

from functools import partial

from rulekit.core import nodes as core
from rulekit.core.lowering.unit import Unit
from rulekit.core.nodes import Body, Command, Function, Local, Term
from rulekit.core.state import Lifetime


def in_the_past(unit: Unit, body: Body, copies: dict[str, Local]) -> Body:
    """Adds to `copies` each array that the body reads, with the local in which it then expects a copy."""
    copies |= {array: _copy_of(array) for array in _arrays_read(unit, body, set())}
    return _redirected(unit, body)


def _copy_of(array: str) -> Local:
    return Local(f"old {array}")


def _changes(unit: Unit, array: str) -> bool:
    return unit.array(array).lifetime in (Lifetime.POSITION, Lifetime.CLOCK)


def _arrays_read(unit: Unit, body: Body, visited: set[str]) -> list[str]:
    commands = list(core.commands_in(body))
    loads = (term.array for term in core.terms_in(commands) if isinstance(term, core.Load))
    arrays = {array for array in loads if _changes(unit, array)}
    for command in commands:
        if isinstance(command, core.Call) and command.function not in visited and _only_reads(command):
            visited.add(command.function)
            arrays.update(_arrays_read(unit, unit.function(command.function).body, visited))
    return sorted(arrays)


def _only_reads(call: core.Call) -> bool:
    """A law names these too, but never comes to call them."""
    return call.function not in ("reveal", "reveal_all")


def _redirected(unit: Unit, body: Body) -> Body:
    def term(found: Term) -> Term:
        is_state = isinstance(found, core.Load) and _changes(unit, found.array)
        return (
            core.At(_copy_of(found.array), found.index)
            if isinstance(found, core.Load) and is_state
            else found
        )

    def command(found: Command) -> Command:
        found = core.map_command(found, partial(core.map_term, change=term), partial(_redirected, unit))
        if not (isinstance(found, core.Call) and _only_reads(found)):
            return found
        plain = unit.function(found.function)
        if not (copies := [*map(_copy_of, _arrays_read(unit, plain.body, set()))]):
            return found
        name, parameters = f"old {plain.name}", (*plain.parameters, *(copy.name for copy in copies))
        unit.writers[name] = lambda: Function(name, parameters, _redirected(unit, plain.body))
        return core.Call(found.result, name, (*found.arguments, *copies))

    return tuple(map(command, body))
