"""Strongly connected parts, longest ways and distances. See `explore/links.py`.

The steps of node n are those from `starts[n]` up to `starts[n + 1]`. `targets` and `amounts` have two steps
in each cell. `arrange` writes them anew to `link_starts` and `links`, each with a code over its target.
Arrays with a cell for each node are dear, so some serve as stacks while they are free.
"""

from rulekit.backends.wasm.runtime.primitives import scratch

HALF_BITS, HALF = 32, 2**32 - 1
# The target of a step that is left out.
LEFT_OUT = HALF
# In `order`, the last node of each part has these over it. A part LOOPS if it has a step within it.
LAST, LOOPS = 2**32, 2**33
# In `parts`, the number of a part has this added. Below it are the numbers of the search.
FOUND = 2**40


def target_of(step: int) -> int:
    pair: int = scratch.targets[step >> 1]
    return pair >> ((step & 1) << 5) & HALF


def amount_of(step: int) -> int:
    pair: int = scratch.amounts[step >> 1]
    return pair >> ((step & 1) << 5) & HALF


def find_parts(roots: int) -> int:
    """Of all that the first `roots` nodes lead to, by Pearce's form of Tarjan's method. Gives how many nodes.

    A part comes after all that it leads to, and within it the nodes come as the search left them.
    """
    scratch.ordered = 0
    scratch.part_count = 0
    scratch.has_traps = False
    # The nodes that wait for the root of their part grow down from the end of `ranks`, and the path up.
    scratch.waiting = scratch.size
    number = 0
    for root in range(0, roots):
        if scratch.parts[root] == 0:
            number = search_from(root, number)
    count: int = scratch.ordered
    return count


def search_from(node: int, number: int) -> int:
    depth = 0
    # How far the numbers had come when a step to a finished part was last met.
    last_way_out = 0
    number += 1
    own = number
    low = own
    scratch.parts[node] = own
    step = scratch.starts[node]
    while True:
        end = scratch.starts[node + 1]
        while step < end:
            target = target_of(step)
            step += 1
            if target != LEFT_OUT:
                if scratch.parts[target] == 0:
                    scratch.parts[node] = low
                    scratch.ranks[depth] = own << HALF_BITS | node
                    scratch.link_starts[depth] = step
                    depth += 1
                    number += 1
                    node = target
                    own = number
                    low = own
                    scratch.parts[node] = own
                    step = scratch.starts[node]
                    end = scratch.starts[node + 1]
                else:
                    low = min(low, scratch.parts[target])
                    last_way_out = number if scratch.parts[target] >= FOUND else last_way_out
        if low == own:
            close_part(node, own, last_way_out >= own)
            last_way_out = number
        else:
            scratch.parts[node] = low
            scratch.waiting -= 1
            scratch.ranks[scratch.waiting] = node
        if depth == 0:
            return number
        depth -= 1
        low = scratch.parts[node]
        node = scratch.ranks[depth] & HALF
        own = scratch.ranks[depth] >> HALF_BITS
        low = min(low, scratch.parts[node])
        step = scratch.link_starts[depth]


def close_part(root: int, own: int, has_way_out: bool) -> None:
    end = scratch.waiting
    while end < scratch.size and scratch.parts[scratch.ranks[end]] >= own:
        end += 1
    count = end - scratch.waiting
    for at in range(0, count):
        node = scratch.ranks[end - 1 - at]
        scratch.parts[node] = FOUND + scratch.part_count
        scratch.order[scratch.ordered + at] = node
    loops = count > 0
    for step in range(scratch.starts[root], scratch.starts[root + 1]):
        target = target_of(step)
        loops = loops or target == root
    scratch.parts[root] = FOUND + scratch.part_count
    scratch.order[scratch.ordered + count] = root + LAST + (LOOPS if loops else 0)
    scratch.ordered += count + 1
    scratch.has_traps = scratch.has_traps or (loops and not has_way_out)
    scratch.part_count += 1
    scratch.waiting = end


