"""Looks up where a short walk ends, in place of going step by step."""

from collections.abc import Collection, Sequence
from typing import Any

from attrs import evolve

from rulekit.backends.wasm.shortcuts.context import Context
from rulekit.base import limits
from rulekit.core import nodes as core
from rulekit.core.lowering.unit import Writer
from rulekit.core.nodes import NONE, ZERO, Binary, Const, Function, Load, Local, Term, Value
from rulekit.core.translate import HOOK
from rulekit.model import logic
from rulekit.model.builtin_events import SPACE_SLOT
from rulekit.model.game import Reaction
from rulekit.model.types import SPACE

_STEPS_KNOWN = range(-4, 12)
_MOST_ENTRIES = 50_000
_PARAMETERS = _PAWN, _STEPS, _SITE = Local("pawn"), Local("steps"), Local("site")


def with_walks_looked_up(context: Context, functions: dict[str, Function]) -> None:
    """The prelude's `ahead` and `move` remain, for any other walk."""
    for name in sorted({"ahead", "move"} & functions.keys()):
        if len(context.unit.array("ahead").initial(0)) * len(_STEPS_KNOWN) <= _MOST_ENTRIES:
            slow = evolve(functions[name], name=f"{name} step by step")
            write = _moving if name == "move" else _looking_ahead
            functions |= {slow.name: slow, name: write(context, slow.name).finish(name, *_PARAMETERS)}


def _looking_ahead(context: Context, slow: str) -> Writer:
    out = Writer(context.unit, _SITE)
    with out.when(core.negation(_IS_SHORT)):
        out.add(core.Return(out.call(slow, *_PARAMETERS)))
    out.spend(_STEPS_KNOWN.stop)
    out.add(core.Return(_end(context, _ends(context, (), (), ()))))
    return out


def _moving(context: Context, slow: str) -> Writer:
    """The table has none for a walk on which a rule may do more than to stop it."""
    unit, out = context.unit, Writer(context.unit, _SITE)
    leaving, entering = (unit.watched(unit.builtin_events[event]) for event in ("leaves", "enters"))
    barriers, price = _barriers(context)
    stops = {space for spaces in barriers.values() for space in spaces}
    ends = _ends(context, leaving, entering - stops, stops, stays=False)
    end = out.variable(core.Select(_IS_SHORT, _end(context, ends), NONE))
    with out.when(Binary("==", end, NONE)):
        out.run(slow, *_PARAMETERS)
        out.add(core.Return())
    out.spend(_STEPS_KNOWN.stop + price)
    for reaction, spaces in barriers.items():
        if hits := unit.hits_of(reaction, "rule"):
            is_stopped = context.cell_of(
                [int(n in spaces) for n in range(max(unit.game.parts.spaces) + 1)], end
            )
            out.add(core.Store(hits.array, hits.index, Binary("+", hits, is_stopped)))
    origin = out.variable(Load("pawns", _PAWN))
    out.run("set_down", _PAWN, end)
    out.run(HOOK + "lands", out.call("mover", _PAWN), end, _PAWN, origin, _STEPS, _SITE)
    out.add(core.Return())
    return out


_IS_SHORT = core.Logic(
    "and", (Binary("<=", Const(_STEPS_KNOWN.start), _STEPS), Binary("<", _STEPS, Const(_STEPS_KNOWN.stop)))
)


def _end(context: Context, ends: Sequence[Value]) -> Term:
    lane: Term = Load("lane", _PAWN) if "ROUTES" in context.unit.flags else ZERO
    row = Binary("*", Binary("+", lane, Load("pawns", _PAWN)), Const(len(_STEPS_KNOWN)))
    return context.cell_of(ends, Binary("+", row, Binary("-", _STEPS, Const(_STEPS_KNOWN.start))))


def _barriers(context: Context) -> tuple[dict[Reaction, set[Value]], int]:
    """If all that rules do on entering a space is to stop there, where each does, and the work of it all."""
    unit, spaces = context.unit, context.domain(SPACE)
    barriers: dict[Reaction, set[Value]] = {}
    price = limits.STEP_COST
    if unit.laws_of[unit.builtin_events["enters"]]:
        return {}, 0
    for _, reaction in unit.rules_of[unit.builtin_events["enters"]]:
        guard = reaction.guard
        if not (
            spaces and guard and reaction.timing == "when" and [*map(type, reaction.body)] == [logic.Stop]
        ):
            return {}, 0
        traits = context.analysis[guard]
        if not traits.is_static or [*traits.free] != [SPACE_SLOT]:
            return {}, 0
        table = context.tabulator.table(guard, [*traits.free.values()], (spaces,))
        if not table or table.may_fault:
            return {}, 0
        barriers[reaction] = {space for (space,), holds in table.results.items() if holds}
        price += table.price
    return barriers, price


def _ends(
    context: Context,
    leaving: Collection[Value],
    entering: Collection[Value],
    stops: Collection[Value],
    *,
    stays: bool = True,
) -> list[Value]:
    """For each lane, space and number of steps. It is none where the way is too short, or is watched."""
    unit, count = context.unit, len(context.unit.array("is_space").initial(0))
    ways: dict[int, Sequence[Any]] = {-1: unit.array("behind").initial(0), 1: unit.array("ahead").initial(0)}
    ends: list[Value] = []
    blocked = {None, *entering}
    for at in range(len(ways[1])):
        start = at % count
        reached: dict[int, Value] = {0: start if stays else None}
        for sign, way in ways.items():
            space = start
            for steps in range(1, _STEPS_KNOWN.stop):
                goes_on = steps == 1 or space not in stops
                if goes_on and (space in leaving or (space := way[at - start + space]) in blocked):
                    break
                reached[sign * steps] = space
        ends += map(reached.get, _STEPS_KNOWN)
    return ends
