"""Plays a lane's random games with shortcuts. The lane itself plays each one that shows something new."""

from collections.abc import Collection
from contextlib import suppress

from attrs import evolve

from rulekit.backends.wasm.driver import Driver
from rulekit.backends.wasm.host import Instance, OutOfRoom, WasmModule
from rulekit.conform.bulk.checks import conservation
from rulekit.conform.bulk.driver import play, skim
from rulekit.core.program import Program

_COUNTERS = ("skimmed", "finished", "cut_short", "turns", "longest", "patience")
_SHARED = (
    *_COUNTERS,
    *("games", "law_count", "lineup_count", "first_seed", "turn_limit"),
    *("lineup_bots", "lineup_errors", "is_known"),
)


def skimming_module(program: Program, players: int, search: Driver, parts: Collection[int]) -> WasmModule:
    """`program` and `search` are the lane's. Of its conditions, only those `parts` are watched."""
    # Imported late, as a short run has no use for it.
    from rulekit.backends.wasm.shortcuts.program import with_shortcuts

    scratch = {
        **{name: search.scratch[name] for name in _SHARED},
        **dict.fromkeys(("is_new", "unhit_count"), 1),
        "unhit": len(program.points),
        "unseen": 2 * len(program.conditions),
    }
    driver = Driver((play, skim), ("skim",), scratch, (conservation(program),), only_counts=True)
    plain = evolve(program, mode=evolve(program.mode, distances=False, parts=True))
    return WasmModule(with_shortcuts(plain, players, {}, driver.arrays_read(), parts), players, driver)


def skim_games(quick: Instance, lane: Instance, games: int) -> None:
    """Goes on from where the lane stands, and leaves it at the next game to play."""
    hits, goals = lane.cells("hits"), len(quick.scratch("unseen"))
    unhit = [point for point, count in enumerate(hits) if not count]
    quick.cells("hits")[:] = hits
    quick.write({name: lane.scratch(name) for name in _SHARED})
    quick.write({"unhit": unhit, "unhit_count": [len(unhit)]})
    quick.write({"unseen": [distance > 0 for distance in lane.scratch("nearest")[:goals]]})
    with suppress(OutOfRoom):
        quick.call("skim", games)
    lane.write({name: quick.scratch(name) for name in _COUNTERS})
