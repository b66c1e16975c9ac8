"""How many turns the games of a graph can take, for `game_ends`."""

import numpy as np
from scipy.sparse import csgraph, csr_array

from rulekit.explore.chain import heights
from rulekit.explore.continuations import Boundary
from rulekit.explore.graph import Graph


def has_circles(graph: Graph) -> bool:
    """Whether a game can come back to a position that it was in some turns ago."""
    parts = graph.parts()
    on_circle = parts[graph.sources] == parts[graph.targets]
    return bool(graph.asking(Boundary.TURN)[graph.sources[on_circle]].any())


def can_outlast(graph: Graph, turns: int) -> bool:
    """Whether a game can take more turns without going round. Every position must have a way to an end."""
    is_turn = graph.asking(Boundary.TURN)
    if 2 * is_turn.sum() <= turns:
        return False
    return max(_longest_detour(graph), _most_parts_passed(graph)) > turns


def _longest_detour(graph: Graph) -> int:
    """The most turns that any position makes a game take, if it gets there and ends as soon as it can."""
    steps = graph.links().tocoo()
    # A step within a turn counts next to nothing, as a weight of 0 would be no step.
    weights = np.where(graph.asking(Boundary.TURN)[steps.row], 1, 0.25 / graph.size)
    links, ends = csr_array((weights, steps.coords), steps.shape), np.flatnonzero(graph.asking(Boundary.END))
    there, onward = csgraph.dijkstra(links, indices=0), csgraph.dijkstra(links.T, indices=ends, min_only=True)
    return int((there + onward).max())


def _most_parts_passed(graph: Graph) -> int:
    """The most turns of any game, counting one for each set of positions among which it can go round."""
    parts = graph.parts()
    sources, targets, count = parts[graph.sources], parts[graph.targets], parts.max() + 1
    sources, targets = sources[sources != targets], targets[sources != targets]
    has_turn = np.zeros(count, np.int64)
    has_turn[parts[graph.asking(Boundary.TURN)]] = 1
    order = np.argsort(heights(count, sources, targets)[sources], kind="stable")
    own, most = has_turn.tolist(), has_turn.tolist()
    for source, target in zip(sources[order].tolist(), targets[order].tolist(), strict=True):
        most[source] = max(most[source], own[source] + most[target])
    return int(most[parts[0]])
