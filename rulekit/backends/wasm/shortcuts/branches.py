"""Takes the branch out of an `if` that does little and hangs on the luck of a card or a space.

The processor often guesses such a test wrongly, which costs more than doing the little in vain.
"""

from rulekit.backends.wasm.shortcuts.lookups import WORK
from rulekit.core import nodes as core
from rulekit.core.nodes import Assign, Binary, Body, Command, Const, If, Load, Local, Select, Store, Term
from rulekit.core.passes.fold import OPERATORS
from rulekit.core.passes.inline import Inliner

# In terms.
_MOST_DONE_IN_VAIN = 40
# The share of a table that must be on either side of a test.
_LEAST_SHARE = 0.15


def without_small_branches(body: Body, inliner: Inliner) -> Body:
    ranges = inliner.ranges

    def is_luck(test: Term) -> bool:
        match test:
            case Load(array):
                outcomes = [bool(value) for value in ranges.arrays[array][0] or ()]
            case Binary(sign, Load(array), Const(other)) if sign in ("==", "!=", "<", "<=", ">", ">="):
                values = (value for value in ranges.arrays[array][0] or () if value is not None)
                outcomes = [OPERATORS[sign](value, other) for value in values]
            case _:
                return False
        return min(outcomes.count(True), outcomes.count(False)) > _LEAST_SHARE * len(outcomes)

    def is_small(commands: Body) -> bool:
        places = [Load(found.array, found.index) for found in commands if isinstance(found, Store)]
        terms = [*core.terms_in(commands), *places]
        own = {found.local for found in commands if isinstance(found, Assign)}
        return (
            all(isinstance(found, Assign | Store) for found in commands)
            # Nothing reads such a local unless the test holds.
            and all(len(ranges.values.get(name, ())) == 1 for name in own)
            and all(place != WORK and not ranges.arrays[place.array][1].item for place in places)
            and len(terms) <= _MOST_DONE_IN_VAIN
            and all(_is_harmless(term, own) for term in terms)
        )

    def held(term: Term, commands: list[Command]) -> Local:
        commands.append(Assign(name := f"held.{next(inliner.numbers)}", term))
        return Local(name)

    def block(body: Body) -> Body:
        commands: list[Command] = []
        for command in body:
            if not (
                isinstance(command, If)
                and not command.otherwise
                and is_luck(command.test)
                and is_small(command.then)
            ):
                is_nesting = type(command) in core.NESTING
                commands.append(
                    core.map_command(command, lambda term: term, block) if is_nesting else command
                )
                continue
            holds = held(Select(command.test, core.ONE, core.ZERO), commands)
            for inner in command.then:
                if isinstance(inner, Store):
                    new, old = held(inner.value, commands), held(Load(inner.array, inner.index), commands)
                    inner = Store(inner.array, inner.index, Select(holds, new, old))
                commands.append(inner)
        return tuple(commands)

    return block(body)


def _is_harmless(term: Term, computed: set[str]) -> bool:
    """Whether it can be read whatever the test says."""
    if isinstance(term, Load):
        return isinstance(term.index, Const) or (
            isinstance(term.index, Local) and term.index.name not in computed
        )
    if isinstance(term, Binary):
        return term.sign not in ("//", "%")
    return isinstance(term, Const | Local | Select | core.Unary)
