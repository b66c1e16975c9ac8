"""A position is a row of cells: its point, how many answers it has and their subject, arrays, and frames.

A run reads the position in `kept`, and writes the next one to `cells`. Frames are written as the functions
return, the innermost first, and so are read from the end. In a frame only values are 0 or more, so that
nothing else is taken for a card.
"""

from typing import Any

from rulekit.backends.wasm.runtime.primitives import scratch
from rulekit.core.prelude.primitives import NONE

POINT, COUNT, SUBJECT, HEAD = range(4)
# Of the frames.
MOST_CELLS = 2**17
# Why the driver has stopped.
GOING, DONE, FAULTED, FULL, TOO_LONG, TOO_MANY_ORDERS = range(6)


def push_point(point: int) -> None:
    """Ends a frame. There is room past `most_cells` for the numbers of one more."""
    if scratch.top >= scratch.most_cells:
        scratch.status = TOO_LONG
        scratch.top = HEAD
    scratch.cells[scratch.top] = -point
    scratch.top += 1


def pop_point() -> int:
    scratch.unread -= 1
    point: int = scratch.kept[scratch.unread]
    return -point


def push_list(items: Any, depth: int) -> None:
    """Its items from the last, and then an odd mark with its length."""
    mark = NONE
    if items != NONE:
        mark = -1 - 2 * len(items)
        if scratch.top + len(items) >= scratch.most_cells:
            scratch.status = TOO_LONG
        elif depth == 1:
            top = scratch.top + len(items)
            scratch.top = top
            for item in items:
                top -= 1
                scratch.cells[top] = item
        else:
            for at in range(0, len(items)):
                push_list(items[len(items) - 1 - at], depth - 1)
    push_point(0)
    scratch.cells[scratch.top - 1] = mark


def pop_list(depth: int) -> Any:
    scratch.unread -= 1
    mark = scratch.kept[scratch.unread]
    if mark == NONE:
        return NONE
    items = []
    for _ in range(0, (-mark) >> 1):
        if depth == 1:
            scratch.unread -= 1
            items.append(scratch.kept[scratch.unread])
        else:
            inner = pop_list(depth - 1)
            items.append(inner)
    return items


def push_changing(items: Any, depth: int) -> None:
    """A list that two locals share must stay one. The second time, an even mark says where the first is."""
    if items != NONE:
        for at in range(0, scratch.shared_count):
            if scratch.shared[at] is items and scratch.shared_depths[at] == depth:
                push_point(2 * scratch.shared_ends[at])
                return
    push_list(items, depth)
    if scratch.status == GOING:
        scratch.shared[scratch.shared_count] = items
        scratch.shared_depths[scratch.shared_count] = depth
        scratch.shared_ends[scratch.shared_count] = scratch.top
        scratch.shared_count += 1


def pop_changing(depth: int) -> Any:
    end = scratch.unread
    mark = scratch.kept[end - 1]
    if mark != NONE and mark & 1 == 0:
        scratch.unread = (-mark) >> 1
        items = pop_changing(depth)
        scratch.unread = end - 1
        return items
    items = pop_list(depth)
    if scratch.made_in[end] == scratch.runs:
        return scratch.made[end]
    scratch.made_in[end] = scratch.runs
    scratch.made[end] = items
    return items
