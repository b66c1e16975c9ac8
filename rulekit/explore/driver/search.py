"""Follows steps with the work that their turn has left, until one faults. See `explore/work.py`.

`least` has, for each position, 1 more than the least work with which it was reached. The positions that wait
are a heap: by that work, or if the search goes `nearest_first`, by when they came.
"""

from rulekit.backends.wasm.runtime.primitives import scratch
from rulekit.base import limits
from rulekit.explore.driver.frames import DONE, FAULTED, FULL, GOING, POINT
from rulekit.explore.driver.keys import NUMBER_SHIFT, PLACE, find, hash_of_staged, pack
from rulekit.explore.driver.steps import FAULT_POINT, load, run

PLACE_BITS = 28


def wait_for_all(count: int) -> None:
    """The positions whose keys lie at the first places in `sampled`, each with a whole turn's work."""
    for at in range(0, count):
        wait(scratch.sampled[at], limits.WORK_PER_TURN)


def wait(place: int, left: int) -> None:
    at = scratch.heap_size
    if at == scratch.most_waiting:
        scratch.status = FULL
        return
    scratch.heap_size += 1
    scratch.arrivals += 1
    rank = scratch.arrivals if scratch.nearest_first else left
    while at > 0 and scratch.ranks[(at - 1) >> 1] > rank:
        scratch.ranks[at] = scratch.ranks[(at - 1) >> 1]
        scratch.heap[at] = scratch.heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    scratch.ranks[at] = rank
    scratch.heap[at] = left << PLACE_BITS | place


def take_first() -> int:
    first: int = scratch.heap[0]
    scratch.heap_size -= 1
    size = scratch.heap_size
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and scratch.ranks[child + 1] < scratch.ranks[child]
        if scratch.ranks[child] >= scratch.ranks[size]:
            break
        scratch.ranks[at] = scratch.ranks[child]
        scratch.heap[at] = scratch.heap[child]
        at = child
    scratch.ranks[at] = scratch.ranks[size]
    scratch.heap[at] = scratch.heap[size]
    return first


def search(until: int) -> None:
    """Goes on up to that effort."""
    load(scratch.current)
    while scratch.status == GOING and scratch.effort < until and scratch.work_done < scratch.most_work:
        if scratch.next_place < scratch.end_place:
            follow()
        elif scratch.heap_size == 0:
            scratch.status = DONE
        else:
            first = take_first()
            scratch.current = first & PLACE
            scratch.left = first >> PLACE_BITS
            least = scratch.least[scratch.keys[scratch.current] >> NUMBER_SHIFT]
            # Otherwise it has been reached with less since, and that is followed in its place.
            if least == 0 or least > scratch.left:
                load(scratch.current)
                scratch.next_place = 0
                scratch.end_place = scratch.count


def follow() -> None:
    scratch.place = scratch.next_place
    scratch.next_place += 1
    run()
    if scratch.cells[POINT] == FAULT_POINT:
        scratch.status = FAULTED
        return
    scratch.work_done += scratch.rule_work
    scratch.lowest = min(scratch.lowest, scratch.work_left)
    pack(0)
    hashed = hash_of_staged(0)
    place = find(0, hashed)
    if scratch.status != GOING:
        return
    number = scratch.keys[place] >> NUMBER_SHIFT
    is_between = scratch.keys[place] & 1 == 1
    left = limits.WORK_PER_TURN if is_between else scratch.work_left
    least = scratch.least[number] - 1
    if least < 0 and number < scratch.visited:
        # Play that comes back among the visited positions in mid-turn may do that turn's work again.
        least = limits.WORK_PER_TURN + (0 if is_between else scratch.usual_work)
    if least < 0 or left < least - scratch.notable_work:
        scratch.least[number] = left + 1
        wait(place, left)
