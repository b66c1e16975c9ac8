"""How many turns the games of a graph can take, for `game_ends`."""

import numpy as np

from rulekit.explore.graph import Graph
from rulekit.explore.questions import Boundary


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
    links = graph.links(amounts=graph.of_steps(1 + graph.asking(Boundary.TURN).astype(np.int8)))
    there = links.distances(np.arange(graph.size) == 0).astype(np.int64)
    return int((there + links.distances(graph.asking(Boundary.END), back=True)).max())


def _most_parts_passed(graph: Graph) -> int:
    """The most turns of any game, counting one for each set of positions among which it can go round."""
    parts = graph.parts()
    has_turn = np.zeros(parts.max() + 1, np.int8)
    has_turn[parts[graph.asking(Boundary.TURN)]] = 1
    (links := graph.links(amounts=graph.of_steps(has_turn[parts]))).find_parts()
    return int(links.highest()[0])