def raise_ranks(count: int, each: int) -> None:
    """Gives each part the most of its `ranks`, and of those that a step out of it leads to plus its amount.

    Without amounts, every step has `each`.
    """
    first = 0
    most = 0
    for at in range(0, count):
        node = scratch.order[at] & HALF
        most = max(most, scratch.ranks[node])
        for step in range(scratch.starts[node], scratch.starts[node + 1]):
            target = target_of(step)
            if target != LEFT_OUT and (not scratch.has_loops or scratch.parts[target] != scratch.parts[node]):
                amount = each
                if scratch.has_amounts:
                    amount = amount_of(step)
                most = max(most, scratch.ranks[target] + amount)
        if scratch.order[at] >= LAST:
            for other in range(first, at + 1):
                scratch.ranks[scratch.order[other] & HALF] = most
            first = at + 1
            most = 0


def arrange(count: int, is_turned: bool) -> None:
    """Numbers the first `count` nodes of `order` by their places there, and leaves out all others.

    A link's code is the step's amount or, if that is 0, how many steps its source had.
    """
    for node in range(0, scratch.size):
        scratch.ranks[node] = -1
    for at in range(0, count):
        scratch.ranks[scratch.order[at] & HALF] = at
        scratch.link_starts[at] = 0
    end = 0
    if is_turned:
        end = count_arrivals(count)
    for turn in range(0, count):
        # Links that are turned round are written from the end of each node's.
        at = count - 1 - turn if is_turned else turn
        node = scratch.order[at] & HALF
        share = scratch.starts[node + 1] - scratch.starts[node]
        if scratch.leaves_out:
            for step in range(scratch.starts[node], scratch.starts[node + 1]):
                target = target_of(step)
                share -= target == LEFT_OUT
        if not is_turned:
            scratch.link_starts[at] = end
        for step in range(scratch.starts[node], scratch.starts[node + 1]):
            target = target_of(step)
            if target != LEFT_OUT and scratch.ranks[target] >= 0:
                other = scratch.ranks[target]
                code = 0
                if scratch.has_amounts:
                    code = amount_of(step)
                code = (code if code > 0 else share) << HALF_BITS
                if is_turned:
                    scratch.link_starts[other] -= 1
                    scratch.links[scratch.link_starts[other]] = code | at
                else:
                    scratch.links[end] = code | other
                    end += 1
    scratch.link_starts[count] = end


def count_arrivals(count: int) -> int:
    """Puts where each node's links end into `link_starts`, and gives how many there are."""
    for node in range(0, scratch.size):
        if scratch.ranks[node] >= 0:
            for step in range(scratch.starts[node], scratch.starts[node + 1]):
                target = target_of(step)
                if target != LEFT_OUT and scratch.ranks[target] >= 0:
                    scratch.link_starts[scratch.ranks[target]] += 1
    end = 0
    for at in range(0, count):
        end += scratch.link_starts[at]
        scratch.link_starts[at] = end
    return end


def find_distances(count: int) -> None:
    """Along the links, from the first `count` nodes of `order`. Lowers each node's distance in `parts`.

    With amounts, a link whose code is 1 is free. Any other counts 1.
    """
    distance = 0
    while count > 0:
        further = 0
        while count > 0:
            count -= 1
            node = scratch.order[count]
            if scratch.parts[node] == distance:
                for at in range(scratch.link_starts[node], scratch.link_starts[node + 1]):
                    target = scratch.links[at] & HALF
                    if scratch.has_amounts and scratch.links[at] >> HALF_BITS == 1:
                        if scratch.parts[target] > distance:
                            scratch.parts[target] = distance
                            scratch.order[count] = target
                            count += 1
                    elif scratch.parts[target] > distance + 1:
                        scratch.parts[target] = distance + 1
                        scratch.ranks[further] = target
                        further += 1
        for at in range(0, further):
            scratch.order[at] = scratch.ranks[further - 1 - at]
        count = further
        distance += 1
