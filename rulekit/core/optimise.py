"""Gathers the functions of a program, as they were written or through the passes."""

from collections.abc import Callable, Iterable, Sequence

from rulekit.core import nodes as core
from rulekit.core.nodes import Body, Call, Function
from rulekit.core.passes.charges import with_charges_merged
from rulekit.core.passes.dead_code import without_dead_code
from rulekit.core.passes.inline import Inliner, Templates
from rulekit.core.passes.ranges import ArrayRanges, Ranges
from rulekit.core.state import Array


def optimiser(
    function: Callable[[str], Function],
    array: Callable[[str], Array],
    players: Sequence[int],
    charging: Callable[[Body, Inliner], Body] = with_charges_merged,
    first_number: int = 1,
) -> Callable[[str], Function]:
    """Gives what `function` gives, made faster. Its new locals are numbered from `first_number`."""
    templates, arrays = Templates(function), ArrayRanges(array, players)

    def optimised(name: str) -> Function:
        if templates[name].is_cold:
            return function(name)
        inliner = Inliner(templates, Ranges(arrays), first_number)
        body = charging(inliner.body_of(name), inliner)
        return Function(name, function(name).parameters, without_dead_code(body, inliner.ranges.values))

    return optimised


def reachable(
    entries: Iterable[str], function: Callable[[str], Function], array: Callable[[str], Array]
) -> dict[str, Function]:
    """The entries and all that they call. It asks for each array that they read, so that it gets made."""
    pending = list(entries)
    needed: dict[str, Function] = {}
    for name in pending:
        if name not in needed:
            needed[name] = function(name)
            commands = list(core.commands_in(needed[name].body))
            pending += [found.function for found in commands if type(found) is Call]
            for term in core.terms_in(commands):
                if type(term) is core.Load:
                    array(term.array)
    return needed
