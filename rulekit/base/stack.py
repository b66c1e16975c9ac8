"""Keeps Python's own limit on recursion, and its garbage collector, out of the way."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rulekit.base import limits

# Python's frames for the deepest events that the language allows.
EVENT_FRAMES = 12 * limits.EVENT_DEPTH
_OBJECTS_BETWEEN_COLLECTIONS, _OBJECTS_OF_A_COMMAND = 100_000, 1_000_000


@contextmanager
def room_for(frames: int) -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + frames)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and keeps them. Searching them for garbage is worse than linear."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def collect_seldom(*, is_command: bool = False) -> None:
    """For a process of rulekit's own, in which most objects stay. It saves a tenth of the time.

    Most commands are over before their first collection, which saves as much again.
    """
    gc.set_threshold(_OBJECTS_OF_A_COMMAND if is_command else _OBJECTS_BETWEEN_COLLECTIONS)
