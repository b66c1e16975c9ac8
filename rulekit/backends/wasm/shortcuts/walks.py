"""Looks up where a short walk ends, in place of going step by step."""

from collections.abc import Sequence
from typing import Any

from rulekit.backends.wasm.shortcuts.context import Context
from rulekit.core import nodes as core
from rulekit.core.lowering.unit import Writer
from rulekit.core.nodes import NONE, ZERO, Binary, Const, Function, Load, Local, Term, Value
from rulekit.core.translate import HOOK

_FEWEST_STEPS, _STEP_COUNTS = -4, 16
_MOST_ENTRIES = 50_000
_PAWN, _STEPS, _SITE = PARAMETERS = Local("pawn"), Local("steps"), Local("site")


def with_walks_looked_up(context: Context, functions: dict[str, Function]) -> None:
    """The prelude's `ahead` and `move` remain, for any other walk."""
    unit = context.unit
    for name in {"ahead", "move"} & functions.keys():
        if len(unit.array("ahead").initial(0)) * _STEP_COUNTS <= _MOST_ENTRIES:
            functions[f"{name} step by step"] = Function(f"{name} step by step", *_parts(functions[name]))
            functions[name] = _looking_up(context, name)


def _parts(function: Function) -> tuple[tuple[str, ...], core.Body]:
    return function.parameters, function.body


def _looking_up(context: Context, name: str) -> Function:
    out, ends = Writer(context.unit, _SITE), _ends(context, is_watched=name == "move")
    origin, place = (
        out.variable(Load("pawns", _PAWN)),
        out.variable(Binary("-", _STEPS, Const(_FEWEST_STEPS))),
    )
    lane: Term = Load("lane", _PAWN) if "ROUTES" in context.unit.flags else ZERO
    index = Binary("+", Binary("*", Binary("+", lane, origin), Const(_STEP_COUNTS)), place)
    is_short = core.Logic("and", (Binary("<=", ZERO, place), Binary("<", place, Const(_STEP_COUNTS))))
    end = out.variable(core.Select(is_short, context.cell_of(ends, index), NONE))
    with out.when(core.negation(is_short) if name == "ahead" else Binary("==", end, NONE)):
        out.add(core.Return(out.call(f"{name} step by step", *PARAMETERS)))
    out.spend(_STEP_COUNTS)
    if name == "move":
        out.run("set_down", _PAWN, end)
        out.run(HOOK + "lands", out.call("mover", _PAWN), end, _PAWN, origin, _STEPS, _SITE)
    out.add(core.Return(end))
    return out.finish(name, *PARAMETERS)


def _ends(context: Context, *, is_watched: bool) -> list[Value]:
    """For each lane, space and number of steps. If rules watch, it is none unless none can step in."""
    unit = context.unit
    ways: list[Sequence[Any]] = [unit.array(name).initial(0) for name in ("behind", "ahead")]
    leaving, entering = (
        unit.watched(unit.builtin_events[e]) if is_watched else () for e in ("leaves", "enters")
    )
    count = len(unit.array("is_space").initial(0))
    ends: list[Value] = []
    for at in range(len(ways[0])):
        lane, start = at - at % count, at % count
        reached: dict[int, Value] = {0: None if is_watched else start}
        for way, sign, most in zip(
            ways, (-1, 1), (-_FEWEST_STEPS, _FEWEST_STEPS + _STEP_COUNTS), strict=True
        ):
            space = start
            for steps in range(1, most + 1):
                if space in leaving or (space := way[lane + space]) is None or space in entering:
                    break
                reached[sign * steps] = space
        ends += map(reached.get, range(_FEWEST_STEPS, _FEWEST_STEPS + _STEP_COUNTS))
    return ends
