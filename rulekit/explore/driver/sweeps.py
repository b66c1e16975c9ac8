"""Gauss and Seidel's sweeps over the arranged links of `graphs.py`, one strongly connected part at a time."""

from typing import Any

from rulekit.backends.wasm.runtime.primitives import real, scratch
from rulekit.explore.driver.graphs import HALF, HALF_BITS, LAST, LOOPS

# A call comes back after about so many links, so that the host hears Ctrl-C.
MOST_AT_ONCE = 2**27
# Who acts in a position.
LOWERS, CHANCE, RAISES = -1, 0, 1


def end_of_part(first: int) -> int:
    while scratch.order[first] < LAST:
        first += 1
    return first + 1


def total_at(node: int) -> Any:
    """It takes three links at a time, as a float is slow to move from one command to the next."""
    total = scratch.given[node]
    at = scratch.link_starts[node]
    end = scratch.link_starts[node + 1]
    for _ in range(0, (end - at) // 3):
        one = scratch.links[at]
        two = scratch.links[at + 1]
        three = scratch.links[at + 2]
        total = real(
            scratch.factors[one >> HALF_BITS] * scratch.found[one & HALF]
            + scratch.factors[two >> HALF_BITS] * scratch.found[two & HALF]
            + scratch.factors[three >> HALF_BITS] * scratch.found[three & HALF]
            + total
        )
        at += 3
    for rest in range(at, end):
        link = scratch.links[rest]
        total = real(total + scratch.factors[link >> HALF_BITS] * scratch.found[link & HALF])
    return total


def sweep(first: int, end: int) -> bool:
    """Gives whether little has changed. That counts only while nothing is negative, and all is rising."""
    change = 0
    size = 0
    for node in range(first, end):
        total = total_at(node)
        change = real(change + (total - scratch.found[node]))
        size = real(size + total)
        scratch.found[node] = total
    is_little: bool = change <= real(size * scratch.tolerance)
    return is_little


def solve(first: int, count: int) -> int:
    """Makes each node what is `given` for it, plus its links' multiples of the others. `found` begins as 0.

    It gives the node to go on from. If the part there is left to the host, `hard_end` is its end.
    """
    swept = 0
    scratch.hard_end = 0
    while first < count and swept < MOST_AT_ONCE:
        end = end_of_part(first)
        if scratch.order[end - 1] < LOOPS:
            total = total_at(first)
            scratch.found[first] = total
        else:
            is_solved = False
            sweeps = 0
            while not is_solved and sweeps < scratch.most_sweeps and end - first <= scratch.most_swept:
                is_solved = sweep(first, end)
                sweeps += 1
            if not is_solved:
                scratch.hard_end = end
                return first
            swept += sweeps * (scratch.link_starts[end] - scratch.link_starts[first])
        first = end
    return first


def add_up(count: int) -> None:
    """Puts the other side of each equation into `given`."""
    for node in range(0, count):
        total = total_at(node)
        scratch.given[node] = total


def squeeze(first: int, count: int) -> int:
    """Raises the lower bounds in `found` and lowers the upper ones in `given`. Gives the node to go on from.

    `ranks` says who acts. `factors` has, for each number of links, 1 over it rounded down and then up.
    """
    last = scratch.swept + MOST_AT_ONCE
    while first < count and scratch.swept < last:
        end = end_of_part(first)
        links = scratch.link_starts[end] - scratch.link_starts[first]
        sweeps = min(scratch.most_sweeps, 1 + MOST_AT_ONCE // (1 + links))
        for _ in range(0, sweeps if scratch.order[end - 1] >= LOOPS else 1):
            scratch.swept += links
            is_little = narrow(first, end)
            if is_little:
                break
        first = end
    return first


def narrow(first: int, end: int) -> bool:
    most = 0
    for node in range(first, end):
        start = scratch.link_starts[node]
        stop = scratch.link_starts[node + 1]
        if start < stop:
            low = scratch.found[scratch.links[start] & HALF]
            high = scratch.given[scratch.links[start] & HALF]
            if scratch.ranks[node] == RAISES:
                for at in range(start + 1, stop):
                    low = max(low, scratch.found[scratch.links[at] & HALF])
                    high = max(high, scratch.given[scratch.links[at] & HALF])
            elif scratch.ranks[node] == LOWERS:
                for at in range(start + 1, stop):
                    low = min(low, scratch.found[scratch.links[at] & HALF])
                    high = min(high, scratch.given[scratch.links[at] & HALF])
            elif stop - start > 1:
                at = start + 1
                for _ in range(0, (stop - at) >> 1):
                    one = scratch.links[at] & HALF
                    two = scratch.links[at + 1] & HALF
                    low = real(scratch.found[one] + scratch.found[two] + low)
                    high = real(scratch.given[one] + scratch.given[two] + high)
                    at += 2
                if at < stop:
                    low = real(low + scratch.found[scratch.links[at] & HALF])
                    high = real(high + scratch.given[scratch.links[at] & HALF])
                low = real(low * scratch.factors[2 * (stop - start)])
                high = real(high * scratch.factors[2 * (stop - start) + 1])
            low = max(low, scratch.found[node])
            high = min(high, scratch.given[node])
            change = real((low - scratch.found[node]) + (scratch.given[node] - high))
            most = max(most, change)
            scratch.found[node] = low
            scratch.given[node] = high
    is_little: bool = most <= scratch.tolerance
    return is_little
